//! What the networks read of a candidate. All of it is relative to the candidate's own level.
//!
//! An edge is a frame, counted from the candidate's first. The frames between two edges are averaged.

use super::filterbank::BANDS;
use super::spectrogram::{ATTACK_FRAMES, FrameIndex, GROUPS, SILENCE, Spectrogram, decibels, grouped, power};

/// The frames of a hit that are ever looked at.
pub(super) const BODY_FRAMES: i64 = 150;

const ATTACK_EDGES: [i64; 3] = [-1, 4, ATTACK_FRAMES];
const BODY_EDGES: [i64; 8] = [-1, 4, ATTACK_FRAMES, 20, 32, 50, 90, BODY_FRAMES];
/// A timbre is relative to no more than these first frames, which the next hit never cuts short.
const REFERENCE_FRAMES: i64 = 24;
/// So many last frames stand in for those that the next hit hides, so that the tempo changes little.
const LAST_FRAMES: i64 = 5;
const CONTEXT_EDGES: [i64; 15] = [-150, -100, -64, -40, -24, -14, -8, -4, -2, 0, 2, 4, 6, 8, ATTACK_FRAMES];
/// Here the largest flux is taken, and not the mean.
const FLUX_EDGES: [i64; 14] = [-100, -80, -64, -50, -40, -32, -24, -16, -10, -5, 0, 1, 5, 8];

/// A timbre's bands count as no quieter than this share of their mean, which keeps a room's noise out of it.
const TIMBRE_FLOOR: f32 = 0.003;
/// The context is clamped to this many decibels either way.
const CONTEXT_RANGE: f32 = 50.0;
/// These many decibels are a unit of the onset's features, so that those are about 1 in size.
const LEVEL_UNIT: f32 = 20.0;
const FLUX_UNIT: f32 = 10.0;

/// The size of the spectrum of a hit's first 20 ms, which decides its row.
pub const ATTACK_FEATURES: usize = (ATTACK_EDGES.len() - 1) * BANDS;
/// The size of the spectrum of a hit's first 300 ms, from which later hits learn.
pub const BODY_FEATURES: usize = (BODY_EDGES.len() - 1) * BANDS;
/// The size of what tells whether a candidate is a hit.
pub const ONSET_FEATURES: usize =
    ATTACK_FEATURES + (CONTEXT_EDGES.len() - 1) * GROUPS + (FLUX_EDGES.len() - 1) + 1;

/// Of the attack that begins at `start`, in decibels.
pub(super) fn level(spectrogram: &Spectrogram, start: FrameIndex) -> f32 {
    decibels(power(&spectrogram.mean(start..start + ATTACK_FRAMES)))
}

pub(super) fn attack(spectrogram: &Spectrogram, start: FrameIndex) -> [f32; ATTACK_FEATURES] {
    spectra(spectrogram, start, start + ATTACK_FRAMES, &ATTACK_EDGES)
}

/// Frames from `end` on are not read: they belong to the next hit.
pub(super) fn body(spectrogram: &Spectrogram, start: FrameIndex, end: FrameIndex) -> [f32; BODY_FEATURES] {
    spectra(spectrogram, start, end.min(start + BODY_FRAMES), &BODY_EDGES)
}

/// The natural logarithm of each band's power between each two `edges`.
fn spectra<const SIZE: usize>(
    spectrogram: &Spectrogram,
    start: FrameIndex,
    end: FrameIndex,
    edges: &[i64],
) -> [f32; SIZE] {
    let reference = power(&spectrogram.mean(start + edges[0]..end.min(start + REFERENCE_FRAMES))) + SILENCE;
    let spectrum =
        |pair: &[i64]| spectrogram.mean((start + pair[0]).min(end - LAST_FRAMES)..end.min(start + pair[1]));
    filled(edges.windows(2).flat_map(spectrum).map(|band| (band / reference + TIMBRE_FLOOR).ln()))
}

/// To be read as soon as the candidate is found.
pub(super) fn onset(spectrogram: &Spectrogram, start: FrameIndex) -> [f32; ONSET_FEATURES] {
    let level = level(spectrogram, start);
    let relative = |power: f32| (decibels(power) - level).clamp(-CONTEXT_RANGE, CONTEXT_RANGE) / LEVEL_UNIT;
    let frames = |pair: &[i64]| start + pair[0]..start + pair[1];
    let largest_flux = |pair: &[i64]| frames(pair).map(|frame| spectrogram.flux(frame)).fold(0.0, f32::max);

    let attack = attack(spectrogram, start).map(|logarithm| decibels(logarithm.exp()) / LEVEL_UNIT);
    let context =
        CONTEXT_EDGES.windows(2).flat_map(|pair| grouped(&spectrogram.mean(frames(pair)))).map(relative);
    let fluxes = FLUX_EDGES.windows(2).map(|pair| largest_flux(pair) / FLUX_UNIT);
    filled(attack.into_iter().chain(context).chain(fluxes).chain([relative(spectrogram.recent_peak())]))
}

fn filled<const SIZE: usize>(mut values: impl Iterator<Item = f32>) -> [f32; SIZE] {
    std::array::from_fn(|_| values.next().expect("the sizes follow from the edges"))
}
