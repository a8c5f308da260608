//! Measures frames, each from its own window alone, and so on any number of threads alike.

use rayon::prelude::*;
use rustfft::FftPlanner;

use super::candidates::Candidates;
use super::difference::Difference;
use super::frame::{HOP, WINDOW};
use super::mel::{BAND_COUNT, Bands, MelFilterbank, Power};

/// Frames that a thread takes at a time: enough to outweigh the handing over.
const FRAMES_PER_TASK: usize = 64;

/// How a frame sounds, apart from its pitch: what tells where notes begin and end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timbre {
    pub(crate) bands: Bands,
    /// The sum of the bands.
    pub(crate) power: Power,
    /// The share of the power that does not repeat: 0 for a pure tone, near 1 for noise.
    pub(crate) aperiodicity: f32,
}

impl Timbre {
    pub(crate) const SILENCE: Self =
        Self { bands: [Power::NONE; BAND_COUNT], power: Power::NONE, aperiodicity: 1.0 };
}

/// All that is measured in one window.
pub(crate) struct FrameMeasurements {
    pub(crate) candidates: Candidates,
    pub(crate) timbre: Timbre,
    pub(crate) peak: f32,
}

#[derive(Clone)]
pub(crate) struct FrameAnalyzer {
    difference: Difference,
    bands: MelFilterbank,
}

impl FrameAnalyzer {
    pub(crate) fn new() -> Self {
        let mut planner = FftPlanner::new();
        Self { difference: Difference::new(&mut planner), bands: MelFilterbank::new(&mut planner) }
    }

    /// Shows `sink` each whole window of a signal, given as it is and in the band of the pitch, in order.
    pub(crate) fn measure_all(
        &mut self,
        full_band: &[f32],
        pitch_band: &[f32],
        sink: impl FnMut(FrameMeasurements),
    ) {
        let count = (full_band.len() + HOP).saturating_sub(WINDOW) / HOP;
        let measure = |analyzer: &mut Self, index: usize| {
            let [full_band, pitch_band] =
                [full_band, pitch_band].map(|signal| &signal[index * HOP..].as_chunks().0[0]);
            analyzer.measure(full_band, pitch_band)
        };
        if count < 2 * FRAMES_PER_TASK || rayon::current_num_threads() == 1 {
            return (0..count).map(|index| measure(self, index)).for_each(sink);
        }
        let frames = (0..count).into_par_iter().with_min_len(FRAMES_PER_TASK);
        frames.map_init(|| self.clone(), measure).collect::<Vec<_>>().into_iter().for_each(sink);
    }

    fn measure(&mut self, full_band: &[f32; WINDOW], pitch_band: &[f32; WINDOW]) -> FrameMeasurements {
        self.difference.measure(pitch_band);
        let candidates = Candidates::find(&self.difference);
        let (bands, power) = self.bands.measure(full_band);
        // The bits of magnitudes sort as the magnitudes do, and unlike floats their maximum vectorises.
        let own_samples = full_band[(WINDOW - HOP) / 2..][..HOP].iter().map(|sample| sample.abs().to_bits());
        let peak = f32::from_bits(own_samples.fold(0, u32::max));
        FrameMeasurements {
            timbre: Timbre { bands, power, aperiodicity: candidates.aperiodicity },
            candidates,
            peak,
        }
    }
}
