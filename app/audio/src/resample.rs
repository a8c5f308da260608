//! Changes the sample rate of a stream, without delaying it.

use humroll_dsp::{SampleRate, Samples};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _};

/// Chunks of 20 ms keep the live curve prompt, and the filter's transition band narrow.
const CHUNKS_PER_SECOND: u32 = 50;
const SHORTEST_CHUNK: u32 = 64;

/// Resamples one channel. The output does not depend on how the input is divided into blocks.
pub(crate) struct Resampler {
    fft: Fft<f32>,
    /// The next chunk, as far as it has arrived.
    input: Vec<f32>,
    output: Vec<f32>,
    from: SampleRate,
    to: SampleRate,
    taken: Samples,
    given: Samples,
    /// How much of the filter's delay has still to be dropped from the output.
    delay_left: usize,
}

impl Resampler {
    /// Neither rate may be zero.
    pub(crate) fn new(from: SampleRate, to: SampleRate) -> Self {
        let chunk = from.0.div_ceil(CHUNKS_PER_SECOND).max(SHORTEST_CHUNK) as usize;
        let with_chunks_of = |chunk| {
            Fft::new(from.0 as usize, to.0 as usize, chunk, 1, FixedSync::Both)
                .expect("the rates are not zero")
        };
        let mut fft = with_chunks_of(chunk);
        // The delay is half a chunk, and only whole samples of it can be dropped.
        if fft.output_frames_next() % 2 == 1 {
            fft = with_chunks_of(2 * fft.input_frames_next());
        }
        Self {
            input: Vec::with_capacity(fft.input_frames_next()),
            output: vec![0.0; fft.output_frames_next()],
            delay_left: fft.output_delay(),
            taken: Samples(0),
            given: Samples(0),
            fft,
            from,
            to,
        }
    }

    pub(crate) fn push(&mut self, mut samples: &[f32], mut sink: impl FnMut(&[f32])) {
        self.taken += Samples(samples.len() as u64);
        while !samples.is_empty() {
            let room = self.fft.input_frames_next() - self.input.len();
            let (fitting, rest) = samples.split_at(samples.len().min(room));
            self.input.extend_from_slice(fitting);
            if fitting.len() == room {
                sink(self.convert_chunk());
            }
            samples = rest;
        }
    }

    /// Gives what the filter still holds, so that the output lasts as long as the input.
    pub(crate) fn finish(mut self, mut sink: impl FnMut(&[f32])) {
        let total = self.to.samples(self.from.seconds(self.taken));
        while self.given < total {
            let missing = (total - self.given).0 as usize;
            self.input.resize(self.fft.input_frames_next(), 0.0);
            let output = self.convert_chunk();
            sink(&output[..missing.min(output.len())]);
        }
    }

    fn convert_chunk(&mut self) -> &[f32] {
        const SIZED: &str = "the resampler gave the sizes of these buffers";
        let output_length = self.output.len();
        let input = InterleavedSlice::new(&self.input, 1, self.input.len()).expect(SIZED);
        let mut output = InterleavedSlice::new_mut(&mut self.output, 1, output_length).expect(SIZED);
        self.fft.process_into_buffer(&input, &mut output, None).expect(SIZED);
        self.input.clear();

        let dropped = self.delay_left.min(output_length);
        self.delay_left -= dropped;
        self.given += Samples((output_length - dropped) as u64);
        &self.output[dropped..]
    }
}

#[cfg(test)]
mod tests {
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
}
