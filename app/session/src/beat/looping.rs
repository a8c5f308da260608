//! Recording over a loop, and punching in: the bars that are played, and what is played in them.

use std::ops::Range;

use humroll_score::{Beats, Instrument, Note};
use humroll_sketch::RecordedOver;

use crate::{output::synth_notes, view::View};

/// A punch-in goes on for this long after its last bar, so that a last note that is let go late is whole.
const PUNCH_OUT_DELAY: Beats = Beats(0.5);

/// What the producer has asked to record over.
#[derive(Clone, Debug, Default)]
pub(super) struct Looping {
    /// The bars that they have marked.
    pub(super) bars: Option<Range<Beats>>,
    /// Whether each pass makes a take: of those bars, or of FL's loop.
    pub(super) repeats: bool,
}

impl Looping {
    pub(super) fn of(over: &RecordedOver, view: &View) -> Self {
        let repeats =
            if over.bars.is_some() { over.looped.is_some() } else { view.preferences.loop_recording };
        Self { bars: over.bars.clone(), repeats }
    }

    /// While humroll gives the beat.
    pub(super) fn over_own_beat(&self) -> RecordedOver {
        RecordedOver { looped: self.bars.clone().filter(|_| self.repeats), bars: self.bars.clone() }
    }

    /// While FL plays a pattern of this length, or a song of which it repeats `song_loop`. FL cannot be made to
    /// play the marked bars once, so its loop counts for a punch-in too.
    pub(super) fn over_fl(
        &self,
        pattern_length: Option<Beats>,
        song_loop: Option<Range<Beats>>,
    ) -> RecordedOver {
        if !self.repeats && self.bars.is_none() {
            return RecordedOver::default();
        }
        // Marked bars that reach past a short pattern make a pass of several of its rounds.
        let rounds =
            |length: Beats| self.bars.as_ref().map_or(1.0, |bars| (bars.end.0 / length.0).ceil().max(1.0));
        let pattern = pattern_length.map(|length| Beats(0.0)..length * rounds(length));
        RecordedOver { bars: self.bars.clone().or(song_loop.clone()), looped: pattern.or(song_loop) }
    }

    /// Where a punch-in ends by itself.
    pub(super) fn punch_out(&self) -> Option<Beats> {
        self.bars.as_ref().filter(|_| !self.repeats).map(|bars| bars.end + PUNCH_OUT_DELAY)
    }

    /// The notes of `lane` that lead into the marked bars.
    pub(super) fn lead_in(&self, view: &View, lane: Option<&str>) -> Vec<(Note, Instrument)> {
        let lane = view.lanes.iter().find(|it| Some(&*it.id) == lane && view.is_audible(it));
        let Some((bars, lane)) = self.bars.as_ref().zip(lane) else { return Vec::new() };
        let before = synth_notes(view, lane).filter(|(note, _)| note.start < bars.start);
        let ended = |note: Note| Note { length: note.length.min(bars.start - note.start), ..note };
        before.map(|(note, instrument)| (ended(note), instrument)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(start: f64, end: f64) -> Option<Range<Beats>> {
        Some(Beats(start)..Beats(end))
    }

    #[test]
    fn a_pass_is_fls_pattern_or_as_many_of_its_rounds_as_hold_the_marked_bars() {
        let looped = |bars, repeats| Looping { bars, repeats }.over_fl(Some(Beats(4.0)), None).looped;
        assert_eq!(looped(None, true), span(0.0, 4.0));
        assert_eq!(looped(span(4.0, 10.0), false), span(0.0, 12.0));
        assert_eq!(looped(None, false), None);
    }
}
