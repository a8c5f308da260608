//! The key of music with chords, from how much it uses each semitone.

use humroll_dsp::Harmony;

use crate::{Key, Scale};

/// The weight of each semitone above the tonic. The notes outside the scale tell keys apart, and those of
/// the tonic triad tell a key from its relative.
const MAJOR: [f32; 12] = [5.0, 0.0, 3.0, 0.0, 4.0, 3.0, 0.3, 4.5, 0.0, 3.0, 0.3, 2.5];
const MINOR: [f32; 12] = [5.0, 0.0, 2.8, 4.0, 0.0, 3.0, 0.0, 4.5, 3.0, 0.3, 2.6, 1.0];

/// What it adds to a key's correlation if the music opens on its tonic triad.
const OPENING_WEIGHT: f32 = 0.3;

/// In that triad, beside the third and the fifth.
const ROOT_WEIGHT: f32 = 1.4;

/// A key that fits this much worse than the best is not worth offering.
const RUNNER_UP_MARGIN: f32 = 0.15;

impl Key {
    /// The major and minor keys that `harmony` may be in, the likeliest first, each with a fit of up to 1.
    pub fn likeliest(harmony: &Harmony) -> Vec<(Self, f32)> {
        if harmony.chroma.iter().all(|&weight| weight <= 0.0) {
            return Vec::new();
        }
        let mut fits = Vec::new();
        for (scale, profile, third) in [(Scale::MAJOR, MAJOR, 4), (Scale::MINOR, MINOR, 3)] {
            let mut triad = [0.0; 12];
            triad[0] = ROOT_WEIGHT;
            triad[third] = 1.0;
            triad[7] = 1.0;
            fits.extend((0..12).map(|root| {
                let whole = correlation(harmony.chroma.map(f32::sqrt), profile, root);
                let opening = correlation(harmony.opening, triad, root);
                (Self::new(root as i32, scale), (whole + OPENING_WEIGHT * opening) / (1.0 + OPENING_WEIGHT))
            }));
        }
        fits.sort_by(|a, b| b.1.total_cmp(&a.1));
        let least = fits[0].1 - RUNNER_UP_MARGIN;
        fits.retain(|&(_, fit)| fit > least);
        fits
    }
}

/// Pearson's, of weights from C with a profile from `root`.
fn correlation(mut weights: [f32; 12], profile: [f32; 12], root: usize) -> f32 {
    weights.rotate_left(root);
    let [a, b] = [weights, profile].map(|values| values.map(|it| it - values.iter().sum::<f32>() / 12.0));
    let dot = |a: &[f32; 12], b: &[f32; 12]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(&a, &b) / (dot(&a, &a).sqrt() * dot(&b, &b).sqrt()).max(f32::MIN_POSITIVE)
}
