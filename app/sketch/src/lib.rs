//! The sketch: a folder of takes, and a document that wires kernels from those takes to lanes.
//!
//! Every change makes a new [`Version`], which is checked, evaluated and saved before it replaces the
//! running one. `docs/sketch-format.md` describes the documents.

mod composed;
mod document;
mod edit;
mod editor;
mod engine;
mod error;
mod evaluate;
mod event;
mod folder;
mod geometry;
mod graph;
mod hand_edits;
mod history;
mod journal;
mod kernels;
mod lane;
mod library;
mod live;
mod look;
mod output_file;
mod paths;
mod phrase;
mod replaced;
mod results;
mod settings;
mod sketch;
mod summary;
mod take;
mod text;
mod version;

pub use edit::Edit;
pub use engine::Engine;
pub use error::{Refusal, SketchError};
pub use event::Event;
pub use geometry::Viewport;
pub use hand_edits::{NoteChange, NoteEdits};
pub use history::{Gesture, Logged};
pub use humroll_audio::Progress;
pub use humroll_models::{Decoder, Models};
pub use humroll_script::{MeteredAllocator, Param, Script};
pub use kernels::PortType;
pub use lane::{Lane, LaneStep};
pub use live::Attention;
pub use look::Colour;
pub use output_file::{would_lose, write_atomically, write_new, write_numbered};
pub use phrase::{Cause, LaneNote, NoteId, Phrase, PlainNote};
pub use results::Curve;
pub use settings::{Confidence, Semitones, Settings};
pub use sketch::{Composition, Evaluated, Sketch, StepChange};
pub use take::Take;
pub use text::{DOCUMENT_FILE, FORMAT, Text};
pub use version::{Counts, GraphReport, KernelReport, Trace, Version};
