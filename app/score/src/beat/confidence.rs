//! How far a tempo can be trusted, from how nearly the times between attacks are whole steps of it.

use std::f64::consts::TAU;

use humroll_dsp::Seconds;

use super::tempo::FEWEST_NOTES;
use crate::Bpm;

/// The steps in a beat: eighths, triplets and sixteenths.
const DIVISIONS: [f64; 3] = [2.0, 3.0, 4.0];

/// Each attack is compared with so many before it. A singer's drift is slight over so few.
const NEIGHBOURS: usize = 3;

/// Attacks that are nearer than this are one, and after a longer rest a singer comes in anywhere.
const NEAREST: Seconds = Seconds(0.07);
const FURTHEST: Seconds = Seconds(3.0);

/// A tempo that was chosen to suit random attacks has about this coherence, over the root of their number.
const COHERENCE_BY_CHANCE: f64 = 1.4;

/// The logistic curve from coherence beyond chance to confidence: its middle, and its steepness.
const EVEN_ODDS: f64 = 0.05;
const STEEPNESS: f64 = 8.0;

/// From 0 to 1, how likely it is that `attacks`, which are in order, were played at `bpm`, or at half or double that.
pub fn tempo_confidence(attacks: &[Seconds], bpm: Bpm) -> f64 {
    let gaps_before = |(index, &attack): (usize, &Seconds)| {
        attacks[index.saturating_sub(NEIGHBOURS)..index].iter().map(move |&earlier| attack - earlier)
    };
    let gaps = attacks.iter().enumerate().flat_map(gaps_before);
    let gaps = Vec::from_iter(gaps.filter(|gap| (NEAREST..FURTHEST).contains(gap)).map(|gap| bpm.beats(gap)));
    if attacks.len() < FEWEST_NOTES || gaps.is_empty() {
        return 0.0;
    }
    let coherence = |division: f64| {
        gaps.iter().map(|gap| (TAU * division * gap.0).cos()).sum::<f64>() / gaps.len() as f64
    };
    let best = DIVISIONS.map(coherence).into_iter().fold(0.0, f64::max);
    let beyond_chance = best - COHERENCE_BY_CHANCE / (attacks.len() as f64).sqrt();
    1.0 / (1.0 + (STEEPNESS * (EVEN_ODDS - beyond_chance)).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(bpm: f64, beats: &[f64]) -> Vec<Seconds> {
        beats.iter().map(|beat| Seconds(beat * 60.0 / bpm)).collect()
    }

    #[test]
    fn a_rhythm_bears_out_its_own_tempo_and_no_other() {
        let rhythm = at(97.0, &[0.0, 1.0, 1.5, 2.0, 3.5, 4.0, 5.0, 5.5, 6.0, 8.0, 8.5, 9.0, 10.5, 11.0]);
        assert!(tempo_confidence(&rhythm, Bpm(97.0)) > 0.95);
        assert!(tempo_confidence(&rhythm, Bpm(115.0)) < 0.2);
        assert_eq!(tempo_confidence(&rhythm[..3], Bpm(97.0)), 0.0);
    }
}
