//! Tells the instrument's own sound, coming back from the speakers, from the voice.
//!
//! It has the pitch that was sent, in some octave, holds it more exactly than a voice can, and is the quieter.

use arrayvec::ArrayVec;

use super::features::Measurement;
use super::history::STEP;
use crate::{Pitch, Seconds};

/// The speakers are taken to be at least this far below the voice.
const QUIETER_DB: f32 = 6.5;

/// A quieter sound that stays this near the instrument's pitch for this long is the instrument.
struct Hold {
    semitones: f32,
    /// Noise makes a pitch seem to waver, so this many more are allowed for each unit of aperiodicity.
    noise_semitones: f32,
    time: Seconds,
}

/// The second is for a chorus, or a noisy room.
const HOLDS: [Hold; 2] = [
    Hold { semitones: 0.03, noise_semitones: 0.0, time: Seconds(0.09) },
    Hold { semitones: 0.1, noise_semitones: 2.0, time: Seconds(0.28) },
];
/// Each step that is further off, or louder, takes back so many steps of that time.
const SETBACK_STEPS: f64 = 4.0;

/// A sound this far below the voice holds no note, whatever it is.
const FADED_DB: f32 = 26.0;

/// The notes whose release may still be heard.
const TAILS: usize = 4;
const LONGEST_TAIL: Seconds = Seconds(1.5);
/// In semitones: how far from its note a tail may seem, among other sounds.
const TAIL_TOLERANCE: f32 = 0.4;
/// From this long after a note-off, its sound can only fade.
const LONGEST_ROUND_TRIP: Seconds = Seconds(0.1);
/// But in a room it wavers as it does, up to this far above a peak level that falls at this rate.
const WAVERING_DB: f32 = 5.0;
const PEAK_RELEASE_DB_PER_SECOND: f32 = 80.0;

/// Whether one could be the other as it comes from the speakers.
pub(super) fn is_near(a: Pitch, b: Pitch) -> bool {
    a.class_distance(b) <= TAIL_TOLERANCE
}

/// Watches a note that is sounding.
#[derive(Clone)]
pub(super) struct HoldGuard {
    /// The loudest that the note has been. The voice may fade, but the instrument does not fade with it.
    voice_db: f32,
    /// How long each of [`HOLDS`] has been met.
    held: [Seconds; HOLDS.len()],
}

impl HoldGuard {
    pub(super) fn new(voice_db: f32) -> Self {
        Self { voice_db, held: Default::default() }
    }

    /// Says whether the voice has stopped, while the instrument has the pitch `playing`.
    pub(super) fn step(&mut self, heard: &Measurement, playing: Pitch) -> bool {
        let off = heard.pitch.class_distance(playing);
        self.voice_db = self.voice_db.max(heard.level_db);
        let is_quieter = self.is_quieter(heard);
        let mut has_stopped = heard.level_db < self.voice_db - FADED_DB;
        for (held, hold) in self.held.iter_mut().zip(HOLDS) {
            let tolerance = hold.semitones + hold.noise_semitones * heard.aperiodicity;
            *held = if is_quieter && off <= tolerance {
                *held + STEP
            } else {
                (*held - STEP * SETBACK_STEPS).max(Seconds(0.0))
            };
            has_stopped |= *held >= hold.time;
        }
        has_stopped
    }

    /// Whether `heard` is quiet enough to be the speakers.
    pub(super) fn is_quieter(&self, heard: &Measurement) -> bool {
        heard.level_db < self.voice_db - QUIETER_DB
    }

    /// Whether a note at `sung` could be the instrument, which has the pitch `playing`.
    pub(super) fn explains(&self, heard: &Measurement, sung: Pitch, playing: Pitch) -> bool {
        self.is_quieter(heard) && is_near(sung, playing)
    }
}

#[derive(Clone)]
struct Tail {
    /// The note, with and without its last bend.
    pitches: [Pitch; 2],
    ended: Seconds,
    /// The loudest that it can still be.
    ceiling_db: f32,
}

impl Tail {
    fn is_near(&self, pitch: Pitch) -> bool {
        self.pitches.iter().any(|&own| is_near(own, pitch))
    }
}

/// Watches the notes that have ended.
#[derive(Clone)]
pub(super) struct TailGuard {
    tails: ArrayVec<Tail, TAILS>,
    peak_db: f32,
}

impl TailGuard {
    pub(super) fn new() -> Self {
        Self { tails: ArrayVec::new(), peak_db: f32::NEG_INFINITY }
    }

    pub(super) fn add(&mut self, now: Seconds, pitches: [Pitch; 2], guard: &HoldGuard) {
        if self.tails.is_full() {
            self.tails.remove(0);
        }
        self.tails.push(Tail { pitches, ended: now, ceiling_db: guard.voice_db - QUIETER_DB });
    }

    pub(super) fn step(&mut self, now: Seconds, heard: &Measurement) {
        self.peak_db = heard.level_db.max(self.peak_db - PEAK_RELEASE_DB_PER_SECOND * STEP.0 as f32);
        self.tails.retain(|tail| now - tail.ended < LONGEST_TAIL);
        for tail in self.tails.iter_mut().filter(|tail| now - tail.ended > LONGEST_ROUND_TRIP) {
            tail.ceiling_db = tail.ceiling_db.min(self.peak_db + WAVERING_DB);
        }
    }

    /// Whether a note that has ended may still be heard at `pitch`, in some octave.
    pub(super) fn has(&self, pitch: Pitch) -> bool {
        self.tails.iter().any(|tail| tail.is_near(pitch))
    }

    /// Whether a note at `sung` could be the tail of an earlier one.
    pub(super) fn explains(&self, heard: &Measurement, sung: Pitch) -> bool {
        self.tails.iter().any(|tail| heard.level_db < tail.ceiling_db && tail.is_near(sung))
    }
}
