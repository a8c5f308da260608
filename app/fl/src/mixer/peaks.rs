//! The peak meters: one reading, and the highest of many.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{EACH, Flag, call};

use super::track_count;
use crate::{
    control::{Control, TICKS},
    playback::ticks,
    progress::Progress,
    transaction::{Change, Transaction},
};

const LEFT: u8 = 0;
const RIGHT: u8 = 1;
const BETWEEN_READINGS: Duration = Duration::from_millis(50);
/// For a moment after a start, the meters may still show what was played before.
const STALE_AFTER_START: Duration = Duration::from_millis(300);
const BETWEEN_REPORTS: Duration = Duration::from_secs(1);

/// What a track's meter shows. 1 is 0 dBFS.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Peak {
    /// The left side.
    pub left: f64,
    /// The right side.
    pub right: f64,
}

impl Peak {
    /// That of the louder side.
    pub fn level(self) -> f64 {
        self.left.max(self.right)
    }

    /// Whether it is over full scale.
    pub fn clips(self) -> bool {
        self.level() > 1.0
    }

    /// Whether it is under -100 dBFS, where a meter that falls is as good as still.
    pub fn is_silent(self) -> bool {
        self.level() < 1e-5
    }

    fn max(self, other: Self) -> Self {
        Self { left: self.left.max(other.left), right: self.right.max(other.right) }
    }
}

/// What the meters showed over some time.
pub struct Watched {
    /// Each track's highest, from the Master on.
    pub peaks: Vec<Peak>,
    /// How often they were read.
    pub readings: usize,
    /// For how long.
    pub time: Duration,
    /// Whether FL was playing before and is afterwards. It is verified if the watch has left it as it was.
    pub playing: Change<bool>,
}

/// The meters of `tracks` now, and whether FL is playing.
pub fn read_peaks(fl: &mut Transaction<'_>, tracks: Range<i64>) -> Result<(Vec<Peak>, bool)> {
    let side = |side| call!("mixer.getTrackPeaks", EACH, side).over(tracks.clone());
    let (left, right, playing): (Vec<f64>, Vec<f64>, Flag) =
        fl.read(&[side(LEFT), side(RIGHT), Control::Playing.read()])?;
    Ok((left.into_iter().zip(right).map(|(left, right)| Peak { left, right }).collect(), playing.is_set()))
}

/// Holds the peaks for `time`. With `play`, an FL that stands still is played from where it is, and put back there.
pub fn watch_peaks(fl: &mut Transaction<'_>, time: Duration, play: bool) -> Result<Watched> {
    let was_playing = fl.get(Control::Playing)?.is_on();
    if was_playing || !play {
        // Only looking must not hold up the producer's sends.
        fl.unlock_writes();
        return hold(fl, time, was_playing);
    }
    check_that_playing_is_harmless(fl)?;
    if fl.get(Control::WaitForInput)?.is_on() {
        fl.warn(
            "Wait for input is on, so FL Studio may not start. transport_set_recording_options turns it off.",
        );
    }
    let position = ticks(fl)?;
    let watched = fl.set(Control::Playing, true).and_then(|_| {
        fl.wait(STALE_AFTER_START)?;
        hold(fl, time, true)
    });
    if watched.as_ref().is_err_and(|error| error.code == ErrorCode::ProjectChanged) {
        return watched;
    }
    let stopped = fl.uncancellable(|fl| {
        fl.set(Control::Playing, false)?;
        fl.execute(call!("transport.setSongPos", position, TICKS))
    });
    if let Err(error) = &stopped {
        fl.warn(format!("FL Studio may still be playing; stop it with transport_stop. {error}"));
    }
    Ok(Watched { playing: Change::new(false, stopped.is_err(), stopped.is_ok()), ..watched? })
}

fn check_that_playing_is_harmless(fl: &mut Transaction<'_>) -> Result<()> {
    if fl.is_read_only {
        let message = "FL Studio is stopped, and a client that may only read cannot start it. Ask the producer \
                       to press Play, and try again.";
        return Err(Error::new(ErrorCode::ReadOnly, message));
    }
    if fl.get(Control::Recording)?.is_on() {
        let message = "Recording is armed, so playing would record. Disarm it with transport_record, or ask \
                       the producer to, and try again.";
        return Err(Error::new(ErrorCode::NeedsUser, message));
    }
    Ok(())
}

fn hold(fl: &mut Transaction<'_>, time: Duration, was_playing: bool) -> Result<Watched> {
    let count = track_count(fl)?;
    let mut peaks = vec![Peak::default(); count as usize];
    let mut readings = 0;
    let mut next_report = Duration::ZERO;
    let started = Instant::now();
    loop {
        let asked = Instant::now();
        let (now, is_playing) = read_peaks(fl, 0..count)?;
        peaks.iter_mut().zip(now).for_each(|(held, now)| *held = held.max(now));
        readings += 1;

        let elapsed = started.elapsed();
        let was_stopped = was_playing && !is_playing;
        if was_stopped {
            fl.warn(format!("Playback was stopped after {:.1} seconds.", elapsed.as_secs_f64()));
        }
        if was_stopped || elapsed >= time {
            let playing = Change::new(was_playing, is_playing, true);
            return Ok(Watched { peaks, readings, time: elapsed, playing });
        }
        if elapsed >= next_report {
            fl.progress(Progress::new("Watching the meters.", Some(elapsed.div_duration_f32(time))));
            next_report = elapsed + BETWEEN_REPORTS;
        }
        fl.check_cancel()?;
        fl.wait(BETWEEN_READINGS.saturating_sub(asked.elapsed()))?;
    }
}
