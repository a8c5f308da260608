//! Finds the hits of a take, a passage at a time.

use std::sync::Arc;

use super::candidates::Candidate;
use super::hit::Hit;
use super::metronome::{self, CLICK_BAND_HZ, Shape};
use super::networks::{BUILT_IN, DrumNetworks};
use super::passage::Passage;
use super::spectrogram::{FRAMES_PER_SECOND, Spectrogram, SpectrogramBuilder, decibels};
use super::velocity;
use crate::{SampleRate, Samples, Seconds};

/// The frames whose hits are decided at once, and those that are read beyond them on either side.
const PASSAGE: usize = 90 * FRAMES_PER_SECOND;
const MARGIN: usize = 2 * FRAMES_PER_SECOND;
/// The most samples that are taken in at once.
const BATCH: usize = 1 << 13;

/// Below even odds, since a quiet hat is much like a click in the room, and is more missed.
const LEAST_PROBABILITY: f32 = 0.4;
/// Of two candidates that are nearer than this, only the likelier is a hit. It is a sixteenth at 273 BPM.
const SHORTEST_GAP: Seconds = Seconds(0.055);

/// Finds the hits in beatbox or in a drum loop.
///
/// It keeps no samples, and the levels of a minute and a half at most. The result does not depend on how the samples
/// are divided into blocks.
pub struct HitDetector {
    networks: Arc<DrumNetworks>,
    builder: SpectrogramBuilder,
    rate: SampleRate,
    length: Samples,
    /// The take's frame at which the builder's start.
    first_frame: usize,
    /// With no velocities yet.
    hits: Vec<(Hit, Shape)>,
}

impl HitDetector {
    /// A detector at the start of a take, which may have any rate.
    pub fn new(rate: SampleRate) -> Self {
        Self::with_networks(rate, Arc::clone(&BUILT_IN))
    }

    /// The same with other networks than the built-in ones, as for cross-validation.
    pub fn with_networks(rate: SampleRate, networks: Arc<DrumNetworks>) -> Self {
        let builder = SpectrogramBuilder::new(rate);
        Self { networks, builder, rate, length: Samples(0), first_frame: 0, hits: Vec::new() }
    }

    /// Takes the next samples. NaN and infinity count as silence.
    pub fn push(&mut self, mono: &[f32]) {
        for batch in mono.chunks(BATCH) {
            self.length += Samples(batch.len() as u64);
            self.builder.push(batch);
            while self.builder.result.frames.len() >= PASSAGE + MARGIN {
                let spectrogram = self.builder.result.split(PASSAGE + MARGIN, PASSAGE - MARGIN);
                self.add_hits(spectrogram, PASSAGE);
                self.first_frame += PASSAGE - MARGIN;
            }
        }
    }

    /// Ends the take, and gives its hits in order of time.
    pub fn finish(mut self) -> Vec<Hit> {
        let spectrogram = std::mem::take(&mut self.builder.result);
        self.add_hits(spectrogram, PASSAGE + MARGIN);
        let duration = self.rate.seconds(self.length);
        self.hits.retain(|(hit, _)| hit.onset < duration);
        self.hits.iter_mut().for_each(|(hit, _)| hit.offset = hit.offset.min(duration));
        let clicks = metronome::clicks_among(&Vec::from_iter(self.hits.iter().map(|&(_, shape)| shape)));
        let played = self.hits.into_iter().zip(clicks).filter(|&(_, is_click)| !is_click);
        velocity::with_velocities(played.map(|((hit, shape), _)| (hit, shape.peak)).collect())
    }

    /// Adds those that start before the frame `end` of the `spectrogram`, and after the last passage's.
    fn add_hits(&mut self, spectrogram: Spectrogram, end: usize) {
        let passage = Passage::new(spectrogram);
        let chosen = self.choose(&passage);
        let next = |index: usize| chosen.get(index + 1).map(|(next, _)| next);
        let features =
            chosen.iter().enumerate().map(|(index, (hit, _))| passage.timbre_features(hit, next(index)));
        let extents: Vec<(f32, Seconds)> = chosen
            .iter()
            .enumerate()
            .map(|(index, (hit, _))| passage.peak_and_length(hit, next(index)))
            .collect();
        let levels = extents.iter().map(|&(peak, _)| decibels(peak));
        let timbres = self.networks.timbres(&features.collect::<Vec<_>>(), levels);

        let start = time_of(self.first_frame);
        let own = if self.first_frame == 0 { Seconds(0.0) } else { time_of(MARGIN) }..time_of(end);
        for (index, ((candidate, confidence), timbre)) in chosen.iter().zip(timbres).enumerate() {
            let onset = start + candidate.time();
            let is_apart = self.hits.last().is_none_or(|(last, _)| onset - last.onset >= SHORTEST_GAP);
            if own.contains(&candidate.time()) && is_apart {
                let (peak, length) = extents[index];
                let hit =
                    Hit { onset, offset: onset + length, velocity: 0.0, confidence: *confidence, timbre };
                let in_band = passage.share_in(CLICK_BAND_HZ, candidate);
                let tail = passage.tail(candidate) / peak;
                self.hits.push((hit, Shape { onset, peak, in_band, tail }));
            }
        }
    }

    /// The candidates that are hits, each with its probability.
    fn choose(&self, passage: &Passage) -> Vec<(Candidate, f32)> {
        let features: Vec<_> =
            (0..passage.candidates.len()).map(|index| passage.onset_features(index)).collect();
        let judged = passage.candidates.iter().copied().zip(self.networks.probabilities(&features));
        let mut chosen: Vec<(Candidate, f32)> = judged.filter(|it| it.1 >= LEAST_PROBABILITY).collect();
        chosen.dedup_by(|later, earlier| {
            let is_same_hit = later.0.time() - earlier.0.time() < SHORTEST_GAP;
            if is_same_hit && later.1 > earlier.1 {
                *earlier = *later;
            }
            is_same_hit
        });
        chosen
    }
}

fn time_of(frame: usize) -> Seconds {
    Seconds(frame as f64 / FRAMES_PER_SECOND as f64)
}
