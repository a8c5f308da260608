//! Forced alignment: where each note of a known tune starts, in a recording that has no labelled times.
//!
//! Dynamic programming gives the tune's notes, in order, to the peaks of a network's onset probability. So a faint
//! peak that the tune needs becomes an onset, and a clearer one that it has no note for does not. Costs are negative
//! logarithms of probability.

use humroll_dsp::training::OnsetCandidate;
use humroll_dsp::{FRAME_PERIOD, Frame, Pitch, Seconds};

/// The cost of a note that the singer leaves out, which is that of an onset whose probability is 4 %.
const OMISSION: f32 = 3.2;

/// A peak with a logit above this is a note that the singer has added, if the tune has none for it.
const SURE_LOGIT: f32 = 1.2;

/// The cost of a frame for each semitone that it is off its note, up to the second.
const PITCH_ERROR: f32 = 0.05;
const MOST_SEMITONES: f32 = 2.0;

/// The transpositions that are tried, in semitones from the one that makes the two medians equal.
const SHIFTS: [f32; 13] = [-3.0, -2.5, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0];

/// A note can start only where most of so many frames have a pitch.
const OPENING_FRAMES: usize = 8;

/// The cheapest way to have started some number of the tune's notes.
struct Path {
    cost: f32,
    onsets: Vec<usize>,
}

/// The times at which notes start, in a take of `tune` with this `curve` and these `peaks`.
pub(super) fn onsets(tune: &[i32], curve: &[Frame], peaks: &[OnsetCandidate]) -> Vec<Seconds> {
    let opens = |peak: &&OnsetCandidate| {
        let pitched = curve[peak.frame..].iter().take(OPENING_FRAMES).filter(|it| it.pitch.is_some());
        2 * pitched.count() > OPENING_FRAMES
    };
    let peaks = Vec::from_iter(peaks.iter().filter(opens));
    let sung = median(curve.iter().filter_map(|frame| frame.pitch).map(|pitch| pitch.0));
    let written = median(tune.iter().map(|&note| note as f32));
    let paths = SHIFTS.map(|shift| {
        let tune = Vec::from_iter(tune.iter().map(|&note| Pitch(note as f32 + sung - written + shift)));
        cheapest_path(&tune, curve, &peaks)
    });
    cheapest(paths).onsets.into_iter().map(|frame| FRAME_PERIOD * frame as f64).collect()
}

fn cheapest_path(tune: &[Pitch], curve: &[Frame], peaks: &[&OnsetCandidate]) -> Path {
    let omitting = |notes: usize| Path { cost: OMISSION * notes as f32, onsets: Vec::new() };
    let mut paths = Vec::from_iter((0..=tune.len()).map(omitting));
    for (index, peak) in peaks.iter().enumerate() {
        let frames = &curve[peak.frame..peaks.get(index + 1).map_or(curve.len(), |next| next.frame)];
        let mut next: Vec<Path> = Vec::with_capacity(paths.len());
        for (started, path) in paths.iter().enumerate() {
            let note = started.checked_sub(1).map(|last| tune[last]);
            let error = pitch_error(frames, note);
            let mut ways = vec![path.through(peak, softplus(peak.logit) + error, peak.logit > SURE_LOGIT)];
            if let Some(before) = started.checked_sub(1) {
                ways.push(paths[before].through(peak, softplus(-peak.logit) + error, true));
                ways.push(next[before].through(peak, OMISSION, false));
            }
            next.push(cheapest(ways));
        }
        paths = next;
    }
    paths.swap_remove(tune.len())
}

impl Path {
    fn through(&self, peak: &OnsetCandidate, cost: f32, is_onset: bool) -> Self {
        let onsets = self.onsets.iter().copied().chain(is_onset.then_some(peak.frame)).collect();
        Self { cost: self.cost + cost, onsets }
    }
}

/// Before the first note, every pitch is as wrong as can be.
fn pitch_error(frames: &[Frame], note: Option<Pitch>) -> f32 {
    let semitones = |sung: Pitch| note.map_or(MOST_SEMITONES, |it| (sung.0 - it.0).abs().min(MOST_SEMITONES));
    PITCH_ERROR * frames.iter().filter_map(|frame| frame.pitch).map(semitones).sum::<f32>()
}

/// The negative logarithm of the probability that what has this logit does not happen.
fn softplus(logit: f32) -> f32 {
    logit.exp().ln_1p()
}

fn cheapest(paths: impl IntoIterator<Item = Path>) -> Path {
    paths.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("there is always a path")
}

/// The median, or 0 of no values.
fn median(values: impl Iterator<Item = f32>) -> f32 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The frames of the onsets, where each of the `sung` pitches lasts 40 frames.
    fn aligned(tune: &[i32], sung: &[f32], peaks: &[(usize, f32)]) -> Vec<usize> {
        let curve =
            Vec::from_iter(sung.iter().flat_map(|&it| [Frame { pitch: Some(Pitch(it)), peak: 0.1 }; 40]));
        let peaks = Vec::from_iter(peaks.iter().map(|&(frame, logit)| OnsetCandidate { frame, logit }));
        onsets(tune, &curve, &peaks).iter().map(|it| (it.0 / FRAME_PERIOD.0).round() as usize).collect()
    }

    #[test]
    fn the_tune_decides_which_unsure_peaks_are_onsets_in_any_key() {
        let peaks = [(0, 2.0), (40, -1.0), (80, 2.0), (100, 0.5), (120, 2.0)];
        assert_eq!(aligned(&[60, 60, 64, 67], &[50.3, 50.3, 54.1, 57.4], &peaks), [0, 40, 80, 120]);
        assert_eq!(aligned(&[60, 64, 64, 67], &[50.3, 50.3, 54.1, 57.4], &peaks), [0, 80, 100, 120]);
    }

    #[test]
    fn a_singer_may_leave_a_note_out_or_clearly_add_one() {
        let peaks = [(0, 2.0), (20, -4.4), (40, 2.0), (80, 2.0)];
        assert_eq!(aligned(&[60, 60, 64, 67], &[60.0, 64.0, 67.0], &peaks), [0, 40, 80]);
        assert_eq!(aligned(&[60, 67], &[60.0, 60.0, 67.0], &peaks), [0, 40, 80]);
    }
}
