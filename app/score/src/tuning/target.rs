//! The pitch that a singer was aiming for. One who starts off a note corrects towards it, so its end says the most.

use humroll_dsp::{Frame, LOWEST_SUNG, Pitch, SungNote};

use super::mean;

/// The share of a note that counts as its end.
const END_SHARE: f64 = 1.0 / 3.0;

/// The target lies this share of the way from a note's centre to the mean of its end.
const END_WEIGHT: f32 = 0.35;

/// In semitones. What is further below the centre is a fall, and says nothing. What is further above counts as this.
const WIDEST_CORRECTION: f32 = 1.0;

/// The note with the pitch of its target. `curve` is the whole take's, or empty.
pub(super) fn aimed(note: &SungNote, curve: &[Frame]) -> SungNote {
    // A bass corrects nothing, and its curve ends in the drop with which an 808's next note opens.
    if note.pitch < LOWEST_SUNG {
        return *note;
    }
    let from = note.offset - (note.offset - note.onset) * END_SHARE;
    let pitches = Frame::pitches_in(curve, from..note.offset);
    let corrections = pitches.map(|pitch| pitch.0 - note.pitch.0).filter(|&it| it > -WIDEST_CORRECTION);
    let corrections = Vec::from_iter(corrections.map(|it| it.min(WIDEST_CORRECTION)));
    SungNote { pitch: Pitch(note.pitch.0 + END_WEIGHT * mean(corrections.into_iter())), ..*note }
}
