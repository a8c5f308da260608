//! The sketch: a folder of takes, and a document that wires kernels from those takes to lanes.
//!
//! Every change is an edit to the document's text, which is checked, evaluated and saved before it
//! replaces the running version. `docs/sketch-format.md` describes the document.

mod document;
mod engine;
mod error;
mod evaluate;
mod folder;
mod geometry;
mod graph;
mod hand_edits;
mod history;
mod kernels;
mod lane;
mod look;
mod phrase;
mod settings;
mod sketch;
mod summary;
mod take;

pub use engine::Engine;
pub use error::SketchError;
pub use folder::{DOCUMENT_FILE, write_atomically};
pub use geometry::Viewport;
pub use hand_edits::{NoteChange, NoteEdits};
pub use history::Gesture;
pub use humroll_audio::Progress;
pub use humroll_models::{Decoder, Models};
pub use lane::Lane;
pub use look::Colour;
pub use phrase::{Cause, LaneNote, NoteId, Phrase};
pub use settings::{Confidence, Semitones, Settings};
pub use sketch::Sketch;
pub use take::Take;
