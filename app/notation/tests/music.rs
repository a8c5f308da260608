//! Ranges, slides, keys and chords.

use humroll_notation::{
    Bars, BentNotes, Notation, NoteRange, Pitches, RollNote, chords_by_bar, key_of, write,
};
use humroll_score::{Beats, Meter, Note, NoteNumber, Ppq, Ticks, slides::slides_over};
use proptest::{collection::vec, prelude::*};

const PPQ: Ppq = Ppq(96);
const TICK: Beats = Beats(1.0 / 96.0);

fn notes(text: &str) -> Vec<Note> {
    Notation(text.to_owned()).lane_notes(Meter::default()).expect("good notation")
}

fn text(notes: impl IntoIterator<Item = Note>) -> String {
    write(&Vec::from_iter(notes.into_iter().map(RollNote::from)), Meter::default(), PPQ, None)
}

#[test]
fn ranges_are_read_as_people_write_them() {
    for bars in ["3", "3-4", "3-"] {
        assert_eq!(bars.parse::<Bars>().unwrap().to_string(), bars);
    }
    assert_eq!(serde_json::from_str::<Bars>("3").unwrap(), " 3 - 3".parse().unwrap());
    assert!(["", "0", "0-3", "4-3", "-3", "1.5", "3,4"].iter().all(|wrong| wrong.parse::<Bars>().is_err()));
    assert_eq!("C-1-B2, F#4".parse::<Pitches>(), "47-0,66".parse());
    assert_eq!("C-1".parse::<Pitches>().unwrap(), "0".parse().unwrap());
    assert!(["", "C", "C2-", "128", "C2-B"].iter().all(|wrong| wrong.parse::<Pitches>().is_err()));
}

#[test]
fn a_range_takes_a_slide_with_its_note_and_never_without() {
    let all = notes("1|4 C2 1/2 2|1 C3 1/8 slide 2|3 C3 1/4 3|1 D3 slide");
    let chosen = |bars: &str, pitches: &str| {
        let range = NoteRange { bars: bars.parse().ok(), pitches: pitches.parse().ok() };
        text(all.iter().zip(range.select(&all, Meter::default())).filter(|it| it.1).map(|it| it.0.clone()))
    };
    assert_eq!(chosen("1", ""), "1|4 C2 1/2 v100\n2|1 C3 1/8 v100 slide");
    assert_eq!(chosen("", "C2"), chosen("1", ""));
    assert_eq!(chosen("2-", "C3"), "2|3 C3 1/4 v100");
    assert_eq!(chosen("3", ""), "3|1 D3 1/4 v100 slide");
}

#[test]
fn a_slide_moves_with_its_note_and_stops_short_of_the_next() {
    let old = notes("1|1.75 C2 1/4 1|2.25 G2 1/8 slide 1|3 D2 1/4");
    let mut moved = notes("1|2 C2 1/4 v90 1|2 G2 1/8 v1 slide 1|2.75 D2 1/4 v100");
    assert_eq!(BentNotes::among(&old).follow(&mut moved, TICK), 0);
    assert_eq!(text(moved), "1|2 C2 1/4 v90 1|2.5 G2 1/16 slide 1|2.75 D2 1/4 v100");
}

/// For each pair of notes, whether the first bends the second.
fn bends(notes: &[Note]) -> Vec<bool> {
    notes.iter().flat_map(|slide| notes.iter().map(|note| slides_over(slide, note))).collect()
}

proptest! {
    #[test]
    fn slides_bend_the_same_notes_after_any_move_or_are_counted(
        drawn in vec((0..400_i64, 1..100_i64, any::<bool>(), 0..2_u8, -24..=24_i64), 1..12),
    ) {
        let beats = |ticks| PPQ.beats(Ticks(ticks));
        let note = |start, length| Note::new(beats(start), beats(length), NoteNumber::MAX, 0.5);
        let old = Vec::from_iter(drawn.iter().map(|&(start, length, slide, color, _)| Note { slide, color, ..note(start, length) }));
        // A slide that bends nothing has no note to follow.
        let is_idle = |slide: &Note| slide.slide && !old.iter().any(|note| slides_over(slide, note));
        let kept = old.iter().zip(&drawn).filter(|(note, _)| !is_idle(note));
        let (old, mut moved): (Vec<Note>, Vec<Note>) = kept
            .map(|(note, &(start, .., by))| (note.clone(), Note { start: beats((start + by).max(0)), ..note.clone() }))
            .unzip();
        let astray = BentNotes::among(&old).follow(&mut moved, TICK);
        prop_assert!(astray > 0 || bends(&old) == bends(&moved));
        prop_assert!(moved.iter().all(|note| note.start.0 > -1e-9 && PPQ.ticks(note.length) > Ticks(0)));
    }

    #[test]
    fn the_slides_of_a_legato_line_always_have_room(
        line in vec((0..47_i64, 1..48_i64, -12..=12_i64), 1..8),
    ) {
        let beats = |ticks| PPQ.beats(Ticks(ticks));
        let mut old = Vec::new();
        let mut moved = Vec::new();
        for (place, &(delay, length, by)) in (1..).zip(&line) {
            let held = Note::new(beats(48 * place), beats(48), NoteNumber::MIN, 0.5);
            let slide = Note { start: held.start + beats(delay), length: beats(length.min(48 - delay)), slide: true, ..held.clone() };
            moved.extend([Note { start: held.start + beats(by * 11 / 12), ..held.clone() }, slide.clone()]);
            old.extend([held, slide]);
        }
        prop_assert_eq!(BentNotes::among(&old).follow(&mut moved, TICK), 0);
        prop_assert_eq!(bends(&old), bends(&moved));
    }
}

fn harmony(text: &str) -> Option<(String, String)> {
    let notes = notes(text);
    let key = key_of(&notes, None)?;
    let chords = chords_by_bar(&notes, Meter::default(), key);
    Some((
        key.to_string(),
        Vec::from_iter(chords.iter().map(|(bar, name)| format!("{bar}:{name}"))).join(" "),
    ))
}

#[test]
fn played_chords_are_named_and_suggested_ones_are_in_brackets() {
    for (text, key, chords) in [
        (
            "1|1 F3 Ab3 C4 2/1 3|1 Db3 F3 Ab3 1/2 3|3 Eb3 G3 Bb3 5|1 E3 G3 Bb3 C4 1/1",
            "F minor",
            "1:Fm 2:Fm 3:Db,Eb 5:C7/E",
        ),
        (
            "1|1 A1 1/8 x6 1|4 E2 x2 2|1 F1 x8 3|1 C2 x8 4|1 G1 x6 4|4 B1 x2",
            "A minor",
            "1:(Am) 2:(F) 3:(C) 4:(G)",
        ),
        (
            "1|1 C4 1|2 E4 1|3 G4 1|4 E4 2|1 B3 2|2 D4 2|3 F4 2|4 G4 3|1 C4 1/1",
            "C major",
            "1:(C) 2:(G7) 3:(C)",
        ),
        (
            "1|1,2 G4 1|3,4 D5 2|1,2 E5 2|3 D5 1/2 3|1,2 C5 1/4 3|3,4 B4 4|1,2 A4 4|3 G4 1/2",
            "G major",
            "1:(G) 2:(Em) 3:(C) 4:(G)",
        ),
    ] {
        assert_eq!(harmony(text), Some((key.to_owned(), chords.to_owned())));
    }
}

#[test]
fn a_bassline_of_roots_is_in_the_key_of_its_first_if_it_can_be() {
    for (roots, key) in
        [("A F C G", "A minor"), ("C G A F", "C major"), ("F Db Ab Eb", "F minor"), ("E D C B", "E minor")]
    {
        let bars =
            Vec::from_iter(roots.split(' ').zip(1..).map(|(root, bar)| format!("{bar}|1 {root}1 1/1")));
        assert_eq!(key_of(&notes(&bars.join(" ")), None), key.parse().ok(), "{roots}");
    }
}

#[test]
fn drums_and_too_few_pitches_have_no_key() {
    for text in [
        "",
        "1|1,2,3,4 C4 step",
        "1|1 C2 1|2 G2",
        "1|1,3 C2 1/16 1|2,4 D2 1|1 F#2 x16",
        "1|1,2,3,4 C2 1/16 1|2,4 D#2 1|1.5,2.5,3.5,4.5 A#2",
    ] {
        assert_eq!(harmony(text), None, "{text}");
    }
}

#[test]
fn a_stated_key_holds_if_the_notes_are_in_it() {
    let dorian = "D dorian".parse().ok();
    assert_eq!(key_of(&notes("1|1 C4 E4 G4"), dorian), dorian);
    assert_eq!(key_of(&notes("1|1 E4 G#4 B4"), dorian), "E major".parse().ok());
}
