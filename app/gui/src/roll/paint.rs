//! Painting a lane: its take, the lanes behind it, and its notes.

use std::collections::HashSet;

use eframe::egui::{
    Align2, Color32, FontId, Painter, Rect, Role, Sense, Shape, Stroke, StrokeKind, Ui, WidgetInfo, vec2,
};
use humroll_dsp::Seconds;
use humroll_score::{Beats, Note, Placement};
use humroll_sketch::{Lane, LaneTake, NoteEdits, Phrase, PitchTrack};

use super::{
    drag::Drag,
    editor::{Editor, Scene},
    paint_slides::{paint_glides, paint_marks, paint_overlapping},
    shown::{Mark, ShownNote},
    step_grid::{button_in, paint_hits},
    surface::{MOST_DETAILED, Surface, blocks},
    velocities,
};

impl Editor {
    pub(super) fn paint(&self, ui: &Ui, surface: &Surface, scene: &Scene<'_>, notes: &[ShownNote]) {
        let lane = scene.lane;
        let painter = ui.painter().with_clip_rect(surface.rect);
        self.paint_backdrop(&painter, surface, lane);
        // Pitches and drums have no rows in common.
        let is_ghost = |other: &&Lane| other.id != lane.id && other.drums.is_none() && lane.drums.is_none();
        for other in scene.ghosts.iter().filter(is_ghost) {
            // Nearly grey, as in FL, so that only the lane's own notes have colour.
            let colour =
                surface.palette.muted.lerp_to_gamma(surface.palette.lane(other), 0.2).gamma_multiply(0.2);
            painter.add(blocks(other.unmuted().map(|it| (body(surface, &it.note), colour)), surface.rect));
        }

        let in_time = |note: &Note| surface.rect_of(note).x_range().intersects(surface.rect.x_range());
        let all = notes;
        let mut notes: Vec<(&ShownNote, bool)> =
            all.iter().filter(|it| in_time(&it.note)).map(|it| (it, self.is_selected(it))).collect();
        let colour = surface.palette.lane(lane);
        if surface.rows.are_drums() {
            surface.paint_onsets(&painter, lane, &notes);
            paint_hits(ui, &painter, surface, lane, &notes, &self.followers);
        } else {
            // A slide lies on top of a note of its own pitch.
            notes.sort_by_key(|(shown, _)| shown.note.slide);
            if !scene.is_for_vst {
                paint_glides(&painter, surface, all, colour);
            }
            paint_notes(ui, &painter, surface, lane, &notes);
            if scene.is_for_vst {
                paint_overlapping(ui, &painter, surface, all, lane.phrase.meter);
            }
        }
        scene.proposal.inspect(|proposal| paint_proposal(&painter, surface, lane, &proposal.edits));
        self.paint_drag(ui, &painter, surface);
        if lane.phrase.notes.is_empty() && notes.is_empty() {
            let text =
                painter.layout(lane.summary(), FontId::proportional(17.0), surface.palette.text, 400.0);
            // The steps stay free to be clicked, where there is room under them.
            let band = surface.waveform_band();
            let clear = if band.height() > 3.0 * text.size().y {
                band.with_max_y(band.center().y)
            } else {
                surface.rect
            };
            let place = Rect::from_center_size(clear.center(), text.size());
            painter.rect_filled(place.expand(16.0), 8.0, surface.palette.panel);
            let response = ui.interact(place, ui.scope_id().with("why empty"), Sense::hover());
            response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text.text()));
            painter.galley(place.min, text, surface.palette.text);
        }

        if !scene.is_compact {
            velocities::paint(ui, surface, &notes, colour);
        }
        surface.paint_edges(ui.painter(), lane.phrase.meter.bar(), |bar| (bar + 1).to_string());
        if !surface.rows.are_drums() && !scene.is_compact {
            let strip = surface.take_strip();
            paint_recording(
                &ui.painter().with_clip_rect(strip),
                surface,
                lane,
                |painter, _, track, placement| {
                    surface.paint_waveform(painter, track.frames(), placement, track.peak(), strip);
                },
            );
        }
        self.paint_ruler(ui, surface, lane, scene.playhead);
    }

    fn paint_backdrop(&self, painter: &Painter, surface: &Surface, lane: &Lane) {
        let phrase = lane.shown();
        let palette = surface.palette;
        let are_drums = surface.rows.are_drums();
        if are_drums {
            surface.paint_steps(painter, phrase.meter);
        } else {
            surface.paint_rows(painter, lane.key());
            self.grid
                .step
                .inspect(|&step| surface.paint_lines(painter, step, palette.raised.gamma_multiply(0.45)));
        }
        surface.paint_bars(painter, phrase.meter);
        paint_recording(painter, surface, lane, |painter, phrase, track, placement| {
            if are_drums {
                surface.paint_waveform(
                    painter,
                    track.frames(),
                    placement,
                    track.peak(),
                    surface.waveform_band(),
                );
            } else if phrase.one_voice {
                let stroke = Stroke::new(1.2, palette.curve.gamma_multiply(0.7));
                surface.paint_curve(painter, track.frames(), placement, stroke, |pitch| {
                    phrase.pitch_in_lane(pitch)
                });
            }
        });
    }

    fn paint_drag(&self, ui: &Ui, painter: &Painter, surface: &Surface) {
        let palette = surface.palette;
        let Some(pointer) = ui.input(|input| input.pointer.latest_pos()) else { return };
        match self.drag {
            Some(Drag::Select { from, .. } | Drag::Zoom { from }) => {
                let fill = palette.text.gamma_multiply(0.06);
                let edge = Stroke::new(1.0, palette.muted);
                painter.rect(Rect::from_two_pos(from, pointer), 0.0, fill, edge, StrokeKind::Inside);
            }
            Some(Drag::Slice { from, .. }) => {
                _ = painter.line_segment([from, pointer], Stroke::new(1.5, palette.text))
            }
            _ => {}
        }
    }
}

/// Has `paint` draw the lane's recording, and again for a pickup that has gone to the loop's end.
fn paint_recording(
    painter: &Painter,
    surface: &Surface,
    lane: &Lane,
    paint: impl Fn(&Painter, &Phrase, &PitchTrack, &Placement),
) {
    let within = |from: Beats, to: Beats| {
        let across = surface.x_from_beats(from)..=surface.x_from_beats(to);
        painter.with_clip_rect(Rect::from_x_y_ranges(across, surface.whole.y_range()))
    };
    if lane.is_comped() {
        for LaneTake { phrase, placement, used, .. } in &lane.takes {
            let Some(track) = &phrase.pitch_track else { continue };
            let trim = phrase.trim.clone().unwrap_or(Seconds(0.0)..track.duration());
            let [first, last] = [trim.start, trim.end].map(|time| placement.beats(time));
            let parts = used.iter().map(|span| within(span.start.max(first), span.end.min(last)));
            parts
                .filter(|it| it.clip_rect().is_positive())
                .for_each(|it| paint(&it, phrase, track, placement));
        }
        return;
    }
    let phrase = lane.shown();
    let Some(track) = &phrase.pitch_track else { return };
    paint(painter, phrase, track, &phrase.placement);
    if let Some(span) = &phrase.wrapped {
        paint(&within(span.start, span.end), phrase, track, &phrase.placement.shifted(span.end));
    }
}

fn body(surface: &Surface, note: &Note) -> Rect {
    let rect = surface.rect_of(note);
    if surface.rows.are_drums() {
        button_in(rect)
    } else {
        rect.shrink2(vec2(0.5, (rect.height() / 10.0).min(1.0)))
    }
}

fn paint_notes(ui: &Ui, painter: &Painter, surface: &Surface, lane: &Lane, notes: &[(&ShownNote, bool)]) {
    let colour = surface.palette.lane(lane);
    if notes.len() > MOST_DETAILED {
        let block = |(shown, is_selected): &(&ShownNote, bool)| {
            (
                body(surface, &shown.note),
                if *is_selected { surface.palette.text } else { fill(shown, colour) },
            )
        };
        painter.add(blocks(notes.iter().map(block), surface.rect));
        return;
    }
    for (place, (shown, is_selected)) in notes.iter().enumerate() {
        let rect = surface.rect_of(&shown.note);
        if rect.intersects(surface.rect) {
            paint_note(painter, surface, shown, *is_selected, colour);
            let note = ui.interact(rect.intersect(surface.rect), ui.scope_id().with(place), Sense::hover());
            note.widget_info(|| {
                WidgetInfo::selected(Role::GraphicsObject, true, *is_selected, shown.label(lane))
            });
        }
    }
}

/// A louder note is brighter, a doubtful one hollow, a generated one faint, and the curve shows through all.
fn fill(shown: &ShownNote, colour: Color32) -> Color32 {
    match shown.mark {
        _ if shown.muted => Color32::GRAY.gamma_multiply(0.18),
        Mark::Doubtful => colour.gamma_multiply(0.14),
        Mark::Generated => colour.gamma_multiply(0.25 + 0.25 * shown.note.velocity),
        _ => colour.gamma_multiply(0.64 + 0.26 * shown.note.velocity),
    }
}

pub(super) fn paint_note(
    painter: &Painter,
    surface: &Surface,
    shown: &ShownNote,
    is_selected: bool,
    colour: Color32,
) {
    let palette = surface.palette;
    let body = body(surface, &shown.note);
    let edge = match () {
        () if is_selected => Stroke::new(2.0, palette.text),
        () if shown.muted => Stroke::new(1.0, palette.muted.gamma_multiply(0.6)),
        () if shown.mark == Mark::Generated => Stroke::NONE,
        () => Stroke::new(1.0, colour.lerp_to_gamma(palette.text, 0.3)),
    };
    painter.rect(body, 3.0, fill(shown, colour), edge, StrokeKind::Inside);
    let is_hollow = shown.muted || shown.mark == Mark::Doubtful;
    let ink = match () {
        () if is_hollow => palette.muted,
        () if shown.mark == Mark::Generated => palette.text,
        () => palette.on_accent,
    };
    let marked = paint_marks(painter, body, &shown.note, ink);
    if body.width() > 26.0 + marked && body.height() > 11.0 {
        let name = format!("{}{}", shown.note.midi, if shown.mark == Mark::Doubtful { " ?" } else { "" });
        let place = body.left_center() + vec2(4.0 + marked, 0.0);
        painter.with_clip_rect(body).text(place, Align2::LEFT_CENTER, name, FontId::proportional(11.5), ink);
    }
    let corner = body.right_top();
    let side = body.size().min_elem().min(9.0);
    match shown.mark {
        Mark::Corrected => {
            let dog_ear = vec![corner, corner + vec2(0.0, side), corner - vec2(side, 0.0)];
            painter.add(Shape::convex_polygon(dog_ear, palette.text, Stroke::NONE));
        }
        Mark::Edited if body.width() > 14.0 => _ = painter.circle_filled(corner + vec2(-5.0, 5.0), 1.8, ink),
        _ => {}
    }
}

/// An agent's proposal: outlines for new notes, and a stroke through those that would go.
fn paint_proposal(painter: &Painter, surface: &Surface, lane: &Lane, edits: &NoteEdits) {
    let palette = surface.palette;
    let deleted: HashSet<_> = edits.delete.iter().collect();
    let edge = Stroke::new(1.5, palette.proposed);
    for note in lane.shown().notes.iter().filter(|note| deleted.contains(&note.id)) {
        let rect = surface.rect_of(&note.note);
        painter.rect_filled(rect, 3.0, palette.canvas.gamma_multiply(0.6));
        painter.hline(rect.x_range(), rect.center().y, edge);
    }
    for note in edits.add.iter().filter(|note| body(surface, note).intersects(surface.rect)) {
        let rect = body(surface, note);
        painter.rect(rect, 3.0, palette.proposed.gamma_multiply(0.25), edge, StrokeKind::Inside);
        paint_marks(painter, rect, note, palette.proposed);
    }
}
