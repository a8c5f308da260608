//! The key of some notes, and the chord of each of their bars.

use std::collections::{BTreeMap, HashSet};

use humroll_dsp::SungNote;
use humroll_score::{
    Beats, Bpm, Key, KeyChoice, Meter, Note, Scale, Tuning,
    arrange::{Chord, ChordChart, Role, chords_in},
};

use crate::bar_of;

/// A note or a chord that reaches less far than this into a bar is an early or a late one of the next or the last.
const SLIGHT_OVERLAP: Beats = Beats(0.2);
/// A held note names the chord of no more bars than these, which bounds the answer for one note.
const MOST_BARS_HELD: u32 = 64;
/// Nor does a bar name more chords than these.
const MOST_CHORDS_IN_A_BAR: usize = 8;
/// A tune says all about its key in this many notes, and reading more takes long.
const MOST_TUNE_NOTES: usize = 256;

/// The key that `notes` are in: the `stated` one, if it holds them all. Drums have none, nor have too few pitches.
pub fn key_of(notes: &[Note], stated: Option<Key>) -> Option<Key> {
    let notes = sounding(notes);
    let classes: HashSet<u8> = notes.iter().map(|note| note.midi.pitch_class()).collect();
    let role = Role::of(&notes);
    if classes.len() < 2 || role == Role::Drums {
        return None;
    }
    let holds_all = |key: &Key| notes.iter().all(|note| key.contains(note.midi));
    if let Some(key) = stated.filter(holds_all) {
        return Some(key);
    }
    let seconds = |beats| Bpm::default().seconds(beats);
    let played = Vec::from_iter(notes.iter().map(|note| SungNote {
        onset: seconds(note.start),
        offset: seconds(note.end()),
        pitch: note.midi.into(),
        velocity: note.velocity.max(f32::EPSILON),
        confidence: 1.0,
    }));
    let is_one_voice = notes.windows(2).all(|pair| pair[0].end() <= pair[1].start + SLIGHT_OVERLAP);
    if is_one_voice && role != Role::Bass {
        return Tuning::read(&played[..played.len().min(MOST_TUNE_NOTES)], &[], KeyChoice::Auto).0.key();
    }
    let likeliest = Tuning::of_chords(&played, KeyChoice::Auto).key()?;
    if !is_one_voice {
        return Some(likeliest);
    }
    // A bassline's few notes are in many keys, and it usually opens on the root of its own.
    let root = notes[0].midi.pitch_class();
    let on_root = [likeliest.scale(), Scale::MINOR, Scale::MAJOR].map(|scale| Key::new(root.into(), scale));
    on_root.into_iter().find(holds_all).or(Some(likeliest))
}

/// For each bar in which a note sounds, the chords that are played there, between commas. Where none is, it is
/// the one that the notes suggest, in brackets.
pub fn chords_by_bar(notes: &[Note], meter: Meter, key: Key) -> BTreeMap<u32, String> {
    let notes = sounding(notes);
    let mut played = BTreeMap::<u32, Vec<String>>::new();
    for found in chords_in(&notes, meter.bar()) {
        for bar in bars_between(found.placed.start, found.placed.end(), meter) {
            let names = played.entry(bar).or_default();
            let name = found.placed.chord.name_in(key);
            if names.last() != Some(&name) && names.len() < MOST_CHORDS_IN_A_BAR {
                names.push(name);
            }
        }
    }

    let mut bars = BTreeMap::<u32, Vec<&Note>>::new();
    for note in &notes {
        bars_between(note.start, note.end(), meter).for_each(|bar| bars.entry(bar).or_default().push(note));
    }
    let is_bass = Role::of(&notes) == Role::Bass;
    // The generators follow the same chart. There is none for more bars than they can fill.
    let charts = ChordChart::fitted(std::slice::from_ref(&notes), key, meter).unwrap_or_default();
    let fitted = |bar: u32| Some(charts.first()?.chords().get(bar as usize - 1)?.chord);
    let name = |(bar, notes): (u32, Vec<&Note>)| {
        if let Some(names) = played.get(&bar) {
            return Some((bar, names.join(",")));
        }
        let suggested = broken_chord(&notes).filter(|_| !is_bass).or_else(|| fitted(bar))?;
        Some((bar, format!("({})", suggested.name_in(key))))
    };
    bars.into_iter().filter_map(name).collect()
}

/// In order of their starts.
fn sounding(notes: &[Note]) -> Vec<Note> {
    let mut notes = Vec::from_iter(notes.iter().filter(|note| !note.slide).cloned());
    notes.sort_by(|a, b| a.start.0.total_cmp(&b.start.0).then(a.midi.cmp(&b.midi)));
    notes
}

fn bars_between(start: Beats, end: Beats, meter: Meter) -> impl Iterator<Item = u32> {
    let margin = SLIGHT_OVERLAP.min((end - start) / 2.0);
    let first = bar_of(start + margin, meter);
    first..=bar_of(end - margin, meter).clamp(first, first.saturating_add(MOST_BARS_HELD - 1))
}

/// The triad or the seventh chord that has exactly the pitches of a bar, as an arpeggio's.
fn broken_chord(notes: &[&Note]) -> Option<Chord> {
    let pitches = Vec::from_iter(notes.iter().map(|note| note.midi));
    let chord = Chord::of_notes(&pitches)?.in_root_position();
    let has =
        |interval: u8| pitches.iter().any(|pitch| pitch.pitch_class() == (chord.root() + interval) % 12);
    // With a second, or without a third or a fifth, the notes are as likely a tune's steps.
    ((has(3) || has(4)) && (has(6) || has(7)) && !has(2)).then_some(chord)
}
