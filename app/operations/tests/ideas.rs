//! What the library refuses, and what a copied lane brings along. The window's tests have the rest.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::{fs, path::PathBuf};

use humroll_dsp::{SampleRate, Seconds, synth};
use humroll_error::{Error, ErrorCode};
use humroll_operations::Operations;
use humroll_session::{Job, Session};
use serde_json::{Value, json};
use tempfile::TempDir;

fn call(session: &Session, name: &str, arguments: Value) -> Result<Value, Error> {
    session.call_by_name(name, arguments, &Job::default())
}

/// A session that has the demo open, and that sketch's folder.
fn with_demo(home: &TempDir) -> (Session, PathBuf) {
    let session = Session::headless(home.path());
    call(&session, "take_demo", json!({})).unwrap();
    let folder = session.view().folder.clone().unwrap();
    (session, folder)
}

#[test]
fn only_a_sketch_of_the_library_that_is_open_nowhere_else_is_deleted() {
    let home = TempDir::new().unwrap();
    let (_holder, folder) = with_demo(&home);
    let other = Session::headless(home.path());
    for (target, code) in [
        (folder.clone(), ErrorCode::SketchInUse),
        (folder.join("takes"), ErrorCode::BadPath),
        (folder.join(".."), ErrorCode::BadPath),
        (home.path().join("sketches/.."), ErrorCode::BadPath),
        (home.path().join("sketches/none"), ErrorCode::BadPath),
    ] {
        assert_eq!(call(&other, "idea_delete", json!({ "folder": target })).unwrap_err().code, code);
    }
    assert!(folder.join("takes/take-1.wav").is_file());
}

#[test]
fn a_wrong_name_or_folder_is_refused_and_leaves_nothing_behind() {
    let home = TempDir::new().unwrap();
    let (session, _) = with_demo(&home);
    let empty = TempDir::new().unwrap();
    for (operation, arguments, code) in [
        ("idea_label", json!({ "name": "two\nlines" }), ErrorCode::BadArguments),
        ("idea_label", json!({ "name": "x".repeat(81) }), ErrorCode::BadArguments),
        ("idea_label", json!({ "folder": empty.path(), "starred": true }), ErrorCode::NotASketch),
        ("idea_copy", json!({ "folder": empty.path() }), ErrorCode::NotASketch),
        ("idea_play", json!({ "folder": empty.path() }), ErrorCode::NotASketch),
        ("lane_copy", json!({ "folder": empty.path() }), ErrorCode::NotASketch),
    ] {
        assert_eq!(call(&session, operation, arguments).unwrap_err().code, code, "{operation}");
    }
    assert_eq!(fs::read_dir(empty.path()).unwrap().count(), 0);
    assert_eq!(fs::read_dir(home.path().join("sketches")).unwrap().count(), 1);
}

#[test]
fn a_preview_is_made_once() {
    let home = TempDir::new().unwrap();
    let (session, folder) = with_demo(&home);
    let listed =
        || call(&Session::headless(home.path()), "ideas_list", json!({})).unwrap()["ideas"][0].clone();
    assert_eq!(listed()["preview"], Value::Null);
    let read = call(&session, "ideas_read", json!({ "folders": [folder] })).unwrap();
    assert!(listed() == read["ideas"][0] && listed()["preview"].is_object());
}

#[test]
fn a_copied_lane_is_not_heard_again_so_it_needs_no_take() {
    let home = TempDir::new().unwrap();
    let (session, folder) = with_demo(&home);
    let notes = |session: &Session| call(session, "lane_read", json!({})).unwrap()["notes"].clone();
    let original = notes(&session);
    let bpm = session.view().song.bpm;
    call(&session, "sketch_new", json!({})).unwrap();
    fs::remove_file(folder.join("takes/take-1.wav")).unwrap();
    for _ in 0..2 {
        call(&session, "lane_copy", json!({ "folder": folder })).unwrap();
        assert_eq!((notes(&session), session.view().song.bpm), (original.clone(), bpm));
    }
    assert_eq!(session.view().lanes[1].troubles[0].code, ErrorCode::TakeMissing);
}

#[test]
fn a_copied_drum_lane_brings_the_sounds_that_it_was_taught() {
    const RATE: SampleRate = SampleRate(22_050);
    let home = TempDir::new().unwrap();
    let session = Session::headless(home.path());
    let [groove, kicks] = ["groove.wav", "kicks.wav"].map(|name| home.path().join(name));
    for (path, hits) in [(&groove, "k.c.s.c.k.c.s.c."), (&kicks, "k...k...k...k...")] {
        humroll_audio::write_wav(
            path,
            &synth::beatbox(&synth::groove(hits, 100.0, Seconds(0.5)), RATE),
            RATE,
        )
        .unwrap();
    }
    let import = json!({ "path": groove, "settings": { "engine": "drums" }, "teach": [{ "row": "kick", "path": kicks }] });
    call(&session, "take_import", import).unwrap();
    let source = session.view().folder.clone().unwrap();
    let original = call(&session, "lane_read", json!({})).unwrap()["notes"].clone();

    let (other, _) = with_demo(&home);
    call(&other, "lane_copy", json!({ "folder": source })).unwrap();
    drop(session);
    fs::remove_dir_all(source).unwrap();
    call(&other, "hear_again", json!({})).unwrap();
    assert_eq!(call(&other, "lane_read", json!({})).unwrap()["notes"], original);
    assert_eq!(other.view().lanes[1].troubles, []);
}
