//! Patterns, which count from 1.

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{
    Pattern,
    control::{Control, color_name},
    handoff::{Cleared, clear_pattern},
    project::{Selection, patterns_in_use},
    transaction::Transaction,
};
use humroll_link::call;
use humroll_score::{ChannelIndex, PatternNumber};
use serde_json::json;

use super::values::{Color, Count, Name, Written, written};
use crate::{
    declare::{Nothing, arguments, results},
    fl_call::Needs,
    operation::{Operation, destroys, impossible, reads, writes},
    topic::Topic,
};

pub(super) const ONLY_NAMED_PATTERNS: &str =
    "This FL Studio does not tell which patterns have notes, so only the named ones are known.";

pub(super) fn operations() -> Vec<Operation> {
    Topic::Pattern.with([
        reads(
            "pattern_count",
            count,
            "Counts the patterns that pattern_list gives. Their numbers may have gaps.",
        )
        .flmcp("patterns.count"),
        reads("pattern_list", list, "Lists the patterns that have notes or a name, and the current one.")
            .flmcp("patterns.list"),
        reads("pattern_current", current, "Reads the current pattern's number and name.")
            .flmcp("patterns.current"),
        reads("pattern_find_by_name", find, "Finds a pattern by its whole name, in any case.")
            .flmcp("patterns.findByName"),
        writes("pattern_select", select, "Makes a pattern the current one.").flmcp("patterns.select"),
        writes("pattern_jump_to_next", next, "Makes the pattern with the next number current.")
            .flmcp("patterns.jumpNext"),
        writes("pattern_jump_to_previous", previous, "Makes the pattern with the number before current.")
            .flmcp("patterns.jumpPrev"),
        writes(
            "pattern_create",
            create,
            "Makes an unused pattern current, after those in use, and names it.",
        )
        .flmcp("patterns.create"),
        writes("pattern_rename", rename, "Renames a pattern.").flmcp("patterns.rename"),
        writes("pattern_set_color", set_color, "Colours a pattern.").flmcp("patterns.setColor"),
        writes(
            "pattern_clone",
            clone,
            "Copies a pattern, and makes the copy current. No script can delete it again.",
        )
        .flmcp("patterns.clone")
        .needs(Needs::Api(25)),
        writes("pattern_set_length", set_length, "Sets a pattern's length, to the nearest sixteenth.")
            .flmcp("patterns.setLength")
            .needs(Needs::Api(39)),
        destroys(
            "pattern_clear",
            clear,
            "Removes a pattern's notes and steps in every channel, the producer's too, and keeps the pattern. \
             The checkpoint keeps the notes.",
        )
        .needs(Needs::Receipts),
        impossible::<Which>(
            "pattern_delete",
            "delete a pattern",
            "Choose Delete in FL's pattern menu, or empty it with pattern_clear.",
        )
        .flmcp("patterns.delete"),
    ])
}

arguments! {
    struct Which {
        /// The pattern, from 1.
        index: PatternNumber,
    }

    struct Find {
        name: Name,
    }

    struct Create {
        #[serde(default)]
        name: Name,
    }

    struct Rename {
        /// The pattern, from 1.
        index: PatternNumber,
        name: Name,
    }

    #[derive(serde::Serialize)]
    struct SetColor {
        /// The pattern, from 1.
        index: PatternNumber,
        color: Color,
    }

    struct Duplicate {
        /// The pattern, from 1.
        index: PatternNumber,
        /// Without one, FL names the copy.
        #[serde(default)]
        new_name: Name,
    }

    struct Resize {
        /// The pattern, from 1.
        index: PatternNumber,
        #[schemars(range(min = 0.0625, max = 1000))]
        bars: f64,
    }
}

results! {
    struct Named {
        index: PatternNumber,
        name: String,
    }

    struct Details {
        #[schemars(with = "u32")]
        index: PatternNumber,
        name: String,
        color: String,
        /// In sixteenth notes.
        length_steps: i64,
    }

    struct Patterns {
        patterns: Vec<Details>,
    }

    struct Selected {
        selected: PatternNumber,
        name: String,
    }

    struct Copied {
        new_index: PatternNumber,
        name: String,
    }

    struct Emptied {
        index: PatternNumber,
        /// Those that had notes.
        channels: Vec<ChannelIndex>,
    }

    struct Resized {
        index: PatternNumber,
        length_steps: i64,
    }
}

fn in_use(fl: &mut Transaction<'_>) -> Result<Vec<Pattern>> {
    let position = Selection::read(fl)?;
    let (patterns, is_complete) = patterns_in_use(fl, &position)?;
    if !is_complete {
        fl.warn(ONLY_NAMED_PATTERNS);
    }
    Ok(patterns)
}

fn named(fl: &mut Transaction<'_>, index: PatternNumber) -> Result<Named> {
    Ok(Named { index, name: fl.read_one(Control::PatternName(index).read())? })
}

fn current_number(fl: &mut Transaction<'_>) -> Result<PatternNumber> {
    fl.read_one(Control::CurrentPattern.read())
}

fn count(fl: &mut Transaction<'_>, _: Nothing) -> Result<Count> {
    Ok(Count { count: in_use(fl)?.len() as i64 })
}

fn list(fl: &mut Transaction<'_>, _: Nothing) -> Result<Patterns> {
    let patterns = in_use(fl)?;
    let numbers = patterns.iter().map(|pattern| pattern.number);
    let reads: Vec<_> =
        numbers.flat_map(|n| [Control::PatternColor(n).read(), Control::PatternSteps(n).read()]).collect();
    let values = fl.read_all::<i64>(&reads)?;
    let details =
        patterns.into_iter().zip(values.as_chunks().0).map(|(Pattern { number, name }, &[color, steps])| {
            Details { index: number, name, color: color_name(color), length_steps: steps }
        });
    Ok(Patterns { patterns: details.collect() })
}

fn current(fl: &mut Transaction<'_>, _: Nothing) -> Result<Named> {
    let index = current_number(fl)?;
    named(fl, index)
}

fn find(fl: &mut Transaction<'_>, Find { name: Name(wanted) }: Find) -> Result<Named> {
    let patterns = in_use(fl)?;
    let exact = patterns.iter().find(|pattern| pattern.name == wanted);
    let alike =
        || patterns.iter().find(|pattern| pattern.name.trim().to_lowercase() == wanted.trim().to_lowercase());
    let found = exact.or_else(alike).ok_or_else(|| {
        let similar = humroll_schema::nearest(&wanted, patterns.iter().map(|pattern| pattern.name.as_str()));
        Error::new(
            ErrorCode::NotFound,
            format!("No pattern is named {wanted:?}. The nearest are {similar:?}."),
        )
        .with("similar", similar)
    })?;
    Ok(Named { index: found.number, name: found.name.clone() })
}

fn go_to(fl: &mut Transaction<'_>, index: PatternNumber) -> Result<Written<Named>> {
    let pattern = named(fl, index)?;
    written(fl.set(Control::CurrentPattern, index)?, pattern)
}

fn select(fl: &mut Transaction<'_>, Which { index }: Which) -> Result<Written<Selected>> {
    let Written { now, change } = go_to(fl, index)?;
    written(change, Selected { selected: now.index, name: now.name })
}

fn next(fl: &mut Transaction<'_>, _: Nothing) -> Result<Written<Named>> {
    let index = PatternNumber(current_number(fl)?.0 + 1);
    go_to(fl, index)
}

fn previous(fl: &mut Transaction<'_>, _: Nothing) -> Result<Written<Named>> {
    let index = PatternNumber(current_number(fl)?.0 - 1);
    go_to(fl, index)
}

fn create(fl: &mut Transaction<'_>, Create { name }: Create) -> Result<Written<Named>> {
    let position = Selection::read(fl)?;
    let (patterns, is_complete) = patterns_in_use(fl, &position)?;
    let taken: Vec<PatternNumber> = patterns.iter().map(|pattern| pattern.number).collect();
    let after_them = taken.last().map_or(1, |last| last.0 + 1);
    let full = || Error::new(ErrorCode::OutOfRange, "Every pattern is in use. Delete one in FL Studio.");
    let mut index = (after_them..=position.last_pattern.0)
        .chain(1..after_them)
        .map(PatternNumber)
        .find(|n| !taken.contains(n))
        .ok_or_else(full)?;
    if !is_complete {
        // Only FL's own search knows which patterns have notes. It starts after the current one.
        fl.save_values([(Control::CurrentPattern, position.pattern.into())])?;
        fl.set(Control::CurrentPattern, (index.0 - 1).max(1))?;
        fl.execute(call!("patterns.findFirstNextEmptyPat"))?;
        index = Some(current_number(fl)?)
            .filter(|found| *found >= index && !taken.contains(found))
            .ok_or_else(full)?;
    }
    let change =
        fl.set_all(&[(Control::CurrentPattern, index.into()), (Control::PatternName(index), name.into())])?;
    written(change.map(|values| json!({ "current": values[0], "name": values[1] })), named(fl, index)?)
}

fn rename(fl: &mut Transaction<'_>, Rename { index, name }: Rename) -> Result<Written<Named>> {
    written(fl.set(Control::PatternName(index), name)?, named(fl, index)?)
}

fn set_color(fl: &mut Transaction<'_>, arguments: SetColor) -> Result<Written<SetColor>> {
    written(fl.set(Control::PatternColor(arguments.index), arguments.color.clone())?, arguments)
}

fn clone(fl: &mut Transaction<'_>, Duplicate { index, new_name }: Duplicate) -> Result<Written<Copied>> {
    let source = named(fl, index)?;
    let taken = in_use(fl)?;
    fl.set(Control::CurrentPattern, index)?;
    fl.save_values([(Control::CurrentPattern, index.into())])?;
    fl.save_irreversible(format!("The copy of {}; delete it in FL Studio", source.name))?;
    let mut change =
        fl.execute_and_verify(call!("patterns.clonePattern", index), current_number, |old, new| new != old)?;
    let new_index = current_number(fl)?;
    if taken.iter().any(|pattern| pattern.number == new_index) {
        fl.save_renumbering(new_index)?;
        fl.warn(format!(
            "If a pattern had the number {new_index}, it and those after it have moved up by one."
        ));
    }
    if !new_name.0.is_empty() {
        change.verified &= fl.set(Control::PatternName(new_index), new_name)?.verified;
    }
    written(change, Copied { new_index, name: named(fl, new_index)?.name })
}

/// Before and after are counts of notes.
fn clear(fl: &mut Transaction<'_>, Which { index }: Which) -> Result<Written<Emptied>> {
    let Cleared { channels, change } = clear_pattern(fl, index)?;
    written(change, Emptied { index, channels })
}

fn set_length(fl: &mut Transaction<'_>, Resize { index, bars }: Resize) -> Result<Written<Resized>> {
    let timebase = fl.certain_timebase()?;
    let steps = (timebase.ticks(bars) as f64 / timebase.step_ticks() as f64).round().max(1.0) as i64;
    let change = fl.set(Control::PatternSteps(index), steps)?;
    let length_steps = change.after.as_i64().unwrap_or_default();
    written(change, Resized { index, length_steps })
}
