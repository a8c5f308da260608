//! The kernels that start a chain: a take, the notes in it, and notes that a program writes.

use std::{
    collections::HashSet,
    path::{Component, Path},
    sync::Arc,
};

use humroll_dsp::{Seconds, SungNote};
use humroll_models::{Decoder, Decoding};
use humroll_score::{Bpm, KeyChoice, Meter, Note, NoteNumber, Placement, Share, Tuning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Data, Kernel, Port, PortType};
use crate::{
    Cause, Engine, LaneNote, NoteId, Phrase, Take,
    error::{Result, SketchError},
    take::Content,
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
        let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if Path::new(&self.file).components().all(stays_inside) {
            return Ok(());
        }
        Err(format!("{:?} is outside the sketch's folder; copy it into takes/", self.file))
    }

    fn run(&self, _: &[Data], context: &mut Context<'_>) -> Result<Data> {
        context.takes.get(&self.file, context.progress).map(Data::Take)
    }
}

/// The notes of a recording, as sung: in their own timing, on the nearest semitones.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Transcribe {
    /// "pyin" for one voice, "basic-pitch" for chords, or "auto".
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
}

impl Default for Transcribe {
    fn default() -> Self {
        let (engine, decoder, trim_start, trim_end) = Default::default();
        Self { engine, decoder, sensitivity: Share::HALF, split_threshold: Share::HALF, trim_start, trim_end }
    }
}

impl Transcribe {
    fn decoding(&self) -> Decoding {
        let mut decoding = Decoding::default();
        decoding.decoder = self.decoder;
        decoding.sensitivity = self.sensitivity.get() as f32;
        decoding.split_threshold = self.split_threshold.get() as f32;
        decoding
    }
}

impl Kernel for Transcribe {
    const ID: &'static str = "transcribe@1";
    const INPUTS: &'static [Port<'static>] = FROM_TAKE;

    fn check(&self) -> Result<(), String> {
        let in_order =
            self.trim_start >= Seconds(0.0) && self.trim_end.is_none_or(|end| self.trim_start < end);
        in_order.then_some(()).ok_or_else(|| "trim_start must be at least 0, and before trim_end".to_owned())
    }

    fn run(&self, inputs: &[Data], context: &mut Context<'_>) -> Result<Data> {
        let take = inputs[0].take();
        let Content::Audio(heard) = &take.content else { return Err(needs(Midi::ID, take)) };
        let mut phrase = Phrase { analysis: Some(Arc::clone(&heard.analysis)), ..Phrase::default() };
        let whole = Seconds(0.0)..heard.analysis.duration();
        let used = self.trim_start.min(whole.end)..self.trim_end.unwrap_or(whole.end).min(whole.end);
        phrase.trim = (used != whole).then(|| used.clone());
        if take.calls_for_chords(self.engine) {
            match take.listen_for_chords(&context.takes.models, context.progress) {
                Ok(()) => phrase.chords = heard.chords.get().cloned(),
                Err(error) if error.code() == "cancelled" => return Err(error),
                // A sketch must open wherever the model is missing.
                Err(error) => {
                    phrase.why_no_chords = Some(Cause { code: error.code(), message: error.to_string() })
                }
            }
        }
        let sung;
        (sung, phrase.engine, phrase.one_voice) = match &phrase.chords {
            Some(chords) => (chords.notes(&self.decoding()), "basic-pitch", false),
            None => (heard.voice(), "pyin", true),
        };
        let lane_note = |&sung: &SungNote| {
            let sung =
                SungNote { onset: sung.onset.max(used.start), offset: sung.offset.min(used.end), ..sung };
            let start = phrase.placement.beats(sung.onset);
            let length = phrase.placement.beats(sung.offset) - start;
            let note = Note { start, length, midi: NoteNumber::nearest(sung.pitch), velocity: sung.velocity };
            LaneNote::heard(
                NoteId::heard(sung.onset, Some(sung.pitch).filter(|_| !phrase.one_voice)),
                note,
                sung,
            )
        };
        let notes = sung.iter().filter(|note| phrase.keeps(note.onset, note.offset)).map(lane_note).collect();
        Ok(Phrase { heard: sung.len(), notes, ..phrase }.into())
    }
}

/// The notes of a MIDI file, in its own beats.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Midi {}

impl Kernel for Midi {
    const ID: &'static str = "midi@1";
    const INPUTS: &'static [Port<'static>] = FROM_TAKE;

    fn run(&self, inputs: &[Data], _: &mut Context<'_>) -> Result<Data> {
        let take = inputs[0].take();
        let Content::Midi(file) = &take.content else { return Err(needs(Transcribe::ID, take)) };
        let placement = Placement::new(file.bpm, Seconds(0.0));
        let lane_note = |&note: &Note| {
            let origin = LaneNote::as_played(note, &placement);
            LaneNote::heard(NoteId::heard(origin.onset, Some(origin.pitch)), note, origin)
        };
        let notes = file.notes.iter().map(lane_note).collect();
        Ok(Phrase {
            notes,
            heard: file.notes.len(),
            engine: "midi",
            placement,
            meter: file.meter,
            ..Phrase::default()
        }
        .into())
    }
}

/// The notes that a program has put there with `write`. They last for the session, and in a snapshot.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Input {
    /// Their tempo, 10 to 522.
    bpm: Bpm,
    /// Their time signature, such as "3/4".
    meter: Meter,
    /// Their key, such as "F minor"; "auto" to infer it; or "off". It moves no note.
    key: KeyChoice,
}

impl Kernel for Input {
    const ID: &'static str = "input@1";
    const INPUTS: &'static [Port<'static>] = &[];

    fn run(&self, _: &[Data], context: &mut Context<'_>) -> Result<Data> {
        let (placement, mut ids) = (Placement::new(self.bpm, Seconds(0.0)), HashSet::new());
        let lane_note = |(&note, place): (&Note, u32)| {
            let origin = LaneNote::as_played(note, &placement);
            let id = NoteId::heard(origin.onset, Some(origin.pitch));
            // A hand edit names a place in time, which a pickup or a double does not have to itself.
            match origin.onset >= Seconds(0.0) && ids.insert(id) {
                true => LaneNote::heard(id, note, origin),
                false => LaneNote::made(NoteId::made(context.node, None, place), note, None),
            }
        };
        let notes =
            context.sees.written.as_deref().unwrap_or_default().iter().zip(0..).map(lane_note).collect();
        let mut phrase = Phrase { notes, placement, meter: self.meter, ..Phrase::made_by("input") };
        (phrase.heard, phrase.tuning) = (phrase.notes.len(), Tuning::of_chords(&phrase.origins(), self.key));
        phrase.sort();
        Ok(phrase.into())
    }
}

fn needs(kernel: &str, take: &Take) -> SketchError {
    let message = format!("{} is not for this kernel. Read it with {kernel}.", take.path.display());
    SketchError::refused("bad_document", message)
}
