//! The window's state, and the changes to it that several of its parts make.

use std::{ops::Range, path::PathBuf, sync::Arc};

use eframe::egui::{Context, Theme, Vec2, ViewportCommand, WindowLevel};
use humroll_operations::{
    KitReport, MicrophoneList, MicrophoneOpen, NewLane, PlaybackStart, PlaybackStop, PreferencesSet,
    RecordStop, SketchList, SketchOpen, SpeakerList, TakeImport,
};
use humroll_score::{Beats, Sound};
use humroll_session::{Job, Listening, LiveBeat, LiveTake, Preferences, Session, View, Window};
use humroll_sketch::{Gesture, Lane, Settings, Sketch};

use crate::{
    arranging::Arranging,
    audition::Audition,
    controls::Controls,
    library::Library,
    live::LiveBar,
    notices::Notices,
    panel_state::{SendState, Sheet, Sheets, StepsPanel, Tab},
    pitch_trace::PitchTrace,
    roll::Editor,
    song::SongDrag,
    takes::TakeLanes,
    tap_tempo::TapTempo,
    tasks::{Kind, Tasks},
    theme::{self, COMPACT_SIZE, SMALLEST_SIZE},
};

struct Repaint(Context);

impl Window for Repaint {
    fn view_changed(&self) {
        self.0.request_repaint();
    }
}

/// Which lane is being edited, and gets the next take.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum ActiveLane {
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
    pub(crate) live_take: LiveTake,
    pub(crate) live_beat: Option<LiveBeat>,
    pub(crate) live: LiveBar,
    pub(crate) playhead: Option<Beats>,
    /// Why the chosen output is not the one that plays.
    pub(crate) output_fallback: Option<String>,
    /// The session's, under changes that are still on their way.
    pub(crate) preferences: Preferences,
    pub(crate) tasks: Tasks<Self>,
    pub(crate) notices: Notices,
    pub(crate) controls: Controls,
    pub(crate) editor: Editor,
    pub(crate) delivery: SendState,
    /// A file that is ready for the pointer to carry off.
    pub(crate) dragged: Option<PathBuf>,
    pub(crate) sheets: Sheets,
    pub(crate) chosen_tab: Tab,
    pub(crate) steps: StepsPanel,
    pub(crate) song_drag: Option<SongDrag>,
    pub(crate) take_lanes: TakeLanes,
    pub(crate) taps: TapTempo,
    pub(crate) trace: PitchTrace,
    pub(crate) active_lane: ActiveLane,
    pub(crate) library: Library,
    pub(crate) arranging: Arranging,
    pub(crate) audition: Option<Audition>,
    pub(crate) kits: Vec<KitReport>,
    /// The lane for which the download of Basic Pitch was last turned down.
    pub(crate) declined_chords: Option<String>,
    /// While the window is compact, the size to go back to.
    pub(crate) full_size: Option<Vec2>,
    /// The lane and the span that playback was last given.
    pub(crate) playback_range: (Option<String>, Option<Range<Beats>>),
    saving_preferences: Job,
    /// The editor's number for its latest group of edits, and the history's.
    pub(crate) undo_group: Option<(u64, Gesture)>,
}

impl App {
    pub(crate) fn new(context: &Context, session: Session) -> Self {
        theme::install(context);
        let view = session.view();
        let mut notices = Notices::default();
        view.settings_faults.iter().for_each(|fault| notices.warn(&fault.message));
        let app = Self {
            context: context.clone(),
            listening: session.listening(),
            live_take: LiveTake::default(),
            live_beat: None,
            live: LiveBar::default(),
            playhead: None,
            output_fallback: None,
            preferences: view.preferences.clone(),
            tasks: Tasks::new(session.clone(), context.clone(), |app, error| app.notices.fail(error.message)),
            notices,
            controls: Controls::new(),
            editor: Editor::default(),
            delivery: SendState::default(),
            dragged: None,
            sheets: Sheets::default(),
            chosen_tab: Tab::default(),
            steps: StepsPanel::default(),
            song_drag: None,
            take_lanes: TakeLanes::default(),
            taps: TapTempo::default(),
            trace: PitchTrace::default(),
            active_lane: ActiveLane::Newest,
            library: Library::default(),
            arranging: Arranging::default(),
            audition: None,
            kits: Vec::new(),
            declined_chords: None,
            full_size: None,
            playback_range: (None, None),
            saving_preferences: Job::default(),
            undo_group: None,
            view,
            session,
        };
        app.apply_theme();
        app
    }

    /// Reaches out to the microphone and FL Studio, and opens `file`, or else a sketch that a crash interrupted.
    pub(crate) fn start(&mut self, file: Option<PathBuf>) {
        self.session.attach(Repaint(self.context.clone()));
        self.open_microphone();
        self.list_kits();
        let is_empty = self.view.folder.is_none();
        self.tasks.submit(Kind::Other, SketchList {}, move |app, sketches| {
            let interrupted = sketches.folders.first().filter(|_| sketches.interrupted && is_empty).cloned();
            file.or(interrupted).into_iter().for_each(|path| app.open_one(path));
        });
    }

    pub(crate) fn lane(&self) -> Option<&Lane> {
        let lanes = &self.view.lanes;
        match &self.active_lane {
            ActiveLane::Newest => lanes.last(),
            ActiveLane::Lane(id) => lanes.iter().find(|lane| lane.id == *id).or(lanes.last()),
            ActiveLane::NewLane => None,
        }
    }

    pub(crate) fn settings(&self) -> Settings {
        match self.lane() {
            Some(lane) => self.controls.of_lane(lane, &self.tasks),
            None => {
                let settings = self.controls.of_new_lane(&self.view, self.has_click_track());
                // Lead is lit until another preset is chosen or heard.
                Settings { sound: settings.sound.or(Some(Sound::Lead)), ..settings }
            }
        }
    }

    pub(crate) fn change(&mut self, change: Settings, dragging: bool) {
        let lane = self.lane().map(|lane| lane.id.clone());
        self.controls.apply(change, dragging, lane.as_deref(), &mut self.tasks);
    }

    pub(crate) fn change_preferences(&mut self, change: impl FnOnce(&mut Preferences)) {
        let input = |it: &Preferences| (it.meter, it.input_device.clone(), it.input_channel);
        let before = self.preferences.clone();
        change(&mut self.preferences);
        if self.preferences != before {
            // Each holds them all, so one that has not started yet need not.
            self.saving_preferences.cancel();
            let operation = PreferencesSet { preferences: self.preferences.clone() };
            self.saving_preferences = self.tasks.submit(Kind::Preference, operation, |_, _| {});
            self.apply_theme();
        }
        if input(&self.preferences) != input(&before) {
            self.open_microphone();
        }
    }

    fn apply_theme(&self) {
        self.context.set_theme(if self.preferences.light_theme { Theme::Light } else { Theme::Dark });
    }

    pub(crate) fn open_microphone(&mut self) {
        if self.preferences.meter {
            // A failure is shown over the roll, for as long as it lasts.
            self.tasks.attempt(Kind::Other, MicrophoneOpen {}, |_, _| {});
        }
    }

    /// Whether a take is being recorded. The examples for a kit are no take.
    pub(crate) fn is_recording(&self) -> bool {
        self.listening.recording && !self.listening.teaching
    }

    /// Whether a take is being recorded, started or kept.
    pub(crate) fn is_take_in_progress(&self) -> bool {
        self.is_recording() || self.is_starting_or_stopping()
    }

    pub(crate) fn is_starting_or_stopping(&self) -> bool {
        self.tasks.is_running(Kind::Record) || self.tasks.is_running(Kind::Stop)
    }

    pub(crate) fn hums_along(&self) -> bool {
        self.preferences.hum_along && self.view.project().is_some()
    }

    pub(crate) fn has_click_track(&self) -> bool {
        self.preferences.count_in || self.preferences.metronome
    }

    pub(crate) fn forget_live_take(&mut self) {
        self.live_take = LiveTake::default();
        self.live_beat = None;
    }

    pub(crate) fn stop_recording(&mut self) {
        self.tasks.submit(Kind::Stop, RecordStop {}, Self::show_recorded);
    }

    pub(crate) fn play(&mut self) {
        let (lane, span) = self.playback_range.clone();
        self.tasks.post(PlaybackStart { lane, span, from: self.editor.cursor, take: None });
    }

    pub(crate) fn stop_playing(&mut self) {
        self.tasks.post(PlaybackStop {});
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
            // A dropped file may be anyone's drums, so it gets the kit only while that is on show.
            let kit = self.preferences.kit.clone().filter(|_| settings.sound == Some(Sound::Drums));
            let operation = TakeImport { path, settings, kit, teach: Vec::new(), adopts_preset: true };
            self.tasks.submit(Kind::Load, operation, Self::show_new_take);
        }
    }

    pub(crate) fn show_new_take(&mut self, added: NewLane) {
        self.active_lane = ActiveLane::Lane(added.lane.lane);
        self.controls.clear_draft();
        added.warnings.into_iter().for_each(|warning| self.notices.warn(warning));
    }

    pub(crate) fn show_sketch(&mut self, warnings: Vec<String>) {
        self.active_lane = ActiveLane::Newest;
        self.stop_playing();
        self.editor.forget_sketch();
        self.take_lanes.is_open = false;
        self.delivery.sent_together.clear();
        self.notices.clear();
        self.warn_of_sketch(warnings);
    }

    /// Shows those of a sketch's `warnings` that no lane shows as its own.
    pub(crate) fn warn_of_sketch(&mut self, warnings: Vec<String>) {
        let view = self.session.view();
        let troubles = || view.lanes.iter().flat_map(|lane| &lane.troubles);
        let others =
            warnings.into_iter().filter(|warning| !troubles().any(|it| warning.ends_with(&it.message)));
        others.for_each(|warning| self.notices.warn(warning));
    }

    pub(crate) fn open_sheet(&mut self, sheet: Sheet) {
        if self.full_size.is_some() {
            self.toggle_compact();
        }
        self.sheets = Sheets { open: Some(sheet), ..Sheets::default() };
        match sheet {
            Sheet::Audio => {
                self.tasks.attempt(Kind::Other, MicrophoneList {}, |app, listed| match listed {
                    Ok(listed) => app.sheets.audio.devices = listed.devices,
                    Err(error) => app.sheets.audio.outcome = Some(Err(error.message)),
                });
                self.tasks.attempt(Kind::Other, SpeakerList {}, |app, listed| match listed {
                    Ok(listed) => app.sheets.audio.outputs = listed.devices,
                    Err(error) => app.sheets.audio.outcome = Some(Err(error.message)),
                });
            }
            Sheet::Teach => {
                self.open_teaching();
                self.list_kits();
            }
            Sheet::Kits => {
                self.sheets.kits.name = self.kit().unwrap_or_default().to_owned();
                self.list_kits();
            }
            Sheet::Library => self.open_library(),
            Sheet::Connect | Sheet::Agents | Sheet::Shortcuts | Sheet::Replace => {}
        }
    }

    /// The tab on show. One that needs a lane gives way while there is none.
    pub(crate) fn tab(&self) -> Tab {
        if self.can_show(self.chosen_tab) { self.chosen_tab } else { Tab::Lane }
    }

    pub(crate) fn can_show(&self, tab: Tab) -> bool {
        matches!(tab, Tab::Lane | Tab::Take) || self.lane().is_some()
    }

    pub(crate) fn toggle_compact(&mut self) {
        let (level, smallest, size) = match self.full_size.take() {
            Some(size) => (WindowLevel::Normal, SMALLEST_SIZE, size),
            None => {
                self.full_size = Some(self.context.content_rect().size().max(SMALLEST_SIZE));
                (WindowLevel::AlwaysOnTop, COMPACT_SIZE, COMPACT_SIZE)
            }
        };
        self.context.send_viewport_cmd(ViewportCommand::Maximized(false));
        self.context.send_viewport_cmd(ViewportCommand::WindowLevel(level));
        self.context.send_viewport_cmd(ViewportCommand::MinInnerSize(smallest));
        self.context.send_viewport_cmd(ViewportCommand::InnerSize(size));
        self.editor.refit();
    }
}
