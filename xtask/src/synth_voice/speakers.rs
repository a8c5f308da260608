//! An instrument that is played live by the voice, as the microphone hears it from the speakers.

use std::f32::consts::TAU;

use humroll_dsp::{Hertz, Pitch};

use super::recording::{RATE, Recording, SAMPLES};
use crate::effects::{energy, gain};
use crate::rng::SeededRng;

/// The samples in one period of its waveform.
const TABLE: usize = 1024;

/// Adds a steady tone at each note's nearest semitone, which starts late and goes on after the voice has stopped.
pub(super) fn play_along(recording: &mut Recording, rng: &mut SeededRng) {
    let round_trip = rng.uniform(0.01, 0.08);
    let level = gain(-rng.uniform(9.0, 30.0));
    let release = rng.log_uniform(0.01, 0.15);
    let transposition = if rng.chance(0.2) { -12.0 } else { 0.0 };
    let highest = recording.labels.iter().map(|label| label.pitch.0).fold(0.0, f32::max);
    let waveform = waveform(Hertz::from(Pitch(highest)), rng);
    let index = |time: f32| ((time * RATE) as usize).min(SAMPLES);

    let starts: Vec<f32> =
        recording.labels.iter().map(|it| it.onset.0 as f32 + rng.uniform(0.01, 0.08)).collect();
    let voice = recording.samples.clone();
    for (number, (label, &start)) in recording.labels.iter().zip(&starts).enumerate() {
        let sung = &voice[index(label.onset.0 as f32)..index(label.offset.0 as f32)];
        let amplitude = level * (energy(sung) / sung.len().max(1) as f32).sqrt();
        let let_go = label.offset.0 as f32 + 0.03 + rng.up_to(0.3);
        let held = starts.get(number + 1).map_or(let_go, |&next| next.min(let_go)) - start;
        let hertz = Hertz::from(Pitch(label.pitch.0.round() + transposition)).0;
        let span = index(start + round_trip)..index(start + round_trip + held.max(0.0) + 7.0 * release);
        for (age, sample) in recording.samples[span].iter_mut().enumerate() {
            let age = age as f32 / RATE;
            let envelope = (age / 0.005).min(1.0) * (-(age - held).max(0.0) / release).exp();
            *sample += amplitude * envelope * waveform[(age * hertz * TABLE as f32) as usize % TABLE];
        }
    }
}

/// From a sine to a sawtooth, with a mean square of 1.
fn waveform(highest: Hertz, rng: &mut SeededRng) -> Vec<f32> {
    let slope = rng.uniform(0.8, 4.0);
    let mut table = vec![0.0; TABLE];
    for harmonic in (1..=16_u8).map(f32::from).take(((0.45 * RATE / highest.0) as usize).max(1)) {
        let amplitude = harmonic.powf(-slope) * rng.uniform(0.4, 1.0);
        for (index, sample) in table.iter_mut().enumerate() {
            *sample += amplitude * (TAU * harmonic * index as f32 / TABLE as f32).sin();
        }
    }
    let scale = (TABLE as f32 / energy(&table)).sqrt();
    table.iter().map(|sample| scale * sample).collect()
}
