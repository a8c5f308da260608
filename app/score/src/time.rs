//! Musical time, and its conversions to seconds and ticks.

use derive_more::{Add, AddAssign, Div, Mul, Neg, Sub};
use humroll_dsp::Seconds;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A position or a length in quarter notes, whatever the time signature. Bar 1 starts at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
#[derive(Add, AddAssign, Sub, Neg, Mul, Div, Serialize, Deserialize, JsonSchema)]
pub struct Beats(pub f64);

impl Beats {
    /// The earlier of two positions.
    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    /// The later of two positions.
    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

/// A position or a length in a sequencer's own steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Add, Sub, Serialize, Deserialize, JsonSchema)]
pub struct Ticks(pub i64);

/// Ticks per quarter note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ppq(pub u16);

impl Ppq {
    /// The tick nearest to `beats`.
    pub fn ticks(self, beats: Beats) -> Ticks {
        Ticks((beats.0 * f64::from(self.0)).round() as i64)
    }

    /// Where `ticks` falls.
    pub fn beats(self, ticks: Ticks) -> Beats {
        Beats(ticks.0 as f64 / f64::from(self.0))
    }
}

/// Quarter notes per minute.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize, JsonSchema)]
pub struct Bpm(pub f64);

impl Bpm {
    /// FL Studio's slowest tempo.
    pub const MIN: Self = Self(10.0);
    /// FL Studio's fastest tempo.
    pub const MAX: Self = Self(522.0);

    /// How many beats pass in `duration`.
    pub fn beats(self, duration: Seconds) -> Beats {
        Beats(duration.0 * self.0 / 60.0)
    }

    /// How long `beats` last.
    pub fn seconds(self, beats: Beats) -> Seconds {
        Seconds(beats.0 * 60.0 / self.0)
    }
}

impl Default for Bpm {
    fn default() -> Self {
        Self(120.0)
    }
}

/// A time signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Meter {
    /// Counts in a bar.
    pub numerator: u8,
    /// The note value of one count: 4 is a quarter note.
    pub denominator: u8,
}

impl Meter {
    /// The length of one count.
    pub fn count(self) -> Beats {
        Beats(4.0 / f64::from(self.denominator))
    }

    /// The length of one bar.
    pub fn bar(self) -> Beats {
        self.count() * f64::from(self.numerator)
    }
}

impl Default for Meter {
    fn default() -> Self {
        Self { numerator: 4, denominator: 4 }
    }
}
