//! A chart's chords as notes: in which voicing, and in which rhythm.

use super::{ChordChart, PlacedChord, figure::Figure, voicing::smooth_voicings};
use crate::{
    Note, NoteNumber,
    generate::{GenerateError, checks, named_choices, shifted},
};

const CHORD_VELOCITY: f32 = 0.75;
const RESTRUCK_VELOCITY: f32 = 0.66;
const OCTAVE: i64 = 12;
/// Of a chord, and so also of one beat of the busiest rhythm.
const MOST_NOTES: f64 = 5.0;

named_choices! {
    /// How a chord's notes are laid out.
    Voicing, "a voicing" {
        /// Close, in the inversions that move least.
        Smooth = "smooth",
        /// The same, spread over two octaves.
        Open = "open",
        /// Stacked on the root.
        Root = "root",
    }
}

named_choices! {
    /// When a chord's notes are struck.
    ChordRhythm, "a rhythm for chords" {
        /// Once.
        Held = "held",
        /// On every beat.
        Pulse = "pulse",
        /// Between the beats.
        Offbeat = "offbeat",
        /// Three, three and two eighths.
        Syncopated = "syncopated",
        /// One at a time, up and down in eighths.
        Arpeggio = "arpeggio",
    }
}

impl ChordRhythm {
    fn figure(self) -> Option<Figure> {
        match self {
            Self::Held => None,
            Self::Pulse => Some(Figure::new("x--.x--.x--.x--.", "x----.x----.")),
            Self::Offbeat => Some(Figure::new("..x...x...x...x.", "..x.x...x.x.")),
            Self::Syncopated => Some(Figure::new("x----.x----.x---", "x--.x--.x---")),
            Self::Arpeggio => Some(Figure::new("x-x-x-x-x-x-x-x-", "x-x-x-x-x-x-")),
        }
    }
}

/// How the chords of a chart are played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChordPart {
    /// The layout of each.
    pub voicing: Voicing,
    /// When each is struck.
    pub rhythm: ChordRhythm,
    /// No note is lower. Without it, they lie between a bass and a melody.
    pub lowest: Option<NoteNumber>,
}

impl Default for ChordPart {
    fn default() -> Self {
        Self { voicing: Voicing::Smooth, rhythm: ChordRhythm::Held, lowest: None }
    }
}

impl ChordPart {
    /// Its notes, in order of their starts.
    pub fn notes(&self, chart: &ChordChart) -> Result<Vec<Note>, GenerateError> {
        let tones: usize = chart.chords().iter().map(|it| it.chord.intervals().len()).sum();
        let restruck = self.rhythm.figure().map_or(0.0, |_| chart.end().0 * MOST_NOTES);
        checks::note_count(restruck.max(tones as f64))?;
        let mut notes = Vec::new();
        for (placed, voicing) in chart.chords().iter().zip(self.voicings(chart.chords())?) {
            let struck = self.rhythm.figure().map(|it| it.strokes(placed, chart.meter())).unwrap_or_default();
            let mut spans = Vec::from_iter(struck.iter().map(|it| (it.start, it.length)));
            if spans.is_empty() {
                spans.push((placed.start, placed.length));
            }
            for (index, (start, length)) in spans.into_iter().enumerate() {
                let velocity = if index == 0 { CHORD_VELOCITY } else { RESTRUCK_VELOCITY };
                let pitches = self.struck(&voicing, index);
                notes.extend(pitches.into_iter().map(|midi| Note::new(start, length, midi, velocity)));
            }
        }
        Ok(notes)
    }

    fn voicings(&self, chords: &[PlacedChord]) -> Result<Vec<Vec<NoteNumber>>, GenerateError> {
        const USUAL_LOWEST: i64 = 50;
        const USUAL_LOWEST_OPEN: i64 = 47;
        let usual = if self.voicing == Voicing::Open { USUAL_LOWEST_OPEN } else { USUAL_LOWEST };
        let lowest = self.lowest.unwrap_or(NoteNumber::saturating(usual));
        let floor = i64::from(lowest.get());
        let stacked = |placed: &PlacedChord| {
            let above = |class: u8, note: i64| note + (i64::from(class) - note).rem_euclid(OCTAVE);
            let bass = above(placed.chord.bass(), floor);
            let root = above(placed.chord.root(), bass);
            let tones = placed.chord.intervals().iter().map(|&interval| root + i64::from(interval));
            Vec::from_iter([bass].into_iter().chain(tones.filter(|tone| (tone - bass) % OCTAVE != 0)))
        };
        let voicings = match self.voicing {
            Voicing::Root => chords.iter().map(stacked).collect(),
            Voicing::Smooth | Voicing::Open => smooth_voicings(chords, floor, self.voicing == Voicing::Open),
        };
        let in_midi = |voicing: Vec<i64>| voicing.iter().map(|note| shifted(lowest, note - floor)).collect();
        voicings.into_iter().map(in_midi).collect()
    }

    /// The notes of `voicing` that its stroke number `index` plays.
    fn struck(&self, voicing: &[NoteNumber], index: usize) -> Vec<NoteNumber> {
        /// Up four notes and back, in a bar of eighths.
        const ORDER: [usize; 8] = [0, 1, 2, 3, 2, 1, 2, 1];
        if self.rhythm != ChordRhythm::Arpeggio {
            return voicing.to_vec();
        }
        let place = if voicing.len() > 4 { [0, 1, 2, 3, 4, 3, 2, 1] } else { ORDER }[index % ORDER.len()];
        // A triad's fourth note is the first octave above it of one of its own.
        let doubled =
            || voicing.iter().map(|note| note.transposed(12)).find(|note| Some(note) > voicing.last());
        vec![voicing.get(place).copied().or_else(doubled).unwrap_or(voicing[0])]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Beats, Meter, Scale,
        arrange::{
            Chord,
            testing::{chart, pitches},
        },
        generate::Progression,
    };

    fn part(voicing: Voicing, rhythm: ChordRhythm) -> ChordPart {
        ChordPart { voicing, rhythm, lowest: None }
    }

    #[test]
    fn root_position_stacks_each_chord_in_the_octave_above_the_lowest_note() {
        let part =
            ChordPart { lowest: Some(NoteNumber::saturating(60)), ..part(Voicing::Root, ChordRhythm::Held) };
        let notes = part.notes(&chart("ii7-V7-Imaj7-vii°-Vsus4")).unwrap();
        assert_eq!(pitches(&notes), [62, 65, 69, 72, 67, 71, 74, 77, 60, 64, 67, 71, 71, 74, 77, 67, 72, 74]);
        assert_eq!(pitches(&part.notes(&chart("C/E")).unwrap()), [64, 72, 79]);
    }

    #[test]
    fn smooth_and_open_voicings_have_every_tone_and_move_by_small_steps_in_any_register() {
        let known =
            Progression::WELL_KNOWN.iter().flat_map(|text| [chart(text), chart(text).with_sevenths()]);
        for (chart, lowest) in known.zip((40..70).cycle()) {
            for voicing in [Voicing::Smooth, Voicing::Open] {
                let lowest = NoteNumber::saturating(lowest);
                let part = ChordPart { lowest: Some(lowest), ..part(voicing, ChordRhythm::Held) };
                let voicings = part.voicings(chart.chords()).unwrap();
                for (notes, placed) in voicings.iter().zip(chart.chords()) {
                    assert_eq!(Chord::of_notes(notes).map(Chord::in_root_position), Some(placed.chord));
                    let width = notes[notes.len() - 1].get() - notes[0].get();
                    assert!(notes[0] >= lowest && (width > 12) == (voicing == Voicing::Open), "{chart}");
                }
                let steps = voicings.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
                let steps =
                    Vec::from_iter(steps.map(|(from, to)| usize::from(from.get().abs_diff(to.get()))));
                assert!(steps.iter().sum::<usize>() <= 3 * steps.len(), "{chart} {voicing:?}: {steps:?}");
            }
        }
    }

    #[test]
    fn every_rhythm_plays_each_chord_within_its_time_in_any_meter() {
        for meter in ["4/4", "3/4", "6/8", "7/8", "1/16"].map(|it| it.parse::<Meter>().unwrap()) {
            let chart = ChordChart::parse("Am7 | F G/B | Cmaj9", None, meter).unwrap();
            for (&rhythm, &voicing) in
                ChordRhythm::ALL.iter().flat_map(|a| Voicing::ALL.iter().map(move |b| (a, b)))
            {
                let notes = part(voicing, rhythm).notes(&chart).unwrap();
                for placed in chart.chords() {
                    let own = Vec::from_iter(notes.iter().filter(|note| placed.covers(note.start)));
                    let fits = |note: &&Note| placed.chord.contains(note.midi) && note.end() <= placed.end();
                    assert!(!own.is_empty() && own.iter().all(fits), "{meter} {rhythm:?}");
                }
            }
        }
    }

    #[test]
    fn the_chords_of_any_struck_rhythm_are_read_back() {
        let split = chart("Am7 | F G | C | E7");
        for rhythm in [ChordRhythm::Held, ChordRhythm::Pulse] {
            let notes = part(Voicing::Smooth, rhythm).notes(&split).unwrap();
            assert_eq!(ChordChart::played(&notes, None, Meter::default()).as_ref(), Some(&split));
        }
        let chart = chart("Am F C G");
        for rhythm in [ChordRhythm::Offbeat, ChordRhythm::Syncopated] {
            let notes = part(Voicing::Open, rhythm).notes(&chart).unwrap();
            assert_eq!(ChordChart::played(&notes, None, Meter::default()).as_ref(), Some(&chart));
        }
        let arpeggio = part(Voicing::Smooth, ChordRhythm::Arpeggio).notes(&chart).unwrap();
        assert_eq!(ChordChart::fitted(&[arpeggio], chart.key(), Meter::default()).unwrap()[0], chart);
    }

    #[test]
    fn too_many_notes_and_too_high_ones_are_refused() {
        let held = part(Voicing::Root, ChordRhythm::Held);
        let long = Progression::parse(&"I ".repeat(40_000), Scale::MAJOR).unwrap();
        let long = ChordChart::of_progression(&long, "C".parse().unwrap(), Meter::default(), Beats(1.0));
        assert_eq!(held.notes(&long.unwrap()).unwrap_err().cause, "that would make 120000 notes");
        assert!(ChordPart { lowest: Some(NoteNumber::MAX), ..held }.notes(&chart("C")).is_err());
    }
}
