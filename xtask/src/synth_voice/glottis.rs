//! The vocal folds, and the waves that they make.

use super::recording::RATE;
use crate::rng::SeededRng;

/// Where they are in their cycle.
#[derive(Default)]
pub(super) struct Glottis {
    pub(super) phase: f32,
    is_odd_period: bool,
    /// The share by which this period is quicker than the pitch asks.
    wobble: f32,
}

impl Glottis {
    /// Moves on by a sample. Returns by how much of a period, and the strength of that period.
    pub(super) fn advance(&mut self, hertz: f32, jitter: f32, creak: f32, rng: &mut SeededRng) -> (f32, f32) {
        let advance = (1.0 + self.wobble) * hertz / RATE;
        self.phase += advance;
        if self.phase >= 1.0 {
            self.phase -= 1.0;
            self.is_odd_period = !self.is_odd_period;
            self.wobble = (jitter + 0.03 * creak) * rng.noise();
        }
        (advance, if self.is_odd_period { 1.0 - creak } else { 1.0 })
    }
}

/// A falling sawtooth whose jump is rounded off over a sample, which keeps aliasing low.
pub(super) fn sawtooth(phase: f32, advance: f32) -> f32 {
    let since = (1.0 - phase / advance).max(0.0);
    let until = (1.0 - (1.0 - phase) / advance).max(0.0);
    1.0 - 2.0 * phase - since * since + until * until
}

/// Two parabolas, corrected to within a thousandth of a sine.
pub(super) fn sine(phase: f32) -> f32 {
    let angle = 1.0 - 2.0 * phase;
    let parabola = 4.0 * angle * (1.0 - angle.abs());
    parabola * (0.775 + 0.225 * parabola.abs())
}
