//! Changing the notes that a piano roll holds. Whatever else a note has, such as a slide, stays with it.

use std::collections::{HashMap, HashSet, VecDeque};

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{
    Receipt,
    handoff::in_roll,
    notes::{AttributedNote, FlNote, Place, Source},
    project::step_ticks,
    require_receipts,
    transaction::{Change, Transaction, Verification},
};
use humroll_link::call;
use humroll_score::{ChannelIndex, MAX_NOTES, Note, NoteNumber, PatternNumber, Ticks, generate};

use super::{
    channels::Which as WhichChannel,
    piano_roll::{given_or_new, roll_arguments},
    values::{Done, Written, written},
};
use crate::{
    declare::{arguments, results},
    fl_call::Needs,
    operation::{Operation, destroys, writes},
    topic::Topic,
};

const HIGHEST_NOTE: i64 = 127;
/// Times match to three decimals, since one such as 0.333 misses its tick by rounding alone.
const TIME_STEPS_PER_BAR: f64 = 1000.0;

pub(super) fn operations() -> Vec<Operation> {
    let edits = [
        destroys(
            "piano_roll_clear",
            clear,
            "Removes all of a piano roll's notes. The checkpoint keeps them.",
        ),
        destroys("piano_roll_delete_notes", delete, "Removes the notes that have these pitches and starts."),
        writes("piano_roll_transpose", transpose, "Moves all of a piano roll's notes up or down."),
        writes("piano_roll_quantize", quantize, "Moves the starts of a piano roll's notes towards a grid."),
        writes(
            "piano_roll_humanize",
            humanize,
            "Varies the starts and velocities of a piano roll's notes at random.",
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

arguments! {
    struct Spot {
        #[schemars(range(min = 0, max = 127))]
        midi: u8,
        /// Its start, in bars from 0.
        #[schemars(range(min = 0))]
        time_bars: f64,
        /// Not compared, so that a note can be deleted as it was added.
        #[serde(rename = "duration_bars")]
        _duration_bars: Option<f64>,
        /// Not compared.
        #[serde(rename = "velocity")]
        _velocity: Option<f64>,
        /// Not compared.
        #[serde(rename = "pan")]
        _pan: Option<f64>,
        /// Only a slide note, or only one that sounds. Left out, either.
        slide: Option<bool>,
        /// Not compared.
        #[serde(rename = "porta")]
        _porta: Option<bool>,
        /// Not compared.
        #[serde(rename = "color")]
        _color: Option<u8>,
    }
}

roll_arguments! {
    struct Which {}

    struct Delete {
        #[schemars(length(min = 1, max = MAX_NOTES))]
        notes: Vec<Spot>,
    }

    struct Transpose {
        #[schemars(range(min = -127, max = 127))]
        semitones: i64,
    }

    struct Quantize {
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
    (channel, pattern): (Option<ChannelIndex>, Option<PatternNumber>),
    change: impl FnOnce(&mut Transaction<'_>, &Receipt, &[AttributedNote]) -> Result<Vec<AttributedNote>>,
) -> Result<Written<Edited>> {
    in_roll(fl, channel, pattern, |roll| {
        let before = roll.read()?;
        let old = &before.baseline.contents.notes;
        let new = change(roll.fl, &before.receipt, old)?;
        if new.len() > MAX_NOTES.max(old.len()) {
            let message = format!("A piano roll takes at most {MAX_NOTES} notes from humroll. Use fewer.");
            return Err(Error::new(ErrorCode::TooManyNotes, message).with("limit", MAX_NOTES));
        }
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

fn each(notes: &[AttributedNote], change: impl Fn(FlNote) -> FlNote) -> Vec<AttributedNote> {
    notes.iter().map(|old| old.changed_to(change(old.note))).collect()
}

fn places(notes: &[AttributedNote]) -> HashSet<Place> {
    notes.iter().map(|attributed| attributed.note.place()).collect()
}

fn clear(fl: &mut Transaction<'_>, Which { channel, pattern }: Which) -> Result<Written<Edited>> {
    edit(fl, (channel, pattern), |_, _, _| Ok(Vec::new()))
}

fn delete(fl: &mut Transaction<'_>, Delete { notes, channel, pattern }: Delete) -> Result<Written<Edited>> {
    edit(fl, (channel, pattern), |fl, roll, old| {
        let held = places(old);

        let slack = (roll.bar_ticks() / TIME_STEPS_PER_BAR).ceil() as i64;
        let find = |spot: &Spot| {
            let tick = (spot.time_bars * roll.bar_ticks()).round() as i64;
            let near = (0..=slack).flat_map(|distance| [tick.saturating_add(distance), tick - distance]);
            let held_at = |tick: i64| {
                let kinds = [false, true].into_iter().filter(|&kind| spot.slide.is_none_or(|it| it == kind));
                let places = kinds.map(|kind| ((spot.midi.into(), tick), kind));
                Vec::from_iter(places.filter(|place| held.contains(place)))
            };
            near.map(held_at).find(|places| !places.is_empty())
        };
        let to_delete: HashSet<_> = notes.iter().filter_map(find).flatten().collect();
        let missing: Vec<usize> = (0..notes.len()).filter(|&index| find(&notes[index]).is_none()).collect();
        if to_delete.is_empty() {
            return Err(Error::new(
                ErrorCode::NotFound,
                "The piano roll has none of those notes. piano_roll_read lists its own.",
            ));
        }
        if let Some(first) = missing.first() {
            fl.warn(format!(
                "{} of the notes were not there, the first being notes[{first}].",
                missing.len()
            ));
        }
        Ok(old.iter().filter(|attributed| !to_delete.contains(&attributed.note.place())).copied().collect())
    })
}

fn transpose(
    fl: &mut Transaction<'_>,
    Transpose { semitones, channel, pattern }: Transpose,
) -> Result<Written<Edited>> {
    edit(fl, (channel, pattern), |_, roll, old| {
        let numbers = roll.notes.iter().map(|note| note.number);
        let down = -numbers.clone().min().unwrap_or(HIGHEST_NOTE);
        let up = HIGHEST_NOTE - numbers.max().unwrap_or(0);
        if !(down..=up).contains(&semitones) {
            let message = format!("That would take notes out of MIDI's range. Use {down} to {up} semitones.");
            return Err(Error::bad_argument("semitones", message).with("min", down).with("max", up));
        }
        Ok(each(old, |note| FlNote { number: note.number + semitones, ..note }))
    })
}

/// Moves a note's start `strength` of the way to the nearest multiple of `grid` ticks.
fn towards_grid(note: FlNote, grid: f64, strength: f64) -> FlNote {
    let time = note.time as f64;
    let nearest = (time / grid).round() * grid;
    FlNote { time: (time + strength * (nearest - time)).round() as i64, ..note }
}

fn quantize(
    fl: &mut Transaction<'_>,
    Quantize { grid_bars, strength, channel, pattern }: Quantize,
) -> Result<Written<Edited>> {
    edit(fl, (channel, pattern), |_, roll, old| {
        Ok(each(old, |note| towards_grid(note, grid_bars * roll.bar_ticks(), strength)))
    })
}

fn humanize(fl: &mut Transaction<'_>, humanize: Humanize) -> Result<Written<Edited>> {
    let seed = given_or_new(humanize.seed);
    let mut edited = edit(fl, (humanize.channel, humanize.pattern), |_, roll, old| {
        let in_beats = |note: &FlNote| {
            Note::new(
                roll.ppq.beats(Ticks(note.time)),
                roll.ppq.beats(Ticks(note.length.max(1))),
                NoteNumber::saturating(note.number),
                note.velocity as f32,
            )
        };
        let timebase = roll.meter().bar() * humanize.timing_jitter_bars;
        let notes: Vec<Note> = roll.notes.iter().map(in_beats).collect();
        let varied = generate::humanized(&notes, timebase, humanize.velocity_jitter as f32, seed as u64)?;
        let apply = |(old, varied): (&AttributedNote, Note)| {
            let time = roll.ppq.ticks(varied.start).0;
            old.changed_to(FlNote {
                time,
                velocity: FlNote::stored_level(varied.velocity.into()),
                ..old.note
            })
        };
        Ok(old.iter().zip(varied).map(apply).collect())
    })?;
    edited.now.seed = Some(seed);
    Ok(edited)
}

fn duplicate(fl: &mut Transaction<'_>, copy: Duplicate) -> Result<Written<Edited>> {
    edit(fl, (copy.channel, copy.pattern), |_, roll, old| {
        let tick = |bars: f64| (bars * roll.bar_ticks()).round() as i64;
        let span = tick(copy.source_time_bars)..tick(copy.source_time_bars + copy.length_bars);
        let spanned: Vec<AttributedNote> =
            old.iter().filter(|attributed| span.contains(&attributed.note.time)).copied().collect();
        if spanned.is_empty() {
            return Err(Error::new(
                ErrorCode::NotFound,
                "No note starts in that span. piano_roll_read lists the roll's notes.",
            ));
        }
        let shift = tick(copy.dest_time_bars) - span.start;
        // A copy of a note of the producer's is theirs, and one of a lane's is no part of the lane.
        let copies = spanned.iter().map(|&AttributedNote { note, source, .. }| AttributedNote {
            note: FlNote { time: note.time + shift, group: 0, ..note },
            source: source.and(Some(Source::Tool)),
            sent_as: None,
        });
        let held = places(old);
        let new = copies.filter(|attributed| !held.contains(&attributed.note.place()));
        Ok(old.iter().copied().chain(new).collect())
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
        let expected = old.edited(each(&old.notes, |note| towards_grid(note, grid, 1.0)));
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
