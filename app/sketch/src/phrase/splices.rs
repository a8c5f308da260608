//! A phrase that is put together from several takes: which notes each gives, and which take a note is from.

use std::{collections::HashSet, ops::Range, sync::Arc};

use humroll_error::ErrorCode;
use humroll_score::{Beats, Note};

use super::{LaneNote, NoteId, Phrase, SlidNote};
use crate::error::{Result, SketchError};

/// A note that starts this little before a join was meant for it. It is less than a thirty-second note.
pub(crate) const EARLY_AT_JOIN: Beats = Beats(0.12);

/// The input of `splice@1` that gives the other take.
const OTHER_PORT: u8 = 1;

/// Another take, and the spans for which it is used.
#[derive(Clone)]
pub(crate) struct Spliced {
    spans: Vec<Range<Beats>>,
    take: Arc<Phrase>,
}

// Two takes may have a note at the same second. The bits above any onset tell them apart.
impl NoteId {
    const SPLICE_SHIFT: u32 = 42;
    const MOST_SPLICES: usize = 511;

    /// From its id in its take to its id after the splice with this `number`, or back. The main take's number is 0.
    pub(crate) fn across_splice(self, number: usize) -> Self {
        Self(self.0 ^ (number as u64) << Self::SPLICE_SHIFT)
    }

    /// The number of the splice that has brought it in.
    pub(crate) fn splice_number(self) -> usize {
        if self.0 >= Self::GENERATED {
            0
        } else {
            (self.0 >> Self::SPLICE_SHIFT) as usize & Self::MOST_SPLICES
        }
    }
}

/// Notes that make a sound, in order of their starts.
pub(crate) struct Struck<'a>(Vec<&'a Note>);

impl<'a> Struck<'a> {
    pub(crate) fn among(notes: impl Iterator<Item = &'a Note>) -> Self {
        let mut struck = Vec::from_iter(notes.filter(|note| !note.slide));
        struck.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
        Self(struck)
    }

    /// The position that decides which take `note` belongs to. A slide goes with the note that it bends.
    pub(crate) fn position_of(&self, note: &Note) -> Beats {
        let started = self.0.partition_point(|it| it.start <= note.start);
        let bent = self.0[..started].last().filter(|held| note.slide && held.end() > note.start);
        bent.map_or(note.start, |held| held.start) + EARLY_AT_JOIN
    }

    /// Ends `note` where the next of these starts, if it is held that long.
    fn make_room(&self, note: &mut Note) {
        if let Some(next) = self.0.get(self.0.partition_point(|it| it.start < note.start + Note::SHORTEST)) {
            note.length = note.length.min(next.start - note.start);
        }
    }
}

impl Phrase {
    /// This phrase, with the notes of `other` in place of its own within `spans`.
    pub(crate) fn with_splice(&self, other: &Arc<Self>, spans: &[Range<Beats>]) -> Result<Self> {
        let number = self.spliced.len() + 1;
        if number > NoteId::MOST_SPLICES {
            let message = format!("A lane uses at most {number} takes at once. Use fewer.");
            return Err(SketchError::refused(ErrorCode::BadDocument, message));
        }
        let is_within = |position: Beats| spans.iter().any(|span| span.contains(&position));
        let staying: HashSet<NoteId> =
            self.shown_where(|position| !is_within(position)).map(|it| it.id).collect();
        let mut own = Vec::from_iter(self.notes.iter().filter(|it| staying.contains(&it.id)).cloned());
        // These come as their take shows them, since this phrase may treat a pickup otherwise.
        let mut brought = Vec::from_iter(other.shown_where(is_within).cloned());
        for it in &mut brought {
            it.note.start = it.note.start - other.laid_out().downbeat;
            it.parent = Some((OTHER_PORT, it.id));
            it.id = it.id.across_splice(number);
        }
        if !self.is_drums {
            end_held_notes(&mut own, &brought);
            end_held_notes(&mut brought, &own);
        }
        own.append(&mut brought);

        let mut phrase = Self { notes: own, ..self.clone() };
        // Its bars stay where they are, although its pickup may have been replaced.
        phrase.least_pickup_bars = self.pickup_bars();
        phrase.one_voice &= other.one_voice;
        phrase.slid.extend(other.slid.iter().map(|slid| slid.across_splice(number)));
        phrase.spliced.push(Spliced { spans: spans.to_vec(), take: Arc::clone(other) });
        phrase.sort();
        Ok(phrase)
    }

    /// Its notes as they are shown, if their distance from its first full bar `is_wanted`.
    fn shown_where(&self, is_wanted: impl Fn(Beats) -> bool) -> impl Iterator<Item = &LaneNote> {
        let shown = self.laid_out();
        let struck = Struck::among(shown.notes.iter().map(|it| &it.note));
        shown.notes.iter().filter(move |it| is_wanted(struck.position_of(&it.note) - shown.downbeat))
    }

    /// The phrase whose recording, beat and tuning lie behind a note.
    pub(crate) fn take_of(&self, id: NoteId) -> &Self {
        let spliced = id.splice_number().checked_sub(1).and_then(|index| self.spliced.get(index));
        spliced.map_or(self, |it| &it.take)
    }

    /// The take that is spliced in where `note` starts, if one is.
    pub(super) fn spliced_under(&self, note: &Note) -> Option<&Self> {
        let position = note.start + EARLY_AT_JOIN - self.downbeat;
        let is_there = |it: &&Spliced| it.spans.iter().any(|span| span.contains(&position));
        self.spliced.iter().rfind(is_there).map(|it| &*it.take)
    }
}

/// Ends each of `notes` that is held over a join where the `other` take comes in. A hand edit stays as it was made.
fn end_held_notes(notes: &mut [LaneNote], other: &[LaneNote]) {
    let struck = Struck::among(other.iter().filter(|it| !it.muted).map(|it| &it.note));
    notes.iter_mut().filter(|it| !it.edited).for_each(|it| struck.make_room(&mut it.note));
}

impl SlidNote {
    fn across_splice(&self, number: usize) -> Self {
        let all = |ids: &[NoteId]| ids.iter().map(|id| id.across_splice(number)).collect();
        Self { held: self.held.across_splice(number), joined: all(&self.joined), slides: all(&self.slides) }
    }
}
