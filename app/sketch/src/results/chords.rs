//! The notes that Basic Pitch heard, each with its bend, so that neither needs the network again.

use std::collections::BTreeMap;

use humroll_dsp::{Pitch, Seconds, SungNote};
use humroll_models::{Activations, Decoding};
use humroll_score::NoteNumber;
use serde::{Deserialize, Serialize};

use super::check_heard;
use crate::bytes::Bytes;

const BEND_PERIOD: Seconds = Seconds(0.02);
const CENTS_PER_SEMITONE: f32 = 100.0;
/// In a bend, where the network hears no pitch.
const UNPITCHED: i8 = i8::MIN;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub(crate) struct Chords {
    /// Before any trim.
    pub(crate) notes: Vec<SungNote>,
    /// For each note, a signed byte every `BEND_PERIOD` from its onset: the cents above its key.
    bends: Vec<Bytes>,
    /// Each note's index in those, by its key and its onset.
    #[serde(skip)]
    indices: BTreeMap<(NoteNumber, u64), usize>,
}

#[derive(Deserialize)]
struct Unchecked {
    notes: Vec<SungNote>,
    bends: Vec<Bytes>,
}

impl TryFrom<Unchecked> for Chords {
    type Error = &'static str;

    fn try_from(Unchecked { notes, bends }: Unchecked) -> Result<Self, Self::Error> {
        check_heard(&notes).map(|()| Self::new(notes, bends))
    }
}

fn key_and_time(pitch: Pitch, time: Seconds) -> (NoteNumber, u64) {
    let microseconds = (time.0 * 1e6).round() as u64;
    (NoteNumber::nearest(pitch), microseconds)
}

impl Chords {
    fn new(notes: Vec<SungNote>, bends: Vec<Bytes>) -> Self {
        let indices = notes.iter().map(|note| key_and_time(note.pitch, note.onset)).zip(0..).collect();
        Self { notes, bends, indices }
    }

    pub(crate) fn decoded(activations: &Activations, decoding: &Decoding) -> Self {
        let bend = |note: &SungNote| {
            let steps = ((note.offset - note.onset).0 / BEND_PERIOD.0).ceil() as u32;
            let cents = |step: u32| {
                let measured = activations.pitch_near(note.pitch, note.onset + BEND_PERIOD * f64::from(step));
                measured.map_or(UNPITCHED, |pitch| {
                    ((pitch.0 - note.pitch.0.round()) * CENTS_PER_SEMITONE).round() as i8
                })
            };
            Bytes((0..steps).map(cents).map(i8::cast_unsigned).collect())
        };
        let notes = activations.notes(decoding);
        let bends = notes.iter().map(bend).collect();
        Self::new(notes, bends)
    }

    /// The measured pitch at `time` of the note near `pitch`, where there is one.
    pub(crate) fn pitch_near(&self, pitch: Pitch, time: Seconds) -> Option<Pitch> {
        let wanted = key_and_time(pitch, time);
        let (_, &index) = self.indices.range((wanted.0, 0)..=wanted).next_back()?;
        let step = ((time - self.notes[index].onset).0 / BEND_PERIOD.0).round() as usize;
        let cents = self.bends.get(index)?.0.get(step)?.cast_signed();
        (cents != UNPITCHED).then(|| Pitch(Pitch::from(wanted.0).0 + f32::from(cents) / CENTS_PER_SEMITONE))
    }
}
