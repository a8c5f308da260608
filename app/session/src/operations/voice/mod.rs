//! The voice tools: from the microphone or a file to notes in seconds, and from those to the piano roll.

mod listen;
mod notes;
mod window;

use std::{ops::RangeInclusive, path::PathBuf};

use humroll_audio::Microphone;
use humroll_dsp::{Hertz, Pitch, Seconds};
use humroll_score::{Auto, Bpm, Key, KeyChoice};
use humroll_sketch::{Settings, Sketch, Take};
use notes::{Heard, Shaping};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;
use serde_json::{Map, Value};
pub(crate) use window::VoiceOpenGui;

use crate::{
    Effect, Job, NoteReport, Operation, Pace, Session,
    error::{Error, Result},
};

/// The notes of a recording.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Transcript {
    /// The recording or, in the window, the sketch that keeps it.
    audio_path: PathBuf,
    notes: Vec<Heard>,
    count: usize,
    engine: &'static str,
    /// The key and tuning that were found, or why there are no notes.
    summary: String,
    warnings: Vec<String>,
}

/// Which notes to keep.
struct Filter {
    shortest: f64,
    hertz: RangeInclusive<f32>,
    key: Option<Key>,
}

impl Filter {
    fn new(shortest: f64, hertz: RangeInclusive<f32>, polyphonic: bool) -> Result<Self> {
        if polyphonic {
            let message = "This version follows one voice only. Leave polyphonic out, or use a single line.";
            return Err(Error::new("unsupported", message));
        }
        if hertz.is_empty() {
            return Err(
                Error::new("bad_arguments", "fmax_hz must be above fmin_hz.").with("field", "fmax_hz")
            );
        }
        Ok(Self { shortest, hertz, key: None })
    }

    fn transcribe(&self, take: &Take, audio_path: PathBuf) -> Result<Transcript> {
        let mut settings = Settings::default();
        (settings.bpm, settings.bar_one) =
            (Some(Auto::Given(Bpm::default())), Some(Auto::Given(Seconds(0.0))));
        settings.key = self.key.map(KeyChoice::Given);
        let lane = Sketch::in_memory().add_take(take, None, &settings)?;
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
        Ok(Transcript {
            audio_path,
            count: notes.len(),
            notes,
            engine: lane.phrase.engine,
            summary: lane.summary(),
            warnings,
        })
    }
}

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
            Microphone::names()?.into_iter().enumerate().map(|(index, name)| Device { index, name });
        Ok(Devices { devices: devices.collect() })
    }
}

/// Finds the notes of one voice or instrument in an audio file.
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
    /// Chords are not supported.
    #[serde(default)]
    polyphonic: bool,
}

impl Operation for VoiceTranscribeFile {
    const NAME: &'static str = "voice_transcribe_file";
    const EFFECT: Effect = Effect::Reads;
    const PACE: Pace = Pace::Long;
    const FOR_AGENTS: bool = true;
    type Output = Transcript;

    fn run(self, _: &Session, job: &Job) -> Result<Transcript> {
        let filter = Filter::new(self.min_note_sec, self.fmin_hz..=self.fmax_hz, self.polyphonic)?;
        let take = Take::read(&self.audio_path, &mut job.analysing("Listening to the file.".to_owned()))?;
        filter.transcribe(&take, self.audio_path)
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
    /// Chords are not supported.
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
    /// Chords are not supported.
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
        let filter = Filter {
            key: self.shaping.key()?,
            ..Filter::new(self.min_note_sec, 0.0..=f32::MAX, self.polyphonic)?
        };
        let mut heard = listen::record(
            session,
            job,
            self.device,
            Some(self.shaping.tempo()),
            Seconds(self.duration_sec),
            &filter,
        )?;
        heard.notes.retain(|note| note.confidence >= self.min_confidence);
        heard.count = heard.notes.len();
        let sent = match heard.count {
            0 => Err(Error::new(
                "no_notes",
                format!("Nothing was written, as no note was sure enough. {}", heard.summary),
            )),
            _ => self.shaping.send(session, job, &heard.notes),
        };
        // Whatever becomes of the send, nobody should have to sing again.
        let heard = serde_json::json!(heard);
        let mut result = sent.map_err(|error| error.with("heard", heard.clone()))?;
        result.insert("heard".to_owned(), heard);
        Ok(result)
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
