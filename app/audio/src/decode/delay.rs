//! The samples that an encoder puts before the sound. Left in, they make every note late by up to 50 ms.

use std::{fs::File, path::Path};

use humroll_dsp::{SampleRate, Samples, Seconds};
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_OPUS};
use symphonia::core::formats::{FormatReader, Track};

use super::mp4;

/// What is left to drop. Symphonia's MP3 and Vorbis decoders drop their own.
pub(super) fn of(
    path: &Path,
    format: &mut dyn FormatReader,
    track: &Track,
    parameters: &AudioCodecParameters,
    rate: SampleRate,
) -> Samples {
    let stated = match (format.format_info().short_name, parameters.codec) {
        ("isomp4", _) => {
            edit_list(path, track.id).map(|time| rate.samples(time).0).or_else(|| itunes_tag(format))
        }
        (_, CODEC_ID_OPUS) => opus_pre_skip(parameters),
        (_, CODEC_ID_AAC) => track.delay.map(u64::from),
        _ => None,
    };
    Samples(stated.unwrap_or(0))
}

/// Where the first edit starts. Symphonia reads the list, but keeps it to itself.
fn edit_list(path: &Path, track_id: u32) -> Option<Seconds> {
    // A pipe can be read only once.
    let mut file = path.is_file().then(|| File::open(path).ok())??;
    let length = file.metadata().ok()?.len();
    mp4::first_edit(&mut file, length, track_id)
}

/// Apple's encoders, and so voice memos, state it in hexadecimal, as the second word of a tag.
fn itunes_tag(format: &mut dyn FormatReader) -> Option<u64> {
    let metadata = format.metadata();
    let tag = metadata.current()?.media.tags.iter().find(|tag| tag.raw.key.ends_with("iTunSMPB"))?;
    u64::from_str_radix(tag.raw.value.to_string().split_whitespace().nth(1)?, 16).ok()
}

fn opus_pre_skip(parameters: &AudioCodecParameters) -> Option<u64> {
    let [_version, _channels, low, high] =
        *parameters.extra_data.as_ref()?.strip_prefix(b"OpusHead")?.first_chunk()?;
    Some(u16::from_le_bytes([low, high]).into())
}
