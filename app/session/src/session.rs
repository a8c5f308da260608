//! The session: one sketch, microphone, speaker and link to FL Studio, and the running of operations on them.

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, Weak, mpsc},
    thread,
    time::Duration,
};

use humroll_audio::{LiveTake, Microphone};
use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{FlStudio, Role};
use humroll_score::Beats;
use humroll_sketch::{Models, Sketch, SketchError, Version};
use parking_lot::Mutex;
use serde_json::Value;

use crate::{
    Definition, Endpoint, Job, Listening, Operation, Pace, Preferences, View, Window, agents::Gate,
    fl_poll::FlPoll, frames::Frames, home, input::Input, operations::Creation, output::Output,
};

const BRIEF_CALLS: Duration = Duration::from_millis(1500);
const TIDYING_UP: Duration = Duration::from_secs(15);

type Task = Box<dyn FnOnce() + Send>;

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
    creation: Creation,
    frames: Frames,
    view: Mutex<Arc<View>>,
    input: Input,
    output: Output,
    /// Held while the preferences are changed and saved.
    preferring: Mutex<()>,
    fl: FlStudio,
    fl_poll: Arc<FlPoll>,
    gate: Mutex<Gate>,
    window: OnceLock<Box<dyn Window>>,
    queue: OnceLock<mpsc::Sender<Task>>,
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
        let (models, mut view, has_window) = (Models::usual(home), View::default(), kind == Kind::Window);
        home::clear_leftovers(home);
        let sketch = Sketch::in_memory(&models);
        let mut gate = Gate::new(home);
        if has_window {
            let loaded = [Preferences::load(home).map(|saved| view.preferences = saved), gate.load()];
            view.settings_faults.extend(loaded.into_iter().filter_map(Result::err));
        }
        let session = Self(Arc::new(Shared {
            home: home.to_owned(),
            kind,
            running: Mutex::new(Arc::clone(sketch.running())),
            sketch: Mutex::new(sketch),
            creation: Creation::default(),
            frames: Frames::default(),
            models,
            view: Mutex::new(Arc::new(view)),
            input: Input::default(),
            output: Output::default(),
            preferring: Mutex::default(),
            fl: FlStudio::new(home, if has_window { Role::Window } else { Role::Command }),
            fl_poll: Arc::new(FlPoll::new()),
            window: OnceLock::new(),
            queue: OnceLock::new(),
            gate: Mutex::new(gate),
        }));
        session.with_gate(|_| ());
        session.fl().accept_errands(session.downgrade());
        session
    }

    pub(crate) fn downgrade(&self) -> WeakSession {
        WeakSession(Arc::downgrade(&self.0))
    }

    /// Registers the session's one window, and starts keeping the view's picture of FL Studio fresh.
    pub fn attach(&self, window: impl Window + 'static) {
        if self.0.window.set(Box::new(window)).is_ok() {
            self.0.fl_poll.start(self);
            self.keep_announcing_switches();
        }
    }

    /// Says that somebody is at work, so that the view follows FL Studio closely for a while.
    pub fn note_activity(&self) {
        self.0.fl_poll.note_activity();
    }

    /// Runs an operation on this thread. If it panics, it alone fails.
    pub fn call<O: Operation>(&self, operation: O, job: &Job) -> Result<O::Output, Error> {
        Self::contained(O::NAME, job, || operation.run(self, job))
    }

    pub(crate) fn contained<T>(name: &str, job: &Job, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if job.is_cancelled() {
            return Err(Error::new(ErrorCode::Cancelled, "Cancelled before it started."));
        }
        let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
            let message =
                format!("{name} hit a fault in humroll. Your sketch is as it was; please report this.");
            Err(Error::new(ErrorCode::Internal, message))
        });
        outcome.inspect_err(|error| log_failure(name, error))
    }

    /// Runs the operation called `name` on this thread.
    pub fn call_by_name(&self, name: &str, arguments: Value, job: &Job) -> Result<Value, Error> {
        Definition::find(name)?.call(self, arguments, job)
    }

    /// Runs an operation in the background, and hands its outcome to `done`.
    ///
    /// Operations start in the order submitted. A quick one ends before the next starts.
    pub fn submit<O: Operation>(
        &self,
        operation: O,
        done: impl FnOnce(Result<O::Output, Error>) + Send + 'static,
    ) -> Job {
        let job = Job::default();
        let (session, handle) = (self.clone(), job.clone());
        let pace = operation.pace();
        let run = move || done(session.call(operation, &handle));
        let task: Task = match pace {
            Pace::Quick => Box::new(run),
            Pace::Long => Box::new(|| drop(thread::spawn(run))),
        };
        let queue = self.0.queue.get_or_init(|| {
            let (queue, tasks) = mpsc::channel::<Task>();
            thread::spawn(move || tasks.into_iter().for_each(|task| task()));
            queue
        });
        queue.send(task).expect("the queue's thread lives as long as the session");
        job
    }

    /// Lets other processes' calls end, cancelling those that take long, and gives up the link to FL Studio.
    /// Call it before the process exits.
    pub fn close(&self) {
        self.fl().leave(BRIEF_CALLS);
        if self.with_gate(Gate::cancel_all) {
            self.fl().leave(TIDYING_UP);
        }
    }

    /// Asks the window to close, as its own button does.
    pub fn close_window(&self) {
        self.show(|view| view.is_closing = true);
    }

    /// Lets agents in unless the producer has ever switched them off, as a command line that opens a door asks.
    pub fn expect_agents(&self) {
        self.with_gate(Gate::expect_agents);
    }

    /// Tells the window where agents are served over HTTP, or why they are not.
    pub fn set_endpoint(&self, endpoint: Option<Result<Endpoint, String>>) {
        self.with_gate(|gate| gate.set_endpoint(endpoint));
    }

    /// The state now.
    pub fn view(&self) -> Arc<View> {
        Arc::clone(&self.0.view.lock())
    }

    /// What the microphone is doing now.
    pub fn listening(&self) -> Listening {
        self.0.input.listening(self.view().preferences.delay)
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

    pub(crate) fn saves(&self) -> bool {
        self.0.kind != Kind::Scratch
    }

    pub(crate) fn has_window(&self) -> bool {
        self.0.kind == Kind::Window
    }

    /// The sketch as it runs now. This never waits for a change.
    pub(crate) fn running(&self) -> Arc<Version> {
        Arc::clone(&self.0.running.lock())
    }

    pub(crate) fn creation(&self) -> &Creation {
        &self.0.creation
    }

    pub(crate) fn frames(&self) -> &Frames {
        &self.0.frames
    }

    pub(crate) fn models(&self) -> &Models {
        &self.0.models
    }

    pub(crate) fn input(&self) -> &Input {
        &self.0.input
    }

    /// The microphone that the preferences name.
    pub(crate) fn microphone(&self) -> Result<Arc<Microphone>> {
        let Preferences { input_device, input_channel, .. } = self.view().preferences.clone();
        let opened = self.0.input.open((input_device, input_channel));
        self.show(|_| ());
        opened
    }

    /// Closes the microphone, unless the meter needs it.
    pub(crate) fn rest_microphone(&self) {
        if !self.view().preferences.meter {
            self.0.input.close();
            self.show(|_| ());
        }
    }

    /// The change holds even if it cannot be saved.
    pub(crate) fn prefer(&self, change: impl FnOnce(&mut Preferences)) -> Result<()> {
        let _one_at_a_time = self.0.preferring.lock();
        self.show(|view| change(&mut view.preferences));
        self.rest_microphone();
        if self.has_window() { self.view().preferences.save(self.home()) } else { Ok(()) }
    }

    pub(crate) fn output(&self) -> &Output {
        &self.0.output
    }

    pub(crate) fn fl(&self) -> &FlStudio {
        &self.0.fl
    }

    /// Lends the sketch, then shows whatever became of it.
    pub(crate) fn with_sketch<T, E: Into<Error>>(
        &self,
        act: impl FnOnce(&mut Sketch) -> Result<T, E>,
    ) -> Result<T> {
        let mut sketch = self.0.sketch.lock();
        let outcome = act(&mut sketch);
        let (running, lanes) = (sketch.running(), sketch.lanes());
        *self.0.running.lock() = Arc::clone(running);
        self.show(|view| {
            let is_another = view.folder.as_deref() != sketch.folder();
            view.withdraw_proposals(|proposal| {
                is_another || lanes.iter().all(|lane| lane.id != proposal.lane)
            });
            view.folder = sketch.folder().map(Path::to_owned);
            (view.lanes, view.can_undo, view.can_redo) = (lanes, sketch.can_undo(), sketch.can_redo());
            view.steps_on_offer = running.steps_on_offer().cloned().collect();
            (view.is_paused, view.pinned) = (running.is_paused(), running.pinned().cloned().collect());
        });
        outcome.map_err(Into::into)
    }

    /// Lends the sketch for a new take. Only now does a new sketch get its folder, so that a window which
    /// is opened and closed again leaves nothing behind.
    pub(crate) fn with_saved_sketch<T>(&self, act: impl FnOnce(&mut Sketch) -> Result<T>) -> Result<T> {
        self.with_sketch(|sketch| {
            if self.saves() {
                self.give_folder(sketch)?;
            }
            act(sketch)
        })
    }

    pub(crate) fn give_folder(&self, sketch: &mut Sketch) -> Result<(), SketchError> {
        if sketch.folder().is_some() {
            Ok(())
        } else {
            sketch.move_into(&home::new_sketch_folder(self.home())?)
        }
    }

    /// Lends the gate, then shows whatever became of it.
    pub(crate) fn with_gate<T>(&self, act: impl FnOnce(&mut Gate) -> T) -> T {
        let mut gate = self.0.gate.lock();
        let outcome = act(&mut gate);
        let agents = gate.shown();
        if self.view().agents != agents {
            Arc::make_mut(&mut self.0.view.lock()).agents = agents;
            self.wake_window();
        }
        outcome
    }

    pub(crate) fn show(&self, change: impl FnOnce(&mut View)) {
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

/// What is polled fails the same way again and again, and that is logged once.
fn log_failure(operation: &str, error: &Error) {
    static LAST: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());
    if LAST.lock().insert(operation.to_owned(), error.message.clone()).as_ref() != Some(&error.message) {
        log::warn!("{operation}: {}: {error}", error.code);
    }
}
