//! One piano roll, aimed at, and the jobs that read and rewrite it.

use std::{fs, path::PathBuf, time::Duration};

use humroll_fl_scripts::{Action, Job, Row};

use super::{Receipt, Slot, Stage, Target, require_receipts, user::run_by_user};
use crate::{
    error::{FlError, Result},
    files,
    host::Keyboard,
    remote::{Remote, Saved},
};

/// How long the script gets to start after a press of the hotkey.
const HOTKEY_PATIENCE: Duration = Duration::from_secs(6);

pub(super) const HOTKEY_MISSED: &str =
    "FL's hotkey did not run humroll and may have run another script, so check the piano roll.";
const DESELECT: &str = "Notes selected in another channel of the pattern hide a roll from scripts: deselect \
                        them in FL Studio, and check the roll.";

/// Dropping it gives the keyboard focus back.
pub(crate) struct Roll<'r, 'a> {
    pub(crate) fl: &'r mut Remote<'a>,
    pub(crate) target: Target,
    keyboard: Option<Box<dyn Keyboard>>,
}

impl<'r, 'a> Roll<'r, 'a> {
    pub(crate) fn open(fl: &'r mut Remote<'a>, target: Target) -> Result<Self> {
        fl.enter(Stage::Aiming)?;
        target.aim(fl)?;
        Ok(Self { fl, target, keyboard: None })
    }

    /// What the roll holds. The user is asked to run the script if need be.
    pub(crate) fn read(&mut self) -> Result<Receipt> {
        require_receipts(&self.fl.hello()?)?;
        match self.read_by_hotkey()? {
            Some(roll) => Ok(roll),
            None => {
                let roll = self.run_by_user(&job(Action::Read, None))?;
                self.refuse_if_hidden(&roll).map(|()| roll)
            }
        }
    }

    /// What the roll holds, if that can be read without troubling the user.
    pub(crate) fn read_by_hotkey(&mut self) -> Result<Option<Receipt>> {
        if !self.fl.hotkey_is_armed()? {
            return Ok(None);
        }
        self.fl.enter(Stage::Reading)?;
        let roll = self.run_by_hotkey(&job(Action::Read, None))?;
        roll.iter().try_for_each(|roll| self.refuse_if_hidden(roll)).map(|()| roll)
    }

    /// A hidden roll looks empty. Its steps still show, and so does our own record of writing to it.
    fn refuse_if_hidden(&mut self, roll: &Receipt) -> Result<()> {
        let (marker, this_roll) = self.unseen_marker()?;
        if !roll.notes.is_empty() {
            return files::remove(&marker).map(drop);
        }
        let (pattern, channel) = self.place();
        if self.fl.steps_on(channel, pattern, 0)?.contains(&true) {
            return Err(FlError::new(
                "selection",
                format!("This piano roll has notes that do not show. {DESELECT}"),
            ));
        }
        if fs::read_to_string(&marker).is_ok_and(|marked| marked == this_roll) {
            let message = format!(
                "The notes last sent to this piano roll still do not show, and more could double them. \
                 {DESELECT} If it is truly empty, draw any note in it."
            );
            return Err(FlError::new("selection", message));
        }
        Ok(())
    }

    /// Pattern and channel.
    fn place(&self) -> (i64, i64) {
        (self.target.pattern.number.into(), self.target.channel.index.into())
    }

    /// Saves what a job found in a roll that had not been read. That roll is known only if FL has not moved.
    pub(super) fn save_afterwards(&mut self, written: &Receipt) -> Result<()> {
        match self.target.check(self.fl) {
            Ok(()) => self.save(written, &written.before),
            Err(moved) => {
                self.fl.save([Saved::UnknownRoll { ppq: written.ppq, notes: written.before.clone() }])?;
                Err(moved)
            }
        }
    }

    /// Puts `notes`, which `roll` has seen, in the checkpoint.
    pub(crate) fn save(&mut self, roll: &Receipt, notes: &[Row]) -> Result<()> {
        let (pattern, channel) = self.place();
        self.fl.save([Saved::Roll { pattern, channel, ppq: roll.ppq, notes: notes.to_vec() }])
    }

    /// Makes the roll hold `notes`, unless it has changed since `before`. Says whether that was then seen.
    pub(crate) fn rewrite(&mut self, before: &Receipt, notes: &[Row]) -> Result<bool> {
        if before.holds(notes) && notes.iter().all(|note| before.notes.contains(note)) {
            return Ok(true);
        }
        self.save(before, &before.notes)?;
        self.fl.enter(Stage::Writing)?;
        let job = job(Action::Set(notes), Some(before.digest));
        let by_hotkey = if self.fl.hotkey_is_armed()? { self.run_by_hotkey(&job)? } else { None };
        let written = by_hotkey.map_or_else(|| self.run_by_user(&job), Ok)?;
        self.fl.report(Stage::Confirming);
        match self.confirm(&written, |roll| roll.holds(notes)) {
            Err(error) if error.code != "not_applied" => Ok(self.doubt(&error)),
            outcome => outcome,
        }
    }

    /// The script's own receipt comes before FL writes back, so only a second run is proof.
    pub(super) fn confirm(&mut self, written: &Receipt, is_right: impl Fn(&Receipt) -> bool) -> Result<bool> {
        self.target.check(self.fl)?;
        let Some(roll) = self.run_by_hotkey(&job(Action::Read, None))? else { return Ok(false) };
        if roll.holds(&written.notes) && is_right(&roll) {
            let (pattern, channel) = self.place();
            return self.fl.save([Saved::RollLeft { pattern, channel, notes: roll.notes }]).map(|()| true);
        }
        self.fl.warn("The piano roll did not read back as it was written.");
        if !roll.notes.is_empty() && roll.holds(&written.before) {
            let message = "FL Studio ran the script and kept the piano roll as it was. Check it in FL.";
            return Err(FlError::new("not_applied", message).with("verified", false));
        }
        if roll.notes.is_empty() {
            self.fl.warn(DESELECT);
            let (marker, this_roll) = self.unseen_marker()?;
            files::replace(&marker, this_roll.as_bytes())?;
        }
        Ok(false)
    }

    /// The notes are in FL by now, so no failure may read as "nothing was written".
    pub(super) fn doubt(&mut self, error: &FlError) -> bool {
        self.fl.warn(match error.code.as_str() {
            "wrong_roll" => {
                "FL Studio moved to another piano roll meanwhile, so check where the notes went.".into()
            }
            code => format!("Reading back failed ({code}), so check the piano roll."),
        });
        false
    }

    /// A file that names a roll which took notes and still looked empty, and this roll's name in it.
    fn unseen_marker(&mut self) -> Result<(PathBuf, String)> {
        let Target { channel, pattern } = &self.target;
        let name = format!("{} {} {}", self.fl.hello()?.load(), channel.index, pattern.number);
        Ok((self.fl.owner.folder.controller_folder().join("unseen"), name))
    }

    fn run_by_user(&mut self, job: &Job<'_>) -> Result<Receipt> {
        self.give_focus_back();
        let receipt = run_by_user(self.fl, job, true, |_| Ok(false))?.ok_or_else(FlError::cancelled)?;
        // The user may have run it in another roll.
        if job.action == Action::Read {
            self.target.check(self.fl)?;
        }
        Ok(receipt)
    }

    /// `None`, with a warning, if the key could not be pressed or did not run the job.
    pub(super) fn run_by_hotkey(&mut self, job: &Job<'_>) -> Result<Option<Receipt>> {
        let slot = Slot::of(&self.fl.owner.folder);
        let armed = self.take_aim().and_then(|keyboard| {
            let armed = slot.arm(job)?;
            keyboard.press().map(|()| armed)
        });
        // A press cannot be taken back, so this wait does not yield to a cancel.
        let receipt = match armed {
            Ok(armed) => armed.receipt(|waited| waited > HOTKEY_PATIENCE)?,
            Err(error) if error.code == "no_hotkey" => {
                self.fl.warn(error.message);
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        if receipt.is_none() {
            self.fl.warn(HOTKEY_MISSED);
            self.fl.report(Stage::HotkeyMissed);
            slot.distrust_hotkey()?;
        }
        Ok(receipt)
    }

    /// Puts FL in front and its roll in focus. FL is raised once: a user who then leaves it is let go.
    fn take_aim(&mut self) -> Result<&mut Box<dyn Keyboard>> {
        let keyboard = match self.keyboard.take() {
            Some(keyboard) => keyboard,
            None => {
                let mut keyboard = self.fl.owner.setup.host.keyboard()?;
                keyboard.raise()?;
                keyboard
            }
        };
        let keyboard = self.keyboard.insert(keyboard);
        self.target.focus(self.fl)?;
        Ok(keyboard)
    }

    pub(super) fn give_focus_back(&mut self) {
        if let Some(mut keyboard) = self.keyboard.take() {
            keyboard.give_back();
        }
    }
}

impl Drop for Roll<'_, '_> {
    fn drop(&mut self) {
        self.give_focus_back();
    }
}

pub(super) fn job(action: Action<'_>, digest: Option<u32>) -> Job<'_> {
    Job { id: fastrand::u64(..), action, digest, bar: None }
}
