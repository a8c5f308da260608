//! What the producer or a program asks to have done to notes.

use humroll_score::Note;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::NoteId;

/// Changes to a lane's notes, made together or not at all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NoteEdits {
    /// New notes.
    pub add: Vec<Note>,
    /// Notes to move, resize or play harder. One that is named several times is sliced into those pieces.
    pub change: Vec<NoteChange>,
    /// Notes to remove.
    pub delete: Vec<NoteId>,
    /// Notes that stay in the lane, but are neither played nor delivered.
    pub mute: Vec<NoteId>,
    /// Muted notes to bring back.
    pub unmute: Vec<NoteId>,
}

/// What a note is to become.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoteChange {
    /// The note.
    pub id: NoteId,
    /// Its new place, length, pitch and velocity.
    pub to: Note,
}
