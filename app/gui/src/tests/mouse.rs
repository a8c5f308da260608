//! Each gesture of the mouse, and the notes that it leaves.

use eframe::egui::{
    Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, Role, TouchPhase, Vec2,
    pos2, vec2,
};
use egui_kittest::kittest::Queryable;
use humroll_dsp::Seconds;
use humroll_score::Beats;

use super::user::{Row, TUNE, User, tone};

const PLAIN: [Modifiers; 2] = [Modifiers::NONE; 2];
const A: Row = TUNE[0];
const B: Row = TUNE[1];
const C: Row = TUNE[2];
const D: Row = TUNE[3];

pub(super) fn turn_wheel(user: &mut User, at: Pos2, modifiers: Modifiers, notches: f32) {
    let unit = MouseWheelUnit::Line;
    let delta = vec2(0.0, notches);
    let phase = TouchPhase::Move;
    user.window.hover_at(at);
    user.window.event_modifiers(
        Event::MouseWheel { unit, delta, modifiers, phase, source: MouseWheelSource::Wheel },
        modifiers,
    );
    user.window.step();
}

#[test]
fn a_click_draws_a_note_as_long_as_the_last_one_touched_and_a_drag_places_it() {
    let mut user = User::with_tune();
    user.check(|it| it.drag_on_roll(PLAIN, (2.1, 55), (2.1, 55)), &[A, B, (2.0, 1.0, 55), C, D]);
    user.drag_on_roll(PLAIN, (1.75, 60), (1.75, 60));
    user.check(|it| it.drag_on_roll(PLAIN, (2.1, 55), (2.6, 58)), &[A, B, (2.5, 0.5, 58), C, D]);
}

#[test]
fn a_drag_moves_a_note_and_either_end_resizes_it() {
    let mut user = User::with_tune();
    user.check(|it| it.drag_on_roll(PLAIN, (3.5, 64), (3.8, 66)), &[A, B, (3.25, 1.0, 66), D]);
    user.check(|it| it.drag_on_roll(PLAIN, (3.97, 64), (4.5, 60)), &[A, B, (3.0, 1.5, 64), D]);
    user.check(|it| it.drag_on_roll(PLAIN, (3.03, 64), (2.5, 64)), &[A, B, (2.5, 1.5, 64), D]);
    user.click("Redo");
    assert_eq!(user.rows()[2], (2.5, 1.5, 64));
}

#[test]
fn shift_clones_and_once_a_note_is_held_shift_keeps_its_pitch_and_ctrl_its_time() {
    let mut user = User::with_tune();
    let none = Modifiers::NONE;
    user.check(
        |it| it.drag_on_roll([Modifiers::SHIFT; 2], (3.5, 64), (4.5, 65)),
        &[A, B, C, (4.0, 1.0, 65), D],
    );
    user.check(
        |it| it.drag_on_roll([none, Modifiers::SHIFT], (3.5, 64), (4.5, 65)),
        &[A, B, (4.0, 1.0, 64), D],
    );
    user.check(
        |it| it.drag_on_roll([none, Modifiers::COMMAND], (3.5, 64), (4.5, 65)),
        &[A, B, (3.0, 1.0, 65), D],
    );
}

#[test]
fn a_drag_snaps_as_chosen_unless_alt_is_held() {
    let mut user = User::with_tune();
    for (snap, start) in [("Beat", 4.0), ("1/3 beat", 3.66667), ("Cell", 3.5), ("Line", 3.75)] {
        user.choose("Snap", snap);
        user.check(
            |it| it.drag_on_roll(PLAIN, (3.5, 64), (4.21, 64)),
            &[A, B, (start, one_beat_from(start), 64), D],
        );
    }
    user.drag_on_roll([Modifiers::ALT; 2], (3.5, 64), (3.6, 64));
    assert!((user.rows()[2].0 - 3.1).abs() < 0.001);
}

/// A beat, but for floating point.
fn one_beat_from(start: f64) -> f64 {
    ((start + 1.0) * 1e5).round() / 1e5 - start
}

#[test]
fn the_right_button_deletes_all_that_it_sweeps() {
    let mut user = User::with_tune();
    user.check(|it| it.drag(PointerButton::Secondary, it.at(3.5, 64), it.at(3.5, 64)), &[A, B, D]);
    user.check(|it| it.drag(PointerButton::Secondary, it.at(0.5, 57), it.at(1.75, 60)), &[C, D]);
}

#[test]
fn a_box_selects_in_any_tool_and_the_selection_moves_together() {
    let mut user = User::with_tune();
    user.key(Key::D);
    user.select(1.2, 3.5);
    user.drag_on_roll([Modifiers::COMMAND | Modifiers::SHIFT; 2], (0.2, 58), (0.4, 56));
    assert_eq!(user.selected(), ["A4 at 1:01:00", "C5 at 1:07:00", "E5 at 1:13:00"]);
    user.key(Key::E);
    user.drag_on_roll(PLAIN, (1.2, 66), (3.5, 55));
    user.check(|it| it.drag_on_roll(PLAIN, (3.5, 64), (4.0, 63)), &[A, (2.0, 0.5, 59), (3.5, 1.0, 63), D]);
}

#[test]
fn the_paint_delete_and_mute_tools_sweep() {
    let mut user = User::with_tune();
    user.key(Key::B);
    let painted = [A, B, (2.0, 1.0, 55), (3.0, 1.0, 55), C, (4.0, 1.0, 55), D];
    user.check(|it| it.drag_on_roll(PLAIN, (2.1, 55), (4.5, 55)), &painted);
    user.click("Delete tool");
    user.check(|it| it.drag_on_roll(PLAIN, (3.5, 66), (3.5, 55)), &[A, B, D]);
    user.key(Key::T);
    user.drag_on_roll(PLAIN, (0.5, 57), (1.75, 60));
    user.window.get_by_label("C5 at 1:07:00, muted");
    assert_eq!((user.rows(), user.lane().output_notes().len()), (vec![C, D], 2));
    user.check(|it| it.drag_on_roll(PLAIN, (1.75, 60), (1.75, 60)), &[B, C, D]);
}

#[test]
fn glued_and_sliced_notes_take_their_pitch_from_the_curve_and_follow_the_settings() {
    let mut user = User::new();
    user.import(
        "Slur",
        &[tone((0.0, 1.0, 57)), tone((1.0, 2.0, 60)).slurred(Seconds(0.03)), tone((5.0, 1.0, 62))],
    );
    user.select(0.5, 2.0);
    user.press(Modifiers::COMMAND, Key::G);
    assert_eq!(user.rows(), [(0.0, 3.0, 60), (5.0, 1.0, 62)]);

    user.key(Key::C);
    let sliced = [(0.0, 1.0, 57), (1.0, 2.0, 60), (5.0, 1.0, 62)];
    user.check(|it| it.drag_on_roll(PLAIN, (0.9, 62), (1.1, 58)), &sliced);
    user.drag_on_roll(PLAIN, (1.05, 60), (1.05, 60));
    user.click("+12");
    user.click("Take settings");
    user.click("Double");
    assert_eq!(user.rows(), sliced.map(|(start, length, midi)| (2.0 * start, 2.0 * length, midi + 12)));
}

#[test]
fn the_strip_and_the_wheel_set_velocities() {
    let mut user = User::with_tune();
    let strip = user.window.get_by_label("Velocities").rect();
    let before = user.notes();
    let from = pos2(user.at(1.5, 60).x, strip.top() + 2.0);
    let to = pos2(user.at(3.0, 60).x, strip.bottom() - 1.0);
    user.drag(PointerButton::Primary, from, to);
    let after = user.notes();
    assert!(
        after[1].velocity > 0.99
            && after[2].velocity < 0.02
            && (&after[0], &after[3]) == (&before[0], &before[3])
    );

    user.check(
        |it| {
            turn_wheel(it, it.at(3.5, 64), Modifiers::ALT, 1.0);
            it.wait_until_idle();
            assert!((it.notes()[2].velocity - after[2].velocity - 0.03).abs() < 0.001);
        },
        &TUNE,
    );
}

#[test]
fn a_double_click_opens_a_notes_properties() {
    let mut user = User::with_tune();
    let pos = user.at(3.5, 64);
    let button = PointerButton::Primary;
    let modifiers = Modifiers::NONE;
    user.window.hover_at(pos);
    user.window.step();
    let clicks =
        [true, false, true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers });
    for half in clicks.chunks(2) {
        user.window.input_mut().events.extend_from_slice(half);
        user.window.step();
    }
    user.wait_until_idle();
    for (field, text) in [("Pitch", "f#5"), ("Start", "1:15"), ("Length", "0:03:00"), ("Velocity", "50")] {
        user.fill(Role::SpinButton, field, text);
    }
    assert_eq!((user.rows()[2], user.notes()[2].velocity), ((3.5, 0.75, 66), 0.5));
}

#[test]
fn the_view_scrolls_zooms_pans_and_fits_and_the_notes_stay() {
    let mut user = User::with_tune();
    let place = |user: &User| user.find(&user.notes()[2]).0;
    let fitted = place(&user);
    let over = place(&user).center();
    turn_wheel(&mut user, over, Modifiers::NONE, 1.0);
    user.wait_until_idle();
    assert!(place(&user).top() > fitted.top() && place(&user).x_range() == fitted.x_range());
    turn_wheel(&mut user, over, Modifiers::COMMAND, 1.0);
    user.wait_until_idle();
    assert!(place(&user).width() > 1.1 * fitted.width() && (place(&user).center().x - over.x).abs() < 1.0);
    user.key(Key::F);
    user.drag(PointerButton::Middle, over, over + vec2(50.0, 30.0));
    assert!((place(&user).center() - over - vec2(50.0, 30.0)).length() < 1.0);
    user.key(Key::Z);
    user.drag_on_roll(PLAIN, (2.5, 66), (4.5, 62));
    assert!(place(&user).width() > 3.0 * fitted.width());
    user.drag(PointerButton::Primary, over, over + Vec2::X);
    assert_eq!((place(&user), user.rows()), (fitted, TUNE.to_vec()));
}

#[test]
fn the_ruler_sets_the_cursor_and_the_loop() {
    let mut user = User::with_tune();
    user.drag(PointerButton::Primary, user.on_ruler(2.05), user.on_ruler(2.05));
    user.drag(PointerButton::Secondary, user.on_ruler(4.0), user.on_ruler(1.0));
    let editor = &user.app().editor;
    assert_eq!((editor.cursor, editor.looped.clone()), (Some(Beats(2.0)), Some(Beats(1.0)..Beats(4.0))));
    user.drag(PointerButton::Secondary, user.on_ruler(2.0), user.on_ruler(2.0));
    assert_eq!(user.app().editor.looped, None);
}

#[test]
fn the_flag_moves_bar_one_and_the_take_holds_still() {
    let mut user = User::with_tune();
    let flag = user.window.get_by_label("Bar 1 flag").rect();
    let last = user.find(&user.notes()[3]).0;
    let to = pos2(user.at(1.5, 60).x + flag.width() / 2.0, flag.center().y);
    user.drag(PointerButton::Primary, flag.center(), to);
    // The first notes have become a pickup, whose extra bar is on show before anything is sent.
    assert_eq!(user.rows(), TUNE.map(|(start, length, midi)| (start - 1.5 + 4.0, length, midi)));
    user.window.get_by_label_contains("1 bar added for the pickup");
    assert!((user.find(&user.notes()[3]).0.left() - last.left()).abs() < 4.0);
}

#[test]
fn the_ends_of_the_take_trim_it_with_its_edits() {
    let mut user = User::with_tune();
    user.drag_on_roll(PLAIN, (0.5, 57), (0.5, 58));
    for (end, beat, left) in [
        ("Start of the take", 1.25, &[B, C, D][..]),
        ("End of the take", 3.75, &[(0.0, 1.0, 58), B, (3.0, 0.75, 64)]),
    ] {
        let grip = user.window.get_by_label(end).rect().center();
        user.check(|it| it.drag(PointerButton::Primary, grip, pos2(it.at(beat, 60).x, grip.y)), left);
    }
}
