//! Where things are in the window, and what they say.

use eframe::egui::{Key, PointerButton, Rect, Role, accesskit::Toggled};
use egui_kittest::kittest::{NodeT, Queryable};

use super::{
    snapshots::resize,
    user::{TUNE, User, tone},
};
use crate::theme::{SMALLEST_SIZE, USUAL_SIZE};

fn place(user: &User, label: &str) -> Rect {
    user.window.get_all_by_label(label).last().unwrap().rect()
}

fn is_lit(user: &User, label: &str) -> bool {
    user.window.get_by_label(label).accesskit_node().toggled() == Some(Toggled::True)
}

#[track_caller]
fn assert_above_the_fold(user: &User, label: &str) {
    assert!(place(user, label).bottom() < place(user, "Export .mid…").top(), "{label}");
}

#[test]
fn with_four_lanes_no_setting_needs_scrolling_but_the_rare_ones_in_the_smallest_window() {
    let mut user = User::with_tune();
    ["Two", "Three", "Four"].iter().for_each(|name| user.import(name, &TUNE.map(tone)));
    resize(&mut user, SMALLEST_SIZE);
    assert_above_the_fold(&user, "Swing in percent");
    user.key(Key::F5);
    assert_above_the_fold(&user, "More settings");
    assert!(user.window.query_by_label("Trim end").is_none());

    resize(&mut user, USUAL_SIZE);
    user.click("More settings");
    assert_above_the_fold(&user, "Pitch bends");
}

#[test]
fn a_message_covers_no_note_and_moves_none() {
    let mut user = User::with_tune();
    let roll = place(&user, "Piano roll");
    let path = user.home.path().join("gone.wav");
    user.app_mut().open(vec![path]);
    user.wait_until_idle();
    assert!(user.window.get_by_label_contains("gone.wav").rect().top() >= roll.bottom());
    assert_eq!(place(&user, "Piano roll"), roll);
    user.click("Dismiss");
    user.window.get_by_label("4 notes");
}

#[test]
fn a_preset_is_lit_for_a_dropped_file_and_for_a_sound_that_is_no_preset() {
    let mut user = User::with_tune();
    assert!(is_lit(&user, "Lead") && user.lane().settings.sound.is_none());
    user.click("Lane Tune");
    user.click("Pad sound");
    assert!(is_lit(&user, "Chords") && !is_lit(&user, "Lead"));
}

#[test]
fn knobs_take_note_names_note_values_and_percentages() {
    let mut user = User::with_tune();
    user.click("Note FX");
    user.choose("Add an effect", "Echo");
    user.fill(Role::SpinButton, "echo delay as a number", "1/16");
    user.fill(Role::SpinButton, "echo decay as a number", "25%");
    let values = &user.lane().steps[0].values;
    assert_eq!([&values["delay"], &values["decay"]], [0.25, 0.25]);

    user.click("Remove echo");
    user.choose("Add an effect", "Add chords");
    user.fill(Role::SpinButton, "chords lowest as a number", "e3");
    assert_eq!(user.lane().steps[0].values["lowest"], 40);
}

#[test]
fn the_position_follows_the_cursor_as_fl_counts() {
    let mut user = User::with_tune();
    let on_ruler = user.on_ruler(5.0);
    user.drag(PointerButton::Primary, on_ruler, on_ruler);
    user.window.get_by_label("Position 2:05:00");
}

#[test]
fn in_the_smallest_window_the_blend_is_behind_a_button() {
    let mut user = User::with_tune();
    resize(&mut user, SMALLEST_SIZE);
    user.click("Voice or notes");
    user.click("Blend");
    assert_eq!(user.app().view.preferences.blend.get(), 0.5);
}
