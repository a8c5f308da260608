//! A stretch of audio as the live network sees it, with the outputs that it should give.

use humroll_dsp::Seconds;
use humroll_dsp::inference::conv::WIDTH;
use humroll_dsp::live::training::{AGE_EDGES, CONTEXT, Observation, observe};

use super::pytorch::{Example, Field};
use crate::metrics::Label;

/// The length of an example, which is that of a synthesised recording.
const FRAMES: usize = 600;

/// The weight of a note's pitch in the loss: until it has this age, by when it must have been played, and after.
const YOUNG: Seconds = Seconds(0.15);
const YOUNG_PITCH_WEIGHT: f32 = 0.8;
const OLD_PITCH_WEIGHT: f32 = 0.1;

#[derive(Clone, Copy)]
struct Target {
    /// 0 for a rest, and then the classes of age.
    class: u16,
    /// The note's pitch less the measured one.
    shift: f32,
    pitch_weight: f32,
}

impl Target {
    fn new(time: Seconds, observation: &Observation, labels: &[Label]) -> Self {
        let latest = labels.iter().rfind(|label| time - label.onset >= AGE_EDGES[0]);
        let Some(note) = latest.filter(|note| time < note.offset) else {
            return Self { class: 0, shift: 0.0, pitch_weight: 0.0 };
        };
        // A note that the recording cuts into starts with the recording.
        let age = time - note.onset.max(Seconds(0.0));
        Self {
            class: AGE_EDGES.partition_point(|&edge| edge <= age) as u16,
            shift: note.pitch.0 - observation.measured.latest_pitch.0,
            pitch_weight: if age < YOUNG { YOUNG_PITCH_WEIGHT } else { OLD_PITCH_WEIGHT },
        }
    }
}

/// Examples of six seconds each, which count for this `weight`. Each but the first starts with frames that have none.
pub(super) fn examples(samples: &[f32], labels: &[Label], weight: f32) -> Vec<Example> {
    let frames = observe(samples);
    let example = |first: usize| {
        let frames = &frames[first..frames.len().min(first + FRAMES)];
        let targets: Vec<Target> =
            frames.iter().map(|(time, frame)| Target::new(*time, frame, labels)).collect();
        let weights = (0..frames.len()).map(|index| if first > 0 && index < CONTEXT { 0.0 } else { weight });
        let pitch_weights =
            targets.iter().zip(weights.clone()).map(|(target, weight)| weight * target.pitch_weight);
        vec![
            Field::reals("features", &[FRAMES, WIDTH], frames.iter().flat_map(|(_, frame)| frame.features)),
            Field::indices("ages", &[FRAMES], targets.iter().map(|target| target.class)),
            Field::reals("age_weights", &[FRAMES], weights),
            Field::reals("shifts", &[FRAMES], targets.iter().map(|target| target.shift)),
            Field::reals("pitch_weights", &[FRAMES], pitch_weights),
        ]
    };
    (0..frames.len().saturating_sub(CONTEXT)).step_by(FRAMES - CONTEXT).map(example).collect()
}
