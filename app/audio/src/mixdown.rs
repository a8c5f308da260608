//! Mixes any number of channels to one, without letting them cancel.

use humroll_dsp::valid_or_silent;

/// A channel's polarity is turned when its correlation with the mix passes this, either way. Unrelated
/// channels stay between the two marks, so they are not turned back and forth.
const CLEAR_CORRELATION: f64 = 0.5;

/// Averages the channels, after inverting any that are in opposite phase, as a miswired cable leaves them.
#[derive(Default)]
pub(crate) struct Mixdown {
    /// For each channel after the first.
    polarities: Vec<Polarity>,
    channel: Vec<f32>,
    mono: Vec<f32>,
}

impl Mixdown {
    /// Mixes the next block. NaN and infinite samples become silence.
    pub(crate) fn mix(&mut self, interleaved: &[f32], channels: usize) -> &[f32] {
        let share = 1.0 / channels as f32;
        let scaled = |sample: f32| share * valid_or_silent(sample);
        let channel = |index: usize| interleaved.chunks_exact(channels).map(move |all| scaled(all[index]));

        self.mono.clear();
        match channels {
            // Without a stride, the loop vectorises.
            1 => self.mono.extend(interleaved.iter().copied().map(scaled)),
            _ => self.mono.extend(channel(0)),
        }
        self.polarities.resize_with(channels - 1, Polarity::default);
        for (index, polarity) in (1..).zip(&mut self.polarities) {
            self.channel.clear();
            self.channel.extend(channel(index));
            let sign = polarity.follow(&self.mono, &self.channel);
            self.mono.iter_mut().zip(&self.channel).for_each(|(mix, sample)| *mix += sign * sample);
        }
        &self.mono
    }
}

/// How a channel has compared so far with the mix of those before it.
#[derive(Default)]
struct Polarity {
    covariance: f64,
    mix_variance: f64,
    channel_variance: f64,
    inverted: bool,
}

impl Polarity {
    /// Takes in a block of both, and returns the sign with which to add the channel.
    fn follow(&mut self, mix: &[f32], channel: &[f32]) -> f32 {
        let mut sums = [0.0; 5];
        for (&a, &b) in mix.iter().zip(channel) {
            let a = f64::from(a);
            let b = f64::from(b);
            sums.iter_mut().zip([a, b, a * b, a * a, b * b]).for_each(|(sum, term)| *sum += term);
        }
        // Without the means, or a shared DC offset would pass for agreement.
        let [a, b, ab, aa, bb] = sums;
        let count = mix.len().max(1) as f64;
        self.covariance += ab - a * b / count;
        self.mix_variance += aa - a * a / count;
        self.channel_variance += bb - b * b / count;

        if self.covariance.abs() > CLEAR_CORRELATION * (self.mix_variance * self.channel_variance).sqrt() {
            self.inverted = self.covariance < 0.0;
        }
        if self.inverted { -1.0 } else { 1.0 }
    }
}
