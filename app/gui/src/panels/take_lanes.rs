//! A lane's takes one above another, under the roll and on its bars. A swipe uses a take for the bars that it crosses.

use std::ops::Range;

use eframe::egui::{
    Align, Align2, CursorIcon, FontId, Layout, Painter, PointerButton, Rangef, Rect, Response, Role,
    ScrollArea, Sense, Stroke, StrokeKind, Ui, UiBuilder, WidgetInfo, lerp, pos2, vec2,
};
use humroll_operations::TakeUse;
use humroll_score::{Beats, Meter, Note};
use humroll_sketch::{Lane, LaneTake};

use super::take_menu::take_buttons;
use crate::{app::App, position, roll::Timeline, theme::Palette, widgets};

const ROW_HEIGHT: f32 = 42.0;
/// The top of a row, which has the take's name.
const NAME_HEIGHT: f32 = 15.0;
const NOTE_HEIGHT: f32 = 3.5;
/// The share of the room under the tools that the takes get at most.
const MOST_ROOM: f32 = 0.36;
/// With Alt, a swipe snaps to these in place of beats.
const SIXTEENTH: Beats = Beats(0.25);
/// In points.
const SHORTEST_SWIPE: f32 = 4.0;
/// The panel's edge, beside its rows.
const EDGE_HEIGHT: f32 = 2.0;
/// In points. Closer bar lines are left out.
const CLOSEST_LINES: f32 = 7.0;

pub(crate) fn take_lanes_height(ui: &Ui, app: &App) -> f32 {
    let count = app.lane().map_or(0, |lane| lane.take_count);
    (ROW_HEIGHT * count as f32 + EDGE_HEIGHT).min(MOST_ROOM * ui.available_height()).round()
}

pub(crate) fn take_lanes(ui: &mut Ui, app: &mut App) {
    let Some((lane, timeline)) = app.lane().cloned().zip(app.editor.timeline) else { return };
    let levels = lane.takes.iter().flat_map(LaneTake::notes).map(|note| level_of(&note, &lane));
    let levels =
        levels.fold(Rangef::NOTHING, |range, level| Rangef::new(range.min.min(level), range.max.max(level)));
    ui.spacing_mut().item_spacing.y = 0.0;
    // A new take comes into view, since it is the last.
    let list = ScrollArea::vertical().id_salt((&lane.id, lane.take_count)).stick_to_bottom(true);
    list.auto_shrink(false).show(ui, |ui| {
        for (index, take) in lane.takes.iter().enumerate() {
            let (_, whole) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
            let rect = whole.with_min_x(timeline.x_range().min).shrink2(vec2(0.0, 1.0));
            let row = Row { lane: &lane, take, rect, timeline, levels, palette: Palette::of(ui) };
            if let Some(span) = row.show(ui, index, app.playhead) {
                app.tasks.post(TakeUse { lane: Some(lane.id.clone()), take: index, span });
            }
            let gutter = UiBuilder::new().id_salt(index).max_rect(whole.with_max_x(rect.left() - 2.0));
            take_buttons(
                &mut ui.new_child(gutter.layout(Layout::right_to_left(Align::Center))),
                app,
                &lane,
                index,
            );
        }
    });
}

/// How high a note is drawn: by its pitch, or as its drum's row is.
fn level_of(note: &Note, lane: &Lane) -> f32 {
    match &lane.drums {
        Some(drums) => {
            -(drums.rows.iter().position(|row| row.note == note.midi).unwrap_or(drums.rows.len()) as f32)
        }
        None => note.midi.get().into(),
    }
}

struct Row<'a> {
    lane: &'a Lane,
    take: &'a LaneTake,
    rect: Rect,
    timeline: Timeline,
    /// Those of all the lane's takes, so that they can be compared.
    levels: Rangef,
    palette: &'static Palette,
}

impl Row<'_> {
    /// Returns the span for which the take has just been chosen.
    fn show(&self, ui: &Ui, index: usize, playhead: Option<Beats>) -> Option<Range<Beats>> {
        let response =
            ui.interact(self.rect, ui.scope_id().with(("take", index)), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, self.label()));
        let swiped = self.swiped(ui, &response);
        if ui.is_rect_visible(self.rect) {
            self.paint(&ui.painter_at(self.rect), swiped.as_ref(), playhead);
        }
        let is_done = response.clicked() || response.drag_stopped();
        response
            .on_hover_cursor(CursorIcon::Text)
            .on_hover_text_at_pointer("Drag across to use this take there, or click a bar");
        swiped.filter(|_| is_done)
    }

    fn meter(&self) -> Meter {
        self.lane.phrase.meter
    }

    fn label(&self) -> String {
        let written = |at: Beats| position::written(at, self.meter());
        let spans = self.take.used_within(&self.lane.bars());
        let spans =
            Vec::from_iter(spans.map(|span| format!("{} to {}", written(span.start), written(span.end))));
        let used =
            if spans.is_empty() { "not used".to_owned() } else { format!("used {}", spans.join(", ")) };
        format!("{}: {used}", self.take.name)
    }

    /// From where the button went down to the pointer, on the nearest beats. A click means the bar under it.
    fn swiped(&self, ui: &Ui, response: &Response) -> Option<Range<Beats>> {
        let beats_at = |x: f32| self.timeline.beats_from_x(self.rect.x_range().clamp(x)).max(Beats(0.0));
        let to = beats_at(response.interact_pointer_pos()?.x);
        let bar = self.meter().bar();
        let bar_start = bar * (to.0 / bar.0).floor();
        if response.clicked() {
            return Some(bar_start..bar_start + bar);
        }
        // egui has forgotten where the button went down by the time that it is let go.
        if let Some(pressed) =
            ui.input(|input| input.pointer.press_origin().filter(|_| input.pointer.any_pressed()))
        {
            ui.data_mut(|data| data.insert_temp(response.id, beats_at(pressed.x)));
        }
        let is_left =
            response.dragged_by(PointerButton::Primary) || response.drag_stopped_by(PointerButton::Primary);
        let from = ui.data(|data| data.get_temp::<Beats>(response.id)).filter(|_| is_left)?;
        // To egui, a slow click is a drag.
        if (self.timeline.x_from_beats(from) - self.timeline.x_from_beats(to)).abs() < SHORTEST_SWIPE {
            return Some(bar_start..bar_start + bar);
        }
        let step = if ui.input(|input| input.modifiers.alt) { SIXTEENTH } else { self.meter().count() };
        let [from, to] = [from, to].map(|at| step * (at.0 / step.0).round());
        Some(from.min(to)..from.max(to)).filter(|span| !span.is_empty())
    }

    fn area_of(&self, span: &Range<Beats>) -> Rect {
        let x = |at: Beats| self.rect.x_range().clamp(self.timeline.x_from_beats(at));
        Rect::from_x_y_ranges(x(span.start)..=x(span.end), self.rect.y_range())
    }

    fn paint(&self, painter: &Painter, swiped: Option<&Range<Beats>>, playhead: Option<Beats>) {
        let Self { palette, rect, .. } = *self;
        let colour = palette.lane(self.lane);
        painter.rect_filled(rect, 0.0, palette.canvas);
        for span in self.take.used_within(&self.lane.bars()) {
            painter.rect_filled(self.area_of(&span), 3.0, colour.gamma_multiply(0.2));
        }
        self.paint_bar_lines(painter);
        let heights = rect.bottom() - NOTE_HEIGHT..=rect.top() + NAME_HEIGHT + NOTE_HEIGHT / 2.0;
        for note in self.take.notes().filter(|note| !note.slide) {
            let length = if self.lane.drums.is_some() { SIXTEENTH } else { note.length };
            let across = self.area_of(&(note.start..note.start + length)).x_range();
            if across.span() > 0.0 {
                let share = (level_of(&note, self.lane) - self.levels.min) / self.levels.span().max(1.0);
                let down = Rangef::point(lerp(heights.clone(), share)).expand(NOTE_HEIGHT / 2.0);
                let is_used =
                    self.take.used.iter().any(|it| it.contains(&(note.start + Lane::EARLY_AT_JOIN)));
                let body = Rect::from_x_y_ranges(across.min..=(across.max - 1.0).max(across.min + 1.0), down);
                painter.rect_filled(
                    body,
                    1.0,
                    if is_used { colour } else { palette.muted.gamma_multiply(0.7) },
                );
            }
        }
        if let Some(span) = swiped {
            let edge = Stroke::new(1.5, colour);
            painter.rect(self.area_of(span), 3.0, colour.gamma_multiply(0.25), edge, StrokeKind::Inside);
        }
        let name = widgets::shortened(&self.take.name, widgets::LONGEST_NAME);
        let corner = pos2(rect.left() + 6.0, rect.top() + 1.0);
        painter.text(corner, Align2::LEFT_TOP, name, FontId::proportional(11.5), palette.text);
        if let Some(position) = playhead {
            painter.vline(
                self.timeline.x_from_beats(position),
                rect.y_range(),
                Stroke::new(1.0, palette.text),
            );
        }
    }

    fn paint_bar_lines(&self, painter: &Painter) {
        let bar = self.meter().bar();
        let [first, last] =
            [self.rect.left(), self.rect.right()].map(|x| self.timeline.beats_from_x(x).0 / bar.0);
        if self.rect.width() / (last - first) as f32 >= CLOSEST_LINES {
            for index in first.ceil() as i64..=last.floor() as i64 {
                let x = self.timeline.x_from_beats(bar * index as f64);
                painter.vline(x, self.rect.y_range(), Stroke::new(1.0, self.palette.line));
            }
        }
    }
}
