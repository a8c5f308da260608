//! From samples at any rate to the network's prediction every 5 ms.

use super::features::{FeatureExtractor, Observation};
use super::history::History;
use super::network::{self, Prediction};
use super::resampler::Resampler;
use crate::inference::{CausalState, ConvNet};
use crate::{ANALYSIS_RATE, SampleRate, Samples, Seconds};

/// Floating-point input may exceed full scale, but a sample beyond this is damage, and counts as silence.
const LOUDEST_SAMPLE: f32 = 1e3;

/// The network's frames are 10 ms apart. Two sequences of them take turns, which halves the wait for the next.
#[derive(Clone)]
pub struct Listener {
    input: Input,
    network: ConvNet,
    sequences: Box<[(FeatureExtractor, CausalState); 2]>,
}

impl Listener {
    /// For one channel at `rate`.
    pub fn new(rate: SampleRate, network: ConvNet) -> Self {
        let sequence = (FeatureExtractor::new(), network::initial_state());
        Self { input: Input::new(rate), network, sequences: Box::new([sequence.clone(), sequence]) }
    }

    /// Tells `sink` each prediction, and how much of the input had been read by then.
    pub fn push(&mut self, samples: &[f32], sink: &mut dyn FnMut(Seconds, &Prediction)) {
        self.input.push(samples, |now, turn, history| {
            let (extractor, state) = &mut self.sequences[turn];
            sink(now, &Prediction::new(&self.network, state, &extractor.next(history)));
        });
    }

    /// How much of the input has been read.
    pub fn position(&self) -> Seconds {
        self.input.rate.seconds(self.input.read)
    }
}

/// One sequence of frames of `samples` at the analysis rate, each with the time at which it ends.
pub fn observe(samples: &[f32]) -> Vec<(Seconds, Observation)> {
    let mut extractor = FeatureExtractor::new();
    let mut frames = Vec::new();
    Input::new(ANALYSIS_RATE).push(samples, |now, turn, history| {
        if turn == 0 {
            frames.push((now, extractor.next(history)));
        }
    });
    frames
}

#[derive(Clone)]
struct Input {
    rate: SampleRate,
    read: Samples,
    resampler: Resampler,
    history: Box<History>,
    /// The sequence that had the last step.
    turn: usize,
}

impl Input {
    fn new(rate: SampleRate) -> Self {
        Self {
            rate,
            read: Samples(0),
            resampler: Resampler::new(rate),
            history: Box::new(History::new()),
            turn: 0,
        }
    }

    fn push(&mut self, samples: &[f32], mut step: impl FnMut(Seconds, usize, &History)) {
        for &sample in samples {
            self.read += Samples(1);
            self.resampler.push(if sample.abs() <= LOUDEST_SAMPLE { sample } else { 0.0 });
            while let Some(resampled) = self.resampler.pop() {
                if self.history.push(resampled) {
                    self.turn = 1 - self.turn;
                    step(self.rate.seconds(self.read), self.turn, &self.history);
                }
            }
        }
    }
}
