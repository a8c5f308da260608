//! A drum lane as the window drives it: rows, corrections, kits and MIDI files.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::{
    fs,
    path::{Path, PathBuf},
};

use humroll_dsp::{SampleRate, Seconds, synth};
use humroll_error::{Error, ErrorCode};
use humroll_operations::Operations;
use humroll_score::{Beats, MidiFile, MidiSong, Note, NoteNumber, Sound};
use humroll_session::{Job, Session};
use humroll_sketch::{Lane, Settings, Take};
use serde_json::{Value, json};
use tempfile::TempDir;

const RATE: SampleRate = SampleRate(44_100);
const BPM: f64 = 100.0;
const BAR_ONE: Seconds = Seconds(0.5);

/// A letter a sixteenth, as [`synth::groove`] reads them.
const GROOVE: &str = "k.c.s.c.k.k.s.o.k.c.s.c.k.k.s.c.";
/// `r` is a click of the tongue, which is none of the standard drums. Untaught, it takes the free row.
const WITH_CLICKS: &str = "k.o.s.r.k.r.s.o.k.o.s.r.k.r.s.o.";
const CLICKS: &str = "r...r...r...r...r";
const RIM: u8 = 37;

struct Fixture {
    session: Session,
    home: TempDir,
}

impl Fixture {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        Self { session: Session::interactive(home.path()), home }
    }

    fn with_take(letters: &str) -> Self {
        let fixture = Self::new();
        fixture.import(letters, json!({ "bpm": BPM, "bar_one": BAR_ONE, "grid": "1/16" }));
        fixture
    }

    fn write(&self, name: &str, letters: &str) -> PathBuf {
        let path = self.home.path().join(name);
        let mut samples = synth::beatbox(&synth::groove(letters, BPM, BAR_ONE), RATE);
        samples.resize(samples.len().max(RATE.0 as usize), 0.0);
        humroll_audio::write_wav(&path, &samples, RATE).unwrap();
        path
    }

    fn import(&self, letters: &str, settings: Value) -> Value {
        self.call("take_import", json!({ "path": self.write("take.wav", letters), "settings": settings }))
    }

    fn teach_rim(&self, kit: &str) -> Value {
        let files = json!([{ "row": "Rim", "path": self.write("rim.wav", CLICKS) }]);
        self.call("kit_teach", json!({ "lane": self.lane().id, "kit": kit, "files": files }))
    }

    #[track_caller]
    fn call(&self, name: &str, arguments: Value) -> Value {
        self.session.call_by_name(name, arguments, &Job::default()).unwrap()
    }

    #[track_caller]
    fn refusal(&self, name: &str, arguments: Value) -> Error {
        self.session.call_by_name(name, arguments, &Job::default()).unwrap_err()
    }

    fn set(&self, settings: Value) {
        self.call("lane_set", json!({ "settings": settings }));
    }

    fn lane(&self) -> Lane {
        self.session.current_version().lane(None).unwrap()
    }

    fn folder(&self) -> PathBuf {
        self.session.view().folder.clone().unwrap()
    }

    fn reopen(&self) {
        let folder = self.folder();
        self.call("sketch_new", json!({}));
        self.call("sketch_open", json!({ "path": folder }));
    }

    /// The lane in the letters of [`GROOVE`].
    fn letters(&self) -> String {
        let mut letters = vec!['.'; GROOVE.len()];
        for note in self.lane().output_notes() {
            let known = [(36, 'k'), (38, 's'), (42, 'c'), (46, 'o'), (RIM, 'r')];
            let letter = known.into_iter().find(|&(midi, _)| midi == note.midi.get());
            letters[step_of(&note)] = letter.map_or('?', |(_, letter)| letter);
        }
        letters.into_iter().collect()
    }

    /// Changes the hit on `step`, and gives the steps of those that followed it.
    fn change(&self, step: usize, change: impl FnOnce(&mut Note)) -> Vec<usize> {
        let lane = self.lane();
        let hit = lane.shown().notes.iter().find(|hit| step_of(&hit.note) == step).unwrap();
        let mut to = hit.note.clone();
        change(&mut to);
        let edited = self.call("notes_edit", json!({ "edits": { "change": [{ "id": hit.id, "to": to }] } }));
        let followed = edited["followed"].as_array().unwrap();
        let hits = lane.shown().notes.iter().filter(|hit| followed.contains(&json!(hit.id)));
        hits.map(|hit| step_of(&hit.note)).collect()
    }

    fn move_to(&self, step: usize, row: u8) -> Vec<usize> {
        self.change(step, |hit| hit.midi = NoteNumber::saturating(row.into()))
    }

    fn row_names(&self) -> Vec<String> {
        self.lane().drums.unwrap().rows.into_iter().map(|row| row.name).collect()
    }

    /// Changes the one saved result of a kind, as if another version of humroll had inferred it.
    fn alter(&self, kind: &str, change: impl FnOnce(&mut Value)) {
        let path = file_starting(&self.folder().join("results"), kind);
        let mut saved: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        change(&mut saved["result"][kind]);
        fs::write(path, saved.to_string()).unwrap();
        self.reopen();
    }
}

fn step_of(note: &Note) -> usize {
    (note.start.0 * 4.0).round() as usize
}

fn file_starting(folder: &Path, start: &str) -> PathBuf {
    let mut files = fs::read_dir(folder).unwrap().flatten();
    files.find(|file| file.file_name().to_string_lossy().starts_with(start)).unwrap().path()
}

#[test]
fn auto_hears_beatbox_as_drums_and_a_hum_as_notes() {
    let fixture = Fixture::with_take(GROOVE);
    assert_eq!(fixture.letters(), GROOVE);
    assert_eq!(fixture.lane().sound(), Sound::Drums);
    assert!(fixture.lane().output_notes().iter().all(|hit| hit.length == Beats(0.25)));
    let read = fixture.call("lane_read", json!({}));
    assert_eq!([&read["engine"], &read["key"]], [&json!("drums"), &Value::Null]);
    assert!(
        read["summary"].as_str().unwrap().starts_with("16 hits (6 Kick, 4 Snare, 5 Closed hat, 1 Open hat)")
    );
    assert_eq!(read["drums"]["rows"][1], json!({ "name": "Snare", "note": 38, "channel": null }));

    let hum = fixture.call("take_demo", json!({}));
    assert_eq!([&hum["engine"], &hum["drums"]], [&json!("pyin"), &Value::Null]);
}

#[test]
fn the_tempo_of_a_groove_is_inferred() {
    let fixture = Fixture::new();
    let lane = fixture.import(GROOVE, json!({ "grid": "1/16" }));
    assert_eq!(lane["bpm"], BPM);
    assert_eq!(fixture.letters(), GROOVE);
}

#[test]
fn running_sixteenths_are_not_taken_for_eighths_at_twice_the_tempo() {
    const RUNNING: &str = "kcccscckckccsccckcccscckckccsccc";
    let fixture = Fixture::new();
    let lane = fixture.import(RUNNING, json!({ "grid": "1/16" }));
    assert_eq!([&lane["bpm"], &lane["meter"]], [&json!(BPM), &json!("4/4")]);
    assert_eq!(fixture.letters(), RUNNING);
}

#[test]
fn settings_for_pitch_move_no_hit_and_those_for_time_do() {
    let fixture = Fixture::with_take(GROOVE);
    fixture.set(json!({ "key": "C# major", "transpose": 5, "lowest": 67, "shortest": "1/4", "bends": true }));
    assert_eq!(fixture.letters(), GROOVE);
    assert!(fixture.lane().output_notes().iter().all(|hit| hit.curve.is_none()));

    // A hit that has only changed its row still follows the grid.
    fixture.move_to(2, 46);
    let second = || fixture.lane().output_notes()[1].start.0;
    fixture.set(json!({ "grid": "1/8", "swing": 1 }));
    assert!((second() - 2.0 / 3.0).abs() < 1e-6);
    fixture.set(json!({ "strength": 0.5 }));
    assert!((second() - 7.0 / 12.0).abs() < 0.01);
}

#[test]
fn like_hits_follow_one_that_is_moved_in_one_undo_step_and_set_ones_stay() {
    let fixture = Fixture::with_take(WITH_CLICKS);
    let untaught = fixture.letters();
    fixture.call("lane_rows", json!({ "change": { "add": { "name": "Rim" } } }));
    assert_eq!(fixture.move_to(6, RIM), [10, 22, 26]);
    assert_eq!(fixture.letters(), WITH_CLICKS);
    fixture.call("sketch_undo", json!({}));
    assert_eq!(fixture.letters(), untaught);
    fixture.call("sketch_redo", json!({}));

    for step in [10, 22, 26] {
        assert!(!fixture.move_to(step, 42).contains(&6));
    }
    let corrected = "k.o.s.r.k.c.s.o.k.o.s.c.k.c.s.o.";
    assert_eq!(fixture.letters(), corrected);
    fixture.reopen();
    assert_eq!(fixture.letters(), corrected);
    fixture.call("hear_again", json!({}));
    assert_eq!(fixture.letters(), corrected);

    fixture.move_to(10, RIM);
    assert!(fixture.letters().starts_with("k.o.s.r.k.r."));
    assert_eq!(
        fs::read_to_string(fixture.folder().join("sketch.toml")).unwrap().matches("onset =").count(),
        4
    );
}

#[test]
fn added_and_removed_hits_and_velocities_survive_settings_and_corrections() {
    let fixture = Fixture::with_take(WITH_CLICKS);
    assert_eq!(fixture.change(0, |hit| hit.velocity = 0.25), [0; 0]);
    let snare = fixture.lane().shown().notes[2].id;
    let kick = json!({ "start": 0.25, "length": 0.25, "midi": 36, "velocity": 0.5 });
    fixture.call("notes_edit", json!({ "edits": { "delete": [snare], "add": [kick] } }));
    fixture.change(6, |hit| hit.velocity = 0.5);
    assert_eq!(fixture.move_to(6, RIM), [10, 22, 26]);
    fixture.set(json!({ "transpose": -12, "grid": "1/8" }));

    assert_eq!(fixture.letters(), "kko...r.k.r.s.o.k.o.s.r.k.r.s.o.");
    let hits = fixture.lane().output_notes();
    assert_eq!([hits[0].velocity, hits[3].velocity], [0.25, 0.5]);
}

#[test]
fn a_lane_has_up_to_eight_rows_with_any_names() {
    let fixture = Fixture::with_take(WITH_CLICKS);
    let untaught = fixture.letters();
    let change = |change: Value| json!({ "change": change });
    let odd = "\"Zap\" ]\\ = {é}";
    for name in ["Rim", "Clap", odd, " Tom "] {
        fixture.call("lane_rows", change(json!({ "add": { "name": name } })));
    }
    fixture.call("lane_rows", change(json!({ "rename": { "note": 36, "name": "Boom" } })));
    fixture.call("lane_rows", change(json!({ "channels": [{ "note": 39, "channel": 7 }] })));
    fixture.set(json!({ "routing": "fpc" }));
    fixture.move_to(6, RIM);
    for (wrong, code) in [
        (json!({ "add": { "name": "Ninth" } }), ErrorCode::OutOfRange),
        (json!({ "rename": { "note": 38, "name": "clap" } }), ErrorCode::BadArguments),
        (json!({ "rename": { "note": 38, "name": "Two\nlines" } }), ErrorCode::BadArguments),
        (json!({ "remove": { "note": 36 } }), ErrorCode::BadArguments),
        (json!({ "remove": { "note": 99 } }), ErrorCode::UnknownName),
    ] {
        assert_eq!(fixture.refusal("lane_rows", change(wrong)).code, code);
    }

    fixture.reopen();
    assert_eq!(fixture.row_names(), ["Boom", "Snare", "Closed hat", "Open hat", "Rim", "Clap", odd, "Tom"]);
    let drums = json!(fixture.lane().drums);
    assert_eq!([&drums["rows"][5]["channel"], &drums["routing"]], [&json!(7), &json!("fpc")]);
    fixture.call("lane_rows", change(json!({ "remove": { "note": RIM } })));
    assert_eq!(fixture.letters(), untaught);
    assert_eq!(fixture.row_names().len(), 7);
}

#[test]
fn a_kit_serves_later_sketches_until_it_is_forgotten() {
    let fixture = Fixture::with_take(WITH_CLICKS);
    let untaught = fixture.letters();
    let name = "../My \"mouth\": 1/2";
    let taught = fixture.teach_rim(name);
    assert_eq!(taught["heard"], json!([{ "row": "Rim", "hit_count": 5 }]));
    assert_eq!(taught["followed"].as_array().unwrap().len(), 4);
    assert_eq!(fixture.letters(), WITH_CLICKS);
    assert_eq!(fixture.session.view().preferences.kit.as_deref(), Some(name));
    fixture.call("sketch_undo", json!({}));
    assert_eq!(fixture.letters(), untaught);
    fs::remove_file(fixture.home.path().join("rim.wav")).unwrap();

    fixture.call("sketch_new", json!({}));
    fixture.import(WITH_CLICKS, json!({ "bpm": BPM, "bar_one": BAR_ONE, "grid": "1/16" }));
    assert_eq!(fixture.call("kit_list", json!({}))["kits"], json!([{ "name": name, "taught": ["Rim"] }]));
    fixture.call("kit_use", json!({ "kit": name.to_uppercase() }));
    assert_eq!(fixture.letters(), WITH_CLICKS);

    fixture.call("kit_forget", json!({ "name": name }));
    assert_eq!(fs::read_dir(fixture.home.path().join("kits")).unwrap().count(), 0);
    assert_eq!(fixture.session.view().preferences.kit, None);
    assert_eq!(fixture.refusal("kit_use", json!({ "kit": name })).code, ErrorCode::UnknownName);
    fixture.reopen();
    fixture.call("hear_again", json!({}));
    assert_eq!(fixture.letters(), WITH_CLICKS);
    fixture.call("kit_use", json!({}));
    assert_eq!(fixture.letters(), untaught);
}

#[test]
fn corrections_pass_to_the_next_take_and_into_a_kit() {
    let fixture = Fixture::with_take(WITH_CLICKS);
    assert_eq!(fixture.refusal("kit_save", json!({ "name": "Mine" })).code, ErrorCode::NoNotes);
    fixture.move_to(6, RIM);
    for _ in 0..2 {
        assert_eq!(fixture.call("kit_save", json!({ "name": "Mine" }))["taught"], json!(["Rim"]));
    }

    let other = "r.o.k.o.s.r.k.o.r.o.k.o.s.r.k.o.";
    let path = fixture.write("other.wav", other);
    let take = Take::read(&path, &mut |_| std::ops::ControlFlow::Continue(())).unwrap();
    let settings = json!({ "bpm": BPM, "bar_one": BAR_ONE, "grid": "1/16" });
    let given: Settings = serde_json::from_value(settings.clone()).unwrap();
    let lane = fixture.lane().id;
    fixture.session.with_sketch(|sketch| sketch.add_take(&take, Some(&lane), &given)).unwrap();
    assert_eq!(fixture.letters(), other);
    fixture.call("take_choose", json!({ "take": 0 }));
    assert_eq!(fixture.letters(), WITH_CLICKS);

    fixture.call("sketch_new", json!({}));
    fixture.call("take_import", json!({ "path": path, "settings": settings, "kit": "Mine" }));
    assert_eq!(fixture.letters(), other);

    fixture.import(WITH_CLICKS, settings);
    fixture.move_to(0, 38);
    assert_eq!(fixture.refusal("kit_save", json!({ "name": "mine" })).code, ErrorCode::FileExists);
}

#[test]
fn silence_a_single_hit_and_a_teaching_file_without_hits_get_clear_answers() {
    let fixture = Fixture::new();
    let summary =
        |letters: &str| fixture.import(letters, json!({ "engine": "drums" }))["summary"].to_string();
    assert!(summary("").contains("No hits: the recording is silent."));
    let single = summary("k");
    assert!(single.contains("1 hit (1 Kick)") && single.contains("tempo unknown"), "{single}");
    assert_eq!(fs::read_dir(fixture.folder().join("takes")).unwrap().count(), 2);

    let fixture = Fixture::with_take(WITH_CLICKS);
    fixture.teach_rim("Mine");
    let files = json!([
        { "row": "kick", "path": fixture.write("kicks.wav", "k...k...k") },
        { "row": "Rim", "path": fixture.write("silence.wav", "") },
    ]);
    let error = fixture.refusal("kit_teach", json!({ "lane": fixture.lane().id, "files": files }));
    assert_eq!(error.code, ErrorCode::NoNotes);
    assert!(error.message.contains("silence.wav"), "{error}");
    assert_eq!(fixture.letters(), WITH_CLICKS);
    assert_eq!(fixture.call("kit_list", json!({}))["kits"], json!([{ "name": "Mine", "taught": ["Rim"] }]));
}

#[test]
fn a_damaged_kit_is_named_and_can_be_forgotten() {
    let fixture = Fixture::with_take(WITH_CLICKS);
    fixture.teach_rim("Mine");
    fs::write(file_starting(&fixture.home.path().join("kits"), "").join("kit.json"), "{").unwrap();
    assert!(fixture.call("kit_list", json!({}))["warnings"][0].to_string().contains("is damaged"));
    assert_eq!(fixture.refusal("kit_use", json!({ "kit": "Mine" })).code, ErrorCode::BadDocument);
    assert_eq!(fixture.letters(), WITH_CLICKS);
    fixture.call("kit_forget", json!({ "name": "Mine" }));
    assert_eq!(fixture.call("kit_list", json!({})), json!({ "kits": [], "warnings": [] }));
}

#[test]
fn a_finished_sketch_keeps_its_rows_and_can_be_corrected_without_its_take() {
    let fixture = Fixture::with_take(WITH_CLICKS);
    fixture.alter("rows", |rows| rows[0][0] = json!(46));
    assert!(fixture.letters().starts_with("o.o.s."));

    fs::remove_file(fixture.folder().join("takes/take-1.wav")).unwrap();
    fixture.reopen();
    assert_eq!(fixture.lane().troubles[0].code, ErrorCode::TakeMissing);
    fixture.move_to(6, RIM);
    assert_eq!(fixture.letters(), WITH_CLICKS);
}

#[test]
fn hits_that_another_engine_has_saved_can_be_taught_and_keep_their_times() {
    let fixture = Fixture::with_take(WITH_CLICKS);
    fixture.alter("hits", |hits| {
        for hit in hits.as_array_mut().unwrap() {
            hit["timbre"] = json!("//8BAgMEBQ");
            hit["onset"] = json!(hit["onset"].as_f64().unwrap() + 0.004);
        }
    });
    let ids = || Vec::from_iter(fixture.lane().shown().notes.iter().map(|hit| hit.id));
    let before = ids();
    fixture.teach_rim("Mine");
    assert_eq!(fixture.letters(), WITH_CLICKS);
    assert_eq!(ids(), before);
}

#[test]
fn a_lane_whose_taught_sounds_have_gone_says_so_at_the_next_correction() {
    let fixture = Fixture::with_take(WITH_CLICKS);
    fixture.teach_rim("Mine");
    fs::remove_file(file_starting(&fixture.folder().join("takes"), "taught-")).unwrap();
    fixture.reopen();
    assert_eq!(fixture.letters(), WITH_CLICKS);
    fixture.move_to(2, 42);
    assert!(fixture.lane().troubles[0].message.starts_with("Some taught sounds were left out."));
    fixture.call("kit_use", json!({ "kit": "Mine" }));
    assert_eq!(fixture.lane().troubles, []);
    assert_eq!(fixture.letters().matches('r').count(), 4);
}

#[test]
fn beatbox_that_a_release_heard_as_notes_stays_so_until_it_is_heard_again() {
    let fixture = Fixture::new();
    fixture.import(GROOVE, json!({ "engine": "pyin" }));
    let notes = fixture.lane().digest();
    let document = fixture.folder().join("sketch.toml");
    fs::write(&document, fs::read_to_string(&document).unwrap().replace("engine = \"pyin\"\n", "")).unwrap();
    fixture.alter("take", |take| {
        take["content"]["audio"].as_object_mut().unwrap().remove("is_beatbox").unwrap();
    });
    assert_eq!(fixture.call("lane_read", json!({}))["settings"]["engine"], "auto");
    assert_eq!(fixture.lane().drums, None);
    assert_eq!(fixture.lane().digest(), notes);
    fixture.call("hear_again", json!({}));
    assert_eq!(fixture.lane().phrase.engine, "drums");
}

#[test]
fn proposed_hits_join_their_rows_when_they_are_accepted() {
    let fixture = Fixture::with_take(GROOVE);
    let hat = json!({ "midi": 42, "start": 0.25, "length": 0.25 });
    let proposal = fixture.call("notes_propose", json!({ "notes": [hat] }))["proposal"].take();
    assert_eq!(fixture.letters(), GROOVE);
    fixture.call("proposal_answer", json!({ "proposal": proposal, "accept": true }));
    assert!(fixture.letters().starts_with("kcc.s."));
}

#[test]
fn a_preset_turns_drums_into_notes_and_back() {
    let fixture = Fixture::with_take(GROOVE);
    fixture.set(json!(fixture.lane().preset(Sound::Bass)));
    assert_eq!(fixture.lane().sound(), Sound::Bass);
    fixture.set(json!(fixture.lane().preset(Sound::Drums)));
    assert_eq!(fixture.letters(), GROOVE);
}

#[test]
fn an_export_is_on_channel_ten_and_opens_as_a_drum_lane() {
    let fixture = Fixture::with_take(WITH_CLICKS);
    fixture.move_to(6, RIM);
    let path = fixture.home.path().join("groove.mid");
    fixture.call("lane_export", json!({ "path": path }));
    let parts = MidiSong::parse(&fs::read(&path).unwrap()).unwrap().parts().unwrap();
    assert_eq!(Vec::from_iter(parts.iter().map(|part| part.selection.channel)), [Some(10)]);

    let settings = json!({ "sound": "bass", "transpose": -12, "key": "C# major" });
    fixture.call("take_import", json!({ "path": path, "settings": settings }));
    assert_eq!(fixture.letters(), WITH_CLICKS);
    assert_eq!(fixture.row_names(), ["Kick", "Snare", "Closed hat", "Open hat", "Rim"]);
    assert_eq!(fixture.move_to(0, 38), [0; 0]);
    assert!(fixture.letters().starts_with("s.o.s.r.k."));
    fixture.call("lane_rows", json!({ "change": { "remove": { "note": RIM } } }));
    assert!(!fixture.letters().contains('r'));
}

#[test]
fn a_track_that_is_named_after_a_drum_is_a_drum_lane_only_on_the_notes_of_a_kit() {
    let fixture = Fixture::new();
    let path = fixture.home.path().join("kick.mid");
    for (midi, sound) in [(36, Sound::Drums), (60, Sound::Lead)] {
        let notes = vec![Note::new(Beats(0.0), Beats(1.0), NoteNumber::saturating(midi), 0.8)];
        let mut bytes = MidiFile { notes, ..MidiFile::default() }.to_bytes("Kick");
        // Format 1, since in format 0 the name is the song's.
        bytes[9] = 1;
        fs::write(&path, bytes).unwrap();
        fixture.call("take_import", json!({ "path": path }));
        assert_eq!(fixture.lane().sound(), sound);
    }
    fixture.set(json!(fixture.lane().preset(Sound::Drums)));
    assert_eq!(fixture.lane().sound(), Sound::Drums);
}
