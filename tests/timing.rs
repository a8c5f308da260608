//! What `transcribe` makes of a singer's time, and of sounds that have tripped other transcribers.

use std::f64::consts::TAU;
use std::fs;

use humroll_dsp::synth::{self, Tone};
use humroll_dsp::{Pitch, SampleRate, Seconds};
use humroll_score::MidiFile;

use crate::support::Desk;

const RATE: SampleRate = SampleRate(44_100);

fn starts(desk: &Desk, file: &str, options: &[&str]) -> Vec<f64> {
    desk.humroll(&[&["transcribe", file, "-o", "out.mid"], options].concat()).succeeds();
    let midi = MidiFile::parse(&fs::read(desk.path("out.mid")).unwrap()).unwrap();
    midi.notes.iter().map(|note| note.start.0).collect()
}

#[test]
fn a_singer_who_slows_down_is_fitted_to_the_beat_or_keeps_their_timing() {
    let desk = Desk::new();
    let time = |beat: f64| Seconds(0.4 + 0.5 * beat * (1.0 + 0.003 * beat));
    let beats: Vec<f64> = (0..20).map(f64::from).collect();
    let tone = |&beat: &f64| Tone::new(time(beat), Seconds(0.4), Pitch(55.0 + 2.0 * (beat % 3.0) as f32));
    desk.write_audio("slowing.wav", &synth::hum(&Vec::from_iter(beats.iter().map(tone)), RATE));

    assert_eq!(starts(&desk, "slowing.wav", &["--grid", "1/16"]), beats);
    let doubled = starts(&desk, "slowing.wav", &["--grid", "1/16", "--bpm", "226", "--timing", "fit"]);
    assert_eq!(doubled, Vec::from_iter(beats.iter().map(|beat| 2.0 * beat)));
    let kept = starts(&desk, "slowing.wav", &["--bpm", "120"]);
    assert!((kept[19] - 2.0 * time(19.0).0).abs() < 0.06, "{kept:?}");
    let swung = starts(&desk, "slowing.wav", &["--grid", "1/4", "--swing", "75%", "--strength", "1"]);
    assert_eq!(swung[..4], [0.0, 1.25, 2.0, 3.25]);

    desk.humroll(&["transcribe", "slowing.wav", "--swing", "66"]).exits(2, &["0 to 1"]);
    desk.humroll(&["transcribe", "slowing.wav", "--timing", "loose"]).exits(2, &["keep, fit or auto"]);
}

#[test]
fn sixteenths_at_150_bpm_are_all_kept_in_every_format() {
    let desk = Desk::new();
    let run = [57, 59, 60, 62, 64, 64, 65, 67, 69, 67, 65, 64, 62, 60, 60, 57_u8];
    let tone = |(&midi, step): (&u8, u8)| {
        Tone::new(Seconds(0.1) * f64::from(step), Seconds(0.1), Pitch(midi.into()))
    };
    desk.write_audio("run.wav", &synth::hum(&Vec::from_iter(run.iter().zip(0..).map(tone)), RATE));

    let rows = desk.humroll(&["transcribe", "run.wav", "--format", "csv"]).succeeds().rows();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row[2] as u8)), run);
    let on_grid = starts(&desk, "run.wav", &["--bpm", "150", "--grid", "1/16", "--shortest", "1/16"]);
    assert_eq!(on_grid, Vec::from_iter((0..16).map(|step| f64::from(step) / 4.0)));
}

#[test]
fn a_tone_below_the_range_gives_no_notes_and_names_the_range() {
    let desk = Desk::new();
    let rumble =
        (0..RATE.0).map(|index| 0.5 * (TAU * 20.6 * f64::from(index) / f64::from(RATE.0)).sin() as f32);
    desk.write_audio("rumble.wav", &Vec::from_iter(rumble));
    let run = desk.humroll(&["transcribe", "rumble.wav", "--format", "csv"]).exits(0, &["55 to 3,000 Hz"]);
    assert!(run.rows().is_empty());
}

#[test]
fn the_notes_are_the_same_on_any_number_of_threads() {
    let desk = Desk::new();
    desk.write_audio("long.wav", &synth::demo(RATE).repeat(3));
    let json = |threads| {
        desk.humroll(&["transcribe", "long.wav", "--format", "json", "--threads", threads]).succeeds()
    };
    let alone = json("1");
    assert!(alone.stderr.contains("42 notes"), "{alone:#?}");
    assert!(alone.stdout == json("2").stdout && alone.stdout == json("7").stdout);
}
