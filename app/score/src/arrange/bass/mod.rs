//! A bassline under a chart's chords.

mod rhythm;
#[cfg(test)]
mod tests;

pub use self::rhythm::BassStyle;
use self::rhythm::{APPROACH, FAR_TONE, FIFTH, NEAR_TONE, OCTAVE};
use super::{Chord, ChordChart, PlacedChord, pitch_classes::PitchClassSet};
use crate::{
    Beats, Note, NoteNumber,
    generate::{GenerateError, checks, shifted},
};

const ON_THE_CHANGE: f32 = 0.9;
const BETWEEN_CHANGES: f32 = 0.78;

/// In semitones above the register's lowest note. More than an octave, so that some roots can be reached either way.
const HIGHEST_ROOT: i64 = 16;
const FIRST_ROOT_NEAR: i64 = 7;
/// From a root this high, a walk goes down through the chord, and stays in the register.
const WALKS_DOWN_FROM: i64 = 9;
const HIGHEST_NOTE: i64 = 23;

/// A slide takes half of its note, and at most this long.
const LONGEST_SLIDE: Beats = Beats(0.5);
/// A note is held over a rest no longer than this, to slide into the next.
const LONGEST_BRIDGED_REST: Beats = Beats(0.5);
/// In a shorter note, a slide would only sound out of tune.
const SHORTEST_SLID_NOTE: Beats = Beats(0.4);

/// Where a bassline lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    /// In the two octaves from this note up. It goes to each root by the shorter way, down as well as up.
    From(NoteNumber),
    /// Every root is in the octave from this note up, and the other notes are above their root.
    RootsFrom(NoteNumber),
}

/// How a bass plays a chart.
#[derive(Clone, Debug, PartialEq)]
pub struct Bassline {
    /// Its tones, and without `kicks`, its rhythm.
    pub style: BassStyle,
    /// Where it lies.
    pub register: Register,
    /// If there are any, it plays on these. They go round, in whole bars, for as long as the chart lasts.
    pub kicks: Vec<Beats>,
    /// Whether slide notes lead into its changes of chord and its octaves.
    pub slides: bool,
    /// Decides the figures of a groove.
    pub seed: u64,
}

/// The MIDI numbers that a bass has to choose from under one chord.
struct Tones {
    root: i64,
    near: i64,
    far: i64,
    octave: i64,
}

impl Bassline {
    /// A line in its style's own rhythm, without slides.
    pub fn new(style: BassStyle, register: Register) -> Self {
        Self { style, register, kicks: Vec::new(), slides: false, seed: 0 }
    }

    /// Its notes, in order of their starts. A slash chord has its own bass note for a root.
    pub fn under(&self, chart: &ChordChart) -> Result<Vec<Note>, GenerateError> {
        let (Register::From(lowest) | Register::RootsFrom(lowest)) = self.register;
        let floor = i64::from(lowest.get());
        let chords = chart.chords();
        checks::note_count(chords.iter().map(|placed| self.style.most_notes_in(placed.length)).sum())?;
        let kicks = self.kicks_under(chart)?;
        let tones = self.register.tones_of(chords)?;

        let mut notes: Vec<Note> = Vec::new();
        let mut slides = Vec::new();
        for (index, (placed, own)) in chords.iter().zip(&tones).enumerate() {
            let strokes = match kicks.is_empty() {
                true => self.style.strokes(placed, chart.meter(), self.seed),
                false => self.style.strokes_on(&kicks, placed, self.seed),
            };
            let next_root = tones[(index + 1) % tones.len()].root;
            let mut pitch = own.root;
            for (place, stroke) in strokes.into_iter().enumerate() {
                pitch = match stroke.letter {
                    OCTAVE => own.octave,
                    FIFTH if own.near < own.root => own.near,
                    FIFTH | FAR_TONE => own.far,
                    NEAR_TONE => own.near,
                    APPROACH => approach(pitch, next_root, chart.degrees_over(placed.chord), self.register),
                    _ => own.root,
                };
                let velocity = if place == 0 { ON_THE_CHANGE } else { BETWEEN_CHANGES };
                let note = Note::new(stroke.start, stroke.length, shifted(lowest, pitch - floor)?, velocity);
                let slid =
                    notes.last_mut().filter(|_| self.slides && (place == 0 || stroke.letter == OCTAVE));
                slides.extend(slid.and_then(|before| slide_into(&note, before)));
                notes.push(note);
            }
        }
        notes.append(&mut slides);
        notes.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
        Ok(notes)
    }

    fn kicks_under(&self, chart: &ChordChart) -> Result<Vec<Beats>, GenerateError> {
        let mut kicks = self.kicks.clone();
        kicks.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(last) = kicks.last() else { return Ok(kicks) };
        let bar = chart.meter().bar();
        let period = bar * ((last.0 / bar.0).floor() + 1.0);
        let rounds = checks::steps_in(chart.end(), period);
        checks::note_count(rounds * kicks.len() as f64)?;
        let round = |round: usize| kicks.iter().map(move |&kick| kick + period * round as f64);
        Ok((0..rounds as usize).flat_map(round).collect())
    }
}

impl Register {
    fn tones_of(self, chords: &[PlacedChord]) -> Result<Vec<Tones>, GenerateError> {
        let (floor, highest_root, goes_down) = match self {
            Self::From(lowest) => shifted(lowest, HIGHEST_NOTE).map(|_| (lowest, HIGHEST_ROOT, true))?,
            Self::RootsFrom(lowest) => (lowest, 11, false),
        };
        let floor = i64::from(floor.get());
        let tones = |last: &mut i64, placed: &PlacedChord| {
            let roots =
                (floor..=floor + highest_root).filter(|note| note % 12 == i64::from(placed.chord.bass()));
            let root = roots.min_by_key(|root| (root - *last).abs())?;
            *last = root;
            let triad = PitchClassSet::from_iter(placed.chord.tones().take(3));
            let way = if goes_down && root >= floor + WALKS_DOWN_FROM { -1 } else { 1 };
            let near = triad.next(root, way);
            let octave = if goes_down && root + 12 > floor + HIGHEST_NOTE { root - 12 } else { root + 12 };
            Some(Tones { root, near, far: triad.next(near, way), octave })
        };
        Ok(chords.iter().scan(floor + FIRST_ROOT_NEAR, tones).collect())
    }

    fn reaches_down_to(self, note: i64) -> bool {
        !matches!(self, Self::From(lowest) if note < lowest.get().into())
    }
}

/// The note of `scale` next to `goal` on the side of `from`. It is on the far side if that would repeat `from`, or be
/// below the register.
fn approach(from: i64, goal: i64, scale: PitchClassSet, register: Register) -> i64 {
    let side = if from < goal { -1 } else { 1 };
    let [near, far] = [side, -side].map(|side| scale.next(goal, side));
    let is_far = !register.reaches_down_to(near) || (near == from && register.reaches_down_to(far));
    if is_far { far } else { near }
}

/// The slide note that bends the end of `before` to the pitch of `next`, up to which `before` is then held.
fn slide_into(next: &Note, before: &mut Note) -> Option<Note> {
    let held = next.start - before.start;
    if next.midi == before.midi || held < SHORTEST_SLID_NOTE || held - before.length > LONGEST_BRIDGED_REST {
        return None;
    }
    before.length = held;
    let length = LONGEST_SLIDE.min(held / 2.0);
    // FL Studio glides to a slide's velocity too.
    Some(Note { slide: true, ..Note::new(next.start - length, length, next.midi, before.velocity) })
}

impl Chord {
    /// Where a bass `note` goes when this chord becomes `other`: from root to root, third to third and fifth to fifth,
    /// by the shorter way. A passing note stays.
    pub fn bass_note_for(self, note: NoteNumber, other: Self) -> NoteNumber {
        let mut pairs = self.tones().zip(other.tones()).take(3);
        let Some((old, new)) = pairs.find(|&(old, _)| old == note.pitch_class()) else { return note };
        note.transposed((i32::from(new) - i32::from(old) + 6).rem_euclid(12) - 6)
    }
}
