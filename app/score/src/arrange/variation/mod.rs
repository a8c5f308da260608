//! Another version of some notes, in which they are still recognised.

mod changes;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use self::changes::{Change, Editor, Event};
use super::{ChordChart, Role, recognition::STRUM_GAP};
use crate::{
    Beats, Note, NoteNumber, Random,
    generate::{GenerateError, checks, named_choices},
    slides::top_note_under,
};

/// The share of a bar's notes that the greatest amount changes.
const MOST_CHANGED: f64 = 0.6;
/// A bar with fewer notes gets as many changes as one with these, so that a held note may get two.
const SPARSE_BAR: usize = 4;

named_choices! {
    /// What a variation leaves wholly as it is.
    Kept, "a thing to keep" {
        /// Only pitches change.
        Rhythm = "rhythm",
        /// Only the rhythm changes.
        Pitches = "pitches",
    }
}

/// A few small changes in each bar, as a player would make them.
///
/// The first note of each bar keeps its time and pitch, and so do a melody's highest and last notes, and a drum's
/// hits on the beat. Chords keep their tones, and slides their place. New pitches are in the key, and near the old.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variation {
    /// From 0, which changes nothing, to 1.
    pub amount: f64,
    /// What stays as it is besides.
    pub keep: Option<Kept>,
    /// Decides the changes.
    pub seed: u64,
}

/// A note of a variation.
#[derive(Clone, Debug, PartialEq)]
pub struct VariedNote {
    /// The index of the note that it is, or that it is modelled on.
    pub source: usize,
    /// The note as it now is.
    pub note: Note,
}

impl Variation {
    /// The variation of `notes`, which one channel or lane plays over `chart`. It is in order of starts, and stays
    /// within their bars.
    pub fn of(&self, notes: &[Note], chart: &ChordChart) -> Result<Vec<VariedNote>, GenerateError> {
        checks::within("the amount", self.amount, 0.0..=1.0)?;
        checks::note_count(notes.len() as f64)?;
        let role = Role::of(notes);
        let mut all = Vec::from_iter(
            notes.iter().cloned().enumerate().map(|(source, note)| VariedNote { source, note }),
        );
        all.sort_by(|a, b| a.note.start.0.total_cmp(&b.note.start.0));
        let (mut varied, sounding): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.note.slide);
        let slid = first_slides(&sounding, &varied);

        // Each drum of a kit is a line of its own.
        let mut lines = BTreeMap::<Option<NoteNumber>, Vec<VariedNote>>::new();
        for sounding in sounding {
            lines.entry(Some(sounding.note.midi).filter(|_| role == Role::Drums)).or_default().push(sounding);
        }
        let busiest = lines.values().map(Vec::len).max();
        let mut random = Random::new(self.seed);
        let mut changes = 0;
        for line in lines.into_values() {
            let least = usize::from(Some(line.len()) == busiest);
            let mut editor = Editor::new(events_of(line, &slid), role, chart, self.keep);
            changes += self.change_each_bar(&mut editor, least, &mut random);
            varied.extend(editor.into_notes());
        }
        if changes == 0 && self.amount > 0.0 {
            let cause = "these notes have nothing that can change while they stay recognisable".to_owned();
            return Err(GenerateError::new(
                cause,
                ["more bars or longer notes, and keep neither rhythm nor pitches"],
            ));
        }
        varied.sort_by(|a, b| a.note.start.0.total_cmp(&b.note.start.0));
        Ok(varied)
    }

    /// Makes at least `least` changes in each bar that allows them, and returns how many it made in all.
    fn change_each_bar(&self, editor: &mut Editor<'_>, least: usize, random: &mut Random) -> usize {
        if self.amount == 0.0 {
            return 0;
        }
        let mut made = 0;
        for bar in editor.bars() {
            let wanted = (self.amount * MOST_CHANGED * bar.len().max(SPARSE_BAR) as f64
                + random.between(0.0, 1.0)) as usize;
            // A bar is known by how it begins, so its later notes are the likelier to change.
            let mut order = Vec::from_iter(bar.clone().map(|index| {
                (random.between(0.0, 1.0) - (index - bar.start) as f64 / (2 * bar.len()) as f64, index)
            }));
            order.sort_by(|a, b| a.0.total_cmp(&b.0));
            let is_changed = |&(_, index): &(f64, usize)| {
                let mut changes = Change::ALL;
                random.shuffle(&mut changes);
                changes.into_iter().any(|change| editor.apply(change, index, random))
            };
            let tries = order.iter().copied().cycle().take(bar.len().max(SPARSE_BAR));
            made += tries.filter(is_changed).take(wanted.max(least)).count();
        }
        made
    }
}

/// For the source of each note that a slide bends, where the first one starts.
fn first_slides(sounding: &[VariedNote], slides: &[VariedNote]) -> BTreeMap<usize, Beats> {
    let notes = Vec::from_iter(sounding.iter().map(|it| &it.note));
    let bent =
        |slide: &VariedNote| Some((sounding[top_note_under(&slide.note, &notes)?].source, slide.note.start));
    slides.iter().rev().filter_map(bent).collect()
}

/// The notes of `line` that are struck together.
fn events_of(line: Vec<VariedNote>, slid: &BTreeMap<usize, Beats>) -> Vec<Event> {
    let mut chords: Vec<Vec<VariedNote>> = Vec::new();
    for next in line {
        let joins = |chord: &&mut Vec<VariedNote>| {
            let first = &chord[0].note;
            next.note.start - first.start <= STRUM_GAP.min(first.length / 2.0)
        };
        match chords.last_mut().filter(joins) {
            Some(chord) => chord.push(next),
            None => chords.push(vec![next]),
        }
    }
    let event = |notes: Vec<VariedNote>| {
        let slide = notes.iter().filter_map(|it| slid.get(&it.source).copied()).reduce(Beats::min);
        Event::new(notes, slide)
    };
    chords.into_iter().map(event).collect()
}
