//! What a file states of itself, loops, time signatures, and what is not known.

use std::fs;

use humroll_dsp::{
    Pitch, Seconds,
    synth::{self, Tone},
};
use humroll_operations::{HearAgain, LaneNotes, Operations, SketchOpen, TakeImport};
use humroll_session::{Job, Session};
use serde_json::{Value, json};

use crate::support::{RATE, Run, Sandbox};

/// The beat on which each note starts, and its MIDI number. By itself it sounds like G major at half the tempo.
const RIFF: [(f64, f32); 6] = [(0.0, 57.0), (1.5, 60.0), (3.0, 64.0), (4.0, 62.0), (5.5, 60.0), (7.0, 67.0)];

/// Writes `notes` at `bpm`, into a file that lasts so many `beats`.
fn write(sandbox: &Sandbox, name: &str, notes: &[(f64, f32)], bpm: f64, beats: f64) {
    let beat = 60.0 / bpm;
    let tone = |&(at, midi): &(f64, f32)| Tone::new(Seconds(at * beat), Seconds(0.8 * beat), Pitch(midi));
    let mut samples = synth::hum(&Vec::from_iter(notes.iter().map(tone)), RATE);
    samples.resize((beats * beat * f64::from(RATE.0)).round() as usize, 0.0);
    sandbox.write_audio(name, &samples);
}

/// Appends an `acid` chunk to a WAV file.
fn acidize(sandbox: &Sandbox, name: &str, flags: u32, meter: [u16; 2], bpm: f32) {
    const ROOT_A: u32 = 57;
    let mut file = fs::read(sandbox.path(name)).unwrap();
    file.extend(b"acid");
    file.extend([24, flags, ROOT_A, 0, 8].into_iter().flat_map(u32::to_le_bytes));
    file.extend([meter[1], meter[0]].into_iter().flat_map(u16::to_le_bytes));
    file.extend(bpm.to_le_bytes());
    let length = file.len() as u32 - 8;
    file[4..8].copy_from_slice(&length.to_le_bytes());
    fs::write(sandbox.path(name), file).unwrap();
}

fn transcribe(sandbox: &Sandbox, name: &str, options: &[&str]) -> Value {
    let run = sandbox.humroll(&[&["transcribe", name, "--format", "json"], options].concat()).succeeds();
    serde_json::from_str(&run.stdout).unwrap()
}

fn found(sandbox: &Sandbox, name: &str) -> Value {
    let lane = transcribe(sandbox, name, &["--bpm", "auto"]);
    json!([lane["bpm"], lane["bpm_source"], lane["key"], lane["meter"]])
}

#[test]
fn a_loop_has_the_tempo_and_key_of_its_name_and_lands_on_fls_beats() {
    let sandbox = Sandbox::new();
    let name = "Keys Loop 174 BPM Am.wav";
    write(&sandbox, name, &RIFF, 174.0, 8.0);
    assert_eq!(found(&sandbox, name), json!([174.0, "stated", "A minor", "4/4"]));
    assert_eq!(transcribe(&sandbox, name, &[])["summary"], "6 notes; A minor; 174 BPM, as the file states");
    assert_eq!(transcribe(&sandbox, name, &["--bpm", "87"])["bpm"], 87.0);

    sandbox.in_fl(&[], &format!("humroll send '{name}'")).succeeds();
    let eighths = Vec::from_iter(sandbox.notes_in_fl().iter().map(|note| (note[3] as f64 / 48.0).round()));
    assert_eq!(eighths, RIFF.map(|(at, _)| 2.0 * at));
}

#[test]
fn an_acid_chunk_gives_the_tempo_root_and_time_signature_but_a_one_shot_has_no_tempo() {
    let sandbox = Sandbox::new();
    for (beats, flags, meter, bpm, expected) in [
        (9.3, 2, [4, 4], 168.0, json!([168.0, "stated", "A minor", "4/4"])),
        (9.0, 2, [3, 4], 168.0, json!([168.0, "stated", "A minor", "3/4"])),
        (8.0, 2, [4, 4], 0.0, json!([168.0, "stated", "A minor", "4/4"])),
        (8.0, 3, [4, 4], 168.0, json!([84.0, "loop_length", "A minor", "4/4"])),
    ] {
        write(&sandbox, "loop.wav", &RIFF, 168.0, beats);
        acidize(&sandbox, "loop.wav", flags, meter, bpm);
        assert_eq!(found(&sandbox, "loop.wav"), expected);
    }
}

#[test]
fn tags_give_the_tempo_and_key() {
    let sandbox = Sandbox::new();
    write(&sandbox, "loop.wav", &RIFF, 163.0, 9.3);
    for (name, tempo, key) in [
        ("a.mp3", "TBPM=163", "TKEY=Am"),
        ("a.flac", "BPM=163.0", "INITIALKEY=8A"),
        ("b.flac", "BPM=163,00", "INITIALKEY=Am"),
    ] {
        let arguments = ["-i", "loop.wav", "-metadata", tempo, "-metadata", key, name];
        Run::of(sandbox.command("ffmpeg").args(arguments)).succeeds();
        assert_eq!(found(&sandbox, name), json!([163.0, "stated", "A minor", "4/4"]), "{name}");
    }
    Run::of(sandbox.command("ffmpeg").args(["-i", "loop.wav", "-metadata", "tmpo=163", "a.m4a"])).succeeds();
    assert_eq!(found(&sandbox, "a.m4a")[0], 163.0);
}

#[test]
fn a_name_that_the_notes_contradict_is_not_believed() {
    let sandbox = Sandbox::new();
    let long =
        Vec::from_iter((0..4).flat_map(|pass| RIFF.map(|(at, midi)| (at + 8.0 * f64::from(pass), midi))));
    write(&sandbox, "riff_150bpm_F#maj.wav", &long, 106.0, 33.3);
    let lane = transcribe(&sandbox, "riff_150bpm_F#maj.wav", &["--bpm", "auto"]);
    assert!(lane["summary"].as_str().unwrap().contains("do not fit the file's 150 BPM"), "{lane}");
    assert!(lane["bpm_source"] == "notes" && lane["key"] != "F# major", "{lane}");
}

#[test]
fn a_sketch_keeps_what_the_name_stated_although_its_copy_has_another() {
    let sandbox = Sandbox::new();
    write(&sandbox, "keys_174_Am.wav", &RIFF, 174.0, 8.0);
    let job = Job::default();
    let session = Session::interactive(&sandbox.path("home"));
    session
        .call(TakeImport { path: sandbox.path("keys_174_Am.wav"), ..TakeImport::default() }, &job)
        .unwrap();
    drop(session);

    let session = Session::interactive(&sandbox.path("home"));
    session.call(SketchOpen { path: sandbox.sketch() }, &job).unwrap();
    session.call(HearAgain::default(), &job).unwrap();
    let lane = LaneNotes::of(&session.current_version().lane(None).unwrap()).lane;
    assert_eq!((lane.bpm.0, lane.key), (174.0, "A minor".parse().ok()));
}

#[test]
fn a_waltz_has_its_own_time_signature_and_tempo_unless_one_is_given() {
    let sandbox = Sandbox::new();
    let beats = [0, 2, 3, 5, 6, 7, 8, 9, 12, 14, 15, 17, 18, 19, 20, 21];
    let pitches = [58, 61, 65, 63, 61, 60, 61, 58, 58, 61, 65, 66, 65, 63, 60, 58];
    let notes =
        Vec::from_iter(beats.into_iter().zip(pitches).map(|(at, midi)| (f64::from(at) + 1.3, midi as f32)));
    write(&sandbox, "waltz.wav", &notes, 160.0, 26.0);
    assert_eq!(found(&sandbox, "waltz.wav"), json!([160.0, "notes", "Bb minor", "3/4"]));
    assert_eq!(transcribe(&sandbox, "waltz.wav", &["--bpm", "auto", "--meter", "4/4"])["meter"], "4/4");
}

#[test]
fn a_default_is_not_shown_as_a_finding() {
    let sandbox = Sandbox::new();
    write(&sandbox, "two.wav", &RIFF[..2], 100.0, 4.3);
    let lane = transcribe(&sandbox, "two.wav", &["--bpm", "auto"]);
    assert_eq!(lane["summary"], "2 notes; key unknown; tempo unknown");
    assert_eq!((&lane["bpm_source"], &lane["key"]), (&json!("unknown"), &Value::Null));
    assert_eq!(transcribe(&sandbox, "two.wav", &[])["summary"], "2 notes; key unknown; 120 BPM assumed");
}
