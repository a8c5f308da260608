//! Records what the speakers play during a take, sample for sample, for [`cancel_echo`](crate::cancel_echo).

use std::io;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use humroll_dsp::Seconds;

use super::{CLOCK_SETTLING, FLUSH_PERIOD};
use crate::limits::LONGEST;
use crate::threads::lock;
use crate::wav::GrowingWav;
use crate::{LiveTake, OutputTap, seconds_between};

/// The canceller finds so much delay by itself. That is left to it, as the delay may have been measured on other speakers.
const SEARCHED_DELAY: Seconds = Seconds(0.4);

pub(super) struct ReferenceRecorder {
    pub(super) tap: OutputTap,
    pub(super) path: PathBuf,
    /// By which the microphone hears the speakers later than the devices say.
    pub(super) delay: Seconds,
}

impl ReferenceRecorder {
    /// Until `stop` closes. The file starts at the same moment as that of the `take`.
    pub(super) fn run(mut self, take: &Mutex<LiveTake>, stop: &Receiver<()>) -> io::Result<()> {
        let pause = Duration::from_secs_f64(FLUSH_PERIOD.0);
        let goes_on = || matches!(stop.recv_timeout(pause), Err(RecvTimeoutError::Timeout));
        let started = || lock(take).started;
        let has_settled = |started| seconds_between(started, Instant::now()) > CLOCK_SETTLING;
        while !started().is_some_and(has_settled) && goes_on() {}
        let Some(started) = started() else { return Ok(()) };

        let rate = self.tap.rate;
        let unsearched = self.delay - self.delay.max(Seconds(0.0)).min(SEARCHED_DELAY);
        let lead = seconds_between(started, self.tap.next_played()) + unsearched;
        let [silence, too_early] = [lead, -lead].map(|it| rate.samples(it.max(Seconds(0.0))).0 as usize);
        // A file without a single sample would be refused as cut off.
        let mut samples = vec![0.0; silence.max(1)];
        samples.extend(self.tap.read().into_iter().skip(too_early));

        let mut wav = GrowingWav::create(&self.path, rate).map_err(io::Error::other)?;
        let mut is_last = false;
        loop {
            samples.truncate((rate.samples(LONGEST) - wav.len()).0 as usize);
            wav.append(&samples)?;
            wav.flush()?;
            if is_last {
                return Ok(());
            }
            is_last = !goes_on();
            samples = self.tap.read();
        }
    }
}
