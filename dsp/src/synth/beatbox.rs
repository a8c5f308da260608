//! A synthetic beatboxer: noise through a resonance, over a thump.

use std::f64::consts::{PI, TAU};

use crate::{Drum, SampleRate, Seconds};

const AMPLITUDE: f64 = 0.5;
/// A mouth makes one sound at a time, and takes this long to close before the next.
const CLOSING: Seconds = Seconds(0.015);
const CLOSING_SILENCE: Seconds = Seconds(0.25);
/// A sound is 50 dB down after this many of its time constants.
const TIME_CONSTANTS: f64 = 6.0;
/// No two strokes are quite alike: each resonance is off by up to this share.
const VARIATION: f64 = 0.06;
/// In cycles a sample.
const HIGHEST_RESONANCE: f64 = 0.42;

/// One part of a sound, which rises for `attack` seconds and dies away with the time constant `decay`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Layer {
    source: Source,
    hertz: f64,
    level: f64,
    attack: f64,
    decay: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    /// A sine that starts an octave higher.
    Thump,
    Noise {
        q: f64,
    },
}

const fn noise(hertz: f64, q: f64, level: f64, attack: f64, decay: f64) -> Layer {
    Layer { source: Source::Noise { q }, hertz, level, attack, decay }
}

const THUMP: Layer = Layer { source: Source::Thump, hertz: 75.0, level: 1.0, attack: 0.002, decay: 0.04 };
const KICK: &[Layer] = &[THUMP, noise(400.0, 1.0, 0.2, 0.001, 0.012)];
const SNARE: &[Layer] = &[noise(1700.0, 1.5, 0.3, 0.001, 0.045), noise(500.0, 1.0, 0.15, 0.001, 0.02)];
const CLOSED_HAT: &[Layer] = &[noise(8000.0, 2.0, 0.15, 0.001, 0.014)];
const OPEN_HAT: &[Layer] = &[noise(7000.0, 2.5, 0.15, 0.003, 0.12)];
const TONGUE_CLICK: &[Layer] = &[noise(1100.0, 12.0, 0.4, 0.0005, 0.008)];
const BREATH: &[Layer] = &[noise(1400.0, 1.5, 0.03, 0.15, 0.05)];

/// A sound to make with the mouth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    /// When it starts.
    pub onset: Seconds,
    /// What it imitates, if that is one of the four drums.
    pub drum: Option<Drum>,
    layers: &'static [Layer],
    gain: f32,
}

impl Stroke {
    /// An imitation of a drum. A kick peaks near -6 dBFS.
    pub fn new(onset: Seconds, drum: Drum) -> Self {
        let layers = match drum {
            Drum::Kick => KICK,
            Drum::Snare => SNARE,
            Drum::ClosedHat => CLOSED_HAT,
            Drum::OpenHat => OPEN_HAT,
        };
        Self { onset, drum: Some(drum), layers, gain: 1.0 }
    }

    /// A click of the tongue, as for a rim: a hit that is like none of the four drums.
    pub fn tongue_click(onset: Seconds) -> Self {
        Self { onset, drum: None, layers: TONGUE_CLICK, gain: 1.0 }
    }

    /// A breath of a third of a second, which is no hit.
    pub fn breath(onset: Seconds) -> Self {
        Self { onset, drum: None, layers: BREATH, gain: 1.0 }
    }

    /// The same stroke, with its amplitude multiplied by `gain`.
    #[must_use]
    pub fn with_gain(self, gain: f32) -> Self {
        Self { gain, ..self }
    }

    fn end(&self) -> Seconds {
        let lengths = self.layers.iter().map(|layer| layer.attack + TIME_CONSTANTS * layer.decay);
        self.onset + Seconds(lengths.fold(0.0, f64::max))
    }
}

/// A stroke for each letter of `steps`, a sixteenth apart: `k` is a kick, `s` a snare, `c` a closed hat, `o` an
/// open hat, `r` a tongue click and `b` a breath. Any other character is a rest.
pub fn groove(steps: &str, bpm: f64, start: Seconds) -> Vec<Stroke> {
    let stroke = |(step, letter): (usize, char)| {
        let onset = start + Seconds(15.0 / bpm) * step as f64;
        match letter {
            'k' => Some(Stroke::new(onset, Drum::Kick)),
            's' => Some(Stroke::new(onset, Drum::Snare)),
            'c' => Some(Stroke::new(onset, Drum::ClosedHat)),
            'o' => Some(Stroke::new(onset, Drum::OpenHat)),
            'r' => Some(Stroke::tongue_click(onset)),
            'b' => Some(Stroke::breath(onset)),
            _ => None,
        }
    };
    steps.chars().enumerate().filter_map(stroke).collect()
}

/// Makes `strokes`, and ends with a quarter of a second of silence.
pub fn beatbox(strokes: &[Stroke], rate: SampleRate) -> Vec<f32> {
    let end = strokes.iter().map(Stroke::end).fold(Seconds(0.0), Seconds::max);
    let mut samples = vec![0.0; rate.samples(end + CLOSING_SILENCE).0 as usize];
    let mut rng = fastrand::Rng::with_seed(0);
    for stroke in strokes {
        let later = strokes.iter().map(|other| other.onset).filter(|&onset| onset > stroke.onset);
        let [from, to] = [stroke.onset, later.fold(stroke.end(), Seconds::min)].map(|it| rate.samples(it).0);
        for layer in stroke.layers {
            let layer = Layer {
                hertz: layer.hertz * (1.0 + VARIATION * (2.0 * rng.f64() - 1.0)),
                level: AMPLITUDE * layer.level * f64::from(stroke.gain),
                ..*layer
            };
            layer.add_to(&mut samples[from as usize..to as usize], f64::from(rate.0), &mut rng);
        }
    }
    samples
}

impl Layer {
    fn add_to(&self, samples: &mut [f32], rate: f64, rng: &mut fastrand::Rng) {
        let length = samples.len() as f64 / rate;
        let cycles = (self.hertz / rate).min(HIGHEST_RESONANCE);
        let mut phase = 0.0;
        let (mut inputs, mut outputs) = ([0.0; 2], [0.0; 2]);
        for (index, sample) in samples.iter_mut().enumerate() {
            let age = index as f64 / rate;
            let source = match self.source {
                Source::Thump => {
                    phase += TAU * cycles * (1.0 + (-2.0 * age / self.decay).exp());
                    phase.sin()
                }
                Source::Noise { q } => {
                    // A band-pass biquad, scaled to give a power of about 1.
                    let width = (TAU * cycles).sin() / (2.0 * q);
                    let input = (2.0 * rng.f64() - 1.0) * (3.0 * (1.0 + width) / width).sqrt();
                    let feedback = 2.0 * (TAU * cycles).cos() * outputs[0] - (1.0 - width) * outputs[1];
                    let output = (width * (input - inputs[1]) + feedback) / (1.0 + width);
                    (inputs, outputs) = ([input, inputs[0]], [output, outputs[0]]);
                    output
                }
            };
            let rise = (0.5 * PI * (age / self.attack).min(1.0)).sin().powi(2);
            let fall = (-(age - self.attack).max(0.0) / self.decay).exp();
            let closing = ((length - age) / CLOSING.0).min(1.0);
            *sample += (self.level * rise * fall * closing * source) as f32;
        }
    }
}
