//! Live in the real window.

use super::{HELD, Stage, recordings_in, tune_on};
use crate::support::{TUNE, desktop::SEND_BUTTON, wait_for};

const SIGN: &str = "Live: the microphone is on*";
const LEAD: i64 = 5;
const KEYS: i64 = 7;

/// With Live on. It plays FL's lead, which suits the preset that is lit, and not the channel that is selected.
fn open() -> Stage {
    let stage = Stage::in_fl(&["channel=4"], &[]);
    stage.desktop.focus();
    stage.desktop.see("the link to FL", |screen| screen.shows_link().then_some(()));
    stage.desktop.click("Live");
    stage.desktop.find(SIGN);
    stage.desktop.sandbox.hum("hum.wav", 0.5);
    stage
}

fn see_the_tune(stage: &Stage) {
    stage.desktop.find(SEND_BUTTON);
    stage.desktop.see("the tune's notes", |screen| (screen.notes().len() == TUNE.len()).then_some(()));
}

#[test]
fn what_was_played_is_saved_only_when_it_is_kept_and_a_take_plays_live_too() {
    let stage = open();
    let desktop = &stage.desktop;
    desktop.play("hum.wav");
    desktop.find("Latency *");
    wait_for("the tune in FL", || (stage.notes("played") == tune_on(LEAD, 0)).then_some(()));
    assert!(recordings_in(&desktop.sandbox) == 0 && !desktop.sandbox.path("home/sketches").exists());

    desktop.click("Keep that");
    see_the_tune(&stage);
    assert_eq!(recordings_in(&desktop.sandbox), 1);

    desktop.click("Hum");
    desktop.find("Stop");
    desktop.play("hum.wav");
    desktop.click("Stop");
    wait_for("the second take", || desktop.sandbox.document().contains("take-2.wav").then_some(()));
    see_the_tune(&stage);
    assert_eq!(stage.notes("played"), tune_on(LEAD, 0).repeat(2));
}

#[test]
fn a_held_note_ends_with_its_channel_its_lane_its_destination_and_live_itself() {
    let stage = open();
    let desktop = &stage.desktop;
    desktop.play("hum.wav");
    desktop.click("Keep that");
    see_the_tune(&stage);

    let _singer = stage.hold();
    stage.see_sounding(&[(LEAD, HELD)]);
    desktop.click("Channel");
    desktop.click("Keys");
    stage.see_sounding(&[(KEYS, HELD)]);
    desktop.click("New lane");
    stage.see_sounding(&[(LEAD, HELD)]);
    desktop.click("Live plays");
    desktop.click("Built-in synth");
    stage.see_sounding(&[]);
    desktop.click("Live plays");
    desktop.click("FL Studio only");
    stage.see_sounding(&[(LEAD, HELD)]);
    desktop.click("Live");
    stage.see_sounding(&[]);
    desktop.see("no sign", |screen| screen.widget(SIGN).is_none().then_some(()));
}

#[test]
fn what_was_sung_before_an_unplugging_can_be_kept() {
    let mut stage = open();
    stage.desktop.play("hum.wav");
    stage.desktop.play_silence(0.5);
    stage.desktop.unplug_microphone();
    stage.desktop.find("The microphone cannot be used");
    stage.desktop.click("Keep that");
    see_the_tune(&stage);
}
