//! Finding things on the screen as a user does: by their colour and shape.

pub(crate) const WIDTH: usize = 1400;
pub(crate) const HEIGHT: usize = 720;

const ACCENT: [u8; 3] = [0xff, 0xb0, 0x3b];
const ALERT: [u8; 3] = [0xf4, 0x53, 0x5c];
const CURVE: [u8; 3] = [0x86, 0xcf, 0xff];
const PROPOSED: [u8; 3] = [0xb9, 0x9c, 0xff];
const GOOD: [u8; 3] = [0x56, 0xd3, 0x94];

const ROLL: Area = Area { left: 333, top: 156, right: 1180, bottom: 588 };
const SIDE: Area = Area { left: 0, top: 44, right: 130, bottom: 165 };
const TOP_BAR: Area = Area { left: 0, top: 0, right: 1180, bottom: 40 };
const BOTTOM_BAR: Area = Area { left: 0, top: 671, right: 1180, bottom: 720 };

#[derive(Clone, Copy, Debug, PartialEq)]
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

    fn points(self) -> impl Iterator<Item = (usize, usize)> {
        (self.left..self.right).flat_map(move |x| (self.top..self.bottom).map(move |y| (x, y)))
    }
}

/// Rows of RGB pixels.
pub(crate) struct Screenshot(pub(crate) Vec<u8>);

impl Screenshot {
    pub(crate) const BASS_PRESET: (usize, usize) = (108, 221);
    pub(crate) const CHANNEL_LIST: (usize, usize) = (736, 695);

    pub(crate) fn hum_button(&self) -> Option<Area> {
        self.patches(SIDE, 60, |pixel| pixel == ACCENT).pop()
    }

    pub(crate) fn stop_button(&self) -> Option<Area> {
        self.patches(SIDE, 60, |pixel| pixel == ALERT).pop()
    }

    /// It has its full colour only while there is something to send.
    pub(crate) fn send_button(&self) -> Option<Area> {
        self.patches(BOTTOM_BAR, 25, |pixel| pixel == ACCENT).pop()
    }

    pub(crate) fn shows_link(&self) -> bool {
        TOP_BAR.points().any(|(x, y)| self.pixel(x, y) == GOOD)
    }

    /// It follows a dot of its own colour, while agents are let in.
    pub(crate) fn agents_button(&self) -> Option<(usize, usize)> {
        let (x, y) = self.patches(TOP_BAR, 4, |pixel| pixel == CURVE).pop()?.centre();
        Some((x + 40, y))
    }

    /// The sheet is centred, dims all else, and has its switch in the third row.
    pub(crate) fn agents_switch(&self) -> Option<(usize, usize)> {
        self.hum_button().is_none().then_some((320, 254))
    }

    pub(crate) fn calibrate_button(&self) -> Option<(usize, usize)> {
        self.hum_button().is_none().then_some((632, 352))
    }

    pub(crate) fn shows_confirmation(&self) -> bool {
        !self
            .patches(ROLL, 25, |[red, green, blue]| green > 100 && red < green / 2 && blue < green)
            .is_empty()
    }

    pub(crate) fn shows_proposal(&self) -> bool {
        ROLL.points().any(|(x, y)| self.pixel(x, y) == PROPOSED)
    }

    /// Whether a card over the roll reports trouble.
    pub(crate) fn shows_failure(&self) -> bool {
        !self.patches(ROLL, 25, |[red, green, _]| red > 100 && green < red / 2).is_empty()
    }

    pub(crate) fn shows_microphone_trouble(&self) -> bool {
        let under_button = Area { top: 190, bottom: 260, ..SIDE };
        let is_red = |[red, green, _]: [u8; 3]| red > 150 && green < red / 2;
        under_button.points().filter(|&(x, y)| is_red(self.pixel(x, y))).count() > 100
    }

    /// From left to right.
    pub(crate) fn notes(&self) -> Vec<Area> {
        let mut patches = self.patches(ROLL, 10, |[red, _, blue]| red > 110 && blue < red - 50);
        // Anything wider is the edge of a card.
        patches.retain(|patch| patch.right - patch.left < 500);
        patches
    }

    fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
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
                    (patch.top, patch.bottom) = (patch.top.min(y), patch.bottom.max(y));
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
