//! What the network made of a take, kept small enough to hold for hours.

use std::{ops::Range, sync::OnceLock};

use humroll_dsp::{Pitch, SampleRate, Samples, Seconds};

use crate::{
    retuning,
    windows::{frame_at, time_of},
};

/// The piano's keys, from A0.
pub(crate) const KEYS: usize = 88;
const LOWEST_MIDI: f32 = 21.0;

/// The contour has three bins for each key. The middle one is in tune.
pub(crate) const BINS: usize = 3 * KEYS;

/// What the network gives for nothing at all, as it was trained on smoothed labels.
pub(crate) const BASELINE: f32 = 0.1;

/// A contour that is weaker than this gives no pitch.
const LEAST_BEND_STRENGTH: f32 = 0.01;

/// In semitones: short of a half, so that a note's pitch rounds to its own key.
const WIDEST_BEND: f32 = 0.4;

/// One frame of the network's three outputs, in fixed point.
#[derive(Clone, PartialEq)]
pub(crate) struct Frame {
    notes: [u16; KEYS],
    onsets: [u16; KEYS],
    contour: [u8; BINS],
    /// The variance of its samples.
    pub(crate) power: f32,
}

impl Frame {
    pub(crate) fn new(notes: &[f32; KEYS], onsets: &[f32; KEYS], contour: &[f32; BINS], own: &[f32]) -> Self {
        let finely = |share: f32| (share * f32::from(u16::MAX) + 0.5) as u16;
        let mean = own.iter().sum::<f32>() / own.len() as f32;
        Self {
            notes: notes.map(finely),
            onsets: onsets.map(finely),
            contour: contour.map(|share| (share * f32::from(u8::MAX) + 0.5) as u8),
            power: own.iter().map(|sample| (sample - mean).powi(2)).sum::<f32>() / own.len() as f32,
        }
    }

    /// How likely the key is to be sounding.
    pub(crate) fn note(&self, key: usize) -> f32 {
        f32::from(self.notes[key]) / f32::from(u16::MAX)
    }

    /// How likely it is to have just been struck.
    pub(crate) fn onset(&self, key: usize) -> f32 {
        f32::from(self.onsets[key]) / f32::from(u16::MAX)
    }

    /// How likely there is to be a pitch on it, however short.
    pub(crate) fn contour(&self, key: usize) -> f32 {
        self.bin(3 * key).max(self.bin(3 * key + 1)).max(self.bin(3 * key + 2))
    }

    fn bin(&self, bin: usize) -> f32 {
        f32::from(self.contour[bin]) / f32::from(u8::MAX)
    }

    /// The semitones by which the contour lies above the key, and how strong it is there.
    fn bend(&self, key: usize) -> (f32, f32) {
        let middle = 3 * key + 1;
        let mut moment = 0.0;
        let mut total = 0.0;
        for bin in middle.saturating_sub(2)..(middle + 3).min(BINS) {
            let weight = (self.bin(bin) - BASELINE).max(0.0).powi(2);
            moment += weight * (bin as f32 - middle as f32) / 3.0;
            total += weight;
        }
        (moment / total.max(1e-6), total)
    }
}

/// A place where a note may start, with the probability that one does.
#[derive(Clone, Copy)]
pub(crate) struct ScoredOnset {
    pub(crate) frame: usize,
    pub(crate) key: usize,
    pub(crate) probability: f32,
}

/// For each frame of a take and each key, how likely it is that a note starts and that one sounds.
pub struct Activations {
    pub(crate) frames: Vec<Frame>,
    /// At which the take was read.
    rate: SampleRate,
    pub(crate) duration: Seconds,
    /// Kept from the first decoding, as no setting changes them.
    pub(crate) scored: OnceLock<Vec<ScoredOnset>>,
}

impl Activations {
    pub(crate) fn new(mut frames: Vec<Frame>, rate: SampleRate, length: Samples) -> Self {
        let duration = rate.seconds(length);
        frames.truncate(frame_at(duration, rate));
        Self { frames, rate, duration, scored: OnceLock::new() }
    }

    pub(crate) fn time_of(&self, frame: usize) -> Seconds {
        time_of(frame, self.rate)
    }

    /// The measured pitch at `time` of a note near `pitch`, where there is one.
    pub fn pitch_near(&self, pitch: Pitch, time: Seconds) -> Option<Pitch> {
        let key = ((pitch.0 - LOWEST_MIDI).round() as usize).min(KEYS - 1);
        let (bend, strength) = self.frames.get(frame_at(time, self.rate))?.bend(key);
        (strength > LEAST_BEND_STRENGTH)
            .then(|| Pitch(pitch_of(key).0 + retuning::semitones_at(self.rate) + bend))
    }

    /// The power of the loudest frame, which is never 0.
    pub(crate) fn loudest(&self) -> f32 {
        self.frames.iter().map(|frame| frame.power).fold(1e-12, f32::max)
    }

    /// The pitch of a note on `key`.
    pub(crate) fn mean_pitch(&self, key: usize, frames: Range<usize>) -> Pitch {
        let bends = self.frames[frames].iter().map(|frame| frame.bend(key));
        let (sum, total) = bends.fold((0.0, 1e-6), |(sum, total), (bend, it)| (sum + bend * it, total + it));
        let above_key = retuning::semitones_at(self.rate) + sum / total;
        Pitch(pitch_of(key).0 + above_key.clamp(-WIDEST_BEND, WIDEST_BEND))
    }
}

pub(crate) fn pitch_of(key: usize) -> Pitch {
    Pitch(LOWEST_MIDI + key as f32)
}
