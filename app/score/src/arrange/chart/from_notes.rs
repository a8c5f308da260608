//! The chart that some notes play, or imply.

use super::ChordChart;
use crate::{
    Beats, Key, Meter, Note,
    arrange::{ChordPlan, PlacedChord, Role, chords_in},
    generate::{GenerateError, checks},
};

/// Chords that are played change on this grid, and may be pushed ahead of their bar by one step of it.
const EIGHTH: Beats = Beats(0.5);
/// A bar's first chord that is struck no later than this, as an offbeat is, counts from the bar line.
const LATE_ENTRY: Beats = Beats(1.0);
const FIFTH: i32 = 7;

impl ChordChart {
    /// The chords that `notes` play, in root position, if most of them are in chords.
    pub fn played(notes: &[Note], key: Option<Key>, meter: Meter) -> Option<Self> {
        let mut notes = notes.to_vec();
        notes.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
        let bar = meter.bar();
        let found = chords_in(&notes, bar);
        let in_chords: usize = found.iter().map(|it| it.notes.len()).sum();
        if 2 * in_chords < notes.len() || Role::of(&notes) == Role::Drums {
            return None;
        }

        let mut chords: Vec<PlacedChord> = Vec::new();
        for placed in found.into_iter().map(|it| it.placed) {
            let struck = EIGHTH * (placed.start.0 / EIGHTH.0).round();
            let bar_line = bar * ((struck + EIGHTH).0 / bar.0).floor();
            let chord = placed.chord.in_root_position();
            let is_restruck = |last: &PlacedChord| last.chord == chord && struck < bar_line;
            let opens_bar = chords.last().is_none_or(|last| last.start < bar_line && !is_restruck(last));
            let start = if opens_bar && struck - bar_line <= LATE_ENTRY { bar_line } else { struck };
            let end = bar * checks::steps_in((placed.end() - EIGHTH).max(start + EIGHTH), bar);
            chords.pop_if(|last| last.start >= start);
            match chords.last_mut() {
                Some(last) if last.chord == chord && !opens_bar => last.length = end - last.start,
                last => {
                    last.into_iter().for_each(|last| last.length = last.length.min(start - last.start));
                    chords.push(PlacedChord { start, length: end - start, chord });
                }
            }
        }
        Self::new(chords, key, meter)
    }

    /// Charts of one chord a bar that fit these melodies, arpeggios and basslines, the likeliest first. There is one
    /// at least.
    pub fn fitted(lines: &[Vec<Note>], key: Key, meter: Meter) -> Result<Vec<Self>, GenerateError> {
        let bar = meter.bar();
        let mut notes = lines.concat();
        let end = notes
            .iter()
            .map(|note| (note.end() - EIGHTH).max(note.start + EIGHTH / 2.0))
            .fold(bar, Beats::max);
        // A bass note on a bar line is heard as a root. With its fifth, no other triad suits it.
        let is_on_bar_line = |note: &&Note| ((note.start + EIGHTH / 2.0).0 % bar.0) < EIGHTH.0 && !note.slide;
        let basslines = lines.iter().filter(|line| Role::of(line) == Role::Bass);
        for root in basslines.flatten().filter(is_on_bar_line) {
            let held = |midi| Note::new(root.start, bar, midi, root.velocity);
            notes.extend([root.midi, root.midi.transposed(FIFTH)].map(held));
        }
        let span = Beats(0.0)..bar * checks::steps_in(end, bar);
        let suggestions = ChordPlan { key, span, chord_length: bar, sevenths: false }.suggestions(&notes)?;
        Ok(suggestions.into_iter().map(|it| Self { key, meter, chords: it.chords }).collect())
    }
}
