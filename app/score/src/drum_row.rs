//! The rows of a drum lane. A hit is a note whose number is its row's note in General MIDI's kit.

use std::collections::HashSet;

use humroll_dsp::Drum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ChannelIndex, NoteNumber};

/// What the command line calls each of [`Drum::ALL`].
const SHORT_NAMES: [&str; 4] = ["kick", "snare", "clhat", "ophat"];

const FIRST_NAMED_NOTE: u8 = 35;
/// General MIDI's percussion from that note on, as producers call it.
#[rustfmt::skip]
const NAMES: [&str; 47] = [
    "Kick 2", "Kick", "Rim", "Snare", "Clap", "Snare 2", "Low floor tom", "Closed hat", "High floor tom",
    "Pedal hat", "Low tom", "Open hat", "Low-mid tom", "High-mid tom", "Crash", "High tom", "Ride", "China",
    "Ride bell", "Tambourine", "Splash", "Cowbell", "Crash 2", "Vibraslap", "Ride 2", "High bongo", "Low bongo",
    "Muted conga", "High conga", "Low conga", "High timbale", "Low timbale", "High agogo", "Low agogo", "Cabasa",
    "Shaker", "Short whistle", "Long whistle", "Short guiro", "Long guiro", "Claves", "High wood block",
    "Low wood block", "Muted cuica", "Open cuica", "Muted triangle", "Open triangle",
];

/// Words in a row's name that tell its note, where the whole name is none of General MIDI's.
const WORDS: [(&str, u8); 12] = [
    ("clap", 39),
    ("snap", 39),
    ("rim", 37),
    ("rimshot", 37),
    ("tom", 45),
    ("crash", 49),
    ("cymbal", 49),
    ("ride", 51),
    ("shaker", 70),
    ("kick", 35),
    ("snare", 40),
    ("hat", 44),
];

/// For a row whose name tells nothing: short sounds that a later row is unlikely to ask for.
const SPARE_NOTES: [u8; DrumRow::MOST] = [75, 76, 77, 67, 68, 60, 61, 62];

/// One drum of a lane.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DrumRow {
    /// Its name for people.
    pub name: String,
    /// The MIDI number of its hits, from General MIDI's kit.
    pub note: NoteNumber,
    /// Its channel in FL Studio, from 0. Without one, that is guessed from the channels' names.
    #[serde(default, deserialize_with = "ChannelIndex::deserialize_unsigned")]
    #[schemars(with = "Option<u32>")]
    pub channel: Option<ChannelIndex>,
}

/// Where the rows of a drum lane go in FL Studio.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DrumRouting {
    /// Each to its own channel.
    #[default]
    Rows,
    /// All to the lane's channel, on General MIDI's notes.
    GeneralMidi,
    /// All to the lane's channel, on the notes of FPC's pads.
    Fpc,
}

impl DrumRow {
    /// The most rows that a recording's hits are sorted into.
    pub const MOST: usize = 8;

    /// Kick, snare, closed hat and open hat.
    pub fn standard() -> [Self; 4] {
        Drum::ALL.map(|drum| Self::of_note(NoteNumber::saturating(drum.general_midi().into())))
    }

    /// The row among `rows` that has this name. A standard row also answers to the name that it first had, and to
    /// `kick`, `snare`, `clhat` or `ophat`.
    pub fn named<'a>(rows: &'a [Self], name: &str) -> Option<&'a Self> {
        let is_meant = |(row, short): &(Self, &str)| row.is_named(name) || short.eq_ignore_ascii_case(name);
        let standard = || {
            let (standard, _) = Self::standard().into_iter().zip(SHORT_NAMES).find(is_meant)?;
            rows.iter().find(|row| row.note == standard.note)
        };
        rows.iter().find(|row| row.is_named(name)).or_else(standard)
    }

    /// The row of `note`, named as in General MIDI.
    pub fn of_note(note: NoteNumber) -> Self {
        let named = note.get().checked_sub(FIRST_NAMED_NOTE).and_then(|index| NAMES.get(usize::from(index)));
        let name = named.map_or_else(|| format!("Note {}", note.get()), |&name| name.to_owned());
        Self { name, note, channel: None }
    }

    /// A row called `name`, on the note that suits the name best of those that `others` leave free.
    pub fn beside(others: &[Self], name: &str) -> Option<Self> {
        let by_name = (FIRST_NAMED_NOTE..).zip(NAMES).filter(|(_, known)| known.eq_ignore_ascii_case(name));
        let has_word =
            |word: &str| name.split(|it: char| !it.is_alphabetic()).any(|it| it.eq_ignore_ascii_case(word));
        let by_word = WORDS.into_iter().filter(|(word, _)| has_word(word)).map(|(_, note)| note);
        let mut notes = by_name.map(|(note, _)| note).chain(by_word).chain(SPARE_NOTES);
        let free = notes.find(|&note| others.iter().all(|row| row.note.get() != note))?;
        Some(Self { name: name.to_owned(), note: NoteNumber::saturating(free.into()), channel: None })
    }

    /// Names what is wrong with a stored list of rows.
    pub fn check_all(rows: &[Self]) -> Result<(), String> {
        let mut notes = HashSet::new();
        match rows.iter().position(|row| !notes.insert(row.note)) {
            Some(index) => Err(format!("rows[{index}] needs a note of its own")),
            None => Ok(()),
        }
    }

    /// The drum that it is, unless it is one of the producer's own.
    pub fn drum(&self) -> Option<Drum> {
        Drum::ALL.into_iter().find(|drum| drum.general_midi() == self.note.get())
    }

    /// Whether it has this name, in any case.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.to_lowercase()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_row_gets_the_note_of_its_name_if_that_is_free() {
        let mut rows = DrumRow::standard().to_vec();
        for name in ["clap", "Big clap", "Rim shot", "Deep KICK", "Cowbell", "Zap"] {
            rows.push(DrumRow::beside(&rows, name).unwrap());
        }
        let notes = Vec::from_iter(rows.iter().map(|row| row.note.get()));
        assert_eq!(notes, [36, 38, 42, 46, 39, 75, 37, 35, 56, 76]);
    }

    #[test]
    fn every_note_has_a_name_of_its_own() {
        let rows = Vec::from_iter((0..128).map(|note| DrumRow::of_note(NoteNumber::saturating(note))));
        assert_eq!(HashSet::<&String>::from_iter(rows.iter().map(|it| &it.name)).len(), 128);
        assert!(DrumRow::standard().iter().all(|row| rows.contains(row) && row.drum().is_some()));
        assert_eq!([&rows[81].name, &rows[82].name], ["Open triangle", "Note 82"]);
    }
}
