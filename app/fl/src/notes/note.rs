//! A note as FL holds it, and who wrote it.

use std::{
    collections::HashMap,
    hash::{Hash, Hasher},
    path::Path,
};

use humroll_fl_scripts::{JobDetails, JobNote, RawNote};
use humroll_notation::{Details, FILTER_STEPS, LEVEL_STEPS, RollNote};
use humroll_score::{Beats, ChannelIndex, Note, NoteNumber, PatternNumber, Ppq, Ticks};
use serde::{Deserialize, Serialize};

pub(crate) const CENTRE: f64 = 0.5;
/// FL keeps one fine pitch for a note, in steps of this size.
pub const CENTS_PER_FINE_STEP: i16 = 10;
/// FL's own velocity, which a note has when it is drawn, or turned on as a step.
pub const USUAL_VELOCITY: u8 = 100;
const DEFAULT_VELOCITY: f64 = USUAL_VELOCITY as f64 / LEVEL_STEPS;
/// The highest velocity of a step.
pub(crate) const LOUDEST_STEP_VELOCITY: i64 = 127;
/// C5, as FL names it.
pub(crate) const STEP_PITCH: i64 = 60;

/// Two notes are equal if FL would store them alike.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "RawNote", into = "RawNote")]
pub struct FlNote {
    /// The MIDI number.
    pub number: i64,
    /// In ticks.
    pub time: i64,
    /// In ticks. A step of the step sequencer has none.
    pub length: i64,
    /// From 0 to 1.
    pub velocity: f64,
    /// From 0 (left) to 1 (right).
    pub pan: f64,
    /// The release velocity, from 0 to 1.
    pub release: f64,
    /// The filter's cutoff, from 0 to 1.
    pub cutoff: f64,
    /// The filter's resonance, from 0 to 1.
    pub resonance: f64,
    /// In tens of cents.
    pub fine_pitch: i64,
    /// The colour group, from 0 to 15.
    pub color: i64,
    /// The group that it moves with, or 0.
    pub group: i64,
    /// FL's note-repeat setting.
    pub repeats: i64,
    /// Whether it is a slide note, which bends the notes that sound and starts none.
    pub slide: bool,
    /// Whether it glides from the note before.
    pub porta: bool,
    /// Whether it is silent.
    pub muted: bool,
}

/// A pitch and a start.
pub type PitchAndStart = (i64, i64);

/// Those, and whether it is a slide. Two notes in one place sound doubled, but a slide doubles no note that sounds.
pub type Place = (PitchAndStart, bool);

impl FlNote {
    fn plain(number: i64, time: i64, length: i64, velocity: f64) -> Self {
        Self {
            number,
            time,
            length,
            velocity: Self::stored_level(velocity),
            pan: CENTRE,
            release: CENTRE,
            cutoff: CENTRE,
            resonance: CENTRE,
            fine_pitch: 0,
            color: 0,
            group: 0,
            repeats: 0,
            slide: false,
            porta: false,
            muted: false,
        }
    }

    /// What the piano-roll script makes of `note`.
    pub fn of(note: &JobNote, ppq: Ppq) -> Self {
        let time = ppq.ticks(Beats(note.start)).0.max(0);
        let length = (ppq.ticks(Beats(note.end)).0 - time).max(1);
        let usual = Self {
            pan: Self::stored_level(note.pan.into()),
            fine_pitch: note.fine_pitch.into(),
            color: note.color.into(),
            slide: note.slide,
            porta: note.porta,
            ..Self::plain(note.number.into(), time, length, note.velocity.into())
        };
        let Some(JobDetails { release, cutoff, resonance, group, repeats, muted, is_step }) = note.details
        else {
            return usual;
        };
        let length = if is_step { 0 } else { length };
        Self {
            length,
            release,
            cutoff,
            resonance,
            group: group.into(),
            repeats: repeats.into(),
            muted,
            ..usual
        }
    }

    /// The same note in quarter notes, of which each has `ppq` ticks.
    pub fn in_beats(&self, ppq: Ppq) -> RollNote {
        let [start, length] = [self.time, self.length].map(|ticks| ppq.beats(Ticks(ticks)));
        let plain = Note::new(start, length, NoteNumber::saturating(self.number), self.velocity as f32);
        let details = Details {
            pan: self.pan * 2.0 - 1.0,
            cents: (self.fine_pitch as i16).saturating_mul(CENTS_PER_FINE_STEP),
            release: self.release,
            cutoff: self.cutoff,
            resonance: self.resonance,
            group: self.group as u16,
            repeats: self.repeats as u8,
            muted: self.muted,
        };
        RollNote {
            note: Note { slide: self.slide, porta: self.porta, color: self.color as u8, ..plain },
            details,
        }
    }

    /// What turning a step on makes. Its velocity is from 1 to 127.
    pub(crate) fn step(time: i64, velocity: u8) -> Self {
        Self::plain(STEP_PITCH, time, 0, f64::from(velocity) / LEVEL_STEPS)
    }

    /// The nearest that the step sequencer can write: its pitch, start and velocity.
    pub(crate) fn as_step(&self) -> Self {
        let velocity = Self::level(self.raw_velocity().clamp(1, LOUDEST_STEP_VELOCITY));
        Self::plain(self.number, self.time, 0, velocity)
    }

    /// The step that shows it. A step can be shifted, but a note with a length shows only if it starts on one.
    pub(crate) fn step_index(&self, step_ticks: i64) -> Option<i64> {
        (self.is_step() || self.time % step_ticks == 0).then_some(self.time / step_ticks)
    }

    /// A velocity or a pan, from the steps in which FL stores it.
    pub(crate) fn level(raw: i64) -> f64 {
        raw as f64 / LEVEL_STEPS
    }

    /// A velocity or a pan, rounded as FL stores it.
    pub fn stored_level(level: f64) -> f64 {
        (level * LEVEL_STEPS).round() / LEVEL_STEPS
    }

    /// Its pitch and its start.
    pub fn pitch_and_start(&self) -> PitchAndStart {
        (self.number, self.time)
    }

    /// What it shares with a note that doubles it.
    pub fn place(&self) -> Place {
        (self.pitch_and_start(), self.slide)
    }

    pub(crate) fn is_step(&self) -> bool {
        self.length == 0
    }

    pub(crate) fn has_default_velocity(&self) -> bool {
        Self::stored_level(self.velocity) == DEFAULT_VELOCITY
    }

    /// Whether a producer is unlikely to have given it this velocity, as they do FL's default and the loudest.
    pub(crate) fn has_distinctive_velocity(&self) -> bool {
        !self.has_default_velocity() && self.raw_velocity() < LOUDEST_STEP_VELOCITY
    }

    /// The velocity, in the steps in which FL stores it.
    pub(crate) fn raw_velocity(&self) -> i64 {
        (self.velocity * LEVEL_STEPS).round() as i64
    }

    /// Where FL moves it when the project's resolution changes.
    pub(crate) fn rescaled(self, from: Ppq, to: Ppq) -> Self {
        let rescale = |ticks| to.ticks(from.beats(Ticks(ticks))).0;
        Self { time: rescale(self.time), length: rescale(self.length), ..self }
    }

    fn stored(&self) -> [i64; 15] {
        let level = |value: f64| (value * LEVEL_STEPS).round() as i64;
        let filter = |value: f64| (value * FILTER_STEPS).round() as i64;
        [
            self.number,
            self.time,
            self.length,
            level(self.velocity),
            level(self.pan),
            level(self.release),
            filter(self.cutoff),
            filter(self.resonance),
            self.fine_pitch,
            self.color,
            self.group,
            self.repeats,
            self.slide.into(),
            self.porta.into(),
            self.muted.into(),
        ]
    }
}

impl PartialEq for FlNote {
    fn eq(&self, other: &Self) -> bool {
        self.stored() == other.stored()
    }
}

impl Eq for FlNote {}

impl Hash for FlNote {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.stored().hash(state);
    }
}

impl From<RawNote> for FlNote {
    fn from(row: RawNote) -> Self {
        let [number, time, length, velocity, pan, release, cutoff, resonance, ..] = row;
        let [.., fine_pitch, color, group, repeats, slide, porta, muted] = row;
        Self {
            number: number as i64,
            time: time as i64,
            length: length as i64,
            velocity,
            pan,
            release,
            cutoff,
            resonance,
            fine_pitch: fine_pitch as i64,
            color: color as i64,
            group: group as i64,
            repeats: repeats as i64,
            slide: slide != 0.0,
            porta: porta != 0.0,
            muted: muted != 0.0,
        }
    }
}

impl From<FlNote> for RawNote {
    fn from(note: FlNote) -> Self {
        [
            note.number as f64,
            note.time as f64,
            note.length as f64,
            note.velocity,
            note.pan,
            note.release,
            note.cutoff,
            note.resonance,
            note.fine_pitch as f64,
            note.color as f64,
            note.group as f64,
            note.repeats as f64,
            note.slide.into(),
            note.porta.into(),
            note.muted.into(),
        ]
    }
}

/// The part of humroll that wrote a note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// An agent's tool.
    Tool,
    /// A lane that was sent: checksums of the path of its sketch or file, and of its id.
    Lane(u32, u32),
}

impl Source {
    /// The lane with this id, of the sketch or the file at `document`.
    pub fn lane(document: &Path, id: &str) -> Self {
        let document = crc32fast::hash(document.as_os_str().as_encoded_bytes());
        Self::Lane(document, crc32fast::hash(id.as_bytes()))
    }

    /// Whether both are lanes, of different sketches or files.
    pub(super) fn is_of_another_document_than(self, other: Self) -> bool {
        matches!((self, other), (Self::Lane(one, _), Self::Lane(another, _)) if one != another)
    }
}

/// A note, and whose it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AttributedNote {
    /// As FL holds it.
    pub note: FlNote,
    /// Without one, it is the producer's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// The note as its lane has it, where a tool or the producer has changed it in FL since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent_as: Option<FlNote>,
}

impl AttributedNote {
    pub(crate) fn of_producer(note: FlNote) -> Self {
        Self { note, source: None, sent_as: None }
    }

    pub(crate) fn of(source: Source, note: FlNote) -> Self {
        Self { note, source: Some(source), sent_as: None }
    }

    pub(crate) fn as_sent(&self) -> FlNote {
        self.sent_as.unwrap_or(self.note)
    }

    pub(crate) fn is_of_a_lane(&self) -> bool {
        matches!(self.source, Some(Source::Lane(..)))
    }

    /// It stays its owner's.
    pub fn changed_to(&self, note: FlNote) -> Self {
        let sent_as = Some(self.as_sent()).filter(|sent| self.is_of_a_lane() && *sent != note);
        Self { note, sent_as, ..*self }
    }

    pub(crate) fn rescaled(&self, from: Ppq, to: Ppq) -> Self {
        let sent_as = self.sent_as.map(|sent| sent.rescaled(from, to));
        Self { note: self.note.rescaled(from, to), sent_as, ..*self }
    }
}

/// Names a piano roll within a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct RollId {
    pub(crate) pattern: PatternNumber,
    pub(crate) channel: ChannelIndex,
}

/// A multiset. A roll can hold the same note twice, and each copy counts.
#[derive(PartialEq, Eq)]
pub(crate) struct Multiset<T: Eq + Hash>(HashMap<T, usize>);

impl<T: Eq + Hash> Multiset<T> {
    pub(crate) fn count(&self, item: &T) -> usize {
        self.0.get(item).copied().unwrap_or(0)
    }

    /// Takes one copy out, and says whether there was one.
    pub(crate) fn take(&mut self, item: &T) -> bool {
        self.0.get_mut(item).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
}

impl<T: Eq + Hash> FromIterator<T> for Multiset<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut counts = HashMap::new();
        for item in items {
            *counts.entry(item).or_default() += 1;
        }
        Self(counts)
    }
}
