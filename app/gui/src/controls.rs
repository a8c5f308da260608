//! The settings as the window shows them: the lane's own, under changes that are still on their way.

use humroll_operations::{LaneSet, TakeDemo};
use humroll_score::{Auto, Grid, Meter, Pickup, Sound};
use humroll_session::{Job, View};
use humroll_sketch::{Engine, Gesture, Lane, Settings};

use crate::{
    song::click_tempo,
    tasks::{Kind, Tasks},
};

pub(crate) struct Controls {
    /// What the user has chosen in any lane, of what a new lane inherits.
    defaults: Settings,
    /// What the user has chosen for the lane to come.
    draft: Settings,
    /// Changes that the session has not yet applied.
    pending: Settings,
    /// The slider or number being dragged, and its latest change.
    drag: Option<(Gesture, Job)>,
    /// Whether the keyboard is to go to the grid's setting.
    pub(crate) focuses_grid: bool,
    /// Whether a name is being typed, whose letters add up to one undo step.
    pub(crate) is_typing_name: bool,
}

impl Controls {
    pub(crate) fn new() -> Self {
        let defaults = Settings { grid: Some(Grid::SIXTEENTH), ..Settings::default() };
        Self {
            defaults,
            draft: Settings::default(),
            pending: Settings::default(),
            drag: None,
            focuses_grid: false,
            is_typing_name: false,
        }
    }

    /// The user's settings, with FL Studio's tempo, and for a first lane its time signature. Only a take that
    /// `has_click_track` is known to be sung at some tempo.
    pub(crate) fn for_new_lane(&self, view: &View, has_click_track: bool) -> Settings {
        let mut settings = self.draft.or(&self.defaults);
        settings.project_bpm = view.project().map(|fl| fl.tempo);
        if has_click_track && settings.bpm.and_then(Auto::given).is_none() {
            settings.bpm = Some(Auto::Given(click_tempo(view)));
        }
        if view.lanes.is_empty() && view.song.meter == Meter::default() {
            settings.meter = view.project().filter(|fl| !fl.is_meter_guessed).map(|fl| fl.meter);
        }
        settings
    }

    /// The same, with the key that will hold the new lane's notes.
    pub(crate) fn of_new_lane(&self, view: &View, has_click_track: bool) -> Settings {
        Settings { key: Some(view.song.recording_key), ..self.for_new_lane(view, has_click_track) }
    }

    /// A lane's next take is treated as its last one was, but for the key and the beat that that was sung to.
    pub(crate) fn for_next_take(&self, view: &View, lane: &Lane, has_click_track: bool) -> Settings {
        let mut settings = lane.settings.or(&self.for_new_lane(view, has_click_track));
        settings.key = None;
        settings.bar_one = None;
        settings.trim_start = None;
        settings.trim_end = None;
        settings.engine = lane.drums.as_ref().map(|_| Engine::Drums).or(lane.settings.engine);
        if lane.name == TakeDemo::NAME {
            settings.name = Some(lane.sound().name().to_owned());
        }
        settings.project_bpm = view.project().map(|fl| fl.tempo);
        let was_accompanied = settings.pickup.take().is_some_and(|pickup| pickup != Pickup::Bar);
        settings.tempo_map = None;
        settings.loop_length = None;
        let is_fl_tempo =
            settings.project_bpm.is_some_and(|fl| was_accompanied || settings.bpm == Some(Auto::Given(fl)));
        if is_fl_tempo {
            settings.bpm = None;
            settings.timing = None;
        }
        if has_click_track && (view.song.states_bpm || settings.bpm.and_then(Auto::given).is_none()) {
            settings.bpm = Some(Auto::Given(click_tempo(view)));
        }
        settings
    }

    pub(crate) fn sound_of_new_lane(&self) -> Option<Sound> {
        self.draft.sound
    }

    /// Takes the Drums preset back from the lane to come.
    pub(crate) fn leave_drums(&mut self) {
        if self.draft.sound.take_if(|sound| *sound == Sound::Drums).is_some() {
            self.draft.engine = None;
            self.draft.name = None;
        }
    }

    /// Called when the lane to come has come.
    pub(crate) fn clear_draft(&mut self) {
        self.draft = Settings::default();
    }

    pub(crate) fn of_lane(&self, lane: &Lane, tasks: &Tasks<impl Sized + 'static>) -> Settings {
        if tasks.is_running(Kind::Setting) { self.pending.or(&lane.settings) } else { lane.settings.clone() }
    }

    /// Applies `change`. While `dragging`, changes add up to one undo step.
    pub(crate) fn apply(
        &mut self,
        change: Settings,
        dragging: bool,
        lane: Option<&str>,
        tasks: &mut Tasks<impl Sized + 'static>,
    ) {
        if change != Settings::default() {
            self.keep_as_defaults(&change);
            match lane {
                Some(lane) => self.submit(change, lane, tasks),
                None => self.draft = change.or(&self.draft),
            }
        }
        if !dragging {
            self.drag = None;
        }
    }

    fn keep_as_defaults(&mut self, change: &Settings) {
        let inherited = Settings {
            grid: change.grid,
            strength: change.strength,
            swing: change.swing,
            shortest: change.shortest,
            least_confidence: change.least_confidence,
            ..Settings::default()
        };
        self.defaults = inherited.or(&self.defaults);
    }

    fn submit(&mut self, change: Settings, lane: &str, tasks: &mut Tasks<impl Sized + 'static>) {
        self.pending =
            if tasks.is_running(Kind::Setting) { change.or(&self.pending) } else { change.clone() };
        // If the last change has not started yet, it need not: a slow disk then never makes a slider lag.
        let superseded = self.drag.take().inspect(|(_, superseded)| superseded.cancel());
        let gesture = superseded.map_or_else(|| tasks.new_gesture(), |(gesture, _)| gesture);
        // Another engine may have to listen to the whole take.
        let kind = if change.engine.is_some() { Kind::Load } else { Kind::Setting };
        let operation = LaneSet { lane: Some(lane.to_owned()), settings: change, gesture: Some(gesture) };
        self.drag = Some((gesture, tasks.submit(kind, operation, |_, _| {})));
    }
}
