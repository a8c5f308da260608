//! Inferring the time signature, whose denominator FL tells only to the piano-roll script.

use humroll_score::{Beats, Meter};

const QUARTERS_PER_WHOLE_NOTE: f64 = 4.0;

/// What the controller script and the piano-roll script have seen of the time signature.
pub(super) struct MeterEvidence {
    /// FL's "ticks in a bar", in quarter notes. It is documented as the numerator, but may be the bar's length.
    pub(super) counts: Beats,
    /// The length of a pattern without notes, which is one bar.
    pub(super) empty_pattern: Option<Beats>,
    /// What the piano-roll script saw when it last ran. The producer may have changed it since.
    pub(super) last_seen: Option<Meter>,
}

impl MeterEvidence {
    /// The likeliest time signature, and whether that is only a guess.
    pub(super) fn infer(&self) -> (Meter, bool) {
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
        let counts = bar.0 * f64::from(denominator) / QUARTERS_PER_WHOLE_NOTE;
        Meter::checked(counts as u8, denominator).filter(|meter| meter.bar() == bar)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn infer(counts: f64, empty_pattern: Option<f64>, last_seen: Option<&str>) -> (String, bool) {
        let evidence = MeterEvidence {
            counts: Beats(counts),
            empty_pattern: empty_pattern.map(Beats),
            last_seen: last_seen.map(|text| text.parse().unwrap()),
        };
        let (meter, is_guess) = evidence.infer();
        (meter.to_string(), is_guess)
    }

    #[test]
    fn an_empty_patterns_length_gives_the_denominator() {
        assert_eq!(infer(4.0, Some(4.0), None), ("4/4".into(), false));
        assert_eq!(infer(6.0, Some(3.0), None), ("6/8".into(), false));
        assert_eq!(infer(3.5, Some(3.5), None), ("7/8".into(), false));
        assert_eq!(infer(3.0, Some(3.0), Some("6/8")), ("6/8".into(), false));
        assert_eq!(infer(5.0, Some(5.0), Some("6/8")), ("5/4".into(), false));
        assert_eq!(infer(2.0, Some(4.0), Some("2/2")), ("2/2".into(), false));
    }

    #[test]
    fn whatever_the_sources_leave_open_or_disagree_on_is_a_guess() {
        assert_eq!(infer(6.0, None, None), ("6/4".into(), true));
        assert_eq!(infer(6.0, Some(4.0), Some("6/8")), ("6/8".into(), true));
        assert_eq!(infer(6.0, Some(6.0), Some("6/8")), ("6/4".into(), true));
        assert_eq!(infer(2.0, Some(4.0), None), ("2/4".into(), true));
    }
}
