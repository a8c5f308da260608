//! The mixer's levels in decibels: faders and meters.

use std::time::Duration;

use humroll_error::Result;
use humroll_fl::{
    control::{Control, Strip},
    mixer::{
        MASTER, Peak, SILENT_DB, Watched, decibels, fader_position, read_peaks, rounded_decibels,
        track_count, watch_peaks,
    },
    project::Selection,
    transaction::{Change, Transaction},
};
use humroll_link::call;
use humroll_score::PatternNumber;

use super::{
    transport::LoopMode,
    values::{Written, written},
};
use crate::{
    declare::{arguments, results},
    operation::{Operation, reads, writes},
    topic::Topic,
};

const TOLERANCE_DB: f64 = 0.05;
/// A fader's top is known as +5.6 dB, and is 0.01 dB less.
const TOP_TOLERANCE: f64 = 1e-3;
/// Linear peaks are given to four decimals.
const PEAK_STEPS: f64 = 1e4;

pub(super) fn operations() -> Vec<Operation> {
    Topic::Mixer.with([
        writes("mixer_set_volume_db", set_volume, "Sets a mixer fader in dB. 0 leaves the level as it comes in."),
        reads(
            "mixer_peaks",
            peaks,
            "Reads the mixer's meters at this moment, in dBFS. mixer_peak_watch plays, and holds the highest.",
        ),
        writes(
            "mixer_peak_watch",
            watch,
            "Measures how loud each mixer track gets: its highest peak over some seconds, in dBFS. If FL is \
             stopped, it plays from the playhead and returns there.",
        )
        .can_only_read(),
    ])
}

arguments! {
    struct Level {
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        /// The top is 5.6, and -144 is silence.
        db: f64,
    }

    struct Meters {
        /// 0 is the Master. Left out, every track that sounds.
        track: Option<i64>,
        /// Also lists the tracks that are silent.
        #[serde(default)]
        include_silent: bool,
    }

    struct Watch {
        #[serde_inline_default(8.0)]
        #[schemars(range(min = 1, max = 120))]
        seconds: f64,
        /// Whether to start playback, if FL is stopped.
        #[serde_inline_default(true)]
        play: bool,
    }
}

results! {
    struct Fader {
        track: i64,
        /// Its position, from 0 to 1.
        volume: f64,
        /// As FL shows it. To be verified, it has to be within 0.05 dB.
        volume_db: f64,
        /// Whether the level is above the fader's top.
        clamped: bool,
    }

    struct Meter {
        track: i64,
        name: String,
        /// 1 is 0 dBFS.
        left: f64,
        right: f64,
        /// Of the louder side, in dBFS. -144 is silence.
        peak_db: f64,
        /// Whether it is above 0 dBFS.
        clipping: bool,
    }

    struct Readings {
        is_playing: bool,
        tracks: Vec<Meter>,
    }

    pub(super) struct Listened {
        seconds: f64,
        /// How often the meters were read. A peak between two readings can be missed.
        readings: usize,
        /// In pattern mode, only the current pattern is heard.
        loop_mode: LoopMode,
        /// That pattern.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Option<u32>")]
        pub(super) pattern: Option<PatternNumber>,
    }

    struct Held {
        #[serde(flatten)]
        listened: Listened,
        /// The Master, and every insert that sounded.
        tracks: Vec<Meter>,
    }
}

impl Listened {
    pub(super) fn of(fl: &mut Transaction<'_>, watched: &Watched) -> Result<Self> {
        let loop_mode = if fl.get(Control::SongMode)?.is_on() { LoopMode::Song } else { LoopMode::Pattern };
        if watched.peaks.iter().all(|peak| peak.is_silent()) {
            fl.warn(match loop_mode {
                LoopMode::Song => "Nothing sounded. Play a part of the song that has clips; transport_set_position moves there.",
                LoopMode::Pattern => "Nothing sounded. FL plays only the current pattern; transport_set_loop_mode chooses the song.",
            });
        }
        let seconds = (watched.time.as_secs_f64() * 10.0).round() / 10.0;
        let pattern = match loop_mode {
            LoopMode::Song => None,
            LoopMode::Pattern => Some(Selection::read(fl)?.pattern),
        };
        Ok(Self { seconds, readings: watched.readings, loop_mode, pattern })
    }
}

/// Before and after are in decibels.
fn set_volume(fl: &mut Transaction<'_>, Level { track, db }: Level) -> Result<Written<Fader>> {
    let shown = |fl: &mut Transaction<'_>| -> Result<f64> {
        let db: Option<f64> = fl.read_one(call!("mixer.getTrackVolume", track, 1))?;
        Ok(rounded_decibels(db.unwrap_or(SILENT_DB)))
    };
    let before = shown(fl)?;
    let position = fader_position(db);
    let clamped = position > 1.0 + TOP_TOLERANCE;
    let volume = fl.set(Control::TrackVolume(track), position.min(1.0))?.after.as_f64().unwrap_or_default();
    let volume_db = shown(fl)?;
    let verified = !clamped && (volume_db - db.max(SILENT_DB)).abs() <= TOLERANCE_DB;
    if clamped {
        fl.warn(format!("The fader ends at {volume_db} dB. For more, lower the other tracks."));
    } else if !verified {
        fl.warn(format!("FL Studio shows {volume_db} dB. Below about -60 dB, a fader's steps are coarse."));
    }
    written(Change::new(before, volume_db, verified), Fader { track, volume, volume_db, clamped })
}

fn named(fl: &mut Transaction<'_>, peaks: Vec<(i64, Peak)>) -> Result<Vec<Meter>> {
    let reads = peaks.iter().map(|(track, _)| Control::Name(Strip::mixer(*track)).read());
    let names: Vec<String> = fl.read_all(&Vec::from_iter(reads))?;
    let rounded = |level: f64| (level * PEAK_STEPS).round() / PEAK_STEPS;
    let meter = |((track, peak), name): ((i64, Peak), String)| Meter {
        track,
        name,
        left: rounded(peak.left),
        right: rounded(peak.right),
        peak_db: decibels(peak.level()),
        clipping: peak.clips(),
    };
    Ok(peaks.into_iter().zip(names).map(meter).collect())
}

fn peaks(fl: &mut Transaction<'_>, Meters { track, include_silent }: Meters) -> Result<Readings> {
    let tracks = match track {
        // The script refuses a track that the mixer lacks, and names the range.
        Some(track) => fl.get(Control::TrackVolume(track)).map(|_| track..track + 1)?,
        None => 0..track_count(fl)?,
    };
    let (peaks, is_playing) = read_peaks(fl, tracks.clone())?;
    if !is_playing {
        fl.warn("FL Studio is stopped, so the meters show nothing of the mix. mixer_peak_watch plays it.");
    }
    let listed = tracks.zip(peaks).filter(|(_, peak)| include_silent || track.is_some() || !peak.is_silent());
    Ok(Readings { is_playing, tracks: named(fl, listed.collect())? })
}

/// Before and after are whether FL plays.
fn watch(fl: &mut Transaction<'_>, Watch { seconds, play }: Watch) -> Result<Written<Held>> {
    let watched = watch_peaks(fl, Duration::from_secs_f64(seconds), play)?;
    let listened = Listened::of(fl, &watched)?;
    let sounding = (0..).zip(watched.peaks).filter(|(track, peak)| *track == MASTER || !peak.is_silent());
    written(watched.playing, Held { listened, tracks: named(fl, sounding.collect())? })
}
