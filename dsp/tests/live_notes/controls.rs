//! The key, the steadiness and the wheel.

use humroll_dsp::live::{LiveSettings, LiveTracker, PitchClasses};
use humroll_dsp::synth::{self, Tone};
use humroll_dsp::{Pitch, Seconds};

use crate::played::{Events, RATE, melody, notes, pitches, play};

fn in_c_major() -> LiveSettings {
    LiveSettings { key: PitchClasses::of([0, 2, 4, 5, 7, 9, 11]), ..LiveSettings::default() }
}

fn bending() -> LiveSettings {
    LiveSettings { bend: true, ..LiveSettings::default() }
}

#[test]
fn a_key_takes_a_stray_note_to_its_nearest() {
    let tones = melody(&[60.0, 64.0, 67.0, 66.25, 62.0, 60.75], 0.5, 0.4);
    assert_eq!(pitches(&play(&tones, LiveSettings::default())), [60, 64, 67, 66, 62, 61]);
    assert_eq!(pitches(&play(&tones, in_c_major())), [60, 64, 67, 67, 62, 60]);
}

#[test]
fn a_key_follows_a_singer_who_drifts_by_over_a_quarter_tone() {
    let meant = [60, 62, 64, 65, 67, 65, 64, 62].repeat(3);
    for drift in [-0.7, 0.7] {
        let drifted =
            |(&note, index): (&u8, u8)| f32::from(note) + drift * (f32::from(index) / 16.0).min(1.0);
        let tones = melody(&Vec::from_iter(meant.iter().zip(0..).map(drifted)), 0.45, 0.4);
        assert_eq!(pitches(&play(&tones, in_c_major())), meant, "{drift}");
        assert_ne!(pitches(&play(&tones, LiveSettings::default())), meant, "{drift}");
    }
}

#[test]
fn more_steadiness_makes_notes_later() {
    let tones = synth::demo_tones();
    let [quick, usual, steady] = [0.0, 0.5, 1.0].map(|steadiness| {
        let played = play(&tones, LiveSettings { steadiness, ..LiveSettings::default() });
        let delay =
            |tone: &Tone| played.iter().map(|note| (note.emitted - tone.onset).0).find(|&it| it > 0.0);
        tones.iter().filter_map(delay).sum::<f64>()
    });
    assert!(quick < usual && usual < steady, "{quick} {usual} {steady}");
}

#[test]
fn the_wheel_follows_a_vibrato_only_if_asked_to() {
    let tones = [Tone::new(Seconds(0.3), Seconds(1.5), Pitch(57.0)).with_vibrato(0.5)];
    assert!(play(&tones, LiveSettings::default())[0].bends.is_empty());
    let played = play(&tones, bending());
    assert_eq!(pitches(&played), [57]);
    let lowest = played[0].bends.iter().copied().fold(0.0, f32::min);
    let highest = played[0].bends.iter().copied().fold(0.0, f32::max);
    assert!((-0.6..-0.35).contains(&lowest) && (0.35..0.6).contains(&highest), "{lowest} {highest}");
}

#[test]
fn settings_that_change_during_a_note_centre_the_wheel_and_leave_the_note_on() {
    let samples = synth::hum(&[Tone::new(Seconds(0.3), Seconds(1.5), Pitch(61.3))], RATE);
    let (before, after) = samples.split_at(RATE.samples(Seconds(1.0)).0 as usize);
    let mut events = Events::new();
    let mut tracker = LiveTracker::new(RATE, bending());
    tracker.push(before, &mut |time, event| events.push((time, event)));
    tracker.set(in_c_major());
    tracker.push(after, &mut |time, event| events.push((time, event)));

    let played = notes(&events);
    assert_eq!(pitches(&played), [61]);
    assert!(played[0].ended > Seconds(1.7));
    assert!(matches!(played[0].bends[..], [.., bent, 0.0] if bent > 0.1), "{played:?}");
}
