//! The tempo, time signature and key that a file claims for itself. The notes may yet contradict them.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use humroll_dsp::Seconds;

use crate::text::{ParseError, stored_as_text};
use crate::{Bpm, Key, Meter, Scale};

/// A number outside this is no tempo, whatever it is called.
const TEMPOS: RangeInclusive<f64> = 30.0..=400.0;

/// A number that is not called a tempo may be one within this.
const UNLABELLED_TEMPOS: RangeInclusive<f64> = 60.0..=200.0;

/// A stated key may leave out this share of the music more than the key that fits best.
const MOST_ACCIDENTALS: f32 = 0.15;

/// What a file says of its music.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stated {
    /// Its tempo.
    pub bpm: Option<Bpm>,
    /// Its time signature.
    pub meter: Option<Meter>,
    /// Its key.
    pub key: Option<StatedKey>,
}

impl Stated {
    /// What the `name` of a file of this `length` says, as in "Keys 174 BPM Am" and "bass_140_F#min".
    pub fn in_name(name: &str, length: Seconds) -> Self {
        let words = words_of(name);
        let word = |index: usize| words.get(index).map_or("", String::as_str);
        let beside = |index: usize| [index.wrapping_sub(1), index + 1];
        let number = |index: usize| word(index).parse::<f64>().ok();

        let labels = (0..words.len()).filter(|&index| word(index).eq_ignore_ascii_case("bpm"));
        let labelled = labels.flat_map(beside).find_map(|index| Self::tempo(number(index)?));
        let unlabelled = |index: usize| number(index).filter(|it| UNLABELLED_TEMPOS.contains(it)).map(Bpm);
        let follows_tempo = |index: usize| {
            let before = index.wrapping_sub(1);
            unlabelled(before).is_some() || word(before).eq_ignore_ascii_case("bpm")
        };
        let has_tempo = labelled.is_some() || (0..words.len()).any(|index| unlabelled(index).is_some());

        let key_at = |first: usize| {
            // The longest reading, so that "F sharp minor" is not F.
            let (end, text, key) =
                (first + 1..=words.len().min(first + MOST_KEY_WORDS)).rev().find_map(|end| {
                    let text = words[first..end].join(" ");
                    text.parse::<StatedKey>().ok().map(|key| (end, text, key))
                })?;
            let is_meant = match Spelling::of(&text, key) {
                Spelling::Clear => true,
                Spelling::LikeAWord => has_tempo || end == words.len(),
                Spelling::Letter => follows_tempo(first),
                Spelling::NoKey => false,
            };
            is_meant.then_some((key, [first.wrapping_sub(1), end]))
        };
        // Of two, one that has a scale; and then the later, since a title comes first.
        let key = (0..words.len()).filter_map(key_at).max_by_key(|(key, _)| key.scale.is_some());

        let fills_bars = |bpm: &Bpm| Meter::default().bars_in(length, *bpm).is_some();
        let bpm = labelled
            .or_else(|| (0..words.len()).filter_map(unlabelled).find(fills_bars))
            .or_else(|| key?.1.into_iter().find_map(unlabelled));
        Self { bpm, meter: None, key: key.map(|(key, _)| key) }
    }

    /// The tempo that `number` states, if it can be one. Programs write 0 for none.
    pub fn tempo(number: f64) -> Option<Bpm> {
        TEMPOS.contains(&number).then(|| Bpm((number * 1000.0).round() / 1000.0))
    }
}

/// As in "F sharp harmonic minor".
const MOST_KEY_WORDS: usize = 4;

/// After a decimal comma, as in "87,25".
const MOST_DECIMALS: usize = 2;

/// How surely some words of a name are meant as a key.
enum Spelling {
    /// "Fmin", "A minor", "C#".
    Clear,
    /// "Am", which is also a word.
    LikeAWord,
    /// "A", which may tell one version from another.
    Letter,
    /// "FM", "am", "a".
    NoKey,
}

impl Spelling {
    fn of(text: &str, key: StatedKey) -> Self {
        let is_capital = text.starts_with(char::is_uppercase);
        match text.chars().count() {
            1 if is_capital => Self::Letter,
            2 if is_capital && text.ends_with('m') => Self::LikeAWord,
            2 if text.ends_with(['#', '♯', '♭']) || (is_capital && text.ends_with('b')) => Self::Clear,
            1 | 2 => Self::NoKey,
            _ if key.scale.is_some() || is_capital => Self::Clear,
            _ => Self::NoKey,
        }
    }
}

/// The runs of letters and the numbers in a name.
fn words_of(name: &str) -> Vec<String> {
    #[derive(PartialEq)]
    enum Kind {
        Number,
        Letter,
        Other,
    }
    let kind = |character: &char| match character {
        '0'..='9' | '.' | ',' => Kind::Number,
        '#' | '♯' | '♭' => Kind::Letter,
        _ if character.is_alphabetic() => Kind::Letter,
        _ => Kind::Other,
    };
    let characters = Vec::from_iter(name.chars());
    let runs = characters.chunk_by(|a, b| kind(a) == kind(b)).filter(|run| kind(&run[0]) != Kind::Other);
    let runs = runs.map(|run| with_decimal_point(String::from_iter(run).trim_matches(['.', ','])));
    let words = runs.flat_map(|run| Vec::from_iter(run.split(',').map(str::to_owned)));
    words.filter(|word| !word.is_empty()).collect()
}

/// The comma is a decimal one in "92,5", and parts two numbers in "03,92" and "75,140".
fn with_decimal_point(run: &str) -> String {
    let has_few_decimals = run.split_once(',').is_some_and(|(_, decimals)| decimals.len() <= MOST_DECIMALS);
    let decimal = run.replace(',', ".");
    let is_tempo = decimal.parse().is_ok_and(|number| UNLABELLED_TEMPOS.contains(&number));
    if has_few_decimals && is_tempo { decimal } else { run.to_owned() }
}

/// A key, or only its root: many loops are labelled "F" whether they are major or minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StatedKey {
    root: u8,
    scale: Option<Scale>,
}

impl StatedKey {
    /// Major or minor, on the root that is so many semitones above a C.
    pub fn on_root(semitones: u8) -> Self {
        Self { root: semitones % 12, scale: None }
    }

    /// The value of a tag, in which a root alone is major. DJs' programs write the Camelot wheel's "8A".
    pub fn in_tag(text: &str) -> Option<Self> {
        let on_wheel = || {
            let text = text.trim().to_ascii_uppercase();
            let (hour, side) = text.split_at_checked(text.len().checked_sub(1)?)?;
            // Each hour is a fifth, and 8 o'clock has no sharps or flats.
            let rise = 7 * (hour.parse::<i32>().ok().filter(|hour| (1..=12).contains(hour))? - 8);
            match side {
                "A" => Some(Key::new(9 + rise, Scale::MINOR)),
                "B" => Some(Key::new(rise, Scale::MAJOR)),
                _ => None,
            }
        };
        text.parse().ok().or_else(on_wheel).map(Key::into)
    }

    /// The key that it means, unless music that uses each semitone as much as `chroma` says is plainly in another.
    /// `heard` is the key that the music would be given without it.
    pub fn borne_out_by(self, chroma: &[f32; 12], heard: Key) -> Option<Key> {
        let total = chroma.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let outside = |key: Key| {
            let steps = key.scale().steps().iter();
            1.0 - steps.map(|step| chroma[usize::from(key.root() + step) % 12]).sum::<f32>() / total
        };
        let on_root = |scale| Key::new(self.root.into(), scale);
        let key = match (self.scale, outside(on_root(Scale::MINOR)) - outside(on_root(Scale::MAJOR))) {
            (Some(scale), _) => on_root(scale),
            (None, _) if heard.root() == self.root => heard,
            (None, ..0.0) => on_root(Scale::MINOR),
            (None, _) => on_root(Scale::MAJOR),
        };
        // Minor keys raise their seventh as a matter of course.
        let leading_note =
            if key.scale() == Scale::MINOR { chroma[usize::from(self.root + 11) % 12] } else { 0.0 };
        (outside(key) - leading_note / total / 2.0 <= outside(heard) + MOST_ACCIDENTALS).then_some(key)
    }

    /// Whether it has a scale, and not only a root.
    pub fn has_scale(self) -> bool {
        self.scale.is_some()
    }
}

impl From<Key> for StatedKey {
    fn from(key: Key) -> Self {
        Self { root: key.root(), scale: Some(key.scale()) }
    }
}

impl fmt::Display for StatedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = Key::new(self.root.into(), self.scale.unwrap_or(Scale::MAJOR));
        if self.has_scale() { key.fmt(f) } else { f.write_str(key.root_name()) }
    }
}

impl FromStr for StatedKey {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let key: Key = text.parse()?;
        // Only a root alone can still take a scale.
        let is_root_alone = format!("{} minor", text.trim()).parse::<Key>().is_ok();
        Ok(if is_root_alone { Self::on_root(key.root()) } else { key.into() })
    }
}

stored_as_text!(StatedKey, "A key such as \"F minor\", or a root such as \"F\" for either major or minor.");

#[cfg(test)]
mod tests {
    use super::*;

    fn in_name(name: &str, seconds: f64) -> (Option<f64>, String) {
        let Stated { bpm, key, .. } = Stated::in_name(name, Seconds(seconds));
        (bpm.map(|bpm| bpm.0), key.map(|key| key.to_string()).unwrap_or_default())
    }

    #[test]
    fn names_are_read_as_sample_packs_write_them() {
        for (name, bpm, key) in [
            ("Keys Loop 174 BPM Am", Some(174.0), "A minor"),
            ("pad_03_163bpm_Fmin", Some(163.0), "F minor"),
            ("Dusk - 87.5 bpm - C# Minor", Some(87.5), "C# minor"),
            ("Dusk 92,5 BPM Am", Some(92.5), "A minor"),
            ("Dusk, BPM 87,25, Am", Some(87.25), "A minor"),
            ("Loop 03,92 BPM,Am", Some(92.0), "A minor"),
            ("Loop 75,140 BPM", Some(140.0), ""),
            ("Loop 01 BPM 140 (F sharp major)", Some(140.0), "F# major"),
            ("vox_bbm_BPM92", Some(92.0), "Bb minor"),
            ("guitar-129-Eb_comp", Some(129.0), "Eb"),
            ("Bass A 128bpm G", Some(128.0), "G"),
            ("lead.Gm.150", Some(150.0), "G minor"),
            ("hook Em", None, "E minor"),
            ("flute D dorian", None, "D dorian"),
        ] {
            assert_eq!(in_name(name, 7.77), (bpm, key.to_owned()), "{name}");
        }
    }

    #[test]
    fn ordinary_names_state_nothing() {
        for name in [
            "",
            "I Am Here",
            "FM bass",
            "Memo 9.41 AM",
            "Take A",
            "a cab",
            "New Recording 104",
            "0 bpm",
            "é♯..",
        ] {
            assert_eq!(in_name(name, 7.77), (None, String::new()), "{name}");
        }
    }

    #[test]
    fn a_number_alone_is_a_tempo_if_the_file_is_whole_bars_of_it() {
        assert_eq!(in_name("keys_72_150_dry", 16.0 * 60.0 / 150.0).0, Some(150.0));
    }

    #[test]
    fn a_tag_may_use_the_camelot_wheel() {
        let read = |text| StatedKey::in_tag(text).map(|key| key.to_string()).unwrap_or_default();
        let written = ["8A", "1a", "12B", "Ebm", "F", "o", "13A", "", "é"];
        assert_eq!(
            written.map(read),
            ["A minor", "G# minor", "E major", "Eb minor", "F major", "", "", "", ""]
        );
    }
}
