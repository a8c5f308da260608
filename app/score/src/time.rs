//! Musical time, and its conversions to seconds and ticks.

use std::{fmt, str::FromStr};

use derive_more::{Add, AddAssign, Div, Mul, Neg, Sub};
use humroll_dsp::Seconds;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{ParseError, Ranged, stored_as_text};

/// A position or a length in quarter notes, whatever the time signature. Bar 1 starts at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
#[derive(Add, AddAssign, Sub, Neg, Mul, Div, Serialize, Deserialize, JsonSchema)]
pub struct Beats(pub f64);

impl Beats {
    /// How far from bar 1 a note may lie. Two hours at the fastest tempo are 62,640 beats.
    pub const FURTHEST: Self = Self(100_000.0);

    /// The earlier of two positions.
    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    /// The later of two positions.
    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    /// Whether it is a whole number of `length`, but for rounding error.
    pub(crate) fn is_multiple_of(self, length: Self) -> bool {
        const ROUNDING_ERROR: f64 = 1e-6;
        let count = self.0 / length.0;
        (count - count.round()).abs() < ROUNDING_ERROR
    }
}

/// A position or a length in a sequencer's own steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Add, Sub, Serialize, Deserialize, JsonSchema)]
pub struct Ticks(pub i64);

/// Ticks per quarter note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Ppq(pub u16);

impl<'de> Deserialize<'de> for Ppq {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        std::num::NonZeroU16::deserialize(from).map(|ticks| Self(ticks.get()))
    }
}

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

impl Ranged for Bpm {
    const WHAT: &'static str = "a tempo";
    const EXPECTED: &'static str = "10 to 522 beats a minute, such as 87.5, or auto";

    fn checked(number: f64) -> Option<Self> {
        (Self::MIN.0..=Self::MAX.0).contains(&number).then_some(Self(number))
    }
}

impl fmt::Display for Bpm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} BPM", (self.0 * 1000.0).round() / 1000.0)
    }
}

impl Ranged for Seconds {
    const WHAT: &'static str = "a time in the take";
    const EXPECTED: &'static str = "seconds from its start, -7200 to 7200, or auto";

    fn checked(number: f64) -> Option<Self> {
        const LONGEST_TAKE_SECONDS: f64 = 2.0 * 60.0 * 60.0;
        (number.abs() <= LONGEST_TAKE_SECONDS).then_some(Self(number))
    }
}

/// A time signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meter {
    /// Counts in a bar.
    pub numerator: u8,
    /// The note value of one count: 4 is a quarter note.
    pub denominator: u8,
}

impl Meter {
    /// The time signature with these numbers, if there is one.
    pub fn checked(numerator: u8, denominator: u8) -> Option<Self> {
        (numerator > 0 && denominator.is_power_of_two()).then_some(Self { numerator, denominator })
    }

    /// The length of one count.
    pub fn count(self) -> Beats {
        Beats(4.0 / f64::from(self.denominator))
    }

    /// The length of one bar.
    pub fn bar(self) -> Beats {
        self.count() * f64::from(self.numerator)
    }

    /// Whether its counts go in threes, as in 6/8.
    pub fn is_compound(self) -> bool {
        self.denominator == 8 && self.numerator.is_multiple_of(3)
    }

    /// The length of the beat that one taps: a count, or in compound time three.
    pub fn beat(self) -> Beats {
        self.count() * if self.is_compound() { 3.0 } else { 1.0 }
    }

    /// The plainest time signature whose bar is this long, which is 3/4 and never 6/8.
    pub fn of_bar(bar: Beats) -> Self {
        let with_count = |denominator: u8| {
            let count = Self { numerator: 1, denominator }.count();
            let numerator = u8::try_from((bar.0 / count.0).round() as i64).ok()?;
            Self::checked(numerator, denominator).filter(|_| bar.is_multiple_of(count))
        };
        [4, 8, 16, 32, 64, 2, 1].into_iter().find_map(with_count).unwrap_or_default()
    }

    /// How many bars at `bpm` make up `length`, if whole ones do, as in a loop.
    pub fn bars_in(self, length: Seconds, bpm: Bpm) -> Option<f64> {
        /// Tempos are stated rounded, and lossy formats pad a little.
        const TOLERANCE: Seconds = Seconds(0.01);
        let bars = (bpm.beats(length).0 / self.bar().0).round();
        (bars >= 1.0 && (bpm.seconds(self.bar() * bars) - length).0.abs() <= TOLERANCE.0).then_some(bars)
    }
}

impl Default for Meter {
    fn default() -> Self {
        Self { numerator: 4, denominator: 4 }
    }
}

impl fmt::Display for Meter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.numerator, self.denominator)
    }
}

impl FromStr for Meter {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let part = |digits: &str| digits.trim().parse::<u8>().ok();
        text.split_once('/')
            .and_then(|(above, below)| Self::checked(part(above)?, part(below)?))
            .ok_or_else(|| ParseError::new(text, "a time signature", "one such as 4/4, 3/4 or 6/8"))
    }
}

stored_as_text!(Meter, "A time signature, such as 4/4 or 6/8.");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_follows_the_time_signature() {
        let bar = |text: &str| text.parse::<Meter>().map(Meter::bar);
        assert_eq!(bar("4/4"), Ok(Beats(4.0)));
        assert_eq!(bar("6/8"), Ok(Beats(3.0)));
        assert_eq!(bar("3 / 2"), Ok(Beats(6.0)));
        assert_eq!([3.0, 3.5].map(|bar| Meter::of_bar(Beats(bar)).to_string()), ["3/4", "7/8"]);
        assert!(["0/4", "4/0", "4/3", "4"].iter().all(|wrong| bar(wrong).is_err()));
    }
}
