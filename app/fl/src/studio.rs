//! The handle through which the rest of humroll reaches FL.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use humroll_error::Result;
use humroll_link::{
    FlFolder, Setup,
    install::{self, Installed, Uninstalled},
};
use humroll_relay::{Lease, Relay, Role};
use humroll_score::{ChannelIndex, Meter, PatternNumber};
use humroll_threads::ThreadGroup;

use crate::{
    Check, Delivery, Playhead, Project, Pulled, RollCount, Sent, Source, Stage, SyncStatus, TakenBack,
    change_detector::ChangeDetector,
    doctor, handoff,
    live::{self, LiveOutput, Purpose, Routing},
    notes::Ledger,
    owner::LinkService,
    progress::{Progress, Update},
    requests::{
        self, CountReplaced, ExamineLink, FlRequest, Pull, ReadFingerprint, ReadMeter, ReadPlayhead,
        ReadProject, SendNotes, StopPlayback, TakeBack,
    },
    transaction::Transaction,
};

/// FL Studio, whether this process owns the link to it or relays to the one that does.
#[derive(Clone)]
pub struct FlStudio {
    relay: Relay<LinkService>,
    /// A thread for each live output, which watches the link.
    live_checkers: Arc<ThreadGroup>,
}

impl FlStudio {
    /// Connects on first use. `home` is humroll's own folder, where the user's choices are kept.
    ///
    /// `HUMROLL_FL_DIR` overrides FL's user data folder, and `HUMROLL_FL_SIM` leads to a simulated FL.
    pub fn new(home: &Path, role: Role) -> Self {
        Self::with(Setup::from_environment(home), role)
    }

    pub(crate) fn with(setup: Setup, role: Role) -> Self {
        let relay = Relay::new(LinkService(setup), role);
        requests::handle_all(&relay);
        live::handle_requests(&relay);
        Self { relay, live_checkers: Arc::default() }
    }

    /// The relay, for other requests that the link's owner is to answer.
    pub fn relay(&self) -> &Relay<LinkService> {
        &self.relay
    }

    fn setup(&self) -> &Setup {
        &self.relay.service().0
    }

    fn ask<Q: FlRequest>(
        &self,
        request: Q,
        on_update: &mut dyn FnMut(Update),
        cancel: &AtomicBool,
    ) -> Result<Q::Response> {
        let here = |lease: &Lease<LinkService>, on_update: &mut dyn FnMut(Update)| {
            request.run(&mut Transaction::new(lease.resource()?, on_update, cancel))
        };
        self.relay.ask(&request, here, on_update, cancel)
    }

    /// For a request that is too brief to report on or to cancel.
    fn ask_briefly<Q: FlRequest>(&self, request: Q) -> Result<Q::Response> {
        self.ask(request, &mut |_| (), &AtomicBool::new(false))
    }

    /// Runs `work` as one transaction. This process must own the link, as it does while it answers a request.
    pub fn transaction<T>(
        &self,
        on_progress: &mut dyn FnMut(Progress),
        cancel: &AtomicBool,
        work: impl FnOnce(&mut Transaction<'_>) -> Result<T>,
    ) -> Result<T> {
        let lease = self.relay.lease()?;
        work(&mut Transaction::new(lease.resource()?, &mut |update| on_progress(update.into()), cancel))
    }

    /// Reads the open project, and changes nothing. It fails at once if FL is not running.
    pub fn project(&self) -> Result<Project> {
        self.ask_briefly(ReadProject {})
    }

    /// Puts a lane's notes in a piano roll, or its hits in their channels, in place of those that it sent before.
    ///
    /// Setting `cancel` disarms the job; if it has run by then, the result says so.
    pub fn send(
        &self,
        delivery: &Delivery,
        on_stage: &mut dyn FnMut(Stage),
        cancel: &AtomicBool,
    ) -> Result<Sent> {
        handoff::validate(&delivery.notes)?;
        let on_update = &mut |update| {
            if let Update::Stage(stage) = update {
                on_stage(stage);
            }
        };
        self.ask(SendNotes { delivery: delivery.clone() }, on_update, cancel)
    }

    /// Counts the notes that `delivery` would remove, and changes nothing.
    pub fn count_replaced(
        &self,
        delivery: &Delivery,
        on_progress: &mut dyn FnMut(Progress),
        cancel: &AtomicBool,
    ) -> Result<RollCount> {
        handoff::validate(&delivery.notes)?;
        let request = CountReplaced { delivery: delivery.clone() };
        self.ask(request, &mut |update| on_progress(update.into()), cancel)
    }

    /// Undoes the latest send of `lane`, or of any. With `force`, the open project is taken to be the send's.
    pub fn take_back(
        &self,
        lane: Option<Source>,
        force: bool,
        on_progress: &mut dyn FnMut(Progress),
        cancel: &AtomicBool,
    ) -> Result<TakenBack> {
        self.ask(TakeBack { lane, force }, &mut |update| on_progress(update.into()), cancel)
    }

    /// How `delivery` compares with what its lane last sent. This reads humroll's records, and not FL.
    pub fn sync_status(&self, project: &Project, delivery: &Delivery) -> SyncStatus {
        handoff::sync_status(&Ledger::in_home(&self.setup().home), project, delivery)
    }

    /// The project's time signature, and never a guess. That can take a run of the piano-roll script.
    pub fn meter(&self, on_progress: &mut dyn FnMut(Progress), cancel: &AtomicBool) -> Result<Meter> {
        self.ask(ReadMeter {}, &mut |update| on_progress(update.into()), cancel)
    }

    /// Reads a piano roll. Without a channel or a pattern, FL's current one is meant.
    pub fn pull(
        &self,
        channel: Option<ChannelIndex>,
        pattern: Option<PatternNumber>,
        on_progress: &mut dyn FnMut(Progress),
        cancel: &AtomicBool,
    ) -> Result<Pulled> {
        self.ask(Pull { channel, pattern }, &mut |update| on_progress(update.into()), cancel)
    }

    /// Times FL's playback. With `start`, FL is set playing first.
    pub fn playhead(&self, start: bool) -> Result<Playhead> {
        self.ask_briefly(ReadPlayhead { start })
    }

    /// Stops FL's playback.
    pub fn stop_playing(&self) -> Result<()> {
        self.ask_briefly(StopPlayback {})
    }

    /// Plays a performance on FL's channels. It fails unless this version of the controller script answers.
    pub fn live_output(&self, routing: Routing) -> Result<LiveOutput> {
        live::open_in_fl(&self.relay, &self.live_checkers, routing, Purpose::Performance)
    }

    /// The same for notes that are only to be heard. It is in trouble for as long as FL is armed to record.
    pub fn preview_output(&self, routing: Routing) -> Result<LiveOutput> {
        live::open_in_fl(&self.relay, &self.live_checkers, routing, Purpose::Preview)
    }

    /// Gives the link up, if the transactions under way end within `timeout`.
    pub fn leave(&self, timeout: Duration) {
        self.relay.release(timeout);
    }

    /// Detects changes to the project, for the process that owns the link.
    pub fn change_detector(&self) -> ChangeDetector {
        // An end of its own, which never takes the link, and gets answers even during a handover.
        let relay = Relay::new(LinkService(self.setup().clone()), Role::Command);
        ChangeDetector::new(move |extent| relay.ask_other(&ReadFingerprint { extent }).flatten())
    }

    /// Tests each stage from FL's folder to its hotkey, up to the first that the rest depend on.
    pub fn doctor(&self) -> Vec<Check> {
        doctor::examine(self.setup(), || self.ask_briefly(ExamineLink {}))
    }

    /// Installs or updates both scripts. A `folder` is FL's user data folder, and is remembered.
    pub fn install(&self, folder: Option<&Path>) -> Result<Installed> {
        let installed = install::install(&self.named_or_usual(folder)?)?;
        if folder.is_some() {
            self.setup().choose(|choices| choices.folder = Some(installed.folder.clone()))?;
        }
        Ok(installed)
    }

    /// Removes both scripts and their working files.
    pub fn uninstall(&self, folder: Option<&Path>) -> Result<Uninstalled> {
        install::uninstall(&self.named_or_usual(folder)?)
    }

    fn named_or_usual(&self, folder: Option<&Path>) -> Result<FlFolder> {
        folder.map_or_else(|| self.setup().folder(), FlFolder::at)
    }

    /// FL's user data folder: the one in `HUMROLL_FL_DIR`, the chosen one, or the discovered one.
    pub fn folder(&self) -> Result<PathBuf> {
        Ok(self.setup().folder()?.path().to_owned())
    }

    /// Remembers the loopback MIDI port that reaches FL. The name `humroll` restores the default.
    pub fn choose_port(&self, name: &str) -> Result<()> {
        self.setup().choose(|choices| choices.port = Some(name.to_owned()))
    }
}
