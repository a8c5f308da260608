//! All that is kept of a take once it has been analysed.

use crate::pitch::Timbre;
use crate::voice::{VoiceEvidence, VoiceTrack};
use crate::{Frame, Seconds};

/// A take's pitch curve, and the means to cut it into notes.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    frames: Vec<Frame>,
    timbres: Vec<Timbre>,
    /// For each frame, if the curve is that of a voice which was told from a backing or from its effects.
    voice: Option<Vec<VoiceEvidence>>,
    duration: Seconds,
    has_chords: bool,
}

impl Analysis {
    pub(crate) fn new(frames: Vec<Frame>, timbres: Vec<Timbre>, duration: Seconds, has_chords: bool) -> Self {
        Self { frames, timbres, voice: None, duration, has_chords }
    }

    /// The same take, with the curve of the voice that leads it.
    pub(crate) fn following(mut self, track: VoiceTrack) -> Self {
        let voice = track.apply(&mut self.frames, &self.timbres);
        Self { voice: Some(voice), has_chords: false, ..self }
    }

    /// Whether the curve is that of a voice which was told from a backing, a long reverberation or echoes.
    pub fn is_accompanied(&self) -> bool {
        self.voice.is_some()
    }

    pub(crate) fn voice(&self) -> Option<&[VoiceEvidence]> {
        self.voice.as_deref()
    }

    /// The curve, one frame every [`FRAME_PERIOD`](crate::FRAME_PERIOD).
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The length of the take.
    pub fn duration(&self) -> Seconds {
        self.duration
    }

    /// Whether several notes sound at once for much of the take, and no voice leads them.
    pub fn has_chords(&self) -> bool {
        self.has_chords
    }

    /// The largest magnitude of any sample, without any DC offset.
    pub fn peak(&self) -> f32 {
        self.frames.iter().map(|frame| frame.peak).fold(0.0, f32::max)
    }

    pub(crate) fn timbres(&self) -> &[Timbre] {
        &self.timbres
    }
}
