//! How well a set of groups does as the content of a row, as a logit.
//!
//! The weights are those of a log-linear model, fitted to the corpus's improvisations and then rounded.

use super::groups::Groups;
use super::point::Point;
use crate::Seconds;
use crate::drums::hit::{Drum, Hit};

/// A row's hits are one sound repeated, and so no independent evidence. This many give half of what all could.
const HALF_EVIDENCE_HITS: f32 = 3.0;
/// For the same reason, a take longer than this is no surer of its clusters.
const MOST_HITS: f32 = 150.0;

/// The cost of a row's scatter.
const SCATTER: f32 = 0.5;
/// The cost of parting two groups that sound the same. It falls by a factor of e with this squared distance.
const PARTING: f32 = 6.0;
const PARTING_REACH: f32 = 4.0;
/// A take of one drum shows its variety, as a groove does not. This much speaks for that.
const ONE_DRUM: f32 = 4.0;
/// The costs of spreading the hits over the rows, and of each row in use.
const ENTROPY: f32 = 0.14;
const ROW_COST: f32 = 1.1;
/// Added to the last once every row is taught, as the examples then tell the sounds apart.
const TAUGHT_ROW_COST: f32 = 3.1;

/// The weight of what most people mean by the sound, in a row without examples and in one with.
const USUAL_MEANING: f32 = 2.2;
const TAUGHT_USUAL_MEANING: f32 = 0.55;
/// This much of the take's mean logits is put down to the performer and the microphone.
const CENTRING: f32 = 0.5;

/// The weight of the log of the squared distance from a row's examples, and the distance that says nothing.
const DISTANCE: f32 = 2.0;
const NEUTRAL_DISTANCE: f32 = 6.3;
/// Added to that squared distance, since no nearer one is more telling.
const LEAST_DISTANCE: f32 = 2.0;
/// The weight of the cosine between hits and examples, as seen from the middle of the kit. In a groove the
/// sounds draw closer together, but keep their directions.
const DIRECTION: f32 = 2.25;
/// Added to a squared length, since a point near the middle has no direction.
const LEAST_LENGTH: f32 = 0.5;
/// The cost of supposing that the examples were recorded in another way.
const SHIFT_COST: f32 = 1.0;
/// A sound drifts as it is repeated, and the first examples are the most like it in a groove.
const EXAMPLE_DECAY: f32 = 0.6;
/// An example this many times as far from the others as the median one is a stray sound.
const STRAY: f32 = 3.0;

/// The weight of the log of each drum's usual share of the hits.
const SHARE: f32 = 1.8;
const OWN_ROW_SHARE: f32 = 0.15;
/// A snare is louder than the take's mean hit, and a closed hat quieter. For each decibel.
const SNARE_LEVEL: f32 = 0.09;
const CLOSED_HAT_LEVEL: f32 = -0.05;
/// A snare is led up to, and seldom follows a rest. For the log of the time since the hit before.
const SNARE_WAIT: f32 = -1.3;
const LONGEST_WAIT: Seconds = Seconds(1.0);
/// An open hat seldom follows another.
const OPEN_HAT_REPEATS: f32 = -2.2;

const DRUMS: usize = Drum::ALL.len();

pub(super) struct Row {
    drum: Option<Drum>,
    /// The sound that it was taught.
    sound: Option<Point>,
    /// Whether anything can be put in it.
    is_open: bool,
}

impl Row {
    pub(super) fn new(drum: Option<Drum>, examples: &[Point], is_open: bool) -> Self {
        Self { drum, sound: taught_sound(examples), is_open }
    }
}

fn taught_sound(examples: &[Point]) -> Option<Point> {
    let mean = Point::mean(examples.iter().map(|example| (example, 1.0)));
    let mut distances: Vec<f32> = examples.iter().map(|example| example.squared_distance(&mean)).collect();
    distances.sort_unstable_by(f32::total_cmp);
    let limit = STRAY * distances.get(distances.len() / 2)?;
    let kept = examples.iter().filter(|example| example.squared_distance(&mean) <= limit);
    Some(Point::mean(kept.zip(std::iter::successors(Some(1.0), |weight| Some(weight * EXAMPLE_DECAY)))))
}

/// Means over some hits. The level and the wait are less the take's own.
#[derive(Clone, Copy, Default)]
struct Traits {
    logits: [f32; DRUMS],
    level_db: f32,
    log_wait: f32,
}

impl Traits {
    fn mean(parts: impl Iterator<Item = (Self, f32)> + Clone) -> Self {
        let total: f32 = parts.clone().map(|(_, weight)| weight).sum();
        let mean =
            |of: &dyn Fn(Self) -> f32| parts.clone().map(|(it, weight)| of(it) * weight).sum::<f32>() / total;
        Self {
            logits: std::array::from_fn(|drum| mean(&|it| it.logits[drum])),
            level_db: mean(&|it| it.level_db),
            log_wait: mean(&|it| it.log_wait),
        }
    }
}

/// The hits of a set of groups.
struct Content {
    set: usize,
    size: f32,
    mean: Point,
    traits: Traits,
    /// The share of them that follow another of them.
    repeats: f32,
}

pub(super) struct Scorer<'a> {
    groups: &'a Groups,
    rows: &'a [Row],
    /// Of each group.
    traits: Vec<Traits>,
    take_logits: [f32; DRUMS],
    /// How often a hit of one group is followed by one of another.
    successions: Vec<Vec<f32>>,
    /// How alike two groups sound, times their mean size.
    bonds: Vec<Vec<f32>>,
    middle_of_kit: Point,
    middle_of_take: Point,
    taught_share: f32,
}

impl<'a> Scorer<'a> {
    pub(super) fn new(hits: &[Hit], groups: &'a Groups, rows: &'a [Row]) -> Self {
        let mut successions = vec![vec![0.0; groups.len()]; groups.len()];
        for pair in groups.membership.windows(2) {
            successions[pair[0]][pair[1]] += 1.0;
        }
        let bond = |a: usize, b: usize| {
            let likeness = (-groups.means[a].squared_distance(&groups.means[b]) / PARTING_REACH).exp();
            likeness * (groups.sizes[a] * groups.sizes[b]).sqrt()
        };
        let traits = traits_of_groups(hits, groups);
        let of_take = Traits::mean(traits.iter().copied().zip(groups.sizes.iter().map(|size| size.sqrt())));
        let middle_of_take = Point::mean(groups.means.iter().zip(groups.sizes.iter().map(|it| it.sqrt())));
        let open = || rows.iter().filter(|row| row.is_open);
        let sounds = open().map(|row| (row.sound.as_ref().unwrap_or(&middle_of_take), 1.0));
        Self {
            groups,
            rows,
            traits,
            take_logits: of_take.logits,
            successions,
            bonds: (0..groups.len()).map(|a| (0..groups.len()).map(|b| bond(a, b)).collect()).collect(),
            middle_of_kit: Point::mean(sounds),
            middle_of_take,
            taught_share: open().filter(|row| row.sound.is_some()).count() as f32 / open().count() as f32,
        }
    }

    /// What another microphone or room than the examples' may have added to every hit, each with its logit.
    pub(super) fn shifts(&self) -> Vec<(Point, f32)> {
        let none = (Point::ORIGIN, 0.0);
        if self.taught_share == 0.0 {
            return vec![none];
        }
        vec![none, (self.middle_of_take.minus(&self.middle_of_kit), -SHIFT_COST)]
    }

    /// For each row, the score of each set of groups, which is the bits of its index.
    pub(super) fn scores(&self, shift: &Point) -> Vec<Vec<f32>> {
        let mut scores = vec![vec![0.0]; self.rows.len()];
        for set in 1..1 << self.groups.len() {
            let mut content = self.content(set);
            let cohesion = self.cohesion(&content);
            content.mean = content.mean.minus(shift);
            for (scores, row) in scores.iter_mut().zip(self.rows) {
                scores.push(if row.is_open { cohesion + self.fit(&content, row) } else { f32::NEG_INFINITY });
            }
        }
        scores
    }

    fn members(&self, set: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        (0..self.groups.len()).filter(move |group| set >> group & 1 == 1)
    }

    /// The set of the groups that are not in this `set`.
    fn others(&self, set: usize) -> usize {
        !set & ((1 << self.groups.len()) - 1)
    }

    fn content(&self, set: usize) -> Content {
        let Groups { means, sizes, .. } = self.groups;
        let size = self.members(set).map(|group| sizes[group]).sum();
        let successions =
            self.members(set).flat_map(|from| self.members(set).map(move |to| self.successions[from][to]));
        Content {
            set,
            size,
            mean: Point::mean(self.members(set).map(|group| (&means[group], sizes[group]))),
            traits: Traits::mean(self.members(set).map(|group| (self.traits[group], sizes[group]))),
            repeats: successions.sum::<f32>() / size,
        }
    }

    /// How much the hits are one sound, whichever drum that is.
    fn cohesion(&self, content: &Content) -> f32 {
        let Groups { means, sizes, points, .. } = self.groups;
        let hits = points.len() as f32;
        let scatter: f32 =
            self.members(content.set).map(|it| sizes[it] * means[it].squared_distance(&content.mean)).sum();
        let entropy = content.size * (hits / content.size).ln();
        let others = self.others(content.set);
        let parted: f32 =
            self.members(content.set).flat_map(|a| self.members(others).map(move |b| self.bonds[a][b])).sum();
        let one_drum = if others == 0 { ONE_DRUM * evidence(content.size) } else { 0.0 };
        one_drum
            - ((SCATTER * scatter + ENTROPY * entropy) * hits.min(MOST_HITS).sqrt() + PARTING * parted) / hits
    }

    /// How much that sound is the row's.
    fn fit(&self, content: &Content, row: &Row) -> f32 {
        let Traits { logits, level_db, log_wait } = content.traits;
        // Without another drum in the take, there is nothing to compare with and nothing else to follow.
        let has_others = f32::from(self.others(content.set) != 0);
        let logits: [f32; DRUMS] =
            std::array::from_fn(|it| logits[it] - has_others * CENTRING * self.take_logits[it]);
        let (usual_share, in_groove) = match row.drum {
            Some(Drum::Kick) => (0.42, 0.0),
            Some(Drum::Snare) => (0.3, SNARE_LEVEL * level_db + SNARE_WAIT * log_wait),
            Some(Drum::ClosedHat) => (0.18, CLOSED_HAT_LEVEL * level_db),
            Some(Drum::OpenHat) => (0.1, has_others * OPEN_HAT_REPEATS * content.repeats),
            None => (OWN_ROW_SHARE, 0.0),
        };
        let log_probability = row.drum.map_or(-(DRUMS as f32).ln(), |drum| {
            -logits.iter().map(|logit| (logit - logits[drum as usize]).exp()).sum::<f32>().ln()
        });
        let by_sound = match &row.sound {
            Some(sound) => TAUGHT_USUAL_MEANING * log_probability + self.likeness(&content.mean, sound),
            None => USUAL_MEANING * log_probability,
        };
        let row_cost = ROW_COST + TAUGHT_ROW_COST * self.taught_share;
        let share = content.size / (self.groups.points.len() as f32 + HALF_EVIDENCE_HITS);
        evidence(content.size) * (by_sound + in_groove - row_cost) + SHARE * share * f32::ln(usual_share)
    }

    fn likeness(&self, mean: &Point, taught: &Point) -> f32 {
        let distance = (mean.squared_distance(taught) + LEAST_DISTANCE) / NEUTRAL_DISTANCE;
        let [played, taught] = [mean, taught].map(|point| point.minus(&self.middle_of_kit));
        let lengths = [played, taught].map(|it| (it.dot(&it) + LEAST_LENGTH).sqrt());
        DIRECTION * played.dot(&taught) / (lengths[0] * lengths[1]) - DISTANCE * distance.ln()
    }
}

/// From 0 to 1, for so many hits of one sound.
fn evidence(hits: f32) -> f32 {
    hits / (hits + HALF_EVIDENCE_HITS)
}

fn traits_of_groups(hits: &[Hit], groups: &Groups) -> Vec<Traits> {
    const SHORTEST_WAIT: Seconds = Seconds(0.05);
    let log_wait =
        |pair: &[Hit]| (pair[1].onset - pair[0].onset).max(SHORTEST_WAIT).min(LONGEST_WAIT).0.ln() as f32;
    let log_waits: Vec<f32> = hits.windows(2).map(log_wait).collect();
    let mean_wait = log_waits.iter().sum::<f32>() / log_waits.len().max(1) as f32;
    let mean_level = hits.iter().map(|hit| hit.timbre.level_db()).sum::<f32>() / hits.len() as f32;
    let of_hit = |hit: usize| Traits {
        logits: Drum::ALL.map(|drum| hits[hit].timbre.logit(drum)),
        level_db: hits[hit].timbre.level_db() - mean_level,
        log_wait: hit.checked_sub(1).map_or(0.0, |before| log_waits[before] - mean_wait),
    };
    let of_group = |group: usize| Traits::mean(groups.members(group).map(|hit| (of_hit(hit), 1.0)));
    (0..groups.len()).map(of_group).collect()
}
