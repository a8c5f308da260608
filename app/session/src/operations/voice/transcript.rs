//! A recording's notes as agents get them: in seconds, and within the limits that they ask for.

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use humroll_dsp::{Hertz, Pitch, Seconds};
use humroll_error::{Error, ErrorCode, Result};
use humroll_score::{Auto, Bpm, Key, KeyChoice};
use humroll_sketch::{Engine, Settings, Sketch, Take};
use schemars::JsonSchema;
use serde::Serialize;

use super::Heard;
use crate::{Job, NoteReport, Session, operations::models::listen_for_chords};

/// The notes of a recording.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Transcript {
    /// The recording or, in the window, the sketch that keeps it.
    pub(super) audio_path: PathBuf,
    pub(crate) notes: Vec<Heard>,
    pub(super) count: usize,
    /// pyin, or basic-pitch if polyphonic.
    pub(crate) engine: &'static str,
    pub(crate) key: Option<Key>,
    /// The key and tuning that were found, or why there are no notes.
    pub(super) summary: String,
    pub(crate) warnings: Vec<String>,
}

/// Which notes to find, and which to keep.
pub(crate) struct Filter {
    pub(super) engine: Engine,
    pub(super) shortest: f64,
    pub(super) hertz: RangeInclusive<f32>,
    pub(super) key: Option<Key>,
}

impl Filter {
    pub(crate) fn keeping_all(polyphonic: bool) -> Self {
        let engine = if polyphonic { Engine::BasicPitch } else { Engine::Pyin };
        Self { engine, shortest: 0.0, hertz: 0.0..=f32::MAX, key: None }
    }

    pub(super) fn new(shortest: f64, hertz: RangeInclusive<f32>, polyphonic: bool) -> Result<Self> {
        if hertz.is_empty() {
            return Err(Error::new(ErrorCode::BadArguments, "fmax_hz must be above fmin_hz.")
                .with("field", "fmax_hz"));
        }
        Ok(Self { shortest, hertz, ..Self::keeping_all(polyphonic) })
    }

    pub(crate) fn transcribe_file(&self, session: &Session, job: &Job, path: &Path) -> Result<Transcript> {
        let take = Take::read(path, &mut job.analysing("Listening to the file.".to_owned()))?;
        self.transcribe(session, job, &take, path.to_owned())
    }

    pub(super) fn transcribe(
        &self,
        session: &Session,
        job: &Job,
        take: &Take,
        audio_path: PathBuf,
    ) -> Result<Transcript> {
        listen_for_chords(session, job, take, self.engine)?;
        let mut settings = Settings::default();
        (settings.bpm, settings.bar_one) =
            (Some(Auto::Given(Bpm::default())), Some(Auto::Given(Seconds(0.0))));
        (settings.engine, settings.key) = (Some(self.engine), self.key.map(KeyChoice::Given));
        let lane = Sketch::in_memory(session.models()).add_take(take, None, &settings)?;
        if let Some(cause) = &lane.phrase.why_no_chords {
            return Err(Error::new(cause.code, &cause.message));
        }

        let is_kept = |note: &NoteReport| {
            (note.offset_s - note.onset_s).0 >= self.shortest
                && self.hertz.contains(&Hertz::from(Pitch(note.sung_midi as f32)).0)
        };
        let notes: Vec<Heard> =
            NoteReport::all_of(&lane).into_iter().filter(is_kept).map(Heard::from).collect();
        let mut warnings = take.warnings().to_vec();
        if let left_out @ 1.. = lane.phrase.notes.len() - notes.len() {
            warnings.push(format!("{left_out} notes were left out by min_note_sec, fmin_hz or fmax_hz."));
        }
        if self.engine == Engine::Pyin && take.calls_for_chords(Engine::Auto) {
            warnings
                .push("This sounds like chords, but only one voice was followed. Set polyphonic.".to_owned());
        }
        let (engine, key, summary) = (lane.phrase.engine, lane.key(), lane.summary());
        Ok(Transcript { audio_path, count: notes.len(), notes, engine, key, summary, warnings })
    }
}
