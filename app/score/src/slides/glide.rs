//! A glide as it was sung, and as straight lines between whole semitones.

use humroll_dsp::{FRAME_PERIOD, Pitch, Seconds};
use serde::{Deserialize, Serialize};

/// A glide has started once it has moved this many semitones, or this share of its way if that is less. It has
/// ended as far from its goal.
const MARGIN_SEMITONES: f32 = 0.2;
const MARGIN_SHARE: f32 = 0.1;

/// One slide stands for as much of a glide as it misses by no more than this many semitones.
const TOLERANCE: f32 = 0.3;

/// A movement of the voice that is worth a slide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Glide {
    /// The index of the note in which it starts.
    pub first_note: usize,
    /// The index of the note in which it ends.
    pub last_note: usize,
    /// The pitch that the voice held before it.
    pub from: Pitch,
    /// The pitch that it leads to.
    pub to: Pitch,
    /// When it starts in the take.
    pub onset: Seconds,
    /// Its curve from there, a pitch for each frame.
    pub(super) pitches: Vec<f32>,
}

/// Where one slide ends and the next starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    /// In the take.
    pub time: Seconds,
    /// Above the pitch that the glide leaves.
    pub semitones: i32,
}

impl Glide {
    /// When it ends in the take.
    pub fn offset(&self) -> Seconds {
        self.onset + FRAME_PERIOD * self.pitches.len().saturating_sub(1) as f64
    }

    /// When it has first gone `share` of its way.
    pub(super) fn time_at(&self, share: f32) -> Seconds {
        let goal = self.from.0 + share * (self.to.0 - self.from.0);
        let direction = (self.to.0 - self.from.0).signum();
        match self.pitches.iter().position(|pitch| direction * (pitch - goal) >= 0.0) {
            None => self.offset(),
            Some(0) => self.onset,
            Some(frame) => {
                let [before, after] = [self.pitches[frame - 1], self.pitches[frame]];
                self.onset + FRAME_PERIOD * (frame as f64 - f64::from((after - goal) / (after - before)))
            }
        }
    }

    /// Its shape over an interval of so many `semitones`, from its start to its end. An even glide is one line.
    pub fn corners(&self, semitones: i32) -> Vec<Corner> {
        let steps = semitones.abs().max(1);
        let margin = MARGIN_SHARE.min(MARGIN_SEMITONES / steps as f32);
        let passing = |step: i32| Corner {
            time: self.time_at((step as f32 / steps as f32).clamp(margin, 1.0 - margin)),
            semitones: step * semitones.signum(),
        };
        let passed = Vec::from_iter((0..=steps).map(passing));
        let mut corners = vec![passed[0]];
        add_corners(&passed, &mut corners);
        corners
    }
}

/// Adds those of `passed`, after the first, between which straight lines stay near all of them.
fn add_corners(passed: &[Corner], corners: &mut Vec<Corner>) {
    let [first, last] = [passed[0], passed[passed.len() - 1]];
    let miss = |index: usize| {
        let share = (passed[index].time - first.time).0 / (last.time - first.time).0;
        let on_line = f64::from(first.semitones) + share * f64::from(last.semitones - first.semitones);
        (on_line - f64::from(passed[index].semitones)).abs() as f32
    };
    // A slide that is shorter than a frame would follow nothing that was measured.
    let has_room = |&index: &usize| {
        (passed[index].time - first.time).min(last.time - passed[index].time) >= FRAME_PERIOD
    };
    match (1..passed.len() - 1).filter(has_room).max_by(|&a, &b| miss(a).total_cmp(&miss(b))) {
        Some(furthest) if miss(furthest) > TOLERANCE => {
            add_corners(&passed[..=furthest], corners);
            add_corners(&passed[furthest..], corners);
        }
        _ => corners.push(last),
    }
}
