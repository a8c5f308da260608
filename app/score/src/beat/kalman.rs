//! A Kalman filter over the time of a beat and the length of one.

use humroll_dsp::{Seconds, SungNote};

use crate::{Beats, Bpm};

/// An onset more standard deviations than this from where it was expected is on another step.
const GATE: f64 = 4.0;

/// A longer silence is a breath, after which a singer may come in at any time.
const BREATH: Seconds = Seconds(0.25);

/// In seconds, the standard deviation of an onset about its beat.
const TIGHT_JITTER: f64 = 0.017;
const LOOSE_JITTER: f64 = 0.032;

/// Below the first confidence an onset's variance grows as the inverse of it, down to the second.
const FULL_CONFIDENCE: f64 = 0.8;
const LEAST_CONFIDENCE: f64 = 0.3;

/// The smoother starts from the take's mean tempo, which it takes to be right to this share.
const MEAN_TEMPO_UNCERTAINTY: f64 = 0.1;

/// How well someone keeps time.
#[derive(Clone, Copy)]
pub(super) enum Steadiness {
    Tight,
    Loose,
    /// As tight, with a beat that never wanders: a click, or a project that plays in the room.
    TightToClick,
    LooseToClick,
}

impl Steadiness {
    pub(super) const FREE: [Self; 2] = [Self::Tight, Self::Loose];
    pub(super) const TO_CLICK: [Self; 2] = [Self::TightToClick, Self::LooseToClick];

    /// The variance, in square seconds, of an onset about its beat.
    fn jitter(self, note: &SungNote) -> f64 {
        let sure = match self {
            Self::Tight | Self::TightToClick => TIGHT_JITTER,
            Self::Loose | Self::LooseToClick => LOOSE_JITTER,
        };
        sure * sure * (FULL_CONFIDENCE / f64::from(note.confidence).max(LEAST_CONFIDENCE)).max(1.0)
    }

    /// Standard deviations: of the time in a beat, of the time in a breath, and of the tempo's ratio in a beat.
    fn process_noise(self) -> [f64; 3] {
        match self {
            Self::Tight => [0.002, 0.0, 0.005],
            Self::Loose => [0.012, 0.05, 0.013],
            Self::TightToClick | Self::LooseToClick => [0.0; 3],
        }
    }
}

/// All in seconds.
#[derive(Clone, Copy)]
pub(super) struct BeatFilter {
    time: f64,
    period: f64,
    time_variance: f64,
    covariance: f64,
    period_variance: f64,
}

impl BeatFilter {
    /// At `first`, with a period that is known to the share `uncertainty`.
    pub(super) fn start(first: &SungNote, period: Seconds, uncertainty: f64, steadiness: Steadiness) -> Self {
        Self {
            time: first.onset.0,
            period: period.0,
            time_variance: steadiness.jitter(first),
            covariance: 0.0,
            period_variance: (uncertainty * period.0).powi(2),
        }
    }

    pub(super) fn tempo(&self) -> Bpm {
        Bpm(60.0 / self.period)
    }

    pub(super) fn beats_until(&self, time: Seconds) -> Beats {
        Beats((time.0 - self.time) / self.period)
    }

    /// The prediction for after `beats`, the last `rest` of which are silent.
    pub(super) fn predict(&self, Beats(beats): Beats, rest: Seconds, steadiness: Steadiness) -> Self {
        let [slip, pause, drift] = steadiness.process_noise();
        let slip = slip * slip * beats + if rest > BREATH { pause * pause } else { 0.0 };
        let drift = (drift * self.period).powi(2) * beats;
        let carried = beats * (2.0 * self.covariance + beats * (self.period_variance + drift / 3.0));
        Self {
            time: self.time + beats * self.period,
            period: self.period,
            time_variance: self.time_variance + carried + slip,
            covariance: self.covariance + beats * (self.period_variance + drift / 2.0),
            period_variance: self.period_variance + drift,
        }
    }

    /// The filter once `note` has been heard to start now, and the logarithm of the density of that; or
    /// `None` if it is too far off.
    pub(super) fn observe(&self, note: &SungNote, steadiness: Steadiness) -> Option<(Self, f64)> {
        let variance = self.time_variance + steadiness.jitter(note);
        let squared_distance = (note.onset.0 - self.time).powi(2) / variance;
        let log_density = || -0.5 * (squared_distance + (std::f64::consts::TAU * variance).ln());
        (squared_distance < GATE * GATE).then(|| (self.updated(note, steadiness), log_density()))
    }

    fn updated(&self, note: &SungNote, steadiness: Steadiness) -> Self {
        let variance = self.time_variance + steadiness.jitter(note);
        let innovation = note.onset.0 - self.time;
        let time_gain = self.time_variance / variance;
        let period_gain = self.covariance / variance;
        Self {
            time: self.time + time_gain * innovation,
            period: self.period + period_gain * innovation,
            time_variance: self.time_variance * (1.0 - time_gain),
            covariance: self.covariance * (1.0 - time_gain),
            period_variance: self.period_variance - period_gain * self.covariance,
        }
    }

    /// One backward step of the smoother: `expected` is what this predicted for `beats` later, and `found` the
    /// smoothed state there.
    fn smoothed(&self, Beats(beats): Beats, expected: &Self, found: &Self) -> Self {
        let late = found.time - expected.time;
        let slow = found.period - expected.period;
        let determinant = expected.time_variance * expected.period_variance - expected.covariance.powi(2);
        let on_time = (expected.period_variance * late - expected.covariance * slow) / determinant;
        let on_period =
            (expected.time_variance * slow - expected.covariance * late) / determinant + beats * on_time;
        Self {
            time: self.time + self.time_variance * on_time + self.covariance * on_period,
            period: self.period + self.covariance * on_time + self.period_variance * on_period,
            ..*self
        }
    }
}

/// When each position fell, with the notes' jitter taken out by Rauch, Tung and Striebel's smoother.
pub(super) fn smooth(onsets: &[(&SungNote, Beats)], steadiness: Steadiness) -> Vec<(Seconds, Beats)> {
    let [(first, start), .., (last, end)] = onsets else {
        return onsets.iter().map(|&(note, position)| (note.onset, position)).collect();
    };
    let mut filters = vec![BeatFilter::start(
        first,
        (last.onset - first.onset) / (*end - *start).0,
        MEAN_TEMPO_UNCERTAINTY,
        steadiness,
    )];
    let mut expectations = Vec::with_capacity(onsets.len());
    for (index, pair) in onsets.windows(2).enumerate() {
        let beats = pair[1].1 - pair[0].1;
        let rest = pair[1].0.onset - pair[0].0.offset;
        let expected = filters[index].predict(beats, rest, steadiness);
        filters.push(expected.updated(pair[1].0, steadiness));
        expectations.push((beats, expected));
    }
    for (index, (beats, expected)) in expectations.iter().enumerate().rev() {
        filters[index] = filters[index].smoothed(*beats, expected, &filters[index + 1]);
    }
    let mut beats: Vec<_> =
        filters.iter().zip(onsets).map(|(filter, it)| (Seconds(filter.time), it.1)).collect();
    beats.dedup_by(|later, earlier| later.0 <= earlier.0);
    beats
}
