use std::{fs, os::unix::fs::PermissionsExt};

use humroll_score::{Bpm, MidiFile};
use serde_json::Value;

use crate::support::{BPM, Sandbox, TUNE};

fn with_hum() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.hum("hum.wav", 0.5);
    sandbox
}

#[test]
fn csv_has_the_notes_at_their_times_in_the_file() {
    let run = with_hum().humroll(&["transcribe", "hum.wav", "--format", "csv"]).exits(0, &["pyin"]);
    assert_eq!(run.rows().len(), TUNE.len());
    for (row, (beat, midi)) in run.rows().iter().zip(TUNE) {
        assert!((row[0] - 0.5 - beat as f64 * 60.0 / BPM).abs() < 0.03, "{row:?}");
        assert_eq!((row[2], row[3].round()), (midi as f64, midi as f64));
        assert!(row[1] > row[0] && row[4..].iter().all(|share| (0.0..=1.0).contains(share)));
    }
}

#[test]
fn the_outputs_extension_chooses_the_format_and_options_shape_the_notes() {
    let sandbox = with_hum();
    let options = ["--bpm", "140", "--bar-one", "0.5", "--grid", "1/16", "--transpose", "-12"];
    for out in ["a.MID", "a.json"] {
        let run = sandbox.humroll(&[&["transcribe", "hum.wav", "-o", out], &options[..]].concat()).succeeds();
        assert_eq!(run.stdout, "");
    }
    let midi = MidiFile::parse(&fs::read(sandbox.path("a.MID")).unwrap()).unwrap();
    assert!((midi.bpm.0 - Bpm(BPM).0).abs() < 0.001);
    let notes: Vec<_> = midi.notes.iter().map(|note| (note.start.0, i64::from(note.midi.get()))).collect();
    assert_eq!(notes, TUNE.map(|(beat, midi)| (beat as f64, midi - 12)));

    let json: Value = serde_json::from_slice(&fs::read(sandbox.path("a.json")).unwrap()).unwrap();
    assert_eq!((&json["engine"], &json["notes"][2]["midi"]), (&"pyin".into(), &48.into()));
}

#[test]
fn the_table_names_notes_as_fl_does() {
    let table = with_hum().humroll(&["transcribe", "hum.wav"]).succeeds().stdout;
    assert!(table.lines().nth(3).unwrap().contains(" C5 "), "{table}");
}

#[test]
fn one_bad_file_does_not_stop_a_batch() {
    let sandbox = with_hum();
    sandbox.hum("second.wav", 0.0);
    let files = ["hum.wav", "missing.wav", "second.wav"];
    let command = [&["transcribe", "-o", "notes", "--format", "csv"], &files[..]].concat();
    sandbox.humroll(&command).exits(1, &["missing.wav"]);
    for name in ["notes/hum.csv", "notes/second.csv"] {
        assert_eq!(fs::read_to_string(sandbox.path(name)).unwrap().lines().count(), 1 + TUNE.len());
    }
}

#[test]
fn silence_succeeds_and_says_that_there_are_no_notes() {
    let sandbox = Sandbox::new();
    sandbox.write_audio("silence.wav", &[0.0; 88_200]);
    let run = sandbox.humroll(&["transcribe", "silence.wav", "--format", "csv"]);
    assert!(run.exits(0, &["No notes", "silent"]).rows().is_empty());
}

#[test]
fn an_unusable_file_is_named_with_a_remedy_and_the_old_result_is_kept() {
    let sandbox = with_hum();
    let whole = fs::read(sandbox.path("hum.wav")).unwrap();
    fs::write(sandbox.path("old.csv"), "kept").unwrap();
    for (content, cause, remedy) in [
        (&b""[..], "is empty", "again"),
        (b"These are the lyrics.\n", "is not audio", "use a WAV"),
        (&whole[..30], "is cut off", "again"),
    ] {
        fs::write(sandbox.path("bad.wav"), content).unwrap();
        sandbox.humroll(&["transcribe", "bad.wav", "-o", "old.csv"]).exits(1, &["bad.wav", cause, remedy]);
        assert_eq!(fs::read_to_string(sandbox.path("old.csv")).unwrap(), "kept");
    }
}

#[test]
fn a_cut_off_file_gives_what_it_holds_with_a_warning() {
    let sandbox = with_hum();
    let whole = fs::read(sandbox.path("hum.wav")).unwrap();
    fs::write(sandbox.path("cut.wav"), &whole[..whole.len() * 6 / 10]).unwrap();
    let run =
        sandbox.humroll(&["transcribe", "cut.wav", "--format", "csv"]).exits(0, &["warning", "cut off"]);
    assert_eq!(run.rows().len(), 3);
}

#[test]
fn wrong_usage_exits_with_2_and_says_what_would_do() {
    let sandbox = with_hum();
    for (option, value, hint) in [
        ("--bpm", "0", "522"),
        ("--bpm", "NaN", "522"),
        ("--key", "H flat", "minor"),
        ("--grid", "1/7", "1/8T"),
        ("--transpose", "99", "48"),
        ("--threads", "0", "--threads"),
        ("-o", "notes.xyz", "--format"),
    ] {
        sandbox.humroll(&["transcribe", "hum.wav", option, value]).exits(2, &[hint]);
    }
    sandbox
        .humroll(&["transcribe", "hum.wav", "-o", "./hum.wav", "--format", "csv"])
        .exits(2, &["is an input"]);
}

#[test]
fn a_name_in_any_script_is_read_and_exported_beside() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("Идеи")).unwrap();
    sandbox.hum("Идеи/哼唱 idée №1.wav", 0.5);
    sandbox.humroll(&["transcribe", "Идеи/哼唱 idée №1.wav", "-o", "Идеи"]).succeeds();
    let midi = MidiFile::parse(&fs::read(sandbox.path("Идеи/哼唱 idée №1.mid")).unwrap()).unwrap();
    assert_eq!(midi.notes.len(), TUNE.len());
}

#[test]
fn a_wildcard_that_no_shell_has_expanded_means_its_files() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("takes [old]")).unwrap();
    ["takes [old]/a.wav", "takes [old]/b.wav", "takes [old]/c.bak"]
        .iter()
        .for_each(|name| sandbox.hum(name, 0.0));
    sandbox.humroll(&["transcribe", "takes [old]/*.wav", "-o", "notes/", "--format", "csv"]).succeeds();
    assert_eq!(
        ["a", "b", "c"].map(|name| sandbox.path(&format!("notes/{name}.csv")).exists()),
        [true, true, false]
    );
    sandbox.humroll(&["transcribe", "*.flac"]).exits(1, &["no file at *.flac"]);
}

#[test]
fn a_name_that_humroll_chose_replaces_no_file_without_force() {
    let sandbox = with_hum();
    sandbox.hum("second.wav", 0.0);
    fs::write(sandbox.path("hum.mid"), "the producer's").unwrap();
    sandbox
        .humroll(&["transcribe", "hum.wav", "second.wav", "-o", "."])
        .exits(1, &["hum.mid exists", "--force"]);
    assert_eq!(fs::read_to_string(sandbox.path("hum.mid")).unwrap(), "the producer's");

    let note_count = |name| MidiFile::parse(&fs::read(sandbox.path(name)).unwrap()).unwrap().notes.len();
    assert_eq!(note_count("second.mid"), TUNE.len());
    sandbox.humroll(&["transcribe", "hum.wav", "-o", ".", "--force"]).succeeds();
    assert_eq!(note_count("hum.mid"), TUNE.len());
}

#[test]
fn silence_replaces_no_file_without_force_though_notes_replace_one_that_was_named() {
    let sandbox = with_hum();
    sandbox.write_audio("silence.wav", &[0.0; 88_200]);
    let rows = || fs::read_to_string(sandbox.path("out.csv")).unwrap().lines().count() - 1;
    for _ in 0..2 {
        sandbox.humroll(&["transcribe", "silence.wav", "-o", "out.csv"]).succeeds();
    }
    sandbox.humroll(&["transcribe", "hum.wav", "-o", "out.csv"]).succeeds();
    sandbox
        .humroll(&["transcribe", "silence.wav", "-o", "out.csv"])
        .exits(1, &["out.csv was kept", "--force"]);
    assert_eq!(rows(), TUNE.len());
    sandbox.humroll(&["transcribe", "silence.wav", "-o", "out.csv", "--force"]).succeeds();
    assert_eq!(rows(), 0);
}

#[test]
fn a_read_only_file_is_not_replaced_even_by_force() {
    let sandbox = with_hum();
    fs::write(sandbox.path("hum.mid"), "the master").unwrap();
    fs::set_permissions(sandbox.path("hum.mid"), fs::Permissions::from_mode(0o444)).unwrap();
    for out in ["hum.mid", "."] {
        sandbox.humroll(&["transcribe", "hum.wav", "-o", out, "--force"]).exits(1, &["hum.mid is read-only"]);
    }
    assert_eq!(fs::read_to_string(sandbox.path("hum.mid")).unwrap(), "the master");
}
