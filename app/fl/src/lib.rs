//! The link to FL Studio and the hand-off to its piano roll.
#![allow(dead_code, missing_docs)]

mod error;
mod handoff {
    pub(crate) mod outcome;
}

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::atomic::AtomicBool,
};

pub use error::FlError;
pub use handoff::outcome::{Delivery, Sent, Stage};
use humroll_score::{Bpm, Meter, Ppq};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Project {
    pub tempo: Bpm,
    pub ppq: Ppq,
    pub meter: Meter,
    pub channels: Vec<Channel>,
    /// The patterns in use, the current one, and the empty one that follows them.
    pub patterns: Vec<Pattern>,
    pub selected_channel: Option<u32>,
    pub current_pattern: u32,
    pub fl_version: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Channel {
    pub index: u32,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pattern {
    pub number: u32,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Role {
    Window,
    Command,
}

#[derive(Clone, Debug)]
pub struct FlStudio(());

fn unbuilt() -> FlError {
    FlError::new("unsupported", "This build has no link to FL Studio. Export a .mid file instead.")
}

impl FlStudio {
    pub fn new(_home: &Path, _role: Role) -> Self {
        Self(())
    }

    pub fn project(&self) -> Result<Project, FlError> {
        Err(unbuilt())
    }

    pub fn send(&self, _: &Delivery, _: &mut dyn FnMut(Stage), _: &AtomicBool) -> Result<Sent, FlError> {
        Err(unbuilt())
    }

    pub fn doctor(&self) -> Vec<Check> {
        vec![Check { name: "Link".into(), ok: false, detail: unbuilt().message }]
    }

    /// Remembers FL's user data folder. Call it with [`Installed::folder`] after `fl install --dir`.
    pub fn choose_folder(&self, _folder: &Path) -> Result<(), FlError> {
        Err(unbuilt())
    }

    /// Remembers the loopback MIDI port that reaches FL, for `fl install --port NAME`.
    pub fn choose_port(&self, _name: &str) -> Result<(), FlError> {
        Err(unbuilt())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Installed {
    pub folder: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Uninstalled {
    pub folder: PathBuf,
}

impl fmt::Display for Installed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.folder.display().fmt(f)
    }
}

impl fmt::Display for Uninstalled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.folder.display().fmt(f)
    }
}

pub fn install(_fl_dir: Option<&Path>) -> Result<Installed, FlError> {
    Err(unbuilt())
}

pub fn uninstall(_fl_dir: Option<&Path>) -> Result<Uninstalled, FlError> {
    Err(unbuilt())
}
