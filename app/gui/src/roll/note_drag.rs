//! Notes that the mouse is moving, resizing or cloning, as in FL Studio's piano roll.

use eframe::egui::{Pos2, Rect};
use humroll_score::{Beats, Note, NoteNumber};
use humroll_sketch::NoteEdits;

use super::{
    edits::{self, SHORTEST_UNSNAPPED, moved, raised},
    pointer::{CLICK_TOLERANCE, Pointer},
    rows::Rows,
    shown::ShownNote,
};

/// In points. On a short note each end is a quarter of it, so that half is left to move it by.
const WIDEST_END: f32 = 8.0;
/// A hit that is dragged to another row keeps its time while the pointer strays less than this many points.
const ROW_CHANGE_SLACK: f32 = 12.0;

/// Where a note is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grip {
    Body,
    Start,
    End,
}

impl Grip {
    pub(super) fn at(pointer: Pos2, note: Rect) -> Self {
        let edge = (note.width() / 4.0).min(WIDEST_END);
        if pointer.x > note.right() - edge {
            Self::End
        } else if pointer.x < note.left() + edge {
            Self::Start
        } else {
            Self::Body
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DragMode {
    Change,
    Clone,
    Draw,
}

pub(super) struct NoteDrag {
    pub(super) grip: Grip,
    mode: DragMode,
    /// Where the button went down.
    from: (Beats, NoteNumber),
    /// As they were, the one under the pointer first.
    notes: Vec<ShownNote>,
    shift: Beats,
    rows: Rows,
    rows_up: i32,
    shortest: Beats,
    /// Where the pointer was first, until it has gone far enough to be no click.
    clicked_at: Option<Pos2>,
}

impl NoteDrag {
    pub(super) fn new(notes: Vec<ShownNote>, grip: Grip, mode: DragMode, pointer: &Pointer<'_>) -> Self {
        Self {
            grip,
            mode,
            from: pointer.surface.place_of(pointer.at),
            notes,
            shift: Beats(0.0),
            rows: pointer.surface.rows.clone(),
            rows_up: 0,
            shortest: SHORTEST_UNSNAPPED,
            clicked_at: Some(pointer.at),
        }
    }

    /// The note that was pressed, if the pointer has stayed on it.
    pub(super) fn clicked(&self) -> Option<&ShownNote> {
        self.notes.first().filter(|_| self.clicked_at.is_some() && self.mode == DragMode::Change)
    }

    /// Follows the pointer. Shift keeps the pitch, unless it is what made this a clone, and Ctrl the time.
    pub(super) fn move_to(&mut self, pointer: &Pointer<'_>) {
        let &Pointer { at, grid, modifiers, surface, .. } = pointer;
        self.clicked_at.take_if(|first| first.distance(at) >= CLICK_TOLERANCE);
        let to = surface.place_of(at);
        let grabbed = &self.notes[0].note;
        let edge = if self.grip == Grip::End { grabbed.end() } else { grabbed.start };
        let travel = to.0 - self.from.0;
        // Until the pointer has gone half a step sideways, a note that is off the grid keeps its timing.
        let keeps_time = modifiers.command || grid.step.is_some_and(|step| travel.0.abs() < step.0 / 2.0);
        let changes_drum = self.rows.are_drums() && to.1 != self.from.1;
        let keeps_time = keeps_time || (changes_drum && surface.width_of(travel).abs() < ROW_CHANGE_SLACK);
        let keeps_pitch = self.grip != Grip::Body || (modifiers.shift && self.mode != DragMode::Clone);
        let shift = if keeps_time { Beats(0.0) } else { grid.snap(edge + travel) - edge };
        let rows_up =
            if keeps_pitch { 0 } else { self.rows.index_of(to.1) - self.rows.index_of(self.from.1) };
        let notes = self.notes.iter().map(|shown| &shown.note);
        (self.shift, self.rows_up) = within_bounds(notes, &self.rows, self.grip, shift, rows_up);
        self.shortest = grid.step.unwrap_or(SHORTEST_UNSNAPPED);
    }

    /// The note under the pointer, as it is now.
    pub(super) fn grabbed(&self) -> Note {
        self.changed(self.notes[0].note.clone())
    }

    fn changed(&self, note: Note) -> Note {
        let shortest = self.shortest.min(note.length);
        match self.grip {
            Grip::Body => raised(moved(note, self.shift), self.rows_up, &self.rows),
            Grip::End => Note { length: (note.length + self.shift).max(shortest), ..note },
            Grip::Start => {
                let shift = self.shift.min(note.length - shortest);
                Note { start: note.start + shift, length: note.length - shift, ..note }
            }
        }
    }

    pub(super) fn edits(&self) -> NoteEdits {
        match self.mode {
            DragMode::Change => edits::each(&self.notes, |note| self.changed(note)),
            // A clone that lies on its original could not be seen.
            DragMode::Clone if self.grabbed() == self.notes[0].note => NoteEdits::default(),
            DragMode::Clone | DragMode::Draw => {
                edits::adding(self.notes.iter().map(|it| self.changed(it.note.clone())))
            }
        }
    }
}

/// As much of a move as keeps the notes on the rows, and pushes none back past bar 1.
pub(super) fn within_bounds<'a>(
    notes: impl Iterator<Item = &'a Note>,
    rows: &Rows,
    grip: Grip,
    shift: Beats,
    rows_up: i32,
) -> (Beats, i32) {
    notes.fold((shift, rows_up), |(shift, rows_up), note| {
        let may_go_back = grip == Grip::End || note.start < Beats(0.0);
        let index = rows.index_of(note.midi);
        (if may_go_back { shift } else { shift.max(-note.start) }, rows_up.clamp(-index, rows.top() - index))
    })
}
