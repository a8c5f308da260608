//! Random melodies.

use humroll_dsp::{Pitch, Seconds};

use super::recording::LENGTH;
use crate::metrics::Label;
use crate::rng::SeededRng;

const LENGTHS: [f32; 14] = [0.5, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.5, 2.0, 2.0, 3.0, 4.0];
const STEPS: [f32; 17] =
    [1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 3.0, 3.0, 4.0, 5.0, 5.0, 7.0, 12.0];

#[derive(Clone, Copy, Debug)]
pub(super) struct WrittenNote {
    pub(super) onset: f32,
    /// Within a phrase, the next note's onset.
    pub(super) end: f32,
    pub(super) pitch: f32,
}

impl WrittenNote {
    pub(super) fn length(&self) -> f32 {
        self.end - self.onset
    }

    pub(super) fn label(&self, offset: f32) -> Label {
        Label { onset: Seconds(self.onset.into()), offset: Seconds(offset.into()), pitch: Pitch(self.pitch) }
    }
}

/// Phrases around the pitch `home`, with rests between them. Either end may be cut off by the recording's.
pub(super) fn phrases(home: f32, is_clean: bool, rng: &mut SeededRng) -> Vec<Vec<WrittenNote>> {
    let is_quick = rng.chance(if is_clean { 0.55 } else { 0.1 });
    let unit = if is_quick { rng.log_uniform(0.085, 0.25) } else { rng.log_uniform(0.18, 0.8) };
    let shortest = if is_clean { rng.uniform(0.06, 0.09) } else { 0.09 };
    let rest_chance = 0.05 + rng.up_to(0.3);
    let repeat_chance = rng.uniform(0.1, 0.4);
    let mistuning = rng.up_to(if is_clean { 0.1 } else { 0.35 });
    let mut onset = if rng.chance(0.25) { rng.uniform(-0.1, 0.06).min(0.0) } else { rng.up_to(1.5) };
    let mut pitch = home;
    let mut phrases = vec![Vec::new()];
    while onset < LENGTH.0 as f32 {
        if !rng.chance(repeat_chance) {
            pitch += rng.pick(&STEPS).copysign(home - pitch + rng.uniform(-6.0, 6.0));
        }
        let closes = rng.chance(rest_chance);
        let held = if closes && rng.chance(0.5) { 2.0 } else { 1.0 };
        let length = (unit * held * rng.pick(&LENGTHS) * rng.uniform(0.88, 1.12)).clamp(shortest, 3.5);
        let note = WrittenNote { onset, end: onset + length, pitch: pitch + rng.normal(mistuning) };
        phrases.last_mut().expect("there is always an open phrase").push(note);
        onset = note.end;
        if closes {
            onset += rng.log_uniform(0.2, 1.3);
            phrases.push(Vec::new());
        }
    }
    phrases.retain(|phrase| !phrase.is_empty());
    phrases
}
