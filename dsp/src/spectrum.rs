//! A frame's power in a few broad bands. A new syllable shows here even when pitch and level hold still.

use std::f32::consts::PI;
use std::sync::Arc;

use ndarray::{Array1, ArrayView1, aview1, azip};
use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

use crate::ANALYSIS_RATE;
use crate::frame::WINDOW;

const FFT_SIZE: usize = 512;
const BAND_EDGES_HZ: [usize; BAND_COUNT + 1] = [40, 350, 700, 1100, 1600, 2200, 3000, 4000, 7000];
pub(crate) const BAND_COUNT: usize = 8;

/// The mean square of the signal in each band, from low to high.
pub(crate) type Bands = [f32; BAND_COUNT];

pub(crate) struct BandMeter {
    fft: Arc<dyn RealToComplex<f32>>,
    taper: Array1<f32>,
    tapered: Vec<f32>,
    spectrum: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl BandMeter {
    pub(crate) fn new(planner: &mut RealFftPlanner<f32>) -> Self {
        let fft = planner.plan_fft_forward(FFT_SIZE);
        // A Hann window, scaled so that the bins of half the spectrum sum to the mean square.
        let scale = (16.0_f32 / 3.0).sqrt() / FFT_SIZE as f32;
        let hann = |i| scale * (PI * i as f32 / FFT_SIZE as f32).sin().powi(2);
        Self {
            taper: Array1::from_shape_fn(FFT_SIZE, hann),
            tapered: fft.make_input_vec(),
            spectrum: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            fft,
        }
    }

    pub(crate) fn measure(&mut self, window: &[f32; WINDOW]) -> Bands {
        let middle: ArrayView1<f32> = aview1(&window[(WINDOW - FFT_SIZE) / 2..][..FFT_SIZE]);
        azip!((out in &mut self.tapered[..], &sample in middle, &gain in &self.taper) *out = sample * gain);
        self.fft
            .process_with_scratch(&mut self.tapered, &mut self.spectrum, &mut self.scratch)
            .expect("the plan made these buffers");

        let edges = BAND_EDGES_HZ.map(|hertz| hertz * FFT_SIZE / ANALYSIS_RATE.0 as usize);
        std::array::from_fn(|band| {
            self.spectrum[edges[band]..edges[band + 1]].iter().map(Complex32::norm_sqr).sum()
        })
    }
}
