//! The step sequencer. Its steps are notes, and turning one off deletes any note that starts on it.

use std::collections::HashSet;

use super::{Change, Control, Remote, Saved};
use crate::{
    error::{FlError, Result},
    handoff::{Roll, Target, require_receipts},
    link::{Call, EACH, Flag, call},
};

/// FL's own, which a step has when it is turned on.
pub(crate) const USUAL_VELOCITY: u8 = 100;
pub(crate) const LONGEST_ROW: i64 = 16_384;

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
                let reads: Vec<Call> = wanted
                    .iter()
                    .map(|(step, _)| call!("channels.getGridBit", pattern, channel, step))
                    .collect();
                Ok(fl.read_all::<Flag>(&reads)?.into_iter().map(|bit| bit.is_set().into()).collect())
            };
            let before = look(fl)?;
            let differs = |((_, velocity), was_on): &(&(i64, u8), &u8)| (*velocity > 0) != (**was_on > 0);
            let changing: Vec<(i64, u8)> =
                wanted.iter().zip(&before).filter(differs).map(|(step, _)| *step).collect();
            fl.save_steps(channel, pattern, &changing)?;

            let bits = changing
                .iter()
                .map(|(step, velocity)| call!("channels.setGridBit", pattern, channel, step, *velocity > 0));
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
            let length: i64 = fl.read_one(Control::PatternSteps(pattern).read())?;
            if wanted.iter().any(|&(step, velocity)| velocity > 0 && step >= length) {
                fl.warn(format!("The pattern is fixed at {length} steps, so later ones will not play."));
            }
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
        let reads: Vec<Call> = changing
            .iter()
            .map(|(step, _)| call!("channels.getCurrentStepParam", pattern, channel, step))
            .collect();
        // A step that is off reads -1.
        let velocities =
            self.read_all::<i64>(&reads)?.into_iter().map(|velocity| velocity.clamp(0, 127) as u8);
        let steps = changing.iter().map(|(step, _)| *step).zip(velocities).collect();
        self.save([Saved::Steps { pattern, channel, steps }])
    }

    /// Only the piano roll shows all that a step hides. Where it cannot, only humroll's own steps are cleared.
    fn save_roll_under_steps(&mut self, channel: i64, pattern: i64, clearing: &[i64]) -> Result<bool> {
        if require_receipts(&self.hello()?).is_ok() {
            return self.keeping_place(|fl| {
                let target = Target::of(fl, Some(channel), Some(pattern))?;
                let mut roll = Roll::open(fl, target)?;
                let held = roll.read()?;
                roll.save(&held, &held.notes).map(|()| true)
            });
        }
        let own = self.own_steps(channel, pattern)?;
        if !clearing.iter().all(|step| own.contains(step)) {
            let reason =
                "Turning a step off deletes the notes on it, and this FL Studio gives no way to save them.";
            return Err(FlError::unsupported(
                reason,
                "Clear the steps by hand, or write to another pattern.",
            ));
        }
        self.warn(
            "These steps were humroll's own. A note drawn on one since has gone with it; FL's undo has that.",
        );
        Ok(false)
    }

    /// The steps that are on, up to the pattern's end or `beyond` it. The pattern must be current.
    pub(crate) fn steps_on(&mut self, channel: i64, pattern: i64, beyond: i64) -> Result<Vec<bool>> {
        let length: i64 = self.read_one(Control::PatternSteps(pattern).read())?;
        let steps = 0..(length + beyond).clamp(1, LONGEST_ROW);
        let bits = self.read_each(call!("channels.getGridBit", pattern, channel, EACH), steps)?;
        Ok(bits.into_iter().map(Flag::is_set).collect())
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
