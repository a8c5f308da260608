//! `humroll export`.

use std::path::{Path, PathBuf};

use clap::Args;
use humroll_error::{Error, ErrorCode};
use humroll_operations::{Exported, LaneExport, Operations, SketchOpen, SongExport};
use humroll_session::Session;
use humroll_sketch::Sketch;

use crate::{
    Failure,
    output::Format,
    terminal::{interruptible_job, say, warn_of},
};

#[derive(Args)]
pub(crate) struct Export {
    /// A sketch's folder, or its sketch.toml
    sketch: PathBuf,

    /// The MIDI file to write. One that exists is replaced
    #[arg(short, long, value_name = "SONG.mid")]
    output: PathBuf,

    /// Only this lane, by name or id [default: every lane that has notes, each on a track of its own]
    #[arg(long, value_name = "NAME")]
    lane: Option<String>,
}

impl Export {
    pub(crate) fn run(self, session: &Session) -> Result<(), Failure> {
        let Self { sketch, output: path, lane } = self;
        if Format::of_file(&path) != Some(Format::Mid) {
            let message = format!("export writes a MIDI file, so {} should end in .mid.", path.display());
            return Err(Failure::Usage(message));
        }
        if Sketch::folder_of(&sketch).is_some_and(|folder| is_take(&path, folder)) {
            let message = format!(
                "{} is among the sketch's takes, which never change. Use another name.",
                path.display()
            );
            return Err(Failure::Usage(message));
        }
        let job = interruptible_job(|progress| progress.fraction.is_none());
        let opened = session.call(SketchOpen { path: sketch }, &job)?;
        warn_of(&opened.warnings);
        if opened.lanes.iter().all(|lane| lane.note_count == 0) {
            return Err(Error::new(
                ErrorCode::NoNotes,
                "Nothing was written: no lane has notes. Hum or draw some.",
            )
            .into());
        }
        let Exported { path, note_count, bpm } = match lane {
            Some(_) => session.call(LaneExport { lane, path, keep_existing: false }, &job),
            None => session.call(SongExport { path, keep_existing: false }, &job),
        }?;
        let noun = if note_count == 1 { "note" } else { "notes" };
        say(format_args!("Wrote {note_count} {noun} at {bpm} to {}", path.display()));
        Ok(())
    }
}

fn is_take(file: &Path, sketch: &Path) -> bool {
    let takes = Sketch::takes_folder(sketch).canonicalize();
    file.canonicalize().is_ok_and(|file| takes.is_ok_and(|takes| file.starts_with(takes)))
}
