//! Chords as a lead sheet writes them, such as `Am7/C`.

use std::{fmt, str::FromStr, sync::LazyLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pitch_classes::PitchClassSet;
use crate::{
    Beats, Key, NoteNumber, ParseError, Scale,
    generate::{Progression, degrees, intervals, note_named},
    note::split_accidentals,
    text::stored_as_text,
};

/// What follows the root in a name, the commonest first. Each is read as the generators read it after a numeral.
const SUFFIXES: [&str; 21] = [
    "", "m", "7", "m7", "maj7", "sus4", "sus2", "dim", "aug", "m7b5", "dim7", "7sus4", "add9", "madd9", "9",
    "m9", "maj9", "mmaj7", "mmaj9", "6", "m6",
];
const FIFTH: u8 = 7;
const LOOP_LENGTH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Quality {
    suffix: &'static str,
    intervals: &'static [u8],
}

static QUALITIES: LazyLock<[Quality; SUFFIXES.len()]> = LazyLock::new(|| {
    SUFFIXES.map(|suffix| {
        let read = intervals(suffix, false).or_else(|| intervals(suffix.strip_prefix('m')?, true));
        Quality { suffix, intervals: read.expect("the generators know each suffix") }
    })
});

/// A root, a quality, and the tone that is in the bass. It has no octave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chord {
    root: u8,
    quality: Quality,
    bass: u8,
}

impl Chord {
    fn new(root: u8, intervals: &[u8]) -> Option<Self> {
        let quality = *QUALITIES.iter().find(|quality| quality.intervals == intervals)?;
        Some(Self { root: root % 12, quality, bass: root % 12 })
    }

    /// The chord that `notes` make, if it has a name. One with a seventh may lack its fifth.
    pub fn of_notes(notes: &[NoteNumber]) -> Option<Self> {
        let bass = notes.iter().min()?.pitch_class();
        let sounding = PitchClassSet::from_iter(notes.iter().map(|note| note.pitch_class()));
        let roots = (0..12).filter(|&root: &u8| sounding.has(root.into()));
        let chords =
            roots.flat_map(|root| QUALITIES.iter().map(move |&quality| Self { root, quality, bass }));
        let rank = |chord: &Self| {
            let whole = PitchClassSet::from_iter(chord.tones());
            let has_seventh = chord.intervals().iter().any(|interval| matches!(interval, 10 | 11));
            let lacks_fifth = has_seventh && whole.without(chord.root + FIFTH) == sounding;
            // C6 has the notes of Am7/C. As that, it keeps its name and its root in every inversion.
            let is_sixth = chord.quality.suffix.ends_with('6');
            let commonness = SUFFIXES.iter().position(|&suffix| suffix == chord.quality.suffix);
            (whole == sounding || lacks_fifth).then_some((
                whole != sounding,
                is_sixth,
                chord.root != bass,
                commonness,
            ))
        };
        chords.filter_map(|chord| Some((rank(&chord)?, chord))).min_by_key(|(rank, _)| *rank).map(|it| it.1)
    }

    /// The triad on a degree of `key`, where the tonic is 0.
    pub(super) fn on_degree(key: Key, degree: usize) -> Self {
        let steps = degrees(key.scale());
        let above = |thirds: usize| (steps[(degree + 2 * thirds) % steps.len()] + 12 - steps[degree]) % 12;
        Self::new(key.root() + steps[degree], &[0, 1, 2].map(above)).expect("every scale is built of thirds")
    }

    /// The triad on each degree of `key`, from its root up. A minor key also has its major dominant.
    pub fn triads_of(key: Key) -> Vec<Self> {
        let steps = degrees(key.scale());
        let mut triads = Vec::from_iter((0..steps.len()).map(|degree| Self::on_degree(key, degree)));
        let dominant =
            Self::new(key.root() + FIFTH, &[0, 4, FIFTH]).filter(|_| steps == Scale::MINOR.steps());
        triads.extend(dominant);
        triads.sort_by_key(|triad| (triad.root + 12 - key.root()) % 12);
        triads
    }

    /// The chords that Roman numerals stand for in `key`.
    pub fn all_in(progression: &Progression, key: Key) -> Vec<Self> {
        let chords = progression.roots_and_intervals();
        chords.filter_map(|(root, intervals)| Self::new(key.root() + root, intervals)).collect()
    }

    /// The well-known loops of four chords that are all triads of `key`.
    pub(super) fn well_known_loops(key: Key) -> impl Iterator<Item = Vec<Self>> {
        let triads = Self::triads_of(key);
        let known =
            Progression::WELL_KNOWN.iter().flat_map(move |text| Progression::parse(text, key.scale()));
        let chords = known.map(move |progression| Self::all_in(&progression, key));
        chords
            .filter(move |chords| chords.len() == LOOP_LENGTH && chords.iter().all(|it| triads.contains(it)))
    }

    /// A triad with the seventh that `key` has above its root. Any other chord stays as it is.
    pub fn with_seventh(self, key: Key) -> Self {
        let is_in_key =
            |seventh: &u8| degrees(key.scale()).contains(&((self.root + seventh + 12 - key.root()) % 12));
        let extended = |seventh| Self::new(self.root, &[self.intervals(), &[seventh]].concat());
        [10, 11]
            .into_iter()
            .filter(is_in_key)
            .find_map(extended)
            .map_or(self, |it| Self { bass: self.bass, ..it })
    }

    /// The chord of `key` that is next above it, or below. It has a seventh if this has more than three tones.
    pub fn neighbour(self, key: Key, is_above: bool) -> Self {
        let mut ring = Self::triads_of(key);
        if !is_above {
            ring.reverse();
        }
        let own = ring
            .iter()
            .position(|triad| triad.root == self.root && self.intervals().starts_with(triad.intervals()));
        let distance = |triad: &&Self| {
            (if is_above { 11 + triad.root - self.root } else { 11 + self.root - triad.root }) % 12
        };
        let next = match own {
            Some(place) => ring.get((place + 1) % ring.len()),
            None => ring.iter().min_by_key(distance),
        };
        let next = next.copied().unwrap_or(self);
        if self.intervals().len() > 3 { next.with_seventh(key) } else { next }
    }

    /// The major, minor and suspended chords on the same root.
    pub fn variants(self) -> impl Iterator<Item = Self> {
        let qualities = QUALITIES.iter().filter(|it| ["", "m", "7", "sus2", "sus4"].contains(&it.suffix));
        qualities.map(move |&quality| Self { quality, ..self.in_root_position() })
    }

    /// The same chord with each of its tones in the bass, the root first.
    pub fn inversions(self) -> impl Iterator<Item = Self> {
        self.tones().map(move |bass| Self { bass, ..self })
    }

    /// The same chord with its root in the bass.
    pub fn in_root_position(self) -> Self {
        Self { bass: self.root, ..self }
    }

    /// Semitones from C up to its root, 0 to 11.
    pub fn root(self) -> u8 {
        self.root
    }

    pub(super) fn bass(self) -> u8 {
        self.bass
    }

    pub(super) fn intervals(self) -> &'static [u8] {
        self.quality.intervals
    }

    pub(super) fn has_perfect_fifth(self) -> bool {
        self.intervals().contains(&FIFTH)
    }

    /// Its pitch classes, the root first.
    pub(super) fn tones(self) -> impl Iterator<Item = u8> + Clone {
        self.intervals().iter().map(move |interval| (self.root + interval) % 12)
    }

    /// Whether `note` is one of its tones.
    pub fn contains(self, note: NoteNumber) -> bool {
        self.tones().any(|tone| tone == note.pitch_class())
    }

    /// Its name, with the sharps or the flats that `key` calls for.
    pub fn name_in(self, key: Key) -> String {
        let name = [key.spelled(self.root), self.quality.suffix].concat();
        if self.bass == self.root { name } else { format!("{name}/{}", key.spelled(self.bass)) }
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = if self.intervals().contains(&3) { Scale::MINOR } else { Scale::MAJOR };
        f.pad(&self.name_in(Key::new(self.root.into(), scale)))
    }
}

impl FromStr for Chord {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let pitch_class = |name: &str| {
            note_named(name).ok().filter(|_| !name.contains(char::is_numeric)).map(NoteNumber::pitch_class)
        };
        let read = || {
            let (name, bass) = text.trim().split_once('/').map_or((text.trim(), None), |(a, b)| (a, Some(b)));
            let (_, suffix) = split_accidentals(name.get(1..)?);
            let root = pitch_class(name.strip_suffix(suffix)?)?;
            let bass = bass.map_or(Some(root), pitch_class)?;
            // Such as `min7` and `M7`, which are other spellings.
            let is_meant =
                |it: &&Quality| it.suffix == suffix || Some(it.intervals) == intervals(suffix, false);
            let quality = *QUALITIES.iter().find(is_meant)?;
            Self { root, quality, bass }.inversions().find(|chord| chord.bass == bass)
        };
        let expected =
            "a name such as C, F#m, Bbmaj7 or Dsus4, and for an inversion one of its notes, as in G7/B";
        read().ok_or_else(|| ParseError::new(text, "a chord", expected))
    }
}

stored_as_text!(Chord, "A chord, such as C, F#m, Bbmaj7 or G7/B.");

/// A chord, and when it sounds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlacedChord {
    /// Where it starts, in quarter notes from bar 1.
    pub start: Beats,
    /// How long it lasts, in quarter notes.
    pub length: Beats,
    /// The chord.
    pub chord: Chord,
}

impl PlacedChord {
    /// Where it ends.
    pub fn end(&self) -> Beats {
        self.start + self.length
    }

    /// Whether it sounds at `position`.
    pub fn covers(&self, position: Beats) -> bool {
        (self.start..self.end()).contains(&position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(chords: impl IntoIterator<Item = Chord>, key: Key) -> String {
        Vec::from_iter(chords.into_iter().map(|chord| chord.name_in(key))).join(" ")
    }

    #[test]
    fn notes_are_named_with_their_inversion() {
        for (notes, name) in [
            (&[60, 64, 67][..], Some("C")),
            (&[52, 60, 67, 72], Some("C/E")),
            (&[60, 64, 67, 69], Some("Am7/C")),
            (&[55, 59, 65], Some("G7")),
            (&[60, 62, 67], Some("Csus2")),
            (&[55, 60, 62], Some("Gsus4")),
            (&[59, 62, 65, 69], Some("Bm7b5")),
            (&[58, 62, 65, 69, 72], Some("Bbmaj9")),
            (&[48, 55, 60], None),
            (&[60, 61, 62], None),
        ] {
            let notes = Vec::from_iter(notes.iter().copied().map(NoteNumber::saturating));
            assert_eq!(Chord::of_notes(&notes).map(|chord| chord.to_string()).as_deref(), name);
        }
    }

    #[test]
    fn a_key_has_its_own_chords_and_spells_them() {
        for (key, triads, sevenths) in [
            ("C", "C Dm Em F G Am Bdim", "Cmaj7 Dm7 Em7 Fmaj7 G7 Am7 Bm7b5"),
            ("F minor", "Fm Gdim Ab Bbm Cm C Db Eb", "Fm7 Gm7b5 Abmaj7 Bbm7 Cm7 C7 Dbmaj7 Eb7"),
            ("B pentatonic", "B C#m D#m E F# G#m A#dim", "Bmaj7 C#m7 D#m7 Emaj7 F#7 G#m7 A#m7b5"),
        ] {
            let key = key.parse().unwrap();
            assert_eq!(names(Chord::triads_of(key), key), triads);
            assert_eq!(
                names(Chord::triads_of(key).into_iter().map(|it| it.with_seventh(key)), key),
                sevenths
            );
        }
        assert_eq!(names("A".parse::<Chord>().unwrap().inversions(), "Dm".parse().unwrap()), "A A/C# A/E");
    }

    #[test]
    fn a_chords_neighbours_are_in_the_key() {
        let key = "A minor".parse().unwrap();
        for (chord, neighbours) in
            [("Am/C", "G Bdim"), ("Em", "Dm E"), ("E7", "Em7 Fmaj7"), ("Bb", "Am Bdim"), ("Csus2", "Bdim Dm")]
        {
            assert_eq!(
                names([false, true].map(|up| chord.parse::<Chord>().unwrap().neighbour(key, up)), key),
                neighbours
            );
        }
    }

    #[test]
    fn every_name_reads_back_and_a_wrong_one_is_answered() {
        let chords =
            (0..12).flat_map(|root| QUALITIES.iter().filter_map(move |it| Chord::new(root, it.intervals)));
        for chord in chords.flat_map(Chord::inversions) {
            assert_eq!(chord.to_string().parse(), Ok(chord));
        }
        for wrong in ["", "H", "C13", "C/D", "C/", "é", "6"] {
            assert!(wrong.parse::<Chord>().unwrap_err().to_string().contains("G7/B"), "{wrong}");
        }
    }

    #[test]
    fn numerals_become_the_chords_of_a_key() {
        let key: Key = "A minor".parse().unwrap();
        let progression = Progression::parse("i-VI-iiø7-V9-imaj9", key.scale()).unwrap();
        assert_eq!(names(Chord::all_in(&progression, key), key), "Am F Bm7b5 E9 Ammaj9");
    }
}
