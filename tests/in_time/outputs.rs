//! Choosing where humroll plays.

use std::fs;

use crate::support::desktop::Desktop;

/// The key's root, without a key.
const ROOT_TONE: i64 = 57;

/// Has the root sounded, and returns the notes that the room and the headphones got.
fn heard_root(desktop: &Desktop) -> [Vec<i64>; 2] {
    let recorders = [desktop.record("room.wav"), desktop.record_from("headphones.monitor", "headphones.wav")];
    desktop.press("k");
    desktop.play_silence(2.5);
    drop(recorders);
    ["room.wav", "headphones.wav"].map(|file| {
        let heard = desktop.sandbox.humroll(&["transcribe", file, "--format", "csv"]).rows();
        let mut pitches = Vec::from_iter(heard.iter().map(|note| note[2] as i64));
        // A sound server that is kept waiting breaks a note in two.
        pitches.dedup();
        pitches
    })
}

#[test]
fn the_default_output_stands_in_for_one_that_is_gone_and_says_so_until_another_is_chosen() {
    let desktop = Desktop::with_headphones();
    let preferences = desktop.sandbox.path("home/preferences.json");
    fs::create_dir_all(desktop.sandbox.path("home")).unwrap();
    fs::write(&preferences, r#"{ "output_device": "alsa:unplugged" }"#).unwrap();
    let _humroll = desktop.open(&mut desktop.sandbox.command("humroll"));
    assert_eq!(heard_root(&desktop), [vec![ROOT_TONE], vec![]]);
    desktop.find("The chosen output cannot be used*");

    desktop.press("ctrl+comma");
    desktop.click("Output");
    desktop.click("Headphones");
    desktop.click("Close");
    assert_eq!(heard_root(&desktop), [vec![], vec![ROOT_TONE]]);
    assert!(fs::read_to_string(preferences).unwrap().contains("alsa:headphones"));
}
