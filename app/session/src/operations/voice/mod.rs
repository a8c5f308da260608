//! The voice tools: from the microphone or a file to notes in seconds, and from those to the piano roll.

mod listen;
mod notes;
mod transcript;
mod window;

use std::path::PathBuf;

use humroll_audio::Microphone;
use humroll_dsp::Seconds;
use humroll_error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;
use serde_json::{Map, Value};

use crate::{Effect, Job, Operation, Pace, Session};

pub(super) use notes::{Heard, Shaping, notes_arguments};
pub(super) use transcript::{Filter, Transcript};
pub(crate) use window::VoiceOpenGui;

/// Lists the microphones, without opening any.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct VoiceListDevices {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Devices {
    devices: Vec<Device>,
}

#[derive(Serialize, JsonSchema)]
struct Device {
    index: usize,
    name: String,
}

impl Operation for VoiceListDevices {
    const NAME: &'static str = "voice_list_devices";
    const EFFECT: Effect = Effect::Reads;
    const FOR_AGENTS: bool = true;
    type Output = Devices;

    fn run(self, _: &Session, _: &Job) -> Result<Devices> {
        let devices =
            Microphone::devices()?.into_iter().enumerate().map(|(index, it)| Device { index, name: it.name });
        Ok(Devices { devices: devices.collect() })
    }
}

/// Finds the notes in an audio file: one voice, or chords with polyphonic.
#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct VoiceTranscribeFile {
    audio_path: PathBuf,
    /// Shorter notes are left out.
    #[serde_inline_default(0.08)]
    #[schemars(range(min = 0))]
    min_note_sec: f64,
    /// Lower notes are left out.
    #[serde_inline_default(65.0)]
    fmin_hz: f32,
    /// Higher notes are left out. A whistle needs about 3000.
    #[serde_inline_default(1200.0)]
    fmax_hz: f32,
    /// Uses Basic Pitch, which hears chords. Its first use downloads 18 MB.
    #[serde(default)]
    polyphonic: bool,
}

impl Operation for VoiceTranscribeFile {
    const NAME: &'static str = "voice_transcribe_file";
    const EFFECT: Effect = Effect::Reads;
    const PACE: Pace = Pace::Long;
    const FOR_AGENTS: bool = true;
    type Output = Transcript;

    fn run(self, session: &Session, job: &Job) -> Result<Transcript> {
        let filter = Filter::new(self.min_note_sec, self.fmin_hz..=self.fmax_hz, self.polyphonic)?;
        filter.transcribe_file(session, job, &self.audio_path)
    }
}

/// Counts the producer in with four clicks, records the microphone, and gives the notes. Tell them first.
/// In humroll's window the take also gets a lane.
#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct VoiceRecordAndTranscribe {
    #[serde_inline_default(8.0)]
    #[schemars(range(min = 0.1, max = 600))]
    duration_sec: f64,
    /// An index from voice_list_devices. Left out, the system's default.
    device: Option<usize>,
    /// Shorter notes are left out.
    #[serde_inline_default(0.08)]
    #[schemars(range(min = 0))]
    min_note_sec: f64,
    /// Lower notes are left out.
    #[serde_inline_default(65.0)]
    fmin_hz: f32,
    /// Higher notes are left out. A whistle needs about 3000.
    #[serde_inline_default(1200.0)]
    fmax_hz: f32,
    /// Uses Basic Pitch, which hears chords. Its first use downloads 18 MB.
    #[serde(default)]
    polyphonic: bool,
}

impl Operation for VoiceRecordAndTranscribe {
    const NAME: &'static str = "voice_record_and_transcribe";
    const EFFECT: Effect = Effect::Writes;
    const PACE: Pace = Pace::Long;
    const FOR_AGENTS: bool = true;
    type Output = Transcript;

    fn run(self, session: &Session, job: &Job) -> Result<Transcript> {
        let filter = Filter::new(self.min_note_sec, self.fmin_hz..=self.fmax_hz, self.polyphonic)?;
        listen::record(session, job, self.device, None, Seconds(self.duration_sec), &filter)
    }
}

/// Counts the producer in with four clicks at bpm, records the microphone, and writes the notes to the piano
/// roll from bar 0. Tell them first.
#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct VoiceToPianoRoll {
    #[serde_inline_default(8.0)]
    #[schemars(range(min = 0.1, max = 600))]
    duration_sec: f64,
    /// An index from voice_list_devices. Left out, the system's default.
    device: Option<usize>,
    /// Notes that the transcriber is less sure of are left out.
    #[serde_inline_default(0.35)]
    #[schemars(range(min = 0, max = 1))]
    min_confidence: f64,
    /// Shorter notes are left out.
    #[serde_inline_default(0.08)]
    #[schemars(range(min = 0))]
    min_note_sec: f64,
    /// Uses Basic Pitch, which hears chords. Its first use downloads 18 MB.
    #[serde(default)]
    polyphonic: bool,
    #[serde(flatten)]
    shaping: Shaping,
}

impl Operation for VoiceToPianoRoll {
    const NAME: &'static str = "voice_to_piano_roll";
    const EFFECT: Effect = Effect::Destroys;
    const PACE: Pace = Pace::Long;
    const FOR_AGENTS: bool = true;
    type Output = Map<String, Value>;

    fn run(self, session: &Session, job: &Job) -> Result<Self::Output> {
        let (key, shortest) = (self.shaping.key()?, self.min_note_sec);
        let filter = Filter { key, shortest, ..Filter::keeping_all(self.polyphonic) };
        let (tempo, length) = (Some(self.shaping.tempo()), Seconds(self.duration_sec));
        let heard = listen::record(session, job, self.device, tempo, length, &filter)?;
        self.shaping.send_sure(session, job, heard, self.min_confidence)
    }
}

/// Writes transcribed notes, which are in seconds, to the piano roll.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct VoiceNotesToPianoRoll {
    #[schemars(length(min = 1, max = humroll_score::MAX_NOTES))]
    notes: Vec<Heard>,
    #[serde(flatten)]
    shaping: Shaping,
}

impl Operation for VoiceNotesToPianoRoll {
    const NAME: &'static str = "voice_notes_to_piano_roll";
    const EFFECT: Effect = Effect::Destroys;
    const PACE: Pace = Pace::Long;
    const FOR_AGENTS: bool = true;
    type Output = Map<String, Value>;

    fn run(self, session: &Session, job: &Job) -> Result<Self::Output> {
        self.shaping.send(session, job, &self.notes)
    }
}
