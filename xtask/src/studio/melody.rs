//! Random melodies.

use humroll_dsp::{Pitch, Seconds};

use super::LENGTH;
use crate::dice::Dice;
use crate::score::Label;

const LENGTHS: [f32; 14] = [0.5, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.5, 2.0, 2.0, 3.0, 4.0];
const STEPS: [f32; 17] =
    [1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 3.0, 3.0, 4.0, 5.0, 5.0, 7.0, 12.0];

#[derive(Clone, Copy, Debug)]
pub(super) struct Written {
    pub(super) onset: f32,
    /// Within a phrase, the next note's onset.
    pub(super) end: f32,
    pub(super) pitch: f32,
}

impl Written {
    pub(super) fn length(&self) -> f32 {
        self.end - self.onset
    }

    pub(super) fn label(&self, offset: f32) -> Label {
        Label { onset: Seconds(self.onset.into()), offset: Seconds(offset.into()), pitch: Pitch(self.pitch) }
    }
}

/// Phrases around the pitch `home`, with rests between them. Either end may be cut off by the recording's.
pub(super) fn phrases(home: f32, is_neat: bool, dice: &mut Dice) -> Vec<Vec<Written>> {
    let is_quick = dice.chance(if is_neat { 0.55 } else { 0.1 });
    let unit = if is_quick { dice.ratio_between(0.085, 0.25) } else { dice.ratio_between(0.18, 0.8) };
    let shortest = if is_neat { dice.between(0.06, 0.09) } else { 0.09 };
    let (rest_chance, repeat_chance) = (0.05 + dice.up_to(0.3), dice.between(0.1, 0.4));
    let mistuning = dice.up_to(if is_neat { 0.1 } else { 0.35 });
    let mut onset = if dice.chance(0.25) { dice.between(-0.1, 0.06).min(0.0) } else { dice.up_to(1.5) };
    let (mut pitch, mut phrases) = (home, vec![Vec::new()]);
    while onset < LENGTH.0 as f32 {
        if !dice.chance(repeat_chance) {
            pitch += dice.pick(&STEPS).copysign(home - pitch + dice.between(-6.0, 6.0));
        }
        let closes = dice.chance(rest_chance);
        let held = if closes && dice.chance(0.5) { 2.0 } else { 1.0 };
        let length = (unit * held * dice.pick(&LENGTHS) * dice.between(0.88, 1.12)).clamp(shortest, 3.5);
        let note = Written { onset, end: onset + length, pitch: pitch + dice.normal(mistuning) };
        phrases.last_mut().expect("there is always an open phrase").push(note);
        onset = note.end;
        if closes {
            onset += dice.ratio_between(0.2, 1.3);
            phrases.push(Vec::new());
        }
    }
    phrases.retain(|phrase| !phrase.is_empty());
    phrases
}
