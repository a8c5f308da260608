//! What is on disk before a piano roll changes, so that a kill at any moment loses nothing.

use std::collections::HashSet;

use humroll_error::Result;
use humroll_score::Ppq;

use super::Transaction;
use crate::{
    checkpoints::Saved,
    notes::{
        AttributedNote, Contents, Edit, Entry, FlNote, Ledger, MergeBase, MergeBaseKey, Multiset, SendEntry,
        Source, State,
    },
};

/// How much is known of a write, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    pub(crate) key: MergeBaseKey,
    pub(crate) base: MergeBase,
    /// Its notes, with their owners.
    pub contents: Contents,
}

impl Baseline {
    pub(crate) fn of_roll(ledger: &Ledger, key: MergeBaseKey, ppq: Ppq, notes: &[FlNote]) -> Self {
        let base = ledger.record_of(&key, ppq, notes);
        Self { contents: base.attribute(notes), base, key }
    }

    /// For a write that only adds, to a roll that has not been read. The record's entries stay as they are.
    pub(crate) fn unread(ledger: &Ledger, key: MergeBaseKey, ppq: Ppq) -> Self {
        let base = ledger.merge_base(&key, ppq);
        Self { contents: Contents::new(Vec::new(), base.entries.clone()), base, key }
    }

    /// Its contents, once `source` has added `notes`.
    pub(crate) fn with(&self, notes: impl IntoIterator<Item = FlNote>, source: Source) -> Contents {
        let added: Vec<_> = notes.into_iter().map(|note| AttributedNote::of(source, note)).collect();
        let is_added: HashSet<_> = added.iter().map(|attributed| attributed.note).collect();
        let suppressed =
            self.contents.suppressed.iter().filter(|entry| !is_added.contains(&entry.attributed.note));
        Contents::new([&self.contents.notes[..], &added].concat(), suppressed.copied().collect())
    }

    fn edit_to(&self, after: &Contents) -> Edit {
        let edit = if after.is_index_aligned { Edit::moving } else { Edit::between };
        edit(self.key.roll, self.base.ppq, &self.contents.notes, &after.notes)
    }
}

impl Transaction<'_> {
    /// Saves all that a write is about to do. With a `sender`, it is a send of that lane's.
    pub fn log_intent(&mut self, before: &Baseline, after: &Contents, sender: Option<Source>) -> Result<()> {
        self.save([Saved::Edit(before.edit_to(after))])?;
        self.save_merge_base(before, after, Verification::Doubtful)?;
        let Some((source, checkpoint)) = sender.zip(self.checkpoint()) else { return Ok(()) };
        let send = SendEntry { checkpoint, source, key: before.key.clone() };
        self.resources.ledger.change_sends(|sends| sends.push(send))
    }

    /// The logged write has turned out to be this one.
    pub fn revise(&mut self, before: &Baseline, after: &Contents, verification: Verification) -> Result<()> {
        self.save([Saved::Revised(before.edit_to(after))])?;
        self.save_merge_base(before, after, verification)
    }

    /// The logged write has not happened.
    pub(crate) fn retract(&mut self, before: &Baseline) -> Result<()> {
        self.save([Saved::Revised(Edit::between(before.key.roll, before.base.ppq, &[], &[]))])?;
        self.resources.ledger.save(&before.key, &before.base)?;
        let checkpoint = self.checkpoint();
        let is_this = |send: &SendEntry| Some(send.checkpoint) == checkpoint && send.key == before.key;
        self.resources.ledger.change_sends(|sends| sends.retain(|send| !is_this(send)))
    }

    /// Until a write has been read back, the notes that it removes may still be there, and still be humroll's.
    pub(crate) fn save_merge_base(
        &mut self,
        before: &Baseline,
        after: &Contents,
        verification: Verification,
    ) -> Result<()> {
        let old: HashSet<_> = before.contents.notes.iter().map(|attributed| attributed.note).collect();
        let mut entries = after.entries(|attributed| match verification {
            Verification::Doubtful if !old.contains(&attributed.note) => State::Unconfirmed,
            _ => State::Present,
        });
        if verification != Verification::ReadBack {
            let mut new: Multiset<_> = after.notes.iter().map(|attributed| attributed.note).collect();
            let removed = before.contents.notes.iter().filter(|attributed| !new.take(&attributed.note));
            let of_humroll = removed.filter(|attributed| attributed.source.is_some());
            entries.extend(of_humroll.map(|&attributed| Entry { attributed, state: State::Unconfirmed }));
        }
        let base = MergeBase {
            history: before.base.history.clone(),
            is_confirmed: verification == Verification::ReadBack,
            entries,
            ..before.base
        };
        self.resources.ledger.save(&before.key, &base)
    }
}
