//! What the network is shown of each frame. Levels are relative, so the recording's gain does not matter.

use std::ops::Range;

use super::network::{REACH, Row, WIDTH};
use crate::frame::Timbre;
use crate::spectrum::{BAND_COUNT, Power};
use crate::{Analysis, Pitch, Seconds};

/// The take's loud level is that of its voiced frame of this rank, so that a cough does not set it.
const LOUD_RANK: usize = 20;

/// A pitch this far below the loud level belongs to the room.
const FAINTEST_DB: f32 = -45.0;

/// Levels are shown beside the loudest within this many frames, down to this far below it.
const NEARBY: usize = 30;
const FLOOR_DB: f32 = -60.0;

/// Mains hum, at 50 or 60 Hz, is below this pitch, so a note down there has to be louder than others.
const MAINS_PITCH: Pitch = Pitch(35.5);
const MAINS_LOUDEST_DB: f32 = -12.0;
/// A take with no singing has no loud level to tell the mains by.
const MAINS_LOUDEST_DBFS: f32 = -45.0;

/// The pitch is compared with its mean over these numbers of frames, before and after.
const PITCH_SPANS: [usize; 3] = [4, 9, 18];

/// The low, middle and high bands. A closed mouth dents the upper two, though the voice goes on.
const REGISTERS: [Range<usize>; 3] = [0..4, 4..9, 9..15];

/// A register is compared with its mean and its peaks within this many frames.
const RIM: usize = 16;

/// Each band beside the take's loud level.
type BandsDb = [f32; BAND_COUNT];

/// A take, and what is usual in it.
pub struct Cues<'a> {
    analysis: &'a Analysis,
    loud_dbfs: f32,
    usual_pitch: Pitch,
}

impl<'a> Cues<'a> {
    /// Finds the take's loud level and its usual pitch.
    pub fn new(analysis: &'a Analysis) -> Self {
        let frames = analysis.frames().iter().zip(analysis.timbres());
        let mut voiced: Vec<(Power, Pitch)> =
            frames.filter_map(|(frame, timbre)| Some((timbre.power, frame.pitch?))).collect();
        if voiced.is_empty() {
            return Self { analysis, loud_dbfs: 0.0, usual_pitch: Pitch(60.0) };
        }
        let rank = LOUD_RANK.min(voiced.len() / 2);
        let loud_dbfs = voiced.select_nth_unstable_by(rank, |a, b| b.0.cmp(&a.0)).1.0.decibels();
        voiced.retain(|(power, _)| power.decibels() > loud_dbfs - 15.0);
        let middle = voiced.len() / 2;
        let usual_pitch = voiced.select_nth_unstable_by(middle, |a, b| a.1.0.total_cmp(&b.1.0)).1.1;
        Self { analysis, loud_dbfs, usual_pitch }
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

    /// The frame's pitch, unless it is the room's.
    pub fn pitch(&self, index: usize) -> Option<Pitch> {
        let faintest_db = |pitch: Pitch| match pitch < MAINS_PITCH {
            true => MAINS_LOUDEST_DB.max(MAINS_LOUDEST_DBFS - self.loud_dbfs),
            false => FAINTEST_DB,
        };
        self.analysis.frames().get(index)?.pitch.filter(|&pitch| self.level_db(index) > faintest_db(pitch))
    }

    /// The network's input for `frames`, with the [`REACH`] on either side that it needs.
    pub fn rows(&self, frames: Range<usize>) -> Vec<Row> {
        // Frames before the first wrap round to indices beyond the last, which are silent too.
        let first = frames.start.wrapping_sub(REACH + NEARBY);
        let indices = || (0..frames.len() + 2 * (REACH + NEARBY)).map(|offset| first.wrapping_add(offset));
        let bands_db = |index| self.timbre(index).bands.map(|band| band.decibels() - self.loud_dbfs);
        let bands: Vec<BandsDb> = indices().map(bands_db).collect();
        let pitches = Curve::new(indices().map(|index| self.pitch(index).map_or(f32::NAN, |it| it.0)));
        let loudest = Curve::new(indices().map(|index| self.level_db(index))).highest_in(2 * NEARBY + 1);
        let registers = REGISTERS.map(|register| {
            let level = |bands: &BandsDb| bands[register.clone()].iter().map(|it| it.max(-75.0)).sum::<f32>();
            Curve::new(bands.iter().map(|bands| level(bands) / register.len() as f32))
        });
        let rims = [1, 2].map(|register| registers[register].highest_in(RIM + 1));

        let row = |(at, index): (usize, usize)| {
            let mut row = [0.0; WIDTH];
            let (sound, rest) = row.split_at_mut(BAND_COUNT + 6);
            let (contrast, pitch) = rest.split_at_mut(5);
            // Never so low that the noise in a long rest would be raised to the level of singing.
            self.describe_sound(index, &bands[at - 2..=at], loudest[at - NEARBY].max(-30.0), sound);
            for (cue, register) in contrast.iter_mut().zip(&registers) {
                *cue = squash((register.at(at) - register.mean(at - RIM..at + RIM + 1)) / 3.0);
            }
            for ((cue, register), rims) in contrast[3..].iter_mut().zip(&registers[1..]).zip(&rims) {
                *cue = squash((rims[at - RIM].min(rims[at]) - register.at(at)) / 4.0);
            }
            self.describe_pitch(&pitches, at, pitch);
            row
        };
        indices().enumerate().skip(NEARBY).take(frames.len() + 2 * REACH).map(row).collect()
    }

    /// `recent` ends with the frame's own bands.
    fn describe_sound(&self, index: usize, recent: &[BandsDb], nearby_db: f32, cues: &mut [f32]) {
        let below = |level_db: f32| (level_db - nearby_db).max(FLOOR_DB);
        let [earlier, now] = [0, recent.len() - 1].map(|age| recent[age].map(below));
        let changes: BandsDb = std::array::from_fn(|band| now[band] - earlier[band]);
        let (net, gross) = (changes.iter().sum::<f32>(), changes.iter().map(|it| it.abs()).sum::<f32>());
        let peak = self.analysis.frames().get(index).map_or(0.0, |frame| frame.peak);
        cues[..BAND_COUNT].copy_from_slice(&now.map(|level_db| level_db / 15.0 + 2.2));
        cues[BAND_COUNT..].copy_from_slice(&[
            below(self.level_db(index)) / 8.0 + 1.0,
            below(Power::new(peak * peak).decibels() - self.loud_dbfs) / 8.0 + 0.5,
            nearby_db / 10.0,
            squash((gross + net) / (6.0 * BAND_COUNT as f32)),
            squash((gross - net) / (6.0 * BAND_COUNT as f32)),
            3.0 * self.timbre(index).aperiodicity.sqrt() - 1.0,
        ]);
    }

    fn describe_pitch(&self, pitches: &Curve, at: usize, cues: &mut [f32]) {
        let now = pitches.at(at);
        let slope = squash(4.0 * (now - pitches.at(at - 1)));
        let (own, compared) = cues.split_at_mut(5);
        own.copy_from_slice(&[
            f32::from(!now.is_nan()),
            squash((now - 60.0) / 15.0),
            squash((now - self.usual_pitch.0) / 8.0),
            slope,
            slope.abs(),
        ]);
        for (cues, span) in compared.chunks_exact_mut(4).zip(PITCH_SPANS) {
            let (was, will_be) = (pitches.mean(at - span..at), pitches.mean(at + 1..at + 1 + span));
            let step = squash(will_be - was);
            cues.copy_from_slice(&[squash(now - was), squash(will_be - now), step, step.abs()]);
        }
    }
}

/// A value for each frame, or NaN where there is none.
struct Curve {
    values: Vec<f32>,
    /// The sum and the number of the values before each frame.
    totals: Vec<(f64, u32)>,
}

impl Curve {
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
        let (from, to) = (self.totals[span.start], self.totals[span.end]);
        (to.0 - from.0) as f32 / (to.1 - from.1) as f32
    }

    /// The highest of the `length` values from each frame on.
    fn highest_in(&self, length: usize) -> Vec<f32> {
        let (mut highest, mut covered) = (self.values.clone(), 1);
        while covered < length {
            let step = covered.min(length - covered);
            highest = highest.iter().zip(&highest[step..]).map(|(a, b)| a.max(*b)).collect();
            covered += step;
        }
        highest
    }
}

/// Leaves 1 as it is, keeps any value within ±3, and turns NaN into 0.
fn squash(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { 3.0 * value / (2.0 + value.abs()) }
}
