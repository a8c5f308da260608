//! The built-in synthesiser, and the metronome's click.

use std::f32::consts::{PI, TAU};

use humroll_dsp::{Hertz, Pitch};
use humroll_score::{Instrument, NoteNumber};

use super::patch::{Patch, Wave};

/// Smooths the steps of a bend or a volume, and is too short to hear as a glide.
const SMOOTHING_SECONDS: f32 = 0.004;
/// Shifts a sine before it is saturated, which adds even harmonics to the odd ones.
const SATURATION_BIAS: f32 = 0.15;
pub(super) const INAUDIBLE: f32 = 1e-4;
/// As a share of the sample rate: safely below Nyquist's half.
pub(super) const HIGHEST_FREQUENCY: f32 = 0.45;
/// The level of a note of no velocity, beside one of full velocity.
const SOFTEST: f32 = 0.25;
/// A note's filter has next to no resonance, and a click's has enough to give it a colour.
const NOTE_DAMPING: f32 = 1.3;
const CLICK_DAMPING: f32 = 0.6;
const CLICK_DECAY_SECONDS: f32 = 0.007;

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

    fn set_corner(&mut self, corner: Hertz, rate: f32) {
        *self = Self { states: self.states, ..Self::new(corner, self.damping, rate) };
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

/// A value that follows its goal without a step.
#[derive(Clone, Copy)]
struct Smoothed {
    value: f32,
    goal: f32,
}

impl Smoothed {
    fn at(value: f32) -> Self {
        Self { value, goal: value }
    }

    /// Covers a share of the way that is left. The last of it is skipped, before it becomes denormal, which is slow.
    fn approach(&mut self, share: f32) -> f32 {
        let left = self.goal - self.value;
        self.value = if left.abs() < INAUDIBLE { self.goal } else { self.value + share * left };
        self.value
    }
}

/// One sounding note.
#[derive(Clone, Copy)]
pub(super) struct SynthVoice {
    patch: Patch,
    rate: f32,
    key: Pitch,
    /// In semitones.
    bend: Smoothed,
    gain: Smoothed,
    /// Falls from 1 to 0 as the note starts.
    transient: Smoothed,
    /// In periods.
    phase: f32,
    filter: Filter,
    level: f32,
    goal: f32,
    sustained: f32,
    /// Towards `goal`, and of `goal` towards `sustained`.
    steps: [f32; 2],
}

impl SynthVoice {
    /// `None` for drums. The note starts `bend` semitones above its key.
    pub(super) fn new(
        note: NoteNumber,
        velocity: f32,
        bend: f32,
        instrument: Instrument,
        rate: f32,
    ) -> Option<Self> {
        let patch = Patch::of(instrument.sound)?;
        let goal = patch.gain * loudness(velocity);
        Some(Self {
            patch,
            rate,
            key: note.into(),
            bend: Smoothed::at(bend),
            gain: Smoothed::at(instrument.gain()),
            transient: Smoothed { value: 1.0, goal: 0.0 },
            phase: 0.5,
            filter: Filter::new(patch.least_corner, NOTE_DAMPING, rate),
            level: 0.0,
            goal,
            sustained: goal * patch.sustain,
            steps: [patch.attack_seconds, patch.decay_seconds].map(|it| smoothing_coefficient(it, rate)),
        })
    }

    pub(super) fn bend_to(&mut self, semitones: f32) {
        self.bend.goal = semitones;
    }

    pub(super) fn set_gain(&mut self, gain: f32) {
        self.gain.goal = gain;
    }

    pub(super) fn release(&mut self) {
        self.goal = 0.0;
        self.sustained = 0.0;
        self.steps[0] = smoothing_coefficient(self.patch.release_seconds, self.rate);
    }

    pub(super) fn is_over(&self) -> bool {
        self.goal == 0.0 && self.level < INAUDIBLE
    }

    /// The pitch and the filter move once a call, so `samples` should last about a millisecond at most.
    pub(super) fn add_to(&mut self, samples: &mut [f32]) {
        let speed = self.retune(self.rate / samples.len() as f32);
        let gain_step = smoothing_coefficient(SMOOTHING_SECONDS, self.rate);
        for sample in samples {
            self.phase = (self.phase + speed).fract();
            let wave = oscillate(self.patch.wave, self.phase, speed);
            self.goal += self.steps[1] * (self.sustained - self.goal);
            self.level += self.steps[0] * (self.goal - self.level);
            *sample += self.gain.approach(gain_step) * self.level * self.filter.process(wave).1;
        }
    }

    /// Moves the pitch and the filter on by a step of `control_rate`, and returns the periods in a sample.
    fn retune(&mut self, control_rate: f32) -> f32 {
        let patch = &self.patch;
        let bend = self.bend.approach(smoothing_coefficient(SMOOTHING_SECONDS, control_rate));
        let transient = self.transient.approach(smoothing_coefficient(patch.transient_seconds, control_rate));
        let pitch = (self.key.0 + bend + transient * patch.transient_semitones).max(0.0);
        let frequency = Hertz::from(Pitch(pitch));
        let settled_corner = (frequency.0 * patch.harmonics).max(patch.least_corner.0);
        let corner = Hertz(settled_corner * (transient * patch.transient_octaves).exp2());
        self.filter.set_corner(corner, self.rate);
        (frequency.0 / self.rate).min(HIGHEST_FREQUENCY)
    }
}

/// The sample of `wave` at `phase`, which moves by `speed` periods a sample.
fn oscillate(wave: Wave, phase: f32, speed: f32) -> f32 {
    let angle = TAU * phase;
    match wave {
        Wave::Sawtooth => {
            // The jump is rounded over a sample on either side, which takes away most of its aliasing.
            let [since, until] = [phase, 1.0 - phase].map(|it| (1.0 - it / speed).max(0.0));
            2.0 * phase - 1.0 + since * since - until * until
        }
        Wave::Modulated { index } => (angle + index * angle.sin()).sin(),
        Wave::Saturated { drive } => {
            let offset = SATURATION_BIAS * 2.0 / PI;
            (drive * (angle.sin() + SATURATION_BIAS)).tanh() - offset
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
