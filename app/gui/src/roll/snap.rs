//! What a dragged note snaps to, in FL Studio's terms.

use std::ops::Range;

use humroll_score::{Beats, Grid};
use humroll_sketch::Lane;

use super::surface::Surface;

const STEP: Beats = Beats(0.25);
/// `Line` snaps to the finest lines that are this many points apart.
const LEAST_LINE_GAP: f32 = 14.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Snap {
    /// The lane's own grid.
    #[default]
    Main,
    Line,
    /// As `Line`, but to the start of the cell rather than the nearest line.
    Cell,
    None,
    /// One part in so many of a sixteenth note.
    Step(u8),
    Beat(u8),
    Bar,
}

impl Snap {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let parts = [6, 4, 3, 2, 1];
        let ways = [Self::Main, Self::Line, Self::Cell, Self::None];
        ways.into_iter().chain(parts.map(Self::Step)).chain(parts.map(Self::Beat)).chain([Self::Bar])
    }

    pub(crate) fn name(self) -> String {
        match self {
            Self::Main => "Main grid".to_owned(),
            Self::Step(1) => "Step".to_owned(),
            Self::Beat(1) => "Beat".to_owned(),
            Self::Step(parts) => format!("1/{parts} step"),
            Self::Beat(parts) => format!("1/{parts} beat"),
            Self::Line | Self::Cell | Self::None | Self::Bar => format!("{self:?}"),
        }
    }

    pub(super) fn grid(self, lane: &Lane, surface: &Surface) -> SnapGrid {
        let bar = lane.phrase.meter.bar();
        let step = match self {
            Self::Main if surface.rows.are_drums() => return surface.steps,
            Self::Main => lane.settings.grid.and_then(Grid::step),
            Self::Line | Self::Cell => {
                // From 64th notes to quarter notes.
                let mut finest_first = (-2..3).map(|power| STEP * 2_f64.powi(power));
                finest_first.find(|&step| surface.width_of(step) >= LEAST_LINE_GAP).or(Some(bar))
            }
            Self::None => None,
            Self::Step(parts) => Some(STEP / f64::from(parts)),
            Self::Beat(parts) => Some(Beats(1.0) / f64::from(parts)),
            Self::Bar => Some(bar),
        };
        SnapGrid { step, to_cell: self == Self::Cell, delay: Beats(0.0) }
    }

    /// The cells of a drum lane: sixteenths, unless its own grid has lines that those lack.
    pub(super) fn steps(lane: &Lane) -> SnapGrid {
        let grid = lane.settings.grid.unwrap_or_default();
        let swing = lane.settings.swing.filter(|_| !grid.is_triplet()).unwrap_or_default().get();
        match grid.step().filter(|&step| step < STEP || grid.is_triplet() || swing > 0.0) {
            // Full swing moves a line from half of its pair to two thirds, which is a third of a step.
            Some(step) => SnapGrid { step: Some(step), to_cell: false, delay: step * (swing / 3.0) },
            None => SnapGrid::straight(STEP),
        }
    }
}

/// A snap as it is at the present zoom. The default is none.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SnapGrid {
    pub(super) step: Option<Beats>,
    to_cell: bool,
    /// How late every second line is.
    delay: Beats,
}

impl SnapGrid {
    pub(super) fn straight(step: Beats) -> Self {
        Self { step: Some(step), ..Self::default() }
    }

    pub(super) fn snap(self, position: Beats) -> Beats {
        if self.to_cell {
            return self.cell(position);
        }
        let Range { start, end } = self.cell_around(position);
        if position - start < end - position { start } else { end }
    }

    pub(super) fn cell(self, position: Beats) -> Beats {
        self.cell_around(position).start
    }

    /// The cell that `position` is in, even if rounding has put it just before that.
    pub(super) fn cell_around(self, position: Beats) -> Range<Beats> {
        let Some(step) = self.step else { return position..position };
        let line = |index: f64| step * index + self.delay * index.rem_euclid(2.0);
        let position = position + step * 1e-6;
        let index = (position.0 / step.0).floor();
        let index = if position < line(index) { index - 1.0 } else { index };
        line(index)..line(index + 1.0)
    }

    /// For keys, which need some step even without a snap.
    pub(super) fn or_sixteenths(self) -> Self {
        Self { step: Some(self.key_step()), to_cell: false, ..self }
    }

    pub(super) fn key_step(self) -> Beats {
        self.step.unwrap_or(STEP)
    }
}
