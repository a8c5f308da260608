use super::*;
use crate::{
    Note, NoteNumber,
    arrange::{
        BassStyle, Bassline, ChordPart, Register,
        testing::{chart, melody, note},
    },
    generate::{DrumStyle, Groove, humanized},
};

#[test]
fn names_and_numerals_are_read_and_written_as_names() {
    for (text, names, key) in [
        ("Am F C G", "Am F C G", "A minor"),
        ("C, G/B, Amin7, FM7", "C G/B Am7 Fmaj7", "C major"),
        ("Dm7 G7 Cmaj7", "Dm7 G7 Cmaj7", "C major"),
        ("Dm Bb Gm A7", "Dm Bb Gm A7", "D minor"),
        ("F G Am Am", "F G Am Am", "A minor"),
        ("ii-V-I", "Dm G C", "C major"),
        ("i-VI-III-VII", "Cm Ab Eb Bb", "C minor"),
        ("| Am | F G | C C C E7 |", "Am | F G | C C C E7", "A minor"),
        ("C G |", "C G |", "C major"),
        ("12-bar-blues", "C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 G7", "C major"),
    ] {
        let read = chart(text);
        assert_eq!((read.to_string(), read.key().to_string()), (names.into(), key.into()));
        assert_eq!(chart(names).chords(), read.chords());
    }
    let in_key = ChordChart::parse("i bVII Db", "F minor".parse().ok(), Meter::default()).unwrap();
    assert_eq!(in_key.to_string(), "Fm Eb Db");
}

#[test]
fn a_wrong_chord_is_named_with_the_right_forms() {
    for (text, wrong) in
        [("Am H7", "\"H7\""), ("C/D", "\"C/D\""), (" | ", "\" | \""), ("", "\"\""), ("ié", "\"ié\"")]
    {
        let error = ChordChart::parse(text, None, Meter::default()).unwrap_err().to_string();
        assert!(error.starts_with(wrong) && error.contains("G7/B"), "{error}");
    }
}

#[test]
fn a_chart_goes_round_or_is_cut_to_any_length() {
    let lasting = |beats| chart("Am | F G").lasting(Beats(beats)).map(|it| (it.to_string(), it.end().0));
    assert_eq!(lasting(12.0).unwrap(), ("Am | F G | Am".into(), 12.0));
    assert_eq!(lasting(5.0).unwrap(), ("Am F".into(), 5.0));
    assert!(lasting(0.0).is_err() && lasting(1e6).is_err());
}

#[test]
fn a_chord_from_outside_the_key_alters_the_scale_over_it() {
    for (key, chord, scale) in [
        ("A minor", "E7", "C D E F G# A B"),
        ("C", "Bb", "C D E F G A Bb"),
        ("C", "Fm", "C D E F G Ab B"),
        ("C", "D", "C D E F# G A B"),
        ("C", "Ab", "C D Eb F G Ab B"),
        ("C blues", "F7", "C Eb F F# G Bb"),
    ] {
        let chart = ChordChart::parse(chord, key.parse().ok(), Meter::default()).unwrap();
        let classes = scale.split(' ').map(|name| name.parse::<Chord>().unwrap().root());
        assert_eq!(chart.scale_over(chart.chord_at(Beats(0.0))), classes.collect(), "{chord} in {key}");
    }
}

#[test]
fn every_key_has_loops_that_start_on_its_tonic_and_stay_in_it() {
    for (&scale, seed) in Scale::ALL.iter().cycle().zip(0..130) {
        let key = Key::new(seed as i32, scale);
        let chart = ChordChart::well_known(key, Meter::default(), seed);
        assert_eq!((chart.chord_at(Beats(0.0)).root(), chart.end()), (key.root(), Beats(16.0)));
        assert!(chart.chords().iter().all(|it| Chord::triads_of(key).contains(&it.chord)), "{chart}");
    }
}

#[test]
fn chords_that_are_played_loosely_or_pushed_are_found_on_their_bars() {
    let wanted = chart("Am F C G");
    let block = ChordPart::default().notes(&wanted).unwrap();
    for seed in 0..20 {
        let loose = humanized(&block, Beats(0.08), 0.1, seed).unwrap();
        assert_eq!(ChordChart::played(&loose, None, Meter::default()).as_ref(), Some(&wanted));
    }
    let pushed =
        |it: &Note| Note { start: (it.start - Beats(0.5)).max(Beats(0.0)), length: Beats(3.5), ..it.clone() };
    let pushed = Vec::from_iter(block.iter().map(pushed));
    assert_eq!(ChordChart::played(&pushed, None, Meter::default()), Some(wanted));
}

#[test]
fn drums_and_a_melody_with_one_chord_play_no_chart() {
    let drums = Groove::from(DrumStyle::Rock).notes(Beats(0.25), 2, &[].into()).unwrap();
    let mut tune = melody(&[60, 62, 64, 65, 67, 65, 64, 62]);
    tune.extend([60, 64, 67].map(|midi| note(8.0, 4.0, midi)));
    assert_eq!([drums, tune].map(|notes| ChordChart::played(&notes, None, Meter::default())), [None, None]);
}

#[test]
fn the_chords_over_a_bassline_stand_on_its_roots() {
    for text in ["Am F C G", "C Em F G", "Dm G C Am"] {
        let wanted = chart(text);
        for style in [BassStyle::Root, BassStyle::Groove, BassStyle::Walking, BassStyle::Octaves] {
            let line =
                Bassline::new(style, Register::From(NoteNumber::saturating(28))).under(&wanted).unwrap();
            let fitted = ChordChart::fitted(&[line], wanted.key(), Meter::default()).unwrap();
            assert_eq!(fitted[0].to_string(), text, "{style:?}");
        }
    }
}
