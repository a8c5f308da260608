//! A take: one recording or imported file, which never changes.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::Read,
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::Arc,
};

use humroll_audio::{FileAnalysis, analyse_file};
use humroll_dsp::Analysis;
use humroll_score::MidiFile;

use crate::error::{Result, SketchError};

/// Is told how far a long analysis has come, 0 to 1 if that is known, and may cancel it.
pub type Progress<'a> = &'a mut dyn FnMut(Option<f32>) -> ControlFlow<()>;

/// A file, and what was found in it.
#[derive(Clone)]
pub struct Take {
    pub(crate) path: PathBuf,
    pub(crate) content: Content,
    warnings: Vec<String>,
}

#[derive(Clone)]
pub(crate) enum Content {
    Audio(Arc<Analysis>),
    Midi(Arc<MidiFile>),
}

impl Take {
    /// Reads an audio or MIDI file, telling them apart by content.
    pub fn read(path: &Path, progress: Progress<'_>) -> Result<Self, SketchError> {
        if !is_midi(path) {
            return Ok(Self::recorded(path, analyse_file(path, progress)?));
        }
        let bytes = fs::read(path).map_err(SketchError::reading(path))?;
        let file =
            MidiFile::parse(&bytes).map_err(|cause| SketchError::Midi { path: path.to_owned(), cause })?;
        Ok(Self { path: path.to_owned(), content: Content::Midi(Arc::new(file)), warnings: Vec::new() })
    }

    /// The audio at `path`, which has been analysed already.
    pub fn recorded(path: &Path, heard: FileAnalysis) -> Self {
        let content = Content::Audio(Arc::new(heard.analysis));
        Self { path: path.to_owned(), content, warnings: heard.warnings }
    }

    /// What was wrong with the file, short of making it useless.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether it is a MIDI file, whose notes are in beats already.
    pub fn is_midi(&self) -> bool {
        matches!(self.content, Content::Midi(_))
    }
}

fn is_midi(path: &Path) -> bool {
    let mut start = [0; MidiFile::SIGNATURE.len()];
    // A pipe can be read only once.
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == MidiFile::SIGNATURE
}

/// The takes of one sketch, each analysed once, by the names that the document gives them.
#[derive(Default)]
pub(crate) struct Takes {
    folder: PathBuf,
    read: HashMap<String, Arc<Take>>,
}

impl Takes {
    pub(crate) fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), read: HashMap::new() }
    }

    pub(crate) fn insert(&mut self, file: String, take: Take) {
        self.read.insert(file, Arc::new(take));
    }

    pub(crate) fn contains(&self, file: &str) -> bool {
        self.read.contains_key(file)
    }

    pub(crate) fn get(&mut self, file: &str, progress: Progress<'_>) -> Result<Arc<Take>> {
        if !self.contains(file) {
            self.insert(file.to_owned(), Take::read(&self.folder.join(file), progress)?);
        }
        Ok(Arc::clone(&self.read[file]))
    }
}
