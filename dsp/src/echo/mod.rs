//! Acoustic echo cancellation: takes out of a recording what the speakers played meanwhile.
//!
//! That sound is the reference. Each segment of the take has its [`delay`] found, a linear [`filter`] fitted and
//! subtracted, and the [`residual`] echo suppressed.
//!
//! The cancellers of telephony see only the past. They take seconds to converge, and duck whatever sounds together
//! with the echo, which is every hit of someone who plays in time.

mod correlation;
mod delay;
mod filter;
mod residual;
#[cfg(test)]
mod tests;

use std::ops::Range;

use ndarray::s;

use self::delay::Alignment;
use crate::SampleRate;
use crate::spectrogram::Transform;

/// In frames, and about 11 s. A shorter one would fit its filter to the voice, and in a longer one the room changes.
const SEGMENT: usize = 1024;
/// Frames on either side of a segment that are analysed with it, so that no hit is judged by half.
const OVERLAP: usize = 16;
/// Frames that are kept on either side of it, for that overlap, the longest delay and the filter's taps.
const CONTEXT: usize = 128;
/// Those up to 22 kHz or a little more.
const AUDIBLE_BINS: usize = 1025;

/// Takes a recording and its reference, and gives the recording without the echo.
///
/// Where the microphone did not hear the reference, as with headphones, every sample stays as it was.
pub struct EchoCanceller {
    transform: Transform,
    /// These three start [`CONTEXT`] frames before the next segment.
    microphone: Vec<f32>,
    reference: Vec<f32>,
    cleaned: Vec<f32>,
    /// How many of their first samples are silence from before the recording.
    padding: usize,
    has_found_echo: bool,
    /// In each bin, as it was last used.
    comfort_noise: Vec<f32>,
}

impl EchoCanceller {
    /// Both signals are at this `rate`.
    pub fn new(rate: SampleRate) -> Self {
        let transform = Transform::for_rate(rate);
        let padding = CONTEXT * transform.hop();
        let [microphone, reference, cleaned] = [(); 3].map(|()| vec![0.0; padding]);
        Self {
            transform,
            microphone,
            reference,
            cleaned,
            padding,
            has_found_echo: false,
            comfort_noise: Vec::new(),
        }
    }

    /// Takes the next samples, which must be finite, and shows `sink` those that are done.
    ///
    /// The microphone may hear the reference up to 0.15 s early or 0.5 s late.
    ///
    /// # Panics
    ///
    /// If the two are not equally long.
    pub fn push(&mut self, microphone: &[f32], reference: &[f32], mut sink: impl FnMut(&[f32])) {
        assert_eq!(microphone.len(), reference.len());
        self.microphone.extend_from_slice(microphone);
        self.reference.extend_from_slice(reference);
        self.cleaned.extend_from_slice(microphone);
        let hop = self.transform.hop();
        // So that the last segment is not short.
        while self.microphone.len() / hop >= CONTEXT + SEGMENT + SEGMENT / 2 {
            self.cancel(CONTEXT..CONTEXT + SEGMENT);
            let done = SEGMENT * hop;
            sink(&self.cleaned[self.padding..done]);
            self.padding = 0;
            for signal in [&mut self.microphone, &mut self.reference, &mut self.cleaned] {
                signal.drain(..done);
            }
        }
    }

    /// Shows `sink` the rest, and says whether there was any echo.
    pub fn finish(mut self, mut sink: impl FnMut(&[f32])) -> bool {
        self.cancel(CONTEXT..self.end());
        sink(&self.cleaned[self.padding..]);
        self.has_found_echo
    }

    /// The first frame that has no sample of the recording.
    fn end(&self) -> usize {
        (self.microphone.len() + self.transform.size() / 2).div_ceil(self.transform.hop())
    }

    fn cancel(&mut self, segment: Range<usize>) {
        let first = (segment.start - OVERLAP).max(self.padding / self.transform.hop());
        let analysed = first..(segment.end + OVERLAP).min(self.end());
        let alignments = delay::alignments(&self.transform, &self.microphone, &self.reference, analysed);
        // Once the microphone is known to hear the speakers, less evidence will do.
        self.has_found_echo |= alignments.iter().any(|alignment| alignment.is_certain);
        if !self.has_found_echo {
            return;
        }
        for alignment in alignments {
            let kept = alignment.frames.start.max(segment.start)..alignment.frames.end.min(segment.end);
            if !kept.is_empty() {
                self.subtract_echo(&alignment, kept);
            }
        }
    }

    /// From those of the alignment's frames that are `kept`.
    fn subtract_echo(&mut self, alignment: &Alignment, kept: Range<usize>) {
        let Self { transform, microphone, reference, cleaned, comfort_noise, .. } = self;
        let frames = alignment.frames.clone();
        let heard = transform.analyse(microphone, frames.clone().map(|frame| frame as f64), AUDIBLE_BINS);
        let tapped = filter::tapped_frames(frames.clone()).map(|frame| alignment.in_reference(frame));
        let played = transform.analyse(reference, tapped, AUDIBLE_BINS);

        let echo = filter::echo_in(&heard, &played);
        let change = residual::suppressed(&heard - &echo, &echo, comfort_noise) - heard;
        let columns = kept.start - frames.start..kept.end - frames.start;
        transform.overlap_add(change.slice(s![.., columns]), kept.start, cleaned);
    }
}
