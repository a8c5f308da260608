//! Capture with short periods on Linux, straight from ALSA.
//!
//! cpal reads whole periods from a ring of two. At a few milliseconds, that loses sound whenever its thread is late,
//! and it spins while PulseAudio holds part of a period. This has a long ring, and reads all that is there.

use std::io;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Instant;

use alsa::pcm::{Access, Format, Frames, HwParams, IO, PCM};
use alsa::{Direction, ValueOr};
use cpal::traits::DeviceTrait;
use cpal::{BufferSize, StreamConfig};
use humroll_dsp::{SampleRate, Samples, Seconds, live};

use crate::clock::after;
use crate::stream::silence_alsa_errors;
use crate::threads::OwnedThread;

/// How many periods the thread may be late by.
const PERIODS: Frames = 128;
/// How soon the thread ends, if no sound comes.
const WAIT_MILLISECONDS: u32 = 100;
/// Asking a sound server for its delay costs as much as reading, so between two answers the frames are counted.
const BETWEEN_DELAY_QUERIES: Seconds = Seconds(0.1);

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
    ring: Frames,
}

impl AlsaInput {
    /// There is none without a fixed size, or for a device that has no floating-point samples.
    pub(crate) fn open(device: &cpal::Device, config: StreamConfig) -> Option<Self> {
        let BufferSize::Fixed(period) = config.buffer_size else { return None };
        let pcm = PCM::new(device.id().ok()?.id(), Direction::Capture, true).ok()?;
        let has_card = pcm.info().is_ok_and(|info| info.get_card() >= 0);
        let period = if has_card { period } else { server_period(SampleRate(config.sample_rate), period) };
        let ring = configure(&pcm, &config, period as Frames).ok()?;
        pcm.start().ok()?;
        Some(Self { pcm, config, ring })
    }

    /// Calls `callback` on a thread of its own, which lasts until the result is dropped or the device is lost.
    pub(crate) fn start(
        self,
        mut callback: impl FnMut(Input<'_>) + Send + 'static,
    ) -> io::Result<OwnedThread> {
        OwnedThread::spawn("capture", move |stop: Receiver<()>| {
            silence_alsa_errors();
            if self.run(&stop, &mut callback).is_err() {
                callback(Input::Lost);
            }
        })
    }

    fn run(&self, stop: &Receiver<()>, callback: &mut impl FnMut(Input<'_>)) -> alsa::Result<()> {
        let channels = usize::from(self.config.channels);
        let mut reader = Reader {
            pcm: &self.pcm,
            io: self.pcm.io_f32()?,
            rate: SampleRate(self.config.sample_rate),
            channels,
            block: vec![0.0; self.ring as usize * channels],
            measured: None,
        };
        while stop.try_recv() == Err(TryRecvError::Empty) {
            match reader.read() {
                Ok(sound) => sound.into_iter().for_each(&mut *callback),
                Err(error) => {
                    reader.measured = None;
                    self.recover(error, callback)?;
                }
            }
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

struct Reader<'a> {
    pcm: &'a PCM,
    io: IO<'a, f32>,
    rate: SampleRate,
    channels: usize,
    block: Vec<f32>,
    /// When some earlier frame was captured, by the device's word, and how much has been read since that frame.
    measured: Option<(Instant, Seconds)>,
}

impl Reader<'_> {
    /// Gives nothing if no sound came in time.
    fn read(&mut self) -> alsa::Result<Option<Input<'_>>> {
        self.pcm.wait(Some(WAIT_MILLISECONDS))?;
        let (instant, since) = match self.measured.filter(|&(_, since)| since < BETWEEN_DELAY_QUERIES) {
            Some(measured) => measured,
            None => {
                let delay = self.rate.seconds(Samples(self.pcm.delay()?.max(0) as u64));
                (after(Instant::now(), -delay), Seconds(0.0))
            }
        };
        let frames = self.io.readi(&mut self.block)?;
        self.measured = Some((instant, since + self.rate.seconds(Samples(frames as u64))));
        Ok((frames > 0).then(|| Input::Sound(&self.block[..frames * self.channels], after(instant, since))))
    }
}

/// The period to ask a sound server for, in place of `wanted`: a whole number of the live tracker's steps.
///
/// PulseAudio counts in microseconds. It rounds 128 frames down to 127, and then needs two deliveries for each period.
/// A step is a whole number of microseconds, comes sooner than those two, and ends just as the tracker can use it.
fn server_period(rate: SampleRate, wanted: u32) -> u32 {
    let steps_a_second = live::STEP.0.recip().round() as u32;
    if rate.0.is_multiple_of(steps_a_second) {
        wanted.next_multiple_of(rate.0 / steps_a_second)
    } else {
        wanted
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sound_server_is_asked_for_whole_steps_where_the_rate_has_them() {
        assert_eq!([128, 256, 512].map(|wanted| server_period(SampleRate(48_000), wanted)), [240, 480, 720]);
        assert_eq!(server_period(SampleRate(44_100), 128), 128);
    }
}
