//! What a held mouse button does to notes, as in FL Studio's piano roll.

use eframe::egui::{Pos2, Rect};
use humroll_score::{Beats, Grid, Note, NoteNumber};
use humroll_sketch::NoteId;

/// The shortest that a note can be dragged without a grid.
const SHORTEST_FREE: Beats = Beats(1.0 / 16.0);

/// Where a note is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grip {
    Body,
    Start,
    End,
}

impl Grip {
    pub(super) fn at(pointer: Pos2, note: Rect) -> Self {
        let edge = (note.width() / 4.0).min(8.0);
        if pointer.x > note.right() - edge {
            Self::End
        } else if pointer.x < note.left() + edge {
            Self::Start
        } else {
            Self::Body
        }
    }
}

pub(super) enum Drag {
    Notes(Held),
    /// The right button, over whatever it has swept.
    Erase {
        last: Pos2,
        swept: Vec<NoteId>,
    },
    Select {
        from: Pos2,
    },
}

/// Notes being moved or resized together.
pub(super) struct Held {
    pub(super) grip: Grip,
    /// Where the button went down.
    pub(super) from: (Beats, NoteNumber),
    /// As they were, the one under the pointer first. A note being drawn has no id yet.
    pub(super) notes: Vec<(Option<NoteId>, Note)>,
}

impl Held {
    /// The notes with the pointer at `to`.
    pub(super) fn at(
        &self,
        to: (Beats, NoteNumber),
        snap: Grid,
    ) -> impl Iterator<Item = (Option<NoteId>, Note)> {
        let lead = self.notes[0].1;
        let edge = if self.grip == Grip::End { lead.end() } else { lead.start };
        let travel = to.0 - self.from.0;
        // Until the pointer has gone half a step sideways, a note that is off the grid keeps its timing.
        let still = snap.snap(travel) == Beats(0.0);
        let shift = if still { Beats(0.0) } else { snap.snap(edge + travel) - edge };
        let semitones = i32::from(to.1.get()) - i32::from(self.from.1.get());
        let (shift, semitones) =
            within_bounds(self.notes.iter().map(|(_, note)| note), self.grip, shift, semitones);

        self.notes.iter().map(move |&(id, note)| {
            let shortest = snap.step().unwrap_or(SHORTEST_FREE).min(note.length);
            let changed = match self.grip {
                Grip::Body => moved(note, shift, semitones),
                Grip::End => Note { length: (note.length + shift).max(shortest), ..note },
                Grip::Start => {
                    let shift = shift.min(note.length - shortest);
                    Note { start: note.start + shift, length: note.length - shift, ..note }
                }
            };
            (id, changed)
        })
    }
}

pub(super) fn moved(note: Note, shift: Beats, semitones: i32) -> Note {
    Note { start: note.start + shift, midi: note.midi.transposed(semitones), ..note }
}

/// As much of a move as keeps the notes on the keyboard, and pushes none back past bar 1.
pub(super) fn within_bounds<'a>(
    notes: impl Iterator<Item = &'a Note>,
    grip: Grip,
    shift: Beats,
    semitones: i32,
) -> (Beats, i32) {
    notes.fold((shift, semitones), |(shift, semitones), note| {
        let may_go_back = grip == Grip::End || note.start < Beats(0.0);
        let number = i32::from(note.midi.get());
        (if may_go_back { shift } else { shift.max(-note.start) }, semitones.clamp(-number, 127 - number))
    })
}
