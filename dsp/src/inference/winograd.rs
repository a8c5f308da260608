//! A convolution of three taps by Winograd's algorithm F(2, 3): four matrix products give two frames, not six.

use fearless_simd::{Level, dispatch};

use super::product::{FeatureVector, WIDTH, add_product};

/// Pairs of frames that are multiplied at a time: few enough to stay in the processor's cache.
const PAIRS: usize = 24;

const ZEROS: FeatureVector = [0.0; WIDTH];

/// Shows `sink` the index and the sums of each frame whose three taps, `dilation` apart, lie inside `input`.
pub(super) fn convolve(
    input: &[FeatureVector],
    [first, middle, last]: [&[FeatureVector]; 3],
    dilation: usize,
    mut sink: impl FnMut(usize, &FeatureVector),
) {
    let blended = |sign: f32| {
        let row =
            |row: usize| plus(&plus(&first[row], 1.0, &last[row]), sign, &middle[row]).map(|it| 0.5 * it);
        Vec::from_iter((0..WIDTH).map(row))
    };
    let weights: [&[FeatureVector]; 4] = [first, &blended(1.0), &blended(-1.0), last];

    // Each of these frames is paired with the one a dilation later, with which it shares two inputs.
    let frames = input.len() - 2 * dilation;
    let earlier = Vec::from_iter((0..frames).filter(|frame| (frame / dilation).is_multiple_of(2)));
    let mut factors = [[ZEROS; PAIRS]; 4];
    let mut products = [[ZEROS; PAIRS]; 4];
    dispatch!(Level::new(), _ => {
        for earlier in earlier.chunks(PAIRS) {
            for (pair, frame) in earlier.iter().enumerate() {
                let [a, b, c, d] = [0, 1, 2, 3].map(|tap| input.get(frame + tap * dilation).unwrap_or(&ZEROS));
                factors[0][pair] = plus(a, -1.0, c);
                factors[1][pair] = plus(b, 1.0, c);
                factors[2][pair] = plus(c, -1.0, b);
                factors[3][pair] = plus(b, -1.0, d);
            }
            for ((products, factors), weights) in products.iter_mut().zip(&factors).zip(weights) {
                products.fill(ZEROS);
                add_product(&mut products[..earlier.len()], factors, weights);
            }
            for (pair, &frame) in earlier.iter().enumerate() {
                let [a, b, c, d] = [0, 1, 2, 3].map(|index| &products[index][pair]);
                sink(frame, &plus(&plus(a, 1.0, b), 1.0, c));
                if frame + dilation < frames {
                    sink(frame + dilation, &plus(&plus(b, -1.0, c), -1.0, d));
                }
            }
        }
    });
}

#[inline(always)]
fn plus(a: &FeatureVector, sign: f32, b: &FeatureVector) -> FeatureVector {
    let mut sum = *a;
    sum.iter_mut().zip(b).for_each(|(sum, b)| *sum += sign * b);
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_the_definition_at_any_length_and_dilation() {
        let rows = |count: usize, seed: usize| -> Vec<FeatureVector> {
            (0..count).map(|row| std::array::from_fn(|column| ((seed + row * column) % 7) as f32)).collect()
        };
        let kernel = [1, 2, 3].map(|seed| rows(WIDTH, seed));
        for (frames, dilation) in [(1, 1), (200, 1), (101, 3), (30, 24)] {
            let input = rows(frames + 2 * dilation, 4);
            let mut expected = vec![ZEROS; frames];
            (0..3).for_each(|tap| add_product(&mut expected, &input[tap * dilation..], &kernel[tap]));
            let mut found = vec![ZEROS; frames];
            convolve(&input, kernel.each_ref().map(Vec::as_slice), dilation, |frame, sums| {
                found[frame] = *sums
            });
            assert_eq!(found, expected, "{frames} frames, {dilation} apart");
        }
    }
}
