//! When something was changed, as people say it.

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

/// A moment on the producer's clock.
#[derive(Clone, Copy)]
pub(crate) struct Moment(DateTime);

impl Moment {
    /// From seconds since 1970.
    pub(crate) fn at(second: i64) -> Self {
        Self(TimeZone::system().to_datetime(Timestamp::from_second(second).unwrap_or_default()))
    }

    pub(crate) fn now() -> Self {
        Self::at(Timestamp::now().as_second())
    }

    /// "Today 14:02", "Tuesday 14:02" within a week, and else "3 Mar 2026".
    pub(crate) fn said(self, now: Self) -> String {
        let format = match now.0.date().since(self.0.date()).map(|span| span.get_days()) {
            Ok(0) => "Today %H:%M",
            Ok(1) => "Yesterday %H:%M",
            Ok(2..7) => "%A %H:%M",
            _ => "%-d %b %Y",
        };
        self.0.strftime(format).to_string()
    }

    /// All the words by which it may be searched for.
    pub(crate) fn words(self, now: Self) -> String {
        format!("{} {}", self.said(now), self.0.strftime("%A %-d %B %Y"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recent_day_has_its_name() {
        let moment = |day| Moment(jiff::civil::date(2026, 3, day).at(9, 5, 0, 0));
        let said = [12, 11, 10, 5, 13].map(|day| moment(day).said(moment(12)));
        assert_eq!(said, ["Today 09:05", "Yesterday 09:05", "Tuesday 09:05", "5 Mar 2026", "13 Mar 2026"]);
        assert_eq!(moment(11).words(moment(12)), "Yesterday 09:05 Wednesday 11 March 2026");
    }
}
