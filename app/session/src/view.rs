//! What the session shows to a window.

use std::path::PathBuf;

use humroll_fl::Project;
use humroll_sketch::Lane;

use crate::Error;

/// The state of the session at one moment. Reading it never waits for analysis, disk or FL.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct View {
    /// Where the open sketch is saved. There is no folder before the first take.
    pub folder: Option<PathBuf>,
    /// The lanes, oldest first.
    pub lanes: Vec<Lane>,
    /// Whether there is a change to undo.
    pub can_undo: bool,
    /// Whether there is a change to make again.
    pub can_redo: bool,
    /// What FL Studio last said of its project, or why it did not answer. Absent until it has been asked.
    pub fl: Option<Result<Project, Error>>,
}

impl View {
    /// FL Studio's project, if it is linked.
    pub fn project(&self) -> Option<&Project> {
        self.fl.as_ref()?.as_ref().ok()
    }
}

/// Whatever displays the session.
pub trait Window: Send + Sync {
    /// Called, on any thread, when the view has changed.
    fn view_changed(&self);
}
