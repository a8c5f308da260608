//! What the streams of the microphone and the speaker have in common.

use cpal::ErrorKind;

/// Otherwise ALSA prints lines of its own about missing devices, from this thread.
pub(crate) fn silence_alsa_errors() {
    #[cfg(target_os = "linux")]
    drop(alsa::Output::local_error_handler());
}

/// Whether a stream is dead after this error. It may survive the others.
pub(crate) fn is_fatal(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::DeviceNotAvailable | ErrorKind::HostUnavailable | ErrorKind::StreamInvalidated)
}

/// The instance of a generic function for a device's type of sample, if that is one of PCM.
macro_rules! for_format {
    ($format:expr, $function:ident) => {
        'found: {
            Some(match $format {
                cpal::SampleFormat::I8 => $function::<i8>,
                cpal::SampleFormat::I16 => $function::<i16>,
                cpal::SampleFormat::I24 => $function::<cpal::I24>,
                cpal::SampleFormat::I32 => $function::<i32>,
                cpal::SampleFormat::I64 => $function::<i64>,
                cpal::SampleFormat::U8 => $function::<u8>,
                cpal::SampleFormat::U16 => $function::<u16>,
                cpal::SampleFormat::U24 => $function::<cpal::U24>,
                cpal::SampleFormat::U32 => $function::<u32>,
                cpal::SampleFormat::U64 => $function::<u64>,
                cpal::SampleFormat::F32 => $function::<f32>,
                cpal::SampleFormat::F64 => $function::<f64>,
                _ => break 'found None,
            })
        }
    };
}
pub(crate) use for_format;
