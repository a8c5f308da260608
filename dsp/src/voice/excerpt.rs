//! A few seconds of a take as the network sees them, and the voice that it finds there.

use rayon::prelude::*;

use super::evidence::{HARMONIC_GROUPS, VoiceEvidence};
use super::features::{self, Frame};
use super::network::{ACCOMPANIED, VOICE};
use super::salience::{self, Candidate};
use super::spectrum::{Spectrum, SpectrumAnalyzer, nearest_bin};
use crate::inference::graph::{Graph, GraphBuffers, max_pool};
use crate::inference::{GraphNet, sigmoid};
use crate::pauses::pauses;
use crate::pitch::{HOP, MAX_CANDIDATES, Power, Timbre, TopCandidates, Viterbi};
use crate::{FRAME_PERIOD, Pitch, Seconds};

/// The pitch curve's frames for each of an excerpt's.
pub(super) const STRIDE: usize = 2;

/// The time between an excerpt's frames.
pub const VOICE_FRAME_PERIOD: Seconds = Seconds(STRIDE as f64 * FRAME_PERIOD.0);

/// Frames that a thread takes at a time: enough to outweigh planning an FFT.
const FRAMES_PER_TASK: usize = 80;

/// The loud level is that which one frame in this many exceeds.
const LOUD_ONE_IN: usize = 20;

/// In semitones: candidates this near to each other share their probability.
const SAME_PITCH: f32 = 0.5;

/// An instrument's candidates are mostly far below this.
const LEAST_RIVAL_LOGIT: f32 = -1.5;

/// The candidates of some successive frames, and their features.
pub struct Excerpt {
    /// The network's input.
    pub graph: Graph,
    /// Each candidate's pitch.
    pub pitches: Vec<Pitch>,
    harmonics: Vec<[Power; 3]>,
    pub(super) loud_dbfs: f32,
}

/// One frame of an excerpt, as the network heard it.
#[derive(Clone, Copy)]
pub(super) struct VoiceFrame {
    pub(super) pitch: Option<Pitch>,
    pub(super) evidence: VoiceEvidence,
    /// Whether another note could be taken for a voice too, were it alone.
    pub(super) has_rival: bool,
    /// The probability of a backing, a long reverberation or echoes.
    pub(super) accompanied: f32,
}

impl Excerpt {
    /// `mid` and `side` start with the first frame's window. `pyin` and `timbres` have each frame of the pitch curve.
    /// `frames` is only a buffer.
    pub(super) fn new(
        [mid, side]: [&[f32]; 2],
        pyin: &[TopCandidates],
        timbres: &[Timbre],
        least_loud_dbfs: f32,
        frames: &mut Vec<Frame>,
    ) -> Self {
        let frame = |analyzer: &mut SpectrumAnalyzer, index: usize| {
            let [mid, side] = [mid, side].map(|samples| samples.get(index * HOP..).unwrap_or_default());
            let spectrum = analyzer.measure(mid, side);
            let candidates = salience::candidates(&spectrum, &analyzer.whitened, pyin[index].likeliest());
            Frame { spectrum, candidates, pyin: pyin[index], aperiodicity: timbres[index].aperiodicity }
        };
        let indices = (0..pyin.len()).into_par_iter().step_by(STRIDE).with_min_len(FRAMES_PER_TASK);
        indices.map_init(SpectrumAnalyzer::new, frame).collect_into_vec(frames);

        let mut powers: Vec<Power> = frames.iter().map(|frame| Power::new(frame.spectrum.power)).collect();
        let (_, loud, _) = powers.select_nth_unstable_by(frames.len() / LOUD_ONE_IN, |a, b| b.cmp(a));
        let loud_dbfs = loud.decibels().max(least_loud_dbfs);
        let pauses = Vec::from_iter(pauses(timbres).into_iter().step_by(STRIDE));
        let harmonics = |frame: &Frame| frame.candidates.map(|it| harmonic_powers(&frame.spectrum, &it));
        Self {
            graph: features::graph(frames, &pauses, loud_dbfs),
            pitches: frames.iter().flat_map(|frame| frame.candidates.map(|it| it.pitch)).collect(),
            harmonics: frames.iter().flat_map(harmonics).collect(),
            loud_dbfs,
        }
    }

    pub(super) fn find_voice(&self, network: &GraphNet, buffers: &mut GraphBuffers) -> Vec<VoiceFrame> {
        let states = network.forward(&self.graph, buffers);
        let logits: Vec<f32> = states.iter().map(|state| network.logit(VOICE, state)).collect();
        let logits: &[[f32; MAX_CANDIDATES]] = logits.as_chunks().0;
        let probabilities: Vec<_> = logits.iter().map(softmax).collect();
        let pitches: &[[Pitch; MAX_CANDIDATES]] = self.pitches.as_chunks().0;

        let mut viterbi = Viterbi::new();
        for (pitches, probabilities) in pitches.iter().zip(&probabilities) {
            viterbi.push(pitches.iter().copied().zip(probabilities.iter().copied()));
        }
        viterbi.update_path();

        let pooled = max_pool(states, MAX_CANDIDATES);
        let frame = |(index, &pitch): (usize, &Option<Pitch>)| {
            let candidates = || pitches[index].iter().zip(probabilities[index]);
            let chosen = pitches[index].iter().position(|&it| Some(it) == pitch);
            let probability = match pitch {
                Some(pitch) => {
                    candidates().filter(|it| (it.0.0 - pitch.0).abs() < SAME_PITCH).map(|it| it.1).sum()
                }
                None => probabilities[index].into_iter().fold(0.0, f32::max),
            };
            let harmonics = chosen.map(|rank| self.harmonics[index * MAX_CANDIDATES + rank]);
            VoiceFrame {
                pitch,
                has_rival: pitch.is_some_and(|pitch| has_rival(pitch, &pitches[index], &logits[index])),
                accompanied: sigmoid(network.logit(ACCOMPANIED, &pooled[index])),
                evidence: VoiceEvidence {
                    logit: logit(probability),
                    harmonics: harmonics.unwrap_or(VoiceEvidence::NONE.harmonics),
                },
            }
        };
        viterbi.path().iter().enumerate().map(frame).collect()
    }
}

fn has_rival(voice: Pitch, pitches: &[Pitch], logits: &[f32]) -> bool {
    // The voice's own octaves are no other note.
    let is_other_note = |pitch: &Pitch| (1.0..11.0).contains(&(pitch.0 - voice.0).rem_euclid(12.0));
    pitches.iter().zip(logits).any(|(pitch, &logit)| logit > LEAST_RIVAL_LOGIT && is_other_note(pitch))
}

fn harmonic_powers(spectrum: &Spectrum, candidate: &Candidate) -> [Power; 3] {
    let power = |index: usize| {
        let level_db = spectrum.level_db.get(nearest_bin((index + 1) as f32 * candidate.fundamental))?;
        Some(Power::from_decibels(*level_db).mean_square())
    };
    HARMONIC_GROUPS.map(|group| Power::new(group.filter_map(power).sum()))
}

/// The rest of the probability is that of no voice, whose logit is 0.
fn softmax(logits: &[f32; MAX_CANDIDATES]) -> [f32; MAX_CANDIDATES] {
    let highest = logits.iter().copied().fold(0.0, f32::max);
    let odds = logits.map(|logit| (logit - highest).exp());
    let total = (-highest).exp() + odds.iter().sum::<f32>();
    odds.map(|odds| odds / total)
}

fn logit(probability: f32) -> f32 {
    // Keeps it within about ±6.
    const MARGIN: f32 = 0.002;
    ((probability + MARGIN) / (1.0 - probability + MARGIN)).ln()
}
