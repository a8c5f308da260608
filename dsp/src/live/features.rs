//! What the network is told of each frame. Levels and pitches are relative, so gain and key hardly matter.
//!
//! Each feature is divided by its usual size. Changing any of this needs `cargo xtask train-live`.

use super::history::History;
use super::period::{Harmonics, Period, PeriodFinder};
use super::spectrum::{BANDS, Spectrum, decibels};
use crate::inference::conv::{FeatureVector, WIDTH};
use crate::inference::squash;
use crate::{ANALYSIS_RATE, Hertz, Pitch};

/// In decibels a frame: how fast the two peak levels fall, and the noise floor rises.
const SLOW_RELEASE: f32 = 0.02;
const FAST_RELEASE: f32 = 0.3;
const FLOOR_RISE: f32 = 0.03;

/// What is this far below the peak level counts as silence, and a band this far below its frame as empty.
const DYNAMIC_RANGE_DB: f32 = 60.0;
const SPECTRAL_RANGE_DB: f32 = 65.0;

/// The frames that pass before the history is full, and the noise floor can be told.
const WARM_UP_FRAMES: u8 = 3;

/// The share by which each frame moves the recent mean of a level, and the two means of the pitch.
const LEVEL_SMOOTHING: f32 = 0.3;
const PITCH_SMOOTHINGS: [f32; 2] = [0.12, 0.04];
/// In semitones: those means are drawn along by a leap, to within this.
const PITCH_LEASH: f32 = 3.0;

/// The level is measured over whole periods, so that it does not ripple, and over at least so many samples.
const LEVEL_SAMPLES: f32 = 128.0;
/// The samples in which an attack first shows.
const ATTACK_SAMPLES: usize = 64;

/// The aperiodicity below which a pitch is remembered.
const PITCHED: f32 = 0.25;

/// So many frames back, the pitch is compared with the present one, in units of so many semitones.
const PITCH_LAGS: [(usize, f32); 5] = [(1, 0.2), (2, 0.3), (4, 0.5), (7, 0.7), (11, 1.0)];
const PAST_PITCHES: usize = 11;

/// A frame's pitch and level.
#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    /// Of the newest 10 to 20 ms. It means nothing where there is no pitch.
    pub latest_pitch: Pitch,
    /// Of the newest 30 ms.
    pub pitch: Pitch,
    /// Of those 30 ms: from 0 for an exact repeat to 1 for noise.
    pub aperiodicity: f32,
    /// Beside full scale.
    pub level_db: f32,
    /// Of the two pitches.
    pub(super) latest_harmonics: Harmonics,
    pub(super) harmonics: Harmonics,
}

/// One frame.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    /// The network's input.
    pub features: FeatureVector,
    /// What its outputs are relative to.
    pub measured: Measurement,
}

#[derive(Clone)]
pub(super) struct FeatureExtractor {
    periods: PeriodFinder,
    spectrum: Spectrum,
    levels: PastLevels,
    pitches: PastPitches,
    mean_bands: [f32; BANDS],
}

impl FeatureExtractor {
    pub(super) fn new() -> Self {
        let silence = decibels(0.0);
        Self {
            periods: PeriodFinder::new(),
            spectrum: Spectrum::new(),
            levels: PastLevels {
                frames: 0,
                slow_peak: silence,
                fast_peak: silence,
                floor: silence,
                last: silence,
                mean: silence,
            },
            pitches: PastPitches { latest: [0.0; PAST_PITCHES], means: [0.0; 2], last_long: 0.0 },
            mean_bands: [silence; BANDS],
        }
    }

    /// To be called every 10 ms.
    pub(super) fn next(&mut self, history: &History) -> Observation {
        let [short, long] = self.periods.measure(history);
        let level_db = level(history, short);
        let attack_db = newest_level(history, ATTACK_SAMPLES);
        let levels = self.levels.features(level_db, attack_db);
        let pitches = self.pitches.features(short, long);

        let heard_db = self.levels.last;
        let bands = self.spectrum.measure(history).map(|band| band.max(heard_db - SPECTRAL_RANGE_DB));
        let shape = bands.map(|band| (band - heard_db + 28.0) / 14.0);
        let mut changes = [0.0; BANDS];
        for ((change, mean), band) in changes.iter_mut().zip(&mut self.mean_bands).zip(bands) {
            *change = (band - *mean) / 6.0;
            *mean += LEVEL_SMOOTHING * (band - *mean);
        }
        let flux = changes.iter().map(|change| change.abs()).sum::<f32>() / BANDS as f32;

        let mut features = [0.0; WIDTH];
        let values = shape.into_iter().chain(changes).chain([2.0 * flux - 1.0]).chain(levels).chain(pitches);
        features.iter_mut().zip(values).for_each(|(feature, value)| *feature = squash(value));
        let measured = Measurement {
            latest_pitch: short.pitch,
            pitch: long.pitch,
            aperiodicity: long.aperiodicity,
            level_db,
            latest_harmonics: short.harmonics,
            harmonics: long.harmonics,
        };
        Observation { features, measured }
    }
}

fn level(history: &History, period: Period) -> f32 {
    let length = ANALYSIS_RATE.0 as f32 / Hertz::from(period.pitch).0;
    let samples = match period.aperiodicity < PITCHED {
        true => length * (LEVEL_SAMPLES / length).ceil(),
        false => 1.5 * LEVEL_SAMPLES,
    };
    newest_level(history, samples.round() as usize)
}

fn newest_level(history: &History, samples: usize) -> f32 {
    decibels(
        history.wideband.iter().take(samples).map(|sample| sample * sample).sum::<f32>() / samples as f32,
    )
}

/// In decibels.
#[derive(Clone)]
struct PastLevels {
    frames: u8,
    slow_peak: f32,
    fast_peak: f32,
    floor: f32,
    last: f32,
    mean: f32,
}

impl PastLevels {
    fn features(&mut self, level: f32, attack: f32) -> [f32; 6] {
        self.slow_peak = level.max(self.slow_peak - SLOW_RELEASE);
        let silence = self.slow_peak - DYNAMIC_RANGE_DB;
        let level = level.max(silence);
        self.fast_peak = level.max(self.fast_peak - FAST_RELEASE);
        self.frames = self.frames.saturating_add(1);
        let floor = if self.frames <= WARM_UP_FRAMES { level } else { self.floor + FLOOR_RISE };
        self.floor = floor.clamp(silence, level);
        let features = [
            (level - self.slow_peak) / 10.0 + 1.0,
            (level - self.fast_peak) / 5.0,
            (level - self.floor) / 15.0 - 1.0,
            (level - self.last) / 2.0,
            (level - self.mean) / 3.0,
            (attack.max(silence) - level) / 4.0,
        ];
        self.last = level;
        self.mean += LEVEL_SMOOTHING * (level - self.mean);
        features
    }
}

/// As MIDI numbers. Through a consonant or a rest, they stay at the last pitch that was heard.
#[derive(Clone)]
struct PastPitches {
    /// The newest first.
    latest: [f32; PAST_PITCHES],
    means: [f32; 2],
    last_long: f32,
}

impl PastPitches {
    fn features(&mut self, short: Period, long: Period) -> [f32; 17] {
        let pitch = short.pitch.0;
        let is_pitched = short.aperiodicity < PITCHED;
        let trust = (2.0 - short.aperiodicity / PITCHED).clamp(0.0, 1.0);
        // Squashed first, so that a wild pitch that is half trusted does not pass for a leap.
        let above = |other: f32, unit: f32| trust * squash((pitch - other) / unit);
        let noisiness = |period: Period| 0.6 * (period.aperiodicity + 0.002).ln() + 2.0;
        let [first, second, third, fourth, fifth] =
            PITCH_LAGS.map(|(lag, unit)| above(self.latest[lag - 1], unit));
        let features = [
            noisiness(short),
            noisiness(long),
            2.0 * short.margin - 1.0,
            2.0 * long.margin - 1.0,
            trust * (pitch - 57.0) / 12.0,
            above(long.pitch.0, 0.2),
            above(long.pitch.0, 4.0),
            first,
            second,
            third,
            fourth,
            fifth,
            above(self.latest[0], 4.0),
            above(self.latest[PAST_PITCHES / 2], 5.0),
            above(self.means[0], 0.7),
            above(self.means[1], 0.7),
            0.5 * ((long.pitch.0 - self.last_long).abs() + 0.003).ln() + 1.2,
        ];
        self.last_long = long.pitch.0;
        self.latest.rotate_right(1);
        self.latest[0] = if is_pitched { pitch } else { self.latest[1] };
        if is_pitched {
            for (mean, smoothing) in self.means.iter_mut().zip(PITCH_SMOOTHINGS) {
                *mean = pitch + (1.0 - smoothing) * (*mean - pitch).clamp(-PITCH_LEASH, PITCH_LEASH);
            }
        }
        features
    }
}
