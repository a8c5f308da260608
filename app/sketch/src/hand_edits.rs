//! Turning "move this note" into entries of a lane's `edits` step.

use std::{
    any::Any,
    collections::{HashMap, HashSet},
};

use humroll_score::{Beats, MAX_NOTES, Note};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    NoteId,
    document::Document,
    error::{Result, SketchError},
    evaluate::Evaluation,
    graph::Output,
    kernels::{Changed, Claim, Drawn, Edits, Kernel},
};

/// Changes to a lane's notes, made together or not at all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NoteEdits {
    /// New notes.
    pub add: Vec<Note>,
    /// Notes to move, resize or play harder.
    pub change: Vec<NoteChange>,
    /// Notes to remove.
    pub delete: Vec<NoteId>,
}

/// What a note is to become.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoteChange {
    /// The note.
    pub id: NoteId,
    /// Its new place, length, pitch and velocity.
    pub to: Note,
}

/// Completes the sentence "A note ..." if the note cannot be played.
pub(crate) fn check_note(note: &Note) -> Result<(), &'static str> {
    let in_range = |beats: f64| beats.abs() <= Beats::FURTHEST.0;
    if !in_range(note.start.0) || !in_range(note.end().0) {
        Err("must lie within 100,000 beats of bar 1")
    } else if note.length.0 < 0.001 {
        Err("must be at least 0.001 beats long")
    } else if !(0.0..=1.0).contains(&note.velocity) {
        Err("needs a velocity from 0 to 1")
    } else {
        Ok(())
    }
}

/// A list of the `edits` step by note, each entry with its place in the document if it has one.
type Entries<T> = IndexMap<NoteId, (Option<usize>, T)>;

fn entries<T: Copy>(list: &[T], id: impl Fn(&T) -> NoteId) -> Entries<T> {
    list.iter().enumerate().map(|(place, entry)| (id(entry), (Some(place), *entry))).collect()
}

impl NoteEdits {
    /// Writes the edits into `document`, and returns the ids of the added notes.
    pub(crate) fn write(
        &self,
        document: &mut Document,
        lane: &Output,
        running: &Evaluation,
    ) -> Result<Vec<NoteId>> {
        if self.add.len() > MAX_NOTES {
            return Err(SketchError::TooManyNotes);
        }
        let mut notes = self.add.iter().chain(self.change.iter().map(|change| &change.to));
        notes.try_for_each(check_note).map_err(SketchError::BadNote)?;

        let node = running.graph.step_of(lane, Edits::ID).ok_or(SketchError::MissingStep(Edits::ID))?;
        let old: &Edits = (&*node.step as &dyn Any).downcast_ref().expect("that node runs this kernel");
        let phrase = running.result(&node.name).phrase();
        let origins: HashMap<_, _> =
            phrase.notes.iter().filter_map(|note| Some((note.id, note.origin?))).collect();

        let mut changed = entries(&old.changed, |edit| edit.claim.id());
        let mut deleted = entries(&old.deleted, Claim::id);
        let mut drawn = entries(&old.drawn, |drawn| NoteId::drawn(drawn.id));
        let claim_of = |id: NoteId, changed: &Entries<Changed>| {
            let detected = || origins.get(&id).map(|origin| Claim::of(origin, phrase.one_voice));
            changed
                .get(&id)
                .map(|(_, edit)| edit.claim)
                .or_else(detected)
                .ok_or(SketchError::UnknownNote(id.0))
        };

        for &NoteChange { id, to } in &self.change {
            if let Some((_, entry)) = drawn.get_mut(&id) {
                *entry = Drawn::new(entry.id, &to, phrase);
            } else {
                let edit = Changed::new(claim_of(id, &changed)?, &to, phrase);
                changed.entry(id).or_insert((None, edit)).1 = edit;
            }
        }
        for &id in self.delete.iter().filter(|id| !drawn.contains_key(*id)) {
            deleted.insert(id, (None, claim_of(id, &changed)?));
        }
        let doomed: HashSet<_> = self.delete.iter().collect();
        changed.retain(|id, _| !doomed.contains(id));
        drawn.retain(|id, _| !doomed.contains(id));

        let highest = old.drawn.iter().map(|drawn| drawn.id).max().unwrap_or(0);
        let mut added = Vec::with_capacity(self.add.len());
        for (count, note) in (1..).zip(&self.add) {
            let number = highest.wrapping_add(count);
            added.push(NoteId::drawn(number));
            drawn.insert(NoteId::drawn(number), (None, Drawn::new(number, note, phrase)));
        }

        document.set_list(&node.name, "changed", &old.changed, &Vec::from_iter(changed.into_values()));
        document.set_list(&node.name, "deleted", &old.deleted, &Vec::from_iter(deleted.into_values()));
        document.set_list(&node.name, "drawn", &old.drawn, &Vec::from_iter(drawn.into_values()));
        Ok(added)
    }
}
