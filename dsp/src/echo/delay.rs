//! Finds whether the microphone heard the reference, and how late.
//!
//! The delay is a line, since two devices' clocks drift apart. It jumps where either device has dropped a block.

use std::ops::Range;

use super::correlation::{BLOCK, Correlation, HOP};
use crate::spectrogram::Transform;

/// The steepest line, in samples a sample. Crystals are within about a hundred parts per million of their rate.
const MOST_DRIFT: f64 = 200e-6;
/// The drift is first found to a lag at the segment's ends. Then so many steps of it are tried again, each in parts.
const REFINED_STEPS: i32 = 2;
const PARTS_OF_A_STEP: i32 = 20;
/// That goes by the direct sound and the first reflections, which lie at these lags from the peak.
const EARLY_RESPONSE: Range<i32> = -4..100;

/// A jump must gain as much as a block's usual peak, and so many standard deviations of a block's noise.
const LEAST_GAIN_OF_A_JUMP: f32 = 8.0;
/// In lags, a third of a millisecond. A smaller one is only another peak of the same response.
const SMALLEST_JUMP: usize = 8;

/// The peak of an echo, in standard deviations of the other lags. By chance the highest has 4 to 6.
const LEAST_PEAK: f32 = 8.0;
/// A sharp one has that among these lags before it too, 2 to 20 ms. Nothing comes before an echo, whereas a steady note
/// in unison with the reference correlates with it over many periods.
const BEFORE_THE_PEAK: Range<usize> = 50..500;
/// Fewer frames would not determine a filter.
const FEWEST_FRAMES: usize = 16;

/// Some frames of the recording that seem to have an echo, with no jump in its delay.
pub(super) struct Alignment {
    pub(super) frames: Range<usize>,
    /// Whether its peak is too sharp to be an instrument that plays along.
    pub(super) is_certain: bool,
    /// In frames, at the frame `centre`.
    delay: f64,
    centre: f64,
    drift: f64,
}

impl Alignment {
    /// Where the reference has what the microphone heard at `frame`.
    pub(super) fn in_reference(&self, frame: usize) -> f64 {
        frame as f64 - self.delay - self.drift * (frame as f64 - self.centre)
    }
}

/// Blocks between two jumps, and their lag at the segment's centre.
struct Run {
    blocks: Range<usize>,
    lag: usize,
}

/// The correlation, as it is seen along the lines of one drift.
struct Lines<'a> {
    correlation: &'a Correlation,
    drift: f64,
}

/// In order. Those of the `frames` that have no echo are in none.
pub(super) fn alignments(
    transform: &Transform,
    microphone: &[f32],
    reference: &[f32],
    frames: Range<usize>,
) -> Vec<Alignment> {
    let Some(correlation) = Correlation::of(transform, microphone, reference, frames.clone()) else {
        return Vec::new();
    };
    let step = 1.0 / centre_of(&correlation);
    let steps = (MOST_DRIFT / step) as i32;
    let lines =
        (-steps..=steps).map(|steps| Lines { correlation: &correlation, drift: step * f64::from(steps) });
    let with_peaks = lines.map(|lines| (lines.peak(), lines));
    let (peak, lines) = with_peaks.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).expect("no drift is tried");

    let variance = |block: &Vec<f32>| block.iter().map(|it| it * it).sum::<f32>() / BLOCK as f32;
    let variances = Vec::from_iter(correlation.blocks.iter().map(variance));
    let deviation = variances.iter().copied().fold(0.0, f32::max).sqrt();
    let jump_cost = (peak.abs() / variances.len() as f32).max(LEAST_GAIN_OF_A_JUMP * deviation);
    // A speaker or a microphone may invert the sound.
    let polarity = peak.signum();
    let runs = lines.runs(polarity, jump_cost);
    let drift = lines.refined_drift(&runs, step);

    let jumps = runs.windows(2).map(|pair| frames.start + lines.jump(&pair[0], &pair[1], polarity) / HOP);
    let edges = Vec::from_iter([frames.start].into_iter().chain(jumps).chain([frames.end]));
    let has_echo = |run: &Run| {
        let deviation = variances[run.blocks.clone()].iter().sum::<f32>().sqrt();
        polarity * lines.sum(run.blocks.clone(), run.lag) > LEAST_PEAK * deviation
    };
    let mut alignments: Vec<Alignment> = Vec::new();
    for (run, edges) in runs.iter().zip(edges.windows(2)).filter(|(run, _)| has_echo(run)) {
        alignments.push(Alignment {
            frames: edges[0].max(alignments.last().map_or(0, |last| last.frames.end))..edges[1],
            is_certain: lines.is_sharp(run, polarity),
            delay: Correlation::delay_at(run.lag as f64),
            centre: frames.start as f64 + centre_of(&correlation) / HOP as f64,
            drift,
        });
        alignments.pop_if(|it| it.frames.len() < FEWEST_FRAMES);
    }
    alignments
}

/// In whitened samples.
fn centre_of(correlation: &Correlation) -> f64 {
    correlation.len() as f64 / 2.0
}

impl Lines<'_> {
    /// From the segment's centre to that of a block, in whitened samples.
    fn time_of(&self, block: usize) -> f64 {
        let end = ((block + 1) * BLOCK).min(self.correlation.len());
        (block * BLOCK + end) as f64 / 2.0 - centre_of(self.correlation)
    }

    /// The lags at the centre whose lines stay within the correlation, whatever the drift.
    fn lags(&self) -> Range<usize> {
        let margin = (MOST_DRIFT * centre_of(self.correlation)).ceil() as usize;
        margin..BLOCK - margin
    }

    /// Where the line through `lag` is, so long after the centre.
    fn lag_at(&self, time: f64, lag: usize) -> usize {
        (lag as f64 + self.drift * time).round() as usize
    }

    /// Along the line through `lag`.
    fn sum(&self, blocks: Range<usize>, lag: usize) -> f32 {
        blocks.map(|block| self.correlation.blocks[block][self.lag_at(self.time_of(block), lag)]).sum()
    }

    /// Whether a run's peak stands out from the lags just before it, in all its blocks together or in one.
    fn is_sharp(&self, run: &Run, polarity: f32) -> bool {
        let earlier = BEFORE_THE_PEAK.filter_map(|lead| run.lag.checked_sub(lead));
        let earlier = Vec::from_iter(earlier.filter(|lag| self.lags().contains(lag)));
        let stands_out = |blocks: Range<usize>| {
            let energy: f32 = earlier.iter().map(|&lag| self.sum(blocks.clone(), lag).powi(2)).sum();
            polarity * self.sum(blocks, run.lag) > LEAST_PEAK * (energy / earlier.len() as f32).sqrt()
        };
        stands_out(run.blocks.clone()) || run.blocks.clone().any(|block| stands_out(block..block + 1))
    }

    /// A block's value on the line through each of [`Self::lags`].
    fn across(&self, block: usize) -> &[f32] {
        let lags = self.lags();
        &self.correlation.blocks[block][self.lag_at(self.time_of(block), lags.start)..][..lags.len()]
    }

    /// The sum along a line that is furthest from zero.
    fn peak(&self) -> f32 {
        let mut sums = vec![0.0_f32; self.lags().len()];
        for block in 0..self.correlation.blocks.len() {
            sums.iter_mut().zip(self.across(block)).for_each(|(sum, value)| *sum += value);
        }
        sums.into_iter().fold(0.0, |peak, sum| if sum.abs() > peak.abs() { sum } else { peak })
    }

    /// The path with the greatest sum, by the Viterbi algorithm. It stays on a line, or pays to jump to any other.
    fn runs(&self, polarity: f32, jump_cost: f32) -> Vec<Run> {
        // For each lag, the best sum so far, and the block at which that path jumped to it.
        let mut paths = vec![(0.0_f32, 0); self.lags().len()];
        let mut best_sum = 0.0;
        // For each block, the last run of the best path up to it.
        let mut last_runs = Vec::new();
        for block in 0..self.correlation.blocks.len() {
            for (path, value) in paths.iter_mut().zip(self.across(block)) {
                if best_sum - jump_cost > path.0 {
                    *path = (best_sum - jump_cost, block);
                }
                path.0 += polarity * value;
            }
            let best = self.lags().zip(&paths).max_by(|(_, a), (_, b)| a.0.total_cmp(&b.0));
            let (lag, &(sum, since)) = best.expect("there are lags");
            best_sum = sum;
            last_runs.push(Run { blocks: since..block + 1, lag });
        }

        let mut runs: Vec<Run> = Vec::new();
        while let Some(run) = last_runs.pop() {
            last_runs.truncate(run.blocks.start);
            match runs.first_mut().filter(|next| next.lag.abs_diff(run.lag) < SMALLEST_JUMP) {
                Some(next) => next.blocks.start = run.blocks.start,
                None => runs.insert(0, run),
            }
        }
        runs
    }

    /// The whitened sample at which one run gives way to the next, within a block of where their blocks meet.
    fn jump(&self, earlier: &Run, later: &Run, polarity: f32) -> usize {
        let meeting = later.blocks.start * BLOCK;
        let time = meeting as f64 - centre_of(self.correlation);
        let [old_lag, new_lag] = [earlier, later].map(|run| self.lag_at(time, run.lag));
        let samples = meeting - BLOCK..(meeting + BLOCK).min(self.correlation.len());
        let leads = samples.scan(0.0, |lead: &mut f32, sample| {
            *lead +=
                polarity * (self.correlation.term(sample, old_lag) - self.correlation.term(sample, new_lag));
            Some((sample, *lead))
        });
        leads.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(meeting, |(sample, _)| sample)
    }

    /// The drift near this one with which the blocks of each run add up to the strongest response.
    fn refined_drift(&self, runs: &[Run], step: f64) -> f64 {
        let energy = |drift: f64| -> f32 {
            let of_run = |run: &Run| -> f32 {
                // The line turns about the run's middle, where its lag is best known.
                let middle = (self.time_of(run.blocks.start) + self.time_of(run.blocks.end - 1)) / 2.0;
                let response = |offset: i32| -> f32 {
                    let at_middle = run.lag as f64 + f64::from(offset) + self.drift * middle;
                    let lag = |block| at_middle + drift * (self.time_of(block) - middle);
                    run.blocks
                        .clone()
                        .map(|block| interpolated(&self.correlation.blocks[block], lag(block)))
                        .sum()
                };
                EARLY_RESPONSE.map(|offset| response(offset).powi(2)).sum::<f32>() / run.blocks.len() as f32
            };
            runs.iter().map(of_run).sum()
        };
        let parts = REFINED_STEPS * PARTS_OF_A_STEP;
        let drifts =
            (-parts..=parts).map(|part| self.drift + step * f64::from(part) / f64::from(PARTS_OF_A_STEP));
        let best = drifts.map(|drift| (drift, energy(drift))).max_by(|a, b| a.1.total_cmp(&b.1));
        best.map_or(self.drift, |(drift, _)| drift)
    }
}

/// By a Catmull-Rom spline, and zero at the ends.
fn interpolated(values: &[f32], position: f64) -> f32 {
    let around = (position as usize).checked_sub(1).and_then(|first| values.get(first..)?.first_chunk());
    let Some(&[a, b, c, d]) = around else { return 0.0 };
    let t = position.fract() as f32;
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}
