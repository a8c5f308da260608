//! A lane's notes as they are on screen: under edits that the session has not yet applied.

use std::collections::{HashMap, HashSet};

use humroll_score::{Note, NoteNumber};
use humroll_sketch::{Lane, NoteChange, NoteEdits, NoteId};

use crate::position;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Plain,
    Doubtful,
    /// The key has moved it off the semitone nearest to what was sung.
    Corrected,
    Edited,
    /// A step has made it, so it follows that step and not the mouse.
    Generated,
}

#[derive(Clone, Debug)]
pub(super) struct ShownNote {
    /// A new note has none yet.
    pub(super) id: Option<NoteId>,
    pub(super) note: Note,
    pub(super) mark: Mark,
    pub(super) muted: bool,
}

impl ShownNote {
    pub(super) fn all_of(lane: &Lane) -> Vec<Self> {
        let shown = lane.shown().notes.iter().map(|known| {
            let mark = match () {
                () if known.is_generated() => Mark::Generated,
                () if known.edited => Mark::Edited,
                () if known.is_doubtful() => Mark::Doubtful,
                () if lane.drums.is_none() && lane.phrase.has_corrected(known) => Mark::Corrected,
                () => Mark::Plain,
            };
            Self { id: Some(known.id), note: known.note.clone(), mark, muted: known.muted }
        });
        shown.collect()
    }

    /// What a screen reader says.
    pub(super) fn label(&self, lane: &Lane) -> String {
        let remark = match self.mark {
            _ if self.muted => ", muted",
            Mark::Doubtful => ", doubtful",
            Mark::Corrected => ", corrected",
            Mark::Generated => ", made by Note FX",
            Mark::Edited if lane.drums.is_some() => ", set by you",
            Mark::Plain | Mark::Edited => "",
        };
        let kind = match () {
            () if self.note.slide => "Slide to ",
            () if self.note.porta => "Porta ",
            () => "",
        };
        let start = position::written(self.note.start, lane.phrase.meter);
        format!("{kind}{} at {start}{remark}", name_of(self.note.midi, lane))
    }

    /// The change that makes it `to`, unless it is that already.
    pub(super) fn change_to(&self, to: Note) -> Option<NoteChange> {
        Some(NoteChange { id: self.id.filter(|_| to != self.note)?, to })
    }
}

/// The name of a drum's row, or else of the key.
pub(super) fn name_of(note: NoteNumber, lane: &Lane) -> String {
    let row = lane.drums.iter().flat_map(|drums| &drums.rows).find(|row| row.note == note);
    row.map_or_else(|| note.to_string(), |row| row.name.to_string())
}

pub(super) fn applied(notes: Vec<ShownNote>, edits: &NoteEdits) -> Vec<ShownNote> {
    let mut changed: HashMap<NoteId, &Note> = HashMap::new();
    let later_pieces = edits.change.iter().filter(|it| *changed.entry(it.id).or_insert(&it.to) != &it.to);
    let new: Vec<Note> = later_pieces.map(|piece| &piece.to).chain(&edits.add).cloned().collect();
    let deleted: HashSet<_> = edits.delete.iter().collect();
    let mutes: HashMap<_, _> =
        edits.mute.iter().map(|id| (id, true)).chain(edits.unmute.iter().map(|id| (id, false))).collect();

    let kept =
        notes.into_iter().filter(|shown| shown.id.is_none_or(|id| !deleted.contains(&id))).map(|shown| {
            let Some(id) = shown.id else { return shown };
            let (note, mark) =
                changed.get(&id).map_or((shown.note, shown.mark), |&note| (note.clone(), Mark::Edited));
            ShownNote { note, mark, muted: mutes.get(&id).copied().unwrap_or(shown.muted), ..shown }
        });
    kept.chain(new.into_iter().map(|note| ShownNote { id: None, note, mark: Mark::Edited, muted: false }))
        .collect()
}
