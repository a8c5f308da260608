//! The window's switches for agents, as they are remembered.

use std::{fs, io::ErrorKind, path::Path};

use serde::{Deserialize, Serialize};

use crate::{error::Result, home::save_json};

const FILE: &str = "agents.json";

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Switches {
    /// Absent until the producer first touches it.
    pub(super) enabled: Option<bool>,
    pub(super) read_only: bool,
    /// The HTTP port, once one has been found, so that clients' configurations stay good.
    pub(super) port: u16,
}

impl Switches {
    pub(super) const OPEN: Self = Self { enabled: Some(true), read_only: false, port: 0 };

    /// A file that cannot be read may have said "off".
    pub(super) fn load(home: &Path) -> Self {
        match fs::read_to_string(home.join(FILE)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Self::default(),
            text => {
                let read =
                    text.ok().and_then(|text| serde_json::from_str(text.trim_start_matches('\u{feff}')).ok());
                read.unwrap_or(Self { enabled: Some(false), ..Self::default() })
            }
        }
    }

    pub(super) fn save(self, home: &Path) -> Result<()> {
        Ok(save_json(home, FILE, self)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_switches_of_the_first_format_are_read() {
        let Switches { enabled, read_only, port } = Switches::load("tests/format-1/home".as_ref());
        assert_eq!((enabled, read_only, port), (Some(true), true, 7655));
    }
}
