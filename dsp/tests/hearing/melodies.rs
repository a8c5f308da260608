//! Notes.

use std::f64::consts::TAU;

use humroll_dsp::synth::{self, Tone};
use humroll_dsp::{ANALYSIS_RATE, Hertz, Pitch, Seconds};

use crate::voice::{AAH, HUM, SINE, check, legato, mix, noise, notes, silence, steady, voice};

/// Syllables that follow each other without a rest.
fn syllables(seconds_each: f64, pitches: &[f64]) -> Vec<Tone> {
    let length = Seconds(seconds_each);
    let tone = |(&pitch, n): (&f64, u16)| Tone::new(length * f64::from(n), length, Pitch(pitch as f32));
    pitches.iter().zip(0..).map(tone).collect()
}

fn evenly(seconds_each: f64, pitches: &[f64]) -> Vec<(f64, f64)> {
    pitches.iter().zip(0..).map(|(&pitch, n)| (seconds_each * f64::from(n), pitch)).collect()
}

#[track_caller]
fn check_tones(samples: &[f32], tones: &[Tone]) {
    check(samples, &tones.iter().map(|tone| (tone.onset.0, f64::from(tone.pitch.0))).collect::<Vec<_>>());
}

#[track_caller]
fn check_hummed(tones: &[Tone]) {
    check_tones(&synth::hum(tones, ANALYSIS_RATE), tones);
}

#[test]
fn the_demo_gives_exactly_its_notes() {
    let samples = synth::demo(ANALYSIS_RATE);
    let tones = synth::demo_tones();
    check_tones(&samples, &tones);
    for (note, tone) in notes(&samples).iter().zip(&tones) {
        assert!((note.pitch.0 - tone.pitch.0).abs() < 0.05, "{note:?}");
        assert!((note.offset - tone.onset - tone.length).0.abs() < 0.04, "{note:?}");
        assert!(note.confidence > 0.8, "{note:?}");
    }
}

#[test]
fn vibrato_is_one_note() {
    for (hertz, semitones) in [(5.5, 0.6), (4.5, 0.5), (6.5, 0.8), (5.5, 1.0)] {
        let swing = |time: f64| (TAU * hertz * time).sin();
        let samples = voice(3.0, AAH, |time| (57.0 + semitones * swing(time), 1.0 + 0.15 * swing(time)));
        check(&samples, &[(0.0, 57.0)]);
    }
}

#[test]
fn dum_dum_dum_is_three() {
    for pitch in [40.0, 52.0, 69.0, 90.0] {
        for seconds_each in [0.15, 0.4, 1.0] {
            check_hummed(&syllables(seconds_each, &[pitch; 3]));
        }
    }
}

#[test]
fn a_dip_in_an_unbroken_hum_repeats_the_note() {
    let dip = |time: f64, at: f64| 0.75 * (-((time - at) / 0.025).powi(2)).exp();
    let samples = voice(1.2, HUM, |time| (55.0, 1.0 - dip(time, 0.39) - dip(time, 0.79)));
    check(&samples, &evenly(0.4, &[55.0; 3]));
}

#[test]
fn a_legato_semitone_is_two() {
    for pitches in [[57.0, 58.0], [45.0, 44.0], [84.4, 85.4]] {
        for seconds_each in [0.2, 0.5, 2.0] {
            check(&legato(seconds_each, &pitches), &evenly(seconds_each, &pitches));
        }
    }
}

#[test]
fn a_slow_slide_of_a_semitone_is_two_notes_as_well() {
    let slide = |time: f64| ((time - 0.4) / 0.2).clamp(0.0, 1.0);
    let heard = notes(&voice(1.0, HUM, |time| (57.0 + slide(time), 1.0)));
    assert_eq!(heard.iter().map(|note| note.pitch.0.round()).collect::<Vec<_>>(), [57.0, 58.0]);
    assert!((0.4..0.6).contains(&heard[1].onset.0), "{heard:?}");
}

#[test]
fn a_phrase_26_decibels_below_another_keeps_its_notes() {
    let mut tones = syllables(0.3, &[57.0, 59.0, 60.0, 62.0, 62.0, 60.0]);
    for tone in &mut tones[3..] {
        *tone = tone.with_gain(0.05);
    }
    check_hummed(&tones);
}

#[test]
fn legato_leaps_leave_no_notes_between() {
    let pitches = [48.0, 55.0, 52.0, 64.0, 52.0, 50.0];
    check(&legato(0.3, &pitches), &evenly(0.3, &pitches));
}

#[test]
fn a_scoop_and_a_fall_belong_to_their_note() {
    let bend = |time: f64| 3.0 * (1.0 - time / 0.1).max(0.0) + 3.0 * ((time - 0.5) / 0.1).max(0.0);
    let samples = [silence(0.2), voice(0.6, HUM, |time| (60.0 - bend(time), 1.0)), silence(0.2)].concat();
    check(&samples, &[(0.2, 60.0)]);
}

#[test]
fn a_scoop_that_lingers_below_its_note_is_no_note() {
    for semitones in [1.0, 1.5] {
        let below = |time: f64| semitones * ((0.24 - time) / 0.16).clamp(0.0, 1.0);
        let scooped = voice(0.8, AAH, |time| (60.0 - below(time), 1.0));
        check(&[silence(0.2), scooped, silence(0.2)].concat(), &[(0.2, 60.0)]);
    }
}

#[test]
fn sixteenths_at_150_bpm_are_all_kept() {
    let run = [57.0, 59.0, 60.0, 62.0, 64.0, 65.0, 67.0, 69.0, 67.0, 65.0, 64.0, 62.0, 60.0, 59.0, 57.0];
    check_hummed(&syllables(0.1, &run));
    check_hummed(&syllables(0.1, &[57.0; 8]));
    check(&legato(0.1, &run), &evenly(0.1, &run));
}

#[test]
fn breath_is_no_note() {
    for smoothing in [0.0, 0.8, 0.95, 0.99] {
        let breath = noise(0.5, 0.1, smoothing);
        check(&noise(10.0, 0.1, smoothing), &[]);
        check(
            &[steady(0.5, HUM, 55.0), breath, steady(0.5, HUM, 57.0)].concat(),
            &evenly(1.0, &[55.0, 57.0]),
        );
    }
}

#[test]
fn mains_hum_behind_the_voice_is_no_note() {
    let tones = [0.5, 1.5].map(|onset| Tone::new(Seconds(onset), Seconds(0.4), Pitch(57.0)));
    let sung = [synth::hum(&tones, ANALYSIS_RATE), silence(30.0)].concat();
    let mains = voice(32.0, HUM, |_| (Pitch::from(Hertz(60.0)).0.into(), 0.02));
    check_tones(&mix(&sung, &mains), &tones);
    check(&mains, &[]);
}

#[test]
fn the_range_runs_from_a_low_hum_to_a_whistle() {
    check_hummed(&syllables(0.4, &[33.0, 35.0, 33.0]));
    let whistle = f64::from(Pitch::from(Hertz(3000.0)).0);
    check(&steady(0.4, SINE, whistle), &[(0.0, whistle)]);
}

#[test]
fn a_tone_below_the_range_is_no_note() {
    check(&steady(1.0, SINE, Pitch::from(Hertz(20.6)).0.into()), &[]);
}

#[test]
fn a_take_that_spans_one_semitone_or_none_needs_no_wider_range() {
    check(&steady(1.0, SINE, 45.0), &[(0.0, 45.0)]);
    check_hummed(&syllables(0.3, &[45.0, 46.0, 45.0]));
}

#[test]
fn weak_odd_harmonics_do_not_lift_a_note_an_octave() {
    let hollow = steady(0.5, &[0.1, 1.0, 0.05, 0.5, 0.03, 0.3], 52.0);
    let before = steady(0.5, HUM, 50.0);
    let after = steady(0.5, HUM, 53.0);
    check(&[&before[..], &hollow, &after].concat(), &evenly(0.5, &[50.0, 52.0, 53.0]));
    check(&[before, silence(0.1), hollow, silence(0.1), after].concat(), &evenly(0.6, &[50.0, 52.0, 53.0]));
}

#[test]
fn a_sung_octave_stays_an_octave() {
    check_hummed(&syllables(0.4, &[50.0, 64.0, 53.0, 65.0, 53.0]));
}

#[test]
fn velocity_follows_loudness_and_not_the_recording_gain() {
    let tones = syllables(0.4, &[57.0, 59.0, 60.0, 62.0]);
    let tones: Vec<_> =
        tones.iter().zip([0.15, 0.3, 0.6, 1.2]).map(|(it, gain)| it.with_gain(gain)).collect();
    let samples = synth::hum(&tones, ANALYSIS_RATE);
    check_tones(&samples, &tones);
    let loud = notes(&samples);
    assert!(loud.windows(2).all(|pair| pair[1].velocity > pair[0].velocity + 0.1), "{loud:#?}");

    let quiet = notes(&samples.iter().map(|sample| sample / 1024.0).collect::<Vec<_>>());
    assert_eq!(quiet.len(), loud.len());
    for (quiet, loud) in quiet.iter().zip(&loud) {
        assert_eq!((quiet.onset, quiet.offset), (loud.onset, loud.offset));
        assert!((quiet.velocity - loud.velocity).abs() < 0.01);
    }
}

#[test]
fn doubtful_notes_have_low_confidence() {
    let confidence = |samples: &[f32]| notes(samples).iter().map(|note| note.confidence).reduce(f32::max);
    let clear = steady(0.4, HUM, 57.0);
    assert!(confidence(&clear).unwrap() > 0.9);
    assert!(confidence(&mix(&clear, &noise(0.4, 0.12, 0.8))).unwrap() < 0.7);
    assert!(confidence(&voice(0.2, HUM, |time| (55.0 + 15.0 * time, 1.0))).unwrap() < 0.6);
}

#[test]
fn nan_samples_and_a_dc_offset_do_no_harm() {
    let mut samples: Vec<f32> = synth::demo(ANALYSIS_RATE).iter().map(|sample| sample + 0.3).collect();
    for (index, bad) in [(100, f32::NAN), (9000, f32::INFINITY), (30_000, f32::MAX), (50_000, f32::NAN)] {
        samples[index] = bad;
    }
    check_tones(&samples, &synth::demo_tones());
}

#[test]
fn the_last_onset_of_nine_minutes_is_as_exact_as_the_first() {
    let second = [silence(0.5), steady(0.2, HUM, 57.0), silence(0.3)].concat();
    let notes = notes(&second.repeat(540));
    assert_eq!(notes.len(), 540);
    assert!((notes[539].onset.0 - notes[0].onset.0 - 539.0).abs() < 1e-6);
}

#[test]
fn a_metronome_in_the_microphone_neither_adds_nor_splits_notes() {
    let tones = [(0.3, 57.0), (1.8, 60.0), (3.8, 55.0)]
        .map(|(at, pitch)| Tone::new(Seconds(at), Seconds(1.2), Pitch(pitch)));
    let click = voice(0.5, SINE, |time| (88.0, (-time / 0.008).exp()));
    check_tones(
        &mix(&synth::hum(&tones, ANALYSIS_RATE), &mix(&click.repeat(11), &noise(6.0, 0.003, 0.8))),
        &tones,
    );
}
