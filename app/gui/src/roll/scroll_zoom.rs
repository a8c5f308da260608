//! What part of a lane is in view. It holds still under edits, and is fitted again when the notes would leave it.

use std::ops::Range;

use eframe::egui::{PointerButton, Rect, Response, Ui, UiBuilder, Vec2, vec2};
use humroll_dsp::{Pitch, Seconds};
use humroll_score::{Beats, Bpm, Note};
use humroll_sketch::{Lane, Viewport};
use lucide_icons::Icon;
use serde_json::Value;

use super::surface::Surface;
use crate::widgets;

/// Fitting shows no more of a long take than this, so that its notes stay large enough to hold.
const LONGEST_FIT: Beats = Beats(64.0);
/// In points. The steps of a narrower beat would be hard to click.
const NARROWEST_DRUM_BEAT: f32 = 40.0;
const PAGE_BUTTON_SIZE: f32 = 28.0;

/// What a viewport was chosen for.
#[derive(PartialEq)]
struct FittedTo {
    lane: String,
    take: (usize, usize),
    bpm: Bpm,
    engine: &'static str,
}

/// What moves or makes many notes at once, without the mouse on them.
#[derive(Default, PartialEq)]
struct BulkChanges {
    transposition: i32,
    steps: Vec<Option<Value>>,
    /// How many notes a program has written.
    written: usize,
    /// Where each take is used.
    takes: Vec<Vec<Range<Beats>>>,
}

impl BulkChanges {
    fn of(Lane { phrase, steps, recording, takes, .. }: &Lane) -> Self {
        Self {
            transposition: phrase.transposition,
            steps: steps.iter().map(|step| (!step.bypass).then(|| step.values.clone())).collect(),
            written: if recording.is_none() { phrase.detected_count } else { 0 },
            takes: takes.iter().map(|take| take.used.clone()).collect(),
        }
    }
}

#[derive(Default)]
pub(super) struct ScrollZoom {
    viewport: Option<Viewport>,
    fitted_to: Option<FittedTo>,
    bulk_changes: BulkChanges,
    bar_one: Seconds,
}

impl ScrollZoom {
    /// A step grid that is fitted shows as many bars as suit its `width`, in points.
    pub(super) fn of(&mut self, lane: &Lane, width: f32) -> Viewport {
        let phrase = lane.shown();
        let take = (lane.take_index, lane.take_count);
        let bpm = phrase.placement.bpm();
        let engine = phrase.engine;
        let fitted_to = Some(FittedTo { lane: lane.id.clone(), take, bpm, engine });
        let bulk_changes = BulkChanges::of(lane);
        let still_holds = |viewport: &Viewport| {
            let on_show = |note: &Note| (0.0..1.0).contains(&viewport.y_from_pitch(note.midi.into()));
            self.bulk_changes == bulk_changes
                || lane.drums.is_some()
                || phrase.notes.iter().all(|it| on_show(&it.note))
        };
        let viewport = match self.viewport.filter(|it| self.fitted_to == fitted_to && still_holds(it)) {
            // When bar 1 moves, the take stays where it is on screen and the bars slide under it.
            Some(old) if self.bar_one != phrase.placement.bar_one() => {
                old.panned((-phrase.placement.beats(self.bar_one).0 / old.span().0) as f32, 0.0)
            }
            Some(old) => old,
            None if lane.drums.is_some() => fitting_drums(lane, width),
            None => Viewport::fitting(phrase, LONGEST_FIT),
        };
        *self =
            Self { viewport: Some(viewport), fitted_to, bulk_changes, bar_one: phrase.placement.bar_one() };
        viewport
    }

    pub(super) fn is_of(&self, lane: &Lane) -> bool {
        self.fitted_to
            .as_ref()
            .is_some_and(|it| it.lane == lane.id && it.take == (lane.take_index, lane.take_count))
    }

    pub(super) fn refit(&mut self) {
        self.viewport = None;
    }

    fn change(&mut self, change: impl FnOnce(Viewport) -> Viewport) {
        self.viewport = self.viewport.map(change);
    }

    pub(super) fn reveal(&mut self, note: &Note) {
        self.change(|viewport| viewport.showing_time(note.start).showing_pitch(note.midi.into()));
    }

    pub(super) fn reveal_time(&mut self, position: Beats) {
        self.change(|viewport| viewport.showing_time(position));
    }

    /// Keeps what is in view, and makes room for `notes` too.
    pub(super) fn widen_for(&mut self, notes: &[Note]) {
        // A new viewport adds this many rows at either edge.
        const MARGIN: f32 = 3.5;
        self.change(|viewport| {
            let start = notes.iter().map(|note| note.start).fold(viewport.beats_from_x(0.0), Beats::min);
            let end = notes.iter().map(Note::end).fold(viewport.beats_from_x(1.0), Beats::max);
            let pitches = notes.iter().map(|note| Pitch::from(note.midi).0);
            let low = pitches.clone().fold(viewport.pitch_from_y(1.0).0 + MARGIN, f32::min);
            let high = pitches.fold(viewport.pitch_from_y(0.0).0 - MARGIN, f32::max);
            Viewport::new(start, end, Pitch(low), Pitch(high))
        });
    }

    pub(super) fn zoom(&mut self, factor: f32, around: Option<Beats>) {
        self.change(|it| {
            it.zoomed(factor, around.map_or(0.0, |position| it.x_from_beats(position).clamp(0.0, 1.0)))
        });
    }

    pub(super) fn zoom_to(&mut self, area: Rect, surface: &Surface) {
        let (start, high) = surface.place_of(area.min);
        let (end, low) = surface.place_of(area.max);
        self.viewport = Some(Viewport::new(start, end, low.into(), high.into()));
    }

    /// On a step grid's waveform, a button towards each side that has hits out of view.
    pub(super) fn page_buttons(&mut self, ui: &mut Ui, surface: &Surface, lane: &Lane) {
        let band = surface.waveform_band();
        let hits = &lane.shown().notes;
        let bar = lane.phrase.meter.bar();
        let page = (bar * (surface.viewport.span().0 / bar.0).floor()).max(bar.min(surface.viewport.span()));
        let share = (page.0 / surface.viewport.span().0) as f32;
        for (hit, edge, inwards, icon, label) in [
            (hits.first(), band.left_center(), 1.0, Icon::ChevronsLeft, "Earlier bars"),
            (hits.last(), band.right_center(), -1.0, Icon::ChevronsRight, "Later bars"),
        ] {
            let is_hidden =
                hit.is_some_and(|hit| inwards * (surface.x_from_beats(hit.note.start) - edge.x) < 0.0);
            if is_hidden && band.height() >= PAGE_BUTTON_SIZE {
                let place =
                    Rect::from_center_size(edge + vec2(inwards * 20.0, 0.0), Vec2::splat(PAGE_BUTTON_SIZE));
                ui.painter().rect_filled(place, 6.0, surface.palette.raised);
                let ui = &mut ui.new_child(UiBuilder::new().id_salt(label).max_rect(place));
                if widgets::icon_button(ui, icon, label, None).on_hover_text(label).clicked() {
                    self.change(|viewport| viewport.panned(inwards * share, 0.0));
                }
            }
        }
    }

    /// The wheel scrolls, and the middle button pans. With Ctrl the wheel zooms time, or over the keys pitch.
    pub(super) fn navigate(&mut self, ui: &Ui, response: &Response, surface: &Surface) {
        let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else { return };
        let mut pan =
            ui.input(|input| if input.modifiers.alt { Vec2::ZERO } else { input.smooth_scroll_delta() });
        let zoom = ui.input(|input| input.zoom_delta());
        if surface.rows.are_drums() {
            // All the rows are in view, so only time is left to scroll.
            pan = vec2(pan.x + pan.y, 0.0);
        }
        if response.dragged_by(PointerButton::Middle) {
            pan += response.drag_delta();
        }
        let pan = pan / surface.rect.size();
        let anchor = (pointer - surface.rect.min) / surface.rect.size();
        self.change(|viewport| match viewport.panned(pan.x, pan.y) {
            panned if zoom == 1.0 => panned,
            panned if anchor.x < 0.0 => panned.zoomed_in_pitch(zoom, anchor.y),
            panned => panned.zoomed(zoom, anchor.x),
        });
    }
}

/// The lane's first bars, and two at least if they fit.
fn fitting_drums(lane: &Lane, width: f32) -> Viewport {
    let bars = lane.bars();
    let bar = lane.phrase.meter.bar();
    let most = bar * (f64::from(width / NARROWEST_DRUM_BEAT) / bar.0).floor().max(1.0);
    let span = (bars.end - bars.start).max(bar * 2.0).min(most);
    let margin = span * 0.01;
    Viewport::new(bars.start - margin, bars.start + span + margin, Pitch(0.0), Pitch(0.0))
}
