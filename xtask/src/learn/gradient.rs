//! The network's cross-entropy on an example, and its gradient by back-propagation.

use humroll_dsp::inference::conv::{FeatureVector, TAPS, WIDTH, add_product, bias_row, tap_rows};
use humroll_dsp::inference::{ConvNet, sigmoid};
use humroll_dsp::training::network::DILATIONS;

use super::example::{Target, TrainingExample};

const ZERO: FeatureVector = [0.0; WIDTH];

/// Below these the errors would be denormal numbers, which are slow.
const LEAST_LOGIT: f32 = -25.0;
const LEAST_TARGET: f32 = 1e-9;

/// Which parameters the gradient is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    All,
    /// The biases and the outputs.
    WithoutTaps,
}

/// The loss summed over the example's frames, and its gradient in the network's own layout.
pub(super) fn of(network: &ConvNet, example: &TrainingExample, scope: Scope) -> (f32, Vec<FeatureVector>) {
    let mut layers = vec![example.rows.clone()];
    for layer in 0..DILATIONS.len() {
        let mut output = Vec::new();
        network.run_layer(layer, &layers[layer], &mut output);
        layers.push(output);
    }

    let mut gradient = vec![ZERO; network.rows.len()];
    let mut output_gradient = vec![ZERO; example.targets.len()];
    let mut loss = 0.0;
    for ((row, targets), output_gradient) in
        layers[DILATIONS.len()].iter().zip(&example.targets).zip(&mut output_gradient)
    {
        for (output, (&Target { probability, weight }, index)) in
            targets.iter().zip(network.output_rows()).enumerate()
        {
            let logit = network.logit(output, row).max(LEAST_LOGIT);
            let predicted = sigmoid(logit);
            loss += weight * ((1.0 - probability) * logit - predicted.ln());
            let error = weight * (predicted - if probability < LEAST_TARGET { 0.0 } else { probability });
            add_scaled(&mut gradient[index], row, error);
            add_scaled(output_gradient, &network.rows[index], error);
        }
    }
    for layer in (0..DILATIONS.len()).rev() {
        output_gradient = backward(network, layer, &layers, output_gradient, &mut gradient, scope);
    }
    (loss, gradient)
}

/// Takes the loss's gradient at a layer's output back to its input, and to its parameters on the way.
fn backward(
    network: &ConvNet,
    layer: usize,
    layers: &[Vec<FeatureVector>],
    mut output_gradient: Vec<FeatureVector>,
    gradient: &mut [FeatureVector],
    scope: Scope,
) -> Vec<FeatureVector> {
    let dilation = DILATIONS[layer];
    let input = &layers[layer];
    let output = &layers[layer + 1];
    let mut input_gradient = vec![ZERO; input.len()];
    input_gradient[dilation..][..output_gradient.len()].copy_from_slice(&output_gradient);

    let residual = if layer == 0 { 0.0 } else { 1.0 };
    let sides = output.as_flattened().iter().zip(input[dilation..].as_flattened());
    for (output_gradient, (&output, &input)) in output_gradient.as_flattened_mut().iter_mut().zip(sides) {
        *output_gradient = if output > residual * input { *output_gradient } else { 0.0 };
    }
    output_gradient.iter().for_each(|row| add_scaled(&mut gradient[bias_row(layer)], row, 1.0));

    for tap in (0..TAPS).filter(|_| layer > 0) {
        let weights = transposed(&network.rows[tap_rows(layer, tap)]);
        add_product(
            &mut input_gradient[tap * dilation..][..output_gradient.len()],
            &output_gradient,
            &weights,
        );
    }
    if scope == Scope::All {
        // With the output's gradient padded, one transposed block of the input serves all three taps.
        let mut padded = vec![ZERO; input.len().next_multiple_of(WIDTH) + 2 * dilation];
        padded[2 * dilation..][..output_gradient.len()].copy_from_slice(&output_gradient);
        for (index, block) in input.chunks(WIDTH).enumerate() {
            let block = transposed(block);
            for tap in 0..TAPS {
                let output_gradient = &padded[index * WIDTH + (2 - tap) * dilation..][..WIDTH];
                add_product(&mut gradient[tap_rows(layer, tap)], &block, output_gradient);
            }
        }
    }
    input_gradient
}

pub(super) fn transposed(rows: &[FeatureVector]) -> [FeatureVector; WIDTH] {
    let mut columns = [ZERO; WIDTH];
    for (index, row) in rows.iter().enumerate().take(WIDTH) {
        columns.iter_mut().zip(row).for_each(|(column, value)| column[index] = *value);
    }
    columns
}

pub(super) fn add_scaled(sum: &mut FeatureVector, row: &FeatureVector, scale: f32) {
    sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += scale * value);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::{descent, examples};

    #[test]
    fn the_gradient_is_the_slope_of_the_loss() {
        let network = descent::untrained();
        let example = examples(0..1, |_| true)[0].split(20).swap_remove(10);
        let (_, gradient) = of(&network, &example, Scope::All);
        for row in
            [tap_rows(0, 0).start + 3, tap_rows(3, 2).start + 9, bias_row(5), network.output_rows().start + 1]
        {
            let size = gradient[row].iter().map(|it| it * it).sum::<f32>().sqrt();
            let loss_after = |step: f32| {
                let mut moved = network.clone();
                add_scaled(&mut moved.rows[row], &gradient[row], step / size);
                of(&moved, &example, Scope::WithoutTaps).0
            };
            let slope = (loss_after(0.01) - loss_after(-0.01)) / 0.02;
            assert!((slope / size - 1.0).abs() < 0.05, "row {row}: {slope} against {size}");
        }
    }
}
