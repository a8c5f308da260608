//! Editing slide notes: making new ones, and keeping them with the notes that they bend.

use std::collections::{HashMap, HashSet};

use humroll_score::{
    Beats, Note,
    slides::{slides_over, top_note_under},
};
use humroll_sketch::{NoteEdits, NoteId};

use super::{
    edits::adding,
    shown::{Mark, ShownNote},
};

/// A slide that a key adds goes up by a tone.
const ADDED_INTERVAL: i32 = 2;
/// The document rounds lengths and velocities, and those this close are the same.
const ROUNDING_ERROR: f64 = 0.001;

/// Each slide that can be edited, with the note that it is written for.
fn with_held_notes(notes: &[ShownNote]) -> Vec<(&ShownNote, &ShownNote)> {
    let slides = Vec::from_iter(notes.iter().filter(|it| it.note.slide && it.mark != Mark::Generated));
    if slides.is_empty() {
        return Vec::new();
    }
    let mut held = Vec::from_iter(notes.iter().filter(|it| !it.note.slide && it.mark != Mark::Generated));
    held.sort_by(|a, b| a.note.start.0.total_cmp(&b.note.start.0));
    let sounding = Vec::from_iter(held.iter().map(|it| &it.note));
    slides
        .into_iter()
        .filter_map(|slide| Some((slide, held[top_note_under(&slide.note, &sounding)?])))
        .collect()
}

/// `chosen`, and then the other slides of `all` that bend them.
pub(super) fn with_their_slides(chosen: &[ShownNote], all: &[ShownNote]) -> Vec<ShownNote> {
    let ids: HashSet<_> = chosen.iter().map(|shown| shown.id).collect();
    let theirs = with_held_notes(all)
        .into_iter()
        .filter(|(slide, held)| ids.contains(&held.id) && !ids.contains(&slide.id));
    chosen.iter().chain(theirs.map(|(slide, _)| slide)).cloned().collect()
}

/// `edits` of `notes`, with the slides of each note moved, accented, muted or deleted along with it.
pub(super) fn followed(mut edits: NoteEdits, notes: &[ShownNote]) -> NoteEdits {
    let pairs = with_held_notes(notes);
    if pairs.is_empty() {
        return edits;
    }
    let mut changes = HashMap::<NoteId, Vec<Note>>::new();
    edits.change.iter().for_each(|change| changes.entry(change.id).or_default().push(change.to.clone()));
    let [deleted, muted, unmuted] = [&edits.delete, &edits.mute, &edits.unmute]
        .map(|ids| HashSet::<NoteId>::from_iter(ids.iter().copied()));
    for (slide, held) in pairs {
        let Some((id, held_id)) = slide.id.zip(held.id) else { continue };
        if changes.contains_key(&id) || [&deleted, &muted, &unmuted].iter().any(|ids| ids.contains(&id)) {
            continue;
        }
        edits.delete.extend(deleted.contains(&held_id).then_some(id));
        edits.mute.extend(muted.contains(&held_id).then_some(id));
        edits.unmute.extend(unmuted.contains(&held_id).then_some(id));
        // A note that is sliced stays where it is.
        if let Some([to]) = changes.get(&held_id).map(Vec::as_slice) {
            edits.change.extend(slide.change_to(following(&slide.note, &held.note, to)));
        }
    }
    edits
}

/// `slide`, once the note under it has changed `from` one `to` another. It stays put while that is resized.
fn following(slide: &Note, from: &Note, to: &Note) -> Note {
    let is_moved = (to.length - from.length).0.abs() < ROUNDING_ERROR;
    let shares_velocity = f64::from(slide.velocity - from.velocity).abs() < ROUNDING_ERROR;
    Note {
        start: if is_moved { slide.start + (to.start - from.start) } else { slide.start },
        midi: slide.midi.transposed(i32::from(to.midi.get()) - i32::from(from.midi.get())),
        velocity: if shares_velocity && to.velocity != from.velocity { to.velocity } else { slide.velocity },
        color: to.color,
        ..slide.clone()
    }
}

/// `note` as a slide, with the colour of the note under it, and its velocity, to which FL would otherwise glide.
pub(super) fn drawn(note: Note, notes: &[ShownNote]) -> Note {
    let slide = Note { slide: true, ..note };
    let bends = |it: &&Note| slides_over(&Note { color: it.color, ..slide.clone() }, it);
    match notes.iter().filter(|it| !it.muted).map(|it| &it.note).filter(bends).max_by_key(|it| it.midi) {
        Some(held) => Note { velocity: held.velocity, color: held.color, ..slide },
        None => slide,
    }
}

/// A slide over the last `step` of each of `chosen`, or over its second half if that is less.
pub(super) fn added(chosen: &[ShownNote], step: Beats) -> NoteEdits {
    adding(chosen.iter().filter(|shown| !shown.note.slide).map(|ShownNote { note, .. }| {
        let length = step.min(note.length / 2.0);
        let plain =
            Note::new(note.end() - length, length, note.midi.transposed(ADDED_INTERVAL), note.velocity);
        Note { slide: true, color: note.color, ..plain }
    }))
}
