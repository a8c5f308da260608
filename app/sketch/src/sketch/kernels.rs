//! Swapping kernels into the running sketch, and taking them out.

use humroll_error::ErrorCode;
use humroll_script::Script;

use super::Sketch;
use crate::{Composition, Event, Progress, error::SketchError, evaluate::EvalOptions, paths};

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
                return Err(refused(ErrorCode::NotPublished, "comes with humroll, and stays"));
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

    fn check_generation(&self, id: &str, expect: Option<u64>) -> Result<(), SketchError> {
        let generation = self.running.generation(id);
        if expect.is_none_or(|expected| expected == generation) {
            return Ok(());
        }
        let message = format!("{id} is at generation {generation} now. Read it again, and redo your change.");
        Err(SketchError::refused(ErrorCode::Stale, message).with("kernel", id).with("generation", generation))
    }
}
