//! The whole transaction: aim the roll, read it, write only if it is unchanged, and read it back.

use std::{fs, path::PathBuf, time::Duration};

use humroll_fl_scripts::{Action, Job};

use super::{Handoff, Sent, Stage, receipt::Receipt, target::Target};
use crate::{
    error::{FlError, Result},
    files,
    host::Keyboard,
    link::Session,
};

/// How long the script gets to start after a press of the hotkey.
const HOTKEY_PATIENCE: Duration = Duration::from_secs(6);

const HOTKEY_MISSED: &str =
    "FL's hotkey did not run humroll and may have run another script, so check the piano roll.";
const DESELECT: &str = "Notes selected in another channel of the pattern hide a roll from scripts: deselect \
                        them in FL Studio, and check the roll.";

pub(super) fn send(handoff: Handoff<'_>, session: &Session<'_>) -> Result<Sent> {
    let target = Target::of(handoff.delivery, session)?;
    let mut transaction = Transaction { handoff, target, keyboard: None, warnings: Vec::new() };
    let outcome = transaction.run();
    transaction.give_focus_back();
    outcome.map_err(|mut error| {
        if transaction.warnings.iter().any(|warning| warning == HOTKEY_MISSED) {
            error.message = format!("{} {HOTKEY_MISSED}", error.message);
        }
        error
    })
}

struct Transaction<'a, 't> {
    handoff: Handoff<'a>,
    target: Target<'t>,
    keyboard: Option<Box<dyn Keyboard>>,
    warnings: Vec<String>,
}

impl Transaction<'_, '_> {
    fn run(&mut self) -> Result<Sent> {
        self.handoff.enter(Stage::Aiming)?;
        self.target.aim()?;

        let before = self.read_before()?;
        let job = self.handoff.write_job(before.as_ref().map(|roll| roll.digest));
        let mut written = None;
        if before.is_some() {
            self.handoff.enter(Stage::Writing)?;
            written = self.run_by_hotkey(&job)?;
        }
        let written = match written {
            Some(written) => written,
            None => {
                self.give_focus_back();
                self.handoff.run_by_user(&job)?
            }
        };

        // The notes are in FL by now, so no failure from here on may read as "nothing was written".
        let mut sent = Sent {
            assumed_target: before.is_none_or(|roll| roll.note_count() == 0),
            channel: Some(self.target.channel.clone()),
            pattern: Some(self.target.pattern.clone()),
            ..self.handoff.unconfirmed(Some(&written))
        };
        (self.handoff.on_stage)(Stage::Confirming);
        match self.confirm(&written) {
            Ok(confirmed) => sent.confirmed = confirmed,
            Err(error) if error.code == "wrong_roll" => {
                (sent.channel, sent.pattern, sent.assumed_target) = (None, None, true);
                self.warn("FL Studio moved to another piano roll meanwhile, so check where the notes went.");
            }
            Err(error) => {
                self.warn(&format!("Reading back failed ({}), so check the piano roll.", error.code))
            }
        }
        sent.warnings = self.warnings.clone();
        Ok(sent)
    }

    /// The roll as it is, if it can be read without troubling the user.
    fn read_before(&mut self) -> Result<Option<Receipt>> {
        if self.handoff.slot.last_run_in(&self.target.session.hello).is_none() {
            return Ok(None);
        }
        self.handoff.enter(Stage::Reading)?;
        let roll = self.read()?;
        let (marker, this_roll) = self.unseen_marker();
        match &roll {
            Some(roll) if roll.note_count() > 0 => drop(files::remove(&marker)?),
            Some(_) if fs::read_to_string(&marker).is_ok_and(|marked| marked == this_roll) => {
                let message = format!(
                    "The notes last sent to this piano roll still do not show, and more could double them. \
                     {DESELECT} If it is truly empty, draw any note in it."
                );
                return Err(FlError::new("selection", message));
            }
            _ => {}
        }
        Ok(roll)
    }

    /// The script's own receipt comes before FL writes back, so only a second run is proof.
    fn confirm(&mut self, written: &Receipt) -> Result<bool> {
        self.target.check()?;
        let Some(roll) = self.read()? else { return Ok(false) };
        if roll.confirms(written, self.handoff.notes) {
            return Ok(true);
        }
        self.warn("The piano roll did not read back as it was written.");
        if roll.note_count() == 0 {
            self.warn(DESELECT);
            let (marker, this_roll) = self.unseen_marker();
            files::replace(&marker, this_roll.as_bytes())?;
        }
        Ok(false)
    }

    /// A file that names a roll which took notes and still looked empty, and this roll's name in it.
    fn unseen_marker(&self) -> (PathBuf, String) {
        let Target { session, channel, pattern } = &self.target;
        let name =
            format!("{} {} {} {}", session.hello.epoch, session.hello.project, channel.index, pattern.number);
        (self.handoff.owner.folder.controller_folder().join("unseen"), name)
    }

    fn read(&mut self) -> Result<Option<Receipt>> {
        self.run_by_hotkey(&Job { id: fastrand::u64(..), action: Action::Read, digest: None, notes: &[] })
    }

    /// `None`, with a warning, if the key could not be pressed or did not run the job.
    fn run_by_hotkey(&mut self, job: &Job<'_>) -> Result<Option<Receipt>> {
        let slot = self.handoff.slot;
        let armed = self.take_aim().and_then(|keyboard| {
            let armed = slot.arm(job)?;
            keyboard.press().map(|()| armed)
        });
        // A press cannot be taken back, so this wait does not yield to a cancel.
        let receipt = match armed {
            Ok(armed) => armed.receipt(|waited| waited > HOTKEY_PATIENCE)?,
            Err(error) if error.code == "no_hotkey" => {
                self.warn(&error.message);
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        if receipt.is_none() {
            self.warn(HOTKEY_MISSED);
            (self.handoff.on_stage)(Stage::HotkeyMissed);
            slot.distrust_hotkey()?;
        }
        Ok(receipt)
    }

    /// Puts FL in front and its roll in focus. FL is raised once: a user who then leaves it is let go.
    fn take_aim(&mut self) -> Result<&mut Box<dyn Keyboard>> {
        let keyboard = match self.keyboard.take() {
            Some(keyboard) => keyboard,
            None => {
                let mut keyboard = self.handoff.owner.setup.host.keyboard()?;
                keyboard.raise()?;
                keyboard
            }
        };
        let keyboard = self.keyboard.insert(keyboard);
        self.target.focus()?;
        Ok(keyboard)
    }

    fn give_focus_back(&mut self) {
        if let Some(mut keyboard) = self.keyboard.take() {
            keyboard.give_back();
        }
    }

    fn warn(&mut self, warning: &str) {
        if self.warnings.iter().all(|known| known != warning) {
            self.warnings.push(warning.to_owned());
        }
    }
}
