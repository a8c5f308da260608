//! A singer whose keynote wanders, as a hidden Markov model.
//!
//! The state at each note is where the singer holds the keynote to be, anywhere in the octave, and the
//! degree that they aim at. So one pass weighs all twelve keys, every offset from A440 and every drift.

use humroll_dsp::SungNote;

use super::keys::CHROMATIC;

/// The places of the keynote, in each semitone and in the octave.
const FINENESS: usize = 10;
pub(super) const PLACES: usize = 12 * FINENESS;

/// How often a tune moves by each number of semitones, in one direction. Larger leaps are rarer than any.
const STEP_USE: [f32; 13] =
    [0.2, 0.09, 0.17, 0.06, 0.035, 0.035, 0.004, 0.015, 0.005, 0.006, 0.003, 0.002, 0.008];
const LEAP_USE: f32 = 0.001;

/// A line with no key moves mostly by semitones.
const CHROMATIC_SEMITONE_USE: f32 = 0.4;

/// A leap is drawn to the degrees that the key uses most, while a step passes through any. This is the least
/// share of its usual weight that a leap to a rare degree keeps.
const LEAST_LANDING: f32 = 0.3;

/// A tune dwells on the degrees that it uses most, and hurries through the others. A degree's use is raised by
/// this power for each factor of e by which its note outlasts the one before.
const DWELLING: f32 = 0.8;

/// A semitone that is used less than this is an accidental, which may be of any length.
const ACCIDENTAL_USE: f32 = 0.02;

/// The most semitones between two notes of any scale.
const WIDEST_GAP: f32 = 3.0;

/// The chance at each note that the key changes.
const MODULATION: f32 = 2e-4;

/// Singers are compared on this many notes. One who falls this far behind, as a natural logarithm of
/// probability, is out.
const AUDITION: usize = 300;
const HOPELESS: f32 = 12.0;

/// How often a tune uses each semitone above its keynote.
pub(super) type Usage = [f32; 12];

/// How well someone sings. Both are standard deviations in semitones.
#[derive(Clone, Copy)]
pub(super) struct Skill {
    /// How far an ordinary note lands from its aim.
    pub(super) miss: f32,
    /// How far the keynote moves from one note to the next.
    pub(super) drift: f32,
}

/// A degree that a note may have aimed at, from one place of the keynote.
#[derive(Clone, Copy, Default)]
pub(super) struct Aim {
    /// Semitones above the keynote of MIDI's lowest octave.
    pub(super) degree: i16,
    /// The same, within the octave.
    class: u8,
    pub(super) probability: f32,
}

impl Aim {
    fn class(self) -> usize {
        self.class.into()
    }
}

/// For each place of the keynote, the nearest degrees below and above one note.
pub(super) type Aims = [[Aim; 2]; PLACES];

/// A weight for each place of the keynote and each of the twelve degrees.
type Weights = [[f32; 12]; PLACES];

/// Semitones from C up to the keynote at `place`.
pub(super) fn keynote(place: usize) -> f32 {
    place as f32 / FINENESS as f32
}

#[derive(Clone)]
pub(super) struct Singer {
    usage: Usage,
    skill: Skill,
    places: [f32; PLACES],
    /// From each semitone, the steps to the nearest that is used at or below it, and above it.
    neighbours: [[i16; 2]; 12],
    /// To each degree from each, what turns the use of the interval into the probability of the move.
    landings: [[f32; 12]; 12],
}

/// A singer, and how well they explain the notes that they have been shown.
struct Candidate {
    singer: Singer,
    log_probability: f32,
    /// Where they may be, on the way to the next note.
    past: Weights,
}

impl Candidate {
    fn new(singer: Singer, log_probability: f32) -> Self {
        let total: f32 = singer.places.iter().sum();
        Self {
            past: singer.places.map(|plausibility| [plausibility / total / 12.0; 12]),
            singer,
            log_probability,
        }
    }

    /// Takes in the note at `index`, and returns its aims, given the notes up to it.
    fn hear(&mut self, notes: &[SungNote], index: usize) -> Aims {
        let moves = match index.checked_sub(1) {
            Some(before) => self.singer.moves(&notes[before], &notes[index]),
            None => self.singer.usage.map(|share| [share; 12]),
        };
        let mut aims = self.singer.fits(&notes[index]);
        for (aims, past) in aims.iter_mut().zip(&self.past) {
            for aim in aims {
                aim.probability *= dot(past, &moves[aim.class()]);
            }
        }
        self.log_probability += normalise(&mut aims).ln();
        self.past = self.singer.wander(&aims.map(|aims| {
            let mut by_class = [0.0; 12];
            aims.iter().for_each(|aim| by_class[aim.class()] += aim.probability);
            by_class
        }));
        aims
    }
}

impl Singer {
    /// `places` says how plausible each is at the start. The keynote never goes where that is 0.
    pub(super) fn new(usage: Usage, skill: Skill, places: [f32; PLACES]) -> Self {
        let usage_at = |from: usize, step: i16| usage[(from + (step + 12) as usize) % 12];
        let neighbours = std::array::from_fn(|from| {
            let (gap, is_used) = (WIDEST_GAP as i16, |&step: &i16| usage_at(from, step) > 0.0);
            [(-gap..=0).rfind(is_used).unwrap_or(0), (1..=gap).find(is_used).unwrap_or(1)]
        });
        let pull = |from: usize, to: usize| {
            let is_leap = (3..=9).contains(&from.abs_diff(to));
            usage[to] * if is_leap { (usage[to] / dot(&usage, &usage)).max(LEAST_LANDING) } else { 1.0 }
        };
        let all_moves: [f32; 12] = std::array::from_fn(|from| {
            (-12..=12)
                .map(|step| step_use(&usage, step) * pull(from, (from + (step + 12) as usize) % 12))
                .sum()
        });
        let landings = std::array::from_fn(|to| std::array::from_fn(|from| pull(from, to) / all_moves[from]));
        Self { usage, skill, places, neighbours, landings }
    }

    /// Of `singers`, each with the logarithm of how common they are, the one who would sing `notes`.
    pub(super) fn likeliest(singers: impl Iterator<Item = (Self, f32)>, notes: &[SungNote]) -> Self {
        let mut candidates: Vec<_> = singers.map(|(singer, prior)| Candidate::new(singer, prior)).collect();
        for index in 0..notes.len().min(AUDITION) {
            candidates.iter_mut().for_each(|candidate| _ = candidate.hear(notes, index));
            let best = candidates.iter().map(|it| it.log_probability).fold(f32::MIN, f32::max);
            candidates.retain(|it| it.log_probability >= best - HOPELESS);
        }
        let best = candidates.into_iter().max_by(|a, b| a.log_probability.total_cmp(&b.log_probability));
        best.expect("the best candidate is always kept").singer
    }

    /// The probability of each aim of each note, given all of the notes.
    pub(super) fn aims(&self, notes: &[SungNote]) -> Vec<Aims> {
        let mut forward = Candidate::new(self.clone(), 0.0);
        let mut all: Vec<Aims> = (0..notes.len()).map(|index| forward.hear(notes, index)).collect();

        let mut future: Weights = [[1.0; 12]; PLACES];
        for (index, aims) in all.iter_mut().enumerate().rev() {
            let mut explained = self.fits(&notes[index]);
            for ((aims, explained), future) in aims.iter_mut().zip(&mut explained).zip(&future) {
                for aim in aims.iter_mut().chain(explained) {
                    aim.probability *= future[aim.class()];
                }
            }
            normalise(aims);
            normalise(&mut explained);
            let Some(before) = index.checked_sub(1) else { break };
            let moves = self.moves(&notes[before], &notes[index]);
            let reach = |from: usize, aim: Aim| aim.probability * moves[aim.class()][from];
            future = self
                .wander(&explained.map(|[a, b]| std::array::from_fn(|from| reach(from, a) + reach(from, b))));
        }
        all
    }

    /// The density of the note's pitch under each aim.
    fn fits(&self, note: &SungNote) -> Aims {
        // Short and doubtful notes land further off.
        let length = ((note.offset - note.onset).0 as f32).clamp(0.06, 0.8);
        let spread = self.skill.miss * (0.25 / length).powf(0.3) * (0.8 / note.confidence.max(0.3)).sqrt();
        // Student's t with 9 degrees of freedom, so that one wild note decides nothing.
        let density = |miss: f32| (1.0 + (miss / spread).powi(2) / 9.0).powi(-5) / spread;
        let mut aims = [[Aim::default(); 2]; PLACES];
        // Places a whole semitone apart see the note equally far above some degree.
        for fraction in 0..FINENESS {
            let height = note.pitch.0.clamp(0.0, 127.0) - keynote(fraction);
            let (floor, above_floor) = (height.floor() as i16, height - height.floor());
            let densities: [f32; 8] =
                std::array::from_fn(|step| density(above_floor + WIDEST_GAP - step as f32));
            for (root, place) in (0..).zip((fraction..PLACES).step_by(FINENESS)) {
                let allowed = f32::from(self.places[place] > 0.0);
                let aim = |step: i16| Aim {
                    degree: floor - root + step,
                    class: (floor + 24 - root + step) as u8 % 12,
                    probability: allowed * densities[(step + WIDEST_GAP as i16) as usize],
                };
                let [down, up] = self.neighbours[(floor + 24 - root) as usize % 12];
                aims[place] = [aim(down), aim(up)];
            }
        }
        aims
    }

    /// The probability of reaching each degree from each, by an interval near the one that was sung.
    fn moves(&self, before: &SungNote, note: &SungNote) -> [[f32; 12]; 12] {
        let sung = (note.pitch.0 - before.pitch.0).round() as i32;
        let by_rise: [f32; 12] = std::array::from_fn(|rise| {
            step_use(&self.usage, sung + (rise as i32 - sung + 6).rem_euclid(12) - 6)
        });
        let dwelling = self.dwelling(before, note);
        std::array::from_fn(|to| {
            std::array::from_fn(|from| {
                by_rise[(to + 12 - from) % 12] * self.landings[to][from] * dwelling[to]
            })
        })
    }

    /// How much likelier each degree becomes, for the length of `note` beside the one before.
    fn dwelling(&self, before: &SungNote, note: &SungNote) -> [f32; 12] {
        let length = |note: &SungNote| ((note.offset - note.onset).0 as f32).clamp(0.1, 1.0);
        let power = DWELLING * (length(note) / length(before)).ln();
        let raised = self.usage.map(|share| share.max(ACCIDENTAL_USE).powf(power));
        let mean = dot(&self.usage, &raised);
        std::array::from_fn(|to| if self.usage[to] < ACCIDENTAL_USE { 1.0 } else { raised[to] / mean })
    }

    /// Lets the keynote drift, or jump to another key at the same offset. This is its own transpose.
    fn wander(&self, weights: &Weights) -> Weights {
        // A Laplace distribution, cut off at two places.
        let variance = (self.skill.drift * FINENESS as f32).powi(2);
        let ratio = variance / (2.0 + variance);
        let staying = 1.0 / (1.0 + 2.0 * (ratio + ratio * ratio));
        let jumped: [f32; FINENESS] = std::array::from_fn(|fraction| {
            let in_all_keys: f32 =
                weights[fraction..].iter().step_by(FINENESS).map(|it| dot(it, &[1.0; 12])).sum();
            MODULATION * in_all_keys / 144.0 + 1e-12
        });
        std::array::from_fn(|place| {
            let at = |step: usize| &weights[(place + PLACES - 2 + step) % PLACES];
            let (a, b, c, d, e, jumped) = (at(0), at(1), at(2), at(3), at(4), jumped[place % FINENESS]);
            std::array::from_fn(|n| staying * (c[n] + ratio * (b[n] + d[n] + ratio * (a[n] + e[n]))) + jumped)
        })
    }
}

/// Summed in four lanes, so that it vectorises.
fn dot(a: &[f32; 12], b: &[f32; 12]) -> f32 {
    let lanes: [f32; 4] = std::array::from_fn(|n| a[n] * b[n] + a[n + 4] * b[n + 4] + a[n + 8] * b[n + 8]);
    (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
}

fn step_use(usage: &Usage, semitones: i32) -> f32 {
    match semitones.unsigned_abs() as usize {
        1 if *usage == CHROMATIC => CHROMATIC_SEMITONE_USE,
        size => STEP_USE.get(size).copied().unwrap_or(LEAP_USE),
    }
}

/// Makes the probabilities sum to 1, and returns what they did sum to.
fn normalise(aims: &mut Aims) -> f32 {
    let total: f32 = aims.iter().map(|[below, above]| below.probability + above.probability).sum();
    let scale = total.recip();
    aims.as_flattened_mut().iter_mut().for_each(|aim| aim.probability *= scale);
    total
}
