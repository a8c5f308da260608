//! Musical time, keys, tuning, quantising and MIDI files. Nothing here does I/O.

mod beat;
mod drum_row;
pub mod generate;
mod grid;
mod indices;
mod key;
mod midi;
mod note;
mod pickup;
mod pitch_curve;
mod placement;
mod quantize;
mod random;
pub mod slides;
mod sound;
mod stated;
mod text;
mod time;
mod tuning;

pub use beat::{BeatTracker, InferredBeat, TempoSource, Timing};
pub use drum_row::{DrumRouting, DrumRow};
pub use grid::Grid;
pub use indices::{ChannelIndex, PatternNumber};
pub use key::{Key, KeyChoice, Scale};
pub use midi::{MidiError, MidiFile, MidiPart, MidiSelection, MidiSong, MidiTrack};
pub use note::{MAX_NOTES, NotAMidiNote, Note, NoteNumber, Origin};
pub use pickup::Pickup;
pub use pitch_curve::PitchCurve;
pub use placement::Placement;
pub use quantize::{Groove, Share, quantize_note, quantize_slides, quantize_voice};
pub use random::Random;
pub use sound::{Instrument, Sound};
pub use stated::{Stated, StatedKey};
pub use text::{Auto, ParseError, Ranged};
pub use time::{Beats, Bpm, Meter, Ppq, Ticks};
pub use tuning::{PitchEstimate, Tuning};
