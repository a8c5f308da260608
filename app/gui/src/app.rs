//! The window's state, and keeping it in step with the session.

use std::{ops::Range, path::PathBuf, sync::Arc};

use eframe::egui::{Context, Theme, Ui, UserAttentionType, Vec2, ViewportCommand};
use humroll_score::{Beats, Share};
use humroll_session::{
    Job, Listening, LiveBeat, LiveTake, Preferences, Session, View, Window,
    operations::{
        MicrophoneOpen, NewLane, NotesEdit, PlaybackNote, PlaybackSet, PlaybackStart, PlaybackStop,
        PreferencesSet, RecordStart, RecordStop, SketchList, SketchOpen, TakeImport,
    },
};
use humroll_sketch::{Gesture, Lane, Settings, Sketch};

use crate::{
    commands::Command,
    controls::Controls,
    delivery::Delivery,
    notices::Notices,
    panels::{Sheet, Sheets, StepsPanel},
    roll::{Editor, Request},
    tap::Taps,
    tasks::{Kind, Tasks},
    theme,
    trace::Trace,
};

struct Repaint(Context);

impl Window for Repaint {
    fn view_changed(&self) {
        self.0.request_repaint();
    }
}

/// Which lane is being edited, and gets the next take.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Shown {
    #[default]
    Newest,
    /// The one with this id or, if it has gone, the newest.
    Lane(String),
    /// One that the next take will start.
    NewLane,
}

pub(crate) struct App {
    pub(crate) session: Session,
    pub(crate) context: Context,
    pub(crate) view: Arc<View>,
    pub(crate) listening: Listening,
    /// The take being recorded, and its beat. They stay on show until it has its lane.
    pub(crate) live: (LiveTake, Option<LiveBeat>),
    pub(crate) playhead: Option<Beats>,
    /// The session's, under changes that are still on their way.
    pub(crate) preferences: Preferences,
    pub(crate) tasks: Tasks,
    pub(crate) notices: Notices,
    pub(crate) controls: Controls,
    pub(crate) editor: Editor,
    pub(crate) delivery: Delivery,
    /// A file that is ready for the pointer to carry off.
    pub(crate) dragged: Option<PathBuf>,
    pub(crate) sheets: Sheets,
    pub(crate) steps: StepsPanel,
    pub(crate) taps: Taps,
    pub(crate) trace: Trace,
    pub(crate) shown: Shown,
    pub(crate) recent: Vec<PathBuf>,
    /// The lane for which the download of Basic Pitch was last turned down.
    pub(crate) declined_chords: Option<String>,
    /// While the window is compact, the size to go back to.
    pub(crate) full_size: Option<Vec2>,
    /// The lane and the span that playback was last given.
    cue: (Option<String>, Option<Range<Beats>>),
    saving_preferences: Job,
    /// The editor's number for its latest run of edits, and the history's.
    edit_run: Option<(u64, Gesture)>,
}

impl App {
    pub(crate) fn new(context: &Context, session: Session) -> Self {
        theme::install(context);
        let (view, mut notices) = (session.view(), Notices::default());
        view.settings_faults.iter().for_each(|fault| notices.warn(&fault.message));
        let app = Self {
            context: context.clone(),
            listening: session.listening(),
            live: Default::default(),
            playhead: None,
            preferences: view.preferences.clone(),
            tasks: Tasks::new(session.clone(), context.clone()),
            notices,
            controls: Controls::new(),
            editor: Editor::default(),
            delivery: Delivery::default(),
            dragged: None,
            sheets: Sheets::default(),
            steps: StepsPanel::default(),
            taps: Taps::default(),
            trace: Trace::default(),
            shown: Shown::Newest,
            recent: Vec::new(),
            declined_chords: None,
            full_size: None,
            cue: (None, None),
            saving_preferences: Job::default(),
            edit_run: None,
            view,
            session,
        };
        app.wear_theme();
        app
    }

    /// Reaches out to the microphone and FL Studio, and opens `file`, or else a sketch that a crash interrupted.
    pub(crate) fn start(&mut self, file: Option<PathBuf>) {
        self.session.attach(Repaint(self.context.clone()));
        self.open_microphone();
        let is_empty = self.view.folder.is_none();
        self.tasks.submit(Kind::Other, SketchList {}, move |app, sketches| {
            let interrupted = sketches.folders.first().filter(|_| sketches.interrupted && is_empty).cloned();
            file.or(interrupted).into_iter().for_each(|path| app.open_one(path));
            app.recent = sketches.folders;
        });
    }

    pub(crate) fn lane(&self) -> Option<&Lane> {
        let lanes = &self.view.lanes;
        match &self.shown {
            Shown::Newest => lanes.last(),
            Shown::Lane(id) => lanes.iter().find(|lane| lane.id == *id).or(lanes.last()),
            Shown::NewLane => None,
        }
    }

    pub(crate) fn settings(&self) -> Settings {
        match self.lane() {
            Some(lane) => self.controls.of_lane(lane, &self.tasks),
            None => self.controls.of_new_lane(&self.view, self.is_clicked()),
        }
    }

    pub(crate) fn change(&mut self, change: Settings, dragging: bool) {
        let lane = self.lane().map(|lane| lane.id.clone());
        self.controls.apply(change, dragging, lane.as_deref(), &mut self.tasks);
    }

    pub(crate) fn prefer(&mut self, change: impl FnOnce(&mut Preferences)) {
        let input = |it: &Preferences| (it.meter, it.input_device.clone(), it.input_channel);
        let before = self.preferences.clone();
        change(&mut self.preferences);
        if self.preferences != before {
            // Each holds them all, so one that has not started yet need not.
            self.saving_preferences.cancel();
            let operation = PreferencesSet { preferences: self.preferences.clone() };
            self.saving_preferences = self.tasks.submit(Kind::Preference, operation, |_, _| {});
            self.wear_theme();
        }
        if input(&self.preferences) != input(&before) {
            self.open_microphone();
        }
    }

    fn wear_theme(&self) {
        self.context.set_theme(if self.preferences.light_theme { Theme::Light } else { Theme::Dark });
    }

    pub(crate) fn open_microphone(&mut self) {
        if self.preferences.meter {
            // A failure is shown beside the Hum button, for as long as it lasts.
            self.tasks.attempt(Kind::Other, MicrophoneOpen {}, |_, _| {});
        }
    }

    /// Whether a take is being recorded, started or kept.
    pub(crate) fn is_taking(&self) -> bool {
        self.listening.recording || self.tasks.is_running(Kind::Record)
    }

    pub(crate) fn hums_along(&self) -> bool {
        self.preferences.hum_along && self.view.project().is_some()
    }

    fn is_clicked(&self) -> bool {
        self.preferences.count_in || self.preferences.metronome
    }

    pub(crate) fn start_recording(&mut self) {
        self.notices.clear();
        self.live = Default::default();
        let settings = match self.lane() {
            Some(lane) => self.controls.for_next_take(&self.view, lane, self.is_clicked()),
            None => self.settings(),
        };
        self.tasks.submit(
            Kind::Record,
            RecordStart { lane: self.lane().map(|it| it.id.clone()), settings },
            |_, _| {},
        );
    }

    pub(crate) fn stop_recording(&mut self) {
        self.tasks.submit(Kind::Record, RecordStop {}, Self::show_new_take);
    }

    pub(crate) fn play(&mut self) {
        let (lane, span) = self.cue.clone();
        self.tasks.order(PlaybackStart { lane, span, from: self.editor.cursor });
    }

    pub(crate) fn stop_playing(&mut self) {
        self.tasks.order(PlaybackStop {});
    }

    pub(crate) fn open(&mut self, files: Vec<PathBuf>) {
        self.notices.clear();
        files.into_iter().for_each(|path| self.open_one(path));
    }

    fn open_one(&mut self, path: PathBuf) {
        if Sketch::folder_of(&path).is_some() {
            self.tasks
                .submit(Kind::Load, SketchOpen { path }, |app, opened| app.show_sketch(opened.warnings));
        } else {
            let settings = self.controls.for_new_lane(&self.view, false);
            self.tasks.submit(Kind::Load, TakeImport { path, settings }, Self::show_new_take);
        }
    }

    pub(crate) fn show_new_take(&mut self, added: NewLane) {
        self.shown = Shown::Lane(added.lane.lane);
        self.controls.clear_draft();
        added.warnings.into_iter().for_each(|warning| self.notices.warn(warning));
    }

    pub(crate) fn show_sketch(&mut self, warnings: Vec<String>) {
        self.shown = Shown::Newest;
        self.stop_playing();
        self.editor.forget_sketch();
        self.notices.clear();
        self.warn_of_sketch(warnings);
        self.tasks.submit(Kind::Other, SketchList {}, |app, sketches| app.recent = sketches.folders);
    }

    /// Takes in all that has happened since the last frame.
    fn catch_up(&mut self) {
        // Outcomes before the view, so that the view is never older than they are.
        while let Some(sequel) = self.tasks.next_sequel() {
            sequel(self);
        }
        (self.view, self.listening) = (self.session.view(), self.session.listening());
        self.playhead = self.session.playhead();
        self.follow_standings();
        if !self.tasks.is_running(Kind::NoteEdit) {
            self.editor.settle();
        }
        if !self.tasks.is_running(Kind::Preference) {
            self.preferences.clone_from(&self.view.preferences);
        }
        if self.listening.recording {
            self.session.follow_take(&mut self.live.0);
            self.live.1.clone_from(&self.listening.beat);
        } else if self.view.recording_agent.is_some() {
            // An agent is counting in, which nothing may hide.
            (self.live, self.shown, self.sheets) = Default::default();
            self.context.send_viewport_cmd(ViewportCommand::Minimized(false));
            self.context
                .send_viewport_cmd(ViewportCommand::RequestUserAttention(UserAttentionType::Critical));
        }
        if self.view.is_closing {
            self.context.send_viewport_cmd(ViewportCommand::Close);
        }
        if self.listening.interrupted {
            self.run(Command::Hum);
        }
        let dropped = self
            .context
            .input(|input| Vec::from_iter(input.raw.dropped_files.iter().map(|file| file.path().into())));
        if !dropped.is_empty() {
            self.open(dropped);
        }
        for command in Command::pressed(&self.context) {
            match self.sheets.open {
                None => self.run(command),
                Some(Sheet::Shortcuts) if command == Command::Sheet(Sheet::Shortcuts) => {
                    self.sheets.open = None
                }
                Some(_) => {}
            }
        }
    }

    /// Passes on what the editor has asked for in this frame.
    fn follow_editor(&mut self) {
        let (lane, sound) =
            self.lane().map(|it| (it.id.clone(), it.settings.sound.unwrap_or_default())).unzip();
        let cue = (lane.clone(), self.editor.looped.clone());
        if std::mem::replace(&mut self.cue, cue.clone()) != cue && self.playhead.is_some() {
            self.tasks.order(PlaybackSet { lane: cue.0, span: cue.1 });
        }
        for request in self.editor.take_requests() {
            match request {
                Request::Edit { edits, run } => {
                    let known = self.edit_run.filter(|(last, _)| Some(*last) == run);
                    self.edit_run = known.or_else(|| Some((run?, self.tasks.new_gesture())));
                    let operation =
                        NotesEdit { lane: lane.clone(), edits, gesture: self.edit_run.map(|it| it.1) };
                    self.tasks
                        .submit(Kind::NoteEdit, operation, |app, added| app.editor.select_added(added.ids));
                }
                Request::Sound(note) => {
                    let velocity = f64::from(note.velocity).try_into().unwrap_or(Share::HALF);
                    let touch = PlaybackNote {
                        midi: note.midi,
                        velocity,
                        sound: sound.unwrap_or_default(),
                        held: false,
                    };
                    // Without an output, editing goes on in silence. Play says what is wrong.
                    self.tasks.attempt(Kind::Other, touch, |_, _| {});
                }
                Request::Set(change) => self.change(*change, false),
                Request::Seek if self.playhead.is_some() => self.play(),
                Request::Seek => {}
                Request::Copied(text) => self.context.copy_text(text),
            }
        }
    }

    pub(crate) fn draw(&mut self, ui: &mut Ui) {
        if ui.input(|input| !input.events.is_empty()) {
            self.session.note_activity();
        }
        let asking = self.session.frames_wanted();
        self.catch_up();
        self.lay_out(ui);
        self.follow_editor();
        self.answer_for_frame(asking);
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _window: &mut eframe::Frame) {
        self.draw(ui);
        #[cfg(any(windows, target_os = "macos"))]
        self.start_drag(_window);
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        if self.session.listening().recording {
            self.stop_recording();
        }
        self.tasks.wind_down();
    }
}
