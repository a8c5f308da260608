//! Fits the weights by which the drum engine deals a take's hits to the rows.
//!
//! It maximises the likelihood of the labelled rows, with Adam. It starts from zeros, so the weights owe nothing to
//! a performer whom it is not given. It is seeded, and gives the same weights on any number of threads.

use humroll_dsp::training::DrumNetworks;
use humroll_dsp::training::rows::{Dealing, Term, Terms};
use humroll_dsp::{Drum, Hit, Timbre};
use rayon::prelude::*;

use super::drum_examples::{MeasuredHit, Session};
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

/// So high that a deal counts as right only if every group but the smallest is in its row.
const SHARPNESS: f32 = 60.0;
/// The loss for each squared weight, of a term that is scaled to a mean square of 1.
const RIDGE: f32 = 0.01;
/// The same for the habits of grooves. A performer has one set of those, however many sounds, so they are sooner
/// overfitted.
const HABIT_RIDGE: f32 = 0.1;
const STEPS: i32 = 800;
const BATCH: usize = 24;
/// The first. It falls to 0.
const LEARNING_RATE: f32 = 0.15;
const ADAM_BETAS: [f32; 2] = [0.9, 0.99];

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

/// A take, and what was taught for it.
struct Case {
    dealing: Dealing,
    labels: Vec<Option<usize>>,
}

impl Case {
    fn new(take: Labelled, rows: &[Option<Drum>], taught: &[(Timbre, usize)]) -> Option<Self> {
        let (hits, labels): (Vec<Hit>, _) = take.into_iter().unzip();
        (!hits.is_empty()).then(|| Self { dealing: Dealing::new(&hits, rows, taught), labels })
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
}

fn leave_out_drums(take: &mut Labelled, rng: &mut SeededRng) {
    let gone = [Drum::OpenHat, *rng.pick(&Drum::ALL)].map(|drum| Some(drum as usize));
    take.retain(|(_, label)| !gone.contains(label));
}

/// From the sessions of `people`, and those of synthesised `kits`.
pub(super) fn fit(people: &[HeardSession], kits: &[HeardSession]) -> Terms {
    let case = |seed: u64| {
        let rng = &mut SeededRng::new(seed);
        if rng.chance(SYNTHETIC) {
            Case::of_kit(rng.pick(kits), people, rng)
        } else {
            Case::of_person(rng.pick(people), rng)
        }
    };
    descend(&(0..CASES).into_par_iter().filter_map(case).collect::<Vec<_>>(), &UsualShares::of(people))
}

/// The log of each drum's usual share of a groove, less the kick's, scaled to a length of 1.
///
/// The weights of the shares are held in these proportions. Left free, they learn the few performers' habits.
struct UsualShares([(Term, f32); 3]);

impl UsualShares {
    fn of(people: &[HeardSession]) -> Self {
        let share = |take: &Labelled, drum: Drum| {
            take.iter().filter(|(_, label)| *label == Some(drum as usize)).count() as f32 / take.len() as f32
        };
        let [kick, others @ ..] =
            Drum::ALL.map(|drum| people.iter().map(|it| share(&it.played, drum)).sum::<f32>().ln());
        let length = others.iter().map(|it| (it - kick).powi(2)).sum::<f32>().sqrt();
        let terms = [Term::SnareShare, Term::ClosedHatShare, Term::OpenHatShare];
        Self(std::array::from_fn(|at| (terms[at], (others[at] - kick) / length)))
    }

    fn project(&self, terms: &mut Terms) {
        let along: f32 = self.0.iter().map(|&(term, part)| part * terms[term]).sum();
        self.0.iter().for_each(|&(term, part)| terms[term] = part * along);
    }
}

fn descend(cases: &[Case], shares: &UsualShares) -> Terms {
    let rng = &mut SeededRng::new(0);
    let mean_squares = mean(cases.iter().map(|case| case.dealing.mean_squares()).collect());
    let [mut weights, mut momentum, mut variance] = [Terms::default(); 3];
    for step in 1..=STEPS {
        let batch = [(); BATCH].map(|()| rng.pick(cases));
        let gradient = |case: &&Case| case.dealing.gradient(&weights, &case.labels, SHARPNESS);
        let mut gradients = mean(batch.par_iter().map(gradient).collect());
        shares.project(&mut gradients);
        let rate = LEARNING_RATE * (1.0 - step as f32 / STEPS as f32);
        for term in Term::ALL {
            let gradient = gradients[term] + 2.0 * ridge(term) * mean_squares[term] * weights[term];
            momentum[term] += (1.0 - ADAM_BETAS[0]) * (gradient - momentum[term]);
            variance[term] += (1.0 - ADAM_BETAS[1]) * (gradient * gradient - variance[term]);
            let [unbiased_momentum, unbiased_variance] = [(momentum, 0), (variance, 1)]
                .map(|(it, beta)| it[term] / (1.0 - ADAM_BETAS[beta].powi(step)));
            let scale = (unbiased_variance * mean_squares[term]).sqrt().max(f32::MIN_POSITIVE);
            weights[term] -= rate * unbiased_momentum / scale;
        }
        shares.project(&mut weights);
    }
    weights
}

fn ridge(term: Term) -> f32 {
    use Term::*;
    match term {
        SnareShare | ClosedHatShare | OpenHatShare | SnareLevel | ClosedHatLevel | SnareWait => HABIT_RIDGE,
        _ => RIDGE,
    }
}

fn mean(all: Vec<Terms>) -> Terms {
    let mut sum = Terms::default();
    all.iter().for_each(|terms| sum.add(terms, 1.0 / all.len() as f32));
    sum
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
