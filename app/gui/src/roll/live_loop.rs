//! Over a take that is being recorded: the passes of its loop, and the bars that it is punched into.

use eframe::egui::{Align2, FontId, Id, Rect, Role, Sense, Stroke, Ui, WidgetInfo, vec2};
use humroll_score::Beats;
use humroll_session::LiveBeat;

use super::surface::Surface;

/// The pass at a `position` that counts on through the passes, from 0, and the length of those before it.
fn pass_at(beat: &LiveBeat, position: Beats) -> (u32, Beats) {
    let Some(looped) = &beat.over.looped else { return (0, Beats(0.0)) };
    let length = looped.end - looped.start;
    let pass = ((position - looped.start).0 / length.0).floor() as u32;
    (pass, length * f64::from(pass))
}

/// The number in the song of a `bar` of the take, which counts from 0.
pub(super) fn bar_number(beat: &LiveBeat, bar: i64) -> i64 {
    let start = beat.meter.bar() * bar as f64;
    ((start - pass_at(beat, start).1).0 / beat.meter.bar().0).floor() as i64 + 1
}

pub(super) fn paint_passes(ui: &Ui, surface: &Surface, beat: &LiveBeat, now: Beats) {
    let painter = ui.painter().with_clip_rect(surface.rect);
    let palette = surface.palette;
    let rows = surface.rect.y_range();
    let [first, last] =
        [surface.rect.left(), surface.rect.right()].map(|x| pass_at(beat, surface.beats_from_x(x)).0);
    let length = beat.over.looped.as_ref().map(|looped| looped.end - looped.start).unwrap_or_default();
    for lateness in (first..=last).map(|pass| length * f64::from(pass)) {
        let x = |position: Beats| surface.x_from_beats(position + lateness);
        if let Some(looped) = &beat.over.looped {
            painter.vline(x(looped.start), rows, Stroke::new(2.0, palette.curve));
        }
        if let Some(bars) = beat.over.bars.as_ref().filter(|_| beat.over.bars != beat.over.looped) {
            let area = Rect::from_x_y_ranges(x(bars.start)..=x(bars.end), rows);
            painter.rect_filled(area, 0.0, palette.alert.gamma_multiply(0.1));
        }
    }
    if beat.over.looped.as_ref().is_some_and(|looped| now >= looped.start) {
        let words = format!("Pass {}", pass_at(beat, now).0 + 1);
        let corner = surface.rect.right_top() + vec2(-12.0, 8.0);
        let shown = painter.text(corner, Align2::RIGHT_TOP, &words, FontId::proportional(22.0), palette.text);
        let response = ui.interact(shown, Id::unique("pass"), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &words));
    }
}
