//! Moving notes onto a grid.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Beats, Grid, Note};

/// A note that is squeezed shorter than this is left out: two ticks at FL Studio's usual resolution.
const SHORTEST: Beats = Beats(1.0 / 48.0);

/// In steps. Slides that would have to move further are too many for the grid.
const FURTHEST_SLIDE_MOVE: f64 = 1.5;

/// An amount from 0 (none) to 1 (all).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Share(f64);

impl Share {
    /// All of it.
    pub const ALL: Self = Self(1.0);

    /// Half of the way.
    pub const HALF: Self = Self(0.5);

    /// The number, 0 to 1.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Share {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        (0.0..=1.0).contains(&number).then_some(Self(number)).ok_or("use a number from 0 to 1, such as 0.5")
    }
}

impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (number, whole) = text.trim().strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
        (number.trim().parse().unwrap_or(f64::NAN) / whole).try_into()
    }
}

/// A grid, and how notes are drawn to it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Groove {
    /// The spacing of the lines.
    pub grid: Grid,
    /// How much of the way to its line a note moves.
    pub strength: Share,
    /// How late every second line is. At 1 it is a triplet's last note. A triplet grid has no swing.
    pub swing: Share,
}

impl Default for Groove {
    fn default() -> Self {
        Grid::OFF.into()
    }
}

impl From<Grid> for Groove {
    fn from(grid: Grid) -> Self {
        Self { grid, strength: Share::ALL, swing: Share::default() }
    }
}

impl Groove {
    fn lines(self) -> Option<GridLines> {
        // Full swing moves a line from half of its pair to two thirds, which is a third of a step.
        let delay = if self.grid.is_triplet() { 0.0 } else { self.swing.0 / 3.0 };
        self.grid.step().filter(|_| self.strength.0 > 0.0).map(|step| GridLines { step, delay })
    }

    /// `note`, drawn towards the span from `start` to `end`.
    fn moved_towards(self, note: &Note, start: Beats, end: Beats) -> Note {
        let towards = |from: Beats, to: Beats| to + (from - to) * (1.0 - self.strength.0);
        let start = towards(note.start, start);
        Note { start, length: towards(note.end(), end) - start, ..note.clone() }
    }
}

/// The lines of a grid, numbered from bar 1. The odd ones are late by `delay` steps.
#[derive(Clone, Copy)]
struct GridLines {
    step: Beats,
    delay: f64,
}

impl GridLines {
    fn position(self, line: f64) -> Beats {
        self.step * (line + self.delay * line.rem_euclid(2.0))
    }

    /// The fractional number of the line at `position`.
    fn number(self, position: Beats) -> f64 {
        let steps = position.0 / self.step.0;
        let in_pair = steps.rem_euclid(2.0);
        steps - self.delay * (in_pair / (1.0 + self.delay)).min((2.0 - in_pair) / (1.0 - self.delay))
    }

    /// Adding zero turns -0 into 0, which would otherwise be printed.
    fn nearest(self, position: Beats) -> f64 {
        self.number(position).round() + 0.0
    }
}

/// Snaps the start and the end of `note`, whose span on the grid is at least one step.
pub fn quantize_note(note: Note, groove: impl Into<Groove>) -> Note {
    let groove = groove.into();
    let Some(lines) = groove.lines() else { return note };
    let line = lines.nearest(note.start);
    groove.moved_towards(
        &note,
        lines.position(line),
        lines.position(lines.nearest(note.end()).max(line + 1.0)),
    )
}

/// Snaps one voice, given in order, without overlaps or zero lengths.
///
/// Each note is drawn to the line just before or just after it. Where the notes come faster than the
/// lines, the shorter ones are squeezed, and come back as `None` if nothing is left of them.
pub fn quantize_voice(notes: &[Note], groove: impl Into<Groove>) -> Vec<Option<Note>> {
    let groove = groove.into();
    let Some(lines) = groove.lines() else { return notes.iter().cloned().map(Some).collect() };
    let mut assigned = assign_lines(notes, lines).into_iter().peekable();
    let mut free_from = Beats(f64::NEG_INFINITY);
    let quantize = |(index, note): (usize, &Note)| {
        let own = assigned.next_if(|it| it.note == index);
        let next_line = assigned.peek().map_or(f64::INFINITY, |next| next.line);
        let Some(Assignment { line, .. }) = own else {
            free_from = lines.position(lines.nearest(note.start).min(next_line)).max(free_from);
            return Some(groove.moved_towards(note, free_from, free_from))
                .filter(|squeezed| squeezed.length >= SHORTEST);
        };
        free_from = lines.position(lines.nearest(note.end()).clamp(line + 1.0, next_line));
        Some(groove.moved_towards(note, lines.position(line), free_from))
    };
    notes.iter().enumerate().map(quantize).collect()
}

/// Snaps the slides over one `held` note, given in order, so that each has a step of its own within that note.
///
/// None without a grid, or if they come too quickly for it.
pub fn quantize_slides(slides: &[Note], held: &Note, groove: Groove) -> Option<Vec<Note>> {
    let lines = groove.lines()?;
    let first_line = lines.nearest(held.start);
    let mut free_from = first_line;
    let mut spans = Vec::from_iter(slides.iter().map(|slide| {
        let [start, end] = [slide.start, slide.end()].map(|position| lines.number(position));
        // One that is shorter than a step takes the step that has most of it.
        let start = start.min(start.midpoint(end) - 0.5).round().max(free_from);
        free_from = end.round().max(start + 1.0);
        [start, free_from]
    }));
    let mut free_until = lines.nearest(held.end());
    for [start, end] in spans.iter_mut().rev() {
        *end = end.min(free_until);
        *start = start.min(*end - 1.0);
        free_until = *start;
    }
    let snapped = |(slide, [start, end]): (&Note, [f64; 2])| {
        let is_near = start >= first_line && (start - lines.number(slide.start)).abs() <= FURTHEST_SLIDE_MOVE;
        let moved = groove.moved_towards(slide, lines.position(start + 0.0), lines.position(end));
        let start = moved.start.max(held.start);
        let length = moved.end().min(held.end()) - start;
        (is_near && length >= SHORTEST).then_some(Note { start, length, ..moved })
    };
    slides.iter().zip(spans).map(snapped).collect()
}

/// The grid line on which a note starts.
struct Assignment {
    note: usize,
    line: f64,
}

fn assign_lines(notes: &[Note], lines: GridLines) -> Vec<Assignment> {
    let exact = |note: usize| lines.number(notes[note].start);
    let mut assigned: Vec<Assignment> = Vec::with_capacity(notes.len());
    for note in 0..notes.len() {
        let line = lines.nearest(notes[note].start);
        let earlier_line =
            assigned.len().checked_sub(2).map_or(f64::NEG_INFINITY, |index| assigned[index].line);
        let Some(last) = assigned.last_mut().filter(|last| last.line >= line) else {
            assigned.push(Assignment { note, line });
            continue;
        };
        let taken = last.line;
        let forward = taken + 1.0 - exact(note);
        // Nothing is pushed out of bar 1 into a pickup.
        let can_go_back = earlier_line < taken - 1.0 && taken != 0.0;
        let back = if can_go_back { exact(last.note) - (taken - 1.0) } else { f64::INFINITY };
        if back < forward.min(1.0) {
            last.line -= 1.0;
            assigned.push(Assignment { note, line: taken });
        } else if forward <= 1.0 {
            assigned.push(Assignment { note, line: taken + 1.0 });
        } else if notes[note].length > notes[last.note].length {
            last.note = note;
        }
    }
    assigned
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NoteNumber;

    fn quantized(spans: &[(f64, f64)], grid: &str) -> Vec<Option<(f64, f64)>> {
        grooved(spans, grid.parse::<Grid>().unwrap().into())
    }

    fn groove(grid: &str, strength: &str, swing: &str) -> Groove {
        Groove {
            grid: grid.parse().unwrap(),
            strength: strength.parse().unwrap(),
            swing: swing.parse().unwrap(),
        }
    }

    fn grooved(spans: &[(f64, f64)], groove: Groove) -> Vec<Option<(f64, f64)>> {
        let note = |&(start, end): &(f64, f64)| {
            Note::new(Beats(start), Beats(end - start), NoteNumber::saturating(60), 0.8)
        };
        let notes: Vec<Note> = spans.iter().map(note).collect();
        let notes = quantize_voice(&notes, groove);
        notes.iter().map(|note| note.as_ref().map(|note| (note.start.0, note.end().0))).collect()
    }

    #[test]
    fn starts_and_ends_go_to_the_nearest_line() {
        assert_eq!(
            quantized(&[(-0.04, 0.46), (0.53, 0.58), (1.2, 1.9)], "1/16"),
            [Some((0.0, 0.5)), Some((0.5, 0.75)), Some((1.25, 2.0))]
        );
    }

    #[test]
    fn of_two_notes_at_one_line_the_nearer_to_a_free_line_moves() {
        assert_eq!(quantized(&[(0.6, 1.0), (1.05, 2.0)], "1/4"), [Some((0.0, 1.0)), Some((1.0, 2.0))]);
        assert_eq!(quantized(&[(0.95, 1.3), (1.4, 3.0)], "1/4"), [Some((1.0, 2.0)), Some((2.0, 3.0))]);
    }

    #[test]
    fn a_run_too_quick_for_the_grid_is_thinned_and_does_not_drift() {
        let run: Vec<(f64, f64)> =
            (0..64).map(|n| (f64::from(n) * 0.23, f64::from(n) * 0.23 + 0.2)).collect();
        let notes = quantized(&run, "1/4");
        for (sung, placed) in run.iter().zip(&notes) {
            assert!(placed.is_none_or(|placed| (placed.0 - sung.0).abs() <= 1.0 && placed.1 > placed.0));
        }
        let kept: Vec<_> = notes.into_iter().flatten().collect();
        assert!(kept.len() >= 15 && kept.is_sorted_by(|a, b| a.1 <= b.0), "{kept:?}");
    }

    #[test]
    fn strength_moves_a_note_part_of_the_way() {
        let sung = [(0.25, 0.75), (1.125, 2.25)];
        assert_eq!(grooved(&sung, groove("1/4", "50%", "0")), [Some((0.125, 0.875)), Some((1.0625, 2.125))]);
        assert_eq!(grooved(&sung, groove("1/4", "0", "1")), sung.map(Some));
        assert!(["50", "-0.1", "101%", "half", ""].iter().all(|wrong| wrong.parse::<Share>().is_err()));
    }

    #[test]
    fn swing_delays_every_second_line_for_a_straight_singer_and_a_swinging_one() {
        let starts = |sung: [f64; 4], groove| -> Vec<f64> {
            let notes = grooved(&sung.map(|start| (start, start + 0.15)), groove);
            notes.iter().map(|note| (note.unwrap().0 * 96.0).round()).collect()
        };
        for sung in [[-0.5, 0.0, 0.5, 1.0], [-0.3, 0.03, 0.78, 0.98]] {
            assert_eq!(starts(sung, groove("1/8", "1", "1")), [-32.0, 0.0, 64.0, 96.0]);
            assert_eq!(starts(sung, groove("1/8", "1", "0.75")), [-36.0, 0.0, 60.0, 96.0]);
        }
        assert_eq!(starts([0.0, 0.3, 0.7, 1.05], groove("1/8T", "1", "1")), [0.0, 32.0, 64.0, 96.0]);
    }

    #[test]
    fn slides_get_a_step_each_within_their_note_unless_they_are_too_many() {
        let note = |&(start, end): &(f64, f64)| {
            Note::new(Beats(start), Beats(end - start), NoteNumber::saturating(60), 0.8)
        };
        let snapped = |spans: &[(f64, f64)]| {
            let slides = Vec::from_iter(spans.iter().map(note));
            let slides = quantize_slides(&slides, &note(&(0.0, 2.0)), Grid::SIXTEENTH.into())?;
            Some(Vec::from_iter(slides.iter().map(|slide| (slide.start.0, slide.end().0))))
        };
        assert_eq!(snapped(&[(0.48, 1.05), (1.93, 2.0)]), Some(vec![(0.5, 1.0), (1.75, 2.0)]));
        assert_eq!(snapped(&[(0.55, 0.65), (0.65, 0.75)]), Some(vec![(0.5, 0.75), (0.75, 1.0)]));
        let vibrato = Vec::from_iter((0..12).map(f64::from).map(|n| (n / 6.0, (n + 1.0) / 6.0)));
        assert_eq!(snapped(&vibrato), None);
    }

    #[test]
    fn no_groove_makes_an_overlap_or_an_empty_note() {
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..2000 {
            let mut end = -2.0;
            let mut span = |_| {
                let start = end + (random.f64() - 0.6).max(0.0);
                end = start + 0.05 + random.f64().powi(3);
                (start, end)
            };
            let sung: Vec<_> = (0..20).map(&mut span).collect();
            let [strength, swing] = [(); 2].map(|()| (1.5 * random.f64()).min(1.0).to_string());
            let groove = groove(["1/2", "1/8", "1/16", "1/8T"][random.usize(..4)], &strength, &swing);
            let kept: Vec<_> = grooved(&sung, groove).into_iter().flatten().collect();
            assert!(kept.iter().all(|(start, end)| end - start >= SHORTEST.0), "{groove:?} {kept:?}");
            assert!(kept.is_sorted_by(|a, b| a.1 <= b.0 + 1e-9), "{groove:?} {kept:?}");
        }
    }
}
