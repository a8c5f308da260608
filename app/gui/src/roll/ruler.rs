//! Above the notes: the cursor, the loop, the flag of bar 1, and the take's ends.

use eframe::egui::{Align2, FontId, Rangef, Rect, Role, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};
use humroll_score::Beats;
use humroll_sketch::Lane;

use super::{
    drag::Drag,
    editor::Editor,
    handle::{Handle, take_spans},
    pointer::Pointer,
    surface::Surface,
};

/// A shorter drag is a click, which clears the loop.
const SHORTEST_LOOP: Beats = Beats(0.125);

impl Editor {
    pub(super) fn press_ruler(&mut self, is_left: bool, pointer: &Pointer<'_>) -> Drag {
        if is_left && !pointer.modifiers.command {
            return Handle::under(pointer)
                .map_or(Drag::Cursor, |(handle, position)| Drag::Handle(handle, position));
        }
        Drag::Loop { from: pointer.grid.or_sixteenths().snap(pointer.beats()) }
    }

    pub(super) fn drag_loop(&mut self, from: Beats, pointer: &Pointer<'_>) {
        let to = pointer.grid.or_sixteenths().snap(pointer.beats());
        self.looped = ((to - from).0.abs() >= SHORTEST_LOOP.0).then(|| from.min(to)..from.max(to));
    }

    fn position_of(&self, handle: Handle, lane: &Lane) -> Option<Beats> {
        match self.drag {
            Some(Drag::Handle(held, position)) if held == handle => Some(position),
            _ => handle.position(lane),
        }
    }

    pub(super) fn paint_ruler(&self, ui: &Ui, surface: &Surface, lane: &Lane, playhead: Option<Beats>) {
        let palette = surface.palette;
        let ruler = surface.ruler();
        let painter = ui.painter().with_clip_rect(surface.whole.with_min_x(ruler.left()));
        let between = |from: Beats, to: Beats, rows: Rangef| {
            Rect::from_x_y_ranges(surface.x_from_beats(from)..=surface.x_from_beats(to), rows)
        };
        if let Some(span) = &self.looped {
            painter.rect_filled(
                between(span.start, span.end, ruler.y_range()),
                3.0,
                palette.curve.gamma_multiply(0.22),
            );
            painter.rect_filled(
                between(span.start, span.end, surface.rect.y_range()),
                0.0,
                palette.curve.gamma_multiply(0.03),
            );
        }
        if let [Some(bar_one), Some(start), Some(end)] =
            Handle::ALL.map(|handle| self.position_of(handle, lane))
        {
            let [whole, _] = take_spans(lane).unwrap_or_default();
            let [first, last] = [whole.start, whole.end].map(|time| lane.shown().placement.beats(time));
            let strip = surface.take_strip().y_range();
            // Another take may be used where this one is trimmed.
            for (from, to) in [(first, start), (end, last)].into_iter().filter(|_| !lane.is_comped()) {
                painter.rect_filled(
                    between(from, to, Rangef::new(strip.min, surface.rect.bottom())),
                    0.0,
                    palette.canvas.gamma_multiply(0.75),
                );
            }
            if surface.rows.are_drums() {
                painter.rect_filled(between(start, end, strip.shrink(4.5)), 2.0, palette.line);
            }
            let names = [
                ("Bar 1 flag", "Drag this to where your first bar starts"),
                ("Start of the take", "Drag to trim the start"),
                ("End of the take", "Drag to trim the end"),
            ];
            for ((handle, position), (name, hint)) in
                Handle::ALL.into_iter().zip([bar_one, start, end]).zip(names)
            {
                let rect = handle.rect(position, surface);
                let drawn = if handle == Handle::BarOne {
                    rect
                } else {
                    rect.shrink2(vec2(2.0, rect.height() / 8.0))
                };
                painter.rect_filled(drawn, 3.0, palette.muted);
                let response = ui.interact(rect, ui.scope_id().with(name), Sense::hover());
                response.widget_info(|| WidgetInfo::labeled(Role::GraphicsObject, true, name));
                response.on_hover_text(hint);
            }
            let flag = Handle::BarOne.rect(bar_one, surface).center();
            // After the extra bar of a pickup, the take's first full bar is the lane's second.
            let number = (lane.shown().downbeat.0 / lane.phrase.meter.bar().0).round() + 1.0;
            painter.text(flag, Align2::CENTER_CENTER, number, FontId::proportional(12.0), palette.panel);
        }

        let held = if let Some(Drag::Handle(_, position)) = self.drag { Some(position) } else { None };
        for (position, colour) in
            [(self.cursor, palette.muted), (held, palette.text), (playhead, palette.text)]
        {
            let Some(x) = position.map(|position| surface.x_from_beats(position)) else { continue };
            painter.vline(x, ruler.center().y..=surface.whole.bottom(), Stroke::new(1.0, colour));
            let tip = pos2(x, ruler.bottom() - 3.0);
            let arrow = vec![tip, tip + vec2(-5.0, -8.0), tip + vec2(5.0, -8.0)];
            painter.add(eframe::egui::Shape::convex_polygon(arrow, colour, Stroke::NONE));
        }
    }
}
