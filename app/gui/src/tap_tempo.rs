//! Finding a tempo from taps.

use humroll_score::{Bpm, Ranged};

/// After a pause of this many seconds, a tap starts a new count.
const LONGEST_GAP: f64 = 2.0;
const COUNTED: usize = 8;

#[derive(Default)]
pub(crate) struct TapTempo(Vec<f64>);

impl TapTempo {
    /// Takes a tap at `now`, in seconds. From the third on, they give a whole tempo.
    pub(crate) fn tap(&mut self, now: f64) -> Option<Bpm> {
        if self.0.last().is_some_and(|last| now - last > LONGEST_GAP) {
            self.0.clear();
        }
        self.0.push(now);
        let recent = &self.0[self.0.len().saturating_sub(COUNTED)..];
        let bpm = 60.0 * (recent.len() - 1) as f64 / (now - recent[0]);
        Bpm::checked(bpm.round()).filter(|_| recent.len() > 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uneven_taps_give_their_mean_and_a_pause_starts_afresh() {
        let mut taps = TapTempo::default();
        let found = [0.0, 0.52, 0.99, 1.5, 9.0, 9.4, 9.8].map(|time| taps.tap(time).map(|bpm| bpm.0));
        assert_eq!(found, [None, None, Some(121.0), Some(120.0), None, None, Some(150.0)]);
    }
}
