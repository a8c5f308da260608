use std::collections::HashSet;

use super::*;
use crate::{
    Key, Meter, Scale,
    arrange::testing::{chart, pitches},
    generate::scale_notes,
};

const CHARTS: [&str; 5] =
    ["Am F C G", "C G Am F", "Dm7 G7 Cmaj7 Cmaj7", "Am G F E", "Eb | Cm Gm | Ab | Bb7 Eb"];

fn melody(seed: u64) -> Melody {
    Melody { lowest: NoteNumber::saturating(62), span: 19, step: Beats(0.5), seed }
}

/// Eight bars over each chart, for many seeds.
fn tunes() -> impl Iterator<Item = (ChordChart, Vec<Note>)> {
    CHARTS.into_iter().cycle().zip(0..300).map(|(text, seed)| {
        let chart = chart(text).lasting(Beats(32.0)).unwrap();
        let notes = melody(seed).over(&chart).unwrap();
        (chart, notes)
    })
}

fn bar(notes: &[Note], index: usize) -> Vec<Note> {
    let start = Beats(4.0 * index as f64);
    let within = notes.iter().filter(|note| (start..start + Beats(4.0)).contains(&note.start));
    within.map(|note| Note { start: note.start - start, velocity: 0.0, ..note.clone() }).collect()
}

fn moves(notes: &[Note]) -> Vec<i32> {
    notes.windows(2).map(|pair| i32::from(pair[1].midi.get()) - i32::from(pair[0].midi.get())).collect()
}

fn share(cases: impl Iterator<Item = bool>) -> f64 {
    let cases = Vec::from_iter(cases);
    cases.iter().filter(|&&holds| holds).count() as f64 / cases.len() as f64
}

#[test]
fn a_seed_keeps_its_tune_and_seeds_differ() {
    assert_eq!(
        pitches(&melody(1).over(&chart("Am F C G")).unwrap()),
        [69, 71, 72, 69, 69, 72, 72, 74, 76, 72, 71, 69, 67]
    );
    assert_eq!(HashSet::<Vec<u8>>::from_iter(tunes().map(|(_, notes)| pitches(&notes))).len(), 300);
}

#[test]
fn it_follows_the_chords() {
    let mut resolutions = Vec::new();
    for (chart, notes) in tunes() {
        for (index, note) in notes.iter().enumerate() {
            let chord = chart.chord_at(note.start + note.length / 2.0);
            assert!(chart.scale_over(chord).has(note.midi.get().into()), "{chart}");
            if !chord.contains(note.midi) {
                assert!(note.length <= Beats(1.0) && note.start.0 % 4.0 != 0.0, "{chart}: {note:?}");
                resolutions.push((1..=2).contains(&notes[index + 1].midi.get().abs_diff(note.midi.get())));
            }
        }
    }
    // There are passing notes, two a tune and more, and they move on by step.
    assert!(resolutions.len() > 2 * 300);
    assert!(share(resolutions.into_iter()) > 0.97);
}

#[test]
fn it_repeats_its_motif_and_varies_it() {
    let mut directions = Vec::new();
    for (_, notes) in tunes() {
        let motif = bar(&notes, 0);
        assert!(motif.len() >= 3);
        let starts = |notes: &[Note]| Vec::from_iter(notes.iter().map(|note| note.start.0));
        let opening = motif.iter().filter(|note| note.start < Beats(2.0)).count();
        assert_eq!(starts(&bar(&notes, 4)), starts(&motif));
        for variant in [2, 6].map(|index| bar(&notes, index)) {
            assert_eq!(starts(&variant[..opening]), starts(&motif[..opening]));
            assert_ne!(variant, motif);
            let pairs = moves(&variant[..opening]).into_iter().zip(moves(&motif));
            directions.extend(pairs.map(|(a, b)| a.signum() == b.signum()));
        }
    }
    assert!(share(directions.into_iter()) > 0.9);
    assert!(share(tunes().map(|(_, notes)| bar(&notes, 4) == bar(&notes, 0))) > 0.7);
}

#[test]
fn it_breathes_every_two_bars_after_a_long_note() {
    for (_, notes) in tunes() {
        for last in [1, 3, 5].map(|index| bar(&notes, index).pop().unwrap()) {
            assert!(last.length >= Beats(1.0) && last.end() <= Beats(3.0), "{last:?}");
        }
    }
}

#[test]
fn it_can_be_sung() {
    let all = Vec::from_iter(tunes().flat_map(|(_, notes)| moves(&notes)));
    let of_size = |sizes: &[i32]| share(all.iter().map(|by| sizes.contains(&by.abs())));
    assert!(of_size(&[1, 2]) > 0.45 && of_size(&[0]) < 0.2 && of_size(&[0, 1, 2, 3, 4, 5]) > 0.9);
    assert!(of_size(&[6, 10, 11]) < 0.005 && all.iter().all(|by| by.abs() <= 12));
    assert!(tunes().all(|(_, notes)| HashSet::<u8>::from_iter(pitches(&notes)).len() >= 4));
}

#[test]
fn without_chords_it_stays_in_its_scale_and_comes_home_in_any_meter_and_step() {
    let meters = ["4/4", "3/4", "6/8", "7/8", "12/8"].map(|it| it.parse::<Meter>().unwrap());
    let steps = [1.0, 0.5, 0.25, 1.0 / 3.0, 2.0, 0.7, 40.0];
    for seed in 0..1000_usize {
        let scale = Scale::ALL[seed % Scale::ALL.len()];
        let meter = meters[seed % meters.len()];
        let length = meter.bar() * [4.0, 1.0, 2.0, 3.0, 0.1, 5.5, 17.0, 8.0, 6.0][seed % 9];
        let octaves = 1 + seed as i64 % 2;
        let chart = ChordChart::cadences(Key::new(2, scale), meter, length).unwrap();
        let melody =
            Melody { span: 12 * octaves - 1, step: Beats(steps[seed % steps.len()]), ..melody(seed as u64) };
        let notes = melody.over(&chart).unwrap();
        let allowed = scale_notes(melody.lowest, scale, octaves).unwrap();
        assert!(notes.iter().all(|it| allowed.contains(&it.midi) && it.check().is_ok()), "seed {seed}");
        assert!(notes.windows(2).all(|pair| (pair[0].end() - pair[1].start).0 < 1e-9), "seed {seed}");
        let last = notes.last().unwrap();
        assert!(last.midi.pitch_class() == 2 && (last.end() - length).0.abs() < 1e-9, "seed {seed}");
    }
}

#[test]
fn what_cannot_be_played_is_refused() {
    for wrong in [
        Melody { step: Beats(1e-300), ..melody(0) },
        Melody { step: Beats(f64::NAN), ..melody(0) },
        Melody { span: 70, ..melody(0) },
        Melody { span: 5, ..melody(0) },
    ] {
        assert!(wrong.over(&chart("C")).is_err(), "{wrong:?}");
    }
}
