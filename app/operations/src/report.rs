//! Lanes and notes as operations report them.

use std::{collections::HashMap, ops::Range};

use humroll_dsp::{Pitch, Seconds};
use humroll_score::{Beats, Bpm, Key, Meter, Note, NoteNumber, TempoSource};
use humroll_sketch::{DrumLane, Lane, LaneNote, LaneTake, NoteId, Settings, Trouble};
use schemars::JsonSchema;
use serde::Serialize;

/// A lane, and what was done to its take.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct LaneReport {
    /// The lane's id.
    pub lane: String,
    /// Its name for people.
    pub name: String,
    /// What found the notes: pyin, basic-pitch, drums, or midi for a MIDI file.
    pub engine: String,
    /// What was done, in a line; or why there are no notes.
    pub summary: String,
    /// How many notes it has.
    pub note_count: usize,
    /// How many takes it has.
    pub take_count: usize,
    /// Which of them is in use wherever no other is, from 0.
    pub take: usize,
    /// Each of them, oldest first.
    pub takes: Vec<TakeReport>,
    /// The tempo, as given or inferred.
    pub bpm: Bpm,
    /// Where that comes from. If it is assumed or unknown, it is not the take's.
    pub bpm_source: TempoSource,
    /// For a recording, from 0 to 1: how well it bears that tempo out, up to half or double.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bpm_confidence: Option<f64>,
    /// The time signature.
    pub meter: Meter,
    /// When bar 1 starts in the take.
    pub bar_one_s: Seconds,
    /// The key of the notes, after transposition. Null if they are too few to tell.
    pub key: Option<Key>,
    /// For a recording, from 0 to 1: how well it bears that key out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_confidence: Option<f64>,
    /// Other keys that they may well be in, the likelier first.
    pub runner_up_keys: Vec<Key>,
    /// Cents by which the singer was above A440 on average; negative is flat.
    pub tuning_cents: i32,
    /// Cents by which the singer rose in the course of the take; negative is sinking.
    pub drift_cents: i32,
    /// Its rows, if it is a drum lane.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drums: Option<DrumLane>,
    /// The settings in force.
    pub settings: Settings,
    /// The take, the model and the scripts that it has to do without, each with its remedy.
    pub troubles: Vec<Trouble>,
}

impl LaneReport {
    pub(crate) fn of(lane: &Lane) -> Self {
        let phrase = lane.shown();
        Self {
            lane: lane.id.clone(),
            name: lane.name.clone(),
            engine: phrase.engine.to_owned(),
            summary: lane.summary(),
            note_count: phrase.notes.len(),
            take_count: lane.take_count,
            take: lane.take_index,
            takes: TakeReport::all_of(lane),
            bpm: phrase.placement.bpm(),
            bpm_source: lane.tempo_source(),
            bpm_confidence: lane.tempo_confidence().map(as_confidence),
            meter: phrase.meter,
            bar_one_s: Seconds(rounded(phrase.placement.bar_one().0)),
            key: lane.key(),
            key_confidence: lane.key_confidence().map(as_confidence),
            runner_up_keys: lane.runner_up_keys().collect(),
            tuning_cents: (phrase.tuning.offset() * 100.0).round() as i32,
            drift_cents: (phrase.tuning.drift() * 100.0).round() as i32,
            drums: lane.drums.clone(),
            settings: lane.settings.clone(),
            troubles: lane.troubles.clone(),
        }
    }
}

/// A lane with all of its notes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LaneNotes {
    /// The lane.
    #[serde(flatten)]
    pub lane: LaneReport,
    /// Its notes, in order.
    pub notes: Vec<NoteReport>,
}

impl LaneNotes {
    /// `lane` as it is shown.
    pub fn of(lane: &Lane) -> Self {
        Self { lane: LaneReport::of(lane), notes: NoteReport::all_of(lane) }
    }
}

/// One of a lane's takes.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct TakeReport {
    /// Its name for people.
    pub name: String,
    /// Where in the lane's bars it is used, in quarter notes from bar 1.
    pub used: Vec<Range<Beats>>,
}

impl TakeReport {
    fn all_of(lane: &Lane) -> Vec<Self> {
        let bars = lane.bars();
        let report =
            |take: &LaneTake| Self { name: take.name.clone(), used: take.used_within(&bars).collect() };
        lane.takes.iter().map(report).collect()
    }
}

/// A note, in the take's seconds and in beats.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct NoteReport {
    /// Its name in the lane.
    pub id: NoteId,
    /// When it starts in the take.
    pub onset_s: Seconds,
    /// When it ends in the take.
    pub offset_s: Seconds,
    /// The MIDI note meant, after transposition.
    pub midi: NoteNumber,
    /// The pitch as measured, as a fractional MIDI number. For a drawn note or a hit, `midi`.
    pub sung_midi: f64,
    /// 0 to 1, from its loudness.
    pub velocity: f64,
    /// How sure the transcriber is, 0 to 1.
    pub confidence: f64,
    /// Where it starts, in quarter notes from bar 1.
    pub start: Beats,
    /// How long it lasts, in quarter notes.
    pub length: Beats,
    /// Whether it was changed or drawn by hand.
    pub edited: bool,
    /// Whether it is worth a second listen: it may be no note, or another one.
    pub doubtful: bool,
    /// Whether it is left out of what is played and delivered.
    pub muted: bool,
    /// Whether it is a slide note, which is silent and bends the notes under it to its pitch.
    pub slide: bool,
    /// Whether it glides in from the note before.
    pub porta: bool,
    /// FL Studio's colour group, 0 to 15.
    pub color: u8,
}

impl NoteReport {
    pub(crate) fn all_of(lane: &Lane) -> Vec<Self> {
        let seconds = |position| Seconds(rounded(lane.phrase.placement.seconds(position).0));
        // Making room for a pickup moves notes on the bars, and not in the take.
        let in_take: HashMap<NoteId, &Note> = lane.phrase.notes.iter().map(|it| (it.id, &it.note)).collect();
        let sung = |note: &Note| note.sung().filter(|_| lane.drums.is_none());
        let report = |whole @ &LaneNote { id, ref note, edited, muted, .. }: &LaneNote| Self {
            id,
            onset_s: seconds(in_take[&id].start),
            offset_s: seconds(in_take[&id].end()),
            midi: note.midi,
            sung_midi: rounded(sung(note).map_or(Pitch::from(note.midi), |sung| sung.pitch).0.into()),
            velocity: rounded(note.velocity.into()),
            confidence: rounded(note.sung().map_or(1.0, |sung| sung.confidence).into()),
            start: Beats(rounded(note.start.0)),
            length: Beats(rounded(note.length.0)),
            edited,
            doubtful: whole.is_doubtful(),
            muted,
            slide: note.slide,
            porta: note.porta,
            color: note.color,
        };
        lane.shown().notes.iter().map(report).collect()
    }
}

/// To two decimals, from 0 to 1.
pub(crate) fn as_confidence(number: f64) -> f64 {
    (number.clamp(0.0, 1.0) * 100.0).round() / 100.0 + 0.0
}

/// Drops the noise of floating point, and the sign of zero.
fn rounded(number: f64) -> f64 {
    (number * 1e5).round() / 1e5 + 0.0
}
