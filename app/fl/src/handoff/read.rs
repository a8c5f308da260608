//! Reading a whole piano roll, and telling an empty one from a hidden one.
//!
//! While any note of a pattern is selected, a script sees only the selected notes of the open roll. So a
//! selection in another channel makes a full roll look empty, and only other evidence tells the two apart.

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{EACH, Flag, call, errors};
use humroll_score::{ChannelIndex, Ppq};

use super::{Roll, Target};
use crate::{
    notes::{FlNote, MergeBaseKey, ReplacePolicy, State},
    project::{Selection, step_ticks},
    roll_script::Receipt,
    transaction::Baseline,
};

/// How far into the pattern other channels are searched for a step.
const STEPS_SEARCHED: i64 = 64;
/// Each takes FL half a second to open and show.
const MAX_ROLLS_OPENED: usize = 12;

pub(super) const DESELECT: &str = "Notes selected in another channel of the pattern hide a roll from scripts: \
                                   deselect them in FL Studio (Ctrl+D, or Cmd+D), and try again.";

/// Whether the step sequencer would show it. Steps cannot be hidden.
pub(super) fn shows_as_step(note: &FlNote, ppq: Ppq) -> bool {
    note.time % step_ticks(ppq) == 0
}

fn hidden(evidence: &str) -> Error {
    Error::new(ErrorCode::Selection, format!("{evidence} {DESELECT}"))
}

/// A roll as it was read, and whose its notes are.
pub struct RollSnapshot {
    /// What the script saw.
    pub receipt: Receipt,
    /// Whose the notes are.
    pub baseline: Baseline,
    /// Whether it looks empty, and a selection in another channel could not be ruled out as the cause.
    pub may_be_hidden: bool,
}

impl Roll<'_, '_> {
    /// What the roll holds. The user is asked to run the script if need be.
    pub fn read(&mut self) -> Result<RollSnapshot> {
        let seen = self.read_visible()?;
        self.snapshot(seen, true)
    }

    /// The whole roll, as surely as is needed to merge `notes` into it, which were placed by what was `seen`.
    pub(super) fn snapshot_for(
        &mut self,
        seen: Receipt,
        notes: &[FlNote],
        policy: ReplacePolicy,
    ) -> Result<RollSnapshot> {
        // A hidden note on a step would have shown as one, so only other notes could double it.
        let could_double = !notes.iter().all(|note| shows_as_step(note, seen.ppq));
        let format = (seen.ppq, seen.meter());
        let snapshot = self.snapshot(seen, could_double || policy == ReplacePolicy::Everything)?;
        if format != (snapshot.receipt.ppq, snapshot.receipt.meter()) {
            return Err(errors::roll_changed());
        }
        Ok(snapshot)
    }

    /// Makes sure that `seen` is the whole roll, with the trouble of `checks_other_rolls` if need be.
    fn snapshot(&mut self, seen: Receipt, checks_other_rolls: bool) -> Result<RollSnapshot> {
        let key = self.merge_base_key()?;
        let (receipt, may_be_hidden) = self.rule_out_selection(seen, &key, checks_other_rolls)?;
        let baseline = Baseline::of_roll(&self.fl.resources.ledger, key, receipt.ppq, &receipt.notes);
        Ok(RollSnapshot { receipt, baseline, may_be_hidden })
    }

    /// Fails if the roll is found to be hidden. Otherwise gives it, and whether it may be hidden all the same.
    fn rule_out_selection(
        &mut self,
        seen: Receipt,
        key: &MergeBaseKey,
        checks_other_rolls: bool,
    ) -> Result<(Receipt, bool)> {
        let pattern = key.roll.pattern;
        if !seen.notes.is_empty()
            || self.fl.read_one::<Flag>(call!("patterns.isPatternDefault", pattern))?.is_set()
        {
            return Ok((seen, false));
        }
        if self.has_steps()? {
            return Err(hidden("This piano roll has notes that do not show."));
        }

        let ledger = &self.fl.resources.ledger;
        let own = ledger.merge_base(key, seen.ppq);
        let earlier = ledger.other_merge_bases(key, seen.ppq).take(usize::from(!own.was_read));
        let may_hide_ours = earlier.chain([own]).flat_map(|base| base.entries).any(|entry| {
            matches!(entry.state, State::Present | State::Unconfirmed)
                && !shows_as_step(&entry.attributed.note, seen.ppq)
        });
        if (checks_other_rolls || may_hide_ours)
            && let Some(again) = self.check_other_rolls()?
        {
            return Ok((again, false));
        }
        if may_hide_ours {
            let evidence = "The notes last sent to this piano roll do not show. If it is truly empty, draw any \
                            note in it.";
            return Err(hidden(evidence));
        }
        Ok((seen, true))
    }

    pub(super) fn has_steps(&mut self) -> Result<bool> {
        let roll = self.target.id();
        Ok(self.fl.steps_on(roll.channel, roll.pattern, 0)?.contains(&true))
    }

    /// The roll again, once the others have shown that nothing is selected; `None` if they could not be read.
    fn check_other_rolls(&mut self) -> Result<Option<Receipt>> {
        if !self.fl.can_press_hotkey()? {
            return Ok(None);
        }
        let own = self.target.clone();
        let verdict = self.has_no_selection();
        self.aim_at(own)?;
        if verdict? { self.read_visible_by_hotkey() } else { Ok(None) }
    }

    /// One roll that shows an unselected note settles it, so those that have steps come first.
    fn has_no_selection(&mut self) -> Result<bool> {
        let own = self.target.id();
        let others = Selection::read(self.fl)?.channels().filter(|&channel| channel != own.channel);
        let read_steps =
            |channel| call!("channels.getGridBit", own.pattern, channel, EACH).over(0..STEPS_SEARCHED);
        let steps: Vec<Vec<Flag>> = self.fl.read_all(&others.clone().map(read_steps).collect::<Vec<_>>())?;
        let has_steps = steps.into_iter().map(|bits| bits.into_iter().any(Flag::is_set));
        let mut others: Vec<(ChannelIndex, bool)> = others.zip(has_steps).collect();
        others.sort_by_key(|&(_, has_steps)| !has_steps);

        for &(channel, has_steps) in others.iter().take(MAX_ROLLS_OPENED) {
            let target = Target::of(self.fl, Some(channel), Some(own.pattern))?;
            let evidence = format!("{} has selected notes.", target.channel.name);
            match self.aim_at(target).and_then(|()| self.read_visible_by_hotkey()) {
                Ok(Some(other)) if !other.notes.is_empty() => return Ok(true),
                Ok(Some(_)) if has_steps => return Err(hidden("This pattern has notes that do not show.")),
                Ok(Some(_)) => {}
                Ok(None) => return Ok(false),
                Err(error) if error.code == ErrorCode::Selection => return Err(hidden(&evidence)),
                Err(error) if error.code == ErrorCode::WrongRoll => return Ok(false),
                Err(error) => return Err(error),
            }
        }
        Ok(others.len() <= MAX_ROLLS_OPENED)
    }
}
