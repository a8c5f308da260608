//! A bowed, blown or plucked instrument. Unlike a voice it jumps from pitch to pitch, and each note may
//! still ring under the next.

use std::f32::consts::TAU;

use super::controls::Controls;
use super::curve::ease;
use super::melody::{self, WrittenNote};
use super::recording::Recording;
use super::tract::VocalTract;
use crate::effects::gain;
use crate::rng::SeededRng;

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

pub(super) fn play(is_clean: bool, rng: &mut SeededRng) -> Recording {
    let home = rng.uniform(38.0, 82.0);
    let is_plucked = rng.chance(0.2);
    let instrument = Instrument {
        attack: if is_plucked { 0.005 } else { rng.log_uniform(0.012, 0.12) },
        release: rng.log_uniform(0.02, 0.15),
        detachment: rng.up_to(0.07),
        decay: if is_plucked { rng.uniform(5.0, 30.0) } else { 0.0 },
        vibrato: if rng.chance(0.5) { rng.uniform(0.05, 0.35) } else { 0.0 },
        unevenness: rng.uniform(0.0, if is_clean { 0.5 } else { 3.0 }),
    };
    let formants = [rng.uniform(300.0, 1000.0), rng.uniform(1100.0, 2000.0), rng.uniform(2200.0, 3200.0)];
    let notes: Vec<WrittenNote> = melody::phrases(home, is_clean, rng).concat();

    // Two voices take the notes in turn.
    let mut voices = [(); 2].map(|()| Controls::silent(home, formants));
    let mut labels = Vec::new();
    for (index, note) in notes.iter().enumerate() {
        let is_repeated = notes.get(index + 1).is_some_and(|next| (next.pitch - note.pitch).abs() < 0.8);
        let gap =
            if is_repeated { rng.uniform(0.03, 0.08) } else { instrument.detachment * rng.uniform(0.0, 1.5) };
        let offset = note.end - gap.min(0.35 * note.length());
        instrument.sound(note, offset, &mut voices[index % 2], rng);
        labels.push(note.label(offset));
    }

    let mut tract = VocalTract::random(rng);
    tract.hollowness = if rng.chance(0.3) { -rng.uniform(0.3, 1.0) } else { tract.hollowness };
    tract.breathiness *= 0.3;
    let [first, second] = voices.map(|mut voice| {
        voice.pitch.wander(0.1, 0.02 * instrument.unevenness, rng);
        voice.level.wander(0.2, 0.7 * instrument.unevenness, rng);
        tract.render(&voice, rng)
    });
    Recording {
        samples: first.iter().zip(second).map(|(a, b)| a + b).collect(),
        labels,
        curve: Vec::new(),
        has_words: false,
        is_clean,
    }
}

impl Instrument {
    fn sound(&self, note: &WrittenNote, offset: f32, voice: &mut Controls, rng: &mut SeededRng) {
        let length = note.length();
        let attack = (self.attack * rng.log_uniform(0.6, 1.6)).min(0.5 * length);
        let start = note.onset - 0.25 * attack;
        voice.pitch.glide(start - 0.01, start - 0.005, note.pitch);
        voice.voicing.glide(start, start + attack, gain(rng.normal(self.unevenness)));
        let release = self.release.min(0.6 * length);
        voice.voicing.glide(offset - 0.6 * release, offset + 0.4 * release, 0.0);
        voice.level.glide(start - 0.01, start - 0.005, 0.0);
        let swell = rng.up_to(3.0) * self.unevenness;
        voice.level.add(start, note.end + release, |share| {
            -self.decay * share * length - swell * (2.0 * share - 1.0).powi(2)
        });
        if rng.chance(0.3) {
            voice.breath.bump(start - 0.02, start + 0.07, rng.uniform(40.0, 68.0));
            voice.creak.bump(start - 0.03, start + 0.08, rng.up_to(0.8));
        }

        let hertz = rng.uniform(5.0, 7.0);
        let tremolo = rng.uniform(-8.0, 8.0);
        let bend = rng.normal(0.3);
        let swing =
            |share: f32| self.vibrato * ease(share * length / 0.15) * (TAU * hertz * share * length).sin();
        voice.pitch.add(start, note.end, |share| swing(share) + bend * ease(1.0 - share * length / 0.06));
        voice.level.add(start, note.end, |share| tremolo * swing(share));
    }
}
