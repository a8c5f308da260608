//! A drum and bass sketch made from any song.

use std::{collections::BTreeMap, path::PathBuf};

use humroll_dsp::Seconds;
use humroll_error::Result;
use humroll_score::{
    Beats, Bpm, Grid, Key, Note, NoteNumber,
    generate::{DnbStyle, DrumVoice, Groove},
    quantize_note,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_inline_default::serde_inline_default;
use serde_json::{Map, Value, json};

use super::{analyse, tempo_of};
use crate::{
    Effect, Job, Operation, Pace, Session,
    operations::voice::{Filter, Heard, notes_arguments},
};

/// The sub's octave starts here, just below the General MIDI kick, so that both fit in one roll.
const LOWEST_BASS: u8 = 24;

/// Sets FL's tempo, and writes a break, a sub bass on the song's keynote and the song's opening melody on
/// the new beat: all or nothing. The parts share one piano roll unless they are given channels.
#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SongToDnbFlip {
    audio_path: PathBuf,
    #[serde_inline_default(174.0)]
    #[schemars(range(min = 10, max = 522))]
    target_bpm: f64,
    #[serde_inline_default(DnbStyle::Amen)]
    dnb_style: DnbStyle,
    #[serde_inline_default(4)]
    #[schemars(range(min = 1, max = 256))]
    dnb_bars: i64,
    #[serde_inline_default(true)]
    include_melody: bool,
    #[serde_inline_default(true)]
    include_bass: bool,
    /// Finds the melody with Basic Pitch, which hears chords. Its first use downloads 18 MB.
    #[serde(default)]
    polyphonic: bool,
    /// Left out, the notes that humroll wrote there are replaced, and the producer's stay. True removes
    /// those too, and false only adds.
    clear_first: Option<bool>,
    /// For the drums, as General MIDI notes. From 0. Left out, the selected channel.
    channel: Option<i64>,
    /// Left out, the drums' channel.
    bass_channel: Option<i64>,
    /// Left out, the drums' channel.
    melody_channel: Option<i64>,
    /// From 1. Left out, the current pattern.
    pattern: Option<i64>,
}

impl Operation for SongToDnbFlip {
    const NAME: &'static str = "song_to_dnb_flip";
    const EFFECT: Effect = Effect::Destroys;
    const PACE: Pace = Pace::Long;
    const FOR_AGENTS: bool = true;
    type Output = Map<String, Value>;

    fn run(self, session: &Session, job: &Job) -> Result<Self::Output> {
        let song = analyse(job, &self.audio_path)?;
        let (tempo, mut warnings) = (tempo_of(&song.music), song.warnings);
        let key = Key::likeliest(&song.music.harmony).first().map(|&(key, _)| key);
        let mut heard = Vec::new();
        if self.include_melody {
            let transcript =
                Filter::keeping_all(self.polyphonic).transcribe_file(session, job, &self.audio_path)?;
            (heard, warnings) = (transcript.notes, transcript.warnings);
        }
        let project = session.fl().project()?;
        let bar = session.fl().meter(&mut |it| job.report(it), job.cancellation())?.bar();
        let end = bar * self.dnb_bars as f64;

        let drums = Groove::from(self.dnb_style).notes(
            bar / Groove::STEPS as f64,
            self.dnb_bars,
            &BTreeMap::new(),
        )?;
        let bass = key.filter(|_| self.include_bass).map(|key| bass(&drums, key, end)).unwrap_or_default();
        let melody = melody(&heard, tempo, &song.music.beats, Bpm(self.target_bpm), end);
        for (part, is_wanted, notes) in
            [("bass", self.include_bass, &bass), ("melody", self.include_melody, &melody)]
        {
            if is_wanted && notes.is_empty() {
                warnings.push(format!("There is no {part}, as no pitch was found in the file."));
            }
        }

        let first = self.channel.or(project.selected_channel.map(i64::from));
        let mut rolls: BTreeMap<Option<i64>, Vec<Value>> = BTreeMap::new();
        for (channel, notes) in [(None, &drums), (self.bass_channel, &bass), (self.melody_channel, &melody)] {
            for Note { start, length, midi, velocity, .. } in notes {
                let (time_bars, duration_bars) = (start.0 / bar.0, length.0 / bar.0);
                let note = json!({ "midi": midi, "time_bars": time_bars, "duration_bars": duration_bars, "velocity": velocity });
                rolls.entry(channel.or(first)).or_default().push(note);
            }
        }
        let mut calls =
            vec![json!({ "tool": "transport_set_tempo", "arguments": { "bpm": self.target_bpm } })];
        calls.extend(rolls.into_iter().map(|(channel, notes)| {
            let arguments = notes_arguments(notes, channel, self.pattern, self.clear_first);
            json!({ "tool": "piano_roll_add_notes", "arguments": arguments })
        }));
        let mut result = session.call_by_name("fl_batch", json!({ "calls": calls }), job)?;

        let of_fl = result["warnings"].take();
        warnings.extend(of_fl.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned));
        let report = json!({
            "source_bpm": tempo,
            "key": key,
            "target_bpm": self.target_bpm,
            "drum_notes": drums.len(),
            "bass_notes": bass.len(),
            "melody_notes": melody.len(),
            "warnings": warnings,
        });
        Ok([result, report]
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .map(|(a, b)| (a.clone(), b.clone()))
            .collect())
    }
}

/// The keynote, struck with each kick and held to the next.
fn bass(drums: &[Note], key: Key, end: Beats) -> Vec<Note> {
    let kicks = drums.iter().filter(|hit| hit.midi == DrumVoice::Kick.general_midi()).map(|hit| hit.start);
    let midi = NoteNumber::saturating((LOWEST_BASS + key.root()).into());
    let note = |(start, until): (Beats, Beats)| Note::new(start, until - start, midi, 0.8);
    kicks.clone().zip(kicks.skip(1).chain([end])).map(note).collect()
}

/// The notes in the song's own beats, counted in the half or double time that is nearest to `target`, from the
/// beat on which they begin.
fn melody(heard: &[Heard], tempo: Option<Bpm>, beats: &[Seconds], target: Bpm, end: Beats) -> Vec<Note> {
    let Some(first) = heard.first().map(|note| Seconds(note.start_sec)) else { return Vec::new() };
    let counted = tempo.map_or(target, |tempo| Bpm(tempo.0 * (target.0 / tempo.0).log2().round().exp2()));
    let begun = beats.iter().rfind(|&&beat| counted.beats(beat - first) < Beats(0.125));
    let origin = begun.copied().unwrap_or(first);
    let on_the_beat = |heard: &Heard| {
        let start = counted.beats(Seconds(heard.start_sec) - origin).max(Beats(0.0));
        let length = counted.beats(Seconds(heard.duration_sec));
        quantize_note(Note::new(start, length, heard.midi, heard.velocity as f32), Grid::SIXTEENTH)
    };
    let within = heard.iter().map(on_the_beat).filter(|note| note.start < end);
    within.map(|note| Note { length: note.length.min(end - note.start), ..note }).collect()
}
