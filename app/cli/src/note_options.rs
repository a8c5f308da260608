//! The options that `transcribe` and `send` share.

use std::{num::NonZeroUsize, path::PathBuf};

use clap::{Args, ValueEnum};
use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode};
use humroll_operations::{TakeImport, TaughtFile};
use humroll_score::{Auto, Bpm, Grid, KeyChoice, Meter, NoteNumber, Share, Timing};
use humroll_sketch::{Confidence, Semitones, Settings};

use crate::Failure;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Engine {
    /// Choose by the audio
    Auto,
    /// One voice
    Pyin,
    /// Chords; the first use downloads 18 MB
    BasicPitch,
    /// Beatbox, or a drum loop
    Drums,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Decoder {
    /// Fewer ghosts and repeats, and quick notes kept
    Humroll,
    /// As Spotify's Python package
    Upstream,
}

/// How audio becomes notes.
#[derive(Args)]
#[command(next_help_heading = "Notes")]
pub(crate) struct NoteOptions {
    /// The transcriber [default: auto]
    #[arg(long, value_enum, ignore_case = true)]
    engine: Option<Engine>,

    /// For drums: learn DRUM from a FILE of that sound alone. DRUM is kick, snare, clhat, ophat, or a name for a row of your own
    #[arg(long, value_name = "DRUM=FILE", value_parser = taught_file)]
    teach: Vec<TaughtFile>,

    /// For drums: use a kit that you have taught in the window
    #[arg(long, value_name = "NAME")]
    kit: Option<String>,

    /// For chords: the rules that turn Basic Pitch's output into notes [default: humroll]
    #[arg(long, value_enum, ignore_case = true)]
    decoder: Option<Decoder>,

    /// For chords, 0 to 1: higher finds more notes [default: 0.5]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    sensitivity: Option<Share>,

    /// For chords, 0 to 1: how sure a new attack must be to cut a sounding note in two [default: 0.5]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    split_threshold: Option<Share>,

    /// The tempo at which it was sung, or auto to infer it
    #[arg(long, value_name = "N|auto", allow_negative_numbers = true)]
    pub(crate) bpm: Option<Auto<Bpm>>,

    /// When bar 1 starts in the audio [default: 0, or auto with an inferred tempo]
    #[arg(long, value_name = "SECONDS|auto", allow_negative_numbers = true)]
    bar_one: Option<Auto<Seconds>>,

    /// Keep the timing as sung, or fit the beat to the singer's [default: keep at a given tempo, else fit]
    #[arg(long, value_name = "keep|fit")]
    timing: Option<Timing>,

    /// The time signature, such as 3/4
    #[arg(long, value_name = "N/N")]
    meter: Option<Meter>,

    /// Use only the notes of a key such as "F minor"; infer the key; or round to semitones [default: auto]
    #[arg(long, value_name = "KEY|auto|off")]
    key: Option<KeyChoice>,

    /// Snap to a grid such as 1/16 or 1/8T [default: off]
    #[arg(long, value_name = "VALUE")]
    pub(crate) grid: Option<Grid>,

    /// How much of the way to the grid the notes move, 0 to 1 [default: 1]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    strength: Option<Share>,

    /// How late every second line of the grid is, 0 to 1; at 1 it is a triplet's last note [default: 0]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    swing: Option<Share>,

    /// Move the notes by semitones
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    transpose: Option<Semitones>,

    /// Join to a neighbour, or leave out, notes under half of a value such as 1/16 [default: off]
    #[arg(long, value_name = "VALUE")]
    shortest: Option<Grid>,

    /// Leave out notes whose confidence is under this, 0 to 1 [default: 0]
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    least_confidence: Option<Confidence>,

    /// Leave out notes below this: a MIDI number, or a name as the table and FL Studio show it, where C5 is 60
    #[arg(long, value_name = "NOTE", allow_negative_numbers = true)]
    lowest: Option<NoteNumber>,

    /// Leave out notes above this, such as 72 or C6
    #[arg(long, value_name = "NOTE", allow_negative_numbers = true)]
    highest: Option<NoteNumber>,

    /// Keep pitch bends: on the wheel in a .mid, and as fine pitch in FL Studio
    #[arg(long)]
    bends: bool,

    /// Make sung glides, falls and wide bends into FL Studio's slide notes; in a .mid they are on the wheel
    #[arg(long)]
    slides: bool,

    /// Turns on --slides. From 0 to 1: higher takes quicker glides, then scoops, and at last vibrato [default: 0.5]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    slide_amount: Option<Share>,

    /// How many threads to use; the notes do not depend on it [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

pub(crate) fn taught_file(text: &str) -> Result<TaughtFile, &'static str> {
    let (row, path) = text
        .split_once('=')
        .filter(|(row, path)| !row.trim().is_empty() && !path.is_empty())
        .ok_or("give a drum and a file, such as kick=kicks.wav")?;
    Ok(TaughtFile { row: row.to_owned(), path: path.into() })
}

impl NoteOptions {
    /// Whether sounds are given to learn from.
    pub(crate) fn teaches(&self) -> bool {
        self.kit.is_some() || !self.teach.is_empty()
    }

    pub(crate) fn taught_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.teach.iter().map(|file| &file.path)
    }

    /// The call that reads the file at `path`.
    pub(crate) fn import(&self, path: PathBuf, settings: Settings) -> TakeImport {
        TakeImport { path, settings, kit: self.kit.clone(), teach: self.teach.clone(), adopts_preset: false }
    }

    /// Starts the threads that all analysis shares. The calling thread is one of them.
    pub(crate) fn start_threads(&self) -> Result<(), Error> {
        // More than this only cost memory, on any machine.
        const MOST: usize = 256;
        let count = self.threads.map_or(0, NonZeroUsize::get).min(MOST);
        let started = rayon::ThreadPoolBuilder::new().num_threads(count).use_current_thread().build_global();
        started.map_err(|cause| {
            Error::new(ErrorCode::Io, format!("Could not start threads: {cause}. Lower --threads."))
        })
    }

    /// The settings that were asked for, and no others.
    pub(crate) fn given(&self) -> Result<Settings, Failure> {
        if self.lowest.zip(self.highest).is_some_and(|(lowest, highest)| lowest > highest) {
            return Err(Failure::Usage("--lowest is above --highest. Swap them.".to_owned()));
        }
        if self.teaches() && self.engine.is_some_and(|engine| engine != Engine::Drums) {
            return Err(Failure::Usage("--teach and --kit are for drums. Use --engine drums.".to_owned()));
        }
        Ok(Settings {
            engine: self.engine.map(|engine| match engine {
                Engine::Auto => humroll_sketch::Engine::Auto,
                Engine::Pyin => humroll_sketch::Engine::Pyin,
                Engine::BasicPitch => humroll_sketch::Engine::BasicPitch,
                Engine::Drums => humroll_sketch::Engine::Drums,
            }),
            decoder: self.decoder.map(|decoder| match decoder {
                Decoder::Humroll => humroll_sketch::Decoder::Humroll,
                Decoder::Upstream => humroll_sketch::Decoder::Upstream,
            }),
            sensitivity: self.sensitivity,
            split_threshold: self.split_threshold,
            lowest: self.lowest,
            highest: self.highest,
            bends: self.bends.then_some(true),
            slides: (self.slides || self.slide_amount.is_some()).then_some(true),
            slide_amount: self.slide_amount,
            bpm: self.bpm,
            bar_one: self.bar_one,
            timing: self.timing,
            meter: self.meter,
            key: self.key,
            grid: self.grid,
            strength: self.strength,
            swing: self.swing,
            transpose: self.transpose,
            shortest: self.shortest,
            least_confidence: self.least_confidence,
            ..Settings::default()
        })
    }
}

/// Completes `settings` for a new take, at `usual` tempo unless one was given. At a known tempo, bar 1 is
/// the start of the file, as it is in a loop or a bounce. A take that is to be fitted has a tempo of its own.
pub(crate) fn at_tempo(mut settings: Settings, usual: Auto<Bpm>) -> Settings {
    if settings.timing == Some(Timing::Fit) {
        settings.bpm.get_or_insert(Auto::Inferred);
    } else if settings.bpm.get_or_insert(usual).given().is_some() {
        settings.bar_one.get_or_insert(Auto::Given(Seconds(0.0)));
    }
    settings
}
