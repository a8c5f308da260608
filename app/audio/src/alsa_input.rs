//! Capture with short periods on Linux, straight from ALSA.
//!
//! cpal reads whole periods from a ring of two. At a few milliseconds, that loses sound whenever its thread is late,
//! and it spins while PulseAudio holds part of a period. This has a long ring, and reads all that is there.

use std::io;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::{Duration, Instant};

use alsa::pcm::{Access, Format, Frames, HwParams, PCM};
use alsa::{Direction, ValueOr};
use cpal::traits::DeviceTrait;
use cpal::{BufferSize, StreamConfig};

use crate::stream::silence_alsa_errors;
use crate::threads::OwnedThread;

/// How many periods the thread may be late by.
const PERIODS: Frames = 128;
/// How soon the thread ends, if no sound comes.
const WAIT_MILLISECONDS: u32 = 100;

/// What the device reports.
pub(crate) enum Input<'a> {
    /// Interleaved samples, and when the first was captured.
    Sound(&'a [f32], Instant),
    Overrun,
    Lost,
}

/// A device that has accepted its configuration.
pub(crate) struct AlsaInput {
    pcm: PCM,
    config: StreamConfig,
    block: Vec<f32>,
}

impl AlsaInput {
    /// There is none without a fixed size, or for a device that has no floating-point samples.
    pub(crate) fn open(device: &cpal::Device, config: StreamConfig) -> Option<Self> {
        let BufferSize::Fixed(period) = config.buffer_size else { return None };
        let pcm = PCM::new(device.id().ok()?.id(), Direction::Capture, true).ok()?;
        let ring = configure(&pcm, &config, period as Frames).ok()?;
        let block = vec![0.0; ring as usize * usize::from(config.channels)];
        pcm.start().ok()?;
        Some(Self { pcm, config, block })
    }

    /// Calls `callback` on a thread of its own, which lasts until the result is dropped or the device is lost.
    pub(crate) fn start(
        mut self,
        mut callback: impl FnMut(Input<'_>) + Send + 'static,
    ) -> io::Result<OwnedThread> {
        OwnedThread::spawn("capture", move |stop: Receiver<()>| {
            silence_alsa_errors();
            while stop.try_recv() == Err(TryRecvError::Empty) {
                if self.read(&mut callback).or_else(|error| self.recover(error, &mut callback)).is_err() {
                    return callback(Input::Lost);
                }
            }
        })
    }

    fn read(&mut self, callback: &mut impl FnMut(Input<'_>)) -> alsa::Result<()> {
        self.pcm.wait(Some(WAIT_MILLISECONDS))?;
        let (available, delay) = self.pcm.avail_delay()?;
        let channels = usize::from(self.config.channels);
        let wanted = (available.max(0) as usize * channels).min(self.block.len());
        if wanted > 0 {
            let now = Instant::now();
            let age = Duration::from_secs_f64(delay.max(0) as f64 / f64::from(self.config.sample_rate));
            let frames = self.pcm.io_f32()?.readi(&mut self.block[..wanted])?;
            callback(Input::Sound(&self.block[..frames * channels], now.checked_sub(age).unwrap_or(now)));
        }
        Ok(())
    }

    /// It gets over an overrun and the computer's sleep, and nothing else.
    fn recover(&self, error: alsa::Error, callback: &mut impl FnMut(Input<'_>)) -> alsa::Result<()> {
        let kind = io::Error::from_raw_os_error(error.errno()).kind();
        if matches!(kind, io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) {
            return Ok(());
        }
        self.pcm.try_recover(error, true)?;
        callback(Input::Overrun);
        if self.pcm.state() == alsa::pcm::State::Running { Ok(()) } else { self.pcm.start() }
    }
}

/// Returns the length of the ring.
fn configure(pcm: &PCM, config: &StreamConfig, period: Frames) -> alsa::Result<Frames> {
    let hardware = HwParams::any(pcm)?;
    hardware.set_access(Access::RWInterleaved)?;
    hardware.set_format(Format::float())?;
    hardware.set_rate(config.sample_rate, ValueOr::Nearest)?;
    hardware.set_channels(config.channels.into())?;
    let period = hardware.set_period_size_near(period, ValueOr::Nearest)?;
    let ring = hardware.set_buffer_size_near(PERIODS * period)?;
    pcm.hw_params(&hardware)?;
    Ok(ring)
}
