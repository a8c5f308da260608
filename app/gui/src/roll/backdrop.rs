//! What lies behind and around the notes: rows, lines, the take's waveform and curve, keys and ruler.

use std::ops::Range;

use eframe::egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rangef, Rect, Stroke, pos2};
use humroll_dsp::{FRAME_PERIOD, Frame, Pitch};
use humroll_score::{Beats, Key, Meter, NoteNumber, Placement, Scale};

use super::surface::Surface;

/// Lines closer than this, in points, are left out.
const CLOSEST_LINES: f32 = 7.0;
const CLOSEST_LABELS: f32 = 44.0;
/// The share of the height that the loudest peak reaches on either side of the middle.
const WAVEFORM_REACH: f32 = 0.42;
/// A quieter take is not magnified further, or its noise would look like sound.
const QUIETEST_PEAK: f32 = 0.02;
/// In semitones from one frame to the next. The curve breaks there, as the voice was never in between.
const LEAP: f32 = 4.0;
const BLACK_KEY_WIDTH: f32 = 30.0;
const LOWEST_NAMED_KEY: f32 = 12.0;

fn is_white(note: NoteNumber) -> bool {
    Key::new(0, Scale::MAJOR).contains(note)
}

impl Surface {
    /// Rows in the key are lighter. Without a key, those of the white keys are.
    pub(super) fn paint_rows(&self, painter: &Painter, key: Option<Key>) {
        let key = key.unwrap_or(Key::new(0, Scale::MAJOR));
        for note in self.notes_in_view().filter(|&note| key.contains(note)) {
            let fill = if key.degree(note) == 0 { self.palette.row_root } else { self.palette.row_in_key };
            painter.rect_filled(
                Rect::from_x_y_ranges(self.rect.x_range(), self.row(note).shrink(0.5)),
                0.0,
                fill,
            );
        }
    }

    /// The multiples of `step` in view, each with its x.
    fn multiples(&self, step: Beats) -> impl Iterator<Item = (i64, f32)> {
        let [first, last] = [self.rect.left(), self.rect.right()].map(|x| self.beats_from_x(x).0 / step.0);
        (first.ceil() as i64..=last.floor() as i64)
            .map(move |count| (count, self.x_from_beats(step * count as f64)))
    }

    pub(super) fn paint_lines(&self, painter: &Painter, step: Beats, colour: Color32) {
        if self.width_of(step) >= CLOSEST_LINES {
            for (_, x) in self.multiples(step) {
                painter.vline(x, self.rect.y_range(), Stroke::new(1.0, colour));
            }
        }
    }

    /// The lines of counts and bars, and a shade before bar 1.
    pub(super) fn paint_bars(&self, painter: &Painter, meter: Meter) {
        self.paint_lines(painter, meter.count(), self.palette.raised);
        self.paint_lines(painter, meter.bar(), self.palette.muted.gamma_multiply(0.35));
        let before_bar_one = self.rect.with_max_x(self.x_from_beats(Beats(0.0)));
        painter.rect_filled(before_bar_one, 0.0, self.palette.canvas.gamma_multiply(0.6));
    }

    /// The frames that lie between two x.
    fn frames_between(&self, left: f32, right: f32, placement: &Placement, count: usize) -> Range<usize> {
        let frame =
            |x| ((placement.seconds(self.beats_from_x(x)).0 / FRAME_PERIOD.0).round() as usize).min(count);
        frame(left)..frame(right)
    }

    pub(super) fn paint_waveform(
        &self,
        painter: &Painter,
        frames: &[Frame],
        placement: &Placement,
        loudest: f32,
        band: Rect,
    ) {
        let scale = WAVEFORM_REACH * band.height() / loudest.max(QUIETEST_PEAK);
        let take = Rangef::new(
            self.x_from_beats(placement.beats(FRAME_PERIOD * 0.0)),
            self.x_from_beats(placement.beats(FRAME_PERIOD * frames.len() as f64)),
        );
        let shown = take.intersection(self.rect.x_range());
        // No narrower than a frame, so that zooming in gives slopes rather than stairs.
        let column = self.width_of(placement.bpm().beats(FRAME_PERIOD)).max(1.0);
        let first = take.min + ((shown.min - take.min) / column).floor() * column;
        let mut mesh = Mesh::default();
        let colour = self.palette.muted.gamma_multiply(0.36);
        for index in 0..(shown.span() / column + 2.0) as u32 {
            let x = first + index as f32 * column;
            let under = self.frames_between(x - 0.1 * column, x + column, placement, frames.len());
            let reach = scale * frames[under].iter().map(|frame| frame.peak).fold(0.0, f32::max);
            for y in [band.center().y - reach, band.center().y + reach] {
                mesh.colored_vertex(pos2(x, y), colour);
            }
            if let Some(before) = (2 * index).checked_sub(2) {
                mesh.add_triangle(before, before + 1, before + 2);
                mesh.add_triangle(before + 1, before + 2, before + 3);
            }
        }
        painter.add(mesh);
    }

    pub(super) fn paint_curve(
        &self,
        painter: &Painter,
        frames: &[Frame],
        placement: &Placement,
        stroke: Stroke,
        in_lane: impl Fn(Pitch) -> Pitch,
    ) {
        let shown =
            self.frames_between(self.rect.left() - 20.0, self.rect.right() + 20.0, placement, frames.len());
        let stride = (shown.len() / (self.rect.width() as usize).max(1)).max(1);
        let mut run: Vec<Pos2> = Vec::new();
        let mut last = Pitch(0.0);
        for index in shown.clone().step_by(stride).chain([usize::MAX]) {
            let pitch = frames.get(index).and_then(|frame| frame.pitch);

            if pitch.is_none_or(|pitch| (pitch.0 - last.0).abs() > LEAP) && !run.is_empty() {
                painter.line(std::mem::take(&mut run), stroke);
            }
            if let Some(pitch) = pitch {
                let x = self.x_from_beats(placement.beats(FRAME_PERIOD * index as f64));
                run.push(pos2(x, self.y_from_pitch(in_lane(pitch))));
                last = pitch;
            }
        }
    }

    /// A piano's keys. Each C is named, and so are the other white keys where there is room.
    fn paint_keys(&self, painter: &Painter) {
        let keys = self.keys();
        let palette = self.palette;
        let gap = Stroke::new(1.0, palette.black_key.gamma_multiply(0.35));
        painter.rect_filled(keys, 0.0, palette.white_key);
        painter.vline(keys.right() - 0.5, keys.y_range(), gap);
        for note in self.notes_in_view() {
            let row = self.row(note);
            let is_c = note.pitch_class() == 0;
            if !is_white(note) {
                painter.hline(keys.x_range(), row.center(), gap);
                let key = Rect::from_x_y_ranges(keys.left() - 2.0..=keys.left() + BLACK_KEY_WIDTH, row);
                painter.rect_filled(key, 2.0, palette.black_key);
                continue;
            }
            if is_white(note.transposed(-1)) {
                painter.hline(keys.x_range(), row.max, gap);
            }
            if is_c || row.span() >= LOWEST_NAMED_KEY {
                let colour = palette.on_accent.gamma_multiply(if is_c { 1.0 } else { 0.6 });
                let place = pos2(keys.right() - 5.0, row.center());
                painter.text(place, Align2::RIGHT_CENTER, note, FontId::proportional(11.0), colour);
            }
        }
    }

    /// The keys at the left, or the ground for the headers of drums, and a ruler on top that has `label` of each multiple of `step`.
    pub(super) fn paint_edges(&self, painter: &Painter, step: Beats, label: impl Fn(i64) -> String) {
        if self.rows.are_drums() {
            painter.rect_filled(self.keys(), 0.0, self.palette.panel);
        } else {
            self.paint_keys(&painter.with_clip_rect(self.keys()));
        }
        painter.rect_filled(self.whole.with_max_y(self.rect.top()), 0.0, self.palette.panel);
        let ruler = self.ruler();
        let painter = painter.with_clip_rect(self.ruler());
        let every = ((CLOSEST_LABELS / self.width_of(step)).ceil() as u32).next_power_of_two();
        for (count, x) in self.multiples(step * f64::from(every)) {
            painter.vline(x, ruler.center().y..=ruler.bottom(), Stroke::new(1.0, self.palette.muted));
            let text = label(count * i64::from(every));
            painter.text(
                pos2(x + 5.0, ruler.center().y),
                Align2::LEFT_CENTER,
                text,
                FontId::proportional(12.0),
                self.palette.muted,
            );
        }
    }
}
