//! The roll's axis of time, for the strips that line up with it.

use eframe::egui::{Rangef, lerp};
use humroll_score::Beats;
use humroll_sketch::Viewport;

use super::surface::Surface;

#[derive(Clone, Copy)]
pub(crate) struct Timeline {
    x_range: Rangef,
    viewport: Viewport,
}

impl Timeline {
    pub(super) fn of(surface: &Surface) -> Self {
        Self { x_range: surface.rect.x_range(), viewport: surface.viewport }
    }

    /// From the left of the notes to their right, on screen.
    pub(crate) fn x_range(self) -> Rangef {
        self.x_range
    }

    pub(crate) fn x_from_beats(self, position: Beats) -> f32 {
        lerp(self.x_range, self.viewport.x_from_beats(position))
    }

    pub(crate) fn beats_from_x(self, x: f32) -> Beats {
        self.viewport.beats_from_x((x - self.x_range.min) / self.x_range.span())
    }
}
