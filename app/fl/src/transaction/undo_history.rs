//! Whether the producer has edited the project between humroll's writes, where piano rolls cannot be read.
//!
//! Drawing a note adds to FL's undo history, so each checkpoint notes that at its start and at its end.

use humroll_error::Result;
use humroll_link::call;

use super::Transaction;
use crate::checkpoints::{Saved, UndoHistory};

impl Transaction<'_> {
    /// A record of the history as it is now, if this FL needs one.
    pub(crate) fn undo_history_record(&mut self) -> Result<Option<Saved>> {
        if self.hello()?.has_files {
            return Ok(None);
        }
        Ok(Some(Saved::UndoHistory(self.undo_history()?)))
    }

    pub(crate) fn undo_history(&mut self) -> Result<UndoHistory> {
        self.read(&[call!("general.getUndoHistoryCount"), call!("general.getUndoHistoryLast")])
    }

    /// What the latest checkpoints saved, oldest first, as far back as each began where the one before ended.
    pub(crate) fn saved_since_the_producers_last_edit(&mut self) -> Result<Vec<Saved>> {
        let load = self.hello()?.project_load_id();
        // A checkpoint that is still being written has no end yet.
        let mut next_start = if self.checkpoint().is_some() { None } else { Some(self.undo_history()?) };
        let mut unbroken = Vec::new();
        for saved in self.resources.checkpoints.recent(&load) {
            let mut noted = saved.iter().filter_map(Saved::undo_history);
            let Some(start) = noted.next() else { break };
            if next_start.is_some() && noted.next_back() != next_start {
                break;
            }
            next_start = Some(start);
            unbroken.push(saved);
        }
        Ok(unbroken.into_iter().rev().flatten().collect())
    }
}
