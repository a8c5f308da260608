//! Cuts a stream of samples into the network's windows, and shares those among the threads.

use humroll_dsp::{SampleRate, Samples};
use rayon::prelude::*;

use crate::{
    Activations, ModelError,
    activations::Frame,
    network::Network,
    retuning,
    windows::{HOP, KEPT, STRIDE, WINDOW},
};

/// Each thread has a session, of some 25 MB.
const MOST_THREADS: usize = 8;
const WINDOWS_FOR_EACH: usize = 4;

/// The network scales each window, but not one that nears its floor, so a take is raised to this peak.
const LEAST_PEAK: f32 = 0.1;

/// The share of its distance from each sample by which the DC offset moves: a corner near 2 Hz.
const DC_TRACKING_RATE: f32 = 6e-4;

/// An offset within this share of the peak does no harm. It stays, so that the network gets an ordinary
/// file just as the Python package gives it.
const HARMLESS_OFFSET: f32 = 0.05;

/// Runs the network over a take. It holds only the samples that are waiting for their window.
///
/// The result depends neither on how the samples are divided into blocks nor on the threads.
pub struct BasicPitch<'a> {
    network: &'a Network,
    rate: SampleRate,
    gain: f32,
    offset: Option<f32>,
    harmless_offset: f32,
    /// The samples from the start of the next window on.
    waiting: Vec<f32>,
    length: Samples,
    frames: Vec<Frame>,
}

impl<'a> BasicPitch<'a> {
    /// Starts a take whose largest sample is about `peak`, and which is `tuning`
    /// semitones above A440, within a half.
    pub fn new(network: &'a Network, peak: f32, tuning: f32) -> Self {
        Self {
            network,
            rate: retuning::rate_for(tuning),
            gain: (LEAST_PEAK / peak.max(1e-6)).max(1.0),
            offset: None,
            harmless_offset: HARMLESS_OFFSET * peak.max(0.0),
            // This puts the first kept frame on the first sample.
            waiting: vec![0.0; KEPT.start * HOP],
            length: Samples(0),
            frames: Vec::new(),
        }
    }

    /// The rate at which it takes its samples: 22,050 Hz for a take that is in tune.
    pub fn rate(&self) -> SampleRate {
        self.rate
    }

    /// Takes the next samples, which must be finite.
    pub fn push(&mut self, mono: &[f32]) -> Result<(), ModelError> {
        self.length += Samples(mono.len() as u64);
        let batch = threads() * WINDOWS_FOR_EACH;
        for block in mono.chunks(STRIDE) {
            let offset = self.offset.get_or_insert(block[0]);
            self.waiting.extend(block.iter().map(|sample| {
                *offset += DC_TRACKING_RATE * (sample - *offset);
                self.gain * (sample - *offset + offset.clamp(-self.harmless_offset, self.harmless_offset))
            }));
            if self.waiting.len() >= length_of(batch) {
                self.run(batch)?;
            }
        }
        Ok(())
    }

    /// Ends the take.
    pub fn finish(mut self) -> Result<Activations, ModelError> {
        let windows = (self.length.0 as usize).div_ceil(STRIDE) - self.frames.len() / KEPT.len();
        self.waiting.resize(length_of(windows), 0.0);
        self.run(windows)?;
        Ok(Activations::new(self.frames, self.rate, self.length))
    }

    fn run(&mut self, windows: usize) -> Result<(), ModelError> {
        let shared = (0..windows).into_par_iter().with_min_len(windows / threads());
        let kept = shared.map(|index| self.network.kept_frames(&self.waiting[index * STRIDE..][..WINDOW]));
        self.frames.extend(kept.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        self.waiting.drain(..windows * STRIDE);
        Ok(())
    }
}

fn threads() -> usize {
    rayon::current_num_threads().min(MOST_THREADS)
}

/// The samples that so many overlapping windows cover.
fn length_of(windows: usize) -> usize {
    windows * STRIDE + (WINDOW - STRIDE)
}
