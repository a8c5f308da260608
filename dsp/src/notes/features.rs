//! The network's input for each frame. Levels are relative, so the recording's gain does not matter.
//!
//! Each feature is scaled and shifted to spread about 0 by about 1. The network was trained with these scales,
//! so changing one means training it again.

use std::ops::Range;

use super::network::CONTEXT;
use crate::inference::conv::{FeatureVector, WIDTH};
use crate::inference::{sigmoid, squash};
use crate::pitch::{BAND_COUNT, Power, Timbre};
use crate::voice::VoiceEvidence;
use crate::{Analysis, Pitch, Seconds};

/// The take's loud level is that of its voiced frame of this rank, so that a cough does not set it.
const LOUD_RANK: usize = 20;

/// The usual pitch is the median of the frames that are within this of the loud level.
const SINGING_RANGE_DB: f32 = 15.0;

const MIDDLE_C: Pitch = Pitch(60.0);

/// The network has met few lower notes, and would take one for the mains.
const LOWEST_TRAINED: Pitch = Pitch(40.0);

/// A pitch this far below the loud level belongs to the room.
const FAINTEST_DB: f32 = -45.0;

/// Levels are shown beside the loudest within this many frames, down to this far below it.
const NEARBY: usize = 30;
const FLOOR_DB: f32 = -60.0;

/// The nearby level is never below this, or the noise in a long rest would be raised to the level of singing.
const LEAST_NEARBY_DB: f32 = -30.0;

/// Mains hum, at 50 or 60 Hz, is below this pitch, so a note down there has to be louder than others.
const MAINS_PITCH: Pitch = Pitch(35.5);
/// Unless the take is usually below this, as a bass is. Then that holds only this near to the mains' own pitches.
const BASS_PITCH: Pitch = Pitch(41.0);
const MAINS_PITCHES: [Pitch; 2] = [Pitch(31.35), Pitch(34.51)];
const MAINS_TOLERANCE: f32 = 0.2;
const MAINS_LOUDEST_DB: f32 = -12.0;
/// A take with no singing has no loud level to tell the mains by.
const MAINS_LOUDEST_DBFS: f32 = -45.0;

/// The pitch is compared with its mean over these numbers of frames, before and after.
const PITCH_SPANS: [usize; 3] = [4, 9, 18];

/// The low, middle and high bands. A closed mouth lowers the upper two, though the voice goes on.
const BAND_GROUPS: [Range<usize>; 3] = [0..4, 4..9, 9..15];

/// In a group, a band counts as no lower than this, so that digital silence does not swamp the others.
const BAND_FLOOR_DB: f32 = -75.0;

/// A group is compared with its mean and its peaks within this many frames.
const CONTRAST_SPAN: usize = 16;

/// A row starts with the bands and six features of level and noise. Then come each group against its mean, and
/// the upper two against their peaks. The features of pitch follow.
const TIMBRE_FEATURES: usize = BAND_COUNT + 6;
const CONTRAST_FEATURES: usize = BAND_GROUPS.len() + 2;

const PITCH_FEATURES: usize = 5 + 4 * PITCH_SPANS.len();

/// Each band beside the take's loud level.
type BandsDb = [f32; BAND_COUNT];

/// A take, and what is usual in it.
pub struct Features<'a> {
    analysis: &'a Analysis,
    loud_dbfs: f32,
    usual_pitch: Pitch,
    /// The loud level of the voice alone, if it has been told from a backing.
    loud_voice_dbfs: f32,
}

impl<'a> Features<'a> {
    /// How many features a clean take has. Those of an accompanied voice follow them.
    pub const OF_CLEAN_TAKES: usize = TIMBRE_FEATURES + CONTRAST_FEATURES + PITCH_FEATURES;

    /// Finds the take's loud level and its usual pitch.
    pub fn new(analysis: &'a Analysis) -> Self {
        let frames = analysis.frames().iter().zip(analysis.timbres());
        let mut voiced: Vec<(Power, Pitch)> =
            frames.filter_map(|(frame, timbre)| Some((timbre.power, frame.pitch?))).collect();
        if voiced.is_empty() {
            return Self { analysis, loud_dbfs: 0.0, usual_pitch: MIDDLE_C, loud_voice_dbfs: 0.0 };
        }
        let rank = LOUD_RANK.min(voiced.len() / 2);
        let loud_dbfs = voiced.select_nth_unstable_by(rank, |a, b| b.0.cmp(&a.0)).1.0.decibels();
        voiced.retain(|(power, _)| power.decibels() > loud_dbfs - SINGING_RANGE_DB);
        let middle = voiced.len() / 2;
        let usual_pitch = voiced.select_nth_unstable_by(middle, |a, b| a.1.0.total_cmp(&b.1.0)).1.1;
        let loud_voice_dbfs = analysis.voice().and_then(loud_voice_dbfs).unwrap_or(loud_dbfs);
        Self { analysis, loud_dbfs, usual_pitch, loud_voice_dbfs }
    }

    /// What is known of the voice, in a take where it has been told from a backing.
    pub(super) fn voice_evidence(&self) -> Option<&[VoiceEvidence]> {
        self.analysis.voice()
    }

    /// The same for one frame.
    pub(super) fn voice(&self, index: usize) -> Option<&VoiceEvidence> {
        self.voice_evidence().map(|voice| voice.get(index).unwrap_or(&VoiceEvidence::NONE))
    }

    /// The level of the voice alone, beside its loud level.
    pub(super) fn voice_level_db(&self, index: usize) -> f32 {
        self.voice(index)
            .map_or(self.level_db(index), |voice| voice.power().decibels() - self.loud_voice_dbfs)
    }

    pub(super) fn duration(&self) -> Seconds {
        self.analysis.duration()
    }

    /// Beyond the take there is silence.
    pub(super) fn timbre(&self, index: usize) -> &Timbre {
        self.analysis.timbres().get(index).unwrap_or(&Timbre::SILENCE)
    }

    /// Beside the take's loud level.
    pub(super) fn level_db(&self, index: usize) -> f32 {
        self.timbre(index).power.decibels() - self.loud_dbfs
    }

    /// The frame's pitch, unless it is background noise.
    pub fn pitch(&self, index: usize) -> Option<Pitch> {
        let may_be_mains =
            |pitch: Pitch| match self.usual_pitch < BASS_PITCH && self.loud_dbfs > MAINS_LOUDEST_DBFS {
                true => MAINS_PITCHES.iter().any(|mains| (mains.0 - pitch.0).abs() < MAINS_TOLERANCE),
                false => pitch < MAINS_PITCH,
            };
        let faintest_db = |pitch: Pitch| match may_be_mains(pitch) {
            true => MAINS_LOUDEST_DB.max(MAINS_LOUDEST_DBFS - self.loud_dbfs),
            false => FAINTEST_DB,
        };
        self.analysis.frames().get(index)?.pitch.filter(|&pitch| self.level_db(index) > faintest_db(pitch))
    }

    /// The network's input for `frames`, with the [`CONTEXT`] on either side that it needs.
    pub fn rows(&self, frames: Range<usize>) -> Vec<FeatureVector> {
        // Frames before the first wrap round to indices beyond the last, which are silent too.
        let first = frames.start.wrapping_sub(CONTEXT + NEARBY);
        let indices = || (0..frames.len() + 2 * (CONTEXT + NEARBY)).map(|offset| first.wrapping_add(offset));
        let bands_db = |index| self.timbre(index).bands.map(|band| band.decibels() - self.loud_dbfs);
        let bands: Vec<BandsDb> = indices().map(bands_db).collect();
        let pitches = Series::new(indices().map(|index| self.pitch(index).map_or(f32::NAN, |it| it.0)));
        let loudest = Series::new(indices().map(|index| self.level_db(index))).highest_in(2 * NEARBY + 1);
        let groups = BAND_GROUPS.map(|group| {
            let level =
                |bands: &BandsDb| bands[group.clone()].iter().map(|it| it.max(BAND_FLOOR_DB)).sum::<f32>();
            Series::new(bands.iter().map(|bands| level(bands) / group.len() as f32))
        });
        let peaks = [1, 2].map(|group| groups[group].highest_in(CONTRAST_SPAN + 1));

        let row = |(at, index): (usize, usize)| {
            let mut row = [0.0; WIDTH];
            let (timbre, rest) = row.split_at_mut(TIMBRE_FEATURES);
            let (contrast, rest) = rest.split_at_mut(CONTRAST_FEATURES);
            let (pitch, voice) = rest.split_at_mut(PITCH_FEATURES);
            self.timbre_features(
                index,
                &bands[at - 2..=at],
                loudest[at - NEARBY].max(LEAST_NEARBY_DB),
                timbre,
            );
            for (feature, group) in contrast.iter_mut().zip(&groups) {
                *feature =
                    squash((group.at(at) - group.mean(at - CONTRAST_SPAN..at + CONTRAST_SPAN + 1)) / 3.0);
            }
            for ((feature, group), peaks) in
                contrast[BAND_GROUPS.len()..].iter_mut().zip(&groups[1..]).zip(&peaks)
            {
                *feature = squash((peaks[at - CONTRAST_SPAN].min(peaks[at]) - group.at(at)) / 4.0);
            }
            self.pitch_features(&pitches, at, pitch);
            self.voice_features(index, voice);
            row
        };
        indices().enumerate().skip(NEARBY).take(frames.len() + 2 * CONTEXT).map(row).collect()
    }

    /// `recent` ends with the frame's own bands.
    fn timbre_features(&self, index: usize, recent: &[BandsDb], nearby_db: f32, features: &mut [f32]) {
        let below = |level_db: f32| (level_db - nearby_db).max(FLOOR_DB);
        let [earlier, now] = [0, recent.len() - 1].map(|age| recent[age].map(below));
        let changes: BandsDb = std::array::from_fn(|band| now[band] - earlier[band]);
        let net = changes.iter().sum::<f32>();
        let gross = changes.iter().map(|it| it.abs()).sum::<f32>();
        let peak = self.analysis.frames().get(index).map_or(0.0, |frame| frame.peak);
        features[..BAND_COUNT].copy_from_slice(&now.map(|level_db| level_db / 15.0 + 2.2));
        features[BAND_COUNT..].copy_from_slice(&[
            below(self.level_db(index)) / 8.0 + 1.0,
            below(Power::new(peak * peak).decibels() - self.loud_dbfs) / 8.0 + 0.5,
            nearby_db / 10.0,
            // The spectral flux, upwards and downwards.
            squash((gross + net) / (6.0 * BAND_COUNT as f32)),
            squash((gross - net) / (6.0 * BAND_COUNT as f32)),
            3.0 * self.timbre(index).aperiodicity.sqrt() - 1.0,
        ]);
    }

    /// They stay 0 in a clean take.
    fn voice_features(&self, index: usize, features: &mut [f32]) {
        let Some(voice) = self.voice(index) else { return };
        let levels = |voice: &VoiceEvidence| {
            voice.harmonics.map(|power| (power.decibels() - self.loud_voice_dbfs).max(FLOOR_DB))
        };
        let now = levels(voice);
        let [before, after] =
            [index.wrapping_sub(2), index.wrapping_add(2)].map(|index| self.voice(index).map_or(now, levels));
        let own_db = self.voice_level_db(index).max(FLOOR_DB);
        let whole = [
            2.0 * sigmoid(voice.logit) - 1.0,
            voice.logit / 3.0,
            own_db / 15.0 + 1.5,
            squash((own_db - self.level_db(index).max(FLOOR_DB)) / 8.0),
        ];
        let groups = (0..now.len())
            .flat_map(|group| [now[group] / 15.0 + 2.2, squash((after[group] - before[group]) / 5.0)]);
        features
            .iter_mut()
            .zip(whole.into_iter().chain(groups))
            .for_each(|(feature, value)| *feature = value);
    }

    fn pitch_features(&self, pitches: &Series, at: usize, features: &mut [f32]) {
        let now = pitches.at(at);
        let slope = squash(4.0 * (now - pitches.at(at - 1)));
        let (own, compared) = features.split_at_mut(5);
        own.copy_from_slice(&[
            f32::from(!now.is_nan()),
            squash((now.clamp(LOWEST_TRAINED.0, f32::MAX) - MIDDLE_C.0) / 15.0),
            squash((now - self.usual_pitch.0) / 8.0),
            slope,
            slope.abs(),
        ]);
        for (features, span) in compared.chunks_exact_mut(4).zip(PITCH_SPANS) {
            let was = pitches.mean(at - span..at);
            let will_be = pitches.mean(at + 1..at + 1 + span);
            let step = squash(will_be - was);
            features.copy_from_slice(&[squash(now - was), squash(will_be - now), step, step.abs()]);
        }
    }
}

fn loud_voice_dbfs(voice: &[VoiceEvidence]) -> Option<f32> {
    let mut powers: Vec<Power> = voice.iter().filter(|it| it.logit > 0.0).map(VoiceEvidence::power).collect();
    let rank = LOUD_RANK.min(powers.len().checked_sub(1)? / 2);
    Some(powers.select_nth_unstable_by(rank, |a, b| b.cmp(a)).1.decibels())
}

/// A value for each frame, or NaN where there is none.
struct Series {
    values: Vec<f32>,
    /// The sum and the number of the values before each frame.
    totals: Vec<(f64, u32)>,
}

impl Series {
    fn new(values: impl Iterator<Item = f32>) -> Self {
        let values: Vec<f32> = values.collect();
        let running = values.iter().scan((0.0, 0), |total, &value| {
            *total = if value.is_nan() { *total } else { (total.0 + f64::from(value), total.1 + 1) };
            Some(*total)
        });
        Self { totals: std::iter::once((0.0, 0)).chain(running).collect(), values }
    }

    fn at(&self, index: usize) -> f32 {
        self.values[index]
    }

    fn mean(&self, span: Range<usize>) -> f32 {
        let from = self.totals[span.start];
        let to = self.totals[span.end];
        (to.0 - from.0) as f32 / (to.1 - from.1) as f32
    }

    /// The highest of the `length` values from each frame on.
    fn highest_in(&self, length: usize) -> Vec<f32> {
        let mut highest = self.values.clone();
        let mut covered = 1;
        while covered < length {
            let step = covered.min(length - covered);
            highest = highest.iter().zip(&highest[step..]).map(|(a, b)| a.max(*b)).collect();
            covered += step;
        }
        highest
    }
}
