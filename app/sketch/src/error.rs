//! Why a sketch cannot be opened or changed.

use std::{
    io,
    path::{self, Path, PathBuf},
};

use humroll_audio::AudioError;
use humroll_error::{Error, ErrorCode};
use humroll_models::ModelError;
use humroll_score::{MAX_NOTES, MidiError};
use humroll_script::ScriptError;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{DOCUMENT_FILE, Edit, FORMAT, edit::Section};

/// A request may hold a name of any length, and a message should stay readable.
const LONGEST_QUOTED_NAME: usize = 200;

/// A failure, whose text gives the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message says what it is")]
pub enum SketchError {
    #[error("Could not read {}: {cause}. Check the name, and that you may read it.", path.display())]
    Read { path: PathBuf, cause: io::Error },

    #[error("Could not write {}: {cause}. Check that the folder exists, is writable and has room.", path.display())]
    Write { path: PathBuf, cause: io::Error },

    #[error("{} is read-only, so it was not changed. Make it writable, or use another name.", path.display())]
    ReadOnly { path: PathBuf },

    #[error("{} exists, and was kept. Use another name.", path.display())]
    Exists { path: PathBuf },

    #[error("{} is read-only, so the sketch cannot be changed. Make it writable or copy it, and open that.", path.display())]
    ReadOnlySketch { path: PathBuf },

    #[error("{} is missing. Put it back, and open the sketch again.", in_sketch(path))]
    TakeMissing { path: PathBuf },

    #[error(
        "{} is not the file that was heard. Put that back, or choose Redetect notes to use this one.",
        in_sketch(path)
    )]
    TakeChanged { path: PathBuf },

    #[error("{} is not UTF-8 text. Save it again with the encoding UTF-8.", path.display())]
    NotText { path: PathBuf },

    #[error("{} is not a sketch: it has no sketch.toml. Choose a sketch's folder, or an audio file.", path.display())]
    NotASketch { path: PathBuf },

    #[error("{} is open in another humroll. Close it there first.", path.display())]
    InUse { path: PathBuf },

    #[error("{} was changed by another program, so it was not overwritten. Open the sketch again.", path.display())]
    ChangedOutside { path: PathBuf },

    #[error(
        "This sketch has format {0}, and this humroll reads up to format {FORMAT}. Update humroll to open it."
    )]
    NewerFormat(i64),

    #[error("{}", .0.message)]
    Refused(Box<Refusal>),

    #[error("There is no lane {id:.200?}. The lanes are: {}.", lanes.join(", "))]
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

    #[error("{} is a pipe, and this engine needs to read it twice. Save it as a file first.", path.display())]
    Piped { path: PathBuf },

    #[error(transparent)]
    Model(#[from] ModelError),

    #[error(transparent)]
    Audio(#[from] AudioError),
}

/// A failure that was worked around.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Trouble {
    /// Its stable name.
    pub code: ErrorCode,
    /// The cause and the remedy.
    pub message: String,
}

/// The name of the node that runs a script which is only being tried.
pub(crate) const TRIAL_NODE: &str = "trial";

/// A failure with fields that a program can act on.
#[derive(Debug)]
pub struct Refusal {
    code: ErrorCode,
    message: String,
    fields: Map<String, Value>,
    /// The edits of sketch.toml that may mend it.
    repair: Vec<Edit>,
}

pub(crate) type Result<T, E = SketchError> = std::result::Result<T, E>;

impl SketchError {
    /// A stable snake_case name for the failure.
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::Read { .. } | Self::Write { .. } | Self::ReadOnly { .. } | Self::ReadOnlySketch { .. } => {
                ErrorCode::Io
            }
            Self::TakeMissing { .. } => ErrorCode::TakeMissing,
            Self::TakeChanged { .. } => ErrorCode::TakeChanged,
            Self::Exists { .. } => ErrorCode::FileExists,
            Self::NotASketch { .. } => ErrorCode::NotASketch,
            Self::InUse { .. } => ErrorCode::SketchInUse,
            Self::ChangedOutside { .. } => ErrorCode::ChangedOutside,
            Self::NewerFormat(_) => ErrorCode::NewerFormat,
            Self::NotText { .. } => ErrorCode::BadDocument,
            Self::Refused(refusal) => refusal.code,
            Self::UnknownLane { .. } | Self::NoLanes => ErrorCode::UnknownLane,
            Self::UnknownTake { .. } => ErrorCode::UnknownTake,
            Self::MissingStep(_) => ErrorCode::MissingStep,
            Self::UnknownNote(_) => ErrorCode::UnknownNote,
            Self::BadNote(_) => ErrorCode::BadNote,
            Self::TooManyNotes => ErrorCode::TooManyNotes,
            Self::Midi { .. } => ErrorCode::BadMidi,
            Self::Piped { .. } => ErrorCode::NotAFile,
            Self::Model(error) => error.code(),
            Self::Audio(error) => error.code(),
        }
    }

    /// For a failure that is worked around.
    pub(crate) fn as_trouble(&self) -> Trouble {
        Trouble { code: self.code(), message: self.to_string() }
    }

    pub(crate) fn is_cancellation(&self) -> bool {
        self.code() == ErrorCode::Cancelled
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }

    /// Details for a program, such as `node`, `line` or `fix`.
    pub fn fields(&self) -> Map<String, Value> {
        match self {
            Self::Refused(refusal) => refusal.fields.clone(),
            Self::UnknownLane { id, lanes } => {
                let similar = humroll_schema::nearest(id, lanes.iter().map(String::as_str));
                Map::from_iter([("similar".to_owned(), similar.into())])
            }
            _ => Map::new(),
        }
    }

    pub(crate) fn refused(code: ErrorCode, message: impl Into<String>) -> Self {
        Self::Refused(Box::new(Refusal {
            code,
            message: message.into(),
            fields: Map::new(),
            repair: Vec::new(),
        }))
    }

    fn modified(self, modify: impl FnOnce(&mut Refusal)) -> Self {
        let Self::Refused(mut refusal) = self else {
            return Self::refused(self.code(), self.to_string()).modified(modify);
        };
        modify(&mut refusal);
        Self::Refused(refusal)
    }

    pub(crate) fn with(self, field: &str, value: impl Serialize) -> Self {
        self.modified(|refusal| drop(refusal.fields.insert(field.to_owned(), json!(value))))
    }

    pub(crate) fn at(self, place: Option<(usize, usize)>) -> Self {
        place.into_iter().fold(self, |error, (line, column)| error.with("line", line).with("column", column))
    }

    pub(crate) fn repaired_by(self, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.modified(|refusal| refusal.repair.extend(edits))
    }

    pub(crate) fn repair(&self) -> &[Edit] {
        if let Self::Refused(refusal) = self { &refusal.repair } else { &[] }
    }

    /// There is no `kind` of thing by that name. The `similar` ones are offered.
    pub fn unknown(kind: &str, name: &str, similar: Vec<&str>) -> Self {
        let remedy = match similar.is_empty() {
            true => "There are none yet".to_owned(),
            false => format!("The nearest are: {}", similar.join(", ")),
        };
        let name = &name[..name.floor_char_boundary(LONGEST_QUOTED_NAME)];
        Self::refused(ErrorCode::UnknownName, format!("There is no {kind} {name:?}. {remedy}."))
            .with("similar", similar)
    }

    pub(crate) fn syntax(path: &str, place: (usize, usize), cause: &str) -> Self {
        let message =
            format!("{path} has a mistake at line {}: {cause:.600}. Correct it in the text.", place.0);
        Self::refused(ErrorCode::BadDocument, message).with("path", path).at(Some(place))
    }

    pub(crate) fn in_item(section: Section, name: &str, cause: impl ToString) -> Self {
        let table = section.table();
        let cause = cause.to_string();
        let message = format!("{DOCUMENT_FILE} has a mistake in [{table}.{name:.200}]: {cause:.1000}.");
        Self::refused(ErrorCode::BadDocument, message).with(section.item(), name)
    }

    pub(crate) fn in_file(path: &str, error: ScriptError) -> Self {
        Self::of_script(&format!("{path} cannot be used"), &error).with("path", path)
    }

    fn of_script(subject: &str, error: &ScriptError) -> Self {
        let line = error.place.map_or(String::new(), |(line, _)| format!(", at line {line}"));
        let refusal = Self::refused(error.code, format!("{subject}{line}: {error}.")).at(error.place);
        let lists = [("similar", json!(error.similar)), ("printed", json!(error.printed))];
        let given = lists.into_iter().filter(|(_, list)| *list != json!([]));
        given.fold(refusal, |refusal, (field, list)| refusal.with(field, list))
    }

    /// Names the node in whose run it happened.
    pub(crate) fn in_run(self, node: &str, kernel: &str) -> Self {
        let named = self.with("node", node).with("kernel", kernel);
        named.modified(|refusal| {
            if let Some(rest) = refusal.message.strip_prefix(THE_KERNEL) {
                refusal.message = match node == TRIAL_NODE {
                    true => format!("{kernel} failed{rest}"),
                    false => format!("The step {node:?} ({kernel}) failed{rest} Correct it, or bypass it."),
                };
            }
        })
    }
}

/// A take by its own folder and its name, which is short enough for a lane to show.
fn in_sketch(take: &Path) -> path::Display<'_> {
    take.ancestors().nth(2).and_then(|sketch| take.strip_prefix(sketch).ok()).unwrap_or(take).display()
}

const THE_KERNEL: &str = "The kernel cannot be used";

impl From<ScriptError> for SketchError {
    fn from(error: ScriptError) -> Self {
        Self::of_script(THE_KERNEL, &error)
    }
}

impl From<SketchError> for Error {
    fn from(error: SketchError) -> Self {
        Self { fields: error.fields(), ..Self::new(error.code(), error.to_string()) }
    }
}
