//! Playback, position, tempo and time signature.

use humroll_error::{Error, Result};
use humroll_fl::{
    Transport,
    control::{Control, MILLISECONDS, TICKS},
    playback::{stop_playback, ticks},
    project::Timebase,
    transaction::{Change, Transaction},
};
use humroll_link::call;
use humroll_score::{Beats, Meter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Done, Written, written};
use crate::{
    declare::{Nothing, arguments, results},
    fl_call::Needs,
    operation::{Operation, reads, writes},
    topic::Topic,
};

const TAP_BUTTON: u8 = 106;
const SECONDS_PER_MINUTE: f64 = 60.0;
/// A playing FL has moved on, by up to this long, by the time that it is asked.
const SEEK_DRIFT_SECONDS: f64 = 0.5;

pub(super) fn operations() -> Vec<Operation> {
    Topic::Transport.with([
        reads(
            "transport_status",
            status,
            "Reads whether FL plays and records, its position, loop mode and tempo.",
        )
        .flmcp("transport.status"),
        writes("transport_play", play, "Starts playback. If FL is playing already, it plays on.")
            .flmcp("transport.start"),
        writes("transport_stop", stop, "Stops playback, and returns to the start.")
            .flmcp("transport.stop")
            .urgent(),
        writes("transport_record", record, "Arms recording, or disarms it if it is armed.")
            .flmcp("transport.record"),
        writes("transport_set_position", set_position, "Moves the playhead. Positions count from 0.")
            .flmcp("transport.setPosition"),
        writes("transport_jog", jog, "Moves the playhead by sixteenth notes.").flmcp("transport.jog"),
        reads("transport_song_length", length, "Reads the song's whole length, in each unit.")
            .flmcp("transport.length"),
        writes("transport_set_loop_mode", set_loop_mode, "Plays the song or the current pattern.")
            .flmcp("transport.setLoopMode"),
        writes(
            "transport_set_playback_speed",
            set_speed,
            "Multiplies the speed of playback. FL cannot read it back, so it is never verified.",
        )
        .flmcp("transport.setPlaybackSpeed"),
        writes("transport_set_tempo", set_tempo, "Sets the tempo, from 10 to 522 BPM.")
            .flmcp("transport.setTempo"),
        writes(
            "transport_tap_tempo",
            tap,
            "Taps FL's tempo button once. The tempo follows from the second tap.",
        )
        .flmcp("transport.tapTempo"),
        writes("transport_set_time_signature", set_meter, "Sets the project's time signature.")
            .flmcp("transport.setTimeSignature")
            .needs(Needs::Api(38)),
        writes("transport_toggle_metronome", metronome, "Turns the metronome on, or off.")
            .flmcp("transport.toggleMetronome"),
        writes(
            "transport_toggle_countdown_before_recording",
            countdown,
            "Turns the count-in before recording on, or off.",
        )
        .flmcp("transport.toggleCountdownBeforeRec"),
        reads(
            "arrangement_play_time",
            status,
            "Reads the playhead's position in ticks, bars from 0 and seconds.",
        )
        .flmcp("arrangement.playTime")
        .in_topic(Topic::Arrangement),
        writes(
            "arrangement_jump_marker",
            jump_to_marker,
            "Moves the playhead to the next or the previous marker of the Playlist.",
        )
        .flmcp("arrangement.jumpMarker")
        .in_topic(Topic::Arrangement),
    ])
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Unit {
    Seconds,
    Bars,
    Ticks,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum LoopMode {
    Song,
    Pattern,
}

arguments! {
    struct Position {
        #[schemars(range(min = 0, max = 1_000_000_000))]
        position: f64,
        #[serde_inline_default(Unit::Bars)]
        unit: Unit,
    }

    #[derive(Serialize)]
    struct Steps {
        /// Negative is backwards.
        #[schemars(range(min = -100_000, max = 100_000))]
        steps: i64,
    }

    #[derive(Serialize)]
    struct Mode {
        mode: LoopMode,
    }

    #[derive(Serialize)]
    struct Speed {
        /// 1 is normal.
        #[schemars(range(min = 0.25, max = 4))]
        speed: f64,
    }

    #[derive(Serialize)]
    pub(crate) struct Tempo {
        #[schemars(range(min = 10, max = 522))]
        pub(crate) bpm: f64,
    }

    #[derive(Serialize)]
    struct Signature {
        #[schemars(range(min = 1, max = 16))]
        numerator: u8,
        /// 2, 4, 8 or 16.
        #[schemars(range(min = 2, max = 16))]
        denominator: u8,
    }

    #[derive(Serialize)]
    struct Direction {
        /// Positive is the next, and negative the previous.
        #[serde_inline_default(1)]
        direction: i64,
    }
}

results! {
    struct Playing {
        is_playing: bool,
    }

    struct Stopped {
        stopped: bool,
    }

    struct Recording {
        is_recording: bool,
    }

    struct Moved {
        position_bars: f64,
    }

    struct Length {
        ticks: i64,
        seconds: f64,
        ms: f64,
        bars: f64,
        steps: f64,
    }
}

fn status(fl: &mut Transaction<'_>, _: Nothing) -> Result<Transport> {
    Transport::read(fl)
}

fn play(fl: &mut Transaction<'_>, _: Nothing) -> Result<Written<Playing>> {
    let change = fl.set(Control::Playing, true)?;
    let is_playing = change.after.is_on();
    written(change, Playing { is_playing })
}

fn stop(fl: &mut Transaction<'_>, _: Nothing) -> Result<Written<Stopped>> {
    let change = stop_playback(fl)?;
    let stopped = !change.after.is_on();
    written(change, Stopped { stopped })
}

fn record(fl: &mut Transaction<'_>, _: Nothing) -> Result<Written<Recording>> {
    let change = fl.toggle(Control::Recording, None)?;
    let is_recording = change.after.is_on();
    written(change, Recording { is_recording })
}

/// The change is in bars.
fn seek(fl: &mut Transaction<'_>, timebase: Timebase, tick: i64) -> Result<Change<f64>> {
    let drift = timebase.ppq.ticks(Beats(timebase.tempo.0 / (SECONDS_PER_MINUTE / SEEK_DRIFT_SECONDS))).0;
    let slack = if fl.get(Control::Playing)?.is_on() { drift } else { 0 };
    let is_there = |_: &i64, after: &i64| (tick..=tick + slack).contains(after);
    let change = fl.execute_and_verify(call!("transport.setSongPos", tick, TICKS), ticks, is_there)?;
    Ok(change.map(|tick| timebase.bars(tick)))
}

fn set_position(fl: &mut Transaction<'_>, Position { position, unit }: Position) -> Result<Written<Moved>> {
    let timebase = if matches!(unit, Unit::Bars) { fl.certain_timebase() } else { Timebase::read(fl) }?;
    let tick = match unit {
        Unit::Bars => timebase.ticks(position),
        Unit::Ticks => position.round() as i64,
        Unit::Seconds => timebase.ppq.ticks(Beats(position * timebase.tempo.0 / SECONDS_PER_MINUTE)).0,
    };
    let change = seek(fl, timebase, tick)?;
    let position_bars = change.after;
    written(change, Moved { position_bars })
}

/// FL's own jog wheel would act on whichever window has the focus.
fn jog(fl: &mut Transaction<'_>, steps: Steps) -> Result<Written<Steps>> {
    let timebase = Timebase::read(fl)?;
    let tick = (ticks(fl)? + steps.steps * timebase.step_ticks()).max(0);
    written(seek(fl, timebase, tick)?, steps)
}

fn length(fl: &mut Transaction<'_>, _: Nothing) -> Result<Length> {
    let timebase = Timebase::read(fl)?;
    let (ticks, ms): (i64, f64) =
        fl.read(&[call!("transport.getSongLength", TICKS), call!("transport.getSongLength", MILLISECONDS)])?;
    let steps = ticks as f64 / timebase.step_ticks() as f64;
    Ok(Length { ticks, seconds: ms / 1000.0, ms, bars: timebase.bars(ticks), steps })
}

fn set_loop_mode(fl: &mut Transaction<'_>, wanted: Mode) -> Result<Written<Mode>> {
    let change = fl.set(Control::SongMode, wanted.mode == LoopMode::Song)?;
    written(change.map(|song| if song.is_on() { LoopMode::Song } else { LoopMode::Pattern }), wanted)
}

fn set_speed(fl: &mut Transaction<'_>, speed: Speed) -> Result<Written<Speed>> {
    fl.save_irreversible("The speed of playback")?;
    written(fl.execute_unverified(call!("transport.setPlaybackSpeed", speed.speed))?, speed)
}

pub(crate) fn set_tempo(fl: &mut Transaction<'_>, Tempo { bpm }: Tempo) -> Result<Written<Tempo>> {
    let change = fl.set(Control::Tempo, bpm)?;
    let bpm = change.after.as_f64().unwrap_or_default();
    written(change, Tempo { bpm })
}

fn tap(fl: &mut Transaction<'_>, _: Nothing) -> Result<Written<Done>> {
    let before = fl.get(Control::Tempo)?;
    fl.save_values([(Control::Tempo, before.clone())])?;
    fl.cancellable(|fl| fl.execute(call!("transport.globalTransport", TAP_BUTTON)))?;
    let after = fl.get(Control::Tempo)?;
    let verified = after != before;
    written(Change::new(before, after, verified), Done {})
}

fn set_meter(fl: &mut Transaction<'_>, signature: Signature) -> Result<Written<Signature>> {
    let Signature { numerator, denominator } = signature;
    if !denominator.is_power_of_two() {
        return Err(Error::bad_argument("denominator", "The denominator must be 2, 4, 8 or 16."));
    }
    written(fl.set_meter(Meter { numerator, denominator })?, signature)
}

fn metronome(fl: &mut Transaction<'_>, _: Nothing) -> Result<Written<Done>> {
    written(fl.toggle(Control::Metronome, None)?, Done {})
}

fn countdown(fl: &mut Transaction<'_>, _: Nothing) -> Result<Written<Done>> {
    written(fl.toggle(Control::Countdown, None)?, Done {})
}

fn jump_to_marker(fl: &mut Transaction<'_>, direction: Direction) -> Result<Written<Direction>> {
    if direction.direction == 0 {
        return Err(Error::bad_argument("direction", "Use 1 for the next marker, or -1 for the previous."));
    }
    let timebase = Timebase::read(fl)?;
    let is_playing = fl.get(Control::Playing)?.is_on();
    // Playback moves the playhead too, but not back, and not by a beat in a moment.
    let drift = if is_playing { timebase.ppq.0.into() } else { 0 };
    let has_jumped = |before: &i64, after: &i64| !(*before..=before + drift).contains(after);
    let change = fl.execute_and_verify(
        call!("transport.markerJumpJog", direction.direction.signum()),
        ticks,
        has_jumped,
    )?;
    written(change.map(|tick| timebase.bars(tick)), direction)
}
