//! Where the model and the runtime are looked for.

use std::{
    env,
    fs::File,
    io,
    path::{Path, PathBuf},
};

use flate2::CrcWriter;

use crate::{
    ModelError,
    artifacts::{Artifact, MODEL, RUNTIME},
};

fn crc32_of(path: &Path) -> io::Result<u32> {
    let mut summed = CrcWriter::new(io::sink());
    io::copy(&mut File::open(path)?, &mut summed)?;
    Ok(summed.crc().sum())
}

/// The folders in which the model and the runtime are looked for.
#[derive(Clone, Debug)]
pub struct Models {
    /// In the order of the search.
    folders: Vec<PathBuf>,
    /// Where a download goes.
    pub(crate) own: PathBuf,
}

impl Models {
    /// `HUMROLL_MODELS`, then beside the program, then `models` in `home`. Downloads go to the first if
    /// it is set, and otherwise to the last.
    pub fn usual(home: &Path) -> Self {
        let chosen = env::var_os("HUMROLL_MODELS").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let program = env::current_exe().ok();
        // macOS names a link by which the program was started, and keeps an app's data in a folder of its own.
        let (program, own) = match cfg!(target_os = "macos") {
            true => (program.and_then(|path| path.canonicalize().ok()), "../Resources"),
            false => (program, "models"),
        };
        let beside = program.as_deref().and_then(Path::parent).map(|it| [it.join(own), it.to_owned()]);
        let in_home = home.join("models");
        let folders = chosen.clone().into_iter().chain(beside.into_iter().flatten()).chain([in_home.clone()]);
        Self { folders: folders.collect(), own: chosen.unwrap_or(in_home) }
    }

    /// This folder and no other.
    pub fn only_in(folder: &Path) -> Self {
        Self { folders: vec![folder.to_owned()], own: folder.to_owned() }
    }

    /// Whether both files are there, and whole. It loads neither.
    pub fn check(&self) -> Result<(), ModelError> {
        self.model().and(self.runtime()).map(drop)
    }

    pub(crate) fn model(&self) -> Result<PathBuf, ModelError> {
        self.find(&MODEL)
    }

    pub(crate) fn runtime(&self) -> Result<PathBuf, ModelError> {
        self.find(&RUNTIME.ok_or(ModelError::UnsupportedSystem)?)
    }

    /// The first copy that has the right sum. A damaged runtime would crash the program.
    pub(crate) fn find(&self, artifact: &Artifact) -> Result<PathBuf, ModelError> {
        // Absolute, or Windows would load the older ONNX Runtime that it ships with.
        let paths =
            self.folders.iter().filter_map(|folder| std::path::absolute(folder.join(artifact.file)).ok());
        let mut present = paths.filter(|path| path.is_file()).peekable();
        let first =
            present.peek().cloned().ok_or_else(|| ModelError::Missing { folder: self.own.clone() })?;
        present
            .find(|path| crc32_of(path).is_ok_and(|sum| sum == artifact.crc32))
            .ok_or(ModelError::Damaged { path: first })
    }
}
