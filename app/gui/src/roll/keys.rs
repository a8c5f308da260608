//! What the editor does for a key or a menu.

use humroll_score::{Beats, Note};
use humroll_sketch::{Lane, NoteEdits};

use super::{
    editor::{Editor, Request},
    edits::{self, DRAWN_VELOCITY, adding, changing, each, moved, raised},
    note_drag::{Grip, within_bounds},
    shown::{Mark, ShownNote},
    slides,
};

const VELOCITY_STEP: f32 = 0.05;
const MIDDLE_C: i32 = 60;
const ZOOM_STEP: f32 = 1.5;

/// Those that need no selection act, without one, on every note, as in FL Studio.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoteCommand {
    Cut,
    Copy,
    Paste,
    Duplicate,
    Add,
    AddSlide,
    Delete,
    /// Whatever is selected.
    RemoveDoubtful,
    SelectAll,
    Deselect,
    /// The next note, or the one before.
    Select(i8),
    NextMarked,
    Properties,
    /// By semitones, or by the rows of drums.
    Shift(i8),
    /// By steps of the snap.
    Nudge(i8),
    Stretch(i8),
    Velocity(i8),
    Slice,
    Chop,
    Glue,
    Legato,
    Mute,
    Quantise,
    QuantiseStarts,
    Rewind,
    LoopSelection,
    Fit,
    Zoom(i8),
}

impl Editor {
    pub(crate) fn can(&self, command: NoteCommand) -> bool {
        use NoteCommand::{
            AddSlide, Chop, Cut, Delete, Deselect, Glue, Legato, Mute, Paste, Properties, Shift, Slice,
            Stretch,
        };
        match command {
            _ if self.drag.is_some() => false,
            Stretch(_) | Slice | Chop | Glue | Legato | AddSlide if self.rows.are_drums() => false,
            Shift(rows_up) if self.rows.are_drums() => rows_up.abs() == 1 && !self.selected.is_empty(),
            Cut | Delete | Deselect | Mute | Properties | Slice | AddSlide => !self.selected.is_empty(),
            Glue => self.selected.len() > 1,
            Paste => {
                !self.clipboard.is_empty() && self.clipboard.iter().all(|note| self.rows.contains(note.midi))
            }
            _ => true,
        }
    }

    pub(crate) fn run(&mut self, command: NoteCommand, lane: &Lane) {
        let mut all = self.notes(lane);
        all.sort_by(|a, b| a.note.start.0.total_cmp(&b.note.start.0));
        let selected = self.selection(&all);
        match command {
            NoteCommand::SelectAll => self.selected = all.iter().filter_map(|shown| shown.id).collect(),
            NoteCommand::Deselect if self.shows_properties => self.shows_properties = false,
            NoteCommand::Deselect => self.selected.clear(),
            NoteCommand::Select(step) => self.go_to(&all, step, |_| true),
            NoteCommand::NextMarked => {
                self.go_to(&all, 1, |it| matches!(it.mark, Mark::Doubtful | Mark::Corrected))
            }
            NoteCommand::RemoveDoubtful => {
                all.retain(|shown| shown.mark == Mark::Doubtful && !shown.muted);
                self.commit(edits::deleting(&all), None);
            }
            NoteCommand::Properties => self.shows_properties = true,
            NoteCommand::Rewind => {
                self.cursor = None;
                self.scroll_zoom.reveal_time(self.looped.clone().unwrap_or(lane.bars()).start);
                self.request(Request::Seek);
            }
            NoteCommand::LoopSelection => {
                let end = selected.iter().map(|shown| shown.note.end()).reduce(Beats::max);
                let beats = selected
                    .first()
                    .zip(end)
                    .map(|(it, end)| Beats(it.note.start.0.floor())..Beats(end.0.ceil()));
                self.looped = beats.filter(|beats| Some(beats) != self.looped.as_ref());
            }
            NoteCommand::Fit => self.refit(),
            NoteCommand::Zoom(step) => {
                self.scroll_zoom.zoom(ZOOM_STEP.powi(step.into()), selected.first().map(|it| it.note.start))
            }
            _ => {
                let edits =
                    self.edits_for(command, if selected.is_empty() { &all } else { &selected }, &all, lane);
                let first = edits.change.first().map(|change| &change.to).or(edits.add.first());
                first
                    .filter(|_| !selected.is_empty() || !edits.add.is_empty())
                    .inspect(|it| self.scroll_zoom.reveal(it));
                if matches!(command, NoteCommand::Shift(_) | NoteCommand::Velocity(_) | NoteCommand::Add) {
                    first.into_iter().for_each(|note| self.request(Request::Sound(note.clone())));
                }
                self.place(edits, &all);
            }
        }
    }

    fn edits_for(
        &mut self,
        command: NoteCommand,
        notes: &[ShownNote],
        all: &[ShownNote],
        lane: &Lane,
    ) -> NoteEdits {
        let grid = self.grid.or_sixteenths();
        let step = self.grid.key_step();
        let sounding =
            |notes: &[ShownNote]| Vec::from_iter(notes.iter().filter(|it| !it.note.slide).cloned());
        let moving = |shift, rows_up| {
            let (shift, rows_up) =
                within_bounds(notes.iter().map(|it| &it.note), &self.rows, Grip::Body, shift, rows_up);
            each(notes, |note| raised(moved(note, shift), rows_up, &self.rows))
        };
        match command {
            NoteCommand::Shift(rows_up) => moving(Beats(0.0), rows_up.into()),
            // Swung steps differ in length.
            NoteCommand::Nudge(steps) if self.rows.are_drums() => {
                let nudged = |start: Beats| {
                    grid.snap(grid.snap(start) + step * f64::from(steps)) + (start - grid.snap(start))
                };
                let has_room = notes.iter().all(|it| nudged(it.note.start) >= Beats(0.0));
                each(if has_room { notes } else { &[] }, |note| Note { start: nudged(note.start), ..note })
            }
            NoteCommand::Nudge(steps) => moving(step * f64::from(steps), 0),
            NoteCommand::Stretch(steps) => each(notes, |note| Note {
                length: (note.length + step * f64::from(steps)).max(step.min(note.length)),
                ..note
            }),
            NoteCommand::Velocity(steps) => {
                each(notes, |note| edits::louder(note, VELOCITY_STEP * f32::from(steps)))
            }
            NoteCommand::Quantise => each(notes, |note| edits::quantised(note, grid)),
            NoteCommand::QuantiseStarts => each(notes, |note| Note { start: grid.snap(note.start), ..note }),
            NoteCommand::Slice => changing(notes.iter().flat_map(|shown| {
                let note = &shown.note;
                let is_inside = |at: &Beats| shown.note.start < *at && *at < shown.note.end();
                let middle = note.start + note.length / 2.0;
                let at = self.cursor.into_iter().chain([self.grid.snap(middle)]).find(is_inside);
                edits::sliced(shown, at.unwrap_or(middle), lane.shown())
            })),
            NoteCommand::Chop => edits::chopped(&sounding(notes), step),
            NoteCommand::Glue => edits::glued(&sounding(notes), &sounding(all), lane.shown()),
            NoteCommand::Legato => edits::legato(&sounding(notes), &sounding(all)),
            NoteCommand::AddSlide => slides::added(notes, self.slide_length()),
            NoteCommand::Mute => edits::muting(notes),
            NoteCommand::Delete => edits::deleting(notes),
            NoteCommand::Duplicate => {
                edits::duplicated(&slides::with_their_slides(notes, all), lane.phrase.meter.bar(), step)
            }
            NoteCommand::Copy | NoteCommand::Cut => {
                self.clipboard =
                    slides::with_their_slides(notes, all).into_iter().map(|it| it.note).collect();
                // The system tells of Ctrl+V only while its own clipboard holds something.
                self.request(Request::Copied(
                    Vec::from_iter(notes.iter().map(|it| it.note.midi.to_string())).join(" "),
                ));
                edits::deleting(if command == NoteCommand::Cut { notes } else { &[] })
            }
            NoteCommand::Paste => {
                let shift =
                    self.cursor.zip(self.clipboard.first()).map(|(cursor, first)| cursor - first.start);
                adding(self.clipboard.iter().map(|note| moved(note.clone(), shift.unwrap_or_default())))
            }
            NoteCommand::Add => {
                let before = notes.iter().map(|shown| &shown.note).rfind(|note| !note.slide);
                let after = before.map(|note| {
                    if self.rows.are_drums() {
                        grid.cell_around(grid.snap(note.start)).end
                    } else {
                        note.end()
                    }
                });
                let start = if self.selected.is_empty() { self.cursor.or(after) } else { after };
                let first_row =
                    self.rows.note_at(if self.rows.are_drums() { self.rows.top() } else { MIDDLE_C });
                let midi = before.map_or(first_row, |note| note.midi);
                adding([Note::new(start.unwrap_or_default(), self.drawn_length(), midi, DRAWN_VELOCITY)])
            }
            _ => NoteEdits::default(),
        }
    }

    /// Selects the next `wanted` note in the direction of `step`, going round at the ends.
    fn go_to(&mut self, all: &[ShownNote], step: i8, wanted: impl Fn(&ShownNote) -> bool) {
        let mut order: Vec<&ShownNote> = all.iter().collect();
        if step < 0 {
            order.reverse();
        }
        let passed = order.iter().rposition(|shown| self.is_selected(shown)).map_or(0, |place| place + 1);
        order.rotate_left(passed);
        if let Some(found) = order.into_iter().find(|shown| wanted(shown)) {
            self.selected = found.id.into_iter().collect();
            self.scroll_zoom.reveal(&found.note);
            self.request(Request::Sound(found.note.clone()));
        }
    }
}
