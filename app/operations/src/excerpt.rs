//! The part of some notes that a result shows: a page of a range, with each bar's chord.

use std::collections::BTreeMap;

use humroll_error::{Error, ErrorCode, Result};
use humroll_notation::{Bars, NoteRange, RollNote, bar_of, chords_by_bar, key_of};
use humroll_score::{Key, Meter, Note, Ppq};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Notes that are not in a piano roll are written to FL Studio's usual resolution.
pub(crate) const USUAL_PPQ: Ppq = Ppq(96);
/// In bytes of JSON. MCP sends a result twice, once with its quotes escaped, and all of that has to fit in 40 KB.
pub(crate) const PAGE_BYTES: usize = 15_000;
/// No note takes fewer, so a page has room for no more than follow from this.
const FEWEST_BYTES_A_NOTE: usize = 3;
/// A page names the chords of this many more bars than it has notes, for notes that are held.
const SPARE_BARS: usize = 64;
/// How many notes a write shows of those that it has made.
const NOTES_OF_AN_OPENING: usize = 80;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NoteFormat {
    Notation,
    #[default]
    Json,
}

/// What a read asks for.
pub(crate) struct Request {
    pub(crate) range: NoteRange,
    pub(crate) format: NoteFormat,
    pub(crate) offset: usize,
    /// Without one, as many notes as fit in `room`.
    pub(crate) limit: Option<usize>,
    /// In bytes of JSON.
    pub(crate) room: usize,
}

/// All the notes of a roll or a lane, in order of their starts, each also as JSON gives it.
pub(crate) struct Readable<J> {
    pub(crate) notes: Vec<(RollNote, J)>,
    pub(crate) meter: Meter,
    pub(crate) ppq: Ppq,
    pub(crate) key: Option<Key>,
}

/// What a read says beside its JSON notes.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Excerpt {
    /// How many notes the range has, on all pages.
    count: usize,
    /// Each bar's, as in "1:Am 2:F,G 3:(C)". One in brackets is not played, but suggested by the notes.
    chords: Option<String>,
    /// The notes, in that format.
    #[serde(skip_serializing_if = "Option::is_none")]
    notation: Option<String>,
    /// The offset of the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    /// The same in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    more: Option<String>,
}

impl<J: Clone + Serialize> Readable<J> {
    /// The page that is asked for, with its notes if they are to be JSON.
    pub(crate) fn page(&self, request: &Request) -> Result<(Excerpt, Option<Vec<J>>)> {
        let all = Vec::from_iter(self.notes.iter().map(|(it, _)| it.note.clone()));
        let is_chosen = request.range.select(&all, self.meter);
        let chosen = Vec::from_iter(self.notes.iter().zip(is_chosen).filter(|it| it.1).map(|it| it.0));
        let Some(rest) = chosen.get(request.offset..) else {
            let message =
                format!("The range has {} notes, so there is no page at that offset.", chosen.len());
            return Err(Error::new(ErrorCode::OutOfRange, message).with("field", "offset"));
        };
        let audible = audible(self.notes.iter().map(|(it, _)| it));
        let chords = self.key.map(|key| chords_by_bar(&audible, self.meter, key));
        let page = |length: usize| self.first_of(rest, length, chords.as_ref(), request);
        if let Some(limit) = request.limit {
            return Ok(page(limit.min(rest.len())));
        }

        let fits =
            |&length: &usize| serde_json::to_vec(&page(length)).is_ok_and(|it| it.len() <= request.room);
        let most = rest.len().min(request.room / FEWEST_BYTES_A_NOTE).max(rest.len().min(1));
        if fits(&most) {
            return Ok(page(most));
        }
        let fitting = Vec::from_iter(1..most).partition_point(fits).max(most.min(1));
        Ok(page(in_whole_bars(fitting, rest, |(it, _)| bar_of(it.note.start, self.meter))))
    }

    /// The page that has the first `length` of the `rest` of the range.
    fn first_of(
        &self,
        rest: &[&(RollNote, J)],
        length: usize,
        chords: Option<&BTreeMap<u32, String>>,
        request: &Request,
    ) -> (Excerpt, Option<Vec<J>>) {
        let shown = &rest[..length];
        let count = request.offset + rest.len();
        let next_offset = (length < rest.len()).then_some(request.offset + length);
        let bar = |(it, _): &&(RollNote, J)| bar_of(it.note.start, self.meter);
        let asked = request.range.bars.unwrap_or(Bars::ALL);
        let bars = Bars {
            first: shown.first().filter(|_| request.offset > 0).map_or(asked.first, bar),
            last: shown.last().filter(|_| next_offset.is_some()).map(bar).or(asked.last),
        };
        let chords = chords.map(|chords| {
            let named = chords.range(bars.first..).take_while(|&(&bar, _)| bars.contains(bar));
            in_a_line(named.take(length + SPARE_BARS))
        });

        let is_json = request.format == NoteFormat::Json;
        let notation = (!is_json).then(|| {
            let notes = Vec::from_iter(shown.iter().map(|(it, _)| it.clone()));
            humroll_notation::write(&notes, self.meter, self.ppq, self.key)
        });
        let more = next_offset.map(|next| {
            let shorter = if is_json { " With format \"notation\", a page holds over ten times as many." } else { "" };
            format!("This page has {length} of {count} notes, of bars {bars}. For the next, give offset {next}.{shorter}")
        });
        let notes = is_json.then(|| shown.iter().map(|(_, json)| json.clone()).collect());
        (Excerpt { count, chords, notation, next_offset, more }, notes)
    }
}

/// Some notes as notation, all of them.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Notated {
    /// Bars and beats count from 1, and C4 is MIDI 60.
    notation: String,
    /// Each bar's, as in "1:Am 2:F,G 3:(C)". One in brackets is not played, but suggested by the notes.
    chords: Option<String>,
}

impl Notated {
    pub(crate) fn of(notes: Vec<Note>, meter: Meter, key: Option<Key>) -> Self {
        let chords = key.map(|key| in_a_line(chords_by_bar(&notes, meter, key).iter()));
        let notes = Vec::from_iter(notes.into_iter().map(RollNote::from));
        Self { notation: humroll_notation::write(&notes, meter, USUAL_PPQ, key), chords }
    }
}

fn in_a_line<'c>(chords: impl Iterator<Item = (&'c u32, &'c String)>) -> String {
    Vec::from_iter(chords.map(|(bar, name)| format!("{bar}:{name}"))).join(" ")
}

/// Those that are not muted.
pub(crate) fn audible<'n>(notes: impl IntoIterator<Item = &'n RollNote>) -> Vec<Note> {
    notes.into_iter().filter_map(RollNote::for_lane).collect()
}

/// `length`, or as much less as it takes not to end within a bar, unless that is the first.
fn in_whole_bars<T>(length: usize, notes: &[T], bar: impl Fn(&T) -> u32) -> usize {
    let whole = notes.get(length).map(|next| notes.partition_point(|it| bar(it) < bar(next)));
    whole.filter(|&whole| whole > 0).unwrap_or(length)
}

/// `notes` as notation. Of many, it has the first bars, and a comment that says so.
pub(crate) fn opening(mut notes: Vec<RollNote>, meter: Meter) -> String {
    notes.sort_by(|a, b| a.note.start.0.total_cmp(&b.note.start.0));
    let length =
        in_whole_bars(NOTES_OF_AN_OPENING.min(notes.len()), &notes, |it| bar_of(it.note.start, meter));
    let shown = &notes[..length];
    let text = humroll_notation::write(shown, meter, USUAL_PPQ, key_of(&audible(shown), None));
    match notes.len() - length {
        0 => text,
        more => format!("{text}\n# and {more} more notes, which piano_roll_read gives"),
    }
}
