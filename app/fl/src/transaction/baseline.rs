//! What is on disk before a piano roll changes, so that a kill at any moment loses nothing.

use std::collections::HashSet;

use humroll_error::Result;
use humroll_score::Ppq;

use super::Transaction;
use crate::{
    checkpoints::Saved,
    notes::{
        Contents, Edit, Entry, FlNote, Ledger, Multiset, OwnedNote, Record, RecordKey, SendEntry, Source,
        State,
    },
};

/// How much is known of a write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verification {
    /// It may or may not have happened.
    Doubtful,
    /// The script said that it was done, and the roll could not be read back.
    Reported,
    /// A later, separate read showed it.
    ReadBack,
}

/// A roll before a write: its record, and whose its notes are by that.
pub struct Baseline {
    pub(crate) key: RecordKey,
    pub(crate) record: Record,
    /// Its notes, with their owners.
    pub contents: Contents,
}

impl Baseline {
    pub(crate) fn of_roll(ledger: &Ledger, key: RecordKey, ppq: Ppq, notes: &[FlNote]) -> Self {
        let record = ledger.record_of(&key, ppq, notes);
        Self { contents: record.attribute(notes), record, key }
    }

    /// For a write that only adds, to a roll that has not been read. The record's entries stay as they are.
    pub(crate) fn unread(ledger: &Ledger, key: RecordKey, ppq: Ppq) -> Self {
        let record = ledger.record(&key, ppq);
        Self { contents: Contents::new(Vec::new(), record.entries.clone()), record, key }
    }

    /// Its contents, once `source` has added `notes`.
    pub(crate) fn with(&self, notes: impl IntoIterator<Item = FlNote>, source: Source) -> Contents {
        let added: Vec<_> = notes.into_iter().map(|note| OwnedNote::of(source, note)).collect();
        let is_added: HashSet<_> = added.iter().map(|owned| owned.note).collect();
        let absent = self.contents.absent.iter().filter(|entry| !is_added.contains(&entry.owned.note));
        Contents::new([&self.contents.notes[..], &added].concat(), absent.copied().collect())
    }

    fn edit_to(&self, after: &Contents) -> Edit {
        let edit = if after.are_moved { Edit::moving } else { Edit::between };
        edit(self.key.roll, self.record.ppq, &self.contents.notes, &after.notes)
    }
}

impl Transaction<'_> {
    /// Saves all that a write is about to do. With a `sender`, it is a send of that lane's.
    pub fn log_intent(&mut self, before: &Baseline, after: &Contents, sender: Option<Source>) -> Result<()> {
        self.save([Saved::Edit(before.edit_to(after))])?;
        self.save_record(before, after, Verification::Doubtful)?;
        let Some((source, checkpoint)) = sender.zip(self.checkpoint()) else { return Ok(()) };
        let send = SendEntry { checkpoint, source, key: before.key.clone() };
        self.owner.ledger.change_sends(|sends| sends.push(send))
    }

    /// The logged write has turned out to be this one.
    pub fn revise(&mut self, before: &Baseline, after: &Contents, verification: Verification) -> Result<()> {
        self.save([Saved::Revised(before.edit_to(after))])?;
        self.save_record(before, after, verification)
    }

    /// The logged write has not happened.
    pub(crate) fn retract(&mut self, before: &Baseline) -> Result<()> {
        self.save([Saved::Revised(Edit::between(before.key.roll, before.record.ppq, &[], &[]))])?;
        self.owner.ledger.save(&before.key, &before.record)?;
        let checkpoint = self.checkpoint();
        self.owner.ledger.change_sends(|sends| sends.retain(|send| Some(send.checkpoint) != checkpoint))
    }

    /// Until a write has been read back, the notes that it removes may still be there, and still be humroll's.
    pub(crate) fn save_record(
        &mut self,
        before: &Baseline,
        after: &Contents,
        verification: Verification,
    ) -> Result<()> {
        let old: HashSet<_> = before.contents.notes.iter().map(|owned| owned.note).collect();
        let mut entries = after.entries(|owned| match verification {
            Verification::Doubtful if !old.contains(&owned.note) => State::Unconfirmed,
            _ => State::Held,
        });
        if verification != Verification::ReadBack {
            let mut new: Multiset<_> = after.notes.iter().map(|owned| owned.note).collect();
            let removed = before.contents.notes.iter().filter(|owned| !new.take(&owned.note));
            let of_humroll = removed.filter(|owned| owned.source.is_some());
            entries.extend(of_humroll.map(|&owned| Entry { owned, state: State::Unconfirmed }));
        }
        let record = Record {
            history: before.record.history.clone(),
            is_confirmed: verification == Verification::ReadBack,
            entries,
            ..before.record
        };
        self.owner.ledger.save(&before.key, &record)
    }
}
