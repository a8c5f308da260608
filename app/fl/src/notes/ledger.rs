//! The records of what was delivered, and the list of sends, on disk.
//!
//! A roll has a file for each opening of a project, since FL does not say whether it is the same project.
//! A file that cannot be read counts as none, which leaves its notes to the producer.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use humroll_error::Result;
use humroll_files::shared;
use humroll_score::{PatternNumber, Ppq};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{FlNote, MergeBase, RollId, Source};

const FORMAT: u32 = 1;
const SENDS_FILE: &str = "sends.json";
const SENDS_KEPT: usize = 1000;
const RECORDS_KEPT: usize = 5000;
/// How many of a roll's records from other openings are compared with it.
const RECORDS_COMPARED: usize = 32;
const HISTORY_KEPT: usize = 64;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: u32,
    content: T,
}

/// One roll of a send that can be taken back. The rolls of one send share its checkpoint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SendEntry {
    pub(crate) checkpoint: u64,
    pub(crate) source: Source,
    pub(crate) key: MergeBaseKey,
}

/// A roll in one opening of a project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MergeBaseKey {
    pub(crate) roll: RollId,
    /// Indices shift when channels are moved, so under another name it may be another channel.
    pub(crate) channel_name: String,
    pub(crate) load: String,
}

/// The parts of a record's file name, which has checksums in place of any text of the user's.
#[derive(Clone, Copy, PartialEq)]
struct FileName {
    roll: RollId,
    channel_name: u32,
    load: u32,
}

impl FileName {
    fn of(key: &MergeBaseKey) -> Self {
        Self {
            roll: key.roll,
            channel_name: crc32fast::hash(key.channel_name.as_bytes()),
            load: crc32fast::hash(key.load.as_bytes()),
        }
    }

    fn parse(name: &str) -> Option<Self> {
        let parts = name.strip_suffix(".json")?.split('-').map(|part| part.parse().ok());
        let [pattern, channel, channel_name, load] = parts.collect::<Option<Vec<u32>>>()?[..] else {
            return None;
        };
        Some(Self { roll: RollId { pattern: pattern.into(), channel: channel.into() }, channel_name, load })
    }

    fn id(self) -> String {
        format!("{}-{}-{}-{}", self.roll.pattern, self.roll.channel, self.channel_name, self.load)
    }

    fn may_be_same_roll_as(self, other: Self) -> bool {
        let is_same_channel =
            self.roll.channel == other.roll.channel || self.channel_name == other.channel_name;
        self.roll.pattern == other.roll.pattern && is_same_channel
    }
}

impl MergeBaseKey {
    /// What a record's history knows it by.
    pub(crate) fn id(&self) -> String {
        FileName::of(self).id()
    }
}

pub(crate) struct Ledger {
    folder: PathBuf,
}

impl Ledger {
    pub(crate) fn in_home(home: &Path) -> Self {
        Self { folder: home.join("delivered") }
    }

    /// Changes with every write.
    pub(crate) fn modified(&self) -> Option<SystemTime> {
        modified(&self.folder)
    }

    /// The record, as far as it can be known without reading the roll.
    pub(crate) fn merge_base(&self, key: &MergeBaseKey, ppq: Ppq) -> MergeBase {
        let empty = || MergeBase {
            history: vec![key.id()],
            ppq,
            was_read: false,
            is_confirmed: true,
            entries: Vec::new(),
        };
        self.stored(key).map_or_else(empty, |base| base.rescaled(ppq))
    }

    /// The record as it was saved, if there is one.
    pub(crate) fn stored(&self, key: &MergeBaseKey) -> Option<MergeBase> {
        read(&self.path(FileName::of(key)))
    }

    /// The record of a roll that holds `notes`, with whichever earlier one those show to be of the same roll.
    pub(crate) fn record_of(&self, key: &MergeBaseKey, ppq: Ppq, notes: &[FlNote]) -> MergeBase {
        let mut base = self.merge_base(key, ppq);
        if base.was_read {
            return base;
        }
        base.was_read = true;
        let recognised =
            self.other_merge_bases(key, ppq).filter_map(|other| Some((other.recognises(notes)?, other)));
        // Of equals, this keeps the first, which is the newest.
        if let Some((_, mut earlier)) = recognised.min_by_key(|(found, _)| Reverse(*found)) {
            base.entries.append(&mut earlier.entries);
            base.history.extend(earlier.history.into_iter().take(HISTORY_KEPT));
        }
        base
    }

    /// The other records that may be of this roll, newest first.
    pub(crate) fn other_merge_bases(&self, key: &MergeBaseKey, ppq: Ppq) -> impl Iterator<Item = MergeBase> {
        let own = FileName::of(key);
        let paths = self.newest_first(|name| name != own && name.may_be_same_roll_as(own));
        let bases = paths.into_iter().take(RECORDS_COMPARED).filter_map(|path| read::<MergeBase>(&path));
        bases.map(move |base| base.rescaled(ppq))
    }

    pub(crate) fn save(&self, key: &MergeBaseKey, base: &MergeBase) -> Result<()> {
        let path = self.path(FileName::of(key));
        if !path.exists() && self.names().count() >= RECORDS_KEPT {
            for too_old in &self.newest_first(|_| true)[RECORDS_KEPT / 2..] {
                shared::remove(too_old)?;
            }
        }
        self.write(&path, base)
    }

    /// Forgets the rolls of the patterns from `first` on, whose numbers name other patterns now.
    pub(crate) fn forget_patterns(&self, load: &str, first: PatternNumber) -> Result<()> {
        let checksum = crc32fast::hash(load.as_bytes());
        for name in self.names().filter(|name| name.load == checksum && name.roll.pattern >= first) {
            shared::remove(&self.path(name))?;
        }
        self.change_sends(|sends| sends.retain(|send| send.key.load != load || send.key.roll.pattern < first))
    }

    /// Oldest first.
    pub(crate) fn sends(&self) -> Vec<SendEntry> {
        read(&self.folder.join(SENDS_FILE)).unwrap_or_default()
    }

    pub(crate) fn change_sends(&self, change: impl FnOnce(&mut Vec<SendEntry>)) -> Result<()> {
        let mut sends = self.sends();
        change(&mut sends);
        self.write(&self.folder.join(SENDS_FILE), &sends[sends.len().saturating_sub(SENDS_KEPT)..])
    }

    fn names(&self) -> impl Iterator<Item = FileName> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries.filter_map(|entry| FileName::parse(entry.file_name().to_str()?))
    }

    fn newest_first(&self, is_wanted: impl Fn(FileName) -> bool) -> Vec<PathBuf> {
        let mut paths: Vec<_> =
            self.names().filter(|&name| is_wanted(name)).map(|name| self.path(name)).collect();
        paths.sort_by_cached_key(|path| Reverse(modified(path)));
        paths
    }

    fn path(&self, name: FileName) -> PathBuf {
        self.folder.join(name.id()).with_extension("json")
    }

    fn write(&self, path: &Path, content: impl Serialize) -> Result<()> {
        let json = serde_json::to_vec(&Stored { format: FORMAT, content }).expect("a record is plain data");
        shared::create_folder(&self.folder)?;
        shared::replace(path, &json)
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let stored: Stored<T> = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    (stored.format == FORMAT).then_some(stored.content)
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
