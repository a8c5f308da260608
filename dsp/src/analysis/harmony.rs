//! How much each of the twelve semitones is used, from the partials of long windows.

use std::f32::consts::TAU;

use super::onsets::RATE;
use crate::partials::{Partial, PartialFinder, Stft};
use crate::{Hertz, Pitch, Seconds, SungNote};

const WINDOW: usize = 8192;
const HOP: usize = 2048;
const BAND: [Hertz; 2] = [Hertz(38.0), Hertz(2100.0)];

/// Until the tuning is known, pitches are counted in tenths of a semitone.
const BINS_PER_SEMITONE: usize = 10;

/// The start counts as the opening, fading over this time.
const OPENING: Seconds = Seconds(1.2);

/// A partial that is a harmonic of a lower one may be no note. It counts for this share.
const HARMONIC_SHARE: f32 = 0.35;

/// A partial is a harmonic to within this share of its frequency, which is 20 cents.
const HARMONIC_TOLERANCE: f32 = 0.012;

/// Amplitudes are raised to this power, and a note counts for no more seconds than this, so that neither a loud
/// bass nor a drone decides the key alone.
const COMPRESSION: f32 = 0.7;
const LONGEST_NOTE: f32 = 2.0;

/// The weight of each semitone from C. Only their proportions mean anything.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Harmony {
    /// Over the whole.
    pub chroma: [f32; 12],
    /// In the first seconds of sound, where a loop usually has its home chord.
    pub opening: [f32; 12],
    /// Semitones by which the tuning is above A440, within a half.
    pub offset: f32,
}

impl Harmony {
    /// Of notes, which must be in order.
    pub fn of_notes(notes: &[SungNote]) -> Self {
        let mut histogram = PitchHistogram::new();
        for note in notes {
            histogram.add(
                note.pitch,
                note.onset,
                ((note.offset - note.onset).0 as f32).min(LONGEST_NOTE) * note.velocity,
            );
        }
        histogram.harmony()
    }
}

struct PitchHistogram {
    whole: [f32; 12 * BINS_PER_SEMITONE],
    opening: [f32; 12 * BINS_PER_SEMITONE],
    start: Option<Seconds>,
}

impl PitchHistogram {
    fn new() -> Self {
        Self { whole: [0.0; _], opening: [0.0; _], start: None }
    }

    fn add(&mut self, pitch: Pitch, time: Seconds, weight: f32) {
        let bin = (pitch.0 * BINS_PER_SEMITONE as f32).round() as usize % self.whole.len();
        let age = time - *self.start.get_or_insert(time);
        self.whole[bin] += weight;
        self.opening[bin] += weight * (-(age.0 / OPENING.0).powi(2)).exp() as f32;
    }

    fn harmony(&self) -> Harmony {
        let semitones = |bin: usize| bin as f32 / BINS_PER_SEMITONE as f32;
        // The tuning is the circular mean of the pitches, with a semitone for a turn.
        let along = |axis: fn(f32) -> f32| -> f32 {
            self.whole.iter().enumerate().map(|(bin, weight)| weight * axis(TAU * semitones(bin))).sum()
        };
        let offset = along(f32::sin).atan2(along(f32::cos) + 1e-12) / TAU;
        let folded = |fine: &[f32; 12 * BINS_PER_SEMITONE]| {
            let mut classes = [0.0; 12];
            for (bin, weight) in fine.iter().enumerate() {
                let in_tune = semitones(bin) - offset + 12.0;
                // What lies between two semitones is a drum or a slide.
                classes[in_tune.round() as usize % 12] += weight * (TAU * in_tune).cos().max(0.0);
            }
            classes
        };
        Harmony { chroma: folded(&self.whole), opening: folded(&self.opening), offset }
    }
}

pub(super) struct ChromaAnalyzer {
    stft: Stft,
    finder: PartialFinder,
    histogram: PitchHistogram,
    time: Seconds,
}

impl ChromaAnalyzer {
    pub(super) fn new() -> Self {
        let finder = PartialFinder::new(RATE, WINDOW, BAND);
        Self { stft: Stft::new(WINDOW, HOP), finder, histogram: PitchHistogram::new(), time: Seconds(0.0) }
    }

    pub(super) fn push(&mut self, samples: &[f32]) {
        self.stft.push(samples, |spectrum| {
            let partials = self.finder.find(spectrum);
            for partial in partials {
                let share =
                    if partials.iter().any(|it| is_harmonic(partial, it)) { HARMONIC_SHARE } else { 1.0 };
                self.histogram.add(
                    partial.frequency.into(),
                    self.time,
                    share * partial.amplitude.powf(COMPRESSION),
                );
            }
            self.time += Seconds(HOP as f64 / f64::from(RATE.0));
        });
    }

    pub(super) fn finish(self) -> Harmony {
        self.histogram.harmony()
    }
}

/// Whether it is a stronger partial's third, fifth, sixth or seventh harmonic: those name another semitone.
fn is_harmonic(partial: &Partial, of: &Partial) -> bool {
    let ratio = partial.frequency.0 / of.frequency.0;
    of.amplitude > partial.amplitude
        && [3.0, 5.0, 6.0, 7.0].iter().any(|it| (ratio / it - 1.0).abs() < HARMONIC_TOLERANCE)
}
