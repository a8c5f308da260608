//! What is on the screen. Widgets are found by their accessibility labels, and what the roll paints by its colour.

use std::cell::LazyCell;

use serde::Deserialize;

/// Of the screen, in pixels.
pub(crate) const WIDTH: usize = 1400;
pub(crate) const HEIGHT: usize = 720;

const PROPOSAL_COLOUR: [u8; 3] = [0xb9, 0x9c, 0xff];
/// In pixels. Letters and the velocities' stems are smaller.
const SMALLEST_NOTE: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub(crate) struct Area {
    pub(crate) left: usize,
    top: usize,
    right: usize,
    bottom: usize,
}

impl Area {
    pub(crate) fn centre(self) -> (usize, usize) {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    fn contains(self, x: usize, y: usize) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    pub(crate) fn points(self) -> impl Iterator<Item = (usize, usize)> {
        (self.left..self.right).flat_map(move |x| (self.top..self.bottom).map(move |y| (x, y)))
    }
}

/// As the window describes it in the file that `HUMROLL_WIDGET_DUMP` names.
#[derive(Deserialize)]
pub(crate) struct Widget {
    label: String,
    enabled: bool,
    edges: Area,
}

pub(crate) struct Screen<'a> {
    pub(super) widgets: Vec<Widget>,
    /// Taken only if a colour is asked for, as it costs a busy computer time that the sound needs.
    pub(super) screenshot: LazyCell<Screenshot, Box<dyn FnOnce() -> Screenshot + 'a>>,
}

impl Screen<'_> {
    /// The enabled widget with this label, in which a final `*` stands for any ending.
    pub(crate) fn widget(&self, label: &str) -> Option<Area> {
        let matches = |it: &str| label.strip_suffix('*').map_or(it == label, |start| it.starts_with(start));
        self.widgets.iter().find(|it| it.enabled && matches(&it.label)).map(|it| it.edges)
    }

    pub(crate) fn screenshot(&self) -> &Screenshot {
        &self.screenshot
    }

    /// Whether FL is there, and a send would need nothing of the producer.
    pub(crate) fn shows_link(&self) -> bool {
        self.widgets
            .iter()
            .any(|it| it.label.starts_with("FL Studio: ") && !it.label.ends_with("run the script"))
    }

    /// Without the velocities.
    pub(crate) fn roll(&self) -> Option<Area> {
        let roll = self.widget("Piano roll")?;
        Some(Area { bottom: self.widget("Velocities").map_or(roll.bottom, |strip| strip.top), ..roll })
    }

    /// From left to right.
    pub(crate) fn notes(&self) -> Vec<Area> {
        self.roll().map(|roll| self.screenshot.notes(roll)).unwrap_or_default()
    }

    pub(crate) fn shows_proposal(&self) -> bool {
        self.roll()
            .is_some_and(|roll| roll.points().any(|(x, y)| self.screenshot.pixel(x, y) == PROPOSAL_COLOUR))
    }

    pub(crate) fn shows_confirmation(&self) -> bool {
        self.widget("Confirmation").is_some()
    }

    pub(crate) fn shows_failure(&self) -> bool {
        self.widget("Error").is_some()
    }
}

/// Rows of RGB pixels.
pub(crate) struct Screenshot(pub(crate) Vec<u8>);

impl Screenshot {
    /// Those of the first lane, which is amber.
    pub(crate) fn notes(&self, roll: Area) -> Vec<Area> {
        self.patches(roll, SMALLEST_NOTE, |[red, _, blue]| red > 110 && blue < red - 50)
    }

    pub(crate) fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        self.0.as_chunks().0[y * WIDTH + x]
    }

    /// The bounds of connected pixels that are `wanted`, if they are at least `side` wide and high.
    fn patches(&self, within: Area, side: usize, wanted: impl Fn([u8; 3]) -> bool) -> Vec<Area> {
        let mut seen = vec![false; WIDTH * HEIGHT];
        let mut patches = Vec::new();
        for (left, top) in within.points() {
            let mut patch = Area { left, top, right: left, bottom: top };
            let mut frontier = vec![(left, top)];
            while let Some((x, y)) = frontier.pop() {
                if within.contains(x, y) && !seen[y * WIDTH + x] && wanted(self.pixel(x, y)) {
                    seen[y * WIDTH + x] = true;
                    patch.top = patch.top.min(y);
                    patch.bottom = patch.bottom.max(y);
                    patch.right = patch.right.max(x);
                    frontier.extend([(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))]);
                }
            }
            if patch.right - patch.left >= side && patch.bottom - patch.top >= side {
                patches.push(patch);
            }
        }
        patches
    }
}
