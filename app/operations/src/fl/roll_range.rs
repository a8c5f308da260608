//! Some of a piano roll's notes: choosing them, and putting others in their place.

use std::collections::HashSet;

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{
    Receipt, Sent,
    handoff::{self, Roll, RollSnapshot},
    notes::{AttributedNote, FlNote, Place, ReplacePolicy, Source},
    transaction::{Change, Verification},
};
use humroll_notation::{BentNotes, NoteRange, RollNote, bar_of};
use humroll_score::{ChannelIndex, MAX_NOTES, Note, NoteNumber, PatternNumber, Ppq, Ticks};

use super::values::{Written, written};

/// Which notes of which roll are meant.
pub(super) struct RollRange {
    pub(super) channel: Option<ChannelIndex>,
    pub(super) pattern: Option<PatternNumber>,
    pub(super) notes: NoteRange,
}

impl RollRange {
    pub(super) fn whole(channel: Option<ChannelIndex>, pattern: Option<PatternNumber>) -> Self {
        Self { channel, pattern, notes: NoteRange::default() }
    }
}

/// A roll as it was read, with some of its notes chosen.
pub(super) struct Chosen<'r> {
    pub(super) receipt: &'r Receipt,
    pub(super) all: &'r [AttributedNote],
    is_chosen: Vec<bool>,
}

impl<'r> Chosen<'r> {
    pub(super) fn everything(roll: &'r RollSnapshot) -> Self {
        let all = &roll.baseline.contents.notes;
        Self { receipt: &roll.receipt, all, is_chosen: vec![true; all.len()] }
    }

    pub(super) fn in_range(roll: &'r RollSnapshot, range: &NoteRange) -> Self {
        Self::everything(roll).narrowed(|note| range.contains(note, roll.receipt.meter()))
    }

    /// Those of the chosen notes that are wanted. A slide is, if the note that it bends is.
    pub(super) fn narrowed(&self, is_wanted: impl Fn(&Note) -> bool) -> Self {
        let notes = notes_in_beats(self.all.iter().copied(), self.receipt.ppq);
        let is_wanted = BentNotes::among(&notes).select(is_wanted);
        let is_chosen =
            is_wanted.into_iter().zip(&self.is_chosen).map(|(one, &other)| one && other).collect();
        Self { is_chosen, ..*self }
    }

    pub(super) fn chosen(&self) -> impl Iterator<Item = AttributedNote> + Clone {
        self.all.iter().zip(&self.is_chosen).filter(|it| *it.1).map(|it| *it.0)
    }

    pub(super) fn others(&self) -> impl Iterator<Item = AttributedNote> {
        self.all.iter().zip(&self.is_chosen).filter(|it| !*it.1).map(|it| *it.0)
    }

    /// All of the roll's notes, with each chosen one changed.
    pub(super) fn each(&self, mut change: impl FnMut(FlNote) -> FlNote) -> Vec<AttributedNote> {
        let changed = |(old, &is_chosen): (&AttributedNote, &bool)| {
            if is_chosen { old.changed_to(change(old.note)) } else { *old }
        };
        self.all.iter().zip(&self.is_chosen).map(changed).collect()
    }

    /// The bar, from 1, that `note` starts in.
    pub(super) fn bar_of(&self, note: &FlNote) -> u32 {
        bar_of(self.receipt.ppq.beats(Ticks(note.time)), self.receipt.meter())
    }

    /// Fails if no note is chosen, and says where the roll has some.
    pub(super) fn require_some(&self) -> Result<()> {
        if self.is_chosen.contains(&true) {
            return Ok(());
        }
        let bars = self.all.iter().map(|it| self.bar_of(&it.note));
        let numbers = self.all.iter().map(|it| it.note.number);
        let message = match (extremes(bars), extremes(numbers)) {
            (Some((first, last)), Some((lowest, highest))) => format!(
                "No note starts in that range. The roll has notes in bars {first}-{last}, counted from 1, at pitches \
                 {lowest}-{highest}, where C4 is 60."
            ),
            _ => "That piano roll has no notes. Give its channel and its pattern: left out, they are the selected \
                  channel and the current pattern, which pattern_create changes.".to_owned(),
        };
        Err(Error::new(ErrorCode::NotFound, message))
    }

    /// Fails if a chosen note would leave MIDI's range.
    pub(super) fn check_transposition(&self, semitones: i64) -> Result<()> {
        let Some((lowest, highest)) = extremes(self.chosen().map(|it| it.note.number)) else { return Ok(()) };
        let down = -lowest;
        let up = i64::from(NoteNumber::MAX.get()) - highest;
        if (down..=up).contains(&semitones) {
            return Ok(());
        }
        let message = format!("That would take notes out of MIDI's range. Use {down} to {up} semitones.");
        Err(Error::bad_argument("semitones", message).with("min", down).with("max", up))
    }
}

fn extremes<T: Ord>(values: impl Iterator<Item = T> + Clone) -> Option<(T, T)> {
    values.clone().min().zip(values.max())
}

pub(super) fn notes_in_beats(notes: impl Iterator<Item = AttributedNote>, ppq: Ppq) -> Vec<Note> {
    notes.map(|it| it.note.in_beats(ppq).note).collect()
}

/// New notes as a roll will hold them, which are a tool's.
pub(super) fn notes_in_ticks(notes: &[RollNote], ppq: Ppq) -> Result<Vec<AttributedNote>> {
    let held =
        |note| AttributedNote { note: FlNote::of(note, ppq), source: Some(Source::Tool), sent_as: None };
    Ok(handoff::detailed_for_job(notes)?.iter().map(held).collect())
}

pub(super) fn places(notes: &[AttributedNote]) -> HashSet<Place> {
    notes.iter().map(|attributed| attributed.note.place()).collect()
}

/// A copy that is `ticks` later. One of a note of the producer's is theirs, and one of a lane's is no part of the lane.
pub(super) fn copy_of(AttributedNote { note, source, .. }: AttributedNote, ticks: i64) -> AttributedNote {
    // A slide may start before its note, and so before the roll does.
    let time = (note.time + ticks).max(0);
    let length = (note.time + ticks + note.length - time).max(0);
    let note = FlNote { time, length, group: 0, ..note };
    AttributedNote { note, source: source.and(Some(Source::Tool)), sent_as: None }
}

/// Fails if a roll would grow past what humroll puts in one.
pub(super) fn check_count(old: usize, new: usize) -> Result<()> {
    if new <= MAX_NOTES.max(old) {
        return Ok(());
    }
    let message = format!("A piano roll takes at most {MAX_NOTES} notes from humroll. Use fewer.");
    Err(Error::new(ErrorCode::TooManyNotes, message).with("limit", MAX_NOTES))
}

/// Adds `new` to the open roll, in place of those notes of `range` that `policy` replaces. A note that is among
/// both stays as it is, and so keeps its owner. Before and after are counts of the roll's notes.
pub(super) fn put<T: From<Sent>>(
    roll: &mut Roll<'_, '_>,
    before: &RollSnapshot,
    new: &[AttributedNote],
    range: &NoteRange,
    policy: ReplacePolicy,
) -> Result<Written<T>> {
    let old = Chosen::in_range(before, range);
    let wanted: HashSet<FlNote> = new.iter().map(|it| it.note).collect();
    let stays = |it: &AttributedNote| wanted.contains(&it.note) || !policy.replaces(Source::Tool, it.source);
    let mut notes = Vec::from_iter(old.others().chain(old.chosen().filter(stays)));
    let kept = notes.len();
    let mut taken = places(&notes);
    notes.extend(new.iter().filter(|it| taken.insert(it.note.place())));
    let count = notes.len();
    check_count(old.all.len(), count)?;

    let verified =
        roll.write(before, &before.baseline.contents.exchanged(notes), None)? == Verification::ReadBack;
    let sent = Sent {
        added: count - kept,
        already_there: new.len() - (count - kept),
        removed: old.all.len() - kept,
        removed_of_producer: old.chosen().filter(|it| it.source.is_none() && !stays(it)).count(),
        confirmed: verified,
        assumed_target: old.all.is_empty(),
        ..Sent::offering(new.len(), Some(&roll.target))
    };
    written(Change::new(Some(old.all.len()), verified.then_some(count), verified), sent.into())
}
