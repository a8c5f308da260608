//! Undo, as earlier texts of the documents with their results; and the log of who made each version.

use std::{collections::VecDeque, sync::Arc, time::SystemTime};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Text, WRITTEN_FILE, journal::FileChange, results::Results, text::Documents};

/// The oldest steps, and the oldest versions in the log, are forgotten when their texts take more than this.
const BUDGET_BYTES: usize = 64 << 20;
const MOST_STEPS: usize = 2_000;
const MOST_LOGGED: usize = 200;

/// Any number. Changes that follow each other with the same number are undone together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gesture(pub u64);

/// What undo or redo returns to.
#[derive(Clone)]
pub(crate) struct UndoState {
    pub(crate) documents: Documents,
    pub(crate) results: Results,
    /// What it takes to return the documents from which the sketch does not run.
    pub(crate) other_files: Vec<FileChange>,
}

#[derive(Default)]
pub(crate) struct History {
    past: VecDeque<UndoState>,
    future: Vec<UndoState>,
    gesture: Option<Gesture>,
}

impl History {
    /// Whether a change belongs to the step before it.
    pub(crate) fn continues(&self, gesture: Option<Gesture>) -> bool {
        gesture.is_some() && gesture == self.gesture
    }

    /// Notes that a change has replaced what was `before`.
    pub(crate) fn record(&mut self, before: UndoState, gesture: Option<Gesture>) {
        self.future.clear();
        if !self.continues(gesture) {
            let other_texts = before.other_files.iter().flat_map(|write| write.old.iter().chain(&write.new));
            let other_texts = other_texts.chain(before.documents.get(WRITTEN_FILE));
            let bytes = before.documents.sketch().len() + other_texts.map(|text| text.len()).sum::<usize>();
            let room = BUDGET_BYTES / bytes.max(1);
            self.past.push_back(before);
            self.past.drain(..self.past.len().saturating_sub(room.clamp(1, MOST_STEPS)));
        }
        self.gesture = gesture;
    }

    /// The gesture with which the next change joins the last step.
    pub(crate) fn reopen(&mut self) -> Gesture {
        *self.gesture.get_or_insert(Gesture(u64::MAX))
    }

    pub(crate) fn previous(&self) -> Option<&UndoState> {
        self.past.back()
    }

    pub(crate) fn next(&self) -> Option<&UndoState> {
        self.future.last()
    }

    pub(crate) fn went_back(&mut self, left: UndoState) {
        self.past.pop_back();
        self.future.push(left);
        self.gesture = None;
    }

    pub(crate) fn went_forward(&mut self, left: UndoState) {
        self.future.pop();
        self.past.push_back(left);
    }
}

/// A version that a document has had since the sketch was opened.
#[derive(Clone, Debug)]
pub struct LogEntry {
    /// The document.
    pub path: String,
    /// Absent if it was removed.
    pub text: Option<Text>,
    /// The sketch's revision with it.
    pub revision: u64,
    /// Who made it.
    pub author: String,
    /// When.
    pub time: SystemTime,
}

/// Oldest first.
#[derive(Clone, Default)]
pub(crate) struct Log(pub(crate) VecDeque<Arc<LogEntry>>);

impl Log {
    /// Whether `text` is the last version of the document that it has.
    pub(crate) fn ends_with(&self, path: &str, text: &Text) -> bool {
        self.0.iter().rfind(|entry| entry.path == path).is_some_and(|entry| entry.text.as_ref() == Some(text))
    }

    /// A gesture leaves only its last version.
    pub(crate) fn add(&mut self, entry: LogEntry, continues_gesture: bool) {
        // A program may write notes many times a second, which would crowd the other documents out.
        if entry.path == WRITTEN_FILE {
            return;
        }
        self.0.pop_back_if(|last| continues_gesture && last.path == entry.path);
        self.0.push_back(Arc::new(entry));
        let size = |entry: &Arc<LogEntry>| entry.text.as_ref().map_or(0, |text| text.len());
        while self.0.len() > MOST_LOGGED
            || (self.0.len() > 2 && self.0.iter().map(size).sum::<usize>() > BUDGET_BYTES)
        {
            self.0.pop_front();
        }
    }
}
