//! Fits the weights by which the drum engine deals a take's hits to the rows.
//!
//! This draws the takes, and `training/drum_rows.py` maximises the likelihood of their labelled rows.

use anyhow::{Result, ensure};
use humroll_dsp::training::DrumNetworks;
use humroll_dsp::training::rows::{Dealing, Term, Terms};
use humroll_dsp::{Drum, Hit, Timbre};
use rayon::prelude::*;
use safetensors::SafeTensors;

use super::drum_examples::{MeasuredHit, Session};
use super::pytorch::{Descent, Example, Field};
use crate::rng::SeededRng;

const CASES: u64 = 3000;
/// The share of the cases that are of synthesised drums, and the share of those that have a sound which is no drum.
const SYNTHETIC: f32 = 0.11;
const FOREIGN_SOUND: f32 = 0.6;
/// The shares of people's takes that have one drum alone, and that have lost one or two. The corpus's performers
/// were asked to use all four.
const ONE_DRUM: f32 = 0.02;
const FEWER_DRUMS: f32 = 0.05;
/// The share of people's takes that are taught, and the share of those in which only some rows are.
const TAUGHT: f32 = 0.55;
const PARTLY_TAUGHT: f32 = 0.15;
const FEW_EXAMPLES: usize = 5;
/// A take that was cut to fewer hits than this is no groove.
const FEWEST_HITS: usize = 16;

/// A performer has one set of habits, however many sounds, so those are sooner overfitted. The trainer's ridge
/// counts this many times for them.
const HABIT_RIDGE: f32 = 10.0;
const STEPS: usize = 800;
const BATCH: usize = 16;
const LEARNING_RATE: f32 = 0.1;

/// The most that a take with four rows has of each.
const SHIFTS: usize = 3;
const SLOTS: usize = 5;
const SETS: usize = 1 << 8;

/// Each hit, with its row if it belongs in one.
type Labelled = Vec<(Hit, Option<usize>)>;

/// A session, as some networks hear it. No take is empty.
pub(super) struct HeardSession {
    taught: Vec<Labelled>,
    played: Labelled,
}

impl HeardSession {
    pub(super) fn new(session: &Session, networks: &DrumNetworks) -> Option<Self> {
        let heard = |hits: &Vec<MeasuredHit>| {
            let features = Vec::from_iter(hits.iter().map(|hit| hit.features));
            let timbres = networks.timbres(&features, hits.iter().map(|hit| hit.level_db));
            let labelled = |(&MeasuredHit { onset, drum, .. }, timbre): (&MeasuredHit, Timbre)| {
                (Hit { onset, offset: onset, velocity: 1.0, confidence: 1.0, timbre }, Some(drum as usize))
            };
            (!hits.is_empty()).then(|| hits.iter().zip(timbres).map(labelled).collect())
        };
        let taught = session.taught.iter().map(heard).collect::<Option<_>>()?;
        Some(Self {
            taught,
            played: heard(session.played.first().filter(|hits| hits.len() >= FEWEST_HITS)?)?,
        })
    }
}

/// The [`Dealing::judged_choices`] of a take, and of what was taught for it.
struct Case(Vec<Vec<Vec<(Terms, f32)>>>);

impl Case {
    fn new(take: Labelled, rows: &[Option<Drum>], taught: &[(Timbre, usize)]) -> Option<Self> {
        let (hits, labels): (Vec<Hit>, Vec<_>) = take.into_iter().unzip();
        (!hits.is_empty()).then(|| Self(Dealing::new(&hits, rows, taught).judged_choices(&labels)))
    }

    fn of_person(session: &HeardSession, rng: &mut SeededRng) -> Option<Self> {
        let mut take = session.played.clone();
        let mut count = *rng.pick(&[FEW_EXAMPLES, usize::MAX]);
        if rng.chance(ONE_DRUM) {
            count = FEW_EXAMPLES;
            take = rng.pick(&session.taught).iter().skip(count).cloned().collect();
        } else if rng.chance(FEWER_DRUMS) {
            leave_out_drums(&mut take, rng);
        }

        let mut rows = Drum::ALL.map(Some);
        let mut is_taught = [rng.chance(TAUGHT); Drum::ALL.len()];
        if is_taught[0] && rng.chance(PARTLY_TAUGHT) {
            is_taught = is_taught.map(|_| rng.chance(0.5));
            // One of the taught sounds may stand for a row of the producer's own.
            let own = *rng.pick(&Drum::ALL) as usize;
            rows[own].take_if(|_| is_taught[own]);
        }
        let takes = session.taught.iter().enumerate().filter(|&(row, _)| is_taught[row]);
        let examples = takes
            .flat_map(|(row, hits)| hits.iter().take(count).map(move |(hit, _)| (hit.timbre.clone(), row)));
        Self::new(take, &rows, &Vec::from_iter(examples))
    }

    /// Untaught. A drum may give way to a sound of one of the `people`, which must not unsettle the others.
    fn of_kit(session: &HeardSession, people: &[HeardSession], rng: &mut SeededRng) -> Option<Self> {
        let mut take = session.played.clone();
        if rng.chance(FOREIGN_SOUND) {
            let person = rng.pick(people);
            let (foreign, _) = rng.pick(&person.played);
            let row = *rng.pick(&[Drum::Snare, Drum::OpenHat, Drum::OpenHat]) as usize;
            for (hit, label) in take.iter_mut().filter(|(_, label)| *label == Some(row)) {
                hit.timbre = foreign.timbre.clone();
                *label = None;
            }
        } else if rng.chance(0.5) {
            leave_out_drums(&mut take, rng);
        }
        Self::new(take, &Drum::ALL.map(Some), &[])
    }

    fn mean_square(&self, feature: &Feature) -> f32 {
        let choices = || self.0.iter().flatten().flatten();
        choices().map(|(terms, _)| feature.of(terms).powi(2)).sum::<f32>() / choices().count() as f32
    }

    /// All examples need one shape. Shifts and sets that the take lacks repeat those that it has, which multiplies the
    /// odds of every deal alike. A slot that it lacks can hold only the empty set.
    fn example(&self, features: &[Feature]) -> Example {
        let mut choices = vec![(Terms::default(), 0.0); SHIFTS * SLOTS * SETS];
        for (padded, slots) in choices.chunks_mut(SLOTS * SETS).zip(self.0.iter().cycle()) {
            for (padded, sets) in padded.chunks_mut(SETS).zip(slots) {
                padded.chunks_mut(sets.len()).for_each(|part| part.copy_from_slice(sets));
            }
        }
        let values = choices.iter().flat_map(|(terms, _)| features.iter().map(|feature| feature.of(terms)));
        vec![
            Field::reals("features", &[SHIFTS, SLOTS, SETS, features.len()], values),
            Field::reals("placed", &[SHIFTS, SLOTS, SETS], choices.iter().map(|&(_, placed)| placed)),
            Field::reals("possible", &[1, SLOTS, SETS], self.possible().map(f32::from)),
        ]
    }

    fn possible(&self) -> impl Iterator<Item = bool> {
        let slots = self.0[0].len();
        (0..SLOTS).flat_map(move |slot| (0..SETS).map(move |set| slot < slots || set == 0))
    }
}

fn leave_out_drums(take: &mut Labelled, rng: &mut SeededRng) {
    let gone = [Drum::OpenHat, *rng.pick(&Drum::ALL)].map(|drum| Some(drum as usize));
    take.retain(|(_, label)| !gone.contains(label));
}

/// From the sessions of `people`, and those of synthesised `kits`.
pub(super) fn fit(people: &[HeardSession], kits: &[HeardSession]) -> Result<Terms> {
    let case = |seed: u64| {
        let rng = &mut SeededRng::new(seed);
        if rng.chance(SYNTHETIC) {
            Case::of_kit(rng.pick(kits), people, rng)
        } else {
            Case::of_person(rng.pick(people), rng)
        }
    };
    let cases: Vec<Case> = (0..CASES).into_par_iter().filter_map(case).collect();
    let features = Feature::all(people, &cases);
    let descent = Descent {
        network: "drum-rows",
        sources: vec![(BATCH, cases.into_par_iter().map(|case| case.example(&features)).collect())],
        start: None,
        only: &[],
        steps: STEPS,
        learning_rate: LEARNING_RATE,
    };
    let file = descent.run()?;
    let fitted = SafeTensors::deserialize(&file)?.tensor("weight")?;
    let mut weights = Terms::default();
    for (Feature(parts), &bytes) in features.iter().zip(fitted.data().as_chunks().0) {
        parts.iter().for_each(|&(term, factor)| weights[term] = factor * f32::from_le_bytes(bytes));
    }
    ensure!(weights.0.iter().all(|it| it.is_finite()), "the rows' weights diverged: {weights:?}");
    Ok(weights)
}

/// What the trainer has one weight for: a sum of terms, each with a factor.
struct Feature(Vec<(Term, f32)>);

impl Feature {
    const SHARES: [Term; 3] = [Term::SnareShare, Term::ClosedHatShare, Term::OpenHatShare];

    /// Each term is in one of them.
    fn all(people: &[HeardSession], cases: &[Case]) -> Vec<Self> {
        let alone = Term::ALL.into_iter().filter(|term| !Self::SHARES.contains(term));
        let features = alone.map(|term| Self(vec![(term, 1.0)])).chain([Self::usual_shares(people)]);
        features.map(|feature| feature.scaled(cases)).collect()
    }

    /// The log of each drum's usual share of a groove, less the kick's.
    ///
    /// The weights of the shares are held in these proportions. Left free, they learn the few performers' habits.
    fn usual_shares(people: &[HeardSession]) -> Self {
        let share = |take: &Labelled, drum: Drum| {
            take.iter().filter(|(_, label)| *label == Some(drum as usize)).count() as f32 / take.len() as f32
        };
        let [kick, others @ ..] =
            Drum::ALL.map(|drum| people.iter().map(|it| share(&it.played, drum)).sum::<f32>().ln());
        Self(Self::SHARES.into_iter().zip(others.map(|it| it - kick)).collect())
    }

    /// To a mean square of 1, or less for a habit, so that one ridge and one learning rate suit all.
    fn scaled(mut self, cases: &[Case]) -> Self {
        use Term::*;
        let is_habit = matches!(self.0[0].0, SnareShare | SnareLevel | ClosedHatLevel | SnareWait);
        let ridge = if is_habit { HABIT_RIDGE } else { 1.0 };
        let mean_square = cases.iter().map(|case| case.mean_square(&self)).sum::<f32>() / cases.len() as f32;
        let scale = (mean_square * ridge).sqrt();
        self.0.iter_mut().for_each(|(_, factor)| *factor /= scale);
        self
    }

    fn of(&self, terms: &Terms) -> f32 {
        self.0.iter().map(|&(term, factor)| factor * terms[term]).sum()
    }
}

/// The Rust module that holds the `weights`.
pub(super) fn source(weights: &Terms) -> String {
    let lines = Term::ALL.map(|term| format!("    {:>7.3}, // {term:?}\n", weights[term])).concat();
    format!(
        "//! Written by `cargo xtask train-drums`: the weights of the rows' scores.\n\n\
         #![allow(clippy::approx_constant, reason = \"any likeness is chance\")]\n\n\
         use super::terms::Terms;\n\n\
         /// The built-in weight of each term.\n\
         #[rustfmt::skip]\n\
         pub const ROW_WEIGHTS: Terms = Terms([\n{lines}]);\n"
    )
}
