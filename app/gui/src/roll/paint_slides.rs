//! Painting what slide notes do: FL Studio's marks on the notes, and the pitch that will be heard.

use eframe::egui::{
    Color32, Painter, Rect, Role, Sense, Shape, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};
use humroll_dsp::Pitch;
use humroll_score::{Beats, Meter, Note, slides};

use super::{
    shown::ShownNote,
    surface::{MOST_DETAILED, Surface},
};
use crate::position;

/// In points.
const WIDEST_MARK: f32 = 9.0;
const MARK_MARGIN: f32 = 2.0;

/// A triangle for a slide and a stroke for porta, at the left of `body`. Returns the width that they take.
pub(super) fn paint_marks(painter: &Painter, body: Rect, note: &Note, ink: Color32) -> f32 {
    let side = (body.size().min_elem() - 2.0 * MARK_MARGIN).clamp(2.0, WIDEST_MARK);
    let square =
        Rect::from_center_size(body.left_center() + vec2(MARK_MARGIN + side / 2.0, 0.0), vec2(side, side));
    if note.slide {
        let triangle = vec![square.left_bottom(), square.right_top(), square.right_bottom()];
        painter.add(Shape::convex_polygon(triangle, ink, Stroke::NONE));
    } else if note.porta {
        painter.line_segment([square.left_bottom(), square.right_top()], Stroke::new(1.5, ink));
    } else {
        return 0.0;
    }
    side + MARK_MARGIN
}

/// The notes in view, and the slides that have bent them before that. None if nothing slides, or too much is in view.
fn bent_in_view(surface: &Surface, notes: &[ShownNote]) -> Option<Vec<Note>> {
    let [left, right] = [surface.rect.left(), surface.rect.right()].map(|x| surface.beats_from_x(x));
    let heard = || notes.iter().filter(|shown| !shown.muted).map(|shown| &shown.note);
    heard().find(|note| note.slide)?;
    let first = heard().filter(|note| note.end() > left).map(|note| note.start).fold(left, Beats::min);
    let near = heard().filter(|note| note.end() > first && note.start < right);
    Some(Vec::from_iter(near.take(MOST_DETAILED + 1).cloned())).filter(|near| near.len() <= MOST_DETAILED)
}

/// A line along each note that slides bend, from its first glide to its end.
pub(super) fn paint_glides(painter: &Painter, surface: &Surface, notes: &[ShownNote], colour: Color32) {
    for note in slides::rendered(&bent_in_view(surface, notes).unwrap_or_default()) {
        let Some(curve) = &note.curve else { continue };
        let point = |(share, semitones): (f32, f32)| {
            let pitch = Pitch(Pitch::from(note.midi).0 + semitones);
            pos2(
                surface.x_from_beats(note.start + note.length * f64::from(share)),
                surface.y_from_pitch(pitch),
            )
        };
        let mut line = Vec::from_iter(curve.points().chain([(1.0, curve.at(1.0))]).map(point));
        line.dedup_by(|a, b| a.distance(*b) < 0.5);
        painter.line(line, Stroke::new(2.5, colour));
    }
}

/// Outlines the notes that a VST gets in place of the slides and the notes under them.
pub(super) fn paint_overlapping(
    ui: &Ui,
    painter: &Painter,
    surface: &Surface,
    notes: &[ShownNote],
    meter: Meter,
) {
    let ink = surface.palette.text;
    let sent = slides::as_overlapping(&bent_in_view(surface, notes).unwrap_or_default());
    for (place, note) in sent.iter().enumerate() {
        let rect = surface.rect_of(note);
        if rect.intersects(surface.rect) {
            painter.rect(rect, 3.0, ink.gamma_multiply(0.12), Stroke::new(1.5, ink), StrokeKind::Inside);
            let id = ui.scope_id().with(("overlapping", place));
            ui.interact(rect.intersect(surface.rect), id, Sense::hover()).widget_info(|| {
                let [start, end] = [note.start, note.end()].map(|it| position::written(it, meter));
                let label = format!("The VST gets {} from {start} to {end}", note.midi);
                WidgetInfo::labeled(Role::GraphicsObject, true, label)
            });
        }
    }
}
