//! How a recording's seconds map to beats.

use std::sync::Arc;

use humroll_dsp::Seconds;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Beats, Bpm};

/// How a recording lies on the bars: at a steady tempo, or following the singer's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "TempoMap", into = "TempoMap")]
pub struct Placement {
    bpm: Bpm,
    /// At least one, rising in both. The tempo is steady between them, and `bpm` beyond them.
    anchors: Arc<[(Seconds, Beats)]>,
}

/// A placement as it is stored.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TempoMap {
    /// The tempo before the first anchor and after the last.
    bpm: Bpm,
    /// Pairs of a second of the take and its beat, rising in both.
    anchors: Vec<(Seconds, Beats)>,
}

impl From<Placement> for TempoMap {
    fn from(placement: Placement) -> Self {
        Self { bpm: placement.bpm, anchors: placement.anchors.to_vec() }
    }
}

impl TryFrom<TempoMap> for Placement {
    type Error = &'static str;

    fn try_from(TempoMap { bpm, anchors }: TempoMap) -> Result<Self, Self::Error> {
        // Far beyond any take, and far short of what would overflow a position.
        const SANE: std::ops::Range<f64> = 1e-9..1e9;
        let is_in_range =
            |&(time, position): &(Seconds, Beats)| time.0.abs().max(position.0.abs()) < SANE.end;
        let rises = |a: &(Seconds, Beats), b: &(Seconds, Beats)| {
            SANE.contains(&(b.0 - a.0).0) && SANE.contains(&(b.1 - a.1).0)
        };
        let is_finite = |&(time, position): &(Seconds, Beats)| (time.0 + position.0).is_finite();
        if !SANE.contains(&bpm.0) {
            Err("its bpm must be above 0")
        } else if anchors.is_empty() || !anchors.iter().all(|it| is_finite(it) && is_in_range(it)) {
            Err("it needs at least one anchor, as [seconds, beats], within a billion of either")
        } else if !anchors.is_sorted_by(rises) {
            Err("its anchors must rise in both seconds and beats")
        } else {
            Ok(Self::following(bpm, anchors))
        }
    }
}

impl Placement {
    /// A steady tempo, with bar 1 starting at `bar_one` in the recording.
    pub fn new(bpm: Bpm, bar_one: Seconds) -> Self {
        Self::following(bpm, vec![(bar_one, Beats(0.0))])
    }

    pub(crate) fn following(bpm: Bpm, anchors: Vec<(Seconds, Beats)>) -> Self {
        Self { bpm, anchors: anchors.into() }
    }

    /// A tempo that changes at `anchors`, and is `bpm` beyond them. There must be one, and they must rise.
    pub fn through(bpm: Bpm, anchors: Vec<(Seconds, Beats)>) -> Option<Self> {
        TempoMap { bpm, anchors }.try_into().ok()
    }

    /// The same beat, with every moment `shift` later on the bars.
    pub fn shifted(&self, shift: Beats) -> Self {
        Self::following(
            self.bpm,
            self.anchors.iter().map(|&(time, position)| (time, position + shift)).collect(),
        )
    }

    /// The same beat, counted `factor` times as fast and called `bpm`.
    pub(crate) fn scaled(&self, factor: f64, bpm: Bpm) -> Self {
        Self::following(bpm, self.anchors.iter().map(|&(time, position)| (time, position * factor)).collect())
    }

    /// The same beat, counted from `time`.
    pub(crate) fn with_bar_one(&self, time: Seconds) -> Self {
        if self.is_steady() {
            return Self::new(self.bpm, time);
        }
        self.shifted(-self.beats(time))
    }

    /// The tempo; or its mean, if it follows the singer's.
    pub fn bpm(&self) -> Bpm {
        self.bpm
    }

    /// Whether the tempo is the same throughout.
    pub fn is_steady(&self) -> bool {
        self.anchors.len() == 1
    }

    /// Each anchor between the first and the last, with the tempo that starts there.
    pub fn tempo_changes(&self) -> Vec<(Beats, Bpm)> {
        (2..self.anchors.len()).map(|next| self.stretch_before(next)).map(|(_, at, bpm)| (at, bpm)).collect()
    }

    /// When bar 1 starts in the recording.
    pub fn bar_one(&self) -> Seconds {
        self.seconds(Beats(0.0))
    }

    /// Where a moment of the recording falls.
    pub fn beats(&self, time: Seconds) -> Beats {
        let (from, position, bpm) =
            self.stretch_before(self.anchors.partition_point(|anchor| anchor.0 <= time));
        position + bpm.beats(time - from)
    }

    /// The moment of the recording that falls at `position`.
    pub fn seconds(&self, position: Beats) -> Seconds {
        let (time, from, bpm) =
            self.stretch_before(self.anchors.partition_point(|anchor| anchor.1 <= position));
        time + bpm.seconds(position - from)
    }

    /// A point of the stretch that ends at anchor `next`, and the tempo there.
    fn stretch_before(&self, next: usize) -> (Seconds, Beats, Bpm) {
        let (time, position) = self.anchors[next.saturating_sub(1)];
        let end = self.anchors.get(next).filter(|_| next > 0);
        (
            time,
            position,
            end.map_or(self.bpm, |&(later, further)| Bpm(60.0 * (further - position).0 / (later - time).0)),
        )
    }
}

impl Default for Placement {
    fn default() -> Self {
        Self::new(Bpm::default(), Seconds(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Ppq, Ticks};

    #[test]
    fn a_steady_placement_converts_both_ways() {
        let placement = Placement::new(Bpm(75.0), Seconds(0.5));
        assert_eq!(Ppq(96).ticks(placement.beats(Seconds(2.1))), Ticks(192));
        assert_eq!(placement.seconds(Beats(5.0)), Seconds(4.5));
    }

    #[test]
    fn a_stored_placement_comes_back_exactly_and_a_damaged_one_is_refused() {
        let anchors = vec![(Seconds(0.1 + 0.2), Beats(-1.0 / 3.0)), (Seconds(2.0_f64.sqrt()), Beats(1.0))];
        let placement = Placement::following(Bpm(97.0), anchors);
        let stored = serde_json::to_string(&placement).unwrap();
        assert_eq!(serde_json::from_str::<Placement>(&stored).unwrap(), placement);
        for (bpm, anchors) in
            [(0, "[[0, 0]]"), (97, "[]"), (97, "[[0, 0], [0, 1]]"), (97, "[[0, 1], [1, 0]]")]
        {
            let damaged = format!(r#"{{ "bpm": {bpm}, "anchors": {anchors} }}"#);
            assert!(serde_json::from_str::<Placement>(&damaged).is_err(), "{damaged}");
        }
    }

    #[test]
    fn a_changing_tempo_converts_both_ways_before_between_and_after_its_anchors() {
        let anchors = [(1.0, 0.0), (2.0, 1.0), (3.0, 5.0)].map(|(time, beats)| (Seconds(time), Beats(beats)));
        let placement = Placement::following(Bpm(120.0), anchors.to_vec());
        for (time, beats) in [(0.0, -2.0), (1.5, 0.5), (2.0, 1.0), (2.5, 3.0), (4.0, 7.0)] {
            assert_eq!(placement.beats(Seconds(time)), Beats(beats));
            assert_eq!(placement.seconds(Beats(beats)), Seconds(time));
        }
        assert_eq!(placement.with_bar_one(Seconds(2.0)).beats(Seconds(3.0)), Beats(4.0));
    }
}
