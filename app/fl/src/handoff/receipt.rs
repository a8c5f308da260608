//! What the piano-roll script says of a run.

use std::{cmp::Ordering, collections::HashSet};

use humroll_fl_scripts::{JobNote, Row};
use humroll_score::{Beats, Key, Meter, NoteNumber, Ppq, Scale};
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
pub(crate) struct Receipt {
    pub(super) job: String,
    pub(super) state: State,
    pub(crate) ppq: Ppq,
    meter: (u8, u8),
    /// The root that the roll snaps to, then for each note from C whether it is outside the scale.
    #[serde(default)]
    snap: Vec<i32>,
    pub(super) added: usize,
    pub(super) already_there: usize,
    pub(super) removed: usize,
    pub(super) digest: u32,
    /// The roll as a writing job found it.
    pub(super) before: Vec<Row>,
    /// The roll as the script left it.
    pub(crate) notes: Vec<Row>,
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

    pub(crate) fn meter(&self) -> Meter {
        Meter { numerator: self.meter.0, denominator: self.meter.1 }
    }

    /// A roll that snaps to every note has no key.
    pub(super) fn key(&self) -> Option<Key> {
        let (&root, outside) = self.snap.split_first().filter(|(_, it)| it.len() == 12 && it.contains(&1))?;
        let fits = |key: &Key| {
            (0..).zip(outside).all(|(note, &it)| key.contains(NoteNumber::saturating(note)) == (it == 0))
        };
        Scale::ALL.iter().map(|&scale| Key::new(root, scale)).find(fits)
    }

    pub(crate) fn bar_ticks(&self) -> f64 {
        self.meter().bar().0 * f64::from(self.ppq.0)
    }

    /// Whether the roll has exactly these notes. FL rounds their fractions, to 1/128 at the coarsest.
    pub(crate) fn holds(&self, rows: &[Row]) -> bool {
        let sorted = |rows: &[Row]| {
            let mut rows = rows.to_vec();
            rows.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
            rows
        };
        let alike = |(a, b): (Row, Row)| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1.0 / 127.0);
        rows.len() == self.notes.len() && sorted(rows).into_iter().zip(sorted(&self.notes)).all(alike)
    }

    /// Whether a note of each pitch starts where `wanted` has it, in bars of `bar` if that is given.
    pub(super) fn has_all(&self, wanted: &[JobNote], bar: Option<f64>) -> bool {
        let stretch = bar.map_or(1.0, |bar| self.meter().bar().0 / bar);
        let places: HashSet<_> = self.notes.iter().map(|row| (row[0] as u8, row[1] as i64)).collect();
        wanted
            .iter()
            .all(|note| places.contains(&(note.number, self.ppq.ticks(Beats(note.start * stretch)).0)))
    }
}
