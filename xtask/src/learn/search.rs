//! Searches for the weights with which the segmentation makes the fewest mistakes.

use humroll_dsp::training::CostWeights;

use super::evolution;

/// Where the search starts.
const GUESS: [(&str, f32); 12] = [
    ("free_onset_odds", 0.9),
    ("onset", 4.5),
    ("onset_most", 12.0),
    ("onset_when_slow", 1.5),
    ("rhythm", 1.8),
    ("short_share", 0.45),
    ("short", 8.0),
    ("free_rest_odds", 2.2),
    ("rest", 0.5),
    ("least_pitch_weight", 0.04),
    ("pitch_error_free", 0.2),
    ("pitch_error_most", 2.0),
];

/// The logarithm of each weight's ratio to its guess.
#[derive(Clone, Copy)]
pub(super) struct LogRatios([f32; GUESS.len()]);

impl LogRatios {
    fn named(&self) -> impl Iterator<Item = (&'static str, f32)> {
        GUESS.iter().zip(self.0).map(|(&(name, guess), ratio)| (name, guess * ratio.exp()))
    }

    pub(super) fn weights(&self) -> CostWeights {
        serde_json::from_value(self.named().collect()).expect("there is a guess for every weight")
    }

    /// The Rust module that holds the weights, as this `command` of xtask has fitted them.
    pub(super) fn source(&self, command: &str) -> String {
        let weights: String =
            self.named().map(|(name, value)| format!("    {name}: {value:.3},\n")).collect();
        format!(
            "//! Written by `cargo xtask {command}`: the segmentation's weights, as fitted on real recordings.\n\n\
             #![allow(clippy::approx_constant, reason = \"any likeness is chance\")]\n\n\
             use super::costs::CostWeights;\n\n\
             pub(super) const COST_WEIGHTS: CostWeights = CostWeights {{\n{weights}}};\n"
        )
    }
}

pub(super) fn minimise(loss: impl Fn(&CostWeights) -> f64 + Sync) -> LogRatios {
    LogRatios(evolution::minimise(|&ratios| loss(&LogRatios(ratios).weights())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_the_bottom_of_a_bowl() {
        let onset = |weights: &CostWeights| serde_json::json!(weights)["onset"].as_f64().unwrap();
        let found = minimise(|weights| (onset(weights) - 5.0).powi(2));
        assert!((onset(&found.weights()) - 5.0).abs() < 0.5);
    }
}
