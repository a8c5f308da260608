//! The network's cross-entropy on a lesson, and its gradient by back-propagation.

use humroll_dsp::fitting::Network;
use humroll_dsp::fitting::network::{
    DILATIONS, OUTPUT_ROWS, Row, TAPS, WIDTH, add_product, bias_row, probability, tap_rows,
};

use super::lesson::Lesson;

const ZERO: Row = [0.0; WIDTH];

/// Which parameters the gradient is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    All,
    /// The biases and the outputs.
    WithoutTaps,
}

/// The loss summed over the lesson's frames, and its gradient in the network's own layout.
pub(super) fn of(network: &Network, lesson: &Lesson, scope: Scope) -> (f32, Vec<Row>) {
    let mut layers = vec![lesson.rows.clone()];
    for layer in 0..DILATIONS.len() {
        let mut output = Vec::new();
        network.run_layer(layer, &layers[layer], &mut output);
        layers.push(output);
    }

    let mut gradient = vec![ZERO; network.0.len()];
    let mut blame = vec![ZERO; lesson.answers.len()];
    let mut loss = 0.0;
    for ((row, answers), blame) in layers[DILATIONS.len()].iter().zip(&lesson.answers).zip(&mut blame) {
        let odds = network.read_out(row);
        let outputs = [odds.onset, odds.sounding, odds.settled].into_iter().zip(answers);
        for ((log_odds, (answer, weight)), index) in outputs.zip(OUTPUT_ROWS) {
            // Beyond this the errors would be denormal numbers, which are slow.
            let log_odds = log_odds.max(-25.0);
            let said = probability(log_odds);
            loss += weight * ((1.0 - answer) * log_odds - said.ln());
            let error = weight * (said - if *answer < 1e-9 { 0.0 } else { *answer });
            add_scaled(&mut gradient[index], row, error);
            add_scaled(blame, &network.0[index], error);
        }
    }
    for layer in (0..DILATIONS.len()).rev() {
        blame = through_layer(network, layer, &layers, blame, &mut gradient, scope);
    }
    (loss, gradient)
}

/// Takes the loss's gradient at a layer's output back to its input, and to its parameters on the way.
fn through_layer(
    network: &Network,
    layer: usize,
    layers: &[Vec<Row>],
    mut blame: Vec<Row>,
    gradient: &mut [Row],
    scope: Scope,
) -> Vec<Row> {
    let (dilation, input, output) = (DILATIONS[layer], &layers[layer], &layers[layer + 1]);
    let mut earlier = vec![ZERO; input.len()];
    earlier[dilation..][..blame.len()].copy_from_slice(&blame);

    let carried = if layer == 0 { 0.0 } else { 1.0 };
    let sides = output.as_flattened().iter().zip(input[dilation..].as_flattened());
    for (blame, (&output, &input)) in blame.as_flattened_mut().iter_mut().zip(sides) {
        *blame = if output > carried * input { *blame } else { 0.0 };
    }
    blame.iter().for_each(|row| add_scaled(&mut gradient[bias_row(layer)], row, 1.0));

    for tap in (0..TAPS).filter(|_| layer > 0) {
        let weights = transposed(&network.0[tap_rows(layer, tap)]);
        add_product(&mut earlier[tap * dilation..][..blame.len()], &blame, &weights);
    }
    if scope == Scope::All {
        // With the blame padded, one transposed block of the input serves all three taps.
        let mut padded = vec![ZERO; input.len().next_multiple_of(WIDTH) + 2 * dilation];
        padded[2 * dilation..][..blame.len()].copy_from_slice(&blame);
        for (index, block) in input.chunks(WIDTH).enumerate() {
            let block = transposed(block);
            for tap in 0..TAPS {
                let blame = &padded[index * WIDTH + (2 - tap) * dilation..][..WIDTH];
                add_product(&mut gradient[tap_rows(layer, tap)], &block, blame);
            }
        }
    }
    earlier
}

pub(super) fn transposed(rows: &[Row]) -> [Row; WIDTH] {
    let mut columns = [ZERO; WIDTH];
    for (index, row) in rows.iter().enumerate().take(WIDTH) {
        columns.iter_mut().zip(row).for_each(|(column, value)| column[index] = *value);
    }
    columns
}

pub(super) fn add_scaled(sum: &mut Row, row: &Row, scale: f32) {
    sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += scale * value);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::{descent, lessons};

    #[test]
    fn the_gradient_is_the_slope_of_the_loss() {
        let (network, lesson) = (descent::untrained(), lessons(0..1, |_| true)[0].split(20).swap_remove(10));
        let (_, gradient) = of(&network, &lesson, Scope::All);
        for row in [tap_rows(0, 0).start + 3, tap_rows(3, 2).start + 9, bias_row(5), OUTPUT_ROWS.start + 1] {
            let size = gradient[row].iter().map(|it| it * it).sum::<f32>().sqrt();
            let loss_after = |step: f32| {
                let mut moved = network.clone();
                add_scaled(&mut moved.0[row], &gradient[row], step / size);
                of(&moved, &lesson, Scope::WithoutTaps).0
            };
            let slope = (loss_after(0.01) - loss_after(-0.01)) / 0.02;
            assert!((slope / size - 1.0).abs() < 0.05, "row {row}: {slope} against {size}");
        }
    }
}
