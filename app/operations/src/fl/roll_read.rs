//! Reading a piano roll's notes, with their key and chords.

use humroll_error::Result;
use humroll_fl::{
    Receipt,
    handoff::{RollSnapshot, in_roll},
    notes::FlNote,
    transaction::Transaction,
};
use humroll_notation::{Details, key_of};
use humroll_score::{ChannelIndex, Key, MAX_NOTES, Meter, PatternNumber};

use super::piano_roll::range_arguments;
use crate::{
    declare::results,
    excerpt::{self, Excerpt, NoteFormat, PAGE_BYTES, Readable, Request},
    fl_call::Needs,
    operation::{Operation, reads},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::PianoRoll.with([reads(
        "piano_roll_read",
        read,
        "Reads a piano roll's notes, its key and each bar's chord. Give format \"notation\": it is 15 times \
         shorter. piano_roll_add_notes takes either format unchanged. FL comes to the front for a moment.",
    )
    .needs(Needs::Receipts)])
}

range_arguments! {
    struct Read {
        #[serde(default)]
        format: NoteFormat,
        /// A result's next_offset, for the next page.
        #[serde(default)]
        offset: usize,
        /// Notes on a page. Left out, what fits in 40 KB.
        #[schemars(range(min = 1, max = MAX_NOTES))]
        limit: Option<usize>,
    }
}

results! {
    #[derive(Clone)]
    struct HeldNote {
        midi: u8,
        time_bars: f64,
        time_quarters: f64,
        duration_bars: f64,
        duration_quarters: f64,
        velocity: f64,
        /// From -1 to 1.
        pan: f64,
        color: u8,
        slide: bool,
        porta: bool,
        fcut: f64,
        fres: f64,
        /// In tens of cents.
        pitchofs: i64,
        /// Always false: a roll with a selection is refused, since FL then hides the other notes.
        selected: bool,
        muted: bool,
        /// This and the next two are left out where they are as on a new note.
        #[serde(skip_serializing_if = "Option::is_none")]
        release: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        group: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        repeats: Option<i64>,
    }

    struct State {
        ppq: u16,
        /// Of the whole roll.
        #[serde(rename = "noteCount")]
        note_count: usize,
        /// Unless they are given as notation.
        #[serde(skip_serializing_if = "Option::is_none")]
        notes: Option<Vec<HeldNote>>,
    }

    struct Contents {
        #[schemars(with = "u32")]
        channel: ChannelIndex,
        #[schemars(with = "u32")]
        pattern: PatternNumber,
        meter: Meter,
        /// Of the whole roll. Null for drums, and for too few pitches.
        key: Option<Key>,
        #[serde(flatten)]
        excerpt: Excerpt,
        state: State,
    }
}

impl HeldNote {
    fn of(note: &FlNote, roll: &Receipt) -> Self {
        let quarter = f64::from(roll.ppq.0);
        let bar = roll.bar_ticks();
        Self {
            midi: note.number as u8,
            time_bars: note.time as f64 / bar,
            time_quarters: note.time as f64 / quarter,
            duration_bars: note.length as f64 / bar,
            duration_quarters: note.length as f64 / quarter,
            velocity: note.velocity,
            pan: note.pan * 2.0 - 1.0,
            color: note.color as u8,
            slide: note.slide,
            porta: note.porta,
            fcut: note.cutoff,
            fres: note.resonance,
            pitchofs: note.fine_pitch,
            selected: false,
            muted: note.muted,
            release: Some(note.release).filter(|&release| release != Details::default().release),
            group: Some(note.group).filter(|&group| group != 0),
            repeats: Some(note.repeats).filter(|&repeats| repeats != 0),
        }
    }
}

fn read(fl: &mut Transaction<'_>, read: Read) -> Result<Contents> {
    let range = read.range();
    let (RollSnapshot { mut receipt, may_be_hidden, .. }, target) =
        in_roll(fl, range.channel, range.pattern, |roll| Ok((roll.read()?, roll.target.clone())))?;
    if may_be_hidden {
        fl.warn("The piano roll reads as empty. So does one that a selection in another channel hides.");
    }
    receipt.notes.sort_by_key(|note| note.time);
    let held = &receipt.notes;
    let notes =
        Vec::from_iter(held.iter().map(|note| (note.in_beats(receipt.ppq), HeldNote::of(note, &receipt))));
    let key = key_of(&excerpt::audible(notes.iter().map(|(note, _)| note)), receipt.key());
    let meter = receipt.meter();

    let Read { format, offset, limit, .. } = read;
    let request = Request { range: range.notes, format, offset, limit, room: PAGE_BYTES };
    let (excerpt, notes) = Readable { notes, meter, ppq: receipt.ppq, key }.page(&request)?;
    let state = State { ppq: receipt.ppq.0, note_count: held.len(), notes };
    Ok(Contents { channel: target.channel.index, pattern: target.pattern.number, meter, key, excerpt, state })
}
