//! The terms by which a set of groups is scored as the content of a row.
//!
//! Groups are dealt to slots. Each row that can be filled has one. A last slot takes a second sound of any untaught
//! drum, so that a take with more sounds than drums need not push one of them into a row that it is not like.

use super::groups::Groups;
use super::point::Point;
use super::terms::{Term, Terms};
use crate::Seconds;
use crate::drums::hit::{Drum, Hit};

/// A row's hits are one sound repeated, and so no independent evidence. This many give half of what all could.
const HALF_EVIDENCE_HITS: f32 = 3.0;
/// For the same reason, a take longer than this is no surer of its clusters.
const MOST_HITS: f32 = 150.0;

/// The nearness of two groups falls by a factor of e with this squared distance.
const NEARNESS_REACH: f32 = 4.0;
/// This much of the take's mean logits is put down to the performer and the microphone.
const CENTRING: f32 = 0.5;

/// The squared distance of a usual sound from its examples.
const USUAL_DISTANCE: f32 = 6.0;
/// Added to a squared distance from examples, since no nearer one is more telling.
const LEAST_DISTANCE: f32 = 2.0;
/// Added to a squared length, since a point near the middle has no direction.
const LEAST_LENGTH: f32 = 0.5;
/// Another microphone or room than the examples' may have added these shares of the way from the middle of the kit to
/// that of the take.
const SHIFTS: [f32; 3] = [0.0, 0.5, 1.0];
/// A sound drifts as it is repeated, and the first examples are the most like it in a groove. One that has this many
/// before it counts a quarter as much as the first.
const QUARTERING_EXAMPLES: f32 = 3.0;
/// An example this many times as far from the others as the median one is a stray sound.
const STRAY: f32 = 3.0;

const LONGEST_WAIT: Seconds = Seconds(1.0);

const DRUMS: usize = Drum::ALL.len();

/// A row that can be filled.
pub(super) struct Row {
    /// Among all the rows.
    index: usize,
    drum: Option<Drum>,
    /// The sound that it was taught.
    sound: Option<Point>,
}

impl Row {
    pub(super) fn new(index: usize, drum: Option<Drum>, examples: &[Point]) -> Self {
        Self { index, drum, sound: taught_sound(examples) }
    }
}

/// A set of groups in a slot.
#[derive(Default)]
pub(super) struct Choice {
    pub(super) set: usize,
    /// The index of the row that they would go to.
    pub(super) row: usize,
    pub(super) terms: Terms,
}

fn taught_sound(examples: &[Point]) -> Option<Point> {
    let mean = Point::mean(examples.iter().map(|example| (example, 1.0)));
    let mut distances: Vec<f32> = examples.iter().map(|example| example.squared_distance(&mean)).collect();
    distances.sort_unstable_by(f32::total_cmp);
    let limit = STRAY * distances.get(distances.len() / 2)?;
    let kept = examples.iter().filter(|example| example.squared_distance(&mean) <= limit);
    let weights = (0..).map(|before: usize| (1.0 + before as f32 / QUARTERING_EXAMPLES).powi(-2));
    Some(Point::mean(kept.zip(weights)))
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
    /// How near two groups are, times their mean size.
    nearness: Vec<Vec<f32>>,
    /// The cosine between two groups, as seen from the middle of the take, times the evidence of both.
    alignment: Vec<Vec<f32>>,
    middle_of_kit: Point,
    middle_of_take: Point,
    /// The share of the rows that have examples.
    pub(super) taught_share: f32,
}

impl<'a> Scorer<'a> {
    pub(super) fn new(hits: &[Hit], groups: &'a Groups, rows: &'a [Row]) -> Self {
        let mut successions = vec![vec![0.0; groups.len()]; groups.len()];
        for pair in groups.membership.windows(2) {
            successions[pair[0]][pair[1]] += 1.0;
        }
        let Groups { means, sizes, .. } = groups;
        let traits = traits_of_groups(hits, groups);
        let of_take = Traits::mean(traits.iter().copied().zip(sizes.iter().map(|size| size.sqrt())));
        let middle_of_take = Point::mean(means.iter().zip(sizes.iter().map(|size| size.sqrt())));
        let of_pairs = |value: &dyn Fn(usize, usize) -> f32| {
            (0..groups.len()).map(|a| (0..groups.len()).map(|b| value(a, b)).collect()).collect()
        };
        let sounds = rows.iter().map(|row| (row.sound.as_ref().unwrap_or(&middle_of_take), 1.0));
        Self {
            groups,
            rows,
            traits,
            take_logits: of_take.logits,
            successions,
            nearness: of_pairs(&|a, b| {
                (-means[a].squared_distance(&means[b]) / NEARNESS_REACH).exp() * (sizes[a] * sizes[b]).sqrt()
            }),
            alignment: of_pairs(&|a, b| {
                cosine(&means[a], &means[b], &middle_of_take) * evidence(sizes[a]) * evidence(sizes[b])
            }),
            middle_of_kit: Point::mean(sounds),
            middle_of_take,
            taught_share: rows.iter().filter(|row| row.sound.is_some()).count() as f32 / rows.len() as f32,
        }
    }

    /// For each of [`SHIFTS`] that may apply, each slot, and each set of groups.
    pub(super) fn choices(&self) -> Vec<Vec<Vec<Choice>>> {
        let whole = self.middle_of_take.minus(&self.middle_of_kit);
        let shifted = |share: f32| {
            let mut slots = self.choices_after(&Point(whole.0.map(|it| share * it)));
            // Every deal makes one choice for the first slot.
            slots[0].iter_mut().for_each(|choice| choice.terms[Term::Shift] = share);
            slots
        };
        SHIFTS.into_iter().filter(|&share| share == 0.0 || self.taught_share > 0.0).map(shifted).collect()
    }

    fn choices_after(&self, shift: &Point) -> Vec<Vec<Choice>> {
        let untaught = || self.rows.iter().filter(|row| row.sound.is_none());
        let count = self.rows.len() + usize::from(untaught().next().is_some());
        let mut slots: Vec<Vec<Choice>> = (0..count).map(|_| vec![Choice::default()]).collect();
        for set in 1..1 << self.groups.len() {
            let mut content = self.content(set);
            let cohesion = self.cohesion(&content);
            content.mean = content.mean.minus(shift);
            let in_row = |row: &Row| {
                let mut terms = cohesion;
                terms.add(&self.fit(&content, row), 1.0);
                Choice { set, row: row.index, terms }
            };
            let meaning = |choice: &Choice| choice.terms[Term::UsualMeaning];
            let mut second = untaught().map(in_row).max_by(|a, b| meaning(a).total_cmp(&meaning(b)));
            second.iter_mut().for_each(|choice| choice.terms[Term::SecondSound] = evidence(content.size));
            let choices = self.rows.iter().map(in_row).chain(second);
            slots.iter_mut().zip(choices).for_each(|(slot, choice)| slot.push(choice));
        }
        slots
    }

    /// The set of the groups that are not in this `set`.
    fn others(&self, set: usize) -> usize {
        !set & ((1 << self.groups.len()) - 1)
    }

    /// Of the `values` from each group of one set to each of another.
    fn sum_between(&self, from: usize, to: usize, values: &[Vec<f32>]) -> f32 {
        self.groups.of_set(from).flat_map(|a| self.groups.of_set(to).map(move |b| values[a][b])).sum()
    }

    fn content(&self, set: usize) -> Content {
        let Groups { means, sizes, .. } = self.groups;
        let members = || self.groups.of_set(set);
        let size = members().map(|group| sizes[group]).sum();
        Content {
            set,
            size,
            mean: Point::mean(members().map(|group| (&means[group], sizes[group]))),
            traits: Traits::mean(members().map(|group| (self.traits[group], sizes[group]))),
            repeats: self.sum_between(set, set, &self.successions) / size,
        }
    }

    /// The content's share of the hits, which says less in a short take.
    fn share(&self, content: &Content) -> f32 {
        content.size / (self.groups.points.len() as f32 + HALF_EVIDENCE_HITS)
    }

    /// How much the hits are one sound, whichever drum that is.
    fn cohesion(&self, content: &Content) -> Terms {
        let Groups { means, sizes, points, variance, .. } = self.groups;
        let hits = points.len() as f32;
        let members = self.groups.of_set(content.set);
        let scatter: f32 = members.map(|it| sizes[it] * means[it].squared_distance(&content.mean)).sum();
        let spread = (scatter / (content.size * variance)).ln_1p();
        let others = self.others(content.set);
        let evidence = evidence(content.size);
        let one_drum = f32::from(others == 0) * evidence;
        let untaught_share = 1.0 - self.taught_share;

        let mut terms = Terms::default();
        terms[Term::Scatter] = scatter * hits.min(MOST_HITS).sqrt() / hits;
        terms[Term::Spread] = evidence * spread;
        terms[Term::SpreadByShare] = self.share(content) * spread;
        terms[Term::Entropy] = content.size / hits * (hits / content.size).ln();
        terms[Term::NearOthers] = self.sum_between(content.set, others, &self.nearness) / hits;
        terms[Term::AlignedWithOthers] =
            untaught_share * self.sum_between(content.set, others, &self.alignment);
        terms[Term::OneDrum] = untaught_share * one_drum;
        terms[Term::TaughtOneDrum] = self.taught_share * one_drum;
        terms[Term::InUse] = evidence;
        terms[Term::InUseInKit] = self.taught_share * evidence;
        terms
    }

    /// How much that sound is the row's.
    fn fit(&self, content: &Content, row: &Row) -> Terms {
        let Traits { logits, level_db, log_wait } = content.traits;
        let evidence = evidence(content.size);
        // Without another drum in the take, there is nothing to compare with and nothing else to follow.
        let has_others = f32::from(self.others(content.set) != 0);
        let logits: [f32; DRUMS] =
            std::array::from_fn(|it| logits[it] - has_others * CENTRING * self.take_logits[it]);
        let log_probability = row.drum.map_or(-(DRUMS as f32).ln(), |drum| {
            -logits.iter().map(|logit| (logit - logits[drum as usize]).exp()).sum::<f32>().ln()
        });

        let mut terms = Terms::default();
        if let Some(sound) = &row.sound {
            let distance = (content.mean.squared_distance(sound) + LEAST_DISTANCE) / USUAL_DISTANCE;
            terms[Term::TaughtInUse] = evidence;
            terms[Term::TaughtUsualMeaning] = evidence * log_probability;
            terms[Term::Distance] = evidence * distance.ln();
            terms[Term::Direction] = evidence * cosine(&content.mean, sound, &self.middle_of_kit);
        } else {
            terms[Term::UsualMeaning] = evidence * log_probability;
        }
        // The usual shares only mislead where there are examples, and one drum alone is no groove.
        let share = has_others * (1.0 - self.taught_share) * self.share(content);
        match row.drum {
            Some(Drum::Kick) => {}
            Some(Drum::Snare) => {
                terms[Term::SnareShare] = share;
                terms[Term::SnareLevel] = evidence * level_db;
                terms[Term::SnareWait] = evidence * log_wait;
            }
            Some(Drum::ClosedHat) => {
                terms[Term::ClosedHatShare] = share;
                terms[Term::ClosedHatLevel] = evidence * level_db;
            }
            Some(Drum::OpenHat) => {
                terms[Term::OpenHatShare] = share;
                let repeats =
                    if row.sound.is_some() { Term::TaughtOpenHatRepeats } else { Term::OpenHatRepeats };
                terms[repeats] = evidence * has_others * content.repeats;
            }
            None => terms[Term::ClosedHatShare] = share,
        }
        terms
    }
}

/// Between two points, as seen from the `middle`.
fn cosine(one: &Point, other: &Point, middle: &Point) -> f32 {
    let [one, other] = [one, other].map(|point| point.minus(middle));
    let lengths = [one, other].map(|it| (it.dot(&it) + LEAST_LENGTH).sqrt());
    one.dot(&other) / (lengths[0] * lengths[1])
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
