//! A source and filter voice: a glottal sawtooth and breath through four formants and a notch, and a hiss beside them.

use std::f32::consts::TAU;

use humroll_dsp::{Hertz, Pitch};

use super::filters::{BandPass, Resonator};
use super::track::{STEP, STEPS, Track};
use super::{RATE, SAMPLES, gain};
use crate::dice::Dice;

/// The level of a source that is off.
pub(super) const OFF: f32 = -80.0;

/// What moves during a performance.
#[derive(Clone)]
pub(super) struct Controls {
    pub(super) pitch: Track,
    /// As an amplitude, so that it can fade to nothing.
    pub(super) voicing: Track,
    pub(super) level: Track,
    pub(super) breath: Track,
    pub(super) hiss: Track,
    pub(super) hiss_hertz: Track,
    pub(super) formants: [Track; 3],
    /// From 0 to 1: how far the mouth is closed.
    pub(super) muffle: Track,
    /// From 0 to 1: how much every other period is weakened, as in a creak.
    pub(super) creak: Track,
    /// From 0 to 1: the depth of the notch that the nose, or the sides of the tongue, cut in the spectrum.
    pub(super) notch: Track,
    pub(super) notch_hertz: Track,
    /// In decibels: the harmonics beside the fundamental, and the breath beside both.
    pub(super) effort: Track,
}

impl Controls {
    pub(super) fn silent(pitch: f32, formants: [f32; 3]) -> Self {
        Self {
            pitch: Track::level(pitch),
            voicing: Track::level(0.0),
            level: Track::level(0.0),
            breath: Track::level(OFF),
            hiss: Track::level(OFF),
            hiss_hertz: Track::level(4000.0),
            formants: formants.map(Track::level),
            muffle: Track::level(0.0),
            creak: Track::level(0.0),
            notch: Track::level(0.0),
            notch_hertz: Track::level(1000.0),
            effort: Track::level(0.0),
        }
    }
}

/// What stays the same during a performance.
#[derive(Clone, Copy)]
pub(super) struct Tract {
    /// The sawtooth's amplitude beside that of a sine at the fundamental. A whistle has almost none.
    pub(super) buzz: f32,
    /// Towards 1 the odd harmonics vanish, and towards -1 the even ones.
    pub(super) hollowness: f32,
    tilt_hertz: f32,
    muffled_hertz: f32,
    /// What a closed mouth lets past the muffling.
    leak: f32,
    /// The amplitude of the breath in the voice.
    pub(super) huskiness: f32,
    damping: f32,
    fourth_formant: f32,
    jitter: f32,
    /// From 0 to 1: how far the swells that come from harmonics crossing formants are evened out.
    evenness: f32,
}

impl Tract {
    pub(super) fn random(dice: &mut Dice) -> Self {
        Self {
            buzz: dice.ratio_between(0.25, 5.0),
            hollowness: if dice.chance(0.04) { dice.between(0.3, 0.85) } else { 0.0 },
            tilt_hertz: dice.ratio_between(600.0, 8000.0),
            muffled_hertz: dice.ratio_between(250.0, 700.0),
            leak: dice.ratio_between(0.02, 0.35),
            huskiness: dice.ratio_between(0.003, 0.12),
            damping: dice.ratio_between(0.8, 2.5),
            fourth_formant: dice.between(3400.0, 4600.0),
            jitter: dice.up_to(0.012),
            evenness: dice.between(0.5, 1.0),
        }
    }

    /// The sound, whose mean square is about 1 where `level` is 0.
    pub(super) fn render(&self, controls: &Controls, dice: &mut Dice) -> Vec<f32> {
        let mut samples = self.endless_voice(controls, dice);
        let loudness = envelope(&samples);
        let usual = (loudness.iter().map(|it| it.ln()).sum::<f32>() / STEPS as f32).exp();
        let (mut hiss, mut breath) = (Resonator::default(), [Resonator::default(); 2]);
        let mut voice_gain = 0.0;
        for (step, block) in samples.chunks_mut(STEP).enumerate() {
            let at = |track: &Track| track.0[step];
            let evening = (usual / loudness[step]).powf(self.evenness) / usual;
            let target = at(&controls.voicing).max(0.0) * gain(at(&controls.level)) * evening;
            let slope = (target - voice_gain) / STEP as f32;
            for sample in block.iter_mut() {
                voice_gain += slope;
                *sample *= voice_gain;
            }

            let [first, second, _] = &controls.formants;
            let [low, high] = &mut breath;
            for (filter, hertz, width, level) in [
                (&mut hiss, at(&controls.hiss_hertz), 0.45 * at(&controls.hiss_hertz), at(&controls.hiss)),
                (low, at(first) + 200.0, 500.0, at(&controls.breath) - 5.0),
                (high, at(second), 700.0, at(&controls.breath) - 2.0),
            ] {
                if level > OFF + 10.0 {
                    filter.tune(hertz, width);
                    let amplitude = gain(level + at(&controls.level)) / filter.noise_gain();
                    block.iter_mut().for_each(|sample| *sample += filter.pass(amplitude * dice.noise()));
                }
            }
        }
        samples
    }

    /// The voice as if it never stopped or changed its effort.
    fn endless_voice(&self, controls: &Controls, dice: &mut Dice) -> Vec<f32> {
        let (mut formants, mut notch) = ([Resonator::default(); 4], BandPass::default());
        let [tilt, muffling] = [self.tilt_hertz, self.muffled_hertz].map(|it| 1.0 - (-TAU * it / RATE).exp());
        let (mut phase, mut is_odd_period, mut wobble) = (0.0, false, 1.0);
        let (mut tilted, mut muffled) = (0.0, [0.0; 2]);
        let mut samples = Vec::with_capacity(SAMPLES);
        for step in 0..STEPS {
            let at = |track: &Track| track.0[step];
            let hertz = Hertz::from(Pitch(at(&controls.pitch).clamp(24.0, 104.0))).0;
            let (muffle, creak) = (at(&controls.muffle).clamp(-0.2, 1.2), at(&controls.creak));
            let [first, second, third] = controls.formants.each_ref().map(at);
            // A singer opens the mouth rather than let the pitch pass the first formant.
            let centres = [first.max(hertz), second.max(1.3 * hertz), third, self.fourth_formant];
            for ((formant, centre), width) in
                formants.iter_mut().zip(centres).zip([80.0, 100.0, 150.0, 250.0])
            {
                formant.tune(centre, width * self.damping * (1.0 + muffle));
            }
            let open = self.leak.powf(muffle);
            let (effort, depth) = (gain(at(&controls.effort)), at(&controls.notch));
            let huskiness = self.huskiness * (0.5 + self.buzz) / effort.sqrt();
            notch.tune(at(&controls.notch_hertz), 1.0);
            for _ in 0..STEP {
                let advance = wobble * hertz / RATE;
                phase += advance;
                if phase >= 1.0 {
                    (phase, is_odd_period) = (phase - 1.0, !is_odd_period);
                    wobble = 1.0 + (self.jitter + 0.03 * creak) * dice.noise();
                }
                let opposite = if phase < 0.5 { phase + 0.5 } else { phase - 0.5 };
                let buzz = sawtooth(phase, advance) + self.hollowness * sawtooth(opposite, advance);
                let pulse = self.buzz * effort * buzz + (1.0 - self.hollowness.max(0.0)) * sine(phase);
                let pulse = if is_odd_period { pulse * (1.0 - creak) } else { pulse };
                tilted += tilt * (pulse - tilted);
                let source = tilted + huskiness * dice.noise();
                let vowel = formants.iter_mut().fold(source, |sound, formant| formant.pass(sound));
                let vowel = vowel - depth * notch.pass(vowel);
                muffled[0] += muffling * (vowel - muffled[0]);
                muffled[1] += muffling * (muffled[0] - muffled[1]);
                samples.push(open * vowel + (1.0 - open) * muffled[1]);
            }
        }
        samples
    }
}

/// The root mean square around each step, over about 30 ms.
fn envelope(samples: &[f32]) -> Vec<f32> {
    const REACH: usize = 12;
    let power = |block: &[f32]| block.iter().map(|sample| sample * sample).sum::<f32>() / STEP as f32;
    let powers: Vec<f32> = samples.chunks(STEP).map(power).collect();
    let around = |step: usize| {
        let near = step.saturating_sub(REACH)..STEPS.min(step + REACH);
        let sum: f32 = near.map(|other| powers[other] * (REACH - other.abs_diff(step)) as f32).sum();
        (sum.sqrt() / REACH as f32).max(1e-6)
    };
    (0..STEPS).map(around).collect()
}

/// A falling sawtooth whose jump is rounded off over a sample, which keeps aliasing low.
fn sawtooth(phase: f32, advance: f32) -> f32 {
    let (since, until) = ((1.0 - phase / advance).max(0.0), (1.0 - (1.0 - phase) / advance).max(0.0));
    1.0 - 2.0 * phase - since * since + until * until
}

/// Two parabolas, corrected to within a thousandth of a sine.
fn sine(phase: f32) -> f32 {
    let angle = 1.0 - 2.0 * phase;
    let parabola = 4.0 * angle * (1.0 - angle.abs());
    parabola * (0.775 + 0.225 * parabola.abs())
}
