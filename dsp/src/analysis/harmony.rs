//! How much each of the twelve semitones is used, from the partials of long windows.

use std::f32::consts::TAU;

use super::MusicAnalyzer;
use crate::partials::{Partial, PartialFinder, Spectra};
use crate::{Hertz, Pitch, Seconds, SungNote};

const WINDOW: usize = 8192;
const HOP: usize = 2048;
const BAND: [Hertz; 2] = [Hertz(38.0), Hertz(2100.0)];

/// Until the tuning is known, pitches are counted in tenths of a semitone.
const FINENESS: usize = 10;

/// The start counts as the opening, fading over this time.
const OPENING: Seconds = Seconds(1.2);

/// A partial that is a harmonic of a lower one may be no note. It counts for this share.
const HARMONIC_SHARE: f32 = 0.35;

/// The weight of each semitone from C. Only their proportions mean anything.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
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
        let mut counts = Counts::new();
        for note in notes {
            counts.add(
                note.pitch,
                note.onset,
                ((note.offset - note.onset).0 as f32).min(2.0) * note.velocity,
            );
        }
        counts.harmony()
    }
}

struct Counts {
    whole: [f32; 12 * FINENESS],
    opening: [f32; 12 * FINENESS],
    start: Option<Seconds>,
}

impl Counts {
    fn new() -> Self {
        Self { whole: [0.0; _], opening: [0.0; _], start: None }
    }

    fn add(&mut self, pitch: Pitch, time: Seconds, weight: f32) {
        let place = (pitch.0 * FINENESS as f32).round() as usize % self.whole.len();
        let age = time - *self.start.get_or_insert(time);
        self.whole[place] += weight;
        self.opening[place] += weight * (-(age.0 / OPENING.0).powi(2)).exp() as f32;
    }

    fn harmony(&self) -> Harmony {
        let semitones = |place: usize| place as f32 / FINENESS as f32;
        let along = |axis: fn(f32) -> f32| -> f32 {
            self.whole.iter().enumerate().map(|(place, weight)| weight * axis(TAU * semitones(place))).sum()
        };
        let offset = along(f32::sin).atan2(along(f32::cos) + 1e-12) / TAU;
        let folded = |fine: &[f32; 12 * FINENESS]| {
            let mut classes = [0.0; 12];
            for (place, weight) in fine.iter().enumerate() {
                let in_tune = semitones(place) - offset + 12.0;
                // What lies between two semitones is a drum or a slide.
                classes[in_tune.round() as usize % 12] += weight * (TAU * in_tune).cos().max(0.0);
            }
            classes
        };
        Harmony { chroma: folded(&self.whole), opening: folded(&self.opening), offset }
    }
}

pub(super) struct HarmonyMeter {
    spectra: Spectra,
    finder: PartialFinder,
    counts: Counts,
    time: Seconds,
}

impl HarmonyMeter {
    pub(super) fn new() -> Self {
        let finder = PartialFinder::new(MusicAnalyzer::RATE, WINDOW, BAND);
        Self { spectra: Spectra::new(WINDOW, HOP), finder, counts: Counts::new(), time: Seconds(0.0) }
    }

    pub(super) fn push(&mut self, samples: &[f32]) {
        self.spectra.push(samples, |spectrum| {
            let partials = self.finder.find(spectrum);
            for partial in partials {
                let share =
                    if partials.iter().any(|it| is_harmonic(partial, it)) { HARMONIC_SHARE } else { 1.0 };
                self.counts.add(partial.frequency.into(), self.time, share * partial.amplitude.powf(0.7));
            }
            self.time += Seconds(HOP as f64 / f64::from(MusicAnalyzer::RATE.0));
        });
    }

    pub(super) fn finish(self) -> Harmony {
        self.counts.harmony()
    }
}

/// Whether it is a stronger partial's third, fifth, sixth or seventh harmonic: those name another semitone.
fn is_harmonic(partial: &Partial, of: &Partial) -> bool {
    let ratio = partial.frequency.0 / of.frequency.0;
    of.amplitude > partial.amplitude && [3.0, 5.0, 6.0, 7.0].iter().any(|it| (ratio / it - 1.0).abs() < 0.012)
}
