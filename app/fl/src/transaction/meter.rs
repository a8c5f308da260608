//! The time signature, whose denominator FL tells only to the piano-roll script.

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::call;
use humroll_score::{Beats, Meter};

use super::{Change, Saved, Transaction};
use crate::{
    handoff::{Roll, Target, require_receipts},
    project::Timing,
};

/// What the controller script and the piano-roll script have seen of the time signature.
pub(crate) struct MeterEvidence {
    /// FL's "ticks in a bar", in quarter notes. It is documented as the numerator, but may be the bar's length.
    pub counts: Beats,
    /// The length of a pattern without notes, which is one bar.
    pub(crate) empty_pattern: Option<Beats>,
    /// What the piano-roll script saw when it last ran. The producer may have changed it since.
    pub(crate) last_seen: Option<Meter>,
}

impl MeterEvidence {
    /// The likeliest time signature, and whether that is only a guess.
    pub(crate) fn weigh(&self) -> (Meter, bool) {
        let fits = |meter: &Meter| f64::from(meter.numerator) == self.counts.0 || meter.bar() == self.counts;
        let last_seen = self.last_seen.filter(fits);
        let measured = self.empty_pattern.and_then(|bar| meters_of(bar).find(fits));
        let common_time = Meter::default();
        match (measured, last_seen) {
            (Some(measured), Some(seen)) if measured.bar() == seen.bar() => (seen, false),
            // An FL whose empty patterns had sixteen steps in any metre would give this too.
            (Some(measured), _) if measured == common_time || measured.bar() != common_time.bar() => {
                (measured, last_seen.is_some())
            }
            _ => (last_seen.or_else(|| meters_of(self.counts).next()).unwrap_or_default(), true),
        }
    }
}

/// The time signatures whose bars have this length, the commonest first.
fn meters_of(bar: Beats) -> impl Iterator<Item = Meter> {
    [4, 8, 2, 16].into_iter().filter_map(move |denominator: u8| {
        let counts = bar.0 * f64::from(denominator) / 4.0;
        Meter::checked(counts as u8, denominator).filter(|meter| meter.bar() == bar)
    })
}

impl Transaction<'_> {
    /// The project's timing, fit to compute positions from. If need be, the user runs the piano-roll script.
    pub fn certain_timing(&mut self) -> Result<Timing> {
        let timing = Timing::read(self)?;
        if !timing.is_meter_guessed {
            return Ok(timing);
        }
        if require_receipts(&self.hello()?).is_err() {
            let reason = "This FL Studio does not tell scripts how long a bar of this time signature is.";
            return Err(Error::unsupported(reason, "Do it by hand in FL, or use FL Studio 2024 or later."));
        }
        Ok(Timing { meter: self.see_meter()?, is_meter_guessed: false, ..timing })
    }

    pub fn set_meter(&mut self, wanted: Meter) -> Result<Change> {
        // A guess at the denominator must not be written back.
        let before = self.meter_without_asking()?;
        self.save([
            before.map_or_else(|| Saved::lost("The time signature, which could not be read"), Saved::Meter)
        ])?;
        let writes = [
            call!("general.setNumerator", wanted.numerator),
            call!("general.setDenominator", wanted.denominator),
        ];
        let outcome = self.act_and_look(&writes)?;
        self.read_back(Timing::read, |timing| timing.meter == wanted)?;
        if let Some(after) = self.meter_without_asking()? {
            return self.judge(Change::new(before, after, after == wanted), outcome);
        }
        outcome?;
        self.warn(
            "Only the piano-roll script can read the denominator back, and FL's hotkey for it is not armed.",
        );
        Ok(Change::new(before, None::<Meter>, false))
    }

    fn meter_without_asking(&mut self) -> Result<Option<Meter>> {
        if self.can_press_hotkey()? {
            return self.see_meter().map(Some);
        }
        let timing = Timing::read(self)?;
        Ok(Some(timing.meter).filter(|_| !timing.is_meter_guessed))
    }

    fn see_meter(&mut self) -> Result<Meter> {
        self.keeping_place(|fl| {
            let target = Target::of(fl, None, None).or_else(|_| Target::of(fl, Some(0), None))?;
            let seen = Roll::open(fl, target)?.look();
            match seen {
                // A receipt has the signature, even where it cannot have the notes.
                Err(error) if error.code == ErrorCode::Selection => fl.last_seen_meter()?.ok_or(error),
                seen => Ok(seen?.meter()),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weigh(counts: f64, empty_pattern: Option<f64>, last_seen: Option<&str>) -> (String, bool) {
        let evidence = MeterEvidence {
            counts: Beats(counts),
            empty_pattern: empty_pattern.map(Beats),
            last_seen: last_seen.map(|text| text.parse().unwrap()),
        };
        let (meter, is_guess) = evidence.weigh();
        (meter.to_string(), is_guess)
    }

    #[test]
    fn an_empty_patterns_length_gives_the_denominator() {
        assert_eq!(weigh(4.0, Some(4.0), None), ("4/4".into(), false));
        assert_eq!(weigh(6.0, Some(3.0), None), ("6/8".into(), false));
        assert_eq!(weigh(3.5, Some(3.5), None), ("7/8".into(), false));
        assert_eq!(weigh(3.0, Some(3.0), Some("6/8")), ("6/8".into(), false));
        assert_eq!(weigh(5.0, Some(5.0), Some("6/8")), ("5/4".into(), false));
        assert_eq!(weigh(2.0, Some(4.0), Some("2/2")), ("2/2".into(), false));
    }

    #[test]
    fn whatever_the_sources_leave_open_or_disagree_on_is_a_guess() {
        assert_eq!(weigh(6.0, None, None), ("6/4".into(), true));
        assert_eq!(weigh(6.0, Some(4.0), Some("6/8")), ("6/8".into(), true));
        assert_eq!(weigh(6.0, Some(6.0), Some("6/8")), ("6/4".into(), true));
        assert_eq!(weigh(2.0, Some(4.0), None), ("2/4".into(), true));
    }
}
