//! The window's switches for agents, as they are remembered.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, Result},
    home::{load_json, save_json},
};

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

    /// For a file that cannot be read, which may have said so.
    pub(super) const SHUT: Self = Self { enabled: Some(false), ..Self::OPEN };

    pub(super) fn load(home: &Path) -> Result<Self> {
        load_json(home, FILE).map_err(|cause| {
            let message = format!(
                "{} could not be read ({cause}), so agents are switched off. Correct it, or switch them on again.",
                home.join(FILE).display()
            );
            Error::new("bad_preferences", message)
        })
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
        let Switches { enabled, read_only, port } = Switches::load("tests/format-1/home".as_ref()).unwrap();
        assert_eq!((enabled, read_only, port), (Some(true), true, 7655));
    }

    #[test]
    fn a_file_with_a_mistake_keeps_agents_out_and_is_named() {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join(FILE), "{\"enabled\": true,}").unwrap();
        let view = crate::Session::interactive(home.path()).view();
        let said = &view.settings_faults[0].message;
        assert!(said.contains("agents.json") && said.contains("trailing comma") && !view.agents.enabled);
    }
}
