//! Tells one voice from chords: the partials of one voice are all harmonics of one fundamental.

use std::ops::Range;

use super::bass::BassTracker;
use super::frame::HOP;
use crate::partials::{Partial, PartialFinder, Stft};
use crate::{ANALYSIS_RATE, Frame, Hertz, Pitch};

/// 128 ms, which parts the harmonics of a chord's notes.
const WINDOW: usize = 2048;
const BAND: [Hertz; 2] = [Hertz(55.0), Hertz(3000.0)];

/// A spectrum is surely of several notes if this share of its partials is no harmonic of the best fundamental.
const SURELY_SEVERAL: f32 = 0.2;

/// A room's echo overlaps a singer's notes, which then seem several for up to half of the time.
const MOST_FOR_ONE_VOICE: f32 = 0.57;

/// An instrument's strings ring on under its next notes, and those are worth hearing long before that.
const MOST_FOR_ONE_INSTRUMENT: f32 = 0.3;

/// Below a guitar's lowest string. A bass's notes are too long in settling to be held to that.
const HIGHEST_BASS: Pitch = Pitch(39.5);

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

/// A backing or an echo is also heard in the rests, so for those all within 40 dB count.
const FAINTEST_ACCOMPANIMENT: f32 = 0.01;

/// A weaker partial is below the last bit of a 16-bit file. It is what is left of an echo that has been cancelled.
const SILENCE: f32 = 1e-5;

pub(crate) struct PolyphonyDetector {
    stft: Stft,
    finder: PartialFinder,
    /// One for each spectrum.
    readings: Vec<Reading>,
}

#[derive(Clone, Copy, Default)]
struct Reading {
    /// Of the strongest partial, or 0 if there is none.
    amplitude: f32,
    /// From 0 to 1: how surely it is of several notes.
    several: f32,
    /// The same, but that any bass counts as several. Its harmonics lie so close that a voice above it passes for some.
    other_than_a_voice: f32,
}

impl PolyphonyDetector {
    pub(crate) fn new() -> Self {
        let finder = PartialFinder::new(ANALYSIS_RATE, WINDOW, BAND);
        Self { stft: Stft::new(WINDOW, WINDOW), finder, readings: Vec::new() }
    }

    /// `bass` has had these samples already.
    pub(crate) fn push(&mut self, samples: &[f32], bass: &BassTracker) {
        self.stft.push(samples, |spectrum| {
            let bass = bass.pitch_at(self.readings.len() * WINDOW / HOP).map(Hertz::from);
            let partials = self.finder.find(spectrum);
            let reading = |strongest: &Partial| {
                let total: f32 = partials.iter().map(|partial| partial.amplitude).sum();
                let several = |harmonic: f32| ((1.0 - harmonic / total) / SURELY_SEVERAL).min(1.0);
                let of_voice = amplitude_of_one_voice(partials);
                // It is too low for its fundamental to be among the partials.
                let of_bass = bass.map_or(0.0, |hertz| Harmonics::of(hertz.0, partials).amplitude);
                Reading {
                    amplitude: strongest.amplitude,
                    several: several(of_voice.max(of_bass)),
                    other_than_a_voice: several(of_voice),
                }
            };
            self.readings.push(partials.first().map(reading).unwrap_or_default());
        });
    }

    /// The share of these frames of the pitch curve in which more than one voice sounds, however softly.
    /// Silence at either end does not count.
    pub(crate) fn share_in(&self, frames: &Range<usize>) -> f32 {
        let [start, end] =
            [frames.start, frames.end].map(|frame| self.readings.len().min(frame * HOP / WINDOW));
        let readings = &self.readings[start..end];
        let loudest = readings.iter().map(|it| it.amplitude).fold(0.0, f32::max);
        let is_heard = |it: &Reading| it.amplitude >= FAINTEST_ACCOMPANIMENT * loudest;
        let Some((first, last)) = readings.iter().position(is_heard).zip(readings.iter().rposition(is_heard))
        else {
            return 0.0;
        };
        let readings = &readings[first..=last];
        let several: f32 = readings.iter().filter(|it| is_heard(it)).map(|it| it.other_than_a_voice).sum();
        several / (readings.len() + 1) as f32
    }

    /// Whether several notes sound at once for much of the take, of whose frames some are in `pauses`.
    pub(crate) fn finish(mut self, curve: &[Frame], pauses: &[bool]) -> bool {
        let mut is_paused = (0..).map(|number| pauses.get(number * WINDOW / HOP) == Some(&true));
        self.readings.retain(|it| is_paused.next() == Some(false) && it.amplitude > SILENCE);
        self.readings.sort_unstable_by(|a, b| b.amplitude.total_cmp(&a.amplitude));
        let Some(&loud) = self.readings.get(self.readings.len() / LOUD_ONE_IN) else { return false };
        self.readings.retain(|it| it.amplitude >= FAINTEST * loud.amplitude);
        // One more, of one voice, so that a knock alone is no chord.
        let share = self.readings.iter().map(|it| it.several).sum::<f32>() / (self.readings.len() + 1) as f32;
        share > MOST_FOR_ONE_VOICE
            || (share > MOST_FOR_ONE_INSTRUMENT && is_instrument(curve) && !is_bass(curve))
    }
}

fn is_bass(curve: &[Frame]) -> bool {
    let pitches = || curve.iter().filter_map(|frame| frame.pitch);
    2 * pitches().filter(|&pitch| pitch < HIGHEST_BASS).count() > pitches().count()
}

fn is_instrument(curve: &[Frame]) -> bool {
    let wavers = || curve.windows(4).filter_map(|span| Some((span[3].pitch?.0 - span[0].pitch?.0).abs()));
    2 * wavers().filter(|&waver| waver < STEADIER_THAN_A_VOICE).count() > wavers().count()
}

/// The most of the partials' amplitude that the harmonics of one voice can have.
fn amplitude_of_one_voice(partials: &[Partial]) -> f32 {
    let divided = |partial: &Partial| {
        let hertz = partial.frequency.0;
        (1..=HIGHEST_HARMONIC).map(move |divisor| hertz / f32::from(divisor))
    };
    let fundamentals =
        partials.iter().take(STRONGEST_PARTIALS).flat_map(divided).filter(|&hertz| hertz >= BAND[0].0);
    let of_voices = fundamentals.map(|hertz| Harmonics::of(hertz, partials)).filter(Harmonics::suit_a_voice);
    of_voices.map(|harmonics| harmonics.amplitude).fold(0.0, f32::max)
}

/// The partials that are harmonics of one fundamental.
struct Harmonics {
    fundamental: f32,
    /// Their sum.
    amplitude: f32,
    /// Bit n is harmonic n.
    present: u128,
}

impl Harmonics {
    fn of(fundamental: f32, partials: &[Partial]) -> Self {
        let mut found = Self { fundamental, amplitude: 0.0, present: 0 };
        for &Partial { frequency: Hertz(hertz), amplitude } in partials {
            let number = (hertz / fundamental).round().max(1.0);
            let tolerance = (TOLERANCE_SHARE * hertz).max(LEAST_TOLERANCE_HZ);
            if (hertz - number * fundamental).abs()
                < tolerance.min(MOST_TOLERANCE_OF_FUNDAMENTAL * fundamental)
            {
                found.amplitude += amplitude;
                found.present |= 1 << number as u32;
            }
        }
        found
    }

    /// A voice has the first, or else the second and third, or the third to the fifth.
    fn suit_a_voice(&self) -> bool {
        let has = |harmonics: u128| self.present & harmonics == harmonics;
        has(0b10) || (self.fundamental > LOWEST_MISSING_FUNDAMENTAL_HZ && (has(0b1100) || has(0b11_1000)))
    }
}
