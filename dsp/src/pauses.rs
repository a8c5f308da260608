//! Finds the stretches of a take in which only the room is heard.
//!
//! What is decided about a whole take leaves them out, so it makes no difference how long the recorder was left running.

use std::iter::repeat_n;

use crate::pitch::Timbre;

/// A pause has at least so many frames, a second, which are all this far below the take's loud level.
const SHORTEST: usize = 100;
const LOUDEST_DB: f32 = -30.0;

/// So many frames are above the loud level, so that a cough does not set it. In a short take, one in so many is.
const LOUD_RANK: usize = 50;
const LOUD_ONE_IN: usize = 10;

/// Whether each frame is in a pause. Some never are.
pub(crate) fn pauses(timbres: &[Timbre]) -> Vec<bool> {
    if timbres.is_empty() {
        return Vec::new();
    }
    let mut powers = Vec::from_iter(timbres.iter().map(|timbre| timbre.power));
    let rank = LOUD_RANK.min(powers.len() / LOUD_ONE_IN);
    let loud_dbfs = powers.select_nth_unstable_by(rank, |a, b| b.cmp(a)).1.decibels();
    let is_quiet = |timbre: &Timbre| timbre.power.decibels() < loud_dbfs + LOUDEST_DB;
    let runs = timbres.chunk_by(|a, b| is_quiet(a) == is_quiet(b));
    runs.flat_map(|run| repeat_n(is_quiet(&run[0]) && run.len() >= SHORTEST, run.len())).collect()
}
