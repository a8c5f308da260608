//! A viewport laid on a rectangle of the screen.

use eframe::egui::{Pos2, Rangef, Rect, lerp, vec2};
use humroll_dsp::Pitch;
use humroll_score::{Beats, Note, NoteNumber};
use humroll_sketch::Viewport;

const KEYS_WIDTH: f32 = 48.0;
const RULER_HEIGHT: f32 = 26.0;

#[derive(Clone, Copy)]
pub(super) struct Surface {
    /// With the keys and the ruler.
    pub(super) whole: Rect,
    /// Where the notes go.
    pub(super) rect: Rect,
    pub(super) viewport: Viewport,
}

impl Surface {
    pub(super) fn new(whole: Rect, viewport: Viewport) -> Self {
        Self {
            whole,
            rect: Rect::from_min_max(whole.min + vec2(KEYS_WIDTH, RULER_HEIGHT), whole.max),
            viewport,
        }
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
        NoteNumber::nearest(self.viewport.pitch_from_y((y - self.rect.top()) / self.rect.height()))
    }

    pub(super) fn width_of(&self, length: Beats) -> f32 {
        self.rect.width() * (length.0 / self.viewport.span().0) as f32
    }

    pub(super) fn row(&self, note: NoteNumber) -> Rangef {
        Rangef::point(self.y_from_pitch(note.into())).expand(self.rect.height() / self.viewport.rows() / 2.0)
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = NoteNumber> + use<> {
        let [low, high] = [self.rect.bottom(), self.rect.top()].map(|y| self.note_from_y(y).get());
        (low..=high).map(|number| NoteNumber::saturating(number.into()))
    }

    /// However short the note, it can be seen and hit.
    pub(super) fn rect_of(&self, note: &Note) -> Rect {
        let left = self.x_from_beats(note.start);
        Rect::from_x_y_ranges(left..=left + self.width_of(note.length).max(4.0), self.row(note.midi))
    }

    pub(super) fn place_of(&self, position: Pos2) -> (Beats, NoteNumber) {
        (self.beats_from_x(position.x), self.note_from_y(position.y))
    }
}
