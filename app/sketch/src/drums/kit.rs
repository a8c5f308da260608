//! A kit: recordings of how one producer makes each drum.
//!
//! It holds audio, and not what the engine measures in that, so that it outlives a better engine.

use std::collections::BTreeMap;

use humroll_dsp::{Seconds, live::LiveKit};
use humroll_error::ErrorCode;
use humroll_score::DrumRow;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::with_new_row;
use crate::{
    Progress, TaughtAudio,
    error::{Result, SketchError},
    kernels::Example,
};

/// Rows, and recordings with examples of them.
#[derive(Clone)]
pub struct Kit {
    /// What it is called, if it is kept for later sketches.
    pub name: Option<String>,
    /// The standard rows, and then the producer's own.
    pub(crate) rows: Vec<DrumRow>,
    /// Each `file` is a key of `audio`, once that has been read.
    pub(crate) examples: Vec<Example>,
    pub(crate) audio: BTreeMap<String, TaughtAudio>,
}

/// A stretch of a recording that holds hits of one drum alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TaughtPart {
    /// A row's name, or kick, snare, clhat or ophat. Any other name adds a row.
    pub row: String,
    /// Where it starts.
    #[serde(default)]
    pub from: Seconds,
    /// Where it ends. Without this, with the recording.
    pub to: Option<Seconds>,
}

impl TaughtPart {
    /// All of a recording.
    pub fn whole(row: &str) -> Self {
        Self { row: row.to_owned(), ..Self::default() }
    }

    /// How many hits of `audio` it holds. It fails if there are none.
    pub fn count_hits(&self, audio: &TaughtAudio) -> Result<usize, SketchError> {
        let count = audio.hits_between(Some(self.from), self.to).len();
        if count > 0 {
            return Ok(count);
        }
        let row = format!("{:.64}", self.row.trim());
        let message = format!(
            "No hits of {row:?} were heard in {}, so it was not taught. \
             Record about five of that sound, with a gap after each.",
            audio.described()
        );
        Err(SketchError::refused(ErrorCode::NoNotes, message).with("row", row))
    }
}

impl Default for Kit {
    fn default() -> Self {
        Self { name: None, rows: DrumRow::standard().into(), examples: Vec::new(), audio: BTreeMap::new() }
    }
}

impl Kit {
    /// This kit, with the hits in each part of a recording as examples. They replace those that their rows had.
    pub fn taught(mut self, parts: &[(TaughtAudio, TaughtPart)]) -> Result<Self, SketchError> {
        let mut examples = Vec::new();
        for (audio, part) in parts {
            part.count_hits(audio)?;
            if DrumRow::named(&self.rows, part.row.trim()).is_none() {
                self.rows = with_new_row(self.rows, &part.row)?;
            }
            let note = DrumRow::named(&self.rows, part.row.trim()).expect("the row has been added").note;
            let from = Some(part.from).filter(|&from| from > Seconds(0.0));
            self.examples.retain(|old| old.note != note);
            examples.push((Example { file: audio.file_name(), note, from, to: part.to }, audio));
        }
        examples.into_iter().for_each(|(example, audio)| self.add(example, audio));
        Ok(self)
    }

    /// Adds `example`, which lies in `audio` whatever file it names.
    pub(crate) fn add(&mut self, example: Example, audio: &TaughtAudio) {
        let example = Example { file: audio.file_name(), ..example };
        self.audio.insert(example.file.clone(), audio.clone());
        // The same hits cannot be two drums, and the later word holds.
        self.examples.retain(|old| *old != Example { note: old.note, ..example.clone() });
        self.examples.push(example);
    }

    /// Its examples, for the live trigger. This decodes their recordings.
    pub fn for_live(&self, progress: Progress<'_>) -> Result<LiveKit, SketchError> {
        let mut live = LiveKit::default();
        for (file, audio) in &self.audio {
            let candidates = audio.live_candidates(progress)?;
            let onsets = |from, to| Vec::from_iter(audio.hits_between(from, to).iter().map(|hit| hit.onset));
            let all_onsets = onsets(None, None);
            for example in self.examples.iter().filter(|example| example.file == *file) {
                live.teach(example.note.get(), &candidates, &onsets(example.from, example.to), &all_onsets);
            }
        }
        Ok(live)
    }

    /// The rows that have examples.
    pub fn taught_rows(&self) -> impl Iterator<Item = &DrumRow> {
        self.rows.iter().filter(|row| self.examples.iter().any(|example| example.note == row.note))
    }
}
