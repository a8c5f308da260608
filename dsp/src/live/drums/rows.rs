//! The row of each hit, by a beam search over the rows of the hits before it.
//!
//! People play a sound otherwise than they taught it, so each row's mean is tracked by a Kalman filter. One wrong
//! hit would drag a mean the wrong way, so several hypotheses are kept, each with its own filters. They are scored by
//! the bodies of past hits, which say more than the attack by which a hit has to be played.
//!
//! Variances are multiples of that of one performer's hits of one drum.

use super::groove::Groove;
use super::kit::{FIRST_EXAMPLES, LiveKit};
use super::networks::{DIMENSIONS, LiveDrumNetworks, Point};
use crate::{Drum, Seconds};

const HYPOTHESES: usize = 24;

/// The mean squared distance of a hit from its drum's mean, as `training/discriminants.py` scales the embeddings.
const WITHIN_VARIANCE: f32 = 10.0;
/// How far a sound as it is played lies from its examples, and an untaught one from most people's.
const TAUGHT_VARIANCE: f32 = 0.4;
const UNTAUGHT_VARIANCE: f32 = 0.7;
/// How far a taught sound is moved towards most people's, as people drift that way when they play.
const SHRINKAGE: f32 = 0.2;
/// How far a sound wanders from one hit to the next.
const DRIFT_VARIANCE: f32 = 0.01;
/// With each hit, every mean goes this share of the way back to where it began, so that no mistake lasts.
const REVERSION: f32 = 0.01;

/// The dimensions of an embedding are far from independent. Those of an attack count as this many, and those of a
/// body as this many.
const ATTACK_DIMENSIONS: f32 = 4.0;
const BODY_DIMENSIONS: f32 = 6.0;
/// Added to a squared length, since a point near the middle of the kit has no direction.
const LEAST_LENGTH: f32 = 1.0;

/// Each drum's share of the hits in a groove, and that of a row of the producer's own.
const DRUM_SHARES: [f32; Drum::ALL.len()] = [0.35, 0.25, 0.27, 0.13];
const OWN_ROW_SHARE: f32 = 0.13;

/// A hit, or the mean of a row's hits.
#[derive(Clone, Copy)]
pub(super) struct Sound {
    pub(super) attack: Point,
    pub(super) body: Point,
}

impl Sound {
    const ORIGIN: Self = Self { attack: [0.0; DIMENSIONS], body: [0.0; DIMENSIONS] };

    fn move_towards(&mut self, goal: &Self, share: f32) {
        let values = self.attack.iter_mut().chain(&mut self.body);
        values.zip(goal.attack.iter().chain(&goal.body)).for_each(|(it, goal)| *it += share * (goal - *it));
    }
}

/// What is believed of a row's sound.
#[derive(Clone, Copy)]
struct Estimate {
    mean: Sound,
    variance: f32,
}

impl Estimate {
    /// Of a hit at `point`, for each effective dimension. `mean` and `middle` are the parts of this row's mean and of
    /// the kit's that it is compared with.
    ///
    /// The tails are those of Student's t, so that one odd hit decides little. The direction from the middle counts
    /// too: in a groove the sounds draw closer together, but keep their directions.
    fn log_likelihood(&self, mean: &Point, middle: &Point, point: &Point) -> f32 {
        let product = |a: &Point, b: &Point, from: &Point| -> f32 {
            (0..DIMENSIONS).map(|it| (a[it] - from[it]) * (b[it] - from[it])).sum()
        };
        let length = |of: &Point| (product(of, of, middle) + LEAST_LENGTH).sqrt();
        let cosine = product(point, mean, middle) / (length(point) * length(mean));
        let spread = 1.0 + self.variance;
        cosine - 0.5 * spread.ln() - (product(point, point, mean) / (WITHIN_VARIANCE * spread)).ln_1p()
    }

    fn update(&mut self, hit: &Sound) {
        let gain = self.variance / (1.0 + self.variance);
        self.mean.move_towards(hit, gain);
        self.variance = gain + DRIFT_VARIANCE;
    }

    fn revert(&mut self, first: &Self) {
        self.mean.move_towards(&first.mean, REVERSION);
        self.variance += REVERSION * (first.variance - self.variance);
    }
}

/// A row, and what is believed of it before any hit.
struct Row {
    note: u8,
    estimate: Estimate,
}

/// One way in which the hits so far may have been meant.
#[derive(Clone)]
struct Hypothesis {
    log_weight: f32,
    estimates: Vec<Estimate>,
    /// The mean of their means.
    middle: Sound,
}

impl Hypothesis {
    fn find_middle(&mut self) {
        for (count, estimate) in (1..).zip(&self.estimates) {
            self.middle.move_towards(&estimate.mean, (count as f32).recip());
        }
    }

    fn log_likelihood_of_attack(&self, row: usize, attack: &Point) -> f32 {
        let estimate = &self.estimates[row];
        ATTACK_DIMENSIONS * estimate.log_likelihood(&estimate.mean.attack, &self.middle.attack, attack)
    }

    fn log_likelihood_of_body(&self, row: usize, body: &Point) -> f32 {
        let estimate = &self.estimates[row];
        BODY_DIMENSIONS * estimate.log_likelihood(&estimate.mean.body, &self.middle.body, body)
    }
}

/// A hypothesis, with a row for one more hit.
#[derive(Clone, Copy)]
struct Extension {
    parent: usize,
    row: usize,
    log_weight: f32,
}

/// After `new`, it does not allocate.
pub(super) struct Rows {
    rows: Vec<Row>,
    groove: Groove,
    /// Only the first `alive` are in use.
    beam: Vec<Hypothesis>,
    alive: usize,
    next_beam: Vec<Hypothesis>,
    extensions: Vec<Extension>,
}

fn drum_of(note: u8) -> Option<Drum> {
    Drum::ALL.into_iter().find(|drum| drum.general_midi() == note)
}

fn share_of(note: u8) -> f32 {
    drum_of(note).map_or(OWN_ROW_SHARE, |drum| DRUM_SHARES[drum as usize])
}

/// The level, in decibels, that the mean hit would have in a groove of the kit's examples.
pub(super) fn usual_level(kit: &LiveKit) -> Option<f32> {
    let total: f32 = kit.sounds.keys().copied().map(share_of).sum();
    let sum: f32 = kit.sounds.iter().map(|(&note, sound)| share_of(note) * sound.level).sum();
    (total > 0.0).then(|| sum / total)
}

impl Rows {
    /// The four drums, and the rows of the producer's own that `kit` has examples of.
    pub(super) fn new(kit: &LiveKit, networks: &LiveDrumNetworks) -> Self {
        let usual_level = usual_level(kit).unwrap_or_default();
        let of_most_people =
            |drum| Sound { attack: networks.attack.usual(drum), body: networks.body.usual(drum) };
        let taught = kit.sounds.iter().map(|(&note, sound)| {
            let level = sound.level - usual_level;
            let mut mean = Sound {
                attack: networks.attack.of(&sound.attack, level),
                body: networks.body.of(&sound.body, level),
            };
            drum_of(note).into_iter().for_each(|drum| mean.move_towards(&of_most_people(drum), SHRINKAGE));
            (note, Estimate { mean, variance: TAUGHT_VARIANCE + sound.count.min(FIRST_EXAMPLES).recip() })
        });
        let untaught = Drum::ALL.into_iter().filter(|drum| !kit.sounds.contains_key(&drum.general_midi()));
        let untaught = untaught.map(|drum| {
            (drum.general_midi(), Estimate { mean: of_most_people(drum), variance: UNTAUGHT_VARIANCE })
        });
        let rows = Vec::from_iter(taught.chain(untaught).map(|(note, estimate)| Row { note, estimate }));

        let mut first = Hypothesis {
            log_weight: 0.0,
            estimates: rows.iter().map(|row| row.estimate).collect(),
            middle: Sound::ORIGIN,
        };
        first.find_middle();
        Self {
            groove: Groove::new(rows.iter().map(|row| share_of(row.note)).collect()),
            beam: vec![first.clone(); HYPOTHESES],
            alive: 1,
            next_beam: vec![first; HYPOTHESES],
            extensions: Vec::with_capacity(HYPOTHESES * rows.len()),
            rows,
        }
    }

    pub(super) fn count(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn note(&self, row: usize) -> u8 {
        self.rows[row].note
    }

    /// A hit has come, so long after the last one if there was any. This is to be called before the next two.
    pub(super) fn expect(&mut self, wait: Option<Seconds>) {
        self.groove.advance(wait);
    }

    /// The likeliest row of a hit with this `attack`, summed over the hypotheses.
    pub(super) fn likeliest(&self, attack: &Point) -> usize {
        let probability = |row: usize| {
            let joint = |hypothesis: &Hypothesis| {
                f64::from(hypothesis.log_weight + hypothesis.log_likelihood_of_attack(row, attack)).exp()
            };
            (row, f64::from(self.groove.prior(row)) * self.beam[..self.alive].iter().map(joint).sum::<f64>())
        };
        (0..self.count()).map(probability).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(row, _)| row)
    }

    /// Extends each hypothesis by each row for `hit`, and keeps the best.
    pub(super) fn learn(&mut self, hit: &Sound) {
        self.extensions.clear();
        for (parent, hypothesis) in self.beam[..self.alive].iter().enumerate() {
            for row in 0..self.rows.len() {
                let log_weight = hypothesis.log_weight
                    + self.groove.prior(row).ln()
                    + hypothesis.log_likelihood_of_body(row, &hit.body);
                self.extensions.push(Extension { parent, row, log_weight });
            }
        }
        self.extensions.sort_unstable_by(|a, b| b.log_weight.total_cmp(&a.log_weight));

        let best = self.extensions[0].log_weight;
        for (child, extension) in self.next_beam.iter_mut().zip(&self.extensions) {
            let parent = &self.beam[extension.parent];
            child.log_weight = extension.log_weight - best;
            child.estimates.copy_from_slice(&parent.estimates);
            child.estimates.iter_mut().zip(&self.rows).for_each(|(it, row)| it.revert(&row.estimate));
            child.estimates[extension.row].update(hit);
            child.find_middle();
        }
        self.alive = self.extensions.len().min(HYPOTHESES);
        self.groove
            .record(self.extensions[..self.alive].iter().map(|it| (it.row, (it.log_weight - best).exp())));
        std::mem::swap(&mut self.beam, &mut self.next_beam);
    }
}
