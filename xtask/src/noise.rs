//! The labelled recordings again, under pink noise.

use anyhow::Result;
use humroll_dsp::SampleRate;
use rayon::prelude::*;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use crate::corpus::{Analyser, Clip};
use crate::effects::energy;
use crate::rng::SeededRng;

/// The power of a whole clip, rests included, above that of the noise.
pub(crate) const SIGNAL_TO_NOISE_DB: f32 = 15.0;

/// Power below this would count as noise without being heard.
const LOWEST_HERTZ: f32 = 20.0;

pub(crate) fn added_to(clips: &[Clip], analyse: Analyser) -> Result<Vec<Clip>> {
    let folder = tempfile::tempdir()?;
    let noisy = |(index, clip): (usize, &Clip)| {
        let (mut samples, rate) = humroll_audio::decode_file(&clip.path)?;
        let noise = pink(samples.len(), rate, &mut SeededRng::new(index as u64));
        let scale = (energy(&samples) / energy(&noise)).sqrt() * 10.0_f32.powf(-SIGNAL_TO_NOISE_DB / 20.0);
        // Halved, so that the sum does not clip.
        samples.iter_mut().zip(noise).for_each(|(sample, noise)| *sample = 0.5 * (*sample + scale * noise));
        let path = folder.path().join(format!("{index}.wav"));
        humroll_audio::write_wav(&path, &samples, rate)?;
        Ok(Clip { analysis: analyse(&path)?, ..clip.clone() })
    };
    clips.par_iter().enumerate().map(noisy).collect()
}

pub(crate) fn pink(count: usize, rate: SampleRate, rng: &mut SeededRng) -> Vec<f32> {
    let size = count.next_power_of_two();
    let fft = RealFftPlanner::new().plan_fft_inverse(size);
    let mut spectrum = fft.make_input_vec();
    let mut noise = fft.make_output_vec();
    for (index, bin) in spectrum[..size / 2].iter_mut().enumerate() {
        let hertz = index as f32 * rate.0 as f32 / size as f32;
        if hertz >= LOWEST_HERTZ {
            *bin = Complex32::new(rng.noise(), rng.noise()) / hertz.sqrt();
        }
    }
    fft.process(&mut spectrum, &mut noise).expect("the first and last bins are zero");
    noise.truncate(count);
    noise
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pink_noise_has_the_same_power_in_every_octave() {
        let mut noise = pink(1 << 18, SampleRate(16_384), &mut SeededRng::new(0));
        let fft = RealFftPlanner::new().plan_fft_forward(noise.len());
        let mut spectrum = fft.make_output_vec();
        fft.process(&mut noise, &mut spectrum).unwrap();
        let octave =
            |hertz: usize| spectrum[16 * hertz..32 * hertz].iter().map(Complex32::norm_sqr).sum::<f32>();
        assert!((octave(64) / octave(4000) - 1.0).abs() < 0.1);
    }
}
