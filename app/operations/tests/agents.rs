//! An agent in the window's session cannot lose the producer's work.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::{fs, path::PathBuf, sync::mpsc};

use humroll_error::{Error, ErrorCode};
use humroll_operations::{Operations, table};
use humroll_session::{Client, Job, Scheduling, Session};
use serde_json::{Value, json};
use tempfile::TempDir;

struct Window {
    session: Session,
    _home: TempDir,
}

impl Window {
    fn empty() -> Self {
        let home = TempDir::new().unwrap();
        let session = Session::interactive(home.path());
        session.expect_agents();
        Self { session, _home: home }
    }

    fn with_demo() -> Self {
        let window = Self::empty();
        window.producer("take_demo", json!({}));
        window
    }

    fn producer(&self, name: &str, arguments: Value) -> Value {
        self.session.call_by_name(name, arguments, &Job::default()).unwrap()
    }

    fn agent(&self, name: &str, arguments: Value) -> Result<Value, Error> {
        let (operation, arguments) = table().resolve(name, arguments)?;
        self.session.call_here(Some(&Client::new("stdio", false)), operation, arguments, &Job::default())
    }

    fn refusal(&self, name: &str, arguments: Value) -> ErrorCode {
        self.agent(name, arguments).unwrap_err().code
    }

    fn folder(&self) -> PathBuf {
        self.session.view().folder.clone().unwrap()
    }

    fn names(&self) -> Vec<String> {
        self.session.view().lanes.iter().map(|lane| lane.name.clone()).collect()
    }

    fn snapshots(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(self.folder().join("snapshots")).into_iter().flatten();
        files.map(|file| file.unwrap().path()).collect()
    }
}

fn note(midi: u8) -> Value {
    json!({ "start": 0, "length": 1, "midi": midi, "velocity": 0.5 })
}

#[test]
fn a_sketch_that_an_agent_closes_comes_back_with_its_steps_to_undo() {
    let window = Window::with_demo();
    window.producer("lane_remove", json!({}));
    let folder = window.folder();
    assert_eq!(window.agent("sketch_new", json!({})).unwrap()["closed"], json!(folder));
    window.agent("lane_add", json!({ "notes": [note(60)] })).unwrap();

    window.producer("sketch_open", json!({ "path": folder }));
    window.producer("sketch_undo", json!({}));
    assert_eq!(window.names(), ["Demo hum"]);
}

#[test]
fn a_sketch_that_is_not_on_disk_is_saved_first_or_stays_open() {
    let window = Window::empty();
    window.producer("song_set", json!({ "change": { "bpm": 87 } }));
    let closed = window.agent("sketch_new", json!({})).unwrap()["closed"].take();
    assert_eq!(window.producer("sketch_open", json!({ "path": closed }))["song"]["bpm"], 87.0);

    window.producer("take_demo", json!({}));
    fs::remove_dir_all(window.folder()).unwrap();
    assert_eq!(window.refusal("sketch_new", json!({})), ErrorCode::NeedsUser);
    assert_eq!(window.names(), ["Demo hum"]);
}

#[test]
fn nothing_changes_during_a_count_in_and_no_sketch_closes_before_its_take_is_in() {
    let window = Window::with_demo();
    let counting_in = window.session.input().reserve().unwrap();
    let take = window.folder().join("takes/take-1.wav");
    for (name, arguments) in [
        ("sketch_new", json!({})),
        ("sketch_open", json!({ "path": window.folder() })),
        ("sketch_undo", json!({})),
        ("take_import", json!({ "path": take })),
        ("lane_add", json!({})),
        ("lane_set", json!({ "settings": { "transpose": 12 } })),
        ("song_set", json!({ "change": { "bpm": 87 } })),
        ("song_arrange", json!({})),
    ] {
        assert_eq!(window.refusal(name, arguments), ErrorCode::Recording, "{name}");
    }
    drop(counting_in);

    let (end, ended) = mpsc::channel::<()>();
    let transcribing = move |_: &Session, _: &Job| Ok(ended.recv());
    window.session.start_job("record_stop", Scheduling::Long, transcribing, drop);
    assert_eq!(window.refusal("sketch_new", json!({})), ErrorCode::Busy);
    drop(end);
    assert_eq!(window.names(), ["Demo hum"]);
}

#[test]
fn an_agent_removes_replaces_and_undoes_only_what_is_its_own() {
    let window = Window::with_demo();
    assert_eq!(window.refusal("lane_remove", json!({})), ErrorCode::NeedsUser);
    assert_eq!(window.refusal("sketch_undo", json!({})), ErrorCode::NeedsUser);
    let harmony = json!({ "part": { "harmony": "third_above" }, "replace": "Demo hum" });
    assert_eq!(window.refusal("part_add", harmony), ErrorCode::NeedsUser);

    window.agent("song_arrange", json!({})).unwrap();
    window.producer("notes_edit", json!({ "lane": "Bass", "edits": { "add": [note(47)] } }));
    let bass = window.producer("lane_read", json!({ "lane": "Bass" }));
    assert_eq!(window.refusal("lane_remove", json!({ "lane": "Bass" })), ErrorCode::NeedsUser);
    window.agent("lane_remove", json!({ "lane": "Drums" })).unwrap();
    window.agent("song_arrange", json!({ "parts": ["chords", "bass"] })).unwrap();
    assert_eq!(window.names(), ["Demo hum", "Chords", "Bass", "Bass"]);
    assert_eq!(window.producer("lane_read", json!({ "lane": bass["lane"] }))["notes"], bass["notes"]);

    for _ in 0..2 {
        window.agent("sketch_undo", json!({})).unwrap();
    }
    assert_eq!(window.refusal("sketch_undo", json!({})), ErrorCode::NeedsUser);
    assert_eq!(window.names(), ["Demo hum", "Chords", "Drums", "Bass"]);
}

#[test]
fn the_producers_settings_are_on_disk_before_an_agent_overwrites_them() {
    let window = Window::with_demo();
    window.producer("lane_set", json!({ "settings": { "trim_start": 0.4 } }));
    window.agent("lane_add", json!({})).unwrap();
    assert!(window.snapshots().is_empty());
    for trim in [1, 2] {
        window.agent("lane_set", json!({ "lane": "Demo hum", "settings": { "trim_start": trim } })).unwrap();
    }
    let [snapshot] = &window.snapshots()[..] else { panic!("{:?}", window.snapshots()) };
    window.agent("restore", json!({ "path": snapshot })).unwrap();
    assert_eq!(window.producer("lane_read", json!({ "lane": "Demo hum" }))["settings"]["trim_start"], 0.4);
}

#[test]
fn written_notes_are_undone_and_copied_as_others_are() {
    let window = Window::empty();
    let edits = json!([{ "node": "input-1", "text": "kernel = 'input@1'" }, { "output": "a", "text": "notes = 'input-1'" }]);
    window.agent("compose", json!({ "edits": edits })).unwrap();
    window.agent("write", json!({ "node": "input-1", "notes": [note(60)] })).unwrap();
    let count = || window.producer("lane_read", json!({}))["note_count"].take();
    window.producer("sketch_undo", json!({}));
    assert_eq!(count(), 0);
    window.producer("sketch_redo", json!({}));

    let first = window.folder();
    window.producer("sketch_new", json!({}));
    window.producer("lane_copy", json!({ "folder": first, "lane": "a" }));
    assert_eq!(count(), 1);
    window.producer("lane_remove", json!({}));
    window.producer("lane_add", json!({}));
    assert_eq!(count(), 0);
}

#[test]
fn notes_drawn_by_hand_are_copied_before_a_compose_deletes_them() {
    let window = Window::empty();
    // Enough for the list to be read apart from the rest of the document.
    let notes =
        Vec::from_iter((0..200).map(|at| json!({ "start": at, "length": 1, "midi": 60, "velocity": 0.5 })));
    window.producer("lane_add", json!({ "notes": notes }));
    let copy = window.folder().join("replaced/sketch.toml");
    let edit = |member: &str, text: &str| json!({ "edits": [{ "node": "edits-1", "member": member, "text": text }] });
    window.agent("compose", edit("slides", "true")).unwrap();
    assert!(!copy.exists());
    let drawn = fs::read(window.folder().join("sketch.toml")).unwrap();
    window.agent("compose", edit("drawn", "[]")).unwrap();
    assert_eq!(fs::read(copy).unwrap(), drawn);
}
