//! The wheel, which follows the voice within a note.

use super::{BEND_RANGE, LiveEvent};

/// The share of the way to the voice that the wheel moves at each step.
const SMOOTHING: f32 = 0.35;
/// In semitones: a smaller move cannot be heard, and is not sent.
const LEAST_MOVE: f32 = 0.02;
/// In semitones: a pitch that is further off is an octave error, or the next note.
const FURTHEST: f32 = 2.0 * BEND_RANGE;

#[derive(Clone, Default)]
pub(super) struct Wheel {
    position: f32,
    sent: f32,
}

impl Wheel {
    /// The bend that the instrument has, in semitones.
    pub(super) fn sent(&self) -> f32 {
        self.sent
    }

    pub(super) fn follow(&mut self, semitones: f32, emit: &mut dyn FnMut(LiveEvent)) {
        if semitones.abs() > FURTHEST {
            return;
        }
        self.position += SMOOTHING * (semitones.clamp(-BEND_RANGE, BEND_RANGE) - self.position);
        if (self.position - self.sent).abs() >= LEAST_MOVE {
            self.sent = self.position;
            emit(LiveEvent::Bend { semitones: self.sent });
        }
    }

    pub(super) fn centre(&mut self, emit: &mut dyn FnMut(LiveEvent)) {
        if std::mem::take(self).sent != 0.0 {
            emit(LiveEvent::Bend { semitones: 0.0 });
        }
    }
}
