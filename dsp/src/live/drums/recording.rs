//! The candidates in a whole recording, as the trigger would measure them. Kits and training learn from these.

use super::features::{self, ATTACK_FEATURES, BODY_FEATURES, BODY_FRAMES, ONSET_FEATURES};
use super::spectrogram::{ATTACK_FRAMES, FrameIndex, Spectrogram, time_of};
use super::trigger::SHORTEST_GAP;
use crate::{SampleRate, Seconds};

/// A candidate stands for a hit that starts no further from it than this.
const TOLERANCE: Seconds = Seconds(0.02);

/// A moment at which the sound rises.
#[derive(Clone)]
pub struct Candidate {
    start: FrameIndex,
    flux: f32,
    /// Of its attack, in decibels.
    pub level: f32,
    /// What tells whether it is a hit.
    pub onset: [f32; ONSET_FEATURES],
    /// The spectrum of its first 20 ms.
    pub attack: [f32; ATTACK_FEATURES],
    /// The spectrum of its first 300 ms: up to each later candidate within them, and then whole.
    bodies: Vec<(FrameIndex, [f32; BODY_FEATURES])>,
}

impl Candidate {
    /// When it starts.
    pub fn time(&self) -> Seconds {
        time_of(self.start)
    }

    /// The spectrum of its first 300 ms, or of what comes before the `next` hit's onset.
    pub fn body(&self, next: Option<Seconds>) -> &[f32; BODY_FEATURES] {
        let next = next.filter(|&next| next - self.time() >= time_of(SHORTEST_GAP));
        let cut = |next: Seconds| self.bodies.iter().find(|(end, _)| time_of(*end) >= next - TOLERANCE);
        let (_, body) = next.and_then(cut).or(self.bodies.last()).expect("a finished recording has them");
        body
    }

    /// The index of the steepest of `candidates` that can be the hit at `onset`. They are in order of time.
    pub fn of_hit(candidates: &[Self], onset: Seconds) -> Option<usize> {
        let count_before = |time: Seconds| candidates.partition_point(|it| it.time() < time);
        let near = count_before(onset - TOLERANCE)..count_before(onset + TOLERANCE);
        near.max_by(|&a, &b| candidates[a].flux.total_cmp(&candidates[b].flux))
    }

    fn measure_body(&mut self, spectrogram: &Spectrogram, end: FrameIndex) {
        self.bodies.push((end, features::body(spectrogram, self.start, end)));
    }
}

/// Finds the candidates in a recording, a block at a time.
pub struct DrumRecording {
    spectrogram: Spectrogram,
    candidates: Vec<Candidate>,
    /// How many of those have their whole bodies.
    complete: usize,
}

impl DrumRecording {
    /// For a recording at `rate`.
    pub fn new(rate: SampleRate) -> Self {
        Self { spectrogram: Spectrogram::new(rate), candidates: Vec::new(), complete: 0 }
    }

    /// Takes in the next samples.
    pub fn push(&mut self, samples: &[f32]) {
        for &sample in samples {
            if self.spectrogram.push(sample) {
                self.follow_frame();
            }
        }
    }

    fn follow_frame(&mut self) {
        let spectrogram = &self.spectrogram;
        if let Some(start) = spectrogram.candidate() {
            for earlier in &mut self.candidates[self.complete..] {
                earlier.measure_body(spectrogram, start);
            }
            self.candidates.push(Candidate {
                start,
                flux: spectrogram.flux(start),
                level: features::level(spectrogram, start),
                onset: features::onset(spectrogram, start),
                attack: features::attack(spectrogram, start),
                bodies: Vec::new(),
            });
        }
        let has_ended = |it: &Candidate| it.start + BODY_FRAMES + ATTACK_FRAMES <= spectrogram.count();
        if self.candidates.get(self.complete).is_some_and(has_ended) {
            self.measure_next_body();
        }
    }

    fn measure_next_body(&mut self) {
        self.candidates[self.complete].measure_body(&self.spectrogram, self.spectrogram.count());
        self.complete += 1;
    }

    /// The candidates, in order of time.
    pub fn finish(mut self) -> Vec<Candidate> {
        while self.complete < self.candidates.len() {
            self.measure_next_body();
        }
        self.candidates
    }
}
