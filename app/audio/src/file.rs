//! Analyses an audio file.

use std::ops::ControlFlow;
use std::path::Path;

use humroll_dsp::{
    ANALYSIS_RATE, Analysis, Loudness, LoudnessMeter, MusicAnalysis, MusicAnalyzer, SampleRate, Seconds,
    Tracker,
};

use crate::AudioError;
use crate::decode::{Block, Decoder};
use crate::resample::Resampler;

/// One batch is decoded while the one before is analysed.
const BATCH: Seconds = Seconds(3.0);

/// Is told the share of a file that is done, if its length is known, and may cancel the work.
pub type Progress<'a> = &'a mut dyn FnMut(Option<f32>) -> ControlFlow<()>;

/// What was heard in a file or a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct FileAnalysis {
    /// The pitch curve and the notes.
    pub analysis: Analysis,
    /// What was wrong but did not stop the analysis: a sentence each, with the cause and the remedy.
    pub warnings: Vec<String>,
}

/// A file as a piece of music.
#[derive(Clone, Debug, PartialEq)]
pub struct FileMusicAnalysis {
    /// Its onsets, pulse and harmony.
    pub music: MusicAnalysis,
    /// How loud it is.
    pub loudness: Loudness,
    /// Its own rate.
    pub rate: SampleRate,
    /// How many channels it has.
    pub channels: usize,
    /// What was wrong but did not stop the analysis.
    pub warnings: Vec<String>,
}

/// The whole of a file in memory, as one channel at its own rate.
pub fn decode_file(path: &Path) -> Result<(Vec<f32>, SampleRate), AudioError> {
    let mut decoder = Decoder::open(path)?;
    let mut samples = Vec::new();
    while let Some(block) = decoder.next_block()? {
        samples.extend_from_slice(block.mono);
    }
    let rate = decoder.rate();
    decoder.finish().map(|_| (samples, rate))
}

/// Decodes and analyses a file, whose format is recognised by its content.
///
/// The work is shared among the threads of rayon's current pool. The result does not depend on them.
pub fn analyse_file(path: &Path, progress: Progress<'_>) -> Result<FileAnalysis, AudioError> {
    let mut tracker = Tracker::new();
    let track = |samples: &[f32]| {
        tracker.push(samples);
        Ok::<_, AudioError>(())
    };
    let warnings = stream(Decoder::open(path)?, ANALYSIS_RATE, progress, |_| {}, track)?;
    Ok(FileAnalysis { analysis: tracker.finish(), warnings })
}

/// Measures a file's onsets, tempo, harmony and loudness.
pub fn analyse_music(path: &Path, progress: Progress<'_>) -> Result<FileMusicAnalysis, AudioError> {
    let decoder = Decoder::open(path)?;
    let rate = decoder.rate();
    let mut channels = 0;
    let mut analyzer = MusicAnalyzer::new();
    let mut meter = LoudnessMeter::new(rate);
    let measure = |block: &Block<'_>| {
        channels = channels.max(block.channels);
        meter.push(block.interleaved, block.channels);
    };
    let analyse = |samples: &[f32]| {
        analyzer.push(samples);
        Ok::<_, AudioError>(())
    };
    let warnings = stream(decoder, MusicAnalyzer::RATE, progress, measure, analyse)?;
    Ok(FileMusicAnalysis { music: analyzer.finish(), loudness: meter.finish(), rate, channels, warnings })
}

/// Shows `sink` a file as one channel at `rate`, a few seconds at a time.
pub fn stream_file<E: From<AudioError> + Send>(
    path: &Path,
    rate: SampleRate,
    progress: Progress<'_>,
    sink: impl FnMut(&[f32]) -> Result<(), E> + Send,
) -> Result<(), E> {
    stream(Decoder::open(path)?, rate, progress, |_| {}, sink).map(drop)
}

/// `inspect` sees the sound as the file has it. Returns the warnings.
fn stream<E: From<AudioError> + Send>(
    mut decoder: Decoder,
    rate: SampleRate,
    progress: Progress<'_>,
    mut inspect: impl FnMut(&Block<'_>) + Send,
    mut sink: impl FnMut(&[f32]) -> Result<(), E> + Send,
) -> Result<Vec<String>, E> {
    let mut resampler = Resampler::new(decoder.rate(), rate);
    let mut ready = Vec::new();
    let mut next = Vec::new();
    let mut has_more = true;
    while has_more {
        if progress(decoder.share_done()).is_break() {
            return Err(decoder.cancelled().into());
        }
        let read = || read_batch(&mut decoder, &mut resampler, &mut inspect, &mut next);
        let (read, taken) = rayon::join(read, || sink(&ready));
        has_more = taken.and(read.map_err(E::from))?;
        std::mem::swap(&mut ready, &mut next);
    }
    resampler.finish(|resampled| ready.extend_from_slice(resampled));
    sink(&ready)?;
    Ok(decoder.finish()?)
}

/// Replaces `batch` with the next few seconds, resampled, and says whether the file goes on.
fn read_batch(
    decoder: &mut Decoder,
    resampler: &mut Resampler,
    inspect: &mut impl FnMut(&Block<'_>),
    batch: &mut Vec<f32>,
) -> Result<bool, AudioError> {
    batch.clear();
    let end = decoder.position() + BATCH;
    while decoder.position() < end {
        let Some(block) = decoder.next_block()? else { return Ok(false) };
        inspect(&block);
        resampler.push(block.mono, |resampled| batch.extend_from_slice(resampled));
    }
    Ok(true)
}
