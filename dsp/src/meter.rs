//! Measures frames, each from its own window alone, and so on any number of threads alike.

use rayon::prelude::*;
use realfft::RealFftPlanner;

use crate::frame::{HOP, Timbre, WINDOW};
use crate::pyin::{Candidates, Difference};
use crate::spectrum::BandMeter;

/// Frames that a thread takes at a time: enough to outweigh the handing over.
const SHARE: usize = 64;

/// All that one window says.
pub(crate) struct Measures {
    pub(crate) candidates: Candidates,
    pub(crate) timbre: Timbre,
    pub(crate) peak: f32,
}

#[derive(Clone)]
pub(crate) struct Meter {
    difference: Difference,
    bands: BandMeter,
}

impl Meter {
    pub(crate) fn new() -> Self {
        let mut planner = RealFftPlanner::new();
        Self { difference: Difference::new(&mut planner), bands: BandMeter::new(&mut planner) }
    }

    /// Shows `sink` each whole window of a signal, given as it is and in the band of the pitch, in order.
    pub(crate) fn measure_all(&mut self, full_band: &[f32], pitch_band: &[f32], sink: impl FnMut(Measures)) {
        let count = (full_band.len() + HOP).saturating_sub(WINDOW) / HOP;
        let measure = |meter: &mut Self, index: usize| {
            let [full_band, pitch_band] =
                [full_band, pitch_band].map(|signal| &signal[index * HOP..].as_chunks().0[0]);
            meter.measure(full_band, pitch_band)
        };
        if count < 2 * SHARE || rayon::current_num_threads() == 1 {
            return (0..count).map(|index| measure(self, index)).for_each(sink);
        }
        let frames = (0..count).into_par_iter().with_min_len(SHARE);
        frames.map_init(|| self.clone(), measure).collect::<Vec<_>>().into_iter().for_each(sink);
    }

    fn measure(&mut self, full_band: &[f32; WINDOW], pitch_band: &[f32; WINDOW]) -> Measures {
        self.difference.measure(pitch_band);
        let candidates = Candidates::find(&self.difference);
        let (bands, power) = self.bands.measure(full_band);
        // The bits of magnitudes sort as the magnitudes do, and unlike floats their maximum vectorises.
        let own_samples = full_band[(WINDOW - HOP) / 2..][..HOP].iter().map(|sample| sample.abs().to_bits());
        let peak = f32::from_bits(own_samples.fold(0, u32::max));
        Measures { timbre: Timbre { bands, power, aperiodicity: candidates.aperiodicity }, candidates, peak }
    }
}
