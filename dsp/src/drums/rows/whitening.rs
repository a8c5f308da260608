//! Shrinks the directions in which one performer's hits of the same sound differ.

use super::groups::Groups;
use super::point::Point;
use crate::drums::hit::EMBEDDING;

/// A direction with this variance comes to count half as much.
const HALVING_VARIANCE: f32 = 0.2;
/// The variances are shrunk as if so many more hits had shown none.
const PRIOR_HITS: f32 = 10.0;
/// Only so many of a row's examples count. A sound that is repeated for long drifts, also in the directions that
/// tell it from other drums, and those must not be shrunk.
const FIRST_EXAMPLES: usize = 5;

/// The Cholesky factor of the identity plus the scaled covariance. It is lower triangular.
pub(super) struct Whitening(Vec<Point>);

impl Whitening {
    /// From the take's `groups`, and from each row's `examples`.
    pub(super) fn new(groups: &Groups, examples: &[Vec<Point>]) -> Self {
        let examples = examples.iter().map(|points| &points[..points.len().min(FIRST_EXAMPLES)]);
        let of_examples = examples.clone().flat_map(|points| {
            let mean = Point::mean(points.iter().map(|point| (point, 1.0)));
            points.iter().map(move |point| point.minus(&mean))
        });
        let count = groups.points.len() + examples.map(<[Point]>::len).sum::<usize>();
        let scale = 1.0 / (HALVING_VARIANCE * (count as f32 + PRIOR_HITS));
        let mut covariance = vec![Point::ORIGIN; EMBEDDING];
        for residual in groups.residuals().chain(of_examples) {
            for (row, &factor) in covariance.iter_mut().zip(&residual.0) {
                row.0.iter_mut().zip(&residual.0).for_each(|(sum, value)| *sum += scale * factor * value);
            }
        }

        let mut factor = Self(Vec::with_capacity(EMBEDDING));
        for (index, covariances) in covariance.iter().enumerate() {
            let mut row = factor.apply(covariances);
            // The identity keeps this at 1 or more, but for rounding.
            row.0[index] = (1.0 + covariances.0[index] - row.dot(&row)).max(1.0).sqrt();
            factor.0.push(row);
        }
        factor
    }

    /// Solves for the point by forward substitution.
    pub(super) fn apply(&self, point: &Point) -> Point {
        let mut solved = Point::ORIGIN;
        for (index, row) in self.0.iter().enumerate() {
            solved.0[index] = (point.0[index] - row.dot(&solved)) / row.0[index];
        }
        solved
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn point(x: f32, y: f32) -> Point {
        let mut point = Point::ORIGIN;
        point.0[..2].copy_from_slice(&[x, y]);
        point
    }

    #[test]
    fn only_the_direction_in_which_examples_vary_is_shrunk() {
        let groups = Groups::cluster(vec![Point::ORIGIN; 8], 4);
        let whitening = Whitening::new(&groups, &[vec![point(1.0, 1.0), point(-1.0, -1.0)]]);
        let squared_length = |x, y| whitening.apply(&point(x, y)).squared_distance(&Point::ORIGIN);
        // A scatter of 4 over 20 hits is the halving variance.
        assert!((squared_length(3.0, 3.0) - 18.0 / 2.0).abs() < 1e-4);
        assert!((squared_length(3.0, -3.0) - 18.0).abs() < 1e-4);
    }

    #[test]
    fn a_late_drift_of_the_examples_is_not_shrunk() {
        let groups = Groups::cluster(vec![Point::ORIGIN; 8], 4);
        let examples = [vec![Point::ORIGIN; FIRST_EXAMPLES], vec![point(4.0, 0.0); 20]].concat();
        assert_eq!(Whitening::new(&groups, &[examples]).apply(&point(3.0, 0.0)).0[0], 3.0);
    }
}
