//! What is wrong with a sketch that runs nonetheless, and the fallbacks for scripts that it cannot use.

use std::collections::HashSet;

use humroll_script::Script;

use super::Version;
use crate::{
    error::Result,
    evaluate::EvalOptions,
    graph::Graph,
    results::{InputDigest, SavedResult, Source},
};

impl Version {
    /// Like `rebuild`, for documents that have been accepted before. A script that cannot be used any more does not
    /// stop them: its nodes run its last version that worked or, without one, pass their notes through.
    pub(crate) fn rebuild_with_fallbacks(&mut self, options: EvalOptions<'_>) -> Result<()> {
        let graph = self.graph_with_fallbacks()?;
        self.run(&graph.into(), options)
    }

    pub(crate) fn graph_with_fallbacks(&mut self) -> Result<Graph> {
        let named = Graph::scripts_named_in(self.documents.sketch());
        self.library.fallbacks = named.into_iter().map(|id| (id.clone(), self.last_script(&id))).collect();
        self.graph().parse_next(self.documents.sketch(), &self.library).or_else(|_| {
            // The document has changed too, so that the last versions do not suit it.
            self.library.fallbacks.values_mut().for_each(|last| *last = None);
            Graph::parse(self.documents.sketch(), &self.library)
        })
    }

    /// Once a script is mended, a change that would break it again is refused like any other.
    pub(super) fn drop_unused_fallbacks(&mut self, graph: &Graph) {
        let troubled = graph.nodes.values().filter(|node| node.trouble.is_some());
        let troubled: HashSet<&str> = troubled.map(|node| node.kernel.id()).collect();
        self.library.fallbacks.retain(|id, _| troubled.contains(id.as_str()));
    }

    fn last_script(&self, id: &str) -> Option<Script> {
        let Source(source) = self.results.get::<Source>(id, &InputDigest::of_text(id))?.value()?;
        let unchanged =
            self.library.file_of(id).map(|(_, script)| script).filter(|script| script.source() == source);
        unchanged
            .cloned()
            .or_else(|| Script::compile(source).ok())
            .filter(|script| script.declaration().id == id)
    }

    /// Saves among the results the text of each script in the folder that nodes run without trouble.
    pub(crate) fn remember_scripts(&mut self) {
        let (troubled, working): (Vec<_>, Vec<_>) =
            self.latest.graph.nodes.values().partition(|node| self.latest.troubles_of(node).next().is_some());
        let [troubled, working] = [troubled, working]
            .map(|nodes| HashSet::<&str>::from_iter(nodes.iter().map(|node| node.kernel.id())));
        for &id in working.difference(&troubled) {
            if let Some((_, script)) = self.library.file_of(id) {
                self.results.insert(SavedResult::new(
                    id,
                    InputDigest::of_text(id),
                    Source(script.source().to_owned()),
                ));
            }
        }
    }

    /// Sentences on the takes, models and scripts that cannot be used, and on scripts in whose place another runs.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let mut reported = HashSet::new();
        for lane in &self.graph().outputs {
            for node in self.graph().chain(&lane.source) {
                reported.insert(&node.name);
                let troubles = self.latest.troubles_of(node);
                warnings.extend(troubles.map(|trouble| format!("{}: {}", lane.name, trouble.message)));
            }
        }
        let others = self.graph().nodes.values().filter(|node| !reported.contains(&node.name));
        warnings.extend(others.flat_map(|node| self.latest.troubles_of(node)).map(|trouble| trouble.message));

        let faults = self.library.faults().chain(self.runtime.written.fault()).map(|fault| fault.to_string());
        let faults = faults.chain(self.library.store.iter().flat_map(|store| store.faults()).cloned());
        let unreported =
            Vec::from_iter(faults.filter(|fault| !warnings.iter().any(|warning| warning.contains(fault))));
        let shadowed = self.library.shadowed(|id| !self.nodes_running(id).is_empty());
        self.opening_warnings.iter().cloned().chain(unreported).chain(warnings).chain(shadowed).collect()
    }
}
