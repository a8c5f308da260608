//! Notes in seconds, and their way into the piano roll.

use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode, Result};
use humroll_score::{Bpm, ChannelIndex, Key, Note, NoteNumber, PatternNumber, generate};
use humroll_session::{Effect, Job, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;

use super::transcript::{NoteInSeconds, Transcript};
use crate::{
    fl::{Added, Destination, Written, add_in_beats, policy_of},
    fl_call::{Outcome, in_fl},
};

#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct RollOptions {
    /// The tempo at which it was sung, which turns seconds into beats. FL's own is left as it is.
    #[serde_inline_default(120.0)]
    #[schemars(range(min = 10, max = 522))]
    bpm: f64,
    /// A note name such as F#. With scale, notes move to the nearest of that key.
    scale_root: Option<String>,
    /// One of gen_list_scales.
    scale: Option<String>,
    #[serde(default)]
    #[schemars(range(min = -127, max = 127))]
    pub(super) transpose_semitones: i64,
    /// Starts and ends snap to multiples of this. A sixteenth note is 15 / bpm.
    #[schemars(range(min = 0, max = 60))]
    quantize_grid_sec: Option<f64>,
    /// Left out, the notes that humroll wrote there are replaced, and the producer's stay. True removes
    /// those too, and false only adds.
    clear_first: Option<bool>,
    /// From 0. Left out, the selected channel.
    channel: Option<ChannelIndex>,
    /// From 1. Left out, the current pattern.
    pattern: Option<PatternNumber>,
}

/// What a write to the piano roll reports.
pub(crate) type Sent = Outcome<Written<Added>>;

/// The same, with the transcript that was written.
#[derive(Serialize)]
pub(super) struct SentAndHeard {
    #[serde(flatten)]
    sent: Sent,
    heard: Transcript,
}

impl RollOptions {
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
    pub(super) fn send_confident(
        &self,
        session: &Session,
        job: &Job,
        heard: Transcript,
        least_confidence: f64,
    ) -> Result<SentAndHeard> {
        let heard = heard.only_confident(least_confidence)?;
        let notes = heard.notes.as_deref().unwrap_or_default();
        let sent = self.send(session, job, notes).map_err(|error| heard.added_to(error))?;
        Ok(SentAndHeard { sent, heard })
    }

    pub(super) fn send(&self, session: &Session, job: &Job, notes: &[NoteInSeconds]) -> Result<Sent> {
        let key = self.key()?;
        let in_key = |note: NoteNumber| key.map_or(note, |key| key.snap(note.into()));
        let grid = self.quantize_grid_sec.filter(|grid| *grid > 0.0);
        let snap = |time: f64| grid.map_or(time, |grid| (time / grid).round() * grid);
        let beats = |seconds: f64| self.tempo().beats(Seconds(seconds));

        let place = |note: &NoteInSeconds| {
            let start = snap(note.start_sec);
            let end = snap(note.start_sec + note.duration_sec);
            let length = beats((end - start).max(grid.unwrap_or_default())).max(Note::SHORTEST);
            let midi = generate::shifted(in_key(note.midi), self.transpose_semitones)?;
            Ok(Note::new(beats(start), length, midi, note.velocity as f32))
        };
        let notes: Vec<Note> = notes.iter().map(place).collect::<Result<_>>()?;
        let to =
            Destination { channel: self.channel, pattern: self.pattern, policy: policy_of(self.clear_first) };
        in_fl(session, job, "piano_roll_add_notes", Effect::Destroys, |fl| add_in_beats(fl, to, &notes))
    }
}
