//! A source and filter voice: a glottal sawtooth and breath through four formants and a notch, and a hiss beside them.

use std::f32::consts::TAU;

use super::controls::{Controls, OFF};
use super::curve::{ControlCurve, STEPS};
use super::filters::{BandPass, Resonator};
use super::glottis::{Glottis, sawtooth, sine};
use super::lpc::{self, Frame};
use super::recording::{RATE, SAMPLES, STEP};
use crate::effects::gain;
use crate::rng::SeededRng;

/// The amplitude of a sawtooth's first harmonic.
const SAWTOOTH_FUNDAMENTAL: f32 = 0.64;

/// What stays the same during a performance.
#[derive(Clone, Copy)]
pub(super) struct VocalTract {
    /// The sawtooth's amplitude beside that of a sine at the fundamental. A whistle has almost none.
    pub(super) buzz: f32,
    /// Towards 1 the odd harmonics vanish, and towards -1 the even ones.
    pub(super) hollowness: f32,
    tilt_hertz: f32,
    muffled_hertz: f32,
    /// What a closed mouth lets past the muffling.
    leak: f32,
    /// The amplitude of the breath in the voice.
    pub(super) breathiness: f32,
    damping: f32,
    fourth_formant: f32,
    jitter: f32,
    /// From 0 to 1: how far the swells that come from harmonics crossing formants are evened out.
    evenness: f32,
}

impl VocalTract {
    pub(super) fn random(rng: &mut SeededRng) -> Self {
        Self {
            buzz: rng.log_uniform(0.25, 5.0),
            hollowness: if rng.chance(0.04) { rng.uniform(0.3, 0.85) } else { 0.0 },
            tilt_hertz: rng.log_uniform(600.0, 8000.0),
            muffled_hertz: rng.log_uniform(250.0, 700.0),
            leak: rng.log_uniform(0.02, 0.35),
            breathiness: rng.log_uniform(0.003, 0.12),
            damping: rng.log_uniform(0.8, 2.5),
            fourth_formant: rng.uniform(3400.0, 4600.0),
            jitter: rng.up_to(0.012),
            evenness: rng.uniform(0.5, 1.0),
        }
    }

    /// The sound, whose mean square is about 1 where `level` is 0.
    pub(super) fn render(&self, controls: &Controls, rng: &mut SeededRng) -> Vec<f32> {
        let voice = self.endless_voice(controls, rng);
        self.articulate(voice, controls, rng)
    }

    /// The same, with the spectral envelopes of speech, one for each step, in place of its own formants.
    pub(super) fn render_speech(
        &self,
        mut envelopes: Vec<Frame>,
        controls: &Controls,
        rng: &mut SeededRng,
    ) -> Vec<f32> {
        let pulses = self.pulses(controls, rng);
        let noise = Vec::from_iter((0..SAMPLES).map(|_| rng.noise()));
        // A singer carries the voice through an "m" or an "l" more evenly than a talker does.
        let evenness = rng.uniform(0.0, 0.8);
        envelopes.iter_mut().for_each(|frame| frame.level_db *= 1.0 - evenness * frame.voicing);
        let voice = lpc::synthesise(&envelopes, &pulses, &noise);
        // Evening the rest out would fill the other consonants in.
        Self { evenness: 0.0, ..*self }.articulate(voice, controls, rng)
    }

    /// The slope of the glottal wave, with breath. At full buzz its spectrum is flat, and its mean square about 1.
    fn pulses(&self, controls: &Controls, rng: &mut SeededRng) -> Vec<f32> {
        let mut glottis = Glottis::default();
        let mut last = 0.0;
        let mut pulses = Vec::with_capacity(SAMPLES);
        for step in 0..STEPS {
            let hertz = controls.hertz(step);
            let creak = controls.creak.0[step];
            let buzz = gain(controls.effort.0[step]) * (0.5 + self.buzz).min(1.0);
            // A sawtooth jumps by 2, once in each period.
            let scale = 0.5 * (RATE / hertz).sqrt();
            for _ in 0..STEP {
                let (advance, strength) = glottis.advance(hertz, self.jitter, creak, rng);
                let fundamental = SAWTOOTH_FUNDAMENTAL * (1.0 - buzz) * sine(glottis.phase);
                let wave = buzz * sawtooth(glottis.phase, advance) + fundamental;
                pulses.push(scale * strength * (wave - last) + 2.0 * self.breathiness * rng.noise());
                last = wave;
            }
        }
        pulses
    }

    /// Starts and stops a voice that is endless, and adds the breath and the hiss.
    fn articulate(&self, mut samples: Vec<f32>, controls: &Controls, rng: &mut SeededRng) -> Vec<f32> {
        let loudness = envelope(&samples);
        let usual = (loudness.iter().map(|it| it.ln()).sum::<f32>() / STEPS as f32).exp();
        let mut hiss = Resonator::default();
        let mut breath = [Resonator::default(); 2];
        let mut voice_gain = 0.0;
        for (step, block) in samples.chunks_mut(STEP).enumerate() {
            let at = |curve: &ControlCurve| curve.0[step];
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
                    block.iter_mut().for_each(|sample| *sample += filter.process(amplitude * rng.noise()));
                }
            }
        }
        samples
    }

    /// The voice as if it never stopped or changed its effort.
    fn endless_voice(&self, controls: &Controls, rng: &mut SeededRng) -> Vec<f32> {
        let mut formants = [Resonator::default(); 4];
        let mut notch = BandPass::default();
        let [tilt, muffling] = [self.tilt_hertz, self.muffled_hertz].map(|it| 1.0 - (-TAU * it / RATE).exp());
        let mut glottis = Glottis::default();
        let mut tilted = 0.0;
        let mut muffled = [0.0; 2];
        let mut samples = Vec::with_capacity(SAMPLES);
        for step in 0..STEPS {
            let at = |curve: &ControlCurve| curve.0[step];
            let hertz = controls.hertz(step);
            let muffle = at(&controls.muffle).clamp(-0.2, 1.2);
            let creak = at(&controls.creak);
            let [first, second, third] = controls.formants.each_ref().map(at);
            // A singer opens the mouth rather than let the pitch pass the first formant.
            let centres = [first.max(hertz), second.max(1.3 * hertz), third, self.fourth_formant];
            for ((formant, centre), width) in
                formants.iter_mut().zip(centres).zip([80.0, 100.0, 150.0, 250.0])
            {
                formant.tune(centre, width * self.damping * (1.0 + muffle));
            }
            let open = self.leak.powf(muffle);
            let effort = gain(at(&controls.effort));
            let depth = at(&controls.notch);
            let breathiness = self.breathiness * (0.5 + self.buzz) / effort.sqrt();
            notch.tune(at(&controls.notch_hertz), 1.0);
            for _ in 0..STEP {
                let (advance, strength) = glottis.advance(hertz, self.jitter, creak, rng);
                let phase = glottis.phase;
                let opposite = if phase < 0.5 { phase + 0.5 } else { phase - 0.5 };
                let buzz = sawtooth(phase, advance) + self.hollowness * sawtooth(opposite, advance);
                let pulse = self.buzz * effort * buzz + (1.0 - self.hollowness.max(0.0)) * sine(phase);
                tilted += tilt * (strength * pulse - tilted);
                let source = tilted + breathiness * rng.noise();
                let vowel = formants.iter_mut().fold(source, |sound, formant| formant.process(sound));
                let vowel = vowel - depth * notch.process(vowel);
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
