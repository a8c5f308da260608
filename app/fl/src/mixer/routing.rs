//! The tracks in use, with their channels, effects and sends.

use std::collections::{BTreeMap, BTreeSet};

use humroll_error::Result;
use humroll_link::{EACH, Flag, call};
use humroll_score::ChannelIndex;
use schemars::JsonSchema;
use serde::Serialize;

use super::fader_decibels;
use crate::{
    control::{Control, Plugin, SLOTS, Strip},
    transaction::Transaction,
};

/// The track that FL plays.
pub const MASTER: i64 = 0;
const FIRST_API_WITH_SEND_LEVELS: u32 = 36;
/// FL's numbers for a layer and an automation clip.
const SOUNDLESS_CHANNEL_TYPES: [i64; 2] = [3, 5];
/// Each takes a call for every track of the mixer, and a batch has to end in time.
const SOURCES_PER_BATCH: usize = 8;

/// The mixer of the open project.
pub struct Mixer {
    /// The Master, and each insert that has a name, a channel, an effect or a solo, or that one of those sends to.
    pub tracks: BTreeMap<i64, Track>,
    /// The other inserts whose fader is at 0 dB and that are not muted.
    pub untouched_inserts: Vec<i64>,
}

/// A track of the mixer.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Track {
    /// 0 is the Master, and inserts count from 1.
    pub track: i64,
    /// Its name.
    pub name: String,
    /// Its fader.
    pub volume_db: f64,
    /// Whether it is muted, which it also is while another is soloed.
    #[serde(default, skip_serializing_if = "is_false")]
    pub muted: bool,
    /// Whether it is soloed.
    #[serde(default, skip_serializing_if = "is_false")]
    pub solo: bool,
    /// The channels that feed it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub channels: Vec<Source>,
    /// Its effects, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Effect>,
    /// Whether its effects are off as a whole.
    #[serde(default, skip_serializing_if = "is_false")]
    pub effects_bypassed: bool,
    /// Where its sound goes.
    pub sends: Vec<Send>,
}

/// A channel that feeds a track.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Source {
    /// Its index, from 0.
    pub channel: ChannelIndex,
    /// Its name.
    pub name: String,
    /// Whether it is muted, which it also is while another is soloed.
    #[serde(default, skip_serializing_if = "is_false")]
    pub muted: bool,
    /// Whether it is soloed.
    #[serde(default, skip_serializing_if = "is_false")]
    pub solo: bool,
    /// False for a layer or an automation clip, whatever track FL names for it.
    #[serde(skip)]
    pub makes_sound: bool,
}

/// A plugin in a slot of a track.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Effect {
    /// From 0.
    pub slot: i64,
    /// The plugin's name.
    pub name: String,
    /// Whether it is switched on; null where FL cannot tell.
    pub enabled: Option<bool>,
    /// From 0 (dry) to 1 (wet); null where FL cannot tell.
    pub mix: Option<f64>,
}

/// A route from one track to another.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Send {
    /// The track that it feeds.
    pub to: i64,
    /// Null before FL 2024. A sidechain is a send at -144, which is silence.
    pub level_db: Option<f64>,
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// How many tracks the mixer has, with the Master. FL's own count includes a "Current" track that cannot be used.
pub fn track_count(fl: &mut Transaction<'_>) -> Result<i64> {
    fl.read_one::<i64>(call!("mixer.getTrackInfo")).map(|last| last + 1)
}

impl Mixer {
    /// Reads it. The tracks in `also` count as in use.
    pub fn read(fl: &mut Transaction<'_>, also: &[i64]) -> Result<Self> {
        let track_count = track_count(fl)?;
        let mut all = read_strips(fl, track_count)?;
        add_channels(fl, &mut all)?;
        add_effects(fl, &mut all)?;

        let mut waiting: BTreeSet<i64> =
            all.values().filter(|it| it.is_in_use() || also.contains(&it.track)).map(|it| it.track).collect();
        let mut tracks = BTreeMap::new();
        while !waiting.is_empty() {
            let next = std::iter::from_fn(|| waiting.pop_first()).filter_map(|track| all.remove(&track));
            let mut sources: Vec<Track> = next.take(SOURCES_PER_BATCH).collect();
            add_sends(fl, &mut sources, track_count)?;
            waiting.extend(sources.iter().flat_map(|source| &source.sends).map(|send| send.to));
            tracks.extend(sources.into_iter().map(|source| (source.track, source)));
        }
        let untouched = all.into_values().filter(|insert| insert.volume_db == 0.0 && !insert.muted);
        Ok(Self { tracks, untouched_inserts: untouched.map(|insert| insert.track).collect() })
    }

    /// Each track that sends to `track`, with that send.
    pub fn senders_to(&self, track: i64) -> impl Iterator<Item = (&Track, Send)> {
        self.tracks
            .values()
            .filter_map(move |from| Some((from, *from.sends.iter().find(|it| it.to == track)?)))
    }
}

impl Track {
    /// Those of its channels that make sound.
    pub fn instruments(&self) -> impl Iterator<Item = &Source> {
        self.channels.iter().filter(|source| source.makes_sound)
    }

    fn is_in_use(&self) -> bool {
        let is_named = Control::Name(Strip::mixer(self.track)).default_name().as_ref() != Some(&self.name);
        self.track == MASTER || is_named || self.solo || !self.channels.is_empty() || !self.effects.is_empty()
    }
}

fn read_strips(fl: &mut Transaction<'_>, count: i64) -> Result<BTreeMap<i64, Track>> {
    let columns = [
        call!("mixer.getTrackName", EACH),
        call!("mixer.getTrackVolume", EACH, 0),
        call!("mixer.isTrackMuted", EACH),
        call!("mixer.isTrackSolo", EACH),
        call!("mixer.isTrackSlotsEnabled", EACH),
    ];
    let strip = |(track, name, volume, muted, solo, slots): (i64, String, f64, Flag, Flag, Flag)| Track {
        track,
        name,
        volume_db: fader_decibels(volume),
        muted: muted.is_set(),
        solo: solo.is_set() && track != MASTER,
        channels: Vec::new(),
        effects: Vec::new(),
        effects_bypassed: !slots.is_set(),
        sends: Vec::new(),
    };
    Ok(fl.read_table(&columns, 0..count)?.into_iter().map(strip).map(|it| (it.track, it)).collect())
}

fn add_channels(fl: &mut Transaction<'_>, tracks: &mut BTreeMap<i64, Track>) -> Result<()> {
    let count = fl.read_one(call!("channels.channelCount"))?;
    let columns = [
        call!("channels.getChannelName", EACH),
        call!("channels.getTargetFxTrack", EACH),
        call!("channels.isChannelMuted", EACH),
        call!("channels.isChannelSolo", EACH),
        call!("channels.getChannelType", EACH),
    ];
    let rows: Vec<(ChannelIndex, String, i64, Flag, Flag, i64)> = fl.read_table(&columns, 0..count)?;
    for (channel, name, track, muted, solo, kind) in rows {
        if let Some(track) = tracks.get_mut(&track) {
            // The only channel of a project may read as soloed.
            let solo = solo.is_set() && count > 1;
            let makes_sound = !SOUNDLESS_CHANNEL_TYPES.contains(&kind);
            track.channels.push(Source { channel, name, muted: muted.is_set(), solo, makes_sound });
        }
    }
    Ok(())
}

fn add_effects(fl: &mut Transaction<'_>, tracks: &mut BTreeMap<i64, Track>) -> Result<()> {
    let columns = Vec::from_iter((0..SLOTS).map(|slot| call!("plugins.isValid", EACH, slot)));
    let rows: Vec<Vec<Flag>> = fl.read_table(&columns, 0..tracks.len() as i64)?;
    let mut plugins = Vec::new();
    for (index, row) in (0..).zip(&rows) {
        // A row starts with its index.
        let taken = (0..).zip(&row[1..]).filter(|(_, is_taken)| is_taken.is_set());
        plugins.extend(taken.map(|(slot, _)| Plugin { index, slot }));
    }

    let name = |plugin: &Plugin| call!("plugins.getPluginName", plugin.index, plugin.slot);
    let names: Vec<String> = fl.read_all(&Vec::from_iter(plugins.iter().map(name)))?;
    let controls =
        plugins.iter().flat_map(|&plugin| [Control::SlotEnabled(plugin), Control::SlotMix(plugin)]);
    let values = fl.get_all(controls)?;
    for ((plugin, name), [switch, mix]) in plugins.iter().zip(names).zip(values.as_chunks().0) {
        let effect = Effect { slot: plugin.slot, name, enabled: switch.as_bool(), mix: mix.as_f64() };
        tracks.entry(plugin.index).and_modify(|track| track.effects.push(effect));
    }
    Ok(())
}

fn add_sends(fl: &mut Transaction<'_>, sources: &mut [Track], count: i64) -> Result<()> {
    fl.check_cancel()?;
    let routes = |source: &Track| call!("mixer.getRouteSendActive", source.track, EACH).over(0..count);
    let rows: Vec<Vec<Flag>> = fl.read_all(&Vec::from_iter(sources.iter().map(routes)))?;
    let mut levels = Vec::new();
    for (source, row) in sources.iter_mut().zip(rows) {
        let routed = (0..).zip(row).filter(|(to, is_routed)| is_routed.is_set() && *to != source.track);
        source.sends = routed.map(|(to, _)| Send { to, level_db: None }).collect();
        levels.extend(source.sends.iter().map(|send| Control::Send(source.track, send.to).read()));
    }
    if fl.hello()?.api >= FIRST_API_WITH_SEND_LEVELS {
        let sends = sources.iter_mut().flat_map(|source| &mut source.sends);
        for (send, level) in sends.zip(fl.read_all(&levels)?) {
            send.level_db = Some(fader_decibels(level));
        }
    }
    Ok(())
}
