//! Why a sketch cannot be opened or changed.

use std::{
    io,
    path::{Path, PathBuf},
};

use humroll_audio::AudioError;
use humroll_models::ModelError;
use humroll_score::{MAX_NOTES, MidiError};

use crate::document::FORMAT;

/// A failure, whose text gives the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what it is")]
pub enum SketchError {
    #[error("Could not read {}: {cause}. Check the name, and that you may read it.", path.display())]
    Read { path: PathBuf, cause: io::Error },

    #[error("Could not write {}: {cause}. Check that the folder exists, is writable and has room.", path.display())]
    Write { path: PathBuf, cause: io::Error },

    #[error("{} is not UTF-8 text. Save it again with the encoding UTF-8.", path.display())]
    NotText { path: PathBuf },

    #[error("{} is not a sketch: it has no sketch.toml. Choose a sketch's folder, or an audio file.", path.display())]
    NotASketch { path: PathBuf },

    #[error("{} is open in another humroll. Close it there first.", path.display())]
    InUse { path: PathBuf },

    #[error("{} was changed by another program, so it was not overwritten. Open the sketch again.", path.display())]
    ChangedOutside { path: PathBuf },

    #[error("This sketch has format {0}, and this humroll reads format {FORMAT}. Update humroll to open it.")]
    NewerFormat(i64),

    #[error("sketch.toml has a mistake at line {line}: {cause}. Correct it in a text editor.")]
    Syntax { line: usize, cause: String },

    #[error("sketch.toml has a mistake in [{table}]: {cause}.")]
    Declaration { table: String, cause: String },

    #[error("There is no lane {id:?}. The lanes are: {}.", lanes.join(", "))]
    UnknownLane { id: String, lanes: Vec<String> },

    #[error("The lane has no take {index}. Its {count} takes count from 0.")]
    UnknownTake { index: usize, count: usize },

    #[error("There are no notes yet. Hum a take or open a file first.")]
    NoLanes,

    #[error("The lane has no {0} step to change. Add one in sketch.toml.")]
    MissingStep(&'static str),

    #[error("The lane has no note {0}; it may have been removed. Read the lane again.")]
    UnknownNote(u64),

    #[error("A note {0}. Nothing was changed.")]
    BadNote(&'static str),

    #[error("A lane holds at most {MAX_NOTES} notes. Split the part over several lanes.")]
    TooManyNotes,

    #[error("{} cannot be used: {cause}.", path.display())]
    Midi { path: PathBuf, cause: MidiError },

    #[error("{} is a pipe, and chords need to read it twice. Save it as a file first.", path.display())]
    Piped { path: PathBuf },

    #[error(transparent)]
    Model(#[from] ModelError),

    #[error(transparent)]
    Audio(#[from] AudioError),
}

pub(crate) type Result<T, E = SketchError> = std::result::Result<T, E>;

impl SketchError {
    /// A stable snake_case name for the failure.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Read { .. } | Self::Write { .. } => "io",
            Self::NotASketch { .. } => "not_a_sketch",
            Self::InUse { .. } => "sketch_in_use",
            Self::ChangedOutside { .. } => "changed_outside",
            Self::NewerFormat(_) => "newer_format",
            Self::NotText { .. } | Self::Syntax { .. } | Self::Declaration { .. } => "bad_document",
            Self::UnknownLane { .. } | Self::NoLanes => "unknown_lane",
            Self::UnknownTake { .. } => "unknown_take",
            Self::MissingStep(_) => "missing_step",
            Self::UnknownNote(_) => "unknown_note",
            Self::BadNote(_) => "bad_note",
            Self::TooManyNotes => "too_many_notes",
            Self::Midi { .. } => "bad_midi",
            Self::Piped { .. } => "not_a_file",
            Self::Model(error) => error.code(),
            Self::Audio(error) => error.code(),
        }
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }

    pub(crate) fn in_node(name: &str, cause: impl ToString) -> Self {
        Self::Declaration { table: format!("nodes.{name}"), cause: cause.to_string() }
    }
}
