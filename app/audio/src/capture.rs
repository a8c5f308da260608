//! The input stream of a device. Its callbacks copy and count, and while Live is on they run its tracker.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{
    BufferSize, ErrorKind, FromSample, Sample, SizedSample, StreamConfig, SupportedBufferSize,
    SupportedStreamConfig,
};
use humroll_dsp::{SampleRate, Samples, Seconds};
use rtrb::{Consumer, Producer, RingBuffer};
use triple_buffer::{Input, Output, TripleBuffer};

use crate::AudioError;
use crate::clock::StreamClock;
use crate::limits::HIGHEST_RATE;
use crate::stream::{for_format, is_fatal, silence_alsa_errors};
use crate::tap::Tap;

/// How long the reader may be kept from its work before sound is lost.
const RING_SECONDS: usize = 4;

/// Blocks shorter than this wake the processor more often, and nobody can hear the gain.
const SHORTEST_BLOCK: Seconds = Seconds(0.0025);
/// A device that refuses a size is asked for twice that, up to so many sizes.
const SIZES_TRIED: u32 = 3;

/// How much sound a device gathers before it hands it over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Buffering {
    /// What the system chooses, which is the safest for a take.
    #[default]
    Usual,
    /// As little as the device allows, doubled so many times.
    Least {
        /// For a computer that could not keep up.
        doublings: u32,
    },
}

impl Buffering {
    /// The sizes to ask for, in order.
    fn sizes(self, rate: SampleRate, supported: SupportedBufferSize) -> Vec<BufferSize> {
        let mut sizes = Vec::new();
        if let (Self::Least { doublings }, SupportedBufferSize::Range { min, max }) = (self, supported) {
            let least = (rate.samples(SHORTEST_BLOCK).0 as u32).next_power_of_two().max(min);
            let doubled = |times| least.saturating_mul(2_u32.saturating_pow(doublings + times)).min(max);
            sizes.extend((0..SIZES_TRIED).map(doubled).map(BufferSize::Fixed));
            sizes.dedup();
        }
        sizes.push(BufferSize::Default);
        sizes
    }
}

/// Hands the callback its [`Tap`], in place of the last. The callback never frees one.
pub(crate) type TapSlot = Input<Option<Tap>>;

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
    pub(crate) clock: Arc<StreamClock>,
    frames_read: Samples,
    /// Dropping it stops the callback.
    _stream: Box<dyn Any>,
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
    pub(crate) fn open(id: Option<&str>, buffering: Buffering) -> Result<(Self, TapSlot), AudioError> {
        silence_alsa_errors();
        let host = cpal::default_host();
        let device = match id {
            Some(id) => {
                id.parse().ok().and_then(|id| host.device_by_id(&id)).ok_or(AudioError::MicrophoneAbsent)
            }
            None => host.default_input_device().ok_or(AudioError::NoMicrophone),
        }?;
        let supported = device.default_input_config().map_err(refusal)?;
        let mut outcome = Err(AudioError::NoMicrophone);
        for size in buffering.sizes(SampleRate(supported.sample_rate()), *supported.buffer_size()) {
            outcome = Self::start(&device, &supported, size);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    fn start(
        device: &cpal::Device,
        supported: &SupportedStreamConfig,
        buffer_size: BufferSize,
    ) -> Result<(Self, TapSlot), AudioError> {
        let config = StreamConfig { buffer_size, ..supported.config() };
        let rate = SampleRate(config.sample_rate);
        let channels = usize::from(config.channels);
        if rate.0 == 0 || rate > HIGHEST_RATE || channels == 0 {
            return Err(AudioError::MicrophoneFailed {
                detail: format!("{channels} channels at {} Hz", rate.0),
            });
        }

        let (producer, ring) = RingBuffer::new(RING_SECONDS * rate.0 as usize * channels);
        let faults = Arc::new(Faults::default());
        let clock = Arc::new(StreamClock::new(rate));
        let (slot, tap) = TripleBuffer::default().split();
        let callback = Callback {
            ring: producer,
            tap,
            channels,
            faults: Arc::clone(&faults),
            clock: Arc::clone(&clock),
        };
        let stream = start_stream(device, config, supported.sample_format(), callback)?;

        let frames_read = Samples(0);
        let device = name(device);
        Ok((Self { device, rate, channels, ring, faults, clock, frames_read, _stream: stream }, slot))
    }

    /// Replaces `interleaved` with all that has arrived since the last call, and says when that began.
    pub(crate) fn read(&mut self, interleaved: &mut Vec<f32>) -> Instant {
        interleaved.clear();
        if let Ok(chunk) = self.ring.read_chunk(self.ring.slots()) {
            let (first, second) = chunk.as_slices();
            interleaved.extend_from_slice(first);
            interleaved.extend_from_slice(second);
            chunk.commit_all();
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

fn start_stream(
    device: &cpal::Device,
    config: StreamConfig,
    format: cpal::SampleFormat,
    callback: Callback,
) -> Result<Box<dyn Any>, AudioError> {
    let failed = |detail: String| AudioError::MicrophoneFailed { detail };
    #[cfg(target_os = "linux")]
    if let Some(input) = crate::alsa_input::AlsaInput::open(device, config) {
        use crate::alsa_input::Input::{Lost, Overrun, Sound};
        let mut callback = callback;
        let thread = input.start(move |input| match input {
            Sound(samples, captured) => callback.push(samples, captured),
            Overrun => _ = callback.faults.overruns.fetch_add(1, Relaxed),
            Lost => callback.faults.disconnected.store(true, Relaxed),
        });
        return Ok(Box::new(thread.map_err(|cause| failed(cause.to_string()))?));
    }
    let build =
        for_format!(format, build_stream).ok_or_else(|| failed(format!("its samples are {format}")))?;
    let stream = build(device, config, callback).map_err(refusal)?;
    stream.play().map_err(refusal)?;
    Ok(Box::new(stream))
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
    tap: Output<Option<Tap>>,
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
        self.tap.update();
        if let Some(tap) = self.tap.output_buffer_mut() {
            tap.push(samples);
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
    use crate::tap::TapListener;

    struct Unheard;

    impl TapListener for Unheard {
        fn sound_arrived(&self) {}
    }

    #[test]
    fn the_callback_converts_and_drops_whole_blocks_when_full_without_allocating() {
        let (ring, mut consumer) = RingBuffer::new(5);
        let clock = Arc::new(StreamClock::new(SampleRate(48_000)));
        let (mut slot, tap) = TripleBuffer::default().split();
        let (tap_ring, mut tapped) = RingBuffer::new(5);
        slot.write(Some(Tap { ring: tap_ring, listener: Arc::new(Unheard) }));
        let mut callback = Callback { ring, tap, channels: 2, faults: Arc::default(), clock };
        let allocations = allocation_counter::measure(|| {
            callback.push(&[i16::MIN, 16_384], Instant::now());
            callback.push(&[128_u8, 64], Instant::now());
            callback.push(&[1.0_f32, 1.0], Instant::now());
        });
        assert_eq!(allocations.count_total, 0);
        assert_eq!(std::iter::from_fn(|| consumer.pop().ok()).collect::<Vec<_>>(), [-1.0, 0.5, 0.0, -0.5]);
        assert_eq!(std::iter::from_fn(|| tapped.pop().ok()).collect::<Vec<_>>(), [-1.0, 0.5, 0.0, -0.5]);
        assert_eq!((callback.faults.overruns.load(Relaxed), callback.clock.frames()), (1, Samples(2)));
    }

    #[test]
    fn the_least_buffer_is_within_the_devices_range_and_the_systems_own_is_the_last_resort() {
        use BufferSize::{Default, Fixed};
        let sizes = |buffering: Buffering, min, max| {
            buffering.sizes(SampleRate(48_000), SupportedBufferSize::Range { min, max })
        };
        let least = Buffering::Least { doublings: 0 };
        assert_eq!(sizes(least, 16, 4096), [Fixed(128), Fixed(256), Fixed(512), Default]);
        assert_eq!(sizes(least, 480, 480), [Fixed(480), Default]);
        assert_eq!(sizes(Buffering::Least { doublings: 2 }, 16, 1024), [Fixed(512), Fixed(1024), Default]);
        assert_eq!(sizes(Buffering::Usual, 16, 4096), [Default]);
        assert_eq!(least.sizes(SampleRate(48_000), SupportedBufferSize::Unknown), [Default]);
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
