//! Writing the notes that an agent gives, as notation or as JSON.

use std::cell::Cell;

use humroll_error::{Error, Result};
use humroll_fl::{
    handoff::in_roll,
    notes::{CENTS_PER_FINE_STEP, ReplacePolicy},
    transaction::Transaction,
};
use humroll_notation::{Bars, Details, Notation, NoteRange, RollNote};
use humroll_score::{Beats, ChannelIndex, MAX_NOTES, Meter, Note, PatternNumber};

use super::{
    piano_roll::{Added, Destination, deliver, is_linked, note, roll_arguments},
    roll_range::{notes_in_ticks, put},
    values::Written,
};
use crate::{
    declare::arguments,
    fl_call::Needs,
    operation::{Operation, destroys},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::PianoRoll.with([destroys(
        "piano_roll_add_notes",
        add_notes,
        "Writes notation, or notes, to a piano roll and reads them back. A note whose pitch and start are taken is \
         left out.",
    )
    .needs(Needs::RollScript)])
}

arguments! {
    struct NewNote {
        /// FL calls 60 C5.
        #[schemars(range(min = 0, max = 127))]
        midi: u8,
        /// Its start, in bars from 0.
        #[schemars(range(min = 0, max = 10_000))]
        time_bars: f64,
        /// A quarter note in 4/4 is 0.25, and 0 is a step.
        #[schemars(range(min = 0, max = 10_000))]
        duration_bars: f64,
        #[serde_inline_default(0.8)]
        #[schemars(range(min = 0, max = 1))]
        velocity: f64,
        #[schemars(range(min = -1, max = 1))]
        pan: Option<f64>,
        #[serde(default)]
        slide: bool,
        #[serde(default)]
        porta: bool,
        #[serde(default)]
        #[schemars(range(min = 0, max = 15))]
        color: u8,
        #[serde(default)]
        muted: bool,
        /// In tens of cents.
        #[serde(default)]
        #[schemars(range(min = -120, max = 120))]
        pitchofs: i16,
        #[schemars(range(min = 0, max = 1))]
        fcut: Option<f64>,
        #[schemars(range(min = 0, max = 1))]
        fres: Option<f64>,
        #[schemars(range(min = 0, max = 1))]
        release: Option<f64>,
        #[serde(default)]
        group: u16,
        #[serde(default)]
        #[schemars(range(min = 0, max = 14))]
        repeats: u8,
        /// Ignored.
        #[serde(rename = "time_quarters")]
        _time_quarters: Option<f64>,
        /// Ignored.
        #[serde(rename = "duration_quarters")]
        _duration_quarters: Option<f64>,
        /// Ignored.
        #[serde(rename = "selected")]
        _selected: Option<bool>,
    }
}

roll_arguments! {
    struct Notes {
        /// As in "1|1 A2 1/8 v100 1|1.5 C3 2|1 A3 C4 E4 1/2". Each entry is BAR|BEAT, both from 1, then note names
        /// (C4 is 60), a note value (3/16, 1/8T, step) and a velocity to v128; the last two carry on. "1-4|1,3"
        /// repeats an entry, as does x8 after it. An entry marked slide is silent, and bends the note under it.
        notation: Option<Notation>,
        /// In place of notation.
        #[schemars(length(min = 1, max = MAX_NOTES))]
        notes: Option<Vec<NewNote>>,
        /// Removes the notes of these bars first, the producer's too: 3-4, from 1.
        replace_bars: Option<Bars>,
        /// Removes all of the roll's notes first, the producer's too. The checkpoint keeps them.
        #[serde(default)]
        clear_first: bool,
        /// Removes the notes that humroll wrote there first.
        #[serde(default)]
        replace_own: bool,
        /// Quarter notes in a bar of time_bars. Left out, the project's.
        #[schemars(range(min = 0.25, max = 64))]
        bar_quarters: Option<f64>,
    }
}

impl NewNote {
    fn in_bars_of(&self, bar: Beats) -> RollNote {
        let Self {
            midi, time_bars, duration_bars, velocity, slide, porta, color, muted, group, repeats, ..
        } = *self;
        let usual = Details::default();
        let details = Details {
            pan: self.pan.unwrap_or(usual.pan),
            cents: self.pitchofs * CENTS_PER_FINE_STEP,
            release: self.release.unwrap_or(usual.release),
            cutoff: self.fcut.unwrap_or(usual.cutoff),
            resonance: self.fres.unwrap_or(usual.resonance),
            group,
            repeats,
            muted,
        };
        RollNote {
            note: Note { slide, porta, color, ..note(midi, time_bars, duration_bars, velocity, bar) },
            details,
        }
    }
}

impl Notes {
    /// Finds the mistakes that can be answered without waiting for FL.
    fn check(&self) -> Result<()> {
        if self.replace_bars.is_some() && (self.clear_first || self.replace_own) {
            let message =
                "replace_bars removes the notes of some bars only. Leave out clear_first and replace_own.";
            return Err(Error::bad_argument("replace_bars", message));
        }
        match (&self.notation, &self.notes, self.bar_quarters) {
            (Some(notation), None, None) => notation.check(),
            (None, Some(_), _) => Ok(()),
            (Some(_), None, Some(_)) => Err(Error::bad_argument(
                "bar_quarters",
                "Notation is in the project's own bars. Leave out bar_quarters.",
            )),
            _ => Err(Error::bad_argument("notes", "Give either notation, such as \"1|1 C4 1/8\", or notes.")),
        }
    }

    fn placed(&self, meter: Meter) -> Result<Vec<RollNote>> {
        let bar = self.bar_quarters.map_or(meter.bar(), Beats);
        match &self.notation {
            Some(notation) => notation.notes(meter),
            None => Ok(self.notes.iter().flatten().map(|note| note.in_bars_of(bar)).collect()),
        }
    }

    fn policy(&self) -> ReplacePolicy {
        match (self.clear_first, self.replace_own) {
            (true, _) => ReplacePolicy::Everything,
            (false, true) => ReplacePolicy::AllOfHumroll,
            (false, false) => ReplacePolicy::Nothing,
        }
    }
}

fn add_notes(fl: &mut Transaction<'_>, given: Notes) -> Result<Written<Added>> {
    given.check()?;
    let Notes { channel, pattern, .. } = given;
    let glides = Cell::new(false);
    let placed = |meter| {
        let notes = given.placed(meter)?;
        glides.set(notes.iter().any(|it| it.note.slide || it.note.porta));
        Ok(notes)
    };
    let added: Written<Added> = match given.replace_bars {
        Some(bars) => in_roll(fl, channel, pattern, |roll| {
            let before = roll.read()?;
            let new = notes_in_ticks(&placed(before.receipt.meter())?, before.receipt.ppq)?;
            put(
                roll,
                &before,
                &new,
                &NoteRange { bars: Some(bars), pitches: None },
                ReplacePolicy::Everything,
            )
        })?,
        None => {
            if given.notation.is_some() {
                make_sure_of_meter(fl)?;
            }
            // Notation cannot be stretched to other bars, since its lengths are note values.
            let is_in_bars = given.notation.is_none() && given.bar_quarters.is_none();
            deliver(fl, Destination { channel, pattern, policy: given.policy() }, is_in_bars, placed)?
        }
    };
    // The notes are in FL by now, so a failure to tell is no failure of the call.
    if let Some(channel) = added.now.channel.filter(|_| glides.get())
        && fl.is_vst(channel).unwrap_or(false)
    {
        fl.warn("This channel holds a VST, which ignores slide and porta. For its glide mode, overlap plain notes.");
    }
    Ok(added)
}

/// A roll that cannot be read first gets its notes by the time signature that the link can tell.
fn make_sure_of_meter(fl: &mut Transaction<'_>) -> Result<()> {
    if is_linked(fl) {
        return fl.certain_timebase().map(drop);
    }
    fl.warn("Without the link to FL Studio, the notation's bars are taken to be in 4/4.");
    Ok(())
}
