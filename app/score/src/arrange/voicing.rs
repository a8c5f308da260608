//! Choosing each chord's notes, so that the voices move as little as they can.

use super::{Chord, FoundChord, PlacedChord, path::best_path, recognition::STRUM_GAP};
use crate::{Note, NoteNumber};

/// In semitones above the lowest note allowed: how high a voicing may stand.
const HIGHEST_FOOTING: i64 = 14;
/// Where the first chord stands, and to where the others are drawn back.
const HOME: i64 = 6;
/// In semitones of movement, for each semitone away from home.
const STRAYING_COST: f64 = 0.15;
/// In semitones of movement. The ear takes the first chord's bass for its root.
const INVERTED_START_COST: f64 = 6.0;
/// In semitones of movement, for a semitone between the two lowest or the two highest voices.
const RUB_COST: f64 = 3.0;

/// MIDI numbers, rising.
type Voicing = Vec<i64>;

/// The chord within an octave above `lowest`, if that is one of its tones.
fn close_voicing(chord: Chord, lowest: i64) -> Option<Voicing> {
    let mut notes =
        Vec::from_iter(chord.tones().map(|tone| lowest + (i64::from(tone) - lowest).rem_euclid(12)));
    notes.sort_unstable();
    (notes[0] == lowest).then_some(notes)
}

fn nearest(among: &[i64], to: i64) -> i64 {
    among.iter().copied().min_by_key(|note| (note - to).abs()).unwrap_or(to)
}

/// The semitones that the voices move in all. Where voices split or merge, each note counts its way to the nearest.
fn movement(from: &[i64], to: &[i64]) -> f64 {
    if from.len() == to.len() {
        return from.iter().zip(to).map(|(from, to)| (to - from).abs()).sum::<i64>() as f64;
    }
    let way =
        |from: &[i64], to: &[i64]| from.iter().map(|&note| (nearest(to, note) - note).abs()).sum::<i64>();
    (way(from, to) + way(to, from)) as f64 / 2.0
}

fn rub(voicing: &[i64]) -> f64 {
    let outer = [voicing.first_chunk(), voicing.last_chunk()].into_iter().flatten();
    RUB_COST * outer.filter(|&&[low, high]| high - low == 1).count() as f64
}

/// In an open voicing, a semitone or a minor ninth stands out between any two voices.
fn open_rub(voicing: &[i64]) -> f64 {
    let rubs = |note: &&i64| [1, 13].iter().any(|interval| voicing.contains(&(**note + interval)));
    2.0 * RUB_COST * voicing.iter().filter(rubs).count() as f64
}

fn is_bass(note: i64, chord: Chord) -> bool {
    note % 12 == i64::from(chord.bass())
}

/// Whether `voicing` has the bass that `chord` asks for. One in root position asks for none.
fn suits(voicing: &[i64], chord: Chord) -> bool {
    chord == chord.in_root_position() || is_bass(voicing[0], chord)
}

/// `close` with its second note an octave higher, which opens a gap above its bass.
fn opened(mut close: Voicing) -> Voicing {
    close[1] += 12;
    close.sort_unstable();
    close
}

/// The inversions from `floor` up that lead most smoothly from one chord to the next. A slash chord keeps its bass.
pub(super) fn smooth_voicings(chords: &[PlacedChord], floor: i64, is_open: bool) -> Vec<Voicing> {
    let voicings_of = |placed: &PlacedChord| {
        let all = (floor..=floor + HIGHEST_FOOTING).filter_map(|lowest| close_voicing(placed.chord, lowest));
        let suitable = all.filter(|voicing| suits(voicing, placed.chord));
        Vec::from_iter(suitable.map(|close| if is_open { opened(close) } else { close }))
    };
    let options = Vec::from_iter(chords.iter().map(voicings_of));
    let merit = |place: usize, option: usize| {
        let voicing = &options[place][option];
        let starts_inverted = place == 0 && !is_bass(voicing[0], chords[0].chord);
        let straying = STRAYING_COST * (voicing[0] - floor - HOME).abs() as f64;
        let rub = if is_open { open_rub(voicing) } else { rub(voicing) };
        -(straying + rub + INVERTED_START_COST * f64::from(u8::from(starts_inverted)))
    };
    let smoothness =
        |place: usize, from: usize, to: usize| -movement(&options[place - 1][from], &options[place][to]);
    let path = best_path(options.iter().map(Vec::len), merit, smoothness);
    options.into_iter().zip(path).map(|(mut options, option)| options.swap_remove(option)).collect()
}

/// What a lane's chord is to be changed into.
#[derive(Clone, Copy, Debug)]
pub enum Revoiced {
    /// This chord, in whichever inversion is nearest to the notes that were there.
    Nearest(Chord),
    /// This chord, with exactly its bass.
    Exactly(Chord),
}

impl Revoiced {
    /// The new chord.
    pub fn chord(self) -> Chord {
        let (Self::Nearest(chord) | Self::Exactly(chord)) = self;
        chord
    }
}

impl FoundChord {
    /// The notes that take the place of its own among `notes`. They keep their rhythm and velocities, and a note that
    /// is tied into another chord keeps its pitch there.
    pub fn changed(&self, notes: &[Note], to: Revoiced) -> Vec<Note> {
        let own = || self.notes.iter().map(|&index| &notes[index]);
        let mut old = Vec::from_iter(own().map(|note| i64::from(note.midi.get())));
        old.sort_unstable();
        old.dedup();
        let start = self.placed.start;
        let end = self.placed.end();

        let mut changed = Vec::new();
        for pitch in revoiced(&old, to) {
            let model = NoteNumber::saturating(nearest(&old, pitch));
            for note in own().filter(|note| note.midi == model) {
                let from = note.start.max(start);
                let length = (note.end().min(end) - from).max(Note::SHORTEST);
                changed.push(Note::new(from, length, NoteNumber::saturating(pitch), note.velocity));
            }
        }
        for note in own() {
            let outside = [(note.start, start), (end, note.end())].into_iter();
            let tied = outside.filter(|&(from, to)| to - from > STRUM_GAP);
            changed.extend(tied.map(|(from, to)| Note::new(from, to - from, note.midi, note.velocity)));
        }
        changed
    }
}

/// The new chord where the `old` notes were. If those spanned more than an octave, it gets a bass note of its own.
fn revoiced(old: &[i64], to: Revoiced) -> Voicing {
    let chord = to.chord();
    let top = old[old.len() - 1];
    let upper = &old[old.partition_point(|&note| note < top - 12)..];
    let has_bass_note = upper.len() < old.len();
    let is_free = has_bass_note || matches!(to, Revoiced::Nearest(_));
    let has_bass = |voicing: &Voicing| is_free || is_bass(voicing[0], chord);
    let around = upper[0].clamp(24, 104);
    let cost = |voicing: &Voicing| movement(upper, voicing) + rub(voicing);
    let options =
        (around - 12..=around + 12).filter_map(|lowest| close_voicing(chord, lowest)).filter(has_bass);
    let mut voicing =
        options.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("two octaves hold every tone");
    if has_bass_note {
        let below = Vec::from_iter((0..voicing[0]).filter(|&note| is_bass(note, chord)));
        voicing.insert(0, nearest(&below, old[0]));
    }
    voicing
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Key,
        arrange::{
            ChordPart, chords_in,
            testing::{BAR, chart, note, pitches},
        },
    };

    fn voiced(chords: &str) -> Vec<Note> {
        ChordPart::default().notes(&chart(chords)).unwrap()
    }

    fn names(notes: &[Note]) -> String {
        Vec::from_iter(chords_in(notes, BAR).iter().map(|found| found.placed.chord.to_string())).join(" ")
    }

    #[test]
    fn common_tones_stay_and_a_slash_chord_keeps_its_bass() {
        let notes = voiced("C G Am F");
        assert_eq!(pitches(&notes), [60, 64, 67, 59, 62, 67, 60, 64, 69, 60, 65, 69]);
        assert_eq!(names(&voiced("C/G F/A")), "C/G F/A");
    }

    #[test]
    fn any_two_chords_of_a_key_are_joined_by_small_steps_and_read_back() {
        for key in
            (0..12).flat_map(|root| [crate::Scale::MAJOR, crate::Scale::MINOR].map(|it| Key::new(root, it)))
        {
            let triads = Chord::triads_of(key);
            let chords = Vec::from_iter(triads.iter().flat_map(|triad| [*triad, triad.with_seventh(key)]));
            for (first, second) in chords.iter().flat_map(|&a| chords.iter().map(move |&b| (a, b))) {
                let notes = voiced(&format!("{first} {second}"));
                let found = chords_in(&notes, BAR);
                let read = Vec::from_iter(found.iter().map(|it| it.placed.chord.in_root_position()));
                assert_eq!(read, [first, second]);
                let (from, to) = notes.split_at(found[0].notes.len());
                let step =
                    |to: &Note| from.iter().map(|it| it.midi.get().abs_diff(to.midi.get())).min().unwrap();
                assert!(to.iter().all(|to| step(to) <= 5), "{first} {second}: {:?}", pitches(&notes));
            }
        }
    }

    #[test]
    fn a_changed_chord_keeps_its_rhythm_its_register_and_its_bass_note() {
        let stabs = [0.0, 1.5].map(|start| [36, 60, 64, 67].map(|midi| note(start, 0.5, midi))).concat();
        let changed = chords_in(&stabs, BAR)[0].changed(&stabs, Revoiced::Nearest("F".parse().unwrap()));
        assert_eq!(pitches(&changed), [41, 41, 60, 60, 65, 65, 69, 69]);
        assert!(
            changed.iter().zip([0.0, 1.5].repeat(4)).all(|(it, at)| (it.start.0, it.length.0) == (at, 0.5))
        );

        let block = voiced("C");
        let found = &chords_in(&block, BAR)[0];
        assert_eq!(names(&found.changed(&block, Revoiced::Nearest("F".parse().unwrap()))), "F/C");
        assert_eq!(names(&found.changed(&block, Revoiced::Exactly("F".parse().unwrap()))), "F");
    }

    #[test]
    fn a_tied_note_stays_in_the_chord_that_is_not_changed() {
        let tied = [note(0.0, 8.0, 60), note(0.0, 8.0, 64), note(0.0, 4.0, 67), note(4.0, 4.0, 69)];
        let mut notes = chords_in(&tied, BAR)[1].changed(&tied, Revoiced::Exactly("Dm".parse().unwrap()));
        notes.push(tied[2].clone());
        notes.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
        assert_eq!(names(&notes), "C Dm");
    }
}
