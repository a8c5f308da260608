//! Scripted steps: adding, ordering and turning them, and what a program leaves in the window.

use std::thread;

use eframe::egui::{Key, Modifiers, PointerButton, Role, vec2};
use egui_kittest::kittest::Queryable;
use humroll_error::ErrorCode;
use humroll_operations::Operations;
use humroll_serve::Conversation;
use humroll_session::{Client, Job, Session};
use serde_json::{Value, json};

use super::user::{TUNE, User};

#[global_allocator]
static ALLOCATOR: humroll_sketch::MeteredAllocator = humroll_sketch::MeteredAllocator;

fn with_steps(steps: &[&str]) -> User {
    let mut user = User::with_tune();
    user.choose("Key", "A");
    user.key(Key::F6);
    steps.iter().for_each(|step| user.choose("Add an effect", step));
    user
}

fn pitches_at(user: &User, beat: f64) -> Vec<u8> {
    user.rows().iter().filter(|row| row.0 == beat).map(|row| row.2).collect()
}

/// Draws frames until the answer has come.
fn program_asks(user: &mut User, request: Value) -> Value {
    let mut conversation = Conversation::new(&user.session, Client::program("TCP", false));
    let asking = thread::spawn(move || conversation.answer(request.to_string().as_bytes()));
    while !asking.is_finished() {
        user.window.step();
    }
    user.wait_until_idle();
    serde_json::from_str(&asking.join().unwrap()).unwrap()
}

#[test]
fn steps_are_added_turned_reordered_bypassed_and_removed() {
    let mut user = with_steps(&["Harmonise"]);
    assert_eq!(pitches_at(&user, 0.0), [57, 60]);
    user.fill(Role::SpinButton, "harmonise steps as a number", "5th up");
    assert_eq!(pitches_at(&user, 0.0), [57, 64]);

    user.choose("Add an effect", "Arpeggiate");
    user.choose("arpeggiate direction", "Down");
    assert_eq!(pitches_at(&user, 0.0), [64]);
    user.click("Move up arpeggiate");
    assert_eq!(pitches_at(&user, 0.0), [64, 71]);
    user.click("Use arpeggiate");
    user.click("harmonise melody");
    assert_eq!(pitches_at(&user, 0.0), [64]);

    user.click("Remove harmonise");
    assert_eq!(user.rows(), TUNE);
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(pitches_at(&user, 0.0), [64]);
}

#[test]
fn a_drag_of_a_knob_is_one_undo_step() {
    let mut user = with_steps(&["Harmonise"]);
    let knob = user.window.get_by_role_and_label(Role::Slider, "harmonise steps").rect();
    user.drag(PointerButton::Primary, knob.center(), knob.right_center() + vec2(30.0, 0.0));
    assert_eq!(pitches_at(&user, 0.0), [57, 69]);
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(pitches_at(&user, 0.0), [57, 60]);
}

#[test]
fn made_notes_follow_the_note_that_is_edited() {
    let mut user = with_steps(&["Harmonise"]);
    let [sung, made] = [0, 1].map(|place| user.find(&user.notes()[place]).0.center());
    user.drag(PointerButton::Primary, made, made + vec2(0.0, -60.0));
    user.window.get_by_label_contains("Note FX has made these notes");
    user.drag(PointerButton::Primary, sung, sung);
    user.press(Modifiers::COMMAND, Key::ArrowDown);
    assert_eq!(pitches_at(&user, 0.0), [45, 48]);
}

#[test]
fn a_programs_kernel_becomes_a_step_that_sees_the_selection() {
    let mut user = User::with_tune();
    user.toggle_agent_switch("Allow assistants");
    let source = r#"fn kernel() { #{ id: "demo.lift@1", title: "Lift", grants: ["notes.read", "notes.write", "input.read"],
            params: [#{ name: "by", value: 12, min: 0, max: 24 }, #{ name: "fine", value: 0.123456, min: 0, max: 1 }] } }
        fn run(params) { for note in notes() { if is_selected(note) { note.midi += params.by } emit(note) } }"#;
    user.agent_calls("publish", json!({ "source": source })).unwrap();
    let edits = json!([
        { "node": "lift", "text": "kernel = 'demo.lift@1'\nnotes = 'edits-1'" },
        { "output": "lane-1", "member": "notes", "text": "'lift'" },
    ]);
    let revision = user.agent_calls("compose", json!({ "edits": edits })).unwrap()["revision"].clone();
    user.window.get_by_role_and_label(Role::Slider, "lift by");

    user.key(Key::ArrowRight);
    user.key(Key::ArrowRight);
    // Showing a knob changes nothing.
    assert_eq!(program_asks(&mut user, json!({ "op": "evaluate" }))["ok"]["revision"], revision);
    assert_eq!(Vec::from_iter(user.rows().iter().map(|row| row.2)), [57, 72, 64, 62]);
}

#[test]
fn the_producer_sees_and_ends_a_pause_and_a_pin() {
    let mut user = User::with_tune();
    user.toggle_agent_switch("Allow assistants");
    user.agent_calls("pin", json!({ "node": "transpose-1" })).unwrap();
    user.click("-12");
    assert_eq!(user.rows(), TUNE);
    user.click("Unpin");
    assert_eq!(pitches_at(&user, 0.0), [45]);

    user.agent_calls("pause", json!({})).unwrap();
    let edit = json!({ "node": "transpose-1", "member": "semitones", "text": "1" });
    user.agent_calls("compose", json!({ "edits": [edit] })).unwrap();
    assert_eq!(pitches_at(&user, 0.0), [45]);
    user.click("Resume");
    assert_eq!(pitches_at(&user, 0.0), [58]);
}

#[test]
fn the_switches_govern_this_sessions_transports_and_another_processes() {
    let mut user = User::with_tune();
    let other = Session::headless(user.home.path());
    other.open_or_start(&user.home.path().join("other"), &Job::default()).unwrap();
    let codes = |user: &User, op: &str| {
        // The other process asks the window ten times a second.
        thread::sleep(std::time::Duration::from_millis(150));
        [&user.session, &other].map(|session| {
            let request = Conversation::read(json!({ "op": op }).to_string().as_bytes()).unwrap();
            Conversation::new(session, Client::program("TCP", false))
                .run(request)
                .err()
                .map(|error| error.code)
        })
    };
    let both = |code: ErrorCode| [Some(code), Some(code)];
    assert_eq!((codes(&user, "status"), codes(&user, "quit")), (both(ErrorCode::AgentsOff), [None, None]));
    user.toggle_agent_switch("Allow assistants");
    assert_eq!(codes(&user, "reset"), [None, None]);
    user.toggle_agent_switch("Read-only");
    assert_eq!((codes(&user, "reset"), codes(&user, "status")), (both(ErrorCode::ReadOnly), [None, None]));
}
