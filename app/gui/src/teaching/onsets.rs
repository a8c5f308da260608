//! A rough count of hits from the levels of a recording that is still going on. The engine needs the whole of it.

use humroll_dsp::Frame;

/// A hit's peak is this many times the level just before it.
const LEAST_RISE: f32 = 2.5;
/// In frames: how long a hit may take to rise, and how much before that it is compared with.
const ATTACK_FRAMES: usize = 3;
const COMPARED_FRAMES: usize = 3;
/// In frames. A rise sooner than this after a hit is its vowel.
const SHORTEST_GAP: usize = 15;
/// What is quieter than this share of the loudest hit is a breath.
const LEAST_SHARE_OF_LOUDEST: f32 = 0.1;
const LEAST_OVER_NOISE: f32 = 4.0;
/// About -50 dBFS.
const LEAST_PEAK: f32 = 0.003;

/// The frames, from `start` on, at which a hit begins.
pub(super) fn onsets(frames: &[Frame], start: usize) -> Vec<usize> {
    let loudest = |frames: &[Frame]| frames.iter().map(|frame| frame.peak).fold(0.0, f32::max);
    let least = (LEAST_SHARE_OF_LOUDEST * loudest(frames.get(start..).unwrap_or_default()))
        .max(LEAST_OVER_NOISE * noise_floor(frames))
        .max(LEAST_PEAK);
    let mut onsets: Vec<usize> = Vec::new();
    for (index, frame) in frames.iter().enumerate().skip(start.max(ATTACK_FRAMES + COMPARED_FRAMES)) {
        let before = loudest(&frames[index - ATTACK_FRAMES - COMPARED_FRAMES..index - ATTACK_FRAMES]);
        let is_apart = onsets.last().is_none_or(|last| index - last >= SHORTEST_GAP);
        if is_apart && frame.peak >= least.max(LEAST_RISE * before) {
            onsets.push(index);
        }
    }
    onsets
}

/// The level that a tenth of the frames are under.
fn noise_floor(frames: &[Frame]) -> f32 {
    let mut peaks = Vec::from_iter(frames.iter().map(|frame| frame.peak));
    if peaks.is_empty() { 0.0 } else { *peaks.select_nth_unstable_by(frames.len() / 10, f32::total_cmp).1 }
}
