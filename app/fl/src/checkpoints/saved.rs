//! The records that a checkpoint holds.

use std::collections::{BTreeMap, BTreeSet};

use humroll_score::{ChannelIndex, Meter, PatternNumber};
use serde::{Deserialize, Serialize};

use crate::{
    control::{Control, ControlValue, Plugin, StripKind},
    notes::{Edit, FlNote, RollId},
};

/// The length of FL's undo history, and the place in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct UndoHistory(i64, i64);

impl UndoHistory {
    /// How many entries it has gained since it was `earlier`, unless something has been undone or redone.
    pub(crate) fn entries_since(self, earlier: Self) -> Option<i64> {
        (self.1 == earlier.1).then_some(self.0 - earlier.0)
    }
}

/// The rows of steps that sends have written, as they were when the undo history was `history`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LoneSteps {
    pub(crate) history: UndoHistory,
    pub(crate) rows: Vec<SeenRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SeenRow {
    pub(crate) roll: RollId,
    /// Those that are on, by their indices.
    pub(crate) steps: BTreeMap<i64, FlNote>,
    /// The indices of those that are known to be the only note on their step.
    pub(crate) lone: BTreeSet<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Saved {
    Control {
        control: Control,
        value: ControlValue,
    },
    /// What a control showed after its write. It serves only to tell what changed.
    ReadBack {
        control: Control,
        value: ControlValue,
    },
    Meter(Meter),
    Preset {
        plugin: Plugin,
        name: String,
    },
    /// What a write was about to do to a piano roll.
    Edit(Edit),
    /// What the latest of those, in the same roll, turned out to be.
    Revised(Edit),
    /// Each step with its velocity, which is 0 if it was off. Only where piano rolls cannot be read.
    Steps {
        pattern: PatternNumber,
        channel: ChannelIndex,
        steps: Vec<(i64, u8)>,
    },
    /// The strips to mute again when the solo of `soloed` ends.
    BeforeSolo {
        #[serde(rename = "rack")]
        kind: StripKind,
        soloed: i64,
        muted: Vec<i64>,
    },
    /// From this number on, patterns moved, so older records of them name the wrong ones.
    Renumbered {
        from: PatternNumber,
    },
    UndoHistory(UndoHistory),
    LoneSteps(LoneSteps),
    /// A change that no script can take back.
    Lost(String),
}

impl Saved {
    pub(crate) fn lost(what: impl Into<String>) -> Self {
        Self::Lost(what.into())
    }

    pub(crate) fn undo_history(&self) -> Option<UndoHistory> {
        if let Self::UndoHistory(history) = self { Some(*history) } else { None }
    }

    pub(crate) fn pattern(&self) -> Option<PatternNumber> {
        match self {
            Self::Control { control, .. } => control.pattern(),
            _ => self.roll().map(|roll| roll.pattern),
        }
    }

    pub(crate) fn roll(&self) -> Option<RollId> {
        match *self {
            Self::Edit(Edit { roll, .. }) => Some(roll),
            Self::Steps { pattern, channel, .. } => Some(RollId { pattern, channel }),
            _ => None,
        }
    }
}

/// Puts each revision in the place of what it revises, and leaves out the writes that changed nothing.
pub(super) fn revised(records: impl Iterator<Item = Saved>) -> Vec<Saved> {
    let mut saved: Vec<Saved> = Vec::new();
    for record in records {
        let Saved::Revised(edit) = record else {
            saved.push(record);
            continue;
        };
        if let Some(logged) = saved.iter_mut().rfind(|earlier| earlier.roll() == Some(edit.roll)) {
            *logged = Saved::Edit(edit);
        }
    }
    saved.retain(|record| !matches!(record, Saved::Edit(edit) if edit.is_empty()));
    saved
}
