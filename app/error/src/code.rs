//! The stable names of failures.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

/// What kind of failure it is. Programs match on its snake_case name, so a released code keeps its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    // The request
    /// The request is no UTF-8 JSON object with an `op`.
    BadRequest,
    /// An argument is wrong, extra or missing.
    BadArguments,
    /// No operation has that name.
    UnknownOperation,
    /// A request or a recording is past its limit.
    TooLong,
    /// What was asked for does not exist.
    NotFound,
    /// The token is wrong or missing.
    Unauthorized,
    /// The producer has switched agents off.
    AgentsOff,
    /// A switch forbids changes.
    ReadOnly,
    /// A replay file has a mistake.
    BadReplay,
    /// A reply was not the one that a replay expected.
    ReplayFailed,

    // Any operation
    /// The caller stopped it.
    Cancelled,
    /// FL Studio or another humroll cannot take the call now.
    Busy,
    /// It was cut off, and its outcome is unknown.
    Interrupted,
    /// This FL Studio or this system cannot do it.
    Unsupported,
    /// A file, folder or socket could not be used.
    Io,
    /// A fault in humroll.
    Internal,

    // The app
    /// A file of settings has a mistake.
    BadPreferences,
    /// No window can be opened.
    NoDisplay,
    /// It needs the window, which is not open.
    NoWindow,
    /// A take is being recorded.
    Recording,
    /// No take is being recorded.
    NotRecording,
    /// There are no notes to work on.
    NoNotes,
    /// The audio has no attack to cut at.
    NoOnsets,

    // Files
    /// There is no such file.
    FileNotFound,
    /// It is a folder or a pipe.
    NotAFile,
    /// The file cannot be read.
    FileUnreadable,
    /// The file cannot be written.
    FileUnwritable,
    /// A file is in the way.
    FileExists,
    /// The file has no bytes.
    FileEmpty,
    /// The audio cannot be decoded.
    FileDamaged,
    /// The file is not audio.
    NotAudio,
    /// The file has a header and no samples.
    HeaderOnly,
    /// No decoder knows the file's codec.
    UnsupportedCodec,
    /// The sample rate is past the limit.
    RateTooHigh,
    /// The file has more channels than the limit.
    TooManyChannels,
    /// The MIDI file cannot be read.
    BadMidi,

    // Audio devices
    /// There is no such input.
    NoMicrophone,
    /// The system denies access to the input.
    MicrophoneBlocked,
    /// Another program holds the input.
    MicrophoneBusy,
    /// The input went away.
    MicrophoneLost,
    /// The input's driver reported a failure.
    MicrophoneFailed,
    /// There is no output to play on.
    NoOutput,
    /// The calibration's clicks did not reach the input.
    ClicksNotHeard,

    // The model for chords
    /// It has not been fetched.
    ModelMissing,
    /// Its files are not those that were fetched.
    ModelDamaged,
    /// It could not be fetched.
    ModelDownloadFailed,
    /// It could not be loaded or run.
    ModelFailed,

    // The sketch
    /// The folder holds no sketch.
    NotASketch,
    /// Another humroll has it open.
    SketchInUse,
    /// A later humroll saved it.
    NewerFormat,
    /// A document has been saved by hand, or is the user's own.
    ChangedOutside,
    /// What the caller expected no longer holds.
    Stale,
    /// A document has a mistake.
    BadDocument,
    /// An edit of a document cannot be made.
    BadEdit,
    /// The path is not one of the sketch's documents.
    BadPath,
    /// The snapshot cannot be restored.
    BadSnapshot,
    /// A note cannot be played.
    BadNote,
    /// A step made the note, so it cannot be edited by hand.
    MadeNote,
    /// A lane or a hand-off is past the limit.
    TooManyNotes,
    /// No node, kernel or other item has that name.
    UnknownName,
    /// There is no such lane.
    UnknownLane,
    /// There is no such take.
    UnknownTake,
    /// There is no such note.
    UnknownNote,
    /// The lane lacks the step that a setting belongs to.
    MissingStep,
    /// A take's file is gone.
    TakeMissing,
    /// A take's file is not the one that was heard.
    TakeChanged,

    // Scripted kernels
    /// A node names a kernel whose script is gone.
    ScriptMissing,
    /// The script has a mistake.
    BadKernel,
    /// The script threw an error.
    KernelFailed,
    /// The script ran away.
    OverBudget,
    /// State does not fit the kernel's new version.
    MigrationFailed,
    /// Nodes still use the kernel.
    KernelInUse,
    /// The kernel was not published here, so it cannot be retired.
    NotPublished,

    // The link to FL Studio
    /// FL's user data folder was not found.
    NoFolder,
    /// humroll's scripts are not in it.
    NotInstalled,
    /// The scripts, or the humroll that holds the link, are of another version.
    Outdated,
    /// FL is not running.
    NoFl,
    /// There is no MIDI port that reaches FL.
    NoPort,
    /// The controller script does not answer.
    NoAnswer,
    /// Several copies of FL answer.
    TwoCopies,
    /// The link broke in mid-call.
    LinkLost,
    /// The key that runs the piano-roll script cannot be pressed.
    NoHotkey,

    // FL Studio's project
    /// FL refused a call, or gave an unexpected answer.
    FlError,
    /// The project has no such channel, pattern, track or parameter.
    OutOfRange,
    /// No channel is selected.
    NoChannel,
    /// The channel or slot holds no plugin.
    NoPlugin,
    /// The channel rack shows one group, which shifts the indices.
    Grouped,
    /// FL did not take the write.
    NotApplied,
    /// The producer has to do something in FL first.
    NeedsUser,
    /// Selected notes hide the rest of the piano roll.
    Selection,
    /// The piano-roll job was too old when it ran.
    Expired,
    /// Another piano roll was open.
    WrongRoll,
    /// The piano roll changed after it was read.
    RollChanged,
    /// FL left the pattern in mid-call.
    PatternChanged,
    /// FL opened another project.
    ProjectChanged,
}

serde_plain::derive_display_from_serialize!(ErrorCode);

/// Schemas show a plain string, so that a client does not refuse a code that a later release adds.
impl JsonSchema for ErrorCode {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}
