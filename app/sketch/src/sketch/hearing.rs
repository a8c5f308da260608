//! Hearing a take again, and looking again for takes and models that were missing.

use std::{collections::HashSet, sync::Arc};

use humroll_error::ErrorCode;

use super::{Sketch, never_cancel};
use crate::{
    Progress, Take, Version,
    error::{Result, SketchError},
    evaluate::EvalOptions,
    kernels::{Kernel, TakeFile},
};

impl Version {
    /// Reads the file of a lane's take as it is now, for [`Sketch::hear_again`].
    pub fn read_take_again(&self, lane: Option<&str>, progress: Progress<'_>) -> Result<Take, SketchError> {
        self.takes.read(self.take_node(lane)?.take_file(), progress)
    }
}

impl Sketch {
    /// Infers a lane's notes, tuning and beat anew from `take`, in place of the saved ones. Its settings and hand
    /// edits stay, and it can be undone.
    pub fn hear_again(
        &mut self,
        lane: Option<&str>,
        take: Take,
        progress: Progress<'_>,
    ) -> Result<(), SketchError> {
        if self.running.take_of(lane)?.path != take.path {
            return Err(SketchError::refused(
                ErrorCode::Stale,
                "The lane has another take now. Ask again to hear that one.",
            ));
        }
        let graph = self.running.graph();
        let output = graph.output(lane)?;
        let file = &self.running.take_node(lane)?.name;
        // The other passes of its loop that are in use are the same recording.
        let spliced = graph.splices(output).into_iter().map(|(_, take)| &output.takes[take]);
        let passes = spliced.filter(|last| graph.chain(last).any(|node| node.name == *file));
        let chain: HashSet<&str> = passes
            .chain([&output.source])
            .flat_map(|last| graph.chain(last))
            .map(|node| node.name.as_str())
            .collect();
        self.running.takes.insert(self.running.take_node(lane)?.take_file(), take);

        let mut next = Version { paused_at: None, ..self.draft() };
        next.results.forget(&chain);
        next.run(
            graph,
            EvalOptions {
                must_rerun: &|node, _| chain.contains(node.name.as_str()),
                ..EvalOptions::strict(progress)
            },
        )?;
        next.revision += 1;
        self.commit(next, Vec::new(), None).map(drop)
    }

    /// Transcribes the lanes that went without Basic Pitch or a taught sound, now that it may be there.
    pub fn retry_troubled(&mut self) -> Result<(), SketchError> {
        self.run_again(EvalOptions {
            must_rerun: &|_, run| run.has_trouble(),
            ..EvalOptions::lenient(&mut never_cancel)
        })
    }

    /// Looks at the files of its takes again, which may have gone, come back or been replaced.
    pub fn check_takes(&mut self, progress: Progress<'_>) -> Result<(), SketchError> {
        self.run_again(EvalOptions {
            must_rerun: &|node, _| node.kernel.id() == TakeFile::ID,
            ..EvalOptions::lenient(progress)
        })
    }

    fn run_again(&mut self, options: EvalOptions<'_>) -> Result<()> {
        let mut next = self.draft();
        next.run(self.running.graph(), options)?;
        self.adopt(Arc::new(next))
    }
}
