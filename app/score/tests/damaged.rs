//! Whatever is typed or dropped is either refused, or read as something that can be written and read again.

use std::{
    fmt::{Debug, Display},
    str::FromStr,
};

use humroll_mangle as mangle;
use humroll_score::{
    Auto, Beats, Bpm, Grid, Key, KeyChoice, Meter, MidiFile, MidiSong, Note, NoteNumber, Scale,
    arrange::{ChordChart, ChordPart},
    generate::{ChordQuality, Progression, chord_notes, note_named, scale_named, scale_notes},
};
use proptest::prelude::*;

fn survives_writing<T: FromStr + Display + PartialEq + Debug>(text: &str) {
    if let Ok(read) = text.parse::<T>() {
        assert_eq!(read.to_string().parse().ok(), Some(read));
    }
}

fn is_playable(note: &Note) -> bool {
    let end = note.start + note.length;
    note.start.0 >= 0.0
        && note.length.0 > 0.0
        && end <= Beats::FURTHEST
        && (0.0..=1.0).contains(&note.velocity)
}

fn midi_files() -> [Vec<u8>; 2] {
    let note =
        |at: i64| Note::new(Beats(at as f64 / 3.0), Beats(0.5), NoteNumber::saturating(48 + 5 * at), 0.7);
    let ours = MidiFile { notes: (0..6).map(note).collect(), ..MidiFile::default() };
    // Running status, a tempo, a time signature, the pedal, and a note that never ends.
    let track = b"\0\xff\x51\x03\x07\xa1\x20\0\xff\x58\x04\x06\x03\x18\x08\0\x90\x3c\x40\x30\x3c\0\
        \0\xb0\x40\x7f\x81\0\x90\x3e\x7f\x60\xff\x2f\0";
    let header = b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk";
    [ours.to_bytes("Bass"), [header, &(track.len() as u32).to_be_bytes()[..], track].concat()]
}

proptest! {
    #[test]
    fn settings(text in mangle::text(&["F# minor", "Bb dorian", "C♯m", "auto", "1/16T", "6/8", "87.5"])) {
        survives_writing::<Key>(&text);
        survives_writing::<KeyChoice>(&text);
        survives_writing::<Grid>(&text);
        survives_writing::<Meter>(&text);
        if let Ok(Some(tempo)) = text.parse().map(Auto::<Bpm>::given) {
            prop_assert!(Bpm::MIN <= tempo && tempo <= Bpm::MAX);
        }
    }

    #[test]
    fn notes_chords_and_scales_by_name(
        root in mangle::text(&["C4", "F#3", "Bb-1", "e♭ 5", "G9", "60"]),
        kind in mangle::text(&["maj7", "m7b5", "sus4", "harmonic minor", "dorian"]),
        count in -2_i64..12,
    ) {
        let Ok(root) = note_named(&root) else { return Ok(()) };
        prop_assert_eq!(note_named(&root.get().to_string()), Ok(root));
        let chord = kind.parse::<ChordQuality>().and_then(|quality| chord_notes(root, quality, count));
        let scale = scale_named(&kind).and_then(|scale| scale_notes(root, scale, count));
        for notes in [chord, scale].into_iter().flatten() {
            prop_assert!(notes.len() >= 2 && notes.is_sorted() && notes[0] >= root);
        }
    }

    #[test]
    fn progressions(
        text in mangle::text(&["I-V-vi-IV", "ii7 – V7 – Imaj7", "i, bVII, bVI | V7sus4", "vii°-#ivø7", "12-bar-blues"]),
        scale in prop::sample::select(Scale::ALL),
        tonic in 0_i64..128,
    ) {
        let Ok(chords) = Progression::parse(&text, scale) else { return Ok(()) };
        let chart = ChordChart::of_progression(&chords, Key::new(tonic as i32, scale), Meter::default(), Beats(4.0))?;
        let part = ChordPart { lowest: Some(NoteNumber::saturating(tonic)), ..ChordPart::default() };
        if let Ok(notes) = part.notes(&chart) {
            prop_assert!(notes.len() >= 2 * chords.chord_count() && notes.iter().all(is_playable));
        }
    }

    #[test]
    fn chord_charts(text in mangle::text(&["Am F C G", "Dm7 | G7/B C | ii7 V7", "i-bVII-F#m7b5", "12-bar-blues"])) {
        let Ok(chart) = ChordChart::parse(&text, None, Meter::default()) else { return Ok(()) };
        prop_assert!(ChordPart::default().notes(&chart)?.iter().all(is_playable));
        prop_assert!(ChordChart::parse(&chart.to_string(), None, Meter::default()).is_ok(), "{chart}");
    }

    #[test]
    fn midi(bytes in mangle::bytes(&midi_files())) {
        let Ok(file) = MidiFile::parse(&bytes) else { return Ok(()) };
        prop_assert!(file.notes.iter().all(is_playable), "{file:?}");
        prop_assert!(Bpm::MIN <= file.bpm && file.bpm <= Bpm::MAX && file.meter.bar().0 > 0.0, "{file:?}");
        let tempo_map = MidiSong::parse(&bytes)?.tempo_map();
        prop_assert!(file.notes.iter().all(|note| tempo_map.seconds(note.end()).0.is_finite()), "{tempo_map:?}");
        prop_assert_eq!(MidiFile::parse(&file.to_bytes("")).map(|again| again.meter).ok(), Some(file.meter));
    }
}
