//! Where a lane's notes fall on a surface, for the window or anything else that draws one.

use humroll_dsp::Pitch;
use humroll_score::{Beats, NoteNumber};

use crate::{Phrase, phrase::MOST_EMPTY_BARS};

/// Fewer rows than this would make notes look like slabs.
const FEWEST_ROWS: f32 = 18.0;
const KEYS: f32 = 128.0;
/// Three above the highest note, three below the lowest, and the half of each of their own rows.
const SPARE_ROWS: f32 = 7.0;
/// A3, about the middle of a hummed range.
const MIDDLE_WITHOUT_NOTES: Pitch = Pitch(57.0);
const SHORTEST_SPAN: Beats = Beats(1.0);
/// Of the width, kept clear at each side.
const MARGIN: f64 = 0.02;

/// The stretch of time and pitch that is in view. Positions are fractions of the surface: 0 is its left
/// or top edge, and 1 its right or bottom. Time is in `f64`, as deep zoom into a long take exhausts `f32`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    start: Beats,
    span: Beats,
    top: f32,
    rows: f32,
}

impl Viewport {
    /// Shows `start` to `end`, and at least the pitches `low` to `high`.
    pub fn new(start: Beats, end: Beats, low: Pitch, high: Pitch) -> Self {
        let rows = (high.0 - low.0 + SPARE_ROWS).clamp(FEWEST_ROWS, KEYS);
        let top = (low.0 + high.0 + rows) / 2.0;
        Self { start, span: (end - start).max(SHORTEST_SPAN), top, rows }.panned(0.0, 0.0)
    }

    /// Shows the notes of `phrase` in whole bars, from its start up to at most `longest`.
    pub fn fitting(phrase: &Phrase, longest: Beats) -> Self {
        let bar = phrase.meter.bar();
        let first = phrase.notes.first().map_or(Beats(0.0), |first| first.note.start);
        // A take that was sung to the middle of a song is shown from its own first bar.
        let first = if first < bar * MOST_EMPTY_BARS {
            first.min(Beats(0.0))
        } else {
            bar * (first.0 / bar.0).floor()
        };
        let shown =
            || phrase.notes.iter().map(|note| &note.note).take_while(|note| note.start - first < longest);
        let last = shown().map(|note| note.end()).fold(first.max(Beats(0.0)) + bar * 2.0, Beats::max);
        let end = bar * (last.0 / bar.0).ceil();
        let pitch = |note: Option<NoteNumber>| note.map_or(MIDDLE_WITHOUT_NOTES, Pitch::from);
        let low = shown().map(|note| note.midi).min();
        let high = shown().map(|note| note.midi).max();
        let margin = (end - first) * MARGIN;
        Self::new(first - margin, end + margin, pitch(low), pitch(high))
    }

    /// How much time is in view.
    pub fn span(&self) -> Beats {
        self.span
    }

    /// How many semitones are in view.
    pub fn rows(&self) -> f32 {
        self.rows
    }

    /// How far across `position` is.
    pub fn x_from_beats(&self, position: Beats) -> f32 {
        ((position - self.start).0 / self.span.0) as f32
    }

    /// The position at `x`.
    pub fn beats_from_x(&self, x: f32) -> Beats {
        self.start + self.span * f64::from(x)
    }

    /// How far down `pitch` is. A note's row is centred on its pitch.
    pub fn y_from_pitch(&self, pitch: Pitch) -> f32 {
        (self.top - pitch.0) / self.rows
    }

    /// The pitch at `y`.
    pub fn pitch_from_y(&self, y: f32) -> Pitch {
        Pitch(self.top - y * self.rows)
    }

    /// The view after its content is dragged by `dx` and `dy`. It never leaves MIDI's range.
    pub fn panned(self, dx: f32, dy: f32) -> Self {
        let top = (self.top + dy * self.rows).clamp(self.rows - 0.5, KEYS - 0.5);
        Self { start: self.beats_from_x(-dx), top, ..self }
    }

    /// The view magnified in time by `factor`, with whatever is at `x` staying there.
    pub fn zoomed(self, factor: f32, x: f32) -> Self {
        let span = (self.span / f64::from(factor)).max(SHORTEST_SPAN).min(Beats::FURTHEST);
        Self { start: self.beats_from_x(x) - span * f64::from(x), span, ..self }
    }

    /// The view magnified in pitch by `factor`, with whatever is at `y` staying there.
    pub fn zoomed_in_pitch(self, factor: f32, y: f32) -> Self {
        let rows = (self.rows / factor).clamp(FEWEST_ROWS / 2.0, KEYS);
        Self { top: self.pitch_from_y(y).0 + rows * y, rows, ..self }.panned(0.0, 0.0)
    }

    /// The view moved so that `position` is near its left edge, unless it is in view already.
    pub fn showing_time(self, position: Beats) -> Self {
        let x = self.x_from_beats(position);
        let margin = MARGIN as f32;
        if (0.0..1.0 - margin).contains(&x) { self } else { self.panned(margin - x, 0.0) }
    }

    /// The view moved no further than it takes to show the row of `pitch`, and one beyond.
    pub fn showing_pitch(self, pitch: Pitch) -> Self {
        let y = self.y_from_pitch(pitch);
        let margin = 1.5 / self.rows;
        self.panned(0.0, y.clamp(margin, 1.0 - margin) - y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_point_under_the_mouse() {
        let view = Viewport::new(Beats(0.0), Beats(16.0), Pitch(50.0), Pitch(62.0)).zoomed(4.0, 0.25);
        assert_eq!((view.beats_from_x(0.25), view.span()), (Beats(4.0), Beats(4.0)));
        assert_eq!(view.y_from_pitch(Pitch(56.0)), 0.5);
    }

    #[test]
    fn panning_stops_at_the_ends_of_the_keyboard() {
        let view = Viewport::new(Beats(0.0), Beats(16.0), Pitch(50.0), Pitch(62.0));
        assert_eq!(view.panned(0.0, 100.0).pitch_from_y(0.0), Pitch(127.5));
        assert_eq!(view.panned(0.0, -100.0).pitch_from_y(1.0), Pitch(-0.5));
    }
}
