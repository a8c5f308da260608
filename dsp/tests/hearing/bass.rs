//! Pitches down to 27.5 Hz.

use humroll_dsp::SungNote;

use crate::voice::{HUM, SINE, analyse, check, check_within, mix, notes, silence, steady, voice};

/// A string whose overtones are louder than its fundamental.
const STRING: &[f64] = &[0.3, 0.5, 0.3, 0.4, 0.25, 0.5, 0.2, 0.3, 0.1, 0.2, 0.1, 0.1];

const LINE: [f64; 7] = [21.0, 33.0, 26.0, 26.0, 38.0, 31.0, 23.0];
const LENGTH: f64 = 0.5;

/// Notes of [`LENGTH`] after a moment of silence, and when each should be heard.
fn line(note: impl Fn(f64) -> Vec<f32>) -> (Vec<f32>, Vec<(f64, f64)>) {
    let samples = [silence(0.2), LINE.map(note).concat(), silence(0.2)].concat();
    (samples, (0_u8..).zip(LINE).map(|(index, pitch)| (0.2 + LENGTH * f64::from(index), pitch)).collect())
}

/// It starts an octave high, and fades.
fn kick(pitch: f64) -> Vec<f32> {
    voice(LENGTH, SINE, |time| (pitch + 12.0 * (-time / 0.02).exp(), 4.0 * (-time / 0.6).exp()))
}

#[test]
fn an_808_is_followed_through_its_drop_clean_or_distorted() {
    let distorted = |pitch| kick(pitch).iter().map(|it| 0.5 * (6.0 * it + 0.2).tanh() - 0.1).collect();
    for (samples, expected) in [line(kick), line(distorted)] {
        // Where distortion levels the attack, an onset is known only to about a period.
        check_within(0.045, &samples, &expected);
        assert!(!analyse(&samples).has_chords());
    }
}

#[test]
fn an_808_has_the_pitch_that_it_drops_to_however_quick_its_notes_or_slow_its_drop() {
    const RIFF: [f64; 8] = [25.0, 32.0, 28.0, 32.0, 30.0, 25.0, 30.0, 28.0];
    for (length, drop, tolerance) in [(0.214, 0.01, 0.05), (0.43, 0.04, 0.15)] {
        let note = |pitch: f64| {
            voice(length, SINE, |time| (pitch + 12.0 * (-time / drop).exp(), (-time / 0.6).exp()))
        };
        let heard = notes(&RIFF.map(note).concat());
        let is_right = |(note, pitch): (&SungNote, f64)| (f64::from(note.pitch.0) - pitch).abs() < tolerance;
        assert!(heard.len() == RIFF.len() && heard.iter().zip(RIFF).all(is_right), "{heard:#?}");
    }
}

#[test]
fn a_bass_string_is_heard_at_its_fundamental_and_is_no_chord() {
    let (samples, expected) = line(|pitch| voice(LENGTH, STRING, |time| (pitch, (-time / 0.3).exp())));
    check(&samples, &expected);
    assert!(!analyse(&samples).has_chords());
}

#[test]
fn a_long_bass_note_lasts_while_it_fades() {
    let heard = notes(&voice(2.0, SINE, |time| (28.0, (-time / 0.8).exp())));
    assert!(heard.len() == 1 && heard[0].offset.0 > 1.8, "{heard:#?}");
}

#[test]
fn a_chord_that_repeats_at_a_low_period_is_no_bass_note() {
    // The fourth, fifth and sixth harmonics of 32.7 Hz.
    let triad = [48.0, 51.863, 55.02].map(|pitch| steady(2.0, HUM, pitch));
    let analysis = analyse(&mix(&mix(&triad[0], &triad[1]), &triad[2]));
    assert!(analysis.frames().iter().filter_map(|frame| frame.pitch).all(|pitch| pitch.0 > 30.0));
}

#[test]
fn mains_hum_under_a_voice_is_no_bass_note() {
    let sung =
        [silence(0.5), steady(0.6, HUM, 60.0), silence(0.6), steady(0.6, HUM, 64.0), silence(0.5)].concat();
    let mains = voice(2.8, SINE, |_| (31.35, 0.15));
    check(&mix(&sung, &mains), &[(0.5, 60.0), (1.7, 64.0)]);
}
