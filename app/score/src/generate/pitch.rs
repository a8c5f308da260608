//! Notes and scales as arguments spell them.

use super::{GenerateError, checks};
use crate::{
    NoteNumber, Scale,
    note::{PITCH_CLASS_NAMES, split_accidentals},
};

const OCTAVE_OF_A_BARE_NAME: i32 = 4;
const OCTAVES_IN_MIDI: i64 = 11;

/// Reads a name such as `C4`, `f#`, `B♭-1` or `60`. C4 is 60 here, although FL Studio calls that note C5.
pub fn note_named(text: &str) -> Result<NoteNumber, GenerateError> {
    let name = text.trim().replace('−', "-");
    let spelled = || {
        let (letter, rest) = name.split_at_checked(1)?;
        let natural = PITCH_CLASS_NAMES.iter().position(|name| name.eq_ignore_ascii_case(letter))?;
        let rest = rest.to_ascii_lowercase();
        let (accidental, octave) = split_accidentals(&rest);
        let octave = if octave.is_empty() { OCTAVE_OF_A_BARE_NAME } else { octave.parse().ok()? };
        Some(12 * (i64::from(octave) + 1) + natural as i64 + accidental)
    };
    let valid = ["a name from C-1 to G9 such as C4 or F#3 or Bb2", "a MIDI number from 0 to 127"];
    let number = name.parse().ok().or_else(spelled).and_then(|number: i64| number.try_into().ok());
    number.ok_or_else(|| GenerateError::unknown(text, "a MIDI note", valid))
}

/// `note` moved by `semitones`, unless that leaves MIDI's range.
pub fn shifted(note: NoteNumber, semitones: i64) -> Result<NoteNumber, GenerateError> {
    let number = semitones.saturating_add(note.get().into());
    let cause = || format!("note {} moved by {semitones} semitones would be {number}", note.get());
    number.try_into().map_err(|_| GenerateError::new(cause(), ["notes from 0 to 127"]))
}

/// Every scale, as arguments spell it.
pub fn scale_names() -> Vec<String> {
    let name = |scale: &Scale| scale.to_string().replace(" pentatonic", " pent").replace(' ', "_");
    Scale::ALL.iter().map(name).collect()
}

/// Reads a scale's name.
pub fn scale_named(text: &str) -> Result<Scale, GenerateError> {
    // In a key no name means major, but as an argument it is a mistake.
    let scale = text.parse().ok().filter(|_| text.contains(char::is_alphabetic));
    scale.ok_or_else(|| GenerateError::unknown(text, "a scale", scale_names()))
}

/// The scale from `root` upward, without the root that would begin the next octave.
pub fn scale_notes(root: NoteNumber, scale: Scale, octaves: i64) -> Result<Vec<NoteNumber>, GenerateError> {
    over_octaves(&stacked(root, scale.steps())?, octaves)
}

/// `notes` and their copies in the octaves above, lowest first and each once.
pub fn over_octaves(notes: &[NoteNumber], octaves: i64) -> Result<Vec<NoteNumber>, GenerateError> {
    let octaves = checks::within("the number of octaves", octaves, 1..=OCTAVES_IN_MIDI)?;
    let copies = (0..octaves).flat_map(|octave| notes.iter().map(move |&note| shifted(note, 12 * octave)));
    let mut all = copies.collect::<Result<Vec<_>, _>>()?;
    all.sort();
    all.dedup();
    Ok(all)
}

pub(super) fn stacked(root: NoteNumber, intervals: &[u8]) -> Result<Vec<NoteNumber>, GenerateError> {
    intervals.iter().map(|&interval| shifted(root, interval.into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::testing::{midi, numbers};

    #[test]
    fn notes_are_read_however_they_are_spelled() {
        let names = ["C4", " f# ", "B♭3", "bb3", "BB3", "b3", "Cb4", "e♯2", "F##4", "C-1", "d−1", "G9", "61"];
        let read = names.map(|name| note_named(name).unwrap().get());
        assert_eq!(read, [60, 66, 58, 58, 58, 59, 59, 41, 67, 0, 2, 127, 61]);
        for wrong in ["", "H2", "G#9", "Cb-1", "128", "-1", "C4.5", "♯", "C99999999999999999999"] {
            assert_eq!(note_named(wrong).unwrap_err().cause, format!("{wrong:?} is not a MIDI note"));
        }
    }

    #[test]
    fn every_listed_scale_can_be_asked_for() {
        let scales: Vec<Scale> = scale_names().iter().map(|name| scale_named(name).unwrap()).collect();
        assert_eq!(scales, Scale::ALL);
        let valid = scale_named("").unwrap_err().valid;
        assert_eq!(valid[9..], ["pentatonic", "minor_pent", "blues", "chromatic"]);
    }

    #[test]
    fn a_scale_climbs_by_octaves_and_never_folds() {
        let notes = scale_notes(midi(57), scale_named("minor_pent").unwrap(), 2).unwrap();
        assert_eq!(numbers(&notes), [57, 60, 62, 64, 67, 69, 72, 74, 76, 79]);
        assert!(scale_notes(midi(120), Scale::MAJOR, 1).unwrap_err().cause.contains("would be 129"));
        assert_eq!(scale_notes(midi(0), Scale::MAJOR, 0).unwrap_err().valid, ["1 to 11"]);
        assert!(shifted(midi(60), i64::MAX).is_err());
    }
}
