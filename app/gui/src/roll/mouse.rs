//! What the mouse does on the roll.

use eframe::egui::{CursorIcon, Event, PointerButton, Popup, Rangef, Rect, Response, Ui, remap_clamp};
use humroll_score::{Beats, Note};
use humroll_sketch::{Lane, NoteChange};

use super::{
    drag::Drag,
    editor::{Editor, Request},
    edits,
    handle::Handle,
    note_drag::{DragMode, Grip, NoteDrag},
    pointer::{CLICK_TOLERANCE, Pointer},
    shown::{Mark, ShownNote},
    slides,
    snap::SnapGrid,
    surface::Surface,
    tool::Tool,
};

/// For the sheet of shortcuts.
pub(crate) const GESTURES: &[(&str, &str)] = &[
    ("Draw a note", "Click"),
    ("Move or resize it", "Drag it, or an end"),
    ("Clone it", "Shift+drag"),
    ("Keep its pitch", "Shift, once held"),
    ("Keep its time", "Ctrl, once held"),
    ("Ignore the snap", "Alt+drag"),
    ("Its velocity", "Alt+wheel"),
    ("Its properties", "Double-click"),
    ("Add or remove a drum hit", "Click its step"),
    ("Delete", "Right-click or -drag"),
    ("Select a box", "Ctrl+drag"),
    ("Add a box", "Ctrl+Shift+drag"),
    ("Scroll", "Wheel, Shift+wheel"),
    ("Zoom", "Ctrl+wheel"),
    ("Pan", "Middle-drag"),
    ("Set the cursor", "Click the ruler"),
    ("Loop a span", "Right-drag the ruler"),
    ("Move bar 1", "Drag its flag"),
    ("Trim the take", "Drag its ends"),
    ("Use part of a take", "Drag across its row"),
];

const VELOCITY_PER_NOTCH: f32 = 0.03;

impl Editor {
    /// Returns the notes, with the edits of each gesture that has just ended.
    pub(super) fn follow_mouse(
        &mut self,
        ui: &Ui,
        response: &Response,
        surface: &Surface,
        lane: &Lane,
    ) -> Vec<ShownNote> {
        let mut notes = self.notes(lane);
        let events = ui.input(|input| input.events.clone());
        let mut modifiers = ui.input(|input| input.modifiers);
        let time = ui.input(|input| input.time);
        let mut at = ui.input(|it| it.pointer.latest_pos().unwrap_or_default() - it.pointer.delta());
        let snap = self.grid;
        // Event by event, so that a quick gesture within one slow frame is the same gesture.
        for event in events {
            let was = at;
            match event {
                Event::PointerButton { pos, modifiers: held, .. } => {
                    at = pos;
                    modifiers = held;
                }
                Event::PointerMoved(pos) => at = pos,
                Event::MouseWheel { modifiers: held, .. } if held.alt => {}
                _ => continue,
            }
            let grid = if modifiers.alt { SnapGrid::default() } else { snap };
            let pointer = Pointer { at, was, modifiers, grid, surface, lane, notes: &notes };
            let is_ours = || {
                surface.whole.contains(at)
                    && ui.layer_id_at(at) == Some(ui.layer_id())
                    && !Popup::is_any_open(ui)
            };
            match event {
                Event::PointerButton { button, pressed: true, .. } if self.drag.is_none() && is_ours() => {
                    self.shows_properties = false;
                    self.drag = self.press(button, &pointer);
                    self.continue_drag(&Pointer { was: at, ..pointer });
                }
                Event::PointerButton { pressed: false, .. } if self.drag.is_some() => {
                    self.continue_drag(&pointer);
                    self.release(&pointer);
                    notes = self.notes(lane);
                }
                Event::PointerMoved(_) => self.continue_drag(&pointer),
                Event::MouseWheel { delta, .. } if delta.y != 0.0 && self.drag.is_none() && is_ours() => {
                    self.scroll_velocity(&pointer, delta.y.signum(), time);
                    notes = self.notes(lane);
                }
                _ => {}
            }
        }
        if let Some(at) = response.hover_pos().or(response.interact_pointer_pos()) {
            let pointer = Pointer { at, was: at, modifiers, grid: snap, surface, lane, notes: &notes };
            ui.set_cursor_icon(self.cursor_icon(&pointer));
            // On a step grid, two clicks add a hit and remove it.
            self.shows_properties |= response.double_clicked()
                && !self.rows.are_drums()
                && matches!(self.tool, Tool::Draw | Tool::Slide)
                && pointer.hit().is_some();
        }
        notes
    }

    fn cursor_icon(&self, pointer: &Pointer<'_>) -> CursorIcon {
        let grip = match &self.drag {
            Some(Drag::Notes(held)) => Some(held.grip),
            Some(Drag::Handle(..)) => Some(Grip::End),
            Some(_) => None,
            None if Handle::under(pointer).is_some() => Some(Grip::End),
            None if matches!(self.tool, Tool::Draw | Tool::Paint | Tool::Slide) => {
                self.hit(pointer).map(|(_, grip)| grip)
            }
            None if pointer.surface.is_on_rows(pointer.at) => return CursorIcon::Crosshair,
            None => None,
        };
        grip.map_or(CursorIcon::Default, |grip| {
            if grip == Grip::Body { CursorIcon::Move } else { CursorIcon::ResizeHorizontal }
        })
    }

    fn press(&mut self, button: PointerButton, pointer: &Pointer<'_>) -> Option<Drag> {
        let &Pointer { at, modifiers, surface, .. } = pointer;
        let is_left = button == PointerButton::Primary;
        if !is_left && button != PointerButton::Secondary {
            return None;
        } else if at.y < surface.rect.top() {
            return (at.x >= surface.rect.left()).then(|| self.press_ruler(is_left, pointer));
        } else if at.y > surface.rect.bottom() {
            return is_left.then_some(Drag::Velocity(Vec::new()));
        } else if at.x < surface.rect.left() {
            return (!self.rows.are_drums()).then_some(Drag::Scrub(None));
        } else if !surface.is_on_rows(at)
            && !modifiers.command
            && !matches!(self.tool, Tool::Select | Tool::Zoom)
        {
            return None;
        }
        let kept = if modifiers.shift { self.selection(pointer.notes) } else { Vec::new() };
        Some(match self.tool {
            _ if !is_left => Drag::Erase(Vec::new()),
            _ if modifiers.command => Drag::Select { from: at, kept },
            Tool::Draw | Tool::Paint | Tool::Slide => return self.grab(pointer),
            Tool::Select if pointer.hit().is_some_and(|(shown, _)| self.is_selected(&shown)) => {
                return self.grab(pointer);
            }
            Tool::Select => Drag::Select { from: at, kept },
            Tool::Delete => Drag::Erase(Vec::new()),
            Tool::Mute => Drag::Mute(Vec::new()),
            Tool::Slice if self.rows.are_drums() => return self.grab(pointer),
            Tool::Slice => Drag::Slice { from: at, pieces: Vec::new() },
            Tool::Zoom => Drag::Zoom { from: at },
            Tool::Scrub => Drag::Scrub(None),
        })
    }

    fn draws_slides(&self) -> bool {
        self.tool == Tool::Slide && !self.rows.are_drums()
    }

    /// The slide tool sees only slides, so that it can draw one back to the pitch of the note under it.
    fn hit(&self, pointer: &Pointer<'_>) -> Option<(ShownNote, Grip)> {
        pointer.hit().filter(|(shown, _)| shown.note.slide || !self.draws_slides())
    }

    /// Takes hold of the note under the pointer and those selected with it, or starts a new one.
    fn grab(&mut self, pointer: &Pointer<'_>) -> Option<Drag> {
        let Some((grabbed, grip)) = self.hit(pointer) else {
            self.selected.clear();
            let note = match self.draws_slides() {
                true => slides::drawn(pointer.new_note(self.slide_length()), pointer.notes),
                false => pointer.new_note(self.drawn_length()),
            };
            self.request(Request::Sound(note.clone()));
            let shown = ShownNote { id: None, note: note.clone(), mark: Mark::Edited, muted: false };
            let drawn = Drag::Notes(NoteDrag::new(vec![shown], Grip::Body, DragMode::Draw, pointer));
            let paints = self.tool == Tool::Paint || self.rows.are_drums();
            return Some(if paints { Drag::Paint(vec![note]) } else { drawn });
        };
        if !self.is_selected(&grabbed) {
            self.selected = [grabbed.id?].into();
        }
        self.request(Request::Sound(grabbed.note));
        let mut notes = self.selection(pointer.notes);
        notes.sort_by_key(|shown| shown.id != grabbed.id);
        let (grip, mode) =
            if pointer.modifiers.shift { (Grip::Body, DragMode::Clone) } else { (grip, DragMode::Change) };
        if mode == DragMode::Clone {
            notes = slides::with_their_slides(&notes, pointer.notes);
        }
        Some(Drag::Notes(NoteDrag::new(notes, grip, mode, pointer)))
    }

    fn continue_drag(&mut self, pointer: &Pointer<'_>) {
        let Some(mut drag) = self.drag.take() else { return };
        match &mut drag {
            Drag::Notes(held) => {
                let before = held.grabbed().midi;
                held.move_to(pointer);
                if held.grabbed().midi != before {
                    self.request(Request::Sound(held.grabbed()));
                }
            }
            Drag::Erase(swept) | Drag::Mute(swept) => pointer.sweep(swept),
            Drag::Paint(hits) if self.rows.are_drums() => *hits = pointer.steps_from(&hits[0]),
            Drag::Paint(notes) => {
                let midi = pointer.surface.note_from_y(pointer.at.y);
                let reach = pointer.beats();
                while let Some(last) =
                    notes.last().filter(|last| last.end() < reach && notes.len() < edits::MOST_NOTES_AT_ONCE)
                {
                    notes.push(Note { start: last.end(), midi, ..last.clone() });
                }
            }
            Drag::Slice { from, pieces } => *pieces = pointer.slices(*from),
            Drag::Velocity(changes) => self.draw_velocities(pointer, changes),
            Drag::Select { from, kept } => {
                let boxed = pointer.touching(Rect::from_two_pos(*from, pointer.at));
                self.selected = boxed.chain(kept.iter()).filter_map(|shown| shown.id).collect();
            }
            Drag::Scrub(last) => {
                let under = match pointer.at.x < pointer.surface.rect.left() {
                    true => Some(Note { start: Beats(0.0), ..pointer.new_note(Beats(1.0)) }),
                    false => {
                        let column = Rect::from_x_y_ranges(Rangef::point(pointer.at.x), Rangef::EVERYTHING);
                        pointer
                            .touching(column)
                            .filter(|shown| !shown.muted)
                            .last()
                            .map(|shown| shown.note.clone())
                    }
                };
                if std::mem::replace(last, under.clone()) != under {
                    under.into_iter().for_each(|note| self.request(Request::Sound(note)));
                }
            }
            Drag::Zoom { .. } => {}
            Drag::Cursor => self.cursor = Some(pointer.grid.snap(pointer.beats()).max(Beats(0.0))),
            Drag::Loop { from } => self.drag_loop(*from, pointer),
            Drag::Handle(handle, position) => *position = handle.follow(pointer),
        }
        self.drag = Some(drag);
    }

    /// While several notes are selected, the others keep their velocities. So they do for one hit, which shares its
    /// stem's place with those of the other drums.
    fn draw_velocities(&self, pointer: &Pointer<'_>, changes: &mut Vec<NoteChange>) {
        let &Pointer { at, was, surface, .. } = pointer;
        let swept = Rangef::new(was.x.min(at.x), was.x.max(at.x)).expand(CLICK_TOLERANCE + 1.0);
        let is_swept = |shown: &ShownNote| swept.contains(surface.x_from_beats(shown.note.start));
        let has_chosen_hit =
            self.rows.are_drums() && pointer.notes.iter().any(|it| self.is_selected(it) && is_swept(it));
        let takes_all = self.selected.len() < 2 && !has_chosen_hit;
        for shown in pointer.notes.iter().filter(|shown| takes_all || self.is_selected(shown)) {
            let x = surface.x_from_beats(shown.note.start);
            if swept.contains(x) {
                let y = if was.x == at.x { at.y } else { remap_clamp(x, was.x..=at.x, was.y..=at.y) };
                let velocity = remap_clamp(y, surface.velocity_scale(), 0.0..=1.0);
                changes.retain(|change| Some(change.id) != shown.id);
                changes.extend(shown.change_to(edits::louder(Note { velocity, ..shown.note.clone() }, 0.0)));
            }
        }
    }

    fn release(&mut self, pointer: &Pointer<'_>) {
        let Some(drag) = self.drag.take() else { return };
        match &drag {
            Drag::Notes(held) if self.rows.are_drums() => {
                if let Some(hit) = held.clicked().filter(|_| self.tool != Tool::Select) {
                    return self.commit(edits::deleting(std::slice::from_ref(hit)), None);
                }
            }
            Drag::Notes(held) if held.grabbed().slide => self.last_slide_length = Some(held.grabbed().length),
            Drag::Notes(held) => self.last_length = Some(held.grabbed().length),
            Drag::Zoom { from } if from.distance(pointer.at) < CLICK_TOLERANCE => self.refit(),
            Drag::Zoom { from } => {
                self.scroll_zoom.zoom_to(Rect::from_two_pos(*from, pointer.at), pointer.surface)
            }
            Drag::Cursor => self.request(Request::Seek),
            &Drag::Handle(handle, position) => {
                handle
                    .setting(position, pointer.lane)
                    .into_iter()
                    .for_each(|it| self.request(Request::Set(it.into())));
            }
            _ => {}
        }
        self.place(drag.edits(), pointer.notes);
    }

    fn scroll_velocity(&mut self, pointer: &Pointer<'_>, notches: f32, time: f64) {
        if let Some((shown, _)) = pointer.hit() {
            let notes = if self.is_selected(&shown) { self.selection(pointer.notes) } else { vec![shown] };
            let edits = edits::each(&notes, |note| edits::louder(note, VELOCITY_PER_NOTCH * notches));
            self.commit(slides::followed(edits, pointer.notes), Some(time));
        }
    }
}
