//! Chord progressions in Roman numerals.

use super::{ChordQuality, GenerateError, checks};
use crate::{Scale, note::split_accidentals};

const NUMERALS: [&str; 7] = ["I", "II", "III", "IV", "V", "VI", "VII"];
const SEPARATORS: [char; 5] = ['-', '–', '—', ',', '|'];
const SUFFIXES: [&str; 18] = [
    "7", "maj7", "6", "9", "maj9", "add9", "sus2", "sus4", "7sus4", "dim", "°", "dim7", "ø7", "aug", "+",
    "maj", "min", "min7",
];
const TWELVE_BAR_BLUES: &str = "12-bar-blues";

/// One chord of a progression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Chord {
    /// Semitones above the tonic, 0 to 11.
    root: u8,
    intervals: &'static [u8],
}

/// Chords on the degrees of a scale.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progression {
    chords: Vec<Chord>,
}

impl Progression {
    /// Some to suggest. Those that begin on `i` are meant for a minor scale.
    pub const WELL_KNOWN: &[&str] = &[
        "I-V-vi-IV",
        "I-vi-IV-V",
        "vi-IV-I-V",
        "I-IV-V",
        "ii-V-I",
        "ii7-V7-Imaj7",
        "I-vi-ii-V",
        "I-V-vi-iii-IV-I-IV-V",
        "I-bVII-IV-I",
        "i-VII-VI-V",
        "i-VI-III-VII",
        "i-iv-v",
        "i-iv-VII-III",
        TWELVE_BAR_BLUES,
    ];

    /// Reads `12-bar-blues`, or numerals such as `ii7-V7-Imaj7`: upper case is major and lower case minor.
    ///
    /// A scale that has not seven notes lends the degrees of the major or minor scale that it comes from.
    /// An accidental that the scale already has is only a reminder, so `bVII` in minor is its `VII`.
    pub fn parse(text: &str, scale: Scale) -> Result<Self, GenerateError> {
        let symbols = Self::symbols(text);
        let degrees = degrees(scale);
        let words = symbols.clone().flat_map(|symbol| symbol.split('_')).map(str::to_ascii_lowercase);
        if words.eq(TWELVE_BAR_BLUES.split('-')) {
            return Ok(Self { chords: twelve_bar_blues(scale) });
        }
        let count = symbols.clone().count();
        if count == 0 {
            return Err(GenerateError::unknown(text, "a progression", Self::WELL_KNOWN));
        }
        checks::note_count(count as f64)?;
        Ok(Self { chords: symbols.map(|symbol| chord(symbol, degrees)).collect::<Result<_, _>>()? })
    }

    /// The text of each chord.
    pub(crate) fn symbols(text: &str) -> impl Iterator<Item = &str> + Clone {
        let is_separator = |letter: char| letter.is_whitespace() || SEPARATORS.contains(&letter);
        text.split(is_separator).filter(|symbol| !symbol.is_empty())
    }

    /// How many chords it has.
    pub fn chord_count(&self) -> usize {
        self.chords.len()
    }

    /// Each chord's semitones above the tonic, and its tones' above that.
    pub(crate) fn roots_and_intervals(&self) -> impl Iterator<Item = (u8, &'static [u8])> {
        self.chords.iter().map(|chord| (chord.root, chord.intervals))
    }
}

/// The seven steps on which a scale's chords stand.
pub(crate) fn degrees(scale: Scale) -> &'static [u8] {
    match scale.steps() {
        steps if steps.len() == NUMERALS.len() => steps,
        steps if steps.contains(&4) => Scale::MAJOR.steps(),
        _ => Scale::MINOR.steps(),
    }
}

/// The blues scale and the minor pentatonic are played over dominant chords; a full minor scale is not.
fn twelve_bar_blues(scale: Scale) -> Vec<Chord> {
    let is_minor = scale.steps().len() == NUMERALS.len() && scale.steps().contains(&3);
    let chord = |root| {
        let quality = if is_minor && root != 7 { ChordQuality::Minor7 } else { ChordQuality::Dominant7 };
        Chord { root, intervals: quality.intervals() }
    };
    [0, 0, 0, 0, 5, 5, 0, 0, 7, 5, 0, 7].map(chord).into()
}

fn chord(symbol: &str, degrees: &[u8]) -> Result<Chord, GenerateError> {
    let (accidental, rest) = split_accidentals(symbol);
    let suffix = rest.trim_start_matches(['I', 'V', 'i', 'v']);
    let numeral = &rest[..rest.len() - suffix.len()];
    let is_minor = numeral.starts_with(char::is_lowercase);
    let spelled =
        |name: &&str| if is_minor { name.to_ascii_lowercase() == numeral } else { *name == numeral };
    let degree = NUMERALS.iter().position(spelled).ok_or_else(|| {
        let valid = NUMERALS.map(String::from).into_iter().chain(NUMERALS.map(str::to_ascii_lowercase));
        GenerateError::unknown(symbol, "a Roman numeral", valid)
    })?;
    let intervals = intervals(suffix, is_minor)
        .ok_or_else(|| GenerateError::unknown(suffix, &format!("a suffix for {numeral}"), SUFFIXES))?;

    let own = i64::from(degrees[degree]);
    let major = i64::from(Scale::MAJOR.steps()[degree]);
    let is_reminder = (own - major).signum() == accidental.signum();
    let root = if is_reminder { major } else { own } + accidental;
    Ok(Chord { root: root.rem_euclid(12) as u8, intervals })
}

pub(crate) fn intervals(suffix: &str, is_minor: bool) -> Option<&'static [u8]> {
    let quality = match (suffix, is_minor) {
        ("", false) => ChordQuality::Major,
        ("", true) | ("m", _) => ChordQuality::Minor,
        ("7", true) | ("m7", _) => ChordQuality::Minor7,
        ("6", true) | ("m6", _) => ChordQuality::Minor6,
        ("9", true) | ("m9", _) => ChordQuality::Minor9,
        ("M7" | "Δ" | "Δ7", false) => ChordQuality::Major7,
        ("°" | "º" | "o", _) => ChordQuality::Diminished,
        ("+", _) => ChordQuality::Augmented,
        ("sus", _) => ChordQuality::Sus4,
        ("9", false) => return Some(&[0, 4, 7, 10, 14]),
        ("maj7" | "M7" | "Δ" | "Δ7", true) => return Some(&[0, 3, 7, 11]),
        ("maj9", true) => return Some(&[0, 3, 7, 11, 14]),
        ("add9", true) => return Some(&[0, 3, 7, 14]),
        ("7sus4", _) => return Some(&[0, 5, 7, 10]),
        ("dim7" | "°7" | "º7" | "o7", _) => return Some(&[0, 3, 6, 9]),
        ("ø" | "ø7" | "m7b5" | "m7♭5", _) | ("7b5" | "7♭5", true) => return Some(&[0, 3, 6, 10]),
        _ => *ChordQuality::ALL.iter().find(|quality| quality.name() == suffix)?,
    };
    Some(quality.intervals())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::scale_named;

    fn roots(text: &str, scale: &str) -> Vec<u8> {
        let progression = Progression::parse(text, scale_named(scale).unwrap()).unwrap();
        progression.chords.iter().map(|chord| chord.root).collect()
    }

    #[test]
    fn numerals_count_the_scales_own_degrees() {
        assert_eq!(roots("i-VII-VI-V", "minor"), [0, 10, 8, 7]);
        assert_eq!(roots("i, VII – VI V", "harmonic_minor"), [0, 11, 8, 7]);
        assert_eq!(roots("I-IV-vii", "pentatonic"), [0, 5, 11]);
        assert_eq!(roots("I-IV-vii", "chromatic"), [0, 5, 11]);
        assert_eq!(roots("i-III-iv-VII", "blues"), [0, 3, 5, 10]);
    }

    #[test]
    fn an_accidental_moves_a_degree_unless_the_scale_already_has() {
        assert_eq!(roots("bVII ♯iv° bI", "major"), [10, 6, 11]);
        assert_eq!(roots("bVII #vii° ♭II", "minor"), [10, 11, 1]);
    }

    #[test]
    fn the_blues_has_twelve_bars_and_is_minor_in_a_minor_scale() {
        assert_eq!(roots("12 Bar Blues", "blues"), [0, 0, 0, 0, 5, 5, 0, 0, 7, 5, 0, 7]);
        let third = |scale| twelve_bar_blues(scale_named(scale).unwrap())[0].intervals[1];
        assert_eq!(["major", "blues", "dorian"].map(third), [4, 4, 3]);
    }

    #[test]
    fn whatever_is_suggested_can_be_read() {
        let suffixed = SUFFIXES.iter().flat_map(|suffix| [format!("V{suffix}"), format!("v{suffix}")]);
        for text in suffixed.chain(Progression::WELL_KNOWN.iter().map(|text| text.to_string())) {
            assert!(Progression::parse(&text, Scale::MAJOR).is_ok(), "{text}");
        }
    }

    #[test]
    fn a_mistake_is_named() {
        let cause = |text: &str| Progression::parse(text, Scale::MAJOR).unwrap_err().cause;
        assert_eq!(cause("I-VIII"), "\"VIII\" is not a Roman numeral");
        assert_eq!(cause("Iv"), "\"Iv\" is not a Roman numeral");
        assert_eq!(cause("V13"), "\"13\" is not a suffix for V");
        assert_eq!(cause(" - "), "\" - \" is not a progression");
    }
}
