//! A multilayer perceptron with any number of layers and outputs, which runs on many inputs at once.

use super::product::{FeatureVector, WIDTH, add_product};
use super::weights::{Tensor, WeightsError, load_weights};

/// Fully connected layers, of which all but the last are rectified.
#[derive(Clone)]
pub struct DenseNet {
    layers: Vec<Layer>,
}

/// Inputs and outputs are padded to whole [`FeatureVector`]s, so that every product is of square matrices.
#[derive(Clone)]
struct Layer {
    /// For each vector of the output, a row for each input.
    weights: Vec<Vec<FeatureVector>>,
    biases: Vec<FeatureVector>,
}

impl DenseNet {
    /// From a safetensors `file`. `sizes` has the number of inputs, and then that of each layer's outputs.
    pub fn load(file: &[u8], sizes: &[usize]) -> Result<Self, WeightsError> {
        let tensors = tensors(sizes);
        let mut parameters = vec![0.0; tensors.last().map_or(0, |last| last.range().end)];
        load_weights(file, &tensors, &mut parameters)?;
        let layer =
            |[weight, bias]: &[Tensor; 2]| Layer::new(&parameters[weight.range()], &parameters[bias.range()]);
        Ok(Self { layers: tensors.as_chunks().0.iter().map(layer).collect() })
    }

    /// The outputs for each of `inputs`. The sizes are the first and the last of those that it was loaded with.
    pub fn forward<const INPUTS: usize, const OUTPUTS: usize>(
        &self,
        inputs: &[[f32; INPUTS]],
    ) -> Vec<[f32; OUTPUTS]> {
        let mut states = columns(inputs.iter().map(|input| &input[..]), INPUTS);
        for (index, layer) in self.layers.iter().enumerate() {
            if index > 0 {
                let values = states.iter_mut().flat_map(|column| column.as_flattened_mut());
                values.for_each(|value| *value = value.max(0.0));
            }
            states = layer.run(&states, inputs.len());
        }
        (0..inputs.len()).map(|row| std::array::from_fn(|at| states[at / WIDTH][row][at % WIDTH])).collect()
    }
}

impl Layer {
    fn new(weights: &[f32], biases: &[f32]) -> Self {
        let mut weights = columns(weights.chunks(biases.len()), biases.len());
        for rows in &mut weights {
            rows.resize(rows.len().next_multiple_of(WIDTH), [0.0; WIDTH]);
        }
        Self { weights, biases: biases.chunks(WIDTH).map(padded).collect() }
    }

    fn run(&self, inputs: &[Vec<FeatureVector>], count: usize) -> Vec<Vec<FeatureVector>> {
        let output = |(weights, &bias): (&Vec<FeatureVector>, &FeatureVector)| {
            let mut sums = vec![bias; count];
            for (input, square) in inputs.iter().zip(weights.chunks(WIDTH)) {
                add_product(&mut sums, input, square);
            }
            sums
        };
        self.weights.iter().zip(&self.biases).map(output).collect()
    }
}

/// Each layer's weights, whose axes are input and output, and then its biases.
fn tensors(sizes: &[usize]) -> Vec<Tensor> {
    let mut tensors: Vec<Tensor> = Vec::new();
    for (layer, shape) in sizes.windows(2).enumerate() {
        for (name, shape) in [("weight", shape), ("bias", &shape[1..])] {
            let start = tensors.last().map_or(0, |last| last.range().end);
            tensors.push(Tensor::new(format!("layers.{layer}.{name}"), shape, start));
        }
    }
    tensors
}

/// Cuts a matrix, whose `rows` have this `length`, into columns that are one vector wide.
fn columns<'a>(rows: impl Iterator<Item = &'a [f32]> + Clone, length: usize) -> Vec<Vec<FeatureVector>> {
    let column =
        |first: usize| rows.clone().map(|row| padded(&row[first..length.min(first + WIDTH)])).collect();
    (0..length).step_by(WIDTH).map(column).collect()
}

fn padded(values: &[f32]) -> FeatureVector {
    let mut vector = [0.0; WIDTH];
    vector[..values.len()].copy_from_slice(values);
    vector
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inference::save_weights;

    #[test]
    fn layers_of_any_size_equal_their_definition() {
        const SIZES: [usize; 3] = [70, 130, 3];
        let number = |index: usize| (index * index % 7) as f32 - 2.0;
        let tensors = tensors(&SIZES);
        let parameters: Vec<f32> = (0..tensors[3].range().end).map(number).collect();
        let layer = |layer: usize, inputs: &[f32]| -> Vec<f32> {
            let [weights, biases] = [0, 1].map(|part| &parameters[tensors[2 * layer + part].range()]);
            let sum = |output: usize| {
                let products =
                    inputs.iter().zip(weights.chunks(biases.len())).map(|(it, row)| it * row[output]);
                biases[output] + products.sum::<f32>()
            };
            (0..biases.len()).map(sum).collect()
        };
        let inputs: [[f32; 70]; 2] = [1, 5].map(|seed| std::array::from_fn(|at| number(seed * at) - 0.5));
        let network = DenseNet::load(&save_weights(&tensors, &parameters), &SIZES).unwrap();
        for (input, output) in inputs.iter().zip(network.forward::<70, 3>(&inputs)) {
            let hidden: Vec<f32> = layer(0, input).iter().map(|it| it.max(0.0)).collect();
            assert!(hidden.contains(&0.0) && hidden.iter().any(|&it| it > 0.0));
            assert_eq!(output[..], layer(1, &hidden));
        }
    }
}
