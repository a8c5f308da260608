//! Which note a sung pitch means: the nearest semitone, or the nearest note of a key as the singer tunes it.

use arrayvec::ArrayVec;

use super::PitchClasses;
use crate::Pitch;

/// The singer's offset is found from so many notes, each of which counts for this share of the next.
const REMEMBERED_NOTES: usize = 16;
const MEMORY: f32 = 0.88;

/// The offsets that are tried: so many steps of this many semitones, either way.
const OFFSET_STEPS: i8 = 16;
const OFFSET_STEP: f32 = 0.05;

/// In semitones: the standard deviation of singers' offsets, and of their notes around those.
const OFFSET_DEVIATION: f32 = 0.45;
const NOTE_DEVIATION: f32 = 0.22;

/// The likelihood of a note that is outside the key, beside one that is exactly in it.
const STRAY_LIKELIHOOD: f32 = 0.05;

#[derive(Clone)]
pub(super) struct Tuning {
    key: Option<PitchClasses>,
    /// The oldest first.
    sung: ArrayVec<Pitch, REMEMBERED_NOTES>,
    /// How many semitones sharp the singer is. Without a key it is 0.
    offset: f32,
}

impl Tuning {
    pub(super) fn new(key: Option<PitchClasses>) -> Self {
        Self { key, sung: ArrayVec::new(), offset: 0.0 }
    }

    pub(super) fn set_key(&mut self, key: Option<PitchClasses>) {
        if std::mem::replace(&mut self.key, key) != key {
            self.follow();
        }
    }

    /// Learns from the pitch of a note that has ended.
    pub(super) fn add(&mut self, sung: Pitch) {
        if self.sung.is_full() {
            self.sung.remove(0);
        }
        self.sung.push(sung);
        self.follow();
    }

    pub(super) fn note(&self, sung: Pitch) -> u8 {
        self.nearest(sung.0 - self.offset)
    }

    /// The semitone nearest to `sung`, as the singer tunes it, whether or not it is in the key.
    pub(super) fn in_tune(&self, sung: Pitch) -> Pitch {
        Pitch((sung.0 - self.offset).round() + self.offset)
    }

    fn nearest(&self, pitch: f32) -> u8 {
        let rounded = pitch.round().clamp(0.0, 127.0) as u8;
        let Some(key) = self.key else { return rounded };
        let near = rounded.saturating_sub(12)..=(rounded + 12).min(127);
        let distance = |note: &u8| (f32::from(*note) - pitch).abs();
        let in_key = near.filter(|&note| key.contains(note));
        in_key.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(rounded)
    }

    fn follow(&mut self) {
        let steps = if self.key.is_some() { OFFSET_STEPS } else { 0 };
        let offsets = (-steps..=steps).map(|step| f32::from(step) * OFFSET_STEP);
        let scored = offsets.map(|offset| (offset, self.log_posterior(offset)));
        self.offset = scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |(offset, _)| offset);
    }

    fn log_posterior(&self, offset: f32) -> f32 {
        let log_likelihood = self.sung.iter().fold(0.0, |sum, sung| {
            let pitch = sung.0 - offset;
            let deviations = (pitch - f32::from(self.nearest(pitch))) / NOTE_DEVIATION;
            MEMORY * sum + (STRAY_LIKELIHOOD + (-0.5 * deviations * deviations).exp()).ln()
        });
        log_likelihood - 0.5 * (offset / OFFSET_DEVIATION).powi(2)
    }
}
