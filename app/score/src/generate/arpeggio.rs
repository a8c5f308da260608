//! A chord's notes, one at a time.

use super::{GenerateError, checks, names::named_choices};
use crate::{Beats, Note, NoteNumber, Random};

named_choices! {
    /// The order of an arpeggio's notes.
    Direction, "a direction" {
        /// Lowest first.
        Up = "up",
        /// Highest first.
        Down = "down",
        /// Up and back, without playing either end twice.
        UpDown = "updown",
        /// Each note once, in a new order every time round.
        Random = "random",
    }
}

/// An arpeggio, short of how long it goes on.
#[derive(Clone, Debug, PartialEq)]
pub struct Arpeggio {
    /// The chord, in any order.
    pub notes: Vec<NoteNumber>,
    /// The order in which they are played.
    pub direction: Direction,
    /// Where the first starts.
    pub start: Beats,
    /// From one start to the next.
    pub step: Beats,
    /// How long each lasts.
    pub note_length: Beats,
    /// 0 to 1.
    pub velocity: f32,
    /// Decides a random order.
    pub seed: u64,
}

impl Arpeggio {
    /// Goes through the chord this many times.
    pub fn repeated(&self, repeats: i64) -> Result<Vec<Note>, GenerateError> {
        self.check()?;
        self.play(self.cycle().len() as f64 * checks::repeats(repeats)? as f64)
    }

    /// Goes on for `length`, where the last notes are cut off.
    pub fn filling(&self, length: Beats) -> Result<Vec<Note>, GenerateError> {
        self.check()?;
        let mut notes = self.play(checks::steps_in(checks::length("the length", length)?, self.step))?;
        for (index, note) in notes.iter_mut().enumerate() {
            note.length = note.length.min(length - self.step * index as f64);
        }
        Ok(notes)
    }

    fn check(&self) -> Result<(), GenerateError> {
        if self.notes.is_empty() {
            return Err(GenerateError::new("the arpeggio has no notes".into(), ["at least one note"]));
        }
        checks::within("the start in beats", self.start.0, 0.0..=Beats::FURTHEST.0)?;
        checks::length("the step", self.step)?;
        checks::length("a note's length", self.note_length)?;
        checks::within("the velocity", self.velocity, 0.0..=1.0).map(drop)
    }

    fn cycle(&self) -> Vec<NoteNumber> {
        let mut cycle = self.notes.clone();
        cycle.sort();
        match self.direction {
            Direction::Up | Direction::Random => {}
            Direction::Down => cycle.reverse(),
            Direction::UpDown => {
                let way_back: Vec<_> = cycle.iter().skip(1).rev().skip(1).copied().collect();
                cycle.extend(way_back);
            }
        }
        cycle
    }

    fn play(&self, count: f64) -> Result<Vec<Note>, GenerateError> {
        checks::room_for(count, self.start + self.step * (count - 1.0) + self.note_length)?;
        let mut cycle = self.cycle();
        let mut random = Random::new(self.seed);
        let note = |index: usize| {
            let in_cycle = index % cycle.len();
            if in_cycle == 0 && self.direction == Direction::Random {
                random.shuffle(&mut cycle);
            }
            let start = self.start + self.step * index as f64;
            Note::new(start, self.note_length, cycle[in_cycle], self.velocity)
        };
        Ok((0..count as usize).map(note).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::testing::{midi, pitches, spans};

    fn arpeggio(direction: Direction) -> Arpeggio {
        let notes = [64, 60, 67].map(midi).into();
        let start = Beats(4.0);
        let step = Beats(0.5);
        Arpeggio { notes, direction, start, step, note_length: Beats(1.0), velocity: 0.8, seed: 7 }
    }

    #[test]
    fn each_direction_has_its_order() {
        let twice = |direction| pitches(&arpeggio(direction).repeated(2).unwrap());
        assert_eq!(twice(Direction::Up), [60, 64, 67, 60, 64, 67]);
        assert_eq!(twice(Direction::Down), [67, 64, 60, 67, 64, 60]);
        assert_eq!(twice(Direction::UpDown), [60, 64, 67, 64, 60, 64, 67, 64]);
        assert_eq!(twice(Direction::Random), [67, 60, 64, 67, 60, 64]);
        let lone = Arpeggio { notes: vec![midi(60)], ..arpeggio(Direction::UpDown) };
        assert_eq!(pitches(&lone.repeated(2).unwrap()), [60, 60]);
    }

    #[test]
    fn filling_ends_on_time() {
        let notes = arpeggio(Direction::Up).filling(Beats(1.25)).unwrap();
        assert_eq!(spans(&notes), [(4.0, 1.0), (4.5, 0.75), (5.0, 0.25)]);
    }

    #[test]
    fn what_cannot_be_played_is_refused() {
        let good = || arpeggio(Direction::Up);
        for (wrong, cause) in [
            (Arpeggio { notes: Vec::new(), ..good() }, "no notes"),
            (Arpeggio { start: Beats(-1.0), ..good() }, "the start"),
            (Arpeggio { velocity: f32::NAN, ..good() }, "the velocity"),
            (Arpeggio { step: Beats(1e-12), ..good() }, "that would make"),
        ] {
            assert!(wrong.filling(Beats(4.0)).unwrap_err().cause.contains(cause), "{cause}");
        }
        assert!(good().repeated(0).is_err() && good().repeated(40_000).is_err());
    }
}
