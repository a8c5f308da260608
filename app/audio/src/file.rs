//! Analyses an audio file.

use std::ops::ControlFlow;
use std::path::Path;

use humroll_dsp::{ANALYSIS_RATE, Analysis, SampleRate, Seconds, Tracker};

use crate::AudioError;
use crate::decode::Decoder;
use crate::resample::Resampler;

/// One batch is decoded while the one before is analysed.
const BATCH: Seconds = Seconds(3.0);

/// What was heard in a file or a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct FileAnalysis {
    /// The pitch curve and the notes.
    pub analysis: Analysis,
    /// What was wrong but did not stop the analysis: a sentence each, with the cause and the remedy.
    pub warnings: Vec<String>,
}

/// The whole of a file in memory, as one channel at its own rate.
pub fn decode_file(path: &Path) -> Result<(Vec<f32>, SampleRate), AudioError> {
    let (mut decoder, mut samples) = (Decoder::open(path)?, Vec::new());
    while let Some(mono) = decoder.next_block()? {
        samples.extend_from_slice(mono);
    }
    let rate = decoder.rate();
    decoder.finish().map(|_| (samples, rate))
}

/// Decodes and analyses a file, whose format is recognised by its content.
///
/// `progress` is called at the start and after every few seconds of audio, with the share done, or `None`
/// if the file does not state its length. It cancels the work by returning `Break`.
///
/// The work is shared among the threads of rayon's current pool. The result does not depend on them.
pub fn analyse_file(
    path: &Path,
    progress: &mut dyn FnMut(Option<f32>) -> ControlFlow<()>,
) -> Result<FileAnalysis, AudioError> {
    let mut decoder = Decoder::open(path)?;
    let (mut resampler, mut tracker) = (Resampler::new(decoder.rate(), ANALYSIS_RATE), Tracker::new());
    let (mut ready, mut next) = (Vec::new(), Vec::new());
    let mut has_more = true;
    while has_more {
        if progress(decoder.share_done()).is_break() {
            return Err(AudioError::Cancelled { path: path.to_owned() });
        }
        has_more =
            rayon::join(|| read_batch(&mut decoder, &mut resampler, &mut next), || tracker.push(&ready)).0?;
        std::mem::swap(&mut ready, &mut next);
    }
    resampler.finish(|resampled| ready.extend_from_slice(resampled));
    tracker.push(&ready);
    Ok(FileAnalysis { analysis: tracker.finish(), warnings: decoder.finish()? })
}

/// Replaces `batch` with the next few seconds at the analysis rate, and says whether the file goes on.
fn read_batch(
    decoder: &mut Decoder,
    resampler: &mut Resampler,
    batch: &mut Vec<f32>,
) -> Result<bool, AudioError> {
    batch.clear();
    let end = decoder.position() + BATCH;
    while decoder.position() < end {
        let Some(mono) = decoder.next_block()? else { return Ok(false) };
        resampler.push(mono, |resampled| batch.extend_from_slice(resampled));
    }
    Ok(true)
}
