//! A roll as the step sequencer shows it: one note of each step, and no lengths.

use std::collections::HashMap;

use humroll_error::Result;
use humroll_link::{ApiCall, EACH, MAX_BATCH_STEPS, MAX_REPEATS, call};
use humroll_score::{PatternNumber, Ppq};

use super::lone::Steps;
use crate::{
    control::Control,
    handoff::Target,
    notes::{FlNote, MergeBase, Multiset, RollId, State},
    project::{LONGEST_ROW, Selection, step_ticks},
    transaction::{Baseline, Transaction},
};

/// The fine pitch of a step that is in tune.
const IN_TUNE: i64 = 120;
/// How many steps of the whole rack are watched for the producer's edits.
const STEPS_WATCHED: i64 = 2048;

/// A row as it was read, and whose its notes are.
pub(crate) struct StepRow {
    /// With the notes of the record that steps cannot show, which are taken to be there still.
    pub(crate) baseline: Baseline,
    pub(super) steps: Steps,
    /// How many steps were read.
    pub(super) length: i64,
}

impl StepRow {
    /// Reads as far as the pattern, the record or `wanted` reach. The pattern must be current.
    pub(super) fn read(
        fl: &mut Transaction<'_>,
        target: &Target,
        ppq: Ppq,
        wanted: &[FlNote],
    ) -> Result<Self> {
        let ledger = &fl.resources.ledger;
        let key = target.merge_base_key(fl.hello()?.project_load_id());
        let recorded =
            ledger.merge_base(&key, ppq).entries.into_iter().map(|entry| entry.attributed.note.time);
        let last_tick = recorded.chain(wanted.iter().map(|note| note.time)).max().unwrap_or(0);
        let length =
            pattern_length(fl, key.roll.pattern)?.max(last_tick / step_ticks(ppq) + 1).min(LONGEST_ROW);
        let steps = read_steps(fl, key.roll, ppq, length)?;

        let base = ledger.record_of(&key, ppq, &Vec::from_iter(steps.values().copied()));
        let contents = base.attribute(&with_unseen(&steps, length, &base));
        Ok(Self { baseline: Baseline { key, base, contents }, steps, length })
    }

    pub(super) fn roll(&self) -> RollId {
        self.baseline.key.roll
    }

    /// The step that shows `note`, if one does.
    pub(in crate::handoff) fn index_of(&self, note: &FlNote) -> Option<i64> {
        note.step_index(step_ticks(self.baseline.base.ppq))
    }
}

fn pattern_length(fl: &mut Transaction<'_>, pattern: PatternNumber) -> Result<i64> {
    fl.read_one(Control::PatternSteps(pattern).read())
}

/// As the controller script gives them: pitch, velocity, fine pitch, pan and shift, unless the step is off.
type RawSteps = Vec<Option<[i64; 5]>>;

fn read_call(roll: RollId) -> ApiCall {
    call!("humroll.read_step", roll.pattern, roll.channel, EACH)
}

pub(super) fn read_steps(fl: &mut Transaction<'_>, roll: RollId, ppq: Ppq, length: i64) -> Result<Steps> {
    fl.read_each(read_call(roll), 0..length).map(|steps| as_notes(steps, ppq))
}

/// The rows of the first channels, as many as can be read in a moment.
pub(super) fn read_rack(
    fl: &mut Transaction<'_>,
    pattern: PatternNumber,
    ppq: Ppq,
    least_length: i64,
) -> Result<Vec<(RollId, Steps)>> {
    let length = pattern_length(fl, pattern)?.max(least_length);
    let count = if length > MAX_REPEATS { 0 } else { (STEPS_WATCHED / length) as usize };
    let channels = Selection::read(fl)?.channels().take(count.min(MAX_BATCH_STEPS));
    let rolls = Vec::from_iter(channels.map(|channel| RollId { pattern, channel }));
    let rows: Vec<RawSteps> =
        fl.read_all(&Vec::from_iter(rolls.iter().map(|&roll| read_call(roll).over(0..length))))?;
    Ok(rolls.into_iter().zip(rows).map(|(roll, steps)| (roll, as_notes(steps, ppq))).collect())
}

fn as_notes(steps: RawSteps, ppq: Ppq) -> Steps {
    let note = |index: i64, [number, velocity, fine_pitch, pan, shift]: [i64; 5]| FlNote {
        number,
        velocity: FlNote::level(velocity),
        fine_pitch: fine_pitch - IN_TUNE,
        pan: FlNote::level(pan),
        ..FlNote::step(index * step_ticks(ppq) + shift, 0)
    };
    (0..).zip(steps).filter_map(|(index, step)| Some((index, note(index, step?)))).collect()
}

/// The notes of `steps`, completed by those of the record that the steps do not contradict.
fn with_unseen(steps: &Steps, length: i64, base: &MergeBase) -> Vec<FlNote> {
    let index_of = |note: &FlNote| note.step_index(step_ticks(base.ppq)).filter(|&index| index < length);
    let held = base.entries.iter().filter(|entry| entry.state == State::Present);
    let on_each: Multiset<i64> = held.filter_map(|entry| index_of(&entry.attributed.note)).collect();

    let mut unexplained: HashMap<i64, FlNote> = steps.clone().into_iter().collect();
    let mut notes = Vec::new();
    for note in base.entries.iter().filter(|entry| entry.is_written()).map(|entry| entry.attributed.note) {
        let is_there = match index_of(&note) {
            None => true,
            Some(index) if unexplained.get(&index) == Some(&FlNote { length: 0, ..note }) => {
                unexplained.remove(&index).is_some()
            }
            Some(index) => steps.contains_key(&index) && on_each.count(&index) > 1,
        };
        notes.extend(is_there.then_some(note));
    }
    notes.extend(unexplained.into_values());
    notes
}
