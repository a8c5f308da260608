//! The piano-roll script's file, which holds one job at a time, and the receipt beside it.

use std::{
    fs, thread,
    time::{Duration, Instant, SystemTime},
};

use humroll_error::{Error, Result};
use humroll_files::shared;
use humroll_fl_scripts::{self as scripts, Job};
use humroll_link::{FlFolder, frame, install, spelled_for_fl, unix_time};
use humroll_score::Meter;
use serde::{Deserialize, de::DeserializeOwned};

use super::receipt::{Receipt, State};

/// A job refuses to run this long after it was last renewed, which a killed sender no longer does.
const JOB_TTL: Duration = Duration::from_secs(60);
const RENEWAL: Duration = Duration::from_secs(15);
/// FL may have read the script just before it was disarmed.
const LATE_RECEIPT: Duration = Duration::from_millis(500);
const LONGEST_RUN: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(10);
/// Some file systems round a file's date down by this much.
const DATE_SLACK_SECONDS: u64 = 2;

#[derive(Clone, Copy)]
pub(crate) struct JobFile<'a> {
    folder: &'a FlFolder,
}

impl<'a> JobFile<'a> {
    pub(crate) fn of(folder: &'a FlFolder) -> Self {
        Self { folder }
    }

    /// Writes the idle script back, so that a later press of the hotkey replays nothing.
    pub(crate) fn disarm(self) -> Result<()> {
        let idle = scripts::idle_piano_roll(&self.spelled_folder());
        match fs::read(self.folder.roll_script()) {
            Ok(script) if script != idle.as_bytes() => {
                shared::replace(&self.folder.roll_script(), idle.as_bytes())
            }
            // A missing script was uninstalled, and stays so.
            _ => Ok(()),
        }
    }

    /// The time signature that the script saw, if it has run since the Unix time `since`, when FL started.
    /// Until then FL's hotkey is dead, or runs somebody else's script.
    pub(crate) fn last_run_since(self, since: u64) -> Option<Meter> {
        #[derive(Deserialize)]
        struct Run {
            meter: (u8, u8),
        }
        let written = fs::metadata(self.folder.receipt()).and_then(|file| file.modified()).ok()?;
        let is_fresh = unix_time(written) + DATE_SLACK_SECONDS >= since;
        let (numerator, denominator) = is_fresh.then(|| self.receipt::<Run>())??.meter;
        Meter::checked(numerator, denominator)
    }

    /// Whether any run has left a receipt, which shows that this FL lets it.
    pub(crate) fn has_receipt(self) -> bool {
        self.folder.receipt().exists()
    }

    /// Keeps every humroll process from pressing the hotkey until the user has run the script again.
    pub(crate) fn distrust_hotkey(self) -> Result<()> {
        shared::replace(&self.folder.receipt(), b"")
    }

    pub(crate) fn arm<'j>(self, job: &'j Job<'j>) -> Result<Armed<'a, 'j>> {
        let armed = Armed { job_file: self, job };
        armed.renew()?;
        Ok(armed)
    }

    fn receipt<T: DeserializeOwned>(self) -> Option<T> {
        serde_json::from_slice(frame::open(&fs::read(self.folder.receipt()).ok()?)?).ok()
    }

    fn spelled_folder(self) -> String {
        spelled_for_fl(&self.folder.roll_folder())
    }
}

/// A job that is in the file. Dropping it disarms the file.
pub(crate) struct Armed<'a, 'j> {
    job_file: JobFile<'a>,
    job: &'j Job<'j>,
}

impl Armed<'_, '_> {
    /// Waits for the job to run, or for `give_up`, which is told how long the wait has been.
    /// A job that has started is always waited for.
    pub(crate) fn receipt(self, mut give_up: impl FnMut(Duration) -> bool) -> Result<Option<Receipt>> {
        let armed_at = Instant::now();
        let mut renewed_at = armed_at;
        while self.latest().is_none() && !give_up(armed_at.elapsed()) {
            if renewed_at.elapsed() > RENEWAL {
                self.renew()?;
                renewed_at = Instant::now();
            }
            thread::sleep(POLL);
        }
        let disarmed = self.job_file.disarm();

        let disarmed_at = Instant::now();
        let mut started = None;
        loop {
            match self.latest() {
                Some(receipt) if receipt.state != State::Started => return receipt.done().map(Some),
                latest => started = latest.or(started),
            }
            // A receipt that exists but does not open is being written.
            let in_progress = started.is_some() || self.is_torn();
            if disarmed_at.elapsed() > if in_progress { LONGEST_RUN } else { LATE_RECEIPT } {
                return disarmed.and(started.map(Receipt::done).transpose());
            }
            thread::sleep(POLL);
        }
    }

    fn latest(&self) -> Option<Receipt> {
        self.job_file.receipt::<Receipt>().filter(|receipt| receipt.job == self.job.name())
    }

    fn is_torn(&self) -> bool {
        let receipt = fs::read(self.job_file.folder.receipt()).unwrap_or_default();
        String::from_utf8_lossy(&receipt).contains(&self.job.name())
    }

    fn renew(&self) -> Result<(), Error> {
        install::verify(self.job_file.folder)?;
        let expires = unix_time(SystemTime::now() + JOB_TTL);
        let script = scripts::armed_piano_roll(&self.job_file.spelled_folder(), self.job, expires);
        shared::replace(&self.job_file.folder.roll_script(), script.as_bytes())
    }
}

impl Drop for Armed<'_, '_> {
    fn drop(&mut self) {
        // If this fails, the job's expiry still ends it.
        self.job_file.disarm().ok();
    }
}
