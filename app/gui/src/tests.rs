//! The whole window on a real session, driven through its accessibility tree.

use std::{
    thread,
    time::{Duration, Instant},
};

use eframe::egui::{Event, Key, Modifiers, OutputCommand, PointerButton, Pos2, Rect, Role, vec2};
use egui_kittest::{Harness, kittest::Queryable};
use humroll_score::{Beats, Note};
use humroll_session::{Client, Error, Job, Session, operations::FlProject};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::app::App;

mod chords;
mod timing;

struct User {
    window: Harness<'static, Option<App>>,
    home: TempDir,
}

impl User {
    fn with_demo() -> Self {
        let home = tempfile::tempdir().unwrap();
        let session = Session::interactive(home.path());
        // FL is not there, but asking for it makes the window the one that agents reach.
        session.call(FlProject {}, &Job::default()).unwrap_err();
        let window = Harness::builder().with_size([1180.0, 720.0]).build_ui_state(
            move |ui, app: &mut Option<App>| {
                app.get_or_insert_with(|| App::new(ui.ctx(), session.clone())).draw(ui)
            },
            None,
        );
        let mut user = Self { window, home };
        user.click("Try the demo hum");
        user
    }

    fn app(&self) -> &App {
        self.window.state().as_ref().unwrap()
    }

    /// Draws frames until the session has caught up.
    fn settle(&mut self) {
        let deadline = Instant::now() + Duration::from_secs(120);
        self.window.run_steps(2);
        while !self.app().tasks.is_idle() {
            assert!(Instant::now() < deadline, "the session never caught up");
            thread::sleep(Duration::from_millis(2));
            self.window.step();
        }
        self.window.run_steps(2);
    }

    fn click(&mut self, label: &str) {
        self.window.get_by_label(label).click();
        self.settle();
    }

    fn choose(&mut self, list: &str, option: &str) {
        self.window.get_by_role_and_label(Role::ComboBox, list).click();
        self.settle();
        self.click(option);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.window.key_press_modifiers(modifiers, key);
        self.settle();
    }

    fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        let modifiers = Modifiers::NONE;
        self.window.event(Event::PointerMoved(from));
        self.window.event(Event::PointerButton { pos: from, button, pressed: true, modifiers });
        self.window.event(Event::PointerMoved(to));
        self.window.event(Event::PointerButton { pos: to, button, pressed: false, modifiers });
        self.settle();
    }

    /// Calls a tool as `humroll mcp` would, from a session of its own.
    fn agent_calls(&mut self, tool: &str, arguments: Value) -> Result<Value, Error> {
        let client = Client::new("stdio", false).named("Tester");
        let outcome = Session::scratch(self.home.path()).call_as(&client, tool, arguments, &Job::default());
        self.settle();
        outcome
    }

    fn flip(&mut self, switch: &str) {
        self.window.get_by_label_contains("Agents:").click();
        self.settle();
        self.click(switch);
        self.click("Close");
    }

    fn notes(&self) -> Vec<Note> {
        // The document rounds an edited note's velocity.
        let rounded = |note: Note| Note { velocity: (note.velocity * 1e4).round() / 1e4, ..note };
        self.app().lane().unwrap().phrase.notes.iter().map(|note| rounded(note.note)).collect()
    }

    /// Where a note is on screen, and how wide a beat is.
    fn find(&self, note: Note) -> (Rect, f32) {
        let rect =
            self.window.get_by_label(&format!("{} at beat {:.2}", note.midi, note.start.0 + 1.0)).rect();
        (rect, rect.width() / note.length.0 as f32)
    }
}

#[test]
fn the_demo_appears_on_the_grid() {
    let notes = User::with_demo().notes();
    let hummed: Vec<f32> = humroll_dsp::synth::demo_tones().iter().map(|tone| tone.pitch.0).collect();
    assert_eq!(notes.iter().map(|note| f32::from(note.midi.get())).collect::<Vec<_>>(), hummed);
    assert!(notes.iter().all(|note| (note.start.0 * 4.0).fract() == 0.0));
}

#[test]
fn a_drag_moves_a_note_and_is_one_undo() {
    let mut user = User::with_demo();
    let before = user.notes();
    let (rect, beat) = user.find(before[1]);
    user.drag(PointerButton::Primary, rect.center(), rect.center() + vec2(beat / 4.0, -2.0 * rect.height()));
    let moved =
        Note { start: before[1].start + Beats(0.25), midi: before[1].midi.transposed(2), ..before[1] };
    assert_eq!(user.notes()[1], moved);

    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.notes(), before);
    user.click("Redo");
    assert_eq!(user.notes()[1], moved);
}

#[test]
fn a_notes_end_resizes_it() {
    let mut user = User::with_demo();
    let first = user.notes()[0];
    let (rect, beat) = user.find(first);
    let end = rect.right_center() - vec2(2.0, 0.0);
    user.drag(PointerButton::Primary, end, end - vec2(beat / 4.0, 0.0));
    assert_eq!(user.notes()[0], Note { length: first.length - Beats(0.25), ..first });
}

#[test]
fn a_click_draws_a_note_and_a_right_click_deletes_one() {
    let mut user = User::with_demo();
    let before = user.notes();
    let (rect, _) = user.find(before[0]);
    let below = rect.left_center() + vec2(3.0, rect.height());
    user.drag(PointerButton::Primary, below, below);
    user.drag(PointerButton::Secondary, rect.center(), rect.center());

    let after = user.notes();
    assert_eq!((after[0].start, after[0].midi), (before[0].start, before[0].midi.transposed(-1)));
    assert_eq!(after[1..], before[1..]);
}

#[test]
fn settings_act_at_once_and_an_edit_survives_them() {
    let mut user = User::with_demo();
    let before = user.notes();
    let (rect, _) = user.find(before[2]);
    user.drag(PointerButton::Primary, rect.center(), rect.center());
    user.press(Modifiers::SHIFT, Key::ArrowUp);

    user.click("-12");
    user.choose("Grid", "Off");
    let after = user.notes();
    for (index, (old, new)) in before.iter().zip(&after).enumerate() {
        assert_eq!(new.midi, old.midi.transposed(if index == 2 { -11 } else { -12 }));
    }
    assert!(after.iter().any(|note| (note.length.0 * 4.0).fract() != 0.0));
}

#[test]
fn a_send_without_fl_says_why_and_keeps_the_notes() {
    let mut user = User::with_demo();
    let before = user.notes();
    user.click("Send to FL");
    user.window.get_by_label_contains("humroll fl install");
    assert_eq!(user.notes(), before);
}

#[test]
fn the_switches_govern_agents_and_the_sheet_lists_their_calls() {
    let mut user = User::with_demo();
    let proposal = json!({ "replace": true });
    assert_eq!(user.agent_calls("lane_read", json!({})).unwrap_err().code, "agents_off");
    user.flip("Let agents in");
    assert_eq!(user.agent_calls("lane_read", json!({})).unwrap()["name"], "Demo hum");
    user.flip("Read-only");
    assert_eq!(user.agent_calls("notes_propose", proposal).unwrap_err().code, "read_only");

    user.click("Agents: 1");
    for label in ["Connected: Tester (stdio)", "Refused: agents off", "Done", "Refused: read only"] {
        user.window.get_by_label(label);
    }
    let remembered = &Session::interactive(user.home.path()).view().agents;
    assert!(remembered.enabled && remembered.read_only);
}

#[test]
fn each_clients_setup_is_copied_in_its_own_form() {
    let mut user = User::with_demo();
    user.click("Agents: off");
    for (client, key) in [
        ("Claude Desktop", "mcpServers"),
        ("Claude Code", "mcpServers"),
        ("Cursor", "mcpServers"),
        ("VS Code", "servers"),
    ] {
        user.window.get_by_label(client).click_accesskit();
        user.window.step();
        let [OutputCommand::CopyText(text)] = &user.window.output().platform_output.commands[..] else {
            panic!("{client} copied nothing");
        };
        assert_eq!(serde_json::from_str::<Value>(text).unwrap()[key]["humroll"]["args"], json!(["mcp"]));
        user.settle();
    }
}

#[test]
fn a_proposal_changes_nothing_until_it_is_accepted_and_is_then_one_undo() {
    let mut user = User::with_demo();
    user.flip("Let agents in");
    let (before, lane) = (user.notes(), user.agent_calls("lane_read", json!({})).unwrap());
    let note = Note { midi: before[0].midi.transposed(12), velocity: 0.5, ..before[0] };
    let proposal = json!({ "notes": [note], "remove": [lane["notes"][0]["id"]], "comment": "Start higher." });
    for (number, answer, verdict) in [(1, "Reject", "rejected"), (2, "Accept", "accepted")] {
        user.agent_calls("notes_propose", proposal.clone()).unwrap();
        user.window.get_by_label("Tester proposes adding 1 note and removing 1 note. Start higher.");
        assert_eq!(user.notes(), before);
        user.click(answer);
        assert_eq!(
            user.agent_calls("proposal_read", json!({ "proposal": number })).unwrap()["verdict"],
            verdict
        );
    }
    assert_eq!((user.notes()[0], user.notes().len()), (note, before.len()));
    user.click("Undo");
    assert_eq!(user.notes(), before);
}

#[test]
fn several_dropped_files_open_as_a_lane_each() {
    let (mut user, rate) = (User::with_demo(), humroll_dsp::SampleRate(22_050));
    let [hum, midi] = ["hum.wav", "tune.mid"].map(|name| user.home.path().join(name));
    humroll_audio::write_wav(&hum, &humroll_dsp::synth::demo(rate), rate).unwrap();
    std::fs::write(&midi, user.app().lane().unwrap().to_midi()).unwrap();
    let count = user.notes().len();

    user.window.state_mut().as_mut().unwrap().open(vec![hum, midi]);
    user.settle();
    let lanes = user.app().view.lanes.iter();
    let mut found: Vec<_> = lanes.map(|lane| (lane.phrase.engine, lane.accepted().len())).collect();
    found.sort_unstable();
    assert_eq!(found, [("midi", count), ("pyin", count), ("pyin", count)]);
}
