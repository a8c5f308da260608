//! Putting new notes in a piano roll.

use std::cell::Cell;

use humroll_error::Result;
use humroll_fl::{
    handoff::{self, Delivered, Sent, WriteRequest},
    notes::{ReplacePolicy, Source},
    require_receipts,
    transaction::{Change, Transaction},
};
use humroll_link::errors;
use humroll_notation::RollNote;
use humroll_score::{
    Beats, ChannelIndex, Meter, Note, NoteNumber, PatternNumber,
    generate::{Arpeggio, Direction},
};

use super::values::{Written, written};
use crate::{
    declare::{Nothing, results},
    excerpt,
    fl_call::Needs,
    operation::{Operation, reads, writes},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::PianoRoll.with([
        reads(
            "piano_roll_status",
            status,
            "Says whether piano rolls can be read, and whether that needs the producer's hand.",
        ),
        writes("piano_roll_add_chord", add_chord, "Adds notes that start and end together.")
            .needs(Needs::RollScript),
        writes("piano_roll_add_arpeggio", add_arpeggio, "Adds a chord's notes one after another.")
            .needs(Needs::RollScript),
    ])
}

/// Declares arguments that also say which piano roll is meant.
macro_rules! roll_arguments {
    ($(struct $name:ident { $($fields:tt)* })+) => {
        $crate::declare::arguments! {$(
            struct $name {
                $($fields)*
                /// From 0. Left out, the selected channel.
                channel: Option<ChannelIndex>,
                /// From 1. Left out, the current pattern.
                pattern: Option<PatternNumber>,
            }
        )+}
    };
}
pub(super) use roll_arguments;

/// Declares arguments that also say which notes of which piano roll are meant.
macro_rules! range_arguments {
    ($(struct $name:ident { $($fields:tt)* })+) => {$(
        $crate::fl::piano_roll::roll_arguments! {
            struct $name {
                $($fields)*
                bars: Option<humroll_notation::Bars>,
                pitches: Option<humroll_notation::Pitches>,
            }
        }

        impl $name {
            fn range(&self) -> $crate::fl::roll_range::RollRange {
                $crate::fl::roll_range::RollRange {
                    channel: self.channel,
                    pattern: self.pattern,
                    notes: humroll_notation::NoteRange { bars: self.bars, pitches: self.pitches.clone() },
                }
            }
        }
    )+};
}
pub(super) use range_arguments;

roll_arguments! {
    struct Chord {
        /// MIDI numbers. FL calls 60 C5.
        #[schemars(length(min = 1, max = 128), inner(range(min = 0, max = 127)))]
        midi_notes: Vec<u8>,
        /// Its start, in bars from 0.
        #[serde(default)]
        #[schemars(range(min = 0, max = 10_000))]
        time_bars: f64,
        #[serde_inline_default(1.0)]
        #[schemars(range(min = 0.0001, max = 10_000))]
        duration_bars: f64,
        #[serde_inline_default(0.8)]
        #[schemars(range(min = 0, max = 1))]
        velocity: f64,
    }

    struct NewArpeggio {
        /// MIDI numbers. FL calls 60 C5.
        #[schemars(length(min = 1, max = 128), inner(range(min = 0, max = 127)))]
        midi_notes: Vec<u8>,
        /// Its start, in bars from 0.
        #[serde(default)]
        #[schemars(range(min = 0, max = 10_000))]
        time_bars: f64,
        /// From one note's start to the next.
        #[serde_inline_default(0.25)]
        #[schemars(range(min = 0.001, max = 100))]
        step_bars: f64,
        #[serde_inline_default(0.25)]
        #[schemars(range(min = 0.0001, max = 100))]
        note_duration_bars: f64,
        #[serde_inline_default(0.8)]
        #[schemars(range(min = 0, max = 1))]
        velocity: f64,
        #[serde_inline_default(Direction::Up)]
        direction: Direction,
        #[serde_inline_default(1)]
        repeats: i64,
        /// For the random direction. Left out, one is chosen and returned.
        seed: Option<i64>,
    }
}

results! {
    struct Status {
        script: String,
        /// Whether this FL has piano-roll scripts, which came with 21.1.
        can_add: bool,
        /// Whether rolls can also be read, replaced and restored.
        can_read: bool,
        /// If not, the producer has to choose Tools > Scripts > humroll in a piano roll, once.
        hotkey_armed: bool,
    }

    pub(crate) struct Added {
        /// Null without a link, when the notes go to whichever roll is open.
        #[schemars(with = "Option<u32>")]
        pub(super) channel: Option<ChannelIndex>,
        #[schemars(with = "Option<u32>")]
        pattern: Option<PatternNumber>,
        /// How many notes were sent.
        count: usize,
        added: usize,
        already_there: usize,
        removed: usize,
        /// Left out, since the producer has changed or deleted them in FL.
        changed_in_fl: usize,
        /// Whether the roll was empty, so that nothing in it told it from another.
        assumed_target: bool,
        /// Gives the same notes again.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(super) seed: Option<i64>,
        summary: String,
        /// The notes that were made, or the first bars of many.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(super) notation: Option<String>,
    }
}

impl From<Sent> for Added {
    fn from(sent: Sent) -> Self {
        Self {
            summary: sent.to_string(),
            channel: sent.channel.map(|channel| channel.index),
            pattern: sent.pattern.map(|pattern| pattern.number),
            count: sent.offered,
            added: sent.added,
            already_there: sent.already_there,
            removed: sent.removed,
            changed_in_fl: sent.changed_in_fl,
            assumed_target: sent.assumed_target,
            seed: None,
            notation: None,
        }
    }
}

/// Where new notes go.
#[derive(Clone, Copy)]
pub(crate) struct Destination {
    pub(crate) channel: Option<ChannelIndex>,
    pub(crate) pattern: Option<PatternNumber>,
    pub(crate) policy: ReplacePolicy,
}

/// What a generator's `clear_first` means.
pub(crate) fn policy_of(clear_first: Option<bool>) -> ReplacePolicy {
    match clear_first {
        None => ReplacePolicy::AllOfHumroll,
        Some(true) => ReplacePolicy::Everything,
        Some(false) => ReplacePolicy::Nothing,
    }
}

/// JSON's readers keep whole numbers of this size exactly.
pub(super) fn given_or_new(seed: Option<i64>) -> i64 {
    seed.unwrap_or_else(|| fastrand::u32(..).into())
}

/// Delivers what `notes_for_bar_length` makes for bars of a given length. Before and after are counts of the roll's notes.
pub(super) fn emit(
    fl: &mut Transaction<'_>,
    to: Destination,
    seed: Option<i64>,
    notes_for_bar_length: impl Fn(Beats) -> Result<Vec<Note>>,
) -> Result<Written<Added>> {
    let mut added = deliver_and_show(fl, to, true, notes_for_bar_length)?;
    added.now.seed = seed;
    Ok(added)
}

/// Delivers notes that are placed already, whatever the project's time signature is.
pub(crate) fn add_in_beats(
    fl: &mut Transaction<'_>,
    to: Destination,
    notes: &[Note],
) -> Result<Written<Added>> {
    fl.lock_writes()?;
    deliver_and_show(fl, to, false, |_| Ok(notes.to_vec()))
}

/// For notes that the caller has not seen, and so gets as notation.
fn deliver_and_show(
    fl: &mut Transaction<'_>,
    to: Destination,
    is_in_bars: bool,
    notes_for_bar_length: impl Fn(Beats) -> Result<Vec<Note>>,
) -> Result<Written<Added>> {
    // A mistake is answered without waiting for FL.
    handoff::validate(&notes_for_bar_length(Meter::default().bar())?)?;
    let last_made = Cell::new(None);
    let mut added = deliver(fl, to, is_in_bars, |meter| {
        let notes = Vec::from_iter(notes_for_bar_length(meter.bar())?.into_iter().map(RollNote::from));
        last_made.set(Some((notes.clone(), meter)));
        Ok(notes)
    })?;
    added.now.notation = last_made.take().map(|(notes, meter)| excerpt::opening(notes, meter));
    Ok(added)
}

/// Delivers what `notes_for_meter` makes for the project's time signature, on any FL that has piano-roll scripts.
pub(super) fn deliver(
    fl: &mut Transaction<'_>,
    Destination { channel, pattern, policy }: Destination,
    is_in_bars: bool,
    notes_for_meter: impl Fn(Meter) -> Result<Vec<RollNote>>,
) -> Result<Written<Added>> {
    let request = WriteRequest {
        notes_for_meter: &|meter| handoff::detailed_for_job(&notes_for_meter(meter)?),
        is_in_bars,
        channel,
        pattern,
        source: Source::Tool,
        policy,
        agreed_digest: None,
    };
    let deliver = |fl: &mut Transaction<'_>| handoff::deliver(fl, &request);
    let Delivered { sent, counts } = if is_linked(fl) { fl.preserving_view(deliver) } else { deliver(fl) }?;
    let (before, after) = counts.unzip();
    written(Change::new(before, after.filter(|_| sent.confirmed), sent.confirmed), sent.into())
}

pub(super) fn is_linked(fl: &mut Transaction<'_>) -> bool {
    !fl.hello().is_err_and(|error| errors::means_no_link(&error))
}

fn status(fl: &mut Transaction<'_>, _: Nothing) -> Result<Status> {
    let hello = fl.hello()?;
    Ok(Status {
        script: fl.folder().roll_script().display().to_string(),
        can_add: hello.has_roll_scripts(),
        can_read: require_receipts(&hello).is_ok(),
        hotkey_armed: fl.hotkey_is_armed()?,
    })
}

pub(super) fn note(midi: u8, time_bars: f64, duration_bars: f64, velocity: f64, bar: Beats) -> Note {
    let midi = NoteNumber::saturating(midi.into());
    Note::new(bar * time_bars, bar * duration_bars, midi, velocity as f32)
}

fn add_chord(fl: &mut Transaction<'_>, chord: Chord) -> Result<Written<Added>> {
    let Chord { midi_notes, time_bars, duration_bars, velocity, channel, pattern } = chord;
    emit(fl, Destination { channel, pattern, policy: ReplacePolicy::Nothing }, None, |bar| {
        Ok(midi_notes.iter().map(|&midi| note(midi, time_bars, duration_bars, velocity, bar)).collect())
    })
}

fn add_arpeggio(fl: &mut Transaction<'_>, arguments: NewArpeggio) -> Result<Written<Added>> {
    let to = Destination {
        channel: arguments.channel,
        pattern: arguments.pattern,
        policy: ReplacePolicy::Nothing,
    };
    let seed = given_or_new(arguments.seed);
    emit(fl, to, (arguments.direction == Direction::Random).then_some(seed), |bar| {
        let arpeggio = Arpeggio {
            notes: arguments.midi_notes.iter().map(|&midi| NoteNumber::saturating(midi.into())).collect(),
            direction: arguments.direction,
            start: bar * arguments.time_bars,
            step: bar * arguments.step_bars,
            note_length: bar * arguments.note_duration_bars,
            velocity: arguments.velocity as f32,
            seed: seed as u64,
        };
        Ok(arpeggio.repeated(arguments.repeats)?)
    })
}
