//! A user of the window, with a mouse and a keyboard.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Role, Vec2, pos2};
use egui_kittest::{
    Harness,
    kittest::{NodeT, Queryable},
};
use egui_system_font_provider::SystemFontProvider;
use humroll_dsp::{Pitch, SampleRate, Seconds, synth};
use humroll_error::Error;
use humroll_operations::{FlProject, Operations, TakeImport};
use humroll_score::{Auto, Beats, Bpm, Grid, KeyChoice, Note};
use humroll_session::{Client, Job, Session};
use humroll_sketch::{Lane, Settings};
use serde_json::Value;
use tempfile::TempDir;

use crate::{app::App, position, theme::USUAL_SIZE};

/// Start and length in beats, and MIDI number.
pub(super) type Row = (f64, f64, u8);

pub(super) const TUNE: [Row; 4] = [(0.0, 1.0, 57), (1.5, 0.5, 60), (3.0, 1.0, 64), (5.0, 2.0, 62)];
pub(super) const RATE: SampleRate = SampleRate(22_050);
/// What `egui_kittest` leaves on each side of the window, in points.
pub(super) const HARNESS_MARGIN: f32 = 8.0;

pub(super) struct User {
    pub(super) window: Harness<'static, Option<App>>,
    pub(super) session: Session,
    pub(super) home: TempDir,
}

/// At 120 BPM, with bar 1 half a second in.
pub(super) fn tone((start, length, midi): Row) -> synth::Tone {
    synth::Tone::new(Seconds(0.5 + start / 2.0), Seconds(length / 2.0), Pitch(midi.into()))
}

impl User {
    pub(super) fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let session = Session::interactive(home.path());
        session.accept_relayed_calls();
        // Even where FL is not there, asking for it makes the window the one that agents reach.
        session.call(FlProject {}, &Job::default()).ok();
        let own = session.clone();
        let draw = move |ui: &mut eframe::egui::Ui, app: &mut Option<App>| match app {
            Some(app) => app.draw(ui),
            // The fonts arrive a frame later.
            None => *app = Some(App::new(ui.ctx(), own.clone())),
        };
        let window = Harness::builder()
            .with_size(USUAL_SIZE + Vec2::splat(2.0 * HARNESS_MARGIN))
            .with_render_cursor(false)
            .with_context_setup(|context| context.add_font_provider(Arc::new(SystemFontProvider::new())))
            .build_ui_state(draw, None);
        let mut user = Self { window, session, home };
        user.wait_until_idle();
        user
    }

    pub(super) fn with_demo() -> Self {
        let mut user = Self::new();
        user.click("Try the demo hum");
        user
    }

    pub(super) fn with_tune() -> Self {
        let mut user = Self::new();
        user.import("Tune", &TUNE.map(tone));
        assert_eq!(user.rows(), TUNE);
        user
    }

    pub(super) fn import(&mut self, name: &str, tones: &[synth::Tone]) {
        self.import_in(KeyChoice::Off, name, tones);
    }

    pub(super) fn import_in(&mut self, key: KeyChoice, name: &str, tones: &[synth::Tone]) {
        let path = self.home.path().join(format!("{name}.wav"));
        let mut settings = Settings::default();
        humroll_audio::write_wav(&path, &synth::hum(tones, RATE), RATE).unwrap();
        settings.bpm = Some(Auto::Given(Bpm(120.0)));
        settings.bar_one = Some(Auto::Given(Seconds(0.5)));
        settings.grid = Some(Grid::SIXTEENTH);
        settings.key = Some(key);
        self.session.call(TakeImport { path, settings, ..TakeImport::default() }, &Job::default()).unwrap();
        self.wait_until_idle();
    }

    pub(super) fn app(&self) -> &App {
        self.window.state().as_ref().unwrap()
    }

    pub(super) fn app_mut(&mut self) -> &mut App {
        self.window.state_mut().as_mut().unwrap()
    }

    pub(super) fn lane(&self) -> &Lane {
        self.app().lane().unwrap()
    }

    /// Draws frames until the session has caught up.
    pub(super) fn wait_until_idle(&mut self) {
        let deadline = Instant::now() + Duration::from_secs(120);
        self.window.run_steps(2);
        loop {
            while !self.app().tasks.is_idle() {
                assert!(Instant::now() < deadline, "the session never caught up");
                thread::sleep(Duration::from_millis(2));
                self.window.step();
            }
            // The frames that show an outcome may ask for more, such as the library's pictures.
            self.window.run_steps(2);
            if self.app().tasks.is_idle() {
                return;
            }
        }
    }

    pub(super) fn click(&mut self, label: &str) {
        self.window.get_by_label(label).click();
        self.wait_until_idle();
    }

    pub(super) fn menu(&mut self, title: &str, item: &str) {
        self.window.get_by_role_and_label(Role::Button, title).click();
        self.wait_until_idle();
        self.window.get_all_by_label(item).last().unwrap().click();
        self.wait_until_idle();
    }

    pub(super) fn choose(&mut self, list: &str, option: &str) {
        self.window.get_by_role_and_label(Role::ComboBox, list).scroll_to_me();
        self.wait_until_idle();
        self.window.get_by_role_and_label(Role::ComboBox, list).click();
        self.wait_until_idle();
        self.window.get_all_by_label(option).last().unwrap().click();
        self.wait_until_idle();
    }

    /// Types into a field, in place of what it holds.
    pub(super) fn fill(&mut self, role: Role, field: &str, text: &str) {
        self.window.get_by_role_and_label(role, field).focus();
        self.wait_until_idle();
        self.press(Modifiers::COMMAND, Key::A);
        self.event(Event::Text(text.to_owned()));
        self.key(Key::Enter);
    }

    pub(super) fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.window.key_press_modifiers(modifiers, key);
        self.wait_until_idle();
    }

    pub(super) fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    pub(super) fn event(&mut self, event: Event) {
        self.window.event(event);
        self.wait_until_idle();
    }

    pub(super) fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        self.drag_holding([Modifiers::NONE; 2], button, from, to);
    }

    /// With the keys that are held as the button goes down, and afterwards.
    pub(super) fn drag_holding(
        &mut self,
        [first, then]: [Modifiers; 2],
        button: PointerButton,
        from: Pos2,
        to: Pos2,
    ) {
        self.window.event(Event::PointerMoved(from));
        self.window.event_modifiers(
            Event::PointerButton { pos: from, button, pressed: true, modifiers: first },
            first,
        );
        self.window.event_modifiers(Event::PointerMoved(to), then);
        self.window
            .event_modifiers(Event::PointerButton { pos: to, button, pressed: false, modifiers: then }, then);
        self.wait_until_idle();
    }

    /// Calls a tool as `humroll mcp` would, from a session of its own.
    pub(super) fn agent_calls(&mut self, tool: &str, arguments: Value) -> Result<Value, Error> {
        let client = Client::new("stdio", false).named("Tester");
        let outcome = Session::scratch(self.home.path()).call_as(&client, tool, arguments, &Job::default());
        self.wait_until_idle();
        outcome
    }

    pub(super) fn toggle_agent_switch(&mut self, switch: &str) {
        self.window.get_by_label_contains("AI:").click();
        self.wait_until_idle();
        self.click(switch);
        self.click("Close");
    }

    pub(super) fn notes(&self) -> Vec<Note> {
        // The document rounds an edited note's velocity.
        let rounded = |note: Note| Note { velocity: (note.velocity * 1e4).round() / 1e4, ..note };
        self.lane().unmuted().map(|note| rounded(note.note.clone())).collect()
    }

    pub(super) fn rows(&self) -> Vec<Row> {
        self.notes().iter().map(|note| (note.start.0, note.length.0, note.midi.get())).collect()
    }

    /// The labels of the selected notes.
    pub(super) fn selected(&self) -> Vec<String> {
        let notes = self.window.query_all_by_role(Role::GraphicsObject).map(|note| note.accesskit_node());
        let is_on = Some(eframe::egui::accesskit::Toggled::True);
        notes.filter(|note| note.toggled() == is_on).filter_map(|note| note.label()).collect()
    }

    /// How the label of a note starts.
    pub(super) fn label_of(&self, note: &Note) -> String {
        format!("{} at {}", note.midi, position::written(note.start, self.lane().phrase.meter))
    }

    /// Shows the Take tab, with all of its settings.
    pub(super) fn open_take_settings(&mut self) {
        self.click("Take settings");
        self.click("More settings");
    }

    /// Checks that the lane's details have a line with `remark`.
    #[track_caller]
    pub(super) fn reads_in_details(&mut self, remark: &str) {
        self.click("Details");
        self.window.get_by_label(remark);
        self.click("Details");
    }

    /// Where a note is on screen, and how wide a beat is.
    pub(super) fn find(&self, note: &Note) -> (Rect, f32) {
        let label = self.label_of(note);
        let rect = self.window.get_all_by_label_contains(&label).next().unwrap().rect();
        (rect, rect.width() / note.length.0 as f32)
    }

    /// The middle of a row, at some beat.
    pub(super) fn at(&self, beat: f64, midi: u8) -> Pos2 {
        let known = self.lane().phrase.notes.last().unwrap().note.clone();
        let (rect, width) = self.find(&known);
        let rows_up = f32::from(midi) - f32::from(known.midi.get());
        pos2(
            rect.left() + width * (Beats(beat) - known.start).0 as f32,
            rect.center().y - rows_up * rect.height(),
        )
    }

    pub(super) fn on_ruler(&self, beat: f64) -> Pos2 {
        pos2(self.at(beat, 60).x, self.window.get_by_label("Piano roll").rect().top() + 10.0)
    }

    /// Drags with the left button from one beat and row to another.
    pub(super) fn drag_on_roll(&mut self, keys: [Modifiers; 2], from: (f64, u8), to: (f64, u8)) {
        self.drag_holding(keys, PointerButton::Primary, self.at(from.0, from.1), self.at(to.0, to.1));
    }

    /// Selects the notes of `TUNE` that sound between two beats.
    pub(super) fn select(&mut self, from: f64, to: f64) {
        self.drag_on_roll([Modifiers::COMMAND; 2], (from, 66), (to, 55));
    }

    /// Checks what `gesture` makes of the notes, and that it is one step of undo.
    #[track_caller]
    pub(super) fn check(&mut self, gesture: impl FnOnce(&mut Self), expected: &[Row]) {
        let before = self.notes();
        gesture(self);
        assert_eq!(self.rows(), expected);
        assert_ne!(self.notes(), before);
        self.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(self.notes(), before);
    }
}
