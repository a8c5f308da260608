//! Where the sound of each channel and track goes.

use humroll_error::Result;
use humroll_fl::{
    control::{Control, Strip},
    mixer::{Mixer, Track},
    transaction::Transaction,
};

use crate::{
    declare::{arguments, results},
    operation::{Operation, impossible, reads},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Mixer.with([
        reads(
            "mixer_routing",
            routing,
            "Reads the routing of the mixer tracks in use: the channels that feed each, its effects with their \
             switch and mix, and its sends in dB. mixer_route and mixer_set_send_level change sends.",
        ),
        impossible::<Sidechain>(
            "mixer_set_sidechain",
            "set up a sidechain",
            "In FL's mixer, select the source track, right-click the send arrow under the track that is to duck, \
             and choose Sidechain to this track. On that track, open Fruity Limiter's COMP tab, or another \
             compressor, and choose the source as its sidechain input.",
        ),
    ])
}

arguments! {
    struct Scope {
        /// Only this track and those that send to it. 0 is the Master.
        track: Option<i64>,
    }

    struct Sidechain {
        /// The insert that triggers it, such as the kick's.
        #[serde(rename = "src_track")]
        _src_track: Option<i64>,
        /// The track that is to duck.
        #[serde(rename = "dst_track")]
        _dst_track: Option<i64>,
    }
}

results! {
    struct Routing {
        tracks: Vec<Track>,
    }
}

fn routing(fl: &mut Transaction<'_>, Scope { track }: Scope) -> Result<Routing> {
    if let Some(track) = track {
        // The script refuses a track that the mixer lacks, and names the range.
        fl.get(Control::Name(Strip::mixer(track)))?;
    }
    let is_wanted = |it: &Track| {
        track.is_none_or(|track| it.track == track || it.sends.iter().any(|send| send.to == track))
    };
    Ok(Routing {
        tracks: Mixer::read(fl, track.as_slice())?.tracks.into_values().filter(is_wanted).collect(),
    })
}
