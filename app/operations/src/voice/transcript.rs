//! A recording's notes as agents get them: in seconds, and within the limits that they ask for.

use std::{collections::HashSet, ops::RangeInclusive, path::PathBuf};

use humroll_dsp::{Hertz, Pitch, Seconds, SungNote};
use humroll_error::{Error, ErrorCode, Result};
use humroll_score::{Auto, Bpm, Grid, Key, KeyChoice, Meter, NoteNumber};
use humroll_session::{Job, Session};
use humroll_sketch::{Engine, Kit, NoteId, Settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;
use serde_json::json;

use crate::{
    audio::{Survey, TempoAndKey},
    excerpt::{Notated, NoteFormat},
    report::{NoteReport, as_confidence},
};

/// A transcribed note.
#[serde_inline_default]
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoteInSeconds {
    pub(crate) midi: NoteNumber,
    #[schemars(range(min = 0, max = 7200))]
    pub(crate) start_sec: f64,
    #[schemars(range(min = 0.001, max = 7200))]
    pub(crate) duration_sec: f64,
    #[serde_inline_default(0.8)]
    #[schemars(range(min = 0, max = 1))]
    pub(crate) velocity: f64,
    #[serde_inline_default(1.0)]
    #[schemars(range(min = 0, max = 1))]
    pub(super) confidence: f64,
}

impl From<NoteReport> for NoteInSeconds {
    fn from(NoteReport { midi, onset_s, offset_s, velocity, confidence, .. }: NoteReport) -> Self {
        let duration_sec = (((offset_s - onset_s).0 * 1e5).round() / 1e5).max(0.001);
        Self { midi, start_sec: onset_s.0.max(0.0), duration_sec, velocity, confidence }
    }
}

impl NoteInSeconds {
    pub(crate) fn sung(&self) -> SungNote {
        SungNote {
            onset: Seconds(self.start_sec),
            offset: Seconds(self.start_sec + self.duration_sec),
            pitch: self.midi.into(),
            velocity: self.velocity as f32,
            confidence: self.confidence as f32,
        }
    }
}

/// The notes of a recording.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Transcript {
    /// The recording or, in the window, the sketch that keeps it.
    pub(super) audio_path: PathBuf,
    /// Unless they are given as notation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) notes: Option<Vec<NoteInSeconds>>,
    #[serde(flatten)]
    on_bars: Option<OnBars>,
    count: usize,
    /// pyin, basic-pitch or drums.
    pub(crate) engine: &'static str,
    #[serde(flatten)]
    found: TempoAndKey,
    /// The key, tuning and tempo that were found, or why there are no notes.
    summary: String,
    pub(crate) warnings: Vec<String>,
}

/// The same notes on a grid of sixteenths, where audio_melody_to_piano_roll would put them.
#[derive(Serialize, JsonSchema)]
struct OnBars {
    meter: Meter,
    #[serde(flatten)]
    notated: Notated,
}

impl Transcript {
    /// Without the notes that have less than `least_confidence`. It fails if none is left.
    pub(crate) fn only_confident(mut self, least_confidence: f64) -> Result<Self> {
        let notes = self.notes.get_or_insert_default();
        notes.retain(|note| note.confidence >= least_confidence);
        self.count = notes.len();
        if self.count == 0 {
            let message = format!("Nothing was written, as no note was sure enough. {}", self.summary);
            return Err(self.added_to(Error::new(ErrorCode::NoNotes, message)));
        }
        Ok(self)
    }

    /// Whatever becomes of a send, nobody should have to sing again.
    pub(crate) fn added_to(&self, error: Error) -> Error {
        error.with("heard", json!(self))
    }
}

/// Which notes to find, and which to keep.
pub(crate) struct NoteFilter {
    pub(super) engine: Engine,
    pub(super) shortest: f64,
    pub(super) hertz: RangeInclusive<f32>,
    pub(super) key: Option<Key>,
    /// The tempo that was counted in.
    pub(super) bpm: Option<Bpm>,
    pub(super) format: NoteFormat,
}

impl NoteFilter {
    pub(crate) fn keeping_all(polyphonic: bool) -> Self {
        let engine = if polyphonic { Engine::BasicPitch } else { Engine::Pyin };
        Self { engine, shortest: 0.0, hertz: 0.0..=f32::MAX, key: None, bpm: None, format: NoteFormat::Json }
    }

    pub(super) fn new(shortest: f64, hertz: RangeInclusive<f32>, polyphonic: bool) -> Result<Self> {
        if hertz.is_empty() {
            return Err(Error::new(ErrorCode::BadArguments, "fmax_hz must be above fmin_hz.")
                .with("field", "fmax_hz"));
        }
        Ok(Self { shortest, hertz, ..Self::keeping_all(polyphonic) })
    }

    /// For drums, if they are wanted. Every hit is short and has no pitch, so all are kept.
    pub(super) fn or_drums(self, drums: bool) -> Result<Self> {
        if drums && self.engine == Engine::BasicPitch {
            return Err(Error::new(ErrorCode::BadArguments, "Set polyphonic or drums, not both.")
                .with("field", "drums"));
        }
        Ok(if drums {
            Self { engine: Engine::Drums, bpm: self.bpm, ..Self::keeping_all(false) }
        } else {
            self
        })
    }

    pub(crate) fn engine(&self) -> Engine {
        self.engine
    }

    pub(crate) fn transcribe(
        &self,
        session: &Session,
        job: &Job,
        survey: &Survey,
        kit: Option<&Kit>,
        audio_path: PathBuf,
    ) -> Result<Transcript> {
        let take = survey.take();
        let bpm = self.bpm.or(survey.found.bpm);
        let settings = Settings {
            engine: Some(self.engine),
            key: self.key.map(KeyChoice::Given),
            bpm: bpm.map(Auto::Given),
            project_bpm: None,
            ..Settings::as_recorded()
        };
        let lane = survey.lane(session, job, &settings, kit)?;
        if let Some(cause) = &lane.phrase.why_no_chords {
            return Err(Error::new(cause.code, &cause.message));
        }

        let is_kept = |note: &NoteReport| {
            (note.offset_s - note.onset_s).0 >= self.shortest
                && self.hertz.contains(&Hertz::from(Pitch(note.sung_midi as f32)).0)
        };
        let notes = Vec::from_iter(NoteReport::all_of(&lane).into_iter().filter(is_kept));
        let mut warnings = take.warnings().to_vec();
        if let left_out @ 1.. = lane.phrase.notes.len() - notes.len() {
            warnings.push(format!("{left_out} notes were left out by min_note_sec, fmin_hz or fmax_hz."));
        }
        if self.engine == Engine::Pyin && take.calls_for_chords(Engine::Auto) {
            warnings
                .push("This sounds like chords, but only one voice was followed. Set polyphonic.".to_owned());
        }
        if self.engine != Engine::Drums && take.calls_for_drums(Engine::Auto) {
            warnings.push("This sounds like beatbox, but was heard as notes. Set drums.".to_owned());
        }
        let engine = lane.phrase.engine;
        let mut found = survey.found;
        if self.bpm.is_some() {
            found.bpm = self.bpm;
            found.bpm_confidence = lane.tempo_confidence().map_or(0.0, as_confidence);
        }
        if self.key.is_some() || found.key.is_none() || lane.drums.is_some() {
            found.key = lane.key();
            found.key_confidence = lane.key_confidence().map_or(0.0, as_confidence);
        }
        let summary = lane.summary();
        let mut count = notes.len();
        let (notes, on_bars) = match self.format {
            NoteFormat::Json => (Some(notes.into_iter().map(NoteInSeconds::from).collect()), None),
            NoteFormat::Notation => {
                let on_grid = Settings {
                    engine: Some(self.engine),
                    grid: Some(Grid::SIXTEENTH),
                    ..Settings::default()
                };
                let lane = survey.lane(session, job, &on_grid, kit)?;
                let kept = HashSet::<NoteId>::from_iter(notes.iter().map(|note| note.id));
                let placed = Vec::from_iter(
                    lane.unmuted().filter(|it| kept.contains(&it.id)).map(|it| it.note.clone()),
                );
                // Notes that come faster than the grid's lines are thinned.
                count = placed.len();
                let meter = lane.phrase.meter;
                (None, Some(OnBars { meter, notated: Notated::of(placed, meter, found.key) }))
            }
        };
        Ok(Transcript { audio_path, count, notes, on_bars, engine, found, summary, warnings })
    }
}
