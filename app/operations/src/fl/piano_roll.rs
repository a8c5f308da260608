//! Reading a piano roll, and putting new notes in it.

use humroll_error::Result;
use humroll_fl::{
    handoff::{self, Delivered, RollSnapshot, WriteRequest, in_roll},
    notes::{FlNote, ReplacePolicy, Source},
    require_receipts,
    transaction::{Change, Transaction},
};
use humroll_link::errors;
use humroll_score::{
    Beats, ChannelIndex, MAX_NOTES, Meter, Note, NoteNumber, PatternNumber,
    generate::{Arpeggio, Direction},
};

use super::values::{Written, written};
use crate::{
    declare::{Nothing, arguments, results},
    fl_call::Needs,
    operation::{Operation, destroys, reads, writes},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::PianoRoll.with([
        reads(
            "piano_roll_status",
            status,
            "Says whether piano rolls can be read, and whether that needs the producer's hand.",
        ),
        reads("piano_roll_read", read, "Reads a piano roll's notes. FL comes to the front for a moment.")
            .needs(Needs::Receipts),
        destroys(
            "piano_roll_add_notes",
            add_notes,
            "Adds notes to a piano roll, and reads them back. A note whose pitch and start are taken is \
             left out.",
        )
        .needs(Needs::RollScript),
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

arguments! {
    struct NewNote {
        /// A MIDI number. FL calls 60 C5.
        #[schemars(range(min = 0, max = 127))]
        midi: u8,
        /// Its start, in bars from 0.
        #[schemars(range(min = 0, max = 10_000))]
        time_bars: f64,
        /// A quarter note in 4/4 is 0.25.
        #[schemars(range(min = 0.0001, max = 10_000))]
        duration_bars: f64,
        #[serde_inline_default(0.8)]
        #[schemars(range(min = 0, max = 1))]
        velocity: f64,
        #[schemars(range(min = -1, max = 1))]
        pan: Option<f64>,
        /// A slide note is silent, and bends the notes under it to its pitch by its end. Give it their velocity and
        /// pan, which glide too. A VST ignores it.
        #[serde(default)]
        slide: bool,
        /// It glides in from the note before.
        #[serde(default)]
        porta: bool,
        /// FL's colour group. A slide bends only its own.
        #[serde(default)]
        #[schemars(range(min = 0, max = 15))]
        color: u8,
    }
}

roll_arguments! {
    struct Which {}

    struct Notes {
        #[schemars(length(min = 1, max = MAX_NOTES))]
        notes: Vec<NewNote>,
        /// Removes all of the roll's notes first, the producer's too. The checkpoint keeps them.
        #[serde(default)]
        clear_first: bool,
        /// Removes the notes that humroll wrote there first.
        #[serde(default)]
        replace_own: bool,
        /// The quarter notes in a bar of these notes' times. Left out, the project's.
        #[schemars(range(min = 0.25, max = 64))]
        bar_quarters: Option<f64>,
    }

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
    }

    struct State {
        ppq: u16,
        #[serde(rename = "noteCount")]
        note_count: usize,
        notes: Vec<HeldNote>,
    }

    struct Contents {
        #[schemars(with = "u32")]
        channel: ChannelIndex,
        #[schemars(with = "u32")]
        pattern: PatternNumber,
        state: State,
    }

    pub(crate) struct Added {
        /// Null without a link, when the notes go to whichever roll is open.
        #[schemars(with = "Option<u32>")]
        channel: Option<ChannelIndex>,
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
        seed: Option<i64>,
        summary: String,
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
    emit_panned(fl, to, seed, None, &[], notes_for_bar_length)
}

/// Delivers notes that are placed already, whatever the project's time signature is.
pub(crate) fn add_in_beats(
    fl: &mut Transaction<'_>,
    to: Destination,
    notes: &[Note],
) -> Result<Written<Added>> {
    fl.lock_writes()?;
    emit_panned(fl, to, None, Some(Meter::default().bar()), &[], |_| Ok(notes.to_vec()))
}

/// With `own_bar`, the notes do not depend on the project's bars.
fn emit_panned(
    fl: &mut Transaction<'_>,
    Destination { channel, pattern, policy }: Destination,
    seed: Option<i64>,
    own_bar: Option<Beats>,
    pans: &[f64],
    notes_for_bar_length: impl Fn(Beats) -> Result<Vec<Note>>,
) -> Result<Written<Added>> {
    let notes_for_bar_length = |bar: Beats| {
        let notes = notes_for_bar_length(own_bar.unwrap_or(bar))?;
        handoff::validate(&notes)?;
        let mut notes = handoff::for_job(&notes);
        notes.iter_mut().zip(pans).for_each(|(note, pan)| note.pan = pan.midpoint(1.0) as f32);
        Ok(notes)
    };
    // A mistake is answered without waiting for FL.
    notes_for_bar_length(Meter::default().bar())?;
    let request = WriteRequest {
        notes_for_bar_length: &notes_for_bar_length,
        is_in_bars: own_bar.is_none(),
        channel,
        pattern,
        source: Source::Tool,
        policy,
        agreed_digest: None,
    };
    let is_linked = !fl.hello().is_err_and(|error| errors::means_no_link(&error));
    let deliver = |fl: &mut Transaction<'_>| handoff::deliver(fl, &request);
    let Delivered { sent, counts } = if is_linked { fl.preserving_view(deliver) } else { deliver(fl) }?;
    let (before, after) = counts.unzip();
    let added = Added {
        summary: sent.to_string(),
        channel: sent.channel.map(|channel| channel.index),
        pattern: sent.pattern.map(|pattern| pattern.number),
        count: sent.offered,
        added: sent.added,
        already_there: sent.already_there,
        removed: sent.removed,
        changed_in_fl: sent.changed_in_fl,
        assumed_target: sent.assumed_target,
        seed,
    };
    written(Change::new(before, after.filter(|_| sent.confirmed), sent.confirmed), added)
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

fn read(fl: &mut Transaction<'_>, Which { channel, pattern }: Which) -> Result<Contents> {
    in_roll(fl, channel, pattern, |roll| {
        let RollSnapshot { receipt, may_be_hidden, .. } = roll.read()?;
        if may_be_hidden {
            roll.fl.warn(
                "The piano roll reads as empty. So does one that a selection in another channel hides.",
            );
        }
        let quarter = f64::from(receipt.ppq.0);
        let bar = receipt.bar_ticks();
        let held = |note: &FlNote| HeldNote {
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
        };
        let mut notes: Vec<HeldNote> = receipt.notes.iter().map(held).collect();
        notes.sort_by(|a, b| a.time_bars.total_cmp(&b.time_bars));
        let state = State { ppq: receipt.ppq.0, note_count: notes.len(), notes };
        Ok(Contents { channel: roll.target.channel.index, pattern: roll.target.pattern.number, state })
    })
}

fn note(midi: u8, time_bars: f64, duration_bars: f64, velocity: f64, bar: Beats) -> Note {
    let midi = NoteNumber::saturating(midi.into());
    Note::new(bar * time_bars, bar * duration_bars, midi, velocity as f32)
}

fn add_notes(
    fl: &mut Transaction<'_>,
    Notes { notes, clear_first, replace_own, bar_quarters, channel, pattern }: Notes,
) -> Result<Written<Added>> {
    let pans: Vec<f64> = notes.iter().map(|note| note.pan.unwrap_or_default()).collect();
    let policy = match (clear_first, replace_own) {
        (true, _) => ReplacePolicy::Everything,
        (false, true) => ReplacePolicy::AllOfHumroll,
        (false, false) => ReplacePolicy::Nothing,
    };
    let to = Destination { channel, pattern, policy };
    let added = emit_panned(fl, to, None, bar_quarters.map(Beats), &pans, |bar| {
        let new_note =
            |&NewNote { midi, time_bars, duration_bars, velocity, slide, porta, color, .. }| Note {
                slide,
                porta,
                color,
                ..note(midi, time_bars, duration_bars, velocity, bar)
            };
        Ok(notes.iter().map(new_note).collect())
    })?;
    // The notes are in FL by now, so a failure to tell is no failure of the call.
    if let Some(channel) = added.now.channel.filter(|_| notes.iter().any(|note| note.slide || note.porta))
        && fl.is_vst(channel).unwrap_or(false)
    {
        fl.warn("This channel holds a VST, which ignores slide and porta. For its glide mode, overlap plain notes.");
    }
    Ok(added)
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
