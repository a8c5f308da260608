//! Test signals whose pitch, level and harmonics are given instant by instant.

use std::f64::consts::TAU;

use humroll_dsp::{ANALYSIS_RATE, Analysis, Hertz, Pitch, Seconds, SungNote, Tracker};

pub(crate) const SINE: &[f64] = &[1.0];
pub(crate) const HUM: &[f64] = &[1.0, 0.5, 0.3, 0.15, 0.08];
pub(crate) const AAH: &[f64] = &[0.5, 0.6, 1.0, 0.8, 0.6, 0.3, 0.2, 0.2, 0.15, 0.1, 0.1, 0.1];

const RATE: f64 = ANALYSIS_RATE.0 as f64;

/// A sound that fades in and out over 10 ms. `shape` gives the pitch and the gain at each time.
pub(crate) fn voice(seconds: f64, harmonics: &[f64], shape: impl Fn(f64) -> (f64, f64)) -> Vec<f32> {
    let mut phase = 0.0;
    let sample = |index: usize| {
        let time = index as f64 / RATE;
        let (pitch, gain) = shape(time);
        let cycles = f64::from(Hertz::from(Pitch(pitch as f32)).0) / RATE;
        phase += TAU * cycles;
        let audible = harmonics.iter().zip(1_u8..).take((0.48 / cycles) as usize);
        let wave: f64 = audible.map(|(level, n)| level * (f64::from(n) * phase).sin()).sum();
        let fade = (time.min(seconds - time) / 0.01).min(1.0);
        (0.15 * gain * fade * wave) as f32
    };
    (0..(seconds * RATE) as usize).map(sample).collect()
}

pub(crate) fn steady(seconds: f64, harmonics: &[f64], pitch: f64) -> Vec<f32> {
    voice(seconds, harmonics, |_| (pitch, 1.0))
}

/// One unbroken sound that slides from each pitch to the next in 40 ms.
pub(crate) fn legato(seconds_each: f64, pitches: &[f64]) -> Vec<f32> {
    voice(seconds_each * pitches.len() as f64, HUM, |time| {
        let slide = |(pair, n): (&[f64], u8)| {
            let progress = 0.5 + (time - f64::from(n) * seconds_each) / 0.04;
            (pair[1] - pair[0]) * progress.clamp(0.0, 1.0)
        };
        (pitches[0] + pitches.windows(2).zip(1..).map(slide).sum::<f64>(), 1.0)
    })
}

pub(crate) fn silence(seconds: f64) -> Vec<f32> {
    vec![0.0; (seconds * RATE) as usize]
}

/// Noise that is white when `smoothing` is 0, and darker as it nears 1.
pub(crate) fn noise(seconds: f64, amplitude: f32, smoothing: f32) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut state = 0.0;
    let sample = |_| {
        state = smoothing * state + (1.0 - smoothing * smoothing).sqrt() * (2.0 * random.f32() - 1.0);
        amplitude * state
    };
    (0..(seconds * RATE) as usize).map(sample).collect()
}

pub(crate) fn mix(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

pub(crate) fn analyse(samples: &[f32]) -> Analysis {
    let mut tracker = Tracker::new();
    tracker.push(samples);
    tracker.finish()
}

/// The notes in `samples`, which must be well formed, whatever else a test asks of them.
#[track_caller]
pub(crate) fn notes(samples: &[f32]) -> Vec<SungNote> {
    let analysis = analyse(samples);
    let notes = analysis.notes();
    let mut free_from = Seconds(0.0);
    for note in &notes {
        assert!(free_from <= note.onset && note.onset < note.offset, "{notes:#?}");
        assert!((0.0..=1.0).contains(&note.velocity) && (0.0..=1.0).contains(&note.confidence), "{note:?}");
        free_from = note.offset;
    }
    assert!(free_from <= analysis.duration());
    notes
}

/// Checks the notes in `samples` against pairs of an onset, to 30 ms, and a MIDI number, to 25 cents.
#[track_caller]
pub(crate) fn check(samples: &[f32], expected: &[(f64, f64)]) {
    check_within(0.0301, samples, expected);
}

/// The same, with onsets to so many `seconds`.
#[track_caller]
pub(crate) fn check_within(seconds: f64, samples: &[f32], expected: &[(f64, f64)]) {
    let heard: Vec<_> = notes(samples).iter().map(|note| (note.onset.0, f64::from(note.pitch.0))).collect();
    let close = |(a, b): (&(f64, f64), &(f64, f64))| (a.0 - b.0).abs() < seconds && (a.1 - b.1).abs() < 0.25;
    let agree = heard.len() == expected.len() && heard.iter().zip(expected).all(close);
    assert!(agree, "heard {heard:.2?}\n sang {expected:.2?}");
}
