//! Deciding which movements of a voice are meant as slides.

use std::ops::Range;

use humroll_dsp::{FRAME_PERIOD, Frame, Pitch, Seconds, SungNote};

use super::{
    Glide,
    movements::{Syllable, syllables},
};
use crate::Share;

// Each of these has three values: at no amount, at half, and at all.
/// The seconds that a glide takes at least. A step from one note to the next is quicker.
const SHORTEST_GLIDE: [f64; 3] = [0.25, 0.08, 0.03];
/// The semitones that a bend or a fall spans at least, since it leads to no other note.
const NARROWEST_BEND: [f64; 3] = [3.5, 1.6, 0.6];
/// A rise into a note is a scoop unless it spans these semitones and takes these seconds.
const WIDEST_SCOOP: [f64; 3] = [6.0, 2.5, 0.6];
const LONGEST_SCOOP: [f64; 3] = [0.5, 0.22, 0.03];

/// From this amount on, vibrato is followed too.
const AMOUNT_FOR_VIBRATO: f64 = 0.9;

/// In semitones. What is narrower is not even a semitone that was sung carelessly.
const NARROWEST_MOVE: f32 = 0.6;
/// A movement is timed between these shares of its way, since its ends fade into the notes beside it.
const TIMED_PART: [f32; 2] = [0.15, 0.85];
/// A movement that starts within this many frames of its syllable's start may be a scoop.
const ATTACK: usize = 6;
/// With fewer frames beside it, a movement leaves or reaches no held pitch.
const SHORTEST_HOLD: usize = 6;

struct Thresholds {
    shortest_glide: Seconds,
    narrowest_bend: f32,
    widest_scoop: f32,
    longest_scoop: Seconds,
}

impl Thresholds {
    fn at(amount: Share) -> Self {
        // Geometric, so that equal moves of the control feel alike.
        let value = |[none, half, all]: [f64; 3]| {
            let beyond_half = 2.0 * amount.get() - 1.0;
            half * (if beyond_half < 0.0 { none } else { all } / half).powf(beyond_half.abs())
        };
        Self {
            shortest_glide: Seconds(value(SHORTEST_GLIDE)),
            narrowest_bend: value(NARROWEST_BEND) as f32,
            widest_scoop: value(WIDEST_SCOOP) as f32,
            longest_scoop: Seconds(value(LONGEST_SCOOP)),
        }
    }
}

/// The glides, falls and wide bends of one voice, in order. `curve` is the whole take's, and `notes` are in order.
///
/// A higher `amount` takes quicker and narrower ones, then scoops, and at last vibrato.
pub fn find_glides(curve: &[Frame], notes: &[SungNote], amount: Share) -> Vec<Glide> {
    let thresholds = Thresholds::at(amount);
    let mut glides = Vec::new();
    for mut syllable in syllables(curve) {
        let span = time_of(syllable.start)..time_of(syllable.start + syllable.pitches.len());
        let own = notes_in(notes, &span);
        if own.is_empty() {
            continue;
        }
        if amount.get() < AMOUNT_FOR_VIBRATO {
            syllable.remove_vibrato();
        }
        glides.extend(Sung { syllable, notes, own }.glides(&thresholds));
    }
    glides
}

fn time_of(frame: usize) -> Seconds {
    FRAME_PERIOD * frame as f64
}

/// The indices of those that share more than an edge with `span`. A note starts a little into its consonant.
fn notes_in(notes: &[SungNote], span: &Range<Seconds>) -> Range<usize> {
    const EDGE: Seconds = Seconds(0.04);
    let first = notes.partition_point(|note| note.offset <= span.start + EDGE);
    first..notes.partition_point(|note| note.onset < span.end - EDGE).max(first)
}

/// A syllable with its notes.
struct Sung<'n> {
    syllable: Syllable,
    notes: &'n [SungNote],
    /// The indices of those that are sung in it. There is at least one.
    own: Range<usize>,
}

impl Sung<'_> {
    fn glides(&self, thresholds: &Thresholds) -> Vec<Glide> {
        let mut chosen: Vec<(Range<usize>, Glide)> = Vec::new();
        for frames in self.syllable.movements() {
            let glide = self.glide(&frames);
            if !self.has_note_at(&glide) {
                continue;
            }
            let is_return = chosen.last().is_some_and(|(_, before)| self.returns(before, &glide));
            if is_return || is_meant(&glide, frames.start < ATTACK, thresholds) {
                chosen.push((frames, glide));
            }
        }

        // A voice overshoots, so where a glide leads is told by what is held after it.
        let mut glides = Vec::with_capacity(chosen.len());
        for (index, (frames, glide)) in chosen.iter().enumerate() {
            let earlier_end = index.checked_sub(1).map_or(0, |before| chosen[before].0.end);
            let later_start = chosen.get(index + 1).map_or(self.syllable.pitches.len(), |next| next.0.start);
            let before = earlier_end.max(self.frame_at(self.notes[glide.first_note].onset))..frames.start;
            let after = frames.end..later_start.min(self.frame_at(self.notes[glide.last_note].offset));
            let from = self.held_pitch(before).unwrap_or(glide.from);
            let to = self.held_pitch(after).unwrap_or(glide.to);
            let keeps_direction = (to.0 - from.0) * (glide.to.0 - glide.from.0) > 0.0;
            if keeps_direction && (to.0 - from.0).abs() >= NARROWEST_MOVE {
                glides.push(Glide { from, to, ..glide.clone() });
            }
        }
        glides
    }

    fn glide(&self, frames: &Range<usize>) -> Glide {
        let pitches = self.syllable.pitches[frames.start..=frames.end].to_vec();
        let mut glide = Glide {
            first_note: 0,
            last_note: 0,
            from: Pitch(pitches[0]),
            to: Pitch(pitches[pitches.len() - 1]),
            onset: time_of(self.syllable.start + frames.start),
            pitches,
        };
        glide.first_note = self.note_at(glide.onset);
        glide.last_note = self.note_at(glide.offset());
        // The transcriber may cut from one note to the next a little before or after the movement between them.
        let misses = |note: usize, pitch: Pitch| (self.notes[note].pitch.0 - pitch.0).abs();
        let slack = time_of(SHORTEST_HOLD);
        let earlier = self.note_at(glide.onset - slack);
        let later = self.note_at(glide.offset() + slack);
        if misses(earlier, glide.from) + NARROWEST_MOVE < misses(glide.first_note, glide.from) {
            glide.first_note = earlier;
        }
        if misses(later, glide.to) + NARROWEST_MOVE < misses(glide.last_note, glide.to) {
            glide.last_note = later;
        }
        glide
    }

    /// A syllable may go on where the take is trimmed, or where its notes have been left out.
    fn has_note_at(&self, glide: &Glide) -> bool {
        glide.offset() > self.notes[glide.first_note].onset
            && glide.onset < self.notes[glide.first_note].offset + time_of(SHORTEST_HOLD)
    }

    /// Whether `glide` brings a note back from where the bend `before` has taken it, however quickly.
    fn returns(&self, before: &Glide, glide: &Glide) -> bool {
        let distance = |pitch: Pitch| (pitch.0 - self.notes[before.last_note].pitch.0).abs();
        glide.last_note == before.last_note && distance(glide.to) + NARROWEST_MOVE < distance(before.to)
    }

    /// The last of its notes to have started by `time`, or else its first.
    fn note_at(&self, time: Seconds) -> usize {
        let started = self.notes[self.own.clone()].partition_point(|note| note.onset <= time);
        self.own.start + started.saturating_sub(1)
    }

    fn frame_at(&self, time: Seconds) -> usize {
        ((time.0 / FRAME_PERIOD.0).round() as usize).saturating_sub(self.syllable.start)
    }

    /// The median of `frames`, unless they are too few.
    fn held_pitch(&self, frames: Range<usize>) -> Option<Pitch> {
        let mut pitches = self.syllable.pitches.get(frames).filter(|it| it.len() >= SHORTEST_HOLD)?.to_vec();
        pitches.sort_by(f32::total_cmp);
        Some(Pitch(pitches[pitches.len() / 2]))
    }
}

fn is_meant(glide: &Glide, is_attack: bool, thresholds: &Thresholds) -> bool {
    let span = (glide.to.0 - glide.from.0).abs();
    let [early, late] = TIMED_PART;
    let duration = (glide.time_at(late) - glide.time_at(early)) / f64::from(late - early);
    let (narrowest, shortest) = match () {
        () if is_attack => (thresholds.widest_scoop, thresholds.longest_scoop),
        () if glide.first_note == glide.last_note => (thresholds.narrowest_bend, thresholds.shortest_glide),
        () => (NARROWEST_MOVE, thresholds.shortest_glide),
    };
    span >= narrowest && duration >= shortest
}
