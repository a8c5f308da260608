//! What the sound does around each frame. Levels are relative, so the recording's gain does not matter.

use std::ops::RangeInclusive;

use crate::frame::Timbre;
use crate::spectrum::BAND_COUNT;
use crate::{Frame, Pitch};

/// The take's loud level is that of its voiced frame of this rank, so that a cough does not set it.
const LOUD_RANK: usize = 20;

/// A pitch this far below the loud level belongs to the room.
const FAINTEST_DB: f32 = -36.0;

/// What happens this far below the loud level is noise, and no cue.
const FLOOR_DB: f32 = -45.0;

/// Mains hum, at 50 or 60 Hz, is at or below this pitch. A take with no singing has no loud level to
/// tell it by, so it alone is also judged by its absolute level.
const MAINS_PITCH: Pitch = Pitch(35.0);
const MAINS_LOUDEST_DBFS: f32 = -45.0;

/// The cues of one frame. Apart from the first two, each runs from 0 (absent) to 1 (beyond doubt).
#[derive(Clone, Copy, Debug)]
pub(super) struct Cues {
    pub(super) pitch: Option<Pitch>,
    /// Beside the take's loud level.
    pub(super) level_db: f32,
    pub(super) faint: f32,
    pub(super) breathy: f32,
    /// The pitch is moving.
    pub(super) glide: f32,
    /// The sound has only just begun, as in a scoop.
    pub(super) fresh: f32,
    /// The sound is about to end, as in a fall.
    pub(super) closing: f32,
    /// It was breathy or silent a moment ago, and is clear now.
    pub(super) clearing: f32,
    /// The spectrum grows, in whichever bands.
    pub(super) flux: f32,
    /// The shape of the whole level.
    pub(super) body: Contour,
    /// The shape of the level above 350 Hz, which an "m" or an "l" mutes though the voice goes on.
    pub(super) vowel: Contour,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Contour {
    /// It is rising now.
    pub(super) rise: f32,
    /// It is climbing out of a valley between two peaks.
    pub(super) valley: f32,
    /// It is below a recent peak.
    pub(super) decayed: f32,
    /// It is below a coming peak.
    pub(super) early: f32,
}

pub(super) fn measure(frames: &[Frame], timbres: &[Timbre]) -> Vec<Cues> {
    let loud_dbfs = loud_dbfs(frames, timbres);
    let level_db = |power: f32| (decibels(power) - loud_dbfs).max(FLOOR_DB);
    let body = Curve::of(timbres, |it| level_db(it.bands.iter().sum()));
    let vowel = Curve::of(timbres, |it| level_db(it.bands[1..].iter().sum()));
    let bands: [Curve; BAND_COUNT] = std::array::from_fn(|n| Curve::of(timbres, |it| level_db(it.bands[n])));
    let aperiodicity = Curve::of(timbres, |it| it.aperiodicity);

    let cues = |index: usize| {
        let level_db = body.at(index, 0);
        let is_mains = |pitch: Pitch| pitch <= MAINS_PITCH && level_db + loud_dbfs < MAINS_LOUDEST_DBFS;
        let growth_db: f32 = bands.iter().map(|band| band.change(index).max(0.0)).sum();
        Cues {
            pitch: frames[index].pitch.filter(|&pitch| level_db > FAINTEST_DB && !is_mains(pitch)),
            level_db,
            faint: ramp(-level_db, 12.0, -FAINTEST_DB),
            breathy: ramp(aperiodicity.at(index, 0), 0.05, 0.6),
            glide: ramp(semitones_moved(frames, index), 0.1, 1.0),
            fresh: ramp(level_db - body.lowest(index, -14..=0), 3.0, 18.0),
            closing: ramp(level_db - body.lowest(index, 0..=14), 3.0, 18.0),
            clearing: ramp(aperiodicity.highest(index, -3..=0) - aperiodicity.at(index, 3), 0.02, 0.4),
            flux: ramp(growth_db / BAND_COUNT as f32, 0.5, 10.0),
            body: body.contour(index),
            vowel: vowel.contour(index),
        }
    };
    (0..frames.len()).map(cues).collect()
}

fn loud_dbfs(frames: &[Frame], timbres: &[Timbre]) -> f32 {
    let voiced = frames.iter().zip(timbres).filter(|(frame, _)| frame.pitch.is_some());
    let mut powers: Vec<f32> = voiced.map(|(_, timbre)| timbre.bands.iter().sum()).collect();
    if powers.is_empty() {
        return 0.0;
    }
    let rank = LOUD_RANK.min(powers.len() / 2);
    decibels(*powers.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1)
}

/// How far the pitch moves in the 40 ms around a frame. At the edge of a sound it counts as leaping.
fn semitones_moved(frames: &[Frame], index: usize) -> f32 {
    let pitch = |offset| frames.get(index.checked_add_signed(offset)?)?.pitch;
    pitch(-2).zip(pitch(2)).map_or(f32::INFINITY, |(before, after)| (after.0 - before.0).abs())
}

fn decibels(power: f32) -> f32 {
    10.0 * power.max(f32::MIN_POSITIVE).log10()
}

/// 0 up to `from`, rising to 1 at `to`.
pub(super) fn ramp(value: f32, from: f32, to: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// A value for each frame, continued as silence beyond both ends of the take.
struct Curve(Vec<f32>);

impl Curve {
    /// The furthest that any cue looks, in frames.
    const REACH: usize = 20;

    fn of(timbres: &[Timbre], value: impl Fn(&Timbre) -> f32) -> Self {
        let margin = || std::iter::repeat_n(&Timbre::SILENCE, Self::REACH);
        Self(margin().chain(timbres).chain(margin()).map(value).collect())
    }

    fn around(&self, index: usize, offsets: RangeInclusive<isize>) -> &[f32] {
        let place = |offset: &isize| (index + Self::REACH).wrapping_add_signed(*offset);
        &self.0[place(offsets.start())..=place(offsets.end())]
    }

    fn at(&self, index: usize, offset: isize) -> f32 {
        self.around(index, offset..=offset)[0]
    }

    fn highest(&self, index: usize, offsets: RangeInclusive<isize>) -> f32 {
        self.around(index, offsets).iter().copied().fold(f32::MIN, f32::max)
    }

    fn lowest(&self, index: usize, offsets: RangeInclusive<isize>) -> f32 {
        self.around(index, offsets).iter().copied().fold(f32::MAX, f32::min)
    }

    fn change(&self, index: usize) -> f32 {
        self.at(index, 2) - self.at(index, -2)
    }

    /// The shape of a curve of decibels.
    fn contour(&self, index: usize) -> Contour {
        let (before, after) = (self.highest(index, -20..=0), self.highest(index, 0..=8));
        let now = self.at(index, 0);
        let trough = self.lowest(index, -4..=0);
        let climb = self.highest(index, 1..=3) - trough;
        Contour {
            rise: ramp(self.change(index), 1.0, 15.0),
            valley: ramp(climb.min(before - trough), 2.0, 10.0),
            decayed: ramp(before - now, 3.0, 20.0),
            early: ramp(after - now, 3.0, 20.0),
        }
    }
}
