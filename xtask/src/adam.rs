//! Adam, which scales each weight's step by the history of its gradient.

/// The decay of the two moments.
const BETAS: [f32; 2] = [0.9, 0.995];

const EPSILON: f32 = 1e-8;

/// Keeps a weight with no gradient out of the subnormal numbers, which are slow.
const FLOOR: f32 = 1e-20;

/// One weight's running means, of its gradient and of that squared.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moments {
    mean: f32,
    square: f32,
}

/// One step of a descent.
pub(crate) struct Adam {
    bias_correction: [f32; 2],
}

impl Adam {
    /// Steps count from 1.
    pub(crate) fn at(step: i32) -> Self {
        Self { bias_correction: BETAS.map(|beta| 1.0 / (1.0 - beta.powi(step))) }
    }

    /// Takes `gradient` into `moments`. The weight should fall by this much, for each unit of learning rate.
    pub(crate) fn update(&self, Moments { mean, square }: &mut Moments, gradient: f32) -> f32 {
        *mean += (1.0 - BETAS[0]) * (gradient + FLOOR - *mean);
        *square += (1.0 - BETAS[1]) * (gradient * gradient + FLOOR - *square);
        self.bias_correction[0] * *mean / ((self.bias_correction[1] * *square).sqrt() + EPSILON)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_slope_of_any_size_updates_by_one_from_the_first_step() {
        for gradient in [0.001_f32, -40.0] {
            let mut moments = Moments::default();
            for step in 1..=50 {
                let update = Adam::at(step).update(&mut moments, gradient);
                assert!((update - gradient.signum()).abs() < 1e-3, "{update} at step {step}");
            }
        }
    }
}
