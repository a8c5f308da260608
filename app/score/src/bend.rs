//! How a note's pitch moves about its key.

use midly::{MidiMessage, PitchBend};

use crate::Ticks;

/// Semitones at the wheel's full throw: General MIDI's default, and FL Studio's.
const RANGE: u8 = 2;

/// Nobody hears a bend of fewer semitones than this, and no transcriber measures one.
const LEAST: f32 = 0.08;

/// Semitones above a note's key, at even steps through its length. Empty for a note that is not bent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bend(Vec<f32>);

impl FromIterator<f32> for Bend {
    fn from_iter<I: IntoIterator<Item = f32>>(semitones: I) -> Self {
        let steps: Vec<f32> =
            semitones.into_iter().map(|it| it.clamp(-f32::from(RANGE), RANGE.into())).collect();
        Self(if steps.iter().all(|it| it.abs() < LEAST) { Vec::new() } else { steps })
    }
}

impl Bend {
    /// The median, in cents: the note's one fine pitch, where it cannot move.
    pub fn cents(&self) -> i16 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f32::total_cmp);
        sorted.get(sorted.len() / 2).map_or(0, |semitones| (100.0 * semitones).round() as i16)
    }

    /// Moves of the wheel from `start` until `end`.
    pub(crate) fn moves(&self, start: Ticks, end: Ticks) -> Vec<(Ticks, MidiMessage)> {
        let at = |step: usize| start + Ticks((end - start).0 * step as i64 / self.0.len() as i64);
        let mut moves: Vec<_> = self.0.iter().enumerate().map(|(step, &it)| (at(step), wheel(it))).collect();
        moves.dedup_by_key(|&mut (_, message)| message);
        moves
    }
}

pub(crate) fn wheel(semitones: f32) -> MidiMessage {
    MidiMessage::PitchBend { bend: PitchBend::from_f32(semitones / f32::from(RANGE)) }
}

/// Tells a channel its range, by registered parameter 0.
pub(crate) fn range_messages() -> [MidiMessage; 4] {
    let control = |(number, value): (u8, u8)| MidiMessage::Controller {
        controller: number.into(),
        value: value.into(),
    };
    [(101, 0), (100, 0), (6, RANGE), (38, 0)].map(control)
}
