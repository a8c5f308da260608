//! What one node is lent while it runs, and what it leaves beside its result.

use std::sync::Arc;

use humroll_dsp::SungNote;
use humroll_script::State;
use serde::Serialize;

use super::Midi;
use crate::{
    Cause, Phrase, Progress,
    graph::Graph,
    live::Sees,
    results::{Inputs, Results, Savable, Saved},
    take::Takes,
};

pub(crate) struct Context<'a> {
    pub(crate) node: &'a str,
    pub(crate) graph: &'a Graph,
    pub(crate) takes: &'a Takes,
    pub(crate) results: &'a Results,
    pub(crate) progress: Progress<'a>,
    pub(crate) sees: &'a Sees,
    pub(crate) state: Option<Arc<State>>,
    pub(crate) printed: Vec<String>,
    /// The results that it has recalled or inferred.
    pub(crate) used: Vec<Arc<Saved>>,
    /// What it had to do without.
    pub(crate) trouble: Option<Cause>,
}

impl Context<'_> {
    /// The path of the take at the node's input.
    pub(crate) fn take_file(&self) -> Option<Arc<str>> {
        self.graph.take_behind(self.node).map(|node| node.take_file().into())
    }

    /// What the node has inferred from `inputs` before.
    pub(crate) fn recall<T: Savable>(&mut self, inputs: &Inputs) -> Option<T> {
        let saved = self.results.find::<T>(self.node, inputs, self.graph)?;
        let value = saved.value().cloned();
        self.used.push(saved);
        value
    }

    /// Has `value` saved with the sketch, and returns it.
    pub(crate) fn remember<T: Savable>(&mut self, inputs: Inputs, value: T) -> T {
        self.used.push(Saved::new(self.node, inputs, value.clone()));
        value
    }

    /// What `infer` makes of the notes that were `sung` in `phrase` under `settings`, on which alone it must depend.
    /// For a take it runs only if that has not been saved.
    pub(crate) fn inferred<T: Savable>(
        &mut self,
        phrase: &Phrase,
        sung: &[SungNote],
        settings: &(impl Serialize + Default),
        infer: impl FnOnce() -> T,
    ) -> T {
        // Notes that a program writes last for the session, and so does what follows from them.
        if phrase.analysis.is_none() && phrase.engine != Midi::ENGINE {
            return infer();
        }
        let inputs = Inputs::of_notes(sung).with_settings(settings);
        self.recall(&inputs).unwrap_or_else(|| self.remember(inputs, infer()))
    }
}
