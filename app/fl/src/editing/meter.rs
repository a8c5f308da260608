//! Confirming and setting the time signature, whose denominator FL tells only to the piano-roll script.

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::call;
use humroll_score::{ChannelIndex, Meter};

use crate::{
    checkpoints::Saved,
    handoff::{Roll, Target},
    project::Timebase,
    roll_script::require_receipts,
    transaction::{Change, Transaction},
};

impl Transaction<'_> {
    /// The project's timing, fit to compute positions from. If need be, the user runs the piano-roll script.
    pub fn certain_timebase(&mut self) -> Result<Timebase> {
        let timebase = Timebase::read(self)?;
        if !timebase.is_meter_guessed {
            return Ok(timebase);
        }
        if require_receipts(&self.hello()?).is_err() {
            let reason = "This FL Studio does not tell scripts how long a bar of this time signature is.";
            return Err(Error::unsupported(reason, "Do it by hand in FL, or use FL Studio 2024 or later."));
        }
        Ok(Timebase { meter: self.see_meter()?, is_meter_guessed: false, ..timebase })
    }

    /// Sets the time signature. Either side of the change is `None` where it could only be guessed.
    pub fn set_meter(&mut self, wanted: Meter) -> Result<Change<Option<Meter>>> {
        // A guess at the denominator must not be written back.
        let before = self.meter_without_asking()?;
        self.save([
            before.map_or_else(|| Saved::lost("The time signature, which could not be read"), Saved::Meter)
        ])?;
        let writes = [
            call!("general.setNumerator", wanted.numerator),
            call!("general.setDenominator", wanted.denominator),
        ];
        let outcome = self.send_writes(&writes)?;
        self.read_back(Timebase::read, |timebase| timebase.meter == wanted)?;
        if let Some(after) = self.meter_without_asking()? {
            return self.check_applied(Change::new(before, Some(after), after == wanted), outcome);
        }
        outcome?;
        self.warn(
            "Only the piano-roll script can read the denominator back, and it has not been run since FL started.",
        );
        Ok(Change::new(before, None, false))
    }

    fn meter_without_asking(&mut self) -> Result<Option<Meter>> {
        if self.can_press_hotkey()? {
            return self.see_meter().map(Some);
        }
        let timebase = Timebase::read(self)?;
        Ok(Some(timebase.meter).filter(|_| !timebase.is_meter_guessed))
    }

    fn see_meter(&mut self) -> Result<Meter> {
        self.preserving_view(|fl| {
            let target =
                Target::of(fl, None, None).or_else(|_| Target::of(fl, Some(ChannelIndex(0)), None))?;
            let seen = Roll::open(fl, target)?.read_visible();
            match seen {
                // A receipt has the signature, even where it cannot have the notes.
                Err(error) if error.code == ErrorCode::Selection => fl.last_seen_meter()?.ok_or(error),
                seen => Ok(seen?.meter()),
            }
        })
    }
}
