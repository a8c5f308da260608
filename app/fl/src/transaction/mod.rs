//! The transaction: reading, verified writes, and saving what they overwrite.

mod automation;
mod baseline;
mod change;
mod presets;
mod undo_history;

use std::{
    ops::Range,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{
    ApiCall, Connection, FlFolder, Hello, MAX_BATCH_STEPS, MAX_REPEATS, Timeout, errors, unix_time,
};
use humroll_score::{Meter, PatternNumber};
use parking_lot::MutexGuard;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    checkpoints::{CheckpointSummary, OpenCheckpoint, Saved},
    control::{Control, ControlValue},
    owner::LinkResources,
    progress::{Progress, Stage, Update},
    roll_script::JobFile,
};

pub use automation::Point;
pub use baseline::{Baseline, Verification};
pub use change::Change;
pub(crate) use change::PARAMETER_LAG;

/// A read is safe to repeat after the script has been reloaded.
const READ_ATTEMPTS: usize = 4;
/// How long FL gets to show a write.
pub(crate) const SETTLING_TIME: Duration = Duration::from_millis(150);
const READ_BACK_INTERVAL: Duration = Duration::from_millis(30);
/// A table reads several columns in one batch, so it takes fewer rows than a single call can.
const TABLE_ROWS_PER_BATCH: i64 = MAX_REPEATS / 4;
const POLL: Duration = Duration::from_millis(10);

/// One call's access to FL. Its writes share a checkpoint, and its warnings are gathered.
pub struct Transaction<'a> {
    pub(crate) resources: &'a LinkResources,
    on_update: &'a mut dyn FnMut(Update),
    cancel: &'a AtomicBool,
    /// Set while it reads a write back or cleans up, which a cancel must not cut short.
    pub(crate) is_uncancellable: bool,
    pub(crate) user_timeout: Duration,
    /// Whether a write to a piano roll that changed nothing is an error: for agents, and among several parts.
    pub(crate) must_apply: bool,
    /// Whether the caller may only read, in a tool that would otherwise start playback.
    pub is_read_only: bool,
    /// Whether other writers have to wait for the end, even while automation is recorded.
    keeps_write_lock: bool,
    /// Playback as this transaction found it.
    pub(crate) playback_before: Vec<(Control, ControlValue)>,
    connection: Option<Connection<'a>>,
    /// Why there is no link, so that nobody waits for that answer twice.
    no_link: Option<Error>,
    write_lock: Option<MutexGuard<'a, ()>>,
    name: String,
    checkpoint: Option<OpenCheckpoint>,
    warnings: Vec<String>,
}

impl<'a> Transaction<'a> {
    /// MCP clients give up on a call after a minute, and the agent should hear why before that.
    pub(crate) const AGENTS_USER_TIMEOUT: Duration = Duration::from_secs(50);

    pub(crate) fn new(
        resources: &'a LinkResources,
        on_update: &'a mut dyn FnMut(Update),
        cancel: &'a AtomicBool,
    ) -> Self {
        Self {
            resources,
            on_update,
            cancel,
            is_uncancellable: false,
            user_timeout: Duration::MAX,
            must_apply: false,
            is_read_only: false,
            keeps_write_lock: false,
            playback_before: Vec::new(),
            connection: None,
            no_link: None,
            write_lock: None,
            name: String::new(),
            checkpoint: None,
            warnings: Vec::new(),
        }
    }

    /// Names the checkpoint that the following writes will share.
    pub fn begin(&mut self, name: &str) {
        self.end_checkpoint();
        name.clone_into(&mut self.name);
    }

    /// Begins an agent's call, which waits for the user only so long, and fails if a write changes nothing.
    pub fn begin_for_agent(&mut self, name: &str) {
        self.begin(name);
        self.must_apply = true;
        self.user_timeout = Self::AGENTS_USER_TIMEOUT;
    }

    /// Ends the checkpoint of the writes so far, and gives its number.
    pub fn end_checkpoint(&mut self) -> Option<u64> {
        let mut open = self.checkpoint.take()?;
        // Without this last record, the producer is taken to have edited the project since.
        if let Ok(Some(record)) = self.undo_history_record() {
            open.append([record]).ok();
        }
        Some(open.id)
    }

    /// FL's user data folder.
    pub fn folder(&self) -> &FlFolder {
        &self.resources.folder
    }

    /// Whether a window is waiting to take the link over, so that nothing should idle on it.
    pub fn is_link_wanted(&self) -> bool {
        self.resources.is_wanted.load(Ordering::Relaxed)
    }

    /// Greets the script afresh. FL takes seconds to notice a new port, so that is reopened only if it is silent.
    pub fn reconnect(&mut self) -> Result<()> {
        if self.greet(Timeout::Brief).is_err() {
            self.resources.link.close_port();
            self.greet(Timeout::UntilAttached)?;
        }
        Ok(())
    }

    pub(crate) fn greet(&mut self, timeout: Timeout) -> Result<Hello> {
        let never = AtomicBool::new(false);
        let connection =
            self.resources.link.greet(timeout, if self.is_uncancellable { &never } else { self.cancel });
        self.no_link = connection.as_ref().err().filter(|error| errors::means_no_link(error)).cloned();
        let hello = self.connection.insert(connection?).hello.clone();
        self.end_abandoned_recording();
        Ok(hello)
    }

    /// What the script says of itself and of FL. It is greeted the first time.
    pub fn hello(&mut self) -> Result<Hello> {
        match (&self.connection, &self.no_link) {
            (Some(connection), _) => Ok(connection.hello.clone()),
            (None, Some(why)) => Err(why.clone()),
            (None, None) => self.greet(Timeout::UntilAttached),
        }
    }

    /// After a reload, the project is taken to be the same one. After a silence, the script can tell.
    pub(crate) fn run<T: DeserializeOwned>(&mut self, calls: &[ApiCall]) -> Result<T> {
        let before = self.hello()?;
        let outcome = self.connection.as_ref().expect("there was a hello").run(calls);
        if outcome.as_ref().is_err_and(|error| error.code == ErrorCode::LinkLost) {
            let connection = self.resources.link.greet(Timeout::Brief, &AtomicBool::new(false));
            match connection {
                Ok(now) if now.hello.epoch == before.epoch && now.hello.project != before.project => {
                    return Err(errors::project_changed());
                }
                Ok(now) => self.connection = Some(now),
                Err(silence) => {
                    return Err(Error { code: silence.code, ..outcome.err().expect("it failed") });
                }
            }
        }
        outcome
    }

    /// The results of `calls`, as a tuple or a list.
    pub fn read<T: DeserializeOwned>(&mut self, calls: &[ApiCall]) -> Result<T> {
        for _ in 1..READ_ATTEMPTS {
            match self.run(calls) {
                Err(error) if error.code == ErrorCode::LinkLost => {}
                outcome => return outcome,
            }
        }
        self.run(calls)
    }

    /// The result of `step`.
    pub fn read_one<T: DeserializeOwned>(&mut self, call: ApiCall) -> Result<T> {
        self.read(&[call]).map(|(value,)| value)
    }

    /// The results of any number of calls.
    pub fn read_all<T: DeserializeOwned>(&mut self, calls: &[ApiCall]) -> Result<Vec<T>> {
        let mut values = Vec::new();
        for batch in calls.chunks(MAX_BATCH_STEPS) {
            values.extend(self.read::<Vec<T>>(batch)?);
        }
        Ok(values)
    }

    /// One `T` for each of `indices`, whose fields are the index and then the results of `columns`.
    pub fn read_table<T: DeserializeOwned>(
        &mut self,
        columns: &[ApiCall],
        indices: Range<i64>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        for first in indices.clone().step_by(TABLE_ROWS_PER_BATCH as usize) {
            self.check_cancel()?;
            let some = first..indices.end.min(first + TABLE_ROWS_PER_BATCH);
            let calls: Vec<ApiCall> =
                columns.iter().map(|column| column.clone().over(some.clone())).collect();
            let mut columns: Vec<_> =
                self.read_all::<Vec<Value>>(&calls)?.into_iter().map(Vec::into_iter).collect();
            for index in some {
                let row = [index.into()].into_iter().chain(columns.iter_mut().flat_map(Iterator::next));
                rows.push(serde_json::from_value(row.collect()).map_err(errors::unexpected)?);
            }
        }
        Ok(rows)
    }

    /// The one row of [`Self::read_table`] at `index`.
    pub fn read_row<T: DeserializeOwned>(&mut self, columns: &[ApiCall], index: i64) -> Result<T> {
        let index = index.min(i64::MAX - MAX_REPEATS);
        Ok(self.read_table(columns, index..index + 1)?.remove(0))
    }

    /// The result of `step` for each of `indices`.
    pub fn read_each<T: DeserializeOwned>(&mut self, call: ApiCall, indices: Range<i64>) -> Result<Vec<T>> {
        let mut values = Vec::new();
        for first in indices.clone().step_by(MAX_REPEATS as usize) {
            self.check_cancel()?;
            values.extend(
                self.read_one::<Vec<T>>(call.clone().over(first..indices.end.min(first + MAX_REPEATS)))?,
            );
        }
        Ok(values)
    }

    /// Makes a call for its effect, once. With the code `link_lost`, it is unknown whether it ran.
    pub fn execute(&mut self, call: ApiCall) -> Result<()> {
        self.execute_all(&[call])
    }

    pub(crate) fn execute_all(&mut self, calls: &[ApiCall]) -> Result<()> {
        calls.chunks(MAX_BATCH_STEPS).try_for_each(|batch| self.run::<Vec<Value>>(batch).map(drop))
    }

    /// Polls, in callbacks later than the write, until it sees what `is_wanted` or the settling time is over.
    pub fn read_back<T>(
        &mut self,
        look: impl FnMut(&mut Self) -> Result<T>,
        is_wanted: impl Fn(&T) -> bool,
    ) -> Result<T> {
        self.read_back_within(SETTLING_TIME, look, is_wanted)
    }

    pub(crate) fn read_back_within<T>(
        &mut self,
        time: Duration,
        mut look: impl FnMut(&mut Self) -> Result<T>,
        is_wanted: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let started = Instant::now();
        loop {
            let is_last = started.elapsed() > time;
            let seen = self.uncancellable(&mut look)?;
            if is_last || is_wanted(&seen) {
                return Ok(seen);
            }
            thread::sleep(READ_BACK_INTERVAL);
        }
    }

    /// Runs `work` to its end, even if the transaction has been cancelled.
    pub(crate) fn uncancellable<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_uncancellable = std::mem::replace(&mut self.is_uncancellable, true);
        let outcome = work(self);
        self.is_uncancellable = was_uncancellable;
        outcome
    }

    /// Waits for other writers, and keeps them waiting until the transaction ends.
    pub fn lock_writes(&mut self) -> Result<()> {
        self.write_lock = self.write_lock.take().or_else(|| self.resources.write_lock.try_lock());
        if self.write_lock.is_none() {
            self.report(Stage::Queued);
        }
        while self.write_lock.is_none() {
            self.check_cancel()?;
            self.write_lock = self.resources.write_lock.try_lock_for(POLL);
        }
        Ok(())
    }

    /// The same, and they wait even while automation is recorded.
    pub fn lock_writes_until_end(&mut self) -> Result<()> {
        self.keeps_write_lock = true;
        self.lock_writes()
    }

    /// Lets other writers go ahead during a long wait, unless they have to wait for the end.
    pub(crate) fn unlock_writes(&mut self) {
        self.write_lock.take_if(|_| !self.keeps_write_lock);
    }

    /// Puts `saved` on disk, in this transaction's checkpoint.
    pub(crate) fn save(&mut self, saved: impl IntoIterator<Item = Saved>) -> Result<()> {
        if let Some(open) = &mut self.checkpoint {
            return open.append(saved);
        }
        let first = self.undo_history_record()?;
        let load = self.hello()?.project_load_id();
        let open = self.resources.checkpoints.start(&self.name, load)?;
        self.checkpoint.insert(open).append(first.into_iter().chain(saved))
    }

    /// Starts this transaction's checkpoint, if no write has.
    pub fn open_checkpoint(&mut self) -> Result<()> {
        self.save([])
    }

    /// Saves what `controls` hold, before a call that changes them without [`Self::set`].
    pub fn save_values(&mut self, controls: impl IntoIterator<Item = (Control, ControlValue)>) -> Result<()> {
        self.save(controls.into_iter().map(|(control, value)| Saved::Control { control, value }))
    }

    /// Notes in the checkpoint that `what` is about to change, and that no script can take that back.
    pub fn save_irreversible(&mut self, what: impl Into<String>) -> Result<()> {
        self.save([Saved::lost(what)])
    }

    /// Notes that the patterns from `first` on have moved, so that older records of them are not used.
    pub fn save_renumbering(&mut self, first: PatternNumber) -> Result<()> {
        self.save([Saved::Renumbered { from: first }])?;
        self.resources.ledger.forget_patterns(&self.hello()?.project_load_id(), first)
    }

    /// The latest checkpoints of any transaction, newest first.
    pub fn list_checkpoints(&self, limit: usize) -> Vec<CheckpointSummary> {
        let all = &self.resources.checkpoints;
        all.ids().into_iter().filter_map(|id| all.summary(id)).take(limit).collect()
    }

    /// The number of this transaction's checkpoint, once it has one.
    pub fn checkpoint(&self) -> Option<u64> {
        self.checkpoint.as_ref().map(|open| open.id)
    }

    /// The time signature that the piano-roll script saw, if it has run since FL started.
    pub(crate) fn last_seen_meter(&mut self) -> Result<Option<Meter>> {
        let hello = self.hello()?;
        if !hello.has_files {
            return Ok(None);
        }
        // The controller script was loaded no earlier than FL started, and asking the system takes time.
        let job_file = JobFile::of(&self.resources.folder);
        let since_fl_started = || job_file.last_run_since(unix_time(self.resources.setup.host.fl_started()?));
        Ok(job_file
            .last_run_since(hello.loaded as u64)
            .or_else(|| job_file.has_receipt().then(since_fl_started)?))
    }

    /// Until the script has left a receipt in this FL, the hotkey is dead, or runs somebody else's script.
    pub fn hotkey_is_armed(&mut self) -> Result<bool> {
        Ok(self.last_seen_meter()?.is_some())
    }

    /// Whether the piano-roll script can be run without the user.
    pub(crate) fn can_press_hotkey(&mut self) -> Result<bool> {
        Ok(self.hotkey_is_armed()? && self.resources.setup.host.keyboard().is_ok())
    }

    pub(crate) fn report_stage(&mut self, stage: Stage) -> Result<()> {
        self.report(stage);
        self.check_cancel()
    }

    pub(crate) fn report(&mut self, stage: Stage) {
        (self.on_update)(Update::Stage(stage));
    }

    /// Tells the caller how far the work has come.
    pub fn progress(&mut self, progress: Progress) {
        (self.on_update)(Update::Progress(progress));
    }

    /// Whether the caller has cancelled the work.
    pub fn is_cancelled(&self) -> bool {
        !self.is_uncancellable && self.cancel.load(Ordering::Relaxed)
    }

    /// Fails if so.
    pub fn check_cancel(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// Sleeps, unless the work is cancelled.
    pub fn wait(&self, time: Duration) -> Result<()> {
        let end = Instant::now() + time;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            self.check_cancel()?;
            thread::sleep(left.min(POLL));
        }
        Ok(())
    }

    /// Adds a sentence on what the user should check, unless it is there already.
    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.has_warned(&warning) {
            self.warnings.push(warning);
        }
    }

    pub(crate) fn has_warned(&self, warning: &str) -> bool {
        self.warnings.iter().any(|known| known == warning)
    }

    /// The warnings so far, which are then forgotten.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}
