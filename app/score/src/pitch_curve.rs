//! How a note's pitch moves about its key.

/// Semitones at the pitch wheel's full throw: General MIDI's default, and FL Studio's.
pub(crate) const BEND_RANGE: u8 = 2;

/// Nobody hears a bend of fewer semitones than this, and no transcriber measures one.
const LEAST_AUDIBLE: f32 = 0.08;

const CENTS_PER_SEMITONE: f32 = 100.0;

/// Straight lines through at least one point, in order. The pitch stays level before the first and after the last.
#[derive(Clone, Debug, PartialEq)]
pub struct PitchCurve(Vec<CurvePoint>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CurvePoint {
    /// Of the note's length, from 0 to 1.
    pub(crate) share: f32,
    /// Above the note's key.
    pub(crate) semitones: f32,
}

impl PitchCurve {
    /// The curve of a sung bend: `semitones` at even steps, kept within the pitch wheel's usual range. None if it
    /// would not be heard.
    pub fn new(semitones: impl IntoIterator<Item = f32>) -> Option<Self> {
        let range = f32::from(BEND_RANGE);
        let steps = Vec::from_iter(semitones);
        let point = |(step, semitones): (usize, &f32)| CurvePoint {
            share: step as f32 / steps.len() as f32,
            semitones: semitones.clamp(-range, range),
        };
        Self::through(steps.iter().enumerate().map(point).collect())
    }

    /// None if it would not be heard.
    pub(crate) fn through(points: Vec<CurvePoint>) -> Option<Self> {
        let is_flat = points.iter().all(|point| point.semitones.abs() < LEAST_AUDIBLE);
        (!is_flat).then_some(Self(points))
    }

    /// The curve of a note that is detuned by `cents` throughout.
    pub fn constant(cents: i16) -> Self {
        Self(vec![CurvePoint { share: 0.0, semitones: f32::from(cents) / CENTS_PER_SEMITONE }])
    }

    /// Semitones above the note's key, after `share` of its length. It does not allocate.
    pub fn at(&self, share: f32) -> f32 {
        let next = self.0.partition_point(|point| point.share <= share);
        let from = self.0[next.saturating_sub(1)];
        let Some(to) = self.0.get(next).filter(|_| next > 0) else { return from.semitones };
        from.semitones + (to.semitones - from.semitones) * (share - from.share) / (to.share - from.share)
    }

    /// Its corners: a share of the note's length, and semitones above its key.
    pub fn points(&self) -> impl Iterator<Item = (f32, f32)> {
        self.0.iter().map(|point| (point.share, point.semitones))
    }

    /// The most semitones by which it leaves the key, either way.
    pub(crate) fn reach(&self) -> f32 {
        self.0.iter().map(|point| point.semitones.abs()).fold(0.0, f32::max)
    }

    /// Of its points, which in a sung bend are evenly spaced.
    pub(crate) fn median_cents(&self) -> i16 {
        let mut sorted = Vec::from_iter(self.0.iter().map(|point| point.semitones));
        sorted.sort_by(f32::total_cmp);
        (CENTS_PER_SEMITONE * sorted[sorted.len() / 2]).round() as i16
    }
}
