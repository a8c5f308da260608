//! The notation, through its text alone.

use humroll_error::{Error, ErrorCode};
use humroll_mangle as mangle;
use humroll_notation::{Details, Notation, RollNote, write};
use humroll_score::{Beats, Key, Meter, Note, NoteNumber, Ppq, Scale, Ticks};
use proptest::{collection::vec, prelude::*, sample::select};

const PPQ: Ppq = Ppq(96);
const GOOD: [&str; 3] = [
    "1|1 A2 1/8 v100 1|1.5 C3 1|2+1/3 E3 G3 1/4T v90\n2|1 Bb2 3/16 v64 2|1.25 D3 1/16 slide color=2",
    "1-4|1,3 C2 step v128; 1|1 F#2 1/16 x16 v70 pan=-0.25 # hats",
    "9|4.97 C-1,G9 1/4. muted porta cents=-30 release=0.1 fcut=1 fres=0 group=3 repeats=2",
];

fn read_in(text: &str, meter: Meter) -> Result<Vec<RollNote>, Error> {
    Notation(text.to_owned()).notes(meter)
}

/// Each note's MIDI number, start and length in ticks, and velocity in FL Studio's steps.
fn ticks(text: &str, meter: &str) -> Vec<(u8, i64, i64, u8)> {
    let notes = read_in(text, meter.parse().expect("a time signature")).expect("good notation");
    let row = |RollNote { note, .. }: RollNote| {
        (note.midi.get(), PPQ.ticks(note.start).0, PPQ.ticks(note.length).0, (note.velocity * 128.0) as u8)
    };
    notes.into_iter().map(row).collect()
}

/// All that FL Studio would store of the notes, in one order.
fn stored(notes: &[RollNote], ppq: Ppq) -> Vec<[i64; 15]> {
    let steps = |level: f64, steps: f64| (level * steps).round() as i64;
    let mut rows = Vec::from_iter(notes.iter().map(|RollNote { note, details }| {
        [
            ppq.ticks(note.start).0,
            ppq.ticks(note.end()).0,
            note.midi.get().into(),
            steps(note.velocity.into(), 128.0),
            note.slide.into(),
            note.porta.into(),
            note.color.into(),
            steps(details.pan, 64.0),
            details.cents.into(),
            steps(details.release, 128.0),
            steps(details.cutoff, 255.0),
            steps(details.resonance, 255.0),
            details.group.into(),
            details.repeats.into(),
            details.muted.into(),
        ]
    }));
    rows.sort_unstable();
    rows
}

fn meters() -> impl Strategy<Value = Meter> {
    (1..=16_u8, select(vec![1, 2, 4, 8, 16, 64]))
        .prop_map(|(numerator, denominator)| Meter { numerator, denominator })
}

fn details() -> impl Strategy<Value = Details> {
    let level = |steps: i32| (0..=steps).prop_map(move |step| f64::from(step) / f64::from(steps));
    let any = (
        level(128),
        -120..=120_i16,
        level(128),
        level(255),
        level(255),
        any::<u16>(),
        0..=14_u8,
        any::<bool>(),
    );
    let any = any.prop_map(|(pan, tens, release, cutoff, resonance, group, repeats, muted)| Details {
        pan: pan * 2.0 - 1.0,
        cents: tens * 10,
        release,
        cutoff,
        resonance,
        group,
        repeats,
        muted,
    });
    prop_oneof![Just(Details::default()), any]
}

/// Any that a piano roll of this resolution can hold. Few values make chords and doubled notes common.
fn notes(ppq: Ppq) -> impl Strategy<Value = Vec<RollNote>> {
    let quarter = i64::from(ppq.0);
    let time = move || {
        prop_oneof![(0..3_i64).prop_map(move |n| n * quarter), 0..8 * quarter, 0..49_000 * quarter]
            .prop_map(move |ticks| ppq.beats(Ticks(ticks)))
    };
    let flags = prop_oneof![Just((false, false, 0)), (any::<bool>(), any::<bool>(), 0..16_u8)];
    let note = (time(), time(), 0..128_i64, prop_oneof![Just(100), 0..=128_u8], flags, details());
    let note = note.prop_map(|(start, length, midi, velocity, (slide, porta, color), details)| {
        let plain = Note::new(start, length, NoteNumber::saturating(midi), f32::from(velocity) / 128.0);
        RollNote { note: Note { slide, porta, color, ..plain }, details }
    });
    vec(note, 0..24)
}

fn rolls() -> impl Strategy<Value = (Ppq, Vec<RollNote>)> {
    let resolutions = select(vec![24, 48, 72, 96, 120, 144, 168, 192, 384, 768, 960]).prop_map(Ppq);
    resolutions.prop_flat_map(|ppq| (Just(ppq), notes(ppq)))
}

fn keys() -> impl Strategy<Value = Option<Key>> {
    prop::option::of((0..12, select(Scale::ALL)).prop_map(|(root, scale)| Key::new(root, scale)))
}

/// The text from where `error` says that the mistake is.
fn pointed_at(text: &str, error: &Error) -> String {
    let place = |field: &str| error.fields[field].as_u64().expect("a number") as usize - 1;
    text.split('\n').nth(place("line")).expect("a line of the text").chars().skip(place("column")).collect()
}

proptest! {
    #[test]
    fn any_notes_read_back_as_they_were((ppq, notes) in rolls(), meter in meters(), key in keys()) {
        let text = write(&notes, meter, ppq, key);
        prop_assert_eq!(stored(&read_in(&text, meter)?, ppq), stored(&notes, ppq), "{}", text);
    }

    #[test]
    fn each_line_can_be_read_alone((ppq, notes) in rolls(), meter in meters()) {
        let text = write(&notes, meter, ppq, None);
        let lines = text.lines().map(|line| read_in(line, meter)).collect::<Result<Vec<_>, _>>()?;
        prop_assert_eq!(stored(&lines.concat(), ppq), stored(&notes, ppq));
    }

    #[test]
    fn notes_between_ticks_read_back_on_the_nearest(spans in vec((0.0..64.0, 0.02..8.0), 1..16), meter in meters()) {
        let note = |&(start, length)| Note::new(Beats(start), Beats(length), NoteNumber::MAX, 0.62).into();
        let notes: Vec<RollNote> = spans.iter().map(note).collect();
        let read = read_in(&write(&notes, meter, PPQ, None), meter)?;
        prop_assert_eq!(stored(&read, PPQ), stored(&notes, PPQ));
    }

    #[test]
    fn a_wrong_word_anywhere_is_refused_with_its_place(
        (ppq, notes) in rolls(),
        place in any::<prop::sample::Index>(),
        wrong in select(vec!["H2", "C", "G#9", "60", "v129", "v0.8", "1/0", "0|1", "1|0", "pan=2", "x0", "é4", "loud"]),
    ) {
        let good = write(&notes, Meter::default(), ppq, None);
        let gaps = Vec::from_iter(good.match_indices([' ', '\n']).map(|(at, _)| at + 1).chain([0]));
        let (before, after) = good.split_at(*place.get(&gaps));
        let text = format!("{before}{wrong} {after}");
        let error = read_in(&text, Meter::default()).unwrap_err();
        let rest_of_line = text[before.len()..].lines().next();
        prop_assert_eq!(Some(&*pointed_at(&text, &error)), rest_of_line);
        prop_assert!(error.code == ErrorCode::BadArguments && error.message.contains(wrong));
    }

    #[test]
    fn with_any_damage_text_gives_playable_notes_or_a_place(text in mangle::text(&GOOD)) {
        match read_in(&text, Meter::default()) {
            Ok(notes) => {
                prop_assert!(notes.iter().filter_map(RollNote::for_lane).all(|note| note.start >= Beats(0.0)
                    && note.check().is_ok()));
            }
            Err(error) => prop_assert!(pointed_at(&text, &error).starts_with(|it: char| !it.is_whitespace())),
        }
    }
}

#[test]
fn length_and_velocity_carry_on_and_nothing_else_does() {
    let notes = [(60, 0, 96, 100), (62, 96, 48, 80), (65, 96, 48, 80), (46, 432, 48, 80), (42, 512, 32, 1)];
    assert_eq!(ticks("1|1 C4; 1|2 1/8 D4, F4 v80 # two\r\n2|1.5 Bb2 2|2+1/3 f#2 1/8T v1", "4/4"), notes);
    let read = read_in("1|1 C4 slide pan=1 1|2 C4", Meter::default()).unwrap();
    assert_eq!((read[1].note.slide, read[1].details), (false, Details::default()));
}

#[test]
fn a_beat_follows_the_time_signature_and_a_length_does_not() {
    assert_eq!(ticks("2|6 C4 1/4.", "6/8"), [(60, 288 + 240, 144, 100)]);
    assert_eq!(ticks("2|3 C4 1/4.", "3/4"), [(60, 288 + 192, 144, 100)]);
}

#[test]
fn one_entry_can_fill_bars() {
    let starts = |text| Vec::from_iter(ticks(text, "4/4").into_iter().map(|note| note.1));
    assert_eq!(starts("1-2|1,3.5 C2 step"), [0, 240, 384, 624]);
    assert_eq!(starts("1|4 F#2 1/16 x5"), [288, 312, 336, 360, 384]);
}

#[test]
fn what_is_written_is_short_and_as_a_musician_would_put_it() {
    let text = "1|1 A2 1/8 v100 1|1.125 C3 1|2+1/3 E3 G3 1/8T v90 1|3.03 A3 47/384\n\
        3|1 C5 step v90 pan=-0.25 3|1 C#5 2/1 slide color=2";
    assert_eq!(write(&read_in(text, Meter::default()).unwrap(), Meter::default(), PPQ, None), text);
}

#[test]
fn a_mistake_is_answered_with_its_remedy() {
    for (text, place, remedy) in [
        ("C4 1|1", "line 1, column 1", "Start with BAR|BEAT"),
        ("1|1 C4\n1|5 D4", "line 2, column 1", "in 4/4 has beats 1 to 4"),
        ("1|1 C4 1/8 E4 1/4", "line 1, column 15", "second length"),
        ("1|1 1|2 C4", "line 1, column 1", "has no note"),
        ("1|1 C♯4 0.5", "line 1, column 9", "a length as 1/8"),
        ("1|1 Am", "line 1, column 5", "with its octave"),
        ("1|1 C4 color=1.5", "line 1, column 8", "a whole number from 0 to 15"),
        ("1|1 C4 slide=0", "line 1, column 8", "leave it out"),
        ("1|1 C4 step x4", "line 1, column 1", "List its beats"),
        ("1|1 C4 1-4000000000|1,2 C4 x99999", "line 1, column 8", "more than 100000"),
        ("25001|1 C4", "line 1, column 1", "100,000 beats"),
    ] {
        let message = read_in(text, Meter::default()).unwrap_err().message;
        assert!(message.contains(place) && message.contains(remedy), "{text}: {message}");
    }
}
