//! Changing the notes that a piano roll holds. Whatever else a note has, such as a slide, stays with it.

use std::collections::HashSet;

use humroll_fl_scripts::Row;
use humroll_score::{Beats, MAX_NOTES, Note, NoteNumber, generate};

use super::{
    channels::Which as WhichChannel,
    piano_roll::{given_or_new, roll_arguments},
    shapes::{Done, Written, arguments, results, written},
    tool::{Needs, Tool, destroys, writes},
};
use crate::{
    error::{FlError, Result},
    handoff::Receipt,
    handoff::in_roll,
    link::call,
    remote::{Change, Remote, Saved},
};

const NUMBER: usize = 0;
const TIME: usize = 1;
const LENGTH: usize = 2;
const VELOCITY: usize = 3;
const GROUP: usize = 10;

pub(super) fn tools() -> Vec<Tool> {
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
        "channel_quick_quantize channels.quickQuantize",
        quick_quantize,
        "Runs FL's own quick quantise on the starts of a channel's notes in the current pattern.",
    );
    edits.into_iter().map(|tool| tool.needs(Needs::Receipts)).chain([quick]).collect()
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
        channel: u32,
        pattern: u32,
        /// How many notes were added, changed or removed.
        changed: usize,
        /// Gives the same result again.
        #[serde(skip_serializing_if = "Option::is_none")]
        seed: Option<i64>,
    }
}

/// Before and after are counts of the roll's notes.
fn edit(
    fl: &mut Remote<'_>,
    (channel, pattern): (Option<i64>, Option<i64>),
    change: impl FnOnce(&mut Remote<'_>, &Receipt) -> Result<Vec<Row>>,
) -> Result<Written<Edited>> {
    in_roll(fl, channel, pattern, |roll| {
        let before = roll.read()?;
        let notes = change(roll.fl, &before)?;
        if notes.len() > MAX_NOTES.max(before.notes.len()) {
            let message = format!("A piano roll takes at most {MAX_NOTES} notes from humroll. Use fewer.");
            return Err(FlError::new("too_many_notes", message).with("limit", MAX_NOTES));
        }
        if before.notes.is_empty() {
            roll.fl.warn(
                "The piano roll reads as empty. So does one that a selection in another channel hides.",
            );
        }
        let places = |notes: &[Row]| notes.len() - notes.iter().map(place).collect::<HashSet<_>>().len();
        if let stacked @ 1.. = places(&notes).saturating_sub(places(&before.notes)) {
            roll.fl.warn(format!("{stacked} notes now start together with another of their pitch."));
        }
        let verified = roll.rewrite(&before, &notes)?;
        let differing = before.notes.iter().zip(&notes).filter(|(old, new)| old != new).count();
        let changed = if notes.len() == before.notes.len() {
            differing
        } else {
            notes.len().abs_diff(before.notes.len())
        };
        let edited = Edited {
            channel: roll.target.channel.index,
            pattern: roll.target.pattern.number,
            changed,
            seed: None,
        };
        written(Change::new(before.notes.len(), verified.then_some(notes.len()), verified), edited)
    })
}

fn each(roll: &Receipt, mut change: impl FnMut(&mut Row)) -> Vec<Row> {
    let mut notes = roll.notes.clone();
    notes.iter_mut().for_each(&mut change);
    notes
}

fn place(note: &Row) -> (i64, i64) {
    (note[NUMBER] as i64, note[TIME] as i64)
}

fn clear(fl: &mut Remote<'_>, Which { channel, pattern }: Which) -> Result<Written<Edited>> {
    edit(fl, (channel, pattern), |_, _| Ok(Vec::new()))
}

fn delete(fl: &mut Remote<'_>, Delete { notes, channel, pattern }: Delete) -> Result<Written<Edited>> {
    edit(fl, (channel, pattern), |fl, roll| {
        let held: HashSet<_> = roll.notes.iter().map(place).collect();
        // A time such as 0.333 misses its tick by rounding alone.
        let slack = (roll.bar_ticks() / 1000.0).ceil() as i64;
        let find = |spot: &Spot| {
            let tick = (spot.time_bars * roll.bar_ticks()).round() as i64;
            let near = (0..=slack).flat_map(|distance| [tick.saturating_add(distance), tick - distance]);
            near.map(|tick| (spot.midi.into(), tick)).find(|place| held.contains(place))
        };
        let doomed: HashSet<_> = notes.iter().filter_map(find).collect();
        let missing: Vec<usize> = (0..notes.len()).filter(|&index| find(&notes[index]).is_none()).collect();
        if doomed.is_empty() {
            return Err(FlError::new(
                "not_found",
                "The piano roll has none of those notes. piano_roll_read lists its own.",
            ));
        }
        if let Some(first) = missing.first() {
            fl.warn(format!(
                "{} of the notes were not there, the first being notes[{first}].",
                missing.len()
            ));
        }
        Ok(roll.notes.iter().filter(|note| !doomed.contains(&place(note))).copied().collect())
    })
}

fn transpose(
    fl: &mut Remote<'_>,
    Transpose { semitones, channel, pattern }: Transpose,
) -> Result<Written<Edited>> {
    edit(fl, (channel, pattern), |_, roll| {
        let numbers = roll.notes.iter().map(|note| note[NUMBER] as i64);
        let (down, up) = (-numbers.clone().min().unwrap_or(127), 127 - numbers.max().unwrap_or(0));
        if !(down..=up).contains(&semitones) {
            let message = format!("That would take notes out of MIDI's range. Use {down} to {up} semitones.");
            return Err(FlError::bad_argument("semitones", message).with("min", down).with("max", up));
        }
        Ok(each(roll, |note| note[NUMBER] += semitones as f64))
    })
}

fn quantize(
    fl: &mut Remote<'_>,
    Quantize { grid_bars, strength, channel, pattern }: Quantize,
) -> Result<Written<Edited>> {
    edit(fl, (channel, pattern), |_, roll| {
        let grid = grid_bars * roll.bar_ticks();
        Ok(each(roll, |note| {
            note[TIME] = (note[TIME] + strength * ((note[TIME] / grid).round() * grid - note[TIME])).round()
        }))
    })
}

fn humanize(fl: &mut Remote<'_>, humanize: Humanize) -> Result<Written<Edited>> {
    let seed = given_or_new(humanize.seed);
    let mut edited = edit(fl, (humanize.channel, humanize.pattern), |_, roll| {
        let quarter = f64::from(roll.ppq.0);
        let in_beats = |note: &Row| Note {
            start: Beats(note[TIME] / quarter),
            length: Beats(note[LENGTH].max(1.0) / quarter),
            midi: NoteNumber::saturating(note[NUMBER] as i64),
            velocity: note[VELOCITY] as f32,
        };
        let timing = roll.meter().bar() * humanize.timing_jitter_bars;
        let notes: Vec<Note> = roll.notes.iter().map(in_beats).collect();
        let varied = generate::humanized(&notes, timing, humanize.velocity_jitter as f32, seed as u64)?;
        let apply = |(mut note, varied): (Row, Note)| {
            (note[TIME], note[VELOCITY]) =
                ((varied.start.0 * quarter).round(), (f64::from(varied.velocity) * 128.0).round() / 128.0);
            note
        };
        Ok(roll.notes.iter().copied().zip(varied).map(apply).collect())
    })?;
    edited.now.seed = Some(seed);
    Ok(edited)
}

fn duplicate(fl: &mut Remote<'_>, copy: Duplicate) -> Result<Written<Edited>> {
    edit(fl, (copy.channel, copy.pattern), |_, roll| {
        let tick = |bars: f64| (bars * roll.bar_ticks()).round();
        let span = tick(copy.source_time_bars)..tick(copy.source_time_bars + copy.length_bars);
        let held: HashSet<_> = roll.notes.iter().map(place).collect();
        let moved = |mut note: Row| {
            (note[TIME], note[GROUP]) = (note[TIME] - span.start + tick(copy.dest_time_bars), 0.0);
            note
        };
        let copies: Vec<Row> =
            roll.notes.iter().copied().filter(|note| span.contains(&note[TIME])).map(moved).collect();
        if copies.is_empty() {
            return Err(FlError::new(
                "not_found",
                "No note starts in that span. piano_roll_read lists the roll's notes.",
            ));
        }
        Ok(roll
            .notes
            .iter()
            .copied()
            .chain(copies.into_iter().filter(|note| !held.contains(&place(note))))
            .collect())
    })
}

/// Before and after are the starts of the notes, in ticks. FL does not tell its grid, so only a move is proof.
fn quick_quantize(fl: &mut Remote<'_>, WhichChannel { index }: WhichChannel) -> Result<Written<Done>> {
    let quantize = call!("channels.quickQuantize", index);
    if !fl.hotkey_is_armed()? {
        fl.save([Saved::lost(format!("FL's quantising of channel {index}; undo it in FL Studio"))])?;
        return written(fl.act_unseen(quantize)?, Done {});
    }
    in_roll(fl, Some(index), None, |roll| {
        let before = roll.read()?;
        roll.save(&before, &before.notes)?;
        roll.fl.act(quantize)?;
        let starts = |roll: &Receipt| roll.notes.iter().map(|note| note[TIME] as i64).collect::<Vec<_>>();
        let (before, after) = (starts(&before), starts(&roll.read()?));
        if before == after {
            roll.fl.warn("No note moved. They may all have been on FL Studio's grid already.");
        }
        written(Change::new(&before, &after, before != after), Done {})
    })
}
