//! What flows between kernels: notes in beats, each remembering where in its take it came from.

mod chords;
mod note_edits;
mod pickup;
mod slides;
mod splices;

use std::{
    ops::{Not, Range},
    sync::Arc,
};

use humroll_dsp::{FRAME_PERIOD, Pitch, Seconds, SungNote};
use humroll_score::{Beats, Bpm, Groove, Meter, Note, NoteNumber, Pickup, Placement, TempoSource, Tuning};
pub use note_edits::{NoteChange, NoteEdits};
pub(crate) use pickup::SLIGHTLY_EARLY;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
pub(crate) use slides::SlidNote;
pub(crate) use splices::{EARLY_AT_JOIN, Struck};

use crate::{PitchTrack, Trouble, results::Chords};

/// Below either of these a note is doubtful.
const LEAST_SURE_CONFIDENCE: f32 = 0.35;
const LEAST_SURE_PITCH_PROBABILITY: f32 = 0.7;

/// With fewer pitched frames than this under it, the curve says nothing about a note.
const FEWEST_PITCHED_FRAMES: usize = 3;

/// Notes that start this many bars in were sung to the middle of a song, and are shown and played from there.
pub(crate) const MOST_EMPTY_BARS: f64 = 4.0;

/// Names a note within its lane, through edits and changes of settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct NoteId(pub(crate) u64);

/// An input port of the node that made a note, and the note there from which it did.
pub(crate) type Parent = (u8, NoteId);

// From the lowest bit: whether it was drawn; seven bits for its key in a chord; and its onset in microseconds.
impl NoteId {
    const SLIDE: u64 = 1 << 51;
    const GENERATED: u64 = 1 << 52;

    /// The note that starts at `onset` in the take, and in a chord has `pitch`.
    pub(crate) fn detected(onset: Seconds, pitch: Option<Pitch>) -> Self {
        let row = pitch.map_or(0, |pitch| NoteNumber::nearest(pitch).get());
        let microseconds = (onset.0 * 1e6).round() as u64;
        Self(microseconds << 8 | u64::from(row) << 1)
    }

    /// A slide may start with a note of its own pitch.
    pub(crate) fn of_slide(self, is_slide: bool) -> Self {
        if is_slide { Self(self.0 | Self::SLIDE) } else { self }
    }

    pub(crate) fn drawn(number: u32) -> Self {
        Self(u64::from(number) << 1 | 1)
    }

    /// For a note that a node has made. It is above all others, and within what JavaScript counts exactly.
    pub(crate) fn generated(node: &str, parent: Option<Parent>, ordinal: u32) -> Self {
        let (port, Self(id)) = parent.unwrap_or((u8::MAX, Self(0)));
        let hash = Sha256::new().chain_update([port]).chain_update(id.to_le_bytes());
        let digest = hash.chain_update(ordinal.to_le_bytes()).chain_update(node).finalize();
        Self(digest[..8].iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte)) >> 12 | Self::GENERATED)
    }
}

/// A note, with its identity and its standing in a lane.
#[derive(Clone, Debug)]
pub struct LaneNote {
    /// Its name.
    pub id: NoteId,
    /// The note as it now stands.
    pub note: Note,
    /// Whether it was changed or drawn by hand.
    pub edited: bool,
    /// Whether it is neither played nor delivered.
    pub muted: bool,
    /// The probability that the singer meant this MIDI note rather than a neighbour, or for a hit, this row.
    pub(crate) pitch_probability: f32,
    pub(crate) parent: Option<Parent>,
}

impl LaneNote {
    pub(crate) fn detected(id: NoteId, note: Note) -> Self {
        Self { id, note, edited: false, muted: false, pitch_probability: 1.0, parent: None }
    }

    pub(crate) fn by_hand(id: NoteId, note: Note, muted: bool) -> Self {
        Self { id, note, edited: true, muted, pitch_probability: 1.0, parent: None }
    }

    pub(crate) fn generated(id: NoteId, note: Note, parent: Option<Parent>) -> Self {
        Self { edited: false, parent, ..Self::by_hand(id, note, false) }
    }

    /// What would be heard of a note that is played exactly.
    pub(crate) fn as_played(note: &Note, placement: &Placement) -> SungNote {
        let onset = placement.seconds(note.start);
        let offset = placement.seconds(note.end());
        SungNote { onset, offset, pitch: note.midi.into(), velocity: note.velocity, confidence: 1.0 }
    }

    /// Whether a step has made it. Then it follows that step, and cannot be edited by hand.
    pub fn is_generated(&self) -> bool {
        self.id.0 >= NoteId::GENERATED
    }

    /// Whether it is worth a second listen: it may be no note, or another one.
    pub fn is_doubtful(&self) -> bool {
        let is_faint = self.note.sung().is_some_and(|sung| sung.confidence < LEAST_SURE_CONFIDENCE);
        !self.edited && !self.muted && (is_faint || self.pitch_probability < LEAST_SURE_PITCH_PROBABILITY)
    }
}

/// A note as programs read and write it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WireNote {
    /// Its name in the lane, for `trace`. It is ignored in `write`.
    id: Option<NoteId>,
    /// Where it starts, in quarter notes from bar 1.
    start: Beats,
    /// How long it lasts, in quarter notes.
    length: Beats,
    /// Its MIDI number.
    midi: NoteNumber,
    /// How hard it is played, 0 to 1.
    #[serde(default = "usual_velocity")]
    velocity: f64,
    /// Whether it is a slide note, which is silent and bends the notes under it to its pitch.
    #[serde(default, skip_serializing_if = "Not::not")]
    slide: bool,
    /// Whether it glides in from the note before.
    #[serde(default, skip_serializing_if = "Not::not")]
    porta: bool,
    /// FL Studio's colour group, 0 to 15. A slide bends only its own.
    #[serde(default, skip_serializing_if = "Note::is_usual_color")]
    #[schemars(range(max = 15))]
    color: u8,
}

/// About FL Studio's default.
fn usual_velocity() -> f64 {
    0.8
}

impl From<&LaneNote> for WireNote {
    fn from(LaneNote { id, note, .. }: &LaneNote) -> Self {
        let Note { start, length, midi, velocity, slide, porta, color, .. } = *note;
        // Five decimals drop the noise of widening an `f32`.
        let velocity = (f64::from(velocity) * 1e5).round() / 1e5;
        Self { id: Some(*id), start, length, midi, velocity, slide, porta, color }
    }
}

impl From<WireNote> for Note {
    fn from(WireNote { start, length, midi, velocity, slide, porta, color, .. }: WireNote) -> Self {
        Self { slide, porta, color, ..Self::new(start, length, midi, velocity as f32) }
    }
}

/// Notes, and what the steps so far have done to them.
#[derive(Clone, Default)]
pub struct Phrase {
    /// In order of their starts.
    pub notes: Vec<LaneNote>,
    /// The recording behind the notes, unless they came from a MIDI file.
    pub pitch_track: Option<Arc<PitchTrack>>,
    /// The part of that recording which is used, if it has been trimmed.
    pub trim: Option<Range<Seconds>>,
    /// Whether a note is within that if it starts there.
    pub(crate) trims_by_onset: bool,
    /// The transcriber that found them.
    pub engine: &'static str,
    /// What Basic Pitch made of the recording, if that found them.
    pub(crate) chords: Option<Arc<Chords>>,
    /// Why pYIN found them, although Basic Pitch was called for.
    pub why_no_chords: Option<Trouble>,
    /// Whether the take holds one note at a time.
    pub one_voice: bool,
    /// Whether the notes are drum hits, whose numbers are their rows.
    pub is_drums: bool,
    /// How the take lies on the bars.
    pub placement: Placement,
    /// How it will lie there if a grid applies, where that differs.
    pub(crate) placement_on_grid: Option<Placement>,
    /// Where the tempo comes from, if the settings do not show that.
    pub(crate) tempo_source: Option<TempoSource>,
    /// From 0 to 1, how well the take bears its tempo out. Notes that nobody played have none.
    pub(crate) tempo_confidence: Option<f64>,
    /// The same for its key.
    pub(crate) key_confidence: Option<f64>,
    /// The tempo that the take's file stated, whether or not it is used.
    pub(crate) stated_bpm: Option<Bpm>,
    /// The time signature.
    pub meter: Meter,
    /// What becomes of notes before bar 1.
    pub(crate) pickup: Pickup,
    /// The length of the pattern that it was sung to.
    pub(crate) loop_length: Option<Beats>,
    /// Extra bars that stay without a pickup.
    pub(crate) least_pickup_bars: u32,
    /// Where the take's first full bar starts: after the extra bars, once those have been added.
    pub downbeat: Beats,
    /// The end of the loop, where it holds what was sung just before bar 1.
    pub wrapped: Option<Range<Beats>>,
    pub(crate) layout: pickup::Layout,
    pub(crate) found_chords: chords::FoundChords,
    /// The singer's offset and key.
    pub tuning: Tuning,
    /// Semitones by which the notes have been moved.
    pub transposition: i32,
    /// Those of them that have brought the take into the song's key.
    pub(crate) key_shift: i32,
    /// How many notes the transcriber found.
    pub detected_count: usize,
    /// Notes left out because they came faster than the grid.
    pub crowded_out: usize,
    /// The grid that the notes were drawn to, which their slides follow.
    pub(crate) groove: Groove,
    /// The notes whose slides were found in the take.
    pub(crate) slid: Vec<SlidNote>,
    /// The other takes that some of its notes are from.
    pub(crate) spliced: Vec<splices::Spliced>,
}

impl Phrase {
    pub(crate) const MIDI_ENGINE: &str = "midi";
    pub(crate) const INPUT_ENGINE: &str = "input";
    pub(crate) const DRUM_ENGINE: &str = "drums";

    pub(crate) fn empty_with_engine(engine: &'static str) -> Self {
        Self { engine, ..Self::default() }
    }

    /// For a take that cannot be read.
    pub(crate) fn of_unreadable_take() -> Self {
        Self::empty_with_engine("none")
    }

    pub(crate) fn sung_notes(&self) -> Vec<SungNote> {
        self.notes.iter().filter_map(|it| it.note.sung()).collect()
    }

    /// Moves the notes to where `placement` puts their moments in the take.
    pub(crate) fn retime(&mut self, placement: Placement) {
        for LaneNote { note, .. } in &mut self.notes {
            let [start, end] = [note.start, note.end()].map(|at| placement.beats(self.placement.seconds(at)));
            note.start = start;
            note.length = end - start;
        }
        self.placement = placement;
    }

    /// Moves every note up or down.
    pub(crate) fn transpose(&mut self, semitones: i32) {
        for LaneNote { note, .. } in &mut self.notes {
            note.midi = note.midi.transposed(semitones);
        }
        self.transposition += semitones;
    }

    /// Where a pitch of the recording lies among the notes, after tuning and transposition.
    pub fn pitch_in_lane(&self, sung: Pitch) -> Pitch {
        Pitch(sung.0 - self.tuning.offset() + self.transposition as f32)
    }

    /// Whether the key or its neighbours have moved a note off the semitone nearest to what was sung.
    pub fn has_corrected(&self, note: &LaneNote) -> bool {
        let take = self.take_of(note.id);
        let is_moved = |sung: SungNote| NoteNumber::nearest(take.pitch_in_lane(sung.pitch)) != note.note.midi;
        !self.is_drums && !note.edited && !note.muted && note.note.sung().is_some_and(is_moved)
    }

    /// `note`, at the pitch that the curve under it most likely meant. Without a curve there it stays.
    pub fn pitched_by_curve(&self, note: Note) -> Note {
        if let Some(take) = self.spliced_under(&note) {
            let in_take = Note { start: note.start - self.downbeat, ..note.clone() };
            return Note { start: note.start, ..take.pitched_by_curve(in_take) };
        }
        let Some(analysis) = self.pitch_track.as_ref().filter(|_| self.one_voice && !self.is_drums) else {
            return note;
        };
        let frames = analysis.frames();
        let wrapped = self.wrapped.as_ref().filter(|span| span.contains(&(note.start + note.length / 2.0)));
        let laps = wrapped.map_or(Beats(0.0), |span| span.end);
        let [first, end] = [note.start, note.end()].map(|position| {
            ((self.placement.seconds(position - laps).0 / FRAME_PERIOD.0).round() as usize).min(frames.len())
        });
        let mut pitches: Vec<Pitch> = frames[first..end].iter().filter_map(|frame| frame.pitch).collect();
        if pitches.len() < FEWEST_PITCHED_FRAMES {
            return note;
        }
        pitches.sort_by(|a, b| a.0.total_cmp(&b.0));
        Note { midi: self.tuning.meant(pitches[pitches.len() / 2]).transposed(self.transposition), ..note }
    }

    /// Whether trimming leaves this span of the take.
    pub(crate) fn keeps(&self, from: Seconds, to: Seconds) -> bool {
        let deciding = if self.trims_by_onset { from } else { (from + to) / 2.0 };
        self.trim.as_ref().is_none_or(|trim| trim.contains(&deciding))
    }

    pub(crate) fn sort(&mut self) {
        self.notes
            .sort_by(|a, b| a.note.start.0.total_cmp(&b.note.start.0).then(a.note.midi.cmp(&b.note.midi)));
    }
}
