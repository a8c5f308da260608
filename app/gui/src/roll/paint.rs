//! Painting a lane: its take, and its notes.

use eframe::egui::{Align2, Color32, FontId, Painter, Rect, Stroke, StrokeKind, vec2};
use humroll_score::{Beats, Grid};
use humroll_sketch::Lane;

use super::{editor::Shown, surface::Surface};
use crate::theme;

pub(super) fn paint_take(painter: &Painter, surface: &Surface, lane: &Lane) {
    let phrase = &lane.phrase;
    surface.paint_rows(painter, lane.key());
    if let Some(step) = lane.settings.grid.and_then(Grid::step) {
        surface.paint_lines(painter, step, theme::RAISED.gamma_multiply(0.45));
    }
    surface.paint_lines(painter, phrase.meter.count(), theme::RAISED);
    surface.paint_lines(painter, phrase.meter.bar(), theme::MUTED.gamma_multiply(0.35));
    let before_bar_one = surface.rect.with_max_x(surface.x_from_beats(Beats(0.0)));
    painter.rect_filled(before_bar_one, 0.0, Color32::from_black_alpha(90));
    if let Some(analysis) = &phrase.analysis {
        let frames = analysis.frames();
        surface.paint_waveform(painter, frames, &phrase.placement, analysis.peak());
        if phrase.one_voice {
            surface.paint_curve(painter, frames, &phrase.placement, 1.5, |pitch| phrase.pitch_in_lane(pitch));
        }
    }
    if phrase.notes.is_empty() {
        let text = painter.layout(lane.summary(), FontId::proportional(17.0), theme::TEXT, 440.0);
        let place = Rect::from_center_size(surface.rect.center(), text.size());
        painter.rect_filled(place.expand(16.0), 8.0, theme::PANEL);
        painter.galley(place.min, text, theme::TEXT);
    }
}

/// A louder note is brighter, a doubtful one hollow, and the curve shows through either.
pub(super) fn paint_note(painter: &Painter, rect: Rect, shown: &Shown, selected: bool) {
    let body = rect.shrink2(vec2(0.5, 1.0));
    let opacity = if shown.doubtful { 0.14 } else { 0.55 + 0.3 * shown.note.velocity };
    let edge = if selected { Stroke::new(2.0, theme::TEXT) } else { Stroke::new(1.0, theme::ACCENT) };
    painter.rect(body, 3.0, theme::ACCENT.gamma_multiply(opacity), edge, StrokeKind::Inside);
    if body.width() > 30.0 && body.height() > 12.0 {
        let colour = if shown.doubtful { theme::ACCENT } else { theme::ON_ACCENT };
        let place = body.left_center() + vec2(5.0, 0.0);
        painter.text(place, Align2::LEFT_CENTER, shown.note.midi, FontId::proportional(11.5), colour);
    }
}
