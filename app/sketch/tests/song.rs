//! One tempo, time signature and key for all lanes; lanes without a take; and sketches of format 1.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::{fs, ops::ControlFlow, path::Path};

use humroll_dsp::{Pitch, SampleRate, Seconds, synth};
use humroll_score::{Beats, Bpm, Key, Meter, MidiFile, MidiSong, Note, NoteNumber};
use humroll_sketch::{Lane, Models, NoteChange, NoteEdits, Settings, Sketch, Song, Take};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;

/// The stored sketch has scripts.
#[global_allocator]
static ALLOCATOR: humroll_sketch::MeteredAllocator = humroll_sketch::MeteredAllocator;

/// In A minor, with every note of its scale. One starts on each beat.
const TUNE: [u8; 10] = [57, 59, 60, 62, 64, 65, 67, 64, 60, 57];

fn go_on(_: Option<f32>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn no_models() -> Models {
    Models::only_in("nowhere".as_ref())
}

fn from<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

fn key(name: &str) -> Option<Key> {
    name.parse().ok()
}

fn written(pitches: &[u8]) -> Vec<Note> {
    let note = |(beat, &midi): (u8, &u8)| {
        Note::new(Beats(beat.into()), Beats(1.0), NoteNumber::saturating(midi.into()), 0.5)
    };
    (0..).zip(pitches).map(note).collect()
}

fn pitches(lane: &Lane) -> Vec<u8> {
    lane.unmuted().map(|it| it.note.midi.get()).collect()
}

fn tune_up(semitones: i8) -> Vec<u8> {
    TUNE.iter().map(|midi| midi.saturating_add_signed(semitones)).collect()
}

struct Fixture {
    sketch: Sketch,
    home: TempDir,
}

impl Fixture {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        Self { sketch: Sketch::create(&home.path().join("idea"), &no_models()).unwrap(), home }
    }

    /// Hums the tune into `lane`, or a new one.
    fn hum(&mut self, lane: Option<&str>, bpm: f64, semitones: i8) -> Lane {
        let beat = 60.0 / bpm;
        let tone = |(at, midi): (u8, u8)| {
            synth::Tone::new(Seconds(0.5 + beat * f64::from(at)), Seconds(0.85 * beat), Pitch(midi.into()))
        };
        let rate = SampleRate(22_050);
        let path = self.home.path().join("hum.wav");
        let tones = Vec::from_iter((0..).zip(tune_up(semitones)).map(tone));
        humroll_audio::write_wav(&path, &synth::hum(&tones, rate), rate).unwrap();
        self.import(&path, lane, json!({ "bpm": bpm, "bar_one": 0.5, "grid": "1/4" }))
    }

    fn import(&mut self, path: &Path, lane: Option<&str>, settings: Value) -> Lane {
        self.sketch.add_take(&Take::read(path, &mut go_on).unwrap(), lane, &from(settings)).unwrap()
    }

    fn midi(&mut self, bpm: f64, meter: &str) -> Lane {
        let file =
            MidiFile { bpm: Bpm(bpm), meter: meter.parse().unwrap(), notes: written(&TUNE), is_drums: false };
        let path = self.home.path().join("tune.mid");
        fs::write(&path, file.to_bytes("Tune")).unwrap();
        self.import(&path, None, json!({}))
    }

    fn song(&self) -> Song {
        self.sketch.current_version().song()
    }

    fn lane(&self, lane: &Lane) -> Lane {
        self.sketch.lane(Some(&lane.id)).unwrap()
    }

    fn set(&mut self, lane: &Lane, settings: Value) {
        self.sketch.set(Some(&lane.id), &from(settings), None).unwrap();
    }

    fn set_song(&mut self, change: Value) {
        self.sketch.set_song(from(change), None).unwrap();
    }

    fn notes(&self) -> Vec<Vec<Note>> {
        self.sketch.lanes().iter().map(Lane::output_notes).collect()
    }

    fn text(&self) -> String {
        fs::read_to_string(self.home.path().join("idea/sketch.toml")).unwrap()
    }

    fn reopened_as(self, text: &str) -> Self {
        let folder = self.home.path().join("idea");
        drop(self.sketch);
        fs::write(folder.join("sketch.toml"), text).unwrap();
        Self { sketch: Sketch::open(&folder, &no_models(), &mut go_on).unwrap(), ..self }
    }
}

#[test]
fn the_song_follows_its_only_lane_and_holds_once_there_is_another() {
    let mut idea = Fixture::new();
    let first = idea.hum(None, 100.0, 0);
    idea.set(&first, json!({ "bpm": 200 }));
    assert_eq!((idea.song().bpm, idea.song().key), (Bpm(200.0), key("A minor")));
    idea.set(&first, json!({ "bpm": 100 }));

    let second = idea.hum(None, 140.0, 0);
    assert_eq!(second.phrase.placement.bpm(), Bpm(140.0));
    assert_eq!(MidiFile::parse(&second.to_midi()).unwrap().bpm, Bpm(100.0));
    idea.sketch.remove_lane(Some(&first.id)).unwrap();
    assert_eq!(idea.song().bpm, Bpm(100.0));

    let before = idea.notes();
    idea.set_song(json!({ "bpm": 87.5 }));
    assert_eq!((idea.song().bpm, idea.notes()), (Bpm(87.5), before));
    idea.set_song(json!({ "bpm": "auto" }));
    assert_eq!(idea.song().bpm, Bpm(140.0));
}

#[test]
fn the_first_file_gives_the_time_signature_and_every_kind_of_lane_follows_it() {
    let mut idea = Fixture::new();
    idea.sketch.add_lane(&[], &Settings::default()).unwrap();
    idea.midi(90.0, "3/4");
    idea.midi(120.0, "5/4");
    idea.hum(None, 120.0, 0);
    for meter in ["3/4", "6/8"] {
        let meter: Meter = meter.parse().unwrap();
        assert_eq!(idea.song().meter, meter);
        assert!(idea.sketch.lanes().iter().all(|lane| lane.phrase.meter == meter));
        idea.set_song(json!({ "meter": "6/8" }));
    }
}

#[test]
fn a_take_in_any_other_key_is_moved_into_the_songs_whether_that_was_heard_or_chosen() {
    for (semitones, is_chosen) in [(2, false), (-5, false), (5, false), (1, true), (-3, true), (5, true)] {
        let mut idea = Fixture::new();
        if is_chosen {
            idea.set_song(json!({ "key": "A minor" }));
        }
        let first = idea.hum(None, 120.0, 0);
        let second = idea.hum(None, 120.0, semitones);
        assert_eq!(idea.lane(&first).shift_to_song_key(), None);
        assert_eq!(second.shift_to_song_key(), Some(-i32::from(semitones)), "{semitones} {is_chosen}");

        idea.sketch.move_to_song_key(Some(&second.id)).unwrap();
        let moved = idea.lane(&second);
        assert_eq!(
            (pitches(&moved), moved.key(), moved.shift_to_song_key()),
            (tune_up(0), key("A minor"), None)
        );
        assert_eq!(pitches(&idea.lane(&first)), TUNE);
        let next_take = idea.hum(Some(&second.id), 120.0, 0);
        assert_eq!(pitches(&next_take), TUNE, "the move belongs to the take");
    }
}

#[test]
fn the_relative_key_an_accidental_and_drums_are_not_offered_a_move() {
    let mut idea = Fixture::new();
    idea.set_song(json!({ "key": "A minor" }));
    let mut shift = |pitches: &[u8], settings| {
        idea.sketch.add_lane(&written(pitches), &from(settings)).unwrap().shift_to_song_key()
    };
    assert_eq!(shift(&[60, 62, 64, 65, 67, 69, 71, 72], json!({})), None);
    assert_eq!(shift(&[57, 59, 60, 62, 64, 65, 68, 69], json!({})), None);
    assert_eq!(shift(&[42, 46, 42, 46], json!({ "sound": "drums" })), None);
    assert_eq!(shift(&tune_up(2), json!({})), Some(-2));
}

#[test]
fn choosing_another_key_keeps_a_tune_whole_until_it_is_moved() {
    let mut idea = Fixture::new();
    let lane = idea.hum(None, 120.0, 0);
    idea.set_song(json!({ "key": "C minor" }));
    assert_eq!((pitches(&idea.lane(&lane)), idea.lane(&lane).key()), (tune_up(0), key("A minor")));
    idea.sketch.move_to_song_key(None).unwrap();
    assert_eq!((pitches(&idea.lane(&lane)), idea.lane(&lane).key()), (tune_up(3), key("C minor")));
    idea.sketch.undo().unwrap();
    assert_eq!(pitches(&idea.lane(&lane)), TUNE);
}

#[test]
fn the_key_in_which_one_lane_was_sung_leaves_the_others_alone() {
    let mut idea = Fixture::new();
    let first = idea.hum(None, 120.0, 0);
    let second = idea.hum(None, 120.0, 2);
    idea.set(&second, json!({ "key": "B minor" }));
    assert_eq!((pitches(&idea.lane(&first)), idea.song().key), (tune_up(0), key("A minor")));
}

#[test]
fn the_key_shown_follows_a_transposition_of_the_only_tune_or_of_the_song() {
    let mut idea = Fixture::new();
    let tune = idea.hum(None, 120.0, 0);
    let drums = idea.sketch.add_lane(&written(&[36, 38]), &from(json!({ "sound": "drums" }))).unwrap();
    idea.set(&tune, json!({ "transpose": 2 }));
    assert_eq!(idea.song().key, key("B minor"));
    assert!(idea.lane(&tune).summary().contains("; B minor"), "{}", idea.lane(&tune).summary());

    let drawn = idea.sketch.add_lane(&written(&tune_up(2)), &Settings::default()).unwrap();
    idea.set_song(json!({ "key": "B minor" }));
    idea.set_song(json!({ "transpose": 1 }));
    let next = idea.hum(None, 120.0, 3);
    assert_eq!(idea.song().key, key("C minor"));
    for lane in [&tune, &drawn, &next].map(|lane| idea.lane(lane)) {
        assert_eq!(
            (pitches(&lane), lane.key(), lane.shift_to_song_key()),
            (tune_up(3), key("C minor"), None)
        );
    }
    assert_eq!(pitches(&idea.lane(&drums)), [36, 38]);
}

#[test]
fn a_lane_without_a_take_is_one_step_and_its_notes_are_saved_and_can_be_edited() {
    let mut idea = Fixture::new();
    let settings = Settings { name: Some("Bass".to_owned()), ..Settings::preset(from(json!("bass"))) };
    let lane = idea.sketch.add_lane(&written(&[33, 36]), &settings).unwrap();
    assert!(lane.is_drawn() && !lane.has_take && lane.name == "Bass");
    idea.sketch.undo().unwrap();
    assert!(idea.sketch.lanes().is_empty());
    idea.sketch.redo().unwrap();

    let change = vec![NoteChange { id: lane.phrase.notes[0].id, to: written(&[31]).remove(0) }];
    let add = written(&[0, 0, 40]).split_off(2);
    idea.sketch.edit(None, &NoteEdits { add, change, ..NoteEdits::default() }, None).unwrap();
    let text = idea.text();
    assert_eq!(idea.reopened_as(&text).notes(), [written(&[31, 36, 40])]);
}

#[test]
fn the_whole_song_is_one_file_with_a_named_track_and_a_channel_for_each_lane() {
    let mut idea = Fixture::new();
    idea.set_song(json!({ "bpm": 75, "meter": "3/4" }));
    let lanes: [(_, &[u8], _); 4] = [
        ("Beat", &[36, 38], "drums"),
        ("Low", &[33], "bass"),
        ("Empty", &[], "pad"),
        ("Tune", &TUNE, "lead"),
    ];
    for (name, pitches, sound) in lanes {
        idea.sketch.add_lane(&written(pitches), &from(json!({ "name": name, "sound": sound }))).unwrap();
    }
    let file = MidiSong::parse(&idea.sketch.current_version().to_midi()).unwrap();
    assert_eq!((file.bpm(), file.meter().numerator), (Bpm(75.0), 3));
    let read = file.parts().unwrap().into_iter().map(|part| {
        let pitches = Vec::from_iter(file.notes(part.selection, false).iter().map(|note| note.midi.get()));
        (part.name.unwrap(), part.selection.channel.unwrap(), pitches)
    });
    let meant = [("Beat", 10, vec![36, 38]), ("Low", 1, vec![33]), ("Tune", 2, tune_up(0))];
    assert_eq!(
        Vec::from_iter(read),
        meant.map(|(name, channel, pitches)| (name.to_owned(), channel, pitches))
    );
}

#[test]
fn a_sketch_of_format_1_with_several_tempos_keeps_its_beats_and_is_raised_by_its_first_change() {
    let mut idea = Fixture::new();
    idea.hum(None, 100.0, 0);
    idea.hum(None, 140.0, 2);
    idea.midi(75.0, "4/4");
    let notes = idea.notes();
    let text = idea.text();
    let song = text.find("[song]").unwrap()..text.find("[params").unwrap();
    let old = text.replace(&text[song], "").replace("format = 2", "format = 1 # mine");

    let mut idea = idea.reopened_as(&old);
    assert_eq!((idea.notes(), idea.song().bpm, idea.text()), (notes.clone(), Bpm(100.0), old.clone()));
    let tempos = idea.sketch.lanes().into_iter().map(|lane| lane.phrase.placement.bpm().0);
    assert_eq!(Vec::from_iter(tempos), [100.0, 140.0, 75.0]);

    idea.set_song(json!({ "bpm": 90 }));
    assert_eq!(idea.text(), old.replace("format = 1 # mine", "format = 2 # mine\n\n[song]\nbpm = 90.0"));
    assert_eq!(idea.notes(), notes);
    idea.sketch.undo().unwrap();
    assert_eq!(idea.text(), old);
}

#[test]
fn the_stored_sketch_of_format_1_keeps_its_notes_through_each_change_of_the_song() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../session/tests/format-1/sketch");
    let sketch = Sketch::read(&stored, &no_models(), &mut go_on).unwrap();
    let mut idea = Fixture { sketch, home: TempDir::new().unwrap() };
    let notes = idea.notes();
    assert_eq!((idea.song().bpm, idea.song().key), (Bpm(120.0), key("A minor")));
    for change in [json!({ "bpm": 97 }), json!({ "meter": "4/4" }), json!({ "key": "A minor" })] {
        idea.set_song(change);
        assert_eq!(idea.notes(), notes);
    }
    assert!(idea.sketch.lanes().iter().all(|lane| lane.phrase.meter == Meter::default()));
}

#[test]
fn a_take_is_read_at_opening_only_if_its_size_or_date_has_changed() {
    let mut idea = Fixture::new();
    let take = idea.hum(None, 120.0, 0).recording.unwrap();
    let open = || {
        let mut has_read = false;
        let mut progress = |share: Option<f32>| {
            has_read |= share.is_some();
            ControlFlow::Continue(())
        };
        let sketch = Sketch::read(idea.sketch.folder().unwrap(), &no_models(), &mut progress).unwrap();
        (has_read, sketch.lane(None).unwrap().troubles.len())
    };
    assert_eq!(open(), (false, 0));
    let mut bytes = fs::read(&take).unwrap();
    fs::write(&take, &bytes).unwrap();
    assert_eq!(open(), (true, 0));
    bytes[1000] ^= 1;
    fs::write(&take, &bytes).unwrap();
    assert_eq!(open(), (true, 1));
}

#[test]
fn a_long_list_of_edits_keeps_its_comments_and_a_mistake_in_it_is_located() {
    let mut idea = Fixture::new();
    let mut notes = written(&TUNE.repeat(10));
    idea.sketch.add_lane(&notes, &Settings::default()).unwrap();
    let commented = idea.text().replace("    { id = 51,", "    # the turn ]\n    { id = 51,");
    let mut idea = idea.reopened_as(&commented);
    let ids = Vec::from_iter(idea.sketch.lane(None).unwrap().phrase.notes.iter().map(|it| it.id));
    notes[50].midi = NoteNumber::MAX;
    let change = vec![NoteChange { id: ids[50], to: notes[50].clone() }];
    idea.sketch
        .edit(None, &NoteEdits { change, delete: vec![ids[10]], ..NoteEdits::default() }, None)
        .unwrap();
    notes.remove(10);
    assert_eq!(idea.notes(), [notes.clone()]);
    idea.sketch.set(None, &from(json!({ "channel": 3 })), None).unwrap();
    assert!(idea.sketch.executed().is_empty());

    let text = idea.text();
    assert!(text.contains("# the turn ]\n    { id = 51, start = 50.0, length = 1.0, midi = 127"), "{text}");
    let mut idea = idea.reopened_as(&text);
    assert_eq!(idea.notes(), [notes]);
    let line = 1 + text.lines().position(|line| line.contains("id = 70,")).unwrap();
    fs::write(idea.home.path().join("idea/sketch.toml"), text.replace("id = 70,", "id = 70 70,")).unwrap();
    let message = idea.sketch.reload(&mut go_on).unwrap_err().to_string();
    assert!(message.contains(&format!("line {line}")), "{message}");
}
