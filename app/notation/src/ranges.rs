//! Choosing notes by their bars and their pitches.

use std::{borrow::Cow, fmt, ops::RangeInclusive, str::FromStr};

use humroll_score::{Meter, Note, NoteNumber};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

use crate::{BentNotes, bar_of, pitch, words::whole};

/// Bars that follow each other, counted from 1 as FL Studio shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bars {
    /// The first of them.
    pub first: u32,
    /// The last of them. Without one, they go on to the end.
    pub last: Option<u32>,
}

impl Bars {
    /// All that there are.
    pub const ALL: Self = Self { first: 1, last: None };

    /// Whether `bar` is one of them.
    pub fn contains(self, bar: u32) -> bool {
        (self.first..=self.last.unwrap_or(u32::MAX)).contains(&bar)
    }
}

impl FromStr for Bars {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
        let read = || {
            let first = whole(first.trim()).filter(|&bar| bar > 0)?;
            let last = match last.trim() {
                "" => None,
                last => Some(whole(last).filter(|&last| last >= first)?),
            };
            Some(Self { first, last })
        };
        read().ok_or("bars count from 1; write one bar as 3, several as 3-4, or up to the end as 3-")
    }
}

impl fmt::Display for Bars {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.last {
            Some(last) if last == self.first => write!(f, "{last}"),
            Some(last) => write!(f, "{}-{last}", self.first),
            None => write!(f, "{}-", self.first),
        }
    }
}

/// Some of the notes of MIDI.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pitches(Vec<RangeInclusive<NoteNumber>>);

impl Pitches {
    /// The same, `semitones` higher, as far as MIDI's range goes.
    pub fn transposed(&self, semitones: i64) -> Self {
        let moved = |note: &NoteNumber| NoteNumber::saturating(i64::from(note.get()) + semitones);
        Self(self.0.iter().map(|range| moved(range.start())..=moved(range.end())).collect())
    }
}

impl FromStr for Pitches {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        /// `C#-1 - C#-1`, with room to spare. It bounds the work of trying each hyphen.
        const LONGEST_RANGE: usize = 32;
        let one = |text: &str| {
            let number = whole(text.trim()).and_then(|number| i64::from(number).try_into().ok());
            number.or_else(|| pitch::named(text.trim()))
        };
        let range = |text: &str| {
            let text = Some(text.trim()).filter(|text| text.len() <= LONGEST_RANGE)?;
            // The lowest octave has a hyphen of its own.
            let halves = text.match_indices('-').map(|(at, _)| (&text[..at], &text[at + 1..]));
            let mut ends = halves.chain([(text, text)]).filter_map(|(low, high)| one(low).zip(one(high)));
            ends.next().map(|(one, other)| one.min(other)..=one.max(other))
        };
        let ranges = text.split(',').map(range).collect::<Option<Vec<_>>>();
        ranges.filter(|ranges| ranges.len() <= usize::from(NoteNumber::MAX.get()) + 1).map(Self).ok_or(
            "write a note with its octave or its MIDI number, a range such as C2-B3 or 36-59, or several of those \
             between commas; C4 is 60",
        )
    }
}

/// Lets a type be an argument, given as its text or, where that is a number, as the number.
macro_rules! given_as_text {
    ($name:ident, $description:literal) => {
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                from.deserialize_any(Spelling($description))?.parse().map_err(de::Error::custom)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "string", "description": $description })
            }
        }
    };
}
given_as_text!(Bars, "Bars from 1, such as 3, 3-4 or 3-.");
given_as_text!(Pitches, "Such as C2-B3, or C2,D2. C4 is 60.");

struct Spelling(&'static str);

impl de::Visitor<'_> for Spelling {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a string: {}", self.0.trim_end_matches('.'))
    }

    fn visit_str<E>(self, text: &str) -> Result<String, E> {
        Ok(text.to_owned())
    }

    fn visit_u64<E>(self, number: u64) -> Result<String, E> {
        Ok(number.to_string())
    }
}

/// The notes that start in some bars, at some pitches. What is left out sets no limit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NoteRange {
    /// The bars.
    pub bars: Option<Bars>,
    /// The pitches.
    pub pitches: Option<Pitches>,
}

impl NoteRange {
    /// Whether it sets no limit.
    pub fn is_everything(&self) -> bool {
        *self == Self::default()
    }

    /// Whether `note` itself starts in the range.
    pub fn contains(&self, note: &Note, meter: Meter) -> bool {
        self.bars.is_none_or(|bars| bars.contains(bar_of(note.start, meter)))
            && self.pitches.as_ref().is_none_or(|it| it.0.iter().any(|range| range.contains(&note.midi)))
    }

    /// For each of `notes`, whether it is in the range. A slide is, if the note that it bends is.
    pub fn select(&self, notes: &[Note], meter: Meter) -> Vec<bool> {
        BentNotes::among(notes).select(|note| self.contains(note, meter))
    }
}
