//! The switches for agents, as they are remembered, and what they forbid.

use std::path::Path;

use humroll_error::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

use crate::{
    effect::Effect,
    home::{load_json, save_json},
};

const FILE: &str = "agents.json";

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Switches {
    /// Absent until the producer first touches it.
    pub(super) enabled: Option<bool>,
    pub(super) read_only: bool,
    /// The HTTP port, once one has been found, so that clients' configurations stay good.
    pub(super) port: u16,
}

impl Switches {
    /// For a file that cannot be read, which may have said so.
    pub(super) const SHUT: Self = Self { enabled: Some(false), read_only: false, port: 0 };

    pub(super) fn load(home: &Path) -> Result<Self> {
        load_json(home, FILE).map_err(|cause| {
            let message = format!(
                "{} could not be read ({cause}), so agents are switched off. Correct it, or switch them on again in humroll's window.",
                home.join(FILE).display()
            );
            Error::new(ErrorCode::BadPreferences, message)
        })
    }

    pub(super) fn save(self, home: &Path) -> Result<()> {
        Ok(save_json(home, FILE, self)?)
    }

    fn limit(
        self,
        remedy_if_off: impl Fn() -> String,
        remedy_if_read_only: impl Fn() -> String,
    ) -> Option<Limit> {
        if self.enabled == Some(false) {
            return Some(Limit::Off(format!("Agents are switched off. {}", remedy_if_off())));
        }
        self.read_only.then(|| Limit::ReadOnly(format!("Agents may only read. {}", remedy_if_read_only())))
    }
}

/// What agents may not do, with the cause and the remedy.
pub(super) enum Limit {
    Off(String),
    ReadOnly(String),
}

impl Limit {
    /// By the switches of a window that is open.
    pub(super) fn of_window(switches: Switches) -> Option<Self> {
        let ask = |action| format!("Ask the producer to {action} under AI assistants in humroll's window.");
        switches.limit(|| ask("tick Allow assistants"), || ask("untick Read-only"))
    }

    /// By the switches that are saved in `home`, whether or not a window is open.
    pub(super) fn saved_in(home: &Path) -> Option<Self> {
        let ask = |action, field| {
            format!(
                "Ask the producer to open humroll's window and {action} under AI assistants, or to set {field} in {}.",
                home.join(FILE).display()
            )
        };
        match Switches::load(home) {
            Ok(saved) => saved.limit(
                || ask("tick Allow assistants", "\"enabled\" to true"),
                || ask("untick Read-only", "\"read_only\" to false"),
            ),
            Err(unreadable) => Some(Self::Off(unreadable.message)),
        }
    }

    pub(super) fn strictest(limits: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        limits.into_iter().flatten().min_by_key(|limit| matches!(limit, Self::ReadOnly(_)))
    }

    pub(super) fn refusal(&self, effect: Effect) -> Option<Error> {
        match self {
            Self::Off(message) => Some(Error::new(ErrorCode::AgentsOff, message)),
            Self::ReadOnly(message) => {
                (effect != Effect::Reads).then(|| Error::new(ErrorCode::ReadOnly, message))
            }
        }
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
}
