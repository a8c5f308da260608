//! A bassline under chords that have their places, within a register.

use super::{Chord, PlacedChord};
use crate::{
    Key, Note, NoteNumber,
    generate::{BassFigure, BassStyle, GenerateError, checks, degrees, shifted},
};

/// In semitones above the register's lowest note. More than an octave, so that some roots can be reached either way.
const HIGHEST_ROOT: i64 = 16;
const FIRST_ROOT_NEAR: i64 = 7;
/// From a root this high, a walk goes down through the chord, and stays in the register.
const WALKS_DOWN_FROM: i64 = 9;
const HIGHEST_NOTE: i64 = 23;

/// A line on the roots of `chords`, in the two octaves from `lowest` up. It goes to each root by the shorter way, down
/// as well as up.
pub fn bass_under(
    chords: &[PlacedChord],
    key: Key,
    style: BassStyle,
    lowest: NoteNumber,
) -> Result<Vec<Note>, GenerateError> {
    shifted(lowest, HIGHEST_NOTE)?;
    checks::note_count(chords.iter().map(|placed| style.notes_in(placed.length)).sum())?;
    let floor = i64::from(lowest.get());
    let nearest_root = |last: &mut i64, placed: &PlacedChord| {
        let roots = (floor..=floor + HIGHEST_ROOT).filter(|note| note % 12 == i64::from(placed.chord.root()));
        *last = roots.min_by_key(|root| (root - *last).abs())?;
        Some(*last)
    };
    let roots = Vec::from_iter(chords.iter().scan(floor + FIRST_ROOT_NEAR, nearest_root));

    // A figure counts from a root of the key. This one is above the register's floor, and so within MIDI's range.
    let tonic = floor + (i64::from(key.root()) - floor).rem_euclid(12);
    let mut notes = Vec::new();
    for (index, (placed, &root)) in chords.iter().zip(&roots).enumerate() {
        let [_, third, fifth] = [0, 1, 2].map(|tone| root + i64::from(placed.chord.intervals()[tone]));
        let walk = if root < floor + WALKS_DOWN_FROM {
            [root, third, fifth]
        } else {
            [root, fifth - 12, third - 12]
        };
        let figure = BassFigure {
            start: placed.start,
            length: placed.length,
            walk: walk.map(|note| note - tonic),
            octave: if root + 12 <= floor + HIGHEST_NOTE { 12 } else { -12 },
            next_root: roots[(index + 1) % roots.len()] - tonic,
        };
        notes.extend(style.play(&figure, NoteNumber::saturating(tonic), degrees(key.scale()))?);
    }
    // A step towards the lowest root may have come from below it.
    notes.iter_mut().filter(|note| note.midi < lowest).for_each(|note| note.midi = note.midi.transposed(12));
    Ok(notes)
}

impl Chord {
    /// Where a bass `note` goes when this chord becomes `other`: from root to root, third to third and fifth to fifth,
    /// by the shorter way. A passing note stays.
    pub fn bass_note_for(self, note: NoteNumber, other: Self) -> NoteNumber {
        let mut pairs = self.tones().zip(other.tones()).take(3);
        let Some((old, new)) = pairs.find(|&(old, _)| old == note.pitch_class()) else { return note };
        note.transposed((i32::from(new) - i32::from(old) + 6).rem_euclid(12) - 6)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Scale,
        arrange::testing::{bars_of, pitches},
    };

    fn line(chords: &str, style: BassStyle, lowest: i64) -> Result<Vec<u8>, GenerateError> {
        let notes =
            bass_under(&bars_of(chords), Key::new(0, Scale::MAJOR), style, NoteNumber::saturating(lowest));
        notes.map(|notes| pitches(&notes))
    }

    #[test]
    fn roots_are_reached_downward_as_well_as_upward_whatever_the_inversion() {
        assert_eq!(line("C G/B Am/C F/C", BassStyle::Root, 28).unwrap(), [36, 31, 33, 29]);
        assert_eq!(line("C F G C", BassStyle::Root, 40).unwrap(), [48, 53, 55, 48]);
    }

    #[test]
    fn a_walk_goes_up_from_a_low_root_and_down_from_a_high_one() {
        assert_eq!(line("C F", BassStyle::Walking, 28).unwrap(), [36, 40, 43, 40, 41, 36, 33, 35]);
    }

    #[test]
    fn every_style_stays_in_every_register() {
        for (&style, lowest) in
            BassStyle::ALL.iter().flat_map(|style| (21..48).map(move |lowest| (style, lowest)))
        {
            let notes = line("C Bdim Am G F Em Dm G7 C E Am D", style, lowest).unwrap();
            assert!(
                notes.iter().all(|&note| (lowest..=lowest + HIGHEST_NOTE).contains(&note.into())),
                "{notes:?}"
            );
        }
        assert!(line("C", BassStyle::Root, 120).is_err());
    }

    #[test]
    fn a_bass_follows_a_change_of_chord() {
        let [old, new] = ["G", "Em"].map(|name| name.parse::<Chord>().unwrap());
        let followed =
            [31, 35, 38, 33].map(|midi| old.bass_note_for(NoteNumber::saturating(midi), new).get());
        assert_eq!(followed, [28, 31, 35, 33]);
    }
}
