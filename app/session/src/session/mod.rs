//! The session: one sketch, microphone, speaker and link to FL Studio.

mod agents_sketch;
mod audition;
mod fl_poll;
mod live;
mod playback;
mod recording;
mod supervision;
mod window;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, Weak},
    thread::Thread,
    time::Duration,
};

use fl_poll::FlPoll;
use humroll_audio::{LiveTake, Microphone};
use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{FlStudio, Progress, Update};
use humroll_relay::{Request, Requester, Role};
use humroll_score::Beats;
use humroll_sketch::{ClosedSketch, Models, Sketch, SketchError, Version};
use humroll_threads::{StopSignal, ThreadGroup};
use parking_lot::Mutex;

use crate::{
    agents::AgentGate,
    frames::Frames,
    hear_in_fl::FlPlayer,
    held_pages::HeldPages,
    home,
    input::{AudioInput, Choice, Listening},
    job::Job,
    live::Live,
    output::AudioOutput,
    preferences::Preferences,
    protocol_state::ProtocolState,
    scheduler::{Scheduler, Scheduling},
    view::{View, Window},
};

pub use recording::FinishedRecording;

const BRIEF_CALLS: Duration = Duration::from_millis(1500);
const TIDYING_UP: Duration = Duration::from_secs(15);
/// A thread that waits for FL or decodes a take is not worth a slow exit.
const THREADS_ENDING: Duration = Duration::from_millis(250);

/// The running app. Clones are the same session.
#[derive(Clone)]
pub struct Session(Arc<Shared>);

/// For threads and handlers that should not keep the session alive.
pub(crate) struct WeakSession(Weak<Shared>);

impl WeakSession {
    pub(crate) fn upgrade(&self) -> Option<Session> {
        self.0.upgrade().map(Session)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Scratch,
    Headless,
    Window,
}

struct Shared {
    home: PathBuf,
    kind: Kind,
    models: Models,
    /// Held for as long as a change takes.
    sketch: Mutex<Sketch>,
    /// What that last ran, for those who only read.
    running: Mutex<Arc<Version>>,
    /// The sketches that agents have closed, oldest first.
    closed: Mutex<Vec<ClosedSketch>>,
    protocol: ProtocolState,
    held_pages: HeldPages,
    frames: Frames,
    view: Mutex<Arc<View>>,
    /// Before the input, so that its notes end first.
    live: Live,
    input: AudioInput,
    output: AudioOutput,
    /// Held while the preferences are changed and saved.
    preferring: Mutex<()>,
    fl: FlStudio,
    fl_poll: Arc<FlPoll>,
    fl_player: Arc<FlPlayer>,
    gate: Mutex<AgentGate>,
    window: OnceLock<Box<dyn Window>>,
    scheduler: Scheduler,
}

impl Session {
    /// A session for one command. It reads files and sketches where they lie, and saves only what is composed.
    pub fn scratch(home: &Path) -> Self {
        Self::new(home, Kind::Scratch)
    }

    /// A session for programs, without a window. It saves its sketch as that changes.
    pub fn headless(home: &Path) -> Self {
        Self::new(home, Kind::Headless)
    }

    /// A session for the window. It saves each sketch as it changes; new ones go in `home`.
    pub fn interactive(home: &Path) -> Self {
        Self::new(home, Kind::Window)
    }

    fn new(home: &Path, kind: Kind) -> Self {
        let models = Models::usual(home);
        let mut view = View::default();
        let has_window = kind == Kind::Window;
        home::clear_leftovers(home);
        let mut sketch = Sketch::in_memory(&models);
        sketch.use_kernels_in(home);
        let mut gate = AgentGate::new(home);
        if has_window {
            let loaded = [Preferences::load(home).map(|saved| view.preferences = saved), gate.load()];
            view.settings_faults.extend(loaded.into_iter().filter_map(Result::err));
        }
        let session = Self(Arc::new(Shared {
            home: home.to_owned(),
            kind,
            running: Mutex::new(Arc::clone(sketch.current_version())),
            sketch: Mutex::new(sketch),
            closed: Mutex::default(),
            protocol: ProtocolState::default(),
            held_pages: HeldPages::default(),
            frames: Frames::default(),
            models,
            view: Mutex::new(Arc::new(view)),
            live: Live::default(),
            input: AudioInput::default(),
            output: AudioOutput::default(),
            preferring: Mutex::default(),
            fl: FlStudio::new(home, if has_window { Role::Window } else { Role::Command }),
            fl_poll: Arc::new(FlPoll::new()),
            fl_player: Arc::default(),
            window: OnceLock::new(),
            scheduler: Scheduler::default(),
            gate: Mutex::new(gate),
        }));
        session.output().state.lock().chosen_device = session.view().preferences.output_device.clone();
        session.with_gate(|_| ());
        session.answer_about_agents();
        session
    }

    pub(crate) fn downgrade(&self) -> WeakSession {
        WeakSession(Arc::downgrade(&self.0))
    }

    /// Registers the session's one window, and starts keeping the view's picture of FL Studio fresh.
    pub fn attach(&self, window: impl Window + 'static) {
        if self.0.window.set(Box::new(window)).is_ok() {
            self.keep_reading_project();
            self.keep_announcing_switches();
        }
    }

    /// Says that somebody is at work, so that the view follows FL Studio closely for a while.
    pub fn note_activity(&self) {
        self.0.fl_poll.note_activity();
    }

    /// Does `work` in the background as a job called `name`, and hands its outcome to `done`.
    pub fn start_job<T>(
        &self,
        name: &'static str,
        scheduling: Scheduling,
        work: impl FnOnce(&Self, &Job) -> Result<T> + Send + 'static,
        done: impl FnOnce(Result<T>) + Send + 'static,
    ) -> Job {
        let job = Job::default();
        let session = self.clone();
        let handle = job.clone();
        self.0
            .scheduler
            .submit(name, scheduling, &job, move || done(handle.run(name, || work(&session, &handle))));
        job
    }

    /// Starts a thread that the session stops and joins.
    pub fn spawn(&self, name: &str, work: impl FnOnce(StopSignal) + Send + 'static) -> Thread {
        self.threads().spawn(name, work).expect("the system has room for a thread")
    }

    /// The same, for callers that can do without their thread if the system refuses it.
    pub fn threads(&self) -> &ThreadGroup {
        self.0.scheduler.threads()
    }

    /// Has `request` answered by the process that owns the link to FL Studio: by `here` if it is this one.
    pub fn ask_owner<Q: Request>(
        &self,
        request: &Q,
        here: impl FnOnce() -> Result<Q::Response>,
        job: &Job,
    ) -> Result<Q::Response> {
        self.fl().relay().ask(
            request,
            |_, _| here(),
            &mut |update| job.report(update.into()),
            job.cancellation(),
        )
    }

    /// Says how this session answers other processes' requests of type `Q` while it owns the link.
    pub fn answer<Q: Request>(&self, answer: fn(&Self, Q, &Job) -> Result<Q::Response>) {
        let session = self.downgrade();
        self.fl().relay().handle(move |_, request, Requester { on_update, cancel }| {
            let closing = || {
                Error::new(
                    ErrorCode::Interrupted,
                    "The humroll that was connected to FL Studio is closing. Try again.",
                )
            };
            let report = move |progress: &Progress| on_update(Update::Progress(progress.clone()));
            answer(&session.upgrade().ok_or_else(closing)?, request, &Job::relayed(Box::new(report), cancel))
        });
    }

    /// Lets other processes' calls end, cancelling those that take long, and gives up the link to FL Studio.
    /// Call it before the process exits.
    pub fn close(&self) {
        self.stop_live();
        self.0.scheduler.stop();
        self.fl().leave(BRIEF_CALLS);
        if self.with_gate(AgentGate::cancel_all) {
            self.fl().leave(TIDYING_UP);
        }
        self.threads().join_within(THREADS_ENDING);
    }

    /// Asks the window to close, as its own button does.
    pub fn close_window(&self) {
        self.show(|view| view.is_closing = true);
    }

    /// The state now.
    pub fn view(&self) -> Arc<View> {
        Arc::clone(&self.0.view.lock())
    }

    /// What the microphone is doing now.
    pub fn listening(&self) -> Listening {
        self.0.input.listening(self.view().preferences.delay, self.0.live.view())
    }

    /// Brings `copy` up to date with the take being recorded.
    pub fn follow_take(&self, copy: &mut LiveTake) {
        self.0.input.follow(copy);
    }

    /// The position that is being heard, while the sketch is played.
    pub fn playhead(&self) -> Option<Beats> {
        self.0.output.playhead()
    }

    /// humroll's own folder.
    pub fn home(&self) -> &Path {
        &self.0.home
    }

    /// Whether its sketch is saved as it changes.
    pub fn saves(&self) -> bool {
        self.0.kind != Kind::Scratch
    }

    /// Whether it is the window's.
    pub fn has_window(&self) -> bool {
        self.0.kind == Kind::Window
    }

    /// The sketch as it runs now. This never waits for a change.
    pub fn current_version(&self) -> Arc<Version> {
        Arc::clone(&self.0.running.lock())
    }

    /// What the line protocol remembers between calls.
    pub fn protocol_state(&self) -> &ProtocolState {
        &self.0.protocol
    }

    /// The later pages of agents' long results.
    pub fn held_pages(&self) -> &HeldPages {
        &self.0.held_pages
    }

    /// Basic Pitch and its runtime.
    pub fn models(&self) -> &Models {
        &self.0.models
    }

    /// The microphone, and the take being recorded.
    pub fn input(&self) -> &AudioInput {
        &self.0.input
    }

    /// The microphone that the preferences name.
    pub fn microphone(&self) -> Result<Arc<Microphone>> {
        let opened = self.0.input.open(self.chosen_input(), self.0.live.buffering());
        opened.iter().filter(|_| self.has_window()).for_each(|microphone| microphone.follow_pitch());
        self.show(|_| ());
        opened
    }

    fn chosen_input(&self) -> Choice {
        let preferences = &self.view().preferences;
        (preferences.input_device.clone(), preferences.input_channel)
    }

    /// Closes the microphone, unless the meter or Live needs it.
    pub fn close_idle_microphone(&self) {
        if !self.view().preferences.meter && !self.0.live.is_on() {
            self.0.input.close();
            self.show(|_| ());
        }
    }

    /// For a command: uses the microphone and the output that have been chosen in the window, if any.
    pub fn use_the_windows_devices(&self) {
        let saved = Preferences::saved_or_default(self.home());
        self.show(|View { preferences, .. }| {
            preferences.input_device = saved.input_device;
            preferences.input_channel = saved.input_channel;
            preferences.output_device = saved.output_device;
        });
    }

    /// Changes the preferences. The change holds even if it cannot be saved.
    pub fn prefer(&self, change: impl FnOnce(&mut Preferences)) -> Result<()> {
        let _one_at_a_time = self.0.preferring.lock();
        self.show(|view| change(&mut view.preferences));
        self.close_idle_microphone();
        let saved = if self.has_window() { self.view().preferences.save(self.home()) } else { Ok(()) };
        saved.and(self.follow_output_preference())
    }

    /// The speaker.
    pub fn output(&self) -> &AudioOutput {
        &self.0.output
    }

    /// FL Studio.
    pub fn fl(&self) -> &FlStudio {
        &self.0.fl
    }

    /// Lends the sketch, then shows whatever became of it.
    pub fn with_sketch<T, E: Into<Error>>(&self, act: impl FnOnce(&mut Sketch) -> Result<T, E>) -> Result<T> {
        let mut sketch = self.0.sketch.lock();
        let outcome = act(&mut sketch);
        sketch.use_kernels_in(self.home());
        let running = sketch.current_version();
        let lanes = sketch.lanes();
        *self.0.running.lock() = Arc::clone(running);
        self.show(|view| {
            let is_another = view.folder.as_deref() != sketch.folder();
            view.withdraw_proposals(|proposal| {
                is_another || lanes.iter().all(|lane| lane.id != proposal.lane)
            });
            view.folder = sketch.folder().map(Path::to_owned);
            view.song = running.song();
            view.lanes = lanes;
            view.can_undo = sketch.can_undo();
            view.can_redo = sketch.can_redo();
            view.steps_on_offer = running.steps_on_offer().cloned().collect();
            view.is_paused = running.is_paused();
            view.pinned = running.pinned().cloned().collect();
        });
        outcome.map_err(Into::into)
    }

    /// Lends the sketch for a new take. Only now does a new sketch get its folder, so that a window which
    /// is opened and closed again leaves nothing behind.
    pub fn with_saved_sketch<T>(&self, act: impl FnOnce(&mut Sketch) -> Result<T>) -> Result<T> {
        self.with_sketch(|sketch| {
            if self.saves() {
                self.give_folder(sketch)?;
            }
            act(sketch)
        })
    }

    /// Gives a sketch that has no folder one in humroll's own.
    pub fn give_folder(&self, sketch: &mut Sketch) -> Result<(), SketchError> {
        if sketch.folder().is_some() {
            Ok(())
        } else {
            sketch.move_into(&home::new_sketch_folder(self.home())?)
        }
    }

    /// Lends the gate, then shows whatever became of it.
    pub(crate) fn with_gate<T>(&self, act: impl FnOnce(&mut AgentGate) -> T) -> T {
        let mut gate = self.0.gate.lock();
        let outcome = act(&mut gate);
        let agents = gate.shown();
        if self.view().agents != agents {
            Arc::make_mut(&mut self.0.view.lock()).agents = agents;
            self.wake_window();
        }
        outcome
    }

    /// Changes the view, and has the window and the playback follow.
    pub fn show(&self, change: impl FnOnce(&mut View)) {
        change(Arc::make_mut(&mut self.0.view.lock()));
        self.refresh_playback();
        self.wake_window();
    }

    pub(crate) fn wake_window(&self) {
        if let Some(window) = self.0.window.get() {
            window.view_changed();
        }
    }
}
