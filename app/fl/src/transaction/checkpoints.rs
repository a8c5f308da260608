//! What writes have overwritten, on disk. FL's own undo is no checkpoint.
//!
//! Each call that writes has a file of JSON lines: a header, then what it saved, in order.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    path::PathBuf,
    time::SystemTime,
};

use humroll_error::{Error, Result};
use humroll_files::shared;
use humroll_link::unix_time;
use humroll_score::Meter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Control, Plugin, Rack, first_format, undo_history::UndoHistory};
use crate::notes::{Edit, RollId};

const FORMAT: u32 = 2;
const KEPT: u64 = 5000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Saved {
    Control {
        control: Control,
        value: Value,
    },
    Meter(Meter),
    Preset {
        plugin: Plugin,
        name: String,
    },
    /// What a write was about to do to a piano roll.
    Edit(Edit),
    /// What the latest of those, in the same roll, turned out to be.
    Revised(Edit),
    /// Each step with its velocity, which is 0 if it was off. Only where piano rolls cannot be read.
    Steps {
        pattern: i64,
        channel: i64,
        steps: Vec<(i64, u8)>,
    },
    /// The strips to mute again when the solo of `soloed` ends.
    BeforeSolo {
        rack: Rack,
        soloed: i64,
        muted: Vec<i64>,
    },
    /// From this number on, patterns moved, so older records of them name the wrong ones.
    Renumbered {
        from: i64,
    },
    UndoHistory(UndoHistory),
    /// A change that no script can take back.
    Lost(String),
}

impl Saved {
    pub fn lost(what: impl Into<String>) -> Self {
        Self::Lost(what.into())
    }

    pub(super) fn pattern(&self) -> Option<i64> {
        match self {
            Self::Control { control, .. } => control.pattern(),
            _ => self.roll().map(|roll| roll.pattern),
        }
    }

    pub(super) fn roll(&self) -> Option<RollId> {
        match *self {
            Self::Edit(Edit { roll, .. }) => Some(roll),
            Self::Steps { pattern, channel, .. } => Some(RollId { pattern, channel }),
            _ => None,
        }
    }
}

/// Puts each revision in the place of what it revises, and leaves out the writes that changed nothing.
fn revised(records: impl Iterator<Item = Saved>) -> Vec<Saved> {
    let mut saved: Vec<Saved> = Vec::new();
    for record in records {
        let Saved::Revised(edit) = record else {
            saved.push(record);
            continue;
        };
        if let Some(announced) = saved.iter_mut().rfind(|earlier| earlier.roll() == Some(edit.roll)) {
            *announced = Saved::Edit(edit);
        }
    }
    saved.retain(|record| !matches!(record, Saved::Edit(edit) if edit.is_empty()));
    saved
}

/// A checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Header {
    format: u32,
    /// Its number.
    pub id: u64,
    /// The name that it was given, or the tool whose write it came before.
    pub name: String,
    /// When it was made, in Unix time.
    time: u64,
    /// Names the project that was open, until FL opens another or reloads the script.
    pub load: String,
}

pub struct Checkpoints {
    folder: PathBuf,
}

/// The checkpoint of a call that is still running.
pub(super) struct Draft {
    pub(super) id: u64,
    path: PathBuf,
    file: File,
}

impl Checkpoints {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Newest first.
    pub fn ids(&self) -> Vec<u64> {
        let names = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let mut ids: Vec<u64> =
            names.filter_map(|name| name.to_str()?.strip_suffix(".jsonl")?.parse().ok()).collect();
        ids.sort_unstable_by(|a, b| b.cmp(a));
        ids
    }

    pub(super) fn start(&self, name: &str, load: String) -> Result<Draft> {
        shared::create_folder(&self.folder)?;
        let ids = self.ids();
        let id = ids.first().map_or(1, |newest| newest + 1);
        for &old in ids.iter().filter(|&&old| old + KEPT <= id) {
            shared::remove(&self.path(old))?;
        }
        let path = self.path(id);
        let file = File::create_new(&path).map_err(|cause| Error::io("create", &path, &cause))?;
        let header =
            Header { format: FORMAT, id, name: name.to_owned(), time: unix_time(SystemTime::now()), load };
        let mut draft = Draft { id, path, file };
        draft.write([header])?;
        Ok(draft)
    }

    pub fn header(&self, id: u64) -> Option<Header> {
        let mut line = String::new();
        BufReader::new(File::open(self.path(id)).ok()?).read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok().filter(|header: &Header| header.format <= FORMAT)
    }

    /// A last line without its end was never completed, so its write was never made.
    pub(super) fn saved(&self, id: u64) -> Result<Vec<Saved>> {
        let path = self.path(id);
        let text = fs::read_to_string(&path).map_err(|cause| Error::io("read", &path, &cause))?;
        let lines = text.split_inclusive('\n').skip(1).filter(|line| line.ends_with('\n'));
        let damaged = |_| Saved::lost(format!("Something in checkpoint {id}, which is damaged"));
        let parse = |line: &str| serde_json::from_str(line).unwrap_or_else(damaged);
        Ok(match self.header(id) {
            Some(Header { format: 1, .. }) => first_format::migrate(lines, parse),
            _ => revised(lines.map(parse)),
        })
    }

    /// What a checkpoint did to piano rolls, in order.
    pub fn edits(&self, id: u64) -> Result<Vec<Edit>> {
        let edit = |saved| if let Saved::Edit(edit) = saved { Some(edit) } else { None };
        Ok(self.saved(id)?.into_iter().filter_map(edit).collect())
    }

    /// What the latest checkpoints of `load` saved, newest first.
    pub fn recent(&self, load: &str) -> impl Iterator<Item = Vec<Saved>> {
        let headers = self.ids().into_iter().filter_map(|id| self.header(id));
        let of_load = headers.take_while(move |header| header.load == load);
        of_load.map_while(|header| self.saved(header.id).ok())
    }

    fn path(&self, id: u64) -> PathBuf {
        self.folder.join(format!("{id}.jsonl"))
    }
}

impl Draft {
    pub(super) fn append(&mut self, saved: impl IntoIterator<Item = Saved>) -> Result<()> {
        self.write(saved)?;
        self.file.sync_data().map_err(|cause| self.refusal(&cause))
    }

    fn write(&mut self, records: impl IntoIterator<Item: Serialize>) -> Result<()> {
        let lines: String =
            records.into_iter().map(|record| format!("{}\n", serde_json::json!(record))).collect();
        self.file.write_all(lines.as_bytes()).map_err(|cause| self.refusal(&cause))
    }

    fn refusal(&self, cause: &io::Error) -> Error {
        Error::io("save a checkpoint, without which nothing is overwritten, in", &self.path, cause)
    }
}
