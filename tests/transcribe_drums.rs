//! `humroll transcribe` and `humroll live` on beatbox.

use std::fs;

use humroll_dsp::{Seconds, synth};
use humroll_score::MidiSong;
use serde_json::Value;

use crate::support::{BPM, RATE, Sandbox};

/// A letter a sixteenth. `r` is a click of the tongue, which is none of the standard drums.
const GROOVE: &str = "k.c.s.c.k.k.s.o.";
const WITH_CLICKS: &str = "k.c.s.r.k.r.s.c.";
const START: Seconds = Seconds(0.5);

fn beatbox(sandbox: &Sandbox, name: &str, letters: &str) {
    sandbox.write_audio(name, &synth::beatbox(&synth::groove(letters, BPM, START), RATE));
}

fn drums_in(sandbox: &Sandbox, options: &[&str]) -> Vec<f64> {
    let run = sandbox.humroll(&[&["transcribe", "take.wav", "--format", "csv"], options].concat()).succeeds();
    run.rows().iter().map(|row| row[2]).collect()
}

#[test]
fn beatbox_gives_hits_in_every_format() {
    let sandbox = Sandbox::new();
    beatbox(&sandbox, "take.wav", GROOVE);
    let transcribe =
        |options: &[&str]| sandbox.humroll(&[&["transcribe", "take.wav"], options].concat()).succeeds();

    let hits = transcribe(&["--engine", "drums", "--format", "csv"]).rows();
    assert_eq!(
        Vec::from_iter(hits.iter().map(|hit| hit[2])),
        [36.0, 42.0, 38.0, 42.0, 36.0, 36.0, 38.0, 46.0]
    );
    for (hit, stroke) in hits.iter().zip(synth::groove(GROOVE, BPM, START)) {
        assert!((hit[0] - stroke.onset.0).abs() < 0.005, "{hit:?}");
    }
    assert_eq!(transcribe(&["--format", "csv"]).rows(), hits);

    let table = transcribe(&[]);
    assert!(table.stderr.contains("take.wav (drums): 8 hits (3 Kick, 2 Snare, 2 Closed hat, 1 Open hat)"));
    assert!(table.stdout.lines().nth(3).unwrap().contains("  Snare"), "{}", table.stdout);
    let json: Value = serde_json::from_str(&transcribe(&["--format", "json"]).stdout).unwrap();
    assert_eq!(json["drums"]["rows"][2]["name"], "Closed hat");

    transcribe(&["-o", "take.mid"]);
    let song = MidiSong::parse(&fs::read(sandbox.path("take.mid")).unwrap()).unwrap();
    assert_eq!(song.parts().unwrap()[0].selection.channel, Some(10));
}

#[test]
fn a_taught_sound_gets_the_drum_that_it_was_taught_as() {
    let sandbox = Sandbox::new();
    beatbox(&sandbox, "take.wav", WITH_CLICKS);
    beatbox(&sandbox, "a=b.wav", "r...r...r...r...r");
    for (drum, midi) in [("ophat", 46.0), ("clap", 39.0)] {
        let taught = drums_in(&sandbox, &["--engine", "drums", "--teach", &format!("{drum}=a=b.wav")]);
        assert_eq!(taught, [36.0, 42.0, 38.0, midi, 36.0, midi, 38.0, 42.0]);
    }
    assert!(!sandbox.path("home/kits").exists());
}

#[test]
fn what_cannot_be_taught_is_refused_with_its_remedy() {
    let sandbox = Sandbox::new();
    beatbox(&sandbox, "take.wav", GROOVE);
    sandbox.write_audio("silence.wav", &vec![0.0; RATE.0 as usize]);
    let transcribe = |options: &[&str]| sandbox.humroll(&[&["transcribe", "take.wav"], options].concat());

    transcribe(&["--teach", "kick=silence.wav"])
        .exits(1, &["No hits of \"kick\"", "silence.wav", "Record about five"]);
    transcribe(&["--teach", "kick=absent.wav"]).exits(1, &["absent.wav"]);
    transcribe(&["--teach", "kick"]).exits(2, &["kick=kicks.wav"]);
    transcribe(&["--teach", "kick=take.wav", "--engine", "pyin"]).exits(2, &["--engine drums"]);
    transcribe(&["--teach", "kick=silence.wav", "-o", "silence.wav", "--format", "csv"])
        .exits(2, &["would be lost"]);
    transcribe(&["--kit", "Mine"]).exits(1, &["no kit called \"Mine\""]);
    sandbox
        .humroll(&["transcribe", "silence.wav", "--engine", "drums"])
        .exits(0, &["No hits: the recording is silent"]);
}

#[test]
fn live_plays_each_hit_of_a_file_within_25_milliseconds_as_the_drum_that_it_was_taught_as() {
    let sandbox = Sandbox::new();
    beatbox(&sandbox, "take.wav", WITH_CLICKS);
    beatbox(&sandbox, "clicks.wav", "r...r...r...r...r");
    let live =
        |options: &[&str]| sandbox.humroll(&[&["live", "take.wav", "--format", "csv"], options].concat());

    for (drum, midi) in [("ophat", 46.0), ("clap", 39.0)] {
        let csv = live(&["--engine", "drums", "--teach", &format!("{drum}=clicks.wav")]).succeeds().stdout;
        let numbers = |line: &str| Vec::from_iter(line.split(',').map(|field| field.parse::<f64>().unwrap()));
        let hits = Vec::from_iter(csv.lines().skip(1).map(numbers));
        assert_eq!(
            Vec::from_iter(hits.iter().map(|hit| hit[2])),
            [36.0, 42.0, 38.0, midi, 36.0, midi, 38.0, 42.0]
        );
        for (hit, stroke) in hits.iter().zip(synth::groove(WITH_CLICKS, BPM, START)) {
            assert!((hit[0] - stroke.onset.0).abs() < 0.01 && hit[4] - stroke.onset.0 <= 0.025, "{hit:?}");
        }
    }
    live(&["--teach", "kick=absent.wav"]).exits(1, &["absent.wav"]);
    live(&["--teach", "kick=take.wav", "--engine", "notes"]).exits(2, &["--engine drums"]);
    live(&["--kit", "Mine"]).exits(1, &["no kit called \"Mine\""]);
    sandbox.humroll(&["live", "--teach", "kick=take.wav"]).exits(2, &["--kit"]);
}
