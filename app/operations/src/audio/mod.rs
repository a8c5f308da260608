//! The audio tools: what is in a file, cutting it up, and taking its melody into the piano roll.

mod flip;
mod survey;

use std::path::PathBuf;

use humroll_audio::FileMusicAnalysis;
use humroll_dsp::{MusicAnalysis, Seconds};
use humroll_error::{Error, ErrorCode, Result};
use humroll_score::{Bpm, ChannelIndex, Key, PatternNumber};
use humroll_session::{Job, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;

use self::survey::Survey;
use crate::{
    declare::AnyObject,
    operation::{Operation, destroys, reads, writes},
    topic::Topic,
    voice::{NoteFilter, RollOptions, SentAndHeard, Transcript},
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
            "Measures an audio file: tempo, beats, key, onsets and loudness, and its notes if asked.",
        ),
        writes(
            "audio_slice",
            slice,
            "Cuts an audio file at its onsets into WAV files with its rate and channels. It never \
             overwrites a file.",
        )
        .verified_on_success(),
        destroys(
            "audio_melody_to_piano_roll",
            melody_to_piano_roll,
            "Writes the notes of an audio file to the piano roll, with the file's start at bar 0.",
        ),
    ]);
    own.into_iter().chain(flip::operations()).collect()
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
    /// As the file states, if its sound agrees. Otherwise 60 to 200, so it may be half or double what was meant. Null without a pulse.
    tempo_bpm: Option<Bpm>,
    beats_sec: Vec<f64>,
    beat_count: usize,
    /// Such as "F minor". Null without pitches.
    key: Option<Key>,
    key_root: Option<&'static str>,
    key_scale: Option<String>,
    /// How well the key fits, up to 1. Drums alone stay under about 0.6.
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
    let Survey { file, bpm, keys } = Survey::of(job, &arguments.path)?;
    let FileMusicAnalysis { music, loudness, rate, channels, mut warnings, .. } = file;
    let transcribe =
        || NoteFilter::keeping_all(arguments.polyphonic).transcribe_file(session, job, &arguments.path);
    let transcript = arguments.extract_melody.then(transcribe).transpose()?;
    if let Some(Transcript { warnings: more, .. }) = &transcript {
        warnings.clone_from(more);
    }
    if music.onsets.len().max(music.beats.len()) > MOST_LISTED {
        warnings.push(format!("Only the first {MOST_LISTED} onsets and beats are listed."));
    }
    let (notes, engine) = transcript.map(|transcript| (transcript.notes, transcript.engine)).unzip();
    let key = keys.first().map(|&(key, _)| key);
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
        beats_sec: listed(&mut music.beats.iter().copied()),
        beat_count: music.beats.len(),
        key,
        key_root: key.map(Key::root_name),
        key_scale: key.map(|key| key.scale().to_string()),
        key_confidence: keys.first().map_or(0.0, |&(_, fit)| rounded(fit.max(0.0).into(), 100.0)),
        runner_up_keys: keys.iter().skip(1).take(2).map(|&(key, _)| key).collect(),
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
        Survey::of(job, &arguments.path)?.file;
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

#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AudioMelodyToPianoRoll {
    path: PathBuf,
    /// The file's tempo, which turns seconds into beats. Left out, the detected one, or else FL's. FL's own is
    /// left as it is.
    #[schemars(range(min = 10, max = 522))]
    bpm: Option<f64>,
    /// Moves each note to the nearest of the key that was found.
    #[serde_inline_default(true)]
    snap_to_detected_key: bool,
    #[serde(default)]
    #[schemars(range(min = -127, max = 127))]
    transpose_semitones: i64,
    /// Notes that the transcriber is less sure of are left out.
    #[serde_inline_default(0.3)]
    #[schemars(range(min = 0, max = 1))]
    min_confidence: f64,
    /// Uses Basic Pitch, which hears chords. Its first use downloads 18 MB.
    #[serde(default)]
    polyphonic: bool,
    /// Left out, the notes that humroll wrote there are replaced, and the producer's stay. True removes
    /// those too, and false only adds.
    clear_first: Option<bool>,
    /// From 0. Left out, the selected channel.
    channel: Option<ChannelIndex>,
    /// From 1. Left out, the current pattern.
    pattern: Option<PatternNumber>,
}

#[derive(Serialize)]
struct MelodySent {
    #[serde(flatten)]
    sent: SentAndHeard,
    bpm: Bpm,
    key: Option<Key>,
}

fn melody_to_piano_roll(
    arguments: AudioMelodyToPianoRoll,
    session: &Session,
    job: &Job,
) -> Result<AnyObject<MelodySent>> {
    let heard =
        NoteFilter::keeping_all(arguments.polyphonic).transcribe_file(session, job, &arguments.path)?;
    let bpm = match arguments.bpm {
        Some(bpm) => Bpm(bpm),
        None => Survey::of(job, &arguments.path)?
            .bpm
            .or_else(|| Some(session.fl().project().ok()?.tempo))
            .unwrap_or_default(),
    };
    let key = heard.key;
    let snap = key.filter(|_| arguments.snap_to_detected_key);
    let options = RollOptions {
        bpm: bpm.0,
        scale_root: snap.map(|key| key.root_name().to_owned()),
        scale: snap.map(|key| key.scale().to_string()),
        transpose_semitones: arguments.transpose_semitones,
        quantize_grid_sec: None,
        clear_first: arguments.clear_first,
        channel: arguments.channel,
        pattern: arguments.pattern,
    };
    let sent = options.send_confident(session, job, heard, arguments.min_confidence)?;
    Ok(AnyObject(MelodySent { sent, bpm, key }))
}
