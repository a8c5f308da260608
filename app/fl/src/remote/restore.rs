//! Putting back what checkpoints hold.

use std::collections::HashSet;

use humroll_fl_scripts::Row;
use humroll_score::{Ppq, Ticks};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Control, Plugin, Remote, Saved};
use crate::{
    Progress,
    error::{FlError, Result},
    handoff::{Roll, Target},
};

/// What going back to a checkpoint did.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Restored {
    /// How many values, rolls and rows of steps were seen to be as they had been.
    pub(crate) restored: usize,
    /// Whatever is not, and why.
    pub(crate) not_restored: Vec<String>,
}

#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Control(Control),
    Meter,
    Preset(Plugin),
    Roll(i64, i64),
}

impl Remote<'_> {
    /// Takes back the writes of checkpoint `first` and of all later ones.
    pub(crate) fn restore(&mut self, first: u64, force: bool) -> Result<Restored> {
        let (checkpoints, now) = (&self.owner.checkpoints, self.hello()?.load());
        let ids = checkpoints.ids();
        let Some(header) = checkpoints.header(first) else {
            let message =
                format!("There is no checkpoint {first}. checkpoint_list names those that there are.");
            return Err(FlError::new("not_found", message).with("newest", ids.first().copied()));
        };
        if header.load != now && !force {
            let message = "FL Studio has opened a project, restarted or reloaded humroll's script since that \
                           checkpoint. If the same project is open, restore it with force: true.";
            return Err(FlError::new("project_changed", message));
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

    /// Takes back this transaction's own writes.
    pub(crate) fn roll_back(&mut self) -> Result<Restored> {
        let saved = self.checkpoint().map(|id| self.owner.checkpoints.saved(id)).transpose()?;
        self.begin("rollback");
        Ok(self.tidying(|fl| fl.put_back(saved.unwrap_or_default())))
    }

    fn put_back(&mut self, saved: Vec<Saved>) -> Restored {
        let plan = plan(saved);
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
            for saved in group {
                match self.put_back_one(saved) {
                    Ok(true) => outcome.restored += 1,
                    Ok(false) => outcome.not_restored.push(describe(saved)),
                    Err(error) => outcome.not_restored.push(format!("{}: {error}", describe(saved))),
                }
            }
        }
        outcome
    }

    fn put_back_one(&mut self, saved: &Saved) -> Result<bool> {
        Ok(match saved {
            Saved::Control { control, value } => self.set(*control, value)?.verified,
            Saved::Meter(meter) => self.set_meter(*meter)?.verified,
            Saved::Preset { plugin, name } => self.choose_preset_named(*plugin, name)?.verified,
            Saved::Steps { pattern, channel, steps } => {
                self.set_steps(*channel, Some(*pattern), steps)?.1.verified
            }
            Saved::Roll { pattern, channel, ppq, notes } => self.keeping_place(|fl| {
                let target = Target::of(fl, Some(*channel), Some(*pattern))?;
                let mut roll = Roll::open(fl, target)?;
                let now = roll.read()?;
                roll.rewrite(&now, &at_resolution(notes, *ppq, now.ppq))
            })?,
            Saved::BeforeSolo { .. } | Saved::Renumbered { .. } | Saved::Lost(_) => false,
        })
    }
}

/// Of each thing its oldest state, in the order in which to put them back: the last changed first.
fn plan(mut saved: Vec<Saved>) -> Vec<Saved> {
    let mut moved_from = i64::MAX;
    for each in saved.iter_mut().rev() {
        match each {
            Saved::Renumbered { from } => moved_from = moved_from.min(*from),
            _ if each.pattern().is_some_and(|pattern| pattern >= moved_from) => {
                *each = Saved::lost(format!("{}, since a clone renumbered the patterns", describe(each)));
            }
            _ => {}
        }
    }
    let mut seen = HashSet::new();
    saved.retain(|each| match *each {
        Saved::Control { control, .. } => seen.insert(Subject::Control(control)),
        Saved::Meter(_) => seen.insert(Subject::Meter),
        Saved::Preset { plugin, .. } => seen.insert(Subject::Preset(plugin)),
        Saved::Roll { pattern, channel, .. } => seen.insert(Subject::Roll(pattern, channel)),
        // A roll holds its steps.
        Saved::Steps { pattern, channel, .. } => !seen.contains(&Subject::Roll(pattern, channel)),
        Saved::BeforeSolo { .. } | Saved::Renumbered { .. } => false,
        Saved::Lost(_) => true,
    });
    saved.reverse();
    saved
}

/// A send's level cannot even be read until its route is back.
fn is_independent(saved: &Saved) -> bool {
    matches!(saved, Saved::Control { control, .. } if !matches!(control, Control::Route(..) | Control::Send(..)))
}

fn settings(group: &[Saved]) -> Vec<(Control, Value)> {
    let setting = |saved: &Saved| match saved {
        Saved::Control { control, value } => Some((*control, value.clone())),
        _ => None,
    };
    group.iter().filter_map(setting).collect()
}

fn at_resolution(notes: &[Row], then: Ppq, now: Ppq) -> Vec<Row> {
    let convert = |mut note: Row| {
        for ticks in &mut note[1..=2] {
            *ticks = now.ticks(then.beats(Ticks(*ticks as i64))).0 as f64;
        }
        note
    };
    notes.iter().copied().map(convert).collect()
}

fn describe(saved: &Saved) -> String {
    match saved {
        Saved::Control { control, value } => format!("The setting {}, which was {value}", json!(control)),
        Saved::Meter(meter) => format!("The time signature, which was {meter}"),
        Saved::Preset { plugin, name } => format!("The preset of {}, which was {name:?}", json!(plugin)),
        Saved::Roll { pattern, channel, .. } => {
            format!("The notes of channel {channel} in pattern {pattern}")
        }
        Saved::Steps { pattern, channel, .. } => {
            format!("The steps of channel {channel} in pattern {pattern}")
        }
        Saved::Renumbered { from } => format!("The numbers of the patterns from {from}"),
        Saved::BeforeSolo { .. } => "The mutes from before a solo".to_owned(),
        Saved::Lost(what) => what.clone(),
    }
}
