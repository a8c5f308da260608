//! Where FL's playback is at a known moment, so that a take can be laid on its bars.

use std::time::{Duration, Instant, SystemTime};

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{Flag, call};
use humroll_score::{Beats, Bpm, Meter, PatternNumber, Ticks};
use serde::{Deserialize, Serialize};

use crate::{
    control::{Control, ControlValue, MILLISECONDS, TEMPO_UNITS_PER_BPM, TICKS},
    events::Transport,
    project::{STEPS_PER_BEAT, Timebase},
    transaction::{Change, Transaction},
};

/// FL reads its position at some moment of a round trip, so the quickest of several is believed.
const SAMPLES: usize = 4;
const POLL: Duration = Duration::from_millis(10);
/// Armed for recording, FL may count in by itself first.
const LONGEST_STANDSTILL: Beats = Beats(12.0);

/// FL's playhead at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Playhead {
    /// Whether it is moving.
    pub is_playing: bool,
    /// From the start of the song, or of the pattern.
    pub position: Beats,
    /// When it was there. Unlike an `Instant`, this means the same to another process.
    pub time: SystemTime,
    /// How far off that time may be, either way.
    pub uncertainty: Duration,
    /// The length of the pattern, if that is what FL loops.
    pub pattern_length: Option<Beats>,
    /// The tempo just then.
    pub tempo: Bpm,
    /// The time signature.
    pub meter: Meter,
    /// Whether its denominator is only a guess.
    pub is_meter_guessed: bool,
}

impl Playhead {
    /// With `start`, FL is set playing first.
    pub(crate) fn read(fl: &mut Transaction<'_>, start: bool) -> Result<Self> {
        let Timebase { tempo, ppq, meter, is_meter_guessed } = Timebase::read(fl)?;
        let (song_mode, pattern): (Flag, PatternNumber) =
            fl.read(&[Control::SongMode.read(), Control::CurrentPattern.read()])?;
        let mut sample = PlayheadSample::read(fl)?;
        let starts = start && !sample.is_playing;
        if starts {
            fl.lock_writes()?;
            fl.set(Control::Playing, true)?;
        }
        if starts || sample.is_playing {
            let timeout = Duration::from_secs_f64(tempo.seconds(LONGEST_STANDSTILL).0);
            sample = PlayheadSample::once_moving(fl, sample.tick, timeout)?;
        }
        let steps: i64 = fl.read_one(Control::PatternSteps(pattern).read())?;
        Ok(Self {
            is_playing: sample.is_playing,
            position: ppq.beats(Ticks(sample.tick)),
            time: sample.time,
            uncertainty: sample.round_trip / 2,
            pattern_length: (!song_mode.is_set() && steps > 0)
                .then_some(Beats(steps as f64 / f64::from(STEPS_PER_BEAT))),
            tempo: sample.tempo,
            meter,
            is_meter_guessed,
        })
    }
}

/// Stops playback, and returns to the start.
pub fn stop_playback(fl: &mut Transaction<'_>) -> Result<Change<ControlValue>> {
    let change = fl.set(Control::Playing, false)?;
    if !change.before.is_on() {
        // A paused FL rewinds on stop.
        fl.take_focus_from_plugins()?;
        fl.execute(call!("transport.stop"))?;
    }
    Ok(change)
}

/// Where the playhead is.
pub fn ticks(fl: &mut Transaction<'_>) -> Result<i64> {
    fl.read_one::<f64>(call!("transport.getSongPos", TICKS)).map(|ticks| ticks as i64)
}

/// Read in one call, so that the parts agree although the producer stops FL or changes its tempo.
struct PlayheadSample {
    tick: i64,
    is_playing: bool,
    tempo: Bpm,
    time: SystemTime,
    round_trip: Duration,
}

impl PlayheadSample {
    fn read(fl: &mut Transaction<'_>) -> Result<Self> {
        let asked = Instant::now();
        let (tick, playing, milli_bpm): (f64, Flag, f64) = fl.read(&[
            call!("transport.getSongPos", TICKS),
            Control::Playing.read(),
            call!("mixer.getCurrentTempo"),
        ])?;
        let round_trip = asked.elapsed();
        Ok(Self {
            tick: tick as i64,
            is_playing: playing.is_set(),
            tempo: Bpm(milli_bpm / TEMPO_UNITS_PER_BPM),
            time: SystemTime::now() - round_trip / 2,
            round_trip,
        })
    }

    fn once_moving(fl: &mut Transaction<'_>, resting_tick: i64, timeout: Duration) -> Result<Self> {
        let since = Instant::now();
        let mut best = Self::read(fl)?;
        while best.is_playing && best.tick == resting_tick {
            if since.elapsed() > timeout {
                let message = "FL Studio's playhead does not move. Check the device in its audio settings.";
                return Err(Error::new(ErrorCode::NotApplied, message));
            }
            fl.wait(POLL)?;
            best = Self::read(fl)?;
        }
        for _ in 1..SAMPLES {
            best = std::cmp::min_by_key(best, Self::read(fl)?, |sample| sample.round_trip);
        }
        Ok(best)
    }
}

impl Transport {
    /// Reads it, with bars by the likeliest time signature.
    pub fn read(fl: &mut Transaction<'_>) -> Result<Self> {
        let timebase = Timebase::read(fl)?;
        let (playing, recording, song_mode, ticks, milliseconds): (Flag, Flag, Flag, f64, f64) =
            fl.read(&[
                Control::Playing.read(),
                Control::Recording.read(),
                Control::SongMode.read(),
                call!("transport.getSongPos", TICKS),
                call!("transport.getSongPos", MILLISECONDS),
            ])?;
        Ok(Self {
            is_playing: playing.is_set(),
            is_recording: recording.is_set(),
            position_ticks: ticks as i64,
            position_bars: timebase.bars(ticks as i64),
            position_seconds: milliseconds / 1000.0,
            loop_mode: if song_mode.is_set() { "song" } else { "pattern" },
            bpm: timebase.tempo.0,
        })
    }
}
