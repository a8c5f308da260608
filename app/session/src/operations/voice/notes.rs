//! Notes in seconds, and their way into the piano roll.

use humroll_error::{Error, ErrorCode, Result};
use humroll_score::{Bpm, Key, Meter, NoteNumber, generate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;
use serde_json::{Map, Value, json};

use super::Transcript;
use crate::{Job, NoteReport, Session};

/// A transcribed note.
#[serde_inline_default]
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Heard {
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
    confidence: f64,
}

impl From<NoteReport> for Heard {
    fn from(NoteReport { midi, onset_s, offset_s, velocity, confidence, .. }: NoteReport) -> Self {
        let duration_sec = (((offset_s - onset_s).0 * 1e5).round() / 1e5).max(0.001);
        Self { midi, start_sec: onset_s.0.max(0.0), duration_sec, velocity, confidence }
    }
}

#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Shaping {
    /// The tempo at which it was sung, which turns seconds into beats. FL's own is left as it is.
    #[serde_inline_default(120.0)]
    #[schemars(range(min = 10, max = 522))]
    pub(crate) bpm: f64,
    /// A note name such as F#. With scale, notes move to the nearest of that key.
    pub(crate) scale_root: Option<String>,
    /// One of gen_list_scales.
    pub(crate) scale: Option<String>,
    #[serde(default)]
    #[schemars(range(min = -127, max = 127))]
    pub(crate) transpose_semitones: i64,
    /// Starts and ends snap to multiples of this. A sixteenth note is 15 / bpm.
    #[schemars(range(min = 0, max = 60))]
    pub(crate) quantize_grid_sec: Option<f64>,
    /// Left out, the notes that humroll wrote there are replaced, and the producer's stay. True removes
    /// those too, and false only adds.
    pub(crate) clear_first: Option<bool>,
    /// From 0. Left out, the selected channel.
    pub(crate) channel: Option<i64>,
    /// From 1. Left out, the current pattern.
    pub(crate) pattern: Option<i64>,
}

/// The arguments of `piano_roll_add_notes`, for a tool whose `clear_first` replaces humroll's notes if left out.
pub(crate) fn notes_arguments(
    notes: Vec<Value>,
    channel: Option<i64>,
    pattern: Option<i64>,
    clear_first: Option<bool>,
) -> Value {
    json!({
        "notes": notes,
        "channel": channel,
        "pattern": pattern,
        "clear_first": clear_first == Some(true),
        "replace_own": clear_first.is_none(),
    })
}

impl Shaping {
    pub(super) fn tempo(&self) -> Bpm {
        Bpm(self.bpm)
    }

    pub(super) fn key(&self) -> Result<Option<Key>> {
        match (&self.scale_root, &self.scale) {
            (Some(root), Some(scale)) => Ok(Some(Key::new(
                generate::note_named(root)?.pitch_class().into(),
                generate::scale_named(scale)?,
            ))),
            (None, None) => Ok(None),
            _ => Err(Error::new(ErrorCode::BadArguments, "Give scale_root and scale together, or neither.")
                .with("field", "scale")),
        }
    }

    /// Sends the notes that have `least_confidence`, and returns them under `heard`.
    pub(crate) fn send_sure(
        &self,
        session: &Session,
        job: &Job,
        mut heard: Transcript,
        least_confidence: f64,
    ) -> Result<Map<String, Value>> {
        heard.notes.retain(|note| note.confidence >= least_confidence);
        heard.count = heard.notes.len();
        let sent = match heard.count {
            0 => Err(Error::new(
                ErrorCode::NoNotes,
                format!("Nothing was written, as no note was sure enough. {}", heard.summary),
            )),
            _ => self.send(session, job, &heard.notes),
        };
        // Whatever becomes of the send, nobody should have to sing again.
        let heard = json!(heard);
        let mut result = sent.map_err(|error| error.with("heard", heard.clone()))?;
        result.insert("heard".to_owned(), heard);
        Ok(result)
    }

    pub(super) fn send(&self, session: &Session, job: &Job, notes: &[Heard]) -> Result<Map<String, Value>> {
        let key = self.key()?;
        let in_key = |note: NoteNumber| key.map_or(note, |key| key.snap(note.into()));
        let grid = self.quantize_grid_sec.filter(|grid| *grid > 0.0);
        let snap = |time: f64| grid.map_or(time, |grid| (time / grid).round() * grid);
        // The notes are in beats, so they go as bars of a fixed length, whatever FL's time signature is.
        let bar = Meter::default().bar().0;
        let bars = |seconds: f64| seconds * self.bpm / 60.0 / bar;

        let place = |note: &Heard| {
            let (start, end) = (snap(note.start_sec), snap(note.start_sec + note.duration_sec));
            Ok(json!({
                "midi": generate::shifted(in_key(note.midi), self.transpose_semitones)?,
                "time_bars": bars(start),
                "duration_bars": bars((end - start).max(grid.unwrap_or_default())).max(1e-4),
                "velocity": note.velocity,
            }))
        };
        let notes: Vec<Value> = notes.iter().map(place).collect::<Result<_>>()?;
        let mut arguments = notes_arguments(notes, self.channel, self.pattern, self.clear_first);
        arguments["bar_quarters"] = bar.into();
        let result = session.call_by_name("piano_roll_add_notes", arguments, job)?;
        Ok(result.as_object().cloned().unwrap_or_default())
    }
}
