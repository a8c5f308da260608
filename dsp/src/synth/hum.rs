//! A synthetic hummer.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use crate::{Hertz, Pitch, SampleRate, Samples, Seconds};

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
/// In cycles a sample. Harmonics above this would alias.
const HIGHEST_HARMONIC: f64 = 0.45;
const AMPLITUDE: f64 = 0.25;
const BREATH: f64 = 0.02;
const ATTACK: Seconds = Seconds(0.02);
const RELEASE: Seconds = Seconds(0.05);
/// A short note's release takes no more than this share of it.
const MOST_RELEASE_SHARE: f64 = 0.3;
/// The time that a scoop of one semitone takes.
const SCOOP_TIME: Seconds = Seconds(0.07);
const VIBRATO_HZ: f64 = 5.5;
const VIBRATO_GROWTH: Seconds = Seconds(0.2);
const CLOSING_SILENCE: Seconds = Seconds(0.25);

/// A note to hum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tone {
    /// When it starts.
    pub onset: Seconds,
    /// How long it lasts, its release included.
    pub length: Seconds,
    /// The pitch that it settles on.
    pub pitch: Pitch,
    gain: f32,
    scoop: f32,
    vibrato: f32,
    /// How long the slide from the note before takes, if this is no syllable of its own.
    slide: Option<Seconds>,
}

impl Tone {
    /// A syllable of its own, peaking near -8 dBFS, with a slight scoop and a slight vibrato.
    pub fn new(onset: Seconds, length: Seconds, pitch: Pitch) -> Self {
        Self { onset, length, pitch, gain: 1.0, scoop: 0.4, vibrato: 0.12, slide: None }
    }

    /// The same note, with its amplitude multiplied by `gain`.
    #[must_use]
    pub fn with_gain(self, gain: f32) -> Self {
        Self { gain, ..self }
    }

    /// The same note, starting this far below its pitch.
    #[must_use]
    pub fn with_scoop(self, semitones: f32) -> Self {
        Self { scoop: semitones, ..self }
    }

    /// The same note, swinging this far either way.
    #[must_use]
    pub fn with_vibrato(self, semitones: f32) -> Self {
        Self { vibrato: semitones, ..self }
    }

    /// The same note, reached by sliding from the one before in this time, with no new syllable.
    #[must_use]
    pub fn slurred(self, slide: Seconds) -> Self {
        Self { slide: Some(slide), scoop: 0.0, ..self }
    }

    fn end(&self) -> Seconds {
        self.onset + self.length
    }

    /// Its pitch and its gain at `time`.
    fn at(&self, time: Seconds) -> [f64; 2] {
        let age = (time - self.onset).0.max(0.0);
        // A deeper scoop takes longer.
        let scoop = f64::from(self.scoop);
        let below = scoop * (1.0 - ease(age / (SCOOP_TIME.0 * scoop.abs().sqrt().max(0.1))));
        let swing = (age / VIBRATO_GROWTH.0).min(1.0) * (TAU * VIBRATO_HZ * age).sin();
        [f64::from(self.pitch.0) - below + f64::from(self.vibrato) * swing, f64::from(self.gain)]
    }
}

/// Hums `tones`, and ends with a quarter of a second of silence.
pub fn hum(tones: &[Tone], rate: SampleRate) -> Vec<f32> {
    let end = tones.iter().map(Tone::end).fold(Seconds(0.0), Seconds::max);
    let mut samples = vec![0.0; rate.samples(end + CLOSING_SILENCE).0 as usize];
    let mut breath = fastrand::Rng::with_seed(0);
    for syllable in tones.chunk_by(|_, next| next.slide.is_some()) {
        let last = syllable[syllable.len() - 1];
        let release = RELEASE.min(last.length * MOST_RELEASE_SHARE);
        let sung = |time| slide_through(syllable, time);
        add_syllable(&mut samples, syllable[0].onset..last.end(), release, sung, rate, &mut breath);
    }
    samples
}

/// Hums one syllable over these `seconds`. `pitch_at` gives its MIDI number from the seconds since its onset.
pub fn glide(seconds: Range<f64>, pitch_at: impl Fn(f64) -> f64, rate: SampleRate) -> Vec<f32> {
    let span = Seconds(seconds.start)..Seconds(seconds.end);
    let mut samples = vec![0.0; rate.samples(span.end + CLOSING_SILENCE).0 as usize];
    let sung = |time: Seconds| [pitch_at(time.0 - seconds.start), 1.0];
    add_syllable(&mut samples, span, RELEASE, sung, rate, &mut fastrand::Rng::with_seed(0));
    samples
}

/// `sung` gives the pitch and the gain at a time.
fn add_syllable(
    samples: &mut [f32],
    span: Range<Seconds>,
    release: Seconds,
    sung: impl Fn(Seconds) -> [f64; 2],
    rate: SampleRate,
    breath: &mut fastrand::Rng,
) {
    let mut phase = 0.0;
    for index in rate.samples(span.start).0..rate.samples(span.end).0 {
        let time = rate.seconds(Samples(index));
        let [pitch, gain] = sung(time);
        let cycles_per_sample = f64::from(Hertz::from(Pitch(pitch as f32)).0) / f64::from(rate.0);
        phase += TAU * cycles_per_sample;

        let below_nyquist =
            HARMONICS.iter().zip(1_u8..).take((HIGHEST_HARMONIC / cycles_per_sample) as usize);
        let voice: f64 = below_nyquist.map(|(level, n)| level * (f64::from(n) * phase).sin()).sum();
        let noise = BREATH * (2.0 * breath.f64() - 1.0);
        let envelope = ease((time - span.start).0 / ATTACK.0) * ease((span.end - time).0 / release.0);
        samples[index as usize] += (AMPLITUDE * gain * envelope * (voice + noise)) as f32;
    }
}

/// The pitch and the gain at `time` of a syllable that slides from each of its tones to the next.
fn slide_through(tones: &[Tone], time: Seconds) -> [f64; 2] {
    let progress = |tone: &Tone| tone.slide.map_or(1.0, |slide| 0.5 + (time - tone.onset).0 / slide.0);
    let current = tones.partition_point(|tone| progress(tone) > 0.0).saturating_sub(1);
    let from = tones[current.saturating_sub(1)].at(time);
    let to = tones[current].at(time);
    let arrived = ease(progress(&tones[current]));
    [0, 1].map(|n| from[n] + arrived * (to[n] - from[n]))
}

/// A smooth step from 0 to 1.
fn ease(progress: f64) -> f64 {
    0.5 - 0.5 * (PI * progress.clamp(0.0, 1.0)).cos()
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
