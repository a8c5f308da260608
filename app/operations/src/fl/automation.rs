//! Recording automation, the only way in which a script can write any.

use std::ops::RangeInclusive;

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{
    control::{CHANNEL_SLOT, Control, TEMPO_UNITS_PER_BPM, TICKS},
    project::Timebase,
    transaction::{Change, Point, Transaction},
};
use humroll_link::{ApiCall, call};
use humroll_score::ChannelIndex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    plugins::{Location, plugin_at},
    values::{Written, written},
};
use crate::{
    declare::{arguments, results},
    operation::{Operation, destroys},
    topic::Topic,
};

/// Sets, shows and stores the value.
const RECORD: u16 = 989;
/// FL's limits, in beats per minute.
const TEMPO_RANGE: RangeInclusive<f64> = 10.0..=522.0;
const VOLUME_KNOB: u8 = 0;
const PAN_KNOB: u8 = 1;

pub(super) fn operations() -> Vec<Operation> {
    let records = |what: &str| {
        format!(
            "Records automation of {what}. FL plays from the first point to the last, in real time, and each \
             value holds until the next. The song, or the pattern, must be longer than that. Recording is disarmed afterwards, also on a cancel."
        )
    };
    Topic::Automation.with([
        destroys("automation_record_tempo", tempo, &records("the tempo")).flmcp("automation.recordTempo"),
        destroys(
            "automation_record_channel_volume",
            channel_volume,
            &records("a channel's volume, from 0 to 1"),
        )
        .flmcp("automation.recordChannelVolume"),
        destroys("automation_record_channel_pan", channel_pan, &records("a channel's pan, from -1 to 1"))
            .flmcp("automation.recordChannelPan"),
        destroys("automation_record_mixer_volume", fader, &records("a mixer fader, from 0 to 1"))
            .flmcp("automation.recordMixerVolume"),
        destroys("automation_record_plugin_param", parameter, &records("a plugin parameter, from 0 to 1"))
            .flmcp("automation.recordPluginParam"),
    ])
}

/// What FL plays: the song, or the current pattern alone.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    #[default]
    Song,
    Pattern,
}

arguments! {
    struct TempoPoint {
        /// The position in the song or the pattern, in bars from 0.
        #[schemars(range(min = 0, max = 10_000))]
        time_bars: f64,
        #[schemars(range(min = 10, max = 522))]
        bpm: f64,
    }

    struct ValuePoint {
        /// The position in the song or the pattern, in bars from 0.
        #[schemars(range(min = 0, max = 10_000))]
        time_bars: f64,
        value: f64,
    }

    struct OfTempo {
        #[schemars(length(min = 1, max = 10_000))]
        points: Vec<TempoPoint>,
        #[serde(default)]
        mode: Mode,
    }

    struct OfChannel {
        /// From 0.
        channel: ChannelIndex,
        #[schemars(length(min = 1, max = 10_000))]
        points: Vec<ValuePoint>,
        #[serde(default)]
        mode: Mode,
    }

    struct OfFader {
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        #[schemars(length(min = 1, max = 10_000))]
        points: Vec<ValuePoint>,
        #[serde(default)]
        mode: Mode,
    }

    struct OfParameter {
        /// A channel from 0 or, with location mixer, a mixer track.
channel: i64,
        /// The parameter's number, from 0.
        param: i64,
        #[schemars(length(min = 1, max = 10_000))]
        points: Vec<ValuePoint>,
        #[serde(default)]
        mode: Mode,
        /// An effect's slot, from 0 to 9. For a channel, -1.
        #[serde_inline_default(CHANNEL_SLOT)]
        slot: i64,
        #[serde(default)]
        location: Location,
    }
}

results! {
    struct Recorded {
        /// How many points were sent while FL was seen to play and record.
        points: usize,
        /// The most by which one came late, in bars.
        latest_bars: f64,
    }
}

fn record(
    fl: &mut Transaction<'_>,
    control: Control,
    mut points: Vec<ValuePoint>,
    mode: Mode,
    valid: RangeInclusive<f64>,
    write: impl Fn(f64) -> ApiCall,
) -> Result<Written<Recorded>> {
    if let Some(index) = points.iter().position(|point| !valid.contains(&point.value)) {
        let field = format!("points[{index}].value");
        return Err(Error::bad_argument(
            &field,
            format!("{field} must be {} to {}.", valid.start(), valid.end()),
        ));
    }
    points.sort_by(|a, b| a.time_bars.total_cmp(&b.time_bars));
    let before = fl.get(control)?;
    let timebase = fl.certain_timebase()?;
    let scheduled: Vec<_> = points
        .iter()
        .map(|point| Point {
            tick: timebase.ticks(point.time_bars),
            value: point.value,
            write: write(point.value),
        })
        .collect();
    refuse_past_loop(fl, mode, timebase, scheduled.last().map_or(0, |last| last.tick))?;
    let (sent, last_value) = fl.record(control, &scheduled, mode == Mode::Song)?;

    let lateness =
        sent.iter().zip(&scheduled).map(|(sent, point)| sent - point.tick).max().unwrap_or_default();
    let verified = points.last().is_some_and(|last| control.agrees(&last_value, &last.value.into()));
    fl.warn(
        "Only the control's last value can be read back. FL Studio does not show scripts what it recorded.",
    );
    let change = fl.check_applied(Change::new(before, last_value, verified), Ok(()))?;
    written(change, Recorded { points: sent.len(), latest_bars: timebase.bars(lateness) })
}

/// FL loops while it records too, so it would never reach a point at or past the end.
fn refuse_past_loop(fl: &mut Transaction<'_>, mode: Mode, timebase: Timebase, last_tick: i64) -> Result<()> {
    let (played, length, remedy) = match mode {
        Mode::Song => {
            let length: f64 = fl.read_one(call!("transport.getSongLength", TICKS))?;
            let remedy = "Place a clip in the Playlist that ends later, or set mode to pattern to record in the \
                          current pattern.";
            // An empty Playlist loops its first bar.
            ("song", if length > 0.0 { length as i64 } else { timebase.ticks(1.0) }, remedy)
        }
        Mode::Pattern => {
            let pattern = fl.read_one(Control::CurrentPattern.read())?;
            let steps: i64 = fl.read_one(Control::PatternSteps(pattern).read())?;
            ("pattern", steps * timebase.step_ticks(), "Make the pattern longer, or set mode to song.")
        }
    };
    if last_tick < length {
        return Ok(());
    }
    let bars = timebase.bars(length);
    let message = format!(
        "FL Studio loops the {played} at time_bars {bars}, so every point must come before that. Nothing was \
         recorded. {remedy}"
    );
    Err(Error::new(ErrorCode::OutOfRange, message)
        .with("argument", "time_bars")
        .with("min", 0)
        .with("max", bars))
}

fn tempo(fl: &mut Transaction<'_>, OfTempo { points, mode }: OfTempo) -> Result<Written<Recorded>> {
    let points = points.into_iter().map(|TempoPoint { time_bars, bpm }| ValuePoint { time_bars, value: bpm });
    let write =
        |bpm: f64| call!("general.processRECEvent", (bpm * TEMPO_UNITS_PER_BPM).round() as i64, RECORD);
    record(fl, Control::Tempo, points.collect(), mode, TEMPO_RANGE, write)
}

fn channel_volume(
    fl: &mut Transaction<'_>,
    OfChannel { channel, points, mode }: OfChannel,
) -> Result<Written<Recorded>> {
    let write = |volume: f64| call!("humroll.record_channel", VOLUME_KNOB, volume, channel);
    record(fl, Control::ChannelVolume(channel), points, mode, 0.0..=1.0, write)
}

fn channel_pan(
    fl: &mut Transaction<'_>,
    OfChannel { channel, points, mode }: OfChannel,
) -> Result<Written<Recorded>> {
    let write = |pan: f64| call!("humroll.record_channel", PAN_KNOB, pan.midpoint(1.0), channel);
    record(fl, Control::ChannelPan(channel), points, mode, -1.0..=1.0, write)
}

fn fader(fl: &mut Transaction<'_>, OfFader { track, points, mode }: OfFader) -> Result<Written<Recorded>> {
    record(fl, Control::TrackVolume(track), points, mode, 0.0..=1.0, |volume| {
        call!("humroll.record_fader", volume, track)
    })
}

fn parameter(fl: &mut Transaction<'_>, of: OfParameter) -> Result<Written<Recorded>> {
    let plugin = plugin_at(of.channel, of.slot, of.location)?;
    let write = |value: f64| call!("humroll.record_parameter", value, of.param, plugin.index, plugin.slot);
    record(fl, Control::Parameter(plugin, of.param), of.points, of.mode, 0.0..=1.0, write)
}
