//! Settings that are numbers within a range.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A transposition, -48 to 48 semitones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(with = "i32")]
pub struct Semitones(i32);

impl Semitones {
    /// The furthest that notes can be moved, either way.
    pub const LIMIT: i32 = 48;

    /// The number of semitones.
    pub fn get(self) -> i32 {
        self.0
    }
}

impl TryFrom<f64> for Semitones {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let limit = Self::LIMIT;
        let valid = number.fract() == 0.0 && number.abs() <= limit.into();
        valid
            .then_some(Self(number as i32))
            .ok_or_else(|| format!("use whole semitones, -{limit} to {limit}"))
    }
}

impl FromStr for Semitones {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse().unwrap_or(f64::NAN).try_into()
    }
}

/// How sure the transcriber is, 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Confidence(f64);

impl Confidence {
    /// The number, 0 to 1.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Confidence {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        (0.0..=1.0)
            .contains(&number)
            .then_some(Self(number))
            .ok_or("use a confidence from 0 to 1, such as 0.5")
    }
}

impl FromStr for Confidence {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim().parse().unwrap_or(f64::NAN).try_into()
    }
}
