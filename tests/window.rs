use std::fs;

use humroll_dsp::{Seconds, synth};

use crate::support::{
    BPM, RATE, TUNE,
    desktop::{ChildGuard, Desktop, SEND_BUTTON},
    screen::Area,
    tune_in, wait_for,
};

const MICROPHONE_TROUBLE: &str = "The microphone cannot be used";

fn open_beside_fl(desktop: &Desktop, switches: &[&str]) -> ChildGuard {
    let running = desktop.open(desktop.sandbox.simulate(switches).arg("humroll"));
    desktop.see("the link to FL", |screen| screen.shows_link().then_some(()));
    running
}

fn see_the_tune(desktop: &Desktop) -> Vec<Area> {
    desktop.see("the tune's notes", |screen| Some(screen.notes()).filter(|notes| notes.len() == TUNE.len()))
}

fn send(desktop: &Desktop) -> Vec<[i64; 5]> {
    desktop.click(SEND_BUTTON);
    wait_for("notes in FL", || Some(desktop.sandbox.notes_in_fl()).filter(|notes| !notes.is_empty()))
}

fn hum(desktop: &Desktop) {
    desktop.sandbox.hum("hum.wav", 0.5);
    desktop.click("Hum");
    desktop.find("Stop");
    desktop.play("hum.wav");
}

#[test]
fn a_hum_is_heard_corrected_and_sent() {
    let desktop = Desktop::with_microphone();
    let _humroll = open_beside_fl(&desktop, &["channel=4", "pattern=2"]);
    hum(&desktop);
    desktop.see("the live notes", |screen| (!screen.notes().is_empty()).then_some(()));
    desktop.click("Stop");

    let notes = see_the_tune(&desktop);
    let beat = notes[1].left - notes[0].left;
    let (x, y) = notes[4].centre();
    let (_, row_of_second) = notes[1].centre();
    desktop.drag((x, y), (x + beat / 4, row_of_second));
    desktop.see("the moved note", |screen| (screen.notes().last()?.centre().1 < y - 10).then_some(()));

    // No preset was pressed, so it goes by the one that is lit and not to the channel that FL has selected.
    let mut expected = tune_in(2, 5);
    expected[4][2] = TUNE[1].1;
    expected[4][3] += 24;
    assert_eq!(send(&desktop), expected);
}

#[test]
fn what_sounds_like_beatbox_becomes_drums_only_while_no_preset_has_been_pressed() {
    let desktop = Desktop::with_microphone();
    let groove = synth::groove("k.c.s.c.k.k.s.c.k.c.s.c.k.c.s.c.", BPM, Seconds(0.3));
    desktop.sandbox.write_audio("voice.wav", &synth::beatbox(&groove, RATE));
    let _humroll = desktop.open(&mut desktop.sandbox.command("humroll"));
    let perform = || {
        desktop.click("Hum");
        desktop.find("Stop");
        desktop.play("voice.wav");
        desktop.click("Stop");
    };
    perform();
    desktop.find("Lane Drums");
    desktop.click("New lane");
    desktop.click("Bass");
    perform();
    desktop.find("Lane Bass");
    desktop.find("Transpose");
}

#[test]
fn a_dropped_file_is_sent_to_the_chosen_channel_without_a_microphone() {
    let desktop = Desktop::without_microphone();
    let _humroll = open_beside_fl(&desktop, &[]);
    desktop.find(MICROPHONE_TROUBLE);
    desktop.sandbox.hum("Jürgen's idea #1.wav", 0.3);
    desktop.drop_file("Jürgen's idea #1.wav");
    see_the_tune(&desktop);

    desktop.click("Channel");
    desktop.click("Keys");
    assert_eq!(send(&desktop), tune_in(1, 7));
}

#[test]
fn a_dropped_file_that_is_not_audio_is_refused_and_the_notes_stay() {
    let desktop = Desktop::without_microphone();
    desktop.sandbox.hum("hum.wav", 0.3);
    fs::write(desktop.sandbox.path("lyrics.wav"), "la la la").unwrap();
    let _humroll = desktop.open(desktop.sandbox.command("humroll").arg("hum.wav"));
    let notes = see_the_tune(&desktop);
    desktop.drop_file("lyrics.wav");
    desktop.see("the refusal", |screen| screen.shows_failure().then_some(()));
    desktop.see("the notes", |screen| screen.notes().contains(&notes[2]).then_some(()));
}

#[test]
fn after_a_kill_in_mid_take_the_next_start_has_it_in_its_lane_less_a_second_at_most() {
    let desktop = Desktop::with_microphone();
    desktop.sandbox.hum("first.wav", 0.3);
    let mut humroll = desktop.open(desktop.sandbox.command("humroll").arg("first.wav"));
    see_the_tune(&desktop);
    hum(&desktop);
    // The tune's file ends a quarter of a second after its last note.
    desktop.play_silence(0.5);
    humroll.kill();
    drop(humroll);

    let _humroll = desktop.open(&mut desktop.sandbox.command("humroll"));
    wait_for("the recovered take", || {
        desktop.sandbox.document().contains(r#"["edits-1", "edits-2"]"#).then_some(())
    });
    see_the_tune(&desktop);
    let take = desktop.sandbox.sketch().join("takes/take-2.wav");
    let heard = desktop.sandbox.humroll(&["transcribe", take.to_str().unwrap(), "--format", "csv"]).rows();
    assert!(heard[4][1] - heard[4][0] > 0.28, "the last note is whole: {heard:?}");
    assert_eq!(fs::read_dir(take.parent().unwrap()).unwrap().count(), 2);
}

#[test]
fn the_remembered_microphone_and_input_are_used_and_one_that_is_gone_is_not_replaced_unasked() {
    let desktop = Desktop::with_microphone();
    fs::create_dir(desktop.sandbox.path("home")).unwrap();
    for (device, input, is_there) in
        [("alsa:gone", 0, false), ("alsa:default", 40, false), ("alsa:default", 1, true)]
    {
        let preferences = serde_json::json!({ "input_device": device, "input_channel": input });
        fs::write(desktop.sandbox.path("home/preferences.json"), preferences.to_string()).unwrap();
        let _humroll = desktop.open(&mut desktop.sandbox.command("humroll"));
        if is_there {
            hum(&desktop);
            desktop.press("r");
            desktop.find(SEND_BUTTON);
            see_the_tune(&desktop);
        } else {
            desktop.find(MICROPHONE_TROUBLE);
        }
    }
}

#[test]
fn a_take_is_kept_when_the_microphone_is_unplugged() {
    let mut desktop = Desktop::with_microphone();
    let _humroll = desktop.open(&mut desktop.sandbox.command("humroll"));
    hum(&desktop);
    desktop.unplug_microphone();
    desktop.find(MICROPHONE_TROUBLE);
    desktop.find(SEND_BUTTON);
    see_the_tune(&desktop);
}

#[test]
fn without_a_display_the_commands_are_offered() {
    crate::support::Sandbox::new().humroll(&[]).exits(1, &["no display", "humroll transcribe"]);
}
