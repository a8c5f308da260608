//! A note as a script holds it.

use humroll_score::{Beats, Note, NoteNumber};
use rhai::{Dynamic, Engine};

use crate::RhaiResult;

/// A `Note` that has not been checked: its fields may hold anything until it is emitted.
#[derive(Clone, Copy)]
pub(crate) struct ScriptNote {
    pub(crate) start: f64,
    pub(crate) length: f64,
    pub(crate) midi: i64,
    pub(crate) velocity: f64,
    /// The input port and the index there of the note of which this is a copy.
    pub(crate) parent: Option<(usize, usize)>,
}

impl ScriptNote {
    pub(crate) fn copy_of(note: &Note, parent: (usize, usize)) -> Self {
        let Note { start, length, midi, velocity, .. } = *note;
        let midi = midi.get().into();
        let velocity = velocity.into();
        Self { start: start.0, length: length.0, midi, velocity, parent: Some(parent) }
    }

    /// A pitch beyond MIDI's range gives no note, so that transposing a lane never breaks a kernel.
    pub(crate) fn playable(self) -> RhaiResult<Option<Note>> {
        let midi = NoteNumber::saturating(self.midi);
        let note = Note::new(Beats(self.start), Beats(self.length), midi, self.velocity as f32);
        note.check().map_err(|fault| format!("{} {fault}", self.describe()))?;
        Ok((i64::from(midi.get()) == self.midi).then_some(note))
    }

    fn describe(self) -> String {
        format!("note({}, {}, {}, {})", self.start, self.length, self.midi, self.velocity as f32)
    }
}

/// Scripts mix whole numbers and fractions freely.
pub(crate) fn number(value: &Dynamic) -> RhaiResult<f64> {
    let whole = || value.as_int().map(|whole| whole as f64);
    value.as_float().or_else(|_| whole()).map_err(|given| format!("a number is needed, not {given}").into())
}

pub(crate) fn whole(value: &Dynamic) -> RhaiResult<i64> {
    match number(value)? {
        number if number.is_finite() => Ok(number.round() as i64),
        number => Err(format!("{number} is no MIDI number").into()),
    }
}

pub(crate) fn register(engine: &mut Engine) {
    type It = ScriptNote;
    engine
        .register_type_with_name::<It>("note")
        .register_fn("to_string", |note: &mut It| note.describe())
        .register_fn("to_debug", |note: &mut It| note.describe())
        .register_get("start", |note: &mut It| note.start)
        .register_get("length", |note: &mut It| note.length)
        .register_get("end", |note: &mut It| note.start + note.length)
        .register_get("midi", |note: &mut It| note.midi)
        .register_get("velocity", |note: &mut It| note.velocity)
        .register_set("start", |note: &mut It, new: Dynamic| number(&new).map(|new| note.start = new))
        .register_set("length", |note: &mut It, new: Dynamic| number(&new).map(|new| note.length = new))
        .register_set("end", |note: &mut It, new: Dynamic| {
            number(&new).map(|new| note.length = new - note.start)
        })
        .register_set("midi", |note: &mut It, new: Dynamic| whole(&new).map(|new| note.midi = new))
        .register_set("velocity", |note: &mut It, new: Dynamic| number(&new).map(|new| note.velocity = new));
}
