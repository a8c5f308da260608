//! The window's state, its layout, and what each command does.

use std::{path::PathBuf, sync::Arc, time::Duration};

use eframe::egui::{CentralPanel, Context, Frame, Panel, Ui, UserAttentionType, ViewportCommand};
use humroll_session::{
    Listening, MicrophoneState, Session, View, Window,
    operations::{
        LaneExport, LaneRemove, LaneSend, MicrophoneOpen, NewLane, NotesEdit, RecordStart, RecordStop,
        SketchList, SketchNew, SketchOpen, SketchRedo, SketchUndo, TakeDemo, TakeImport,
    },
};
use humroll_sketch::{Lane, NoteEdits, Settings, Sketch};

use crate::{
    commands::Command,
    controls::Controls,
    dialogs::{self, Answer},
    notices::Notices,
    panels::{self, AgentsSheet, Connect},
    roll::{Editor, LiveCurve},
    tasks::{Kind, Tasks},
    theme,
};

struct Repaint(Context);

impl Window for Repaint {
    fn view_changed(&self) {
        self.0.request_repaint();
    }
}

pub(crate) struct App {
    session: Session,
    pub(crate) view: Arc<View>,
    pub(crate) listening: Listening,
    pub(crate) tasks: Tasks,
    pub(crate) notices: Notices,
    pub(crate) controls: Controls,
    pub(crate) connect: Connect,
    pub(crate) agents: AgentsSheet,
    /// The id of the lane on show. Without one, or if it has gone, the newest is shown.
    pub(crate) chosen_lane: Option<String>,
    pub(crate) recent: Vec<PathBuf>,
    pub(crate) replace: bool,
    /// The lane for which the download of Basic Pitch was last turned down.
    pub(crate) declined_chords: Option<String>,
    editor: Editor,
    live: LiveCurve,
}

impl App {
    pub(crate) fn new(context: &Context, session: Session) -> Self {
        theme::install(context);
        Self {
            view: session.view(),
            listening: session.listening(),
            tasks: Tasks::new(session.clone(), context.clone()),
            notices: Notices::default(),
            controls: Controls::new(),
            connect: Connect::default(),
            agents: AgentsSheet::default(),
            chosen_lane: None,
            recent: Vec::new(),
            replace: false,
            declined_chords: None,
            editor: Editor::default(),
            live: LiveCurve::default(),
            session,
        }
    }

    /// Reaches out to the microphone and FL Studio, and opens `file`.
    pub(crate) fn start(&mut self, context: &Context, file: Option<PathBuf>) {
        self.session.attach(Repaint(context.clone()));
        self.open_microphone();
        self.list_recent();
        self.open(Vec::from_iter(file));
    }

    pub(crate) fn lane(&self) -> Option<Lane> {
        let chosen = self.view.lanes.iter().find(|lane| Some(&lane.id) == self.chosen_lane.as_ref());
        chosen.or(self.view.lanes.last()).cloned()
    }

    pub(crate) fn settings(&mut self) -> Settings {
        self.controls.shown(&self.view, self.lane().as_ref(), &self.tasks)
    }

    pub(crate) fn change(&mut self, change: Settings, dragging: bool) {
        self.controls.apply(change, dragging, self.lane().as_ref(), &mut self.tasks);
    }

    /// Whether a take is being recorded, started or kept.
    pub(crate) fn is_taking(&self) -> bool {
        self.listening.recording || self.tasks.is_running(Kind::Record)
    }

    pub(crate) fn can(&self, command: Command) -> bool {
        let has_notes = || self.lane().is_some_and(|lane| !lane.phrase.notes.is_empty());
        match command {
            Command::Hum => !self.tasks.is_running(Kind::Record),
            _ if self.is_taking() => false,
            Command::Open | Command::Demo => true,
            Command::New => self.view.folder.is_some(),
            Command::Undo => self.view.can_undo,
            Command::Redo => self.view.can_redo,
            Command::Export => has_notes(),
            Command::Send => has_notes() && !self.tasks.is_running(Kind::Send),
            _ => !self.view.lanes.is_empty(),
        }
    }

    /// Shows the command's button, and runs the command if it is clicked.
    pub(crate) fn button(&mut self, ui: &mut Ui, command: Command) {
        if command.button(ui, self.can(command)) {
            self.run(command);
        }
    }

    pub(crate) fn run(&mut self, command: Command) {
        if !self.can(command) {
            return;
        }
        let lane = self.lane();
        let id = lane.as_ref().map(|lane| lane.id.clone());
        match command {
            Command::Hum if self.listening.recording => self.stop_recording(),
            Command::Hum => {
                self.notices.clear();
                self.live = LiveCurve::default();
                self.tasks.submit(Kind::Record, RecordStart {}, |_, _| {});
            }
            Command::New => {
                drop(self.tasks.submit(Kind::Other, SketchNew {}, |app, _| app.show_sketch(Vec::new())))
            }
            Command::Open => self.tasks.ask(dialogs::files_to_open, |app, answer| match answer {
                Answer::Chosen(files) => app.open(files),
                Answer::NoDialog => {
                    app.notices.fail(format!("{} Or drop the file on this window.", dialogs::MISSING))
                }
                Answer::Cancelled => {}
            }),
            Command::Demo => {
                let mut settings = self.controls.for_new_take(&self.view);
                // The demo was not hummed to FL's tempo.
                settings.bpm = None;
                self.tasks.submit(Kind::Load, TakeDemo { settings }, Self::show_new_lane);
            }
            Command::Undo => drop(self.tasks.submit(Kind::Other, SketchUndo {}, |_, _| {})),
            Command::Redo => drop(self.tasks.submit(Kind::Other, SketchRedo {}, |_, _| {})),
            Command::RemoveTake => drop(self.tasks.submit(Kind::Other, LaneRemove { lane: id }, |_, _| {})),
            Command::Export => lane.into_iter().for_each(|lane| self.export(lane)),
            Command::Send => {
                self.notices.clear();
                self.tasks.submit(Kind::Send, LaneSend { lane: id, replace: self.replace }, |app, sent| {
                    let report = if sent.confirmed && sent.warnings.is_empty() {
                        Notices::confirm
                    } else {
                        Notices::warn
                    };
                    report(&mut app.notices, sent.to_string());
                });
            }
            _ => {
                let edits = lane.and_then(|lane| self.editor.run(command, &lane));
                self.edit(id, edits);
            }
        }
    }

    pub(crate) fn open_microphone(&mut self) {
        // A failure is shown beside the Hum button, for as long as it lasts.
        self.tasks.attempt(Kind::Other, MicrophoneOpen {}, |_, _| {});
    }

    pub(crate) fn open(&mut self, files: Vec<PathBuf>) {
        self.notices.clear();
        for path in files {
            if Sketch::folder_of(&path).is_some() {
                self.tasks
                    .submit(Kind::Load, SketchOpen { path }, |app, opened| app.show_sketch(opened.warnings));
            } else {
                let settings = self.controls.for_new_take(&self.view);
                self.tasks.submit(Kind::Load, TakeImport { path, settings }, Self::show_new_lane);
            }
        }
    }

    fn stop_recording(&mut self) {
        let settings = self.controls.for_new_take(&self.view);
        self.tasks.submit(Kind::Record, RecordStop { settings }, Self::show_new_lane);
    }

    fn show_new_lane(&mut self, added: NewLane) {
        self.chosen_lane = Some(added.lane.lane);
        added.warnings.into_iter().for_each(|warning| self.notices.warn(warning));
    }

    fn show_sketch(&mut self, warnings: Vec<String>) {
        (self.chosen_lane, self.editor) = Default::default();
        self.notices.clear();
        warnings.into_iter().for_each(|warning| self.notices.warn(warning));
        self.list_recent();
    }

    fn list_recent(&mut self) {
        self.tasks.submit(Kind::Other, SketchList {}, |app, sketches| app.recent = sketches.folders);
    }

    fn export(&mut self, lane: Lane) {
        let file_name = format!("{}.mid", sanitise_file_name::sanitise(&lane.name));
        let beside_takes = self.view.folder.as_ref().map(|folder| folder.join(&file_name));
        let dialog = move || dialogs::midi_to_save(&file_name);
        self.tasks.ask(dialog, |app, answer| {
            let path = match answer {
                Answer::Chosen(path) if path.extension().is_none() => Some(path.with_extension("mid")),
                Answer::Chosen(path) => Some(path),
                Answer::NoDialog => beside_takes,
                Answer::Cancelled => None,
            };
            let Some(path) = path else { return };
            app.tasks.submit(Kind::Other, LaneExport { lane: Some(lane.id), path }, |app, file| {
                app.notices.confirm(format!("Exported at {} to {}", file.bpm, file.path.display()));
            });
        });
    }

    fn edit(&mut self, lane: Option<String>, gestures: impl IntoIterator<Item = NoteEdits>) {
        for edits in gestures {
            let operation = NotesEdit { lane: lane.clone(), edits, gesture: None };
            self.tasks.submit(Kind::NoteEdit, operation, |app, added| app.editor.select_added(added.ids));
        }
    }

    /// Takes in all that has happened since the last frame.
    fn catch_up(&mut self, context: &Context) {
        // Outcomes before the view, so that the view is never older than they are.
        while let Some(sequel) = self.tasks.next_sequel() {
            sequel(self);
        }
        (self.view, self.listening) = (self.session.view(), self.session.listening());
        if !self.tasks.is_running(Kind::NoteEdit) {
            self.editor.settle();
        }
        if self.listening.recording {
            self.live.follow(&self.session);
        } else if self.view.recording_agent.is_some() {
            // An agent is counting in, which nothing may hide.
            (self.live, self.chosen_lane, self.agents, self.connect) = Default::default();
            context.send_viewport_cmd(ViewportCommand::Minimized(false));
            context.send_viewport_cmd(ViewportCommand::RequestUserAttention(UserAttentionType::Critical));
        }
        if self.listening.interrupted {
            self.run(Command::Hum);
        }
        let dropped = context
            .input(|input| Vec::from_iter(input.raw.dropped_files.iter().map(|file| file.path().into())));
        if !dropped.is_empty() {
            self.open(dropped);
        }
        if !self.connect.is_open() && !self.agents.is_open {
            Command::pressed(context).into_iter().for_each(|command| self.run(command));
        }
    }

    fn centre(&mut self, ui: &mut Ui) {
        let area = ui.max_rect();
        match self.lane() {
            _ if self.is_taking() => self.live.show(ui),
            Some(lane) => {
                let proposal = self.view.proposals.iter().find(|proposal| proposal.lane == lane.id);
                let edits = self.editor.show(ui, &lane, proposal);
                self.edit(Some(lane.id), edits);
            }
            None => panels::welcome(ui, self),
        }
        panels::drop_hint(ui, area);
        panels::chords_offer(ui, area, self);
        panels::proposal(ui, area, self);
        self.notices.show(ui, area, self.tasks.watched().chain(&self.view.recording_agent));
    }

    pub(crate) fn draw(&mut self, ui: &mut Ui) {
        self.catch_up(ui.ctx());
        Panel::top("toolbar").frame(theme::bar(10)).show(ui, |ui| panels::toolbar(ui, self));
        let deliver = |ui: &mut Ui, app: &mut Self| {
            Panel::bottom("deliver").frame(theme::bar(10)).show(ui, |ui| panels::deliver(ui, app));
        };
        let needs_whole_width = ui.available_width() < panels::SIDE_WIDTH + panels::DELIVER_WIDTH;
        if needs_whole_width {
            deliver(ui, self);
        }
        let side = Panel::left("side").frame(theme::bar(14)).resizable(false).exact_size(panels::SIDE_WIDTH);
        side.show(ui, |ui| panels::side(ui, self));
        if !needs_whole_width {
            deliver(ui, self);
        }
        Panel::bottom("status").frame(theme::bar(6)).show(ui, |ui| panels::status(ui, self));
        CentralPanel::default().frame(Frame::new().fill(theme::CANVAS)).show(ui, |ui| self.centre(ui));
        panels::connect(ui, self);
        panels::agents(ui, self);

        if matches!(self.listening.microphone, MicrophoneState::Open(_)) || self.listening.recording {
            let frame = if self.listening.recording { 30 } else { 60 };
            ui.ctx().request_repaint_after(Duration::from_millis(frame));
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.draw(ui);
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        if self.session.listening().recording {
            self.stop_recording();
        }
        self.tasks.wind_down();
    }
}
