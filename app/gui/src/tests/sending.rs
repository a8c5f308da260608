//! The window beside the simulated FL Studio.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    process::Command,
    thread,
};

use eframe::egui::{Key, Modifiers, Pos2, Rect, Vec2};
use egui_kittest::kittest::Queryable;
use humroll_fl::{FlStudio, Role};
use humroll_operations::{FlProject, Operations};
use humroll_session::Job;
use serde_json::Value;

use super::{
    beatboxer::WITH_CLICKS,
    snapshots::{resize, snapshot},
    user::{HARNESS_MARGIN, TUNE, User, tone},
};
use crate::theme::SMALLEST_SIZE;

const FL_USER: &str = "SIMULATED_FL_USER";
const DRAWN: i64 = 90;
const SUNG: [i64; 4] = [57, 60, 64, 62];

/// A session finds FL through its environment, so the calling test is run again, by the simulator.
pub(super) fn beside_fl(switches: &[&str], test: impl FnOnce(&mut User)) {
    if env::var_os(FL_USER).is_some() {
        let mut user = User::with_tune();
        look_at_fl(&mut user);
        return test(&mut user);
    }
    let scratch = tempfile::tempdir().unwrap();
    let data = scratch.path().join("Image-Line");
    FlStudio::new(scratch.path(), Role::Command).install(Some(&data)).unwrap();
    let run = Command::new("python3")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fl_scripts/simulate"))
        .args(["--set", "channel=4", "--set", "note=1:4:90:700:24", "--folder"])
        .arg(data)
        .args(switches.iter().flat_map(|switch| ["--set", switch]))
        .arg("--")
        .arg(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap()])
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&run.stdout);
    assert!(said.contains("1 passed"), "{said}{}", String::from_utf8_lossy(&run.stderr));
}

/// As the window's poll does.
fn look_at_fl(user: &mut User) {
    user.session.call(FlProject {}, &Job::default()).unwrap();
    user.wait_until_idle();
}

/// Has FL's user act, and gives the pitches in FL afterwards.
pub(super) fn in_fl(action: &str) -> Vec<i64> {
    notes_in_fl(action, "number")
}

pub(super) fn state_of_fl(action: &str) -> Value {
    let mut stream = TcpStream::connect(env::var(FL_USER).unwrap()).unwrap();
    writeln!(stream, "{action}").unwrap();
    serde_json::from_str(&BufReader::new(stream).lines().next().unwrap().unwrap()).unwrap()
}

fn notes_in_fl(action: &str, field: &str) -> Vec<i64> {
    let state = state_of_fl(action);
    state["notes"].as_array().unwrap().iter().map(|note| note[field].as_i64().unwrap()).collect()
}

fn raise_first_note(user: &mut User) {
    user.key(Key::ArrowRight);
    user.press(Modifiers::SHIFT, Key::ArrowUp);
}

#[test]
fn the_button_and_the_lane_say_what_a_send_would_do_and_each_send_can_be_taken_back() {
    beside_fl(&[], |user| {
        user.click("Send to Bass");
        user.window.get_by_label("Tune: in FL Studio, as last sent");
        user.click("Dismiss");
        raise_first_note(user);
        user.window.get_by_label("Tune: 1 note changed since it was sent");
        snapshot(user, "update");
        user.click("Update 1 note in Bass");
        user.window.get_by_label("Updated 1 note in Bass, Pattern 1.");
        assert_eq!(in_fl("look"), [58, 60, 64, 62, DRAWN]);

        user.click("Take back");
        assert_eq!(in_fl("look"), [&SUNG[..], &[DRAWN]].concat());
        user.click("Take back");
        assert_eq!(in_fl("look"), [DRAWN]);
        user.window.get_by_label("Send to Bass");
        assert!(user.window.query_by_label("Take back").is_none());
    });
}

#[test]
fn replacing_everything_is_asked_for_each_time_and_take_back_belongs_to_its_lane() {
    beside_fl(&[], |user| {
        user.menu("More ways to send", "Replace everything…");
        user.window.get_by_label("This removes 1 note of your own from Bass, Pattern 1.");
        snapshot(user, "replace");
        user.click("Cancel");
        assert_eq!(in_fl("look"), [DRAWN]);
        user.menu("More ways to send", "Replace everything…");
        user.click("Replace everything");
        assert_eq!(in_fl("note=1:4:91:700:24"), [&SUNG[..], &[91]].concat());

        user.import("Other", &[tone((6.0, 1.0, 69))]);
        assert!(user.window.query_by_label("Take back").is_none());
        user.click("Send to Bass");
        assert_eq!(in_fl("look"), [&SUNG[..], &[69, 91]].concat());
        user.click("Lane Tune");
        user.click("Take back");
        assert_eq!(in_fl("look"), [69, DRAWN, 91]);

        user.menu("File", "New sketch");
        user.import("Tune", &TUNE.map(tone));
        assert!(user.window.query_by_label("Take back").is_none());
    });
}

#[test]
fn the_badge_says_so_while_a_send_would_need_the_producer() {
    beside_fl(&["hotkey=unarmed"], |user| {
        user.window.get_by_label("FL Studio: 140 BPM, run the script");
        in_fl("menu");
        look_at_fl(user);
        user.window.get_by_label("FL Studio: 140 BPM, 4/4");
    });
}

/// Checks that the widgets whose labels have these words lie side by side, within the smallest window.
#[track_caller]
fn assert_in_a_row(user: &User, labels: &[&str]) {
    let window = Rect::from_min_size(Pos2::ZERO + Vec2::splat(HARNESS_MARGIN), SMALLEST_SIZE);
    let places = Vec::from_iter(labels.iter().map(|label| user.window.get_by_label_contains(label).rect()));
    assert!(places.is_sorted_by(|left, right| left.right() <= right.left()), "{labels:?} at {places:?}");
    assert!(places.iter().all(|&place| window.contains_rect(place)), "{labels:?} at {places:?}");
}

#[test]
fn at_the_smallest_size_long_names_crowd_nothing_out_of_the_bars() {
    const NAME: &str = "WOWWOWWOWWOWWOW bass (wide, with sidechain)";
    let names = [format!("channel-name=4:{NAME}"), format!("pattern-name=1:{NAME}")];
    beside_fl(&[&names[0], &names[1], "tempo=139.125", "hotkey=unarmed"], |user| {
        resize(user, SMALLEST_SIZE);
        user.toggle_agent_switch("Allow assistants");
        user.toggle_agent_switch("Read-only");
        assert_in_a_row(user, &["Redo", "AI: read-only", "139.125 BPM, run the script", "Compact"]);

        in_fl("menu");
        user.import(NAME, &Vec::from_iter((0..12).map(|beat| tone((f64::from(beat), 0.5, 57)))));
        look_at_fl(user);
        user.press(Modifiers::COMMAND, Key::Enter);
        user.click("Dismiss");
        user.press(Modifiers::SHIFT, Key::ArrowUp);
        let bottom = [
            "More ways to export",
            "Take back",
            "Hear it in FL",
            "Channel",
            "Pattern",
            "Update 12 notes",
            "More ways to send",
        ];
        assert_in_a_row(user, &bottom);
    });
}

fn beatbox_beside_fl(test: impl FnOnce(&mut User)) {
    beside_fl(&[], |user| {
        user.menu("File", "New sketch");
        user.beatbox(WITH_CLICKS);
        user.add_row("Rim");
        user.move_hit(2, "Rim");
        test(user);
    });
}

fn channel_shown(user: &User, row: &str) -> String {
    user.window.get_by_label(&format!("Channel of {row}")).value().unwrap()
}

#[test]
fn each_row_shows_its_channel_and_one_without_a_channel_holds_the_send_up() {
    beatbox_beside_fl(|user| {
        let shown = ["Kick", "Snare", "Closed hat", "Rim"].map(|row| channel_shown(user, row));
        assert_eq!(shown, ["Kick", "Snare", "Hat", "Choose…"]);
        snapshot(user, "drums-dark");
        user.click("Send to 3 channels");
        user.window.get_by_label_contains("Nothing was sent, since Rim has no channel");
        assert_eq!(notes_in_fl("look", "channel"), [4]);

        user.choose("Channel of Rim", "Clap");
        assert!(user.window.query_by_label_contains("One Undo").is_none());
        user.click("Send to 4 channels");
        let in_channel = |index| notes_in_fl("look", "channel").into_iter().filter(|&it| it == index).count();
        assert_eq!([0, 1, 2, 3, 4].map(in_channel), [6, 3, 3, 4, 1]);
        user.click("Dismiss");
        user.click_step("Snare", 15);
        user.click("Update 1 hit in 4 channels");
        assert_eq!(in_channel(3), 5);
        user.menu("View", "Light theme");
        resize(user, SMALLEST_SIZE);
        snapshot(user, "drums-light-smallest");
        user.click("Take back");
        user.click("Take back");
        assert_eq!(in_fl("look"), [DRAWN]);
    });
}

#[test]
fn all_rows_go_to_one_channel_on_general_midis_notes() {
    beatbox_beside_fl(|user| {
        user.choose("Into FL", "All to General MIDI");
        assert!(user.window.query_by_label("Channel of Kick").is_none());
        user.choose("Channel", "Keys");
        user.click("Send to Keys");
        let shown = user.notes().into_iter().map(|hit| i64::from(hit.midi.get()));
        let [mut sent, mut expected] = [in_fl("look"), shown.chain([DRAWN]).collect()];
        sent.sort_unstable();
        expected.sort_unstable();
        assert_eq!(sent, expected);
    });
}
