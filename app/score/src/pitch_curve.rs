//! How a note's pitch moves about its key.

/// Semitones at the pitch wheel's full throw: General MIDI's default, and FL Studio's.
pub(crate) const BEND_RANGE: u8 = 2;

/// Nobody hears a bend of fewer semitones than this, and no transcriber measures one.
const LEAST_AUDIBLE: f32 = 0.08;

const CENTS_PER_SEMITONE: f32 = 100.0;

/// Semitones above a note's key, at even steps through its length. There is at least one step.
#[derive(Clone, Debug, PartialEq)]
pub struct PitchCurve(Vec<f32>);

impl PitchCurve {
    /// The curve through `semitones`, kept within the pitch wheel's range. None if it would not be heard.
    pub fn new(semitones: impl IntoIterator<Item = f32>) -> Option<Self> {
        let range = f32::from(BEND_RANGE);
        let steps = Vec::from_iter(semitones.into_iter().map(|step| step.clamp(-range, range)));
        let is_flat = steps.iter().all(|step| step.abs() < LEAST_AUDIBLE);
        (!is_flat).then_some(Self(steps))
    }

    /// The curve of a note that is detuned by `cents` throughout.
    pub fn constant(cents: i16) -> Self {
        Self(vec![f32::from(cents) / CENTS_PER_SEMITONE])
    }

    /// Its steps.
    pub fn semitones(&self) -> &[f32] {
        &self.0
    }

    pub(crate) fn median_cents(&self) -> i16 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f32::total_cmp);
        (CENTS_PER_SEMITONE * sorted[sorted.len() / 2]).round() as i16
    }
}
