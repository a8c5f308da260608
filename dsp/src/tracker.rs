//! Cuts a stream of samples into frames, and follows the pitch through them.

use std::ops::Range;

use crate::pauses::pauses;
use crate::pitch::{
    BandSplitter, BassTracker, FrameAnalyzer, FrameMeasurements, HOP, PolyphonyDetector, Timbre,
    TopCandidates, Viterbi, WINDOW, octave,
};
use crate::voice::{Excerpt, ExcerptCutter, PlainTrack, VoiceTrack, network};
use crate::{ANALYSIS_RATE, Analysis, FRAME_PERIOD, Frame, Samples, SungNote, valid_or_silent};

/// The most samples that are held at once.
const BATCH: usize = 512 * HOP;

/// Few enough samples to stay in the processor's cache from one filter to the next.
const FILTERED_AT_ONCE: usize = 1024;

/// Follows the pitch of one voice, from 27.5 to 3,000 Hz, live or from a file.
///
/// The result does not depend on how the samples are divided into blocks, or on the threads. In a clean take
/// nothing is allocated for a frame, apart from the occasional doubling of the lists of results.
pub struct Tracker {
    splitter: BandSplitter,
    /// The samples from the start of the next frame's window on.
    full_band: Vec<f32>,
    /// The same, in the band of the pitch.
    pitch_band: Vec<f32>,
    length: Samples,
    /// Whether the two channels of a pair have differed.
    is_stereo: bool,

    analyzer: FrameAnalyzer,
    bass: BassTracker,
    polyphony: PolyphonyDetector,
    viterbi: Viterbi,
    top_candidates: Vec<TopCandidates>,
    peaks: Vec<f32>,
    timbres: Vec<Timbre>,

    cutter: ExcerptCutter,
    voice: VoiceTrack,
}

impl Tracker {
    /// A tracker at the start of a take.
    pub fn new() -> Self {
        Self {
            splitter: BandSplitter::new(),
            // Half a window of silence centres the first frame on the first sample.
            full_band: vec![0.0; WINDOW / 2],
            pitch_band: vec![0.0; WINDOW / 2],
            length: Samples(0),
            is_stereo: false,
            analyzer: FrameAnalyzer::new(),
            bass: BassTracker::new(),
            polyphony: PolyphonyDetector::new(),
            viterbi: Viterbi::new(),
            top_candidates: Vec::new(),
            peaks: Vec::new(),
            timbres: Vec::new(),
            cutter: ExcerptCutter::new(),
            voice: VoiceTrack::default(),
        }
    }

    /// Takes the next samples, which must be at [`ANALYSIS_RATE`]. NaN and infinity count as silence.
    ///
    /// A block of more than a second or so is shared among the threads of rayon's current pool.
    pub fn push(&mut self, mono: &[f32]) {
        self.push_stereo(mono, &[]);
    }

    /// The same for half the sum of a stereo pair, with half its difference, which is as long or empty.
    /// A voice in the centre is then easier to tell from a wide backing.
    pub fn push_stereo(&mut self, mid: &[f32], side: &[f32]) {
        self.is_stereo = self.is_stereo || side.iter().any(|&sample| sample != 0.0);
        let mut sides = side.chunks(BATCH);
        for batch in mid.chunks(BATCH) {
            self.append(batch, sides.next().unwrap_or_default());
            self.measure_frames();
            self.follow_voice(false);
        }
    }

    /// How many frames there are so far. They trail the samples by 20 ms.
    pub fn frame_count(&self) -> usize {
        self.peaks.len()
    }

    /// The best guess so far for the frames from `first` on. Later samples may revise the latest of them.
    pub fn frames_since(&self, first: usize) -> impl Iterator<Item = Frame> {
        let first = first.min(self.frame_count());
        let pitches = &self.viterbi.path()[first..];
        pitches.iter().zip(&self.peaks[first..]).map(|(&pitch, &peak)| Frame { pitch, peak })
    }

    /// The notes so far in the frames from `first` on, as if the take had started there.
    pub fn notes_since(&self, first: usize) -> Vec<SungNote> {
        let first = first.min(self.frame_count());
        let mut timbres = self.timbres[first..].to_vec();
        let frames = self.corrected_frames(first, &mut timbres);
        let start = FRAME_PERIOD * first as f64;
        let duration = FRAME_PERIOD * frames.len() as f64;
        let notes = Analysis::new(frames, timbres, duration, false).notes();
        let in_take =
            |note: SungNote| SungNote { onset: start + note.onset, offset: start + note.offset, ..note };
        notes.into_iter().map(in_take).collect()
    }

    /// Ends the take.
    pub fn finish(mut self) -> Analysis {
        self.measure_last_frames();
        self.follow_voice(true);
        let voice = std::mem::take(&mut self.voice);
        let is_stereo = self.is_stereo;
        let plain = self.into_plain_analysis();
        let is_choir = plain.has_chords() && voice.is_choir();
        if voice.is_better_than_pyin(&plain, is_stereo) && !is_choir { plain.following(voice) } else { plain }
    }

    /// A tracker that has run pYIN over a whole recording, and has not looked for a voice in it.
    pub(crate) fn having_measured(samples: &[f32]) -> Self {
        let mut tracker = Self::new();
        // In blocks too small to share out, as each of a trainer's threads has a recording of its own.
        for block in samples.chunks(64 * HOP) {
            tracker.append(block, &[]);
            tracker.measure_frames();
        }
        tracker.measure_last_frames();
        tracker
    }

    /// pYIN's own analysis, and every excerpt with the frames that it decides.
    pub(crate) fn into_excerpts(mut self) -> (Analysis, Vec<(Range<usize>, Excerpt)>) {
        let mut excerpts = Vec::new();
        while let Some(frames) = self.cutter.due(self.frame_count(), true) {
            excerpts.push((frames.clone(), self.excerpt(&frames)));
            self.cutter.advance();
        }
        (self.into_plain_analysis(), excerpts)
    }

    fn follow_voice(&mut self, has_ended: bool) {
        while let Some(frames) = self.cutter.due(self.frame_count(), has_ended) {
            if self.voice.wants(&frames, self.polyphony.share_in(&frames)) {
                let excerpt = self.excerpt(&frames);
                self.voice.add(frames, &excerpt, &network::NETWORK);
            }
            self.cutter.advance();
        }
    }

    fn excerpt(&mut self, frames: &Range<usize>) -> Excerpt {
        let plain = PlainTrack { top_candidates: &self.top_candidates, timbres: &self.timbres };
        self.cutter.excerpt(frames, plain)
    }

    fn measure_last_frames(&mut self) {
        let frame_count = self.length.0.div_ceil(HOP as u64) as usize;
        let padded = (frame_count - self.frame_count()) * HOP + WINDOW - HOP;
        self.full_band.resize(padded, 0.0);
        self.pitch_band.resize(padded, 0.0);
        self.measure_frames();
    }

    /// The frames from `first` on, without octave errors and with the bass's notes.
    fn corrected_frames(&self, first: usize, timbres: &mut [Timbre]) -> Vec<Frame> {
        let mut frames: Vec<Frame> = self.frames_since(first).collect();
        octave::correct_errors(&mut frames, &self.top_candidates[first..]);
        self.bass.apply(first, &mut frames, timbres);
        frames
    }

    pub(crate) fn into_plain_analysis(mut self) -> Analysis {
        let mut timbres = std::mem::take(&mut self.timbres);
        let frames = self.corrected_frames(0, &mut timbres);
        let has_chords = self.polyphony.finish(&frames, &pauses(&timbres));
        Analysis::new(frames, timbres, ANALYSIS_RATE.seconds(self.length), has_chords)
    }

    fn append(&mut self, samples: &[f32], side: &[f32]) {
        self.length += Samples(samples.len() as u64);
        let filled = self.full_band.len();
        self.full_band.reserve(samples.len());
        self.pitch_band.reserve(samples.len());
        for piece in samples.chunks(FILTERED_AT_ONCE) {
            let bands = [&mut self.full_band, &mut self.pitch_band];
            self.splitter.split(piece.iter().copied().map(valid_or_silent), bands);
            self.bass.push(&self.full_band[self.full_band.len() - piece.len()..]);
        }
        self.polyphony.push(&self.full_band[filled..], &self.bass);
        self.cutter.push(&self.full_band[filled..], side.iter().copied().map(valid_or_silent));
    }

    fn measure_frames(&mut self) {
        let before = self.frame_count();
        self.analyzer.measure_all(
            &self.full_band,
            &self.pitch_band,
            |FrameMeasurements { candidates, timbre, peak }| {
                self.viterbi.push(candidates.weighted());
                self.top_candidates.push(candidates.top_candidates());
                self.peaks.push(peak);
                self.timbres.push(timbre);
            },
        );
        self.viterbi.update_path();
        let used = (self.frame_count() - before) * HOP;
        self.full_band.drain(..used);
        self.pitch_band.drain(..used);
    }
}

impl Default for Tracker {
    fn default() -> Self {
        Self::new()
    }
}
