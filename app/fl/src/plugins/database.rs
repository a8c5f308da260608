//! FL's Plugin database, which is a tree of folders with a preset of each plugin.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::FlFolder;
use schemars::JsonSchema;
use serde::Serialize;
use walkdir::WalkDir;

/// Whether a plugin goes in the mixer or in the channel rack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// It goes in a mixer slot.
    Effect,
    /// An instrument.
    Generator,
}

/// A plugin that FL knows.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Installed {
    /// Its name.
    pub name: String,
    /// Its kind.
    pub kind: Kind,
    /// The folders that list it: FL's categories, and then its formats.
    pub category: String,
    /// The preset that loads it.
    #[serde(skip)]
    pub preset: PathBuf,
}

/// Every plugin once, by name. FL need not be running.
pub fn installed(folder: &FlFolder) -> Result<Vec<Installed>> {
    let database = folder.plugin_database();
    if !database.is_dir() {
        let message = format!(
            "FL Studio's Plugin database is not in {}. In FL, choose Options > Manage plugins > Find installed \
             plugins.",
            database.display()
        );
        return Err(Error::new(ErrorCode::NotFound, message));
    }
    let mut plugins = BTreeMap::<_, Installed>::new();
    for tree in [database.clone(), database.join("Installed")] {
        for (kind, name) in [(Kind::Effect, "Effects"), (Kind::Generator, "Generators")] {
            for found in listed_in(&tree.join(name), kind) {
                let known = plugins.entry((found.name.to_lowercase(), kind)).or_insert_with(|| found.clone());
                if known.category.is_empty() {
                    known.category = found.category;
                } else if !found.category.is_empty()
                    && !known.category.split(", ").any(|it| it == found.category)
                {
                    known.category = format!("{}, {}", known.category, found.category);
                }
            }
        }
    }
    Ok(plugins.into_values().collect())
}

fn listed_in(root: &Path, kind: Kind) -> impl Iterator<Item = Installed> {
    let files = WalkDir::new(root).sort_by_file_name().into_iter().flatten().map(|entry| entry.into_path());
    files.filter(|path| is_preset(path) && path.is_file()).filter_map(move |preset| {
        let folders = preset.parent()?.strip_prefix(root).ok()?.iter().map(|name| name.to_string_lossy());
        let category = Vec::from_iter(folders).join("/");
        Some(Installed { name: preset.file_stem()?.to_string_lossy().into_owned(), kind, category, preset })
    })
}

impl Installed {
    /// Whether its name or category has each word of `query`, in any case.
    pub fn matches(&self, query: &str) -> bool {
        let text = format!("{} {}", self.name, self.category).to_lowercase();
        query.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }

    /// Whether its name alone has them. FL spells its reverbs Reeverb, which nobody would search for.
    pub fn is_named_by(&self, query: &str) -> bool {
        let usual = |text: &str| text.to_lowercase().replace("reeverb", "reverb");
        let name = usual(&self.name);
        usual(query).split_whitespace().all(|word| name.contains(word))
    }
}

pub(super) fn is_preset(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("fst"))
}
