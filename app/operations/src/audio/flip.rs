//! A drum and bass sketch made from any song.

use std::{collections::BTreeMap, path::PathBuf};

use humroll_error::Result;
use humroll_score::{
    Bpm, ChannelIndex, Key, Note, PatternNumber,
    generate::{DnbStyle, Groove, Opening, sub_bass},
};
use humroll_session::{Effect, Job, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;

use super::{Survey, TempoAndKey};
use crate::{
    declare::AnyObject,
    fl::{Applied, Destination, Tempo, add_in_beats, all_or_nothing, policy_of, set_tempo},
    fl_call::{Outcome, in_fl},
    handler::{FlWork, to_json},
    operation::{Operation, destroys},
    topic::Topic,
    voice::{NoteFilter, NoteInSeconds},
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Audio.with([destroys(
        "song_to_dnb_flip",
        dnb_flip,
        "Sets FL's tempo, and writes a break, a sub bass on the song's keynote and the song's opening \
             melody on the new beat: all or nothing. The parts share one piano roll unless they are given \
             channels.",
    )])
}

#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SongToDnbFlip {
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
    channel: Option<ChannelIndex>,
    /// Left out, the drums' channel.
    bass_channel: Option<ChannelIndex>,
    /// Left out, the drums' channel.
    melody_channel: Option<ChannelIndex>,
    /// From 1. Left out, the current pattern.
    pattern: Option<PatternNumber>,
}

#[derive(Serialize)]
struct Flipped {
    #[serde(flatten)]
    applied: Outcome<Applied>,
    source_bpm: Option<Bpm>,
    bpm_confidence: f64,
    key: Option<Key>,
    key_confidence: f64,
    target_bpm: f64,
    drum_notes: usize,
    bass_notes: usize,
    melody_notes: usize,
    warnings: Vec<String>,
}

fn dnb_flip(arguments: SongToDnbFlip, session: &Session, job: &Job) -> Result<AnyObject<Flipped>> {
    let song = Survey::of_file(session, job, &arguments.audio_path)?;
    let TempoAndKey { bpm: tempo, bpm_confidence, key, key_confidence } = song.found;
    let mut warnings = song.take().warnings().to_vec();
    let mut heard = Vec::new();
    if arguments.include_melody {
        let filter = NoteFilter::keeping_all(arguments.polyphonic);
        let transcript = filter.transcribe(session, job, &song, None, arguments.audio_path.clone())?;
        heard = transcript.notes.unwrap_or_default();
        warnings = transcript.warnings;
    }
    let project = session.fl().project()?;
    let bar = session.fl().meter(&mut |it| job.report(it), job.cancellation())?.bar();
    let end = bar * arguments.dnb_bars as f64;

    let drums = Groove::from(arguments.dnb_style).notes(
        bar / Groove::STEPS as f64,
        arguments.dnb_bars,
        &BTreeMap::new(),
    )?;
    let bass =
        key.filter(|_| arguments.include_bass).map(|key| sub_bass(&drums, key, end)).unwrap_or_default();
    let opening = Opening { tempo, beats: &song.beats, target: Bpm(arguments.target_bpm), end };
    let melody = opening.on_the_beat(&Vec::from_iter(heard.iter().map(NoteInSeconds::sung)));
    for (part, is_wanted, notes) in
        [("bass", arguments.include_bass, &bass), ("melody", arguments.include_melody, &melody)]
    {
        if is_wanted && notes.is_empty() {
            warnings.push(format!("There is no {part}, as no pitch was found in the file."));
        }
    }

    let first = arguments.channel.or(project.selected_channel);
    let mut rolls: BTreeMap<Option<ChannelIndex>, Vec<Note>> = BTreeMap::new();
    for (channel, notes) in
        [(None, &drums), (arguments.bass_channel, &bass), (arguments.melody_channel, &melody)]
    {
        if !notes.is_empty() {
            rolls.entry(channel.or(first)).or_default().extend_from_slice(notes);
        }
    }
    let bpm = arguments.target_bpm;
    let mut steps: Vec<(&str, FlWork<'_>)> =
        vec![("transport_set_tempo", Box::new(move |fl| to_json(set_tempo(fl, Tempo { bpm })?)))];
    for (channel, notes) in rolls {
        let to =
            Destination { channel, pattern: arguments.pattern, policy: policy_of(arguments.clear_first) };
        steps.push(("piano_roll_add_notes", Box::new(move |fl| to_json(add_in_beats(fl, to, &notes)?))));
    }
    let mut applied = in_fl(session, job, "fl_batch", Effect::Destroys, |fl| all_or_nothing(fl, steps))?;
    warnings.append(&mut applied.warnings);
    Ok(AnyObject(Flipped {
        applied,
        source_bpm: tempo,
        bpm_confidence,
        key,
        key_confidence,
        target_bpm: bpm,
        drum_notes: drums.len(),
        bass_notes: bass.len(),
        melody_notes: melody.len(),
        warnings,
    }))
}
