//! The pitches that a frame may hold: pYIN's likeliest, and the peaks of a sum over harmonics.

use std::sync::LazyLock;

use super::spectrum::{BIN_HZ, BINS, Spectrum, nearest_bin};
use crate::pitch::MAX_CANDIDATES;
use crate::{Hertz, Pitch};

/// The grid runs from a bass's lowest note, 65 Hz, to a whistle's 2.6 kHz.
const LOWEST: Pitch = Pitch(36.0);
const STEPS_PER_SEMITONE: f32 = 4.0;
const STEPS: usize = 256;

const HARMONICS: usize = 12;

/// Each harmonic counts this much of the one below.
const HARMONIC_DECAY: f32 = 0.8;

/// What lies halfway between harmonics counts against a pitch by this much, since it speaks for the octave below.
const BETWEEN_WEIGHT: f32 = 0.5;

/// In semitones. Nearer than this, two candidates are one.
const SAME_PITCH: f32 = 0.6;

/// A peak sharpens a candidate's pitch if it lies within this many bins of one of its harmonics.
const PEAK_TOLERANCE: f32 = 1.5;

/// For each multiple of half the fundamental: its weight, and its bin at each step that keeps it in the spectrum.
static HALF_HARMONICS: LazyLock<Vec<(f32, Vec<u16>)>> = LazyLock::new(|| {
    let half_harmonic = |halves: usize| {
        let sign = if halves.is_multiple_of(2) { 1.0 } else { -BETWEEN_WEIGHT };
        let bin = |step: usize, halves: usize| nearest_bin(0.5 * halves as f32 * fundamental(step as f32));
        let steps = (0..STEPS).take_while(|&step| bin(step, halves.next_multiple_of(2)) < BINS);
        let bins = steps.map(|step| bin(step, halves) as u16).collect();
        (sign * HARMONIC_DECAY.powi(halves.div_ceil(2) as i32), bins)
    };
    (1..=2 * HARMONICS).map(half_harmonic).collect()
});

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) pitch: Pitch,
    /// The same, as a fractional bin.
    pub(super) fundamental: f32,
    pub(super) salience: f32,
}

/// The most salient first. If `pyin` is not among them, it takes the last place.
pub(super) fn candidates(spectrum: &Spectrum, pyin: Option<Pitch>) -> [Candidate; MAX_CANDIDATES] {
    let mut salience = [0.0; STEPS];
    for (weight, bins) in HALF_HARMONICS.iter() {
        for (sum, &bin) in salience.iter_mut().zip(bins) {
            *sum += weight * spectrum.whitened[usize::from(bin)];
        }
    }

    let mut unclaimed = salience;
    for step in 1..STEPS - 1 {
        if salience[step] < salience[step - 1].max(salience[step + 1]) {
            unclaimed[step] = f32::MIN;
        }
    }
    let reach = (SAME_PITCH * STEPS_PER_SEMITONE) as usize;
    let mut steps = [(); MAX_CANDIDATES].map(|()| {
        let best = (0..STEPS).fold(0, |best, it| if unclaimed[it] > unclaimed[best] { it } else { best });
        unclaimed[best.saturating_sub(reach)..STEPS.min(best + reach + 1)].fill(f32::MIN);
        best as f32
    });
    if let Some(step) = pyin.map(|pitch| (pitch.0 - LOWEST.0) * STEPS_PER_SEMITONE)
        && (0.0..STEPS as f32).contains(&step)
        && steps.iter().all(|other| (other - step).abs() > SAME_PITCH * STEPS_PER_SEMITONE)
    {
        steps[MAX_CANDIDATES - 1] = step;
    }

    steps.map(|step| {
        let fundamental = refined(spectrum, fundamental(step));
        let pitch = Hertz(fundamental * BIN_HZ).into();
        Candidate { pitch, fundamental, salience: salience[step as usize].max(0.0) }
    })
}

/// As a fractional bin.
fn fundamental(step: f32) -> f32 {
    Hertz::from(Pitch(LOWEST.0 + step / STEPS_PER_SEMITONE)).0 / BIN_HZ
}

/// The fundamental that best fits the peaks near its harmonics, by weighted least squares.
fn refined(spectrum: &Spectrum, rough: f32) -> f32 {
    let mut weighted_sum = 0.0;
    let mut weights = 0.0;
    for number in (1..=HARMONICS).map(|number| number as f32) {
        let expected = number * rough;
        let Some(peak) = spectrum.peak_near(expected) else { continue };
        if (peak - expected).abs() < PEAK_TOLERANCE {
            let weight = number * spectrum.whitened[nearest_bin(peak)].powi(2);
            weighted_sum += weight * peak;
            weights += weight * number;
        }
    }
    if weights > 0.0 { weighted_sum / weights } else { rough }
}
