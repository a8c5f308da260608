//! The Playlist's tracks, which count from 1, and its markers. No script reaches its clips.

use humroll_error::Result;
use humroll_fl::{
    control::{Control, Strip},
    transaction::Transaction,
};
use humroll_link::{ApiCall, EACH, call};
use humroll_score::PatternNumber;
use serde::{Deserialize, Serialize};

use super::values::{Color, Count, Name, Written, color, flag, written};
use crate::{
    declare::{Nothing, arguments, results},
    operation::{Operation, impossible, reads, writes},
    topic::Topic,
};

const MAX_MARKERS: i64 = 1024;
const IN_THE_ARRANGEMENT_MENU: &str = "Use the arrangement menu in the Playlist's title bar.";

pub(super) fn operations() -> Vec<Operation> {
    Topic::Playlist.with([
        reads("playlist_track_count", count, "Counts the Playlist's tracks.").flmcp("playlist.trackCount"),
        reads("playlist_all_tracks", all, "Lists the Playlist's tracks. Their clips cannot be seen.")
            .flmcp("playlist.allTracks"),
        reads("playlist_track_info", info, "Reads one Playlist track.").flmcp("playlist.trackInfo"),
        writes(
            "playlist_set_track_name",
            set_name,
            "Renames a Playlist track. An empty name brings FL's own back.",
        )
        .flmcp("playlist.setTrackName"),
        writes("playlist_set_track_color", set_color, "Colours a Playlist track.")
            .flmcp("playlist.setTrackColor"),
        writes("playlist_mute_track", mute, "Mutes or unmutes a Playlist track.").flmcp("playlist.muteTrack"),
        writes(
            "playlist_solo_track",
            solo,
            "Solos a Playlist track, or ends its solo and brings the earlier mutes back.",
        )
        .flmcp("playlist.soloTrack"),
        reads(
            "playlist_refresh",
            refresh,
            "Checks that FL answers. It redraws the Playlist by itself, and humroll keeps no copy.",
        )
        .flmcp("playlist.refresh"),
        reads(
            "playlist_list_markers",
            list_markers,
            "Lists the markers' names in order. FL does not tell their positions.",
        )
        .flmcp("playlist.listMarkers"),
        writes(
            "playlist_add_marker",
            add_marker,
            "Adds a marker to the Playlist. No script can delete it again.",
        )
        .flmcp("playlist.addMarker"),
        impossible::<Clips>("playlist_list_clips", "list the Playlist's clips", "Look at the Playlist (F5).")
            .flmcp("playlist.listClips"),
        impossible::<Placing>(
            "playlist_place_pattern",
            "place a clip",
            "Make the pattern current with pattern_select, then click where it goes in the Playlist (F5).",
        )
        .flmcp("playlist.placePattern"),
        impossible::<Clip>("playlist_delete_clip", "delete a clip", "Right-click it in the Playlist (F5).")
            .flmcp("playlist.deleteClip"),
        impossible::<Numbered>(
            "playlist_delete_marker",
            "delete a marker",
            "Right-click it, and choose Delete.",
        )
        .flmcp("playlist.deleteMarker"),
        impossible::<Nothing>(
            "arrangement_current",
            "tell which arrangement is open",
            IN_THE_ARRANGEMENT_MENU,
        )
        .flmcp("arrangement.current")
        .in_topic(Topic::Arrangement),
        impossible::<Nothing>("arrangement_list", "list the arrangements", IN_THE_ARRANGEMENT_MENU)
            .flmcp("arrangement.list")
            .in_topic(Topic::Arrangement),
        impossible::<Numbered>("arrangement_select", "switch the arrangement", IN_THE_ARRANGEMENT_MENU)
            .flmcp("arrangement.select")
            .in_topic(Topic::Arrangement),
    ])
}

arguments! {
    struct Which {
        /// From 1.
        track: i64,
    }

    struct Listing {
        /// Also lists tracks that have no name of their own.
        #[serde(default)]
        include_empty: bool,
    }

    struct Rename {
        /// From 1.
        track: i64,
        name: Name,
    }

    struct SetColor {
        /// From 1.
        track: i64,
        color: Color,
    }

    struct Mute {
        /// From 1.
        track: i64,
        /// Left out, it toggles.
        muted: Option<bool>,
    }

    struct Solo {
        /// From 1.
        track: i64,
        /// Left out, it toggles.
        solo: Option<bool>,
    }

    #[derive(Serialize)]
    struct NewMarker {
        /// From 0.
        #[schemars(range(min = 0, max = 100_000))]
        position_bars: f64,
        /// Without one, "Marker". FL adds " #2" to a name that is taken.
        #[serde(default)]
        name: Name,
    }

    #[derive(Serialize)]
    struct Clips {
        track: Option<i64>,
    }

    #[derive(Serialize)]
    struct Placing {
        track: i64,
        pattern: PatternNumber,
        position_bars: f64,
        length_bars: Option<f64>,
    }

    #[derive(Serialize)]
    struct Clip {
        track: i64,
        position_bars: f64,
    }

    #[derive(Serialize)]
    struct Numbered {
        index: i64,
    }
}

results! {
    #[derive(Deserialize)]
    struct Info {
        index: i64,
        name: String,
        #[serde(deserialize_with = "color")]
        color: String,
        #[serde(deserialize_with = "flag")]
        is_muted: bool,
        #[serde(deserialize_with = "flag")]
        is_solo: bool,
        /// Always null: FL does not tell it.
        #[serde(default)]
        height: Option<f64>,
    }

    struct Tracks {
        tracks: Vec<Info>,
    }

    struct Remark {
        note: &'static str,
    }

    struct Marker {
        index: usize,
        name: String,
    }

    struct Markers {
        markers: Vec<Marker>,
    }
}

fn columns() -> [ApiCall; 4] {
    ["playlist.getTrackName", "playlist.getTrackColor", "playlist.isTrackMuted", "playlist.isTrackSolo"]
        .map(|function| call!(function, EACH))
}

fn count(fl: &mut Transaction<'_>, _: Nothing) -> Result<Count> {
    Ok(Count { count: fl.read_one(call!("playlist.trackCount"))? })
}

fn all(fl: &mut Transaction<'_>, Listing { include_empty }: Listing) -> Result<Tracks> {
    let numbers = 1..count(fl, Nothing {})?.count + 1;
    if include_empty {
        return Ok(Tracks { tracks: fl.read_table(&columns(), numbers)? });
    }
    let names: Vec<String> = fl.read_each(call!("playlist.getTrackName", EACH), numbers.clone())?;
    let named = numbers
        .zip(names)
        .filter(|(track, name)| Control::Name(Strip::playlist(*track)).default_name().as_ref() != Some(name));
    Ok(Tracks { tracks: named.map(|(track, _)| info(fl, Which { track })).collect::<Result<_>>()? })
}

fn info(fl: &mut Transaction<'_>, Which { track }: Which) -> Result<Info> {
    fl.read_row(&columns(), track)
}

fn set_name(fl: &mut Transaction<'_>, Rename { track, name }: Rename) -> Result<Written<Info>> {
    written(fl.set(Control::Name(Strip::playlist(track)), name)?, info(fl, Which { track })?)
}

fn set_color(fl: &mut Transaction<'_>, SetColor { track, color }: SetColor) -> Result<Written<Info>> {
    written(fl.set(Control::Color(Strip::playlist(track)), color)?, info(fl, Which { track })?)
}

fn mute(fl: &mut Transaction<'_>, Mute { track, muted }: Mute) -> Result<Written<Info>> {
    written(fl.toggle(Control::Muted(Strip::playlist(track)), muted)?, info(fl, Which { track })?)
}

fn solo(fl: &mut Transaction<'_>, Solo { track, solo }: Solo) -> Result<Written<Info>> {
    written(fl.set_solo(Strip::playlist(track), solo)?, info(fl, Which { track })?)
}

fn refresh(fl: &mut Transaction<'_>, _: Nothing) -> Result<Remark> {
    fl.hello()
        .map(|_| Remark { note: "Nothing needed refreshing: FL Studio redraws the Playlist by itself." })
}

/// Past the last marker FL answers with an empty name, which a marker may have too.
fn marker_names(fl: &mut Transaction<'_>) -> Result<Vec<String>> {
    let mut names: Vec<String> = fl.read_each(call!("arrangement.getMarkerName", EACH), 0..MAX_MARKERS)?;
    names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
    Ok(names)
}

fn list_markers(fl: &mut Transaction<'_>, _: Nothing) -> Result<Markers> {
    Ok(Markers {
        markers: marker_names(fl)?
            .into_iter()
            .enumerate()
            .map(|(index, name)| Marker { index, name })
            .collect(),
    })
}

fn add_marker(
    fl: &mut Transaction<'_>,
    NewMarker { position_bars, name: Name(name) }: NewMarker,
) -> Result<Written<NewMarker>> {
    let name = if name.is_empty() { "Marker".to_owned() } else { name };
    let add = call!("arrangement.addAutoTimeMarker", fl.certain_timebase()?.ticks(position_bars), name);
    fl.save_irreversible(format!("The marker {name:?}; delete it in FL Studio"))?;
    let is_added = |old: &Vec<String>, new: &Vec<String>| {
        new.iter().any(|each| each.starts_with(&name) && !old.contains(each))
    };
    let change = fl.execute_and_verify(add, marker_names, is_added)?;
    let given = change.after.iter().find(|each| !change.before.contains(each));
    let name = Name(given.unwrap_or(&name).clone());
    written(change, NewMarker { position_bars, name })
}
