//! The voice tools: from the microphone or a file to notes in seconds, and from those to the piano roll.

mod listen;
mod notes;
mod transcript;
mod window;

use std::path::PathBuf;

use humroll_audio::Microphone;
use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode, Result};
use humroll_session::{Job, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;

use crate::{
    audio::Survey,
    declare::{AnyObject, Nothing},
    excerpt::NoteFormat,
    operation::{Operation, destroys, reads, writes},
    topic::Topic,
};

pub(super) use notes::Sent;
use notes::{RollOptions, SentAndHeard};
pub(super) use transcript::{NoteFilter, NoteInSeconds, Transcript};

pub(crate) fn operations() -> Vec<Operation> {
    let own = Topic::Voice.with([
        reads("voice_list_devices", list_devices, "Lists the microphones, without opening any."),
        reads(
            "voice_transcribe_file",
            transcribe_file,
            "Finds the notes, tempo and key of an audio file: one voice, chords with polyphonic, or beatbox with drums. \
             With format \"notation\", it also names each bar's chord.",
        ),
        writes(
            "voice_record_and_transcribe",
            record_and_transcribe,
            "Counts the producer in with four clicks, records the microphone, and gives the notes. Tell \
             them first. In humroll's window the take also gets a lane.",
        )
        .verified_on_success(),
        destroys(
            "voice_to_piano_roll",
            to_piano_roll,
            "Counts the producer in with four clicks at bpm, records the microphone, and writes the notes \
             to the piano roll from bar 0. Tell them first.",
        ),
        destroys(
            "voice_notes_to_piano_roll",
            notes_to_piano_roll,
            "Writes transcribed notes, which are in seconds, to the piano roll. For notation, use piano_roll_add_notes.",
        ),
    ]);
    window::operations().into_iter().chain(own).collect()
}

#[derive(Serialize, JsonSchema)]
struct Devices {
    devices: Vec<Device>,
}

#[derive(Serialize, JsonSchema)]
struct Device {
    index: usize,
    name: String,
}

fn list_devices(_: Nothing, _: &Session, _: &Job) -> Result<Devices> {
    let devices =
        Microphone::devices()?.into_iter().enumerate().map(|(index, it)| Device { index, name: it.name });
    Ok(Devices { devices: devices.collect() })
}

#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct VoiceTranscribeFile {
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
    /// Hears beatbox: midi is 36 kick, 38 snare, 42 closed hat, 46 open hat.
    #[serde(default)]
    drums: bool,
    /// Notation is in bars, on a grid of sixteenths. JSON is in seconds, as sung.
    #[serde(default)]
    format: NoteFormat,
}

fn transcribe_file(arguments: VoiceTranscribeFile, session: &Session, job: &Job) -> Result<Transcript> {
    let filter =
        NoteFilter::new(arguments.min_note_sec, arguments.fmin_hz..=arguments.fmax_hz, arguments.polyphonic)?
            .or_drums(arguments.drums)?;
    let filter = NoteFilter { format: arguments.format, ..filter };
    let survey = Survey::of_file(session, job, &arguments.audio_path)?;
    filter.transcribe(session, job, &survey, None, arguments.audio_path)
}

#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct VoiceRecordAndTranscribe {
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
    /// Hears beatbox: midi is 36 kick, 38 snare, 42 closed hat, 46 open hat.
    #[serde(default)]
    drums: bool,
    /// Notation is in bars, on a grid of sixteenths. JSON is in seconds, as sung.
    #[serde(default)]
    format: NoteFormat,
}

fn record_and_transcribe(
    arguments: VoiceRecordAndTranscribe,
    session: &Session,
    job: &Job,
) -> Result<Transcript> {
    let filter =
        NoteFilter::new(arguments.min_note_sec, arguments.fmin_hz..=arguments.fmax_hz, arguments.polyphonic)?
            .or_drums(arguments.drums)?;
    let filter = NoteFilter { format: arguments.format, ..filter };
    listen::record(session, job, arguments.device, Seconds(arguments.duration_sec), &filter)
}

#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct VoiceToPianoRoll {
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
    /// Hears beatbox: midi is 36 kick, 38 snare, 42 closed hat, 46 open hat.
    #[serde(default)]
    drums: bool,
    #[serde(flatten)]
    options: RollOptions,
}

fn to_piano_roll(
    arguments: VoiceToPianoRoll,
    session: &Session,
    job: &Job,
) -> Result<AnyObject<SentAndHeard>> {
    let key = arguments.options.key()?;
    if arguments.drums && (key.is_some() || arguments.options.transpose_semitones != 0) {
        let message = "A scale or a transposition would turn hits into other drums. Leave those out.";
        return Err(Error::new(ErrorCode::BadArguments, message).with("field", "drums"));
    }
    let shortest = arguments.min_note_sec;
    let bpm = Some(arguments.options.tempo());
    let filter = NoteFilter { key, shortest, bpm, ..NoteFilter::keeping_all(arguments.polyphonic) }
        .or_drums(arguments.drums)?;
    let length = Seconds(arguments.duration_sec);
    let heard = listen::record(session, job, arguments.device, length, &filter)?;
    arguments.options.send_confident(session, job, heard, arguments.min_confidence).map(AnyObject)
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct VoiceNotesToPianoRoll {
    #[schemars(length(min = 1, max = humroll_score::MAX_NOTES))]
    notes: Vec<NoteInSeconds>,
    #[serde(flatten)]
    options: RollOptions,
}

fn notes_to_piano_roll(
    arguments: VoiceNotesToPianoRoll,
    session: &Session,
    job: &Job,
) -> Result<AnyObject<Sent>> {
    arguments.options.send(session, job, &arguments.notes).map(AnyObject)
}
