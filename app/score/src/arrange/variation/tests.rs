use std::collections::HashSet;

use super::*;
use crate::{
    arrange::{
        BassStyle, Bassline, ChordPart, ChordRhythm, Melody, Register,
        testing::{chart, note},
    },
    generate::{DrumStyle, Groove, humanized},
    slides::slides_over,
};

const CHORDS: &str = "Am F C E";

fn tune(seed: u64) -> Vec<Note> {
    Melody { lowest: NoteNumber::saturating(62), span: 19, step: Beats(0.5), seed }
        .over(&chart(CHORDS))
        .unwrap()
}

fn bass(seed: u64, slides: bool) -> Vec<Note> {
    let style = BassStyle::ALL[seed as usize % BassStyle::ALL.len()];
    let plain = Bassline::new(style, Register::From(NoteNumber::saturating(28)));
    Bassline { seed, slides, ..plain }.under(&chart(CHORDS)).unwrap()
}

fn varied(notes: &[Note], amount: f64, keep: Option<Kept>, seed: u64) -> Vec<Note> {
    let variation = Variation { amount, keep, seed }.of(notes, &chart(CHORDS)).unwrap();
    variation.into_iter().map(|it| it.note).collect()
}

fn in_bar(notes: &[Note], bar: u32) -> Vec<&Note> {
    notes.iter().filter(|note| (note.start.0 / 4.0) as u32 == bar).collect()
}

/// The share of `old` notes that still start where they did, on their pitch.
fn kept(old: &[Note], new: &[Note]) -> f64 {
    let stays = |old: &&Note| new.iter().any(|new| (new.start, new.midi) == (old.start, old.midi));
    old.iter().filter(stays).count() as f64 / old.len() as f64
}

#[test]
fn a_melody_or_a_bassline_changes_and_is_still_itself() {
    for (seed, old) in (0..200).flat_map(|seed| [(seed, tune(seed)), (seed, bass(seed, false))]) {
        for (amount, least_kept) in [(0.1, 0.5), (0.5, 0.5), (1.0, 0.25)] {
            let new = varied(&old, amount, None, seed);
            let case = format!("seed {seed}, amount {amount}");
            assert!(kept(&old, &new) >= least_kept, "{case}: {}", kept(&old, &new));
            assert!((0..4).filter(|&bar| in_bar(&old, bar) != in_bar(&new, bar)).count() >= 3, "{case}");
            for bar in 0..4 {
                let [old, new] = [&old, &new].map(|notes| in_bar(notes, bar)[0]);
                assert_eq!((old.start, old.midi), (new.start, new.midi), "{case}");
            }
            assert!(new.windows(2).all(|pair| pair[0].end() <= pair[1].start), "{case}");
            for note in &new {
                assert!(note.length >= Beats(0.25) && note.start.is_multiple_of(Beats(0.25)), "{case}");
                let chart = chart(CHORDS);
                let is_in_key = chart.scale_over(chart.chord_at(note.start)).has(note.midi.get().into());
                assert!(is_in_key && note.end() <= Beats(16.0), "{case}: {note:?}");
            }
        }
    }
}

#[test]
fn a_greater_amount_changes_more_and_none_changes_nothing() {
    let mean_kept = |amount| {
        (0..100).map(|seed| kept(&tune(seed), &varied(&tune(seed), amount, None, seed))).sum::<f64>() / 100.0
    };
    assert!(mean_kept(0.2) > mean_kept(0.6) + 0.03 && mean_kept(0.6) > mean_kept(1.0) + 0.03);
    assert!(mean_kept(0.5) > 0.75);
    assert_eq!(varied(&tune(0), 0.0, None, 0), tune(0));
}

#[test]
fn a_seed_keeps_its_variation_and_seeds_differ() {
    let of_seed = |seed| format!("{:?}", varied(&tune(0), 0.5, None, seed));
    assert_eq!(of_seed(1), of_seed(1));
    assert!(HashSet::<String>::from_iter((0..50).map(of_seed)).len() > 45);
}

#[test]
fn the_rhythm_or_the_pitches_can_be_kept() {
    for seed in 0..50 {
        for old in [tune(seed), bass(4 + 6 * seed, false)] {
            let spans = |notes: &[Note]| Vec::from_iter(notes.iter().map(|it| (it.start, it.length)));
            let new = varied(&old, 0.7, Some(Kept::Rhythm), seed);
            assert!(spans(&new) == spans(&old) && new != old, "seed {seed}");
            let new =
                Variation { amount: 0.7, keep: Some(Kept::Pitches), seed }.of(&old, &chart(CHORDS)).unwrap();
            assert!(new.iter().all(|it| it.note.midi == old[it.source].midi), "seed {seed}");
        }
    }
}

#[test]
fn chords_keep_their_tones() {
    for (&rhythm, seed) in ChordRhythm::ALL[..4].iter().cycle().zip(0..80) {
        let old = ChordPart { rhythm, ..ChordPart::default() }.notes(&chart(CHORDS)).unwrap();
        let new = varied(&old, 0.6, None, seed);
        assert_ne!(new, old);
        assert!(new.chunk_by(|a, b| a.start == b.start).all(|chord| chord.len() == 3), "seed {seed}");
        assert_eq!(ChordChart::played(&new, None, Default::default()), Some(chart(CHORDS)), "seed {seed}");
    }
}

#[test]
fn drums_keep_their_pitches_and_their_hits_on_the_beat() {
    for (&style, seed) in DrumStyle::ALL.iter().cycle().zip(0..80) {
        let kit = Groove::from(style).notes(Beats(0.25), 4, &[].into()).unwrap();
        let kicks = kit.iter().filter(|hit| hit.midi.get() == 36);
        let steps = Vec::from_iter(kicks.map(|hit| note(hit.start.0, 0.0, 60)));
        for old in [kit.clone(), steps] {
            let new = Variation { amount: 0.7, keep: None, seed }.of(&old, &chart(CHORDS)).unwrap();
            assert!(new.iter().all(|it| it.note.midi == old[it.source].midi && it.note.length >= Beats(0.0)));
            let new = Vec::from_iter(new.into_iter().map(|it| it.note));
            let on_beats = Vec::from_iter(old.iter().filter(|hit| hit.start.0.fract() == 0.0).cloned());
            assert!(kept(&on_beats, &new) == 1.0 && new != old, "{style:?}");
            let places = HashSet::<_>::from_iter(new.iter().map(|hit| (hit.start.0.to_bits(), hit.midi)));
            assert_eq!(places.len(), new.len(), "{style:?}");
        }
    }
}

#[test]
fn every_slide_stays_on_one_note_and_leads_to_the_next() {
    for seed in 0..120 {
        let old = bass(seed, true);
        let new = varied(&old, 1.0, None, seed);
        for slide in old.iter().filter(|note| note.slide) {
            let under = Vec::from_iter(new.iter().filter(|note| slides_over(slide, note)));
            assert!(new.contains(slide) && under.len() == 1 && under[0].end() == slide.end(), "seed {seed}");
            assert!(new.iter().any(|it| (it.start, it.midi) == (slide.end(), slide.midi)), "seed {seed}");
        }
    }
}

#[test]
fn any_notes_at_all_give_notes_that_can_be_played_or_a_refusal() {
    for seed in 0..500 {
        let mut random = Random::new(seed);
        let any = |_| {
            let pitch = random.below(128) as i64;
            Note {
                slide: random.chance(0.1),
                ..note(random.between(0.0, 16.0), random.between(0.01, 3.0), pitch)
            }
        };
        let scattered = Vec::from_iter((0..seed % 40).map(any));
        let tune = humanized(&tune(seed), Beats(0.05), 0.1, seed).unwrap();
        for old in [scattered, tune.clone()] {
            match (Variation { amount: 1.0, keep: None, seed }).of(&old, &chart(CHORDS)) {
                Ok(new) => {
                    assert!(new.iter().all(|it| it.note.check().is_ok() && it.note.start.0 >= 0.0), "{seed}")
                }
                Err(error) => assert!(old != tune && error.cause.contains("nothing"), "{seed}"),
            }
        }
    }
    assert!(Variation { amount: 1.5, keep: None, seed: 0 }.of(&tune(0), &chart(CHORDS)).is_err());
}
