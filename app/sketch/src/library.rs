//! The kernels that a sketch can use: native, shipped, saved in its folder, published for the session, and kept for
//! every sketch.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, LazyLock},
};

use humroll_error::ErrorCode;
use humroll_script::{SHIPPED, Script, ScriptError};

use crate::{
    Text,
    error::{Result, SketchError},
    kernel_store::KernelStore,
    kernels::{AnyKernel, NATIVE},
    paths::{KEPT_FOLDER, kept_copy},
    text::Documents,
};

const SHIPPED_FAMILY: &str = "humroll.";
const MOST_KERNELS: usize = 256;

static SHIPPED_SCRIPTS: LazyLock<[Script; 5]> =
    LazyLock::new(|| SHIPPED.map(|source| Script::compile(source).expect("the shipped kernels are tested")));

#[derive(Clone, Default)]
pub(crate) struct Library {
    /// By their paths.
    files: BTreeMap<String, (Text, Result<Script, ScriptError>)>,
    /// By their ids. These come before files.
    pub(crate) published: BTreeMap<String, Script>,
    /// A count goes on after its kernel is gone, so that no generation comes twice.
    pub(crate) generations: BTreeMap<String, u64>,
    /// The ids of kernels that nodes run although they cannot be used, each with its last version that worked.
    pub(crate) fallbacks: BTreeMap<String, Option<Script>>,
    /// Its kernels come last.
    pub(crate) store: Option<Arc<KernelStore>>,
}

/// Whether it is the id of a script that does not come with humroll.
pub(crate) fn is_user_id(id: &str) -> bool {
    id.contains('.') && !id.starts_with(SHIPPED_FAMILY)
}

fn id_of(script: &Script) -> &str {
    &script.declaration().id
}

impl Library {
    pub(crate) fn find(&self, id: &str) -> Option<AnyKernel> {
        let script = match id.starts_with(SHIPPED_FAMILY) {
            true => SHIPPED_SCRIPTS.iter().find(|script| id_of(script) == id),
            false => self.user_script(id),
        };
        script
            .cloned()
            .map(AnyKernel::Scripted)
            .or_else(|| NATIVE.iter().find(|it| it.id == id).map(AnyKernel::Native))
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = AnyKernel> {
        NATIVE.iter().map(AnyKernel::Native).chain(self.scripts().cloned().map(AnyKernel::Scripted))
    }

    pub(crate) fn scripts(&self) -> impl Iterator<Item = &Script> {
        SHIPPED_SCRIPTS
            .iter()
            .chain(self.user_and_stored_ids().into_iter().filter_map(|id| self.user_script(id)))
    }

    /// How many there are, without compiling those that ship.
    pub(crate) fn count(&self) -> usize {
        NATIVE.len() + SHIPPED.len() + self.user_and_stored_ids().len()
    }

    /// The ids of the sketch's own: those that are saved in it, or published.
    pub(crate) fn user_ids(&self) -> BTreeSet<&str> {
        self.saved().map(|(_, script)| script).chain(self.published.values()).map(id_of).collect()
    }

    fn user_and_stored_ids(&self) -> BTreeSet<&str> {
        self.user_ids().into_iter().chain(self.store.iter().flat_map(|store| store.ids())).collect()
    }

    pub(crate) fn user_script(&self, id: &str) -> Option<&Script> {
        self.published.get(id).or_else(|| Some(self.file_of(id)?.1)).or_else(|| self.stored(id))
    }

    /// The store's script, unless the sketch has one of its own or runs the last version of that.
    pub(crate) fn stored(&self, id: &str) -> Option<&Script> {
        let has_own = self.file_of(id).is_some() || self.fallbacks.get(id).is_some_and(Option::is_some);
        self.store.as_ref().filter(|_| !has_own && is_user_id(id))?.get(id)
    }

    fn saved(&self) -> impl Iterator<Item = (&str, &Script)> {
        self.files.iter().filter_map(|(path, (_, script))| Some((path.as_str(), script.as_ref().ok()?)))
    }

    /// The file from which a kernel runs when the sketch is next opened. A kept copy comes first.
    pub(crate) fn file_of(&self, id: &str) -> Option<(&str, &Script)> {
        let files = self.saved().filter(|(_, script)| id_of(script) == id);
        files.min_by_key(|(path, _)| !path.starts_with(KEPT_FOLDER))
    }

    /// The file that holds a kernel as it runs.
    pub(crate) fn path_of(&self, id: &str) -> Option<&str> {
        self.file_of(id).filter(|(_, saved)| Some(*saved) == self.user_script(id)).map(|(path, _)| path)
    }

    pub(crate) fn id_at(&self, path: &str) -> Option<&str> {
        self.files.get(path)?.1.as_ref().ok().map(id_of)
    }

    /// What is wrong with each file that is no kernel.
    pub(crate) fn faults(&self) -> impl Iterator<Item = SketchError> {
        self.files
            .iter()
            .filter_map(|(path, (_, script))| Some(SketchError::in_file(path, script.clone().err()?)))
    }

    /// What is wrong with the file that seems meant to hold a kernel.
    pub(crate) fn fault_behind(&self, id: &str) -> Option<SketchError> {
        let quoted = format!("{id:?}");
        let mut meant = self.files.iter().filter(|(_, (text, _))| text.contains(&quoted) || is_garbled(text));
        meant.find_map(|(path, (_, script))| Some(SketchError::in_file(path, script.clone().err()?)))
    }

    /// A sentence on each script of a kernel in use that is not the one that runs.
    pub(crate) fn shadowed(&self, is_used: impl Fn(&str) -> bool) -> impl Iterator<Item = String> {
        self.saved().filter(move |(_, script)| is_used(id_of(script))).filter_map(|(path, script)| {
            let id = id_of(script);
            let remedy = match self.path_of(id) {
                _ if self.user_script(id) == Some(script) => return None,
                Some(kept) => format!("{kept} does. Delete the one that you do not want"),
                None => "a version that is published for this session does. Compose that there to keep it"
                    .to_owned(),
            };
            Some(format!("{path} does not run as {id}: {remedy}."))
        })
    }

    /// 0 for a kernel that is not there.
    pub(crate) fn generation(&self, id: &str) -> u64 {
        self.find(id).map_or(0, |_| self.generations.get(id).copied().unwrap_or(1))
    }

    /// Gives each kernel that differs from `old`'s its next generation, unless it has that already.
    pub(crate) fn count_changes(&mut self, old: &Self) {
        let changed = self.user_ids().into_iter().filter(|id| self.user_script(id) != old.user_script(id));
        for id in Vec::from_iter(changed.map(str::to_owned)) {
            let next = old.generations.get(&id).map_or(1, |last| last + 1);
            let generation = self.generations.entry(id).or_default();
            *generation = next.max(*generation);
        }
    }

    pub(crate) fn publish(&mut self, script: Script) -> Result<()> {
        let id = id_of(&script).to_owned();
        self.published.insert(id.clone(), check_not_shipped(script)?);
        *self.generations.entry(id).or_default() += 1;
        self.check_count()
    }

    /// Notes humroll's own copy of a published kernel, and returns its path and its text.
    pub(crate) fn keep(&mut self, script: &Script) -> (String, Text) {
        let path = kept_copy(id_of(script));
        let text = Text::from(script.source().to_owned());
        self.files.insert(path.clone(), (text.clone(), Ok(script.clone())));
        (path, text)
    }

    /// Compiles the scripts that are new to it. A mistake in one is an error only if `is_strict`.
    pub(crate) fn load(&mut self, documents: &Documents, is_strict: bool) -> Result<()> {
        self.files.retain(|path, (text, _)| documents.get(path) == Some(text));
        let mut new = Vec::from_iter(documents.scripts().filter(|(path, _)| !self.files.contains_key(*path)));
        // A copy has a longer name, and gives way to its original.
        new.sort_by_key(|(path, _)| path.len());
        for (path, text) in new {
            let script = match is_garbled(text) {
                true => Err(ScriptError::mistake("it is not UTF-8 text; save it again with that encoding")),
                false => Script::compile(text)
                    .and_then(check_not_shipped)
                    .and_then(|it| self.check_unique(path, it)),
            };
            if is_strict && let Err(error) = &script {
                return Err(SketchError::in_file(path, error.clone()));
            }
            self.files.insert(path.clone(), (text.clone(), script));
        }
        if is_strict { self.check_count() } else { Ok(()) }
    }

    fn check_unique(&self, path: &str, script: Script) -> Result<Script, ScriptError> {
        let is_rival = |other: &str| other.starts_with(KEPT_FOLDER) == path.starts_with(KEPT_FOLDER);
        match self.saved().find(|(other, saved)| id_of(saved) == id_of(&script) && is_rival(other)) {
            Some((other, _)) => {
                Err(ScriptError::mistake(format!("{other} has its id too; change one of them")))
            }
            None => Ok(script),
        }
    }

    fn check_count(&self) -> Result<()> {
        let message = || format!("A sketch has at most {MOST_KERNELS} kernels of its own. Retire some.");
        (self.user_ids().len() <= MOST_KERNELS)
            .then_some(())
            .ok_or_else(|| SketchError::refused(ErrorCode::BadKernel, message()))
    }
}

fn is_garbled(text: &str) -> bool {
    text.contains(char::REPLACEMENT_CHARACTER)
}

fn check_not_shipped(script: Script) -> Result<Script, ScriptError> {
    match id_of(&script).strip_prefix(SHIPPED_FAMILY) {
        Some(name) => Err(ScriptError::mistake(format!("its id is in humroll's family; use \"my.{name}\""))),
        None => Ok(script),
    }
}
