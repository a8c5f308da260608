//! Decodes a file to blocks of mono samples, salvaging what it can of a bad one.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use humroll_dsp::{SampleRate, Samples, Seconds};
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::units::Time;

use crate::AudioError;
use crate::limits::{HIGHEST_RATE, LONGEST, MOST_CHANNELS};
use crate::mixdown::Mixdown;
use crate::source::{Signature, Source};

/// Containers round their lengths, and some count the encoder's padding.
const LENGTH_TOLERANCE: Seconds = Seconds(0.1);

pub(crate) struct Decoder {
    source: Source,
    format: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: Track,
    rate: SampleRate,
    interleaved: Vec<f32>,
    mixdown: Mixdown,
    decoded: Samples,
    /// How much of `decoded` is silence in place of packets that would not decode.
    replaced: Samples,
    /// Why the stream ended, if not by reaching its end.
    interruption: Option<Error>,
}

impl Decoder {
    pub(crate) fn open(path: &Path) -> Result<Self, AudioError> {
        let decoder = Self::read_header(path)?;
        if decoder.stated_length().is_some_and(|length| length > LONGEST) {
            // A WAV that was written to a pipe states an absurd length, so look before refusing.
            if decoder.has_sound_past_the_limit() {
                return Err(AudioError::TooLong { path: path.to_owned() });
            }
            let mut decoder = Self::read_header(path)?;
            (decoder.track.num_frames, decoder.track.duration) = (None, None);
            return Ok(decoder);
        }
        Ok(decoder)
    }

    fn read_header(path: &Path) -> Result<Self, AudioError> {
        let (source, stream) = Source::open(path)?;
        let probe = symphonia::default::get_probe();
        let format = guarded(|| probe.probe(&Hint::new(), stream, Default::default(), Default::default()))
            .map_err(|error| source.refusal(error))?;

        let not_audio = || AudioError::NotAudio { path: path.to_owned() };
        let track = format.default_track(TrackType::Audio).ok_or_else(not_audio)?.clone();
        let parameters = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or_else(not_audio)?;
        let rate = checked_rate(path, parameters)?;
        let codecs = symphonia::default::get_codecs();
        let codec = guarded(|| codecs.make_audio_decoder(parameters, &AudioDecoderOptions::default()))
            .map_err(|error| match parameters.codec {
                CODEC_ID_OPUS => source.refusal(Error::Unsupported("Opus")),
                _ => source.refusal(error),
            })?;

        Ok(Self {
            source,
            format,
            codec,
            track,
            rate,
            interleaved: Vec::new(),
            mixdown: Mixdown::default(),
            decoded: Samples(0),
            replaced: Samples(0),
            interruption: None,
        })
    }

    fn has_sound_past_the_limit(mut self) -> bool {
        let Some(time) = Time::try_from_secs_f64(LONGEST.0) else { return false };
        let limit = SeekTo::Time { time, track_id: Some(self.track.id) };
        let packet =
            guarded(|| self.format.seek(SeekMode::Coarse, limit).and_then(|_| self.format.next_packet()));
        matches!(packet, Ok(Some(_)))
    }

    pub(crate) fn rate(&self) -> SampleRate {
        self.rate
    }

    pub(crate) fn position(&self) -> Seconds {
        self.rate.seconds(self.decoded)
    }

    pub(crate) fn share_done(&self) -> Option<f32> {
        self.stated_length().map(|length| (self.position().0 / length.0).min(1.0) as f32)
    }

    fn stated_length(&self) -> Option<Seconds> {
        self.track.num_frames.filter(|&count| count > 0).map(|count| self.rate.seconds(Samples(count)))
    }

    /// The next block, or `None` where the sound ends or can be read no further.
    pub(crate) fn next_block(&mut self) -> Result<Option<&[f32]>, AudioError> {
        let channels = match guarded(|| self.decode_packet()) {
            Ok(Some(channels)) => channels,
            Ok(None) => return Ok(None),
            Err(error) => {
                self.interruption = Some(error);
                return Ok(None);
            }
        };
        self.decoded += Samples((self.interleaved.len() / channels) as u64);
        if self.position() > LONGEST {
            return Err(AudioError::TooLong { path: self.source.path.clone() });
        }
        Ok(Some(self.mixdown.mix(&self.interleaved, channels)))
    }

    /// Fills `interleaved`, and returns its number of channels.
    fn decode_packet(&mut self) -> Result<Option<usize>, Error> {
        let packet = loop {
            match self.format.next_packet()? {
                Some(packet) if packet.track_id == self.track.id => break packet,
                Some(_) => {}
                None => return Ok(None),
            }
        };
        match self.codec.decode(&packet) {
            Ok(audio) => {
                if audio.spec().rate() != self.rate.0 {
                    return Err(Error::Unsupported("a sample rate that changes"));
                }
                audio.copy_to_vec_interleaved(&mut self.interleaved);
                Ok(Some(audio.num_planes().max(1)))
            }
            // Silence of the same length keeps the later notes in time.
            Err(Error::DecodeError(_) | Error::IoError(_)) => {
                let seconds = self.track.time_base.and_then(|base| base.calc_duration(packet.dur));
                let length = Seconds(seconds.map_or(0.0, |time| time.as_secs_f64())).min(Seconds(1.0));
                let length = self.rate.samples(length);
                self.replaced += length;
                self.interleaved.clear();
                self.interleaved.resize(length.0 as usize, 0.0);
                Ok(Some(1))
            }
            Err(error) => Err(error),
        }
    }

    /// Says what was missing: as warnings if some sound was read, and otherwise as an error.
    pub(crate) fn finish(mut self) -> Result<Vec<String>, AudioError> {
        // Any large file has bytes that pass for an MP3 frame or two.
        let is_chance = self.position() < Seconds(1.0) || self.replaced.0 > self.decoded.0 / 10;
        if self.decoded == self.replaced || (self.source.signature == Signature::Unknown && is_chance) {
            let error = match self.interruption.take() {
                Some(error) => error,
                None if self.replaced > Samples(0) => Error::DecodeError("none of its sound decodes"),
                None => Error::IoError(io::ErrorKind::UnexpectedEof.into()),
            };
            return Err(self.source.refusal(error));
        }

        let (name, mut warnings) = (self.source.path.display(), Vec::new());
        if self.ended_early() {
            warnings.push(format!(
                "{name} is cut off or damaged after {:.1} s, so only that much was transcribed; \
                 export or copy it again for the rest.",
                self.position().0
            ));
        }
        if self.replaced > Samples(0) {
            warnings.push(format!(
                "{name} has {:.2} s of damaged sound, which was taken as silence; \
                 export or copy it again if notes are missing.",
                self.rate.seconds(self.replaced).0
            ));
        }
        Ok(warnings)
    }

    fn ended_early(&self) -> bool {
        let format = self.format.format_info().short_name;
        // Raw MP3 and AAC streams state no length, unless an encoder's tag does, along with its delay.
        let is_raw_stream = matches!(format, "mp1" | "mp2" | "mp3" | "aac");
        let promised = self.stated_length().filter(|_| !is_raw_stream || self.track.delay.is_some());
        match (promised, &self.interruption) {
            // The length of an Ogg file is that of its last page, so a cut one agrees with itself.
            (_, Some(_)) if format == "ogg" => true,
            (Some(length), _) => self.position() + LENGTH_TOLERANCE < length,
            (None, Some(Error::IoError(error))) => error.kind() != io::ErrorKind::UnexpectedEof,
            (None, interruption) => interruption.is_some(),
        }
    }
}

/// The track's rate, if it and the number of channels are within the limits.
fn checked_rate(path: &Path, parameters: &AudioCodecParameters) -> Result<SampleRate, AudioError> {
    let path = path.to_owned();
    if parameters.channels.as_ref().is_some_and(|channels| channels.count() > MOST_CHANNELS) {
        return Err(AudioError::TooManyChannels { path });
    }
    match parameters.sample_rate {
        None | Some(0) => Err(AudioError::Damaged { path, detail: "it states no sample rate".to_owned() }),
        Some(hertz) if hertz > HIGHEST_RATE.0 => Err(AudioError::RateTooHigh { path, hertz }),
        Some(hertz) => Ok(SampleRate(hertz)),
    }
}

/// Turns a panic of the decoding library, which a malformed file can provoke, into an error.
fn guarded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::DecodeError("it breaks its format's rules")))
}
