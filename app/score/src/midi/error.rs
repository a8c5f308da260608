//! What can be wrong with a MIDI file.

use crate::{Beats, MAX_NOTES};

/// Each part becomes a lane.
pub(super) const MOST_PARTS: usize = 128;

/// Why a MIDI file cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum MidiError {
    /// It is cut off or damaged.
    #[error("it is cut off or damaged ({0}); export it again")]
    Damaged(&'static str),
    /// It is past the limit.
    #[error("it has notes on more than {MOST_PARTS} tracks and channels, the limit; export fewer tracks")]
    TooManyParts,
    /// It is past the limit.
    #[error("it has more than {MAX_NOTES} notes, the limit; export fewer tracks")]
    TooManyNotes,
    /// It is past the limit.
    #[error("it is longer than {} beats, the limit for a lane; export a shorter stretch", Beats::FURTHEST.0)]
    TooLong,
}
