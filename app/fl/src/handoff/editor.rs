//! Changing several rolls as one: each is read before any is written, by steps where they will do.

use humroll_error::Result;

use super::{
    Roll, RollSnapshot, Target,
    steps::{StepRow, StepSequencer},
};
use crate::{
    notes::{Merged, Source},
    transaction::{Baseline, Transaction, Verification},
};

/// What is to become of one roll, whatever that holds now.
pub(super) trait RollChange {
    fn target(&self) -> &Target;

    /// The lane, if this is a send that can be taken back.
    fn sender(&self) -> Option<Source>;

    /// `None` if it takes the piano roll.
    fn plan_steps(
        &self,
        fl: &mut Transaction<'_>,
        sequencer: &mut StepSequencer,
    ) -> Result<Option<(StepRow, Merged)>>;

    fn plan_roll(&self, roll: &mut Roll<'_, '_>) -> Result<(RollSnapshot, Merged)>;
}

/// How a roll was read, which is also how it is written.
pub(super) enum Reading {
    Steps(StepRow),
    Roll(RollSnapshot),
}

/// A change, worked out for its roll as that was read.
pub(super) struct Plan {
    pub(super) target: Target,
    sender: Option<Source>,
    pub(super) reading: Reading,
    pub(super) merged: Merged,
}

impl Plan {
    pub(super) fn baseline(&self) -> &Baseline {
        match &self.reading {
            Reading::Steps(row) => &row.baseline,
            Reading::Roll(snapshot) => &snapshot.baseline,
        }
    }
}

/// Both ways to FL's notes. The piano roll is opened only if a change takes it.
pub(super) struct Editor<'r, 'a> {
    roll: Roll<'r, 'a>,
    pub(super) sequencer: StepSequencer,
}

impl<'r, 'a> Editor<'r, 'a> {
    /// `first` is any of the rolls.
    pub(super) fn new(fl: &'r mut Transaction<'a>, first: &Target) -> Result<Self> {
        let sequencer = StepSequencer::open(fl)?;
        Ok(Self { roll: Roll::unopened(fl, first.clone()), sequencer })
    }

    pub(super) fn fl(&mut self) -> &mut Transaction<'a> {
        self.roll.fl
    }

    /// Reads the rolls, and changes no note.
    pub(super) fn plan(&mut self, changes: &[impl RollChange]) -> Result<Vec<Plan>> {
        let by_steps = changes.iter().map(|change| change.plan_steps(self.roll.fl, &mut self.sequencer));
        let by_steps: Vec<_> = by_steps.collect::<Result<_>>()?;
        // Reading a piano roll can wait for the producer, who may meanwhile draw a note on a step that is to go.
        let may_wait = by_steps.iter().any(Option::is_none);

        let mut plans = Vec::new();
        for (change, by_steps) in changes.iter().zip(by_steps) {
            let (reading, merged) =
                match by_steps.filter(|(_, merged)| !may_wait || merged.removed.is_empty()) {
                    Some((row, merged)) => (Reading::Steps(row), merged),
                    None => {
                        self.roll.go_to(change.target())?;
                        let (snapshot, merged) = change.plan_roll(&mut self.roll)?;
                        (Reading::Roll(snapshot), merged)
                    }
                };
            plans.push(Plan { target: change.target().clone(), sender: change.sender(), reading, merged });
        }
        Ok(plans)
    }

    /// Carries them out, up to the first that fails. Says how much is known of the least certain.
    pub(super) fn write(&mut self, plans: &[Plan]) -> Result<Verification> {
        // Steps go first, since they can be taken back without the producer if a piano roll then fails.
        let written = plans.iter().try_for_each(|plan| match &plan.reading {
            Reading::Steps(row) => {
                self.sequencer.write(self.roll.fl, row, &plan.merged.contents, plan.sender)
            }
            Reading::Roll(_) => Ok(()),
        });
        self.sequencer.save(self.roll.fl);
        written?;

        let mut least = Verification::ReadBack;
        // The roll that was read last is still open.
        for plan in plans.iter().rev() {
            if let Reading::Roll(snapshot) = &plan.reading {
                if !plan.merged.added.is_empty() || !plan.merged.removed.is_empty() {
                    self.roll.go_to(&plan.target)?;
                }
                least = least.min(self.roll.write(snapshot, &plan.merged.contents, plan.sender)?);
            }
        }
        Ok(least)
    }
}
