//! The project as a whole, and FL's own undo.

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{
    Transport,
    control::Control,
    mixer::track_count,
    project::{Selection, Timebase, patterns_in_use},
    transaction::{Change, Transaction},
};
use humroll_link::{Flag, call};
use humroll_score::PatternNumber;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    transport::LoopMode,
    values::{Done, Name, Written, written},
};
use crate::{
    declare::{Nothing, arguments, results},
    operation::{Operation, destroys, impossible, reads, writes},
    topic::Topic,
};

const SAVE_BUTTON: u8 = 92;

pub(super) fn operations() -> Vec<Operation> {
    Topic::Project.with([
        reads(
            "project_metadata",
            metadata,
            "Reads the project's tempo, time signature, counts, selection and transport.",
        )
        .flmcp("project.metadata"),
        reads("project_version", version, "Reads FL's version, and that of its scripting API.")
            .flmcp("project.version"),
        destroys(
            "project_save",
            save,
            "Presses FL's Save button. For a project without a file, FL opens a dialog.",
        )
        .flmcp("project.save"),
        destroys(
            "project_undo",
            undo,
            "Takes one step back in FL's own history, whoever made it. Checkpoints are safer.",
        )
        .flmcp("project.undo"),
        destroys("project_redo", redo, "Takes one step forward in FL's own history.").flmcp("project.redo"),
        reads("project_undo_history", history, "Reads the length of FL's undo history, and the place in it.")
            .flmcp("project.undoHistory"),
        writes(
            "project_save_undo",
            save_undo,
            "Asks FL for a named undo point, which restores nothing, and makes a checkpoint of that name, \
             which does.",
        )
        .flmcp("project.saveUndo"),
        impossible::<New>("project_new", "start a project", "Choose File > New.").flmcp("project.new"),
        impossible::<File>("project_open", "open a project", "Choose File > Open.").flmcp("project.open"),
        impossible::<File>("project_save_as", "save under a name", "Choose File > Save as.")
            .flmcp("project.saveAs"),
        impossible::<Render>("project_render", "render audio", "Choose File > Export.")
            .flmcp("project.render"),
    ])
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    Wav,
    Mp3,
    Flac,
    Ogg,
}

arguments! {
    struct UndoPoint {
        name: Name,
        /// FL's UF_ flags. The one that empties the history is refused.
        #[serde(default)]
        #[schemars(range(min = 0, max = 65_535))]
        flags: i64,
    }

    #[derive(Serialize)]
    struct New {
        template: Option<String>,
    }

    #[derive(Serialize)]
    struct File {
        path: String,
    }

    #[derive(Serialize)]
    struct Render {
        path: String,
        #[serde_inline_default(Format::Wav)]
        format: Format,
        #[serde_inline_default(LoopMode::Song)]
        mode: LoopMode,
    }
}

results! {
    struct Metadata {
        /// Of the scripting API.
        version: u32,
        tempo: f64,
        time_signature: String,
        /// Ticks in a quarter note.
        ppq: u16,
        /// Ticks in a bar.
        ppb: i64,
        channel_count: i64,
        /// With the Master.
        mixer_tracks: i64,
        pattern_count: usize,
        #[schemars(with = "u32")]
        selected_pattern: PatternNumber,
        /// -1 if none is.
        selected_channel: i64,
        is_playing: bool,
        is_recording: bool,
        loop_mode: &'static str,
        metronome: bool,
        has_unsaved_changes: bool,
        /// Changes when FL opens a project or reloads the script.
        load: String,
    }

    struct Version {
        /// Of the scripting API.
        version_int: u32,
        version: String,
    }

    struct History {
        count: i64,
        position: i64,
        /// How many steps are undone.
        last: i64,
        hint: String,
    }
}

fn has_changes(fl: &mut Transaction<'_>) -> Result<bool> {
    fl.read_one(call!("general.getChangedFlag")).map(Flag::is_set)
}

fn metadata(fl: &mut Transaction<'_>, _: Nothing) -> Result<Metadata> {
    let hello = fl.hello()?;
    let timebase = Timebase::read(fl)?;
    let position = Selection::read(fl)?;
    let transport = Transport::read(fl)?;
    Ok(Metadata {
        version: hello.api,
        tempo: timebase.tempo.0,
        time_signature: timebase.meter.to_string(),
        ppq: timebase.ppq.0,
        ppb: timebase.ticks(1.0),
        channel_count: position.channel_count,
        mixer_tracks: track_count(fl)?,
        pattern_count: patterns_in_use(fl, &position)?.0.len(),
        selected_pattern: position.pattern,
        selected_channel: position.channel.map_or(-1, |channel| channel.0),
        is_playing: transport.is_playing,
        is_recording: transport.is_recording,
        loop_mode: transport.loop_mode,
        metronome: fl.get(Control::Metronome)?.is_on(),
        has_unsaved_changes: has_changes(fl)?,
        load: hello.project_load_id(),
    })
}

fn version(fl: &mut Transaction<'_>, _: Nothing) -> Result<Version> {
    fl.hello().map(|hello| Version { version_int: hello.api, version: hello.fl_version })
}

/// Before and after are whether there are unsaved changes.
fn save(fl: &mut Transaction<'_>, _: Nothing) -> Result<Written<Done>> {
    fl.save_irreversible("The project's file, which has been saved over")?;
    let saved =
        fl.execute_and_verify(call!("transport.globalTransport", SAVE_BUTTON), has_changes, |_, unsaved| {
            !unsaved
        });
    let change = saved.map_err(|error| match error.code {
        ErrorCode::NoAnswer => {
            Error::new(ErrorCode::NeedsUser, "FL Studio seems to be asking where to save. Answer its dialog.")
        }
        _ => error,
    })?;
    written(change, Done {})
}

fn history(fl: &mut Transaction<'_>, _: Nothing) -> Result<History> {
    let functions = [
        "general.getUndoHistoryCount",
        "general.getUndoHistoryPos",
        "general.getUndoHistoryLast",
        "general.getUndoLevelHint",
    ];
    let (count, position, last, hint) = fl.read(&functions.map(|function| call!(function)))?;
    Ok(History { count, position, last, hint })
}

/// FL's plain `undo` would alternate between undo and redo.
fn step(fl: &mut Transaction<'_>, function: &'static str, direction: i64) -> Result<Written<Done>> {
    let undone = |fl: &mut Transaction<'_>| fl.read_one::<i64>(call!("general.getUndoHistoryLast"));
    let change = fl.execute_and_verify(call!(function), undone, |before, after| *after == before + direction);
    let change = change.map_err(|mut error| {
        if error.code == ErrorCode::NotApplied {
            error.message =
                "FL Studio's history has no such step. project_undo_history shows where it stands.".into();
        }
        error
    })?;
    fl.save_irreversible(
        "A step in FL Studio's own history; take it back with project_undo or project_redo",
    )?;
    written(change, Done {})
}

fn undo(fl: &mut Transaction<'_>, _: Nothing) -> Result<Written<Done>> {
    step(fl, "general.undoUp", 1)
}

fn redo(fl: &mut Transaction<'_>, _: Nothing) -> Result<Written<Done>> {
    step(fl, "general.undoDown", -1)
}

/// Before and after are the length of FL's history.
fn save_undo(fl: &mut Transaction<'_>, UndoPoint { name, flags }: UndoPoint) -> Result<Written<Done>> {
    if fl.checkpoint().is_none() {
        fl.begin(&name.0);
    }
    fl.open_checkpoint()?;
    let before = history(fl, Nothing {})?.count;
    fl.cancellable(|fl| fl.execute(call!("general.saveUndo", name, flags)))?;
    let after = history(fl, Nothing {})?.count;
    fl.warn("FL Studio's own undo point restores nothing. To come back here, pass this checkpoint to checkpoint_restore.");
    written(Change::new(before, after, after > before), Done {})
}
