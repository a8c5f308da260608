//! The kernels that start a chain: a take, the notes in it, and notes that a program writes.

use std::{collections::HashSet, ops::Range, sync::Arc};

use humroll_dsp::{Seconds, SungNote};
use humroll_error::ErrorCode;
use humroll_models::{Decoder, Decoding};
use humroll_score::{Bpm, KeyChoice, Meter, MidiSelection, Note, NoteNumber, Placement, Share, Tuning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Context, Example, Kernel, Port, PortType, PortValue, SetHit,
    drums::{Learning, RowedHit},
};
use crate::{
    Engine, LaneNote, NoteId, Phrase, PitchTrack, Take, Trouble,
    error::{Result, SketchError},
    paths,
    results::{Chords, InputDigest, MonophonicNotes},
    take::{EngineCache, SavedTake, TakeContent},
};

const FROM_TAKE: &[Port<'_>] = &[Port { name: "take", carries: PortType::Take }];

/// A file in the sketch's folder.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TakeFile {
    /// Its path from the folder, such as "takes/take-1.wav".
    file: String,
}

impl Kernel for TakeFile {
    const ID: &'static str = "take@1";
    const INPUTS: &'static [Port<'static>] = &[];
    const OUTPUT: PortType = PortType::Take;

    fn check(&self) -> Result<(), String> {
        paths::check_stays_inside(&self.file)
    }

    fn run(&self, _: &[PortValue], context: &mut Context<'_>) -> Result<PortValue> {
        let inputs = InputDigest::of_text(&self.file);
        let takes = context.takes;
        let Some(saved) = context.recall::<SavedTake>(&inputs) else {
            let take = takes.get(&self.file, context.progress)?;
            if let Some(saved) = take.saved() {
                context.remember(inputs, saved);
            }
            return Ok(PortValue::Take(take.into()));
        };
        let stamp = saved.stamp;
        let take = takes.restore(&self.file, saved);
        match takes.check(&self.file, &take, stamp, context.progress) {
            Ok(()) => {}
            Err(error) if error.is_cancellation() => return Err(error),
            Err(error) => {
                let message = format!("{error} The notes are as they were saved.");
                context.trouble = Some(Trouble { message, ..error.as_trouble() });
            }
        }
        Ok(PortValue::Take(take.into()))
    }
}

/// The notes of a recording, as sung: in their own timing, on the nearest semitones.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Transcribe {
    /// "pyin" for one voice, "basic-pitch" for chords, "drums" for beatbox, or "auto".
    engine: Engine,
    /// For chords: "humroll" or "upstream".
    decoder: Decoder,
    /// For chords, 0 to 1: higher finds more notes.
    sensitivity: Share,
    /// For chords, 0 to 1: how sure a new attack must be to cut a sounding note in two.
    split_threshold: Share,
    /// The take is used from this second on.
    trim_start: Seconds,
    /// The take is used up to this second.
    trim_end: Option<Seconds>,
    /// Whether a note is used if it starts between those two, as in a pass of a loop. Otherwise its middle counts.
    trim_by_onset: bool,
    /// For drums: hits that stay in a row, and that like hits follow, as `{ onset, note }`.
    pub(crate) set: Vec<SetHit>,
    /// For drums: recordings of each row's sound, as `{ file, note, from, to }`.
    pub(crate) taught: Vec<Example>,
    /// For drums: the name of the kit that those came from.
    pub(crate) kit: Option<String>,
}

impl Default for Transcribe {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            decoder: Decoder::default(),
            sensitivity: Share::HALF,
            split_threshold: Share::HALF,
            trim_start: Seconds(0.0),
            trim_end: None,
            trim_by_onset: false,
            set: Vec::new(),
            taught: Vec::new(),
            kit: None,
        }
    }
}

impl Transcribe {
    pub(crate) const TRIM_BY_ONSET: &str = "trim_by_onset";

    pub(crate) fn learning(&self) -> Learning<'_> {
        Learning { taught: &self.taught, set: &self.set }
    }

    /// `phrase` with the hits of `take`, of which the part `used` counts.
    fn with_hits(
        &self,
        phrase: Phrase,
        take: &Take,
        used: &Range<Seconds>,
        context: &mut Context<'_>,
    ) -> Result<Phrase> {
        let hits = self.learning().hits_of(take, context)?;
        let phrase = Phrase { engine: Phrase::DRUM_ENGINE, is_drums: true, one_voice: true, ..phrase };
        let lane_note = |hit: &RowedHit| LaneNote {
            edited: hit.is_set,
            pitch_probability: hit.probability,
            ..heard_note(&phrase, hit.sung, hit.note, used, context)
        };
        let notes =
            hits.iter().filter(|hit| phrase.keeps(hit.sung.onset, hit.sung.offset)).map(lane_note).collect();
        Ok(Phrase { detected_count: hits.len(), notes, ..phrase })
    }

    fn decoding(&self) -> Decoding {
        Decoding {
            decoder: self.decoder,
            sensitivity: self.sensitivity.get() as f32,
            split_threshold: self.split_threshold.get() as f32,
        }
    }

    fn monophonic_notes(
        take: &Take,
        cache: &EngineCache,
        context: &mut Context<'_>,
    ) -> Result<MonophonicNotes> {
        let inputs = InputDigest::of_text(take.sha256.as_deref().unwrap_or_default());
        if let Some(saved) = context.recall(&inputs) {
            return Ok(saved);
        }
        let notes = take.monophonic_notes(cache, context.progress)?;
        Ok(context.remember(inputs, MonophonicNotes(notes)))
    }

    fn chords(
        &self,
        take: &Take,
        pitch_track: &PitchTrack,
        cache: &EngineCache,
        context: &mut Context<'_>,
    ) -> Result<Chords> {
        let Self { decoder, sensitivity, split_threshold, .. } = *self;
        let decoding_alone = Self { decoder, sensitivity, split_threshold, ..Self::default() };
        let inputs =
            InputDigest::of_text(take.sha256.as_deref().unwrap_or_default()).with_settings(&decoding_alone);
        if let Some(saved) = context.recall(&inputs) {
            return Ok(saved);
        }
        let activations = take.activations(pitch_track, cache, &context.takes.models, context.progress)?;
        Ok(context.remember(inputs, Chords::decoded(activations, &self.decoding())))
    }
}

impl Kernel for Transcribe {
    const ID: &'static str = "transcribe@1";
    const INPUTS: &'static [Port<'static>] = FROM_TAKE;

    fn check(&self) -> Result<(), String> {
        let in_order =
            self.trim_start >= Seconds(0.0) && self.trim_end.is_none_or(|end| self.trim_start < end);
        if !in_order {
            return Err("trim_start must be at least 0, and before trim_end".to_owned());
        }
        self.learning().check()
    }

    fn run(&self, inputs: &[PortValue], context: &mut Context<'_>) -> Result<PortValue> {
        let take = inputs[0].take();
        let (pitch_track, cache) = match &take.content {
            TakeContent::Audio(pitch_track, cache) => (pitch_track, cache),
            TakeContent::Midi(_) => return Err(needs(Midi::ID, take)),
            TakeContent::Unreadable => {
                return Ok(
                    Phrase { is_drums: self.engine == Engine::Drums, ..Phrase::of_unreadable_take() }.into()
                );
            }
        };
        let mut phrase = Phrase { pitch_track: Some(Arc::new(pitch_track.clone())), ..Phrase::default() };
        let whole = Seconds(0.0)..pitch_track.duration();
        let used = self.trim_start.min(whole.end)..self.trim_end.unwrap_or(whole.end).min(whole.end);
        phrase.trim = (used != whole).then(|| used.clone());
        phrase.trims_by_onset = self.trim_by_onset;
        if take.calls_for_drums(self.engine) {
            return self.with_hits(phrase, take, &used, context).map(PortValue::from);
        }
        if take.calls_for_chords(self.engine) {
            match self.chords(take, pitch_track, cache, context) {
                Ok(chords) => phrase.chords = Some(Arc::new(chords)),
                Err(error) if error.is_cancellation() => return Err(error),
                // A sketch must open wherever the model is missing. No chords are saved, so it tries again.
                Err(error) => {
                    let message = format!("This take has chords, but only one voice is shown. {error}");
                    context.trouble = Some(Trouble { message, ..error.as_trouble() });
                    phrase.why_no_chords = Some(error.as_trouble());
                }
            }
        }
        phrase.one_voice = phrase.chords.is_none();
        phrase.engine = if phrase.one_voice { "pyin" } else { "basic-pitch" };
        let sung = match &phrase.chords {
            Some(chords) => chords.notes.clone(),
            None => Self::monophonic_notes(take, cache, context)?.0,
        };
        let lane_note =
            |&sung: &SungNote| heard_note(&phrase, sung, NoteNumber::nearest(sung.pitch), &used, context);
        let notes = sung.iter().filter(|note| phrase.keeps(note.onset, note.offset)).map(lane_note).collect();
        Ok(Phrase { detected_count: sung.len(), notes, ..phrase }.into())
    }
}

/// What was `sung` within the part `used` of a take, as a note of `phrase`.
fn heard_note(
    phrase: &Phrase,
    sung: SungNote,
    midi: NoteNumber,
    used: &Range<Seconds>,
    context: &Context<'_>,
) -> LaneNote {
    let sung = SungNote { onset: sung.onset.max(used.start), offset: sung.offset.min(used.end), ..sung };
    let start = phrase.placement.beats(sung.onset);
    let length = phrase.placement.beats(sung.offset) - start;
    let note = Note::new(start, length, midi, sung.velocity);
    let id = NoteId::detected(sung.onset, Some(sung.pitch).filter(|_| !phrase.one_voice));
    LaneNote::detected(id, note.with_origin(context.take_file.clone(), sung))
}

/// The notes of a MIDI file, in its own beats.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Midi {
    /// Only this track, from 1.
    track: Option<usize>,
    /// Only this MIDI channel, 1 to 16.
    channel: Option<u8>,
    /// Whether a note lasts for as long as the sustain pedal, or an overlapping note of its pitch, holds it.
    sustain: bool,
    /// Whether the notes' seconds follow the file's changes of tempo, and not just its first tempo.
    tempo_changes: bool,
    /// Whether its notes are hits of General MIDI's kit.
    drums: bool,
    /// The time signature, in place of the file's own.
    meter: Option<Meter>,
}

impl Midi {
    /// These notes, as a player would play them.
    pub(crate) fn playing(MidiSelection { track, channel }: MidiSelection, drums: bool) -> Self {
        Self { track, channel, sustain: true, tempo_changes: true, drums, meter: None }
    }
}

impl Kernel for Midi {
    const ID: &'static str = "midi@1";
    const INPUTS: &'static [Port<'static>] = FROM_TAKE;

    fn check(&self) -> Result<(), String> {
        let is_in_range =
            self.track != Some(0) && self.channel.is_none_or(|channel| (1..=16).contains(&channel));
        is_in_range.then_some(()).ok_or_else(|| "track counts from 1, and channel from 1 to 16".to_owned())
    }

    fn run(&self, inputs: &[PortValue], context: &mut Context<'_>) -> Result<PortValue> {
        let take = inputs[0].take();
        let song = match &take.content {
            TakeContent::Midi(midi) => &midi.song,
            TakeContent::Audio(..) => return Err(needs(Transcribe::ID, take)),
            TakeContent::Unreadable => return Ok(Phrase::of_unreadable_take().into()),
        };
        let placement =
            if self.tempo_changes { song.tempo_map() } else { Placement::new(song.bpm(), Seconds(0.0)) };
        let lane_note = |note: &Note| {
            let played = LaneNote::as_played(note, &placement);
            let id = NoteId::detected(played.onset, Some(played.pitch)).of_slide(note.slide);
            LaneNote::detected(id, note.clone().with_origin(context.take_file.clone(), played))
        };
        let played = song.notes(MidiSelection { track: self.track, channel: self.channel }, self.sustain);
        let notes = played.iter().map(lane_note).collect();
        Ok(Phrase {
            notes,
            detected_count: played.len(),
            engine: Phrase::MIDI_ENGINE,
            is_drums: self.drums,
            placement,
            meter: self.meter.unwrap_or(song.meter()),
            ..Phrase::default()
        }
        .into())
    }
}

/// The notes that a program has put there with `write`. They are saved in sketch.notes.json.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct NoteInput {
    /// Their tempo, 10 to 522.
    bpm: Bpm,
    /// Their time signature, such as "3/4".
    meter: Meter,
    /// Their key, such as "F minor"; "auto" to infer it; or "off". It moves no note.
    key: KeyChoice,
    /// Whether they are hits of General MIDI's kit.
    drums: bool,
}

impl Kernel for NoteInput {
    const ID: &'static str = "input@1";
    const INPUTS: &'static [Port<'static>] = &[];

    fn run(&self, _: &[PortValue], context: &mut Context<'_>) -> Result<PortValue> {
        let placement = Placement::new(self.bpm, Seconds(0.0));
        let mut ids = HashSet::new();
        let lane_note = |(note, index): (&Note, u32)| {
            let played = LaneNote::as_played(note, &placement);
            let id = NoteId::detected(played.onset, Some(played.pitch)).of_slide(note.slide);
            let note = Note { origin: None, ..note.clone() };
            // A hand edit names a place in time, which a pickup or a double does not have to itself.
            match played.onset >= Seconds(0.0) && ids.insert(id) {
                true => LaneNote::detected(id, note.with_origin(None, played)),
                false => LaneNote::generated(NoteId::generated(context.node, None, index), note, None),
            }
        };
        let notes =
            context.runtime.written.as_deref().unwrap_or_default().iter().zip(0..).map(lane_note).collect();
        let mut phrase =
            Phrase { notes, placement, meter: self.meter, ..Phrase::empty_with_engine(Phrase::INPUT_ENGINE) };
        phrase.detected_count = phrase.notes.len();
        phrase.is_drums = self.drums;
        if !self.drums {
            phrase.tuning = Tuning::of_chords(&phrase.sung_notes(), self.key);
        }
        phrase.sort();
        Ok(phrase.into())
    }
}

fn needs(kernel: &str, take: &Take) -> SketchError {
    let message = format!("{} is not for this kernel. Read it with {kernel}.", take.path.display());
    SketchError::refused(ErrorCode::BadDocument, message)
}
