//! `humroll transcribe`.

use std::{
    collections::HashMap,
    fs,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use clap::Args;
use humroll_error::{Error, ErrorCode};
use humroll_operations::{LaneNotes, Operations, TakeImport};
use humroll_score::{Auto, Grid, Timing};
use humroll_sketch::{Settings, SketchError, would_lose, write_atomically, write_new};
use rayon::prelude::*;

use crate::{
    Failure,
    note_options::{NoteOptions, at_tempo},
    output::{Format, Transcript},
    scratch_session,
    terminal::{print, reporting_job, say, warn_of},
};

#[derive(Args)]
pub(crate) struct Transcribe {
    /// WAV, FLAC, AIFF, CAF, MP3, Ogg, Opus, WebM or M4A files, or MP4 or MOV videos
    #[arg(required = true)]
    audio: Vec<PathBuf>,

    /// Write to this file, or for several inputs to this folder, instead of stdout
    #[arg(short, long = "output", value_name = "OUT")]
    out: Option<PathBuf>,

    /// The form of the result [default: by OUT's extension, or else table]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,

    /// Replace a file that exists in the folder OUT, or replace OUT although there are no notes
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    options: NoteOptions,
}

/// Where one input's result goes.
#[derive(Clone)]
enum Destination {
    Stdout,
    /// A file that the user has named.
    Named(PathBuf),
    /// A file that humroll has named after the input, in the user's folder.
    Derived(PathBuf),
}

fn kept(file: &Path, cause: &str) -> Error {
    Error::new(
        ErrorCode::FileExists,
        format!("{} {cause}. Add --force to replace it, or choose another OUT.", file.display()),
    )
}

/// Windows' shells leave `*` and `?` to the program.
fn files_meant_by(path: PathBuf) -> Vec<PathBuf> {
    let pattern = path.to_str().filter(|_| !path.exists()).map(|pattern| pattern.replace('[', "[[]"));
    let options = glob::MatchOptions { case_sensitive: !cfg!(windows), ..Default::default() };
    let found = pattern.and_then(|pattern| glob::glob_with(&pattern, options).ok());
    match Vec::from_iter(found.into_iter().flatten().flatten()) {
        none if none.is_empty() => vec![path],
        found => found,
    }
}

impl Transcribe {
    pub(crate) fn run(mut self) -> Result<(), Failure> {
        self.audio = self.audio.into_iter().flat_map(files_meant_by).collect();
        let (format, destinations) = self.plan()?;
        let on_grid = self.options.grid.is_some_and(|grid| grid != Grid::OFF);
        let given = self.options.given()?;
        // Without a grid no tempo is needed, and the notes keep their times in the file.
        let needs_tempo = on_grid || given.bpm.is_some() || given.timing == Some(Timing::Fit);
        let settings = match needs_tempo {
            true => at_tempo(given, Auto::Inferred),
            false => Settings { timing: None, ..given }.or(&Settings::as_recorded()),
        };

        self.options.start_threads()?;
        // A few files at a time, so that results appear as they come and memory does not grow with the list.
        let inputs = Vec::from_iter(self.audio.iter().zip(&destinations));
        let transcribe_if_free = |&(path, destination): &(&PathBuf, &Destination)| match destination {
            Destination::Derived(file) if !self.force && file.symlink_metadata().is_ok() => {
                Err(kept(file, "exists, and was kept"))
            }
            _ => transcribe(self.options.import(path.clone(), settings.clone())),
        };
        let batches = inputs.chunks(4 * rayon::current_num_threads());
        let transcripts =
            batches.flat_map(|batch| Vec::from_par_iter(batch.par_iter().map(transcribe_if_free)));

        let mut all_done = true;
        for (found, destination) in transcripts.zip(&destinations) {
            if let Err(error) = found.and_then(|found| self.deliver(&found, format, destination)) {
                say(format_args!("error: {error}"));
                all_done = false;
            }
        }
        if all_done { Ok(()) } else { Err(Failure::Reported) }
    }

    /// The format, and the destination of each input.
    fn plan(&self) -> Result<(Format, Vec<Destination>), Failure> {
        let usage = |message: &str| Err(Failure::Usage(message.to_owned()));
        let several = self.audio.len() > 1;
        let Some(out) = &self.out.as_ref().filter(|&out| out != "-") else {
            return match self.format.unwrap_or(Format::Table) {
                Format::Csv | Format::Mid if several => {
                    usage("That format holds one file's notes. Add -o FOLDER.")
                }
                Format::Mid if io::stdout().is_terminal() => {
                    usage("A MIDI file is not text. Add -o FILE.mid.")
                }
                format => Ok((format, vec![Destination::Stdout; self.audio.len()])),
            };
        };

        let ends_in_separator = out.to_string_lossy().ends_with(std::path::is_separator);
        let is_folder = out.is_dir() || ends_in_separator || (several && Format::of_file(out).is_none());
        if several && !is_folder {
            return usage("Several inputs need a folder, not a file. Use -o FOLDER with --format.");
        }
        let by_name = if is_folder { Some(Format::Mid) } else { Format::of_file(out) };
        let Some(format) = self.format.or(by_name) else {
            return usage(
                "OUT's extension names no format. End it in .mid, .csv, .json or .txt, or add --format.",
            );
        };
        let file_for = |input: &Path| match input.file_name().filter(|_| is_folder) {
            Some(name) => out.join(name).with_extension(format.extension()),
            None => out.to_path_buf(),
        };
        let files: Vec<PathBuf> = self.audio.iter().map(|input| file_for(input)).collect();
        self.refuse_clashes(&files)?;
        if is_folder {
            fs::create_dir_all(out).map_err(|cause| SketchError::Write { path: out.to_path_buf(), cause })?;
        }
        let folder = if is_folder { out.as_path() } else { out.parent().unwrap_or(out) };
        humroll_files::clear_drafts(&Path::new(".").join(folder), humroll_files::Folder::Shared);
        let destination = if is_folder { Destination::Derived } else { Destination::Named };
        Ok((format, files.into_iter().map(destination).collect()))
    }

    fn refuse_clashes(&self, files: &[PathBuf]) -> Result<(), Failure> {
        let inputs: Vec<PathBuf> = self
            .audio
            .iter()
            .chain(self.options.taught_files())
            .filter_map(|input| input.canonicalize().ok())
            .collect();
        let mut writers = HashMap::new();
        for (input, file) in self.audio.iter().zip(files) {
            let shown = file.display();
            if file.canonicalize().is_ok_and(|file| inputs.contains(&file)) {
                return Err(Failure::Usage(format!(
                    "{shown} is an input, and would be lost. Choose another OUT."
                )));
            }
            if let Some(other) = writers.insert(file, input).filter(|&other| other != input) {
                let first = other.display();
                let second = input.display();
                return Err(Failure::Usage(format!(
                    "{first} and {second} would both be written to {shown}. Rename one."
                )));
            }
        }
        Ok(())
    }

    fn deliver(&self, found: &Transcript, format: Format, destination: &Destination) -> Result<(), Error> {
        warn_of(&found.warnings);
        say(format_args!("{} ({}): {}", found.file, found.read.lane.engine, found.read.lane.summary));
        let result = format.render(found);
        let is_empty = found.read.notes.is_empty();
        match destination {
            Destination::Derived(file) if !self.force => Ok(write_new(file, &result)?),
            Destination::Named(file) if !self.force && is_empty && would_lose(file, &result) => {
                Err(kept(file, "was kept, as there are no notes to put in it"))
            }
            Destination::Named(file) | Destination::Derived(file) => {
                Ok(write_atomically(file, result.as_slice())?)
            }
            Destination::Stdout if format == Format::Table && self.audio.len() > 1 => {
                print([format!("{}\n", found.file).as_bytes(), &result, b"\n"].concat())
            }
            Destination::Stdout => print(result),
        }
    }
}

fn transcribe(import: TakeImport) -> Result<Transcript, Error> {
    let path = import.path.clone();
    let session = scratch_session();
    let job = reporting_job(|_| false);
    let added = session.call(import, &job)?;
    let lanes = &session.view().lanes;
    let mut warnings = added.warnings;
    if lanes.len() > 1 {
        let name = &added.lane.name;
        warnings.push(format!(
            "{} has {} lanes, and these are the notes of {name}. Open it for the others.",
            path.display(),
            lanes.len()
        ));
    }
    let lane = lanes.iter().find(|lane| lane.id == added.lane.lane).unwrap_or(&lanes[0]).clone();
    Ok(Transcript { file: path.display().to_string(), read: LaneNotes::of(&lane), warnings, lane })
}
