//! Which note each row of the roll holds.

use std::rc::Rc;

use humroll_score::{Note, NoteNumber};
use humroll_sketch::Lane;

const HIGHEST_KEY: i32 = 127;

#[derive(Clone, Default)]
pub(super) enum Rows {
    /// A row for each semitone.
    #[default]
    Keys,
    /// The notes of a drum lane's rows, from the top down. There is at least one.
    Drums(Rc<[NoteNumber]>),
}

impl Rows {
    /// A `proposed` hit of a drum that the lane lacks gets a row under the others.
    pub(super) fn of(lane: &Lane, proposed: &[Note]) -> Self {
        let Some(drums) = &lane.drums else { return Self::Keys };
        let mut notes: Vec<NoteNumber> = drums.rows.iter().map(|row| row.note).collect();
        for hit in proposed {
            if !notes.contains(&hit.midi) {
                notes.push(hit.midi);
            }
        }
        if notes.is_empty() { Self::Keys } else { Self::Drums(notes.into()) }
    }

    pub(super) fn are_drums(&self) -> bool {
        matches!(self, Self::Drums(_))
    }

    pub(super) fn contains(&self, note: NoteNumber) -> bool {
        match self {
            Self::Keys => true,
            Self::Drums(notes) => notes.contains(&note),
        }
    }

    /// The index of the top row. Rows count from 0 at the bottom, as keys do.
    pub(super) fn top(&self) -> i32 {
        match self {
            Self::Keys => HIGHEST_KEY,
            Self::Drums(notes) => notes.len() as i32 - 1,
        }
    }

    pub(super) fn index_of(&self, note: NoteNumber) -> i32 {
        match self {
            Self::Keys => note.get().into(),
            Self::Drums(notes) => notes.iter().rev().position(|&it| it == note).unwrap_or(0) as i32,
        }
    }

    /// The note of the row that is nearest to `index`.
    pub(super) fn note_at(&self, index: i32) -> NoteNumber {
        match self {
            Self::Keys => NoteNumber::saturating(index.into()),
            Self::Drums(notes) => notes[(self.top() - index.clamp(0, self.top())) as usize],
        }
    }

    pub(super) fn raised(&self, note: NoteNumber, rows_up: i32) -> NoteNumber {
        self.note_at(self.index_of(note) + rows_up)
    }
}
