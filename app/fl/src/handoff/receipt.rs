//! What the piano-roll script says of a run.

use std::collections::HashSet;

use humroll_fl_scripts::JobNote;
use humroll_score::{Beats, Ppq};
use serde::Deserialize;

use crate::error::{FlError, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum State {
    Idle,
    Started,
    Done,
    Changed,
    Selection,
    Expired,
    Failed,
}

#[derive(Debug, Deserialize)]
pub(super) struct Receipt {
    pub(super) job: String,
    pub(super) state: State,
    ppq: u16,
    pub(super) added: usize,
    pub(super) already_there: usize,
    pub(super) removed: usize,
    pub(super) digest: u32,
    /// The roll as the script left it. Each row starts with number, time and length.
    notes: Vec<Vec<f64>>,
}

impl Receipt {
    pub(super) fn done(self) -> Result<Self> {
        let (code, message) = match self.state {
            State::Done => return Ok(self),
            State::Changed => (
                "roll_changed",
                "The piano roll changed after humroll read it, so nothing was written. Send again.",
            ),
            State::Selection => (
                "selection",
                "Selected notes hide the rest of the piano roll from scripts, so nothing was written. \
                 Deselect them in FL Studio (Ctrl+D, or Cmd+D), and send again.",
            ),
            State::Expired => {
                ("expired", "The job was too old when it ran, so nothing was written. Send again.")
            }
            State::Idle | State::Started | State::Failed => (
                "interrupted",
                "humroll's script did not finish in FL Studio. Check the piano roll, and undo there if \
                 it has changed.",
            ),
        };
        Err(FlError::new(code, message))
    }

    pub(super) fn note_count(&self) -> usize {
        self.notes.len()
    }

    /// Whether this later read shows the roll as `written` left it, with every one of `wanted` in place.
    pub(super) fn confirms(&self, written: &Self, wanted: &[JobNote]) -> bool {
        // FL may quantise the other fields as it writes back.
        let shapes = |receipt: &Self| -> Vec<Vec<i64>> {
            receipt.notes.iter().map(|row| row.iter().take(3).map(|&field| field as i64).collect()).collect()
        };
        let seen = shapes(self);
        let places: HashSet<&[i64]> = seen.iter().filter_map(|shape| shape.get(..2)).collect();
        let in_place = |note: &JobNote| {
            places.contains(&[note.number.into(), Ppq(self.ppq).ticks(Beats(note.start)).0][..])
        };
        seen == shapes(written) && wanted.iter().all(in_place)
    }
}
