//! An agent's proposal on the roll: outlines for new notes, and a stroke through those that would go.

use std::collections::HashSet;

use eframe::egui::{Painter, Stroke, StrokeKind, vec2};
use humroll_dsp::Pitch;
use humroll_score::{Beats, Note};
use humroll_sketch::{Lane, NoteEdits, Viewport};

use super::surface::Surface;
use crate::theme;

pub(super) fn paint_ghosts(painter: &Painter, surface: &Surface, lane: &Lane, edits: &NoteEdits) {
    let doomed: HashSet<_> = edits.delete.iter().collect();
    for note in lane.phrase.notes.iter().filter(|note| doomed.contains(&note.id)) {
        let rect = surface.rect_of(&note.note);
        painter.rect_filled(rect, 3.0, theme::CANVAS.gamma_multiply(0.6));
        painter.hline(rect.x_range(), rect.center().y, Stroke::new(1.5, theme::PROPOSED));
    }
    for rect in
        edits.add.iter().map(|note| surface.rect_of(note)).filter(|rect| rect.intersects(surface.rect))
    {
        let (fill, edge) = (theme::PROPOSED.gamma_multiply(0.25), Stroke::new(1.5, theme::PROPOSED));
        painter.rect(rect.shrink2(vec2(0.5, 1.0)), 3.0, fill, edge, StrokeKind::Inside);
    }
}

/// What `viewport` shows, and `notes` too.
pub(super) fn widened(viewport: Viewport, notes: &[Note]) -> Viewport {
    // A new viewport adds this many rows at either edge.
    const MARGIN: f32 = 3.5;
    let start = notes.iter().map(|note| note.start).fold(viewport.beats_from_x(0.0), Beats::min);
    let end = notes.iter().map(Note::end).fold(viewport.beats_from_x(1.0), Beats::max);
    let pitches = notes.iter().map(|note| Pitch::from(note.midi).0);
    let low = pitches.clone().fold(viewport.pitch_from_y(1.0).0 + MARGIN, f32::min);
    let high = pitches.fold(viewport.pitch_from_y(0.0).0 - MARGIN, f32::max);
    Viewport::new(start, end, Pitch(low), Pitch(high))
}
