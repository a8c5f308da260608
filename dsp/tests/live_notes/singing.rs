//! With the usual settings.

use humroll_dsp::live::LiveSettings;
use humroll_dsp::synth::{self, Tone};
use humroll_dsp::{Pitch, SampleRate, Seconds};

use crate::played::{Played, RATE, events, melody, notes, pitches, play};

fn usual(tones: &[Tone]) -> Vec<Played> {
    play(tones, LiveSettings::default())
}

#[test]
fn the_demo_is_played_in_time_at_any_rate_and_gain() {
    let tones = synth::demo_tones();
    for (rate, gain) in [(8000, 1.0), (44_100, 0.02), (48_000, 2.0), (192_000, 1.0)] {
        let rate = SampleRate(rate);
        let samples: Vec<f32> = synth::demo(rate).iter().map(|sample| gain * sample).collect();
        let played = notes(&events(&samples, rate, LiveSettings::default()));
        assert_eq!(pitches(&played), Vec::from_iter(tones.iter().map(|tone| tone.pitch.0 as u8)), "{rate:?}");
        for (note, tone) in played.iter().zip(&tones) {
            assert!((0.0..0.08).contains(&(note.emitted - tone.onset).0), "{note:?}");
            assert!((note.onset - tone.onset).0.abs() < 0.03, "{note:?}");
            assert!((note.ended - tone.onset - tone.length).0.abs() < 0.08, "{note:?}");
        }
    }
}

#[test]
fn it_plays_from_a_bass_voice_to_a_whistle() {
    for lowest in [36, 48, 72, 88] {
        let expected = [0, 4, 7, 2].map(|step| lowest + step);
        assert_eq!(pitches(&usual(&melody(&expected.map(f32::from), 0.4, 0.35))), expected);
    }
}

#[test]
fn a_wide_vibrato_stays_on_its_note() {
    for pitch in [48, 57, 69] {
        for depth in [0.3, 0.6, 0.9] {
            let tone = Tone::new(Seconds(0.3), Seconds(2.5), Pitch(pitch.into())).with_vibrato(depth);
            assert_eq!(pitches(&usual(&[tone])), [pitch], "{depth}");
        }
    }
}

#[test]
fn a_scoop_is_waited_out() {
    let tone = Tone::new(Seconds(0.3), Seconds(0.5), Pitch(52.0));
    let straight = usual(&[tone.with_scoop(0.0)])[0].emitted;
    for depth in [1.0, 2.0, 3.0] {
        let played = usual(&[tone.with_scoop(depth)]);
        assert_eq!(pitches(&played), [52], "{depth}");
        assert!(played[0].emitted > straight, "{depth}");
    }
}

/// A scoop that sets out from a note that was just sung can pass for that note at first.
#[test]
fn a_scoop_from_an_earlier_note_soon_reaches_its_own() {
    let plain = melody(&[52.0, 55.0, 60.0, 64.0, 57.0], 0.7, 0.5);
    for depth in [1.0, 2.0, 3.0] {
        let played = usual(&Vec::from_iter(plain.iter().map(|tone| tone.with_scoop(depth))));
        assert!(played.len() <= plain.len() + 1, "{played:?}");
        for tone in &plain {
            let sounding = played.iter().rfind(|note| note.emitted < tone.onset + Seconds(0.35));
            assert_eq!(sounding.map(|note| note.pitch), Some(tone.pitch.0 as u8), "{played:?}");
        }
    }
}

#[test]
fn each_syllable_on_one_pitch_is_a_note() {
    for interval in [0.14, 0.25, 0.6] {
        assert_eq!(pitches(&usual(&melody(&[57.0; 8], interval, interval))), [57; 8], "{interval}");
    }
}

#[test]
fn a_slur_moves_to_each_note_and_to_none_between() {
    let expected = [55, 57, 58, 62, 57, 56];
    let mut tones = melody(&expected.map(f32::from), 0.45, 0.45);
    tones[1..].iter_mut().for_each(|tone| *tone = tone.slurred(Seconds(0.09)));
    assert_eq!(pitches(&usual(&tones)), expected);
}

#[test]
fn a_glide_that_has_no_onset_still_ends_on_its_note() {
    let mut tones = melody(&[55.0, 58.0], 2.0, 2.0);
    tones[1] = tones[1].slurred(Seconds(2.5));
    let played = pitches(&usual(&tones));
    assert!(played.is_sorted() && played[0] == 55 && played.last() == Some(&58), "{played:?}");
}

#[test]
fn a_louder_note_has_a_higher_velocity() {
    let tones = melody(&[57.0, 60.0, 62.0, 64.0], 0.5, 0.4);
    let played =
        usual(&Vec::from_iter(tones.iter().zip([0.5, 0.15, 0.5, 1.0]).map(|(it, gain)| it.with_gain(gain))));
    let [first, soft, middling, loud] = [0, 1, 2, 3].map(|index| played[index].velocity);
    assert!(soft + 0.2 < middling && middling + 0.1 < loud && (first - middling).abs() < 0.15, "{played:?}");
}

#[test]
fn silence_noise_and_a_faint_mains_hum_play_nothing() {
    let mut random = fastrand::Rng::with_seed(0);
    let length = RATE.samples(Seconds(4.0)).0 as usize;
    let mut hiss = |level: f32| level * (2.0 * random.f32() - 1.0);
    let mains = |index: usize| (std::f32::consts::TAU * 120.0 * index as f32 / RATE.0 as f32).sin();
    let bursts: Vec<f32> =
        (0..length).map(|index| hiss(if index % 9000 < 3000 { 0.3 } else { 0.002 })).collect();
    let hum: Vec<f32> = (0..length).map(|index| 0.002 * mains(index) + hiss(0.0005)).collect();
    for samples in [vec![0.0; length], vec![0.5; length], bursts, hum] {
        assert_eq!(events(&samples, RATE, LiveSettings::default()), []);
    }
}
