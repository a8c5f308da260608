//! Decodes a file to blocks of mono samples, salvaging what it can of a bad one.

mod codec;
mod delay;
mod patched;
mod source;
mod wave_header;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use humroll_dsp::{SampleRate, Samples, Seconds};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::units::Time;

use self::codec::Codec;
use self::source::{Access, Signature, Source};
use crate::AudioError;
use crate::limits::{HIGHEST_RATE, LONGEST, MOST_CHANNELS};
use crate::mixdown::{Mixdown, valid_or_silent};

/// Containers round their lengths, and some count the encoder's padding.
const LENGTH_TOLERANCE: Seconds = Seconds(0.1);

/// A moment of sound.
pub(crate) struct Block<'a> {
    pub(crate) interleaved: &'a [f32],
    pub(crate) channels: usize,
    pub(crate) mono: &'a [f32],
}

pub(crate) struct Decoder {
    source: Source,
    format: Box<dyn FormatReader>,
    codec: Codec,
    track: Track,
    rate: SampleRate,
    interleaved: Vec<f32>,
    /// The samples of a frame in whose middle the last packet ended.
    begun_frame: Vec<f32>,
    mixdown: Mixdown,
    /// How much of the encoder's delay has still to be dropped.
    delay_left: Samples,
    decoded: Samples,
    /// How much of `decoded` is silence in place of packets that would not decode.
    replaced: Samples,
    /// How much of that is at the end, where a cut leaves half a packet.
    replaced_last: Samples,
    /// Why the stream ended, if not by reaching its end.
    interruption: Option<Error>,
}

impl Decoder {
    pub(crate) fn open(path: &Path) -> Result<Self, AudioError> {
        let decoder = Self::read_header(path)?;
        let is_too_long = |length: Option<Seconds>| length.is_some_and(|length| length > LONGEST);
        // A file that was written to a pipe may state an absurd length, so look before refusing.
        if decoder.source.wave.is_some() {
            let held = decoder.wave_length(decoder.source.bytes);
            let stated = decoder.stated_length().unwrap_or(LONGEST * 2.0);
            return match is_too_long(held.map(|held| held.min(stated))) {
                true => Err(AudioError::TooLong { path: path.to_owned() }),
                false => Ok(decoder),
            };
        }
        if !is_too_long(decoder.stated_length()) {
            return Ok(decoder);
        }
        if decoder.has_sound_past_the_limit() {
            return Err(AudioError::TooLong { path: path.to_owned() });
        }
        let mut decoder = Self::read_header(path)?;
        decoder.track.num_frames = None;
        decoder.track.duration = None;
        Ok(decoder)
    }

    /// Where it can seek, Symphonia looks past the sound for tags and indexes, and gives up on a cut-off file.
    fn read_header(path: &Path) -> Result<Self, AudioError> {
        Self::read_header_by(path, Access::Seeking).or_else(|refusal| {
            let salvaged = path.is_file().then(|| Self::read_header_by(path, Access::InOrder).ok());
            salvaged.flatten().ok_or(refusal)
        })
    }

    fn read_header_by(path: &Path, access: Access) -> Result<Self, AudioError> {
        let (source, stream) = Source::open(path, access)?;
        let probe = symphonia::default::get_probe();
        let mut format =
            guarded(|| probe.probe(&Hint::new(), stream, Default::default(), Default::default()))
                .map_err(|error| source.refusal(error))?;

        let not_audio = || AudioError::NotAudio { path: path.to_owned() };
        let track = format.default_track(TrackType::Audio).ok_or_else(not_audio)?.clone();
        let parameters = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or_else(not_audio)?;
        if parameters.channels.as_ref().is_some_and(|channels| channels.count() > MOST_CHANNELS) {
            return Err(AudioError::TooManyChannels { path: path.to_owned() });
        }
        parameters.sample_rate.map(|hertz| checked_rate(path, hertz)).transpose()?;
        let codec = guarded(|| Codec::new(parameters)).map_err(|error| source.refusal(error))?;
        let rate = checked_rate(path, codec.hertz().unwrap_or(0))?;
        let delay_left = delay::of(path, format.as_mut(), &track, parameters, rate);

        Ok(Self {
            source,
            format,
            codec,
            track,
            rate,
            interleaved: Vec::new(),
            begun_frame: Vec::new(),
            mixdown: Mixdown::default(),
            delay_left,
            decoded: Samples(0),
            replaced: Samples(0),
            replaced_last: Samples(0),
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

    pub(crate) fn cancelled(&self) -> AudioError {
        AudioError::Cancelled { path: self.source.path.clone() }
    }

    fn stated_length(&self) -> Option<Seconds> {
        let of_track =
            self.track.num_frames.filter(|&count| count > 0).map(|it| self.rate.seconds(Samples(it)));
        self.source
            .wave
            .as_ref()
            .map_or(of_track, |wave| self.wave_length(Some(wave.sound_bytes?)).or(of_track))
    }

    /// A WebM states only the length of the whole, which is the sound's if that is its only track.
    fn stated_by_container(&self) -> Option<Seconds> {
        let whole = self.format.media_info();
        let length = Seconds(whole.time_base?.calc_duration(whole.duration?)?.as_secs_f64());
        (self.format.format_info().short_name == "matroska" && self.format.tracks().len() == 1)
            .then_some(length)
    }

    /// How long so many bytes of an uncompressed WAV last.
    fn wave_length(&self, bytes: Option<u64>) -> Option<Seconds> {
        Some(self.rate.seconds(Samples(bytes? / self.source.wave.as_ref()?.frame_bytes?)))
    }

    /// The next block, or `None` where the sound ends or can be read no further.
    pub(crate) fn next_block(&mut self) -> Result<Option<Block<'_>>, AudioError> {
        let channels = match guarded(|| self.decode_packet()) {
            Ok(Some(channels)) => channels,
            Ok(None) => return Ok(None),
            Err(error) => {
                self.interruption = Some(error);
                return Ok(None);
            }
        };
        let dropped = (self.delay_left.0 as usize).min(self.interleaved.len() / channels);
        self.delay_left = self.delay_left - Samples(dropped as u64);
        self.interleaved.drain(..dropped * channels);
        self.repair_samples();
        self.decoded += Samples((self.interleaved.len() / channels) as u64);
        if self.position() > LONGEST {
            return Err(AudioError::TooLong { path: self.source.path.clone() });
        }
        let interleaved = &self.interleaved;
        Ok(Some(Block { interleaved, channels, mono: self.mixdown.mix(interleaved, channels) }))
    }

    fn repair_samples(&mut self) {
        if self.source.wave.as_ref().is_some_and(|wave| wave.is_low_aligned) {
            // A shift by one byte, which wraps round as the integers would.
            let shifted = |sample: f32| (256.0 * sample + 1.0).rem_euclid(2.0) - 1.0;
            self.interleaved.iter_mut().for_each(|sample| *sample = shifted(*sample));
        }
        self.interleaved.iter_mut().for_each(|sample| *sample = valid_or_silent(*sample));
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
        match self.codec.decode(&packet, &mut self.interleaved) {
            Ok(channels) => {
                self.replaced_last = Samples(0);
                Ok(Some(self.split_hidden_channels().unwrap_or(channels)))
            }
            // Silence of the same length keeps the later notes in time.
            Err(Error::DecodeError(_) | Error::IoError(_)) => {
                let seconds = self.track.time_base.and_then(|base| base.calc_duration(packet.dur));
                let length = Seconds(seconds.map_or(0.0, |time| time.as_secs_f64())).min(Seconds(1.0));
                let length = self.rate.samples(length);
                self.replaced += length;
                self.replaced_last = length;
                self.interleaved.clear();
                self.interleaved.resize(length.0 as usize, 0.0);
                Ok(Some(1))
            }
            Err(error) => Err(error),
        }
    }

    /// If the header hides channels, leaves whole frames of them in `interleaved`, and returns their number.
    fn split_hidden_channels(&mut self) -> Option<usize> {
        let channels = self.source.wave.as_ref()?.hidden_channels?;
        self.interleaved.splice(..0, self.begun_frame.drain(..));
        self.begun_frame.extend(self.interleaved.drain(self.interleaved.len() / channels * channels..));
        Some(channels)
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

        let name = self.source.path.display();
        let mut warnings = Vec::new();
        if self.ended_early() {
            self.replaced = self.replaced - self.replaced_last;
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
            _ if self.source.is_cut_off => true,
            (None, _)
                if self.stated_by_container().is_some_and(|it| self.position() + LENGTH_TOLERANCE < it) =>
            {
                true
            }
            // The length of an Ogg file is that of its last page, so a cut one agrees with itself.
            (_, Some(_)) if format == "ogg" => true,
            (Some(length), _) => self.position() + LENGTH_TOLERANCE < length,
            (None, Some(Error::IoError(error))) => error.kind() != io::ErrorKind::UnexpectedEof,
            (None, interruption) => interruption.is_some(),
        }
    }
}

fn checked_rate(path: &Path, hertz: u32) -> Result<SampleRate, AudioError> {
    let path = path.to_owned();
    match hertz {
        0 => Err(AudioError::Damaged { path, detail: "it states no sample rate".to_owned() }),
        _ if hertz > HIGHEST_RATE.0 => Err(AudioError::RateTooHigh { path, hertz }),
        _ => Ok(SampleRate(hertz)),
    }
}

/// Turns a panic of the decoding library, which a malformed file can provoke, into an error.
fn guarded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::DecodeError("it breaks its format's rules")))
}
