//! A key whose tonic drifts, as a hidden Markov model.
//!
//! The state at each note is the singer's tonic, anywhere in the octave, and the scale degree that they
//! mean. So one pass weighs all twelve keys, every offset from A440 and every drift.

use humroll_dsp::SungNote;

use super::keys::{CHROMATIC, KeyProfile};

/// The tonic is one of these bins, 10 cents apart.
const BINS_PER_SEMITONE: usize = 10;
pub(super) const TONIC_BINS: usize = 12 * BINS_PER_SEMITONE;

/// How often a tune moves by each number of semitones, in one direction. Larger leaps are rarer than any.
const INTERVAL_PRIOR: [f32; 13] =
    [0.2, 0.09, 0.17, 0.06, 0.035, 0.035, 0.004, 0.015, 0.005, 0.006, 0.003, 0.002, 0.008];
const WIDE_LEAP_PRIOR: f32 = 0.001;

/// A line with no key moves mostly by semitones.
const CHROMATIC_SEMITONE_PRIOR: f32 = 0.4;

/// A leap is drawn to the degrees that the key uses most, while a step passes through any. This is the least
/// share of its usual weight that a leap to a rare degree keeps.
const LEAST_LEAP_WEIGHT: f32 = 0.3;

/// A tune dwells on the degrees that it uses most, and hurries through the others. A degree's use is raised by
/// this power for each factor of e by which its note outlasts the one before.
const DURATION_EXPONENT: f32 = 0.8;

/// A semitone that is used less than this is an accidental, which may be of any length.
const ACCIDENTAL_USE: f32 = 0.02;

/// The most semitones between two notes of any scale.
const WIDEST_GAP: f32 = 3.0;

/// The chance at each note that the key changes.
const MODULATION: f32 = 2e-4;

/// Hypotheses are compared on this many notes. One that falls this far behind, as a natural logarithm of
/// probability, is out.
const COMPARED_NOTES: usize = 300;
const BEAM_WIDTH: f32 = 12.0;

/// A note of this many seconds, and this confidence, has the singer's usual error. Shorter and less sure ones
/// land further off: the error goes as this power of the length, and as the inverse root of the confidence.
const USUAL_SECONDS: f32 = 0.25;
const USUAL_CONFIDENCE: f32 = 0.8;
const ERROR_EXPONENT: f32 = 0.3;

/// Beyond these, length and confidence change the error no further.
const SHORTEST_SECONDS: f32 = 0.06;
const LONGEST_SECONDS: f32 = 0.8;
const LEAST_CONFIDENCE: f32 = 0.3;

/// The error follows Student's t with so many degrees of freedom, so that one wild note decides nothing.
const DEGREES_OF_FREEDOM: i32 = 9;

/// How well someone sings. Both are standard deviations in semitones.
#[derive(Clone, Copy)]
pub(super) struct Accuracy {
    /// How far an ordinary note lands from the pitch that was meant.
    pub(super) error: f32,
    /// How far the tonic moves from one note to the next.
    pub(super) drift: f32,
}

/// A degree that a note may have meant, given one bin of the tonic.
#[derive(Clone, Copy, Default)]
pub(super) struct State {
    /// Semitones above the tonic of MIDI's lowest octave.
    pub(super) degree: i16,
    /// The same, within the octave.
    class: u8,
    pub(super) probability: f32,
}

impl State {
    fn class(self) -> usize {
        self.class.into()
    }
}

/// For each bin of the tonic, the nearest degrees below and above one note.
pub(super) type States = [[State; 2]; TONIC_BINS];

/// A weight for each bin of the tonic and each of the twelve degrees.
type StateWeights = [[f32; 12]; TONIC_BINS];

/// Semitones from C up to the tonic at `bin`.
pub(super) fn tonic(bin: usize) -> f32 {
    bin as f32 / BINS_PER_SEMITONE as f32
}

/// A kind of scale, and how accurately it is sung.
#[derive(Clone)]
pub(super) struct KeyHypothesis {
    profile: KeyProfile,
    accuracy: Accuracy,
    tonic_prior: [f32; TONIC_BINS],
    /// From each semitone, the steps to the nearest that is used at or below it, and above it, with their classes.
    neighbours: [[(i16, u8); 2]; 12],
    /// To each degree from each, what turns the use of the interval into the probability of the move.
    transition_scales: [[f32; 12]; 12],
}

/// The forward algorithm under one hypothesis, with the likelihood of the notes so far.
struct ForwardPass {
    hypothesis: KeyHypothesis,
    log_probability: f32,
    /// The probability of each state, on the way to the next note.
    forward: StateWeights,
}

impl ForwardPass {
    fn new(hypothesis: KeyHypothesis, log_probability: f32) -> Self {
        let total: f32 = hypothesis.tonic_prior.iter().sum();
        Self {
            forward: hypothesis.tonic_prior.map(|plausibility| [plausibility / total / 12.0; 12]),
            hypothesis,
            log_probability,
        }
    }

    /// Takes in the note at `index`, and returns its states, given the notes up to it.
    fn step(&mut self, notes: &[SungNote], index: usize) -> States {
        let transitions = match index.checked_sub(1) {
            Some(before) => self.hypothesis.transitions(&notes[before], &notes[index]),
            None => self.hypothesis.profile.map(|share| [share; 12]),
        };
        let mut states = self.hypothesis.emissions(&notes[index]);
        for (states, forward) in states.iter_mut().zip(&self.forward) {
            for state in states {
                state.probability *= dot(forward, &transitions[state.class()]);
            }
        }
        self.log_probability += normalise(&mut states).ln();
        self.forward = self.hypothesis.drift_tonic(&states.map(|states| {
            let mut by_class = [0.0; 12];
            states.iter().for_each(|state| by_class[state.class()] += state.probability);
            by_class
        }));
        states
    }
}

impl KeyHypothesis {
    /// `tonic_prior` says how plausible each bin is at the start. The tonic never goes where that is 0.
    pub(super) fn new(profile: KeyProfile, accuracy: Accuracy, tonic_prior: [f32; TONIC_BINS]) -> Self {
        let profile_at = |from: usize, step: i16| profile[(from + (step + 12) as usize) % 12];
        let neighbours = std::array::from_fn(|from| {
            let gap = WIDEST_GAP as i16;
            let is_used = |&step: &i16| profile_at(from, step) > 0.0;
            let steps = [(-gap..=0).rfind(is_used).unwrap_or(0), (1..=gap).find(is_used).unwrap_or(1)];
            steps.map(|step| (step, (from as i16 + step).rem_euclid(12) as u8))
        });
        let pull = |from: usize, to: usize| {
            let is_leap = (3..=9).contains(&from.abs_diff(to));
            profile[to]
                * if is_leap { (profile[to] / dot(&profile, &profile)).max(LEAST_LEAP_WEIGHT) } else { 1.0 }
        };
        let totals: [f32; 12] = std::array::from_fn(|from| {
            (-12..=12)
                .map(|step| interval_prior(&profile, step) * pull(from, (from + (step + 12) as usize) % 12))
                .sum()
        });
        let transition_scales =
            std::array::from_fn(|to| std::array::from_fn(|from| pull(from, to) / totals[from]));
        Self { profile, accuracy, tonic_prior, neighbours, transition_scales }
    }

    /// Of `hypotheses`, each with its log prior, the one that explains `notes` best.
    pub(super) fn likeliest(hypotheses: impl Iterator<Item = (Self, f32)>, notes: &[SungNote]) -> Self {
        let mut passes: Vec<_> =
            hypotheses.map(|(hypothesis, prior)| ForwardPass::new(hypothesis, prior)).collect();
        for index in 0..notes.len().min(COMPARED_NOTES) {
            passes.iter_mut().for_each(|pass| _ = pass.step(notes, index));
            let best = passes.iter().map(|it| it.log_probability).fold(f32::MIN, f32::max);
            passes.retain(|it| it.log_probability >= best - BEAM_WIDTH);
        }
        let best = passes.into_iter().max_by(|a, b| a.log_probability.total_cmp(&b.log_probability));
        best.expect("the best hypothesis is always kept").hypothesis
    }

    /// The probability of each state of each note, given all of the notes, by the forward-backward algorithm.
    pub(super) fn posteriors(&self, notes: &[SungNote]) -> Vec<States> {
        let mut pass = ForwardPass::new(self.clone(), 0.0);
        let mut all: Vec<States> = (0..notes.len()).map(|index| pass.step(notes, index)).collect();

        let mut backward: StateWeights = [[1.0; 12]; TONIC_BINS];
        for (index, states) in all.iter_mut().enumerate().rev() {
            let mut explained = self.emissions(&notes[index]);
            for ((states, explained), backward) in states.iter_mut().zip(&mut explained).zip(&backward) {
                for state in states.iter_mut().chain(explained) {
                    state.probability *= backward[state.class()];
                }
            }
            normalise(states);
            normalise(&mut explained);
            let Some(before) = index.checked_sub(1) else { break };
            let transitions = self.transitions(&notes[before], &notes[index]);
            let reach = |from: usize, state: State| state.probability * transitions[state.class()][from];
            backward = self.drift_tonic(
                &explained.map(|[a, b]| std::array::from_fn(|from| reach(from, a) + reach(from, b))),
            );
        }
        all
    }

    /// The density of the note's pitch under each state.
    fn emissions(&self, note: &SungNote) -> States {
        let length = ((note.offset - note.onset).0 as f32).clamp(SHORTEST_SECONDS, LONGEST_SECONDS);
        let for_length = (USUAL_SECONDS / length).powf(ERROR_EXPONENT);
        let for_confidence = (USUAL_CONFIDENCE / note.confidence.max(LEAST_CONFIDENCE)).sqrt();
        let spread = self.accuracy.error * for_length * for_confidence;
        let density = |error: f32| {
            (1.0 + (error / spread).powi(2) / DEGREES_OF_FREEDOM as f32).powi(-(DEGREES_OF_FREEDOM + 1) / 2)
                / spread
        };
        let mut states = [[State::default(); 2]; TONIC_BINS];
        // Bins a whole semitone apart see the note equally far above some degree.
        for fraction in 0..BINS_PER_SEMITONE {
            let height = note.pitch.0.clamp(0.0, 127.0) - tonic(fraction);
            let floor = height.floor() as i16;
            let above_floor = height - height.floor();
            let densities: [f32; 8] =
                std::array::from_fn(|step| density(above_floor + WIDEST_GAP - step as f32));
            let mut class = floor.rem_euclid(12) as usize;
            for (root, bin) in (0..).zip((fraction..TONIC_BINS).step_by(BINS_PER_SEMITONE)) {
                let allowed = f32::from(self.tonic_prior[bin] > 0.0);
                let state = |(step, class): (i16, u8)| State {
                    degree: floor - root + step,
                    class,
                    probability: allowed * densities[(step + WIDEST_GAP as i16) as usize],
                };
                let [down, up] = self.neighbours[class];
                states[bin] = [state(down), state(up)];
                class = class.checked_sub(1).unwrap_or(11);
            }
        }
        states
    }

    /// The probability of reaching each degree from each, by an interval near the one that was sung.
    fn transitions(&self, before: &SungNote, note: &SungNote) -> [[f32; 12]; 12] {
        let sung = (note.pitch.0 - before.pitch.0).round() as i32;
        let by_rise: [f32; 12] = std::array::from_fn(|rise| {
            interval_prior(&self.profile, sung + (rise as i32 - sung + 6).rem_euclid(12) - 6)
        });
        let duration_weights = self.duration_weights(before, note);
        std::array::from_fn(|to| {
            std::array::from_fn(|from| {
                by_rise[(to + 12 - from) % 12] * self.transition_scales[to][from] * duration_weights[to]
            })
        })
    }

    /// How much likelier each degree becomes, for the length of `note` beside the one before.
    fn duration_weights(&self, before: &SungNote, note: &SungNote) -> [f32; 12] {
        let length = |note: &SungNote| ((note.offset - note.onset).0 as f32).clamp(0.1, 1.0);
        let power = DURATION_EXPONENT * (length(note) / length(before)).ln();
        let raised = self.profile.map(|share| share.max(ACCIDENTAL_USE).powf(power));
        let mean = dot(&self.profile, &raised);
        std::array::from_fn(|to| if self.profile[to] < ACCIDENTAL_USE { 1.0 } else { raised[to] / mean })
    }

    /// Lets the tonic drift, or jump to another key at the same offset. This is its own transpose.
    fn drift_tonic(&self, weights: &StateWeights) -> StateWeights {
        // A Laplace distribution, cut off at two bins.
        let variance = (self.accuracy.drift * BINS_PER_SEMITONE as f32).powi(2);
        let ratio = variance / (2.0 + variance);
        let staying = 1.0 / (1.0 + 2.0 * (ratio + ratio * ratio));
        // A change of key leads to any of 12 tonics and 12 degrees. The small addition keeps every state possible.
        let jumped: [f32; BINS_PER_SEMITONE] = std::array::from_fn(|fraction| {
            let in_all_keys: f32 =
                weights[fraction..].iter().step_by(BINS_PER_SEMITONE).map(|it| dot(it, &[1.0; 12])).sum();
            MODULATION * in_all_keys / (12.0 * 12.0) + 1e-12
        });
        std::array::from_fn(|bin| {
            let at = |step: usize| &weights[(bin + TONIC_BINS - 2 + step) % TONIC_BINS];
            let [a, b, c, d, e] = [at(0), at(1), at(2), at(3), at(4)];
            let jumped = jumped[bin % BINS_PER_SEMITONE];
            std::array::from_fn(|n| staying * (c[n] + ratio * (b[n] + d[n] + ratio * (a[n] + e[n]))) + jumped)
        })
    }
}

/// Summed in four lanes, so that it vectorises.
fn dot(a: &[f32; 12], b: &[f32; 12]) -> f32 {
    let lanes: [f32; 4] = std::array::from_fn(|n| a[n] * b[n] + a[n + 4] * b[n + 4] + a[n + 8] * b[n + 8]);
    (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
}

fn interval_prior(profile: &KeyProfile, semitones: i32) -> f32 {
    match semitones.unsigned_abs() as usize {
        1 if *profile == CHROMATIC => CHROMATIC_SEMITONE_PRIOR,
        size => INTERVAL_PRIOR.get(size).copied().unwrap_or(WIDE_LEAP_PRIOR),
    }
}

/// Makes the probabilities sum to 1, and returns what they did sum to.
fn normalise(states: &mut States) -> f32 {
    let total: f32 = states.iter().map(|[below, above]| below.probability + above.probability).sum();
    let scale = total.recip();
    states.as_flattened_mut().iter_mut().for_each(|state| state.probability *= scale);
    total
}
