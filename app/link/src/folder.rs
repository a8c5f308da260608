//! FL's user data folder: finding it, and where humroll's files lie in it.

use std::{
    env, fs,
    path::{self, MAIN_SEPARATOR, Path, PathBuf},
};

use directories::UserDirs;
use humroll_error::{Error, ErrorCode, Result};

/// The folder that holds `FL Studio/Settings`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FlFolder(PathBuf);

impl FlFolder {
    /// The folder that the user named. They may well have picked one or two levels too deep.
    pub fn at(path: &Path) -> Result<Self> {
        let path = path::absolute(path).map_err(|cause| Error::io("find", path, &cause))?;
        let too_deep = ["FL Studio", "FL Studio/Settings"].iter().position(|tail| path.ends_with(tail));
        let named = Self(match too_deep {
            Some(levels) if !Self(path.clone()).settings().is_dir() => {
                path.ancestors().nth(levels + 1).unwrap_or(&path).to_owned()
            }
            _ => path,
        });
        // Wine links its Documents to the user's, and FL knows the folder only by Wine's name for it.
        let real = named.0.canonicalize().ok();
        let alias =
            usual_places().into_iter().find(|place| real.is_some() && place.canonicalize().ok() == real);
        Ok(alias.map_or(named, Self))
    }

    /// Fails if the folder is not there.
    pub fn existing(self) -> Result<Self> {
        let message = format!(
            "{} is not there. Connect its drive, or look the folder up in FL's Options > File settings and run \
             `humroll fl install --dir FOLDER`.",
            self.0.display()
        );
        if self.0.is_dir() { Ok(self) } else { Err(Error::new(ErrorCode::NoFolder, message)) }
    }

    /// The first of the usual places in which FL has left its settings.
    pub(crate) fn discover() -> Result<Self> {
        Self::first_of(usual_places())
    }

    fn first_of(places: Vec<PathBuf>) -> Result<Self> {
        let searched: Vec<String> = places.iter().map(|place| place.display().to_string()).collect();
        // FL 20.7 and earlier kept everything one level down.
        let layouts = places.into_iter().flat_map(|place| [place.clone(), place.join("Data")]);
        layouts.map(Self).find(|folder| folder.settings().is_dir()).ok_or_else(|| {
            let message = "FL Studio's user data folder was not found. If FL Studio is installed, look \
                           the folder up in its Options > File settings and run `humroll fl install \
                           --dir FOLDER`. Otherwise, export a .mid file.";
            Error::new(ErrorCode::NoFolder, message).with("searched", searched)
        })
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn settings(&self) -> PathBuf {
        self.0.join("FL Studio").join("Settings")
    }

    /// Where FL keeps a preset of each installed plugin.
    pub fn plugin_database(&self) -> PathBuf {
        self.0.join("FL Studio").join("Presets").join("Plugin database")
    }

    /// The controller script's folder, which is the only one that FL lets it read and write.
    pub fn controller_folder(&self) -> PathBuf {
        self.settings().join("Hardware").join("humroll")
    }

    /// The controller script.
    pub fn controller_script(&self) -> PathBuf {
        self.controller_folder().join("device_humroll.py")
    }

    /// Where FL looks for piano-roll scripts.
    pub fn roll_folder(&self) -> PathBuf {
        self.settings().join("Piano roll scripts")
    }

    /// The piano-roll script.
    pub fn roll_script(&self) -> PathBuf {
        self.roll_folder().join("humroll.pyscript")
    }

    /// The file in which the piano-roll script reports its last run.
    pub fn receipt(&self) -> PathBuf {
        self.roll_folder().join("humroll.receipt")
    }
}

/// `folder` as a script inside FL must spell it, with a trailing separator.
pub fn spelled_for_fl(folder: &Path) -> String {
    let native = folder.to_string_lossy();
    match native.split_once("/drive_c/") {
        Some((_, in_wine)) => format!("C:\\{}\\", in_wine.replace('/', "\\")),
        None => format!("{native}{MAIN_SEPARATOR}"),
    }
}

fn usual_places() -> Vec<PathBuf> {
    let user = UserDirs::new();
    if cfg!(any(windows, target_os = "macos")) {
        // The known folder follows OneDrive, as a path built from the home folder would not.
        native_places(registered_place(), user.as_ref().and_then(UserDirs::document_dir))
    } else {
        let default_prefix = user.map(|user| user.home_dir().join(".wine"));
        let prefixes = env::var_os("WINEPREFIX").map(PathBuf::from).into_iter().chain(default_prefix);
        prefixes.flat_map(|prefix| wine_places(&prefix)).collect()
    }
}

fn native_places(registered: Option<PathBuf>, documents: Option<&Path>) -> Vec<PathBuf> {
    registered.into_iter().chain(documents.map(|path| path.join("Image-Line"))).collect()
}

#[cfg(windows)]
fn registered_place() -> Option<PathBuf> {
    let paths = windows_registry::CURRENT_USER.open(r"Software\Image-Line\Shared\Paths").ok()?;
    paths.get_string("Shared data").ok().map(PathBuf::from)
}

#[cfg(not(windows))]
fn registered_place() -> Option<PathBuf> {
    None
}

fn wine_places(prefix: &Path) -> Vec<PathBuf> {
    let users = fs::read_dir(prefix.join("drive_c/users")).into_iter().flatten().flatten();
    users
        .flat_map(|user| ["Documents", "My Documents"].map(|name| user.path().join(name).join("Image-Line")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn under_wine_the_folder_is_found_in_the_prefix_and_spelled_as_windows_does() {
        let prefix = tempfile::tempdir().unwrap();
        let users = prefix.path().join("drive_c/users");
        fs::create_dir_all(users.join("Public/Documents")).unwrap();
        assert_eq!(FlFolder::first_of(wine_places(prefix.path())).unwrap_err().code, ErrorCode::NoFolder);

        fs::create_dir_all(users.join("me/Documents/Image-Line/FL Studio/Settings")).unwrap();
        let folder = FlFolder::first_of(wine_places(prefix.path())).unwrap();
        assert_eq!(
            spelled_for_fl(&folder.roll_folder()),
            r"C:\users\me\Documents\Image-Line\FL Studio\Settings\Piano roll scripts\"
        );
    }

    #[test]
    fn fls_own_record_comes_first_and_then_documents_wherever_they_have_moved() {
        let home = tempfile::tempdir().unwrap();
        let registered = home.path().join("FL data");
        let documents = home.path().join("OneDrive/Dokumente");
        let found =
            || FlFolder::first_of(native_places(Some(registered.clone()), Some(&documents))).unwrap().0;
        fs::create_dir_all(documents.join("Image-Line/FL Studio/Settings")).unwrap();
        assert_eq!(found(), documents.join("Image-Line"));
        fs::create_dir_all(registered.join("FL Studio/Settings")).unwrap();
        assert_eq!(found(), registered);
    }

    #[test]
    fn a_folder_picked_too_deep_means_the_one_above() {
        let data = tempfile::tempdir().unwrap();
        for tail in ["", "FL Studio", "FL Studio/Settings"] {
            assert_eq!(FlFolder::at(&data.path().join(tail)).unwrap().path(), data.path());
        }
    }
}
