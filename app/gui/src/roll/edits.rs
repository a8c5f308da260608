//! The edits that keys and tools make of a set of notes, which are given in order of their starts.

use std::collections::HashSet;

use humroll_score::{Beats, Note};
use humroll_sketch::{NoteChange, NoteEdits, Phrase};

use super::{
    rows::Rows,
    shown::{Mark, ShownNote},
    snap::SnapGrid,
};

/// FL Studio's own default.
pub(super) const DRAWN_VELOCITY: f32 = 100.0 / 128.0;

/// The shortest that a note can be dragged without a snap.
pub(super) const SHORTEST_UNSNAPPED: Beats = Beats(1.0 / 16.0);

/// So that one stroke or one chop at a fine snap cannot stall the window.
pub(super) const MOST_NOTES_AT_ONCE: usize = 1024;
/// Positions this close are the same, but for rounding.
const ROUNDING_ERROR: Beats = Beats(0.004);

pub(super) fn each(notes: &[ShownNote], change: impl Fn(Note) -> Note) -> NoteEdits {
    changing(notes.iter().filter_map(|shown| shown.change_to(change(shown.note.clone()))))
}

pub(super) fn changing(changes: impl IntoIterator<Item = NoteChange>) -> NoteEdits {
    let mut edits = NoteEdits::default();
    edits.change.extend(changes);
    edits
}

pub(super) fn adding(notes: impl IntoIterator<Item = Note>) -> NoteEdits {
    let mut edits = NoteEdits::default();
    edits.add.extend(notes);
    edits
}

pub(super) fn deleting(notes: &[ShownNote]) -> NoteEdits {
    let mut edits = NoteEdits::default();
    edits.delete.extend(notes.iter().filter_map(|shown| shown.id));
    edits
}

/// If the first note is muted they all come back, and otherwise they are all muted.
pub(super) fn muting(notes: &[ShownNote]) -> NoteEdits {
    let mut edits = NoteEdits::default();
    let list =
        if notes.first().is_some_and(|first| first.muted) { &mut edits.unmute } else { &mut edits.mute };
    list.extend(notes.iter().filter_map(|shown| shown.id));
    edits
}

pub(super) fn moved(note: Note, shift: Beats) -> Note {
    Note { start: note.start + shift, ..note }
}

pub(super) fn raised(note: Note, rows_up: i32, rows: &Rows) -> Note {
    Note { midi: rows.raised(note.midi, rows_up), ..note }
}

/// No hit is added on top of one of `hits`, and one that is moved there takes its place.
pub(super) fn without_doubles(mut edits: NoteEdits, hits: &[ShownNote]) -> NoteEdits {
    let coincide = |a: &Note, b: &Note| a.midi == b.midi && (a.start - b.start).0.abs() < ROUNDING_ERROR.0;
    edits.add.retain(|new| !hits.iter().any(|hit| coincide(new, &hit.note)));
    let changed: HashSet<_> = edits.change.iter().map(|change| change.id).collect();
    let is_covered = |hit: &&ShownNote| {
        hit.mark != Mark::Generated && edits.change.iter().any(|change| coincide(&change.to, &hit.note))
    };
    let covered = hits.iter().filter(is_covered).filter_map(|hit| hit.id.filter(|id| !changed.contains(id)));
    edits.delete.extend(Vec::from_iter(covered));
    edits
}

pub(super) fn louder(note: Note, by: f32) -> Note {
    // At 0 a MIDI note would be no note.
    Note { velocity: (note.velocity + by).clamp(1.0 / 127.0, 1.0), ..note }
}

pub(super) fn quantised(note: Note, grid: SnapGrid) -> Note {
    let start = grid.snap(note.start);
    Note { start, length: (grid.snap(note.end()) - start).max(grid.key_step()), ..note }
}

/// The pieces of a note between those `cuts` that fall inside it. There are none if no cut does.
fn pieces(shown: &ShownNote, cuts: impl IntoIterator<Item = Beats>) -> Vec<NoteChange> {
    let note = &shown.note;
    let margin = SHORTEST_UNSNAPPED / 2.0;
    let inside = cuts.into_iter().filter(|&cut| note.start + margin < cut && cut < note.end() - margin);
    let edges: Vec<Beats> = [note.start].into_iter().chain(inside).chain([note.end()]).collect();
    let piece = |pair: &[Beats]| Note { start: pair[0], length: pair[1] - pair[0], ..note.clone() };
    edges.windows(2).filter(|_| edges.len() > 2).filter_map(|pair| shown.change_to(piece(pair))).collect()
}

pub(super) fn sliced(shown: &ShownNote, at: Beats, phrase: &Phrase) -> impl Iterator<Item = NoteChange> {
    pieces(shown, [at]).into_iter().map(|piece| NoteChange { to: phrase.pitched_by_curve(piece.to), ..piece })
}

/// A chop makes a rhythm, so its pieces keep their note's pitch.
pub(super) fn chopped(notes: &[ShownNote], step: Beats) -> NoteEdits {
    changing(notes.iter().flat_map(|shown| {
        let count = ((shown.note.length.0 / step.0).ceil() as u32).min(MOST_NOTES_AT_ONCE as u32);
        pieces(shown, (1..count).map(|index| shown.note.start + step * f64::from(index)))
    }))
}

/// In one voice, each run of `chosen` notes with no other between them becomes one. In chords, each pitch does.
pub(super) fn glued(chosen: &[ShownNote], all: &[ShownNote], phrase: &Phrase) -> NoteEdits {
    let ids: HashSet<_> = chosen.iter().map(|shown| shown.id).collect();
    let mut order = all.to_vec();
    if !phrase.one_voice {
        order.sort_by_key(|shown| shown.note.midi);
    }
    let joins = |a: &ShownNote, b: &ShownNote| {
        ids.contains(&a.id) && ids.contains(&b.id) && (phrase.one_voice || a.note.midi == b.note.midi)
    };
    let mut edits = NoteEdits::default();
    for run in order.chunk_by(joins).filter(|run| run.len() > 1) {
        let first = run[0].note.clone();
        let end = run.iter().map(|it| it.note.end()).fold(run[0].note.start, Beats::max);
        edits
            .change
            .extend(run[0].change_to(phrase.pitched_by_curve(Note { length: end - first.start, ..first })));
        edits.delete.extend(run[1..].iter().filter_map(|shown| shown.id));
    }
    edits
}

pub(super) fn legato(chosen: &[ShownNote], all: &[ShownNote]) -> NoteEdits {
    let starts: Vec<Beats> = all.iter().filter(|shown| !shown.muted).map(|shown| shown.note.start).collect();
    each(chosen, |note| {
        let next = starts.get(starts.partition_point(|&start| start < note.start + ROUNDING_ERROR));
        Note { length: next.map_or(note.length, |&next| next - note.start), ..note }
    })
}

/// The copies follow after whole bars, or after whole beats or steps if the notes last less than one.
pub(super) fn duplicated(notes: &[ShownNote], bar: Beats, step: Beats) -> NoteEdits {
    let Some(first) = notes.first() else { return NoteEdits::default() };
    let span = notes.iter().map(|it| it.note.end()).fold(first.note.start, Beats::max) - first.note.start;
    // Notes that fill over three quarters of a bar or a beat are taken to fill it.
    let unit = [bar, Beats(1.0)].into_iter().find(|&unit| span > unit * 0.75).unwrap_or(step);
    let shift = unit * ((span - ROUNDING_ERROR).0 / unit.0).ceil().max(1.0);
    adding(notes.iter().filter(|shown| !shown.muted).map(|shown| moved(shown.note.clone(), shift)))
}
