//! The step sequencer, whose steps are sixteenth notes and count from 0.

use std::collections::BTreeMap;

use humroll_error::{Error, Result};
use humroll_fl::{
    USUAL_VELOCITY,
    control::{Control, Strip},
    notes::ReplacePolicy,
    project::LONGEST_ROW,
    transaction::{Change, Transaction},
};
use humroll_link::{Flag, call};
use humroll_score::{
    ChannelIndex, PatternNumber,
    generate::{DrumStyle, DrumVoice, Groove},
};

use super::{
    piano_roll::policy_of,
    values::{Written, written},
};
use crate::{
    declare::{arguments, results},
    operation::{Operation, destroys, reads},
    topic::Topic,
};

/// A pattern that has been shortened keeps its later steps.
const STEPS_PAST_THE_END: i64 = 512;
const LOUDEST_VELOCITY: f32 = 127.0;

pub(super) fn operations() -> Vec<Operation> {
    Topic::Channel.with([
        reads("channel_get_grid_bit", get_bit, "Reads whether a step of the current pattern is on.")
            .flmcp("channels.getGridBit"),
        destroys(
            "channel_set_grid_bit",
            set_bit,
            "Turns a step of the current pattern on or off. Off also deletes piano-roll notes that start \
             on it.",
        )
        .flmcp("channels.setGridBit"),
        reads(
            "channel_get_step_sequence",
            get,
            "Reads a channel's steps, as 1 and 0, for the pattern's length.",
        )
        .flmcp("channels.getStepSequence"),
        destroys(
            "channel_set_step_sequence",
            set,
            "Writes a channel's steps from the first, 16 to a bar of 4/4. A 0 also deletes piano-roll \
             notes that start on it.",
        )
        .flmcp("channels.setStepSequence"),
        destroys("channel_clear_step_sequence", clear, "Turns all of a channel's steps off.")
            .flmcp("channels.clearStepSequence"),
        destroys(
            "gen_emit_drum_pattern_step_seq",
            drums,
            "Writes a drum groove, with its accents, as steps: 16 for each repeat, in place of humroll's \
             earlier ones. A step that stays on keeps its velocity.",
        )
        .in_topic(Topic::Gen),
    ])
}

arguments! {
    struct Step {
        /// The channel, from 0.
        index: ChannelIndex,
        /// The step, from 0.
        position: i64,
    }

    struct Bit {
        /// The channel, from 0.
        index: ChannelIndex,
        /// The step, from 0.
        position: i64,
        value: bool,
    }

    struct Row {
        /// The channel, from 0.
        index: ChannelIndex,
        /// From 1. Left out, the current pattern.
        pattern: Option<PatternNumber>,
    }

    struct Sequence {
        /// The channel, from 0.
        index: ChannelIndex,
        /// 1 is on, and 0 off.
        #[schemars(length(min = 1, max = LONGEST_ROW), inner(range(min = 0, max = 1)))]
        steps: Vec<u8>,
        /// From 1. Left out, the current pattern.
        pattern: Option<PatternNumber>,
    }

    struct Drums {
        /// The channel, from 0, for each drum to write: kick, snare, clhat, ophat, clap, tom or ride.
        channel_map: BTreeMap<String, ChannelIndex>,
        /// four_on_floor, boom_bap, trap, drum_and_bass, reggaeton, house, amen_break or rock.
        #[serde_inline_default("boom_bap".to_owned())]
        style: String,
        #[serde_inline_default(1)]
        #[schemars(range(min = 1, max = 256))]
        repeats: i64,
        /// From 1. Left out, the current pattern.
        pattern: Option<PatternNumber>,
        /// Left out, the notes that humroll wrote there are replaced, and the producer's stay. True removes
        /// those too, and false only adds.
        clear_first: Option<bool>,
    }
}

results! {
    struct State {
        value: bool,
    }

    struct Steps {
        steps: Vec<u8>,
        length: usize,
        pattern: PatternNumber,
    }

    struct Wrote {
        written: usize,
        pattern: PatternNumber,
    }

    struct Cleared {
        /// How many steps were on.
        cleared: usize,
        pattern: PatternNumber,
    }

    struct Kit {
        style: &'static str,
        pattern: PatternNumber,
        steps: usize,
        /// The hits written for each drum.
        hits: BTreeMap<DrumVoice, usize>,
    }
}

fn get_bit(fl: &mut Transaction<'_>, Step { index, position }: Step) -> Result<State> {
    fl.in_pattern(None, |fl, pattern| {
        Ok(State {
            value: fl.read_one::<Flag>(call!("channels.getGridBit", pattern, index, position))?.is_set(),
        })
    })
}

fn set_bit(fl: &mut Transaction<'_>, Bit { index, position, value }: Bit) -> Result<Written<State>> {
    let (_, change) = fl.set_steps(
        index,
        None,
        &[(position, u8::from(value) * USUAL_VELOCITY)],
        ReplacePolicy::Everything,
    )?;
    written(change.map(|bits| bits[0] == 1), State { value })
}

fn get(fl: &mut Transaction<'_>, Row { index, pattern }: Row) -> Result<Steps> {
    fl.in_pattern(pattern, |fl, pattern| {
        let steps: Vec<u8> = fl.steps_on(index, pattern, 0)?.into_iter().map(u8::from).collect();
        Ok(Steps { length: steps.len(), steps, pattern })
    })
}

fn set(fl: &mut Transaction<'_>, Sequence { index, steps, pattern }: Sequence) -> Result<Written<Wrote>> {
    let wanted: Vec<_> = (0..).zip(steps.iter().map(|bit| bit * USUAL_VELOCITY)).collect();
    let (pattern, change) = fl.set_steps(index, pattern, &wanted, ReplacePolicy::Everything)?;
    written(change, Wrote { written: steps.len(), pattern })
}

fn clear(fl: &mut Transaction<'_>, Row { index, pattern }: Row) -> Result<Written<Cleared>> {
    fl.in_pattern(pattern, |fl, pattern| {
        let on = (0..).zip(fl.steps_on(index, pattern, STEPS_PAST_THE_END)?).filter(|(_, is_on)| *is_on);
        let off: Vec<(i64, u8)> = on.map(|(step, _)| (step, 0)).collect();
        let (_, change) = fl.set_steps(index, Some(pattern), &off, ReplacePolicy::Everything)?;
        let count_on = |bits: Vec<u8>| bits.into_iter().filter(|&bit| bit == 1).count();
        written(change.map(count_on), Cleared { cleared: off.len(), pattern })
    })
}

fn drums(
    fl: &mut Transaction<'_>,
    Drums { channel_map, style, repeats, pattern, clear_first }: Drums,
) -> Result<Written<Kit>> {
    let style: DrumStyle = style.parse()?;
    let groove = Groove::from(style).steps(repeats)?;
    let steps = Groove::STEPS * repeats as usize;
    let mut rows = BTreeMap::<ChannelIndex, Vec<u8>>::new();
    let mut hits = BTreeMap::new();
    for (voice, channel) in channel_map {
        let voice: DrumVoice = voice.parse()?;
        let Some(velocities) = groove.get(&voice) else {
            fl.warn(format!(
                "{} has no {}, so channel {channel} was left alone.",
                style.name(),
                voice.name()
            ));
            continue;
        };
        hits.insert(voice, velocities.iter().filter(|&&velocity| velocity > 0.0).count());
        // Drums that share a channel share its steps.
        for (step, velocity) in
            rows.entry(channel).or_insert_with(|| vec![0; steps]).iter_mut().zip(velocities)
        {
            *step = (*step).max((velocity * LOUDEST_VELOCITY).round() as u8);
        }
    }
    if rows.is_empty() {
        let valid: Vec<_> = groove.keys().map(|voice| voice.name()).collect();
        let message = format!(
            "channel_map names no drum of {}. Give a channel for {}.",
            style.name(),
            valid.join(", ")
        );
        return Err(Error::bad_argument("channel_map", message).with("valid", valid));
    }
    // A wrong channel is found before any is written.
    fl.get_all(rows.keys().map(|&channel| Control::Name(Strip::channel(channel))))?;

    fl.in_pattern(pattern, |fl, pattern| {
        let mut before = BTreeMap::new();
        let mut after = BTreeMap::new();
        let mut verified = true;
        for (channel, velocities) in rows {
            let row: Vec<_> = (0..).zip(velocities).collect();
            let (_, change) = fl.set_steps(channel, Some(pattern), &row, policy_of(clear_first))?;
            before.insert(channel, change.before);
            after.insert(channel, change.after);
            verified &= change.verified;
        }
        written(Change::new(before, after, verified), Kit { style: style.name(), pattern, steps, hits })
    })
}
