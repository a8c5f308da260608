//! One piano roll, opened in FL: running jobs in it, and reading it.

use std::time::{Duration, Instant};

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl_scripts::{Action, Job};
use humroll_link::Keyboard;
use humroll_score::{ChannelIndex, PatternNumber};

use super::{Target, user::run_by_user};
use crate::{
    notes::MergeBaseKey,
    progress::Stage,
    roll_script::{JobFile, Receipt, require_receipts},
    transaction::Transaction,
};

/// How long the script gets to start after a press of the hotkey.
const HOTKEY_TIMEOUT: Duration = Duration::from_secs(6);
/// FL says that the roll has the focus before keys reach it, and a press that misses cannot be repeated.
const FOCUS_DELAY: Duration = Duration::from_millis(350);

pub(super) const HOTKEY_MISSED: &str =
    "FL's shortcut did not run humroll and may have run another script, so check the piano roll.";

/// The piano roll that FL has open. Dropping it gives the keyboard focus back.
pub struct Roll<'r, 'a> {
    /// The transaction that it was opened in.
    pub fl: &'r mut Transaction<'a>,
    /// Which roll it is.
    pub target: Target,
    is_open: bool,
    keyboard: Option<Box<dyn Keyboard>>,
    /// When FL or its piano roll was last brought to the front.
    focused_at: Instant,
}

impl<'r, 'a> Roll<'r, 'a> {
    pub(crate) fn open(fl: &'r mut Transaction<'a>, target: Target) -> Result<Self> {
        let mut roll = Self::unopened(fl, target.clone());
        roll.go_to(&target).map(|()| roll)
    }

    /// For work that may turn out not to need it. [`Self::go_to`] opens it.
    pub(super) fn unopened(fl: &'r mut Transaction<'a>, target: Target) -> Self {
        Self { fl, target, is_open: false, keyboard: None, focused_at: Instant::now() }
    }

    /// Opens `target`, unless it has been opened last.
    pub fn go_to(&mut self, target: &Target) -> Result<()> {
        if self.is_open && self.target.id() == target.id() {
            return Ok(());
        }
        self.fl.report_stage(Stage::OpeningRoll)?;
        self.aim_at(target.clone())
    }

    /// Moves on to another roll.
    pub(super) fn aim_at(&mut self, target: Target) -> Result<()> {
        self.target = target;
        self.is_open = false;
        self.target.select_and_open(self.fl)?;
        self.is_open = true;
        self.focused_at = Instant::now();
        Ok(())
    }

    /// What the script sees of the roll, which is nothing while a selection in another channel hides it.
    pub(crate) fn read_visible(&mut self) -> Result<Receipt> {
        require_receipts(&self.fl.hello()?)?;
        if self.fl.hotkey_is_armed()? {
            self.fl.report_stage(Stage::Reading)?;
        }
        let receipt = self.run(&job(Action::Read))?;
        // The user may have moved on, or run it in another roll.
        self.target.check(self.fl).map(|()| receipt)
    }

    /// The same, if that can be done without troubling the user.
    pub(crate) fn read_visible_by_hotkey(&mut self) -> Result<Option<Receipt>> {
        let Some(receipt) = self.run_by_hotkey(&job(Action::Read))? else { return Ok(None) };
        self.target.check(self.fl).map(|()| Some(receipt))
    }

    pub(super) fn merge_base_key(&mut self) -> Result<MergeBaseKey> {
        Ok(self.target.merge_base_key(self.fl.hello()?.project_load_id()))
    }

    /// Runs `job` by the hotkey, or else has the user run it.
    pub(super) fn run(&mut self, job: &Job<'_>) -> Result<Receipt> {
        if let Some(receipt) = self.run_by_hotkey(job)? {
            return Ok(receipt);
        }
        self.restore_focus();
        let target = &self.target;
        // The script cannot tell which roll it is in, so the job is withdrawn once the user moves on.
        let is_on_target = |fl: &mut Transaction<'_>| match target.check(fl) {
            Err(moved) if matches!(moved.code, ErrorCode::WrongRoll | ErrorCode::ProjectChanged) => {
                Err(moved)
            }
            _ => Ok(false),
        };
        run_by_user(self.fl, job, true, is_on_target)?.ok_or_else(Error::cancelled)
    }

    /// `None` if the key is not armed; and, with a warning, if it could not be pressed or did not run the job.
    pub(super) fn run_by_hotkey(&mut self, job: &Job<'_>) -> Result<Option<Receipt>> {
        if !self.fl.hotkey_is_armed()? {
            return Ok(None);
        }
        let job_file = JobFile::of(&self.fl.resources.folder);
        let armed = self.focus_for_hotkey().and_then(|keyboard| {
            let armed = job_file.arm(job)?;
            keyboard.press().map(|()| armed)
        });
        // A press cannot be taken back, so this wait does not yield to a cancel.
        let receipt = match armed {
            Ok(armed) => armed.receipt(|waited| waited > HOTKEY_TIMEOUT)?,
            Err(error) if error.code == ErrorCode::NoHotkey => {
                self.fl.warn(error.message);
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        if receipt.is_none() {
            self.fl.warn(HOTKEY_MISSED);
            self.fl.report(Stage::HotkeyMissed);
            job_file.distrust_hotkey()?;
        }
        Ok(receipt)
    }

    /// Puts FL in front and its roll in focus. FL is raised once: a user who then leaves it is let go.
    fn focus_for_hotkey(&mut self) -> Result<&mut Box<dyn Keyboard>> {
        let keyboard = match self.keyboard.take() {
            Some(keyboard) => keyboard,
            None => {
                let mut keyboard = self.fl.resources.setup.host.keyboard()?;
                keyboard.raise()?;
                self.focused_at = Instant::now();
                keyboard
            }
        };
        let keyboard = self.keyboard.insert(keyboard);
        if self.target.focus(self.fl)? {
            self.focused_at = Instant::now();
        }
        self.fl.wait(FOCUS_DELAY.saturating_sub(self.focused_at.elapsed()))?;
        self.target.check(self.fl)?;
        Ok(keyboard)
    }

    pub(super) fn restore_focus(&mut self) {
        if let Some(mut keyboard) = self.keyboard.take() {
            keyboard.restore_focus();
        }
    }
}

impl Drop for Roll<'_, '_> {
    fn drop(&mut self) {
        self.restore_focus();
    }
}

pub(super) fn job(action: Action<'_>) -> Job<'_> {
    Job { id: fastrand::u64(..), action }
}

/// Runs `work` on a roll, and brings the user back to where they were.
pub fn in_roll<T>(
    fl: &mut Transaction<'_>,
    channel: Option<ChannelIndex>,
    pattern: Option<PatternNumber>,
    work: impl FnOnce(&mut Roll<'_, '_>) -> Result<T>,
) -> Result<T> {
    require_receipts(&fl.hello()?)?;
    fl.preserving_view(|fl| {
        let target = Target::of(fl, channel, pattern)?;
        work(&mut Roll::open(fl, target)?)
    })
}
