//! What writes have overwritten, on disk. FL's own undo is no checkpoint.
//!
//! Each call that writes has a file of JSON lines: a header, then what it saved, in order.

mod format_1;
mod saved;
mod summary;

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    path::PathBuf,
    time::SystemTime,
};

use humroll_error::{Error, Result};
use humroll_files::shared;
use humroll_link::unix_time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    control::{Control, ControlValue},
    notes::Edit,
};

pub(crate) use saved::{LoneSteps, Saved, SeenRow, UndoHistory};

const FORMAT: u32 = 2;
const KEPT: u64 = 5000;
/// A preset alone can change thousands of parameters.
const MOST_CHANGES_LISTED: usize = 8;

/// A checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct CheckpointHeader {
    format: u32,
    /// Its number.
    id: u64,
    /// The name that it was given, or the tool whose write it came before.
    name: String,
    /// When it was made, in Unix time.
    time: u64,
    /// Names the project that was open, until FL opens another or reloads the script.
    pub(crate) load: String,
}

/// A checkpoint, with what was done after it was made.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CheckpointSummary {
    #[serde(flatten)]
    header: CheckpointHeader,
    /// What its call changed, which a restore takes back. Empty for one that only marks a moment.
    changes: Vec<String>,
}

pub(crate) struct Checkpoints {
    folder: PathBuf,
}

/// The checkpoint of a call that is still running.
pub(crate) struct OpenCheckpoint {
    pub(crate) id: u64,
    path: PathBuf,
    file: File,
}

impl Checkpoints {
    pub(crate) fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Newest first.
    pub(crate) fn ids(&self) -> Vec<u64> {
        let names = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let mut ids: Vec<u64> =
            names.filter_map(|name| name.to_str()?.strip_suffix(".jsonl")?.parse().ok()).collect();
        ids.sort_unstable_by(|a, b| b.cmp(a));
        ids
    }

    pub(crate) fn start(&self, name: &str, load: String) -> Result<OpenCheckpoint> {
        shared::create_folder(&self.folder)?;
        let ids = self.ids();
        let id = ids.first().map_or(1, |newest| newest + 1);
        for &old in ids.iter().filter(|&&old| old + KEPT <= id) {
            shared::remove(&self.path(old))?;
        }
        let path = self.path(id);
        let file = File::create_new(&path).map_err(|cause| Error::io("create", &path, &cause))?;
        let header = CheckpointHeader {
            format: FORMAT,
            id,
            name: name.to_owned(),
            time: unix_time(SystemTime::now()),
            load,
        };
        let mut open = OpenCheckpoint { id, path, file };
        open.write([header])?;
        Ok(open)
    }

    pub(crate) fn header(&self, id: u64) -> Option<CheckpointHeader> {
        let mut line = String::new();
        BufReader::new(File::open(self.path(id)).ok()?).read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok().filter(|header: &CheckpointHeader| header.format <= FORMAT)
    }

    /// A last line without its end was never completed, so its write was never made.
    pub(crate) fn saved(&self, id: u64) -> Result<Vec<Saved>> {
        let path = self.path(id);
        let text = fs::read_to_string(&path).map_err(|cause| Error::io("read", &path, &cause))?;
        let lines = text.split_inclusive('\n').skip(1).filter(|line| line.ends_with('\n'));
        let damaged = |_| Saved::lost(format!("Something in checkpoint {id}, which is damaged"));
        let parse = |line: &str| serde_json::from_str(line).unwrap_or_else(damaged);
        Ok(match self.header(id) {
            Some(CheckpointHeader { format: 1, .. }) => format_1::migrate(lines, parse),
            _ => saved::revised(lines.map(parse)),
        })
    }

    pub(crate) fn summary(&self, id: u64) -> Option<CheckpointSummary> {
        let header = self.header(id)?;
        let mut changes = summary::changes(&self.saved(id).ok()?);
        if changes.len() > MOST_CHANGES_LISTED {
            let others = changes.drain(MOST_CHANGES_LISTED - 1..).count();
            changes.push(format!("And {others} more"));
        }
        Some(CheckpointSummary { header, changes })
    }

    /// What a checkpoint did to piano rolls, in order.
    pub(crate) fn edits(&self, id: u64) -> Result<Vec<Edit>> {
        let edit = |saved| if let Saved::Edit(edit) = saved { Some(edit) } else { None };
        Ok(self.saved(id)?.into_iter().filter_map(edit).collect())
    }

    /// What the latest checkpoints of `load` saved, newest first.
    pub(crate) fn recent(&self, load: &str) -> impl Iterator<Item = Vec<Saved>> {
        let headers = self.ids().into_iter().filter_map(|id| self.header(id));
        let of_load = headers.take_while(move |header| header.load == load);
        of_load.map_while(|header| self.saved(header.id).ok())
    }

    fn path(&self, id: u64) -> PathBuf {
        self.folder.join(format!("{id}.jsonl"))
    }
}

impl OpenCheckpoint {
    pub(crate) fn append(&mut self, saved: impl IntoIterator<Item = Saved>) -> Result<()> {
        self.write(saved)?;
        self.file.sync_data().map_err(|cause| self.refusal(&cause))
    }

    /// Notes what `controls` showed after their write. No restore needs that, so it does not wait for the disk.
    pub(crate) fn note_read_back(&mut self, controls: impl Iterator<Item = (Control, ControlValue)>) {
        self.write(controls.map(|(control, value)| Saved::ReadBack { control, value })).ok();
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
