//! Painting a drum lane as FL Studio's step sequencer looks: a row of buttons for each drum, over the take.

use eframe::egui::{
    Align2, Color32, FontId, Painter, Rect, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};
use humroll_score::{Beats, Meter};
use humroll_sketch::Lane;

use super::{
    followers::Followers,
    shown::{Mark, ShownNote},
    snap::SnapGrid,
    surface::{MOST_DETAILED, Surface, blocks},
};

/// Narrower steps than this, in points, give way to a button for each count, and then to none.
const NARROWEST_STEP: f32 = 4.0;
/// A narrower or lower hit has no room for a mark.
const SMALLEST_MARKED: f32 = 6.0;
/// Of a row's height, left clear above and below its buttons.
const ROW_MARGIN: f32 = 0.14;

/// The button that a row's cell holds.
pub(super) fn button_in(cell: Rect) -> Rect {
    cell.shrink2(vec2((cell.width() / 10.0).clamp(0.5, 2.0), cell.height() * ROW_MARGIN))
}

fn rounding(button: Rect) -> f32 {
    (button.width() / 4.0).min(4.0)
}

impl Surface {
    /// The unlit steps. As in FL Studio, those of every second beat are reddish.
    pub(super) fn paint_steps(&self, painter: &Painter, meter: Meter) {
        let has_room = |step| self.width_of(step) >= NARROWEST_STEP;
        let grids = [self.steps, SnapGrid::straight(meter.count())];
        let Some(grid) = grids.into_iter().find(|grid| has_room(grid.key_step())) else { return };
        let first = self.beats_from_x(self.rect.left()).max(Beats(0.0));
        let cells =
            std::iter::successors(Some(grid.cell_around(first)), |cell| Some(grid.cell_around(cell.end)));
        for cell in cells.take_while(|cell| self.x_from_beats(cell.start) < self.rect.right()) {
            let in_bar = (cell.start + cell.end).0 / 2.0 % meter.bar().0;
            let colour = self.palette.steps[in_bar as usize % 2];
            let across = self.x_from_beats(cell.start)..=self.x_from_beats(cell.end);
            for row in self.notes_in_view() {
                let button = button_in(Rect::from_x_y_ranges(across.clone(), self.row(row)));
                painter.rect_filled(button, rounding(button), colour);
            }
        }
    }

    /// A tick on the waveform where each hit was heard.
    pub(super) fn paint_onsets(&self, painter: &Painter, lane: &Lane, hits: &[(&ShownNote, bool)]) {
        let band = self.waveform_band();
        let tick = |&(shown, is_selected): &(&ShownNote, bool)| {
            let x = self.x_from_beats(lane.shown().placement.beats(shown.note.sung()?.onset));
            let (length, colour) =
                if is_selected { (band.height(), self.palette.text) } else { (6.0, self.palette.lane(lane)) };
            Some((Rect::from_min_size(pos2(x, band.top()), vec2(1.5, length.min(band.height()))), colour))
        };
        painter.add(blocks(hits.iter().filter_map(tick), band));
    }
}

pub(super) fn paint_hits(
    ui: &Ui,
    painter: &Painter,
    surface: &Surface,
    lane: &Lane,
    hits: &[(&ShownNote, bool)],
    followers: &Followers,
) {
    let palette = surface.palette;
    let colour_of =
        |shown: &ShownNote| if followers.contains(shown.id) { palette.curve } else { palette.lane(lane) };
    if hits.len() > MOST_DETAILED {
        let block = |&(shown, is_selected): &(&ShownNote, bool)| {
            let colour = if is_selected { palette.text } else { fill(surface, shown, colour_of(shown)) };
            (button_in(surface.rect_of(&shown.note)), colour)
        };
        painter.add(blocks(hits.iter().map(block), surface.rect));
        return;
    }
    for (place, &(shown, is_selected)) in hits.iter().enumerate() {
        let cell = surface.rect_of(&shown.note);
        paint_hit(painter, surface, shown, is_selected, colour_of(shown));
        let hit = ui.interact(cell.intersect(surface.rect), ui.scope_id().with(place), Sense::hover());
        hit.widget_info(|| {
            let label = shown.label(lane) + if followers.contains(shown.id) { ", followed" } else { "" };
            WidgetInfo::selected(Role::GraphicsObject, true, is_selected, label)
        });
    }
}

/// Opaque, so that a hit off the grid hides the unlit steps under it.
fn fill(surface: &Surface, shown: &ShownNote, colour: Color32) -> Color32 {
    let canvas = surface.palette.canvas;
    match shown.mark {
        _ if shown.muted => canvas.lerp_to_gamma(Color32::GRAY, 0.5),
        Mark::Doubtful => canvas.lerp_to_gamma(colour, 0.38),
        Mark::Generated => canvas.lerp_to_gamma(colour, 0.3 + 0.2 * shown.note.velocity),
        _ => canvas.lerp_to_gamma(colour, 0.6 + 0.4 * shown.note.velocity),
    }
}

fn paint_hit(painter: &Painter, surface: &Surface, shown: &ShownNote, is_selected: bool, colour: Color32) {
    let palette = surface.palette;
    let button = button_in(surface.rect_of(&shown.note));
    let edge = match shown.mark {
        _ if is_selected => Stroke::new(2.0, palette.text),
        _ if shown.muted => Stroke::NONE,
        Mark::Generated => Stroke::NONE,
        _ => Stroke::new(1.0, colour),
    };
    painter.rect(button, rounding(button), fill(surface, shown, colour), edge, StrokeKind::Inside);
    match shown.mark {
        _ if button.size().min_elem() < SMALLEST_MARKED || shown.muted => {}
        Mark::Doubtful => {
            painter.text(
                button.center(),
                Align2::CENTER_CENTER,
                "?",
                FontId::proportional(12.0),
                palette.text,
            );
        }
        Mark::Edited => _ = painter.circle_filled(button.center(), 2.2, palette.on_accent),
        _ => {}
    }
}
