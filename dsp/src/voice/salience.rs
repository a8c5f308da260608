//! The pitches that a frame may hold: pYIN's likeliest, and the peaks of a sum over harmonics.

use std::sync::LazyLock;

use arrayvec::ArrayVec;

use super::spectrum::{BIN_HZ, BINS, Bins, Spectrum, nearest_bin};
use crate::inference::larger;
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

/// The weight of each multiple of half the fundamental.
static WEIGHTS: LazyLock<[f32; 2 * HARMONICS]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let sign = if index.is_multiple_of(2) { -BETWEEN_WEIGHT } else { 1.0 };
        sign * HARMONIC_DECAY.powi(index as i32 / 2 + 1)
    })
});

/// For each step, the bins of those multiples. Those of a harmonic beyond the spectrum are both [`BINS`].
static HALF_HARMONICS: LazyLock<[[u16; 2 * HARMONICS]; STEPS]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        let fundamental = fundamental(step as f32);
        let bin = |halves: usize| nearest_bin(0.5 * halves as f32 * fundamental);
        let is_inside = |halves: usize| bin(halves.next_multiple_of(2)) < BINS;
        std::array::from_fn(|index| if is_inside(index + 1) { bin(index + 1) } else { BINS } as u16)
    })
});

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) pitch: Pitch,
    /// The same, as a fractional bin.
    pub(super) fundamental: f32,
    pub(super) salience: f32,
}

/// The most salient first. If `pyin` is not among them, it takes the last place.
pub(super) fn candidates(
    spectrum: &Spectrum,
    whitened: &Bins,
    pyin: Option<Pitch>,
) -> [Candidate; MAX_CANDIDATES] {
    // Padded to a power of two, so that no index needs to be checked.
    const PADDED: usize = BINS.next_power_of_two();
    let mut padded = [0.0; PADDED];
    padded[..BINS].copy_from_slice(whitened);
    let weights = &*WEIGHTS;
    let mut salience = [0.0; STEPS];
    for (salience, bins) in salience.iter_mut().zip(HALF_HARMONICS.iter()) {
        let mut sums = [0.0; 4];
        for (bins, weights) in bins.as_chunks::<4>().0.iter().zip(weights.as_chunks::<4>().0) {
            sums = std::array::from_fn(|lane| {
                sums[lane] + weights[lane] * padded[usize::from(bins[lane]) % PADDED]
            });
        }
        *salience = sums.iter().sum();
    }

    let is_peak = |&step: &usize| {
        step == 0 || step == STEPS - 1 || salience[step] >= larger(salience[step - 1], salience[step + 1])
    };
    let mut peaks: ArrayVec<(usize, f32), STEPS> =
        (0..STEPS).filter(is_peak).map(|step| (step, salience[step])).collect();
    let reach = (SAME_PITCH * STEPS_PER_SEMITONE) as usize;
    let mut steps = [(); MAX_CANDIDATES].map(|()| {
        let (best, _) = peaks.iter().fold((0, f32::MIN), |best, &it| if it.1 > best.1 { it } else { best });
        peaks.retain(|(step, _)| step.abs_diff(best) > reach);
        best as f32
    });
    if let Some(step) = pyin.map(|pitch| (pitch.0 - LOWEST.0) * STEPS_PER_SEMITONE)
        && (0.0..STEPS as f32).contains(&step)
        && steps.iter().all(|other| (other - step).abs() > SAME_PITCH * STEPS_PER_SEMITONE)
    {
        steps[MAX_CANDIDATES - 1] = step;
    }

    steps.map(|step| {
        let fundamental = refined(spectrum, whitened, fundamental(step));
        let pitch = Hertz(fundamental * BIN_HZ).into();
        Candidate { pitch, fundamental, salience: salience[step as usize].max(0.0) }
    })
}

/// As a fractional bin.
fn fundamental(step: f32) -> f32 {
    Hertz::from(Pitch(LOWEST.0 + step / STEPS_PER_SEMITONE)).0 / BIN_HZ
}

/// The fundamental that best fits the peaks near its harmonics, by weighted least squares.
fn refined(spectrum: &Spectrum, whitened: &Bins, rough: f32) -> f32 {
    let mut weighted_sum = 0.0;
    let mut weights = 0.0;
    for number in (1..=HARMONICS).map(|number| number as f32) {
        let expected = number * rough;
        let Some(peak) = spectrum.peak_near(expected) else { continue };
        if (peak - expected).abs() < PEAK_TOLERANCE {
            let weight = number * whitened[nearest_bin(peak)].powi(2);
            weighted_sum += weight * peak;
            weights += weight * number;
        }
    }
    if weights > 0.0 { weighted_sum / weights } else { rough }
}
