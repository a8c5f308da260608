//! Keeps a fan or the mains, which have a pitch, from playing a note.

use super::history::STEP;
use crate::Seconds;

/// Nothing fainter than the first starts a note. Between the two, it has to stand out from the room.
const QUIETEST_DB: f32 = -66.0;
const SURELY_MEANT_DB: f32 = -42.0;
const ABOVE_FLOOR_DB: f32 = 8.0;

/// Slow enough that a long phrase is not taken for the room.
const FLOOR_RISE_DB_PER_SECOND: f32 = 0.5;

/// Until then, a level is still measured partly on the silence before the input.
const WARM_UP: Seconds = Seconds(0.03);

#[derive(Clone, Default)]
pub(super) struct NoiseGate {
    floor_db: f32,
}

impl NoiseGate {
    pub(super) fn step(&mut self, now: Seconds, level_db: f32) {
        let risen = self.floor_db + FLOOR_RISE_DB_PER_SECOND * STEP.0 as f32;
        self.floor_db = if now <= WARM_UP { level_db } else { risen.min(level_db) };
    }

    pub(super) fn passes(&self, level_db: f32) -> bool {
        level_db >= (self.floor_db + ABOVE_FLOOR_DB).clamp(QUIETEST_DB, SURELY_MEANT_DB)
    }
}
