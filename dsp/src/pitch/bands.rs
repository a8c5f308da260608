//! Filters a stream into the two bands that frames are cut from.
//!
//! A recursive filter waits for each sample before it can start on the next. In state-space form, a block of
//! outputs and the next state are one matrix product, which vector instructions do in a third of the time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::filter::Biquad;
use crate::Hertz;
use crate::aligned::Aligned;

/// Below this there is only DC offset and handling noise.
const RUMBLE_CORNER: Hertz = Hertz(40.0);

/// Below this band a room's noise outweighs the harmonics, and above it breath and hiss do. The slopes are
/// gentle enough to pass the lowest hum and a whistle.
const PITCH_BAND: [Hertz; 2] = [Hertz(140.0), Hertz(1500.0)];

const BLOCK: usize = 8;

/// Two for each filter.
const STATES: usize = 6;

/// What one input or state of 1 adds to a block's full band, to its pitch band, and to the states after it.
type Response = [[f64; BLOCK]; 3];

/// The result does not depend on how the samples are divided.
pub(crate) struct BandSplitter {
    /// To each sample of a block, and then to each state.
    responses: Aligned<[Response; BLOCK + STATES]>,
    /// What silence adds, which keeps the states from decaying into denormal numbers.
    to_silence: Response,
    /// Before the block that has begun.
    states: [f64; BLOCK],
    /// The samples of that block. Its outputs are worked out again as more arrive.
    begun: Vec<f32>,
}

impl BandSplitter {
    pub(crate) fn new() -> Self {
        let to_silence = response([0.0; _]);
        let to_unit = |index: usize| {
            let mut added = response(std::array::from_fn(|place| f64::from(place == index)));
            added
                .as_flattened_mut()
                .iter_mut()
                .zip(to_silence.as_flattened())
                .for_each(|(it, anyway)| *it -= anyway);
            added
        };
        Self {
            responses: Aligned(std::array::from_fn(to_unit)),
            to_silence,
            states: [0.0; BLOCK],
            begun: Vec::new(),
        }
    }

    /// Appends `samples` without their rumble to `full_band`, and in the band of the pitch to `pitch_band`.
    pub(crate) fn split(
        &mut self,
        samples: impl Iterator<Item = f32>,
        [full_band, pitch_band]: [&mut Vec<f32>; 2],
    ) {
        let first = full_band.len() - self.begun.len();
        self.begun.extend(samples);
        let length = self.begun.len();
        self.begun.resize(length.next_multiple_of(BLOCK), 0.0);
        full_band.resize(first + self.begun.len(), 0.0);
        pitch_band.resize(first + self.begun.len(), 0.0);

        let bands = [&mut full_band[first..], &mut pitch_band[first..]];
        dispatch!(Level::new(), simd => self.filter_blocks(simd, length / BLOCK, bands));

        full_band.truncate(first + length);
        pitch_band.truncate(first + length);
        self.begun.truncate(length);
        self.begun.drain(..length - length % BLOCK);
    }

    /// Filters all that has begun, of which the states follow so many `whole` blocks.
    #[inline(always)]
    fn filter_blocks<S: Simd>(&mut self, simd: S, whole: usize, [full_band, pitch_band]: [&mut [f32]; 2]) {
        let (to_samples, to_states) = self.responses.0.split_at(BLOCK);
        let outputs =
            full_band.as_chunks_mut::<BLOCK>().0.iter_mut().zip(pitch_band.as_chunks_mut::<BLOCK>().0);
        let mut states = self.states;
        for (index, (block, (full_band, pitch_band))) in
            self.begun.as_chunks::<BLOCK>().0.iter().zip(outputs).enumerate()
        {
            let mut sums = [f64x8::splat(simd, 0.0); 3];
            add(&mut sums, 1.0, &self.to_silence);
            for (&sample, response) in block.iter().zip(to_samples) {
                add(&mut sums, sample.into(), response);
            }
            for (&state, response) in states.iter().zip(to_states) {
                add(&mut sums, state, response);
            }

            let [full, pitch, next_states] = sums;
            *full_band = narrowed(full.into());
            *pitch_band = narrowed(pitch.into());
            if index < whole {
                states = next_states.into();
            }
        }
        self.states = states;
    }
}

#[inline(always)]
fn add<S: Simd>(sums: &mut [f64x8<S>; 3], cause: f64, response: &Response) {
    for (sum, part) in sums.iter_mut().zip(response) {
        *sum = f64x8::from_slice(sum.simd, part).mul_add(cause, *sum);
    }
}

#[inline(always)]
fn narrowed(samples: [f64; BLOCK]) -> [f32; BLOCK] {
    samples.map(|sample| sample as f32)
}

/// Of the filters themselves, to a block of samples and then their states.
fn response(causes: [f64; BLOCK + STATES]) -> Response {
    let (samples, states) = causes.split_at(BLOCK);
    let mut filters =
        [Biquad::high_pass(RUMBLE_CORNER), Biquad::high_pass(PITCH_BAND[0]), Biquad::low_pass(PITCH_BAND[1])];
    filters.iter_mut().zip(states.as_chunks().0).for_each(|(filter, state)| filter.state = *state);

    let [mut full_band, mut pitch_band, mut states] = Response::default();
    let [rumble, low, high] = &mut filters;
    for (index, &sample) in samples.iter().enumerate() {
        full_band[index] = rumble.process(sample);
        pitch_band[index] = high.process(low.process(full_band[index]));
    }
    states[..STATES].copy_from_slice(filters.map(|filter| filter.state).as_flattened());
    [full_band, pitch_band, states]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_the_filters_however_the_samples_are_divided() {
        let samples = Vec::from_iter((0..1000).map(|index| ((index * index) % 37) as f32 / 37.0));
        let split = |size: usize| {
            let mut splitter = BandSplitter::new();
            let mut bands = [Vec::new(), Vec::new()];
            samples.chunks(size).for_each(|part| splitter.split(part.iter().copied(), bands.each_mut()));
            bands
        };
        assert!([1, 7, 97].into_iter().all(|size| split(size) == split(1000)));

        let mut rumble = Biquad::high_pass(RUMBLE_CORNER);
        let mut low = Biquad::high_pass(PITCH_BAND[0]);
        let mut high = Biquad::low_pass(PITCH_BAND[1]);
        let [full_band, pitch_band] = split(1000);
        for (index, &sample) in samples.iter().enumerate() {
            let full = rumble.process(sample.into());
            assert!((full_band[index] - full as f32).abs() < 1e-6);
            assert!((pitch_band[index] - high.process(low.process(full)) as f32).abs() < 1e-6);
        }
    }
}
