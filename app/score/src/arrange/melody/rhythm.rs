//! The rhythm of one bar of a melody, in steps: `x` starts a note, `-` holds it and `.` is a rest.

use std::ops::Range;

use crate::Random;

const NOTE: u8 = b'x';
const HOLD: u8 = b'-';
const REST: u8 = b'.';

/// A bar is made of cells. One that is wanted more often is listed more often.
const FIRST_CELLS: [&[u8; 4]; 11] =
    [b"x-xx", b"x-xx", b"xxx-", b"xxx-", b"x--x", b"xx-x", b"xx-x", b".xxx", b"x-x-", b"xxxx", b"..xx"];
const LATER_CELLS: [&[u8; 4]; 11] =
    [b"x-x-", b"x-x-", b"x-xx", b"x-xx", b"xxx-", b"x---", b"-xx-", b"-xx-", b"--xx", b"-xxx", b"xx--"];
/// Fewer notes make no motif that the ear knows again.
const FEWEST_NOTES: usize = 3;
/// Draws of a bar, of which the first that is neither bare nor crowded is taken.
const DRAWS: usize = 32;

/// A mark for each step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Rhythm(Vec<u8>);

/// The lengths of a bar's cells, which are at most four steps each.
pub(super) struct Cells(Vec<usize>);

impl Cells {
    pub(super) fn new(steps_in_bar: usize, steps_in_beat: usize) -> Self {
        let sizes: &[usize] = match steps_in_beat {
            3 => &[3],
            6 => &[4, 2],
            _ => &[4],
        };
        let cell = |left: &mut usize, &size: &usize| {
            let size = size.min(*left);
            *left -= size;
            (size > 0).then_some(size)
        };
        Self(sizes.iter().cycle().scan(steps_in_bar, cell).collect())
    }

    /// A bar that begins as `opening` does.
    fn draw(&self, opening: &[u8], random: &mut Random) -> Rhythm {
        let mut marks = Vec::new();
        for (index, &size) in self.0.iter().enumerate() {
            marks.extend(&random.pick(if index == 0 { &FIRST_CELLS } else { &LATER_CELLS })[..size]);
        }
        marks[..opening.len()].copy_from_slice(opening);
        Rhythm(marks)
    }

    fn draw_fitting(&self, opening: &[u8], other_than: Option<&Rhythm>, random: &mut Random) -> Rhythm {
        let steps: usize = self.0.iter().sum();
        let fewest = (steps / 2).max(FEWEST_NOTES).min(steps - steps / 3);
        let counts = fewest..=(steps - steps / 4).max(steps.min(4));
        let fits = |it: &Rhythm| counts.contains(&it.notes().len()) && Some(it) != other_than;
        let found = (0..DRAWS).map(|_| self.draw(opening, random)).find(fits);
        found.or(other_than.cloned()).unwrap_or_else(|| Rhythm::even(steps))
    }

    pub(super) fn motif(&self, random: &mut Random) -> Rhythm {
        self.draw_fitting(&[], None, random)
    }

    /// `motif` with another second half, if there is one.
    pub(super) fn variant(&self, motif: &Rhythm, random: &mut Random) -> Rhythm {
        self.draw_fitting(&motif.0[..motif.0.len().div_ceil(2)], Some(motif), random)
    }

    /// The first step of the cell that holds the middle of the bar, or the middle of a bar that is one cell.
    pub(super) fn middle(&self) -> usize {
        let half = self.0.iter().sum::<usize>() / 2;
        let starts = self.0.iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size)));
        starts.filter(|&start| start > 0).min_by_key(|start| start.abs_diff(half)).unwrap_or(half)
    }
}

impl Rhythm {
    /// A note on every step.
    pub(super) fn even(steps: usize) -> Self {
        Self(vec![NOTE; steps])
    }

    /// Its first `steps`, with a last note that is held from `landing`, and then a rest of `breath` steps.
    pub(super) fn closing(&self, steps: usize, landing: usize, breath: usize) -> Self {
        let landing = landing.min(steps - breath - 1);
        let mut marks = self.0[..landing].to_vec();
        marks.push(NOTE);
        marks.resize(steps - breath, HOLD);
        marks.resize(steps, REST);
        Self(marks)
    }

    /// The steps of each note.
    pub(super) fn notes(&self) -> Vec<Range<usize>> {
        let held = |start: usize| {
            start..start + 1 + self.0[start + 1..].iter().take_while(|&&it| it == HOLD).count()
        };
        (0..self.0.len()).filter(|&step| self.0[step] == NOTE).map(held).collect()
    }
}
