//! What one node is lent while it runs, and what it leaves beside its result.

use std::{collections::BTreeSet, sync::Arc};

use humroll_dsp::SungNote;
use humroll_score::{Beats, Note};
use humroll_script::State;
use serde::{Deserialize, Serialize};

use crate::{
    NoteId, Phrase, Progress, Trouble,
    results::{InputDigest, Results, Savable, SavedResult},
    take::Takes,
};

/// Where the producer is looking, which kernels with the grant `input.read` may see.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attention {
    /// The id of the lane on show. Without one, the selection holds in every lane.
    pub lane: Option<String>,
    /// Its selected notes.
    pub selection: BTreeSet<NoteId>,
    /// Where it is playing, or else the cursor.
    pub playhead: Option<Beats>,
}

/// What one node is given of a sketch's runtime state.
#[derive(Clone, PartialEq)]
pub(crate) struct RuntimeInputs {
    pub(crate) state: Option<Arc<State>>,
    pub(crate) written: Option<Arc<[Note]>>,
    pub(crate) attention: Option<Arc<Attention>>,
}

pub(crate) struct Context<'a> {
    pub(crate) node: &'a str,
    /// Whether the graph has a node of this name.
    pub(crate) is_node: &'a dyn Fn(&str) -> bool,
    /// The path of the take at its input, if that is one.
    pub(crate) take_file: Option<Arc<str>>,
    pub(crate) takes: &'a Takes,
    pub(crate) results: &'a Results,
    pub(crate) progress: Progress<'a>,
    pub(crate) runtime: &'a RuntimeInputs,
    pub(crate) state: Option<Arc<State>>,
    pub(crate) printed: Vec<String>,
    /// The results that it has recalled or inferred.
    pub(crate) used: Vec<Arc<SavedResult>>,
    /// What it had to do without.
    pub(crate) trouble: Option<Trouble>,
}

impl Context<'_> {
    /// What the node has inferred from `inputs` before.
    pub(crate) fn recall<T: Savable>(&mut self, inputs: &InputDigest) -> Option<T> {
        let saved = self.results.find::<T>(self.node, inputs, self.is_node)?;
        let value = saved.value().cloned();
        self.used.push(saved);
        value
    }

    /// Has `value` saved with the sketch, and returns it.
    pub(crate) fn remember<T: Savable>(&mut self, inputs: InputDigest, value: T) -> T {
        self.used.push(SavedResult::new(self.node, inputs, value.clone()));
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
        if phrase.pitch_track.is_none() && phrase.engine != Phrase::MIDI_ENGINE {
            return infer();
        }
        let inputs = InputDigest::of_notes(sung).with_settings(settings);
        self.recall(&inputs).unwrap_or_else(|| self.remember(inputs, infer()))
    }
}
