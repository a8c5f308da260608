//! A small network that says how likely a candidate is to be a note. `cargo xtask train-chords` trains it on
//! synthesised music alone.

use std::sync::LazyLock;

use super::candidates::{CUES, Cues};

/// The width of its one hidden layer.
pub const HIDDEN: usize = 48;

pub(super) static TRAINED: LazyLock<Judge> = LazyLock::new(|| Judge::from_bytes(include_bytes!("judge.bin")));

/// The weights: a row for each cue, then the hidden biases, the output's weights, and a row that starts
/// with its bias.
#[derive(Clone)]
pub struct Judge(pub [[f32; HIDDEN]; CUES + 3]);

impl Judge {
    fn from_bytes(bytes: &[u8]) -> Self {
        let mut judge = Self([[0.0; _]; _]);
        for (weight, &bytes) in judge.0.as_flattened_mut().iter_mut().zip(bytes.as_chunks().0) {
            *weight = f32::from_le_bytes(bytes);
        }
        judge
    }

    /// A cue as the first layer takes it: spread about 0.
    pub fn centred(cue: f32) -> f32 {
        5.0 * (cue - 0.25)
    }

    /// The hidden layer's values.
    pub fn hidden(&self, cues: &Cues) -> [f32; HIDDEN] {
        let mut sums = self.0[CUES];
        for (row, &cue) in self.0.iter().zip(cues) {
            sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += Self::centred(cue) * weight);
        }
        sums.map(|sum| sum.max(0.0))
    }

    /// The probability of a note, from those.
    pub fn verdict(&self, hidden: &[f32; HIDDEN]) -> f32 {
        let odds =
            self.0[CUES + 2][0] + hidden.iter().zip(&self.0[CUES + 1]).map(|(a, b)| a * b).sum::<f32>();
        1.0 / (1.0 + (-odds).exp())
    }
}
