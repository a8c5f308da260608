//! The channel rack. Channels count from 0, across all its groups.

use std::time::Duration;

use humroll_error::{Error, Result};
use humroll_fl::{
    control::{Control, ControlValue, Strip},
    project::Selection,
    transaction::Transaction,
};
use humroll_link::{ApiCall, EACH, call};
use humroll_score::ChannelIndex;
use serde::{Deserialize, Serialize};

use super::values::{Color, Count, Name, Written, color, decibels, flag, written};
use crate::{
    declare::{Nothing, arguments, results},
    operation::{Operation, reads, writes},
    topic::Topic,
};

const CENTS_PER_SEMITONE: f64 = 100.0;
/// A note without an end would sound until FL is stopped.
const USUAL_NOTE: Duration = Duration::from_millis(250);

pub(super) fn operations() -> Vec<Operation> {
    Topic::Channel.with([
        reads("channel_count", count, "Counts the channels of the channel rack.").flmcp("channels.count"),
        reads("channel_all", all, "Lists every channel with its name, levels and mixer track.")
            .flmcp("channels.all"),
        reads("channel_info", info, "Reads one channel's name, levels and mixer track.")
            .flmcp("channels.info"),
        reads("channel_selected", selected, "Reads the first selected channel.").flmcp("channels.selected"),
        reads("ui_selected_channel", selected, "Reads the first selected channel, as channel_selected does.")
            .flmcp("ui.selectedChannel")
            .in_topic(Topic::Ui),
        writes("channel_select", select, "Selects a channel. An open piano roll does not follow.")
            .flmcp("channels.select"),
        writes(
            "channel_set_volume",
            set_volume,
            "Sets a channel's volume, from 0 to 1. FL's default is 0.78.",
        )
        .flmcp("channels.setVolume"),
        writes("channel_set_pan", set_pan, "Pans a channel, from -1 (left) to 1 (right).")
            .flmcp("channels.setPan"),
        writes(
            "channel_set_pitch",
            set_pitch,
            "Tunes a channel. FL limits it to the channel's bend range, at first 2 semitones.",
        )
        .flmcp("channels.setPitch"),
        writes("channel_mute", mute, "Mutes or unmutes a channel.").flmcp("channels.mute"),
        writes("channel_solo", solo, "Solos a channel, or ends its solo and brings the earlier mutes back.")
            .flmcp("channels.solo"),
        writes("channel_set_name", set_name, "Renames a channel.").flmcp("channels.setName"),
        writes("channel_set_color", set_color, "Colours a channel.").flmcp("channels.setColor"),
        writes("channel_route_to_mixer", route, "Sends a channel to a mixer track.")
            .flmcp("channels.routeToMixer"),
        writes(
            "channel_trigger_note",
            trigger,
            "Sounds a note on a channel now. It is not written to the pattern.",
        )
        .flmcp("channels.triggerNote"),
    ])
}

arguments! {
    pub(super) struct Which {
        /// The channel, from 0.
        pub(super) index: ChannelIndex,
    }

    struct Counting {
        /// False counts only the group that the rack shows. Indices always count all groups.
        #[serde_inline_default(true)]
        global_count: bool,
    }

    struct Select {
        /// The channel, from 0.
        index: ChannelIndex,
        /// Deselects the others.
        #[serde_inline_default(true)]
        exclusive: bool,
    }

    struct Volume {
        /// The channel, from 0.
        index: ChannelIndex,
        #[schemars(range(min = 0, max = 1))]
        volume: f64,
    }

    struct Pan {
        /// The channel, from 0.
        index: ChannelIndex,
        #[schemars(range(min = -1, max = 1))]
        pan: f64,
    }

    struct Pitch {
        /// The channel, from 0.
        index: ChannelIndex,
        #[schemars(range(min = -48, max = 48))]
        semitones: f64,
    }

    struct Mute {
        /// The channel, from 0.
        index: ChannelIndex,
        /// Left out, it toggles.
        muted: Option<bool>,
    }

    struct Solo {
        /// The channel, from 0.
        index: ChannelIndex,
        /// Left out, it toggles.
        solo: Option<bool>,
    }

    struct Rename {
        /// The channel, from 0.
        index: ChannelIndex,
        name: Name,
    }

    struct SetColor {
        /// The channel, from 0.
        index: ChannelIndex,
        color: Color,
    }

    #[derive(Serialize)]
    struct Route {
        /// The channel, from 0.
        index: ChannelIndex,
        /// 0 is the Master, and inserts count from 1.
        mixer_track: i64,
    }

    struct Trigger {
        /// The channel, from 0.
        index: ChannelIndex,
        /// A MIDI number. FL calls 60 C5.
        #[schemars(range(min = 0, max = 127))]
        note: u8,
        /// 0 only ends the note.
        #[serde_inline_default(100)]
        #[schemars(range(min = 0, max = 127))]
        velocity: u8,
        /// 0 is a quarter of a second.
        #[serde(default)]
        #[schemars(range(min = 0, max = 10_000))]
        duration_ms: u64,
    }
}

results! {
    #[derive(Deserialize)]
    struct Info {
        index: ChannelIndex,
        name: String,
        #[serde(deserialize_with = "color")]
        color: String,
        volume: f64,
        #[serde(deserialize_with = "decibels")]
        volume_db: f64,
        pan: f64,
        pitch_cents: f64,
        #[serde(deserialize_with = "flag")]
        is_muted: bool,
        #[serde(deserialize_with = "flag")]
        is_solo: bool,
        #[serde(deserialize_with = "flag")]
        is_selected: bool,
        /// Its mixer track.
        fx_track: i64,
        /// 0 sampler, 1 hybrid, 2 plugin, 3 layer, 4 audio clip, 5 automation clip.
        r#type: i64,
        #[serde(default)]
        pitch_semitones: f64,
    }

    struct Channels {
        channels: Vec<Info>,
    }

    struct SelectedChannel {
        /// Null if none is selected.
        channel: Option<Info>,
    }

    struct Selected {
        selected: ChannelIndex,
        name: String,
    }

    struct Triggered {
        triggered: bool,
        note: u8,
    }
}

fn columns() -> [ApiCall; 11] {
    [
        call!("channels.getChannelName", EACH),
        call!("channels.getChannelColor", EACH),
        call!("channels.getChannelVolume", EACH, 0),
        call!("channels.getChannelVolume", EACH, 1),
        call!("channels.getChannelPan", EACH),
        call!("channels.getChannelPitch", EACH),
        call!("channels.isChannelMuted", EACH),
        call!("channels.isChannelSolo", EACH),
        call!("channels.isChannelSelected", EACH),
        call!("channels.getTargetFxTrack", EACH),
        call!("channels.getChannelType", EACH),
    ]
}

fn completed(info: Info) -> Info {
    Info { pitch_semitones: info.pitch_cents / CENTS_PER_SEMITONE, ..info }
}

fn count(fl: &mut Transaction<'_>, Counting { global_count }: Counting) -> Result<Count> {
    Ok(Count {
        count: fl.read_one(call!(if global_count {
            "channels.channelCount"
        } else {
            "humroll.count_shown"
        }))?,
    })
}

fn all(fl: &mut Transaction<'_>, _: Nothing) -> Result<Channels> {
    let count = Selection::read(fl)?.channel_count;
    Ok(Channels { channels: fl.read_table(&columns(), 0..count)?.into_iter().map(completed).collect() })
}

fn info(fl: &mut Transaction<'_>, Which { index }: Which) -> Result<Info> {
    fl.read_row(&columns(), index.0).map(completed)
}

fn selected(fl: &mut Transaction<'_>, _: Nothing) -> Result<SelectedChannel> {
    let index = Selection::read(fl)?.channel;
    Ok(SelectedChannel { channel: index.map(|index| info(fl, Which { index })).transpose()? })
}

fn select(fl: &mut Transaction<'_>, Select { index, exclusive }: Select) -> Result<Written<Selected>> {
    let name = fl.read_one(Control::Name(Strip::channel(index)).read())?;
    let others = Selection::read(fl)?.channels().filter(|&other| exclusive && other != index);
    let channels: Vec<ChannelIndex> = [index].into_iter().chain(others).collect();
    let wanted: Vec<_> = channels
        .iter()
        .map(|&channel| (Control::ChannelSelected(channel), (channel == index).into()))
        .collect();
    let change = fl.set_all(&wanted)?.map(|flags| {
        channels
            .iter()
            .zip(flags)
            .filter(|(_, flag)| flag.is_on())
            .map(|(channel, _)| *channel)
            .collect::<Vec<_>>()
    });
    written(change, Selected { selected: index, name })
}

fn set(
    fl: &mut Transaction<'_>,
    index: ChannelIndex,
    control: Control,
    value: impl Into<ControlValue>,
) -> Result<Written<Info>> {
    written(fl.set(control, value)?, info(fl, Which { index })?)
}

fn set_volume(fl: &mut Transaction<'_>, Volume { index, volume }: Volume) -> Result<Written<Info>> {
    set(fl, index, Control::ChannelVolume(index), volume)
}

fn set_pan(fl: &mut Transaction<'_>, Pan { index, pan }: Pan) -> Result<Written<Info>> {
    set(fl, index, Control::ChannelPan(index), pan)
}

fn set_pitch(fl: &mut Transaction<'_>, Pitch { index, semitones }: Pitch) -> Result<Written<Info>> {
    let Written { now, change } =
        set(fl, index, Control::ChannelCents(index), (semitones * CENTS_PER_SEMITONE).round())?;
    written(change.map(|cents| cents.as_f64().map(|cents| cents / CENTS_PER_SEMITONE)), now)
}

fn mute(fl: &mut Transaction<'_>, Mute { index, muted }: Mute) -> Result<Written<Info>> {
    written(fl.toggle(Control::Muted(Strip::channel(index)), muted)?, info(fl, Which { index })?)
}

fn solo(fl: &mut Transaction<'_>, Solo { index, solo }: Solo) -> Result<Written<Info>> {
    written(fl.set_solo(Strip::channel(index), solo)?, info(fl, Which { index })?)
}

fn set_name(fl: &mut Transaction<'_>, Rename { index, name }: Rename) -> Result<Written<Info>> {
    if name.0.is_empty() {
        return Err(Error::bad_argument("name", "A channel's name cannot be empty. Give it one."));
    }
    set(fl, index, Control::Name(Strip::channel(index)), name)
}

fn set_color(fl: &mut Transaction<'_>, SetColor { index, color }: SetColor) -> Result<Written<Info>> {
    set(fl, index, Control::Color(Strip::channel(index)), color)
}

fn route(fl: &mut Transaction<'_>, route: Route) -> Result<Written<Route>> {
    written(fl.set(Control::ChannelTrack(route.index), route.mixer_track)?, route)
}

fn trigger(
    fl: &mut Transaction<'_>,
    Trigger { index, note, velocity, duration_ms }: Trigger,
) -> Result<Written<Triggered>> {
    let change = fl.execute_unverified(call!("channels.midiNoteOn", index, note, velocity))?;
    if velocity > 0 {
        let held = fl.wait(if duration_ms == 0 { USUAL_NOTE } else { Duration::from_millis(duration_ms) });
        fl.execute(call!("channels.midiNoteOn", index, note, 0)).and(held)?;
    }
    written(change, Triggered { triggered: true, note })
}
