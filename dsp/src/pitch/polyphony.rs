//! Tells one voice from chords: the partials of one voice are all harmonics of one fundamental.

use crate::partials::{Partial, PartialFinder, Stft};
use crate::{ANALYSIS_RATE, Frame, Hertz};

/// 128 ms, which parts the harmonics of a chord's notes.
const WINDOW: usize = 2048;
const BAND: [Hertz; 2] = [Hertz(55.0), Hertz(3000.0)];

/// A spectrum is surely of several notes if this share of its partials is no harmonic of the best fundamental.
const SURELY_SEVERAL: f32 = 0.2;

/// A room's echo overlaps a singer's notes, which then seem several for up to half of the time.
const MOST_FOR_ONE_VOICE: f32 = 0.57;

/// An instrument's strings ring on under its next notes, and those are worth hearing long before that.
const MOST_FOR_ONE_INSTRUMENT: f32 = 0.3;

/// In semitones over 30 ms. A throat wavers by more than this for most of the time.
const STEADIER_THAN_A_VOICE: f32 = 0.035;

/// The take's loud level is that which one spectrum in this many exceeds.
const LOUD_ONE_IN: usize = 10;

/// The fundamental is sought among so many of the strongest partials, each taken for up to this harmonic.
const STRONGEST_PARTIALS: usize = 3;
const HIGHEST_HARMONIC: u8 = 8;

/// A partial is a harmonic within this share of its frequency, or these hertz if that is more, but never
/// further off than this share of the fundamental.
const TOLERANCE_SHARE: f32 = 0.025;
const LEAST_TOLERANCE_HZ: f32 = 5.0;
const MOST_TOLERANCE_OF_FUNDAMENTAL: f32 = 0.25;

/// A small microphone loses the lowest harmonics. But any chord fits a missing fundamental that is below this.
const LOWEST_MISSING_FUNDAMENTAL_HZ: f32 = 80.0;

/// Only spectra within 18 dB of the take's loud ones count.
const FAINTEST: f32 = 0.125;

pub(crate) struct PolyphonyDetector {
    stft: Stft,
    finder: PartialFinder,
    /// For each spectrum with partials: the amplitude of its strongest, and how surely it is of several notes.
    readings: Vec<(f32, f32)>,
}

impl PolyphonyDetector {
    pub(crate) fn new() -> Self {
        let finder = PartialFinder::new(ANALYSIS_RATE, WINDOW, BAND);
        Self { stft: Stft::new(WINDOW, WINDOW), finder, readings: Vec::new() }
    }

    pub(crate) fn push(&mut self, samples: &[f32]) {
        self.stft.push(samples, |spectrum| {
            if let partials @ [strongest, ..] = self.finder.find(spectrum) {
                self.readings
                    .push((strongest.amplitude, (inharmonic_share(partials) / SURELY_SEVERAL).min(1.0)));
            }
        });
    }

    /// Whether several notes sound at once for much of the take.
    pub(crate) fn finish(mut self, curve: &[Frame]) -> bool {
        self.readings.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let Some(&(loud, _)) = self.readings.get(self.readings.len() / LOUD_ONE_IN) else { return false };
        self.readings.retain(|&(amplitude, _)| amplitude >= FAINTEST * loud);
        // One more, of one voice, so that a knock alone is no chord.
        let share =
            self.readings.iter().map(|(_, several)| several).sum::<f32>() / (self.readings.len() + 1) as f32;
        share > MOST_FOR_ONE_VOICE || (share > MOST_FOR_ONE_INSTRUMENT && is_instrument(curve))
    }
}

fn is_instrument(curve: &[Frame]) -> bool {
    let wavers = || curve.windows(4).filter_map(|span| Some((span[3].pitch?.0 - span[0].pitch?.0).abs()));
    2 * wavers().filter(|&waver| waver < STEADIER_THAN_A_VOICE).count() > wavers().count()
}

fn inharmonic_share(partials: &[Partial]) -> f32 {
    let divided = |partial: &Partial| {
        let hertz = partial.frequency.0;
        (1..=HIGHEST_HARMONIC).map(move |divisor| hertz / f32::from(divisor))
    };
    let fundamentals =
        partials.iter().take(STRONGEST_PARTIALS).flat_map(divided).filter(|&hertz| hertz >= BAND[0].0);
    let best = fundamentals.map(|hertz| harmonic_amplitude(partials, hertz)).fold(0.0, f32::max);
    1.0 - best / partials.iter().map(|partial| partial.amplitude).sum::<f32>()
}

/// The sum of the partials that are harmonics of `fundamental`, if a voice could have that.
fn harmonic_amplitude(partials: &[Partial], fundamental: f32) -> f32 {
    let mut sum = 0.0;
    let mut present = 0_u64;
    for &Partial { frequency: Hertz(hertz), amplitude } in partials {
        let number = (hertz / fundamental).round().max(1.0);
        let tolerance = (TOLERANCE_SHARE * hertz).max(LEAST_TOLERANCE_HZ);
        if (hertz - number * fundamental).abs() < tolerance.min(MOST_TOLERANCE_OF_FUNDAMENTAL * fundamental) {
            sum += amplitude;
            present |= 1 << number as u32;
        }
    }
    // Bit n is harmonic n: the first, or else the second and third, or the third to the fifth.
    let has = |harmonics: u64| present & harmonics == harmonics;
    if has(0b10) || (fundamental > LOWEST_MISSING_FUNDAMENTAL_HZ && (has(0b1100) || has(0b11_1000))) {
        sum
    } else {
        0.0
    }
}
