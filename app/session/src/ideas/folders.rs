//! Copying a sketch's folder, and moving it to the trash.

use std::{
    fs,
    path::{Path, PathBuf},
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_sketch::Sketch;

use super::{Label, is_in_library};
use crate::home::{created_with_free_name, new_sketch_folder};

const COPY: &str = " copy";

/// Makes a copy of the sketch in `folder` in the library, and returns its folder.
pub fn duplicate(home: &Path, folder: &Path) -> Result<PathBuf> {
    let name = Label::of(folder).name_for(folder);
    let name = name.chars().take(Label::LONGEST_NAME - COPY.len()).chain(COPY.chars()).collect();
    copy(folder, new_sketch_folder(home)?, &Label { name, starred: false })
}

/// Copies the sketch in `folder` into a new folder within `parent`, which gets its name. Returns that folder.
pub fn save_copy(folder: &Path, parent: &Path) -> Result<PathBuf> {
    let label = Label::of(folder);
    let name = label.name_for(folder);
    let new =
        created_with_free_name(parent, &sanitise_file_name::sanitise(&name), "", |it| fs::create_dir(it))?;
    copy(folder, new, &Label { name, ..label })
}

/// Fills the folder `new`, which has just been made, or else removes it.
fn copy(folder: &Path, new: PathBuf, label: &Label) -> Result<PathBuf> {
    if let Err(error) = label.save(&new).and_then(|()| Sketch::copy_folder(folder, &new)) {
        fs::remove_dir_all(&new).ok();
        return Err(error.into());
    }
    Ok(new)
}

/// Moves a sketch of the library to the system's trash, once `close` has let go of it. Any other folder is refused,
/// as it may hold more than a sketch.
pub fn trash(home: &Path, folder: &Path, close: impl FnOnce() -> Result<()>) -> Result<()> {
    if !is_in_library(home, folder) {
        let message = format!("{} is not in the library. Delete it in your file manager.", folder.display());
        return Err(Error::new(ErrorCode::BadPath, message));
    }
    close()?;
    Sketch::refuse_in_use(folder)?;
    move_to_trash(folder).map_err(|cause| {
        log::warn!("{}: {cause}", folder.display());
        let message = format!(
            "The system would not put {} in the trash, so it was kept. Delete it in your file manager.",
            folder.display()
        );
        Error::new(ErrorCode::FileUnwritable, message)
    })
}

fn move_to_trash(folder: &Path) -> Result<(), trash::Error> {
    #[cfg_attr(not(target_os = "macos"), expect(unused_mut, reason = "only macOS has a choice to make"))]
    let mut context = trash::TrashContext::default();
    // The default goes through Finder, for which macOS would ask for permission to control other programs.
    #[cfg(target_os = "macos")]
    trash::macos::TrashContextExtMacos::set_delete_method(
        &mut context,
        trash::macos::DeleteMethod::NsFileManager,
    );
    context.delete(folder)
}
