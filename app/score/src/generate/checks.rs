//! What the generators refuse, and how they say so.

use std::{fmt::Display, ops::RangeInclusive};

use humroll_error::{Error, ErrorCode};

use crate::{Beats, MAX_NOTES};

/// In steps or bars: far above the error of a division, and far below anything that is meant.
pub(crate) const ROUNDING_ERROR: f64 = 1e-9;

type Result<T> = std::result::Result<T, GenerateError>;

/// An order that cannot be met as it stands.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}; use {}", valid.join(", "))]
pub struct GenerateError {
    /// What is wrong.
    pub cause: String,
    /// The valid names, or one entry that describes the valid range.
    pub valid: Vec<String>,
}

impl GenerateError {
    pub(crate) fn new(cause: String, valid: impl IntoIterator<Item: Display>) -> Self {
        Self { cause, valid: valid.into_iter().map(|value| value.to_string()).collect() }
    }

    pub(crate) fn unknown(text: &str, what: &str, valid: impl IntoIterator<Item: Display>) -> Self {
        Self::new(format!("{text:?} is not {what}"), valid)
    }
}

pub(crate) fn within<T: PartialOrd + Display>(what: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(GenerateError::new(format!("{what} is {value}"), [format!("{} to {}", range.start(), range.end())]))
}

pub(crate) fn length(what: &str, beats: Beats) -> Result<Beats> {
    if beats.0 > 0.0 && beats <= Beats::FURTHEST {
        return Ok(beats);
    }
    let valid = format!("more than 0 and at most {} beats", Beats::FURTHEST.0);
    Err(GenerateError::new(format!("{what} is {} beats", beats.0), [valid]))
}

pub(super) fn repeats(repeats: i64) -> Result<usize> {
    within("the number of repeats", repeats, 1..=MAX_NOTES as i64).map(|repeats| repeats as usize)
}

/// To be called before the notes are allocated. The count is a float, so it cannot have overflowed.
pub(crate) fn note_count(notes: f64) -> Result<()> {
    if notes > MAX_NOTES as f64 {
        let valid = format!("at most {MAX_NOTES} notes");
        return Err(GenerateError::new(format!("that would make {notes:.0} notes"), [valid]));
    }
    Ok(())
}

pub(crate) fn room_for(notes: f64, end: Beats) -> Result<()> {
    note_count(notes)?;
    length("the whole length", end).map(drop)
}

/// How many steps begin within `length`. Rounding error adds no sliver at the end.
pub(crate) fn steps_in(length: Beats, step: Beats) -> f64 {
    (length.0 / step.0 - ROUNDING_ERROR).ceil().max(1.0)
}

impl From<GenerateError> for Error {
    fn from(error: GenerateError) -> Self {
        Self::new(ErrorCode::BadArguments, format!("{error}.")).with("valid", error.valid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_is_finite_and_positive() {
        for wrong in [0.0, -1.0, f64::NAN, f64::INFINITY] {
            let message = length("the step", Beats(wrong)).unwrap_err().to_string();
            assert_eq!(
                message,
                format!("the step is {wrong} beats; use more than 0 and at most 100000 beats")
            );
        }
    }

    #[test]
    fn rounding_adds_no_step() {
        assert_eq!(steps_in(Beats(0.1 + 0.2), Beats(0.1)), 3.0);
        assert_eq!(steps_in(Beats(0.31), Beats(0.1)), 4.0);
    }
}
