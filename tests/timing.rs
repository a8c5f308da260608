//! What `transcribe` makes of a singer's time, and of sounds that have tripped other transcribers.

use std::f64::consts::TAU;
use std::fs;

use humroll_dsp::synth::{self, Tone};
use humroll_dsp::{Pitch, SampleRate, Seconds};
use humroll_score::MidiFile;

use crate::support::Sandbox;

const RATE: SampleRate = SampleRate(44_100);

fn starts(sandbox: &Sandbox, file: &str, options: &[&str]) -> Vec<f64> {
    sandbox.humroll(&[&["transcribe", file, "-o", "out.mid"], options].concat()).succeeds();
    let midi = MidiFile::parse(&fs::read(sandbox.path("out.mid")).unwrap()).unwrap();
    midi.notes.iter().map(|note| note.start.0).collect()
}

#[test]
fn a_singer_who_slows_down_is_fitted_to_the_beat_or_keeps_their_timing() {
    let sandbox = Sandbox::new();
    let time = |beat: f64| Seconds(0.4 + 0.5 * beat * (1.0 + 0.003 * beat));
    let beats: Vec<f64> = (0..20).map(f64::from).collect();
    let tone = |&beat: &f64| Tone::new(time(beat), Seconds(0.4), Pitch(55.0 + 2.0 * (beat % 3.0) as f32));
    sandbox.write_audio("slowing.wav", &synth::hum(&Vec::from_iter(beats.iter().map(tone)), RATE));

    assert_eq!(starts(&sandbox, "slowing.wav", &["--grid", "1/16"]), beats);
    let doubled = starts(&sandbox, "slowing.wav", &["--grid", "1/16", "--bpm", "226", "--timing", "fit"]);
    assert_eq!(doubled, Vec::from_iter(beats.iter().map(|beat| 2.0 * beat)));
    let kept = starts(&sandbox, "slowing.wav", &["--bpm", "120"]);
    assert!((kept[19] - 2.0 * time(19.0).0).abs() < 0.06, "{kept:?}");
    let swung = starts(&sandbox, "slowing.wav", &["--grid", "1/4", "--swing", "75%", "--strength", "1"]);
    assert_eq!(swung[..4], [0.0, 1.25, 2.0, 3.25]);

    sandbox.humroll(&["transcribe", "slowing.wav", "--swing", "66"]).exits(2, &["0 to 1"]);
    sandbox.humroll(&["transcribe", "slowing.wav", "--timing", "loose"]).exits(2, &["keep, fit or auto"]);
}

#[test]
fn sixteenths_at_150_bpm_are_all_kept_in_every_format() {
    let sandbox = Sandbox::new();
    let run = [57, 59, 60, 62, 64, 64, 65, 67, 69, 67, 65, 64, 62, 60, 60, 57_u8];
    let tone = |(&midi, step): (&u8, u8)| {
        Tone::new(Seconds(0.1) * f64::from(step), Seconds(0.1), Pitch(midi.into()))
    };
    sandbox.write_audio("run.wav", &synth::hum(&Vec::from_iter(run.iter().zip(0..).map(tone)), RATE));

    let rows = sandbox.humroll(&["transcribe", "run.wav", "--format", "csv"]).succeeds().rows();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row[2] as u8)), run);
    let on_grid = starts(&sandbox, "run.wav", &["--bpm", "150", "--grid", "1/16", "--shortest", "1/16"]);
    assert_eq!(on_grid, Vec::from_iter((0..16).map(|step| f64::from(step) / 4.0)));
}

#[test]
fn a_tone_below_the_range_gives_no_notes_and_names_the_range() {
    let sandbox = Sandbox::new();
    let rumble =
        (0..RATE.0).map(|index| 0.5 * (TAU * 20.6 * f64::from(index) / f64::from(RATE.0)).sin() as f32);
    sandbox.write_audio("rumble.wav", &Vec::from_iter(rumble));
    let run =
        sandbox.humroll(&["transcribe", "rumble.wav", "--format", "csv"]).exits(0, &["27.5 to 3,000 Hz"]);
    assert!(run.rows().is_empty());
}

#[test]
fn the_notes_are_the_same_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    sandbox.write_audio("long.wav", &synth::demo(RATE).repeat(3));
    let json = |threads| {
        sandbox.humroll(&["transcribe", "long.wav", "--format", "json", "--threads", threads]).succeeds()
    };
    let alone = json("1");
    assert!(alone.stderr.contains("42 notes"), "{alone:#?}");
    assert!(alone.stdout == json("2").stdout && alone.stdout == json("7").stdout);
}
