//! The pitch of the very latest samples.
//!
//! pYIN's window is centred 20 ms in the past. Here the newest 10 ms are compared with those one lag before, by
//! normalised cross-correlation, which a swelling attack does not disturb. YIN's cumulative mean then removes the
//! likeness that any smooth signal has at short lags.

use fearless_simd::{Level, dispatch};

use super::history::{self, History};
use crate::pitch::vertex;
use crate::{ANALYSIS_RATE, Hertz, Pitch};

/// The samples between one measurement and the next.
const BLOCK: usize = 160;
/// The blocks in the long window.
const BLOCKS: usize = 3;

/// Lags run from a period of 3,200 Hz to one of 50 Hz.
const SHORTEST_LAG: usize = 5;
const LAGS: usize = 320;
const _: () = assert!(BLOCK + LAGS <= history::LENGTH);

/// The lags whose sums fill the vector registers.
const TILE: usize = 64;

/// From the first of these lags to the second, the short window grows by a block, so as to hold a whole period.
const GROWING_LAGS: [f32; 2] = [80.0, 200.0];

/// A trough's cost is the logarithm of its depth plus this, since smaller differences in depth are chance.
const DEPTH_FLOOR: f32 = 0.05;
/// The cost of each doubling of the lag. A period's multiples are as deep as it is.
const OCTAVE_COST: f32 = 0.55;
/// Taken off the cost of a trough whose lag is within this share of the last clear one.
const CONTINUITY_BONUS: f32 = 0.45;
const CONTINUITY_SHARE: f32 = 0.12;
/// The aperiodicity below which a period is clear.
const CLEAR: f32 = 0.1;

/// Short periods are measured over as many repeats as fit in this many samples.
const REFINEMENT_SPAN: f32 = 48.0;

/// Added to each energy: that of a block at -120 dBFS.
const SILENCE: f32 = 1e-12 * BLOCK as f32;

/// The likeliest period of one window.
#[derive(Clone, Copy, Debug)]
pub(super) struct Period {
    pub(super) pitch: Pitch,
    /// From 0 for an exact repeat to 1 for noise.
    pub(super) aperiodicity: f32,
    /// How much more the next best period costs.
    pub(super) margin: f32,
    pub(super) harmonics: Harmonics,
}

/// Those harmonics of a period at whose own period the sound nearly repeats too.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Harmonics(u8);

impl Harmonics {
    const NUMBERS: [u8; 5] = [2, 3, 4, 5, 6];
    /// The distance at its own period of a tone beside another that is about 7 dB down.
    const FURTHEST: f32 = 0.35;

    fn of(period: f32, distances: &[f32; LAGS]) -> Self {
        let repeats =
            |&number: &u8| distances[(period / f32::from(number)).round() as usize] < Self::FURTHEST;
        Self(Self::NUMBERS.into_iter().filter(repeats).fold(0, |bits, number| bits | 1 << number))
    }

    pub(super) fn numbers(self) -> impl Iterator<Item = u8> {
        Self::NUMBERS.into_iter().filter(move |number| self.0 & 1 << number != 0)
    }
}

/// For each lag, sums over one block.
#[derive(Clone)]
struct Sums {
    /// Of each sample times the one that is the lag before it.
    products: [f32; LAGS],
    /// Of the squares of those earlier samples.
    energies: [f32; LAGS],
}

#[derive(Clone)]
pub(super) struct PeriodFinder {
    /// A ring, in which each is followed by the one before it.
    blocks: [Sums; BLOCKS],
    newest: usize,
    clear_lag: f32,
    /// Given where there is no trough at all.
    last_pitch: Pitch,
}

impl PeriodFinder {
    pub(super) fn new() -> Self {
        let silent = Sums { products: [0.0; LAGS], energies: [0.0; LAGS] };
        Self {
            blocks: std::array::from_fn(|_| silent.clone()),
            newest: 0,
            clear_lag: 0.0,
            last_pitch: Pitch(60.0),
        }
    }

    /// The period in a short window and in a long one. To be called once for each block.
    pub(super) fn measure(&mut self, history: &History) -> [Period; 2] {
        self.newest = (self.newest + BLOCKS - 1) % BLOCKS;
        let [short, long] = dispatch!(Level::new(), _ => {
            self.blocks[self.newest].measure(&history.smoothed);
            let [newest, middle, oldest]: [_; BLOCKS] = std::array::from_fn(|age| &self.blocks[(self.newest + age) % BLOCKS]);
            let [from, to] = GROWING_LAGS;
            let short = distances([newest, middle], |lag| [1.0, ((lag - from) / (to - from)).clamp(0.0, 1.0)]);
            [short, distances([newest, middle, oldest], |_| [1.0; BLOCKS])]
        });
        let long = self.choose(&long);
        if long.aperiodicity < CLEAR {
            self.clear_lag = ANALYSIS_RATE.0 as f32 / Hertz::from(long.pitch).0;
        }
        let short = self.choose(&short);
        self.last_pitch = short.pitch;
        [short, long]
    }

    fn choose(&self, distances: &[f32; LAGS]) -> Period {
        let mut best = Trough { lag: 0, depth: 1.0, cost: f32::INFINITY };
        let mut second_cost = f32::INFINITY;
        let mut sum: f32 = distances[1..SHORTEST_LAG].iter().sum();
        for lag in SHORTEST_LAG..LAGS - 1 {
            sum += distances[lag];
            if distances[lag] < distances[lag - 1] && distances[lag] <= distances[lag + 1] {
                let lowest = vertex(distances[lag - 1], distances[lag], distances[lag + 1]).value;
                let trough = self.trough(lag, (lowest * lag as f32 / sum).max(0.0));
                second_cost = second_cost.min(trough.cost.max(best.cost));
                if trough.cost < best.cost {
                    best = trough;
                }
            }
        }
        if best.lag == 0 {
            return Period {
                pitch: self.last_pitch,
                aperiodicity: 1.0,
                margin: 0.0,
                harmonics: Harmonics::default(),
            };
        }
        let period = refined(distances, best.lag);
        Period {
            pitch: Hertz(ANALYSIS_RATE.0 as f32 / period).into(),
            harmonics: Harmonics::of(period, distances),
            aperiodicity: best.depth,
            margin: (second_cost - best.cost).min(2.0 * OCTAVE_COST),
        }
    }

    fn trough(&self, lag: usize, depth: f32) -> Trough {
        /// A shallower trough is noise, and would win only by its short lag.
        const SHALLOWEST: f32 = 0.6;
        let continues = (lag as f32 - self.clear_lag).abs() < CONTINUITY_SHARE * self.clear_lag;
        let bonus = if continues { CONTINUITY_BONUS } else { 0.0 };
        let cost = match depth < SHALLOWEST {
            true => (depth + DEPTH_FLOOR).ln() + OCTAVE_COST * (lag as f32).log2() - bonus,
            false => f32::INFINITY,
        };
        Trough { lag, depth, cost }
    }
}

struct Trough {
    lag: usize,
    depth: f32,
    cost: f32,
}

impl Sums {
    #[inline(always)]
    fn measure(&mut self, samples: &[f32; history::LENGTH]) {
        for (index, tile) in self.products.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
            let mut sums = [0.0; TILE];
            for (sample, lagged) in
                samples[..BLOCK].iter().zip(samples[index * TILE..].array_windows::<TILE>())
            {
                for lane in 0..TILE {
                    sums[lane] += sample * lagged[lane];
                }
            }
            *tile = sums;
        }
        // In double precision, since an attack is taken off again and leaves only the faint sound before it.
        let square = |index: usize| f64::from(samples[index]).powi(2);
        let mut energy: f64 = (0..BLOCK).map(square).sum();
        for lag in 0..LAGS {
            self.energies[lag] = energy.max(0.0) as f32;
            energy += square(lag + BLOCK) - square(lag);
        }
    }
}

/// One less the normalised cross-correlation, in a window that has these `weights` of `blocks` at each lag.
#[inline(always)]
fn distances<const N: usize>(blocks: [&Sums; N], weights: impl Fn(f32) -> [f32; N]) -> [f32; LAGS] {
    let mut distances = [0.0; LAGS];
    for (lag, distance) in distances.iter_mut().enumerate() {
        // By way of 32 bits, for which there is a vector instruction.
        let weights = weights(lag as i32 as f32);
        let mut product = 0.0;
        let mut own_energy = SILENCE;
        let mut lagged_energy = SILENCE;
        for block in 0..N {
            product += weights[block] * blocks[block].products[lag];
            own_energy += weights[block] * blocks[block].energies[0];
            lagged_energy += weights[block] * blocks[block].energies[lag];
        }
        *distance = 1.0 - product / (own_energy * lagged_energy).sqrt();
    }
    distances
}

/// The period, in fractional samples, of the trough at `lag`. A later repeat shares its error among more periods.
fn refined(distances: &[f32; LAGS], lag: usize) -> f32 {
    let trough_near = |lag: usize| {
        let neighbours = lag - 1..=(lag + 1).min(LAGS - 2);
        let lowest = neighbours.min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(lag);
        lowest as f32 + vertex(distances[lowest - 1], distances[lowest], distances[lowest + 1]).offset
    };
    let once = trough_near(lag);
    let repeats = (REFINEMENT_SPAN / once).floor();
    if repeats < 2.0 { once } else { trough_near((once * repeats).round() as usize) / repeats }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    #[test]
    fn both_windows_find_a_swelling_tone_from_bass_to_whistle() {
        for pitch in [34.0, 45.3, 57.0, 69.5, 84.0, 98.2] {
            let angle = TAU * Hertz::from(Pitch(pitch)).0 / ANALYSIS_RATE.0 as f32;
            let mut history = History::new();
            let mut finder = PeriodFinder::new();
            let mut found = None;
            for index in 1..=10 * BLOCK {
                let phase = angle * index as f32;
                history.push(index as f32 / 4000.0 * (phase.sin() + 0.5 * (2.0 * phase).sin()));
                if index.is_multiple_of(BLOCK) {
                    found = Some(finder.measure(&history));
                }
            }
            for period in found.unwrap() {
                assert!(
                    (period.pitch.0 - pitch).abs() < 0.1 && period.aperiodicity < 0.02,
                    "{pitch}: {period:?}"
                );
            }
        }
    }
}
