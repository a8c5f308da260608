//! What the users of a relay define.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use humroll_error::{Error, Result};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// An owner that is silent for this long has been suspended, or hangs.
pub(crate) const LONGEST_SILENCE: Duration = Duration::from_secs(30);

/// What kind of process this is, which decides who owns the resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Takes over from a command between requests: only the program in front may raise FL.
    Window,
    /// Is the owner only while no window is.
    Command,
}

/// Opens the resource that one process at a time may own.
pub trait Service: Send + Sync + 'static {
    /// What the owner holds.
    type Resource: Send + Sync + 'static;
    /// What a request reports while it runs.
    type Update: Serialize + DeserializeOwned + 'static;

    /// The folder of the lock and of the owner's address. It may change while the process runs.
    fn folder(&self) -> PathBuf;

    /// Called when this process has taken the lock in `folder`. Without a resource, it still serves the
    /// requests that need none.
    fn open(&self, folder: &Path, role: Role) -> Result<Option<Self::Resource>>;

    /// Why [`Self::open`] would give no resource now.
    fn why_unavailable(&self) -> Option<Error>;

    /// Another process wants the resource, so requests that only wait for news should end.
    fn interrupt_waits(resource: &Self::Resource);

    /// Whether the update asks the user to act. They are not asked twice, so such a request is not repeated.
    fn asks_user(update: &Self::Update) -> bool;
}

/// Something that the owner is asked. It is serialised only if the owner is another process.
pub trait Request: Serialize + DeserializeOwned + 'static {
    /// Names it between processes.
    const NAME: &'static str;
    /// Whether it is held back once a window has asked to take over, so that the window serves it.
    const WAITS_FOR_WINDOW: bool = false;
    /// An owner that is silent for this long is given up on.
    const PATIENCE: Duration = LONGEST_SILENCE;

    /// The answer.
    type Response: Serialize + DeserializeOwned + 'static;

    /// Whether it may be asked again if its owner went away without answering.
    fn is_repeatable(&self) -> bool;
}
