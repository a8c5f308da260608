//! The part of a recording's analysis that is drawn, and that bends and hand edits read.

use std::{ops::Not, sync::Arc};

use humroll_dsp::{Analysis, Frame, Pitch, Seconds};
use serde::{Deserialize, Serialize};

use crate::bytes::Bytes;

/// Well past the longest take.
pub(crate) const LATEST_NOTE_END: Seconds = Seconds(1e5);

/// A whole recording's pitch and waveform, frame by frame. Clones share them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Packed", try_from = "Packed")]
pub struct PitchTrack {
    frames: Arc<[Frame]>,
    duration: Seconds,
    has_chords: bool,
    is_beatbox: bool,
}

impl PitchTrack {
    pub(crate) fn of(analysis: &Analysis, is_beatbox: bool) -> Self {
        Self {
            frames: analysis.frames().into(),
            duration: analysis.duration(),
            has_chords: analysis.has_chords(),
            is_beatbox,
        }
    }

    /// For a take that has been heard as drums alone, whose `frames` have no pitch.
    pub(crate) fn of_drums(frames: Vec<Frame>, duration: Seconds) -> Self {
        Self { frames: frames.into(), duration, has_chords: false, is_beatbox: true }
    }

    /// One frame every [`FRAME_PERIOD`](humroll_dsp::FRAME_PERIOD).
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The length of the take.
    pub fn duration(&self) -> Seconds {
        self.duration
    }

    /// The largest magnitude of any sample, without any DC offset.
    pub fn peak(&self) -> f32 {
        self.frames.iter().map(|frame| frame.peak).fold(0.0, f32::max)
    }

    /// Whether several notes sound at once for much of the take.
    pub(crate) fn has_chords(&self) -> bool {
        self.has_chords
    }

    /// Whether it is beatbox or a drum loop.
    pub(crate) fn is_beatbox(&self) -> bool {
        self.is_beatbox
    }
}

/// Each list is of little-endian 32-bit floats, one a frame.
#[derive(Serialize, Deserialize)]
struct Packed {
    duration: Seconds,
    has_chords: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    is_beatbox: bool,
    /// NaN where there is none.
    pitches: Bytes,
    peaks: Bytes,
}

impl From<PitchTrack> for Packed {
    fn from(PitchTrack { frames, duration, has_chords, is_beatbox }: PitchTrack) -> Self {
        let packed =
            |number: fn(&Frame) -> f32| Bytes(frames.iter().map(number).flat_map(f32::to_le_bytes).collect());
        Self {
            duration,
            has_chords,
            is_beatbox,
            pitches: packed(|frame| frame.pitch.map_or(f32::NAN, |pitch| pitch.0)),
            peaks: packed(|frame| frame.peak),
        }
    }
}

impl TryFrom<Packed> for PitchTrack {
    type Error = &'static str;

    fn try_from(packed: Packed) -> Result<Self, Self::Error> {
        let Packed { duration, has_chords, is_beatbox, pitches, peaks } = packed;
        if pitches.0.len() != peaks.0.len() || !(Seconds(0.0)..LATEST_NOTE_END).contains(&duration) {
            return Err("its curve has the wrong length");
        }
        let frame = |(&pitch, &peak): (&[u8; 4], &[u8; 4])| Frame {
            pitch: Some(f32::from_le_bytes(pitch)).filter(|pitch| pitch.is_finite()).map(Pitch),
            peak: f32::from_le_bytes(peak),
        };
        let frames = pitches.0.as_chunks().0.iter().zip(peaks.0.as_chunks().0).map(frame).collect();
        Ok(Self { frames, duration, has_chords, is_beatbox })
    }
}
