//! Each key of the editor, and the notes that it leaves.

use eframe::egui::{Event, Key, Modifiers, PointerButton, Role};
use egui_kittest::kittest::Queryable;
use humroll_dsp::{Pitch, synth};
use humroll_score::Beats;

use super::user::{Row, TUNE, User, tone};

const A: Row = TUNE[0];
const B: Row = TUNE[1];
const C: Row = TUNE[2];
const D: Row = TUNE[3];
const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;
const NONE: Modifiers = Modifiers::NONE;

#[test]
fn each_key_does_its_work_on_the_selection() {
    let mut user = User::with_tune();
    let cases: &[(Modifiers, Key, &[Row])] = &[
        (SHIFT, Key::ArrowUp, &[A, (1.5, 0.5, 61), (3.0, 1.0, 65), D]),
        (SHIFT, Key::ArrowDown, &[A, (1.5, 0.5, 59), (3.0, 1.0, 63), D]),
        (SHIFT, Key::ArrowLeft, &[A, (1.25, 0.5, 60), (2.75, 1.0, 64), D]),
        (SHIFT, Key::ArrowRight, &[A, (1.75, 0.5, 60), (3.25, 1.0, 64), D]),
        (CTRL, Key::ArrowUp, &[A, (1.5, 0.5, 72), (3.0, 1.0, 76), D]),
        (CTRL, Key::ArrowDown, &[A, (1.5, 0.5, 48), (3.0, 1.0, 52), D]),
        (CTRL, Key::ArrowLeft, &[A, (1.5, 0.25, 60), (3.0, 0.75, 64), D]),
        (CTRL, Key::ArrowRight, &[A, (1.5, 0.75, 60), (3.0, 1.25, 64), D]),
        (Modifiers::ALT, Key::ArrowDown, &TUNE),
        (CTRL, Key::L, &[A, (1.5, 1.5, 60), (3.0, 2.0, 64), D]),
        (CTRL, Key::G, &[A, (1.5, 2.5, 64), D]),
        (CTRL, Key::B, &[A, B, C, (4.5, 0.5, 60), D, (6.0, 1.0, 64)]),
        (NONE, Key::S, &[A, (1.5, 0.25, 60), (1.75, 0.25, 60), (3.0, 0.5, 64), (3.5, 0.5, 64), D]),
        (NONE, Key::N, &[A, B, C, (4.0, 1.0, 64), D]),
        (NONE, Key::M, &[A, D]),
        (NONE, Key::Delete, &[A, D]),
    ];
    for &(modifiers, key, expected) in cases {
        user.key(Key::F);
        user.select(1.2, 3.5);
        user.check(|it| it.press(modifiers, key), expected);
    }
}

#[test]
fn without_a_selection_the_whole_lane_is_duplicated_or_chopped() {
    let mut user = User::with_tune();
    user.choose("Snap", "Beat");
    user.check(|it| it.press(CTRL, Key::U), &[A, B, C, (5.0, 1.0, 62), (6.0, 1.0, 62)]);
    user.key(Key::Escape);
    let again = TUNE.map(|(start, length, midi)| (start + 8.0, length, midi));
    user.check(|it| it.press(CTRL, Key::B), &[TUNE, again].concat());
}

#[test]
fn quantising_snaps_starts_and_ends_or_only_starts() {
    let mut user = User::with_tune();
    user.choose("Snap", "Beat");
    user.check(|it| it.key(Key::Q), &[A, (2.0, 1.0, 60), C, D]);
    user.check(|it| it.press(SHIFT, Key::Q), &[A, (2.0, 0.5, 60), C, D]);
    user.press(Modifiers::ALT, Key::Q);
    assert!(user.window.get_by_role_and_label(Role::ComboBox, "Grid").is_focused());
}

#[test]
fn notes_are_pasted_at_the_cursor_or_else_where_they_were() {
    let mut user = User::with_tune();
    user.select(1.2, 3.5);
    user.event(Event::Cut);
    assert_eq!(user.rows(), [A, D]);
    user.check(|it| it.event(Event::Paste("C5 E5".to_owned())), &TUNE);
    user.select(0.2, 0.4);
    user.event(Event::Copy);
    user.drag(PointerButton::Primary, user.on_ruler(2.0), user.on_ruler(2.0));
    user.check(|it| it.menu("Edit", "Paste"), &[A, (2.0, 1.0, 57), D]);
}

#[test]
fn one_key_goes_round_the_doubtful_and_corrected_notes() {
    let mut user = User::new();
    let mut tones = TUNE.map(tone).to_vec();
    tones[1] = synth::Tone::new(tones[1].onset, tones[1].length, Pitch(60.8));
    user.import("Sharp", &tones);
    user.choose("Key", "A");
    user.key(Key::J);
    let marked = user.selected();
    assert!(matches!(&marked[..], [it] if it.starts_with("C5 at 1:07:00, ")), "{marked:?}");
    user.key(Key::J);
    assert_eq!(user.selected(), marked);
}

#[test]
fn one_action_removes_all_doubtful_notes_and_one_undo_brings_them_back() {
    const REMOVE: &str = "Remove doubtful notes";
    let mut user = User::new();
    // In A minor, C sharp and D sharp are each as near to one note of the key as to another.
    let rows = [(0.0, 57), (1.0, 61), (2.0, 64), (3.0, 63), (4.0, 60), (5.0, 57)];
    user.import("Unsure", &rows.map(|(start, midi)| tone((start, 1.0, midi))));
    let in_key = serde_json::from_value(serde_json::json!({ "key": "A minor" })).unwrap();
    user.app_mut().change(in_key, false);
    user.wait_until_idle();
    let all = user.notes();
    let lane = user.lane();
    let sure =
        Vec::from_iter(lane.shown().notes.iter().filter(|it| !it.is_doubtful()).map(|it| it.note.clone()));
    assert!((3..=all.len() - 2).contains(&sure.len()), "{}", lane.summary());

    user.key(Key::ArrowRight);
    user.click(REMOVE);
    assert_eq!(user.notes(), sure);
    assert!(user.window.query_by_label(REMOVE).is_none());
    user.click("Undo");
    assert_eq!(user.notes(), all);
    user.press(SHIFT, Key::J);
    assert_eq!(user.notes(), sure);
}

#[test]
fn the_keyboard_alone_walks_the_notes_and_repairs_them() {
    let mut user = User::with_tune();
    for key in [Key::ArrowLeft, Key::ArrowLeft, Key::Delete, Key::ArrowRight, Key::ArrowRight] {
        user.key(key);
    }
    assert_eq!(user.selected(), ["C5 at 1:07:00"]);
    user.press(SHIFT, Key::L);
    assert_eq!(user.app().editor.looped, Some(Beats(1.0)..Beats(2.0)));
    user.key(Key::Enter);
    user.fill(Role::SpinButton, "Pitch", "61");
    assert_eq!(user.rows(), [A, (1.5, 0.5, 61), D]);
}

#[test]
fn tab_reaches_every_control_and_space_then_works_it() {
    let mut user = User::with_tune();
    let mut reached = Vec::new();
    let wanted = [
        "File",
        "Hum",
        "Metronome",
        "Bass",
        "Key",
        "Take settings",
        "Strength",
        "Lane Tune",
        "Take",
        "Blend",
        "Send to FL",
    ];
    for _ in 0..120 {
        user.window.key_press(Key::Tab);
        user.window.run_steps(2);
        reached.extend(
            wanted.iter().filter(|it| user.window.get_all_by_label(it).any(|node| node.is_focused())),
        );
    }
    assert_eq!(Vec::from_iter(wanted.iter().filter(|it| !reached.contains(it))), [&""; 0]);
    user.window.get_by_label("-12").focus();
    user.wait_until_idle();
    user.key(Key::Space);
    assert_eq!(user.rows()[0].2, 45);
}

#[test]
fn edits_survive_every_slider() {
    let mut user = User::with_tune();
    for (from, key) in [(0.2, Key::M), (1.6, Key::Delete), (3.2, Key::S)] {
        user.select(from, from + 0.1);
        user.key(key);
    }
    let pieces = [(3.0, 0.5, 64), (3.5, 0.5, 64)];
    for (field, text) in [("Swing", "80"), ("Strength", "30"), ("Clean up", "100"), ("Clean up", "0")] {
        user.click(if field == "Clean up" { "Take settings" } else { "Lane settings" });
        user.fill(Role::SpinButton, &format!("{field} in percent"), text);
        assert_eq!(user.rows()[..2], pieces, "{field}");
    }
    assert_eq!((user.rows().len(), user.lane().phrase.notes.len()), (3, 4));
}
