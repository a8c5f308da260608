//! Runs a [`ConvNet`] a frame at a time, with every tap in the present or the past.

use super::conv::{ConvNet, TAPS, bias_row, tap_rows};
use super::product::{FeatureVector, WIDTH, add_product};

/// The past that a network's taps can still reach. Before the first frame, every layer's input is 0.
#[derive(Clone)]
pub(crate) struct CausalState {
    /// For each layer, a ring of its latest inputs.
    rings: Vec<Vec<FeatureVector>>,
    frame: usize,
}

impl CausalState {
    pub(crate) fn new(dilations: &[usize]) -> Self {
        let ring = |dilation: &usize| vec![[0.0; WIDTH]; (TAPS - 1) * dilation + 1];
        Self { rings: dilations.iter().map(ring).collect(), frame: 0 }
    }

    /// The last layer's activations for the next frame, which a kernel's last tap and the residual read. It does not allocate.
    pub(crate) fn step(&mut self, network: &ConvNet, mut input: FeatureVector) -> FeatureVector {
        for (layer, ring) in self.rings.iter_mut().enumerate() {
            let length = ring.len();
            let dilation = (length - 1) / (TAPS - 1);
            ring[self.frame % length] = input;
            let mut sums = [network.rows[bias_row(layer)]];
            for tap in 0..TAPS {
                let index = (self.frame + 1 + tap * dilation) % length;
                add_product(&mut sums, &ring[index..], &network.rows[tap_rows(layer, tap)]);
            }
            let residual = if layer == 0 { 0.0 } else { 1.0 };
            input.iter_mut().zip(sums[0]).for_each(|(state, sum)| *state = residual * *state + sum.max(0.0));
        }
        self.frame += 1;
        input
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_its_definition() {
        const DILATIONS: [usize; 3] = [1, 4, 2];
        let mut random = fastrand::Rng::with_seed(0);
        let mut vector = || -> FeatureVector { std::array::from_fn(|_| 0.2 * random.f32() - 0.1) };
        let mut network = ConvNet::zeros(&DILATIONS, &[]);
        network.rows.fill_with(&mut vector);
        let inputs: Vec<FeatureVector> = (0..40).map(|_| vector()).collect();

        let mut state = CausalState::new(&DILATIONS);
        let stepped: Vec<FeatureVector> = inputs.iter().map(|&input| state.step(&network, input)).collect();
        let mut states = inputs;
        for (layer, dilation) in DILATIONS.into_iter().enumerate() {
            let output = |frame: usize, channel: usize| {
                let tap = |tap: usize| {
                    let input = states[frame.checked_sub((TAPS - 1 - tap) * dilation)?];
                    let rows = &network.rows[tap_rows(layer, tap)];
                    Some(input.iter().zip(rows).map(|(input, row)| input * row[channel]).sum::<f32>())
                };
                let sum = network.rows[bias_row(layer)][channel] + (0..TAPS).filter_map(tap).sum::<f32>();
                sum.max(0.0) + if layer == 0 { 0.0 } else { states[frame][channel] }
            };
            states = (0..states.len())
                .map(|frame| std::array::from_fn(|channel| output(frame, channel)))
                .collect();
        }
        assert!(states.as_flattened().iter().zip(stepped.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-5));
    }
}
