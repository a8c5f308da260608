//! The input stream of a device. Its callbacks only copy and count.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{ErrorKind, FromSample, Sample, SampleFormat, SizedSample, StreamConfig};
use humroll_dsp::SampleRate;
use rtrb::{Consumer, Producer, RingBuffer};

use crate::AudioError;
use crate::limits::HIGHEST_RATE;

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
    _stream: cpal::Stream,
}

/// Otherwise ALSA prints lines of its own about missing devices, from this thread.
pub(crate) fn quieten_alsa() {
    #[cfg(target_os = "linux")]
    drop(alsa::Output::local_error_handler());
}

pub(crate) fn input_names() -> Result<Vec<String>, AudioError> {
    quieten_alsa();
    Ok(cpal::default_host().input_devices().map_err(refusal)?.map(|device| name(&device)).collect())
}

fn name(device: &cpal::Device) -> String {
    device.description().map_or_else(|_| "Microphone".to_owned(), |it| it.name().to_owned())
}

impl Capture {
    /// `index` counts among [`input_names`]; without one, the default is meant.
    pub(crate) fn open(index: Option<usize>) -> Result<Self, AudioError> {
        quieten_alsa();
        let host = cpal::default_host();
        let device = match index {
            Some(index) => host.input_devices().map_err(refusal)?.nth(index),
            None => host.default_input_device(),
        };
        let device = device.ok_or(AudioError::NoMicrophone)?;
        let supported = device.default_input_config().map_err(refusal)?;
        let config = supported.config();
        let (rate, channels) = (SampleRate(config.sample_rate), usize::from(config.channels));
        if rate.0 == 0 || rate > HIGHEST_RATE || channels == 0 {
            return Err(AudioError::MicrophoneFailed {
                detail: format!("{channels} channels at {} Hz", rate.0),
            });
        }

        let build = match supported.sample_format() {
            SampleFormat::I8 => build_stream::<i8>,
            SampleFormat::I16 => build_stream::<i16>,
            SampleFormat::I24 => build_stream::<cpal::I24>,
            SampleFormat::I32 => build_stream::<i32>,
            SampleFormat::I64 => build_stream::<i64>,
            SampleFormat::U8 => build_stream::<u8>,
            SampleFormat::U16 => build_stream::<u16>,
            SampleFormat::U24 => build_stream::<cpal::U24>,
            SampleFormat::U32 => build_stream::<u32>,
            SampleFormat::U64 => build_stream::<u64>,
            SampleFormat::F32 => build_stream::<f32>,
            SampleFormat::F64 => build_stream::<f64>,
            other => return Err(AudioError::MicrophoneFailed { detail: format!("its samples are {other}") }),
        };
        let (producer, ring) = RingBuffer::new(RING_SECONDS * rate.0 as usize * channels);
        let faults = Arc::new(Faults::default());
        let stream = build(&device, config, producer, &faults).map_err(refusal)?;
        stream.play().map_err(refusal)?;

        Ok(Self { device: name(&device), rate, channels, ring, faults, _stream: stream })
    }

    /// Replaces `interleaved` with all that has arrived since the last call.
    pub(crate) fn read(&mut self, interleaved: &mut Vec<f32>) {
        interleaved.clear();
        if let Ok(chunk) = self.ring.read_chunk(self.ring.slots()) {
            interleaved.extend(chunk);
        }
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
    mut ring: Producer<f32>,
    faults: &Arc<Faults>,
) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let (data_faults, error_faults) = (Arc::clone(faults), Arc::clone(faults));
    device.build_input_stream(
        config,
        move |samples: &[T], _| copy_to_ring(samples, &mut ring, &data_faults),
        move |error| note_error(error.kind(), &error_faults),
        None,
    )
}

/// Takes the whole block or none of it, so that the channels never fall out of step.
fn copy_to_ring<T: Sample>(samples: &[T], ring: &mut Producer<f32>, faults: &Faults)
where
    f32: FromSample<T>,
{
    match ring.write_chunk_uninit(samples.len()) {
        Ok(chunk) => _ = chunk.fill_from_iter(samples.iter().map(|sample| sample.to_sample())),
        Err(_) => _ = faults.overruns.fetch_add(1, Relaxed),
    }
}

fn note_error(kind: ErrorKind, faults: &Faults) {
    match kind {
        ErrorKind::Xrun => _ = faults.overruns.fetch_add(1, Relaxed),
        ErrorKind::DeviceNotAvailable | ErrorKind::HostUnavailable | ErrorKind::StreamInvalidated => {
            faults.disconnected.store(true, Relaxed);
        }
        // The stream may survive the others. If it does not, the reader notices that nothing arrives.
        _ => {}
    }
}

fn refusal(error: cpal::Error) -> AudioError {
    match error.kind() {
        ErrorKind::DeviceNotAvailable | ErrorKind::HostUnavailable => AudioError::NoMicrophone,
        ErrorKind::PermissionDenied => AudioError::MicrophoneBlocked,
        ErrorKind::DeviceBusy => AudioError::MicrophoneBusy,
        _ => AudioError::MicrophoneFailed { detail: error.to_string() },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_callback_converts_and_drops_whole_blocks_when_full() {
        let (mut producer, mut consumer) = RingBuffer::new(5);
        let faults = Faults::default();
        let allocations = allocation_counter::measure(|| {
            copy_to_ring(&[i16::MIN, 16_384], &mut producer, &faults);
            copy_to_ring(&[128_u8, 64], &mut producer, &faults);
            copy_to_ring(&[1.0_f32, 1.0], &mut producer, &faults);
        });
        assert_eq!(allocations.count_total, 0);
        assert_eq!(std::iter::from_fn(|| consumer.pop().ok()).collect::<Vec<_>>(), [-1.0, 0.5, 0.0, -0.5]);
        assert_eq!(faults.overruns.into_inner(), 1);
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
    }
}
