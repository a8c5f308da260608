//! The library and the Arrange tab in the real window, with a speaker to listen to and a trash of the test's own.

use std::{fs, path::PathBuf};

use crate::support::{
    TUNE,
    desktop::{ChildGuard, Desktop},
};

/// The tune lasts under three seconds.
const LISTENING_SECONDS: f64 = 5.0;

/// Opens the window on the hummed tune, and names that sketch "hook". Returns its folder.
fn open_hook(desktop: &Desktop) -> (ChildGuard, PathBuf) {
    desktop.sandbox.hum("hum.wav", 0.5);
    let mut humroll = desktop.sandbox.command("humroll");
    let humroll = desktop.open(humroll.arg("hum.wav").env("XDG_DATA_HOME", desktop.sandbox.path("data")));
    desktop.find("Piano roll");
    desktop.click("Sketch name");
    desktop.press("h o o k Return");
    (humroll, desktop.sandbox.sketch())
}

/// Records what the speaker plays after a click on `label`.
fn listen_to(desktop: &Desktop, label: &str) {
    let _recorder = desktop.record("room.wav");
    desktop.click(label);
    desktop.play_silence(LISTENING_SECONDS);
}

#[test]
fn a_sketch_is_heard_from_the_library_without_being_opened() {
    let desktop = Desktop::with_microphone();
    let _humroll = open_hook(&desktop);
    desktop.press("ctrl+n ctrl+shift+o");
    listen_to(&desktop, "Play hook");
    let heard = desktop.sandbox.humroll(&["transcribe", "room.wav", "--format", "csv"]).rows();
    let mut pitches = Vec::from_iter(heard.iter().map(|note| note[2] as i64));
    // A sound server that is kept waiting breaks a note in two.
    pitches.dedup();
    assert_eq!(pitches, TUNE.map(|(_, midi)| midi));
    desktop.click("Close");
    desktop.find("Try the demo hum");
}

#[test]
fn a_part_is_heard_with_one_click_and_the_sketch_stays_as_it_is() {
    let desktop = Desktop::with_microphone();
    let _humroll = open_hook(&desktop);
    // With the melody muted, whatever is heard is the part.
    desktop.press("shift+m F7");
    // The progressions move what is under them as they arrive.
    desktop.find("Play Fm*");
    let document = desktop.sandbox.document();
    let heard = |label: &str| {
        listen_to(&desktop, label);
        let run = desktop.sandbox.humroll(&["transcribe", "room.wav", "--engine", "pyin", "--format", "csv"]);
        fs::remove_file(desktop.sandbox.path("room.wav")).unwrap();
        let mut pitches = Vec::from_iter(run.rows().iter().map(|note| note[2] as i64));
        pitches.dedup();
        pitches
    };
    // A third above the tune, in F minor.
    assert_eq!(heard("Play the harmony"), [56, 60, 63, 61, 56]);
    assert!(!heard("Play Fm*").is_empty());
    assert_eq!(desktop.sandbox.document(), document);
}

#[test]
fn a_deleted_sketch_is_in_the_trash_with_its_take_and_is_listed_again_once_it_is_back() {
    let desktop = Desktop::without_microphone();
    let (_humroll, folder) = open_hook(&desktop);
    desktop.press("ctrl+shift+o");
    desktop.click("More for hook");
    desktop.click("Move to the trash");
    desktop.find("“hook” is in the system's trash*");
    let trashed = desktop.sandbox.path("data/Trash/files").join(folder.file_name().unwrap());
    assert!(!folder.exists() && trashed.join("takes/take-1.wav").is_file());
    desktop.click("Close");
    desktop.find("Try the demo hum");

    fs::rename(trashed, folder).unwrap();
    desktop.press("ctrl+shift+o");
    desktop.click("Open hook");
    desktop.find("Piano roll");
}
