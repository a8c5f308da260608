//! Finding the chords among a lane's notes.

use std::collections::HashMap;

use super::{Chord, PlacedChord};
use crate::{Beats, Note, NoteNumber};

/// Notes that follow each other more closely than this are one strum. Sixteenths are not.
pub(super) const STRUM_GAP: Beats = Beats(0.2);
const LONGEST_STRUM: Beats = Beats(0.75);
/// A note counts if it lasts this long after a strum, or half the way to the next. The tail of the chord before does not.
const SETTLING: Beats = Beats(0.25);
const FEWEST_TONES: usize = 3;
/// More than ten fingers' notes are a cluster. The limit also keeps the time linear.
const MOST_SOUNDING: usize = 16;
/// A note that lasts less than this share of the chord's third longest is a melody over it.
const LEAST_HELD: f64 = 0.6;

/// A chord, and the notes that play it.
#[derive(Clone, Debug, PartialEq)]
pub struct FoundChord {
    /// The chord.
    pub placed: PlacedChord,
    /// Indices of the notes, rising.
    pub notes: Vec<usize>,
}

/// The chords that `notes` play, which are in order of their starts. A chord that is struck again within one `bar`
/// counts once, and lasts until the next or the end of its last bar. An arpeggio has none.
pub fn chords_in(notes: &[Note], bar: Beats) -> Vec<FoundChord> {
    let bar_of = |position: Beats| ((position + STRUM_GAP).0 / bar.0).floor();
    let mut names: HashMap<Vec<NoteNumber>, Option<Chord>> = HashMap::new();
    let mut found: Vec<FoundChord> = Vec::new();
    let mut sounding: Vec<usize> = Vec::new();
    let mut next = 0;
    while let Some(first) = notes.get(next) {
        let strum = next..next + strum_length(&notes[next..]);
        next = strum.end;
        let last_start = notes[next - 1].start;
        let settled =
            last_start + notes.get(next).map_or(SETTLING, |it| SETTLING.min((it.start - last_start) / 2.0));
        sounding.extend(strum.clone().filter(|&index| !notes[index].slide));
        let is_struck = |index: usize| strum.contains(&index) && notes[index].end() > last_start;
        sounding.retain(|&index| is_struck(index) || notes[index].end() > settled);
        sounding.drain(..sounding.len().saturating_sub(MOST_SOUNDING));
        if sounding.len() < FEWEST_TONES {
            continue;
        }

        let held = held_among(&sounding, notes);
        let mut pitches = Vec::from_iter(held.iter().map(|&index| notes[index].midi));
        pitches.sort_unstable();
        let Some(chord) = *names.entry(pitches).or_insert_with_key(|pitches| Chord::of_notes(pitches)) else {
            continue;
        };
        let released = held.iter().map(|&index| notes[index].end()).fold(first.start, Beats::max);
        let end = bar * ((released - STRUM_GAP).0 / bar.0).ceil().max(bar_of(first.start) + 1.0);
        let is_same_bar = |last: &FoundChord| bar_of(last.placed.start) == bar_of(first.start);
        let is_only_held = held.iter().all(|index| !strum.contains(index));
        match found.last_mut() {
            Some(last) if last.placed.chord == chord && (is_only_held || is_same_bar(last)) => {
                last.placed.length = last.placed.length.max(end - last.placed.start);
                last.notes.extend(held.into_iter().filter(|index| strum.contains(index)));
            }
            last => {
                if let Some(FoundChord { placed, .. }) = last {
                    placed.length = placed.length.min(first.start - placed.start);
                }
                let placed = PlacedChord { start: first.start, length: end - first.start, chord };
                found.push(FoundChord { placed, notes: held });
            }
        }
    }
    found
}

/// How many of `notes` are struck with the first.
fn strum_length(notes: &[Note]) -> usize {
    let goes_on = |pair: &&[Note]| {
        pair[1].start - pair[0].start < STRUM_GAP && pair[1].start - notes[0].start < LONGEST_STRUM
    };
    1 + notes.windows(2).take_while(goes_on).count()
}

/// Those of the `sounding` notes that are long enough to be the chord.
fn held_among(sounding: &[usize], notes: &[Note]) -> Vec<usize> {
    let mut lengths = Vec::from_iter(sounding.iter().map(|&index| notes[index].length.0));
    lengths.sort_by(|a, b| b.total_cmp(a));
    let least = LEAST_HELD * lengths[FEWEST_TONES - 1];
    sounding.iter().copied().filter(|&index| notes[index].length.0 >= least).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arrange::testing::{BAR, melody, note};

    fn struck(start: f64, length: f64, pitches: &[i64]) -> Vec<Note> {
        pitches.iter().map(|&midi| note(start, length, midi)).collect()
    }

    fn named(parts: &[Vec<Note>]) -> Vec<String> {
        let mut notes = parts.concat();
        notes.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
        let describe =
            |FoundChord { placed, .. }| format!("{} {}-{}", placed.chord, placed.start.0, placed.end().0);
        chords_in(&notes, BAR).into_iter().map(describe).collect()
    }

    #[test]
    fn a_melody_has_no_chords_however_fast_or_smeared() {
        let run =
            Vec::from_iter((0..12).map(|step| note(0.125 * step as f64, 0.125, [60, 64, 67][step % 3])));
        let legato = Vec::from_iter((0..12).map(|step| note(step as f64, 1.2, [60, 64, 67][step % 3])));
        assert_eq!([named(&[run]), named(&[legato])], [[""; 0]; 2]);
    }

    #[test]
    fn a_melody_over_a_chord_does_not_rename_it() {
        let parts =
            [struck(0.0, 4.0, &[48, 52, 55]), struck(4.0, 4.0, &[47, 50, 55]), melody(&[62, 64, 69, 71, 72])];
        assert_eq!(named(&parts), ["C 0-4", "G/B 4-8"]);
    }

    #[test]
    fn stabs_count_once_a_bar() {
        let stabs = [0.0, 1.5, 3.0, 4.0, 5.5].map(|start| struck(start, 0.25, &[57, 60, 64]));
        assert_eq!(named(&stabs), ["Am 0-4", "Am 4-8"]);
    }

    #[test]
    fn strums_overlaps_and_tied_notes_are_followed() {
        let strum = vec![note(0.0, 4.125, 48), note(0.125, 4.0, 52), note(0.25, 3.875, 55)];
        assert_eq!(named(&[strum, struck(4.0, 4.0, &[50, 53, 57])]), ["C 0-4", "Dm 4-8"]);
        let tied = [struck(0.0, 8.0, &[60, 64]), struck(0.0, 4.0, &[67]), struck(4.0, 4.0, &[69])];
        assert_eq!(named(&tied), ["C 0-4", "Am/C 4-8"]);
    }
}
