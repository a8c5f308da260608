//! Undo brings back what the document does not hold: saved results, and the user's other files.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::{fs, path::PathBuf};

use humroll_error::ErrorCode;
use humroll_operations::Operations;
use humroll_session::{Job, Session};
use serde_json::{Value, json};
use tempfile::TempDir;

struct Fixture {
    session: Session,
    folder: PathBuf,
    _home: TempDir,
}

impl Fixture {
    fn with_demo() -> Self {
        let home = TempDir::new().unwrap();
        let session = Session::headless(home.path());
        session.call_by_name("take_demo", json!({}), &Job::default()).unwrap();
        Self { folder: session.view().folder.clone().unwrap(), session, _home: home }
    }

    fn call(&self, name: &str, arguments: Value) -> Value {
        self.session.call_by_name(name, arguments, &Job::default()).unwrap()
    }

    fn reopen(&self) {
        self.call("sketch_new", json!({}));
        self.call("sketch_open", json!({ "path": self.folder }));
    }

    fn lane(&self) -> Value {
        self.call("lane_read", json!({}))
    }

    /// Changes the one saved result of a kind, as if another engine had inferred it.
    fn alter(&self, kind: &str, change: impl FnOnce(&mut Value)) {
        let mut files = fs::read_dir(self.folder.join("results")).unwrap().flatten();
        let path = files.find(|file| file.file_name().to_string_lossy().starts_with(kind)).unwrap().path();
        let mut saved: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        change(&mut saved["result"][kind]);
        fs::write(path, saved.to_string()).unwrap();
        self.reopen();
    }
}

#[test]
fn hearing_again_is_undone_and_redone_also_on_disk() {
    let fixture = Fixture::with_demo();
    let by_this_engine = fixture.lane();
    fixture.alter("voice", |notes| drop(notes.as_array_mut().unwrap().pop()));
    let by_another = fixture.lane();
    assert_ne!(by_another["note_count"], by_this_engine["note_count"]);

    for (operation, expected) in [
        ("hear_again", &by_this_engine),
        ("sketch_undo", &by_another),
        ("sketch_redo", &by_this_engine),
        ("sketch_undo", &by_another),
    ] {
        fixture.call(operation, json!({}));
        assert_eq!(fixture.lane(), *expected, "{operation}");
    }
    fixture.reopen();
    assert_eq!(fixture.lane(), by_another);
}

#[test]
fn undoing_a_setting_or_a_removal_infers_nothing_anew() {
    let fixture = Fixture::with_demo();
    fixture.alter("tuning", |tuned| tuned["meant"][0][0] = json!(40));
    let saved = fixture.lane();
    for (operation, arguments) in
        [("lane_set", json!({ "settings": { "key": "off" } })), ("lane_remove", json!({}))]
    {
        fixture.call(operation, arguments);
        fixture.call("sketch_undo", json!({}));
        fixture.reopen();
        assert_eq!(fixture.lane(), saved, "{operation}");
    }
    assert_eq!(saved["notes"][0]["midi"], 40);
}

#[test]
fn undo_brings_back_a_file_that_was_composed_over_unless_it_has_been_saved_by_hand_since() {
    let fixture = Fixture::with_demo();
    let lyrics = fixture.folder.join("lyrics.txt");
    fs::write(&lyrics, "the producer's").unwrap();
    let version = &fixture.call("document", json!({ "path": "lyrics.txt" }))["version"];
    fixture.call("compose", json!({ "path": "lyrics.txt", "text": "the agent's", "expect": version }));
    let after = |operation| {
        fixture.call(operation, json!({}));
        fs::read_to_string(&lyrics).unwrap()
    };
    assert_eq!(after("sketch_undo"), "the producer's");
    assert_eq!(after("sketch_redo"), "the agent's");
    fs::write(&lyrics, "rewritten").unwrap();
    assert_eq!(after("sketch_undo"), "rewritten");
}

#[test]
fn a_lane_without_notes_is_not_exported_over_a_file() {
    let fixture = Fixture::with_demo();
    let export = json!({ "path": fixture.folder.join("song.mid") });
    fixture.call("lane_export", export.clone());
    let before = fs::read(fixture.folder.join("song.mid")).unwrap();
    fixture.call("lane_set", json!({ "settings": { "lowest": 127 } }));
    let refusal = fixture.session.call_by_name("lane_export", export, &Job::default()).unwrap_err();
    assert_eq!(
        (refusal.code, fs::read(fixture.folder.join("song.mid")).unwrap()),
        (ErrorCode::FileExists, before)
    );
}
