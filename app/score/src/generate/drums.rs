//! Drum grooves of one bar.

use std::collections::BTreeMap;

use super::{GenerateError, checks, names::named_choices};
use crate::{Beats, Note, NoteNumber};

named_choices! {
    /// A drum of the kit.
    DrumVoice, "a drum voice" {
        /// The bass drum.
        Kick = "kick",
        /// The snare.
        Snare = "snare",
        /// The closed hi-hat.
        ClosedHat = "clhat",
        /// The open hi-hat.
        OpenHat = "ophat",
        /// A hand clap.
        Clap = "clap",
        /// A low tom.
        Tom = "tom",
        /// The ride cymbal.
        Ride = "ride",
    }
}

impl DrumVoice {
    /// Its note in General MIDI's kit.
    pub fn general_midi(self) -> NoteNumber {
        NoteNumber::saturating(match self {
            Self::Kick => 36,
            Self::Snare => 38,
            Self::Clap => 39,
            Self::ClosedHat => 42,
            Self::Tom => 45,
            Self::OpenHat => 46,
            Self::Ride => 51,
        })
    }
}

named_choices! {
    /// A groove of popular music.
    DrumStyle, "a drum style" {
        /// A kick on every beat, and a backbeat.
        FourOnFloor = "four_on_floor",
        /// Hip-hop, with a late second kick.
        BoomBap = "boom_bap",
        /// Half time, under busy hats.
        Trap = "trap",
        /// The two-step.
        DrumAndBass = "drum_and_bass",
        /// The dembow.
        Reggaeton = "reggaeton",
        /// Claps, and open hats off the beat.
        House = "house",
        /// A funk break on the ride.
        AmenBreak = "amen_break",
        /// Straight eighths, with a tom into the next bar.
        Rock = "rock",
    }
}

named_choices! {
    /// A groove of drum and bass.
    DnbStyle, "a drum and bass style" {
        /// A chopped break on the ride, with ghost snares.
        Amen = "amen",
        /// A light break under shuffling hats.
        Think = "think",
        /// A clean two-step, with a clap on the snare.
        Modern = "modern",
        /// One snare a bar.
        Halftime = "halftime",
    }
}

/// A row of steps for each drum: `X` is an accent, `x` a hit, `o` a soft one, `-` a ghost and `.` a rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Groove(pub(super) &'static [(DrumVoice, &'static [u8; Groove::STEPS])]);

impl Groove {
    /// The steps in its one bar.
    pub const STEPS: usize = 16;

    /// For each drum that plays, a velocity for every step: 0 is a rest, and 1 the hardest.
    pub fn steps(self, repeats: i64) -> Result<BTreeMap<DrumVoice, Vec<f32>>, GenerateError> {
        let repeats = checks::repeats(repeats)?;
        let hits = self.0.iter().flat_map(|(_, row)| *row).filter(|&&mark| velocity(mark) > 0.0).count();
        checks::note_count(hits as f64 * repeats as f64)?;
        Ok(self.0.iter().map(|&(voice, row)| (voice, row.map(velocity).repeat(repeats))).collect())
    }

    /// The hits from beat 0, each a `step` long. A drum that `kit` leaves out has its General MIDI note.
    pub fn notes(
        self,
        step: Beats,
        repeats: i64,
        kit: &BTreeMap<DrumVoice, NoteNumber>,
    ) -> Result<Vec<Note>, GenerateError> {
        let step = checks::length("the step", step)?;
        let rows = self.steps(repeats)?;
        checks::length("the whole length", step * Self::STEPS as f64 * repeats as f64)?;
        let mut notes = Vec::new();
        for (voice, row) in rows {
            let midi = kit.get(&voice).copied().unwrap_or(voice.general_midi());
            let hits = row.into_iter().enumerate().filter(|&(_, velocity)| velocity > 0.0);
            notes.extend(hits.map(|(at, velocity)| Note::new(step * at as f64, step, midi, velocity)));
        }
        notes.sort_by(|one, other| one.start.0.total_cmp(&other.start.0));
        Ok(notes)
    }
}

fn velocity(mark: u8) -> f32 {
    match mark {
        b'X' => 0.95,
        b'x' => 0.8,
        b'o' => 0.6,
        b'-' => 0.38,
        _ => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::testing::{midi, pitches, spans};

    #[test]
    fn steps_repeat_bar_by_bar() {
        let steps = Groove::from(DrumStyle::DrumAndBass).steps(2).unwrap();
        let hits = |voice| (0..32).filter(|&step| steps[&voice][step] > 0.0).collect::<Vec<_>>();
        assert_eq!(
            (hits(DrumVoice::Kick), hits(DrumVoice::Snare)),
            (vec![0, 10, 16, 26], vec![4, 12, 20, 28])
        );
    }

    #[test]
    fn a_kit_overrides_general_midi() {
        let groove = Groove::from(DrumStyle::FourOnFloor);
        let kit = [(DrumVoice::Kick, midi(60))].into();
        let notes = groove.notes(Beats(0.25), 1, &kit).unwrap();
        assert_eq!(pitches(&notes[..6]), [60, 42, 42, 60, 38, 42]);
        assert_eq!(spans(&notes[2..4]), [(0.5, 0.25), (1.0, 0.25)]);
        assert!([0, -1, 10_000].iter().all(|&repeats| groove.notes(Beats(0.25), repeats, &kit).is_err()));
    }

    #[test]
    fn every_groove_is_its_own_and_is_written_in_known_marks() {
        let styles = DrumStyle::ALL.iter().map(|&style| Groove::from(style));
        let grooves: Vec<_> = styles.chain(DnbStyle::ALL.iter().map(|&style| style.into())).collect();
        for (index, groove) in grooves.iter().enumerate() {
            assert!(!grooves[..index].contains(groove));
            assert!(groove.0.iter().flat_map(|(_, row)| *row).all(|mark| b"Xxo-.".contains(mark)));
            assert_eq!(groove.steps(1).unwrap().len(), groove.0.len());
        }
    }
}
