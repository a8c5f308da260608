//! Putting a piano roll back, without taking away what the user has drawn in it since.

use std::collections::HashSet;

use humroll_fl_scripts::Row;
use humroll_score::{Ppq, Ticks};

use super::{Remote, Saved};
use crate::{
    error::{FlError, Result},
    handoff::{Roll, Target},
};

/// Number, time and length.
type Shape = [i64; 3];

/// What the records of one roll tell, beyond its oldest state.
pub(super) struct RollHistory {
    pattern: i64,
    channel: i64,
    /// Notes that appeared between humroll's writes.
    users: HashSet<Shape>,
    /// How humroll left it, if that was seen.
    left: Option<HashSet<Shape>>,
}

fn shape(note: &Row) -> Shape {
    [note[0] as i64, note[1] as i64, note[2] as i64]
}

impl RollHistory {
    pub(super) fn of(pattern: i64, channel: i64, saved: &[Saved]) -> Self {
        let mut history = Self { pattern, channel, users: HashSet::new(), left: None };
        for record in saved {
            match record {
                Saved::Roll { pattern: p, channel: c, notes, .. } if (*p, *c) == (pattern, channel) => {
                    history.found(notes)
                }
                Saved::RollLeft { pattern: p, channel: c, notes } if (*p, *c) == (pattern, channel) => {
                    history.left = Some(notes.iter().map(shape).collect());
                }
                Saved::Steps { pattern: p, channel: c, steps }
                    if (*p, *c) == (pattern, channel) && !steps.is_empty() =>
                {
                    history.left = None;
                }
                _ => {}
            }
        }
        history
    }

    fn found(&mut self, notes: &[Row]) {
        if let Some(left) = self.left.take() {
            self.users.extend(notes.iter().map(shape).filter(|note| !left.contains(note)));
        }
    }

    /// Gives the roll its `oldest` notes, which are at the resolution `ppq`. Says whether that was seen.
    pub(super) fn restore(mut self, fl: &mut Remote<'_>, oldest: &[Row], ppq: Ppq) -> Result<bool> {
        fl.keeping_place(|fl| {
            let target = Target::of(fl, Some(self.channel), Some(self.pattern))?;
            let mut roll = Roll::open(fl, target)?;
            let now = roll.read()?;
            if now.notes.is_empty() && self.left.as_ref().is_some_and(|left| !left.is_empty()) {
                let message = "It reads as empty, where humroll left notes. They were deleted, or a selection in \
                               another channel hides them.";
                return Err(FlError::new("selection", message));
            }
            if now.ppq == ppq {
                self.found(&now.notes);
            }
            let mut notes: Vec<Row> = oldest.iter().map(|&note| at_resolution(note, ppq, now.ppq)).collect();
            for note in &notes {
                self.users.remove(&shape(note));
            }
            notes.extend(now.notes.iter().filter(|note| self.users.contains(&shape(note))));
            if let kept @ 1.. = notes.len() - oldest.len() {
                let channel = self.channel;
                roll.fl.warn(format!("{kept} notes that the producer has drawn or moved in channel {channel} were kept."));
            }
            roll.rewrite(&now, &notes)
        })
    }
}

fn at_resolution(mut note: Row, then: Ppq, now: Ppq) -> Row {
    for ticks in &mut note[1..=2] {
        *ticks = now.ticks(then.beats(Ticks(*ticks as i64))).0 as f64;
    }
    note
}
