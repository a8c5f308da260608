//! A stretch of a take, its candidates, and the features of those that the networks read.
//!
//! Every level is measured against another, so that the recording's gain makes no difference.

use super::candidates::{self, Candidate};
use super::spectrogram::{
    BANDS, Bands, FRAMES_PER_SECOND, SILENCE, STEPS, Spectrogram, SpectrogramBuilder, centre_hz, decibels,
};
use crate::{SampleRate, Seconds};

/// A feature of 1 is so many decibels.
const UNIT_DB: f32 = 20.0;
/// A band's level is held above 55 dB below the peak, and 30 dB below it is a feature of 0.
const FLOOR: f32 = 3e-6;
const CENTRE: f32 = 1e-3;

/// The edges of the spans that tell whether a candidate is a hit, in frames from its start.
const ONSET_EDGES: [isize; 15] = [-36, -20, -12, -8, -5, -3, -1, 0, 1, 2, 3, 5, 8, 12, 20];
/// For that, the bands are summed in pairs.
const ONSET_BANDS: usize = BANDS / 2;
/// The steps of the envelope that it reads, on either side of the start.
const ONSET_STEPS: isize = 12;
/// The other candidates that it reads, on either side.
const NEIGHBOURS: isize = 3;
/// The nearness of one of those falls by a factor of e in this time.
const NEARNESS: Seconds = Seconds(0.12);
/// A tenth of the frames are taken to hold only the room's noise.
const NOISE_QUANTILE: usize = 10;
/// The size of [`Passage::onset_features`].
pub const ONSET_FEATURES: usize =
    (ONSET_EDGES.len() - 1) * ONSET_BANDS + 2 * ONSET_STEPS as usize + 6 * NEIGHBOURS as usize + 4;

/// The edges of the spans that tell what a hit sounds like, in frames from its start.
const TIMBRE_EDGES: [isize; 8] = [0, 2, 4, 6, 9, 13, 19, 30];
/// The frames before a hit which show what still rings under it.
const RINGING: [isize; 2] = [-3, -1];
/// That is subtracted from a hit, but this share of a band is always left, since ringing dies away.
const LEAST_LEFT: f32 = 0.1;
/// A hit has this many frames, however soon the next comes.
const FEWEST_FRAMES: isize = 3;
/// The steps of the envelope that show its attack.
const ATTACK_STEPS: isize = 15;
/// Regularisation leans less on smaller features. The ringing and the attack say less than a band of the hit does,
/// and the level of a whole span says more.
const RINGING_WEIGHT: f32 = 0.3;
const ATTACK_WEIGHT: f32 = 0.5;
const SPAN_LEVEL_WEIGHT: f32 = 2.0;
/// The size of [`Passage::timbre_features`].
pub const TIMBRE_FEATURES: usize = TIMBRE_EDGES.len() * (BANDS + 1) + BANDS + ATTACK_STEPS as usize;

/// A hit has died away 25 dB below its peak, or after a second.
const DIED_AWAY: f32 = 3e-3;
const MOST_FRAMES: isize = FRAMES_PER_SECOND as isize;

/// A take, or up to a few minutes of one.
pub struct Passage {
    spectrogram: Spectrogram,
    /// The power of each frame.
    totals: Vec<f32>,
    /// In order of time.
    pub candidates: Vec<Candidate>,
    usual_peak: f32,
    noise: f32,
}

impl Passage {
    /// Of a whole recording.
    pub fn of(samples: &[f32], rate: SampleRate) -> Self {
        let mut builder = SpectrogramBuilder::new(rate);
        builder.push(samples);
        Self::new(builder.result)
    }

    pub(super) fn new(spectrogram: Spectrogram) -> Self {
        let totals: Vec<f32> = spectrogram.frames.iter().map(|frame| frame.iter().sum()).collect();
        let candidates = candidates::find(&spectrogram, &totals);
        let mut sorted = totals.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        Self {
            usual_peak: candidates::usual_peak(&candidates),
            noise: sorted.get(sorted.len() / NOISE_QUANTILE).copied().unwrap_or(SILENCE),
            spectrogram,
            totals,
            candidates,
        }
    }

    /// What tells whether the candidate of this index is a hit.
    pub fn onset_features(&self, index: usize) -> [f32; ONSET_FEATURES] {
        let candidate = &self.candidates[index];
        let start = candidate.frame();
        let mut features = Vec::with_capacity(ONSET_FEATURES);
        for edges in ONSET_EDGES.windows(2) {
            let bands = self.mean(start + edges[0]..start + edges[1]);
            let pairs = bands.as_chunks().0.iter();
            features.extend(pairs.map(|[low, high]| level(0.5 * (low + high) / candidate.peak)));
        }
        features.extend(self.envelope(candidate, -ONSET_STEPS..ONSET_STEPS));
        for offset in (-NEIGHBOURS..=NEIGHBOURS).filter(|&offset| offset != 0) {
            let other = index.checked_add_signed(offset).and_then(|other| self.candidates.get(other));
            features.extend(other.map_or([0.0; 3], |other| {
                let nearness = (-(other.time() - candidate.time()).0.abs() / NEARNESS.0).exp() as f32;
                [1.0, rise(other), ratio(other.peak, candidate.peak)].map(|it| 2.0 * nearness * it)
            }));
        }
        features.extend([
            rise(candidate),
            2.0 * ratio(candidate.peak, self.usual_peak),
            ratio(self.peak(candidate, start + MOST_FRAMES / 5), self.usual_peak),
            level(self.noise / candidate.peak),
        ]);
        features.try_into().expect("the constant counts them")
    }

    /// What a `hit` sounds like, up to the `next`.
    pub fn timbre_features(&self, hit: &Candidate, next: Option<&Candidate>) -> [f32; TIMBRE_FEATURES] {
        let start = hit.frame();
        let end = self.end(hit, next).min(start + TIMBRE_EDGES[TIMBRE_EDGES.len() - 1]);
        let peak = self.peak(hit, end);
        // The last frame stands in for those that the next hit hides, so that the tempo changes little.
        let span =
            |edges: &[isize]| self.mean((start + edges[0]..start + edges[1]).map(|it| it.min(end - 1)));
        let spans = TIMBRE_EDGES.windows(2).map(span).chain([self.mean(start..end)]);
        let ringing = span(&RINGING);
        let mut features = Vec::with_capacity(TIMBRE_FEATURES);
        for bands in spans {
            let own =
                |band: usize| (bands[band] - ringing[band]).max(LEAST_LEFT * bands[band]) / peak + FLOOR;
            let powers: Bands = std::array::from_fn(own);
            // The shape of the spectrum is kept apart from its level, which changes as a groove clips the sound.
            let total: f32 = powers.iter().sum();
            features.extend(powers.map(|power| decibels(power / (CENTRE * total)) / UNIT_DB));
            features.push(SPAN_LEVEL_WEIGHT * decibels(total) / UNIT_DB);
        }
        features.extend(ringing.map(|power| RINGING_WEIGHT * level(power / peak)));
        features.extend(self.envelope(hit, 0..ATTACK_STEPS).map(|it| ATTACK_WEIGHT * it));
        features.try_into().expect("the constant counts them")
    }

    /// The level of a `hit`'s loudest frame, in dBFS.
    pub fn level_db(&self, hit: &Candidate, next: Option<&Candidate>) -> f32 {
        decibels(self.peak_and_length(hit, next).0)
    }

    /// The power of a `hit`'s loudest frame, and how long it lasts.
    pub(super) fn peak_and_length(&self, hit: &Candidate, next: Option<&Candidate>) -> (f32, Seconds) {
        let end = self.end(hit, next).min(hit.frame() + MOST_FRAMES);
        let peak = self.peak(hit, end);
        let floor = (DIED_AWAY * peak).max(2.0 * self.noise);
        let is_audible = |frame: &isize| self.totals.get(frame.cast_unsigned()).is_some_and(|&it| it > floor);
        let last = (hit.frame()..end).rfind(is_audible).unwrap_or(hit.frame());
        let frames = (last + 1 - hit.frame()).max(FEWEST_FRAMES);
        (peak, Seconds(frames as f64 / FRAMES_PER_SECOND as f64))
    }

    /// The share of a `hit`'s first 30 ms that lies between these frequencies.
    pub(super) fn share_in(&self, hertz: std::ops::Range<f32>, hit: &Candidate) -> f32 {
        let bands = self.mean(hit.frame()..hit.frame() + FEWEST_FRAMES);
        let inside = (0..BANDS).filter(|&band| hertz.contains(&centre_hz(band)));
        inside.map(|band| bands[band]).sum::<f32>() / bands.iter().sum::<f32>()
    }

    /// The power of its next 30 ms.
    pub(super) fn tail(&self, hit: &Candidate) -> f32 {
        self.mean(hit.frame() + FEWEST_FRAMES..hit.frame() + 2 * FEWEST_FRAMES).iter().sum()
    }

    /// The first frame whose window holds some of the `next` hit, or lies beyond the passage.
    fn end(&self, hit: &Candidate, next: Option<&Candidate>) -> isize {
        let end = next.map_or(self.totals.len().cast_signed(), |next| next.frame() - 1);
        end.max(hit.frame() + FEWEST_FRAMES)
    }

    fn peak(&self, hit: &Candidate, end: isize) -> f32 {
        let frames = self.totals.iter().take(end.cast_unsigned()).skip(hit.frame().cast_unsigned());
        frames.copied().fold(SILENCE, f32::max)
    }

    fn mean(&self, frames: impl ExactSizeIterator<Item = isize>) -> Bands {
        let share = 1.0 / frames.len() as f32;
        frames.fold([0.0; BANDS], |sums, frame| {
            let bands = self.spectrogram.frame(frame);
            std::array::from_fn(|band| sums[band] + share * bands[band])
        })
    }

    /// At these `steps` from a candidate's start, beside the loudest of its first frames.
    fn envelope(&self, candidate: &Candidate, steps: std::ops::Range<isize>) -> impl Iterator<Item = f32> {
        let at = |step: isize| {
            let index = candidate.step.checked_add_signed(step);
            index.and_then(|index| self.spectrogram.envelope.get(index)).copied().unwrap_or(SILENCE)
        };
        let loudest = (0..FEWEST_FRAMES * STEPS as isize).map(at).fold(SILENCE, f32::max);
        steps.map(move |step| ratio(at(step), loudest) + 0.5)
    }
}

/// Of a power, as a share of a peak.
fn level(share: f32) -> f32 {
    decibels((share + FLOOR) / CENTRE) / UNIT_DB
}

/// Between two powers, up to 50 dB either way.
fn ratio(power: f32, other: f32) -> f32 {
    (decibels(power / other) / UNIT_DB).clamp(-2.5, 2.5)
}

fn rise(candidate: &Candidate) -> f32 {
    0.5 * candidate.rise.ln()
}
