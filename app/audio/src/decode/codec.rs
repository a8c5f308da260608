//! From packets to samples: Symphonia's decoders, and Opus, which it lacks.

use ropus::{Channels, DecodeMode};
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::packet::Packet;

/// Opus counts in these samples, whatever rate it was recorded at.
const OPUS_RATE: u32 = 48_000;
const LONGEST_OPUS_PACKET: usize = 5760;

pub(super) enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    Opus { decoder: Box<ropus::Decoder>, channels: usize },
}

impl Codec {
    pub(super) fn new(parameters: &AudioCodecParameters) -> Result<Self, Error> {
        if parameters.codec != CODEC_ID_OPUS {
            let options = AudioDecoderOptions::default();
            return symphonia::default::get_codecs()
                .make_audio_decoder(parameters, &options)
                .map(Self::Symphonia);
        }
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
        }
    }

    /// Replaces `interleaved` with the packet's samples, and returns their number of channels.
    pub(super) fn decode(&mut self, packet: &Packet, interleaved: &mut Vec<f32>) -> Result<usize, Error> {
        let hertz = self.hertz();
        match self {
            Self::Symphonia(decoder) => {
                let audio = decoder.decode(packet)?;
                if Some(audio.spec().rate()) != hertz {
                    return Err(Error::Unsupported("a sample rate that changes"));
                }
                audio.copy_to_vec_interleaved(interleaved);
                Ok(audio.num_planes().max(1))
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
