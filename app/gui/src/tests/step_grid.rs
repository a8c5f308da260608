//! A drum lane: its preset, its gestures and its rows.

use eframe::egui::{Event, Key, Modifiers, PointerButton, Role, accesskit::Toggled, pos2, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use humroll_sketch::Engine;
use serde_json::json;

use super::{
    beatboxer::{GROOVE, WITH_CLICKS},
    mouse::turn_wheel,
    user::User,
};

const KICKS: [usize; 6] = [0, 8, 10, 16, 24, 26];
const SNARES: [usize; 4] = [4, 12, 20, 28];
const CLICKS: [usize; 3] = [2, 18, 30];

fn is_lit(user: &User, preset: &str) -> bool {
    user.window.get_by_role_and_label(Role::Button, preset).accesskit_node().toggled() == Some(Toggled::True)
}

/// Checks what `gesture` makes of a row, and that it is one step of undo.
#[track_caller]
fn check(user: &mut User, gesture: impl FnOnce(&mut User), row: &str, expected: &[usize]) {
    let before = user.notes();
    gesture(user);
    assert_eq!(user.steps_of(row), expected);
    assert_ne!(user.notes(), before);
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.notes(), before);
}

#[test]
fn dropped_beatbox_lights_the_preset_and_hides_what_only_melodies_have() {
    let mut user = User::new();
    let file = user.beatbox_file("Beat", GROOVE);
    user.app_mut().open(vec![file]);
    user.wait_until_idle();
    assert_eq!(user.lane().settings.engine, Some(Engine::Auto));
    assert!(is_lit(&user, "Drums") && user.window.query_by_label("Step grid").is_some());
    assert_eq!(user.row_names(), ["Kick", "Snare", "Closed hat", "Open hat"]);
    let shows = |user: &User, label| user.window.query_all_by_label(label).next().is_some();
    assert!(shows(&user, "Grid") && !shows(&user, "Transpose"));
    user.open_take_settings();
    assert!(shows(&user, "Trim start"));
    for melodic in ["Sung key", "Shortest note", "Lowest note", "Pitch bends"] {
        assert!(!shows(&user, melodic), "{melodic}");
    }
    user.click("Lane settings");

    let hits = user.notes();
    user.click("Lead");
    assert!(is_lit(&user, "Lead") && user.window.query_by_label("Piano roll").is_some());
    user.click("Drums");
    assert_eq!(user.notes(), hits);
}

#[test]
fn the_preset_before_a_take_invites_beatbox_and_can_be_left_again() {
    let mut user = User::new();
    user.click("Drums");
    user.window.get_by_label_contains("Beatbox a groove");
    user.click("Bass");
    assert_eq!(user.app().settings().engine, None);
    user.click("Drums");
    user.menu("File", "Try the demo hum");
    assert!(user.lane().drums.is_none());
}

#[test]
fn a_click_adds_or_removes_a_hit_and_a_drag_paints_moves_or_erases() {
    let user = &mut User::with_groove(GROOVE);
    assert_eq!((user.steps_of("Kick"), user.steps_of("Snare")), (KICKS.into(), SNARES.into()));
    check(user, |user| user.click_step("Snare", 15), "Snare", &[4, 12, 15, 20, 28]);
    check(user, |user| user.click_step("Kick", 4), "Kick", &[0, 4, 8, 10, 16, 24, 26]);
    check(user, |user| user.click_step("Snare", 12), "Snare", &[4, 20, 28]);

    let along = |button, from, to| {
        move |user: &mut User| user.drag(button, user.step("Snare", from), user.step("Snare", to))
    };
    check(user, along(PointerButton::Primary, 10, 14), "Snare", &[4, 10, 11, 12, 13, 14, 20, 28]);
    check(user, along(PointerButton::Primary, 12, 15), "Snare", &[4, 15, 20, 28]);
    check(user, along(PointerButton::Primary, 12, 20), "Snare", &[4, 20, 28]);
    check(user, along(PointerButton::Secondary, 11, 21), "Snare", &[4, 28]);
}

#[test]
fn a_click_on_the_waveform_or_beside_a_row_changes_nothing() {
    let mut user = User::with_groove(GROOVE);
    let before = user.notes();
    let grid = user.window.get_by_label("Step grid").rect();
    for place in
        [user.step("Open hat", 5) + vec2(0.0, 80.0), pos2(grid.left() + 1.0, user.step("Snare", 0).y)]
    {
        user.drag(PointerButton::Primary, place, place);
    }
    assert_eq!(user.notes(), before);
}

#[test]
fn like_hits_follow_a_moved_one_in_plain_sight_and_in_one_undo_step() {
    let mut user = User::with_groove(WITH_CLICKS);
    user.add_row("Rim");
    let moved = |user: &mut User| {
        user.move_hit(CLICKS[0], "Rim");
        user.window.get_by_label("Rim at 1:03:00, set by you");
        user.window.get_by_label_contains("2 hits followed to Rim");
        assert_eq!(user.window.query_all_by_label_contains(", followed").count(), 2);
    };
    check(&mut user, moved, "Rim", &CLICKS);
    assert_eq!(user.window.query_all_by_label_contains("followed").count(), 0);
}

#[test]
fn keys_move_a_hit_between_rows_and_steps() {
    let user = &mut User::with_groove(WITH_CLICKS);
    user.add_row("Rim");
    user.key(Key::ArrowRight);
    user.key(Key::ArrowRight);
    let before = user.notes();
    user.press(Modifiers::COMMAND, Key::ArrowUp);
    assert_eq!(user.notes(), before);
    (0..4).for_each(|_| user.press(Modifiers::SHIFT, Key::ArrowDown));
    assert_eq!(
        (user.steps_of("Rim"), user.steps_of("Kick"), user.steps_of("Snare")),
        (CLICKS.into(), KICKS.into(), SNARES.into())
    );
    check(user, |user| user.press(Modifiers::SHIFT, Key::ArrowRight), "Rim", &[3, 18, 30]);
}

#[test]
fn a_velocity_is_set_by_its_stem_or_by_the_wheel_and_moves_no_other_hit() {
    let mut user = User::with_groove(GROOVE);
    let before = user.notes();
    let strip = user.window.get_by_label("Velocities").rect();
    let stem =
        pos2(user.window.get_by_label_contains("Snare at 1:05:00").rect().left(), strip.bottom() - 12.0);
    user.drag(PointerButton::Primary, stem, stem);
    let drawn = user.notes()[2].velocity;
    assert!((0.15..0.3).contains(&drawn), "{drawn}");

    let hit = user.step("Snare", 4);
    turn_wheel(&mut user, hit, Modifiers::ALT, 1.0);
    user.wait_until_idle();
    let mut after = user.notes();
    assert!((after.remove(2).velocity - drawn - 0.03).abs() < 1e-3);
    assert_eq!(after, [&before[..2], &before[3..]].concat());
}

#[test]
fn a_hit_added_on_a_swung_step_lies_with_the_beatboxed_ones() {
    let mut user = User::with_groove("kc..s...k...s...k...s...");
    user.fill(Role::SpinButton, "Swing in percent", "100");
    let hat = user.window.get_by_label_contains("at 1:02:08").rect().center();
    let under = pos2(hat.x, user.step("Kick", 0).y);
    user.drag(PointerButton::Primary, under, under);
    user.window.get_by_label_contains("Kick at 1:02:08");
}

#[test]
fn rows_are_added_up_to_eight_renamed_and_removed() {
    let mut user = User::with_groove(WITH_CLICKS);
    user.click("Add a row");
    user.event(Event::Text("snare".to_owned()));
    user.key(Key::Enter);
    user.window.get_by_label_contains("There is a row called");
    user.click("Dismiss");
    ["Rim", "Clap", "Tom", "Shaker"].into_iter().for_each(|name| user.add_row(name));
    assert!(user.row_names().len() == 8 && user.window.query_by_label("Add a row").is_none());

    let before = user.notes().len();
    user.move_hit(CLICKS[0], "Rim");
    user.click("Row Rim");
    user.fill(Role::TextInput, "Row name", "Tongue \"tok\"");
    assert_eq!(user.steps_of("Tongue \"tok\""), CLICKS);
    user.click("Row Tongue \"tok\"");
    user.click("Remove row");
    assert_eq!((&user.row_names()[4..], user.notes().len()), (&["Clap", "Tom", "Shaker"][..], before));
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.steps_of("Tongue \"tok\""), CLICKS);

    user.click("Row Kick");
    assert!(user.window.get_by_label("Remove row").accesskit_node().is_disabled());
}

#[test]
fn a_long_take_shows_its_later_bars_page_by_page() {
    let mut user = User::with_groove(&GROOVE.repeat(3));
    assert!(user.window.query_by_label_contains("Snare at 6:13:00").is_none());
    user.click("Later bars");
    user.window.get_by_label_contains("Snare at 6:13:00");
    assert!(user.window.query_by_label("Later bars").is_none());
    user.click("Earlier bars");
    user.window.get_by_label_contains("Kick at 1:01:00");
}

#[test]
fn silence_and_a_single_hit_are_explained_and_can_be_built_on() {
    let mut user = User::with_groove("");
    let status = user.lane().summary();
    assert!(user.notes().is_empty() && !status.contains("hum"), "{status}");
    user.window.get_by_label(&status);
    let grid = user.window.get_by_label("Step grid").rect();
    let place = pos2(grid.center().x, user.window.get_by_label("Row Kick").rect().center().y);
    user.drag(PointerButton::Primary, place, place);
    assert_eq!(user.steps_of("Kick").len(), 1);

    user.beatbox("k");
    user.window.get_by_label_contains("1 hit");
    assert_eq!((user.notes().len(), user.app().view.lanes[0].output_notes().len()), (1, 1));
}

#[test]
fn an_exported_groove_opens_as_a_drum_lane_that_cannot_be_taught() {
    let mut user = User::with_groove(GROOVE);
    let lane = user.lane().clone();
    let path = user.home.path().join("groove.mid");
    user.app_mut().save_midi(&lane, crate::export::Destination::Chosen(path.clone()), |_, _| {});
    user.wait_until_idle();
    user.app_mut().open(vec![path]);
    user.wait_until_idle();
    assert_eq!((user.lane().phrase.engine, user.steps_of("Kick")), ("midi", KICKS.into()));
    assert!(is_lit(&user, "Drums") && user.window.query_by_label("Teach my sounds…").is_none());
    check(&mut user, |user| user.move_hit(4, "Open hat"), "Snare", &SNARES[1..]);
}

#[test]
fn a_proposed_hit_of_another_drum_shows_in_a_row_of_its_own() {
    let mut user = User::with_groove(GROOVE);
    user.toggle_agent_switch("Allow assistants");
    user.agent_calls("notes_propose", json!({ "notes": [{ "midi": 49, "start": 0, "length": 0.25 }] }))
        .unwrap();
    user.window.get_by_label_contains("proposes adding 1 hit.");
    user.window.get_by_label("Crash");
    user.click("Accept");
    assert_eq!(user.steps_of("Crash"), [0]);
}
