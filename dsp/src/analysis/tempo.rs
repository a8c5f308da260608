//! The tempo, from the autocorrelation of the onset strength, and the beats, by dynamic programming (Ellis, 2007).

use super::onsets::{Onset, PERIOD, time_of};
use crate::Seconds;

const SLOWEST_BPM: f64 = 60.0;
const FASTEST_BPM: f64 = 200.0;

/// Between a tempo and its half or double, the one nearer to this wins.
const USUAL_BPM: f64 = 120.0;

/// Music repeats after these numbers of beats, with these weights. A dotted rhythm alone repeats after
/// three quarters or one and a half, but those do not go on to the bar.
const REPEATS: [(f64, f32); 6] = [(0.25, 0.25), (0.5, 0.5), (1.0, 1.0), (2.0, 1.0), (4.0, 1.5), (8.0, 1.0)];

/// Below this weighted correlation there is no pulse.
const LEAST_CORRELATION: f32 = 0.05;
const FEWEST_ONSETS: usize = 4;

/// The ratio of each tempo that is tried to the one before: 0.02 BPM at 100.
const TEMPO_STEP: f64 = 1.0002;

/// A beat is from this share of the usual length up to that.
const SHORTEST_BEAT: f32 = 0.8;
const LONGEST_BEAT: f32 = 1.25;

/// The cost of a beat for each squared logarithm of its ratio to the usual length.
const TIGHTNESS: f32 = 400.0;

pub(super) fn find(strengths: &[f32], onsets: &[Onset]) -> Option<(Seconds, Vec<Seconds>)> {
    let first = onsets.first()?.time;
    let last = onsets.get(FEWEST_ONSETS - 1..)?.last()?.time;
    // The root, so that the quiet hits count too, and a blur of a few frames, for a human's timing.
    let roots: Vec<f32> =
        [0.0; 2].into_iter().chain(strengths.iter().map(|it| it.sqrt())).chain([0.0; 2]).collect();
    let mut accents: Vec<f32> =
        roots.windows(5).map(|it| it[0] + it[4] + 2.0 * (it[1] + it[2] + it[3])).collect();
    let mean = accents.iter().sum::<f32>() / accents.len() as f32;
    accents.iter_mut().for_each(|accent| *accent -= mean);
    let deviation = (dot(&accents, &accents) / accents.len() as f32).sqrt();
    accents.iter_mut().for_each(|accent| *accent /= deviation);

    let period = period(&accents)?;
    let margin = PERIOD * period / 4.0;
    let beats = beats(&accents, period as f32).into_iter().map(time_of);
    Some((PERIOD * period, beats.filter(|&beat| first - margin < beat && beat < last + margin).collect()))
}

/// In frames.
fn period(accents: &[f32]) -> Option<f64> {
    let frames_of = |bpm: f64| 60.0 / bpm / PERIOD.0;
    let (most_beats, _) = REPEATS[REPEATS.len() - 1];
    let lags = (0..(most_beats * frames_of(SLOWEST_BPM)) as usize + 2).take(accents.len());
    let correlations: Vec<f32> =
        lags.map(|lag| dot(accents, &accents[lag..]) / accents.len() as f32).collect();
    let at = |lag: f64| match correlations.get(lag as usize..) {
        Some([below, above, ..]) => below + (above - below) * lag.fract() as f32,
        _ => 0.0,
    };
    let total_weight: f32 = REPEATS.iter().map(|(_, weight)| weight).sum();
    let score = |bpm: f64| {
        let repeating: f32 = REPEATS.iter().map(|(beats, weight)| weight * at(beats * frames_of(bpm))).sum();
        repeating / total_weight * (-0.5 * (bpm / USUAL_BPM).log2().powi(2)).exp() as f32
    };
    let tempos = std::iter::successors(Some(SLOWEST_BPM), |bpm| Some(bpm * TEMPO_STEP));
    let scored = tempos.take_while(|&bpm| bpm <= FASTEST_BPM).map(|bpm| (score(bpm), frames_of(bpm)));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 >= LEAST_CORRELATION).map(|best| best.1)
}

/// The frames, about `period` apart, that gather the most accent.
fn beats(accents: &[f32], period: f32) -> Vec<usize> {
    let lengths = (SHORTEST_BEAT * period) as usize..=(LONGEST_BEAT * period) as usize;
    let costs: Vec<_> = lengths.map(|it| (it, TIGHTNESS * (it as f32 / period).ln().powi(2))).collect();
    // For each frame, the most that beats ending there gather, and the length of the last.
    let mut best: Vec<(f32, Option<usize>)> = Vec::with_capacity(accents.len());
    for (frame, accent) in accents.iter().enumerate() {
        let reachable = costs.iter().filter(|&&(length, _)| length <= frame);
        let ways = reachable.map(|&(length, cost)| (best[frame - length].0 - cost, Some(length)));
        let opening = (frame as f32 <= period).then_some((0.0, None));
        let (gathered, length) = ways.chain(opening).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        best.push((gathered + accent, length));
    }
    let closing = best.len().saturating_sub(period as usize)..best.len();
    let last = closing.max_by(|&a, &b| best[a].0.total_cmp(&best[b].0));
    let mut beats: Vec<usize> = std::iter::successors(last, |&frame| Some(frame - best[frame].1?)).collect();
    beats.reverse();
    beats
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    let shared = a.len().min(b.len());
    ndarray::aview1(&a[..shared]).dot(&ndarray::aview1(&b[..shared]))
}
