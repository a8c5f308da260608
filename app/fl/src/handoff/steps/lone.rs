//! Knowing which steps hide nothing.
//!
//! The step sequencer shows one note of a step, and changing or clearing the step changes or deletes them all. A
//! step that humroll has turned on is alone until the producer draws a note there, which adds to FL's undo history.

use std::collections::{BTreeMap, BTreeSet};

use humroll_error::Result;
use humroll_score::PatternNumber;

use crate::{
    checkpoints::{LoneSteps, Saved, SeenRow, UndoHistory},
    notes::{FlNote, RollId},
    transaction::Transaction,
};

/// How many rows a record keeps.
const ROWS_KEPT: usize = 64;

/// A channel's steps that are on, by their indices.
pub(super) type Steps = BTreeMap<i64, FlNote>;

/// Rows as they were last seen, the latest last.
#[derive(Default)]
pub(super) struct SeenRows(Vec<SeenRow>);

impl SeenRows {
    /// The latest record, if humroll has changed no roll since; and how many entries of the undo history, besides
    /// humroll's own, are newer. There is none if anything has been undone or redone.
    pub(super) fn recall(fl: &mut Transaction<'_>) -> Result<Option<(Self, i64)>> {
        let load = fl.hello()?.project_load_id();
        let mut of_humroll = 0;
        for saved in fl.resources.checkpoints.recent(&load) {
            let may_change_notes = |record: &&Saved| {
                record.roll().is_some()
                    || matches!(record, Saved::LoneSteps(_) | Saved::Lost(_) | Saved::Renumbered { .. })
            };
            match saved.iter().rfind(may_change_notes) {
                Some(Saved::LoneSteps(LoneSteps { history, rows })) => {
                    let entries = fl.undo_history()?.entries_since(*history);
                    return Ok(entries.map(|entries| (Self(rows.clone()), entries - of_humroll)));
                }
                Some(_) => break,
                None => of_humroll += entries_of(&saved),
            }
        }
        Ok(None)
    }

    pub(super) fn save(&self, fl: &mut Transaction<'_>) -> Result<()> {
        let rows = self.0[self.0.len().saturating_sub(ROWS_KEPT)..].to_vec();
        let history = fl.undo_history()?;
        fl.save([Saved::LoneSteps(LoneSteps { history, rows })])
    }

    /// Notes how a row is now, and that its steps `written` are alone. Says how many steps have changed
    /// since it was last seen.
    pub(super) fn see(&mut self, roll: RollId, now: &Steps, written: impl IntoIterator<Item = i64>) -> usize {
        let earlier = self.0.iter().position(|row| row.roll == roll).map(|index| self.0.remove(index));
        let (before, mut lone) =
            earlier.map_or_else(|| (now.clone(), BTreeSet::new()), |row| (row.steps, row.lone));
        let indices = before.keys().chain(now.keys()).copied();
        let changed: BTreeSet<i64> = indices.filter(|index| before.get(index) != now.get(index)).collect();
        lone.retain(|index| !changed.contains(index));
        lone.extend(written);
        self.0.push(SeenRow { roll, steps: now.clone(), lone });
        changed.len()
    }

    /// How many steps reach all that were on in `pattern`, which can be fixed at fewer. At least one.
    pub(super) fn length_in(&self, pattern: PatternNumber) -> i64 {
        let rows = self.0.iter().filter(|row| row.roll.pattern == pattern);
        rows.filter_map(|row| row.steps.keys().last()).max().map_or(1, |last| last + 1)
    }

    pub(super) fn doubt_all(&mut self) {
        self.0.iter_mut().for_each(|row| row.lone.clear());
    }

    pub(super) fn is_lone(&self, roll: RollId, index: i64) -> bool {
        self.0.iter().any(|row| row.roll == roll && row.lone.contains(&index))
    }
}

/// How many entries a checkpoint's writes added to the undo history, where it says.
fn entries_of(saved: &[Saved]) -> i64 {
    let mut noted = saved.iter().filter_map(Saved::undo_history);
    let ends: Option<(UndoHistory, UndoHistory)> = noted.next().zip(noted.next_back());
    ends.and_then(|(start, end)| end.entries_since(start)).unwrap_or(0)
}
