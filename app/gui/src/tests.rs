//! The whole window on a real session, driven through its accessibility tree.

use std::{
    thread,
    time::{Duration, Instant},
};

use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Role, vec2};
use egui_kittest::{Harness, kittest::Queryable};
use humroll_score::{Beats, Note};
use humroll_session::Session;
use tempfile::TempDir;

use crate::app::App;

struct User {
    window: Harness<'static, Option<App>>,
    _home: TempDir,
}

impl User {
    fn with_demo() -> Self {
        let home = tempfile::tempdir().unwrap();
        let session = Session::interactive(home.path());
        let window = Harness::builder().with_size([1180.0, 720.0]).build_ui_state(
            move |ui, app: &mut Option<App>| {
                app.get_or_insert_with(|| App::new(ui.ctx(), session.clone())).draw(ui)
            },
            None,
        );
        let mut user = Self { window, _home: home };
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
