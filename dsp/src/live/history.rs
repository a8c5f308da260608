//! The latest few hundredths of a second of the input, at the analysis rate.

use crate::pitch::Biquad;
use crate::{ANALYSIS_RATE, Hertz, Seconds};

/// The samples between one decision and the next.
const STEP_SAMPLES: usize = 80;

/// The time between one decision and the next.
pub const STEP: Seconds = Seconds(STEP_SAMPLES as f64 / ANALYSIS_RATE.0 as f64);

/// The samples that are kept.
pub(super) const LENGTH: usize = 512;

/// Below this are only rumble, and an offset from zero.
const LOWEST: Hertz = Hertz(60.0);

/// The pole of the low-pass before the period is measured, which has its corner near 700 Hz. The upper formants
/// change from one period to the next, and would hide the likeness.
const SMOOTHING: f32 = 0.76;

/// In both of its arrays the newest sample is the first.
#[derive(Clone)]
pub(super) struct History {
    pub(super) wideband: [f32; LENGTH],
    pub(super) smoothed: [f32; LENGTH],
    high_pass: Biquad,
    last_smoothed: f32,
    /// The samples that the present step still lacks.
    missing: usize,
}

impl History {
    pub(super) fn new() -> Self {
        Self {
            wideband: [0.0; LENGTH],
            smoothed: [0.0; LENGTH],
            high_pass: Biquad::high_pass(LOWEST),
            last_smoothed: 0.0,
            missing: 0,
        }
    }

    /// Says whether `sample` completes a step. Only then are the arrays whole.
    #[inline]
    pub(super) fn push(&mut self, sample: f32) -> bool {
        if self.missing == 0 {
            self.wideband.copy_within(..LENGTH - STEP_SAMPLES, STEP_SAMPLES);
            self.smoothed.copy_within(..LENGTH - STEP_SAMPLES, STEP_SAMPLES);
            self.missing = STEP_SAMPLES;
        }
        self.missing -= 1;
        // The products of anything fainter would be denormal numbers, which are slow.
        let audible = |sample: f32| if sample.abs() < 1e-9 { 0.0 } else { sample };
        let sample = audible(self.high_pass.process(sample.into()) as f32);
        self.last_smoothed = audible(sample + SMOOTHING * (self.last_smoothed - sample));
        self.wideband[self.missing] = sample;
        self.smoothed[self.missing] = self.last_smoothed;
        self.missing == 0
    }
}
