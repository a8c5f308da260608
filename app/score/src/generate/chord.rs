//! Single chords.

use super::{
    GenerateError, checks,
    names::named_choices,
    pitch::{shifted, stacked},
};
use crate::NoteNumber;

named_choices! {
    /// A kind of chord.
    ChordQuality, "a chord quality" {
        /// The major triad.
        Major = "maj",
        /// The minor triad.
        Minor = "min",
        /// The diminished triad.
        Diminished = "dim",
        /// The augmented triad.
        Augmented = "aug",
        /// A second in place of the third.
        Sus2 = "sus2",
        /// A fourth in place of the third.
        Sus4 = "sus4",
        /// Major, with the major seventh.
        Major7 = "maj7",
        /// Minor, with the minor seventh.
        Minor7 = "min7",
        /// Major, with the minor seventh.
        Dominant7 = "7",
        /// The minor seventh chord and a ninth.
        Minor9 = "min9",
        /// The major seventh chord and a ninth.
        Major9 = "maj9",
        /// Major, with a ninth and no seventh.
        Add9 = "add9",
        /// Major, with the sixth.
        Major6 = "6",
        /// Minor, with the major sixth.
        Minor6 = "min6",
    }
}

impl ChordQuality {
    pub(super) fn intervals(self) -> &'static [u8] {
        match self {
            Self::Major => &[0, 4, 7],
            Self::Minor => &[0, 3, 7],
            Self::Diminished => &[0, 3, 6],
            Self::Augmented => &[0, 4, 8],
            Self::Sus2 => &[0, 2, 7],
            Self::Sus4 => &[0, 5, 7],
            Self::Major7 => &[0, 4, 7, 11],
            Self::Minor7 => &[0, 3, 7, 10],
            Self::Dominant7 => &[0, 4, 7, 10],
            Self::Minor9 => &[0, 3, 7, 10, 14],
            Self::Major9 => &[0, 4, 7, 11, 14],
            Self::Add9 => &[0, 4, 7, 14],
            Self::Major6 => &[0, 4, 7, 9],
            Self::Minor6 => &[0, 3, 7, 9],
        }
    }
}

/// The chord on `root`, lowest note first. Inversion N has the chord's Nth tone after the root in the bass.
pub fn chord_notes(
    root: NoteNumber,
    quality: ChordQuality,
    inversion: i64,
) -> Result<Vec<NoteNumber>, GenerateError> {
    let mut notes = stacked(root, quality.intervals())?;
    let inversion = checks::within("the inversion", inversion, 0..=notes.len() as i64 - 1)? as usize;
    let bass = notes[inversion];
    for note in &mut notes {
        // To get above a ninth, the root has to rise twice.
        while *note < bass {
            *note = shifted(*note, 12)?;
        }
    }
    notes.sort();
    Ok(notes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::testing::{midi, numbers};

    #[test]
    fn an_inversion_puts_that_tone_in_the_bass() {
        let chord = |name: &str, inversion| chord_notes(midi(60), name.parse().unwrap(), inversion);
        assert_eq!(numbers(&chord("7", 0).unwrap()), [60, 64, 67, 70]);
        assert_eq!(numbers(&chord("min", 2).unwrap()), [67, 72, 75]);
        assert_eq!(numbers(&chord("add9", 3).unwrap()), [74, 76, 79, 84]);
        assert_eq!(chord("maj", 3).unwrap_err().to_string(), "the inversion is 3; use 0 to 2");
        assert!(chord_notes(midi(120), ChordQuality::Major, 1).is_err());
    }
}
