//! Changing a piano roll that has been read: on disk first, then in FL, and then read back.

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl_scripts::{Action, RawNote};

use super::{Roll, RollSnapshot, read::DESELECT, roll::job};
use crate::{
    notes::{Contents, FlNote, Multiset, Source},
    progress::Stage,
    transaction::Verification,
};

impl Roll<'_, '_> {
    /// Makes the roll hold `after`, unless it has changed since `before`. Other notes are not touched.
    ///
    /// With a `sender`, the write is a send of that lane's, which can be taken back.
    pub fn write(
        &mut self,
        before: &RollSnapshot,
        after: &Contents,
        sender: Option<Source>,
    ) -> Result<Verification> {
        let RollSnapshot { receipt, baseline, may_be_hidden } = before;
        let wanted: Vec<FlNote> = after.notes.iter().map(|attributed| attributed.note).collect();
        let mut missing: Multiset<_> = wanted.iter().copied().collect();
        let held = receipt.notes.iter().enumerate();
        let remove: Vec<usize> =
            held.filter(|(_, note)| !missing.take(note)).map(|(index, _)| index).collect();
        let add: Vec<RawNote> =
            wanted.iter().filter(|note| missing.take(note)).map(|&note| note.into()).collect();
        if remove.is_empty() && add.is_empty() {
            if *may_be_hidden {
                self.fl.warn(format!("The piano roll reads as empty, but may be hidden. {DESELECT}"));
                return Ok(Verification::Doubtful);
            }
            return self
                .fl
                .save_merge_base(baseline, after, Verification::ReadBack)
                .map(|()| Verification::ReadBack);
        }

        self.fl.log_intent(baseline, after, sender)?;
        let job = job(Action::Edit { digest: receipt.digest, remove: &remove, add: &add });
        if let Err(error) = self.fl.report_stage(Stage::Writing).and_then(|()| self.run(&job)) {
            // Only a script that was cut off may have written without saying so.
            if !matches!(error.code, ErrorCode::Interrupted | ErrorCode::Io) {
                self.fl.retract(baseline)?;
            }
            return Err(error);
        }

        let verification = match self.confirm(&receipt.notes, &wanted) {
            Err(not_applied) if self.fl.must_apply => {
                return self.fl.retract(baseline).and(Err(not_applied));
            }
            outcome => outcome.unwrap_or(Verification::Doubtful),
        };
        self.fl.save_merge_base(baseline, after, verification).map(|()| verification)
    }

    /// The script's own receipt comes before FL writes back, so only a second run is proof.
    ///
    /// The notes may be in FL by now, so it fails only if the roll is seen to be as it was.
    pub(super) fn confirm(&mut self, before: &[FlNote], wanted: &[FlNote]) -> Result<Verification> {
        self.fl.report(Stage::Confirming);
        let now = match self.target.check(self.fl).and_then(|()| self.read_visible_by_hotkey()) {
            Ok(Some(now)) => now,
            Ok(None) => return Ok(Verification::Reported),
            Err(error) => {
                self.warn_of_doubt(&error);
                return Ok(Verification::Doubtful);
            }
        };
        if now.holds(wanted) {
            return Ok(Verification::ReadBack);
        }
        self.fl.warn("The piano roll did not read back as it was written.");
        if now.notes.is_empty() {
            self.fl.warn(DESELECT);
        } else if now.holds(before) {
            let message = "FL Studio ran the script and kept the piano roll as it was. Check it in FL.";
            return Err(Error::new(ErrorCode::NotApplied, message).with("verified", false));
        }
        Ok(Verification::Doubtful)
    }

    pub(super) fn warn_of_doubt(&mut self, error: &Error) {
        self.fl.warn(match error.code {
            ErrorCode::WrongRoll => MOVED.to_owned(),
            code => format!("Reading back failed ({code}), so check the piano roll."),
        });
    }
}

pub(super) const MOVED: &str =
    "FL Studio moved to another piano roll meanwhile, so check where the notes went.";
