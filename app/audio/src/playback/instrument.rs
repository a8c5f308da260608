//! The built-in synthesiser, and the metronome's click.

use std::f32::consts::PI;

use humroll_dsp::{Hertz, Pitch};
use humroll_score::{NoteNumber, Sound};

const ATTACK_SECONDS: f32 = 0.003;
const RELEASE_SECONDS: f32 = 0.012;
const INAUDIBLE: f32 = 1e-4;

/// A sawtooth through a low-pass filter. A laptop plays nothing below 200 Hz, so even the bass keeps its
/// harmonics far above that, and the ear supplies the fundamental.
struct Patch {
    /// The filter's corner is this multiple of the pitch, and no lower than `least_corner`.
    harmonics: f32,
    least_corner: Hertz,
    gain: f32,
    /// The level sinks to this share of its start, in about `decay_seconds`.
    sustain: f32,
    decay_seconds: f32,
}

fn patch(sound: Sound) -> Patch {
    let (harmonics, least_corner, gain, sustain, decay_seconds) = match sound {
        Sound::Lead => (6.0, 2200.0, 0.26, 0.7, 0.25),
        Sound::Bass => (5.0, 1300.0, 0.42, 0.55, 0.18),
        Sound::Chords => (3.0, 1100.0, 0.17, 0.35, 0.7),
        Sound::Whistle => (1.1, 450.0, 0.36, 0.9, 0.3),
    };
    Patch { harmonics, least_corner: Hertz(least_corner), gain, sustain, decay_seconds }
}

/// The share of the way to its goal that a level covers in a sample.
pub(super) fn step_for(seconds: f32, rate: f32) -> f32 {
    1.0 - (-1.0 / (seconds * rate)).exp()
}

/// A state-variable filter with trapezoidal integrators, which is stable at any corner.
#[derive(Clone, Copy, Default)]
struct Filter {
    warp: f32,
    damping: f32,
    states: [f32; 2],
}

impl Filter {
    fn new(corner: Hertz, damping: f32, rate: f32) -> Self {
        Self { warp: (PI * (corner.0 / rate).min(0.45)).tan(), damping, states: [0.0; 2] }
    }

    /// The band around the corner, and all below it.
    fn process(&mut self, sample: f32) -> (f32, f32) {
        let [first, second] = self.states;
        let band = (first + self.warp * (sample - second)) / (1.0 + self.warp * (self.warp + self.damping));
        let low = second + self.warp * band;
        self.states = [2.0 * band - first, 2.0 * low - second];
        (band, low)
    }
}

/// One sounding note.
#[derive(Clone, Copy)]
pub(super) struct Tone {
    /// In periods, and periods a sample.
    phase: f32,
    speed: f32,
    filter: Filter,
    level: f32,
    goal: f32,
    sustained: f32,
    /// Towards `goal`, and of `goal` towards `sustained`.
    steps: [f32; 2],
}

impl Tone {
    pub(super) fn new(note: NoteNumber, velocity: f32, sound: Sound, rate: f32) -> Self {
        let (patch, frequency) = (patch(sound), Hertz::from(Pitch::from(note)));
        let corner = Hertz((frequency.0 * patch.harmonics).max(patch.least_corner.0));
        let goal = patch.gain * (0.25 + 0.75 * velocity);
        Self {
            phase: 0.5,
            speed: (frequency.0 / rate).min(0.45),
            filter: Filter::new(corner, 1.3, rate),
            level: 0.0,
            goal,
            sustained: goal * patch.sustain,
            steps: [ATTACK_SECONDS, patch.decay_seconds].map(|seconds| step_for(seconds, rate)),
        }
    }

    pub(super) fn release(&mut self, rate: f32) {
        (self.goal, self.sustained, self.steps[0]) = (0.0, 0.0, step_for(RELEASE_SECONDS, rate));
    }

    pub(super) fn is_over(&self) -> bool {
        self.goal == 0.0 && self.level < INAUDIBLE
    }

    pub(super) fn add_to(&mut self, samples: &mut [f32]) {
        for sample in samples {
            self.phase = (self.phase + self.speed).fract();
            // The jump is rounded over a sample on either side, which takes away most of its aliasing.
            let [since, until] = [self.phase, 1.0 - self.phase].map(|it| (1.0 - it / self.speed).max(0.0));
            let saw = 2.0 * self.phase - 1.0 + since * since - until * until;
            self.goal += self.steps[1] * (self.sustained - self.goal);
            self.level += self.steps[0] * (self.goal - self.level);
            *sample += self.level * self.filter.process(saw).1;
        }
    }
}

/// A burst of filtered noise. It has no pitch, so a microphone that hears it finds no note in it.
#[derive(Clone, Copy, Default)]
pub(super) struct Click {
    noise: u32,
    filter: Filter,
    level: f32,
    step: f32,
}

impl Click {
    pub(super) fn new(is_downbeat: bool, rate: f32) -> Self {
        let (centre, level) = if is_downbeat { (3600.0, 1.3) } else { (2400.0, 1.0) };
        Self { noise: 1, filter: Filter::new(Hertz(centre), 0.6, rate), level, step: step_for(0.007, rate) }
    }

    pub(super) fn add_to(&mut self, samples: &mut [f32]) {
        if self.level < INAUDIBLE {
            return;
        }
        for sample in samples {
            self.noise = self.noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            *sample += self.level * self.filter.process(self.noise as i32 as f32 / i32::MAX as f32).0;
            self.level -= self.step * self.level;
        }
    }
}
