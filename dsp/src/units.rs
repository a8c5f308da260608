//! The physical quantities of the analysis, and the conversions between them.

use derive_more::{Add, AddAssign, Div, Mul, Neg, Sub};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A time or a duration in a recording.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
#[derive(Add, AddAssign, Sub, Neg, Mul, Div, Serialize, Deserialize, JsonSchema)]
pub struct Seconds(pub f64);

impl Seconds {
    /// The earlier of two times.
    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    /// The nearest whole millisecond, for a time that people will read.
    pub fn rounded_to_millisecond(self) -> Self {
        Self((self.0 * 1e3).round() / 1e3)
    }

    /// The later of two times.
    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

/// A count of samples of one channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Add, AddAssign, Sub)]
pub struct Samples(pub u64);

/// Samples per second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SampleRate(pub u32);

impl SampleRate {
    /// How long `samples` last.
    pub fn seconds(self, samples: Samples) -> Seconds {
        Seconds(samples.0 as f64 / f64::from(self.0))
    }

    /// The number of samples nearest to `duration`.
    pub fn samples(self, duration: Seconds) -> Samples {
        Samples((duration.0 * f64::from(self.0)).round() as u64)
    }
}

const A4_MIDI: f32 = 69.0;
const A4_HZ: f32 = 440.0;

/// A frequency.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Hertz(pub f32);

/// A pitch as measured: a fractional MIDI number, where 69 is 440 Hz.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize, JsonSchema)]
pub struct Pitch(pub f32);

impl Pitch {
    /// The semitones between it and `other`, in whichever octave is nearest.
    pub(crate) fn class_distance(self, other: Self) -> f32 {
        ((self.0 - other.0 + 6.0).rem_euclid(12.0) - 6.0).abs()
    }
}

impl From<Hertz> for Pitch {
    fn from(frequency: Hertz) -> Self {
        Self(A4_MIDI + 12.0 * (frequency.0 / A4_HZ).log2())
    }
}

impl From<Pitch> for Hertz {
    fn from(pitch: Pitch) -> Self {
        Self(A4_HZ * ((pitch.0 - A4_MIDI) / 12.0).exp2())
    }
}
