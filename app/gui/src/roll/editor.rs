//! A lane's notes on the roll, and editing them with mouse and keys.

use std::collections::{HashMap, HashSet};

use eframe::egui::{
    CursorIcon, Event, Painter, PointerButton, Popup, Pos2, Rect, Response, Role, Sense, Stroke, StrokeKind,
    Ui, WidgetInfo,
};
use humroll_score::{Beats, Bpm, Grid, Note, NoteNumber};
use humroll_session::Proposal;
use humroll_sketch::{Lane, NoteChange, NoteEdits, NoteId, Viewport};

use super::{
    drag::{Drag, Grip, Held, moved, within_bounds},
    ghosts::{paint_ghosts, widened},
    paint::{paint_note, paint_take},
    surface::Surface,
};
use crate::{commands::Command, theme};

/// Fitting shows no more of a long take than this, so that its notes stay large enough to hold.
const LONGEST_FIT: Beats = Beats(64.0);
/// FL Studio's own default.
const DRAWN_VELOCITY: f32 = 100.0 / 128.0;
/// Past this many in view, notes are too small to label, for the eye or for a screen reader.
const MOST_LABELLED: usize = 400;

/// A note as it is on screen.
#[derive(Clone, Copy)]
pub(super) struct Shown {
    id: Option<NoteId>,
    pub(super) note: Note,
    pub(super) doubtful: bool,
}

/// The viewport, and what it was chosen for.
struct Framing {
    viewport: Viewport,
    lane: String,
    bpm: Bpm,
    transposition: i32,
    engine: &'static str,
}

impl Framing {
    fn of(Lane { id, phrase, .. }: &Lane, viewport: Viewport) -> Self {
        let (bpm, transposition, engine) = (phrase.placement.bpm(), phrase.transposition, phrase.engine);
        Self { viewport, lane: id.clone(), bpm, transposition, engine }
    }
}

#[derive(Default)]
pub(crate) struct Editor {
    view: Option<Framing>,
    selected: HashSet<NoteId>,
    drag: Option<Drag>,
    /// Edits that the session has not yet applied: what each note becomes, and the new ones.
    on_the_way: (HashMap<NoteId, Option<Note>>, Vec<Note>),
    /// A drawn note is as long as the last one touched.
    last_length: Option<Beats>,
    /// The number of the last proposal that was brought into view.
    shown_proposal: Option<usize>,
}

impl Editor {
    /// Called when the session has caught up with every edit.
    pub(crate) fn settle(&mut self) {
        self.on_the_way = Default::default();
    }

    pub(crate) fn select_added(&mut self, added: Vec<NoteId>) {
        if !added.is_empty() && self.drag.is_none() {
            self.selected = added.into_iter().collect();
        }
    }

    pub(crate) fn run(&mut self, command: Command, lane: &Lane) -> Option<NoteEdits> {
        let chosen = self.chosen(&self.notes(lane));
        let step = lane.settings.grid.and_then(Grid::step).unwrap_or(Beats(0.25));
        let (shift, semitones) = match command {
            _ if self.drag.is_some() => return None,
            Command::Shift(semitones) => (Beats(0.0), semitones.into()),
            Command::Nudge(steps) => (step * f64::from(steps), 0),
            Command::Delete => return self.commit([], chosen.into_iter().filter_map(|(id, _)| id).collect()),
            Command::SelectAll => {
                self.selected = lane.phrase.notes.iter().map(|note| note.id).collect();
                return None;
            }
            Command::Fit => {
                self.view = None;
                return None;
            }
            _ => return None,
        };
        let (shift, semitones) =
            within_bounds(chosen.iter().map(|(_, note)| note), Grip::Body, shift, semitones);
        self.commit(chosen.into_iter().map(|(id, note)| (id, moved(note, shift, semitones))), Vec::new())
    }

    /// Draws the lane, and returns the edits of each gesture that has just ended.
    pub(crate) fn show(&mut self, ui: &mut Ui, lane: &Lane, proposal: Option<&Proposal>) -> Vec<NoteEdits> {
        self.make_room_for(lane, proposal);
        let mut surface = Surface::new(ui.max_rect(), self.viewport(lane));
        let response = ui.interact(surface.rect, ui.scope_id().with("roll"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Piano roll"));
        surface.viewport = navigated(ui, &response, &surface);
        self.view = Some(Framing::of(lane, surface.viewport));

        let free = ui.input(|input| input.modifiers.alt);
        let snap = lane.settings.grid.filter(|_| !free).unwrap_or_default();
        let edits = self.follow_mouse(ui, &response, &surface, lane, snap);

        let painter = ui.painter().with_clip_rect(surface.rect);
        paint_take(&painter, &surface, lane);
        self.paint_notes(ui, &painter, &surface, lane, snap);
        proposal.inspect(|proposal| paint_ghosts(&painter, &surface, lane, &proposal.edits));
        surface.paint_edges(ui.painter(), lane.phrase.meter.bar(), |bar| (bar + 1).to_string());
        edits
    }

    fn make_room_for(&mut self, lane: &Lane, proposal: Option<&Proposal>) {
        let Some(proposal) = proposal.filter(|proposal| self.shown_proposal != Some(proposal.number)) else {
            return;
        };
        self.shown_proposal = Some(proposal.number);
        let viewport = widened(self.viewport(lane), &proposal.edits.add);
        self.view = Some(Framing::of(lane, viewport));
    }

    /// The view holds still under edits, and is fitted again when the notes would leave it.
    fn viewport(&mut self, lane: &Lane) -> Viewport {
        let fitted = || Viewport::fitting(&lane.phrase, LONGEST_FIT);
        let Some(Framing { viewport, lane: id, bpm, transposition, engine }) = &self.view else {
            return fitted();
        };
        if *id != lane.id {
            (self.selected, self.drag) = Default::default();
            return fitted();
        }
        let on_show = |note: &Note| (0.0..1.0).contains(&viewport.y_from_pitch(note.midi.into()));
        let moved_out = *transposition != lane.phrase.transposition
            && !lane.phrase.notes.iter().all(|note| on_show(&note.note));
        let is_new = (*bpm, *engine) != (lane.phrase.placement.bpm(), lane.phrase.engine);
        if moved_out || is_new { fitted() } else { *viewport }
    }

    fn notes(&self, lane: &Lane) -> Vec<Shown> {
        let (changed, added) = &self.on_the_way;
        let kept = lane.phrase.notes.iter().filter_map(|known| {
            let note = changed.get(&known.id).copied().unwrap_or(Some(known.note))?;
            Some(Shown { id: Some(known.id), note, doubtful: known.is_doubtful() })
        });
        kept.chain(added.iter().map(|&note| Shown { id: None, note, doubtful: false })).collect()
    }

    fn is_selected(&self, shown: &Shown) -> bool {
        shown.id.is_some_and(|id| self.selected.contains(&id))
    }

    fn chosen(&self, notes: &[Shown]) -> Vec<(Option<NoteId>, Note)> {
        notes.iter().filter(|shown| self.is_selected(shown)).map(|shown| (shown.id, shown.note)).collect()
    }

    fn follow_mouse(
        &mut self,
        ui: &Ui,
        response: &Response,
        surface: &Surface,
        lane: &Lane,
        snap: Grid,
    ) -> Vec<NoteEdits> {
        let (mut notes, mut edits) = (self.notes(lane), Vec::new());
        // Event by event, so that a quick gesture within one slow frame is the same gesture.
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerButton { pos, button, pressed: true, modifiers } => {
                    let ours = surface.rect.contains(pos)
                        && ui.ctx().layer_id_at(pos) == Some(ui.layer_id())
                        && !Popup::is_any_open(ui.ctx());
                    if ours && self.drag.is_none() {
                        self.drag = match button {
                            PointerButton::Primary if modifiers.command => Some(Drag::Select { from: pos }),
                            PointerButton::Primary => self.grab(pos, &notes, surface, snap),
                            PointerButton::Secondary => Some(Drag::Erase { last: pos, swept: Vec::new() }),
                            _ => None,
                        };
                        self.sweep(pos, &notes, surface);
                    }
                }
                Event::PointerMoved(pos) => self.sweep(pos, &notes, surface),
                Event::PointerButton { pos, pressed: false, .. } if self.drag.is_some() => {
                    self.sweep(pos, &notes, surface);
                    edits.extend(self.release(surface.place_of(pos), snap));
                    notes = self.notes(lane);
                }
                _ => {}
            }
        }

        let grip = match &self.drag {
            Some(Drag::Notes(held)) => Some(held.grip),
            Some(_) => None,
            None => response.hover_pos().and_then(|pointer| Some(hit(pointer, &notes, surface)?.1)),
        };
        if let Some(grip) = grip {
            ui.ctx().set_cursor_icon(if grip == Grip::Body {
                CursorIcon::Move
            } else {
                CursorIcon::ResizeHorizontal
            });
        }
        edits
    }

    /// Takes hold of the note under the pointer and those selected with it, or starts a new one.
    fn grab(&mut self, pointer: Pos2, notes: &[Shown], surface: &Surface, snap: Grid) -> Option<Drag> {
        let from = surface.place_of(pointer);
        let Some((lead, grip)) = hit(pointer, notes, surface) else {
            self.selected.clear();
            let start = snap.step().map_or(from.0, |step| step * (from.0.0 / step.0).floor()).max(Beats(0.0));
            let length = self.last_length.unwrap_or(Beats(1.0));
            let note = Note { start, length, midi: from.1, velocity: DRAWN_VELOCITY };
            return Some(Drag::Notes(Held { grip: Grip::Body, from, notes: vec![(None, note)] }));
        };
        if !self.is_selected(&lead) {
            self.selected = HashSet::from([lead.id?]);
        }
        let mut notes = self.chosen(notes);
        notes.sort_by_key(|(id, _)| *id != lead.id);
        Some(Drag::Notes(Held { grip, from, notes }))
    }

    fn sweep(&mut self, pointer: Pos2, notes: &[Shown], surface: &Surface) {
        let touching = |area: Rect| {
            notes
                .iter()
                .filter(move |shown| surface.rect_of(&shown.note).intersects(area))
                .filter_map(|shown| shown.id)
        };
        match &mut self.drag {
            Some(Drag::Select { from }) => {
                self.selected = touching(Rect::from_two_pos(*from, pointer)).collect()
            }
            Some(Drag::Erase { last, swept }) => {
                let steps = (last.distance(pointer) / 3.0).ceil().max(1.0);
                let path = (0..=steps as u32).map(|step| last.lerp(pointer, step as f32 / steps));
                swept.extend(path.flat_map(|point| touching(Rect::from_pos(point))));
                *last = pointer;
            }
            _ => {}
        }
    }

    fn release(&mut self, at: (Beats, NoteNumber), snap: Grid) -> Option<NoteEdits> {
        match self.drag.take()? {
            Drag::Select { .. } => None,
            Drag::Erase { swept, .. } => self.commit([], swept.into_iter().collect()),
            Drag::Notes(held) => {
                self.last_length = held.at(at, snap).next().map(|(_, lead)| lead.length);
                let pairs = held.at(at, snap).zip(&held.notes);
                self.commit(
                    pairs.filter(|(new, old)| new != *old || new.0.is_none()).map(|(new, _)| new),
                    Vec::new(),
                )
            }
        }
    }

    fn commit(
        &mut self,
        put: impl IntoIterator<Item = (Option<NoteId>, Note)>,
        delete: Vec<NoteId>,
    ) -> Option<NoteEdits> {
        let mut edits = NoteEdits::default();
        for (id, note) in put {
            match id {
                Some(id) => edits.change.push(NoteChange { id, to: note }),
                None => edits.add.push(note),
            }
        }
        edits.delete = delete;
        let (changed, added) = &mut self.on_the_way;
        changed.extend(edits.change.iter().map(|change| (change.id, Some(change.to))));
        changed.extend(edits.delete.iter().map(|&id| (id, None)));
        added.extend(&edits.add);
        (edits != NoteEdits::default()).then_some(edits)
    }

    fn paint_notes(&self, ui: &Ui, painter: &Painter, surface: &Surface, lane: &Lane, snap: Grid) {
        let mut notes = self.notes(lane);
        let pointer = ui.input(|input| input.pointer.latest_pos());
        match (&self.drag, pointer) {
            (Some(Drag::Notes(held)), Some(pointer)) => {
                notes.retain(|shown| !self.is_selected(shown));
                notes.extend(held.at(surface.place_of(pointer), snap).map(|(id, note)| Shown {
                    id,
                    note,
                    doubtful: false,
                }));
            }
            (Some(Drag::Erase { swept, .. }), _) => {
                notes.retain(|shown| shown.id.is_none_or(|id| !swept.contains(&id)))
            }
            (Some(Drag::Select { from }), Some(pointer)) => {
                let (fill, edge) = (theme::TEXT.gamma_multiply(0.06), Stroke::new(1.0, theme::MUTED));
                painter.rect(Rect::from_two_pos(*from, pointer), 0.0, fill, edge, StrokeKind::Inside);
            }
            _ => {}
        }
        notes.retain(|shown| surface.rect_of(&shown.note).intersects(surface.rect));
        for (place, shown) in notes.iter().enumerate() {
            let rect = surface.rect_of(&shown.note);
            paint_note(painter, rect, shown, self.is_selected(shown));
            if notes.len() <= MOST_LABELLED {
                let label = || format!("{} at beat {:.2}", shown.note.midi, shown.note.start.0 + 1.0);
                let note =
                    ui.interact(rect.intersect(surface.rect), ui.scope_id().with(place), Sense::hover());
                note.widget_info(|| WidgetInfo::labeled(Role::GraphicsObject, true, label()));
            }
        }
    }
}

/// The topmost note at `pointer`, and where it would be held.
fn hit(pointer: Pos2, notes: &[Shown], surface: &Surface) -> Option<(Shown, Grip)> {
    let under = notes.iter().rfind(|shown| surface.rect_of(&shown.note).contains(pointer))?;
    Some((*under, Grip::at(pointer, surface.rect_of(&under.note))))
}

/// The wheel scrolls, with Ctrl it zooms, and the middle button pans.
fn navigated(ui: &Ui, response: &Response, surface: &Surface) -> Viewport {
    let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else {
        return surface.viewport;
    };
    let (mut pan, zoom) = ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
    if response.dragged_by(PointerButton::Middle) {
        pan += response.drag_delta();
    }
    let (pan, anchor) = (pan / surface.rect.size(), (pointer.x - surface.rect.left()) / surface.rect.width());
    surface.viewport.panned(pan.x, pan.y).zoomed(zoom, anchor)
}
