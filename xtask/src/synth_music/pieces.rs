//! Random pieces for keyboard, guitar or a few separate voices, in a random room.

use std::f32::consts::TAU;

use humroll_dsp::{Pitch, Seconds};

use super::{Instrument, MidiNote, RATE, SoundFontPlayer, Tonality};
use crate::metrics::Label;
use crate::rng::SeededRng;

const SECONDS: f32 = 11.0;

/// A finger or a breath stops a note at once, where a soundfont lets it die away as in a hall. So this share of the
/// pieces for guitar or for voices is damped.
const DAMPED_SHARE: f32 = 0.75;

/// General MIDI programs, from 0.
const KEYBOARDS: [i32; 12] = [0, 0, 0, 0, 0, 1, 1, 2, 4, 5, 11, 46];
const GUITARS: [i32; 8] = [24, 24, 25, 25, 25, 26, 27, 27];
const HIGH_VOICES: [i32; 12] = [40, 40, 41, 52, 56, 64, 65, 68, 71, 71, 73, 80];
const LOW_VOICES: [i32; 10] = [42, 42, 43, 57, 60, 66, 67, 70, 70, 48];

const OPEN_STRINGS: [i32; 6] = [40, 45, 50, 55, 59, 64];

struct Composer {
    rng: SeededRng,
    tonality: Tonality,
    beat: f32,
    /// The degree of the chord under each pair of beats.
    chords: Vec<i32>,
    looseness: f32,
    notes: Vec<MidiNote>,
}

/// The piece of this number, which is always the same, and its notes.
pub(crate) fn perform(player: &SoundFontPlayer, number: u64) -> (Vec<f32>, Vec<Label>) {
    let mut composer = Composer::new(number);
    let is_keyboard = number.is_multiple_of(3);
    let programs = match number % 3 {
        0 => composer.for_keyboard(),
        1 => composer.for_guitar(),
        _ => composer.for_voices(),
    };
    let Composer { mut rng, mut notes, .. } = composer;
    end_at_repeats(&mut notes);
    let tuning = rng.normal(0.06);
    let reverb = rng.uniform(0.0, 1.0);
    let instrument = |&program| Instrument { program, semitones_sharp: tuning + rng.normal(0.04), reverb };
    let instruments: Vec<Instrument> = programs.iter().map(instrument).collect();
    let fade = (!is_keyboard && rng.chance(DAMPED_SHARE)).then(|| rng.uniform(0.03, 0.09));
    let mut samples = if let Some(fade) = fade {
        player.play_damped(&instruments, &notes, SECONDS, fade)
    } else {
        player.play(&instruments, &notes, SECONDS)
    };
    add_room(&mut samples, &mut rng);

    let label = |it: &MidiNote| Label {
        onset: Seconds(it.start.into()),
        // A damped note lasts until it is silent, and any other until its key is let go.
        offset: Seconds((it.end + fade.unwrap_or(0.0)).into()),
        pitch: Pitch(it.key as f32),
    };
    (samples, notes.iter().map(label).collect())
}

impl Composer {
    fn new(number: u64) -> Self {
        let mut rng = SeededRng::new(number);
        let tonality = Tonality { root: rng.uniform(0.0, 12.0) as i32, is_minor: rng.chance(0.4) };
        let chords = (0..40).map(|_| *rng.pick(&[0, 0, 0, 1, 2, 3, 3, 4, 4, 5, 6])).collect();
        let beat = rng.log_uniform(0.36, 0.9);
        let looseness = rng.uniform(0.003, 0.014);
        Self { rng, tonality, beat, chords, looseness, notes: Vec::new() }
    }

    /// Times and lengths, in beats, that fill the piece.
    fn rhythm(&mut self, lengths: &[f32]) -> Vec<(f32, f32)> {
        let mut rhythm = Vec::new();
        let mut at = 0.0;
        while at * self.beat < SECONDS - 1.0 {
            let length = *self.rng.pick(lengths);
            for _ in 0..(1.0 / length).round().max(1.0) as usize {
                rhythm.push((at, length));
                at += length;
            }
        }
        rhythm
    }

    fn chord_at(&self, beats: f32) -> i32 {
        self.chords[beats as usize / 2]
    }

    fn strike(&mut self, channel: usize, key: i32, at: f32, length: f32, velocity: f32) {
        let start = 0.3 + at * self.beat + self.rng.normal(self.looseness);
        let velocity = (velocity + self.rng.normal(0.07)).max(0.22);
        if start < SECONDS - 0.3 {
            self.notes.push(MidiNote { channel, key, start, end: start + length * self.beat, velocity });
        }
    }

    /// A line that wanders about `centre`, and mostly meets the chord on the beat.
    fn line(&mut self, channel: usize, centre: i32, lengths: &[f32], legato: f32, velocity: f32) {
        let home = self.tonality.step_from(centre - 3, self.chord_at(0.0));
        let mut step = home;
        let in_octaves = channel == 0 && self.rng.chance(0.1);
        for (at, length) in self.rhythm(lengths) {
            step += self.rng.pick(&[-3, -2, -1, -1, -1, 0, 0, 1, 1, 1, 2, 3]) + (home - step) / 5;
            if at.fract() == 0.0 && ![0, 2, 4].contains(&(step - self.chord_at(at)).rem_euclid(7)) {
                step -= 1;
            }
            let key = self.tonality.key(step) + i32::from(self.rng.chance(0.04));
            if self.rng.chance(0.94) {
                self.strike(channel, key, at, length * legato, velocity);
                if in_octaves {
                    self.strike(channel, key - 12, at, length * legato, velocity);
                }
            }
        }
    }

    fn for_keyboard(&mut self) -> Vec<i32> {
        let velocity = self.rng.uniform(0.4, 0.8);
        let legato = *self.rng.pick(&[0.5, 0.9, 1.0, 1.1, 2.0]);
        let lengths = self.rng.pick(&[[0.25, 0.25, 0.5], [0.5, 1.0, 0.25], [1.0, 0.5, 2.0], [1.0 / 3.0; 3]]);
        let centre = self.rng.uniform(64.0, 84.0) as i32;
        self.line(0, centre, lengths, legato, velocity + 0.08);

        let bottom = self.rng.uniform(33.0, 55.0) as i32;
        let is_broken = self.rng.chance(0.5);
        let voicing = *self.rng.pick::<&[i32]>(&[
            &[0, 2, 4],
            &[0, 4, 9, 4],
            &[0, 7],
            &[0, 4, 7, 9],
            &[0, 9, 11, 13],
            &[0, 4, 2, 4],
        ]);
        let lengths = if is_broken {
            [*self.rng.pick(&[0.25, 1.0 / 3.0, 0.5]); 2]
        } else {
            [1.0, *self.rng.pick(&[0.5, 2.0])]
        };
        for (count, (at, length)) in self.rhythm(&lengths).into_iter().enumerate() {
            let root = self.tonality.step_from(bottom, self.chord_at(at));
            for rise in if is_broken { &voicing[count % voicing.len()..][..1] } else { voicing } {
                self.strike(0, self.tonality.key(root + rise), at, length * legato, velocity - 0.04);
            }
        }
        vec![*self.rng.pick(&KEYBOARDS)]
    }

    fn for_guitar(&mut self) -> Vec<i32> {
        let velocity = self.rng.uniform(0.5, 0.85);
        let ring = self.rng.uniform(0.6, 2.0);
        let fret = self.rng.uniform(0.0, 7.0) as i32;
        let has_sevenths = self.rng.chance(0.5);
        let strummed = *self.rng.pick(&[0.15, 0.6, 1.0]);
        let string_gap = self.rng.up_to(0.03);
        if self.rng.chance(0.15) {
            self.line(0, 55 + 2 * fret, &[0.25, 0.5, 0.5, 1.0], ring.min(1.1), velocity);
            return vec![*self.rng.pick(&GUITARS)];
        }
        for (count, (at, length)) in self.rhythm(&[0.5, 0.5, 1.0, 1.5]).into_iter().enumerate() {
            let tones = &[0, 2, 4, 6][..3 + usize::from(has_sevenths)];
            let nearest = |open: i32| {
                let steps =
                    tones.iter().map(|tone| self.tonality.step_from(open + fret, self.chord_at(at) + tone));
                self.tonality.key(steps.min().unwrap_or(0))
            };
            let mut keys = OPEN_STRINGS.map(nearest).to_vec();
            let lowest = self.rng.uniform(0.0, 6.0) as usize;
            if self.rng.chance(strummed) {
                keys = keys[lowest / 2..5 + lowest % 2].to_vec();
            } else {
                keys = vec![keys[lowest]];
            }
            if count % 2 == 1 {
                keys.reverse();
            }
            for (string, key) in keys.into_iter().enumerate() {
                self.strike(0, key, at + string as f32 * string_gap / self.beat, length * ring, velocity);
            }
        }
        vec![*self.rng.pick(&GUITARS)]
    }

    fn for_voices(&mut self) -> Vec<i32> {
        self.looseness *= 1.5;
        let centres = &[70, 50, 64, 57][..*self.rng.pick(&[2, 3, 4, 4, 4])];
        let lengths = self.rng.pick(&[[1.0, 1.0, 2.0, 0.5], [1.0, 2.0, 2.0, 4.0], [1.0, 0.5, 0.5, 0.25]]);
        let voice = |(channel, &centre): (usize, &i32)| {
            let legato = self.rng.uniform(0.85, 1.02);
            let velocity = self.rng.uniform(0.55, 0.8);
            self.line(channel, centre, lengths, legato, velocity);
            *self.rng.pick(if centre > 60 { &HIGH_VOICES[..] } else { &LOW_VOICES })
        };
        centres.iter().enumerate().map(voice).collect()
    }
}

/// A key is let go before it is struck again, and two that coincide are heard as one.
fn end_at_repeats(notes: &mut Vec<MidiNote>) {
    notes.sort_by(|a, b| a.key.cmp(&b.key).then(a.start.total_cmp(&b.start)));
    notes.dedup_by(|later, earlier| {
        let is_one = later.key == earlier.key && later.start - earlier.start < 0.06;
        if !is_one && (later.key, later.channel) == (earlier.key, earlier.channel) {
            earlier.end = earlier.end.min(later.start - 0.005);
        }
        is_one
    });
}

/// Early echoes, which colour each partial in their own way, a microphone's tilt, a sway in level, and hiss.
fn add_room(samples: &mut [f32], rng: &mut SeededRng) {
    let dry = samples.to_vec();
    let liveliness = rng.up_to(0.35);
    for _ in 0..12 {
        let delay = (rng.log_uniform(0.001, 0.08) * RATE.0 as f32) as usize;
        let gain = rng.normal(liveliness);
        samples[delay..].iter_mut().zip(&dry).for_each(|(sample, echo)| *sample += gain * echo);
    }
    let peak = samples.iter().fold(1e-6, |peak: f32, sample| peak.max(sample.abs()));
    let hiss = rng.log_uniform(1e-4, 4e-3);
    let bass_boost = rng.uniform(-0.8, 1.0);
    let sway = rng.up_to(0.25);
    let sway_hertz = rng.uniform(0.5, 5.5);
    let mut bass = 0.0;
    for (index, sample) in samples.iter_mut().enumerate() {
        bass += 0.1 * (*sample - bass);
        let level = 1.0 + sway * (TAU * sway_hertz * index as f32 / RATE.0 as f32).sin();
        *sample = 0.4 * level * (*sample + bass_boost * bass) / peak + hiss * rng.noise();
    }
}
