//! Slide notes: turning them on, drawing and editing them, and what FL gets.

use eframe::egui::{Key, Modifiers, PointerButton, Role};
use egui_kittest::kittest::Queryable;
use humroll_dsp::Seconds;
use humroll_score::Sound;
use serde_json::json;

use super::{
    sending::{beside_fl, in_fl, state_of_fl},
    snapshots::snapshot,
    user::{Row, TUNE, User, tone},
};

const PLAIN: [Modifiers; 2] = [Modifiers::NONE; 2];

/// What `with_glides` gives: a note with a slide up, a plain note, and a note with a slide down.
const HELD: Row = (0.0, 3.0, 50);
const UP: Row = (1.25, 0.5, 57);
const PLAIN_NOTE: Row = (3.5, 0.5, 53);
const LAST: Row = (4.5, 2.5, 55);
const DOWN: Row = (5.75, 0.5, 48);

fn import_glides(user: &mut User) {
    let slurred = |row: Row| tone(row).slurred(Seconds(0.3));
    let first = [tone((0.0, 1.5, 50)), slurred((1.5, 1.5, 57)), tone(PLAIN_NOTE)];
    user.import("Glides", &[&first[..], &[tone((4.5, 1.5, 55)), slurred((6.0, 1.0, 48))]].concat());
}

fn with_glides() -> User {
    let mut user = User::new();
    import_glides(&mut user);
    user.click("Slides");
    assert_eq!(user.rows(), [HELD, UP, PLAIN_NOTE, LAST, DOWN]);
    user
}

fn slide_labels(user: &User) -> usize {
    user.window.query_all_by_label_contains("Slide to ").count()
}

#[test]
fn the_switch_and_the_amount_decide_what_slides() {
    let mut user = with_glides();
    user.window.get_by_label("Slide to A4 at 1:06:00");
    user.window.get_by_label_contains("3 notes, 2 slides");
    user.fill(Role::SpinButton, "Slide amount in percent", "0");
    assert_eq!(slide_labels(&user), 0);
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(slide_labels(&user), 2);
    user.click("Slides");
    assert_eq!((user.rows().len(), slide_labels(&user)), (5, 0));
}

#[test]
fn the_808_preset_slides_an_octave_down_with_its_own_sound() {
    let mut user = User::new();
    import_glides(&mut user);
    user.click("808");
    let lower = |(start, length, midi): Row| (start, length, midi - 12);
    assert_eq!(user.rows(), [HELD, UP, PLAIN_NOTE, LAST, DOWN].map(lower));
    assert_eq!(user.lane().sound(), Sound::EightOhEight);
    user.key(Key::F);
    snapshot(&mut user, "slides");
    user.click("Bass");
    assert_eq!(slide_labels(&user), 0);
}

#[test]
fn a_slide_is_moved_resized_and_removed_alone() {
    let mut user = with_glides();
    user.check(
        |it| it.drag_on_roll(PLAIN, (1.5, 57), (2.0, 55)),
        &[HELD, (1.75, 0.5, 55), PLAIN_NOTE, LAST, DOWN],
    );
    user.check(
        |it| it.drag_on_roll(PLAIN, (1.73, 57), (2.5, 57)),
        &[HELD, (1.25, 1.25, 57), PLAIN_NOTE, LAST, DOWN],
    );
    let erase = |it: &mut User| it.drag(PointerButton::Secondary, it.at(1.5, 57), it.at(1.5, 57));
    user.check(erase, &[HELD, PLAIN_NOTE, LAST, DOWN]);
}

#[test]
fn a_note_takes_its_slides_along() {
    let mut user = with_glides();
    let moved = [(0.25, 3.0, 51), (1.5, 0.5, 58), PLAIN_NOTE, LAST, DOWN];
    user.check(|it| it.drag_on_roll(PLAIN, (0.5, 50), (0.75, 51)), &moved);
    user.check(
        |it| it.drag_on_roll(PLAIN, (2.98, 50), (2.5, 50)),
        &[(0.0, 2.5, 50), UP, PLAIN_NOTE, LAST, DOWN],
    );
    user.check(|it| it.key(Key::M), &[PLAIN_NOTE, LAST, DOWN]);

    user.press(Modifiers::ALT, Key::ArrowDown);
    assert_eq!(user.notes()[0].velocity, user.notes()[1].velocity);
    user.check(|it| it.key(Key::Delete), &[PLAIN_NOTE, LAST, DOWN]);
    user.drag_on_roll(PLAIN, (5.0, 55), (5.0, 55));
    let copies = [HELD, UP, PLAIN_NOTE, LAST, DOWN, (7.5, 2.5, 55), (8.75, 0.5, 48)];
    user.check(|it| it.press(Modifiers::COMMAND, Key::B), &copies);
}

#[test]
fn the_slide_tool_draws_at_the_notes_velocity_even_on_that_note_and_erasing_there_spares_the_note() {
    let mut user = with_glides();
    user.click("Slide tool");
    user.drag_on_roll(PLAIN, (2.3, 50), (2.3, 50));
    user.window.get_by_label("Slide to D4 at 1:10:00");
    assert_eq!(user.rows(), [HELD, UP, (2.25, 0.5, 50), PLAIN_NOTE, LAST, DOWN]);
    assert_eq!(user.notes()[2].velocity, user.notes()[0].velocity);
    user.drag(PointerButton::Secondary, user.at(2.5, 50), user.at(2.5, 50));
    assert_eq!(user.rows(), [HELD, UP, PLAIN_NOTE, LAST, DOWN]);
}

#[test]
fn the_keyboard_adds_a_slide_and_the_card_sets_porta() {
    let mut user = User::with_tune();
    user.key(Key::ArrowRight);
    user.press(Modifiers::SHIFT, Key::G);
    user.press(Modifiers::SHIFT, Key::ArrowUp);
    assert_eq!(user.selected(), ["Slide to C5 at 1:03:00"]);
    user.key(Key::ArrowRight);
    user.key(Key::Enter);
    user.click("Porta");
    user.window.get_by_label("Porta C5 at 1:07:00");
}

#[test]
fn an_agent_proposes_a_slide_and_reads_it_back() {
    let mut user = User::with_tune();
    user.toggle_agent_switch("Allow assistants");
    let slide = json!({ "midi": 50, "start": 6, "length": 1, "slide": true, "porta": true, "color": 4 });
    user.agent_calls("notes_propose", json!({ "notes": [slide] })).unwrap();
    user.click("Accept");
    let read = &user.agent_calls("lane_read", json!({})).unwrap()["notes"][TUNE.len()];
    assert_eq!(
        ["slide", "porta", "color"].map(|field| read[field].clone()),
        [json!(true), json!(true), json!(4)]
    );
}

#[test]
fn for_a_vst_the_window_says_and_shows_what_is_sent_before_it_is() {
    beside_fl(&["channel-name=5:Synth"], |user| {
        import_glides(user);
        user.click("Slides");
        assert!(user.window.query_by_label_contains("VST").is_none());
        user.choose("Channel", "Synth");
        user.window.get_by_label_contains("Synth is a VST, which ignores slide notes");
        user.window.get_by_label("The VST gets D4 from 1:01:00 to 1:06:12");
        user.window.get_by_label("The VST gets A4 from 1:06:00 to 1:13:00");
        snapshot(user, "slides-vst");
        user.click("Send to Synth");
        assert_eq!(in_fl("look"), [90, 50, 57, 53, 55, 48]);
        user.window.get_by_label("Glides: in FL Studio, as last sent");
    });
}

#[test]
fn slides_porta_and_colours_that_are_pulled_go_back_as_they_came() {
    let drawn = [
        "1:4:40:0:192:color-3",
        "1:4:40:0:24:slide:color-3",
        "1:4:47:50:31:slide:color-3",
        "1:4:43:192:96:porta",
    ];
    beside_fl(&drawn.map(|note| format!("note={note}")).each_ref().map(String::as_str), |user| {
        user.press(Modifiers::COMMAND, Key::I);
        assert_eq!(slide_labels(user), 2);
        user.choose("Channel", "Pad");
        user.click("Send to Pad");
        let fl = state_of_fl("look");
        let roll = |channel: i64| {
            let notes = fl["notes"].as_array().unwrap().iter().filter(|note| note["channel"] == channel);
            let fields = ["number", "time", "length", "velocity", "slide", "porta", "color"];
            let mut roll = Vec::from_iter(notes.map(|note| fields.map(|field| note[field].to_string())));
            roll.sort();
            roll
        };
        assert_eq!((roll(6).len(), roll(6)), (5, roll(4)));
    });
}
