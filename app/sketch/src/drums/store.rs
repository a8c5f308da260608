//! The kits that are kept for later sketches, each in a folder with its recordings.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use humroll_error::ErrorCode;
use humroll_score::DrumRow;
use serde::{Deserialize, Serialize};

use super::{Kit, rows::checked_name};
use crate::{
    Progress, TaughtAudio,
    error::{Result, SketchError},
    kernels::Example,
    paths,
    text::digest,
    write_atomically,
};

const KITS_FOLDER: &str = "kits";
const KIT_FILE: &str = "kit.json";
const KIT_FORMAT: u32 = 1;

/// A kit as its file holds it.
#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    name: String,
    rows: Vec<DrumRow>,
    taught: Vec<Example>,
}

/// The kits in humroll's own folder. The case of their names does not count.
pub struct KitStore(PathBuf);

impl KitStore {
    /// Those in `home`.
    pub fn in_home(home: &Path) -> Self {
        Self(home.join(KITS_FOLDER))
    }

    /// Whether both name one kit.
    pub fn is_same_name(a: &str, b: &str) -> bool {
        a.trim().to_lowercase() == b.trim().to_lowercase()
    }

    /// A name may hold any character, so it is no part of a path.
    fn folder_of(&self, name: &str) -> Result<PathBuf> {
        Ok(self.0.join(digest(checked_name("kit", name)?.to_lowercase().as_bytes())))
    }

    /// Whether there is a kit of this name. It fails if there cannot be one.
    pub fn has(&self, name: &str) -> Result<bool, SketchError> {
        Ok(self.folder_of(name)?.join(KIT_FILE).is_file())
    }

    fn existing_folder_of(&self, name: &str) -> Result<PathBuf> {
        if self.has(name)? {
            return self.folder_of(name);
        }
        let names = Vec::from_iter(self.list().0.into_iter().filter_map(|kit| kit.name));
        let remedy = match names.is_empty() {
            true => "Teach your sounds first".to_owned(),
            false => format!("The kits are: {}", names.join(", ")),
        };
        let message = format!("There is no kit called {name:?}. {remedy}.");
        Err(SketchError::refused(ErrorCode::UnknownName, message).with("valid", names))
    }

    /// The kits in order of their names, without their audio; and a sentence on each that cannot be read.
    pub fn list(&self) -> (Vec<Kit>, Vec<String>) {
        let folders = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut kits = Vec::new();
        let mut warnings = Vec::new();
        for folder in folders.filter(|folder| folder.join(KIT_FILE).is_file()) {
            match read_without_audio(&folder) {
                Ok(kit) => kits.push(kit),
                Err(error) => warnings.push(error.to_string()),
            }
        }
        kits.sort_by_cached_key(|kit| kit.name.as_ref().map(|name| name.to_lowercase()));
        (kits, warnings)
    }

    /// Reads a kit, and finds the hits in its recordings.
    pub fn load(&self, name: &str, progress: Progress<'_>) -> Result<Kit, SketchError> {
        let folder = self.existing_folder_of(name)?;
        let mut kit = read_without_audio(&folder)?;
        let mut read = HashMap::new();
        for example in std::mem::take(&mut kit.examples) {
            if !read.contains_key(&example.file) {
                let path = paths::on_disk(&folder, &example.file)?;
                if !path.exists() {
                    return Err(damaged(&folder, &format!("{} is missing", example.file)));
                }
                read.insert(example.file.clone(), TaughtAudio::read(&path, progress)?);
            }
            let audio = &read[&example.file];
            kit.add(example, audio);
        }
        Ok(kit)
    }

    /// Keeps `kit` under `name`, in place of any that has it, and returns it as kept. A failure leaves that one whole.
    pub fn save(&self, name: &str, mut kit: Kit) -> Result<Kit, SketchError> {
        let folder = self.folder_of(name)?;
        fs::create_dir_all(&folder).map_err(SketchError::writing(&folder))?;
        kit.audio.retain(|file, _| kit.examples.iter().any(|example| example.file == *file));
        for (file, audio) in &mut kit.audio {
            *audio = audio.copy_to(&folder.join(file))?;
        }
        let stored = Stored {
            format: KIT_FORMAT,
            name: name.trim().to_owned(),
            // A channel's number means nothing in the next project.
            rows: kit.rows.iter().map(|row| DrumRow { channel: None, ..row.clone() }).collect(),
            taught: kit.examples.clone(),
        };
        write_atomically(&folder.join(KIT_FILE), format!("{:#}\n", serde_json::json!(stored)).as_bytes())?;

        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let file = entry.file_name().to_string_lossy().into_owned();
            if file.starts_with(TaughtAudio::PREFIX) && !kit.audio.contains_key(&file) {
                // One that stays only takes room.
                fs::remove_file(entry.path()).ok();
            }
        }
        Ok(Kit { name: Some(stored.name), ..kit })
    }

    /// Deletes a kit with its recordings, and returns what could be read of it.
    pub fn forget(&self, name: &str) -> Result<Kit, SketchError> {
        let folder = self.existing_folder_of(name)?;
        let unread = |_| Kit { name: Some(name.to_owned()), ..Kit::default() };
        let kit = read_without_audio(&folder).unwrap_or_else(unread);
        // Its file goes first, so that no kit is ever left with half of its recordings.
        fs::remove_file(folder.join(KIT_FILE))
            .and_then(|()| fs::remove_dir_all(&folder))
            .map_err(SketchError::writing(&folder))?;
        Ok(kit)
    }
}

fn damaged(folder: &Path, cause: &str) -> SketchError {
    let folder = folder.display();
    let message = format!("The kit in {folder} is damaged: {cause:.200}. Forget it, and teach it again.");
    SketchError::refused(ErrorCode::BadDocument, message)
}

fn read_without_audio(folder: &Path) -> Result<Kit> {
    let path = folder.join(KIT_FILE);
    let bytes = fs::read(&path).map_err(SketchError::reading(&path))?;
    let not_a_kit = |cause: serde_json::Error| damaged(folder, &cause.to_string());
    let json: serde_json::Value = serde_json::from_slice(&bytes).map_err(not_a_kit)?;
    if json["format"].as_u64() > Some(KIT_FORMAT.into()) {
        let message = format!("{} is from a later humroll. Update humroll to use it.", path.display());
        return Err(SketchError::refused(ErrorCode::NewerFormat, message));
    }
    let Stored { name, rows, taught, .. } = serde_json::from_value(json).map_err(not_a_kit)?;
    DrumRow::check_all(&rows)
        .and_then(|()| Example::check_all(&taught))
        .map_err(|it| damaged(folder, &it))?;
    Ok(Kit { name: Some(name), rows, examples: taught, audio: Default::default() })
}
