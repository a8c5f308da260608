//! Pictures of the main states. `UPDATE_SNAPSHOTS=1` draws them anew.

use eframe::egui::{Key, Modifiers, PointerButton, Vec2, ViewportId};
use egui_kittest::{Harness, SnapshotOptions, kittest::Queryable};
use humroll_dsp::{ANALYSIS_RATE, Seconds, Tracker, synth};
use humroll_session::LiveTake;
use humroll_sketch::Settings;
use serde_json::json;

use super::{
    beatboxer::GROOVE,
    user::{HARNESS_MARGIN, User, tone},
};
use crate::{
    teaching::Prompts,
    theme::{COMPACT_SIZE, SMALLEST_SIZE},
};

/// Graphics drivers round the edges of shapes differently. A changed word is more than this.
pub(super) fn tolerance() -> SnapshotOptions {
    SnapshotOptions::new().output_path("snapshots").threshold(2.0).max_failed_pixels(30)
}

pub(super) fn snapshot(user: &mut User, name: &str) {
    // Until it is given a name, a sketch is called after the day.
    user.app_mut().library.open.iter_mut().for_each(|open| open.name = "Song idea".to_owned());
    user.window.remove_cursor();
    user.window.run_steps(6);
    user.window.snapshot_options(name, &tolerance());
}

pub(super) fn resize(user: &mut User, size: Vec2) {
    user.window.set_size(size + Vec2::splat(2.0 * HARNESS_MARGIN));
    user.wait_until_idle();
}

/// The demo over a bass line, with a note of each kind and a loop.
fn editing_session() -> User {
    let mut user = User::new();
    user.import("Бас", &[(0.0, 3.0, 55), (4.0, 3.0, 53), (8.0, 3.0, 57), (12.0, 3.0, 55)].map(tone));
    user.click("New lane");
    user.choose("Key", "Auto");
    user.click("Lead");
    user.menu("File", "Try the demo hum");
    user.choose("Key", "D");
    for key in [Key::ArrowRight, Key::ArrowRight, Key::M, Key::ArrowRight, Key::ArrowRight] {
        user.key(key);
    }
    user.press(Modifiers::ALT, Key::ArrowDown);
    user.drag(PointerButton::Secondary, user.on_ruler(8.0), user.on_ruler(12.0));
    user
}

#[test]
fn the_offer_to_connect_and_the_shortcuts() {
    let mut user = User::new();
    resize(&mut user, SMALLEST_SIZE);
    user.click("Guide me");
    user.window.get_by_label("Install the scripts: next");
    user.click("Skip for now");
    assert!(user.window.query_by_label("Guide me").is_none());
    user.key(Key::F1);
    snapshot(&mut user, "shortcuts");
}

#[test]
fn editing_in_each_theme_and_size() {
    let mut user = editing_session();
    snapshot(&mut user, "dark");
    user.menu("View", "Light theme");
    resize(&mut user, SMALLEST_SIZE);
    snapshot(&mut user, "light-smallest");
    user.menu("View", "Light theme");
    user.key(Key::F11);
    user.window.input_mut().viewports.get_mut(&ViewportId::ROOT).unwrap().native_pixels_per_point = Some(2.0);
    resize(&mut user, COMPACT_SIZE);
    snapshot(&mut user, "compact-hidpi");
}

#[test]
fn a_proposal() {
    let mut user = User::with_tune();
    user.toggle_agent_switch("Allow assistants");
    let last = user.lane().phrase.notes[3].id;
    let notes = json!([{ "midi": 65, "start": 5, "length": 1 }, { "midi": 67, "start": 6, "length": 1 }]);
    user.agent_calls("notes_propose", json!({ "notes": notes, "remove": [last], "comment": "End higher." }))
        .unwrap();
    snapshot(&mut user, "proposal");
}

#[test]
fn steps() {
    let mut user = User::with_demo();
    user.click("Note FX");
    for step in ["Harmonise", "Echo", "Add chords"] {
        user.choose("Add an effect", step);
    }
    user.click("Use echo");
    snapshot(&mut user, "steps");
}

#[test]
fn a_take_being_recorded() {
    let mut tracker = Tracker::new();
    let mut take = LiveTake::default();
    tracker.push(&synth::demo(ANALYSIS_RATE)[..100_000]);
    take.frames = tracker.frames_since(0).collect();
    take.notes = tracker.notes_since(0);
    let mut window = Harness::builder()
        .with_size([700.0, 400.0])
        .with_context_setup(crate::theme::install)
        .build_ui(|ui| {
            ui.painter().rect_filled(ui.max_rect(), 0.0, crate::theme::Palette::of(ui).canvas);
            crate::roll::live(ui, &take, None, &Settings::default());
        });
    window.snapshot_options("recording", &tolerance());
}

#[test]
fn drums_before_a_take_being_taught_and_in_the_compact_window() {
    let mut user = User::new();
    user.click("Drums");
    snapshot(&mut user, "drums-first-start");
    user.beatbox(GROOVE);
    user.click("Teach my sounds…");
    let mut prompts = Prompts::new(user.app().teachable_rows());
    let mut tracker = Tracker::new();
    tracker.push(&synth::beatbox(&synth::groove("..k.k.k.k.k......s.s", 60.0, Seconds(0.0)), ANALYSIS_RATE));
    let frames = Vec::from_iter(tracker.frames_since(0));
    (0..frames.len()).for_each(|end| prompts.follow(&frames[..end]));
    user.app_mut().sheets.teaching.prompts = Some(prompts);
    snapshot(&mut user, "teaching-dark");
    user.click("Cancel");
    user.click("Close");

    user.menu("View", "Light theme");
    user.click("Teach my sounds…");
    let file = user.beatbox_file("Kick", "k...k...k...k...k");
    user.app_mut().teach_from_files("Kick", vec![file]);
    user.wait_until_idle();
    snapshot(&mut user, "taught-light");
    user.click("Done");
    user.key(Key::F11);
    resize(&mut user, COMPACT_SIZE);
    snapshot(&mut user, "drums-compact");
}
