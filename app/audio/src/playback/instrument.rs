//! The built-in synthesiser, and the metronome's click.

use std::f32::consts::PI;

use humroll_dsp::{Hertz, Pitch};
use humroll_score::{NoteNumber, Sound};

const ATTACK_SECONDS: f32 = 0.003;
const RELEASE_SECONDS: f32 = 0.012;
pub(super) const INAUDIBLE: f32 = 1e-4;
/// As a share of the sample rate: safely below Nyquist's half.
pub(super) const HIGHEST_FREQUENCY: f32 = 0.45;
/// The level of a note of no velocity, beside one of full velocity.
const SOFTEST: f32 = 0.25;
/// A note's filter has next to no resonance, and a click's has enough to give it a colour.
const NOTE_DAMPING: f32 = 1.3;
const CLICK_DAMPING: f32 = 0.6;
const CLICK_DECAY_SECONDS: f32 = 0.007;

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

/// Drums have none, as the kit plays them.
fn patch(sound: Sound) -> Option<Patch> {
    Some(match sound {
        Sound::Drums => return None,
        Sound::Lead => Patch {
            harmonics: 6.0,
            least_corner: Hertz(2200.0),
            gain: 0.26,
            sustain: 0.7,
            decay_seconds: 0.25,
        },
        Sound::Bass => Patch {
            harmonics: 5.0,
            least_corner: Hertz(1300.0),
            gain: 0.42,
            sustain: 0.55,
            decay_seconds: 0.18,
        },
        Sound::Chords => Patch {
            harmonics: 3.0,
            least_corner: Hertz(1100.0),
            gain: 0.17,
            sustain: 0.35,
            decay_seconds: 0.7,
        },
        Sound::Whistle => {
            Patch { harmonics: 1.1, least_corner: Hertz(450.0), gain: 0.36, sustain: 0.9, decay_seconds: 0.3 }
        }
    })
}

/// The level of a note of `velocity`, beside one of full velocity.
pub(super) fn loudness(velocity: f32) -> f32 {
    SOFTEST + (1.0 - SOFTEST) * velocity
}

/// The share of the way to its goal that a level covers in a sample.
pub(super) fn smoothing_coefficient(seconds: f32, rate: f32) -> f32 {
    1.0 - (-1.0 / (seconds * rate)).exp()
}

/// White noise, by the linear congruential generator of Numerical Recipes.
#[derive(Clone, Copy, Default)]
pub(super) struct Noise(u32);

impl Noise {
    pub(super) fn seeded(seed: u32) -> Self {
        Self(seed)
    }

    pub(super) fn next_sample(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.0 as i32 as f32 / i32::MAX as f32
    }
}

/// A state-variable filter with trapezoidal integrators, which is stable at any corner.
#[derive(Clone, Copy, Default)]
pub(super) struct Filter {
    warp: f32,
    damping: f32,
    states: [f32; 2],
}

impl Filter {
    pub(super) fn new(corner: Hertz, damping: f32, rate: f32) -> Self {
        Self { warp: (PI * (corner.0 / rate).min(HIGHEST_FREQUENCY)).tan(), damping, states: [0.0; 2] }
    }

    /// The band around the corner, and all below it.
    pub(super) fn process(&mut self, sample: f32) -> (f32, f32) {
        let [first, second] = self.states;
        let band = (first + self.warp * (sample - second)) / (1.0 + self.warp * (self.warp + self.damping));
        let low = second + self.warp * band;
        self.states = [2.0 * band - first, 2.0 * low - second];
        (band, low)
    }
}

/// One sounding note.
#[derive(Clone, Copy)]
pub(super) struct SynthVoice {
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

impl SynthVoice {
    /// `None` for drums.
    pub(super) fn new(note: NoteNumber, velocity: f32, sound: Sound, rate: f32) -> Option<Self> {
        let patch = patch(sound)?;
        let frequency = Hertz::from(Pitch::from(note));
        let corner = Hertz((frequency.0 * patch.harmonics).max(patch.least_corner.0));
        let goal = patch.gain * loudness(velocity);
        Some(Self {
            phase: 0.5,
            speed: (frequency.0 / rate).min(HIGHEST_FREQUENCY),
            filter: Filter::new(corner, NOTE_DAMPING, rate),
            level: 0.0,
            goal,
            sustained: goal * patch.sustain,
            steps: [ATTACK_SECONDS, patch.decay_seconds].map(|seconds| smoothing_coefficient(seconds, rate)),
        })
    }

    pub(super) fn release(&mut self, rate: f32) {
        self.goal = 0.0;
        self.sustained = 0.0;
        self.steps[0] = smoothing_coefficient(RELEASE_SECONDS, rate);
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
    noise: Noise,
    filter: Filter,
    level: f32,
    step: f32,
}

impl Click {
    pub(super) fn new(is_downbeat: bool, rate: f32) -> Self {
        let (centre, level) = if is_downbeat { (3600.0, 1.3) } else { (2400.0, 1.0) };
        Self {
            noise: Noise::seeded(1),
            filter: Filter::new(Hertz(centre), CLICK_DAMPING, rate),
            level,
            step: smoothing_coefficient(CLICK_DECAY_SECONDS, rate),
        }
    }

    pub(super) fn add_to(&mut self, samples: &mut [f32]) {
        if self.level < INAUDIBLE {
            return;
        }
        for sample in samples {
            *sample += self.level * self.filter.process(self.noise.next_sample()).0;
            self.level -= self.step * self.level;
        }
    }
}
