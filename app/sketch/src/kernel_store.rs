//! The kernels that are kept in humroll's own folder, for every sketch.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use humroll_script::Script;

use crate::{
    error::{Result, SketchError},
    library::is_user_id,
    write_atomically, write_numbered,
};

const FOLDER: &str = "kernels";
/// No script in it is a kernel.
const REPLACED_FOLDER: &str = "replaced";
const ENDING: &str = "rhai";

/// The scripts in that folder, as they are when one is first wanted.
pub(crate) struct KernelStore {
    folder: PathBuf,
    content: OnceLock<Content>,
}

#[derive(Default)]
struct Content {
    /// By their ids, each with its file.
    scripts: BTreeMap<String, (PathBuf, Script)>,
    /// A sentence on each file that is no kernel.
    faults: Vec<String>,
}

impl KernelStore {
    pub(crate) fn in_home(home: &Path) -> Self {
        Self { folder: home.join(FOLDER), content: OnceLock::new() }
    }

    pub(crate) fn get(&self, id: &str) -> Option<&Script> {
        self.content().scripts.get(id).map(|(_, script)| script)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = &str> {
        self.content().scripts.keys().map(String::as_str)
    }

    pub(crate) fn faults(&self) -> &[String] {
        &self.content().faults
    }

    /// Saves `script` in place of any with its id. Returns its file.
    pub(crate) fn save(&self, script: &Script) -> Result<PathBuf> {
        let id = &script.declaration().id;
        let source = script.source().as_bytes();
        fs::create_dir_all(&self.folder).map_err(SketchError::writing(&self.folder))?;
        let Some((file, old)) = self.content().scripts.get(id) else {
            return write_numbered(&self.folder.join(id).with_added_extension(ENDING), source);
        };
        if old != script {
            self.copy_aside(file, old)?;
            write_atomically(file, source)?;
        }
        Ok(file.clone())
    }

    /// Takes a kernel out. Returns where its text is now, or nothing if it has no such kernel.
    pub(crate) fn remove(&self, id: &str) -> Result<Option<PathBuf>> {
        let Some((file, script)) = self.content().scripts.get(id) else { return Ok(None) };
        let copy = self.copy_aside(file, script)?;
        fs::remove_file(file).map_err(SketchError::writing(file))?;
        Ok(Some(copy))
    }

    /// The producer may have written it by hand.
    fn copy_aside(&self, file: &Path, script: &Script) -> Result<PathBuf> {
        let folder = self.folder.join(REPLACED_FOLDER);
        fs::create_dir_all(&folder).map_err(SketchError::writing(&folder))?;
        write_numbered(&folder.join(file.file_name().unwrap_or_default()), script.source().as_bytes())
    }

    fn content(&self) -> &Content {
        self.content.get_or_init(|| {
            let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
            let mut files = Vec::from_iter(entries.map(|entry| entry.path()));
            files.retain(|file| file.extension().is_some_and(|ending| ending == ENDING) && file.is_file());
            files.sort();
            let mut content = Content::default();
            for file in files {
                if let Err(cause) = content.add(&file) {
                    content.faults.push(format!("{} cannot be used: {cause}.", file.display()));
                }
            }
            content
        })
    }
}

impl Content {
    /// An error is the cause alone.
    fn add(&mut self, file: &Path) -> Result<(), String> {
        let source = fs::read_to_string(file).map_err(|cause| cause.to_string())?;
        let script = Script::compile(&source).map_err(|cause| cause.to_string())?;
        let id = script.declaration().id.clone();
        if !is_user_id(&id) || self.scripts.contains_key(&id) {
            return Err(format!("the id {id} is taken; change it"));
        }
        self.scripts.insert(id, (file.to_owned(), script));
        Ok(())
    }
}
