//! Putting back what checkpoints hold.

use std::collections::HashSet;

use humroll_error::{Error, ErrorCode, Result};
use humroll_score::PatternNumber;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::{
    checkpoints::Saved,
    control::{Control, ControlValue, Plugin},
    notes::{ReplacePolicy, RollId},
    progress::Progress,
    roll_script::require_receipts,
    transaction::Transaction,
};

/// What going back to a checkpoint did.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Restored {
    /// How many values, rolls and rows of steps were seen to be as they had been.
    pub restored: usize,
    /// Whatever is not, and why.
    pub not_restored: Vec<String>,
}

#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Control(Control),
    Meter,
    Preset(Plugin),
    Roll(RollId),
}

impl Transaction<'_> {
    /// Takes back the writes of checkpoint `first` and of all later ones.
    pub fn restore(&mut self, first: u64, force: bool) -> Result<Restored> {
        let checkpoints = &self.resources.checkpoints;
        let now = self.hello()?.project_load_id();
        let ids = checkpoints.ids();
        let Some(header) = checkpoints.header(first) else {
            let message =
                format!("There is no checkpoint {first}. checkpoint_list names those that there are.");
            return Err(Error::new(ErrorCode::NotFound, message).with("newest", ids.first().copied()));
        };
        if header.load != now && !force {
            let message = "FL Studio has opened a project, restarted or reloaded humroll's script since that \
                           checkpoint. If the same project is open, restore it with force: true.";
            return Err(Error::new(ErrorCode::ProjectChanged, message));
        }
        let mut saved = Vec::new();
        for id in ids.into_iter().rev().filter(|&id| id >= first) {
            match checkpoints.header(id) {
                Some(later) if [&header.load, &now].contains(&&later.load) => {
                    saved.extend(checkpoints.saved(id)?)
                }
                _ => saved.push(Saved::lost(format!("Checkpoint {id}, which may be of another project"))),
            }
        }
        Ok(self.put_back(saved))
    }

    /// Takes back this transaction's own writes, to playback too.
    pub fn roll_back(&mut self) -> Result<Restored> {
        let saved = self.checkpoint().map(|id| self.resources.checkpoints.saved(id)).transpose()?;
        self.begin("rollback");
        let playback =
            self.playback_before.drain(..).map(|(control, value)| Saved::Control { control, value });
        let saved = playback.chain(saved.unwrap_or_default()).collect();
        Ok(self.uncancellable(|fl| fl.put_back(saved)))
    }

    fn put_back(&mut self, saved: Vec<Saved>) -> Restored {
        let can_read_rolls = self.hello().is_ok_and(|hello| require_receipts(&hello).is_ok());
        let saved = without_renumbered(saved);
        let plan = plan(saved.clone(), can_read_rolls);
        let mut outcome = Restored::default();
        let together = |a: &Saved, b: &Saved| [a, b].iter().all(|saved| is_independent(saved));
        let mut done = 0;
        for group in plan.chunk_by(together) {
            self.progress(Progress::new("Restoring.", Some(done as f32 / plan.len() as f32)));
            done += group.len();
            if group.len() > 1 && self.set_all(&settings(group)).is_ok_and(|change| change.verified) {
                outcome.restored += group.len();
                continue;
            }
            // One by one, to name those that fail.
            for record in group {
                match self.put_back_one(record, &saved) {
                    Ok(true) => outcome.restored += 1,
                    Ok(false) => outcome.not_restored.push(describe(record)),
                    Err(error) => outcome.not_restored.push(format!("{}: {error}", describe(record))),
                }
            }
        }
        outcome
    }

    fn put_back_one(&mut self, saved: &Saved, all: &[Saved]) -> Result<bool> {
        Ok(match saved {
            Saved::Control { control: control @ Control::PatternSteps(pattern), value } => {
                self.warn(format!(
                    "Pattern {pattern} has its old length. If that followed its notes, it is fixed now."
                ));
                self.set(*control, value.clone())?.verified
            }
            Saved::Control { control, value } => self.set(*control, value.clone())?.verified,
            Saved::Meter(meter) => self.set_meter(*meter)?.verified,
            Saved::Preset { plugin, name } => self.choose_preset_named(*plugin, name)?.verified,
            Saved::Steps { pattern, channel, steps } if require_receipts(&self.hello()?).is_err() => {
                self.set_steps(*channel, Some(*pattern), steps, ReplacePolicy::Everything)?.1.verified
            }
            Saved::Edit(edit) if require_receipts(&self.hello()?).is_err() => {
                self.undo_in_steps(edit.roll, all)?
            }
            _ if let Some(roll) = saved.roll() => self.undo_in_roll(roll, all)?,
            _ => false,
        })
    }
}

/// Records of a pattern that a clone has moved since name the wrong one.
fn without_renumbered(mut saved: Vec<Saved>) -> Vec<Saved> {
    let mut moved_from = PatternNumber(i64::MAX);
    for each in saved.iter_mut().rev() {
        match each {
            Saved::Renumbered { from } => moved_from = moved_from.min(*from),
            _ if each.pattern().is_some_and(|pattern| pattern >= moved_from) => {
                *each = Saved::lost(format!("{}, since a clone renumbered the patterns", describe(each)));
            }
            _ => {}
        }
    }
    saved
}

/// Of each thing its oldest record, in the order in which to put them back: the last changed first.
fn plan(mut saved: Vec<Saved>, can_read_rolls: bool) -> Vec<Saved> {
    let mut seen = HashSet::new();
    saved.retain(|each| match *each {
        Saved::Control { control, .. } => seen.insert(Subject::Control(control)),
        Saved::Meter(_) => seen.insert(Subject::Meter),
        Saved::Preset { plugin, .. } => seen.insert(Subject::Preset(plugin)),
        Saved::Steps { .. } if !can_read_rolls => true,
        Saved::Edit(_) | Saved::Steps { .. } => {
            each.roll().is_some_and(|roll| seen.insert(Subject::Roll(roll)))
        }
        Saved::BeforeSolo { .. }
        | Saved::ReadBack { .. }
        | Saved::Revised(_)
        | Saved::Renumbered { .. }
        | Saved::UndoHistory(_)
        | Saved::LoneSteps(_) => false,
        Saved::Lost(_) => true,
    });
    saved.reverse();
    saved
}

/// A send's level cannot even be read until its route is back, and playback takes a callback a step.
fn is_independent(saved: &Saved) -> bool {
    let Saved::Control { control, .. } = saved else { return false };
    !control.is_transient()
        && !matches!(control, Control::Route(..) | Control::Send(..) | Control::PatternSteps(_))
}

fn settings(group: &[Saved]) -> Vec<(Control, ControlValue)> {
    let setting = |saved: &Saved| match saved {
        Saved::Control { control, value } => Some((*control, value.clone())),
        _ => None,
    };
    group.iter().filter_map(setting).collect()
}

fn describe(saved: &Saved) -> String {
    match saved {
        Saved::Control { control, value } | Saved::ReadBack { control, value } => {
            format!("{control}, which was {}", json!(value))
        }
        Saved::Meter(meter) => format!("The time signature, which was {meter}"),
        Saved::Preset { plugin, name } => format!("The preset of {plugin}, which was {name:?}"),
        Saved::Edit(edit) | Saved::Revised(edit) => {
            format!("The notes of channel {} in pattern {}", edit.roll.channel, edit.roll.pattern)
        }
        Saved::Steps { pattern, channel, .. } => {
            format!("The steps of channel {channel} in pattern {pattern}")
        }
        Saved::Renumbered { from } => format!("The numbers of the patterns from {from}"),
        Saved::BeforeSolo { .. } => "The mutes from before a solo".to_owned(),
        Saved::UndoHistory(_) => "FL's undo history".to_owned(),
        Saved::LoneSteps(_) => "What was known of the steps".to_owned(),
        Saved::Lost(what) => what.clone(),
    }
}
