//! A take: one recording or imported file, which never changes.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use humroll_audio::{FileAnalysis, Progress, analyse_file, stream_file};
use humroll_dsp::{Analysis, SungNote};
use humroll_models::{Activations, Listener, Models};
use humroll_score::MidiFile;
use parking_lot::Mutex;

use crate::{
    Engine,
    error::{Result, SketchError},
    paths,
};

/// A file, and what was found in it.
#[derive(Clone)]
pub struct Take {
    pub(crate) path: PathBuf,
    pub(crate) content: Content,
    warnings: Vec<String>,
}

#[derive(Clone)]
pub(crate) enum Content {
    Audio(Arc<Heard>),
    Midi(Arc<MidiFile>),
}

/// Each engine runs at most once on a take, when it is first wanted.
pub(crate) struct Heard {
    pub(crate) analysis: Arc<Analysis>,
    voice: OnceLock<Vec<SungNote>>,
    pub(crate) chords: OnceLock<Arc<Activations>>,
}

impl Heard {
    pub(crate) fn voice(&self) -> Vec<SungNote> {
        self.voice.get_or_init(|| self.analysis.notes()).clone()
    }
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
        let analysis = Arc::new(heard.analysis);
        let content =
            Content::Audio(Arc::new(Heard { analysis, voice: OnceLock::new(), chords: OnceLock::new() }));
        Self { path: path.to_owned(), content, warnings: heard.warnings }
    }

    /// Whether `engine` would have Basic Pitch transcribe it.
    pub fn calls_for_chords(&self, engine: Engine) -> bool {
        let Content::Audio(heard) = &self.content else { return false };
        engine == Engine::BasicPitch || (engine == Engine::Auto && heard.analysis.has_chords())
    }

    /// Runs Basic Pitch's network over it, unless that has been done. Its clones share the result.
    pub fn listen_for_chords(&self, models: &Models, progress: Progress<'_>) -> Result<(), SketchError> {
        let Content::Audio(heard) = &self.content else { return Ok(()) };
        if heard.chords.get().is_some() {
            return Ok(());
        }
        if self.path.exists() && !self.path.is_file() {
            return Err(SketchError::Piped { path: self.path.clone() });
        }
        let mut listener = Listener::new(models, heard.analysis.peak())?;
        stream_file(&self.path, Listener::RATE, progress, |it| listener.push(it).map_err(SketchError::from))?;
        let activations = Arc::new(listener.finish()?);
        heard.chords.get_or_init(|| activations);
        Ok(())
    }

    /// What was wrong with the file, short of making it useless.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether it is a MIDI file, whose notes are in beats already.
    pub(crate) fn is_midi(&self) -> bool {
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
pub(crate) struct Takes {
    folder: PathBuf,
    read: Mutex<HashMap<String, Arc<Take>>>,
    pub(crate) models: Models,
}

impl Takes {
    pub(crate) fn in_folder(folder: &Path, models: &Models) -> Self {
        Self { folder: folder.to_owned(), read: Mutex::default(), models: models.clone() }
    }

    pub(crate) fn insert(&self, file: String, take: Take) {
        self.read.lock().insert(file, Arc::new(take));
    }

    pub(crate) fn contains(&self, file: &str) -> bool {
        self.read.lock().contains_key(file)
    }

    pub(crate) fn get(&self, file: &str, progress: Progress<'_>) -> Result<Arc<Take>> {
        if !self.contains(file) {
            self.insert(file.to_owned(), Take::read(&paths::on_disk(&self.folder, file)?, progress)?);
        }
        Ok(Arc::clone(&self.read.lock()[file]))
    }
}
