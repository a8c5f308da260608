//! Puts the low notes that [`bass`](super::bass) has found into pYIN's curve.

use std::ops::Range;

use super::bass::{BassFrame, BassTracker, STRIDE};
use super::frame_analyzer::Timbre;
use super::mel::Power;
use crate::{Frame, Pitch};

/// In the bass tracker's frames: a shorter run is chance.
const SHORTEST_RUN: usize = 3;

/// In semitones. A slide moves less than this from one of its frames to the next.
const LEAP: f32 = 2.5;

/// A run must come within this of the take's loud level. Fainter ones are mains hum or rumble.
const FAINTEST_DB: f32 = -12.0;

/// The take's loud level is that of its frame of this rank, so that a knock does not set it.
const LOUD_RANK: usize = 20;

/// In frames. An 808 drops to its pitch within about a tenth of a second, and the window adds half its length.
const LONGEST_ATTACK: usize = 16;

/// So many frames before a drop have no pitch, as before a higher 808's. They are what parts a repeated note.
const GAP: usize = 2;

/// In frames: half the window, which is how much sooner than its note a run ends.
const RELEASE: usize = 5;

/// A note has ended when it has fallen by this much from the end of its run.
const RELEASE_FALL_DB: f32 = 8.0;

/// The frames of a period at the lowest pitch. Levels ripple within one, as if notes were starting.
const PERIOD_FRAMES: usize = 4;

/// In semitones. Where pYIN agrees to within this, its own curve is the finer one.
const SAME_PITCH: f32 = 1.0;

/// A voice is mostly above this, and has fewer low frames than this share of those in which pYIN finds a pitch.
const LOWEST_USUAL_VOICE: Pitch = Pitch(40.5);
const MOST_LOW_IN_A_VOICE: f32 = 0.15;

impl BassTracker {
    /// `frames` and `timbres` start with the take's frame `first`.
    pub(crate) fn apply(&self, first: usize, frames: &mut [Frame], timbres: &mut [Timbre]) {
        let found = &self.frames[self.frames.partition_point(|it| it.index < first)..];
        let found = &found[..found.partition_point(|it| it.index < first + frames.len())];
        if found.len() < SHORTEST_RUN {
            return;
        }
        let faintest_dbfs = loud_dbfs(timbres) + FAINTEST_DB;
        let is_joined = |a: &BassFrame, b: &BassFrame| {
            b.index - a.index == STRIDE && (a.pitch.0 - b.pitch.0).abs() < LEAP
        };
        let is_note = |run: &&[BassFrame]| {
            run.len() >= SHORTEST_RUN && run.iter().any(|it| it.power.decibels() > faintest_dbfs)
        };
        let pyin_agrees = |it: &BassFrame| {
            frames[it.index - first].pitch.is_some_and(|pitch| (pitch.0 - it.pitch.0).abs() < SAME_PITCH)
        };
        let runs: Vec<&[BassFrame]> =
            found.chunk_by(is_joined).filter(is_note).filter(|run| !run.iter().all(pyin_agrees)).collect();

        if is_voice(frames, STRIDE * runs.iter().map(|run| run.len()).sum::<usize>()) {
            return;
        }

        let mut spans: Vec<Range<usize>> = Vec::new();
        let mut free_from = 0;
        for run in &runs {
            let steady = run[0].index - first..run[run.len() - 1].index - first + 1;
            let start = attack(frames, free_from..steady.start);
            if let Some(before) = spans.last_mut() {
                before.end = before.end.min(start);
            }
            free_from = steady.end;
            spans.push(start..release(frames, steady.end));
        }
        for (run, span) in runs.into_iter().zip(spans) {
            // Before a run there is no pitch to go by, and one from the middle of a drop would pass for a note.
            let (drop, run) = run.split_at(end_of_drop(run));
            if !drop.is_empty() {
                for index in span.start.saturating_sub(GAP)..span.start {
                    frames[index].pitch = None;
                    timbres[index].aperiodicity = 1.0;
                }
            }
            for index in span.clone() {
                let nearest = run[((first + index).saturating_sub(run[0].index) / STRIDE).min(run.len() - 1)];
                let agreeing =
                    frames[index].pitch.filter(|pitch| (pitch.0 - nearest.pitch.0).abs() < SAME_PITCH);
                frames[index].pitch = agreeing.or(Some(nearest.pitch));
                timbres[index].aperiodicity = nearest.aperiodicity;
            }
            remove_ripple(&mut frames[span.clone()], &mut timbres[span]);
        }
    }
}

/// Whether the take is a higher voice's, whose few `low_frames` are creaks and breath on the microphone.
fn is_voice(frames: &[Frame], low_frames: usize) -> bool {
    let pitches = || frames.iter().filter_map(|frame| frame.pitch);
    let pitched = pitches().count();
    let is_high = 2 * pitches().filter(|&pitch| pitch > LOWEST_USUAL_VOICE).count() > pitched;
    is_high && (low_frames as f32) < MOST_LOW_IN_A_VOICE * pitched as f32
}

fn loud_dbfs(timbres: &[Timbre]) -> f32 {
    let mut powers: Vec<Power> = timbres.iter().map(|timbre| timbre.power).collect();
    powers.select_nth_unstable_by(LOUD_RANK.min(timbres.len() / 2), |a, b| b.cmp(a)).1.decibels()
}

/// The frame, shortly before a run, at which the level rises most. If it never does, the note is slurred.
fn attack(frames: &[Frame], before_run: Range<usize>) -> usize {
    /// Of the amplitude.
    const LEAST_RISE: f32 = 1.15;
    let rise = |index: usize| {
        let earlier = envelope(&frames[index.saturating_sub(PERIOD_FRAMES)..index]);
        frames[index].peak / (earlier + f32::MIN_POSITIVE)
    };
    let nearby = before_run.start.max(before_run.end.saturating_sub(LONGEST_ATTACK))..=before_run.end;
    let steepest = nearby.max_by(|&a, &b| rise(a).total_cmp(&rise(b)));
    let slurred = before_run.start.midpoint(before_run.end).max(before_run.end.saturating_sub(RELEASE));
    steepest.filter(|&index| rise(index) > LEAST_RISE).unwrap_or(slurred)
}

/// The frame of `run` at which its opening drop has landed. It is 0 if there is none, or if it falls on as a slide does.
fn end_of_drop(run: &[BassFrame]) -> usize {
    /// In semitones from one frame to the next.
    const LEAST_FALL: f32 = 0.1;
    let has_landed = |pair: &[BassFrame]| pair[0].pitch.0 - pair[1].pitch.0 < LEAST_FALL;
    run.windows(2).take(LONGEST_ATTACK / STRIDE).position(has_landed).unwrap_or(0)
}

/// The end of the note whose run ends here.
fn release(frames: &[Frame], run_end: usize) -> usize {
    let faintest = envelope(&frames[run_end.saturating_sub(PERIOD_FRAMES)..run_end])
        * 10.0_f32.powf(-RELEASE_FALL_DB / 20.0);
    let tail = &frames[run_end..frames.len().min(run_end + RELEASE)];
    run_end + tail.iter().rposition(|frame| frame.peak > faintest).map_or(0, |last| last + 1)
}

fn envelope(frames: &[Frame]) -> f32 {
    frames.iter().map(|frame| frame.peak).fold(0.0, f32::max)
}

/// Gives each frame of a note the levels of a whole period from there on.
fn remove_ripple(frames: &mut [Frame], timbres: &mut [Timbre]) {
    for index in 0..frames.len() {
        let period = index..frames.len().min(index + PERIOD_FRAMES);
        let mean = |power: &dyn Fn(&Timbre) -> Power| {
            let sum: f32 = timbres[period.clone()].iter().map(|it| power(it).mean_square()).sum();
            Power::new(sum / period.len() as f32)
        };
        let bands = std::array::from_fn(|band| mean(&|it| it.bands[band]));
        timbres[index] = Timbre { bands, power: mean(&|it| it.power), ..timbres[index] };
        frames[index].peak = envelope(&frames[period]);
    }
}
