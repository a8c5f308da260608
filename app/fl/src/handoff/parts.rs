//! One send to several rolls, which delivers all of its parts or none.

use std::collections::HashSet;

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{Flag, call, errors};

use super::{
    Roll, RollCount, RollSnapshot, Sent, Target,
    deliver::with_missed_hotkey,
    editor::{Editor, Plan, Reading, RollChange},
    outcome::counted,
    part::{Form, Part},
    steps::{StepRow, StepSequencer},
    take_back::roll_back,
};
use crate::{
    control::Control,
    notes::{FlNote, MergeBase, Merged, ReplacePolicy, Source},
    project::{LONGEST_ROW, step_ticks},
    roll_script::require_receipts,
    transaction::{Transaction, Verification},
};

/// A part, and the roll that FL has for it.
struct Aimed<'p> {
    part: &'p Part,
    target: Target,
}

fn aim<'p>(fl: &mut Transaction<'_>, parts: &'p [Part]) -> Result<Vec<Aimed<'p>>> {
    if parts.iter().any(|part| part.policy == ReplacePolicy::Everything) {
        require_receipts(&fl.hello()?)?;
    }
    let aimed = |part: &'p Part| {
        Ok(Aimed { part, target: Target::of(fl, Some(part.channel.index), Some(part.pattern))? })
    };
    parts.iter().map(aimed).collect()
}

/// Leaves FL on their pattern. With `agreed_digest`, it fails if the rolls have changed since they were counted.
///
/// `None`, with nothing written, if a kit takes more than steps, and FL's piano roll can only be added to.
pub(super) fn send(
    fl: &mut Transaction<'_>,
    parts: &[Part],
    agreed_digest: Option<u32>,
) -> Result<Option<Sent>> {
    let aimed = aim(fl, parts)?;
    let hello = fl.hello()?;
    let can_only_add = hello.has_roll_scripts() && require_receipts(&hello).is_err();
    fl.must_apply = true;
    let mut editor = Editor::new(fl, &aimed[0].target)?;
    let plans = match editor.plan(&aimed) {
        Err(error)
            if error.code == ErrorCode::Unsupported
                && can_only_add
                && matches!(parts, [Part { form: Form::Kit, .. }]) =>
        {
            return Ok(None);
        }
        plans => plans.map_err(|error| with_missed_hotkey(editor.fl(), error))?,
    };
    if agreed_digest.is_some_and(|agreed| agreed != digest(&plans)) {
        return Err(errors::roll_changed());
    }
    let verification = match editor.write(&plans) {
        Ok(verification) => verification,
        Err(error) => {
            let error = with_missed_hotkey(editor.fl(), error);
            return Err(roll_back(&mut editor, error));
        }
    };
    drop(editor);
    warn_of_fixed_length(fl, &plans);

    let is_empty_roll =
        |plan: &Plan| matches!(&plan.reading, Reading::Roll(it) if it.receipt.notes.is_empty());
    let with_hits = parts.iter().zip(&plans).filter(|(part, _)| !part.notes.is_empty());
    let targets = Vec::from_iter(with_hits.map(|(_, plan)| &plan.target));
    let is_update = parts.iter().all(|part| part.policy == ReplacePolicy::SameSource);
    Ok(Some(Sent {
        confirmed: verification == Verification::ReadBack,
        assumed_target: plans.iter().any(is_empty_roll),
        drum_channels: targets.iter().map(|target| target.channel.clone()).collect(),
        ..Sent::of_merges(&Vec::from_iter(plans.iter().map(|plan| &plan.merged)), is_update, targets[0])
    }))
}

/// Counts the notes that `parts` would remove, and changes nothing.
pub(super) fn count(fl: &mut Transaction<'_>, parts: &[Part]) -> Result<RollCount> {
    let aimed = aim(fl, parts)?;
    let plans = fl.preserving_view(|fl| Editor::new(fl, &aimed[0].target)?.plan(&aimed))?;
    let merges = Vec::from_iter(plans.iter().map(|plan| &plan.merged));
    Ok(RollCount {
        drum_channels: plans.iter().map(|plan| plan.target.channel.clone()).collect(),
        ..RollCount::of_merges(&merges, &plans[0].target, digest(&plans))
    })
}

/// Stands for the piano rolls that were read, as they were.
fn digest(plans: &[Plan]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for plan in plans {
        if let Reading::Roll(snapshot) = &plan.reading {
            hasher.update(&plan.target.channel.index.0.to_le_bytes());
            hasher.update(&snapshot.receipt.digest.to_le_bytes());
        }
    }
    hasher.finalize()
}

/// The hits are in FL by now, so a length that cannot be read is no failure.
fn warn_of_fixed_length(fl: &mut Transaction<'_>, plans: &[Plan]) {
    for plan in plans {
        let own = plan.merged.contents.notes.iter().filter(|attributed| attributed.source.is_some());
        let last_step = own.map(|it| it.note.time / step_ticks(plan.baseline().base.ppq)).max();
        if let Ok(length) = fl.read_one::<i64>(Control::PatternSteps(plan.target.pattern.number).read())
            && last_step >= Some(length)
        {
            fl.warn(format!(
                "The pattern is fixed at {length} steps, so later hits will not play. Lengthen it."
            ));
        }
    }
}

impl RollChange for Aimed<'_> {
    fn target(&self) -> &Target {
        &self.target
    }

    fn sender(&self) -> Option<Source> {
        Some(self.part.source).filter(|&source| source != Source::Tool)
    }

    fn plan_steps(
        &self,
        fl: &mut Transaction<'_>,
        sequencer: &mut StepSequencer,
    ) -> Result<Option<(StepRow, Merged)>> {
        let can_read_rolls = require_receipts(&fl.hello()?).is_ok();
        let ppq = sequencer.ppq();
        let notes = self.part.fl_notes(ppq, can_read_rolls);
        let fits = fits_steps(&notes, step_ticks(ppq));
        if can_read_rolls && (!fits || self.part.policy == ReplacePolicy::Everything) {
            return Ok(None);
        }
        if !fits {
            return Err(self.too_dense());
        }
        let row = sequencer.read(fl, &self.target, &notes)?;
        if can_read_rolls && self.has_sent_notes(fl, &row)? {
            return Ok(None);
        }
        let mut merged = self.part.merge_into(&row.baseline.contents, &notes, ppq);
        if !can_read_rolls {
            self.keep_doubtful_steps(fl, sequencer, &row, &mut merged);
        }
        match sequencer.can_write(&row, &merged.contents) {
            true => Ok(Some((row, merged))),
            false if can_read_rolls => Ok(None),
            false => Err(self.too_dense()),
        }
    }

    fn plan_roll(&self, roll: &mut Roll<'_, '_>) -> Result<(RollSnapshot, Merged)> {
        let seen = roll.read_visible()?;
        let ppq = seen.ppq;
        let notes = self.part.fl_notes(ppq, true);
        let before = roll.snapshot_for(seen, &notes, self.part.policy)?;
        let merged = self.part.merge_into(&before.baseline.contents, &notes, ppq);
        Ok((before, merged))
    }
}

/// Whether all are steps, and no two are different notes of one step.
fn fits_steps(notes: &[FlNote], step_ticks: i64) -> bool {
    let places: HashSet<_> = notes.iter().map(FlNote::pitch_and_start).collect();
    let indices: HashSet<_> = notes.iter().map(|note| note.time / step_ticks).collect();
    notes.iter().all(FlNote::is_step)
        && indices.len() == places.len()
        && indices.iter().all(|&it| it < LONGEST_ROW)
}

impl Aimed<'_> {
    /// Whether the lane has sent this roll anything but steps, of which only the piano roll tells.
    fn has_sent_notes(&self, fl: &mut Transaction<'_>, row: &StepRow) -> Result<bool> {
        let ledger = &fl.resources.ledger;
        let key = &row.baseline.key;
        let ppq = row.baseline.base.ppq;
        let has_notes = |base: &MergeBase| !base.written_by(self.part.source).all(FlNote::is_step);
        let own = ledger.merge_base(key, ppq);
        if own.was_read || has_notes(&own) {
            return Ok(has_notes(&own));
        }
        // The record of an earlier opening is of another project if this pattern has never had a note.
        Ok(ledger.other_merge_bases(key, ppq).take(1).any(|earlier| has_notes(&earlier))
            && !fl.read_one::<Flag>(call!("patterns.isPatternDefault", key.roll.pattern))?.is_set())
    }

    /// Where no piano roll can be read, an old hit stays if its step may hide a note of the producer's.
    fn keep_doubtful_steps(
        &self,
        fl: &mut Transaction<'_>,
        sequencer: &StepSequencer,
        row: &StepRow,
        merged: &mut Merged,
    ) {
        let kept = merged.keep(|note| !sequencer.can_remove(row, note));
        if kept.is_empty() {
            return;
        }
        let taken: HashSet<i64> = kept.iter().filter_map(|note| row.index_of(note)).collect();
        merged.leave_out(self.part.source, |note| {
            row.index_of(note).is_some_and(|index| taken.contains(&index))
        });
        fl.warn(format!(
            "{} in {} could not be updated: the project has been edited since, and this FL Studio cannot show \
             whether notes of yours lie on the same steps. Clear that channel's steps there, and send again.",
            counted(kept.len(), "old hit"),
            self.target.channel.name
        ));
    }

    fn too_dense(&self) -> Error {
        let reason = format!(
            "Nothing was sent: {} would have two hits on one step, and in this FL Studio humroll can only write steps.",
            self.target.channel.name
        );
        let manual = "Quantise to sixteenths and give each row its own channel, export a .mid file, or use FL \
                      Studio 2024 or later.";
        Error::unsupported(&reason, manual)
    }
}
