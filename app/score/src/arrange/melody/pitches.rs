//! The pitches of one bar of a melody: a beam search for the line that breaks the fewest rules of melody writing.
//!
//! The costs are set from common practice, and fitted to no data. Pitches are MIDI numbers, and moves are semitones.

use crate::{Random, arrange::pitch_classes::PitchClassSet};

const BEAM_WIDTH: usize = 32;
/// The rules look this many notes back.
const MEMORY: usize = 3;

/// By the size of a move. Steps are free, and the tritone and sevenths are hard to sing.
const MOVE: [f64; 13] = [1.0, 0.0, 0.0, 0.55, 0.65, 1.1, 7.0, 1.6, 2.6, 2.4, 8.0, 9.0, 4.0];
/// A move that costs more than this is not made good by having been in the motif.
const SINGABLE: f64 = 4.0;
const SMALLEST_LEAP: i64 = 5;
const LEAP_NOT_TURNED_BACK: f64 = 2.5;
const AUGMENTED_SECOND: f64 = 2.5;
const THIRD_TIME_IN_A_ROW: f64 = 2.5;
const BACK_AGAIN: f64 = 0.35;
const TRILL: f64 = 2.5;

/// For a note outside the chord, by where it falls.
const OUTSIDE_WHEN_STRESSED: f64 = 14.0;
const OUTSIDE_ON_A_BEAT: f64 = 0.9;
/// For one on a beat that is a semitone above a tone of the chord.
const RUB: f64 = 1.5;
const LEAPT_TO: f64 = 2.5;
const UNRESOLVED: f64 = 7.0;

/// For each semitone away from the planned contour.
const OFF_CONTOUR: f64 = 0.22;
/// For a move that goes another way than it did in the motif, and for each semitone by which it differs otherwise.
const OTHER_DIRECTION: f64 = 3.0;
const OTHER_SIZE: f64 = 0.3;
/// The most that chance adds to the cost of a pitch in new material.
const CHANCE: f64 = 1.1;

/// How much a note is heard against its chord.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stress {
    /// Short, and between beats.
    Passing,
    OnBeat,
    /// Long, or at a change of chord, or before a rest.
    Strong,
}

/// A note that has its time, and is to get a pitch.
pub(super) struct Slot {
    /// The pitches that it may have. There is one at least.
    pub(super) options: Vec<i64>,
    pub(super) chord: PitchClassSet,
    pub(super) scale: PitchClassSet,
    pub(super) stress: Stress,
    /// Where the contour is.
    pub(super) target: f64,
    pub(super) recalls: Recall,
}

/// What a note repeats of an earlier one.
#[derive(Clone, Copy)]
pub(super) enum Recall {
    Nothing,
    /// Its place at the start of a motif.
    Opening,
    /// The move by which that was reached.
    Move(i64),
}

/// The end of a line.
#[derive(Clone, Copy, Default)]
pub(super) struct Tail {
    /// The latest first.
    pitches: [Option<i64>; MEMORY],
    /// Whether the latest is outside its chord, and so has to move on by step.
    is_unresolved: bool,
}

impl Tail {
    pub(super) fn last(self) -> Option<i64> {
        self.pitches[0]
    }

    fn then(mut self, pitch: i64, slot: &Slot) -> Self {
        self.pitches.rotate_right(1);
        self.pitches[0] = Some(pitch);
        Self { is_unresolved: !slot.chord.has(pitch), ..self }
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    cost: f64,
    tail: Tail,
    /// Its place in the beam of the note before.
    parent: usize,
}

/// A pitch for each of `slots`. They go on from `tail`, which becomes their own.
pub(super) fn choose(slots: &[Slot], tail: &mut Tail, random: &mut Random) -> Vec<i64> {
    let mut beams = vec![vec![Candidate { cost: 0.0, tail: *tail, parent: 0 }]];
    for slot in slots {
        let mut next = Vec::new();
        for &pitch in &slot.options {
            let chance =
                if matches!(slot.recalls, Recall::Nothing) { random.between(0.0, CHANCE) } else { 0.0 };
            let own = slot.cost_of(pitch) + chance;
            next.extend(beams[beams.len() - 1].iter().enumerate().map(|(parent, from)| Candidate {
                cost: from.cost + own + slot.cost_of_reaching(pitch, from.tail),
                tail: from.tail.then(pitch, slot),
                parent,
            }));
        }
        next.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        next.truncate(BEAM_WIDTH);
        beams.push(next);
    }
    *tail = beams[beams.len() - 1][0].tail;
    let back = |place: &mut usize, beam: &Vec<Candidate>| {
        let chosen = beam[*place];
        *place = chosen.parent;
        chosen.tail.last()
    };
    let mut pitches = Vec::from_iter(beams[1..].iter().rev().scan(0, back));
    pitches.reverse();
    pitches
}

fn counted(holds: bool, cost: f64) -> f64 {
    if holds { cost } else { 0.0 }
}

impl Slot {
    fn cost_of(&self, pitch: i64) -> f64 {
        let outside = match self.stress {
            Stress::Passing => 0.0,
            Stress::OnBeat => OUTSIDE_ON_A_BEAT + counted(self.chord.has(pitch - 1), RUB),
            Stress::Strong => OUTSIDE_WHEN_STRESSED + counted(self.chord.has(pitch - 1), RUB),
        };
        counted(!self.chord.has(pitch), outside) + OFF_CONTOUR * (pitch as f64 - self.target).abs()
    }

    fn cost_of_reaching(&self, pitch: i64, tail: Tail) -> f64 {
        let [Some(last), second_last, third_last] = tail.pitches else { return 0.0 };
        let by = pitch - last;
        let size = by.unsigned_abs() as usize;
        let is_step = by != 0 && (size <= 2 || self.scale.next(last, by.signum()) == pitch);
        let is_gapped_step = is_step && size > 2;
        // In a pentatonic scale a minor third is a step like any other.
        let of_size = match MOVE.get(size) {
            _ if is_gapped_step => counted(self.scale.count() >= 7, AUGMENTED_SECOND),
            Some(&cost) => cost,
            None => size as f64,
        };
        let of_dissonance = counted(!is_step && !self.chord.has(pitch), LEAPT_TO)
            + counted(!is_step && tail.is_unresolved, UNRESOLVED);

        let before = second_last.map_or(0, |it| last - it);
        let is_back = by != 0 && by == -before;
        let of_line = match self.recalls {
            Recall::Move(wanted) => {
                counted(of_size > SINGABLE, of_size)
                    + counted(by.signum() != wanted.signum(), OTHER_DIRECTION)
                    + OTHER_SIZE * (by - wanted).abs() as f64
            }
            // A phrase may start afresh.
            Recall::Opening if of_size <= SINGABLE => of_size / 2.0,
            Recall::Opening => of_size,
            Recall::Nothing => {
                of_size
                    + counted(before.abs() >= SMALLEST_LEAP && by * before >= 0, LEAP_NOT_TURNED_BACK)
                    + counted(by == 0 && second_last == Some(last), THIRD_TIME_IN_A_ROW)
                    + counted(is_back, BACK_AGAIN)
                    + counted(is_back && third_last == Some(last), TRILL)
            }
        };
        of_dissonance + of_line
    }
}
