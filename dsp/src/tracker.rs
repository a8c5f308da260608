//! Cuts a stream of samples into frames, and measures each.

use realfft::RealFftPlanner;

use crate::filter::Biquad;
use crate::frame::{HOP, Timbre, WINDOW};
use crate::pyin::{Candidates, Contenders, Difference, Viterbi};
use crate::spectrum::BandMeter;
use crate::{ANALYSIS_RATE, Analysis, Frame, Hertz, Samples, octave};

/// Below this there is only DC offset and handling noise.
const RUMBLE_CORNER: Hertz = Hertz(40.0);

/// Above this, breath and hiss outweigh the harmonics. The slope is gentle enough to pass a whistle.
const PITCH_CORNER: Hertz = Hertz(1500.0);

/// Floating-point files may exceed full scale, but a sample beyond this is damage, not sound.
const LOUDEST_SAMPLE: f32 = 1e6;

/// Follows the pitch of one voice, from 55 to 3,000 Hz, live or from a file.
///
/// The result does not depend on how the samples are divided into blocks. Nothing is allocated for a
/// frame, apart from the occasional doubling of the lists of results.
pub struct Tracker {
    rumble_filter: Biquad,
    pitch_filter: Biquad,
    /// The next frame's window, of which `filled` samples have arrived.
    full_band: [f32; WINDOW],
    /// The same, low-passed.
    pitch_band: [f32; WINDOW],
    filled: usize,
    heard: Samples,

    difference: Difference,
    band_meter: BandMeter,
    viterbi: Viterbi,
    contenders: Vec<Contenders>,
    peaks: Vec<f32>,
    timbres: Vec<Timbre>,
}

impl Tracker {
    /// A tracker at the start of a take.
    pub fn new() -> Self {
        let mut planner = RealFftPlanner::new();
        Self {
            rumble_filter: Biquad::high_pass(RUMBLE_CORNER),
            pitch_filter: Biquad::low_pass(PITCH_CORNER),
            full_band: [0.0; WINDOW],
            pitch_band: [0.0; WINDOW],
            // Half a window of silence centres the first frame on the first sample.
            filled: WINDOW / 2,
            heard: Samples(0),
            difference: Difference::new(&mut planner),
            band_meter: BandMeter::new(&mut planner),
            viterbi: Viterbi::new(),
            contenders: Vec::new(),
            peaks: Vec::new(),
            timbres: Vec::new(),
        }
    }

    /// Takes the next samples, which must be at [`ANALYSIS_RATE`]. NaN and infinity count as silence.
    pub fn push(&mut self, mut mono: &[f32]) {
        self.heard += Samples(mono.len() as u64);
        while !mono.is_empty() {
            let (fitting, rest) = mono.split_at(mono.len().min(WINDOW - self.filled));
            self.append(fitting);
            if self.filled == WINDOW {
                self.measure_frame();
            }
            mono = rest;
        }
        self.viterbi.update_path();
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

    /// Ends the take.
    pub fn finish(mut self) -> Analysis {
        let frame_count = self.heard.0.div_ceil(HOP as u64) as usize;
        while self.frame_count() < frame_count {
            self.full_band[self.filled..].fill(0.0);
            self.pitch_band[self.filled..].fill(0.0);
            self.measure_frame();
        }
        self.viterbi.update_path();
        let mut frames: Vec<Frame> = self.frames_since(0).collect();
        octave::mend_slips(&mut frames, &self.contenders);
        Analysis::new(frames, self.timbres, ANALYSIS_RATE.seconds(self.heard))
    }

    fn append(&mut self, samples: &[f32]) {
        let slots = self.full_band[self.filled..].iter_mut().zip(&mut self.pitch_band[self.filled..]);
        for (&sample, (full_band, pitch_band)) in samples.iter().zip(slots) {
            let sample = if sample.abs() <= LOUDEST_SAMPLE { sample } else { 0.0 };
            let without_rumble = self.rumble_filter.process(sample.into());
            *full_band = without_rumble as f32;
            *pitch_band = self.pitch_filter.process(without_rumble) as f32;
        }
        self.filled += samples.len();
    }

    fn measure_frame(&mut self) {
        self.difference.measure(&self.pitch_band);
        let candidates = Candidates::find(&self.difference);
        self.viterbi.push(&candidates);
        self.contenders.push(candidates.contenders());

        let own_samples = &self.full_band[(WINDOW - HOP) / 2..][..HOP];
        self.peaks.push(own_samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak)));
        let bands = self.band_meter.measure(&self.full_band);
        self.timbres.push(Timbre { bands, aperiodicity: candidates.aperiodicity });

        self.full_band.copy_within(HOP.., 0);
        self.pitch_band.copy_within(HOP.., 0);
        self.filled = WINDOW - HOP;
    }
}

impl Default for Tracker {
    fn default() -> Self {
        Self::new()
    }
}
