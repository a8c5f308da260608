//! One encoder's output. Most files hold one stream, and joined MP3, AAC and Ogg files hold several, end to end.

use std::panic::{AssertUnwindSafe, catch_unwind};

use humroll_dsp::{SampleRate, Samples, Seconds};
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

use super::codec::{Codec, as_big_endian};
use super::source::Source;
use super::{adts, delay};
use crate::AudioError;
use crate::limits::{HIGHEST_RATE, MOST_CHANNELS};

/// What Symphonia says of an MP3 frame with another rate or number of channels than the first.
const OTHER_KIND_OF_FRAME: &str = "mpa: invalid audio buffer signal spec for packet";

/// A damaged packet may claim any length.
const LONGEST_PACKET: Seconds = Seconds(1.0);

/// Finds the container that comes next in `bytes`, and its number of packets if it would read on past them.
pub(super) fn probe(
    bytes: MediaSourceStream<'static>,
) -> Result<(Box<dyn FormatReader>, Option<u64>), Error> {
    let probe = symphonia::default::get_probe();
    guarded(|| {
        let format = probe.probe(&Hint::new(), bytes, Default::default(), Default::default())?;
        if format.format_info().short_name == "aac" { adts::first_stream(format) } else { Ok((format, None)) }
    })
}

/// What came of reading a packet.
pub(super) enum Outcome {
    /// Samples, of so many channels.
    Decoded(usize),
    /// It would not decode, and would have lasted so long.
    Damaged(Seconds),
    /// The stream is over, and the container has found another.
    Chained,
    /// The stream is over, and so is its container. Another file may have been joined to it.
    Complete,
    EndOfFile,
}

pub(super) struct Stream {
    pub(super) track: Track,
    pub(super) rate: SampleRate,
    /// That at which the track's length is counted. For HE-AAC it may be twice or half `rate`.
    counted_rate: SampleRate,
    codec: Codec,
    /// How much of the encoder's delay has still to be dropped.
    delay_left: Samples,
    is_mp3: bool,
    /// How many packets are left, if the container does not notice the stream's end.
    packets_left: Option<u64>,
}

impl Stream {
    /// The default track of sound in `format`, or else the first that can be decoded.
    pub(super) fn open(
        source: &Source,
        format: &mut dyn FormatReader,
        packet_count: Option<u64>,
    ) -> Result<Self, AudioError> {
        let tracks = Vec::from_iter(
            format.default_track(TrackType::Audio).into_iter().chain(format.tracks()).cloned(),
        );
        let mut refusal = None;
        for track in tracks {
            match Self::of_track(source, format, track) {
                Ok(Some(stream)) => return Ok(Self { packets_left: packet_count, ..stream }),
                Ok(None) => {}
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        Err(refusal.unwrap_or_else(|| source.without_sound()))
    }

    fn of_track(
        source: &Source,
        format: &mut dyn FormatReader,
        track: Track,
    ) -> Result<Option<Self>, AudioError> {
        let Some(parameters) = track.codec_params.as_ref().and_then(|it| it.audio()) else { return Ok(None) };
        if parameters.channels.as_ref().is_some_and(|channels| channels.count() > MOST_CHANNELS) {
            return Err(AudioError::TooManyChannels { path: source.path.clone() });
        }
        let parameters =
            &if source.has_big_endian_pcm { as_big_endian(parameters) } else { parameters.clone() };
        // An MP4 has no room for a rate above 65,535 Hz, and leaves it to the codec.
        let stated_hertz =
            parameters.sample_rate.filter(|&hertz| hertz > 0 || parameters.codec != CODEC_ID_AAC);
        let stated_rate = stated_hertz.map(|hertz| checked_rate(source, hertz)).transpose()?;
        let codec = guarded(|| Codec::new(parameters)).map_err(|error| source.refusal(error))?;
        let rate = checked_rate(source, codec.hertz().unwrap_or(0))?;
        let counted_rate = stated_rate.filter(|_| parameters.codec == CODEC_ID_AAC).unwrap_or(rate);
        let delay_left = delay::of(&source.path, format, &track, parameters, rate);
        let is_mp3 = parameters.codec == CODEC_ID_MP3 && format.format_info().short_name == "mp3";
        Ok(Some(Self { track, rate, counted_rate, codec, delay_left, is_mp3, packets_left: None }))
    }

    pub(super) fn stated_length(&self) -> Option<Seconds> {
        self.track
            .num_frames
            .filter(|&count| count > 0)
            .map(|count| self.counted_rate.seconds(Samples(count)))
    }

    /// Decodes the next packet into `interleaved`.
    pub(super) fn read(
        &mut self,
        format: &mut dyn FormatReader,
        interleaved: &mut Vec<f32>,
    ) -> Result<Outcome, Error> {
        match &mut self.packets_left {
            Some(0) => return Ok(Outcome::Complete),
            Some(left) => *left -= 1,
            None => {}
        }
        let mut packet = loop {
            match format.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track.id => break packet,
                Ok(Some(_)) => {}
                Ok(None) => return Ok(Outcome::EndOfFile),
                Err(Error::ResetRequired) => return Ok(Outcome::Chained),
                Err(error) => return Err(error),
            }
        };
        let is_untagged_mp3 = self.is_mp3 && self.track.delay.is_none();
        if is_untagged_mp3 {
            // Its length may be a guess from the first frames, and Symphonia would drop all that follows.
            packet.trim_end = Duration::ZERO;
        } else if self.is_mp3 && self.is_last_by_lame_tag(&packet) {
            self.packets_left = Some(0);
        }
        match self.codec.decode(&packet, interleaved) {
            Ok(channels) => {
                let dropped = (self.delay_left.0 as usize).min(interleaved.len() / channels);
                self.delay_left = self.delay_left - Samples(dropped as u64);
                interleaved.drain(..dropped * channels);
                Ok(Outcome::Decoded(channels))
            }
            Err(Error::DecodeError(OTHER_KIND_OF_FRAME)) if is_untagged_mp3 => Ok(Outcome::Complete),
            Err(Error::DecodeError(_) | Error::IoError(_)) => {
                let length = self.track.time_base.and_then(|base| base.calc_duration(packet.dur));
                Ok(Outcome::Damaged(Seconds(length.map_or(0.0, |it| it.as_secs_f64())).min(LONGEST_PACKET)))
            }
            Err(error) => Err(error),
        }
    }

    fn is_last_by_lame_tag(&self, packet: &Packet) -> bool {
        let padding = u64::from(self.track.padding.unwrap_or(0));
        let end = packet.dur.get().saturating_add_signed(packet.pts.get());
        self.track.num_frames.is_some_and(|count| end >= count + padding)
    }
}

fn checked_rate(source: &Source, hertz: u32) -> Result<SampleRate, AudioError> {
    let path = source.path.clone();
    match hertz {
        0 => Err(AudioError::Damaged { path, detail: "it states no sample rate".to_owned() }),
        _ if hertz > HIGHEST_RATE.0 => Err(AudioError::RateTooHigh { path, hertz }),
        _ => Ok(SampleRate(hertz)),
    }
}

/// Turns a panic of the decoding library, which a malformed file can provoke, into an error.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::DecodeError("it breaks its format's rules")))
}
