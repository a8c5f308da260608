//! Keeps the two channels of a widened sound from cancelling in their sum.
//!
//! A short delay on one side (the Haas effect), a chorus or hard-panned doubles put the same notes in both channels, but
//! out of phase. Their sum is a comb filter, which takes the fundamental out of some notes. An active downmix avoids
//! that: in each bin of a spectrogram, both channels are given one phase.
//!
//! A voice in the centre stands out more in the plain sum, so a passage is left as it is unless much of it cancels.

use std::ops::Range;

use ndarray::Zip;
use realfft::num_complex::Complex32;

use crate::spectrogram::{Spectrogram, Transform};
use crate::{Hertz, SampleRate};

/// The frames that are judged together: two or three seconds.
const SEGMENT_FRAMES: usize = 192;

/// The first frame whose window lies wholly in the samples.
const FIRST_FRAME: usize = 2;

/// Windows that do not overlap are enough to judge by.
const JUDGED_EVERY: usize = 4;

/// A side with less than this of the mid's energy, 30 dB down, is not worth a spectrogram.
const NEARLY_MONO: f32 = 1e-3;

/// Lower bins count for less, since a loud bass in the centre would hide a widened voice.
const BASS_BELOW: Hertz = Hertz(200.0);

/// A segment is widened if its sum cancels this share of its power. Unrelated phases cancel about a quarter.
const WIDENED_SHARE: f32 = 0.13;

/// This much is enough after a widened segment, so that the treatment seldom changes within a phrase.
const STILL_WIDENED_SHARE: f32 = 0.07;

/// The other channel takes the lead when it has so many times the leader's power.
const LEAD_CHANGE_RATIO: f32 = 1.5;

/// The other channel's weight in the common phase. Without any, a partial that it alone has would get the phase of noise.
const FOLLOWER_WEIGHT: f32 = 0.25;

/// Brings a stereo pair into phase wherever it is widened. Elsewhere no sample is changed.
///
/// It takes the mid and the side, which are half the channels' sum and half their difference.
pub struct PhaseAligner {
    transform: Transform,
    bin_width: Hertz,
    /// The mid and the side, from the window of the next frame on.
    held: [Vec<f32>; 2],
    /// What earlier frames add to those.
    corrections: [Vec<f32>; 2],
    /// How much of the silence that is held before the take has still to be dropped.
    padding: usize,
    is_widened: bool,
    /// Whose phase is followed: 0 for the left channel, 1 for the right.
    leader: usize,
}

impl PhaseAligner {
    /// An aligner at the start of a take.
    pub fn new(rate: SampleRate) -> Self {
        let transform = Transform::for_rate(rate);
        let bin_width = Hertz(rate.0 as f32 / transform.size() as f32);
        // With it, the first sample is in as many windows as any other.
        let padding = transform.size() - transform.hop();
        Self {
            transform,
            bin_width,
            held: [vec![0.0; padding], vec![0.0; padding]],
            corrections: Default::default(),
            padding,
            is_widened: false,
            leader: 0,
        }
    }

    /// Takes the next samples, and leaves in their place those that are ready. What `side` lacks is silence.
    pub fn push(&mut self, mid: &mut Vec<f32>, side: &mut Vec<f32>) {
        side.resize(mid.len(), 0.0);
        self.held[0].append(mid);
        self.held[1].append(side);
        let segment = SEGMENT_FRAMES * self.transform.hop();
        while self.held[0].len() >= segment + self.transform.size() {
            self.align(SEGMENT_FRAMES);
            self.release(segment, [mid, side]);
        }
    }

    /// Takes the last samples, and leaves in their place all that have not yet been given back.
    pub fn finish(mut self, mid: &mut Vec<f32>, side: &mut Vec<f32>) {
        self.push(mid, side);
        let length = self.held[0].len();
        self.align(length.div_ceil(self.transform.hop()));
        self.release(length, [mid, side]);
    }

    fn release(&mut self, length: usize, outputs: [&mut Vec<f32>; 2]) {
        for ((held, corrections), output) in self.held.iter_mut().zip(&mut self.corrections).zip(outputs) {
            let pairs = held.drain(..length).zip(corrections.drain(..length));
            output.extend(pairs.skip(self.padding).map(|(sample, correction)| sample + correction));
        }
        self.padding = self.padding.saturating_sub(length);
    }

    /// Adds to the corrections those of the next frames.
    fn align(&mut self, frame_count: usize) {
        let reach = frame_count * self.transform.hop() + self.transform.size();
        self.corrections.iter_mut().for_each(|corrections| corrections.resize(reach, 0.0));
        let frames = FIRST_FRAME..FIRST_FRAME + frame_count;
        self.judge(frames.clone(), reach);
        if !self.is_widened {
            return;
        }
        let [mut mid, mut side] = self.spectrograms(frames);
        Zip::from(&mut mid).and(&mut side).for_each(|mid, side| {
            let [aligned_mid, aligned_side] = in_phase(*mid, *side, self.leader);
            *mid = aligned_mid - *mid;
            *side = aligned_side - *side;
        });
        for (change, corrections) in [mid, side].iter().zip(&mut self.corrections) {
            self.transform.overlap_add(change.view(), FIRST_FRAME, corrections);
        }
    }

    fn spectrograms(&self, frames: impl ExactSizeIterator<Item = usize> + Clone) -> [Spectrogram; 2] {
        let frames = frames.map(|frame| frame as f64);
        let bins = self.transform.size() / 2;
        self.held.each_ref().map(|samples| self.transform.analyse(samples, frames.clone(), bins))
    }

    /// Decides whether a segment is widened, and which channel leads it. Its frames cover `reach` samples.
    fn judge(&mut self, frames: Range<usize>, reach: usize) {
        let energy = |held: &Vec<f32>| held.iter().take(reach).map(|sample| sample * sample).sum::<f32>();
        let [mid_energy, side_energy] = self.held.each_ref().map(energy);
        if side_energy <= NEARLY_MONO * mid_energy {
            self.is_widened = false;
            return;
        }
        let [mid, side] = &self.spectrograms(frames.step_by(JUDGED_EVERY));
        let mut cancelled = 0.0;
        let mut powers = [0.0; 2];
        Zip::indexed(mid).and(side).for_each(|(bin, _), mid, side| {
            let weight = (bin as f32 * self.bin_width.0 / BASS_BELOW.0).powi(2).min(1.0);
            // The side exceeds the mid only where the channels are over a quarter of a turn apart.
            cancelled += weight * (side.norm_sqr() - mid.norm_sqr()).max(0.0);
            powers[0] += weight * (mid + side).norm_sqr();
            powers[1] += weight * (mid - side).norm_sqr();
        });
        let least_share = if self.is_widened { STILL_WIDENED_SHARE } else { WIDENED_SHARE };
        self.is_widened = cancelled > least_share * f32::midpoint(powers[0], powers[1]);
        let follower = 1 - self.leader;
        if powers[follower] > LEAD_CHANGE_RATIO * powers[self.leader] {
            self.leader = follower;
        }
    }
}

/// A bin's mid and side, once both channels have nearly the leader's phase. Each keeps its magnitude.
fn in_phase(mid: Complex32, side: Complex32, leader: usize) -> [Complex32; 2] {
    let magnitude = |bin: Complex32| bin.norm_sqr().sqrt();
    let channels = [mid + side, mid - side];
    let common = channels[leader] + FOLLOWER_WEIGHT * channels[1 - leader];
    if magnitude(common) == 0.0 {
        return [mid, side];
    }
    let phasor = common / magnitude(common);
    let [left, right] = channels.map(magnitude);
    [phasor * f32::midpoint(left, right), phasor * f32::midpoint(left, -right)]
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;
    use crate::ANALYSIS_RATE;

    const LENGTH: usize = 8 * ANALYSIS_RATE.0 as usize;

    fn sine(hertz: f32, turns: f32) -> Vec<f32> {
        let period = ANALYSIS_RATE.0 as f32 / hertz;
        (0..LENGTH).map(|index| (TAU * ((index as f32 / period).fract() + turns)).sin()).collect()
    }

    fn sum(first: &[f32], second: &[f32], gain: f32) -> Vec<f32> {
        first.iter().zip(second).map(|(first, second)| first + gain * second).collect()
    }

    fn aligned(mid: &[f32], side: &[f32], block: usize) -> [Vec<f32>; 2] {
        let mut aligner = PhaseAligner::new(ANALYSIS_RATE);
        let mut whole = [Vec::new(), Vec::new()];
        for (mid, side) in mid.chunks(block).zip(side.chunks(block)) {
            let [mut mid, mut side] = [mid.to_vec(), side.to_vec()];
            aligner.push(&mut mid, &mut side);
            whole[0].append(&mut mid);
            whole[1].append(&mut side);
        }
        let [mid, side] = &mut whole;
        let [mut last_mid, mut last_side] = [Vec::new(), Vec::new()];
        aligner.finish(&mut last_mid, &mut last_side);
        mid.append(&mut last_mid);
        side.append(&mut last_side);
        whole
    }

    /// The least amplitude of a tone in any tenth of a second, but the first and the last.
    fn least_amplitude(samples: &[f32], hertz: f32) -> f32 {
        let tenth = ANALYSIS_RATE.0 as usize / 10;
        let amplitude = |block: &[f32]| {
            let turns = |index: usize| index as f32 * hertz / ANALYSIS_RATE.0 as f32;
            let terms = block.iter().enumerate().map(|(index, it)| it * Complex32::cis(TAU * turns(index)));
            2.0 * terms.sum::<Complex32>().norm() / tenth as f32
        };
        samples[tenth..LENGTH - tenth].chunks(tenth).map(amplitude).fold(f32::INFINITY, f32::min)
    }

    #[test]
    fn a_tone_in_opposite_phases_is_kept_beside_one_in_the_centre_and_one_at_either_edge() {
        let [left_only, right_only] = [sine(700.0, 0.1), sine(900.0, 0.2)];
        let mid = sum(&sum(&sine(500.0, 0.0), &left_only, 0.5), &right_only, 0.5);
        let side = sum(&sum(&sine(300.0, 0.3), &left_only, 0.5), &right_only, -0.5);
        let [mid, _] = aligned(&mid, &side, LENGTH);
        for (hertz, amplitude) in [(300.0, 1.0), (500.0, 1.0), (700.0, 0.5), (900.0, 0.5)] {
            assert!((least_amplitude(&mid, hertz) - amplitude).abs() < 0.02, "{hertz} Hz");
        }
    }

    #[test]
    fn channels_of_opposite_polarity_give_the_left_from_its_first_sample_to_its_last() {
        let left = sine(300.0, 0.25);
        let [mid, _] = aligned(&vec![0.0; LENGTH], &left, LENGTH);
        assert!(sum(&mid, &left, -1.0).iter().all(|error| error.abs() < 0.01));
    }

    #[test]
    fn a_centred_or_a_panned_sound_is_not_changed() {
        let mid = sine(300.0, 0.0);
        let silence = vec![0.0; LENGTH];
        for side in [sum(&silence, &sine(500.0, 0.0), 0.2), sum(&silence, &mid, -0.5), mid.clone(), silence] {
            assert!(aligned(&mid, &side, 5_000) == [mid.clone(), side]);
        }
    }

    #[test]
    fn the_size_of_the_blocks_does_not_matter() {
        let [mid, side] = [sine(300.0, 0.0), sine(500.0, 0.0)];
        let at_once = aligned(&mid, &side, LENGTH);
        assert_eq!(at_once.each_ref().map(Vec::len), [LENGTH; 2]);
        for block in [1, 777, 50_000] {
            assert!(aligned(&mid, &side, block) == at_once, "{block}");
        }
    }
}
