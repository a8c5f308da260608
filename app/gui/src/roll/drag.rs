//! A gesture of the mouse that is under way, and the edits that it has made so far.

use eframe::egui::Pos2;
use humroll_score::{Beats, Note};
use humroll_sketch::{NoteChange, NoteEdits};

use super::{edits, handle::Handle, note_drag::NoteDrag, shown::ShownNote};

pub(super) enum Drag {
    Notes(NoteDrag),
    /// The notes swept so far, in that order.
    Erase(Vec<ShownNote>),
    Mute(Vec<ShownNote>),
    Paint(Vec<Note>),
    Slice {
        from: Pos2,
        pieces: Vec<NoteChange>,
    },
    Velocity(Vec<NoteChange>),
    /// With the notes that stay selected whatever the box holds.
    Select {
        from: Pos2,
        kept: Vec<ShownNote>,
    },
    Zoom {
        from: Pos2,
    },
    /// With the note that was last sounded.
    Scrub(Option<Note>),
    Cursor,
    Loop {
        from: Beats,
    },
    Handle(Handle, Beats),
}

impl Drag {
    pub(super) fn edits(&self) -> NoteEdits {
        match self {
            Self::Notes(held) => held.edits(),
            Self::Erase(swept) => edits::deleting(swept),
            Self::Mute(swept) => edits::muting(swept),
            Self::Paint(notes) => edits::adding(notes.iter().cloned()),
            Self::Slice { pieces: changes, .. } | Self::Velocity(changes) => {
                edits::changing(changes.iter().cloned())
            }
            _ => NoteEdits::default(),
        }
    }
}
