//! A bowed, blown or plucked instrument. Unlike a voice it jumps from pitch to pitch, and each note may
//! still ring under the next.

use std::f32::consts::TAU;

use super::melody::{self, Written};
use super::track::ease;
use super::tract::{Controls, Tract};
use super::{Recording, gain};
use crate::dice::Dice;

struct Instrument {
    attack: f32,
    release: f32,
    /// The time between letting go of a note and starting the next.
    detachment: f32,
    /// In decibels a second.
    decay: f32,
    vibrato: f32,
    /// In decibels.
    unevenness: f32,
}

pub(super) fn play(is_neat: bool, dice: &mut Dice) -> Recording {
    let home = dice.between(38.0, 82.0);
    let is_plucked = dice.chance(0.2);
    let instrument = Instrument {
        attack: if is_plucked { 0.005 } else { dice.ratio_between(0.012, 0.12) },
        release: dice.ratio_between(0.02, 0.15),
        detachment: dice.up_to(0.07),
        decay: if is_plucked { dice.between(5.0, 30.0) } else { 0.0 },
        vibrato: if dice.chance(0.5) { dice.between(0.05, 0.35) } else { 0.0 },
        unevenness: dice.between(0.0, if is_neat { 0.5 } else { 3.0 }),
    };
    let formants = [dice.between(300.0, 1000.0), dice.between(1100.0, 2000.0), dice.between(2200.0, 3200.0)];
    let notes: Vec<Written> = melody::phrases(home, is_neat, dice).concat();

    // Two voices take the notes in turn.
    let mut voices = [(); 2].map(|()| Controls::silent(home, formants));
    let mut labels = Vec::new();
    for (index, note) in notes.iter().enumerate() {
        let is_repeated = notes.get(index + 1).is_some_and(|next| (next.pitch - note.pitch).abs() < 0.8);
        let gap = if is_repeated {
            dice.between(0.03, 0.08)
        } else {
            instrument.detachment * dice.between(0.0, 1.5)
        };
        let offset = note.end - gap.min(0.35 * note.length());
        instrument.sound(note, offset, &mut voices[index % 2], dice);
        labels.push(note.label(offset));
    }

    let mut tract = Tract::random(dice);
    tract.hollowness = if dice.chance(0.3) { -dice.between(0.3, 1.0) } else { tract.hollowness };
    tract.huskiness *= 0.3;
    let [first, second] = voices.map(|mut voice| {
        voice.pitch.wander(0.1, 0.02 * instrument.unevenness, dice);
        voice.level.wander(0.2, 0.7 * instrument.unevenness, dice);
        tract.render(&voice, dice)
    });
    Recording {
        samples: first.iter().zip(second).map(|(a, b)| a + b).collect(),
        labels,
        has_words: false,
        is_neat,
    }
}

impl Instrument {
    fn sound(&self, note: &Written, offset: f32, voice: &mut Controls, dice: &mut Dice) {
        let length = note.length();
        let attack = (self.attack * dice.ratio_between(0.6, 1.6)).min(0.5 * length);
        let start = note.onset - 0.25 * attack;
        voice.pitch.glide(start - 0.01, start - 0.005, note.pitch);
        voice.voicing.glide(start, start + attack, gain(dice.normal(self.unevenness)));
        let release = self.release.min(0.6 * length);
        voice.voicing.glide(offset - 0.6 * release, offset + 0.4 * release, 0.0);
        voice.level.glide(start - 0.01, start - 0.005, 0.0);
        let swell = dice.up_to(3.0) * self.unevenness;
        voice.level.add(start, note.end + release, |share| {
            -self.decay * share * length - swell * (2.0 * share - 1.0).powi(2)
        });
        if dice.chance(0.3) {
            voice.breath.bump(start - 0.02, start + 0.07, dice.between(40.0, 68.0));
            voice.creak.bump(start - 0.03, start + 0.08, dice.up_to(0.8));
        }

        let (hertz, tremolo, bend) = (dice.between(5.0, 7.0), dice.between(-8.0, 8.0), dice.normal(0.3));
        let swing =
            |share: f32| self.vibrato * ease(share * length / 0.15) * (TAU * hertz * share * length).sin();
        voice.pitch.add(start, note.end, |share| swing(share) + bend * ease(1.0 - share * length / 0.06));
        voice.level.add(start, note.end, |share| tremolo * swing(share));
    }
}
