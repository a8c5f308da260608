//! The step sequencer. Its steps are notes, and turning one off deletes any note that starts on it.

use std::collections::HashSet;

use humroll_error::{Error, Result};
use humroll_link::{ApiCall, Flag, call};
use humroll_score::{ChannelIndex, PatternNumber};

use crate::{
    checkpoints::Saved,
    control::Control,
    handoff::{Target, in_roll},
    notes::{
        AttributedNote, FlNote, LOUDEST_STEP_VELOCITY, ReplacePolicy, RollId, Source, State, USUAL_VELOCITY,
    },
    project::step_ticks,
    roll_script::require_receipts,
    transaction::{Baseline, Change, Transaction, Verification},
};

/// A step, and its velocity. 0 is off.
type Step = (i64, u8);

impl Transaction<'_> {
    /// Gives each step its velocity; one that is on already stays as it is. Also says which pattern that was.
    ///
    /// A step that holds a note outside `scope` stays on.
    pub fn set_steps(
        &mut self,
        channel: ChannelIndex,
        pattern: Option<PatternNumber>,
        wanted: &[Step],
        policy: ReplacePolicy,
    ) -> Result<(PatternNumber, Change<Vec<u8>>)> {
        self.in_pattern(pattern, |fl, pattern| {
            let roll = RollId { pattern, channel };
            let look = |fl: &mut Self| -> Result<Vec<u8>> {
                let read = |(step, _): &Step| call!("channels.getGridBit", pattern, channel, step);
                let bits = fl.read_all::<Flag>(&wanted.iter().map(read).collect::<Vec<_>>())?;
                Ok(bits.into_iter().map(|bit| bit.is_set().into()).collect())
            };
            let before = look(fl)?;
            let differing =
                wanted.iter().zip(&before).filter(|((_, velocity), bit)| (*velocity > 0) != (**bit > 0));
            let (mut on, off): (Vec<Step>, Vec<Step>) =
                differing.map(|(step, _)| *step).partition(|(_, velocity)| *velocity > 0);
            let off: HashSet<i64> = off.into_iter().map(|(step, _)| step).collect();

            let mut withheld = HashSet::new();
            if policy == ReplacePolicy::AllOfHumroll && !on.is_empty() {
                let lit = wanted.iter().zip(&before).filter(|(_, bit)| **bit > 0).map(|((step, _), _)| *step);
                withheld = fl.turned_off_by_producer(roll, &lit.collect(), &on)?;
                on.retain(|(step, _)| !withheld.contains(step));
            }

            let (kept, outcome) = match require_receipts(&fl.hello()?) {
                Ok(()) => (fl.remove_notes_on(roll, &off, policy)?, fl.add_steps(roll, &on)?),
                Err(_) => fl.change_unreadable_steps(roll, &on, &off, policy)?,
            };
            if !kept.is_empty() {
                let count = kept.len();
                fl.warn(format!(
                    "Steps that may be the producer's stay on in channel {channel}: {count}. With \
                     clear_first: true they go."
                ));
            }
            let is_right = |seen: &Vec<u8>| {
                let should_be_on = |(step, velocity): &Step| {
                    (*velocity > 0 && !withheld.contains(step)) || kept.contains(step)
                };
                wanted.iter().zip(seen).all(|(step, bit)| should_be_on(step) == (*bit > 0))
            };
            let after = fl.read_back(look, is_right)?;
            let length: i64 = fl.read_one(Control::PatternSteps(pattern).read())?;
            if wanted.iter().any(|&(step, velocity)| velocity > 0 && step >= length) {
                fl.warn(format!("The pattern is fixed at {length} steps, so later ones will not play."));
            }
            let verified = is_right(&after);
            Ok((pattern, fl.check_applied(Change::new(before, after, verified), outcome)?))
        })
    }

    /// Those of `steps`, which are off, that humroll has written before. None if the whole row has been cleared.
    fn turned_off_by_producer(
        &mut self,
        roll: RollId,
        lit: &HashSet<i64>,
        steps: &[Step],
    ) -> Result<HashSet<i64>> {
        let base = self.unread_baseline(roll)?.base;
        let ticks = step_ticks(base.ppq);
        let written =
            base.entries.iter().filter(|entry| matches!(entry.state, State::Present | State::Overridden));
        let written: HashSet<FlNote> =
            written.map(|entry| entry.attributed.note).filter(FlNote::is_step).collect();
        if !written.iter().any(|note| lit.contains(&(note.time / ticks))) {
            return Ok(HashSet::new());
        }
        let again =
            steps.iter().filter(|&&(step, velocity)| written.contains(&FlNote::step(step * ticks, velocity)));
        let again: HashSet<i64> = again.map(|(step, _)| *step).collect();
        if !again.is_empty() {
            let count = again.len();
            self.warn(format!(
                "Steps that the producer has turned off stay off in channel {}: {count}.",
                roll.channel
            ));
        }
        Ok(again)
    }

    fn unread_baseline(&mut self, roll: RollId) -> Result<Baseline> {
        let ppq = self.read_one(call!("general.getRecPPQ"))?;
        let key = Target::of(self, Some(roll.channel), Some(roll.pattern))?
            .merge_base_key(self.hello()?.project_load_id());
        Ok(Baseline::unread(&self.resources.ledger, key, ppq))
    }

    /// Only the piano roll shows all that a step hides, so steps are turned off there. Gives those that stay on.
    fn remove_notes_on(
        &mut self,
        id: RollId,
        steps: &HashSet<i64>,
        policy: ReplacePolicy,
    ) -> Result<HashSet<i64>> {
        if steps.is_empty() {
            return Ok(HashSet::new());
        }
        in_roll(self, Some(id.channel), Some(id.pattern), |roll| {
            let before = roll.read()?;
            let ticks = step_ticks(before.receipt.ppq);
            // A step that has been shifted still belongs to its cell.
            let step_of = |AttributedNote { note, .. }: &AttributedNote| {
                Some(note.time / ticks)
                    .filter(|step| steps.contains(step) && (note.time % ticks == 0 || note.is_step()))
            };
            let mut notes = before.baseline.contents.notes.clone();
            notes.retain(|attributed| {
                step_of(attributed).is_none() || !policy.replaces(Source::Tool, attributed.source)
            });
            let kept = notes.iter().filter_map(step_of).collect();
            roll.write(&before, &before.baseline.contents.edited(notes), None).map(|_| kept)
        })
    }

    /// Turns `steps` on, and records them as humroll's. The inner error is a lost link.
    fn add_steps(&mut self, roll: RollId, steps: &[Step]) -> Result<Result<()>> {
        if steps.is_empty() {
            return Ok(Ok(()));
        }
        let before = self.unread_baseline(roll)?;
        let ticks = step_ticks(before.base.ppq);
        let note = |&(step, velocity): &Step| FlNote::step(step * ticks, velocity);
        // A write that is cut off can leave a step without its accent.
        let possible: HashSet<Step> =
            steps.iter().flat_map(|&step| [step, (step.0, USUAL_VELOCITY)]).collect();
        self.log_intent(&before, &before.with(possible.iter().map(note), Source::Tool), None)?;

        let mut ours = steps.to_vec();
        let outcome = self.turn_on(roll, &mut ours);
        if let Ok(now) = self.uncancellable(|fl| fl.velocities(roll, ours.iter().map(|(step, _)| *step))) {
            let written = now.iter().filter(|step| possible.contains(step)).map(note);
            self.revise(&before, &before.with(written, Source::Tool), Verification::ReadBack)?;
        }
        outcome
    }

    /// Where the piano roll cannot be read, only steps that are known to hide nothing are turned off.
    fn change_unreadable_steps(
        &mut self,
        roll: RollId,
        on: &[Step],
        off: &HashSet<i64>,
        policy: ReplacePolicy,
    ) -> Result<(HashSet<i64>, Result<()>)> {
        let own = if off.is_empty() { HashSet::new() } else { self.own_steps(roll)? };
        let kept: HashSet<i64> = off.difference(&own).copied().collect();
        if policy == ReplacePolicy::Everything && !kept.is_empty() {
            let reason =
                "Turning a step off deletes the notes on it, and this FL Studio gives no way to save them.";
            return Err(Error::unsupported(reason, "Clear the steps by hand, or write to another pattern."));
        }
        let off: Vec<i64> = off.intersection(&own).copied().collect();
        let mut changing: Vec<i64> = on.iter().map(|(step, _)| *step).chain(off.iter().copied()).collect();
        changing.sort_unstable();
        if !changing.is_empty() {
            let steps = self.velocities(roll, changing.into_iter())?;
            self.save([Saved::Steps { pattern: roll.pattern, channel: roll.channel, steps }])?;
        }
        let turn_off = |step| call!("channels.setGridBit", roll.pattern, roll.channel, step, false);
        match self.send_writes(&off.iter().map(turn_off).collect::<Vec<_>>())? {
            Ok(()) => Ok((kept, self.turn_on(roll, &mut on.to_vec())?)),
            lost => Ok((kept, lost)),
        }
    }

    /// Takes out of `steps` those that the producer has turned on meanwhile. The inner error is a lost link.
    fn turn_on(&mut self, roll: RollId, steps: &mut Vec<Step>) -> Result<Result<()>> {
        let RollId { pattern, channel } = roll;
        let mut ours = Vec::from_iter(steps.iter().map(|(step, _)| *step));
        let sending = self.turn_steps_on(roll, &mut ours);
        let ours: HashSet<i64> = ours.into_iter().collect();
        steps.retain(|(step, _)| ours.contains(step));
        if let lost @ Err(_) = sending? {
            return Ok(lost);
        }
        // A step takes a velocity only once it is on.
        let accented = steps.iter().filter(|(_, velocity)| *velocity != USUAL_VELOCITY);
        let accent = |(step, velocity): &Step| {
            call!("channels.setStepParameterByIndex", channel, pattern, step, velocity)
        };
        self.send_writes(&accented.map(accent).collect::<Vec<_>>())
    }

    fn velocities(&mut self, roll: RollId, steps: impl Iterator<Item = i64> + Clone) -> Result<Vec<Step>> {
        let read = |step| call!("channels.getCurrentStepParam", roll.pattern, roll.channel, step);
        let reads: Vec<ApiCall> = steps.clone().map(read).collect();
        // A step that is off reads -1.
        let velocities = self
            .read_all::<i64>(&reads)?
            .into_iter()
            .map(|velocity| velocity.clamp(0, LOUDEST_STEP_VELOCITY) as u8);
        Ok(steps.zip(velocities).collect())
    }

    /// The steps that humroll has turned on since anybody else may have changed the roll.
    fn own_steps(&mut self, roll: RollId) -> Result<HashSet<i64>> {
        let mut own = HashSet::new();
        for saved in self.saved_since_the_producers_last_edit()?.into_iter().rev() {
            match saved {
                Saved::Steps { ref steps, .. } if saved.roll() == Some(roll) => {
                    own.extend(steps.iter().filter(|(_, velocity)| *velocity == 0).map(|(step, _)| step));
                }
                Saved::Renumbered { .. } | Saved::Lost(_) => break,
                _ => {}
            }
        }
        Ok(own)
    }
}
