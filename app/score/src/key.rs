//! Keys and scales, and how people write them.

use std::{fmt, str::FromStr};

use humroll_dsp::{Pitch, live::PitchClasses};

use crate::{
    NoteNumber,
    note::PITCH_CLASS_NAMES,
    text::{ParseError, stored_as_text},
};

/// A set of steps above a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    name: &'static str,
    steps: &'static [u8],
}

impl Scale {
    /// The major scale.
    pub const MAJOR: Self = Self { name: "major", steps: &[0, 2, 4, 5, 7, 9, 11] };
    /// The natural minor scale.
    pub const MINOR: Self = Self { name: "minor", steps: &[0, 2, 3, 5, 7, 8, 10] };
    /// All twelve notes.
    pub(crate) const CHROMATIC: Self =
        Self { name: "chromatic", steps: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11] };

    /// Every scale, the commonest first.
    pub const ALL: &[Self] = &[
        Self::MAJOR,
        Self::MINOR,
        Self { name: "harmonic minor", steps: &[0, 2, 3, 5, 7, 8, 11] },
        Self { name: "melodic minor", steps: &[0, 2, 3, 5, 7, 9, 11] },
        Self { name: "dorian", steps: &[0, 2, 3, 5, 7, 9, 10] },
        Self { name: "phrygian", steps: &[0, 1, 3, 5, 7, 8, 10] },
        Self { name: "lydian", steps: &[0, 2, 4, 6, 7, 9, 11] },
        Self { name: "mixolydian", steps: &[0, 2, 4, 5, 7, 9, 10] },
        Self { name: "locrian", steps: &[0, 1, 3, 5, 6, 8, 10] },
        Self { name: "pentatonic", steps: &[0, 2, 4, 7, 9] },
        Self { name: "minor pentatonic", steps: &[0, 3, 5, 7, 10] },
        Self { name: "blues", steps: &[0, 3, 5, 6, 7, 10] },
        Self::CHROMATIC,
    ];

    /// Its notes, in semitones above the root.
    pub fn steps(self) -> &'static [u8] {
        self.steps
    }

    /// Whether its only third is the minor one.
    pub(crate) fn has_minor_third(self) -> bool {
        self.steps.contains(&3) && !self.steps.contains(&4)
    }

    /// How many more flats its key signature has than that of the major scale on the same root.
    fn added_flats(self) -> i32 {
        match self.name {
            "lydian" => -1,
            "mixolydian" => 1,
            "dorian" => 2,
            "phrygian" => 4,
            "locrian" => 5,
            _ if self.has_minor_third() => 3,
            _ => 0,
        }
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl FromStr for Scale {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words: Vec<&str> = text.split([' ', '_', '-', ':']).filter(|word| !word.is_empty()).collect();
        let spelled = words.join(" ");
        let lowered = spelled.to_lowercase();
        let name = match lowered.as_str() {
            // Chord symbols tell M from m.
            "m" if spelled == "M" => "major",
            "" | "maj" | "ionian" => "major",
            "m" | "min" | "aeolian" | "natural minor" => "minor",
            "major pentatonic" => "pentatonic",
            "minor pent" => "minor pentatonic",
            name => name,
        };
        let known = Self::ALL.iter().find(|scale| scale.name == name);
        known.copied().ok_or_else(|| ParseError::new(text, "a scale", KEY_FORMS))
    }
}

const KEY_FORMS: &str = "a root and a scale, such as \"F minor\", \"Bb\" or \"C#m\". The scales are major, \
    minor, harmonic minor, melodic minor, dorian, phrygian, lydian, mixolydian, locrian, pentatonic, \
    minor pentatonic, blues and chromatic";

/// A root and a scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    root: u8,
    scale: Scale,
}

impl Key {
    /// The key whose root is `root` semitones above C.
    pub fn new(root: i32, scale: Scale) -> Self {
        Self { root: root.rem_euclid(12) as u8, scale }
    }

    /// Semitones from C up to the root, 0 to 11.
    pub fn root(self) -> u8 {
        self.root
    }

    /// The root's name, spelled for the simpler key signature: C# in minor, and Db in major.
    pub fn root_name(self) -> &'static str {
        self.spelled(self.root)
    }

    /// The sharps of its key signature, or below 0, the flats.
    fn signature(self) -> i32 {
        let sharps = fifths_above_c(self.root) - self.scale.added_flats();
        // With six of either, musicians write F# major and Eb minor.
        let is_flat = sharps > 6 || (sharps == 6 && self.scale.has_minor_third());
        if is_flat { sharps - 12 } else { sharps }
    }

    /// The name of a pitch class, with whichever of sharp and flat is nearer to the key on the circle of fifths.
    pub fn spelled(self, pitch_class: u8) -> &'static str {
        const WITH_FLATS: [&str; 12] = ["C", "Db", "D", "Eb", "E", "F", "Gb", "G", "Ab", "A", "Bb", "B"];
        // C major is written with sharps as far as C#, and A minor as far as its leading note, G#.
        let furthest_sharp = self.signature() + 7 + i32::from(self.scale.has_minor_third());
        let is_flat = fifths_above_c(pitch_class) > furthest_sharp;
        (if is_flat { WITH_FLATS } else { PITCH_CLASS_NAMES })[usize::from(pitch_class)]
    }

    /// Its name with no flats, such as "A# minor".
    pub fn name_with_sharps(self) -> String {
        format!("{} {}", PITCH_CLASS_NAMES[usize::from(self.root)], self.scale)
    }

    /// Its scale.
    pub fn scale(self) -> Scale {
        self.scale
    }

    /// Semitones from the root up to `note`, 0 to 11.
    pub fn degree(self, note: NoteNumber) -> u8 {
        (note.pitch_class() + 12 - self.root) % 12
    }

    /// Whether `note` is in the scale.
    pub fn contains(self, note: NoteNumber) -> bool {
        self.scale.steps.contains(&self.degree(note))
    }

    /// Its notes, as the live tracker takes them.
    pub fn pitch_classes(self) -> PitchClasses {
        PitchClasses::of(self.scale.steps.iter().map(|step| self.root + step)).expect("a scale has a root")
    }

    /// The note of the scale that is nearest to `pitch`. Of two that are as near, the lower.
    pub fn snap(self, pitch: Pitch) -> NoteNumber {
        // In semitones: the widest step of any scale.
        const REACH: i64 = 3;
        let near = (-REACH..=REACH).map(|step| NoteNumber::saturating(pitch.0.round() as i64 + step));
        let distance = |&note: &NoteNumber| (pitch.0 - Pitch::from(note).0).abs();
        let nearest =
            near.filter(|&note| self.contains(note)).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.unwrap_or(NoteNumber::nearest(pitch))
    }

    /// The same scale, `semitones` higher.
    pub fn transposed(self, semitones: i32) -> Self {
        Self::new(i32::from(self.root) + semitones, self.scale)
    }
}

fn fifths_above_c(pitch_class: u8) -> i32 {
    i32::from(pitch_class) * 7 % 12
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.root_name(), self.scale)
    }
}

impl FromStr for Key {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const ACCIDENTALS: [(&str, i32); 9] = [
            ("", 0),
            ("#", 1),
            ("♯", 1),
            (" sharp", 1),
            ("-sharp", 1),
            ("b", -1),
            ("♭", -1),
            (" flat", -1),
            ("-flat", -1),
        ];
        let read = || {
            let (letter, rest) = text.trim().split_at_checked(1)?;
            let natural = PITCH_CLASS_NAMES.iter().position(|name| name.eq_ignore_ascii_case(letter))?;
            // Each accidental is tried with the scale after it, so the b of "C blues" is no flat.
            ACCIDENTALS.iter().find_map(|(sign, step)| {
                let (written, scale) = rest.split_at_checked(sign.len())?;
                let scale = scale.parse().ok().filter(|_| written.eq_ignore_ascii_case(sign))?;
                Some(Self::new(natural as i32 + step, scale))
            })
        };
        read().ok_or_else(|| ParseError::new(text, "a key", KEY_FORMS))
    }
}

stored_as_text!(Key, "A root and a scale, such as \"F minor\".");

/// How sung pitches become MIDI notes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KeyChoice {
    /// Infer the singer's tuning and the key. A clear accidental survives.
    #[default]
    Auto,
    /// Round to the nearest semitone.
    Off,
    /// Infer the singer's tuning, and use only the notes of this key.
    Given(Key),
}

impl fmt::Display for KeyChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Off => f.write_str("off"),
            Self::Given(key) => key.fmt(f),
        }
    }
}

impl FromStr for KeyChoice {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "off" => Ok(Self::Off),
            _ => text.parse().map(Self::Given),
        }
    }
}

stored_as_text!(KeyChoice, "A key such as \"F minor\"; auto to infer it; or off to round to semitones.");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_read_as_people_write_them() {
        for (written, meant) in [
            ("F minor", "F minor"),
            ("Fm", "F minor"),
            (" f MIN ", "F minor"),
            ("FM", "F major"),
            ("C", "C major"),
            ("A#", "Bb major"),
            ("bbm", "Bb minor"),
            ("B♭ major", "Bb major"),
            ("E flat minor", "Eb minor"),
            ("F#:harmonic_minor", "F# harmonic minor"),
            ("Cb", "B major"),
            ("Cblues", "C blues"),
            ("A-minor", "A minor"),
        ] {
            assert_eq!(written.parse::<Key>().map(|key| key.to_string()), Ok(meant.to_owned()));
        }
    }

    #[test]
    fn keys_are_spelled_as_musicians_do() {
        let roots = |scale: &str| {
            Vec::from_iter((0..12).map(|root| Key::new(root, scale.parse().unwrap()).root_name())).join(" ")
        };
        assert_eq!(roots("major"), "C Db D Eb E F F# G Ab A Bb B");
        assert_eq!(roots("minor"), "C C# D Eb E F F# G G# A Bb B");
        assert_eq!(roots("phrygian"), "C C# D D# E F F# G G# A Bb B");
    }

    #[test]
    fn every_key_reads_back() {
        for key in Scale::ALL.iter().flat_map(|&scale| (0..12).map(move |root| Key::new(root, scale))) {
            assert_eq!(key.to_string().parse(), Ok(key));
            assert!(KEY_FORMS.contains(key.scale.name));
        }
    }

    #[test]
    fn a_whole_note_snaps_to_the_nearest_of_any_key_and_downward_on_a_tie() {
        for key in Scale::ALL.iter().flat_map(|&scale| (0..12).map(move |root| Key::new(root, scale))) {
            for number in 0..=127 {
                let mut near = [0, -1, 1, -2, 2].into_iter().filter_map(|by| (number + by).try_into().ok());
                let snapped = key.snap(NoteNumber::saturating(number).into());
                assert_eq!(Some(snapped), near.find(|&note| key.contains(note)), "{number} in {key}");
            }
        }
    }

    #[test]
    fn a_wrong_key_is_answered_with_the_right_forms() {
        for wrong in ["H minor", "", "C sad", "é", "C#b#"] {
            assert!(wrong.parse::<Key>().unwrap_err().to_string().contains("\"F minor\""), "{wrong}");
        }
    }
}
