//! The small errors of a player.

use super::{GenerateError, checks};
use crate::{Beats, Note, Random};

/// Any softer, and MIDI would end the note instead of playing it.
const SOFTEST: f64 = 1.0 / 127.0;

/// `notes`, in the same order, each moved by up to `timing` and made up to `velocity` louder or softer.
///
/// Offsets are drawn from the room that a note has, so none crosses beat 0, falls silent or passes 1.
pub fn humanized(
    notes: &[Note],
    timing: Beats,
    velocity: f32,
    seed: u64,
) -> Result<Vec<Note>, GenerateError> {
    let timing = checks::within("the timing jitter in beats", timing.0, 0.0..=Beats::FURTHEST.0)?;
    let spread = f64::from(checks::within("the velocity jitter", velocity, 0.0..=1.0)?);
    checks::note_count(notes.len() as f64)?;
    let mut random = Random::new(seed);
    let mut near = |value: f64, reach: f64, lowest: f64, highest: f64| {
        random.between((value - reach).max(lowest.min(value)), (value + reach).min(highest.max(value)))
    };
    let humanize = |note: &Note| Note {
        start: Beats(near(note.start.0, timing, 0.0, Beats::FURTHEST.0)),
        velocity: near(note.velocity.into(), spread, SOFTEST, 1.0) as f32,
        ..note.clone()
    };
    Ok(notes.iter().map(humanize).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::testing::midi;

    fn note(start: f64, velocity: f32) -> Note {
        Note::new(Beats(start), Beats(1.0), midi(60), velocity)
    }

    #[test]
    fn offsets_go_both_ways_within_their_reach() {
        let moved = humanized(&vec![note(2.0, 0.5); 500], Beats(0.1), 0.2, 9).unwrap();
        assert!(
            moved
                .iter()
                .all(|note| (note.start.0 - 2.0).abs() <= 0.1 && (0.3..=0.7).contains(&note.velocity))
        );
        let early = moved.iter().filter(|note| note.start.0 < 2.0).count();
        assert!((200..300).contains(&early));
        assert_eq!(moved[0], note(2.036472546995799, 0.60027796), "a seed keeps its offsets");
    }

    #[test]
    fn notes_at_an_edge_move_inward() {
        let moved = humanized(&vec![note(0.0, 1.0); 100], Beats(0.1), 0.2, 9).unwrap();
        assert!(moved.iter().all(|note| note.start.0 > 0.0 && note.velocity < 1.0));
    }

    #[test]
    fn no_jitter_changes_nothing_and_a_negative_one_is_refused() {
        let notes = [note(1.0 / 3.0, 0.62), note(0.0, 0.0)];
        assert_eq!(humanized(&notes, Beats(0.0), 0.0, 1).unwrap(), notes);
        assert!(humanized(&notes, Beats(-0.1), 0.0, 1).is_err());
    }
}
