//! The names of the chords above the piano roll, through which each can be changed.

use eframe::egui::{
    Align2, Button, Event, FontId, Frame, Id, MouseWheelUnit, Panel, Popup, Rect, Response, Role, Sense, Ui,
    WidgetInfo, vec2,
};
use humroll_score::{
    Key, Scale,
    arrange::{Chord, PlacedChord},
};
use humroll_sketch::Lane;

use crate::{
    app::App,
    tasks::Kind,
    theme::{Palette, ROW_HEIGHT},
    widgets::{self, named},
};

const HEIGHT: f32 = 22.0;
/// A narrower chord has no room for its name, or for the pointer.
const NARROWEST: f32 = 14.0;
const CHOICE_WIDTH: f32 = 64.0;
/// How far a touchpad scrolls for one notch of a wheel.
const POINTS_PER_NOTCH: f32 = 50.0;

/// The lane whose chords are named over the one on show.
fn chord_lane(app: &App) -> Option<&Lane> {
    let lane = app.lane().filter(|lane| lane.drums.is_none() && !app.is_take_in_progress())?;
    lane.chord_lane(&app.view.lanes)
}

/// Keeps a strip free if there are chords. It is filled after the roll, whose scrolling it follows.
pub(crate) fn room_for_chord_names(ui: &mut Ui, app: &App) -> Option<Rect> {
    chord_lane(app)?;
    let strip = Panel::top("chord names").frame(Frame::new().fill(Palette::of(ui).panel));
    Some(strip.resizable(false).exact_size(HEIGHT).show(ui, |ui| ui.max_rect()).inner)
}

pub(crate) fn chord_names(ui: &Ui, app: &mut App, strip: Rect) {
    let (Some(lane), Some(timeline)) = (chord_lane(app).cloned(), app.editor.timeline) else { return };
    let palette = Palette::of(ui);
    let strip = Rect::from_x_y_ranges(timeline.x_range(), strip.y_range());
    let key = lane.key_for_parts().unwrap_or(Key::new(0, Scale::MAJOR));
    for (place, placed) in lane.chords().enumerate() {
        let span = timeline.x_from_beats(placed.start)..=timeline.x_from_beats(placed.end());
        let rect = Rect::from_x_y_ranges(span, strip.y_range()).intersect(strip).shrink2(vec2(1.0, 2.0));
        if rect.width() < NARROWEST {
            continue;
        }
        let name = placed.chord.name_in(key);
        let response = ui.interact(rect, Id::unique(("chord", &lane.id, place)), Sense::click());
        response
            .widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Chord {}: {name}", place + 1)));
        let is_lit = response.hovered() || response.has_focus();
        ui.painter().rect_filled(
            rect,
            4.0,
            palette.lane(&lane).gamma_multiply(if is_lit { 0.4 } else { 0.18 }),
        );
        let start = rect.left_center() + vec2(6.0, 0.0);
        ui.painter().with_clip_rect(rect).text(
            start,
            Align2::LEFT_CENTER,
            name,
            FontId::proportional(13.0),
            palette.text,
        );

        if let Some(is_up) = wheel_step(app, &response) {
            app.change_chord(&lane, placed, placed.chord.neighbour(key, is_up), false);
        }
        Popup::menu(&response).show(|ui| choices(ui, app, &lane, placed, key));
        response.on_hover_text("Click to choose another chord, or turn the wheel");
    }
}

/// Whether the wheel has turned a notch over a chord, and if so, whether upward.
fn wheel_step(app: &mut App, chord: &Response) -> Option<bool> {
    if !chord.hovered() {
        return None;
    }
    let notches = |event: &Event| match event {
        Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => delta.y / POINTS_PER_NOTCH,
        Event::MouseWheel { delta, .. } => delta.y,
        _ => 0.0,
    };
    app.arranging.wheel += chord.ctx.input(|input| input.events.iter().map(notches).sum::<f32>());
    // The next step is from the chord that the last one has made.
    let is_due = app.arranging.wheel.abs() >= 1.0 && !app.tasks.is_running(Kind::Arrange);
    is_due.then(|| std::mem::take(&mut app.arranging.wheel) > 0.0)
}

fn choices(ui: &mut Ui, app: &mut App, lane: &Lane, old: PlacedChord, key: Key) {
    let triads = Chord::triads_of(key);
    let sevenths =
        Vec::from_iter(triads.iter().map(|triad| triad.with_seventh(key)).filter(|it| !triads.contains(it)));
    let variants =
        Vec::from_iter(old.chord.variants().filter(|it| !triads.contains(it) && !sevenths.contains(it)));
    let inversions = Vec::from_iter(old.chord.inversions());
    ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
    for (title, chords, exactly) in [
        (format!("In {key}"), triads, false),
        ("Sevenths".to_owned(), sevenths, false),
        ("On the same root".to_owned(), variants, false),
        ("Inversions".to_owned(), inversions, true),
    ] {
        ui.label(widgets::caption(&title));
        ui.horizontal(|ui| {
            for chord in chords {
                let name = chord.name_in(key);
                let is_old = chord == if exactly { old.chord } else { old.chord.in_root_position() };
                let button = Button::new(&name).selected(is_old).min_size(vec2(CHOICE_WIDTH, ROW_HEIGHT));
                let label = format!("{} {name}", if exactly { "Invert to" } else { "Change to" });
                if named(ui.add(button), &label).clicked() && !is_old {
                    app.change_chord(lane, old, chord, exactly);
                }
            }
        });
    }
}
