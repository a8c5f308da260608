//! Adam, which scales each weight's step by the history of its slope.

const MOMENTUM: [f32; 2] = [0.9, 0.995];

/// Keeps a weight with no slope out of the subnormal numbers, which are slow.
const FLOOR: f32 = 1e-20;

/// One weight's running means, of its slope and of that squared.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moments {
    mean: f32,
    square: f32,
}

/// One step of a descent.
pub(crate) struct Adam {
    unbias: [f32; 2],
}

impl Adam {
    /// Steps count from 1.
    pub(crate) fn at(step: i32) -> Self {
        Self { unbias: MOMENTUM.map(|momentum| 1.0 / (1.0 - momentum.powi(step))) }
    }

    /// Takes `slope` into `moments`. The weight should fall by this much, for each unit of learning rate.
    pub(crate) fn pull(&self, Moments { mean, square }: &mut Moments, slope: f32) -> f32 {
        *mean += (1.0 - MOMENTUM[0]) * (slope + FLOOR - *mean);
        *square += (1.0 - MOMENTUM[1]) * (slope * slope + FLOOR - *square);
        self.unbias[0] * *mean / ((self.unbias[1] * *square).sqrt() + 1e-8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_slope_of_any_size_pulls_by_one_from_the_first_step() {
        for slope in [0.001_f32, -40.0] {
            let mut moments = Moments::default();
            for step in 1..=50 {
                let pull = Adam::at(step).pull(&mut moments, slope);
                assert!((pull - slope.signum()).abs() < 1e-3, "{pull} at step {step}");
            }
        }
    }
}
