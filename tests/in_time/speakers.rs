//! Humming along to FL while the microphone hears its speakers.

use humroll_dsp::{
    Pitch, Seconds,
    synth::{self, Tone},
};

use super::{open_beside_fl, perform_along, send};
use crate::support::{BPM, RATE, chords::pluck, desktop::Desktop};

const BEAT: f64 = 60.0 / BPM;
const BEATS_IN_PATTERN: u8 = 8;
const BAR_ONE: f64 = 0.2;

fn energy(samples: &[f32]) -> f32 {
    samples.iter().map(|it| it * it).sum()
}

/// Chords with a bass on every beat of so many `rounds` of the pattern.
fn backing(rounds: u8, length: usize) -> Vec<f32> {
    const CHORDS: [[f64; 4]; 2] = [[45.0, 57.0, 60.0, 64.0], [41.0, 53.0, 57.0, 60.0]];
    let mut samples = vec![0.0; length];
    for beat in 0..rounds * BEATS_IN_PATTERN {
        for key in CHORDS[usize::from(beat / 4 % 2)] {
            pluck(&mut samples, BAR_ONE + f64::from(beat) * BEAT, 0.9 * BEAT, |_| key);
        }
    }
    samples
}

#[test]
fn rounds_in_which_only_the_backing_sounds_do_not_count() {
    // The beat on which each note starts, and what is hummed.
    const LINE: [(u8, u8); 7] = [(0, 69), (1, 72), (2, 67), (3, 64), (4, 65), (5, 69), (6, 72)];
    const ROUNDS_WAITED: u8 = 1;
    const ROUNDS: u8 = ROUNDS_WAITED + 1;
    let tone = |(beat, midi): (u8, u8)| {
        let onset = BAR_ONE + f64::from(ROUNDS_WAITED * BEATS_IN_PATTERN + beat) * BEAT;
        Tone::new(Seconds(onset), Seconds(0.8 * BEAT), Pitch(f32::from(midi))).with_vibrato(0.3)
    };
    let mut room = synth::hum(&LINE.map(tone), RATE);
    room.resize(
        RATE.samples(Seconds(BAR_ONE + f64::from(ROUNDS * BEATS_IN_PATTERN + 1) * BEAT)).0 as usize,
        0.0,
    );
    let backing = backing(ROUNDS, room.len());
    // Each of its rounds is 9 dB below the voice's.
    let gain = (energy(&room) * f32::from(ROUNDS) / energy(&backing) / 8.0).sqrt();
    room.iter_mut().zip(backing).for_each(|(sample, played)| *sample += gain * played);

    let desktop = Desktop::with_microphone();
    let _humroll = open_beside_fl(&desktop, &[], "exec humroll");
    desktop.click("Loop recording");
    desktop.click("No loop");
    perform_along(&desktop, &room, BAR_ONE, &[]);
    desktop.press("r");

    let meant = LINE.map(|(beat, midi)| (96 * i64::from(beat), i64::from(midi)));
    assert_eq!(send(&desktop), meant, "{}", desktop.sandbox.document());
}
