//! Changes the sample rate of a stream, without delaying it.
//!
//! A resampler that works by FFT has a steeper filter than any analysis here needs. It takes three times as
//! long, and holds the live curve back by a block.

pub(crate) mod sinc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x8};

use self::sinc::{SincFilter, TAP_BLOCK};
use crate::{SampleRate, Samples};

/// The filter's least length, in samples of the lower of the two rates. It is flat in 85 % of that one's band.
const FILTER_SAMPLES: f64 = 21.0;

/// A low rate has sound up to the edge of its band, and gets a steeper filter for what 44.1 kHz costs.
const FEWEST_TAPS: usize = 64;

/// Rates whose ratio needs more phases get the phase before, which is off by less than a thousandth of a sample.
const MOST_PHASES: u64 = 1024;

/// Outputs are made so many at a time, which share the work of adding up their vectors.
const GROUP: usize = 4;

/// The most groups that are held at once, however low the input's rate is.
const MOST_GROUPS: usize = 256;

/// Where an output lies in the input. The pattern repeats, after as many outputs as the rates' ratio needs.
#[derive(Clone, Copy)]
struct Place {
    /// Input samples from the first tap of its group to its own.
    offset: usize,
    phase: usize,
}

#[derive(Clone, Copy)]
struct Group {
    places: [Place; GROUP],
    /// Input samples from its first tap to that of the next.
    advance: usize,
}

/// Resamples one channel. The output does not depend on how the input is divided into blocks.
pub struct Resampler {
    filter: SincFilter,
    from: SampleRate,
    to: SampleRate,
    /// One period of the pattern.
    groups: Vec<Group>,
    next_group: usize,
    /// From the first tap of that group on.
    input: Vec<f32>,
    output: Box<[[f32; GROUP]; MOST_GROUPS]>,
    taken: Samples,
    given: Samples,
}

impl Resampler {
    /// Neither rate may be zero.
    pub fn new(from: SampleRate, to: SampleRate) -> Self {
        let common = num_integer::gcd(from.0, to.0);
        let [inputs, outputs] = [from, to].map(|rate| u64::from(rate.0 / common));
        let phases = outputs.min(MOST_PHASES);
        // Where each output has a phase of its own, they are stored in that order, which the processor fetches ahead.
        let is_exact = phases == outputs;
        let first_tap = |output: u64| (output * inputs / outputs) as usize;
        let group = |first: u64| Group {
            places: std::array::from_fn(|index| {
                let output = first + index as u64;
                let phase =
                    if is_exact { output % outputs } else { output * inputs % outputs * phases / outputs };
                Place { offset: first_tap(output) - first_tap(first), phase: phase as usize }
            }),
            advance: first_tap(first + GROUP as u64) - first_tap(first),
        };

        let band = (outputs as f64 / inputs as f64).min(1.0);
        let taps = ((FILTER_SAMPLES / band).ceil() as usize).max(FEWEST_TAPS).next_multiple_of(TAP_BLOCK);
        let fractions = (0..phases).map(|phase| if is_exact { phase * inputs % phases } else { phase });
        let lateness = fractions.map(|fraction| 1.0 - fraction as f64 / phases as f64);
        Self {
            filter: SincFilter::new(taps, 0.5 * band, lateness),
            from,
            to,
            groups: (0..num_integer::lcm(outputs, GROUP as u64)).step_by(GROUP).map(group).collect(),
            next_group: 0,
            // This silence centres the first output on the first input.
            input: vec![0.0; taps / 2 - 1],
            output: Box::new([[0.0; _]; _]),
            taken: Samples(0),
            given: Samples(0),
        }
    }

    /// Takes the next samples, and shows `sink` those that they complete.
    pub fn push(&mut self, samples: &[f32], mut sink: impl FnMut(&[f32])) {
        self.taken += Samples(samples.len() as u64);
        self.input.extend_from_slice(samples);
        let mut used = 0;
        while let (groups @ 1.., reached) = dispatch!(Level::new(), simd => self.convert(simd, used)) {
            used = reached;
            self.given += Samples((groups * GROUP) as u64);
            sink(self.output[..groups].as_flattened());
        }
        self.input.drain(..used);
    }

    /// Gives what the filter still holds, so that the output lasts as long as the input.
    pub fn finish(mut self, mut sink: impl FnMut(&[f32])) {
        let total = self.to.samples(self.from.seconds(self.taken));
        let mut missing = total.0.saturating_sub(self.given.0) as usize;
        self.push(&vec![0.0; self.filter.taps], |output| {
            let wanted = &output[..missing.min(output.len())];
            missing -= wanted.len();
            sink(wanted);
        });
    }

    /// Fills as many groups of the output as the input from `first` on allows. Returns how many, and where the
    /// next begins.
    #[inline(always)]
    fn convert<S: Simd>(&mut self, simd: S, first: usize) -> (usize, usize) {
        let mut rest = &self.input[first..];
        let mut next = self.next_group;
        let mut count = 0;
        for output in self.output.iter_mut() {
            let Group { places: [a, b, c, d], advance } = self.groups[next];
            if rest.len() < d.offset + self.filter.taps {
                break;
            }
            let window = |place: Place| (place.phase, &rest[place.offset..]);
            *output = totals(self.filter.apply(simd, [window(a), window(b), window(c), window(d)]));
            rest = &rest[advance..];
            next = if next + 1 == self.groups.len() { 0 } else { next + 1 };
            count += 1;
        }
        self.next_group = next;
        (count, self.input.len() - rest.len())
    }
}

/// The sum of each vector.
#[inline(always)]
fn totals<S: Simd>([a, b, c, d]: [f32x8<S>; GROUP]) -> [f32; GROUP] {
    neighbours_added(neighbours_added(halved(a), halved(b)), neighbours_added(halved(c), halved(d))).into()
}

#[inline(always)]
fn halved<S: Simd>(vector: f32x8<S>) -> f32x4<S> {
    let (low, high) = vector.split();
    low + high
}

#[inline(always)]
fn neighbours_added<S: Simd>(first: f32x4<S>, second: f32x4<S>) -> f32x4<S> {
    let (even, odd) = first.deinterleave(second);
    even + odd
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    fn resample(input: &[f32], from: u32, block: usize) -> Vec<f32> {
        let mut resampler = Resampler::new(SampleRate(from), SampleRate(16_000));
        let mut output = Vec::new();
        input.chunks(block).for_each(|block| resampler.push(block, |it| output.extend(it)));
        resampler.finish(|it| output.extend(it));
        output
    }

    #[test]
    fn not_even_half_a_sample_of_delay_is_left() {
        let mut resampler = Resampler::new(SampleRate(44_100), SampleRate(22_050));
        let mut output = Vec::new();
        let click: Vec<f32> = (0..9000).map(|index| f32::from(index == 2000)).collect();
        resampler.push(&click, |it| output.extend_from_slice(it));
        assert!(output[1000] > 0.4 && (output[999] - output[1001]).abs() < 0.01, "{:?}", &output[999..1002]);
    }

    #[test]
    fn keeps_length_and_time_at_any_rate_and_block_size() {
        for rate in [8_000, 11_025, 22_050, 44_100, 44_101, 48_000, 192_000] {
            let mut click = vec![0.0; 2 * rate as usize];
            click[rate as usize] = 1.0;
            let output = resample(&click, rate, click.len());

            assert_eq!(output.len(), 32_000, "{rate} Hz");
            let loudest = (0..output.len()).max_by(|&a, &b| output[a].total_cmp(&output[b])).unwrap();
            assert!(loudest.abs_diff(16_000) <= 2, "{rate} Hz: the click is at {loudest}");
            assert_eq!(resample(&click, rate, 97), output, "{rate} Hz");
        }
    }

    /// The greatest error of a resampled sine, away from its ends, if its amplitude should become `gain`.
    fn error_of_sine(hertz: f64, from: u32, gain: f64) -> f64 {
        let sine = |index: usize, rate: u32| (TAU * hertz * index as f64 / f64::from(rate)).sin();
        let input = Vec::from_iter((0..from as usize / 2).map(|index| sine(index, from) as f32));
        let output = resample(&input, from, 1000);
        let errors = (100..7900).map(|index| (f64::from(output[index]) - gain * sine(index, 16_000)).abs());
        errors.fold(0.0, f64::max)
    }

    #[test]
    fn a_sine_stays_that_sine_and_one_that_the_new_rate_cannot_hold_is_removed() {
        for from in [8_000, 16_000, 22_050, 44_100, 44_101, 48_000, 384_000] {
            assert!(error_of_sine(440.0, from, 1.0) < 0.001, "{from} Hz");
            assert!(error_of_sine(3000.0, from, 1.0) < 0.003, "{from} Hz");
        }
        assert!(error_of_sine(6800.0, 44_100, 1.0) < 0.01);
        assert!(error_of_sine(9200.0, 44_100, 0.0) < 0.01);
        assert!(error_of_sine(12_000.0, 44_100, 0.0) < 0.0005);
    }
}
