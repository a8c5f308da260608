//! Moving notes onto a grid.

use crate::{Beats, Grid, Note};

/// Snaps the start and the end of `note`, which stays at least one step long.
pub fn quantize_note(note: Note, grid: Grid) -> Note {
    let Some(step) = grid.step() else { return note };
    let start = grid.snap(note.start);
    Note { start, length: (grid.snap(note.end()) - start).max(step), ..note }
}

/// Snaps one voice, given in order, without overlaps or zero lengths.
///
/// Each note starts on the line just before or just after it. Where the notes come faster than the
/// lines, the shorter ones give way and come back as `None`.
pub fn quantize_voice(notes: &[Note], grid: Grid) -> Vec<Option<Note>> {
    let Some(step) = grid.step() else { return notes.iter().copied().map(Some).collect() };
    let seats = seat(notes, step);
    let mut quantized = vec![None; notes.len()];
    for (place, seat) in seats.iter().enumerate() {
        let note = notes[seat.note];
        let next_line = seats.get(place + 1).map_or(f64::INFINITY, |next| next.line);
        let end_line = (note.end().0 / step.0).round().clamp(seat.line + 1.0, next_line);
        quantized[seat.note] =
            Some(Note { start: step * seat.line, length: step * (end_line - seat.line), ..note });
    }
    quantized
}

/// The grid line on which a note starts.
struct Seat {
    note: usize,
    line: f64,
}

fn seat(notes: &[Note], step: Beats) -> Vec<Seat> {
    let exact = |note: usize| notes[note].start.0 / step.0;
    let mut seats: Vec<Seat> = Vec::with_capacity(notes.len());
    for note in 0..notes.len() {
        // Adding zero turns -0 into 0, which would otherwise be printed.
        let line = exact(note).round() + 0.0;
        let earlier_line = seats.len().checked_sub(2).map_or(f64::NEG_INFINITY, |place| seats[place].line);
        let Some(last) = seats.last_mut().filter(|last| last.line >= line) else {
            seats.push(Seat { note, line });
            continue;
        };
        let taken = last.line;
        let forward = taken + 1.0 - exact(note);
        // Nothing is pushed out of bar 1 into a pickup.
        let can_go_back = earlier_line < taken - 1.0 && taken != 0.0;
        let back = if can_go_back { exact(last.note) - (taken - 1.0) } else { f64::INFINITY };
        if back < forward.min(1.0) {
            last.line -= 1.0;
            seats.push(Seat { note, line: taken });
        } else if forward <= 1.0 {
            seats.push(Seat { note, line: taken + 1.0 });
        } else if notes[note].length > notes[last.note].length {
            last.note = note;
        }
    }
    seats
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NoteNumber;

    fn quantized(spans: &[(f64, f64)], grid: &str) -> Vec<Option<(f64, f64)>> {
        let note = |&(start, end): &(f64, f64)| Note {
            start: Beats(start),
            length: Beats(end - start),
            midi: NoteNumber::saturating(60),
            velocity: 0.8,
        };
        let notes: Vec<Note> = spans.iter().map(note).collect();
        let notes = quantize_voice(&notes, grid.parse().unwrap());
        notes.iter().map(|note| note.map(|note| (note.start.0, note.end().0))).collect()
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
}
