//! Where things lie, in and beside the workspace.

use std::path::{Path, PathBuf};

pub(crate) fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

/// The corpus, which is no part of the project.
pub(crate) fn corpus() -> PathBuf {
    workspace().join("../shared/corpus")
}

/// Where Basic Pitch and its runtime are fetched to, as they are for the tests.
pub(crate) fn models() -> PathBuf {
    workspace().join("target/models")
}

/// Where `scripts/test` installs a Python that has the peers.
pub(crate) fn python() -> PathBuf {
    workspace().join("target/peers/bin/python")
}
