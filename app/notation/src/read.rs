//! From text to notes.

use std::borrow::Cow;

use humroll_error::{Error, Result};
use humroll_score::{Beats, MAX_NOTES, Meter, Note, NoteNumber};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use crate::{
    note::{LEVEL_STEPS, RollNote},
    words::{Position, Word},
};

/// Until the text gives others: a quarter note, at FL Studio's usual velocity.
const FIRST_LENGTH: Beats = Beats(1.0);
const FIRST_VELOCITY: f32 = (100.0 / LEVEL_STEPS) as f32;
/// In characters. A message quotes no more of a word.
const LONGEST_QUOTE: usize = 40;

/// Notes as text, in an argument called `notation`.
#[derive(Clone, Debug, Deserialize)]
pub struct Notation(pub String);

impl JsonSchema for Notation {
    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

/// A position, and the words up to the next.
struct Entry<'t> {
    /// The position, as a slice of the text.
    written: &'t str,
    position: Position,
    pitches: Vec<NoteNumber>,
    /// All but the pitch and the start of its notes.
    like: RollNote,
    times: usize,
    /// The kinds of word that it has had.
    said: Vec<&'static str>,
}

impl Entry<'_> {
    fn note_count(&self) -> usize {
        let Position { bars, beats } = &self.position;
        let bars = (bars.end() - bars.start()) as usize + 1;
        [beats.len(), self.pitches.len(), self.times].into_iter().fold(bars, usize::saturating_mul)
    }
}

impl Notation {
    /// Finds every mistake that does not depend on the time signature. Here it is one to have no notes.
    pub fn check(&self) -> Result<()> {
        if self.entries()?.is_empty() {
            return Err(Error::bad_argument(
                "notation",
                "The notation has no notes. Write some, as in 1|1 C4 1/8.",
            ));
        }
        Ok(())
    }

    /// Its notes, in the order written. An error has the `line` and the `column` of the mistake, both from 1.
    pub fn notes(&self, meter: Meter) -> Result<Vec<RollNote>> {
        let mut notes = Vec::new();
        for Entry { written, position, pitches, like, times, .. } in self.entries()? {
            let counts = meter.numerator;
            if position.beats.iter().any(|&beat| beat >= f64::from(counts) + 1.0) {
                let cause = format!("is past the end of its bar, which in {meter} has beats 1 to {counts}");
                return Err(self.mistake(written, &cause));
            }
            let bar_starts = position.bars.map(|bar| meter.bar() * f64::from(bar - 1));
            let firsts = bar_starts
                .flat_map(|bar| position.beats.iter().map(move |beat| bar + meter.count() * (beat - 1.0)));
            let length = like.note.length;
            for start in firsts.flat_map(|first| (0..times).map(move |time| first + length * time as f64)) {
                if start + length > Beats::FURTHEST {
                    return Err(self.mistake(written, "has a note that does not end within 100,000 beats"));
                }
                let at_pitch = |&midi| RollNote { note: Note { start, midi, ..like.note.clone() }, ..like };
                notes.extend(pitches.iter().map(at_pitch));
            }
        }
        Ok(notes)
    }

    /// Those of its notes that a lane can hold.
    pub fn lane_notes(&self, meter: Meter) -> Result<Vec<Note>> {
        Ok(self.notes(meter)?.iter().filter_map(RollNote::for_lane).collect())
    }

    fn entries(&self) -> Result<Vec<Entry<'_>>> {
        let mut entries: Vec<Entry<'_>> = Vec::new();
        let mut note_count = 0;
        for written in self.words() {
            let word = Word::read(written).map_err(|cause| self.mistake(written, &cause))?;
            match (word, entries.last_mut()) {
                (Word::Position(position), last) => {
                    let mut carried = (FIRST_LENGTH, FIRST_VELOCITY);
                    if let Some(last) = last {
                        self.close(last, &mut note_count)?;
                        carried = (last.like.note.length, last.like.note.velocity);
                    }
                    let like = Note::new(Beats(0.0), carried.0, NoteNumber::MIN, carried.1).into();
                    entries.push(Entry {
                        written,
                        position,
                        pitches: Vec::new(),
                        like,
                        times: 1,
                        said: Vec::new(),
                    });
                }
                (word, Some(entry)) => self.add(word, written, entry)?,
                (_, None) => {
                    let cause = "comes before any position. Start with BAR|BEAT, as in 1|1 C4 1/8 v100";
                    return Err(self.mistake(written, cause));
                }
            }
        }
        entries.last().map_or(Ok(()), |last| self.close(last, &mut note_count))?;
        Ok(entries)
    }

    fn add(&self, word: Word, written: &str, entry: &mut Entry<'_>) -> Result<()> {
        if let Some(kind) = word.kind() {
            if entry.said.contains(&kind) {
                let cause = format!(
                    "is a second {kind} for the notes at {}. Give each note that differs a position of its own",
                    quoted(entry.written)
                );
                return Err(self.mistake(written, &cause));
            }
            entry.said.push(kind);
        }
        match word {
            Word::Position(_) => unreachable!("a position starts an entry"),
            Word::Pitch(pitch) => entry.pitches.push(pitch),
            Word::Length(length) => entry.like.note.length = length,
            Word::Velocity(velocity) => entry.like.note.velocity = velocity,
            Word::Times(times) => entry.times = times,
            Word::Setting(setting, value) => (setting.set)(&mut entry.like, value),
        }
        Ok(())
    }

    /// Checks an entry that is complete, and counts its notes.
    fn close(&self, entry: &Entry<'_>, note_count: &mut usize) -> Result<()> {
        *note_count = note_count.saturating_add(entry.note_count());
        let cause = if entry.pitches.is_empty() {
            "has no note. Put a name such as C4 after it; a rest needs no entry".to_owned()
        } else if entry.times > 1 && entry.like.is_step() {
            "repeats a step, which has no length to repeat by. List its beats, as in 1|1,2,3,4".to_owned()
        } else if *note_count > MAX_NOTES {
            format!("brings the notes to more than {MAX_NOTES}, the limit. Write fewer")
        } else {
            return Ok(());
        };
        Err(self.mistake(entry.written, &cause))
    }

    /// Each is a slice of the text. A comment runs from a word that starts with `#` to the end of its line.
    fn words(&self) -> impl Iterator<Item = &str> {
        let spaced = self.0.lines().flat_map(|line| {
            line.split(|it: char| it.is_whitespace() || it == ';').take_while(|word| !word.starts_with('#'))
        });
        // Commas part a position's beats, and elsewhere count as spaces.
        let parted = spaced.flat_map(|word| {
            let most = if word.contains('|') { 1 } else { usize::MAX };
            word.trim_matches(',').splitn(most, ',')
        });
        parted.filter(|word| !word.is_empty())
    }

    /// `word` is a slice of the text, and `cause` completes a sentence that starts with it.
    fn mistake(&self, word: &str, cause: &str) -> Error {
        let before = &self.0[..word.as_ptr().addr() - self.0.as_ptr().addr()];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
        let word = quoted(word);
        let message =
            format!("In notation, at line {line}, column {column}: {word} {cause}. Nothing was changed.");
        Error::bad_argument("notation", message).with("line", line).with("column", column)
    }
}

fn quoted(word: &str) -> String {
    format!("'{}'", String::from_iter(word.chars().take(LONGEST_QUOTE)))
}
