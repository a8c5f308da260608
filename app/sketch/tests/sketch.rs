//! A sketch on disk, from take to lane, as the session drives it.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::{fs, ops::ControlFlow, path::PathBuf};

use humroll_dsp::{Pitch, SampleRate, Seconds, synth};
use humroll_error::ErrorCode;
use humroll_score::{Beats, MidiFile, Note, NoteNumber};
use humroll_sketch::{Gesture, Models, NoteChange, NoteEdits, Settings, Sketch, SketchError, Take};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Start and length in beats, and MIDI number.
type Row = (f64, f64, u8);

/// At 120 BPM from half a second in.
const TUNE: [Row; 5] = [(0.0, 1.0, 57), (1.0, 1.0, 60), (2.0, 0.5, 64), (3.0, 1.0, 62), (4.0, 2.0, 57)];

fn go_on(_: Option<f32>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn no_models() -> Models {
    Models::only_in("nowhere".as_ref())
}

fn note((start, length, midi): Row) -> Note {
    Note::new(Beats(start), Beats(length), NoteNumber::saturating(midi.into()), 0.5)
}

fn settings(json: Value) -> Settings {
    serde_json::from_value(json).unwrap()
}

fn write_hum(path: &std::path::Path) {
    let tone = |(start, length, midi): Row| {
        synth::Tone::new(Seconds(0.5 + start / 2.0), Seconds(length / 2.0 - 0.03), Pitch(midi.into()))
    };
    let rate = SampleRate(22_050);
    humroll_audio::write_wav(path, &synth::hum(&TUNE.map(tone), rate), rate).unwrap();
}

struct Fixture {
    sketch: Sketch,
    folder: PathBuf,
    home: TempDir,
}

impl Fixture {
    fn empty() -> Self {
        let home = TempDir::new().unwrap();
        let folder = home.path().join("idée");
        Self { sketch: Sketch::create(&folder, &no_models()).unwrap(), folder, home }
    }

    fn with_hum() -> Self {
        let mut fixture = Self::empty();
        let source = fixture.home.path().join("hum.wav");
        write_hum(&source);
        let given = settings(json!({ "bpm": 120, "bar_one": 0.5, "grid": "1/8" }));
        fixture.sketch.add_take(&Take::read(&source, &mut go_on).unwrap(), None, &given).unwrap();
        fs::remove_file(source).unwrap();
        fixture
    }

    fn rows(&self) -> Vec<Row> {
        let notes = self.sketch.lane(None).unwrap().output_notes();
        notes.iter().map(|note| (note.start.0, note.length.0, note.midi.get())).collect()
    }

    fn set(&mut self, json: Value) {
        self.sketch.set(None, &settings(json), None).unwrap();
    }

    fn edit(&mut self, change: &[(usize, Row)], delete: &[usize], add: &[Row]) -> Result<(), SketchError> {
        let id = |index: usize| self.sketch.lane(None).unwrap().phrase.notes[index].id;
        let edits = NoteEdits {
            change: change.iter().map(|&(index, row)| NoteChange { id: id(index), to: note(row) }).collect(),
            delete: delete.iter().copied().map(id).collect(),
            add: add.iter().copied().map(note).collect(),
            ..NoteEdits::default()
        };
        self.sketch.edit(None, &edits, None).map(drop)
    }

    fn text(&self) -> String {
        fs::read_to_string(self.folder.join("sketch.toml")).unwrap()
    }

    fn save_by_hand(&self, text: &str) {
        fs::write(self.folder.join("sketch.toml"), text).unwrap();
    }

    fn reopened(self) -> Self {
        drop(self.sketch);
        Self { sketch: Sketch::open(&self.folder, &no_models(), &mut go_on).unwrap(), ..self }
    }
}

#[test]
fn a_take_and_its_edits_are_there_when_the_sketch_is_opened_again() {
    let mut fixture = Fixture::with_hum();
    assert_eq!(fixture.rows(), TUNE);
    fixture.edit(&[(1, (1.25, 0.5, 61))], &[3], &[(7.0, 1.0, 69)]).unwrap();
    let edited = [TUNE[0], (1.25, 0.5, 61), TUNE[2], TUNE[4], (7.0, 1.0, 69)];
    assert_eq!(fixture.rows(), edited);
    assert_eq!(fixture.reopened().rows(), edited);
}

#[test]
fn a_setting_reruns_only_the_steps_after_it() {
    let mut fixture = Fixture::with_hum();
    fixture.set(json!({ "transpose": -12 }));
    assert_eq!(fixture.sketch.executed(), ["transpose-1", "edits-1"]);
    fixture.set(json!({ "key": "C major" }));
    assert_eq!(fixture.sketch.executed()[0], "tune-1");
    fixture.set(json!({ "channel": 3 }));
    assert!(fixture.sketch.executed().is_empty());
}

#[test]
fn edits_follow_placement_and_transposition_and_are_not_snapped_again() {
    let mut fixture = Fixture::with_hum();
    fixture.edit(&[(1, (1.1, 0.6, 61))], &[3], &[(7.0, 1.0, 69)]).unwrap();
    fixture.set(json!({ "bpm": 240, "transpose": 2, "grid": "1/4", "key": "A minor" }));
    let rows = fixture.rows();
    assert_eq!(rows[0], (0.0, 2.0, 59));
    assert_eq!((rows[1].0, rows[1].2), (2.2, 63));
    assert_eq!(rows[2..], [(4.0, 1.0, 66), (7.0, 1.0, 71), (8.0, 4.0, 59)]);
}

#[test]
fn an_edited_note_outlasts_a_filter_that_removes_what_it_replaced() {
    let mut fixture = Fixture::with_hum();
    fixture.edit(&[(2, (2.0, 0.5, 65))], &[], &[]).unwrap();
    fixture.set(json!({ "shortest": "1/1" }));
    assert!(fixture.rows().contains(&(2.0, 0.5, 65)));
    let index = fixture.rows().iter().position(|row| row.2 == 65).unwrap();
    fixture.edit(&[], &[index], &[]).unwrap();
    fixture.set(json!({ "shortest": "off" }));
    assert_eq!(fixture.rows(), [TUNE[0], TUNE[1], TUNE[3], TUNE[4]]);
}

#[test]
fn the_filters_remove_short_and_doubtful_notes() {
    let mut fixture = Fixture::with_hum();
    fixture.set(json!({ "shortest": "1/2T" }));
    assert_eq!(fixture.rows().iter().map(|row| row.2).collect::<Vec<_>>(), [57, 60, 62, 57]);

    fixture.set(json!({ "shortest": "off" }));
    let notes = &fixture.sketch.lane(None).unwrap().phrase.notes;
    let least = notes.iter().map(|note| note.note.sung().unwrap().confidence).fold(1.0, f32::min);
    fixture.set(json!({ "least_confidence": f64::from(least) + 1e-7 }));
    assert_eq!(fixture.rows().len(), 4);
}

#[test]
fn one_gesture_is_one_undo() {
    let mut fixture = Fixture::with_hum();
    for semitones in 1..=5 {
        fixture.sketch.set(None, &settings(json!({ "transpose": semitones })), Some(Gesture(7))).unwrap();
    }
    assert!(fixture.sketch.undo().unwrap());
    assert_eq!(fixture.rows(), TUNE);
    assert!(fixture.sketch.redo().unwrap() && !fixture.sketch.redo().unwrap());
    assert_eq!(fixture.reopened().rows()[0], (0.0, 1.0, 62));
}

#[test]
fn a_removed_lane_comes_back_with_undo() {
    let mut fixture = Fixture::with_hum();
    fixture.sketch.remove_lane(None).unwrap();
    assert!(fixture.sketch.lanes().is_empty() && !fixture.text().contains("kernel ="));
    fixture.sketch.undo().unwrap();
    assert_eq!(fixture.rows(), TUNE);
}

#[test]
fn a_refused_change_leaves_the_sketch_as_it_was() {
    let mut fixture = Fixture::with_hum();
    let before = fixture.text();
    for wrong in [(0.0, 0.0, 60), (f64::NAN, 1.0, 60), (0.0, f64::INFINITY, 60)] {
        assert_eq!(fixture.edit(&[], &[0], &[wrong]).unwrap_err().code(), ErrorCode::BadNote);
    }
    assert_eq!((fixture.text(), fixture.rows()), (before, TUNE.to_vec()));
}

#[test]
fn comments_survive_changes() {
    let mut fixture = Fixture::with_hum();
    fixture.edit(&[], &[], &[(7.0, 1.0, 69)]).unwrap();
    let commented = fixture
        .text()
        .replace("\"1/8\"", "\"1/8\"  # swing later")
        .replace("drawn = [", "drawn = [ # the tag");
    fixture.save_by_hand(&commented);
    let mut fixture = fixture.reopened();
    fixture.set(json!({ "grid": "1/16" }));
    assert_eq!(fixture.text(), commented.replace("\"1/8\"", "\"1/16\""));
    fixture.edit(&[(5, (8.0, 1.0, 69))], &[], &[]).unwrap();
    assert!(fixture.text().contains("drawn = [ # the tag"));
}

#[test]
fn a_document_saved_by_hand_is_never_overwritten() {
    let mut fixture = Fixture::with_hum();
    let by_hand = fixture.text().replace("\"quantize@1\"", "\"quantize@1\"\nbypass = true");
    fixture.save_by_hand(&by_hand);
    let refused = fixture.sketch.set(None, &settings(json!({ "transpose": 1 })), None);
    assert_eq!((refused.unwrap_err().code(), fixture.text()), (ErrorCode::ChangedOutside, by_hand));

    fixture.sketch.reload(&mut go_on).unwrap();
    let lane = fixture.sketch.lane(None).unwrap();
    let as_sung = |note: &humroll_sketch::LaneNote| {
        (lane.phrase.placement.seconds(note.note.start) - note.note.sung().unwrap().onset).0.abs() < 1e-9
    };
    assert!(lane.phrase.notes.iter().all(as_sung) && lane.settings.grid.is_none());
}

#[test]
fn each_mistake_in_a_document_is_named() {
    let fixture = Fixture::with_hum();
    let good = fixture.text();
    for (right, wrong, expected) in [
        ("format = 2", "format = 3\nlanes = 3", "format 3"),
        ("format = 2", "format = 2\noops", "line 3"),
        ("format = 2", "format = 2\nsong.bpm = 0", "10 to 522"),
        ("\"1/8\"", "\"1/7\"", "[nodes.quantize-1]: grid: \"1/7\" is not a note value"),
        ("grid =", "gird =", "expected one of `grid`"),
        ("bpm = 120.0", "bpm = 0", "10 to 522"),
        ("tune@1", "tune@9", "use one of take@1"),
        ("notes = \"sift-1\"", "notes = \"edits-1\"", "break the loop"),
        ("notes = \"sift-1\"", "notes = \"take-1\"", "needs notes, but \"take-1\" gives a take"),
        ("notes = \"edits-1\"", "notes = \"nope\"", "[outputs.lane-1]"),
        ("param = \"key\"", "param = \"tonic\"", "declare [params.tonic]"),
        ("takes/take-1.wav", "../hum.wav", "outside the sketch's folder"),
    ] {
        assert!(good.contains(right), "{right}");
        let broken = good.replace(right, wrong);
        fixture.save_by_hand(&broken);
        let message = Sketch::read(&fixture.folder, &no_models(), &mut go_on).err().unwrap().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_document_saved_by_notepad_reads_the_same() {
    let fixture = Fixture::with_hum();
    fixture.save_by_hand(&format!("\u{feff}{}", fixture.text().replace('\n', "\r\n")));
    let mut fixture = fixture.reopened();
    assert_eq!(fixture.rows(), TUNE);
    fixture.set(json!({ "transpose": 1 }));
    fixture.edit(&[], &[], &[(8.0, 1.0, 60)]).unwrap();
    fixture.edit(&[], &[], &[(9.0, 1.0, 60)]).unwrap();
    let text = fixture.text();
    assert!(text.starts_with('\u{feff}') && text.matches('\n').count() == text.matches("\r\n").count());
    assert_eq!(fixture.reopened().rows()[0].2, 58);
}

#[test]
fn a_sketch_has_one_writer_and_any_number_of_readers() {
    let fixture = Fixture::with_hum();
    assert_eq!(
        Sketch::open(&fixture.folder, &no_models(), &mut go_on).err().unwrap().code(),
        ErrorCode::SketchInUse
    );
    let before = fixture.text();
    let mut reader = Sketch::read(&fixture.folder, &no_models(), &mut go_on).unwrap();
    reader.set(None, &settings(json!({ "transpose": 5 })), None).unwrap();
    assert_eq!(fixture.text(), before);
}

#[test]
fn an_interrupted_recording_is_found_again() {
    let fixture = Fixture::empty();
    write_hum(&fixture.sketch.new_recording().unwrap());
    let mut fixture = fixture.reopened();
    let [found] = &Sketch::unfinished_recordings(&fixture.folder)[..] else { panic!("one recording") };
    fixture.sketch.add_take(&Take::read(found, &mut go_on).unwrap(), None, &Settings::default()).unwrap();
    assert!(Sketch::unfinished_recordings(&fixture.folder).is_empty());
    assert_eq!(fixture.reopened().rows().len(), TUNE.len());
}

#[test]
fn a_pickup_is_delivered_a_bar_later_and_a_slightly_early_note_on_the_beat() {
    let mut fixture = Fixture::with_hum();
    fixture.set(json!({ "bar_one": 1.0, "meter": "3/4" }));
    assert_eq!(fixture.rows()[..2], [(2.0, 1.0, 57), (3.0, 1.0, 60)]);
    fixture.set(json!({ "bar_one": 0.56, "grid": "off" }));
    assert_eq!((fixture.rows().len(), fixture.rows()[0].0), (TUNE.len(), 0.0));
}

#[test]
fn an_edit_to_a_chord_touches_one_note_and_a_name_stays_text() {
    let mut fixture = Fixture::empty();
    let source = fixture.home.path().join("chord.wav");
    let notes = [(0.0, 2.0, 60), (0.0, 2.0, 61), (0.0, 2.0, 67)].map(note).to_vec();
    fs::write(&source, MidiFile { notes, ..MidiFile::default() }.to_bytes("")).unwrap();
    let name = "\"]\n[nodes.x] # 哼";
    fixture
        .sketch
        .add_take(&Take::read(&source, &mut go_on).unwrap(), None, &settings(json!({ "name": name })))
        .unwrap();
    fixture.edit(&[(1, (0.0, 1.0, 64))], &[], &[]).unwrap();
    let fixture = fixture.reopened();
    assert_eq!(fixture.rows(), [(0.0, 2.0, 60), (0.0, 1.0, 64), (0.0, 2.0, 67)]);
    assert_eq!(fixture.sketch.lane(Some(name)).unwrap().id, "lane-1");
}

#[test]
fn strength_and_swing_shape_the_grid_and_the_summary_says_so() {
    let mut fixture = Fixture::with_hum();
    fixture.set(json!({ "grid": "1/4", "swing": 0.75 }));
    let starts = |fixture: &Fixture| fixture.rows().iter().map(|row| row.0).collect::<Vec<_>>();
    assert_eq!(starts(&fixture), [0.0, 1.25, 2.0, 3.25, 4.0]);

    fixture.set(json!({ "strength": 0.5 }));
    assert!((starts(&fixture)[1] - 1.125).abs() < 0.03);
    let summary = fixture.sketch.lane(None).unwrap().summary();
    assert!(summary.ends_with("120 BPM; 50% of the way to a 1/4 grid with 75% swing"), "{summary}");
    assert!(serde_json::from_value::<Settings>(json!({ "swing": 75 })).is_err());
}

#[test]
fn a_flat_singer_who_slows_down_is_tuned_and_fitted_unless_told_otherwise() {
    let mut fixture = Fixture::empty();
    let rate = SampleRate(22_050);
    let slowed = |time: Seconds| time * (1.0 + 0.008 * time.0);
    let tone = |tone: &synth::Tone| {
        let onset = slowed(tone.onset);
        let end = slowed(tone.onset + tone.length);
        synth::Tone::new(onset, end - onset, Pitch(tone.pitch.0 - 4.35))
    };
    let source = fixture.home.path().join("slowing.wav");
    let written = synth::demo_tones();
    humroll_audio::write_wav(&source, &synth::hum(&Vec::from_iter(written.iter().map(tone)), rate), rate)
        .unwrap();
    let take = Take::read(&source, &mut go_on).unwrap();
    let on_grid = settings(json!({ "grid": "1/16" }));
    let summary = fixture.sketch.add_take(&take, None, &on_grid).unwrap().summary();
    assert!(
        summary.contains("cents flat, corrected; F minor") && summary.contains("fitted to 9"),
        "{summary}"
    );

    let beat =
        |tone: &synth::Tone| ((tone.onset - synth::DEMO_BAR_ONE).0 * synth::DEMO_BPM / 15.0).round() / 4.0;
    let meant: Vec<_> = written.iter().map(|tone| (beat(tone), tone.pitch.0 as u8 - 4)).collect();
    let found = |fixture: &Fixture| fixture.rows().iter().map(|row| (row.0, row.2)).collect::<Vec<_>>();
    assert_eq!(found(&fixture), meant);

    fixture.edit(&[(3, (3.5, 0.5, 60))], &[], &[]).unwrap();
    assert_eq!(fixture.rows()[3], (3.5, 0.5, 60));
    fixture.sketch.undo().unwrap();
    fixture.set(json!({ "timing": "keep", "bpm": 100 }));
    assert!(found(&fixture)[13].0 > meant[13].0 + 0.5);
    fixture.set(json!({ "timing": "fit" }));
    assert_eq!(found(&fixture.reopened()), meant);
}

#[test]
fn the_examples_in_the_description_of_the_format_work() {
    let page = include_str!("../../../docs/reference/sketch-format.md");
    let examples: Vec<&str> =
        page.split("```toml").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    let by_hand = examples.iter().find(|example| example.contains("deleted = ")).unwrap();
    let edits = format!("[nodes.edits-1]\nkernel = \"edits@1\"\nnotes = \"quantize-1\"{by_hand}");
    let fixture = Fixture::with_hum();
    fixture.save_by_hand(
        &(examples[0].replace("notes = \"quantize-1\"", "notes = \"edits-1\"") + edits.as_str()),
    );
    let rows = fixture.reopened().rows();
    assert_eq!([rows[0], rows[1], rows[3], rows[4]], [TUNE[0], (1.25, 0.5, 61), TUNE[4], (7.0, 1.0, 69)]);
    assert!((rows[2].1 - 7.0 / 12.0).abs() < 1e-9, "{rows:?}");
}

#[test]
fn a_muted_note_stays_muted_through_settings_edits_and_reopening_and_still_follows_the_grid() {
    let mut fixture = Fixture::with_hum();
    let ids: Vec<_> = fixture.sketch.lane(None).unwrap().phrase.notes.iter().map(|note| note.id).collect();
    let edits = |json: Value| serde_json::from_value::<NoteEdits>(json).unwrap();
    fixture.sketch.edit(None, &edits(json!({ "mute": [ids[1], ids[2]] })), None).unwrap();
    fixture.edit(&[(1, (1.0, 0.5, 61))], &[], &[]).unwrap();
    let mut fixture = fixture.reopened();
    assert_eq!(fixture.rows(), [TUNE[0], TUNE[3], TUNE[4]]);

    fixture.set(json!({ "grid": "1/4" }));
    fixture.sketch.edit(None, &edits(json!({ "unmute": [ids[1], ids[2]] })), None).unwrap();
    assert_eq!(fixture.rows()[1..3], [(1.0, 0.5, 61), (2.0, 1.0, 64)]);
}

#[test]
fn a_piece_of_a_sliced_note_is_sliced_again_or_deleted_alone() {
    let mut fixture = Fixture::with_hum();
    fixture.edit(&[(4, (4.0, 1.0, 57)), (4, (5.0, 1.0, 59))], &[], &[]).unwrap();
    fixture.edit(&[(5, (5.0, 0.5, 59)), (5, (5.5, 0.5, 60))], &[4], &[]).unwrap();
    assert_eq!(fixture.reopened().rows()[3..], [TUNE[3], (5.0, 0.5, 59), (5.5, 0.5, 60)]);
}

#[test]
fn a_trim_that_is_out_of_order_is_refused_and_one_past_the_end_leaves_no_notes() {
    let mut fixture = Fixture::with_hum();
    for wrong in [json!({ "trim_start": -1 }), json!({ "trim_start": 2, "trim_end": 1 })] {
        let error = fixture.sketch.set(None, &settings(wrong), None).unwrap_err();
        assert!(error.to_string().contains("before trim_end"), "{error}");
    }
    fixture.set(json!({ "trim_start": 99 }));
    assert!(fixture.sketch.lane(None).unwrap().summary().contains("trim"));
}

#[test]
fn removing_a_lane_removes_the_steps_of_all_its_takes() {
    let mut fixture = Fixture::with_hum();
    let take = fixture.sketch.current_version().take_of(None).unwrap();
    assert_eq!(fixture.sketch.add_take(&take, Some("lane-1"), &Settings::default()).unwrap().take_count, 2);
    assert_eq!(fixture.sketch.choose_take(None, 2).unwrap_err().code(), ErrorCode::UnknownTake);
    fixture.sketch.remove_lane(None).unwrap();
    assert!(!fixture.text().contains("[nodes"), "{}", fixture.text());
}

#[test]
fn an_eager_first_note_goes_to_the_downbeat_and_a_late_release_to_the_bar_line() {
    let mut fixture = Fixture::empty();
    // The first is 0.16 beats early, and the last ends a sixteenth late.
    let sung = [(0.42, 0.5, 57.0), (1.5, 1.13, 60.0)];
    let tones =
        sung.map(|(onset, length, pitch)| synth::Tone::new(Seconds(onset), Seconds(length), Pitch(pitch)));
    let source = fixture.home.path().join("hum.wav");
    let rate = SampleRate(22_050);
    humroll_audio::write_wav(&source, &synth::hum(&tones, rate), rate).unwrap();
    let given = settings(json!({ "bpm": 120, "bar_one": 0.5, "grid": "1/16" }));
    fixture.sketch.add_take(&Take::read(&source, &mut go_on).unwrap(), None, &given).unwrap();
    assert_eq!(fixture.rows(), [(0.0, 0.75, 57), (2.0, 2.0, 60)]);
    // A whole sixteenth early, it is a pickup.
    fixture.set(json!({ "bar_one": 0.545 }));
    assert_eq!(fixture.rows()[0].0, 3.75);
}

#[test]
fn a_note_keeps_its_take_and_span_through_the_steps_and_a_hand_edit() {
    let mut fixture = Fixture::with_hum();
    fixture.edit(&[(1, (1.25, 0.5, 61))], &[], &[(7.0, 1.0, 69)]).unwrap();
    let mut notes = fixture.sketch.lane(None).unwrap().output_notes();
    assert!(notes.pop().unwrap().origin.is_none(), "a drawn note has no origin");
    for (note, (start, ..)) in notes.iter().zip(TUNE) {
        let origin = note.origin.as_ref().unwrap();
        assert_eq!(origin.take.as_deref(), Some("takes/take-1.wav"));
        assert!((origin.sung.onset.0 - (0.5 + start / 2.0)).abs() < 0.05, "{origin:?}");
    }
}
