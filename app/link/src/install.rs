//! Putting the two scripts into FL's user data folder, and taking them out.

use std::{fmt, fs, path::PathBuf};

use humroll_error::{Error, ErrorCode, Result};
use humroll_files::shared;
use humroll_fl_scripts as scripts;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::folder::{FlFolder, spelled_for_fl};

/// What an installation did. It displays with the steps that remain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Installed {
    /// FL's user data folder.
    pub folder: PathBuf,
    /// The scripts that were written.
    pub scripts: Vec<PathBuf>,
    /// Why FL may never see them.
    pub warning: Option<String>,
}

/// What a removal did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Uninstalled {
    /// FL's user data folder.
    pub folder: PathBuf,
    /// The scripts that were removed.
    pub scripts: Vec<PathBuf>,
}

/// Writes both scripts, over any earlier version.
pub fn install(folder: &FlFolder) -> Result<Installed> {
    let controller_folder = folder.controller_folder();
    let roll_folder = folder.roll_folder();
    let warning = (!folder.settings().is_dir()).then(|| {
        format!(
            "{} had no FL Studio/Settings in it, so FL may not look there. Compare it with the user data folder \
             in FL's Options > File settings.",
            folder.path().display()
        )
    });
    shared::create_folder(&controller_folder)?;
    shared::create_folder(&roll_folder)?;
    let controller = scripts::controller(&spelled_for_fl(&controller_folder));
    shared::replace(&folder.controller_script(), controller.as_bytes())?;
    shared::replace(
        &folder.roll_script(),
        scripts::idle_piano_roll(&spelled_for_fl(&roll_folder)).as_bytes(),
    )?;
    let scripts = vec![folder.controller_script(), folder.roll_script()];
    Ok(Installed { folder: folder.path().to_owned(), scripts, warning })
}

/// Removes both scripts and their working files.
pub fn uninstall(folder: &FlFolder) -> Result<Uninstalled> {
    let mut scripts = Vec::new();
    for script in [folder.controller_script(), folder.roll_script()] {
        if shared::remove(&script)? {
            scripts.push(script);
        }
    }
    shared::remove(&folder.receipt())?;
    for entry in fs::read_dir(folder.controller_folder()).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let stem = name.to_str().and_then(|name| name.split('.').next());
        if matches!(stem, Some("request" | "reply" | "owner" | "unseen" | "recording" | "meter" | "bent")) {
            shared::remove(&entry.path())?;
        }
    }
    // It stays if the user keeps something of their own in it.
    fs::remove_dir(folder.controller_folder()).ok();
    Ok(Uninstalled { folder: folder.path().to_owned(), scripts })
}

/// Checks that `folder` holds the scripts of this build.
pub fn verify(folder: &FlFolder) -> Result<()> {
    let place = folder.path().display().to_string();
    let (code, state) = match fs::read_to_string(folder.controller_script()) {
        Ok(script) if folder.roll_script().is_file() => {
            if script.contains(&scripts::controller_hash()) {
                return Ok(());
            }
            (ErrorCode::Outdated, "of another version")
        }
        _ => (ErrorCode::NotInstalled, "not installed"),
    };
    let message = format!(
        "humroll's scripts are {state} in {place}. Run `humroll fl install`, then restart FL Studio."
    );
    Err(Error::new(code, message).with("folder", place))
}

impl fmt::Display for Installed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let port = if cfg!(windows) {
            "In loopMIDI, add a port named humroll, unless you named another with --port. Of a pair, such as \
             Loopback (A) and (B), FL takes the other one."
        } else if cfg!(target_os = "macos") {
            "Open humroll, which creates a MIDI port named humroll, and allow it under System \
             Settings > Privacy & Security > Accessibility."
        } else {
            "Open humroll, which creates a MIDI port named humroll; Wine may need it before FL starts."
        };
        self.scripts.iter().try_for_each(|script| writeln!(f, "Installed {}", script.display()))?;
        write!(
            f,
            "\nNext:\n\
             1. Restart FL Studio.\n\
             2. {port}\n\
             3. In FL's Options > MIDI settings, enable that input and set its Controller type to \
             humroll. Give the input and the output of that name the same port number.\n\
             4. In a piano roll, choose Tools > Scripts > humroll once. It changes nothing.\n\
             `humroll fl doctor` checks each step."
        )
    }
}

impl fmt::Display for Uninstalled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.scripts.is_empty() {
            return write!(f, "humroll's scripts were not installed in {}.", self.folder.display());
        }
        self.scripts.iter().try_for_each(|script| writeln!(f, "Removed {}", script.display()))?;
        f.write_str("Restart FL Studio to unload them.")
    }
}
