//! Painting the strip of velocities.

use eframe::egui::{
    Align2, Color32, FontId, Pos2, Rect, Role, Sense, Stroke, Ui, WidgetInfo, lerp, pos2, vec2,
};

use super::{
    shown::ShownNote,
    surface::{MOST_DETAILED, Surface, blocks},
};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Stem {
    top: Pos2,
    colour: Color32,
}

pub(super) fn paint(ui: &Ui, surface: &Surface, notes: &[(&ShownNote, bool)], colour: Color32) {
    let palette = surface.palette;
    let strip = surface.velocity_strip();
    ui.painter().rect_filled(strip.with_min_x(surface.whole.left()), 0.0, palette.canvas);
    ui.painter().hline(surface.whole.x_range(), strip.top() + 0.5, Stroke::new(1.0, palette.line));
    let name = pos2(surface.whole.left() + 7.0, strip.center().y);
    ui.painter().text(name, Align2::LEFT_CENTER, "Velocity", FontId::proportional(11.5), palette.muted);
    let response = ui.interact(strip, ui.scope_id().with("velocities"), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::GraphicsObject, true, "Velocities"));

    let stem = |&(shown, is_selected): &(&ShownNote, bool)| Stem {
        top: pos2(
            surface.x_from_beats(shown.note.start),
            lerp(surface.velocity_scale(), shown.note.velocity),
        ),
        colour: match () {
            () if is_selected => palette.text,
            () if shown.muted => palette.line,
            () => colour,
        },
    };
    let mut stems: Vec<Stem> = notes.iter().map(stem).collect();
    let has_heads = stems.len() <= MOST_DETAILED;
    if !has_heads {
        drop_hidden(&mut stems);
    }
    let parts = |Stem { top, colour }| {
        let head = has_heads.then(|| (Rect::from_min_size(top, vec2(8.0, 2.0)), colour));
        [Some((Rect::from_x_y_ranges(top.x..=top.x + 2.0, top.y..=strip.bottom()), colour)), head]
    };
    ui.painter().with_clip_rect(strip).add(blocks(stems.into_iter().flat_map(parts).flatten(), strip));
}

/// Of neighbours that share a colour and a column of the screen, only the tallest can be seen.
fn drop_hidden(stems: &mut Vec<Stem>) {
    stems.dedup_by(|next, kept| {
        let is_alike = next.top.x as i32 == kept.top.x as i32 && next.colour == kept.colour;
        if is_alike {
            kept.top.y = kept.top.y.min(next.top.y);
        }
        is_alike
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowded_column_keeps_its_tallest_stem_and_one_of_another_colour() {
        let red = |x, y| Stem { top: pos2(x, y), colour: Color32::RED };
        let selected = Stem { top: pos2(7.9, 40.0), colour: Color32::WHITE };
        let mut stems = vec![red(7.0, 30.0), red(7.2, 10.0), red(7.8, 20.0), selected, red(8.0, 35.0)];
        drop_hidden(&mut stems);
        assert_eq!(stems, [red(7.0, 10.0), selected, red(8.0, 35.0)]);
    }
}
