//! The time signature, whose denominator FL tells only to the piano-roll script.

use std::{fs, path::PathBuf};

use humroll_score::Meter;

use super::{Change, Remote, Saved};
use crate::{
    error::Result,
    files,
    handoff::{Roll, Slot, Target},
    link::call,
    project::Timing,
};

impl Remote<'_> {
    /// The signature that humroll set and could not read back, or else the one that the script saw last.
    pub(crate) fn known_meter(&mut self) -> Result<Option<Meter>> {
        let hello = self.hello()?;
        let modified = |path: PathBuf| path.metadata().and_then(|file| file.modified()).ok();
        let is_newer = modified(self.meter_note()) > modified(self.owner.folder.receipt());
        let note = fs::read_to_string(self.meter_note()).ok().filter(|_| is_newer);
        let set = note.and_then(|note| note.strip_prefix(&format!("{} ", hello.load()))?.parse().ok());
        Ok(set.or_else(|| Slot::of(&self.owner.folder).last_run_in(&hello)))
    }

    pub(crate) fn set_meter(&mut self, wanted: Meter) -> Result<Change> {
        // A guess at the denominator must not be written back.
        let is_known = self.see_meter()?.or(self.known_meter()?).is_some();
        let before = Some(Timing::read(self)?.meter).filter(|_| is_known);
        self.save([
            before.map_or_else(|| Saved::lost("The time signature, which could not be read"), Saved::Meter)
        ])?;
        let writes = [
            call!("general.setNumerator", wanted.numerator),
            call!("general.setDenominator", wanted.denominator),
        ];
        let outcome = self.act_and_look(&writes)?;
        if let Some(after) = self.see_meter()? {
            return self.judge(Change::new(before, after, after == wanted), outcome);
        }
        outcome?;
        let note = format!("{} {wanted}", self.hello()?.load());
        files::replace(&self.meter_note(), note.as_bytes())?;
        self.warn(
            "Only the piano-roll script can read the denominator back, and FL's hotkey for it is not armed.",
        );
        Ok(Change::new(before, Timing::read(self)?.meter, false))
    }

    fn see_meter(&mut self) -> Result<Option<Meter>> {
        if !self.hotkey_is_armed()? {
            return Ok(None);
        }
        self.keeping_place(|fl| {
            let target = Target::of(fl, None, None).or_else(|_| Target::of(fl, Some(0), None))?;
            match Roll::open(fl, target)?.read_by_hotkey() {
                // A receipt has the signature, even where it cannot have the notes.
                Err(error) if error.code == "selection" => {}
                Ok(Some(_)) => {}
                other => return other.map(|_| None),
            }
            Ok(Slot::of(&fl.owner.folder).last_run_in(&fl.hello()?))
        })
    }

    fn meter_note(&self) -> PathBuf {
        self.owner.folder.controller_folder().join("meter")
    }
}
