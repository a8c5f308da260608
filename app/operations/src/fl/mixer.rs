//! The mixer. Track 0 is the Master, and inserts count from 1.

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{
    control::{Control, ControlValue, Strip},
    mixer::{UNITY, track_count},
    project::Selection,
    transaction::{Change, Transaction},
};
use humroll_link::{ApiCall, EACH, call};
use humroll_score::ChannelIndex;
use serde::{Deserialize, Serialize};

use super::{
    plugins::{Slot, slots},
    values::{Color, Count, Name, WhichTrack, Written, color, decibels, flag, written},
};
use crate::{
    declare::{Nothing, arguments, results},
    fl_call::Needs,
    operation::{Operation, reads, writes},
    topic::Topic,
};

/// An untouched fader reads within this of it.
const FADER_TOLERANCE: f64 = 1e-4;

pub(super) fn operations() -> Vec<Operation> {
    Topic::Mixer.with([
        reads("mixer_count", count, "Counts the mixer's tracks: the Master and the inserts.")
            .flmcp("mixer.count"),
        reads("mixer_all_tracks", all, "Lists the mixer's tracks with their levels.")
            .flmcp("mixer.allTracks"),
        reads("mixer_track_info", details, "Reads one mixer track's levels and effects.")
            .flmcp("mixer.trackInfo"),
        writes("mixer_select", select, "Makes a mixer track the current one.").flmcp("mixer.select"),
        writes(
            "mixer_set_volume",
            set_volume,
            "Sets a mixer fader, from 0 to 1. 0.8 is 0 dB, 0.5 is -9.2 dB and 1 is +5.6 dB.",
        )
        .flmcp("mixer.setVolume"),
        writes("mixer_set_pan", set_pan, "Pans a mixer track, from -1 (left) to 1 (right).")
            .flmcp("mixer.setPan"),
        writes(
            "mixer_set_stereo_separation",
            set_separation,
            "Sets a mixer track's stereo separation, from -1 to 1. 0 leaves it unchanged.",
        )
        .flmcp("mixer.setStereoSep"),
        writes("mixer_mute", mute, "Mutes or unmutes a mixer track.").flmcp("mixer.mute"),
        writes(
            "mixer_solo",
            solo,
            "Solos a mixer track, or ends its solo and brings the earlier mutes back.",
        )
        .flmcp("mixer.solo"),
        writes("mixer_arm", arm, "Arms or disarms a mixer track for recording audio.").flmcp("mixer.arm"),
        writes("mixer_set_name", set_name, "Renames a mixer track. An empty name brings FL's own back.")
            .flmcp("mixer.setName"),
        writes("mixer_set_color", set_color, "Colours a mixer track.").flmcp("mixer.setColor"),
        writes("mixer_route", route, "Connects or disconnects a send between two mixer tracks.")
            .flmcp("mixer.route"),
        writes(
            "mixer_set_send_level",
            set_send,
            "Sets a send's level, from 0 to 1, and connects it if need be. 0.8 is 0 dB.",
        )
        .flmcp("mixer.setSendLevel")
        .needs(Needs::Api(36)),
        writes(
            "mixer_link_to_channel",
            link,
            "Sends a channel to a mixer track, as channel_route_to_mixer does.",
        )
        .flmcp("mixer.linkChannelToTrack"),
    ])
}

arguments! {
    struct Listing {
        /// Also lists inserts that have no name, no channel and untouched levels.
        #[serde(default)]
        include_empty: bool,
    }

    struct Volume {
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        #[schemars(range(min = 0, max = 1))]
        volume: f64,
    }

    struct Pan {
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        #[schemars(range(min = -1, max = 1))]
        pan: f64,
    }

    struct Separation {
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        #[schemars(range(min = -1, max = 1))]
        separation: f64,
    }

    struct Mute {
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        /// Left out, it toggles.
        muted: Option<bool>,
    }

    struct Solo {
        /// An insert, from 1.
        track: i64,
        /// Left out, it toggles.
        solo: Option<bool>,
    }

    struct Arm {
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        /// Left out, it toggles.
        armed: Option<bool>,
    }

    struct Rename {
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        name: Name,
    }

    struct SetColor {
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        color: Color,
    }

    struct Route {
        /// An insert, from 1.
        src_track: i64,
        /// 0 is the Master, and inserts count from 1.
        dst_track: i64,
        #[serde_inline_default(true)]
        enabled: bool,
    }

    struct Level {
        /// An insert, from 1.
        src_track: i64,
        /// 0 is the Master, and inserts count from 1.
        dst_track: i64,
        #[schemars(range(min = 0, max = 1))]
        level: f64,
    }

    #[derive(Serialize)]
    struct Link {
        /// The channel, from 0.
        channel: ChannelIndex,
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        /// Only replace: a channel feeds one track.
        #[serde_inline_default("replace".to_owned())]
        mode: String,
    }
}

results! {
    #[derive(Deserialize)]
    struct Info {
        index: i64,
        name: String,
        volume: f64,
        #[serde(deserialize_with = "decibels")]
        volume_db: f64,
        pan: f64,
        stereo_separation: f64,
        #[serde(deserialize_with = "flag")]
        is_muted: bool,
        #[serde(deserialize_with = "flag")]
        is_solo: bool,
        #[serde(deserialize_with = "flag")]
        is_armed: bool,
        #[serde(deserialize_with = "color")]
        color: String,
    }

    struct Details {
        #[serde(flatten)]
        info: Info,
        fx_slots: Vec<Slot>,
    }

    struct Tracks {
        tracks: Vec<Info>,
    }

    struct Selected {
        selected: i64,
    }

    struct Routed {
        enabled: bool,
        /// Whether FL now shows the send.
        active: bool,
    }

    struct Sent {
        src: i64,
        dst: i64,
        level: f64,
    }
}

fn columns() -> [ApiCall; 9] {
    [
        call!("mixer.getTrackName", EACH),
        call!("mixer.getTrackVolume", EACH, 0),
        call!("mixer.getTrackVolume", EACH, 1),
        call!("mixer.getTrackPan", EACH),
        call!("mixer.getTrackStereoSep", EACH),
        call!("mixer.isTrackMuted", EACH),
        call!("mixer.isTrackSolo", EACH),
        call!("mixer.isTrackArmed", EACH),
        call!("mixer.getTrackColor", EACH),
    ]
}

fn count(fl: &mut Transaction<'_>, _: Nothing) -> Result<Count> {
    Ok(Count { count: track_count(fl)? })
}

fn all(fl: &mut Transaction<'_>, Listing { include_empty }: Listing) -> Result<Tracks> {
    let count = track_count(fl)?;
    let channels = Selection::read(fl)?.channel_count;
    let fed: Vec<i64> = fl.read_each(call!("channels.getTargetFxTrack", EACH), 0..channels)?;
    let mut tracks: Vec<Info> = fl.read_table(&columns(), 0..count)?;
    tracks.retain(|track| {
        let is_named = Control::Name(Strip::mixer(track.index)).default_name().as_ref() != Some(&track.name);
        let is_touched = (track.volume - UNITY).abs() > FADER_TOLERANCE
            || track.pan != 0.0
            || track.is_armed
            || track.is_solo;
        include_empty || track.index == 0 || is_named || is_touched || fed.contains(&track.index)
    });
    Ok(Tracks { tracks })
}

fn details(fl: &mut Transaction<'_>, WhichTrack { track }: WhichTrack) -> Result<Details> {
    Ok(Details { info: fl.read_row(&columns(), track)?, fx_slots: slots(fl, track)? })
}

fn with_info<T: Serialize>(
    fl: &mut Transaction<'_>,
    track: i64,
    write: impl FnOnce(&mut Transaction<'_>) -> Result<Change<T>>,
) -> Result<Written<Info>> {
    written(write(fl)?, fl.read_row(&columns(), track)?)
}

fn select(fl: &mut Transaction<'_>, WhichTrack { track }: WhichTrack) -> Result<Written<Selected>> {
    written(fl.set(Control::CurrentTrack, track)?, Selected { selected: track })
}

fn set_volume(fl: &mut Transaction<'_>, Volume { track, volume }: Volume) -> Result<Written<Info>> {
    with_info(fl, track, |fl| fl.set(Control::TrackVolume(track), volume))
}

fn set_pan(fl: &mut Transaction<'_>, Pan { track, pan }: Pan) -> Result<Written<Info>> {
    with_info(fl, track, |fl| fl.set(Control::TrackPan(track), pan))
}

fn set_separation(
    fl: &mut Transaction<'_>,
    Separation { track, separation }: Separation,
) -> Result<Written<Info>> {
    with_info(fl, track, |fl| fl.set(Control::TrackSeparation(track), separation))
}

fn mute(fl: &mut Transaction<'_>, Mute { track, muted }: Mute) -> Result<Written<Info>> {
    with_info(fl, track, |fl| fl.toggle(Control::Muted(Strip::mixer(track)), muted))
}

fn solo(fl: &mut Transaction<'_>, Solo { track, solo }: Solo) -> Result<Written<Info>> {
    if track == 0 {
        return Err(Error::bad_argument("track", "The Master cannot be soloed. Use an insert, from 1."));
    }
    with_info(fl, track, |fl| fl.set_solo(Strip::mixer(track), solo))
}

fn arm(fl: &mut Transaction<'_>, Arm { track, armed }: Arm) -> Result<Written<Info>> {
    with_info(fl, track, |fl| fl.toggle(Control::TrackArmed(track), armed))
}

fn set_name(fl: &mut Transaction<'_>, Rename { track, name }: Rename) -> Result<Written<Info>> {
    with_info(fl, track, |fl| fl.set(Control::Name(Strip::mixer(track)), name))
}

fn set_color(fl: &mut Transaction<'_>, SetColor { track, color }: SetColor) -> Result<Written<Info>> {
    with_info(fl, track, |fl| fl.set(Control::Color(Strip::mixer(track)), color))
}

fn route(
    fl: &mut Transaction<'_>,
    Route { src_track, dst_track, enabled }: Route,
) -> Result<Written<Routed>> {
    let route = Control::Route(src_track, dst_track);
    let send = Control::Send(src_track, dst_track);
    if !enabled && fl.get(route)?.is_on() {
        // A send that is connected again comes back at 0 dB.
        match fl.get(send) {
            Err(error) if error.code == ErrorCode::Unsupported => {
                fl.save_irreversible(format!("The level of the send from {src_track} to {dst_track}"))?
            }
            level => fl.save_values([(send, level?)])?,
        }
    }
    let change = fl.set(route, enabled).map_err(|mut error| {
        if error.code == ErrorCode::NotApplied && enabled {
            error.message =
                "FL Studio refused the send. The Master has none, and no send may feed back into its source."
                    .into();
        }
        error
    })?;
    let active = change.after.is_on();
    written(change, Routed { enabled, active })
}

fn set_send(
    fl: &mut Transaction<'_>,
    Level { src_track: src, dst_track: dst, level }: Level,
) -> Result<Written<Sent>> {
    let routed = route(fl, Route { src_track: src, dst_track: dst, enabled: true })?;
    let mut change = fl.set(Control::Send(src, dst), level)?;
    if routed.change.before == false {
        change.before = ControlValue::Unknown;
    }
    let level = change.after.as_f64().unwrap_or_default();
    written(change, Sent { src, dst, level })
}

fn link(fl: &mut Transaction<'_>, link: Link) -> Result<Written<Link>> {
    if link.mode != "replace" {
        let message = "The only mode is replace, since a channel feeds one track. For more, use mixer_route.";
        return Err(Error::bad_argument("mode", message).with("valid", ["replace"]));
    }
    written(fl.set(Control::ChannelTrack(link.channel), link.track)?, link)
}
