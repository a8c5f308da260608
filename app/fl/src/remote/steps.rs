//! The step sequencer. Its steps are notes, and turning one off deletes any note that starts on it.

use std::collections::HashSet;

use super::{Change, Remote, Saved};
use crate::{
    error::{FlError, Result},
    handoff::{Roll, Target, require_receipts},
    link::{Call, Flag, call},
};

/// FL's own, which a step has when it is turned on.
pub(crate) const USUAL_VELOCITY: u8 = 100;

impl Remote<'_> {
    /// Gives each step its velocity, where 0 is off; one that is on already stays as it is.
    /// Also says which pattern that was.
    pub(crate) fn set_steps(
        &mut self,
        channel: i64,
        pattern: Option<i64>,
        wanted: &[(i64, u8)],
    ) -> Result<(i64, Change)> {
        self.in_pattern(pattern, |fl, pattern| {
            let look = |fl: &mut Self| -> Result<Vec<u8>> {
                let reads: Vec<Call> =
                    wanted.iter().map(|(step, _)| call!("channels.getGridBit", channel, step)).collect();
                Ok(fl.read_all::<Flag>(&reads)?.into_iter().map(|bit| bit.is_set().into()).collect())
            };
            let before = look(fl)?;
            let differs = |((_, velocity), was_on): &(&(i64, u8), &u8)| (*velocity > 0) != (**was_on > 0);
            let changing: Vec<(i64, u8)> =
                wanted.iter().zip(&before).filter(differs).map(|(step, _)| *step).collect();
            fl.save_steps(channel, pattern, &changing)?;

            let bits = changing
                .iter()
                .map(|(step, velocity)| call!("channels.setGridBit", channel, step, *velocity > 0));
            let mut outcome = fl.act_and_look(&bits.collect::<Vec<_>>())?;
            if outcome.is_ok() {
                // A step takes a velocity only once it is on.
                let accented =
                    changing.iter().filter(|(_, velocity)| ![0, USUAL_VELOCITY].contains(velocity));
                let write = |(step, velocity): &(i64, u8)| {
                    call!("channels.setStepParameterByIndex", channel, pattern, step, velocity)
                };
                outcome = fl.act_and_look(&accented.map(write).collect::<Vec<_>>())?;
            }
            let is_right = |seen: &Vec<u8>| !wanted.iter().zip(seen).any(|pair| differs(&pair));
            let after = fl.read_back(look, is_right)?;
            Ok((pattern, fl.judge(Change::new(before, &after, is_right(&after)), outcome)?))
        })
    }

    fn save_steps(&mut self, channel: i64, pattern: i64, changing: &[(i64, u8)]) -> Result<()> {
        let clearing: Vec<i64> =
            changing.iter().filter(|(_, velocity)| *velocity == 0).map(|(step, _)| *step).collect();
        if changing.is_empty()
            || (!clearing.is_empty() && self.save_roll_under_steps(channel, pattern, &clearing)?)
        {
            return Ok(());
        }
        let reads: Vec<Call> =
            changing.iter().map(|(step, _)| call!("channels.getCurrentStepParam", channel, step)).collect();
        // A step that is off reads -1.
        let velocities =
            self.read_all::<i64>(&reads)?.into_iter().map(|velocity| velocity.clamp(0, 127) as u8);
        let steps = changing.iter().map(|(step, _)| *step).zip(velocities).collect();
        self.save([Saved::Steps { pattern, channel, steps }])
    }

    /// Only the piano roll shows all that a step hides. That can be done without, if the steps are our own.
    fn save_roll_under_steps(&mut self, channel: i64, pattern: i64, clearing: &[i64]) -> Result<bool> {
        let own = self.own_steps(channel, pattern)?;
        let are_own = clearing.iter().all(|step| own.contains(step));
        if are_own && !self.hotkey_is_armed()? {
            return Ok(false);
        }
        require_receipts(&self.hello()?).map_err(|_| {
            let reason = "Turning a step off deletes the notes on it, and this FL Studio gives no way to save them first.";
            FlError::unsupported(reason, "Clear the steps by hand, or write to another pattern.")
        })?;
        self.keeping_place(|fl| {
            let target = Target::of(fl, Some(channel), Some(pattern))?;
            let mut roll = Roll::open(fl, target)?;
            let Some(notes) = (if are_own { roll.read_by_hotkey()? } else { Some(roll.read()?) }) else {
                return Ok(false);
            };
            if notes.notes.is_empty() {
                let message = "Notes selected in FL Studio hide this channel's from humroll, so they cannot be \
                               saved before they go. Deselect them there, and try again.";
                return Err(FlError::new("selection", message));
            }
            roll.save(&notes, &notes.notes).map(|()| true)
        })
    }

    /// The steps that humroll has turned on since anything else of its doing changed that roll.
    fn own_steps(&mut self, channel: i64, pattern: i64) -> Result<HashSet<i64>> {
        let (load, mut own) = (self.hello()?.load(), HashSet::new());
        for saved in self.owner.checkpoints.recent(&load).flat_map(|saved| saved.into_iter().rev()) {
            match saved {
                Saved::Steps { pattern: p, channel: c, steps } if (p, c) == (pattern, channel) => {
                    own.extend(
                        steps.into_iter().filter(|(_, velocity)| *velocity == 0).map(|(step, _)| step),
                    );
                }
                Saved::Roll { pattern: p, channel: c, .. } if (p, c) == (pattern, channel) => break,
                Saved::Renumbered { .. } | Saved::Lost(_) => break,
                _ => {}
            }
        }
        Ok(own)
    }
}
