//! The input stream of a device. Its callbacks only copy and count.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{ErrorKind, FromSample, Sample, SizedSample, StreamConfig};
use humroll_dsp::{SampleRate, Samples};
use rtrb::{Consumer, Producer, RingBuffer};

use crate::AudioError;
use crate::clock::StreamClock;
use crate::limits::HIGHEST_RATE;
use crate::stream::{for_format, is_fatal, silence_alsa_errors};

/// How long the reader may be kept from its work before sound is lost.
const RING_SECONDS: usize = 4;

/// What the callbacks tell the reader.
#[derive(Default)]
struct Faults {
    overruns: AtomicUsize,
    disconnected: AtomicBool,
}

/// A running stream. Some hosts tie it to the thread that opened it.
pub(crate) struct Capture {
    pub(crate) device: String,
    pub(crate) rate: SampleRate,
    pub(crate) channels: usize,
    ring: Consumer<f32>,
    faults: Arc<Faults>,
    clock: Arc<StreamClock>,
    frames_read: Samples,
    _stream: cpal::Stream,
}

/// An input of the system's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputDevice {
    /// Names it from one run to the next.
    pub id: String,
    /// Its name for people.
    pub name: String,
}

pub(crate) fn input_devices() -> Result<Vec<InputDevice>, AudioError> {
    silence_alsa_errors();
    let described =
        |device: cpal::Device| Some(InputDevice { id: device.id().ok()?.to_string(), name: name(&device) });
    Ok(cpal::default_host().input_devices().map_err(refusal)?.filter_map(described).collect())
}

fn name(device: &cpal::Device) -> String {
    device.description().map_or_else(|_| "Microphone".to_owned(), |it| it.name().to_owned())
}

impl Capture {
    /// Without an `id`, the default is meant.
    pub(crate) fn open(id: Option<&str>) -> Result<Self, AudioError> {
        silence_alsa_errors();
        let host = cpal::default_host();
        let device = match id {
            Some(id) => {
                id.parse().ok().and_then(|id| host.device_by_id(&id)).ok_or(AudioError::MicrophoneAbsent)
            }
            None => host.default_input_device().ok_or(AudioError::NoMicrophone),
        }?;
        let supported = device.default_input_config().map_err(refusal)?;
        let config = supported.config();
        let rate = SampleRate(config.sample_rate);
        let channels = usize::from(config.channels);
        if rate.0 == 0 || rate > HIGHEST_RATE || channels == 0 {
            return Err(AudioError::MicrophoneFailed {
                detail: format!("{channels} channels at {} Hz", rate.0),
            });
        }

        let format = supported.sample_format();
        let build = for_format!(format, build_stream)
            .ok_or_else(|| AudioError::MicrophoneFailed { detail: format!("its samples are {format}") })?;
        let (producer, ring) = RingBuffer::new(RING_SECONDS * rate.0 as usize * channels);
        let faults = Arc::new(Faults::default());
        let clock = Arc::new(StreamClock::new(rate));
        let callback =
            Callback { ring: producer, channels, faults: Arc::clone(&faults), clock: Arc::clone(&clock) };
        let stream = build(&device, config, callback).map_err(refusal)?;
        stream.play().map_err(refusal)?;

        let frames_read = Samples(0);
        Ok(Self { device: name(&device), rate, channels, ring, faults, clock, frames_read, _stream: stream })
    }

    /// Replaces `interleaved` with all that has arrived since the last call, and says when that began.
    pub(crate) fn read(&mut self, interleaved: &mut Vec<f32>) -> Instant {
        interleaved.clear();
        if let Ok(chunk) = self.ring.read_chunk(self.ring.slots()) {
            interleaved.extend(chunk);
        }
        let began = self.clock.instant_of(self.frames_read);
        self.frames_read += Samples((interleaved.len() / self.channels) as u64);
        began
    }

    /// How many times sound was lost since the last call.
    pub(crate) fn take_overruns(&self) -> usize {
        self.faults.overruns.swap(0, Relaxed)
    }

    pub(crate) fn is_disconnected(&self) -> bool {
        self.faults.disconnected.load(Relaxed)
    }
}

fn build_stream<T: SizedSample>(
    device: &cpal::Device,
    config: StreamConfig,
    mut callback: Callback,
) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let faults = Arc::clone(&callback.faults);
    device.build_input_stream(
        config,
        move |samples: &[T], info: &cpal::InputCallbackInfo| {
            let now = Instant::now();
            let age = info.timestamp().callback - info.timestamp().capture;
            callback.push(samples, now.checked_sub(age).unwrap_or(now));
        },
        move |error| {
            faults.overruns.fetch_add((error.kind() == ErrorKind::Xrun).into(), Relaxed);
            // If the stream dies of another error, the reader notices that nothing arrives.
            faults.disconnected.fetch_or(is_fatal(error.kind()), Relaxed);
        },
        None,
    )
}

struct Callback {
    ring: Producer<f32>,
    channels: usize,
    faults: Arc<Faults>,
    clock: Arc<StreamClock>,
}

impl Callback {
    /// Takes the whole block or none of it, so that the channels never fall out of step.
    fn push<T: Sample>(&mut self, samples: &[T], captured: Instant)
    where
        f32: FromSample<T>,
    {
        match self.ring.write_chunk_uninit(samples.len()) {
            Ok(chunk) => {
                self.clock.count(samples.len() / self.channels, captured);
                chunk.fill_from_iter(samples.iter().map(|sample| sample.to_sample()));
            }
            Err(_) => _ = self.faults.overruns.fetch_add(1, Relaxed),
        }
    }
}

/// How Windows refuses when its privacy settings block the microphone. cpal has no kind for it.
fn is_access_denied(error: &cpal::Error) -> bool {
    ["(os error 5)", "(os error -2147024891)"].iter().any(|code| error.to_string().contains(code))
}

fn refusal(error: cpal::Error) -> AudioError {
    match error.kind() {
        ErrorKind::DeviceNotAvailable | ErrorKind::HostUnavailable => AudioError::NoMicrophone,
        ErrorKind::PermissionDenied => AudioError::MicrophoneBlocked,
        ErrorKind::BackendError if cfg!(windows) && is_access_denied(&error) => AudioError::MicrophoneBlocked,
        ErrorKind::DeviceBusy => AudioError::MicrophoneBusy,
        _ => AudioError::MicrophoneFailed { detail: error.to_string() },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_callback_converts_and_drops_whole_blocks_when_full_without_allocating() {
        let (ring, mut consumer) = RingBuffer::new(5);
        let clock = Arc::new(StreamClock::new(SampleRate(48_000)));
        let mut callback = Callback { ring, channels: 2, faults: Arc::default(), clock };
        let allocations = allocation_counter::measure(|| {
            callback.push(&[i16::MIN, 16_384], Instant::now());
            callback.push(&[128_u8, 64], Instant::now());
            callback.push(&[1.0_f32, 1.0], Instant::now());
        });
        assert_eq!(allocations.count_total, 0);
        assert_eq!(std::iter::from_fn(|| consumer.pop().ok()).collect::<Vec<_>>(), [-1.0, 0.5, 0.0, -0.5]);
        assert_eq!((callback.faults.overruns.load(Relaxed), callback.clock.frames()), (1, Samples(2)));
    }

    #[test]
    fn each_reason_for_not_opening_has_its_remedy() {
        for (kind, remedy) in [
            (ErrorKind::DeviceNotAvailable, "connect one"),
            (ErrorKind::PermissionDenied, "privacy settings"),
            (ErrorKind::DeviceBusy, "FL Studio ASIO"),
            (ErrorKind::UnsupportedConfig, "another default input"),
        ] {
            assert!(refusal(kind.into()).to_string().contains(remedy), "{kind:?}");
        }
        let e_accessdenied = std::io::Error::from_raw_os_error(0x8007_0005_u32.cast_signed());
        let on_windows = cpal::Error::with_message(ErrorKind::BackendError, e_accessdenied.to_string());
        assert!(is_access_denied(&on_windows) && !is_access_denied(&ErrorKind::BackendError.into()));
    }
}
