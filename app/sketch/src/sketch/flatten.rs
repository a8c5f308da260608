//! Turning what a lane's steps make into ordinary notes, which can be edited.

use std::collections::HashMap;

use humroll_error::ErrorCode;
use humroll_score::Note;

use super::{Sketch, StepChange};
use crate::{
    Lane, LaneStep, NoteChange, NoteEdits, NoteId, Settings,
    error::{Result, SketchError},
};

impl Lane {
    /// Its steps that are switched on and can be removed.
    pub fn steps_in_use(&self) -> impl Iterator<Item = &LaneStep> {
        self.steps.iter().filter(|step| step.has_input && !step.bypass)
    }
}

impl Sketch {
    /// Writes what a lane's steps make into the lane as hand edits, and removes them, as one step. Those that are
    /// bypassed stay.
    pub fn flatten(&mut self, lane: Option<&str>) -> Result<Lane, SketchError> {
        let made = self.lane(lane)?;
        self.in_one_step(|sketch| {
            let edits = edits_between(&sketch.remove_steps(&made)?, &made);
            sketch.edit(Some(&made.id), &edits, None)
        })?;
        self.lane(Some(&made.id))
    }

    /// Moves what a lane's steps make to a new lane, and removes them, as one step. Where they only add notes, the new
    /// lane has those alone, so that the two together sound as the one did.
    pub fn flatten_to_new_lane(&mut self, lane: Option<&str>) -> Result<Lane, SketchError> {
        let made = self.lane(lane)?;
        let titles = made.steps_in_use().map(|step| &*step.script.declaration().title);
        let name = format!("{} ({})", made.name, Vec::from_iter(titles).join(", "));
        let settings =
            Settings { volume: made.settings.volume, ..made.settings_for_part(name, made.sound()) };
        let new = self.in_one_step(|sketch| {
            let edits = edits_between(&sketch.remove_steps(&made)?, &made);
            let only_adds = edits.change.is_empty() && edits.delete.is_empty();
            let notes = Vec::from_iter(made.unmuted().filter(|it| !only_adds || it.is_generated()).map(|it| it.note.clone()));
            if notes.is_empty() {
                let message = "The Note FX make no notes of their own, so there is nothing to move. Turn their knobs first.";
                return Err(SketchError::refused(ErrorCode::NoNotes, message));
            }
            sketch.add_lane(&notes, &settings)
        })?;
        self.lane(Some(&new.id))
    }

    /// Removes the steps of `lane` that are in use, and returns what is left.
    fn remove_steps(&mut self, lane: &Lane) -> Result<Lane> {
        let used = Vec::from_iter(lane.steps_in_use());
        if used.is_empty() {
            let message = "The lane has no Note FX that is switched on. Add one first.";
            return Err(SketchError::refused(ErrorCode::MissingStep, message));
        }
        // From the last, so that none runs on notes that it was not meant for.
        for step in used.into_iter().rev() {
            self.change_steps(Some(&lane.id), &StepChange::Remove(step.node.clone()), None)?;
        }
        self.lane(Some(&lane.id))
    }
}

/// The edits that give the lane `plain` the notes that it had when its steps `made` them.
fn edits_between(plain: &Lane, made: &Lane) -> NoteEdits {
    // Steps that reach before bar 1 may have added a bar, which the edits will add again.
    let shift = plain.shown().downbeat - made.shown().downbeat;
    let mut left: HashMap<NoteId, &Note> = plain.unmuted().map(|it| (it.id, &it.note)).collect();
    let mut edits = NoteEdits::default();
    for it in made.unmuted() {
        let to = Note { start: it.note.start + shift, ..it.note.clone() };
        match left.remove(&it.id) {
            Some(note) if *note == to => {}
            Some(_) => edits.change.push(NoteChange { id: it.id, to }),
            None => edits.add.push(to),
        }
    }
    edits.delete.extend(plain.unmuted().map(|it| it.id).filter(|id| left.contains_key(id)));
    edits
}
