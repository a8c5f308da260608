//! How a singer's pitch strays from the written notes.

use std::f32::consts::TAU;

use super::melody::Written;
use super::singer::Syllable;
use super::track::{Track, ease};
use super::tract::Controls;
use crate::dice::Dice;

/// One singer's habits.
pub(super) struct Intonation {
    /// The time that a step of a tone takes.
    glide: f32,
    /// From 0 to 1: how given the singer is to scoops, falls and overshoots.
    looseness: f32,
    vibrato: f32,
    vibrato_hertz: f32,
    /// Decibels for each semitone of vibrato.
    tremolo: f32,
    unsteadiness: f32,
    /// The chance of starting a syllable out of tune, and then correcting it.
    groping: f32,
}

impl Intonation {
    /// Only a singer who gives each note a syllable can be unsure of its pitch, and still be understood.
    pub(super) fn random(is_neat: bool, is_unsure: bool, dice: &mut Dice) -> Self {
        let usual = Self {
            glide: dice.ratio_between(0.05, 0.2),
            looseness: dice.between(0.0, 1.0),
            vibrato: if dice.chance(0.3) { dice.between(0.15, 1.15) } else { dice.up_to(0.2) },
            vibrato_hertz: dice.between(4.3, 7.0),
            tremolo: dice.between(-4.0, 4.0),
            unsteadiness: dice.between(0.15, if is_unsure { 1.5 } else { 1.0 }),
            groping: dice.up_to(if is_unsure { 0.6 } else { 0.08 }),
        };
        if !is_neat {
            return usual;
        }
        Self {
            glide: dice.ratio_between(0.02, 0.22),
            looseness: dice.up_to(1.0),
            unsteadiness: dice.up_to(0.2),
            groping: 0.0,
            ..usual
        }
    }

    pub(super) fn perform(&self, phrases: &[Vec<Syllable>], controls: &mut Controls, dice: &mut Dice) {
        for phrase in phrases {
            controls.pitch.glide(phrase[0].start() - 0.03, phrase[0].start() - 0.02, phrase[0].note.pitch);
            for pair in phrase.windows(2) {
                let (from, to) = self.transition(&pair[0].note, &pair[1], dice);
                controls.pitch.glide(from, to, pair[1].note.pitch);
            }
        }
        for phrase in phrases {
            for (index, syllable) in phrase.iter().enumerate() {
                let before = index.checked_sub(1).map(|index| &phrase[index].note);
                self.enter(before, syllable, &mut controls.pitch, dice);
                self.hold(&syllable.note, controls, dice);
                self.leave(syllable, phrase.get(index + 1), &mut controls.pitch, dice);
            }
        }
        for (period, deviation) in [(0.03, 0.07), (0.1, 0.18), (0.3, 0.18)] {
            controls.pitch.wander(period, deviation * self.unsteadiness, dice);
        }
    }

    /// When the pitch moves from one note to the next.
    fn transition(
        &self,
        before: &Written,
        Syllable { note, consonant, .. }: &Syllable,
        dice: &mut Dice,
    ) -> (f32, f32) {
        let interval = note.pitch - before.pitch;
        let usual = self.glide * dice.ratio_between(0.6, 1.6) * (0.75 + 0.12 * interval.abs());
        let length = usual.min(0.9 * before.length().min(note.length()));
        let mut middle = note.onset;
        if !consonant.is_slur() {
            // Going up, singers tend to arrive after the vowel.
            let late = dice.up_to(if interval > 0.0 { 0.14 } else { 0.06 }).min(0.3 * note.length());
            middle += late - dice.between(0.1, 0.9) * consonant.length;
        }
        (middle - length / 2.0, middle + length / 2.0)
    }

    fn enter(&self, before: Option<&Written>, syllable: &Syllable, pitch: &mut Track, dice: &mut Dice) {
        let Syllable { note, consonant, .. } = syllable;
        let (onset, length) = (note.onset, note.length());
        let lead = consonant.length + before.map_or(0.02, |_| 0.0);
        pitch.bump(onset - lead - 0.025, onset + 0.025, -consonant.sag);

        let scoop_chance =
            self.looseness * before.map_or(1.0, |_| if consonant.is_slur() { 0.0 } else { 0.4 });
        if dice.chance(scoop_chance) {
            let depth = 0.3 + dice.up_to(before.map_or(4.5, |_| 2.5));
            let time = dice.ratio_between(0.05, 0.28).min(0.55 * length);
            let bow = dice.ratio_between(0.8, 2.5);
            pitch.add(onset - lead, onset, |share| -depth * before.map_or(1.0, |_| ease(share)));
            pitch.add(onset, onset + time, |share| -depth * (1.0 - ease(share)).powf(bow));
        } else if !consonant.is_voiced() && dice.chance(0.6) {
            // The folds start tense after a voiceless consonant.
            let height = dice.up_to(2.2) * (0.3 + self.looseness);
            let time = dice.ratio_between(0.03, 0.14).min(0.5 * length);
            pitch.add(onset - 0.02, onset + time, |share| height * (1.0 - share).powi(2));
        }

        if !consonant.is_slur() && dice.chance(self.groping) {
            let error = dice.normal(0.55) - 0.25;
            let (held, found) = (dice.between(0.0, 0.3), dice.between(0.35, 0.7));
            pitch.add(onset - lead, onset, |share| error * ease(share));
            pitch.add(onset, note.end, |share| error * ease((found - share) / (found - held)));
        }

        let interval = before.map_or(1.0, |before| note.pitch - before.pitch).clamp(-4.0, 4.0);
        let (from, time) = (onset + dice.between(0.0, 0.08), dice.between(0.1, 0.25));
        if from + time < note.end {
            pitch.bump(from, from + time, interval * self.looseness * dice.up_to(0.35));
        }
    }

    fn hold(&self, note: &Written, controls: &mut Controls, dice: &mut Dice) {
        let length = note.length();
        let slope = dice.normal(0.3 * self.unsteadiness);
        controls.pitch.add(note.onset, note.end, |share| {
            slope * (share - 0.5) * ease(8.0 * share) * ease(8.0 * (1.0 - share))
        });
        if length < 0.25 {
            return;
        }
        let depth = self.vibrato * dice.between(0.5, 1.1);
        let delay = if dice.chance(0.35) { -1.0 } else { dice.up_to(0.5) * length };
        let (hertz, phase) = (self.vibrato_hertz * dice.between(0.93, 1.07), dice.between(0.0, TAU));
        let growth = dice.ratio_between(0.05, 0.4);
        let swing = |share: f32| {
            let age = share * length;
            let reach = ease((age - delay) / growth) * ease(age.min(length - age) / 0.04);
            depth * reach * (phase + TAU * hertz * age).sin()
        };
        controls.pitch.add(note.onset, note.end, swing);
        controls.level.add(note.onset, note.end, |share| self.tremolo * swing(share));
    }

    /// A fall or a flick as the voice stops.
    fn leave(&self, syllable: &Syllable, next: Option<&Syllable>, pitch: &mut Track, dice: &mut Dice) {
        let stops = next.is_none_or(|next| !next.consonant.is_voiced());
        if !stops || !dice.chance(0.2 + 0.6 * self.looseness) {
            return;
        }
        let (height, longest) =
            if dice.chance(0.6) { (-dice.between(0.0, 4.5), 0.25) } else { (dice.up_to(2.5), 0.1) };
        let time = dice.ratio_between(0.03, longest).min(0.35 * syllable.note.length());
        let (end, bow) = (syllable.offset, dice.between(1.0, 2.5));
        pitch.add(end - time, end + 0.02, |share| height * share.powf(bow));
        pitch.add(end + 0.02, next.map_or(end + 0.07, |next| next.note.onset), |share| {
            height * (1.0 - ease(share))
        });
    }
}
