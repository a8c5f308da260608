//! Where FL is, and how it is reached: the environment first, then the user's remembered choices.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_files::shared;
use serde::{Deserialize, Serialize};

use crate::{
    folder::FlFolder,
    host::{self, Host},
    install,
};

/// What the user has chosen, which `fl.json` keeps.
#[derive(Default, Serialize, Deserialize)]
pub struct Choices {
    /// FL's user data folder.
    pub folder: Option<PathBuf>,
    /// The name of the MIDI port.
    pub port: Option<String>,
}

/// Where FL is, and how it is reached.
#[derive(Clone, Debug)]
pub struct Setup {
    /// humroll's own folder.
    pub home: PathBuf,
    /// FL's user data folder, whatever the user has chosen.
    pub forced_folder: Option<PathBuf>,
    /// The computer that FL runs on.
    pub host: Arc<dyn Host>,
}

impl Setup {
    /// Reads `HUMROLL_FL_DIR` and `HUMROLL_FL_SIM`.
    pub fn from_environment(home: &Path) -> Self {
        let host = host::from_environment();
        let forced_folder = env::var_os("HUMROLL_FL_DIR").filter(|path| !path.is_empty()).map(PathBuf::from);
        Self { home: home.to_owned(), forced_folder, host }
    }

    /// The forced folder, the chosen one, or the discovered one.
    pub fn folder(&self) -> Result<FlFolder> {
        match &self.forced_folder {
            Some(path) => FlFolder::at(path),
            None => self.choices()?.folder.map_or_else(FlFolder::discover, |path| FlFolder::at(&path)),
        }
    }

    /// The folder, provided that it holds the scripts of this build.
    pub fn installed_folder(&self) -> Result<FlFolder> {
        let folder = self.folder()?;
        install::verify(&folder).map(|()| folder)
    }

    /// Read afresh each time, so that an open window follows a choice made on the command line.
    pub(crate) fn choices(&self) -> Result<Choices> {
        let path = self.choices_path();
        match fs::read_to_string(&path) {
            Ok(json) => serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|cause| {
                let message = format!("{} is damaged ({cause}). Delete it.", path.display());
                Error::new(ErrorCode::Io, message)
            }),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Choices::default()),
            Err(cause) => Err(Error::io("read", &path, &cause)),
        }
    }

    /// Changes the remembered choices.
    pub fn choose(&self, change: impl FnOnce(&mut Choices)) -> Result<()> {
        let mut choices = self.choices().unwrap_or_default();
        change(&mut choices);
        let path = self.choices_path();
        let json = serde_json::to_vec_pretty(&choices).map_err(|e| Error::io("write", &path, &e.into()))?;
        shared::create_folder(&self.home)?;
        shared::replace(&path, &json)
    }

    fn choices_path(&self) -> PathBuf {
        self.home.join("fl.json")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_choices_of_the_first_format_are_read() {
        let choices = Setup::from_environment("../session/tests/format-1/home".as_ref()).choices().unwrap();
        assert_eq!(choices.folder, Some(r"D:\Music\FL Studio".into()));
        assert_eq!(choices.port.as_deref(), Some("loopMIDI Port"));
    }
}
