//! Telling what part some notes play.

use std::collections::HashSet;

use crate::Note;

/// Every step of FL Studio's sequencer is on this note, at which a sample plays as it was recorded.
const STEP_NOTE: u8 = 60;
const KICK: u8 = 36;
const CLOSED_HAT: u8 = 42;
/// General MIDI's kicks, snares, clap, hats and ride.
const DRUMS: [u8; 9] = [35, KICK, 38, 39, 40, CLOSED_HAT, 44, 46, 51];
/// Where drums come one at a time, as in beatbox, one hit in so many is a closed hat, at least.
const HATS_AMONG: usize = 5;
/// A line that has half of its notes at or below this is a bassline.
const HIGHEST_BASS: u8 = 47;

/// The part that some notes play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// One drum, or a General MIDI kit. Their pitches are no harmony.
    Drums,
    /// A low line.
    Bass,
    /// A melody, an arpeggio or chords.
    Upper,
}

impl Role {
    /// The role of `notes`, which are all that one channel or lane plays.
    pub fn of(notes: &[Note]) -> Self {
        if notes.iter().all(|note| note.midi.get() == STEP_NOTE) || is_kit(notes) {
            Self::Drums
        } else if 2 * notes.iter().filter(|note| note.midi.get() <= HIGHEST_BASS).count() >= notes.len() {
            Self::Bass
        } else {
            Self::Upper
        }
    }
}

/// A bassline may have the same pitches as a kit. But it does not play two of them at once, nor dwell on the tritone
/// from the kick to the closed hat.
fn is_kit(notes: &[Note]) -> bool {
    let is_hit = |note: &&Note| DRUMS.contains(&note.midi.get());
    let hits = Vec::from_iter(notes.iter().filter(is_hit));
    let count = |drum: u8| hits.iter().filter(|hit| hit.midi.get() == drum).count();
    let starts = HashSet::<u64>::from_iter(hits.iter().map(|hit| hit.start.0.to_bits()));
    let has_hats = HATS_AMONG * count(CLOSED_HAT) >= notes.len();
    count(KICK) > 0 && 2 * hits.len() > notes.len() && (has_hats || starts.len() < hits.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Beats,
        arrange::testing::{melody, note},
        generate::{DrumStyle, Groove},
    };

    #[test]
    fn drums_are_told_from_a_bassline_on_the_same_notes() {
        for (&style, step) in DrumStyle::ALL.iter().flat_map(|style| [(style, 0.25), (style, 1.0)]) {
            let kit = Groove::from(style).notes(Beats(step), 2, &[].into()).unwrap();
            assert_eq!(Role::of(&kit), Role::Drums, "{style:?}");
        }
        let in_turn = |pitches: [i64; 4]| [0, 1, 2, 3].map(|at| note(at as f64, 0.25, pitches[at]));
        assert_eq!(Role::of(&in_turn([36, 42, 38, 42])), Role::Drums);
        assert_eq!(Role::of(&in_turn([36, 38, 39, 46])), Role::Bass);
        assert_eq!(
            [melody(&[60, 60]), melody(&[60, 62])].map(|it| Role::of(&it)),
            [Role::Drums, Role::Upper]
        );
    }
}
