//! From packets to samples: Symphonia's decoders, and others for Opus and for the kinds of AAC that it lacks.

use ropus::{Channels, DecodeMode};
use rusty_aac::config::{StreamConfig, aot};
use symphonia::core::audio::conv::FromSample;
use symphonia::core::codecs::audio::well_known::{self, CODEC_ID_AAC, CODEC_ID_OPUS, CODEC_ID_PCM_S16LE};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::packet::Packet;

use super::names;

pub(super) const UNKNOWN_CODEC: &str = "an unknown codec";
const RATE_CHANGES: Error = Error::Unsupported("a sample rate that changes");

/// Opus counts in these samples, whatever rate it was recorded at.
const OPUS_RATE: u32 = 48_000;
const LONGEST_OPUS_PACKET: usize = 5760;

/// MPEG-4's audio object type for xHE-AAC.
const USAC: u8 = 42;
/// The last channel configuration of AAC, which is 7.1. The others are numbered by their channels.
const AAC_7_1: usize = 7;

pub(super) enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    Opus { decoder: Box<ropus::Decoder>, channels: usize },
    Aac { decoder: Box<rusty_aac::decode::Decoder>, hertz: u32 },
}

impl Codec {
    pub(super) fn new(parameters: &AudioCodecParameters) -> Result<Self, Error> {
        if parameters.codec == CODEC_ID_OPUS {
            return Self::opus(parameters);
        }
        let codecs = symphonia::default::get_codecs();
        if codecs.get_audio_decoder(parameters.codec).is_none() {
            return Err(Error::Unsupported(names::of_codec(parameters.codec).unwrap_or(UNKNOWN_CODEC)));
        }
        match codecs.make_audio_decoder(parameters, &AudioDecoderOptions::default()) {
            Err(Error::Unsupported(_)) if parameters.codec == CODEC_ID_AAC => Self::aac(parameters),
            made => made.map(Self::Symphonia),
        }
    }

    /// Symphonia stops at AAC-LC in stereo.
    fn aac(parameters: &AudioCodecParameters) -> Result<Self, Error> {
        let stated = parameters.extra_data.as_deref();
        let kind = stated.and_then(|bytes| rusty_aac::parse_audio_specific_config(bytes).ok());
        let is_usac = kind.is_some_and(|kind| kind.object_type == USAC);
        let refusal = |_| Error::Unsupported(if is_usac { "xHE-AAC" } else { "a rare kind of AAC" });
        let mut config = match stated {
            Some(bytes) => rusty_aac::config::parse(bytes).map_err(refusal)?,
            None => {
                let channels = parameters.channels.as_ref().map_or(0, |channels| channels.count());
                let hertz = parameters.sample_rate.unwrap_or(0);
                StreamConfig::lc(aot::AAC_LC, hertz, channels.min(AAC_7_1) as u8)
            }
        };
        // HE-AAC that is not announced is heard by its core, or the rate would double at the first packet.
        config.sbr_explicitly_absent = !config.sbr;
        let decoder = rusty_aac::decode::Decoder::with_stream_config(config).map_err(refusal)?;
        Ok(Self::Aac { hertz: decoder.output_sample_rate(), decoder: Box::new(decoder) })
    }

    fn opus(parameters: &AudioCodecParameters) -> Result<Self, Error> {
        let (layout, channels) = match parameters.channels.as_ref().map(|channels| channels.count()) {
            Some(1) => (Channels::Mono, 1),
            Some(2) | None => (Channels::Stereo, 2),
            Some(_) => return Err(Error::Unsupported("surround Opus")),
        };
        let decoder = ropus::Decoder::new(OPUS_RATE, layout).map_err(|_| Error::Unsupported("Opus"))?;
        Ok(Self::Opus { decoder: Box::new(decoder), channels })
    }

    /// The rate of what it gives, which a container may misstate.
    pub(super) fn hertz(&self) -> Option<u32> {
        match self {
            Self::Symphonia(decoder) => decoder.codec_params().sample_rate,
            Self::Opus { .. } => Some(OPUS_RATE),
            Self::Aac { hertz, .. } => Some(*hertz),
        }
    }

    /// Replaces `interleaved` with the packet's samples, and returns their number of channels.
    pub(super) fn decode(&mut self, packet: &Packet, interleaved: &mut Vec<f32>) -> Result<usize, Error> {
        let hertz = self.hertz();
        match self {
            Self::Symphonia(decoder) if let Some(channels) = channels_of_16_bit(decoder.codec_params()) => {
                // Symphonia takes ten times as long over this, the commonest of all.
                let whole_frames = packet.data.len() / (2 * channels) * channels;
                let sample = |&bytes: &[u8; 2]| f32::from_sample(i16::from_le_bytes(bytes));
                interleaved.clear();
                interleaved.extend(packet.data.as_chunks().0[..whole_frames].iter().map(sample));
                Ok(channels)
            }
            Self::Symphonia(decoder) => {
                let audio = decoder.decode(packet)?;
                if Some(audio.spec().rate()) != hertz {
                    return Err(RATE_CHANGES);
                }
                audio.copy_to_vec_interleaved(interleaved);
                Ok(audio.num_planes().max(1))
            }
            Self::Aac { decoder, .. } => {
                let audio = decoder.decode(&packet.data, None);
                let audio = audio.map_err(|_| Error::DecodeError("aac: invalid packet"))?;
                if Some(audio.sample_rate) != hertz {
                    return Err(RATE_CHANGES);
                }
                *interleaved = audio.samples;
                Ok(usize::from(audio.channels).max(1))
            }
            Self::Opus { decoder, channels } => {
                interleaved.resize(LONGEST_OPUS_PACKET * *channels, 0.0);
                // An empty packet is a pause, which Opus would fill with as much as there is room for.
                let decoded = Some(&packet.data).filter(|data| !data.is_empty());
                let decoded =
                    decoded.and_then(|it| decoder.decode_float(it, interleaved, DecodeMode::Normal).ok());
                let length = decoded.ok_or(Error::DecodeError("opus: invalid packet"))?;
                interleaved.truncate(length.saturating_sub(packet.trim_end.get() as usize) * *channels);
                Ok(*channels)
            }
        }
    }
}

/// The same track, but for the order of the bytes in its samples.
pub(super) fn as_big_endian(parameters: &AudioCodecParameters) -> AudioCodecParameters {
    let codec = match parameters.codec {
        well_known::CODEC_ID_PCM_S24LE => well_known::CODEC_ID_PCM_S24BE,
        well_known::CODEC_ID_PCM_S32LE => well_known::CODEC_ID_PCM_S32BE,
        well_known::CODEC_ID_PCM_F32LE => well_known::CODEC_ID_PCM_F32BE,
        well_known::CODEC_ID_PCM_F64LE => well_known::CODEC_ID_PCM_F64BE,
        other => other,
    };
    AudioCodecParameters { codec, ..parameters.clone() }
}

/// How many there are, if they are plain 16-bit samples.
fn channels_of_16_bit(parameters: &AudioCodecParameters) -> Option<usize> {
    let is_plain =
        parameters.codec == CODEC_ID_PCM_S16LE && parameters.bits_per_coded_sample.unwrap_or(16) == 16;
    parameters.channels.as_ref().map(|channels| channels.count()).filter(|&count| is_plain && count > 0)
}
