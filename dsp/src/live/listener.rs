//! From samples at any rate to the network's prediction every 5 ms.

use super::features::{FeatureExtractor, Observation};
use super::history::History;
use super::network::{self, Prediction};
use super::resampler::Resampler;
use crate::inference::{CausalNet, ConvNet};
use crate::{ANALYSIS_RATE, SampleRate, Samples, Seconds};

/// The network's frames are 10 ms apart. So many sequences of them take turns, which shortens the wait for the next.
const SEQUENCES: usize = 2;

/// Gives a prediction for each step of the input.
#[derive(Clone)]
pub struct Listener {
    input: Input,
    network: network::Running,
    extractors: Box<[FeatureExtractor; SEQUENCES]>,
}

impl Listener {
    /// For one channel at `rate`.
    pub fn new(rate: SampleRate, network: &ConvNet) -> Self {
        let extractors = Box::new(std::array::repeat(FeatureExtractor::new()));
        Self { input: Input::new(rate), network: CausalNet::new(network, SEQUENCES), extractors }
    }

    /// Tells `sink` each prediction, and how much of the input had been read by then.
    pub fn push(&mut self, samples: &[f32], sink: &mut dyn FnMut(Seconds, &Prediction)) {
        self.input.push(samples, |now, turn, history| {
            let observation = self.extractors[turn].next(history);
            sink(now, &Prediction::new(&mut self.network, &observation));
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
        let before = self.read;
        self.read += Samples(samples.len() as u64);
        self.resampler.push(samples, |read, resampled| {
            if self.history.push(resampled) {
                self.turn = (self.turn + 1) % SEQUENCES;
                step(self.rate.seconds(before + read), self.turn, &self.history);
            }
        });
    }
}
