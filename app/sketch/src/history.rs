//! Undo, as earlier texts of the document.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The oldest steps are forgotten when their texts take more than this.
const BUDGET_BYTES: usize = 64 << 20;

/// Any number. Changes that follow each other with the same number are undone together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gesture(pub u64);

#[derive(Debug, Default)]
pub(crate) struct History {
    past: VecDeque<String>,
    future: Vec<String>,
    gesture: Option<Gesture>,
}

impl History {
    /// Notes that a change has replaced the text `before`.
    pub(crate) fn record(&mut self, before: String, gesture: Option<Gesture>) {
        self.future.clear();
        if gesture.is_none() || gesture != self.gesture {
            self.past.push_back(before);
        }
        self.gesture = gesture;
        while self.past.len() > 1 && self.past.iter().map(String::len).sum::<usize>() > BUDGET_BYTES {
            self.past.pop_front();
        }
    }

    pub(crate) fn previous(&self) -> Option<&String> {
        self.past.back()
    }

    pub(crate) fn next(&self) -> Option<&String> {
        self.future.last()
    }

    pub(crate) fn went_back(&mut self, left: String) {
        self.past.pop_back();
        self.future.push(left);
        self.gesture = None;
    }

    pub(crate) fn went_forward(&mut self, left: String) {
        self.future.pop();
        self.past.push_back(left);
    }
}
