//! The whole project in one short result: what an agent reads first.

use humroll_error::Result;
use humroll_fl::{
    Pattern, Transport,
    control::{CHANNEL_SLOT, Control},
    mixer::{Mixer, Source, Track},
    project::{Selection, Timebase, patterns_in_use},
    transaction::Transaction,
};
use humroll_link::{EACH, Flag, call};
use humroll_score::{ChannelIndex, PatternNumber};

use super::patterns::ONLY_NAMED_PATTERNS;
use crate::{
    declare::{arguments, results},
    operation::{Operation, reads},
    topic::Topic,
};

/// By the number that FL gives a channel's type.
const KINDS_OF_CHANNEL: [&str; 6] = ["Sampler", "Hybrid", "Plugin", "Layer", "Audio clip", "Automation clip"];

pub(super) fn operations() -> Vec<Operation> {
    Topic::Project.with([reads(
        "project_overview",
        overview,
        "Start here. Reads the tempo, each channel with its plugin and mixer track, the mixer's levels, effects \
         and sends, and each pattern with the channels that have notes in it.",
    )])
}

arguments! {
    struct Looking {
        /// While FL is stopped, briefly goes to the other patterns to see which channels play in them.
        #[serde_inline_default(true)]
        visit_patterns: bool,
    }
}

results! {
    struct Overview {
        fl_version: String,
        tempo: f64,
        time_signature: String,
        is_playing: bool,
        /// song or pattern.
        loop_mode: &'static str,
        current_pattern: PatternNumber,
        /// Null if none is.
        selected_channel: Option<ChannelIndex>,
        channels: Vec<ChannelRow>,
        /// The tracks in use, without their `channels`.
        mixer: Vec<Track>,
        /// Those that have notes or a name, and the current one.
        patterns: Vec<PatternRow>,
    }

    struct ChannelRow {
        #[serde(flatten)]
        channel: Source,
        /// Its plugin's name, or else its kind, such as Sampler.
        plugin: String,
        /// The mixer track that it feeds.
        track: i64,
    }

    struct PatternRow {
        pattern: PatternNumber,
        name: String,
        bars: f64,
        /// Null where FL cannot tell.
        has_notes: Option<bool>,
        /// The channels that have a note that starts on a sixteenth. Left out if they were not read.
        #[serde(skip_serializing_if = "Option::is_none")]
        channels: Option<Vec<ChannelIndex>>,
    }
}

fn overview(fl: &mut Transaction<'_>, Looking { visit_patterns }: Looking) -> Result<Overview> {
    // Another call may be at work in a pattern that is not the producer's.
    fl.lock_writes()?;
    let timebase = Timebase::read(fl)?;
    let position = Selection::read(fl)?;
    let transport = Transport::read(fl)?;
    let mut mixer = Vec::from_iter(Mixer::read(fl, &[])?.tracks.into_values());
    Ok(Overview {
        fl_version: fl.hello()?.fl_version,
        tempo: timebase.tempo.0,
        time_signature: timebase.meter.to_string(),
        is_playing: transport.is_playing,
        loop_mode: transport.loop_mode,
        current_pattern: position.pattern,
        selected_channel: position.channel,
        channels: take_channels(fl, &position, &mut mixer)?,
        mixer,
        // Going to another pattern would be heard.
        patterns: patterns(fl, &position, timebase, visit_patterns && !transport.is_playing)?,
    })
}

/// Moves the channels out of their tracks, so that each is told once.
fn take_channels(
    fl: &mut Transaction<'_>,
    position: &Selection,
    mixer: &mut [Track],
) -> Result<Vec<ChannelRow>> {
    let plugins = plugin_names(fl, position)?;
    let mut rows = Vec::new();
    for Track { track, channels, .. } in mixer {
        for channel in channels.drain(..) {
            let plugin = plugins.get(channel.channel.0 as usize).cloned().unwrap_or_default();
            rows.push(ChannelRow { channel, plugin, track: *track });
        }
    }
    rows.sort_by_key(|row| row.channel.channel);
    Ok(rows)
}

fn plugin_names(fl: &mut Transaction<'_>, position: &Selection) -> Result<Vec<String>> {
    let columns = [call!("channels.getChannelType", EACH), call!("plugins.isValid", EACH, CHANNEL_SLOT)];
    let rows: Vec<(ChannelIndex, i64, Flag)> = fl.read_table(&columns, 0..position.channel_count)?;
    let with_plugin = rows.iter().filter(|(.., has_plugin)| has_plugin.is_set());
    let reads = with_plugin.map(|(channel, ..)| call!("plugins.getPluginName", channel, CHANNEL_SLOT));
    let mut names = fl.read_all::<String>(&Vec::from_iter(reads))?.into_iter();
    let name = |(_, kind, has_plugin): (_, i64, Flag)| match has_plugin.is_set() {
        true => names.next().unwrap_or_default(),
        false => KINDS_OF_CHANNEL.get(kind as usize).copied().unwrap_or("Unknown").to_owned(),
    };
    Ok(rows.into_iter().map(name).collect())
}

fn patterns(
    fl: &mut Transaction<'_>,
    position: &Selection,
    timebase: Timebase,
    may_move: bool,
) -> Result<Vec<PatternRow>> {
    let (patterns, tells_of_notes) = patterns_in_use(fl, position)?;
    let numbers = || patterns.iter().map(|pattern| pattern.number);
    let lengths: Vec<i64> =
        fl.read_all(&Vec::from_iter(numbers().map(|it| Control::PatternSteps(it).read())))?;
    let has_notes: Vec<Option<bool>> = if tells_of_notes {
        let reads = Vec::from_iter(numbers().map(|number| call!("patterns.isPatternDefault", number)));
        fl.read_all::<Flag>(&reads)?.into_iter().map(|is_empty| Some(!is_empty.is_set())).collect()
    } else {
        fl.warn(ONLY_NAMED_PATTERNS);
        vec![None; patterns.len()]
    };

    let not_empty = numbers().zip(&has_notes).filter(|(_, has_notes)| **has_notes != Some(false));
    let not_empty = Vec::from_iter(not_empty.map(|(number, _)| number));
    let mut channels = fl.channels_in_patterns(&not_empty, may_move)?;
    if channels.len() < not_empty.len() {
        fl.warn(
            "A pattern without `channels` was not looked into: FL is playing or busy, the project is large, or \
             visit_patterns is false. piano_roll_read reads any of them.",
        );
    }

    let row = |((Pattern { number, name }, steps), has_notes): ((Pattern, i64), Option<bool>)| {
        let channels = channels.remove(&number);
        let shows_steps = channels.as_ref().is_some_and(|channels| !channels.is_empty());
        PatternRow {
            pattern: number,
            name,
            bars: timebase.bars(steps * timebase.step_ticks()),
            has_notes: has_notes.or(shows_steps.then_some(true)),
            channels,
        }
    };
    Ok(patterns.into_iter().zip(lengths).zip(has_notes).map(row).collect())
}
