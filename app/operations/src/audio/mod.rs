//! The audio tools: what is in a file, cutting it up, and taking its melody into the piano roll.

mod flip;
mod melody;
mod spectrum;
mod survey;

use std::path::PathBuf;

use humroll_audio::FileMusicAnalysis;
use humroll_dsp::{MusicAnalysis, Seconds};
use humroll_error::{Error, ErrorCode, Result};
use humroll_score::{Bpm, Key};
use humroll_session::{Job, Session};
use humroll_sketch::Take;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;

use self::spectrum::Spectrum;
pub(crate) use self::survey::{Survey, TempoAndKey};
use crate::{
    operation::{Operation, reads, writes},
    topic::Topic,
    voice::{NoteFilter, Transcript},
};

/// Clients cut a long result short, so the lists of times stop here.
const MOST_LISTED: usize = 2000;

/// A slice starts this long before its onset, to keep the whole attack.
const PRE_ROLL: Seconds = Seconds(0.006);

pub(crate) fn operations() -> Vec<Operation> {
    let own = Topic::Audio.with([
        reads(
            "audio_analyze",
            analyze,
            "Measures an audio file: tempo and key, each with a confidence; beats, onsets and loudness; and its notes \
             if asked. voice_transcribe_file names its chords.",
        ),
        writes(
            "audio_slice",
            slice,
            "Cuts an audio file at its onsets into WAV files with its rate and channels. It never \
             overwrites a file.",
        )
        .verified_on_success(),
    ]);
    own.into_iter().chain(melody::operations()).chain(flip::operations()).collect()
}

fn rounded(number: f64, parts: f64) -> f64 {
    (number * parts).round() / parts + 0.0
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AudioAnalyze {
    path: PathBuf,
    /// Also gives the notes.
    #[serde(default)]
    extract_melody: bool,
    /// Finds those with Basic Pitch, which hears chords. Its first use downloads 18 MB.
    #[serde(default)]
    polyphonic: bool,
}

#[derive(Serialize, JsonSchema)]
struct Analysed {
    path: PathBuf,
    duration_sec: f64,
    sample_rate: u32,
    channels: usize,
    /// As the file states, if its sound agrees. Otherwise it may be half or double what was meant. Null without a pulse.
    tempo_bpm: Option<Bpm>,
    /// 0 to 1. Under 0.5, ask the producer.
    bpm_confidence: f64,
    beats_sec: Vec<f64>,
    beat_count: usize,
    /// Such as "F minor". Null without pitches.
    key: Option<Key>,
    key_root: Option<&'static str>,
    key_scale: Option<String>,
    /// 0 to 1. Under 0.5, ask the producer.
    key_confidence: f64,
    runner_up_keys: Vec<Key>,
    /// Above A440; negative is flat.
    tuning_cents: i32,
    onsets_sec: Vec<f64>,
    onset_count: usize,
    /// Integrated, by EBU R 128. Null for silence, as are the next two.
    loudness_lufs: Option<f64>,
    /// Beside full scale.
    rms_db: Option<f64>,
    peak_db: Option<f64>,
    /// With extract_melody.
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<Vec<crate::voice::NoteInSeconds>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    engine: Option<&'static str>,
    warnings: Vec<String>,
}

fn analyze(arguments: AudioAnalyze, session: &Session, job: &Job) -> Result<Analysed> {
    let spectrum = Spectrum::of(job, &arguments.path)?;
    let take = Take::read(&arguments.path, &mut job.analysing("Listening to the file.".to_owned()))?;
    let survey = Survey::of(session, job, take, Some(&spectrum))?;
    let FileMusicAnalysis { music, loudness, rate, channels, mut warnings, .. } = spectrum.file;
    let filter = NoteFilter::keeping_all(arguments.polyphonic);
    let transcribe = || filter.transcribe(session, job, &survey, None, arguments.path.clone());
    let transcript = arguments.extract_melody.then(transcribe).transpose()?;
    if let Some(Transcript { warnings: more, .. }) = &transcript {
        warnings.clone_from(more);
    }
    if music.onsets.len().max(survey.beats.len()) > MOST_LISTED {
        warnings.push(format!("Only the first {MOST_LISTED} onsets and beats are listed."));
    }
    let (notes, engine) =
        transcript.and_then(|transcript| Some((transcript.notes?, transcript.engine))).unzip();
    let TempoAndKey { bpm, bpm_confidence, key, key_confidence } = survey.found;
    let listed = |times: &mut dyn Iterator<Item = Seconds>| {
        times.take(MOST_LISTED).map(|time| rounded(time.0, 1e3)).collect()
    };
    let level = |level: Option<f64>| level.map(|decibels| rounded(decibels, 10.0));
    Ok(Analysed {
        path: arguments.path,
        duration_sec: rounded(music.duration.0, 1e6),
        sample_rate: rate.0,
        channels,
        tempo_bpm: bpm,
        bpm_confidence,
        beats_sec: listed(&mut survey.beats.iter().copied()),
        beat_count: survey.beats.len(),
        key,
        key_root: key.map(Key::root_name),
        key_scale: key.map(|key| key.scale().to_string()),
        key_confidence,
        runner_up_keys: survey.runner_up_keys,
        tuning_cents: (100.0 * music.harmony.offset).round() as i32,
        onsets_sec: listed(&mut music.onsets.iter().map(|onset| onset.time)),
        onset_count: music.onsets.len(),
        loudness_lufs: level(loudness.lufs),
        rms_db: level(loudness.rms_db),
        peak_db: level(loudness.peak_db),
        notes,
        engine,
        warnings,
    })
}

#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AudioSlice {
    path: PathBuf,
    /// Left out, a folder "NAME slices" beside the file.
    output_dir: Option<PathBuf>,
    /// With more onsets than this, it cuts at the first and the strongest.
    #[serde_inline_default(32)]
    #[schemars(range(min = 1, max = 1000))]
    max_slices: usize,
}

#[derive(Serialize, JsonSchema)]
struct Sliced {
    output_dir: PathBuf,
    slices: Vec<Slice>,
    count: usize,
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Slice {
    path: PathBuf,
    start_sec: f64,
    duration_sec: f64,
}

fn slice(arguments: AudioSlice, _: &Session, job: &Job) -> Result<Sliced> {
    let FileMusicAnalysis { music: MusicAnalysis { mut onsets, duration, .. }, warnings, .. } =
        Spectrum::of(job, &arguments.path)?.file;
    let Some((_, later)) = onsets.split_first_mut() else {
        let name = arguments.path.display();
        return Err(Error::new(
            ErrorCode::NoOnsets,
            format!("{name} has no attack to cut at. Use a drum loop or a riff."),
        ));
    };
    later.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    let start = |onset: &humroll_dsp::Onset| (onset.time - PRE_ROLL).max(Seconds(0.0));
    let mut starts: Vec<Seconds> = onsets.iter().take(arguments.max_slices).map(start).collect();
    starts.sort_by(|a, b| a.0.total_cmp(&b.0));

    let stem = arguments.path.file_stem().unwrap_or_default().to_string_lossy();
    let output_dir =
        arguments.output_dir.unwrap_or_else(|| arguments.path.with_file_name(format!("{stem} slices")));
    let progress = &mut job.analysing("Writing the slices.".to_owned());
    let written = humroll_audio::slice_file(&arguments.path, &starts, duration, &output_dir, progress)?;
    let report = |slice: humroll_audio::Slice| Slice {
        start_sec: rounded(slice.start.0, 1e4),
        duration_sec: rounded((slice.end - slice.start).0, 1e4),
        path: slice.path,
    };
    Ok(Sliced {
        output_dir,
        count: written.len(),
        slices: written.into_iter().map(report).collect(),
        warnings,
    })
}
