//! The preferences that govern recording and playback.

use humroll_error::{Error, ErrorCode, Result};
use humroll_session::{Job, Preferences, Session};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    handler::Call,
    operation::{Operation, writes},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([writes(
        "preferences_set",
        PreferencesSet::run,
        "Replaces the preferences, and saves them.",
    )
    .producer_only()])
}

/// The arguments of `preferences_set`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PreferencesSet {
    /// All of them. One that is left out has its default.
    pub preferences: Preferences,
}

impl Call for PreferencesSet {
    type Output = Preferences;

    fn run(self, session: &Session, _: &Job) -> Result<Preferences> {
        self.preferences
            .check()
            .map_err(|cause| Error::new(ErrorCode::BadArguments, format!("Not saved: {cause}.")))?;
        session.prefer(|preferences| preferences.clone_from(&self.preferences))?;
        Ok(self.preferences)
    }
}
