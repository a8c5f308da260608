//! Hit testing: what lies under the pointer, and what it has crossed.

use eframe::egui::{Modifiers, Pos2, Rect, remap_clamp};
use humroll_score::{Beats, Note};
use humroll_sketch::{Lane, NoteChange};

use super::{
    edits::{self, DRAWN_VELOCITY},
    note_drag::Grip,
    shown::ShownNote,
    snap::SnapGrid,
    surface::Surface,
};

/// A pointer that has moved less than this many points has only clicked.
pub(super) const CLICK_TOLERANCE: f32 = 4.0;

/// The pointer at one event, and what lies under it.
pub(super) struct Pointer<'a> {
    pub(super) at: Pos2,
    /// Where it was at the event before.
    pub(super) was: Pos2,
    pub(super) modifiers: Modifiers,
    pub(super) grid: SnapGrid,
    pub(super) surface: &'a Surface,
    pub(super) lane: &'a Lane,
    pub(super) notes: &'a [ShownNote],
}

impl Pointer<'_> {
    pub(super) fn beats(&self) -> Beats {
        self.surface.beats_from_x(self.at.x)
    }

    /// The topmost note under it, and where that would be held.
    pub(super) fn hit(&self) -> Option<(ShownNote, Grip)> {
        let notes = if self.surface.is_on_rows(self.at) { self.notes } else { &[] };
        let under = notes.iter().filter(|shown| self.surface.rect_of(&shown.note).contains(self.at));
        let under = under.max_by_key(|shown| shown.note.slide)?;
        let rect = self.surface.rect_of(&under.note);
        Some((
            under.clone(),
            if self.surface.rows.are_drums() { Grip::Body } else { Grip::at(self.at, rect) },
        ))
    }

    pub(super) fn touching(&self, area: Rect) -> impl Iterator<Item = &ShownNote> {
        self.notes.iter().filter(move |shown| self.surface.rect_of(&shown.note).intersects(area))
    }

    /// Adds the notes that it has crossed since the last event.
    pub(super) fn sweep(&self, swept: &mut Vec<ShownNote>) {
        let steps = (self.was.distance(self.at) / 3.0).ceil().max(1.0);
        let path = || (0..=steps as u32).map(|step| self.was.lerp(self.at, step as f32 / steps));
        for shown in self.touching(Rect::from_two_pos(self.was, self.at)) {
            let rect = self.surface.rect_of(&shown.note);
            // A slide that lies on its own note covers it.
            let is_covered = |point| !shown.note.slide && self.has_slide_at(point);
            if path().any(|point| rect.contains(point) && !is_covered(point))
                && swept.iter().all(|known| known.id != shown.id)
            {
                swept.push(shown.clone());
            }
        }
    }

    fn has_slide_at(&self, point: Pos2) -> bool {
        self.notes.iter().any(|shown| shown.note.slide && self.surface.rect_of(&shown.note).contains(point))
    }

    pub(super) fn new_note(&self, length: Beats) -> Note {
        let start = self.grid.cell(self.beats()).max(Beats(0.0));
        Note::new(start, length, self.surface.note_from_y(self.at.y), DRAWN_VELOCITY)
    }

    /// `first`, and a hit like it on each empty step of its row from there to here.
    pub(super) fn steps_from(&self, first: &Note) -> Vec<Note> {
        let grid = self.grid.or_sixteenths();
        let [from, to] = [first.start.min(self.beats()).max(Beats(0.0)), first.start.max(self.beats())];
        let cells =
            std::iter::successors(Some(grid.cell_around(from)), |cell| Some(grid.cell_around(cell.end)));
        let crossed = cells.take_while(|cell| cell.start <= to).take(edits::MOST_NOTES_AT_ONCE);
        let row: Vec<&Note> =
            self.notes.iter().map(|shown| &shown.note).filter(|hit| hit.midi == first.midi).collect();
        let is_free =
            |start: &Beats| !row.iter().copied().chain([first]).any(|hit| grid.snap(hit.start) == *start);
        let others =
            crossed.map(|cell| cell.start).filter(is_free).map(|start| Note { start, ..first.clone() });
        [first.clone()].into_iter().chain(others).collect()
    }

    /// The pieces of the notes that a line from `from` to here crosses.
    pub(super) fn slices(&self, from: Pos2) -> Vec<NoteChange> {
        let crossed = self.touching(Rect::from_two_pos(from, self.at));
        let cut = |shown: &ShownNote| {
            let row = self.surface.row(shown.note.midi).center();
            let note = &shown.note;
            let is_level = (self.at.y - from.y).abs() < CLICK_TOLERANCE;
            let x =
                if is_level { self.at.x } else { remap_clamp(row, from.y..=self.at.y, from.x..=self.at.x) };
            let exact = self.surface.beats_from_x(x);
            let snapped = Some(self.grid.snap(exact)).filter(|&at| note.start < at && at < note.end());
            Vec::from_iter(edits::sliced(shown, snapped.unwrap_or(exact), self.lane.shown()))
        };
        crossed.flat_map(cut).collect()
    }
}
