//! The rows of a drum lane, and the changes that the producer may make to them.

use std::collections::BTreeSet;

use humroll_error::ErrorCode;
use humroll_score::{ChannelIndex, DrumRouting, DrumRow, NoteNumber};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Phrase,
    error::{Result, SketchError},
    graph::{Graph, Output},
    kernels::Transcribe,
};

/// In characters, for a row and for a kit.
const LONGEST_NAME: usize = 60;

/// What a drum lane has beside its hits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct DrumLane {
    /// Its rows. A hit's `midi` is the `note` of its row.
    pub rows: Vec<DrumRow>,
    /// Whether each row goes to its own channel, or all to the lane's.
    pub routing: DrumRouting,
    /// The name of the kit that it has learned from.
    pub kit: Option<String>,
    /// The notes of the rows for which it has examples: taught ones, or hits that the producer has set.
    pub taught: Vec<NoteNumber>,
}

/// A change to the rows of a drum lane.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum RowChange {
    /// Adds a row of the producer's own, as the last.
    Add {
        /// Such as "Clap".
        name: String,
    },
    /// Renames a row.
    Rename {
        /// The row's note.
        note: NoteNumber,
        /// Its new name.
        name: String,
    },
    /// Removes a row of the producer's own. Hits of the recording go back to the other rows, and any others go.
    Remove {
        /// The row's note.
        note: NoteNumber,
    },
    /// Chooses the channels of some rows.
    Channels(Vec<RowChannel>),
}

/// A row's destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RowChannel {
    /// The row's note.
    pub note: NoteNumber,
    /// Its channel in FL Studio, from 0. Without one, that is guessed again.
    #[serde(default, deserialize_with = "ChannelIndex::deserialize_unsigned")]
    #[schemars(with = "Option<u32>")]
    pub channel: Option<ChannelIndex>,
}

impl DrumLane {
    /// The standard rows come first, then the lane's own, and last one for each other note that occurs.
    pub(crate) fn of(lane: &Output, graph: &Graph, phrase: &Phrase) -> Self {
        let transcribe = graph.settings_of::<Transcribe>(lane).map(|(_, settings)| settings);
        let taught = transcribe.map(|it| it.learning().taught_notes()).unwrap_or_default();
        let played = BTreeSet::from_iter(phrase.notes.iter().map(|it| it.note.midi));

        let mut rows = Self::declared_rows(lane);
        for &note in played.union(&taught) {
            if rows.iter().all(|row| row.note != note) {
                rows.push(DrumRow::of_note(note));
            }
        }
        Self {
            rows,
            routing: lane.routing.unwrap_or_default(),
            kit: transcribe.and_then(|it| it.kit.clone()),
            taught: taught.into_iter().collect(),
        }
    }

    /// The rows that a lane has whatever its notes.
    pub(crate) fn declared_rows(lane: &Output) -> Vec<DrumRow> {
        let as_declared =
            |row: DrumRow| lane.rows.iter().find(|it| it.note == row.note).cloned().unwrap_or(row);
        let own = lane.rows.iter().filter(|row| row.drum().is_none()).cloned();
        DrumRow::standard().map(as_declared).into_iter().chain(own).collect()
    }

    /// The row that has the hits of `note`.
    pub fn row(&self, note: NoteNumber) -> Option<&DrumRow> {
        self.rows.iter().find(|row| row.note == note)
    }
}

impl RowChange {
    /// What becomes of `rows`.
    pub(crate) fn applied_to(&self, mut rows: Vec<DrumRow>) -> Result<Vec<DrumRow>> {
        match self {
            Self::Add { name } => return with_new_row(rows, name),
            Self::Rename { note, name } => {
                let index = index_of(&rows, *note)?;
                rows[index].name = free_name(rows.iter().filter(|row| row.note != *note), name)?;
            }
            Self::Remove { note } => {
                let row = rows.remove(index_of(&rows, *note)?);
                if row.drum().is_some() {
                    let message =
                        format!("Every drum lane has the row {:?}. Delete its hits instead.", row.name);
                    return Err(SketchError::refused(ErrorCode::BadArguments, message));
                }
            }
            Self::Channels(channels) => {
                for &RowChannel { note, channel } in channels {
                    let index = index_of(&rows, note)?;
                    rows[index].channel = channel;
                }
            }
        }
        Ok(rows)
    }
}

/// `rows`, and after them one called `name`.
pub(crate) fn with_new_row(mut rows: Vec<DrumRow>, name: &str) -> Result<Vec<DrumRow>> {
    let name = free_name(rows.iter(), name)?;
    let row = DrumRow::beside(&rows, &name).filter(|_| rows.len() < DrumRow::MOST).ok_or_else(|| {
        let message =
            format!("There is no room for {name:?} among at most {} rows. Remove one.", DrumRow::MOST);
        SketchError::refused(ErrorCode::OutOfRange, message)
    })?;
    rows.push(row);
    Ok(rows)
}

fn index_of(rows: &[DrumRow], note: NoteNumber) -> Result<usize> {
    rows.iter().position(|row| row.note == note).ok_or_else(|| {
        let known = Vec::from_iter(rows.iter().map(|row| format!("{} ({})", row.note.get(), row.name)));
        let message = format!("No row has the note {}. The rows are: {}.", note.get(), known.join(", "));
        SketchError::refused(ErrorCode::UnknownName, message)
    })
}

fn free_name<'a>(mut others: impl Iterator<Item = &'a DrumRow>, name: &str) -> Result<String> {
    let name = checked_name("row", name)?;
    if others.any(|row| row.is_named(name)) {
        let message = format!("There is a row called {name:?} already. Choose another name.");
        return Err(SketchError::refused(ErrorCode::BadArguments, message));
    }
    Ok(name.to_owned())
}

/// The name of a row or a kit, as `kind` says, without the spaces around it.
pub(super) fn checked_name<'a>(kind: &str, name: &'a str) -> Result<&'a str> {
    let name = name.trim();
    if name.is_empty() || name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
        let message = format!("A {kind} needs a name of 1 to {LONGEST_NAME} characters, on one line.");
        return Err(SketchError::refused(ErrorCode::BadArguments, message));
    }
    Ok(name)
}
