//! How well each possible onset keeps to the take's own rhythm.
//!
//! A tune uses a few lengths of time over and over. An onset that lies those lengths from its neighbours is
//! likelier than the network can tell from the sound around it. This needs no tempo, and in free time it
//! says next to nothing.

use super::onsets::OnsetCandidate;
use crate::inference::sigmoid;

/// In frames: onsets that are this far apart say nothing of each other.
const REACH: usize = 200;

/// In frames: the distance over which a neighbour's weight falls by a factor of e.
const WEIGHT_DECAY_FRAMES: f32 = 80.0;

/// The standard deviation of a gap as it is sung: frames, and a share of its length.
const JITTER_FRAMES: f32 = 3.0;
const JITTER_SHARE: f32 = 0.03;

/// The Gaussian kernel is cut off at this many standard deviations.
const KERNEL_WIDTH: f32 = 4.0;

/// Added to the count of every gap, so that a new one is not impossible: a number, and a share of the mean count.
const PSEUDOCOUNT: f32 = 0.05;
const PSEUDOCOUNT_SHARE: f32 = 0.2;

/// The weight of a prior score of 0, so that one faint neighbour decides nothing.
const PRIOR_WEIGHT: f32 = 0.5;

/// For each candidate, the mean logarithm of how much commoner than chance its gaps are among the others.
pub(super) fn rhythm_score(candidates: &[OnsetCandidate]) -> Vec<f32> {
    let mut counts = [0.0; REACH];
    for candidate in candidates {
        let chance = sigmoid(candidate.logit);
        gaps(candidates, candidate).for_each(|(gap, other)| counts[gap] += chance * other);
    }
    let usual: [f32; REACH] = std::array::from_fn(|gap| density(gap, counts.iter().copied().enumerate()));
    let by_chance = counts.iter().sum::<f32>() / REACH as f32;
    let pseudocount = PSEUDOCOUNT + PSEUDOCOUNT_SHARE * by_chance;

    let rhythm_score = |candidate: &OnsetCandidate| {
        let own: Vec<(usize, f32)> = gaps(candidates, candidate).collect();
        let mut sum = 0.0;
        let mut weights = PRIOR_WEIGHT;
        for &(gap, other) in &own {
            // Its own gaps are left out. Each was counted from both ends.
            let itself = 2.0 * sigmoid(candidate.logit) * density(gap, own.iter().copied());
            let weight = other * (-(gap as f32) / WEIGHT_DECAY_FRAMES).exp();
            sum += weight * (((usual[gap] - itself).max(0.0) + pseudocount) / (by_chance + pseudocount)).ln();
            weights += weight;
        }
        sum / weights
    };
    candidates.iter().map(rhythm_score).collect()
}

/// The frames from `own` to each other candidate within reach, and that one's probability.
fn gaps(candidates: &[OnsetCandidate], own: &OnsetCandidate) -> impl Iterator<Item = (usize, f32)> {
    let first = candidates.partition_point(|other| other.frame + REACH <= own.frame);
    let all = candidates[first..].iter().map(|it| (it.frame.abs_diff(own.frame), sigmoid(it.logit)));
    all.take_while(|&(gap, _)| gap < REACH).filter(|&(gap, _)| gap > 0)
}

/// A kernel density estimate: how many of the counted gaps, for each frame of length, may have been meant as `gap`.
fn density(gap: usize, counts: impl Iterator<Item = (usize, f32)>) -> f32 {
    let spread = JITTER_FRAMES + JITTER_SHARE * gap as f32;
    let near = counts.map(|(other, count)| (other.abs_diff(gap) as f32 / spread, count));
    let sum: f32 = near
        .filter(|&(off, _)| off < KERNEL_WIDTH)
        .map(|(off, count)| count * (-0.5 * off * off).exp())
        .sum();
    sum / (spread * std::f32::consts::TAU.sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The score of a doubtful onset among sure ones.
    fn support_at(frame: usize, sure: impl Iterator<Item = usize>) -> f32 {
        let mut candidates: Vec<_> = sure.map(|frame| OnsetCandidate { frame, logit: 3.0 }).collect();
        let place = candidates.partition_point(|it| it.frame < frame);
        candidates.insert(place, OnsetCandidate { frame, logit: -1.0 });
        rhythm_score(&candidates)[place]
    }

    #[test]
    fn an_onset_on_the_beat_is_supported_and_one_beside_it_is_not() {
        let beats = || (0..20).filter(|&beat| beat != 10).map(|beat| 45 * beat + beat * beat % 4);
        assert!(support_at(450, beats()) > 0.5);
        assert!(support_at(468, beats()) < -0.5);
    }

    #[test]
    fn free_time_and_a_lone_onset_give_no_opinion() {
        let mut random = fastrand::Rng::with_seed(0);
        let mut free: Vec<usize> = (0..400).map(|_| 2 * random.usize(..8000)).collect();
        free.sort_unstable();
        let opinions = (1001..15_000).step_by(500).map(|frame| support_at(frame, free.iter().copied()).abs());
        let mean = opinions.sum::<f32>() / 28.0;
        assert!(mean < 0.1, "{mean}");
        assert_eq!(support_at(10, [].into_iter()), 0.0);
    }
}
