//! Telling that a take is in another key than the song, and how far from it.
//!
//! The key that is heard in a short take is often a fifth off, so the notes decide: a take is in another key if they
//! would fit the song's clearly better at another pitch.

use humroll_dsp::Pitch;
use humroll_score::{Key, NoteNumber};

use crate::{Lane, LaneNote, Phrase};

/// Pitches are counted in so many bins a semitone.
const BINS: i32 = 10;
const OCTAVE: i32 = 12 * BINS;
/// Up to a tritone either way. Of two shifts that are as good, the earlier is taken.
const SHIFTS: [i32; 11] = [-1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6];
/// A shift must bring at least this share of the notes' time into the key. An accidental in passing is less.
const LEAST_GAIN: f64 = 0.08;
/// So much is beyond doubt. Less may be the wrong notes for whose sake a key is chosen.
const CLEAR_GAIN: f64 = 1.0 / 6.0;
/// Shifts whose shares outside the key differ by less than this are as good as each other.
const AS_GOOD: f64 = 0.03;
/// In bins, how far from A440 a singer may be tuned; and how far from the song's key, and still be taken to mean it.
const DETUNING: i32 = BINS / 2;
const DETUNING_IN_KEY: i32 = 7;
/// Fewer notes than this say nothing about a key.
const FEWEST_NOTES: usize = 4;

impl Lane {
    /// The semitones that would bring a take that it uses into the song's key, if one is in another.
    pub fn shift_to_song_key(&self) -> Option<i32> {
        let key = self.song.key?;
        self.takes.iter().filter(|take| !take.used.is_empty()).find_map(|take| take.phrase.shift_into(key))
    }
}

impl Phrase {
    /// The semitones that would bring these notes into `key`, if they are in another.
    pub(crate) fn shift_into(&self, key: Key) -> Option<i32> {
        self.shift_that_gains(LEAST_GAIN, key)
    }

    /// The same, if they are clearly in another.
    pub(crate) fn clear_shift_into(&self, key: Key) -> Option<i32> {
        self.shift_that_gains(CLEAR_GAIN, key)
    }

    fn shift_that_gains(&self, least_gain: f64, key: Key) -> Option<i32> {
        // A key that was given says nothing of the notes.
        let heard = self.key().filter(|_| !self.tuning.is_strict());
        let by_name = |shift: i32| {
            heard.is_some_and(|heard| heard.transposed(shift).pitch_classes() == key.pitch_classes())
        };
        if by_name(0) {
            return None;
        }
        let profile = PitchProfile::of(self)?;
        // The window asks in every frame, and this is the usual answer.
        let unmoved = Some(profile.share_outside(key, 0)).filter(|&share| share >= least_gain)?;
        let shares = SHIFTS.map(|shift| (shift, profile.share_outside(key, shift)));
        let least = shares.iter().map(|&(_, share)| share).fold(f64::MAX, f64::min);
        if unmoved - least < least_gain {
            return None;
        }
        let best = shares.into_iter().filter(|&(_, share)| share < least + AS_GOOD);
        best.map(|(shift, _)| shift).min_by_key(|&shift| !by_name(shift))
    }
}

/// The share of the notes' time at each pitch of an octave.
struct PitchProfile {
    shares: [f64; OCTAVE as usize],
    /// Where a chosen key holds the notes, only the pitches as they were sung can show another.
    is_as_sung: bool,
}

impl PitchProfile {
    fn of(phrase: &Phrase) -> Option<Self> {
        let is_as_sung = phrase.tuning.is_strict() && phrase.pitch_track.is_some();
        let notes = || phrase.notes.iter().filter(|it| !it.muted && !it.note.slide);
        if phrase.is_drums || notes().count() < FEWEST_NOTES {
            return None;
        }
        let total: f64 = notes().map(|it| it.note.length.0).sum();
        let mut shares = [0.0; OCTAVE as usize];
        for LaneNote { note, edited, .. } in notes() {
            let sung = note.sung().filter(|_| is_as_sung && !edited);
            let pitch = sung.map_or(Pitch::from(note.midi).0, |it| it.pitch.0 + phrase.transposition as f32);
            let bin = ((pitch * BINS as f32).round() as i32).rem_euclid(OCTAVE);
            shares[bin as usize] += note.length.0 / total;
        }
        Some(Self { shares, is_as_sung })
    }

    /// The mean squared distance from `key` after a `shift`, in the tuning that suits it best. For whole notes that
    /// is their share outside the key.
    fn share_outside(&self, key: Key, shift: i32) -> f64 {
        let reach = match shift {
            _ if !self.is_as_sung => 0,
            0 => DETUNING_IN_KEY,
            _ => DETUNING,
        };
        let cost = |bin: i32| {
            let below = bin.div_euclid(BINS);
            let is_in_key = |&class: &i32| key.contains(NoteNumber::saturating(class.rem_euclid(12).into()));
            let distances = [below, below + 1].into_iter().filter(is_in_key);
            let nearest = distances.map(|class| (bin - class * BINS).abs()).min().unwrap_or(BINS);
            (f64::from(nearest) / f64::from(BINS)).powi(2)
        };
        let in_tuning = |detuning: i32| {
            let used = (0..).zip(self.shares).filter(|&(_, share)| share > 0.0);
            used.map(|(bin, share)| share * cost(bin + shift * BINS + detuning)).sum()
        };
        (-reach..=reach).map(in_tuning).fold(f64::MAX, f64::min)
    }
}
