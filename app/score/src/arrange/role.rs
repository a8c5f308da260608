//! Telling what part some notes play.

use std::collections::HashSet;

use crate::{Beats, Grid, Note};

/// Every step of FL Studio's sequencer is on this note, at which a sample plays as it was recorded.
const STEP_NOTE: u8 = 60;
/// General MIDI's kicks, snares and clap.
const KICKS_AND_SNARES: [u8; 5] = [35, 36, 38, 39, 40];
/// Its hats and its ride.
const CYMBALS: [u8; 4] = [42, 44, 46, 51];
const LONGEST_HIT: Beats = Beats(0.51);
/// A line that has half of its notes at or below this is a bassline. Few voices hum so low.
const HIGHEST_BASS: u8 = 45;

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

/// A bassline may have the same pitches as a kit, but does not play two of them at once.
fn is_kit(notes: &[Note]) -> bool {
    let hits = |drums: &'static [u8]| {
        notes.iter().filter(|note| note.length <= LONGEST_HIT && drums.contains(&note.midi.get()))
    };
    let step = |note: &Note| Grid::SIXTEENTH.snap(note.start).0.to_bits();
    let cymbals = HashSet::<u64>::from_iter(hits(&CYMBALS).map(step));
    2 * (hits(&KICKS_AND_SNARES).count() + hits(&CYMBALS).count()) > notes.len()
        && hits(&KICKS_AND_SNARES).any(|hit| cymbals.contains(&step(hit)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        arrange::testing::{melody, note},
        generate::{DrumStyle, Groove},
    };

    #[test]
    fn drums_are_told_from_a_bassline_on_the_same_notes() {
        for &style in DrumStyle::ALL {
            let kit = Groove::from(style).notes(Beats(0.25), 2, &[].into()).unwrap();
            assert_eq!(Role::of(&kit), Role::Drums, "{style:?}");
        }
        let riff =
            Vec::from_iter([36, 38, 42, 46].into_iter().zip(0..).map(|(it, at)| note(at.into(), 0.25, it)));
        assert_eq!(Role::of(&riff), Role::Bass);
        assert_eq!(
            [melody(&[60, 60]), melody(&[60, 62])].map(|it| Role::of(&it)),
            [Role::Drums, Role::Upper]
        );
    }
}
