//! A lane of several takes, as the window drives it: passes of a loop, swipes, punch-ins, edits and undo.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::{fs, ops::ControlFlow::Continue};

use humroll_dsp::{Pitch, SampleRate, Seconds, synth};
use humroll_error::{Error, ErrorCode};
use humroll_operations::Operations;
use humroll_score::{Beats, Note, NoteNumber};
use humroll_session::{Job, Session};
use humroll_sketch::{Lane, LaneNote, RecordedOver, Settings, Take};
use serde_json::{Value, json};
use tempfile::TempDir;

/// The beat on which a note starts, and its MIDI number.
type Row = (f64, u8);

const RATE: SampleRate = SampleRate(22_050);
const BPM: f64 = 120.0;
const BAR_ONE: Seconds = Seconds(0.5);

/// Three passes of two bars. Their notes fall on the same beats, and the last is stopped short.
const FIRST: [Row; 4] = [(0.0, 57), (2.0, 59), (4.0, 60), (6.0, 62)];
const SECOND: [Row; 4] = [(0.0, 64), (2.0, 65), (4.0, 67), (6.0, 69)];
const THIRD: [Row; 2] = [(0.0, 52), (2.0, 53)];
const JOINED: [Row; 4] = [SECOND[0], SECOND[1], FIRST[2], FIRST[3]];

fn hum(rows: &[Row], beats: f64) -> Vec<f32> {
    let seconds = |beats: f64| Seconds(beats * 60.0 / BPM);
    let tone =
        |&(at, midi): &Row| synth::Tone::new(BAR_ONE + seconds(at), seconds(beats), Pitch(midi.into()));
    synth::hum(&Vec::from_iter(rows.iter().map(tone)), RATE)
}

fn three_passes() -> Vec<f32> {
    let passes = [&FIRST[..], &SECOND, &THIRD].into_iter().zip([0.0, 8.0, 16.0]);
    let rows = passes.flat_map(|(rows, late)| rows.iter().map(move |&(at, midi)| (at + late, midi)));
    hum(&Vec::from_iter(rows), 1.0)
}

fn on_the_beat() -> Value {
    json!({ "bpm": BPM, "bar_one": BAR_ONE, "timing": "keep", "key": "off" })
}

fn span(start: f64, end: f64) -> Value {
    json!({ "start": start, "end": end })
}

fn two_bar_loop() -> Value {
    json!({ "looped": span(0.0, 8.0), "bars": span(0.0, 8.0) })
}

struct Fixture {
    session: Session,
    home: TempDir,
}

impl Fixture {
    /// With a lane on a grid of sixteenths.
    fn recorded(samples: &[f32], mut settings: Value, over: Value) -> Self {
        let home = TempDir::new().unwrap();
        let fixture = Self { session: Session::interactive(home.path()), home };
        settings["grid"] = json!("1/16");
        fixture.record(samples, settings, over);
        fixture
    }

    fn looped() -> Self {
        Self::recorded(&three_passes(), on_the_beat(), two_bar_loop())
    }

    /// The second bar is the first pass's.
    fn comped() -> Self {
        let fixture = Self::looped();
        fixture.swipe(0, 4.0, 8.0);
        fixture
    }

    /// As `record_stop` ends a recording in the first lane.
    fn record(&self, samples: &[f32], settings: Value, over: Value) {
        let path = self.home.path().join("sung.wav");
        humroll_audio::write_wav(&path, samples, RATE).unwrap();
        let take = Take::read(&path, &mut |_| Continue(())).unwrap();
        let settings: Settings = serde_json::from_value(settings).unwrap();
        let over: RecordedOver = serde_json::from_value(over).unwrap();
        let add = |sketch: &mut humroll_sketch::Sketch| {
            Ok(sketch.add_recording(&take, Some("lane-1"), &settings, None, &over)?)
        };
        self.session.with_saved_sketch(add).unwrap();
    }

    #[track_caller]
    fn call(&self, name: &str, arguments: Value) -> Value {
        self.session.call_by_name(name, arguments, &Job::default()).unwrap()
    }

    #[track_caller]
    fn refusal(&self, name: &str, arguments: Value) -> Error {
        self.session.call_by_name(name, arguments, &Job::default()).unwrap_err()
    }

    fn swipe(&self, take: usize, start: f64, end: f64) -> Value {
        self.call("take_use", json!({ "take": take, "span": span(start, end) }))
    }

    fn lane(&self) -> Lane {
        self.session.current_version().lane(None).unwrap()
    }

    fn rows(&self) -> Vec<Row> {
        self.lane().output_notes().iter().map(|note| (note.start.0, note.midi.get())).collect()
    }

    fn rows_of_takes(&self) -> Vec<Vec<Row>> {
        let takes = self.lane().takes;
        takes.iter().map(|take| take.notes().map(|note| (note.start.0, note.midi.get())).collect()).collect()
    }

    fn names(&self) -> Vec<String> {
        self.lane().takes.into_iter().map(|take| take.name).collect()
    }

    fn note_at(&self, start: f64) -> LaneNote {
        self.lane().shown().notes.iter().find(|it| it.note.start == Beats(start)).unwrap().clone()
    }

    /// Moves the note that starts at `from`.
    fn change(&self, from: f64, (start, midi): Row) {
        let LaneNote { id, note, .. } = self.note_at(from);
        let to = Note { start: Beats(start), midi: NoteNumber::saturating(midi.into()), ..note };
        self.call("notes_edit", json!({ "edits": { "change": [{ "id": id, "to": to }] } }));
    }

    fn document(&self) -> String {
        fs::read_to_string(self.session.view().folder.as_ref().unwrap().join("sketch.toml")).unwrap()
    }

    fn reopen(&self) {
        let folder = self.session.view().folder.clone();
        self.call("sketch_new", json!({}));
        self.call("sketch_open", json!({ "path": folder }));
    }
}

#[test]
fn each_pass_is_a_take_the_last_whole_one_is_used_and_one_undo_removes_them_all() {
    let fixture = Fixture::looped();
    assert_eq!(fixture.rows_of_takes(), [&FIRST[..], &SECOND, &THIRD]);
    assert_eq!(fixture.names(), ["Take 1", "Take 2", "Take 3"]);
    assert_eq!(fixture.rows(), SECOND);
    fixture.call("sketch_undo", json!({}));
    assert!(fixture.session.view().lanes.is_empty());
}

#[test]
fn a_note_that_is_held_over_the_loops_end_stays_in_its_pass_and_ends_there() {
    let fixture =
        Fixture::recorded(&hum(&[(0.0, 57), (7.0, 60), (12.0, 64)], 3.0), on_the_beat(), two_bar_loop());
    assert_eq!(fixture.rows_of_takes(), [&[(0.0, 57), (7.0, 60)][..], &[(4.0, 64)]]);
    assert_eq!(fixture.lane().takes[0].notes().last().unwrap().end(), Beats(8.0));
}

#[test]
fn a_recording_that_a_crash_left_comes_back_as_its_passes() {
    let fixture = Fixture::looped();
    let takes = fixture.session.view().folder.as_ref().unwrap().join("takes");
    humroll_audio::write_wav(&takes.join("recording-1.wav"), &three_passes(), RATE).unwrap();
    let plan = json!({ "lane": "lane-1", "settings": on_the_beat(), "over": two_bar_loop() });
    fs::write(takes.join("recording-1.json"), plan.to_string()).unwrap();
    fixture.reopen();
    assert_eq!(fixture.rows_of_takes()[3..], [&FIRST[..], &SECOND, &THIRD]);
    assert_eq!(fixture.lane().take_index, 4);
}

#[test]
fn a_swipe_uses_a_take_for_its_bars_and_is_saved_and_undone() {
    let fixture = Fixture::comped();
    assert_eq!(fixture.rows(), JOINED);
    let report = fixture.swipe(2, 2.0, 6.0);
    let used = [0, 1, 2].map(|take| report["takes"][take]["used"].clone());
    assert_eq!(used, [json!([span(6.0, 8.0)]), json!([span(0.0, 2.0)]), json!([span(2.0, 6.0)])]);
    assert_eq!(fixture.rows(), [SECOND[0], THIRD[1], FIRST[3]]);
    fixture.call("sketch_undo", json!({}));
    fixture.reopen();
    assert_eq!(fixture.rows(), JOINED);

    fixture.call("take_choose", json!({ "take": 0 }));
    assert_eq!(fixture.rows(), FIRST);
    assert!(!fixture.document().contains("splice"));
}

#[test]
fn hand_edits_stay_with_their_take_through_swipes() {
    let fixture = Fixture::comped();
    fixture.change(0.0, (0.5, 71));
    fixture.change(4.0, (4.0, 72));
    let drawn = |start: f64| json!({ "start": start, "length": 0.5, "midi": 48, "velocity": 0.5 });
    let edits = json!({ "add": [drawn(7.0), drawn(3.0)], "delete": [fixture.note_at(6.0).id] });
    let added = fixture.call("notes_edit", json!({ "edits": edits }));
    assert_eq!(added["ids"], json!([fixture.note_at(7.0).id, fixture.note_at(3.0).id]));
    let edited = [(0.5, 71), SECOND[1], (3.0, 48), (4.0, 72), (7.0, 48)];
    assert_eq!(fixture.rows(), edited);

    fixture.swipe(2, 0.0, 8.0);
    assert_eq!(fixture.rows(), THIRD);
    fixture.call("take_choose", json!({ "take": 0 }));
    fixture.swipe(1, 0.0, 4.0);
    assert_eq!(fixture.rows(), edited);
}

#[test]
fn a_note_that_is_moved_into_another_takes_bars_is_still_there() {
    let fixture = Fixture::comped();
    fixture.change(2.0, (5.0, 65));
    fixture.change(6.0, (1.0, 62));
    assert_eq!(fixture.rows(), [SECOND[0], (1.0, 62), FIRST[2], (5.0, 65)]);
}

#[test]
fn settings_and_note_fx_are_the_lanes_so_every_take_and_the_next_has_them() {
    let fixture = Fixture::comped();
    fixture.call("lane_set", json!({ "settings": { "transpose": 12 } }));
    fixture.call("lane_steps", json!({ "change": { "add": "humroll.harmonise@1" } }));
    let sung = |fixture: &Fixture| {
        let lane = fixture.lane();
        let own = Vec::from_iter(lane.unmuted().filter(|it| !it.is_generated()));
        assert_eq!(lane.unmuted().count(), 2 * own.len());
        Vec::from_iter(own.iter().map(|it| (it.note.start.0, it.note.midi.get() - 12)))
    };
    assert_eq!(sung(&fixture), JOINED);
    fixture.swipe(2, 0.0, 2.0);
    assert_eq!(sung(&fixture)[0], THIRD[0]);

    fixture.record(&hum(&[(1.03, 55), (3.0, 57)], 1.0), on_the_beat(), json!({}));
    assert_eq!(sung(&fixture), [(1.0, 55), (3.0, 57)]);
}

#[test]
fn a_punch_in_replaces_only_its_bars_and_a_note_that_is_held_into_them_makes_room() {
    let fixture =
        Fixture::recorded(&hum(&[(0.0, 57), (3.0, 59), (6.0, 60), (9.0, 62)], 2.5), on_the_beat(), json!({}));
    fixture.record(
        &hum(&[(2.0, 50), (4.5, 65), (7.0, 67)], 0.5),
        on_the_beat(),
        json!({ "bars": span(4.0, 8.0) }),
    );
    assert_eq!(fixture.rows(), [(0.0, 57), (3.0, 59), (4.5, 65), (7.0, 67), (9.0, 62)]);
    assert_eq!(fixture.note_at(3.0).note.length, Beats(1.5));
    fixture.call("sketch_undo", json!({}));
    assert_eq!((fixture.rows()[2], fixture.lane().take_count), ((6.0, 60), 1));
}

#[test]
fn a_punch_in_or_a_loop_in_which_nothing_was_sung_leaves_the_lane_as_it_was() {
    let fixture = Fixture::comped();
    for over in [json!({ "bars": span(4.0, 8.0) }), two_bar_loop()] {
        fixture.record(&vec![0.0; 5 * RATE.0 as usize], on_the_beat(), over);
        assert_eq!(fixture.rows(), JOINED);
    }
}

#[test]
fn in_a_lane_with_an_extra_bar_for_its_pickup_bars_count_as_they_are_shown() {
    let mut with_pickup = on_the_beat();
    with_pickup["bar_one"] = json!(1.0);
    let fixture = Fixture::recorded(&hum(&[(0.0, 55), (1.0, 57), (5.0, 59)], 0.75), with_pickup, json!({}));
    assert_eq!(fixture.rows(), [(3.0, 55), (4.0, 57), (8.0, 59)]);
    fixture.record(&hum(&[(5.0, 65)], 1.0), on_the_beat(), json!({ "bars": span(4.0, 8.0) }));
    fixture.change(5.0, (6.0, 65));
    assert_eq!(fixture.rows(), [(3.0, 55), (6.0, 65), (8.0, 59)]);
    fixture.swipe(1, 0.0, 4.0);
    assert_eq!(fixture.rows(), [(6.0, 65), (8.0, 59)]);
}

#[test]
fn names_stay_with_their_takes_and_a_removed_takes_bars_go_to_the_main_one() {
    let fixture = Fixture::comped();
    fixture.call("take_rename", json!({ "take": 2, "name": " Low \"one\" " }));
    fixture.call("take_remove", json!({ "take": 0 }));
    fixture.reopen();
    assert_eq!(fixture.names(), ["Take 2", "Low \"one\""]);
    assert_eq!(fixture.rows(), SECOND);
    fixture.swipe(1, 0.0, 2.0);
    fixture.call("take_remove", json!({}));
    assert_eq!(fixture.rows(), THIRD);
    fixture.call("take_remove", json!({}));
    assert!(!fixture.document().contains("[nodes"), "{}", fixture.document());
}

#[test]
fn the_first_recording_of_an_empty_lane_has_no_blank_take_before_it() {
    let fixture = Fixture::looped();
    fixture.call("sketch_new", json!({}));
    fixture.call("lane_add", json!({ "settings": { "grid": "1/16" } }));
    fixture.record(&three_passes(), on_the_beat(), two_bar_loop());
    assert_eq!(fixture.rows_of_takes(), [&FIRST[..], &SECOND, &THIRD]);
    assert!(!fixture.document().contains("input@1"));
}

#[test]
fn a_wrong_take_span_or_name_is_refused_and_changes_nothing() {
    let fixture = Fixture::comped();
    let before = fixture.document();
    for (operation, arguments, code) in [
        ("take_use", json!({ "take": 3, "span": span(0.0, 4.0) }), ErrorCode::UnknownTake),
        ("take_use", json!({ "take": 0, "span": span(4.0, 4.0) }), ErrorCode::BadArguments),
        ("take_use", json!({ "take": 0, "span": span(0.0, 1e9) }), ErrorCode::BadArguments),
        ("take_rename", json!({ "take": 0, "name": " " }), ErrorCode::BadArguments),
        ("take_rename", json!({ "take": 0, "name": "two\nlines" }), ErrorCode::BadArguments),
        ("take_remove", json!({ "take": 3 }), ErrorCode::UnknownTake),
        ("notes_edit", json!({ "edits": { "delete": [1_u64 << 45] } }), ErrorCode::UnknownNote),
        ("record_start", json!({ "punch": true }), ErrorCode::BadArguments),
        ("record_start", json!({ "span": span(-4.0, 4.0) }), ErrorCode::BadArguments),
    ] {
        assert_eq!(fixture.refusal(operation, arguments.clone()).code, code, "{operation} {arguments}");
    }
    assert_eq!(fixture.document(), before);
}

#[test]
fn beatbox_is_looped_and_joined_too_and_a_correction_teaches_the_other_passes() {
    const RIM: u8 = 37;
    let letters = ["k.o.s.r.k.r.s.o.", "k.r.s.o.k.o.s.r."].concat();
    let samples = synth::beatbox(&synth::groove(&letters, BPM, BAR_ONE), RATE);
    let mut settings = on_the_beat();
    settings["engine"] = json!("drums");
    let fixture = Fixture::recorded(&samples, settings, json!({ "looped": span(0.0, 4.0) }));
    fixture.swipe(0, 2.0, 4.0);
    fixture.change(2.5, (2.5, RIM));
    let rows = Vec::from_iter(fixture.rows().into_iter().map(|(_, midi)| midi));
    assert_eq!(rows, [36, RIM, 38, 46, 36, RIM, 38, 46]);
}
