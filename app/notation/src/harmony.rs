//! The key of some notes, and the chord of each of their bars.

use std::collections::{BTreeMap, HashSet};

use humroll_dsp::SungNote;
use humroll_score::{
    Beats, Bpm, Key, KeyChoice, Meter, Note, NoteNumber, Tuning,
    arrange::{Chord, ChordPlan, chords_in},
};

use crate::bar_of;

/// A line whose middle note is below C3 is a bassline.
const LOWEST_MELODY_NOTE: u8 = 48;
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
    if classes.len() < 2 || is_drum_kit(&notes) {
        return None;
    }
    if let Some(key) = stated.filter(|key| notes.iter().all(|note| key.contains(note.midi))) {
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
    // A tune tells its key by where it comes to rest, and a loop of chords or of their roots by how it opens.
    if is_one_voice && !is_bassline(&notes) {
        Tuning::read(&played[..played.len().min(MOST_TUNE_NOTES)], &[], KeyChoice::Auto).0.key()
    } else {
        Tuning::of_chords(&played, KeyChoice::Auto).key()
    }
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
    let is_bass = is_bassline(&notes);
    let last_bar = bars.keys().next_back().copied().unwrap_or(1);
    let fitted = if is_bass { Vec::new() } else { fitted_to(&notes, meter, key, last_bar) };
    let name = |(bar, notes): (u32, Vec<&Note>)| {
        if let Some(names) = played.get(&bar) {
            return Some((bar, names.join(",")));
        }
        let suggested = match is_bass {
            true => on_first_note(&notes, key),
            false => broken_chord(&notes).or_else(|| fitted.get(bar as usize - 1).copied()),
        };
        Some((bar, format!("({})", suggested?.name_in(key))))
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

fn is_bassline(notes: &[Note]) -> bool {
    2 * notes.iter().filter(|note| note.midi.get() < LOWEST_MELODY_NOTE).count() > notes.len()
}

/// Whether they are hits on General MIDI's kit. As pitches, a kick and a closed hat would be a tritone, and a kick
/// under a snare or a clap a cluster, both deep in the bass.
fn is_drum_kit(notes: &[Note]) -> bool {
    const KIT: std::ops::RangeInclusive<u8> = 35..=59;
    const KICK: u8 = 36;
    const SNARE_AND_CLAP: [u8; 2] = [38, 39];
    const CLOSED_HAT: u8 = 42;
    /// One note in so many, at least.
    const HATS_AMONG: usize = 5;
    let count = |drum: u8| notes.iter().filter(|note| note.midi.get() == drum).count();
    let is_backbeat = |pair: &[Note]| {
        pair[0].start == pair[1].start
            && pair[0].midi.get() == KICK
            && SNARE_AND_CLAP.contains(&pair[1].midi.get())
    };
    notes.iter().all(|note| KIT.contains(&note.midi.get()))
        && count(KICK) > 0
        && (HATS_AMONG * count(CLOSED_HAT) >= notes.len() || notes.windows(2).any(is_backbeat))
}

/// The likeliest chord under each bar of a melody, as the window would suggest them.
fn fitted_to(melody: &[Note], meter: Meter, key: Key, last_bar: u32) -> Vec<Chord> {
    let span = Beats(0.0)..meter.bar() * f64::from(last_bar);
    let plan = ChordPlan { key, span, chord_length: meter.bar(), sevenths: false };
    let best = plan.suggestions(melody).into_iter().flatten().next();
    best.into_iter().flat_map(|it| it.chords).map(|placed| placed.chord).collect()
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

/// A bassline starts a bar on its chord's root. The other notes choose between major and minor, or else the key does.
fn on_first_note(notes: &[&Note], key: Key) -> Option<Chord> {
    let root = notes.first()?.midi.pitch_class();
    let triad =
        |third: u8| Chord::of_notes(&[0, third, 7].map(|it| NoteNumber::saturating((root + it).into())));
    let of_key = Chord::triads_of(key).into_iter().filter(|chord| chord.root() == root);
    let missed = |chord: &Chord| notes.iter().filter(|note| !chord.contains(note.midi)).count();
    of_key.chain([4, 3].into_iter().filter_map(triad)).min_by_key(missed)
}
