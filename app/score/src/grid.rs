//! Note values, as grids and as least lengths.

use std::{fmt, str::FromStr};

use crate::{
    Beats,
    text::{ParseError, stored_as_text},
};

/// A note value such as 1/16 or 1/8T, or none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    /// Steps in a whole note; 0 is off.
    division: u8,
}

impl Grid {
    /// No grid.
    pub const OFF: Self = Self { division: 0 };
    /// Eighth notes.
    pub const EIGHTH: Self = Self { division: 8 };
    /// Sixteenth notes: FL Studio's steps.
    pub const SIXTEENTH: Self = Self { division: 16 };

    const DIVISIONS: [u8; 13] = [1, 2, 4, 8, 16, 32, 64, 3, 6, 12, 24, 48, 96];

    /// The length of one step, unless the grid is off.
    pub fn step(self) -> Option<Beats> {
        (self.division > 0).then(|| Beats(4.0 / f64::from(self.division)))
    }

    /// Whether its steps are triplets.
    pub fn is_triplet(self) -> bool {
        self != Self::OFF && self.division.is_multiple_of(3)
    }

    /// The line nearest to `position`.
    pub fn snap(self, position: Beats) -> Beats {
        self.step().map_or(position, |step| step * (position.0 / step.0).round())
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.division {
            0 => f.write_str("off"),
            triplet if triplet % 3 == 0 => write!(f, "1/{}T", triplet / 3 * 2),
            straight => write!(f, "1/{straight}"),
        }
    }
}

impl FromStr for Grid {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let spelled = text.replace(' ', "").to_uppercase();
        if spelled == "OFF" || spelled == "NONE" {
            return Ok(Self::OFF);
        }
        Self::DIVISIONS
            .into_iter()
            .map(|division| Self { division })
            .find(|grid| spelled == grid.to_string() || spelled == format!("1/{}", grid.division))
            .ok_or_else(|| {
                ParseError::new(
                    text,
                    "a note value",
                    "1/1, 1/2, 1/4 and so on to 1/64, a triplet such as 1/8T, or off",
                )
            })
    }
}

stored_as_text!(Grid, "A note value: 1/1 to 1/64, a triplet such as 1/8T, or off.");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn note_values_have_their_lengths() {
        let step = |text: &str| text.parse::<Grid>().map(Grid::step);
        assert_eq!(step("1/16"), Ok(Some(Beats(0.25))));
        assert_eq!(step("1/8t"), Ok(Some(Beats(1.0 / 3.0))));
        assert_eq!(step("1/12"), step("1/8T"));
        assert_eq!(step("Off"), Ok(None));
        assert!(["1/0", "1/17", "16", "0.25", ""].iter().all(|wrong| step(wrong).is_err()));
    }
}
