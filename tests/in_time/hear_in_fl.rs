//! Hear it in FL, from the real window.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
};

use serde_json::Value;

use super::open_beside_fl;
use crate::support::{TUNE, desktop::Desktop, wait_for};

/// The lane is given this channel, while Bass is selected in FL.
const PAD: i64 = 6;

/// Has FL's user act, and gives FL's state afterwards.
fn in_fl(desktop: &Desktop, action: &str) -> Value {
    let address = fs::read_to_string(desktop.sandbox.path("user")).unwrap();
    let mut user = TcpStream::connect(address.trim()).unwrap();
    writeln!(user, "{action}").unwrap();
    serde_json::from_str(&BufReader::new(user).lines().next().unwrap().unwrap()).unwrap()
}

/// The channel and the number of each note that FL has played, once there are `count` and all have ended.
fn played(desktop: &Desktop, count: usize) -> Vec<(i64, i64)> {
    wait_for("FL to play the notes", || {
        let state = in_fl(desktop, "look");
        let notes = state["played"].as_array()?;
        let is_over = notes.len() >= count && state["sounding"].as_array()?.is_empty();
        let of_note = |note: &Value| (note["channel"].as_i64().unwrap(), note["number"].as_i64().unwrap());
        is_over.then(|| notes.iter().map(of_note).collect())
    })
}

/// The pitches that leave the speaker during `act`.
fn on_the_speaker(desktop: &Desktop, act: impl FnOnce()) -> Vec<i64> {
    fs::remove_file(desktop.sandbox.path("output.wav")).ok();
    let recorder = desktop.record("output.wav");
    act();
    desktop.play_silence(5.0);
    drop(recorder);
    let heard = desktop.sandbox.humroll(&["transcribe", "output.wav", "--format", "csv"]);
    let rows = if heard.stdout.is_empty() { Vec::new() } else { heard.rows() };
    let mut pitches = Vec::from_iter(rows.iter().map(|note| note[2] as i64));
    // A sound server that is kept waiting breaks a note in two.
    pitches.dedup();
    pitches
}

#[test]
fn a_lane_sounds_in_its_channel_and_on_the_synth_only_while_fl_is_armed() {
    let desktop = Desktop::with_microphone();
    desktop.sandbox.hum("hum.wav", 0.3);
    let _humroll = open_beside_fl(&desktop, &[], "exec humroll hum.wav");
    let notes =
        desktop.see("the notes", |screen| Some(screen.notes()).filter(|notes| notes.len() == TUNE.len()));
    desktop.click("Channel");
    desktop.click("Pad");
    desktop.click("Hear it in FL");
    desktop.click("Loop");
    let tune = TUNE.map(|(_, midi)| midi);

    desktop.click_at(notes[2].centre());
    assert_eq!(played(&desktop, 1), [(PAD, tune[2])]);
    assert_eq!(on_the_speaker(&desktop, || desktop.press("Home space")), [0; 0]);
    assert_eq!(played(&desktop, 1 + tune.len())[1..], tune.map(|midi| (PAD, midi)));

    in_fl(&desktop, "record");
    in_fl(&desktop, "play");
    desktop.click_at(notes[2].centre());
    desktop.find("Dismiss");
    assert_eq!(on_the_speaker(&desktop, || desktop.press("Home space")), tune);
    assert_eq!(played(&desktop, 0).len(), 1 + tune.len());
    assert_eq!(desktop.sandbox.notes_in_fl(), [super::DRUM]);

    in_fl(&desktop, "record");
    desktop.click("Loop");
    desktop.press("space");
    let count = || in_fl(&desktop, "look")["played"].as_array().unwrap().len();
    wait_for("the loop's second round", || (count() > 2 + 2 * tune.len()).then_some(()));
    desktop.press("space");
    assert!(played(&desktop, 0).iter().all(|&(channel, _)| channel == PAD));
}
