//! Making room for notes before bar 1, which a pattern does not have.
//!
//! Kernels count from the take's first full bar, so a pickup has a negative start. A lane lays their last result
//! out once, here, and that layout is what is drawn, played, read and delivered. Edits come back the same way.

use std::{
    collections::{HashMap, HashSet},
    sync::OnceLock,
};

use humroll_dsp::SungNote;
use humroll_error::ErrorCode;
use humroll_score::{Beats, Note, Origin, Pickup};

use super::{LaneNote, NoteChange, NoteEdits, NoteId, Phrase};
use crate::error::{Result, SketchError};

/// A note that is less early than this was meant for the downbeat, not as a pickup.
pub(crate) const SLIGHTLY_EARLY: Beats = Beats(0.2);

/// A note that is held into a wrapped pickup is looked for among this many that start before it.
const MOST_HELD: usize = 32;

/// A phrase as laid out, once that has been asked for; or none, if it needs no change.
#[derive(Default)]
pub(crate) struct Layout(OnceLock<Option<Box<Phrase>>>);

/// A phrase is cloned in order to be changed.
impl Clone for Layout {
    fn clone(&self) -> Self {
        Self::default()
    }
}

fn is_pickup(start: Beats) -> bool {
    start < -SLIGHTLY_EARLY
}

/// Whether `note` comes before bar 1. A slide that ends there belongs to the pickup, however short it is.
fn is_in_pickup(note: &Note) -> bool {
    is_pickup(note.start) || (note.slide && note.end() < Note::SHORTEST)
}

/// `note`, starting no sooner than bar 1.
fn clipped(note: Note) -> Note {
    if note.start >= Beats(0.0) {
        return note;
    }
    Note { start: Beats(0.0), length: note.end().max(note.length / 2.0), ..note }
}

/// `note`, at its place in a loop that ends at `end`. It is cut off there, or FL would lengthen the pattern.
fn wrapped(note: Note, end: Beats) -> Note {
    if !is_in_pickup(&note) {
        return clipped(note);
    }
    let passes = (-(note.start + SLIGHTLY_EARLY).0 / end.0).ceil().max(1.0);
    let start = note.start + end * passes;
    clipped(Note { start, length: note.length.min(end - start), ..note })
}

impl Phrase {
    /// This phrase with no unmuted note before bar 1.
    pub(crate) fn laid_out(&self) -> &Self {
        self.layout.0.get_or_init(|| self.resolve_pickup().map(Box::new)).as_deref().unwrap_or(self)
    }

    fn resolve_pickup(&self) -> Option<Self> {
        let is_early = self.notes.iter().any(|it| it.note.start < Beats(0.0));
        match self.pickup {
            Pickup::Bar => (is_early || self.least_pickup_bars > 0).then(|| self.after_extra_bars()),
            Pickup::Loop => (is_early || self.sung_pickup().is_some()).then(|| self.around_loop()),
            Pickup::Mute => is_early.then(|| self.without_pickup()),
        }
    }

    /// The whole bars that are added before the take's first.
    pub(crate) fn pickup_bars(&self) -> u32 {
        self.bars_before(self.notes.iter().filter(|it| !it.muted).map(|it| it.note.start))
    }

    fn bars_before(&self, starts: impl Iterator<Item = Beats>) -> u32 {
        let first = starts.fold(Beats(0.0), Beats::min);
        let needed = (-(first + SLIGHTLY_EARLY).0 / self.meter.bar().0).ceil() as u32;
        if self.pickup == Pickup::Bar { needed.max(self.least_pickup_bars) } else { 0 }
    }

    /// How many unmuted notes come before the take's first full bar.
    pub(crate) fn pickup_count(&self) -> usize {
        self.notes.iter().filter(|it| !it.muted && !it.note.slide && is_pickup(it.note.start)).count()
    }

    fn after_extra_bars(&self) -> Self {
        let shift = self.meter.bar() * f64::from(self.pickup_bars());
        let mut phrase = Self { placement: self.placement.shifted(shift), downbeat: shift, ..self.clone() };
        for LaneNote { note, muted, .. } in &mut phrase.notes {
            note.start += shift;
            if !(*muted && is_pickup(note.start)) {
                *note = clipped(note.clone());
            }
        }
        phrase
    }

    fn without_pickup(&self) -> Self {
        let mut phrase = self.clone();
        for LaneNote { note, muted, .. } in &mut phrase.notes {
            if is_in_pickup(note) {
                *muted = true;
            } else {
                *note = clipped(note.clone());
            }
        }
        phrase
    }

    /// The end of the last pass of the loop in which a note was sung. Notes that are drawn, made or moved later do not
    /// count, so that a pickup holds still while the lane is edited.
    fn loop_end(&self) -> Beats {
        let period = self.loop_length.unwrap_or(self.meter.bar());
        let start = |it: &LaneNote| {
            let sung = self.sung_at(it)? + SLIGHTLY_EARLY;
            Some(it.note.start.min(sung))
        };
        let struck = self.notes.iter().filter(|it| !it.muted && !it.note.slide);
        let last = struck.filter_map(start).fold(Beats(0.0), Beats::max);
        period * ((last.0 / period.0).floor() + 1.0)
    }

    fn sung_at(&self, it: &LaneNote) -> Option<Beats> {
        Some(self.take_of(it.id).placement.beats(it.note.sung()?.onset))
    }

    /// Where the first note was sung, if that was before bar 1.
    fn sung_pickup(&self) -> Option<Beats> {
        let onsets = self.notes.iter().filter_map(|it| self.sung_at(it));
        onsets.reduce(Beats::min).filter(|&first| is_pickup(first))
    }

    fn around_loop(&self) -> Self {
        let end = self.loop_end();
        let placed = |it: &LaneNote| LaneNote { note: wrapped(it.note.clone(), end), ..*it };
        let mut notes = Vec::from_iter(self.notes.iter().filter(|it| !is_in_pickup(&it.note)).map(placed));
        let mut pickups = Vec::from_iter(self.notes.iter().filter(|it| is_in_pickup(&it.note)).map(placed));
        pickups.retain(|pickup| pickup.edited || !self.is_sung_again(pickup, &notes));
        for pickup in pickups.iter().filter(|it| !it.muted) {
            self.end_notes_before(&mut notes, pickup);
        }
        notes.extend(pickups);
        let span = self.sung_pickup().map(|first| (end + first).max(Beats(0.0))..end);
        let mut phrase = Self { notes, wrapped: span, ..self.clone() };
        phrase.sort();
        phrase
    }

    /// Whoever sings through the loop sings the pickup twice, and the second is in its place already.
    fn is_sung_again(&self, pickup: &LaneNote, notes: &[LaneNote]) -> bool {
        let first = notes.partition_point(|it| it.note.start <= pickup.note.start - SLIGHTLY_EARLY);
        let mut near =
            notes[first..].iter().take_while(|it| it.note.start < pickup.note.start + SLIGHTLY_EARLY);
        near.any(|other| !other.muted && self.would_clash(pickup, other))
    }

    /// Ends the notes that are held into `pickup`.
    fn end_notes_before(&self, notes: &mut [LaneNote], pickup: &LaneNote) {
        let earlier = notes.partition_point(|it| it.note.start <= pickup.note.start - SLIGHTLY_EARLY);
        for held in notes[..earlier].iter_mut().rev().take(MOST_HELD) {
            if !held.edited && self.would_clash(pickup, held) {
                held.note.length = held.note.length.min(pickup.note.start - held.note.start);
            }
        }
    }

    /// Whether two notes cannot sound together: they share a key, or the one voice.
    fn would_clash(&self, a: &LaneNote, b: &LaneNote) -> bool {
        let is_one_voice = self.one_voice && a.note.origin.is_some() && b.note.origin.is_some();
        a.note.slide == b.note.slide && (a.note.midi == b.note.midi || is_one_voice)
    }

    /// Where a pickup does not stay next to bar 1, a note that is held from one into the other becomes two, each
    /// with its part of the take, so that neither part is lost.
    pub(crate) fn split_at_bar_one(&mut self) {
        if self.pickup == Pickup::Bar {
            return;
        }
        let time = self.placement.bar_one();
        let mut tails = Vec::new();
        for head in &mut self.notes {
            let is_held_over = is_pickup(head.note.start) && head.note.end() > SLIGHTLY_EARLY && !head.edited;
            let spans_bar_one = |it: &&Origin| is_held_over && it.sung.onset < time && time < it.sung.offset;
            let Some(Origin { take, sung }) = head.note.origin.as_deref().filter(spans_bar_one).cloned()
            else {
                continue;
            };
            let tail = Note { start: Beats(0.0), length: head.note.end(), ..head.note.clone() };
            tails.push(LaneNote {
                id: NoteId::detected(time, Some(sung.pitch).filter(|_| !self.one_voice)).of_slide(tail.slide),
                note: tail.with_origin(take.clone(), SungNote { onset: time, ..sung }),
                ..*head
            });
            head.note.length = -head.note.start;
            head.note = head.note.clone().with_origin(take, SungNote { offset: time, ..sung });
        }
        self.notes.extend(tails);
        self.sort();
    }

    /// Where a new note will be shown, if the others stay where they are.
    pub(crate) fn room_for(&self, note: Note) -> Note {
        match self.pickup {
            Pickup::Loop if is_pickup(note.start) => wrapped(note, self.loop_end()),
            _ if is_pickup(note.start) => note,
            _ => clipped(note),
        }
    }

    /// `edits` of the notes as they are laid out, as edits of these.
    pub(crate) fn edits_before_layout(&self, edits: &NoteEdits) -> Result<NoteEdits> {
        let pickups = self.notes.iter().filter(|it| is_pickup(it.note.start));
        let pickups: HashMap<NoteId, &LaneNote> = pickups.map(|it| (it.id, it)).collect();
        let stays_muted = |id| self.pickup == Pickup::Mute && pickups.get(id).is_some_and(|it| !it.muted);
        if !edits.unmute.is_empty() && edits.unmute.iter().all(stays_muted) {
            let message = "A note before bar 1 stays muted. Move it into the song, or change the lane's Pickup setting.";
            return Err(SketchError::refused(ErrorCode::BadNote, message));
        }

        let shift = self.laid_out().downbeat;
        let end = self.loop_end();
        let mut edits = edits.clone();
        edits.add.iter_mut().for_each(|note| note.start = note.start - shift);
        for NoteChange { id, to } in &mut edits.change {
            // A wrapped note that stays near the loop's end stays a pickup, and follows bar 1 as one.
            let is_still_wrapped = self.pickup == Pickup::Loop
                && pickups
                    .get(id)
                    .is_some_and(|it| to.start >= wrapped(it.note.clone(), end).start - self.meter.bar())
                && to.start >= Beats(0.0)
                && is_pickup(to.start - end)
                && to.end() <= end;
            to.start = to.start - if is_still_wrapped { end } else { shift };
        }
        Ok(edits)
    }

    /// The extra bars go with the last note in them. But if `edits` also put notes somewhere, those would then
    /// land a bar from where they were put, so this many have to stay.
    pub(crate) fn pickup_bars_to_keep(&self, edits: &NoteEdits) -> Option<u32> {
        let placed = Vec::from_iter(edits.add.iter().chain(edits.change.iter().map(|it| &it.to)));
        let changed = edits.change.iter().map(|it| &it.id);
        let gone: HashSet<&NoteId> = edits.delete.iter().chain(&edits.mute).chain(changed).collect();
        let stays = |it: &&LaneNote| {
            !it.muted && !gone.contains(&it.id) && it.parent.is_none_or(|(_, parent)| !gone.contains(&parent))
        };
        let starts = self.notes.iter().filter(stays).map(|it| &it.note).chain(placed.iter().copied());
        let bars = self.pickup_bars();
        (!placed.is_empty() && self.bars_before(starts.map(|note| note.start)) < bars).then_some(bars)
    }
}
