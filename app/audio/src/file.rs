//! Analyses an audio file.

use std::ops::ControlFlow;
use std::path::Path;

use humroll_dsp::{
    ANALYSIS_RATE, Analysis, Loudness, LoudnessMeter, MusicAnalysis, MusicAnalyzer, SampleRate, Seconds,
    Tracker,
};

use crate::AudioError;
use crate::batch::{Batch, BatchResampler, Downmix};
use crate::decode::{Block, Decoder};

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

/// A file as one channel at its own rate, a block at a time, as a microphone would give it.
pub struct MonoFile(Decoder);

impl MonoFile {
    /// Opens a file, whose format is recognised by its content.
    pub fn open(path: &Path) -> Result<Self, AudioError> {
        Decoder::open(path).map(Self)
    }

    /// The rate of its samples.
    pub fn rate(&self) -> SampleRate {
        self.0.rate()
    }

    /// Shows `sink` every block. Returns what was wrong with the file but did not stop the reading.
    pub fn read(mut self, mut sink: impl FnMut(&[f32])) -> Result<Vec<String>, AudioError> {
        while let Some(block) = self.0.next_block()? {
            sink(block.mono);
        }
        self.0.finish()
    }
}

/// Decodes and analyses a file, whose format is recognised by its content.
///
/// The work is shared among the threads of rayon's current pool. The result does not depend on them.
pub fn analyse_file(path: &Path, progress: Progress<'_>) -> Result<FileAnalysis, AudioError> {
    let mut tracker = Tracker::new();
    let track = |batch: &Batch| {
        tracker.push_stereo(&batch.mono, &batch.side);
        Ok::<_, AudioError>(())
    };
    let decoder = Decoder::open(path)?;
    let resampler = BatchResampler::new(decoder.rate(), ANALYSIS_RATE, Downmix::Active);
    let warnings = stream(decoder, resampler, progress, |_| {}, track)?;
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
    let analyse = |batch: &Batch| {
        analyzer.push(&batch.mono);
        Ok::<_, AudioError>(())
    };
    let resampler = BatchResampler::new(rate, MusicAnalyzer::RATE, Downmix::Passive);
    let warnings = stream(decoder, resampler, progress, measure, analyse)?;
    Ok(FileMusicAnalysis { music: analyzer.finish(), loudness: meter.finish(), rate, channels, warnings })
}

/// Shows `sink` a file as one channel at `rate`, a few seconds at a time.
pub fn stream_file<E: From<AudioError> + Send>(
    path: &Path,
    rate: SampleRate,
    downmix: Downmix,
    progress: Progress<'_>,
    mut sink: impl FnMut(&[f32]) -> Result<(), E> + Send,
) -> Result<(), E> {
    let decoder = Decoder::open(path)?;
    let resampler = BatchResampler::new(decoder.rate(), rate, downmix);
    stream(decoder, resampler, progress, |_| {}, |batch| sink(&batch.mono)).map(drop)
}

/// `inspect` sees the sound as the file has it. Returns the warnings.
fn stream<E: From<AudioError> + Send>(
    mut decoder: Decoder,
    mut resampler: BatchResampler,
    progress: Progress<'_>,
    mut inspect: impl FnMut(&Block<'_>) + Send,
    mut sink: impl FnMut(&Batch) -> Result<(), E> + Send,
) -> Result<Vec<String>, E> {
    let mut ready = Batch::default();
    let mut next = Batch::default();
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
    resampler.finish(&mut ready);
    sink(&ready)?;
    Ok(decoder.finish()?)
}

/// Replaces `batch` with the next few seconds, resampled, and says whether the file goes on.
fn read_batch(
    decoder: &mut Decoder,
    resampler: &mut BatchResampler,
    inspect: &mut impl FnMut(&Block<'_>),
    batch: &mut Batch,
) -> Result<bool, AudioError> {
    batch.mono.clear();
    batch.side.clear();
    let end = decoder.position() + BATCH;
    while decoder.position() < end {
        let Some(block) = decoder.next_block()? else { return Ok(false) };
        inspect(&block);
        resampler.push(&block, batch);
    }
    resampler.end_batch(batch);
    Ok(true)
}
