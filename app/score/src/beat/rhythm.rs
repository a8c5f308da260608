//! Which rhythms are likely.

use crate::{Beats, Meter};

/// How often a note lasts each number of sixteenths, wherever it starts.
const LENGTH_PRIOR: [f64; 9] = [0.0, 0.16, 0.32, 0.09, 0.22, 0.012, 0.06, 0.008, 0.06];

/// The probability of reaching a downbeat after any longer note or rest.
const LONG_WAIT: f64 = 0.015;

/// The probability that a tune starts before bar 1.
const PICKUP: f64 = 0.12;

/// A pickup starts on the last step of the bar, or on one whose chance of a note is above this.
const STRONG_STEP: f64 = 0.3;

/// The way in which a tune treats the bar.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Feel {
    /// Sixteenths, with notes mostly on the strong ones.
    Straight,
    /// Sixteenths, with no regard for the bar. It keeps chance from passing for a pickup or a shuffle.
    Syncopated,
    /// Three steps a beat.
    Shuffled,
}

impl Feel {
    pub(super) const ALL: [Self; 3] = [Self::Straight, Self::Syncopated, Self::Shuffled];
}

pub(super) struct RhythmPrior {
    feel: Feel,
    pub(super) step: Beats,
    /// For each step of the bar, the chance that a note starts on it.
    chances: Vec<f64>,
    /// For each step of the bar, the logarithm of the probability that the next note is so many steps on.
    waits: Vec<[f64; 17]>,
}

impl RhythmPrior {
    pub(super) fn new(feel: Feel, meter: Meter) -> Self {
        let is_compound = meter.denominator == 8 && meter.numerator.is_multiple_of(3);
        let (step, per_beat) = match feel {
            Feel::Shuffled if !is_compound => (Beats(1.0 / 3.0), 3),
            _ => (Beats(0.25), if is_compound { 6 } else { 4 }),
        };
        let per_bar = ((meter.bar().0 / step.0).round() as usize).max(1);
        // The downbeat, the middle of the bar, the other beats, the eighths, and the sixteenths between.
        let chance = |place: usize| match (place, place % per_beat) {
            (0, _) => 0.9,
            (_, 0) if 2 * place == per_bar => 0.76,
            (_, 0) => 0.66,
            (_, 2 | 4) => 0.38,
            (_, 3) => 0.13,
            _ => 0.07,
        };
        let chances: Vec<f64> = (0..per_bar).map(chance).collect();
        let waits = |from: usize| {
            let mut still_waiting = 1.0;
            std::array::from_fn(|steps| {
                let chance = if steps == 0 { 0.0 } else { chances[(from + steps) % per_bar] };
                let on_arrival = still_waiting * chance;
                still_waiting *= 1.0 - chance;
                match feel {
                    Feel::Syncopated => {
                        LENGTH_PRIOR.get(steps).copied().unwrap_or(Self::syncopated_wait(steps as i64))
                    }
                    _ => on_arrival + LONG_WAIT * chance,
                }
                .ln()
            })
        };
        Self { feel, step, waits: (0..per_bar).map(waits).collect(), chances }
    }

    /// The steps that a tune may start on, each with the logarithm of its probability and this feel's.
    pub(super) fn openings(&self) -> Vec<(i32, f64)> {
        let (commonness, longest_pickup) = match self.feel {
            Feel::Straight => (0.6, 8),
            Feel::Syncopated => (0.38, 0),
            Feel::Shuffled => (0.02, 3),
        };
        let chance = |early: usize| self.chances[self.chances.len() - early];
        let pickups = (1..=longest_pickup.min(self.chances.len() - 1))
            .filter(|&early| early == 1 || chance(early) > STRONG_STEP);
        let total: f64 = pickups.clone().map(chance).sum();
        let pickups = pickups.map(|early| (-(early as i32), PICKUP * chance(early) / total));
        pickups.chain([(0, 1.0 - PICKUP)]).map(|(step, share)| (step, (commonness * share).ln())).collect()
    }

    /// That the note after one on `step` comes `steps` later.
    pub(super) fn log_probability(&self, step: i64, steps: i64) -> f64 {
        let long_wait = || match self.feel {
            Feel::Syncopated => Self::syncopated_wait(steps).ln(),
            _ => (LONG_WAIT * self.chances[self.place_in_bar(step + steps)]).ln(),
        };
        self.waits[self.place_in_bar(step)].get(steps as usize).copied().unwrap_or_else(long_wait)
    }

    pub(super) fn place_in_bar(&self, step: i64) -> usize {
        step.rem_euclid(self.chances.len() as i64) as usize
    }

    fn syncopated_wait(steps: i64) -> f64 {
        LONG_WAIT * if steps % 2 == 0 { 0.5 } else { 0.1 }
    }
}
