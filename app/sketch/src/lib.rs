//! The sketch: a folder of takes, and a document that wires kernels from those takes to lanes.
//!
//! Every change makes a new [`Version`], which is checked, evaluated and saved before it replaces the
//! running one. `docs/reference/sketch-format.md` describes the documents.

mod bytes;
mod colour;
mod comp;
mod composed;
mod document;
mod drums;
mod edit;
mod editor;
mod engine;
mod error;
mod evaluate;
mod event;
mod file_io;
mod folder;
mod geometry;
mod graph;
mod hand_edits;
mod history;
mod journal;
mod kernel_store;
mod kernels;
mod lane;
mod library;
mod paths;
mod phrase;
mod replaced;
mod results;
mod runtime;
mod settings;
mod sketch;
mod song;
mod summary;
mod take;
mod text;
mod version;
mod written;

pub use colour::Colour;
pub use comp::LaneTake;
pub use drums::{DrumLane, Kit, KitStore, RowChange, RowChannel, TaughtPart};
pub use edit::Edit;
pub use engine::Engine;
pub use error::{Refusal, SketchError, Trouble};
pub use event::Event;
pub use file_io::{would_lose, write_atomically, write_new, write_numbered};
pub use geometry::Viewport;
pub use history::{Gesture, LogEntry};
pub use humroll_audio::Progress;
pub use humroll_models::{Decoder, Models};
pub use humroll_script::{MeteredAllocator, Param, Script, Unit};
pub use kernels::{Attention, Confidence, PortType, Semitones};
pub use lane::{Lane, LaneStep};
pub use phrase::{LaneNote, NoteChange, NoteEdits, NoteId, Phrase, WireNote};
pub use settings::Settings;
pub use sketch::{
    Alteration, ClosedSketch, Composition, Evaluated, Part, RecordedOver, Sketch, SongChange, StepChange,
};
pub use song::Song;
pub use take::{PitchTrack, Take, TaughtAudio};
pub use text::{DOCUMENT_FILE, FORMAT, Text};
pub use version::{Counts, GraphReport, KernelReport, Trace, Version};
pub use written::WRITTEN_FILE;
