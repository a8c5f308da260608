//! Swapping kernels into the running sketch, taking them out, and keeping them for other sketches.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use humroll_error::ErrorCode;
use humroll_script::Script;

use super::{Sketch, never_cancel};
use crate::{
    Composition, Event, Progress, error::SketchError, evaluate::EvalOptions, kernel_store::KernelStore, paths,
};

impl Sketch {
    /// Runs `script` under its id from now on, if that is still at the generation expected. No file changes.
    pub fn publish(
        &mut self,
        script: &Script,
        expect: Option<u64>,
        progress: Progress<'_>,
    ) -> Result<Vec<Event>, SketchError> {
        self.check_generation(&script.declaration().id, expect)?;
        let next = self.running.with_kernel(script, progress)?;
        self.commit(next, Vec::new(), None)
    }

    /// Removes a published kernel, and humroll's copy of it. A script saved under its id then runs instead.
    pub fn retire(
        &mut self,
        id: &str,
        expect: Option<u64>,
        progress: Progress<'_>,
    ) -> Result<Vec<Event>, SketchError> {
        let running = &self.running;
        let mut next = self.draft();
        running.kernel(id)?;
        self.check_generation(id, expect)?;
        let refused =
            |code, cause: &str| SketchError::refused(code, format!("{id} {cause}.")).with("kernel", id);
        let mut documents = next.documents.clone();
        documents.set(&paths::kept_copy(id), None);
        if next.library.published.remove(id).is_none() && documents == running.documents {
            let Some((path, _)) = running.library.file_of(id) else {
                let cause = match running.library.stored(id) {
                    Some(_) => "is kept for every sketch. Call `keep` with `forget`",
                    None => "comes with humroll, and stays",
                };
                return Err(refused(ErrorCode::NotPublished, cause));
            };
            let error =
                refused(ErrorCode::NotPublished, &format!("is saved in {path}. Delete that with `compose`"));
            let deletion =
                Composition { path: Some(path.to_owned()), text: Some(None), ..Composition::default() };
            return Err(running.with_fix_if_valid(deletion, error, progress));
        }
        next.load(documents, true)?;

        let nodes = running.nodes_running(id);
        if !nodes.is_empty() && next.library.find(id).is_none() {
            let cause = format!("is run by {}. Remove those nodes with `compose` first", nodes.join(", "));
            let error = refused(ErrorCode::KernelInUse, &cause).with("nodes", &nodes);
            return Err(match running.graph().without(&nodes) {
                Some(edits) => running.with_fix_if_valid(Composition::of(&edits), error, progress),
                None => error,
            });
        }
        next.rebuild(EvalOptions::strict(progress))?;
        let mut events = self.commit(next, Vec::new(), None)?;
        if !events.contains(&Event::retired(id)) {
            events.insert(0, Event::retired(id));
        }
        Ok(events)
    }

    /// Lets it use the kernels that are kept in `home`, humroll's own folder, unless it does already.
    pub fn use_kernels_in(&mut self, home: &Path) {
        if self.running.library.store.is_some() {
            return;
        }
        Arc::make_mut(&mut self.running).library.store = Some(KernelStore::in_home(home).into());
        // A document that was written by hand may name one. If that does not run, its trouble stays as it is.
        let library = &self.running.library;
        if library.fallbacks.keys().any(|id| library.stored(id).is_some()) {
            let mut next = self.draft();
            if next.rebuild_with_fallbacks(EvalOptions::lenient(&mut never_cancel)).is_ok() {
                self.running = Arc::new(next);
            }
        }
    }

    /// Keeps a kernel in `home` for every sketch, as it runs here. Returns its file.
    pub fn keep_kernel(&mut self, id: &str, home: &Path) -> Result<PathBuf, SketchError> {
        self.running.kernel(id)?;
        let script = self.running.library.user_script(id).ok_or_else(|| {
            let message =
                format!("{id} comes with humroll, so every sketch has it. Publish one of your own.");
            SketchError::refused(ErrorCode::NotPublished, message).with("kernel", id)
        })?;
        let file = KernelStore::in_home(home).save(script)?;
        Arc::make_mut(&mut self.running).library.store = Some(KernelStore::in_home(home).into());
        Ok(file)
    }

    /// Stops keeping a kernel in `home`. A sketch that uses it has a copy. Returns where its text is now.
    pub fn forget_kernel(&mut self, id: &str, home: &Path) -> Result<PathBuf, SketchError> {
        let mut next = self.draft();
        next.keep_kernels(self.running.graph());
        if next.documents != self.running.documents {
            self.commit(next, Vec::new(), None)?;
        }
        let store = KernelStore::in_home(home);
        let unknown = || SketchError::unknown("kept kernel", id, humroll_schema::nearest(id, store.ids()));
        let copy = store.remove(id)?.ok_or_else(unknown)?;
        Arc::make_mut(&mut self.running).library.store = Some(KernelStore::in_home(home).into());
        Ok(copy)
    }

    fn check_generation(&self, id: &str, expect: Option<u64>) -> Result<(), SketchError> {
        let generation = self.running.generation(id);
        if expect.is_none_or(|expected| expected == generation) {
            return Ok(());
        }
        let message = format!("{id} is at generation {generation} now. Read it again, and redo your change.");
        Err(SketchError::refused(ErrorCode::Stale, message).with("kernel", id).with("generation", generation))
    }
}
