use std::fs;

use humroll_dsp::{
    Pitch, Seconds,
    synth::{self, Tone},
};
use humroll_operations::{LaneSet, Operations, TakeImport};
use humroll_session::{Job, Session};

use crate::support::{BPM, RATE, Run, Sandbox, TUNE, corpus_file, tune_in};

fn with_hum() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.hum("hum.wav", 0.0);
    sandbox
}

#[test]
fn audio_lands_on_the_grid_at_fls_tempo_and_a_retry_doubles_nothing() {
    let sandbox = with_hum();
    let send = "humroll send hum.wav --channel 4 --pattern 2 --grid 1/16";
    let run = sandbox.in_fl(&[], &format!("{send}; {send}")).succeeds();
    assert_eq!(sandbox.notes_in_fl(), tune_in(2, 4));
    assert!(run.stdout.starts_with("5 notes in Bass, Pattern 2"), "{run:#?}");
    assert!(run.stdout.contains("5 already there"), "{run:#?}");
}

#[test]
fn a_second_send_is_an_update_and_take_back_undoes_each_in_turn() {
    let sandbox = with_hum();
    let sends = "humroll send hum.wav --grid 1/16 --replace; humroll send hum.wav --grid 1/16 --transpose 2";
    let higher = tune_in(1, 0).into_iter().map(|[_, _, midi, time, length]| [1, 0, midi + 2, time, length]);
    for (take_backs, left) in
        [higher.collect(), tune_in(1, 0), vec![[1, 0, 90, 0, 24]]].into_iter().enumerate()
    {
        let commands = format!("rm -rf home; {sends}{}", "; humroll take-back".repeat(take_backs));
        let run = sandbox.in_fl(&["note=1:0:90:0:24"], &commands).succeeds();
        assert!(
            run.stdout.contains("1 of your own removed") && run.stdout.contains("Updated 5 notes"),
            "{run:#?}"
        );
        assert_eq!(sandbox.notes_in_fl(), left);
    }
    sandbox.in_fl(&[], "humroll take-back").exits(1, &["no send to take back"]);
}

#[test]
fn notes_are_added_unless_replacing_is_asked_for() {
    let sandbox = with_hum();
    for (flag, count) in [("", TUNE.len() + 1), ("--replace", TUNE.len())] {
        sandbox.in_fl(&["note=1:0:90:0:24"], &format!("humroll send hum.wav {flag}")).succeeds();
        assert_eq!(sandbox.notes_in_fl().len(), count);
    }
}

/// The sixteenths on which the notes of a phrase start.
const PHRASE: [i64; 15] = [0, 4, 6, 8, 12, 16, 19, 20, 24, 32, 34, 36, 40, 46, 48];

/// The ticks at which it arrives, hummed at `bpm` from `start` seconds.
fn ticks_of_phrase(bpm: f64, start: f64, options: &str) -> Vec<i64> {
    let sandbox = Sandbox::new();
    let sixteenth = 15.0 / bpm;
    let tone = |(count, at): (u8, i64)| {
        Tone::new(
            Seconds(start + at as f64 * sixteenth),
            Seconds(0.9 * sixteenth),
            Pitch(f32::from(57 + count % 3 * 2)),
        )
    };
    sandbox.write_audio("hum.wav", &synth::hum(&Vec::from_iter((0..).zip(PHRASE).map(tone)), RATE));
    sandbox.in_fl(&[], &format!("humroll send hum.wav {options}")).succeeds();
    sandbox.notes_in_fl().iter().map(|note| note[3]).collect()
}

#[test]
fn on_a_grid_a_phrase_at_its_own_tempo_keeps_its_rhythm_unless_a_tempo_is_given() {
    assert_eq!(ticks_of_phrase(97.0, 0.37, "--grid 1/16"), PHRASE.map(|at| at * 24));
    // Twelve beats at 97 BPM are 69 sixteenths at 140.
    assert_eq!(ticks_of_phrase(97.0, 0.0, "--grid 1/16 --bpm 140")[14], 69 * 24);
    assert_eq!(ticks_of_phrase(97.0, 0.0, "--grid 1/16 --timing keep")[14], 69 * 24);
}

#[test]
fn at_fls_tempo_a_bounce_keeps_its_opening_rest_and_a_hum_starts_with_its_first_note() {
    let beat = 60.0 / BPM;
    assert_eq!(ticks_of_phrase(BPM, beat, "--grid 1/16"), PHRASE.map(|at| 96 + at * 24));
    assert_eq!(ticks_of_phrase(BPM, 1.125 * beat, "--grid 1/16"), PHRASE.map(|at| at * 24));
}

#[test]
fn a_midi_file_keeps_its_beats_whatever_fls_tempo_and_resolution() {
    let sandbox = with_hum();
    sandbox
        .humroll(&["transcribe", "hum.wav", "-o", "tune.mid", "--bpm", "140", "--grid", "1/16"])
        .succeeds();
    sandbox.in_fl(&["tempo=87", "ppq=960", "meter=3/4"], "humroll send tune.mid --channel 5").succeeds();
    let finer =
        |[pattern, channel, midi, time, length]: [i64; 5]| [pattern, channel, midi, time * 10, length * 10];
    assert_eq!(sandbox.notes_in_fl(), tune_in(1, 5).into_iter().map(finer).collect::<Vec<_>>());
}

#[test]
fn a_sketch_goes_to_its_own_destination_and_is_left_unchanged() {
    let sandbox = with_hum();
    let session = Session::interactive(&sandbox.path("home"));
    let job = Job::default();
    let given = serde_json::json!({ "bpm": BPM, "bar_one": 0, "grid": "1/16", "channel": 6, "pattern": 3 });
    session.call(TakeImport { path: sandbox.path("hum.wav"), ..TakeImport::default() }, &job).unwrap();
    session
        .call(LaneSet { settings: serde_json::from_value(given).unwrap(), ..LaneSet::default() }, &job)
        .unwrap();
    let document = session.view().folder.as_ref().unwrap().join("sketch.toml");
    let before = fs::read(&document).unwrap();

    sandbox.in_fl(&[], "humroll send home/sketches/* --pattern 9").succeeds();
    assert_eq!(sandbox.notes_in_fl(), tune_in(9, 6));
    assert_eq!(fs::read(&document).unwrap(), before);
}

#[test]
fn a_channel_that_does_not_exist_is_refused_with_the_range() {
    let sandbox = with_hum();
    sandbox.in_fl(&[], "humroll send hum.wav --channel 8").exits(1, &["no channel 8", "0 to 7"]);
    assert!(sandbox.notes_in_fl().is_empty());
}

#[test]
fn without_fl_the_cause_and_the_remedy_are_named() {
    let sandbox = with_hum();
    let send = || Run::of(sandbox.command("humroll").env("HUMROLL_FL_DIR", "fl").args(["send", "hum.wav"]));
    send().exits(1, &["not installed", "humroll fl install"]);
    sandbox.humroll(&["fl", "install", "--dir", "fl"]).succeeds();
    send().exits(1, &["FL Studio is not running", ".mid"]);
}

#[test]
#[ignore = "scripts/test runs it if the corpus is at ../shared"]
fn a_real_song_arrives_as_transcribe_prints_it() {
    let song = corpus_file("lyrics/vocadito_1.flac");
    let sandbox = Sandbox::new();
    let song = song.to_str().unwrap().to_owned();
    let printed = sandbox.humroll(&["transcribe", &song, "--format", "csv"]).succeeds().rows();
    Run::of(sandbox.simulate(&[]).args(["humroll", "send", &song, "--channel", "4", "--pattern", "2"]))
        .succeeds();

    let sent = sandbox.notes_in_fl();
    assert!(sent.len() == printed.len() && sent.len() > 30);
    let ticks = |seconds: f64| seconds * BPM / 60.0 * 96.0;
    for ([pattern, channel, midi, time, length], row) in sent.into_iter().zip(printed) {
        assert_eq!((pattern, channel, midi as f64), (2, 4, row[2]));
        assert!((time as f64 - ticks(row[0])).abs() < 0.52, "{time} for {row:?}");
        assert!(((time + length) as f64 - ticks(row[1])).abs() < 0.52, "{length} for {row:?}");
    }
}
