//! What can go wrong in finding, fetching or running the model.

use std::{io, path::PathBuf};

use humroll_error::ErrorCode;

use crate::artifacts::{MODEL, RUNTIME};

const LOADING_REMEDY: &str = if cfg!(windows) {
    "install Microsoft's Visual C++ Redistributable (x64), which it needs"
} else if cfg!(target_os = "macos") {
    "it needs macOS 13.4 or later"
} else {
    "it needs glibc 2.28 or later and libstdc++"
};

/// A failure, whose `Display` has the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's sentence documents it and its fields")]
pub enum ModelError {
    #[error("Chords need Basic Pitch, which is not installed. Run `humroll models fetch`, or {}.", by_hand(.folder))]
    Missing { folder: PathBuf },

    #[error("{path} is damaged or of another version. Run `humroll models fetch` to replace it.")]
    Damaged { path: PathBuf },

    #[error(
        "There is no ONNX Runtime for this kind of computer, so only one voice at a time can be followed."
    )]
    UnsupportedSystem,

    #[error("Basic Pitch cannot be fetched, as Python's pip was not found. Install Python 3, or {}.", by_hand(.folder))]
    NoPip { folder: PathBuf },

    #[error("pip could not download {package} ({detail}). Check the connection, or {}.", by_hand(.folder))]
    Download { package: &'static str, detail: String, folder: PathBuf },

    #[error(
        "The download of {package} does not have its pinned SHA-256 sum, so it was not installed. \
         Try again, and check which index pip uses."
    )]
    Checksum { package: &'static str },

    #[error(
        "{folder} cannot be written ({cause}). Make room there, or set HUMROLL_MODELS to another folder."
    )]
    Unwritable { folder: PathBuf, cause: io::Error },

    #[error("The download was cancelled.")]
    Cancelled,

    #[error("ONNX Runtime cannot be loaded from {path} ({detail}); {LOADING_REMEDY}.")]
    Unloadable { path: PathBuf, detail: String },

    #[error("Basic Pitch failed to run ({0}). Close other programs to free memory, and try again.")]
    Failed(String),
}

fn by_hand(folder: &std::path::Path) -> String {
    let artifacts = [Some(MODEL), RUNTIME].into_iter().flatten();
    let files: Vec<String> = artifacts
        .map(|artifact| format!("{} (from the Python package {})", artifact.file, artifact.package))
        .collect();
    format!("put {} in {}", files.join(" and "), folder.display())
}

impl ModelError {
    /// A stable name for the kind of failure, for programs.
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::Missing { .. } => ErrorCode::ModelMissing,
            Self::Damaged { .. } => ErrorCode::ModelDamaged,
            Self::UnsupportedSystem => ErrorCode::Unsupported,
            Self::NoPip { .. } | Self::Download { .. } | Self::Checksum { .. } => {
                ErrorCode::ModelDownloadFailed
            }
            Self::Unwritable { .. } => ErrorCode::FileUnwritable,
            Self::Cancelled => ErrorCode::Cancelled,
            Self::Unloadable { .. } | Self::Failed(_) => ErrorCode::ModelFailed,
        }
    }
}

impl<R> From<ort::Error<R>> for ModelError {
    fn from(error: ort::Error<R>) -> Self {
        Self::Failed(error.to_string())
    }
}
