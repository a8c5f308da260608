//! A viewport laid on a rectangle of the screen.

use eframe::egui::{Color32, Mesh, Pos2, Rangef, Rect, Ui, lerp, vec2};
use humroll_dsp::Pitch;
use humroll_score::{Beats, Note, NoteNumber};
use humroll_sketch::Viewport;

use super::{rows::Rows, snap::SnapGrid};
use crate::theme::Palette;

const KEYS_WIDTH: f32 = 58.0;
const TALLEST_DRUM_ROW: f32 = 52.0;
/// Drum rows leave at least this much for the waveform under them.
const LOWEST_WAVEFORM: f32 = 36.0;
const RULER_HEIGHT: f32 = 22.0;
/// A step grid has its waveform under its rows, so its strip holds only the take's ends.
const THIN_TAKE_STRIP: f32 = 12.0;
/// The strips of the waveform and of the velocities are each this share of the height, within limits.
const STRIP_SHARE: f32 = 0.085;
const STRIP_HEIGHTS: Rangef = Rangef { min: 26.0, max: 48.0 };

/// Past this many in view, notes are too small to shape or label, for the eye or for a screen reader.
pub(super) const MOST_DETAILED: usize = 400;

/// The room at the left of a step grid.
pub(crate) struct Headers {
    /// Beside each row, from the top down.
    pub(crate) rows: Vec<(NoteNumber, Rect)>,
    /// Beside the waveform.
    pub(crate) below: Rect,
}

#[derive(Clone)]
pub(super) struct Surface {
    /// With the keys, the ruler and the strips.
    pub(super) whole: Rect,
    /// Where the notes go.
    pub(super) rect: Rect,
    pub(super) viewport: Viewport,
    pub(super) palette: &'static Palette,
    pub(super) rows: Rows,
    /// The cells of a step grid.
    pub(super) steps: SnapGrid,
    /// Where the last row ends. A step grid has its waveform from there down.
    rows_bottom: f32,
}

impl Surface {
    /// With `has_strips` there is one for the take above the notes, and one for velocities below.
    pub(super) fn new(ui: &Ui, viewport: Viewport, rows: Rows, has_strips: bool) -> Self {
        let whole = ui.max_rect();
        let strips = f32::from(has_strips);
        let strip = STRIP_HEIGHTS.clamp(STRIP_SHARE * whole.height()).round();
        let take_strip = if rows.are_drums() { THIN_TAKE_STRIP } else { strip };
        let above = vec2(KEYS_WIDTH, RULER_HEIGHT + strips * take_strip);
        let rect = Rect::from_min_max(whole.min + above, whole.max - vec2(0.0, strips * (strip + 6.0)));
        let rows_height = match &rows {
            Rows::Keys => rect.height(),
            Rows::Drums(notes) => {
                (TALLEST_DRUM_ROW * notes.len() as f32).min(rect.height() - strips * LOWEST_WAVEFORM).max(1.0)
            }
        };
        let rows_bottom = rect.top() + rows_height;
        Self {
            whole,
            rect,
            viewport,
            palette: Palette::of(ui),
            rows,
            steps: SnapGrid::default(),
            rows_bottom,
        }
    }

    /// The part of a step grid that is under its rows.
    pub(super) fn waveform_band(&self) -> Rect {
        self.rect.with_min_y(self.rows_bottom)
    }

    pub(super) fn is_on_rows(&self, position: Pos2) -> bool {
        self.rect.with_max_y(self.rows_bottom).contains(position)
    }

    pub(super) fn headers(&self) -> Option<Headers> {
        let Rows::Drums(notes) = &self.rows else { return None };
        let beside =
            |note: &NoteNumber| (*note, Rect::from_x_y_ranges(self.keys().x_range(), self.row(*note)));
        Some(Headers {
            rows: notes.iter().map(beside).collect(),
            below: self.keys().with_min_y(self.rows_bottom),
        })
    }

    fn drum_row_height(&self) -> f32 {
        (self.rows_bottom - self.rect.top()) / (self.rows.top() + 1) as f32
    }

    pub(super) fn keys(&self) -> Rect {
        Rect::from_x_y_ranges(self.whole.left()..=self.rect.left(), self.rect.y_range())
    }

    pub(super) fn ruler(&self) -> Rect {
        Rect::from_x_y_ranges(self.rect.x_range(), self.whole.top()..=self.whole.top() + RULER_HEIGHT)
    }

    pub(super) fn take_strip(&self) -> Rect {
        Rect::from_x_y_ranges(self.rect.x_range(), self.ruler().bottom()..=self.rect.top())
    }

    pub(super) fn velocity_strip(&self) -> Rect {
        Rect::from_x_y_ranges(self.rect.x_range(), self.rect.bottom()..=self.whole.bottom())
    }

    /// From a velocity of 0 up to one of 1.
    pub(super) fn velocity_scale(&self) -> std::ops::RangeInclusive<f32> {
        self.whole.bottom() - 2.0..=self.rect.bottom() + 8.0
    }

    pub(super) fn x_from_beats(&self, position: Beats) -> f32 {
        lerp(self.rect.x_range(), self.viewport.x_from_beats(position))
    }

    pub(super) fn beats_from_x(&self, x: f32) -> Beats {
        self.viewport.beats_from_x((x - self.rect.left()) / self.rect.width())
    }

    pub(super) fn y_from_pitch(&self, pitch: Pitch) -> f32 {
        lerp(self.rect.y_range(), self.viewport.y_from_pitch(pitch))
    }

    pub(super) fn note_from_y(&self, y: f32) -> NoteNumber {
        if self.rows.are_drums() {
            return self.rows.note_at(((self.rows_bottom - y) / self.drum_row_height()).floor() as i32);
        }
        NoteNumber::nearest(self.viewport.pitch_from_y((y - self.rect.top()) / self.rect.height()))
    }

    pub(super) fn width_of(&self, length: Beats) -> f32 {
        self.rect.width() * (length.0 / self.viewport.span().0) as f32
    }

    pub(super) fn row(&self, note: NoteNumber) -> Rangef {
        if self.rows.are_drums() {
            let bottom = self.rows_bottom - self.drum_row_height() * self.rows.index_of(note) as f32;
            return Rangef::new(bottom - self.drum_row_height(), bottom);
        }
        Rangef::point(self.y_from_pitch(note.into())).expand(self.rect.height() / self.viewport.rows() / 2.0)
    }

    pub(super) fn notes_in_view(&self) -> impl Iterator<Item = NoteNumber> {
        let [low, high] =
            [self.rect.bottom(), self.rect.top()].map(|y| self.rows.index_of(self.note_from_y(y)));
        (low..=high).map(|index| self.rows.note_at(index))
    }

    /// However short the note, it can be seen and hit. A drum's length means nothing, so its hit fills a step.
    pub(super) fn rect_of(&self, note: &Note) -> Rect {
        let left = self.x_from_beats(note.start);
        let step = self.steps.cell_around(note.start);
        let length = if self.rows.are_drums() { step.end - step.start } else { note.length };
        Rect::from_x_y_ranges(left..=left + self.width_of(length).max(4.0), self.row(note.midi))
    }

    pub(super) fn place_of(&self, position: Pos2) -> (Beats, NoteNumber) {
        (self.beats_from_x(position.x), self.note_from_y(position.y))
    }
}

/// Plain rectangles, which cost a small part of what shaped ones do.
pub(super) fn blocks(blocks: impl Iterator<Item = (Rect, Color32)>, within: Rect) -> Mesh {
    let mut mesh = Mesh::default();
    let count = blocks.size_hint().0;
    mesh.reserve_vertices(4 * count);
    mesh.reserve_triangles(2 * count);
    blocks
        .filter(|(rect, _)| rect.intersects(within))
        .for_each(|(rect, colour)| mesh.add_colored_rect(rect, colour));
    mesh
}
