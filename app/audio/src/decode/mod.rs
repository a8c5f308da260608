//! Decodes a file to blocks of mono samples, salvaging what it can of a bad one.

mod adts;
mod codec;
mod delay;
mod mp4;
mod names;
mod patched;
mod source;
mod stream;
mod wave_header;

use std::io;
use std::path::Path;

use humroll_dsp::{Resampler, SampleRate, Samples, Seconds, valid_or_silent};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo};
use symphonia::core::units::Time;

use self::source::{Access, Signature, Source};
use self::stream::{Outcome, Stream, guarded, probe};
use crate::AudioError;
use crate::limits::LONGEST;
use crate::mixdown::Mixdown;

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
    /// None once all has been read.
    format: Option<Box<dyn FormatReader>>,
    format_name: &'static str,
    /// A WebM states only the length of the whole, which is the sound's if that is its only track.
    stated_by_container: Option<Seconds>,
    stream: Stream,
    /// Where it starts, after any streams before it.
    stream_start: Seconds,
    /// That of the first stream.
    rate: SampleRate,
    /// For a later stream at another rate, which is given as one channel.
    resampler: Option<Resampler>,
    interleaved: Vec<f32>,
    /// The samples of a frame in whose middle the last packet ended.
    begun_frame: Vec<f32>,
    mixdown: Mixdown,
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
        decoder.stream.track.num_frames = None;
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
        let (source, bytes) = Source::open(path, access)?;
        let (mut format, packet_count) = probe(bytes).map_err(|error| source.refusal(error))?;
        let stream = Stream::open(&source, format.as_mut(), packet_count)?;
        Ok(Self {
            source,
            format_name: format.format_info().short_name,
            stated_by_container: length_of_lone_webm_track(format.as_ref()),
            format: Some(format),
            rate: stream.rate,
            stream,
            stream_start: Seconds(0.0),
            resampler: None,
            interleaved: Vec::new(),
            begun_frame: Vec::new(),
            mixdown: Mixdown::default(),
            decoded: Samples(0),
            replaced: Samples(0),
            replaced_last: Samples(0),
            interruption: None,
        })
    }

    fn has_sound_past_the_limit(self) -> bool {
        let Some((mut format, time)) = self.format.zip(Time::try_from_secs_f64(LONGEST.0)) else {
            return false;
        };
        let limit = SeekTo::Time { time, track_id: Some(self.stream.track.id) };
        let packet = guarded(|| format.seek(SeekMode::Coarse, limit).and_then(|_| format.next_packet()));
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
        let of_track = self.stream.stated_length().map(|length| self.stream_start + length);
        self.source
            .wave
            .as_ref()
            .map_or(of_track, |wave| self.wave_length(Some(wave.sound_bytes?)).or(of_track))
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
        let Some(format) = &mut self.format else { return Ok(None) };
        match self.stream.read(format.as_mut(), &mut self.interleaved)? {
            Outcome::Decoded(channels) => {
                self.replaced_last = Samples(0);
                let channels = self.split_hidden_channels().unwrap_or(channels);
                Ok(Some(self.at_first_rate(channels)))
            }
            // Silence of the same length keeps the later notes in time.
            Outcome::Damaged(length) => {
                let length = self.rate.samples(length);
                self.replaced += length;
                self.replaced_last = length;
                self.interleaved.clear();
                self.interleaved.resize(length.0 as usize, 0.0);
                Ok(Some(1))
            }
            Outcome::Chained => self.begin_next_stream(None).map(Some),
            Outcome::Complete => {
                let next = self.format.take().and_then(|format| probe(format.into_inner()).ok());
                let (format, packet_count) = next.unzip();
                self.format = format;
                self.begin_next_stream(packet_count.flatten()).map(Some)
            }
            Outcome::EndOfFile => {
                self.format = None;
                self.begin_next_stream(None).map(Some)
            }
        }
    }

    /// Brings `interleaved` to the rate of the first stream, and returns its number of channels then.
    fn at_first_rate(&mut self, channels: usize) -> usize {
        let Some(resampler) = &mut self.resampler else { return channels };
        let mono = self.mixdown.mix(&self.interleaved, channels);
        self.interleaved.clear();
        resampler.push(mono, |resampled| self.interleaved.extend_from_slice(resampled));
        1
    }

    /// Leaves the last of the old stream in `interleaved`, and returns its number of channels.
    fn begin_next_stream(&mut self, packet_count: Option<u64>) -> Result<usize, Error> {
        self.interleaved.clear();
        if let Some(resampler) = self.resampler.take() {
            resampler.finish(|resampled| self.interleaved.extend_from_slice(resampled));
        }
        if let Some(format) = &mut self.format {
            let opened = Stream::open(&self.source, format.as_mut(), packet_count);
            self.stream = opened.map_err(|_| Error::Unsupported("a later stream of another kind"))?;
            self.stream_start = self.position() + self.rate.seconds(Samples(self.interleaved.len() as u64));
            self.resampler =
                (self.stream.rate != self.rate).then(|| Resampler::new(self.stream.rate, self.rate));
            self.mixdown = Mixdown::default();
        }
        Ok(1)
    }

    /// If the header hides channels, leaves whole frames of them in `interleaved`, and returns their number.
    fn split_hidden_channels(&mut self) -> Option<usize> {
        let channels = self.source.wave.as_ref()?.hidden_channels?;
        self.interleaved.splice(..0, self.begun_frame.drain(..));
        self.begun_frame.extend(self.interleaved.drain(self.interleaved.len() / channels * channels..));
        Some(channels)
    }

    /// Fails if an error ended the reading.
    pub(crate) fn check_was_read_to_its_end(self) -> Result<(), AudioError> {
        self.interruption.map_or(Ok(()), |error| Err(self.source.refusal(error)))
    }

    /// Says what was missing: as warnings if some sound was read, and otherwise as an error.
    pub(crate) fn finish(mut self) -> Result<Vec<String>, AudioError> {
        // Any large file has bytes that pass for an MP3 frame or two.
        let is_chance = self.position() < Seconds(1.0) || self.replaced.0 > self.decoded.0 / 10;
        let is_known = matches!(self.source.signature, Signature::Wave | Signature::Audio);
        if self.decoded == self.replaced || (!is_known && is_chance) {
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
        let format = self.format_name;
        // Raw MP3 and AAC streams state no length, unless an encoder's tag does, along with its delay.
        let is_raw_stream = matches!(format, "mp1" | "mp2" | "mp3" | "aac");
        let promised = self.stated_length().filter(|_| !is_raw_stream || self.stream.track.delay.is_some());
        match (promised, &self.interruption) {
            _ if self.source.is_cut_off => true,
            (None, _)
                if self.stated_by_container.is_some_and(|it| self.position() + LENGTH_TOLERANCE < it) =>
            {
                true
            }
            // Encoders for WAV do not all mark the last page of Ogg.
            (_, Some(Error::IoError(_))) if self.source.wraps_a_whole_file => false,
            // The length of an Ogg file is that of its last page, so a cut one agrees with itself.
            (_, Some(_)) if format == "ogg" => true,
            (Some(length), _) => self.position() + LENGTH_TOLERANCE < length,
            (None, Some(Error::IoError(error))) => error.kind() != io::ErrorKind::UnexpectedEof,
            (None, interruption) => interruption.is_some(),
        }
    }
}

fn length_of_lone_webm_track(format: &dyn FormatReader) -> Option<Seconds> {
    let whole = format.media_info();
    let length = Seconds(whole.time_base?.calc_duration(whole.duration?)?.as_secs_f64());
    (format.format_info().short_name == "matroska" && format.tracks().len() == 1).then_some(length)
}
