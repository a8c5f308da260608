//! A closed loop: the tracker hears the instrument that it plays.

use humroll_dsp::Seconds;
use humroll_dsp::live::{LiveSettings, LiveTracker, PitchClasses};
use humroll_dsp::synth::{self, Speakers, Tone};

use crate::played::{RATE, melody, notes, pitches};

/// How long a note may outlast the voice.
const LONGEST_HOLD: Seconds = Seconds(0.45);

fn rooms() -> impl Iterator<Item = Speakers> {
    let levels = [10.0, 18.0, 30.0].into_iter();
    levels.flat_map(|below_db| {
        [(0.01, 0.05, 0.2, 0), (0.04, 1.0, 0.4, -1), (0.08, 0.4, 0.8, 0)].map(
            |(round_trip, release, reverberation, octaves)| Speakers {
                below_db,
                round_trip: Seconds(round_trip),
                release: Seconds(release),
                reverberation: Seconds(reverberation),
                octaves,
            },
        )
    })
}

fn assert_only_the_voice_plays(tones: &[Tone], settings: LiveSettings, expected: &[u8]) {
    let mut voice = synth::hum(tones, RATE);
    voice.resize(voice.len() + RATE.samples(Seconds(2.0)).0 as usize, 0.0);
    let mut random = fastrand::Rng::with_seed(0);
    voice.iter_mut().for_each(|sample| *sample += 5e-4 * (random.f32() - 0.5));
    for speakers in rooms() {
        // The tracker is not told to finish, so it has to end the last note by itself.
        let played = notes(&speakers.play(&voice, RATE, &mut LiveTracker::new(RATE, settings)));
        assert_eq!(pitches(&played), expected, "{speakers:?}");
        for (note, tone) in played.iter().zip(tones) {
            let held = note.ended - (tone.onset + tone.length);
            assert!((Seconds(-0.1)..LONGEST_HOLD).contains(&held), "{speakers:?} {note:?}");
        }
    }
}

#[test]
fn the_speakers_hold_no_note() {
    let tones = melody(&[48.0, 57.2, 63.9], 2.0, 1.0);
    assert_only_the_voice_plays(&tones, LiveSettings::default(), &[48, 57, 64]);
}

#[test]
fn the_speakers_hold_no_note_that_is_bent_or_moved_into_a_key() {
    let settings = LiveSettings { key: PitchClasses::of([0, 4, 7]), bend: true, ..LiveSettings::default() };
    assert_only_the_voice_plays(&melody(&[55.3, 60.25, 65.2], 2.0, 1.0), settings, &[55, 60, 64]);
}

#[test]
fn the_late_sound_of_a_short_note_starts_no_other() {
    let tones = melody(&[57.0, 57.0, 64.0, 60.0], 0.6, 0.12);
    assert_only_the_voice_plays(&tones, LiveSettings::default(), &[57, 57, 64, 60]);
}

#[test]
fn a_melody_is_heard_over_its_own_sound() {
    let expected = [57, 60, 60, 62, 64, 59, 57];
    assert_only_the_voice_plays(
        &melody(&expected.map(f32::from), 0.4, 0.35),
        LiveSettings::default(),
        &expected,
    );
}

#[test]
fn the_speakers_hold_no_note_in_noise_or_after_a_slow_fade() {
    for (hiss, fade_db) in [(0.025, 0.0), (5e-4, 9.0)] {
        let mut voice = synth::hum(&melody(&[57.25], 2.0, 1.5), RATE);
        let length = voice.len() as f32;
        voice.resize(2 * voice.len(), 0.0);
        let mut random = fastrand::Rng::with_seed(0);
        for (index, sample) in voice.iter_mut().enumerate() {
            let gain = 10.0_f32.powf(-fade_db * index as f32 / length / 20.0);
            *sample = gain * *sample + hiss * (random.f32() - 0.5);
        }
        for speakers in rooms().filter(|speakers| speakers.octaves == 0) {
            let played =
                notes(&speakers.play(&voice, RATE, &mut LiveTracker::new(RATE, LiveSettings::default())));
            assert_eq!(pitches(&played), [57], "{speakers:?}");
            assert!(played[0].ended < Seconds(1.8) + LONGEST_HOLD, "{speakers:?} {played:?}");
        }
    }
}
