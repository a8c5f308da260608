//! When a bass plays under one chord, and which of its tones.

use crate::{
    Beats, Meter, Random,
    arrange::{
        PlacedChord,
        figure::{Figure, Stroke},
    },
    generate::{checks, named_choices},
};

// The letters of strokes.
const ROOT: u8 = b'R';
pub(super) const OCTAVE: u8 = b'O';
pub(super) const FIFTH: u8 = b'5';
/// The chord's two other tones, in the order in which a walk reaches them.
pub(super) const NEAR_TONE: u8 = b'n';
pub(super) const FAR_TONE: u8 = b'f';
/// A step from the next chord's root.
pub(super) const APPROACH: u8 = b'A';

const GROOVES: [Figure; 8] = [
    Figure::new("R--R--R-..R-5-A-", "R---R-5---A-"),
    Figure::new("R-----R-R---..A-", "R-----R-..A-"),
    Figure::new("R--R..O-..R---A-", "R-..R-O---A-"),
    Figure::new("R-----R---R-5-A-", "R---5-R---A-"),
    Figure::new("R-.R..R-..O-R-A-", "R-.RR-O-R-A-"),
    Figure::new("R---..R-5-----A-", "R-----5---A-"),
    Figure::new("R--R--O---R---A-", "R---O-R---A-"),
    Figure::new("R-R-..R-..R-O-A-", "R-R-..R-O-A-"),
];
const OFFBEATS: Figure = Figure::new("..R-..R-..R-..R-", "....R-....R-");
/// The last of every four bars has a figure of its own.
const BARS_IN_A_PHRASE: usize = 4;
/// A kick this near to a change of chord is on it, as a played one may be.
const SLIGHTLY_EARLY: Beats = Beats(0.1);
/// Of kicks that are closer than this, as in a roll, the bass plays the first.
const CLOSEST_KICKS: Beats = Beats(0.15);
/// A note that is not the root lasts no longer, or it would be heard as another chord.
const LONGEST_ORNAMENT: Beats = Beats(1.0);

named_choices! {
    /// How a bass plays each chord.
    BassStyle, "a bass style" {
        /// The root, held.
        Root = "root",
        /// The root for half the chord, then its octave.
        Octaves = "octaves",
        /// Quarter notes through the chord, the last a step from the next root.
        Walking = "walking",
        /// The root in eighth notes.
        Eighths = "eighths",
        /// A syncopated figure on the root, with its fifth or octave, and a step into the next chord.
        Groove = "groove",
        /// The root between the beats.
        Offbeat = "offbeat",
    }
}

impl BassStyle {
    /// From one note to the next. For a figure, at least that on average.
    fn step(self, chord_length: Beats) -> Beats {
        match self {
            Self::Root => chord_length,
            Self::Octaves => chord_length / 2.0,
            Self::Walking | Self::Offbeat => Beats(1.0),
            Self::Eighths | Self::Groove => Beats(0.5),
        }
    }

    pub(super) fn most_notes_in(self, chord_length: Beats) -> f64 {
        checks::steps_in(chord_length, self.step(chord_length))
    }

    /// Its own rhythm under `placed`.
    pub(super) fn strokes(self, placed: &PlacedChord, meter: Meter, seed: u64) -> Vec<Stroke> {
        let strokes = match self {
            Self::Groove => groove(placed, meter, seed),
            Self::Offbeat => OFFBEATS.strokes(placed, meter),
            _ => {
                let step = self.step(placed.length);
                let starts = (0..self.most_notes_in(placed.length) as usize).map(|index| step * index as f64);
                let stroke = |at: Beats| root(placed.start + at, step.min(placed.length - at));
                self.lettered(starts.map(stroke).collect(), seed)
            }
        };
        if strokes.is_empty() { vec![root(placed.start, placed.length)] } else { strokes }
    }

    /// A note on each of `kicks` under `placed`, held to the next. A chord that has no kick gets its root.
    pub(super) fn strokes_on(self, kicks: &[Beats], placed: &PlacedChord, seed: u64) -> Vec<Stroke> {
        let before = |position: Beats| kicks.partition_point(|&kick| kick + SLIGHTLY_EARLY < position);
        let mut starts = kicks[before(placed.start)..before(placed.end())].to_vec();
        starts.dedup_by(|next, kept| *next - *kept < CLOSEST_KICKS);
        if starts.is_empty() {
            starts.push(placed.start);
        }
        let end = kicks.get(before(placed.end())).map_or(placed.end(), |next| next.min(placed.end()));
        let ends = starts.iter().skip(1).chain([&end]);
        self.lettered(starts.iter().zip(ends).map(|(&start, &end)| root(start, end - start)).collect(), seed)
    }

    /// One chord's `strokes`, with the tones that this style plays on them.
    fn lettered(self, mut strokes: Vec<Stroke>, seed: u64) -> Vec<Stroke> {
        let last = strokes.len() - 1;
        let ornament = *Random::new(seed).pick(&[OCTAVE, FIFTH, APPROACH]);
        for (index, stroke) in strokes.iter_mut().enumerate().skip(1) {
            stroke.letter = match self {
                Self::Octaves => [ROOT, OCTAVE][index % 2],
                Self::Walking if index == last => APPROACH,
                Self::Walking => [ROOT, NEAR_TONE, FAR_TONE, NEAR_TONE][index % 4],
                Self::Groove if index == last && stroke.length <= LONGEST_ORNAMENT => ornament,
                _ => ROOT,
            };
        }
        strokes
    }
}

fn root(start: Beats, length: Beats) -> Stroke {
    Stroke { start, length, letter: ROOT }
}

fn groove(placed: &PlacedChord, meter: Meter, seed: u64) -> Vec<Stroke> {
    let mut figures = GROOVES;
    Random::new(seed).shuffle(&mut figures);
    let is_turnaround = |stroke: &Stroke| {
        (stroke.start.0 / meter.bar().0) as usize % BARS_IN_A_PHRASE == BARS_IN_A_PHRASE - 1
    };
    let usual = figures[0].strokes(placed, meter).into_iter().filter(|it| !is_turnaround(it));
    let mut strokes =
        Vec::from_iter(usual.chain(figures[1].strokes(placed, meter).into_iter().filter(is_turnaround)));
    strokes.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));

    // Wherever in the bar the chord changes, its root is heard there.
    let first = strokes.first().map_or(placed.end(), |it| it.start);
    if first - placed.start > SLIGHTLY_EARLY {
        strokes.insert(0, root(placed.start, first - placed.start));
    }
    let last = strokes.len().saturating_sub(1);
    for (index, stroke) in strokes.iter_mut().enumerate() {
        stroke.letter = match stroke.letter {
            _ if index == 0 => ROOT,
            APPROACH if index < last => FIFTH,
            letter => letter,
        };
    }
    strokes
}
