//! Changing the notes that a piano roll holds. Whatever else a note has, such as a slide, stays with it.

use std::collections::{HashMap, HashSet, VecDeque};

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{
    Receipt,
    handoff::in_roll,
    notes::{AttributedNote, FlNote},
    project::step_ticks,
    require_receipts,
    transaction::{Change, Transaction, Verification},
};
use humroll_link::call;
use humroll_notation::{BentNotes, Notation, RollNote};
use humroll_score::{ChannelIndex, Grid, MAX_NOTES, Note, PatternNumber, Ppq, Ticks, generate};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    channels::Which as WhichChannel,
    piano_roll::{given_or_new, range_arguments, roll_arguments},
    roll_range::{Chosen, RollRange, check_count, copy_of, notes_in_beats, places},
    values::{Done, Written, written},
};
use crate::{
    declare::results,
    fl_call::Needs,
    operation::{Operation, destroys, writes},
    topic::Topic,
};

/// Times match to three decimals, since one such as 0.333 misses its tick by rounding alone.
const TIME_STEPS_PER_BAR: f64 = 1000.0;

pub(super) fn operations() -> Vec<Operation> {
    let edits = [
        destroys(
            "piano_roll_clear",
            clear,
            "Removes all of a piano roll's notes. The checkpoint keeps them.",
        ),
        destroys(
            "piano_roll_delete_notes",
            delete,
            "Removes the notes of some bars or pitches, or those that have the pitches and starts of notation or \
             notes.",
        ),
        writes(
            "piano_roll_transpose",
            transpose,
            "Moves a piano roll's notes up or down: all, or those of some bars or pitches.",
        ),
        writes(
            "piano_roll_quantize",
            quantize,
            "Moves the starts of a piano roll's notes towards a grid: all, or those of some bars or pitches.",
        ),
        writes(
            "piano_roll_humanize",
            humanize,
            "Varies the starts and velocities of a piano roll's notes at random: all, or those of some bars or \
             pitches.",
        ),
        writes(
            "piano_roll_duplicate",
            duplicate,
            "Copies the notes that start in a span of a piano roll to another time.",
        ),
    ];
    let quick = writes(
        "channel_quick_quantize",
        quick_quantize,
        "Runs FL's own quick quantise on the starts of a channel's notes in the current pattern.",
    )
    .flmcp("channels.quickQuantize")
    .in_topic(Topic::Channel);
    Topic::PianoRoll.with(edits.into_iter().map(|tool| tool.needs(Needs::Receipts)).chain([quick]))
}

/// A note's other fields are not compared, so that it can be deleted as it was added or read.
#[derive(Deserialize, JsonSchema)]
struct Spot {
    #[schemars(range(min = 0, max = 127))]
    midi: u8,
    /// Its start, in bars from 0.
    #[schemars(range(min = 0))]
    time_bars: f64,
    /// Only a slide note, or only one that sounds. Left out, either.
    slide: Option<bool>,
}

range_arguments! {
    struct Delete {
        /// As piano_roll_read gives it, such as "3|1 C2 3|2.5 Eb2".
        notation: Option<Notation>,
        #[schemars(length(min = 1, max = MAX_NOTES))]
        notes: Option<Vec<Spot>>,
    }

    struct Transpose {
        #[schemars(range(min = -127, max = 127))]
        semitones: i64,
    }

    struct Quantize {
        /// A note value, such as 1/16 or 1/8T, in place of grid_bars.
        grid: Option<Grid>,
        /// A sixteenth note in 4/4 is 0.0625.
        #[serde_inline_default(0.25)]
        #[schemars(range(min = 0.001, max = 100))]
        grid_bars: f64,
        /// The share of the way that a note goes.
        #[serde_inline_default(1.0)]
        #[schemars(range(min = 0, max = 1))]
        strength: f64,
    }

    struct Humanize {
        /// The most that a start moves, either way.
        #[serde_inline_default(0.02)]
        #[schemars(range(min = 0, max = 1))]
        timing_jitter_bars: f64,
        /// The most that a velocity changes, either way.
        #[serde_inline_default(0.1)]
        #[schemars(range(min = 0, max = 1))]
        velocity_jitter: f64,
        /// Left out, one is chosen and returned.
        seed: Option<i64>,
    }
}

roll_arguments! {
    struct Which {}

    struct Duplicate {
        /// Where the span starts, in bars from 0.
        #[schemars(range(min = 0, max = 10_000))]
        source_time_bars: f64,
        #[schemars(range(min = 0.0001, max = 10_000))]
        length_bars: f64,
        /// Where the copy starts, in bars from 0.
        #[schemars(range(min = 0, max = 10_000))]
        dest_time_bars: f64,
    }
}

results! {
    struct Edited {
        #[schemars(with = "u32")]
        channel: ChannelIndex,
        #[schemars(with = "u32")]
        pattern: PatternNumber,
        /// How many notes were added, changed or removed.
        changed: usize,
        /// Gives the same result again.
        #[serde(skip_serializing_if = "Option::is_none")]
        seed: Option<i64>,
    }
}

/// Before and after are counts of the roll's notes.
fn edit(
    fl: &mut Transaction<'_>,
    range: RollRange,
    change: impl FnOnce(&mut Transaction<'_>, &Chosen<'_>) -> Result<Vec<AttributedNote>>,
) -> Result<Written<Edited>> {
    in_roll(fl, range.channel, range.pattern, |roll| {
        let before = roll.read()?;
        let old = &before.baseline.contents.notes;
        let chosen = Chosen::in_range(&before, &range.notes);
        if !range.notes.is_everything() {
            chosen.require_some()?;
        }
        let new = change(roll.fl, &chosen)?;
        check_count(old.len(), new.len())?;
        let stacked_in = |notes: &[AttributedNote]| notes.len() - places(notes).len();
        if let stacked @ 1.. = stacked_in(&new).saturating_sub(stacked_in(old)) {
            roll.fl.warn(format!("{stacked} notes now start together with another of their pitch."));
        }
        let differing = old.iter().zip(&new).filter(|(old, new)| old.note != new.note).count();
        let changed = if new.len() == old.len() { differing } else { new.len().abs_diff(old.len()) };
        let count = new.len();
        let verified =
            roll.write(&before, &before.baseline.contents.edited(new), None)? == Verification::ReadBack;
        let edited = Edited {
            channel: roll.target.channel.index,
            pattern: roll.target.pattern.number,
            changed,
            seed: None,
        };
        written(Change::new(Some(old.len()), verified.then_some(count), verified), edited)
    })
}

fn clear(fl: &mut Transaction<'_>, Which { channel, pattern }: Which) -> Result<Written<Edited>> {
    edit(fl, RollRange::whole(channel, pattern), |_, _| Ok(Vec::new()))
}

fn delete(fl: &mut Transaction<'_>, delete: Delete) -> Result<Written<Edited>> {
    let range = delete.range();
    match (delete.notes, delete.notation, range.notes.is_everything()) {
        (Some(spots), None, true) => edit(fl, range, |fl, roll| without(fl, roll, &spots)),
        (None, Some(notation), true) => {
            notation.check()?;
            edit(fl, range, |fl, roll| {
                let meter = roll.receipt.meter();
                let spot = |RollNote { note, .. }| Spot {
                    midi: note.midi.get(),
                    time_bars: note.start.0 / meter.bar().0,
                    slide: Some(note.slide),
                };
                without(fl, roll, &Vec::from_iter(notation.notes(meter)?.into_iter().map(spot)))
            })
        }
        (None, None, false) => edit(fl, range, |_, roll| Ok(roll.others().collect())),
        _ => Err(Error::bad_argument(
            "notes",
            "Give one of: notation; notes; or bars, pitches or both. piano_roll_clear removes all notes.",
        )),
    }
}

/// The roll's notes, but for those at `spots`.
fn without(fl: &mut Transaction<'_>, roll: &Chosen<'_>, spots: &[Spot]) -> Result<Vec<AttributedNote>> {
    let held = places(roll.all);
    let bar_ticks = roll.receipt.bar_ticks();
    let slack = (bar_ticks / TIME_STEPS_PER_BAR).ceil() as i64;
    let find = |spot: &Spot| {
        let tick = (spot.time_bars * bar_ticks).round() as i64;
        let near = (0..=slack).flat_map(|distance| [tick.saturating_add(distance), tick - distance]);
        let held_at = |tick: i64| {
            let kinds = [false, true].into_iter().filter(|&kind| spot.slide.is_none_or(|it| it == kind));
            let places = kinds.map(|kind| ((spot.midi.into(), tick), kind));
            Vec::from_iter(places.filter(|place| held.contains(place)))
        };
        near.map(held_at).find(|places| !places.is_empty())
    };
    let to_delete: HashSet<_> = spots.iter().filter_map(find).flatten().collect();
    let missing: Vec<usize> = (0..spots.len()).filter(|&index| find(&spots[index]).is_none()).collect();
    if to_delete.is_empty() {
        return Err(Error::new(
            ErrorCode::NotFound,
            "The piano roll has none of those notes. piano_roll_read lists its own.",
        ));
    }
    if let Some(first) = missing.first() {
        fl.warn(format!("{} of the notes were not there, the first being notes[{first}].", missing.len()));
    }
    Ok(roll.all.iter().filter(|attributed| !to_delete.contains(&attributed.note.place())).copied().collect())
}

fn transpose(fl: &mut Transaction<'_>, transpose: Transpose) -> Result<Written<Edited>> {
    let semitones = transpose.semitones;
    edit(fl, transpose.range(), |_, roll| {
        roll.check_transposition(semitones)?;
        Ok(roll.each(|note| FlNote { number: note.number + semitones, ..note }))
    })
}

/// Moves a note's start `strength` of the way to the nearest multiple of `grid` ticks.
fn towards_grid(note: FlNote, grid: f64, strength: f64) -> FlNote {
    let time = note.time as f64;
    let nearest = (time / grid).round() * grid;
    FlNote { time: (time + strength * (nearest - time)).round() as i64, ..note }
}

fn quantize(fl: &mut Transaction<'_>, quantize: Quantize) -> Result<Written<Edited>> {
    let no_grid =
        || Error::bad_argument("grid", "With the grid off nothing would move. Give one such as 1/16.");
    let step = quantize.grid.map(|grid| grid.step().ok_or_else(no_grid)).transpose()?;
    edit(fl, quantize.range(), |fl, roll| {
        let step = step.unwrap_or(roll.receipt.meter().bar() * quantize.grid_bars);
        let grid = step.0 * f64::from(roll.receipt.ppq.0);
        Ok(with_slides_following(fl, roll, roll.each(|note| towards_grid(note, grid, quantize.strength))))
    })
}

fn humanize(fl: &mut Transaction<'_>, humanize: Humanize) -> Result<Written<Edited>> {
    let seed = given_or_new(humanize.seed);
    let mut edited = edit(fl, humanize.range(), |fl, roll| {
        let ppq = roll.receipt.ppq;
        let timing = roll.receipt.meter().bar() * humanize.timing_jitter_bars;
        let notes = notes_in_beats(roll.chosen(), ppq);
        let varied = generate::humanized(&notes, timing, humanize.velocity_jitter as f32, seed as u64)?;
        let mut varied = varied.iter();
        let moved = roll.each(|note| varied.next().map_or(note, |varied| placed_as(note, varied, ppq)));
        Ok(with_slides_following(fl, roll, moved))
    })?;
    edited.now.seed = Some(seed);
    Ok(edited)
}

/// `note` with the start, the length and the velocity of `other`.
fn placed_as(note: FlNote, other: &Note, ppq: Ppq) -> FlNote {
    let [time, length] = [other.start, other.length].map(|beats| ppq.ticks(beats).0);
    FlNote { time, length, velocity: FlNote::stored_level(other.velocity.into()), ..note }
}

/// `moved`, with each slide where it bends the notes that it bent in `roll`.
fn with_slides_following(
    fl: &mut Transaction<'_>,
    roll: &Chosen<'_>,
    moved: Vec<AttributedNote>,
) -> Vec<AttributedNote> {
    let ppq = roll.receipt.ppq;
    let old = notes_in_beats(roll.all.iter().copied(), ppq);
    let mut new = notes_in_beats(moved.iter().copied(), ppq);
    if let astray @ 1.. = BentNotes::among(&old).follow(&mut new, ppq.beats(Ticks(1))) {
        fl.warn(format!(
            "{astray} slides now bend other notes than before, since notes have moved over each other."
        ));
    }
    let follow = |(it, new): (AttributedNote, &Note)| {
        if it.note.slide { it.changed_to(placed_as(it.note, new, ppq)) } else { it }
    };
    moved.into_iter().zip(&new).map(follow).collect()
}

fn duplicate(fl: &mut Transaction<'_>, copy: Duplicate) -> Result<Written<Edited>> {
    edit(fl, RollRange::whole(copy.channel, copy.pattern), |_, roll| {
        let tick = |bars: f64| (bars * roll.receipt.bar_ticks()).round() as i64;
        let span = tick(copy.source_time_bars)..tick(copy.source_time_bars + copy.length_bars);
        let spanned = roll.narrowed(|note| span.contains(&roll.receipt.ppq.ticks(note.start).0));
        if spanned.chosen().next().is_none() {
            return Err(Error::new(
                ErrorCode::NotFound,
                "No note starts in that span. piano_roll_read lists the roll's notes.",
            ));
        }
        let held = places(roll.all);
        let copies = spanned.chosen().map(|it| copy_of(it, tick(copy.dest_time_bars) - span.start));
        Ok(roll.all.iter().copied().chain(copies.filter(|it| !held.contains(&it.note.place()))).collect())
    })
}

/// Before and after are the starts of the notes, in ticks. FL does not tell its grid, so only a move is proof.
fn quick_quantize(fl: &mut Transaction<'_>, WhichChannel { index }: WhichChannel) -> Result<Written<Done>> {
    let quantize = call!("channels.quickQuantize", index);
    if require_receipts(&fl.hello()?).is_err() {
        fl.save_irreversible(format!("FL's quantising of channel {index}; undo it in FL Studio"))?;
        return written(fl.execute_unverified(quantize)?, Done {});
    }
    in_roll(fl, Some(index), None, |roll| {
        let before = roll.read()?;
        let old = &before.baseline.contents;
        // Until the roll has been read again, FL's grid is taken to be its usual one.
        let grid = step_ticks(before.receipt.ppq) as f64;
        let expected = old.edited(Chosen::everything(&before).each(|note| towards_grid(note, grid, 1.0)));
        roll.fl.log_intent(&before.baseline, &expected, None)?;
        roll.fl.cancellable(|fl| fl.execute(quantize))?;
        let after = roll.read()?.receipt;
        if let Some(moved) = only_moved(&old.notes, &after.notes) {
            roll.fl.revise(&before.baseline, &old.edited(moved), Verification::ReadBack)?;
        }
        let starts = |roll: &Receipt| roll.notes.iter().map(|note| note.time).collect::<Vec<_>>();
        let has_moved = starts(&before.receipt) != starts(&after);
        if !has_moved {
            roll.fl.warn("No note moved. They may all have been on FL Studio's grid already.");
        }
        written(Change::new(starts(&before.receipt), starts(&after), has_moved), Done {})
    })
}

/// `old` with the starts of `new`, unless they differ in more than their starts, as when the producer has drawn
/// meanwhile. Quantising keeps notes in their order.
fn only_moved(old: &[AttributedNote], new: &[FlNote]) -> Option<Vec<AttributedNote>> {
    let timeless = |note: &FlNote| FlNote { time: 0, ..*note };
    let mut starts = HashMap::<FlNote, VecDeque<i64>>::new();
    for note in new {
        starts.entry(timeless(note)).or_default().push_back(note.time);
    }
    let moved = |attributed: &AttributedNote| {
        let time = starts.get_mut(&timeless(&attributed.note))?.pop_front()?;
        Some(attributed.changed_to(FlNote { time, ..attributed.note }))
    };
    old.iter().map(moved).collect::<Option<Vec<_>>>().filter(|moved| moved.len() == new.len())
}
