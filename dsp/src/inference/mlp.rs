//! A multilayer perceptron with one hidden layer and one output.

use super::weights::Tensor;

/// `INPUTS` numbers, through `HIDDEN` rectified units, to one logit.
#[derive(Clone)]
pub struct Mlp<const INPUTS: usize, const HIDDEN: usize> {
    /// The parameters: a row of weights for each input, and then the three rows that the constants name.
    pub rows: Vec<[f32; HIDDEN]>,
}

impl<const INPUTS: usize, const HIDDEN: usize> Mlp<INPUTS, HIDDEN> {
    const HIDDEN_BIAS_ROW: usize = INPUTS;
    /// The row of the output's weights.
    pub const OUTPUT_WEIGHT_ROW: usize = INPUTS + 1;
    /// The row that starts with the output's bias. The rest of it is unused.
    pub const OUTPUT_BIAS_ROW: usize = INPUTS + 2;

    /// A network whose parameters are all 0.
    pub fn zeros() -> Self {
        Self { rows: vec![[0.0; HIDDEN]; Self::OUTPUT_BIAS_ROW + 1] }
    }

    /// The names, shapes and places of the parameters.
    pub fn tensors() -> [Tensor; 4] {
        [
            Tensor::new("hidden.weight", &[INPUTS, HIDDEN], 0),
            Tensor::new("hidden.bias", &[HIDDEN], Self::HIDDEN_BIAS_ROW * HIDDEN),
            Tensor::new("output.weight", &[HIDDEN], Self::OUTPUT_WEIGHT_ROW * HIDDEN),
            Tensor::new("output.bias", &[1], Self::OUTPUT_BIAS_ROW * HIDDEN),
        ]
    }

    /// The hidden layer's activations.
    pub fn hidden(&self, inputs: &[f32; INPUTS]) -> [f32; HIDDEN] {
        let mut sums = self.rows[Self::HIDDEN_BIAS_ROW];
        for (row, input) in self.rows.iter().zip(inputs) {
            sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += input * weight);
        }
        sums.map(|sum| sum.max(0.0))
    }

    /// The output, from the hidden layer's activations.
    pub fn logit(&self, hidden: &[f32; HIDDEN]) -> f32 {
        let products = hidden.iter().zip(&self.rows[Self::OUTPUT_WEIGHT_ROW]).map(|(a, b)| a * b);
        self.rows[Self::OUTPUT_BIAS_ROW][0] + products.sum::<f32>()
    }
}
