//! A stretch of audio as the notes' network sees it, with the outputs that it should give.

use humroll_dsp::inference::conv::{FeatureVector, WIDTH};
use humroll_dsp::training::Features;
use humroll_dsp::training::network::{CONTEXT, ONSET_SPREAD};
use humroll_dsp::{Analysis, FRAME_PERIOD};

use super::pytorch::{Example, Field};
use crate::metrics::Label;

/// The length of an example, which is that of a synthesised recording.
const FRAMES: usize = 600;

/// A frame within this many semitones of its note has settled.
const SETTLED: f32 = 0.4;

/// A note that ends within this many frames of the start has no onset to learn.
const LEAST_FRAMES: f64 = 4.0;

/// The weight of each output in the loss. Onsets are few, and matter most.
const ONSET_WEIGHT: f32 = 2.0;
const SOUNDING_WEIGHT: f32 = 0.6;
const SETTLED_WEIGHT: f32 = 0.25;

/// The probability that an output should give, and its weight in the loss.
#[derive(Clone, Copy)]
struct Target {
    probability: f32,
    weight: f32,
}

/// For the outputs `onset`, `sounding` and `settled`.
type Targets = [Target; OUTPUTS];
const OUTPUTS: usize = 3;

pub(crate) struct LabelledFrames {
    /// Longer than the targets by the network's context at either end.
    rows: Vec<FeatureVector>,
    targets: Vec<Targets>,
}

impl LabelledFrames {
    pub(crate) fn new(analysis: &Analysis, labels: &[Label]) -> Self {
        let features = Features::new(analysis);
        let targets = |index: usize| {
            let time = FRAME_PERIOD * index as f64;
            // A note that the recording cuts into starts with the recording.
            let frames_off =
                |label: &Label| ((label.onset.0.max(0.0) - time.0) / FRAME_PERIOD.0).abs() as f32;
            let heard = labels.iter().filter(|label| label.offset > FRAME_PERIOD * LEAST_FRAMES);
            let nearest = heard.map(frames_off).fold(f32::INFINITY, f32::min);
            let note = labels.iter().find(|label| label.onset <= time && time < label.offset);
            let pitch = features.pitch(index);
            let settled =
                note.zip(pitch).is_some_and(|(note, pitch)| (note.pitch.0 - pitch.0).abs() < SETTLED);
            [
                Target { probability: (-0.5 * (nearest / ONSET_SPREAD).powi(2)).exp(), weight: ONSET_WEIGHT },
                Target { probability: note.is_some().into(), weight: SOUNDING_WEIGHT },
                Target { probability: settled.into(), weight: pitch.map_or(0.0, |_| SETTLED_WEIGHT) },
            ]
        };
        let frames = 0..analysis.frames().len();
        Self { rows: features.rows(frames.clone()), targets: frames.map(targets).collect() }
    }

    /// For labels whose pitches are not to be trusted.
    pub(crate) fn times_only(mut self) -> Self {
        self.targets.iter_mut().for_each(|[.., settled]| settled.weight = 0.0);
        self
    }

    /// For labels that say only where notes start.
    pub(crate) fn onsets_only(mut self) -> Self {
        self.targets.iter_mut().for_each(|[_, sounding, _]| sounding.weight = 0.0);
        self.times_only()
    }

    /// The same frames, with their times counting for only this share.
    pub(crate) fn down_weighted(mut self, share: f32) -> Self {
        for [onset, sounding, _] in &mut self.targets {
            onset.weight *= share;
            sounding.weight *= share;
        }
        self
    }

    /// As examples of six seconds each. The last is padded with frames that have no weight.
    pub(crate) fn split(&self) -> Vec<Example> {
        let part = |(index, targets): (usize, &[Targets])| {
            let rows = &self.rows[index * FRAMES..][..targets.len() + 2 * CONTEXT];
            let each = || targets.as_flattened().iter();
            vec![
                Field::reals("features", &[FRAMES + 2 * CONTEXT, WIDTH], rows.as_flattened().iter().copied()),
                Field::reals("targets", &[FRAMES, OUTPUTS], each().map(|target| target.probability)),
                Field::reals("weights", &[FRAMES, OUTPUTS], each().map(|target| target.weight)),
            ]
        };
        self.targets.chunks(FRAMES).enumerate().map(part).collect()
    }
}
