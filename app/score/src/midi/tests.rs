use humroll_dsp::Seconds;
use midly::{MidiMessage, Smf, TrackEventKind};

use super::*;
use crate::{Beats, Bpm, Note, NoteNumber, PitchCurve};

fn note(start: f64, length: f64, midi: i64) -> Note {
    Note::new(Beats(start), Beats(length), NoteNumber::saturating(midi), 1.0)
}

fn file_of(track: &[u8]) -> Vec<u8> {
    [b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk".as_slice(), &(track.len() as u32).to_be_bytes(), track].concat()
}

const END: &[u8] = b"\0\xff\x2f\0";
/// Middle C for a beat.
const ONE_NOTE: &[u8] = b"\0\x90\x3c\x7f\x60\x80\x3c\0";

/// In format 1, at 96 ticks a beat.
fn file_of_tracks(tracks: &[&[&[u8]]]) -> Vec<u8> {
    let chunk = |events: &&[&[u8]]| file_of(&[&events.concat(), END].concat())[14..].to_vec();
    let header = [&b"MThd\0\0\0\x06\0\x01\0"[..], &[tracks.len() as u8, 0, 96]].concat();
    header.into_iter().chain(tracks.iter().flat_map(chunk)).collect()
}

fn named(name: &[u8]) -> Vec<u8> {
    [&[0, 0xff, 0x03, name.len() as u8], name].concat()
}

fn notes_of(bytes: &[u8]) -> Vec<Note> {
    MidiFile::parse(bytes).unwrap().notes
}

/// The name of each, whether it is drums, and its notes.
fn parts_of(bytes: &[u8]) -> Vec<(Option<String>, bool, Vec<Note>)> {
    let song = MidiSong::parse(bytes).unwrap();
    let parts = song.parts().unwrap().into_iter();
    parts.map(|part| (part.name, part.is_drums, song.notes(part.selection, true))).collect()
}

#[test]
fn tempo_meter_chords_and_repeats_come_back() {
    let notes = vec![note(0.0, 1.0, 60), note(0.0, 3.0, 64), note(1.0, 0.5, 60), note(4.25, 0.25, 0)];
    let file = MidiFile { bpm: Bpm(140.0), meter: "6/8".parse().unwrap(), notes, is_drums: false };
    assert_eq!(MidiFile::parse(&file.to_bytes("哼唱")).unwrap(), file);
}

#[test]
fn a_bend_touches_only_its_own_note_and_returns_to_the_centre() {
    let notes = vec![note(0.0, 2.0, 60), note(1.0, 2.0, 64), note(2.0, 1.0, 67)];
    let file = MidiFile { notes, ..MidiFile::default() };
    let mut bent = file.clone();
    bent.notes[0].curve = PitchCurve::new([0.0, 1.0]).map(Into::into);
    let bytes = bent.to_bytes("");
    assert_eq!(MidiFile::parse(&bytes).unwrap(), file);
    assert_eq!(parts_of(&bytes), [(None, false, file.notes)]);

    let (mut wheels, mut heard) = ([0; 16], Vec::new());
    for event in &Smf::parse(&bytes).unwrap().tracks[0] {
        let TrackEventKind::Midi { channel, message } = event.kind else { continue };
        let wheel = &mut wheels[usize::from(channel.as_int())];
        match message {
            MidiMessage::PitchBend { bend } => *wheel = bend.as_int(),
            MidiMessage::NoteOff { key, .. } => heard.push((key.as_int(), channel.as_int(), *wheel)),
            _ => {}
        }
    }
    assert_eq!((heard, wheels), (vec![(60, 0, 4096), (64, 1, 0), (67, 0, 0)], [0; 16]));
}

#[test]
fn slides_go_on_a_wheel_that_is_wide_enough_and_come_back_as_slides() {
    let slide = |start, length, midi| Note { slide: true, ..note(start, length, midi) };
    let coloured = Note { porta: true, color: 5, ..note(4.0, 1.0, 36) };
    let notes =
        vec![note(0.0, 4.0, 36), slide(0.0, 0.5, 36), slide(1.0, 1.0, 50), slide(3.0, 1.0, 31), coloured];
    let file = MidiFile { notes, ..MidiFile::default() };
    let bytes = file.to_bytes("");
    assert_eq!(MidiFile::parse(&bytes).unwrap(), file);

    let mut range = 0.0;
    let mut now = 0;
    let mut keys = Vec::new();
    let mut bends = Vec::new();
    for event in &Smf::parse(&bytes).unwrap().tracks[0] {
        now += event.delta.as_int();
        let TrackEventKind::Midi { message, .. } = event.kind else { continue };
        match message {
            MidiMessage::Controller { controller, value } if controller == 6 => range = value.as_int().into(),
            MidiMessage::PitchBend { bend } => bends.push((now, range * bend.as_f32())),
            MidiMessage::NoteOn { key, .. } => keys.push(key.as_int()),
            _ => {}
        }
    }
    assert_eq!((range, keys), (24.0, vec![36, 36]));
    for (tick, semitones) in [(900, 0.0), (1440, 7.0), (2400, 14.0), (3360, 4.5), (3839, -5.0), (3840, 0.0)] {
        let (_, bend) = bends.iter().rfind(|(time, _)| *time <= tick).unwrap();
        assert!((bend - semitones).abs() < 0.1, "{bend} at {tick}");
    }
}

#[test]
fn running_status_late_offs_and_hanging_notes_are_read() {
    let track = [0, 0x90, 60, 127, 96, 60, 127, 0, 60, 0, 96, 60, 0, 0, 62, 127, 48, 0xFF, 0x2F, 0];
    let notes = MidiFile::parse(&file_of(&track)).unwrap().notes;
    assert_eq!(notes, [note(0.0, 1.0, 60), note(1.0, 1.0, 60), note(2.0, 0.5, 62)]);
}

#[test]
fn a_cut_off_file_is_refused_not_shortened() {
    let notes = (0..20).map(|beat| note(f64::from(beat), 1.0, 60)).collect();
    let bytes = MidiFile { notes, ..MidiFile::default() }.to_bytes("");
    for length in [4, 13, 30, bytes.len() - 9] {
        assert!(matches!(MidiFile::parse(&bytes[..length]), Err(MidiError::Damaged(_))), "{length}");
    }
}

#[test]
fn what_players_accept_is_read() {
    let plain = file_of_tracks(&[&[ONE_NOTE], &[b"\x60\x90\x3e\x7f\x60\x3e\0"]]);
    let second_track_at = 14 + 8 + ONE_NOTE.len() + END.len();
    let (first, second) = plain.split_at(second_track_at);
    let with_byte = |place: usize, byte: u8| [&plain[..place], &[byte], &plain[place + 1..]].concat();
    let length = (plain.len() as u32).to_le_bytes();
    for (what, bytes) in [
        (
            "running status after a marker",
            file_of(b"\0\x90\x3c\x7f\x60\x3c\0\0\xff\x06\x01A\0\x3e\x7f\x60\x3e\0"),
        ),
        ("and after SysEx", file_of(b"\0\x90\x3c\x7f\x60\x3c\0\0\xf0\x01\xf7\0\x3e\x7f\x60\x3e\0")),
        ("a clock and a velocity of 200", file_of(b"\0\x90\x3c\xc8\x30\xf8\x30\x3c\0\0\x3e\x7f\x60\x3e\0")),
        (
            "padding in a track",
            file_of(b"\0\x90\x3c\x7f\x60\x3c\0\0\x3e\x7f\x60\x3e\0\0\xff\x2f\0\x01\x02\x03"),
        ),
        ("a trailing byte", [&plain[..], b"\0"].concat()),
        ("trailing text", [&plain[..], b"Downloaded from somewhere"].concat()),
        ("padding between tracks", [first, b"\0", second].concat()),
        ("another kind of chunk", [first, b"XFIH\0\0\0\x04MTrk", second].concat()),
        ("a wrong count of tracks", with_byte(11, 9)),
        ("a length that is too short", with_byte(21, 6)),
        ("a length that takes in the next track", with_byte(21, 22)),
        ("a length past the end", with_byte(second_track_at + 6, 1)),
        ("RMID", [b"RIFF\0\0\0\0RMIDdata", &length[..], &plain, b"\0LIST\x04\0\0\0INFO"].concat()),
        ("24 frames of 8 ticks a second", [&plain[..12], b"\xe8\x08", &plain[14..]].concat()),
    ] {
        assert!(MidiSong::starts(&bytes[..MidiSong::SIGNATURE_BYTES]), "{what}");
        assert_eq!(notes_of(&bytes), [note(0.0, 1.0, 60), note(1.0, 1.0, 62)], "{what}");
    }
}

#[test]
fn overlapping_notes_of_one_pitch_last_until_the_next_or_their_own_end() {
    let legato = file_of(b"\0\x90\x3c\x7f\x60\x3c\x7f\x18\x3c\0\x48\x3c\x7f\x18\x3c\0\x60\x3c\0");
    assert_eq!(notes_of(&legato), [note(0.0, 1.0, 60), note(1.0, 1.0, 60), note(2.0, 1.25, 60)]);
    let unsustained = MidiSong::parse(&legato).unwrap().notes(MidiSelection::default(), false);
    assert_eq!(unsustained, [note(0.0, 1.0, 60), note(1.0, 0.25, 60), note(2.0, 0.25, 60)]);

    let doubled = file_of(b"\0\x90\x3c\x7f\0\x3c\x7f\x60\x3c\0\0\x3c\0");
    assert_eq!(notes_of(&doubled), [note(0.0, 1.0, 60)]);
    let one_off_short = file_of(b"\0\x90\x3c\x7f\x30\x3c\x7f\x30\x3c\0\x60\x3c\x7f\x30\x3c\0\x60\xff\x2f\0");
    assert_eq!(notes_of(&one_off_short), [note(0.0, 0.5, 60), note(0.5, 0.5, 60), note(2.0, 0.5, 60)]);
}

#[test]
fn the_pedal_holds_the_notes_of_its_own_part_until_it_rises() {
    let (down, up): (&[u8], &[u8]) = (b"\0\xb0\x40\x7f", b"\x30\xb0\x40\x3f");
    let staccato: &[u8] = b"\0\x90\x3c\x7f\x18\x3c\0\x48\x40\x7f\x18\x40\0\x48\x3c\x7f";
    let piano = [down, staccato, up, b"\x30\x80\x3c\0"];
    let held = [note(0.0, 2.0, 60), note(1.0, 1.5, 64), note(2.0, 1.0, 60)];
    let parts = parts_of(&file_of_tracks(&[&piano, &[ONE_NOTE]]));
    assert_eq!((&parts[0].2[..], &parts[1].2[..]), (&held[..], &[note(0.0, 1.0, 60)][..]));

    let pedal_track = [down, b"\x82\0\xb0\x40\0"];
    assert_eq!(notes_of(&file_of_tracks(&[&[ONE_NOTE], &pedal_track])), [note(0.0, 256.0 / 96.0, 60)]);
    let song = MidiSong::parse(&file_of_tracks(&[&piano])).unwrap();
    assert_eq!(song.notes(MidiSelection::default(), false)[0], note(0.0, 0.25, 60));
}

#[test]
fn each_track_and_channel_is_a_part_with_a_name_of_its_own() {
    let on_ten: &[u8] = b"\0\x99\x24\x7f\x60\x24\0";
    let on_two: &[u8] = b"\0\x91\x30\x7f\x60\x30\0";
    let tracks: [&[&[u8]]; 6] = [
        &[&named(b"The song")],
        &[on_ten],
        &[&named(b"808 Kick"), ONE_NOTE],
        &[&named(b"Fl\xfbte \0"), ONE_NOTE, on_two],
        &[&named("哼唱".as_bytes()), ONE_NOTE],
        &[ONE_NOTE],
    ];
    let parts = parts_of(&file_of_tracks(&tracks));
    let found = Vec::from_iter(parts.iter().map(|(name, is_drums, notes)| {
        (name.as_deref().unwrap(), *is_drums, Vec::from_iter(notes.iter().map(|note| note.midi.get())))
    }));
    let expected = [
        ("Drums", true, vec![36]),
        ("808 Kick", true, vec![60]),
        ("Flûte", false, vec![60]),
        ("Flûte (4)", false, vec![48]),
        ("哼唱", false, vec![60]),
        ("Track 6", false, vec![60]),
    ];
    assert_eq!(found, expected);

    let one_track = parts_of(&file_of(&[&named(b"The song"), ONE_NOTE, on_two, on_ten].concat()));
    assert_eq!(
        Vec::from_iter(one_track.into_iter().filter_map(|part| part.0)),
        ["Channel 1", "Channel 2", "Drums"]
    );
    let crowd = MidiSong::parse(&file_of_tracks(&[&[ONE_NOTE][..]; 129])).unwrap();
    assert!(matches!(crowd.parts(), Err(MidiError::TooManyParts)));
}

#[test]
fn tempo_changes_move_the_seconds_and_leave_the_beats() {
    let notes = Vec::from_iter((0..6).map(|beat| note(f64::from(beat), 1.0, 60)));
    let changes = [(Beats(2.0), Bpm(60.0)), (Beats(4.0), Bpm(240.0))];
    let file = MidiFile { notes, ..MidiFile::default() };
    let bytes = file.to_bytes_with_tempo_changes("", &changes);
    assert_eq!(MidiFile::parse(&bytes).unwrap(), file);

    let map = MidiSong::parse(&bytes).unwrap().tempo_map();
    assert_eq!([2.0, 4.0, 6.0].map(|beat| map.seconds(Beats(beat))), [1.0, 3.0, 3.5].map(Seconds));
    assert_eq!((map.bpm(), map.tempo_changes()), (Bpm(120.0), changes.to_vec()));

    let restated = file.to_bytes_with_tempo_changes("", &[(Beats(2.0), Bpm(120.0)), (Beats(9.0), Bpm(60.0))]);
    assert!(MidiSong::parse(&restated).unwrap().tempo_map().is_steady());
}
