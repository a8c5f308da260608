//! MIDI files of other programs, from their bytes to FL's piano roll.

use std::fs;

use humroll_operations::{LaneNotes, Operations, SketchOpen, TakeImport};
use humroll_score::{Beats, Bpm, MidiFile, MidiSong};
use humroll_session::{Job, Session};
use serde_json::{Value, json};

use crate::support::Sandbox;

/// At 96 ticks a beat, as in the simulated FL. The tempo halves on beat 1, and the file ends with a stray byte.
fn song() -> Vec<u8> {
    let tempos = b"\0\xff\x51\x03\x07\xa1\x20\x60\xff\x51\x03\x0f\x42\x40";
    let drums = b"\0\x99\x24\x64\x18\x24\0\x48\x26\x64\x18\x26\0";
    let pedalled =
        b"\0\xff\x03\x04Keys\0\xb0\x40\x7f\0\x90\x3c\x64\x18\x3c\0\x48\x40\x64\x18\x40\0\x48\xb0\x40\0";
    let overlapping = b"\0\x91\x24\x64\0\xff\x03\x04Bass\x60\x24\x64\x18\x24\0\x60\x24\0";
    let chunk =
        |events: &[u8]| [b"MTrk", &(events.len() as u32 + 4).to_be_bytes(), events, b"\0\xff\x2f\0"].concat();
    let tracks = [&tempos[..], drums, pedalled, overlapping].map(chunk).concat();
    [&b"MThd\0\0\0\x06\0\x01\0\x04\0\x60"[..], &tracks, b"\0"].concat()
}

fn with_song() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("song.mid"), song()).unwrap();
    sandbox
}

#[test]
fn send_takes_the_first_lane_that_is_not_drums_unless_told_and_says_so() {
    let sandbox = with_song();
    let length = (song().len() as u32).to_le_bytes();
    fs::write(sandbox.path("song.rmi"), [b"RIFF\0\0\0\0RMIDdata", &length[..], &song()].concat()).unwrap();
    let run = sandbox.in_fl(&[], "humroll send song.rmi --channel 4").succeeds();
    assert_eq!(sandbox.notes_in_fl(), [[1, 4, 60, 0, 192], [1, 4, 64, 96, 96]]);
    for words in [r#""Drums", "Keys", "Bass". Sending "Keys""#, "--lane", "changes its tempo"] {
        assert!(run.stderr.contains(words), "{run:#?}");
    }

    sandbox.in_fl(&[], "humroll send song.mid --lane Bass --channel 5 --transpose 12").succeeds();
    assert_eq!(sandbox.notes_in_fl(), [[1, 5, 48, 0, 96], [1, 5, 48, 96, 120]]);
    sandbox.in_fl(&[], "humroll send song.mid --lane Flute").exits(1, &["Flute", "Keys"]);
}

#[test]
fn transcribe_follows_the_tempo_changes_and_writes_them_back() {
    let sandbox = with_song();
    let run = sandbox.humroll(&["transcribe", "song.mid", "--format", "json"]).succeeds();
    let read: Value = serde_json::from_str(&run.stdout).unwrap();
    let last = &read["notes"][1];
    assert_eq!(
        [&read["name"], &last["onset_s"], &last["offset_s"]],
        [&json!("Keys"), &json!(0.5), &json!(1.5)]
    );
    assert!(run.stderr.contains("3 lanes") && run.stderr.contains("1 tempo change"), "{run:#?}");

    sandbox.humroll(&["transcribe", "song.mid", "-o", "keys.mid"]).succeeds();
    let written = MidiSong::parse(&fs::read(sandbox.path("keys.mid")).unwrap()).unwrap();
    assert_eq!(written.tempo_map().tempo_changes(), [(Beats(1.0), Bpm(60.0))]);
}

#[test]
fn a_sketch_keeps_one_copy_for_all_the_lanes_and_a_bare_node_reads_it_as_one() {
    let sandbox = with_song();
    let job = Job::default();
    let session = Session::interactive(&sandbox.path("home"));
    let added =
        session.call(TakeImport { path: sandbox.path("song.mid"), ..TakeImport::default() }, &job).unwrap();
    assert_eq!((added.lane.name.as_str(), session.view().lanes.len()), ("Keys", 3));
    assert_eq!(fs::read_dir(sandbox.sketch().join("takes")).unwrap().count(), 1);
    drop(session);

    // As sketches have it that were saved when `midi@1` had no settings.
    let is_setting = |line: &str| {
        ["track =", "channel =", "sustain =", "tempo_changes ="].iter().any(|it| line.starts_with(it))
    };
    let bare = Vec::from_iter(sandbox.document().lines().filter(|line| !is_setting(line)).map(str::to_owned))
        .join("\n");
    fs::write(sandbox.sketch().join("sketch.toml"), bare).unwrap();
    let session = Session::interactive(&sandbox.path("home"));
    session.call(SketchOpen { path: sandbox.sketch() }, &job).unwrap();
    let notes = MidiFile::parse(&session.view().lanes[0].to_midi()).unwrap().notes;
    let rows = Vec::from_iter(notes.iter().map(|note| (note.start.0, note.length.0, note.midi.get())));
    assert_eq!(rows, [(0.0, 0.25, 36), (0.0, 0.25, 60), (1.0, 0.25, 36), (1.0, 0.25, 38), (1.0, 0.25, 64)]);
    let read = LaneNotes::of(&session.current_version().lane(Some("lane-1")).unwrap());
    assert_eq!(read.notes[4].offset_s.0, 0.625);
}
