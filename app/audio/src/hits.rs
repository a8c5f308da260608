//! Finds the drum hits in an audio file, without tracking its pitch.

use std::path::Path;

use humroll_dsp::{FRAME_PERIOD, Frame, Hit, HitDetector, SampleRate, Seconds};

use crate::decode::Decoder;
use crate::{AudioError, Progress};

/// How much is decoded between two reports of progress.
const BETWEEN_REPORTS: Seconds = Seconds(3.0);

/// A file as drums.
#[derive(Clone, Debug, PartialEq)]
pub struct FileHits {
    /// In order of time.
    pub hits: Vec<Hit>,
    /// Its waveform, as frames without pitch.
    pub frames: Vec<Frame>,
    /// Its length.
    pub duration: Seconds,
    /// What was wrong but did not stop the analysis.
    pub warnings: Vec<String>,
}

/// Decodes a file once, at its own rate, and finds its hits.
pub fn detect_hits(path: &Path, progress: Progress<'_>) -> Result<FileHits, AudioError> {
    let mut decoder = Decoder::open(path)?;
    let mut detector = HitDetector::new(decoder.rate());
    let mut waveform = Waveform::new(decoder.rate());
    let mut next_report = Seconds(0.0);
    loop {
        if decoder.position() >= next_report {
            next_report = decoder.position() + BETWEEN_REPORTS;
            if progress(decoder.share_done()).is_break() {
                return Err(decoder.cancelled());
            }
        }
        let Some(block) = decoder.next_block()? else { break };
        detector.push(block.mono);
        waveform.push(block.mono);
    }
    let duration = decoder.position();
    let warnings = decoder.finish()?;
    Ok(FileHits { hits: detector.finish(), frames: waveform.finish(), duration, warnings })
}

/// Measures the peak of each frame.
struct Waveform {
    samples_per_frame: f64,
    frames: Vec<Frame>,
    /// The samples that are in no frame yet.
    pending: Vec<f32>,
}

impl Waveform {
    fn new(rate: SampleRate) -> Self {
        let samples_per_frame = (f64::from(rate.0) * FRAME_PERIOD.0).max(1.0);
        Self { samples_per_frame, frames: Vec::new(), pending: Vec::new() }
    }

    fn push(&mut self, mono: &[f32]) {
        self.pending.extend_from_slice(mono);
        let mut rest = self.pending.as_slice();
        while let Some((samples, later)) = rest.split_at_checked(self.next_length()) {
            self.frames.push(frame_of(samples));
            rest = later;
        }
        let used = self.pending.len() - rest.len();
        self.pending.drain(..used);
    }

    fn next_length(&self) -> usize {
        let start_of = |frame: usize| (frame as f64 * self.samples_per_frame) as usize;
        start_of(self.frames.len() + 1) - start_of(self.frames.len())
    }

    fn finish(mut self) -> Vec<Frame> {
        self.frames.extend((!self.pending.is_empty()).then(|| frame_of(&self.pending)));
        self.frames
    }
}

/// Half the distance between the extremes, which a DC offset does not change.
fn frame_of(samples: &[f32]) -> Frame {
    let lowest = samples.iter().copied().fold(f32::INFINITY, f32::min);
    let highest = samples.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    Frame { pitch: None, peak: ((highest - lowest) / 2.0).max(0.0) }
}
