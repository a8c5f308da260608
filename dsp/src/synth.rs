//! A synthetic hummer, for the demo and for tests. The same notes always give the same samples.

use std::f64::consts::{PI, TAU};

use crate::{Hertz, Pitch, SampleRate, Seconds};

/// The tempo of [`demo`], in beats per minute.
pub const DEMO_BPM: f64 = 100.0;

/// The time of the first beat of [`demo`].
pub const DEMO_BAR_ONE: Seconds = Seconds(0.3);

/// Four bars in A minor, as (beat, beats, MIDI number).
const DEMO_PHRASE: [(f64, f64, f32); 14] = [
    (0.0, 1.0, 57.0),
    (1.0, 0.5, 60.0),
    (1.5, 1.5, 64.0),
    (3.0, 1.0, 62.0),
    (4.0, 1.0, 60.0),
    (5.0, 0.5, 62.0),
    (5.5, 2.0, 57.0),
    (8.0, 1.0, 60.0),
    (9.0, 0.5, 64.0),
    (9.5, 1.5, 67.0),
    (11.0, 1.0, 64.0),
    (12.0, 1.0, 62.0),
    (13.0, 0.5, 59.0),
    (13.5, 2.0, 57.0),
];

/// The amplitudes of the harmonics of a voice with closed lips.
const HARMONICS: [f64; 8] = [1.0, 0.5, 0.3, 0.14, 0.08, 0.05, 0.03, 0.015];
const AMPLITUDE: f64 = 0.25;
const BREATH: f64 = 0.02;
const ATTACK: Seconds = Seconds(0.02);
const RELEASE: Seconds = Seconds(0.05);
const SCOOP_SEMITONES: f64 = 0.5;
const SCOOP_DECAY: Seconds = Seconds(0.015);
const VIBRATO_HZ: f64 = 5.5;
const VIBRATO_SEMITONES: f64 = 0.12;
const VIBRATO_GROWTH: Seconds = Seconds(0.4);
const CLOSING_SILENCE: Seconds = Seconds(0.25);

/// A note to hum.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tone {
    /// When it starts.
    pub onset: Seconds,
    /// How long it lasts, its release included.
    pub length: Seconds,
    /// The pitch that it settles on.
    pub pitch: Pitch,
    /// Its amplitude, where 1 is an ordinary hum that peaks near -8 dBFS.
    pub gain: f32,
}

impl Tone {
    /// A note of ordinary loudness.
    pub fn new(onset: Seconds, length: Seconds, pitch: Pitch) -> Self {
        Self { onset, length, pitch, gain: 1.0 }
    }

    /// The same note, louder or softer.
    #[must_use]
    pub fn with_gain(self, gain: f32) -> Self {
        Self { gain, ..self }
    }

    fn envelope(&self, age: Seconds) -> f64 {
        let fade = |progress: f64| 0.5 - 0.5 * (PI * progress.clamp(0.0, 1.0)).cos();
        let release = RELEASE.min(self.length * 0.3);
        f64::from(self.gain) * fade(age.0 / ATTACK.0) * fade((self.length - age).0 / release.0)
    }

    fn frequency(&self, age: Seconds) -> Hertz {
        let scoop = SCOOP_SEMITONES * (-age.0 / SCOOP_DECAY.0).exp();
        let depth = VIBRATO_SEMITONES * (age.0 / VIBRATO_GROWTH.0).min(1.0);
        let vibrato = depth * (TAU * VIBRATO_HZ * age.0).sin();
        Pitch(self.pitch.0 + (vibrato - scoop) as f32).into()
    }
}

/// Hums `tones`, each as a syllable of its own, and ends with a quarter of a second of silence.
pub fn hum(tones: &[Tone], rate: SampleRate) -> Vec<f32> {
    let index = |time: Seconds| rate.samples(time).0 as usize;
    let end = tones.iter().map(|tone| tone.onset + tone.length).fold(Seconds(0.0), Seconds::max);
    let mut samples = vec![0.0; index(end + CLOSING_SILENCE)];
    let mut breath = fastrand::Rng::with_seed(0);
    let sample_period = 1.0 / f64::from(rate.0);

    for tone in tones {
        let mut phase = 0.0;
        let span = samples.iter_mut().take(index(tone.onset + tone.length)).skip(index(tone.onset));
        for (count, sample) in span.enumerate() {
            let age = Seconds(count as f64 * sample_period);
            let cycles_per_sample = f64::from(tone.frequency(age).0) * sample_period;
            phase += TAU * cycles_per_sample;
            let below_nyquist = HARMONICS.iter().zip(1_u8..).take((0.45 / cycles_per_sample) as usize);
            let voice: f64 = below_nyquist.map(|(level, n)| level * (f64::from(n) * phase).sin()).sum();
            let noise = BREATH * (2.0 * breath.f64() - 1.0);
            *sample += (AMPLITUDE * tone.envelope(age) * (voice + noise)) as f32;
        }
    }
    samples
}

/// The notes that [`demo`] hums.
pub fn demo_tones() -> Vec<Tone> {
    let beat = Seconds(60.0 / DEMO_BPM);
    let tone = |&(start, beats, pitch): &(f64, f64, f32)| {
        let accent = if start % 4.0 == 0.0 { 1.0 } else { 0.8 };
        Tone::new(DEMO_BAR_ONE + beat * start, beat * beats, Pitch(pitch)).with_gain(accent)
    };
    DEMO_PHRASE.iter().map(tone).collect()
}

/// A four-bar phrase in A minor at [`DEMO_BPM`], starting at [`DEMO_BAR_ONE`].
pub fn demo(rate: SampleRate) -> Vec<f32> {
    hum(&demo_tones(), rate)
}
