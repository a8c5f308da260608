//! The delay that Live shows.

use std::collections::VecDeque;

use humroll_dsp::Seconds;

/// Enough that one slow attack does not move the figure, and few enough that it follows a change of settings.
const NOTES_COUNTED: usize = 15;

/// The delays of the latest notes.
#[derive(Default)]
pub(super) struct RecentDelays(VecDeque<Seconds>);

impl RecentDelays {
    pub(super) fn push(&mut self, delay: Seconds) {
        self.0.push_front(delay);
        self.0.truncate(NOTES_COUNTED);
    }

    pub(super) fn median(&self) -> Option<Seconds> {
        let mut sorted = Vec::from(self.0.clone());
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        sorted.get(sorted.len() / 2).copied()
    }
}

#[test]
fn one_slow_note_does_not_count_and_old_notes_are_forgotten() {
    let mut delays = RecentDelays::default();
    assert_eq!(delays.median(), None);
    [0.03, 0.5, 0.04].map(Seconds).into_iter().for_each(|delay| delays.push(delay));
    assert_eq!(delays.median(), Some(Seconds(0.04)));
    (0..100).for_each(|_| delays.push(Seconds(0.02)));
    (0..10).for_each(|_| delays.push(Seconds(0.06)));
    assert_eq!(delays.median(), Some(Seconds(0.06)));
}
