//! A sketch's name and star.
//!
//! They lie beside its document and not in it. So they are no step of undo, leave its date alone, and can be given
//! to a sketch that is damaged or open elsewhere.

use std::path::Path;

use humroll_error::{Error, ErrorCode, Result};
use humroll_sketch::SketchError;
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::{is_in_library, is_sketch};
use crate::home::{TIME_IN_NAMES, load_json, save_json};

const FILE: &str = "sketch.label.json";

/// What the producer has said of a sketch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    /// Empty until it has been named.
    pub name: String,
    /// Whether it has a star.
    pub starred: bool,
}

impl Label {
    /// In letters.
    pub const LONGEST_NAME: usize = 80;

    /// That of the sketch in `folder`. One that cannot be read counts as none.
    pub fn of(folder: &Path) -> Self {
        load_json(folder, FILE).unwrap_or_default()
    }

    /// Gives it to the sketch in `folder`.
    pub fn give(&self, home: &Path, folder: &Path) -> Result<()> {
        if self.name.chars().count() > Self::LONGEST_NAME || self.name.contains(char::is_control) {
            let message =
                format!("A name is one line of at most {} letters. Shorten it.", Self::LONGEST_NAME);
            return Err(Error::new(ErrorCode::BadArguments, message).with("field", "name"));
        }
        if !is_sketch(folder) && !is_in_library(home, folder) {
            return Err(SketchError::NotASketch { path: folder.to_owned() }.into());
        }
        Ok(self.save(folder)?)
    }

    pub(super) fn save(&self, folder: &Path) -> Result<(), SketchError> {
        save_json(folder, FILE, self)
    }

    /// Its name or, without one, what the folder's name says: "Tuesday evening, 29 Dec".
    pub(super) fn name_for(&self, folder: &Path) -> String {
        if !self.name.is_empty() {
            return self.name.clone();
        }
        let folder = folder.file_name().unwrap_or_default().to_string_lossy();
        // A number follows the time where two were started in one second.
        let time = folder.split(" (").next().unwrap_or_default();
        let Ok(started) = DateTime::strptime(TIME_IN_NAMES, time) else { return folder.into_owned() };
        let part = match started.hour() {
            5..12 => "morning",
            12..18 => "afternoon",
            18..23 => "evening",
            _ => "night",
        };
        format!("{} {part}, {}", started.strftime("%A"), started.strftime("%-d %b"))
    }
}
