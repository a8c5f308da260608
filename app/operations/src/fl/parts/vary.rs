//! A variation of some bars of a piano roll.

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{handoff::Target, transaction::Transaction};
use humroll_notation::RollNote;
use humroll_score::{
    Beats, ChannelIndex, Key, Meter, Note, PatternNumber,
    arrange::{ChordChart, Kept, Variation, VariedNote},
};

use super::harmony::{harmony_of, key_to_work_in, other_pitched_channels};
use crate::{
    fl::{
        piano_roll::{Added, given_or_new, range_arguments},
        roll_copy::{Transfer, copy_changed},
        values::Written,
    },
    fl_call::Needs,
    operation::{Operation, destroys},
    topic::Topic,
};

/// The other channels' chords are those of the notes if their key has this share of them.
const LEAST_IN_KEY: f64 = 0.8;

pub(super) fn operations() -> Vec<Operation> {
    Topic::PianoRoll.with([destroys(
        "piano_roll_vary",
        vary,
        "Varies a melody, bassline, chords or drums so that they stay recognisable: each bar starts as it did, and \
         new notes fit the chords. In place, or into another pattern, channel or bar.",
    )
    .needs(Needs::Receipts)])
}

range_arguments! {
    struct Vary {
        #[serde_inline_default(0.5)]
        #[schemars(range(min = 0, max = 1))]
        amount: f64,
        /// What does not change at all.
        #[schemars(with = "Option<String>", extend("enum" = ["rhythm", "pitches", null]))]
        keep: Option<Kept>,
        to_channel: Option<ChannelIndex>,
        to_pattern: Option<PatternNumber>,
        /// From 1. Left out, the same bars.
        #[schemars(range(min = 1, max = 10_000))]
        to_bar: Option<u32>,
        seed: Option<i64>,
    }
}

fn vary(fl: &mut Transaction<'_>, arguments: Vary) -> Result<Written<Added>> {
    let Vary { amount, keep, to_channel, to_pattern, to_bar, .. } = arguments;
    let seed = given_or_new(arguments.seed);
    fl.lock_writes()?;
    let source = Target::of(fl, arguments.channel, arguments.pattern)?;
    let meter = fl.certain_timebase()?.meter;
    let others = other_pitched_channels(fl, &source)?;
    let around = harmony_of(fl, &others, source.pattern.number, None, meter)?.map(|found| found.chart);

    let transfer = Transfer { from: arguments.range(), to_channel, to_pattern, to_bar };
    let mut added = copy_changed(fl, &transfer, |notes, meter, key| {
        let (muted, heard): (Vec<RollNote>, Vec<RollNote>) =
            notes.into_iter().partition(|it| it.details.muted);
        let plain = Vec::from_iter(heard.iter().map(|it| it.note.clone()));
        let chart = chart_under(&plain, around, key, meter)?;
        let varied = Variation { amount, keep, seed: seed as u64 }.of(&plain, &chart)?;
        let detailed = |VariedNote { source, note }| RollNote { note, details: heard[source].details };
        Ok(varied.into_iter().map(detailed).chain(muted).collect())
    })?;
    added.now.seed = Some(seed);
    Ok(added)
}

/// The chords that `notes` play; or those `around` them, if they suit; or else the ones that they imply.
fn chart_under(
    notes: &[Note],
    around: Option<ChordChart>,
    key: Option<Key>,
    meter: Meter,
) -> Result<ChordChart> {
    let all_muted = || Error::new(ErrorCode::NoNotes, "All of those notes are muted. Choose others.");
    let key = key_to_work_in(notes, key).ok_or_else(all_muted)?;
    if let Some(own) = ChordChart::played(notes, Some(key), meter) {
        return Ok(own);
    }
    let suits = |chart: &ChordChart| {
        let in_key = notes.iter().filter(|note| chart.key().contains(note.midi)).count();
        in_key as f64 >= LEAST_IN_KEY * notes.len() as f64
    };
    let end = notes.iter().map(Note::end).fold(meter.bar(), Beats::max);
    match around.filter(suits) {
        Some(chart) if chart.end() >= end => Ok(chart),
        Some(chart) => Ok(chart.lasting(end)?),
        None => Ok(ChordChart::fitted(&[notes.to_vec()], key, meter)?.remove(0)),
    }
}
