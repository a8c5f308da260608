//! How a singer's pitch strays from the written notes.

use std::f32::consts::TAU;

use super::controls::Controls;
use super::curve::{ControlCurve, ease};
use super::melody::WrittenNote;
use super::phonemes::Syllable;
use crate::rng::SeededRng;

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
    mistuned_start_chance: f32,
}

impl Intonation {
    /// Only a singer who gives each note a syllable can be unsure of its pitch, and still be understood.
    pub(super) fn random(is_clean: bool, is_unsure: bool, rng: &mut SeededRng) -> Self {
        let usual = Self {
            glide: rng.log_uniform(0.05, 0.2),
            looseness: rng.uniform(0.0, 1.0),
            vibrato: if rng.chance(0.3) { rng.uniform(0.15, 1.15) } else { rng.up_to(0.2) },
            vibrato_hertz: rng.uniform(4.3, 7.0),
            tremolo: rng.uniform(-4.0, 4.0),
            unsteadiness: rng.uniform(0.15, if is_unsure { 1.5 } else { 1.0 }),
            mistuned_start_chance: rng.up_to(if is_unsure { 0.6 } else { 0.08 }),
        };
        if !is_clean {
            return usual;
        }
        Self {
            glide: rng.log_uniform(0.02, 0.22),
            looseness: rng.up_to(1.0),
            unsteadiness: rng.up_to(0.2),
            mistuned_start_chance: 0.0,
            ..usual
        }
    }

    pub(super) fn perform(&self, phrases: &[Vec<Syllable>], controls: &mut Controls, rng: &mut SeededRng) {
        for phrase in phrases {
            controls.pitch.glide(phrase[0].start() - 0.03, phrase[0].start() - 0.02, phrase[0].note.pitch);
            for pair in phrase.windows(2) {
                let (from, to) = self.transition(&pair[0].note, &pair[1], rng);
                controls.pitch.glide(from, to, pair[1].note.pitch);
            }
        }
        for phrase in phrases {
            for (index, syllable) in phrase.iter().enumerate() {
                let before = index.checked_sub(1).map(|index| &phrase[index].note);
                self.enter(before, syllable, &mut controls.pitch, rng);
                self.hold(&syllable.note, controls, rng);
                self.leave(syllable, phrase.get(index + 1), &mut controls.pitch, rng);
            }
        }
        for (period, deviation) in [(0.03, 0.07), (0.1, 0.18), (0.3, 0.18)] {
            controls.pitch.wander(period, deviation * self.unsteadiness, rng);
        }
    }

    /// When the pitch moves from one note to the next.
    fn transition(
        &self,
        before: &WrittenNote,
        Syllable { note, consonant, .. }: &Syllable,
        rng: &mut SeededRng,
    ) -> (f32, f32) {
        let interval = note.pitch - before.pitch;
        let usual = self.glide * rng.log_uniform(0.6, 1.6) * (0.75 + 0.12 * interval.abs());
        let length = usual.min(0.9 * before.length().min(note.length()));
        let mut middle = note.onset;
        if !consonant.is_slur() {
            // Going up, singers tend to arrive after the vowel.
            let late = rng.up_to(if interval > 0.0 { 0.14 } else { 0.06 }).min(0.3 * note.length());
            middle += late - rng.uniform(0.1, 0.9) * consonant.length;
        }
        (middle - length / 2.0, middle + length / 2.0)
    }

    fn enter(
        &self,
        before: Option<&WrittenNote>,
        syllable: &Syllable,
        pitch: &mut ControlCurve,
        rng: &mut SeededRng,
    ) {
        let Syllable { note, consonant, .. } = syllable;
        let onset = note.onset;
        let length = note.length();
        let lead = consonant.length + before.map_or(0.02, |_| 0.0);
        pitch.bump(onset - lead - 0.025, onset + 0.025, -consonant.sag);

        let scoop_chance =
            self.looseness * before.map_or(1.0, |_| if consonant.is_slur() { 0.0 } else { 0.4 });
        if rng.chance(scoop_chance) {
            let depth = 0.3 + rng.up_to(before.map_or(4.5, |_| 2.5));
            let time = rng.log_uniform(0.05, 0.28).min(0.55 * length);
            let bow = rng.log_uniform(0.8, 2.5);
            pitch.add(onset - lead, onset, |share| -depth * before.map_or(1.0, |_| ease(share)));
            pitch.add(onset, onset + time, |share| -depth * (1.0 - ease(share)).powf(bow));
        } else if !consonant.is_voiced() && rng.chance(0.6) {
            // The folds start tense after a voiceless consonant.
            let height = rng.up_to(2.2) * (0.3 + self.looseness);
            let time = rng.log_uniform(0.03, 0.14).min(0.5 * length);
            pitch.add(onset - 0.02, onset + time, |share| height * (1.0 - share).powi(2));
        }

        if !consonant.is_slur() && rng.chance(self.mistuned_start_chance) {
            let error = rng.normal(0.55) - 0.25;
            let held = rng.uniform(0.0, 0.3);
            let found = rng.uniform(0.35, 0.7);
            pitch.add(onset - lead, onset, |share| error * ease(share));
            pitch.add(onset, note.end, |share| error * ease((found - share) / (found - held)));
        }

        let interval = before.map_or(1.0, |before| note.pitch - before.pitch).clamp(-4.0, 4.0);
        let from = onset + rng.uniform(0.0, 0.08);
        let time = rng.uniform(0.1, 0.25);
        if from + time < note.end {
            pitch.bump(from, from + time, interval * self.looseness * rng.up_to(0.35));
        }
    }

    fn hold(&self, note: &WrittenNote, controls: &mut Controls, rng: &mut SeededRng) {
        let length = note.length();
        let slope = rng.normal(0.3 * self.unsteadiness);
        controls.pitch.add(note.onset, note.end, |share| {
            slope * (share - 0.5) * ease(8.0 * share) * ease(8.0 * (1.0 - share))
        });
        if length < 0.25 {
            return;
        }
        let depth = self.vibrato * rng.uniform(0.5, 1.1);
        let delay = if rng.chance(0.35) { -1.0 } else { rng.up_to(0.5) * length };
        let hertz = self.vibrato_hertz * rng.uniform(0.93, 1.07);
        let phase = rng.uniform(0.0, TAU);
        let growth = rng.log_uniform(0.05, 0.4);
        let swing = |share: f32| {
            let age = share * length;
            let reach = ease((age - delay) / growth) * ease(age.min(length - age) / 0.04);
            depth * reach * (phase + TAU * hertz * age).sin()
        };
        controls.pitch.add(note.onset, note.end, swing);
        controls.level.add(note.onset, note.end, |share| self.tremolo * swing(share));
    }

    /// A fall or a flick as the voice stops.
    fn leave(
        &self,
        syllable: &Syllable,
        next: Option<&Syllable>,
        pitch: &mut ControlCurve,
        rng: &mut SeededRng,
    ) {
        let stops = next.is_none_or(|next| !next.consonant.is_voiced());
        if !stops || !rng.chance(0.2 + 0.6 * self.looseness) {
            return;
        }
        let (height, longest) =
            if rng.chance(0.6) { (-rng.uniform(0.0, 4.5), 0.25) } else { (rng.up_to(2.5), 0.1) };
        let time = rng.log_uniform(0.03, longest).min(0.35 * syllable.note.length());
        let end = syllable.offset;
        let bow = rng.uniform(1.0, 2.5);
        pitch.add(end - time, end + 0.02, |share| height * share.powf(bow));
        pitch.add(end + 0.02, next.map_or(end + 0.07, |next| next.note.onset), |share| {
            height * (1.0 - ease(share))
        });
    }
}
