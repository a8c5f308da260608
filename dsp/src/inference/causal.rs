//! Runs a [`ConvNet`] a frame at a time, with every tap in the present or the past.
//!
//! Between two frames the weights leave the processor's caches, and fetching them takes far longer than the
//! arithmetic. So they are kept in 16 bits, and the taps in the past are applied to many frames at once.

use super::conv::{ConvNet, TAPS, bias_row, tap_rows};
use super::product::{FeatureVector, WIDTH};
use super::quantised::QuantisedMatrix;

/// The taps before the one that reads the present.
const PAST_TAPS: usize = TAPS - 1;

/// A network, and the past that its taps can still reach. Before the first frame, every layer's input is 0.
#[derive(Clone)]
pub(crate) struct CausalNet<const OUTPUTS: usize> {
    layers: Vec<Layer>,
    outputs: QuantisedMatrix<OUTPUTS>,
    frame: usize,
}

/// Its frames are grouped in batches, each as long as its dilation.
#[derive(Clone)]
struct Layer {
    taps: [QuantisedMatrix<WIDTH>; TAPS],
    bias: FeatureVector,
    /// A ring of inputs, with one batch for each tap in the past.
    inputs: Vec<FeatureVector>,
    /// For each frame of the present batch, the bias and what the taps in the past add to it.
    sums: Vec<FeatureVector>,
}

impl<const OUTPUTS: usize> CausalNet<OUTPUTS> {
    /// For so many `sequences`, whose frames take turns.
    pub(crate) fn new(network: &ConvNet, sequences: usize) -> Self {
        let layer = |(layer, dilation): (usize, &usize)| Layer {
            taps: std::array::from_fn(|tap| {
                let rows = &network.rows[tap_rows(layer, tap)];
                QuantisedMatrix::new(|input, output| rows[input][output])
            }),
            bias: network.rows[bias_row(layer)],
            inputs: vec![[0.0; WIDTH]; PAST_TAPS * dilation * sequences],
            sums: vec![[0.0; WIDTH]; dilation * sequences],
        };
        let output_rows = &network.rows[network.output_rows()];
        Self {
            layers: network.dilations.iter().enumerate().map(layer).collect(),
            outputs: QuantisedMatrix::new(|input, output| output_rows[output][input]),
            frame: 0,
        }
    }

    /// The outputs for the next frame. It does not allocate.
    pub(crate) fn step(&mut self, features: FeatureVector) -> [f32; OUTPUTS] {
        let mut states = features;
        for (index, layer) in self.layers.iter_mut().enumerate() {
            let sums = layer.step(self.frame, states);
            let residual = if index == 0 { 0.0 } else { 1.0 };
            states.iter_mut().zip(sums).for_each(|(state, sum)| *state = residual * *state + sum.max(0.0));
        }
        self.frame += 1;
        let mut outputs = [[0.0; OUTPUTS]];
        self.outputs.add_product(&mut outputs, &[states]);
        outputs[0]
    }
}

impl Layer {
    /// The convolution, whose last tap reads this `input`.
    fn step(&mut self, frame: usize, input: FeatureVector) -> FeatureVector {
        let Self { taps: [past_taps @ .., present_tap], bias, inputs, sums } = self;
        let dilation = sums.len();
        let oldest = frame % inputs.len();
        let place = frame % dilation;
        if place == 0 {
            sums.fill(*bias);
            for (index, tap) in past_taps.iter().enumerate() {
                tap.add_product(sums, &inputs[(oldest + index * dilation) % inputs.len()..]);
            }
        }
        inputs[oldest] = input;
        present_tap.add_product(&mut sums[place..=place], &inputs[oldest..]);
        sums[place]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_of_two_sequences_equals_the_definition() {
        const DILATIONS: [usize; 3] = [1, 4, 2];
        let mut random = fastrand::Rng::with_seed(0);
        let mut vector = || -> FeatureVector { std::array::from_fn(|_| 0.2 * random.f32() - 0.1) };
        let mut network = ConvNet::zeros(&DILATIONS, &["one", "other"]);
        network.rows.fill_with(&mut vector);
        let inputs: Vec<FeatureVector> = (0..40).map(|_| vector()).collect();

        let mut causal = CausalNet::new(&network, 2);
        let step_after_another = |&input: &FeatureVector| {
            causal.step(vector());
            causal.step(input)
        };
        let stepped: Vec<[f32; 2]> = inputs.iter().map(step_after_another).collect();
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
        for (state, outputs) in states.iter().zip(stepped) {
            for (row, output) in network.rows[network.output_rows()].iter().zip(outputs) {
                let defined: f32 = state.iter().zip(row).map(|(state, weight)| state * weight).sum();
                assert!((output - defined).abs() < 2e-5, "{output} for {defined}");
            }
        }
    }
}
