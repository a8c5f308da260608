//! Copying a range of a piano roll to other bars, or to another channel or pattern.

use humroll_error::{Error, Result};
use humroll_fl::{
    handoff::{Target, in_roll},
    notes::{AttributedNote, ReplacePolicy},
    transaction::Transaction,
};
use humroll_notation::{Bars, NoteRange, RollNote, key_of};
use humroll_score::{ChannelIndex, Key, Meter, PatternNumber};

use super::{
    piano_roll::{Added, range_arguments},
    roll_range::{Chosen, RollRange, check_count, copy_of, notes_in_ticks, put},
    values::Written,
};
use crate::{
    excerpt,
    fl_call::Needs,
    operation::{Operation, destroys},
    topic::Topic,
};

/// As far as other tools reach, in bars from 1.
const LAST_BAR: u64 = 10_000;

pub(super) fn operations() -> Vec<Operation> {
    Topic::PianoRoll.with([destroys(
        "piano_roll_copy",
        copy,
        "Copies a piano roll's notes, or those of some bars or pitches, to another bar, channel or pattern. It can \
         repeat and transpose them.",
    )
    .needs(Needs::Receipts)])
}

range_arguments! {
    struct CopyNotes {
        /// Left out, the same.
        to_channel: Option<ChannelIndex>,
        /// Left out, the same.
        to_pattern: Option<PatternNumber>,
        /// From 1. Left out, the same bars.
        #[schemars(range(min = 1, max = 10_000))]
        to_bar: Option<u32>,
        /// How many copies, one after another.
        #[serde_inline_default(1)]
        #[schemars(range(min = 1, max = 1000))]
        times: u32,
        #[serde(default)]
        #[schemars(range(min = -127, max = 127))]
        semitones: i64,
        /// Removes the notes that are there first, the producer's too.
        #[serde(default)]
        replace: bool,
    }
}

/// Which notes are read, and where they go. What is left out of that is as where they come from.
pub(super) struct Transfer {
    pub(super) from: RollRange,
    pub(super) to_channel: Option<ChannelIndex>,
    pub(super) to_pattern: Option<PatternNumber>,
    /// From 1.
    pub(super) to_bar: Option<u32>,
}

/// What is made of the notes that were read.
struct Made {
    /// In the bars that they were read from.
    notes: Vec<AttributedNote>,
    times: u32,
    /// How far the range of pitches has moved.
    semitones: i64,
    /// For the notes in the range that they go to.
    policy: ReplacePolicy,
}

impl Transfer {
    /// `make` is also told whether the notes go back to where they come from.
    fn run(
        &self,
        fl: &mut Transaction<'_>,
        make: impl FnOnce(&Chosen<'_>, bool) -> Result<Made>,
    ) -> Result<(Written<Added>, Vec<RollNote>, Meter)> {
        in_roll(fl, self.from.channel, self.from.pattern, |roll| {
            let from = (roll.target.channel.index, roll.target.pattern.number);
            let to = (self.to_channel.unwrap_or(from.0), self.to_pattern.unwrap_or(from.1));
            let target = Target::of(roll.fl, Some(to.0), Some(to.1))?;
            let source = roll.read()?;
            let chosen = Chosen::in_range(&source, &self.from.notes);
            chosen.require_some()?;

            let Bars { first, last } = self.from.notes.bars.unwrap_or(Bars::ALL);
            let bar_count = last.unwrap_or_else(|| last_bar(&chosen)).max(first) - first + 1;
            let to_bar = self.to_bar.unwrap_or(first);
            let Made { notes, times, semitones, policy } = make(&chosen, to == from && to_bar == first)?;
            check_count(0, notes.len() * times as usize)?;
            let last_bar = u64::from(to_bar) + u64::from(bar_count) * u64::from(times) - 1;
            if times > 1 && last_bar > LAST_BAR {
                let message =
                    format!("The copies would end in bar {last_bar}, past bar {LAST_BAR}. Make fewer.");
                return Err(Error::bad_argument("times", message));
            }
            let copies = Vec::from_iter((0..times).flat_map(|time| {
                let bars = f64::from(to_bar + time * bar_count) - f64::from(first);
                let ticks = (bars * source.receipt.bar_ticks()).round() as i64;
                notes
                    .iter()
                    .map(move |&note| if ticks == 0 && to == from { note } else { copy_of(note, ticks) })
            }));
            let range = NoteRange {
                bars: Some(Bars { first: to_bar, last: u32::try_from(last_bar).ok() }),
                pitches: self.from.notes.pitches.as_ref().map(|pitches| pitches.transposed(semitones)),
            };

            let (ppq, meter) = (source.receipt.ppq, source.receipt.meter());
            let before = if to == from { source } else { roll.go_to(&target).and_then(|()| roll.read())? };
            if (before.receipt.ppq, before.receipt.meter()) != (ppq, meter) {
                return Err(humroll_link::errors::roll_changed());
            }
            let added = put(roll, &before, &copies, &range, policy)?;
            Ok((added, copies.iter().map(|it| it.note.in_beats(ppq)).collect(), meter))
        })
    }
}

/// The last bar that the chosen notes fill. One into which they only ring on for less than half does not count.
fn last_bar(roll: &Chosen<'_>) -> u32 {
    let filled = |it: AttributedNote| {
        let bars = (it.note.time + it.note.length) as f64 / roll.receipt.bar_ticks();
        roll.bar_of(&it.note).max(bars.round() as u32)
    };
    roll.chosen().map(filled).max().unwrap_or(1)
}

fn copy(fl: &mut Transaction<'_>, copy: CopyNotes) -> Result<Written<Added>> {
    let CopyNotes { to_channel, to_pattern, to_bar, times, semitones, replace, .. } = copy;
    let transfer = Transfer { from: copy.range(), to_channel, to_pattern, to_bar };
    let (added, ..) = transfer.run(fl, |roll, is_in_place| {
        if is_in_place && times == 1 && semitones == 0 {
            let message =
                "The copy would lie on its own notes. Give another to_bar, to_channel or to_pattern.";
            return Err(Error::bad_argument("to_bar", message));
        }
        roll.check_transposition(semitones)?;
        let transposed = |mut it: AttributedNote| {
            it.note.number += semitones;
            copy_of(it, 0)
        };
        let policy = if replace { ReplacePolicy::Everything } else { ReplacePolicy::Nothing };
        Ok(Made { notes: roll.chosen().map(transposed).collect(), times, semitones, policy })
    })?;
    Ok(added)
}

/// Writes what `change` makes of a range, given its notes in order of their starts and the whole roll's key.
///
/// Where they come from, they take the place of the range's notes. Elsewhere, they replace only humroll's.
pub(super) fn copy_changed(
    fl: &mut Transaction<'_>,
    transfer: &Transfer,
    change: impl FnOnce(Vec<RollNote>, Meter, Option<Key>) -> Result<Vec<RollNote>>,
) -> Result<Written<Added>> {
    let (mut added, notes, meter) = transfer.run(fl, |roll, is_in_place| {
        let ppq = roll.receipt.ppq;
        let all = Vec::from_iter(roll.all.iter().map(|it| it.note.in_beats(ppq)));
        let key = key_of(&excerpt::audible(&all), roll.receipt.key());
        let mut chosen = Vec::from_iter(roll.chosen().map(|it| it.note));
        chosen.sort_by_key(|note| note.time);
        let changed =
            change(chosen.iter().map(|note| note.in_beats(ppq)).collect(), roll.receipt.meter(), key)?;
        let policy = if is_in_place { ReplacePolicy::Everything } else { ReplacePolicy::AllOfHumroll };
        Ok(Made { notes: notes_in_ticks(&changed, ppq)?, times: 1, semitones: 0, policy })
    })?;
    added.now.notation = Some(excerpt::opening(notes, meter));
    Ok(added)
}
