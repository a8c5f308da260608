//! Clusters a take's hits by Ward's method, into groups that each hold one sound.

use super::point::Point;

/// A drum often has two sounds, such as a long and a clipped one. Each further group triples the work.
const GROUPS_OF_A_ROW: usize = 2;
const FEWEST_GROUPS: usize = 8;
const MOST_GROUPS: usize = 11;
/// Ward's method starts from at most so many clusters, since its work grows as their cube.
const SEEDS: usize = 128;
/// Hits whose squared distance is below this are the same sound, however few groups that leaves.
const SAME_SOUND: f32 = 2.0;
/// Rounds of k-means mend the early merges.
const ROUNDS: usize = 3;
/// No person repeats a sound more exactly than this. A sampler does, and must not make small differences count.
const LEAST_VARIANCE: f32 = 2.0;

pub(super) struct Groups {
    /// Of each hit.
    pub(super) points: Vec<Point>,
    /// The group of each hit.
    pub(super) membership: Vec<usize>,
    pub(super) means: Vec<Point>,
    pub(super) sizes: Vec<f32>,
    /// The mean squared distance of a hit from the sound of its group.
    pub(super) variance: f32,
}

impl Groups {
    /// Of at least one point, for so many `rows`.
    pub(super) fn cluster(points: Vec<Point>, rows: usize) -> Self {
        let mut groups = Self::around(&seeds(&points), points);
        let means = merged(&groups, (GROUPS_OF_A_ROW * rows).clamp(FEWEST_GROUPS, MOST_GROUPS));
        groups = Self::around(&means, groups.points);
        for _ in 1..ROUNDS {
            groups = Self::around(&groups.means, groups.points);
        }
        groups
    }

    /// The same groups in another space.
    pub(super) fn mapped(self, map: impl Fn(&Point) -> Point) -> Self {
        Self::new(self.points.iter().map(map).collect(), self.membership)
    }

    pub(super) fn len(&self) -> usize {
        self.means.len()
    }

    /// The hits of a group.
    pub(super) fn members(&self, group: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.points.len()).filter(move |&hit| self.membership[hit] == group)
    }

    /// The groups of a `set`, which are its bits.
    pub(super) fn of_set(&self, set: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        (0..self.len()).filter(move |group| set >> group & 1 == 1)
    }

    /// The squared distance from a hit to the sound of each group, as that group's other hits show it.
    pub(super) fn distances(&self, hit: usize) -> Vec<f32> {
        let distance = |group: usize| {
            let size = self.sizes[group];
            let others = size - f32::from(self.membership[hit] == group);
            if others == 0.0 {
                return self.variance.min(SAME_SOUND);
            }
            // The mean of a few hits is itself off the sound, which adds to every distance from it.
            let to_others = self.points[hit].squared_distance(&self.means[group]) * (size / others).powi(2);
            to_others * others / (others + 1.0)
        };
        (0..self.len()).map(distance).collect()
    }

    /// The same, to the sound of one `other` hit.
    pub(super) fn distance_between(&self, hit: usize, other: usize) -> f32 {
        0.5 * self.points[hit].squared_distance(&self.points[other])
    }

    /// Each point joins the nearest of `centres`.
    fn around(centres: &[Point], points: Vec<Point>) -> Self {
        let nearest: Vec<usize> = points.iter().map(|point| point.nearest(centres)).collect();
        let mut used = nearest.clone();
        used.sort_unstable();
        used.dedup();
        Self::new(points, nearest.iter().map(|centre| used.partition_point(|it| it < centre)).collect())
    }

    fn new(points: Vec<Point>, membership: Vec<usize>) -> Self {
        let count = membership.iter().max().map_or(0, |last| last + 1);
        let mut groups = Self { points, membership, means: Vec::new(), sizes: Vec::new(), variance: 0.0 };
        for group in 0..count {
            groups.means.push(Point::mean(groups.members(group).map(|hit| (&groups.points[hit], 1.0))));
            groups.sizes.push(groups.members(group).count() as f32);
        }
        let scatter: f32 = groups.residuals().map(|residual| residual.dot(&residual)).sum();
        groups.variance = (scatter / (groups.points.len() - count).max(1) as f32).max(LEAST_VARIANCE);
        groups
    }

    /// Each hit, less the mean of its group.
    pub(super) fn residuals(&self) -> impl Iterator<Item = Point> {
        self.points.iter().zip(&self.membership).map(|(point, &group)| point.minus(&self.means[group]))
    }
}

/// Farthest-first traversal, which leaves out no rare sound.
fn seeds(points: &[Point]) -> Vec<Point> {
    let mut distances = vec![f32::INFINITY; points.len()];
    let mut seeds = Vec::new();
    while let Some((farthest, &distance)) = distances.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))
        && distance > SAME_SOUND
        && seeds.len() < SEEDS
    {
        seeds.push(points[farthest]);
        for (distance, point) in distances.iter_mut().zip(points) {
            *distance = distance.min(point.squared_distance(&points[farthest]));
        }
    }
    seeds
}

/// The means that are left once the cheapest merges have brought the groups down to `count`.
fn merged(groups: &Groups, count: usize) -> Vec<Point> {
    let mut clusters: Vec<(Point, f32)> = groups.means.iter().copied().zip(groups.sizes.clone()).collect();
    // How much a merge adds to the sum of squares.
    let cost = |(a, size): &(Point, f32), (b, other): &(Point, f32)| {
        a.squared_distance(b) * size * other / (size + other)
    };
    let costs_of = |one: usize, clusters: &[(Point, f32)]| -> Vec<f32> {
        clusters[..one].iter().map(|earlier| cost(earlier, &clusters[one])).collect()
    };
    let mut costs: Vec<Vec<f32>> = (0..clusters.len()).map(|one| costs_of(one, &clusters)).collect();
    while clusters.len() > count {
        let pairs = costs.iter().enumerate().flat_map(|(later, costs)| {
            costs.iter().enumerate().map(move |(earlier, &cost)| (earlier, later, cost))
        });
        let Some((earlier, later, _)) = pairs.min_by(|a, b| a.2.total_cmp(&b.2)) else { break };
        let pair = [later, earlier].map(|gone| {
            costs.remove(gone);
            costs[gone..].iter_mut().for_each(|costs| _ = costs.remove(gone));
            clusters.remove(gone)
        });
        clusters.push((Point::mean(pair.iter().map(|(mean, size)| (mean, *size))), pair[0].1 + pair[1].1));
        costs.push(costs_of(clusters.len() - 1, &clusters));
    }
    clusters.into_iter().map(|(mean, _)| mean).collect()
}
