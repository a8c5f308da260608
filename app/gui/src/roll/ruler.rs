//! Above the notes: the cursor, the loop, the flag of bar 1, and the take's ends.

use eframe::egui::{Align2, FontId, Rangef, Rect, Role, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};
use humroll_dsp::Seconds;
use humroll_score::{Auto, Beats, Ranged};
use humroll_sketch::{Lane, Settings};

use super::{drag::Drag, editor::Editor, mouse::Pointer, surface::Surface};

const FLAG_WIDTH: f32 = 18.0;
const GRIP_WIDTH: f32 = 8.0;
/// Within this many points, the flag goes to the start of a note as it was sung.
const MAGNET: f32 = 7.0;
const SHORTEST_TAKE: Seconds = Seconds(0.1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Handle {
    BarOne,
    TrimStart,
    TrimEnd,
}

/// The whole of a lane's recording, and the part in use.
fn take_spans(lane: &Lane) -> Option<[std::ops::Range<Seconds>; 2]> {
    let whole = Seconds(0.0)..lane.phrase.analysis.as_ref()?.duration();
    Some([whole.clone(), lane.phrase.trim.clone().unwrap_or(whole)])
}

impl Handle {
    const ALL: [Self; 3] = [Self::BarOne, Self::TrimStart, Self::TrimEnd];

    fn position(self, lane: &Lane) -> Option<Beats> {
        let [_, used] = take_spans(lane)?;
        Some(match self {
            Self::BarOne => lane.shown().downbeat,
            Self::TrimStart => lane.shown().placement.beats(used.start),
            Self::TrimEnd => lane.shown().placement.beats(used.end),
        })
    }

    /// An end of the take that is out of view waits at the edge.
    fn rect(self, position: Beats, surface: &Surface) -> Rect {
        let (x, strip) = (surface.x_from_beats(position), surface.take_strip());
        let grip = |left: f32| {
            let left = left.clamp(strip.left(), (strip.right() - GRIP_WIDTH).max(strip.left()));
            Rect::from_x_y_ranges(left..=left + GRIP_WIDTH, strip.y_range())
        };
        match self {
            Self::BarOne => Rect::from_x_y_ranges(x..=x + FLAG_WIDTH, surface.ruler().y_range().shrink(2.0)),
            Self::TrimStart => grip(x),
            Self::TrimEnd => grip(x - GRIP_WIDTH),
        }
    }

    pub(super) fn under(pointer: &Pointer<'_>) -> Option<Drag> {
        Self::ALL.into_iter().find_map(|handle| {
            let position = handle.position(pointer.lane)?;
            let rect = handle.rect(position, pointer.surface).expand2(vec2(3.0, 0.0));
            (rect.height() > 0.0 && rect.contains(pointer.at)).then_some(Drag::Handle(handle, position))
        })
    }

    /// Where the pointer has taken it.
    pub(super) fn follow(self, pointer: &Pointer<'_>) -> Beats {
        let (&Pointer { surface, lane, .. }, placement) = (pointer, &pointer.lane.shown().placement);
        let (Some(now), Some([_, used])) = (self.position(lane), take_spans(lane)) else { return Beats(0.0) };
        let rect = self.rect(now, surface);
        if rect.x_range().expand(3.0).contains(pointer.at.x) && self != Self::BarOne {
            return now;
        }
        let x = pointer.at.x - if self == Self::BarOne { FLAG_WIDTH / 2.0 } else { 0.0 };
        let onsets = lane.phrase.notes.iter().filter_map(|note| Some(note.origin?.onset));
        let magnets = onsets.chain([used.start]).map(|time| placement.beats(time)).chain([now]);
        let distance = |position: &Beats| (surface.x_from_beats(*position) - x).abs();
        let nearest = magnets.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest
            .filter(|it| distance(it) <= MAGNET && !pointer.modifiers.alt)
            .unwrap_or(surface.beats_from_x(x))
    }

    /// The change that puts it at `position`, unless it is there.
    pub(super) fn setting(self, position: Beats, lane: &Lane) -> Option<Settings> {
        let [whole, used] = take_spans(lane).filter(|_| self.position(lane) != Some(position))?;
        let time = lane.shown().placement.seconds(position).rounded_to_millisecond();
        let mut change = Settings::default();
        match self {
            Self::BarOne => change.bar_one = Some(Auto::Given(Seconds::checked(time.0)?)),
            Self::TrimStart => change.trim_start = Some(time.min(used.end - SHORTEST_TAKE).max(whole.start)),
            Self::TrimEnd => change.trim_end = Some(time.min(whole.end).max(used.start + SHORTEST_TAKE)),
        }
        Some(change)
    }
}

impl Editor {
    pub(super) fn press_ruler(&mut self, is_left: bool, pointer: &Pointer<'_>) -> Drag {
        if is_left && !pointer.modifiers.command {
            return Handle::under(pointer).unwrap_or(Drag::Cursor);
        }
        Drag::Loop { from: pointer.lines.or_sixteenths().snap(pointer.beats()) }
    }

    pub(super) fn drag_loop(&mut self, from: Beats, pointer: &Pointer<'_>) {
        let to = pointer.lines.or_sixteenths().snap(pointer.beats());
        self.looped = ((to - from).0.abs() >= 0.125).then(|| from.min(to)..from.max(to));
    }

    fn position_of(&self, handle: Handle, lane: &Lane) -> Option<Beats> {
        match self.drag {
            Some(Drag::Handle(held, position)) if held == handle => Some(position),
            _ => handle.position(lane),
        }
    }

    pub(super) fn paint_ruler(&self, ui: &Ui, surface: &Surface, lane: &Lane, playhead: Option<Beats>) {
        let (palette, ruler) = (surface.palette, surface.ruler());
        let painter = ui.painter().with_clip_rect(surface.whole.with_min_x(ruler.left()));
        let between = |from: Beats, to: Beats, rows: Rangef| {
            Rect::from_x_y_ranges(surface.x_from_beats(from)..=surface.x_from_beats(to), rows)
        };
        if let Some(span) = &self.looped {
            painter.rect_filled(
                between(span.start, span.end, ruler.y_range()),
                3.0,
                palette.curve.gamma_multiply(0.3),
            );
            painter.rect_filled(
                between(span.start, span.end, surface.rect.y_range()),
                0.0,
                palette.curve.gamma_multiply(0.04),
            );
        }
        if let [Some(bar_one), Some(start), Some(end)] =
            Handle::ALL.map(|handle| self.position_of(handle, lane))
        {
            let [whole, _] = take_spans(lane).unwrap_or_default();
            let [first, last] = [whole.start, whole.end].map(|time| lane.shown().placement.beats(time));
            let strip = surface.take_strip().y_range();
            for (from, to) in [(first, start), (end, last)] {
                painter.rect_filled(
                    between(from, to, surface.rect.y_range()),
                    0.0,
                    palette.canvas.gamma_multiply(0.75),
                );
            }
            painter.rect_filled(between(first, last, strip.shrink(4.0)), 2.0, palette.raised);
            painter.rect_filled(
                between(start, end, strip.shrink(4.0)),
                2.0,
                palette.curve.gamma_multiply(0.35),
            );
            let names = ["Bar 1 flag", "Start of the take", "End of the take"];
            for ((handle, position), name) in Handle::ALL.into_iter().zip([bar_one, start, end]).zip(names) {
                let rect = handle.rect(position, surface);
                painter.rect_filled(rect, 3.0, palette.muted);
                let response = ui.interact(rect, ui.scope_id().with(name), Sense::hover());
                response.widget_info(|| WidgetInfo::labeled(Role::GraphicsObject, true, name));
                response.on_hover_text(format!("{name}: drag it"));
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
