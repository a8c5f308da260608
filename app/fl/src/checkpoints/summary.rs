//! What a checkpoint's writes changed, in a producer's words.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use super::Saved;
use crate::{
    control::{Control, ControlValue},
    notes::{Edit, Multiset, RollId},
};

/// Levels are shown to the nearest of this many parts of 1.
const SHOWN_PARTS: f64 = 1000.0;

/// A sentence for each thing that changed, in order.
pub(super) fn changes(saved: &[Saved]) -> Vec<String> {
    let mut new_values = HashMap::new();
    for record in saved {
        if let Saved::ReadBack { control, value } = record {
            new_values.insert(*control, value);
        }
    }
    // A control's first record has the value from before the call.
    let mut told = HashSet::new();
    let describe = |record: &Saved| match record {
        Saved::Control { control, value } if told.insert(*control) => {
            of_control(*control, value, new_values.get(control).copied())
        }
        Saved::Meter(meter) => Some(format!("Time signature: was {meter}")),
        Saved::Preset { plugin, name } => Some(format!("Preset of {plugin}: was {name:?}")),
        Saved::Edit(edit) => Some(format!("Notes of {}: {}", roll_name(edit.roll), counts(edit))),
        Saved::Steps { pattern, channel, .. } => {
            Some(format!("Steps of {}", roll_name(RollId { pattern: *pattern, channel: *channel })))
        }
        Saved::Renumbered { from } => Some(format!("The patterns from {from} on moved up by one")),
        Saved::Lost(what) => Some(format!("Cannot be restored: {what}")),
        Saved::Control { .. }
        | Saved::ReadBack { .. }
        | Saved::Revised(_)
        | Saved::BeforeSolo { .. }
        | Saved::UndoHistory(_)
        | Saved::LoneSteps(_) => None,
    };
    saved.iter().filter_map(describe).collect()
}

fn of_control(control: Control, old: &ControlValue, new: Option<&ControlValue>) -> Option<String> {
    match new {
        None => Some(format!("{control}: was {}", shown(old))),
        Some(new) if new == old => None,
        Some(new) => Some(format!("{control}: {} to {}", shown(old), shown(new))),
    }
}

fn shown(value: &ControlValue) -> String {
    match value {
        ControlValue::Unknown => "unknown".to_owned(),
        ControlValue::Flag(is_on) => if *is_on { "on" } else { "off" }.to_owned(),
        ControlValue::Number(number) => ((number * SHOWN_PARTS).round() / SHOWN_PARTS).to_string(),
        ControlValue::Integer(_) | ControlValue::Text(_) => json!(value).to_string(),
    }
}

fn roll_name(roll: RollId) -> String {
    format!("channel {} in pattern {}", roll.channel, roll.pattern)
}

fn counts(edit: &Edit) -> String {
    // A note on both sides has only changed its owner, or its number of copies.
    let mut old: Multiset<_> = edit.removed.iter().map(|it| it.note).collect();
    let kept = edit.added.iter().filter(|it| old.take(&it.note)).count();
    let added = edit.added.len() - kept;
    let removed = edit.removed.len() - kept;
    match (added, removed) {
        (0, 0) => "none changed".to_owned(),
        _ if edit.is_move => format!("{added} changed"),
        (_, 0) => format!("{added} added"),
        (0, _) => format!("{removed} removed"),
        _ => format!("{added} added, {removed} removed"),
    }
}
