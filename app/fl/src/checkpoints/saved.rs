//! The records that a checkpoint holds.

use humroll_score::{ChannelIndex, Meter, PatternNumber};
use serde::{Deserialize, Serialize};

use crate::{
    control::{Control, ControlValue, Plugin, StripKind},
    notes::{Edit, RollId},
};

/// The length of FL's undo history, and the place in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct UndoHistory(i64, i64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Saved {
    Control {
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
    /// A change that no script can take back.
    Lost(String),
}

impl Saved {
    pub(crate) fn lost(what: impl Into<String>) -> Self {
        Self::Lost(what.into())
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
