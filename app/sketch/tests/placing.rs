//! Where a lane's notes land: pickups, the project's tempo, and edits to notes that have been moved to make room.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::{fs, ops::ControlFlow};

use humroll_dsp::{Pitch, SampleRate, Seconds, synth};
use humroll_score::{Beats, MidiFile, Note, NoteNumber};
use humroll_sketch::{Lane, Models, NoteChange, NoteEdits, Settings, Sketch, SketchError, Take};
use serde_json::{Value, json};
use tempfile::TempDir;

#[global_allocator]
static ALLOCATOR: humroll_sketch::MeteredAllocator = humroll_sketch::MeteredAllocator;

/// Start and length in beats, and MIDI number.
type Row = (f64, f64, u8);

/// Two bars, after a pickup.
const TUNE: [Row; 4] = [(-1.0, 1.0, 55), (0.0, 1.0, 60), (2.0, 1.0, 64), (4.0, 2.0, 62)];
/// Where bar 1 is in each take.
const BAR_ONE: f64 = 1.0;

fn go_on(_: Option<f32>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn note((start, length, midi): Row) -> Note {
    Note::new(Beats(start), Beats(length), NoteNumber::saturating(midi.into()), 0.5)
}

fn settings(json: Value) -> Settings {
    serde_json::from_value(json).unwrap()
}

fn later(rows: &[Row], beats: f64) -> Vec<Row> {
    rows.iter().map(|&(start, length, midi)| (start + beats, length, midi)).collect()
}

struct Fixture {
    sketch: Sketch,
    home: TempDir,
}

impl Fixture {
    fn humming(rows: &[Row], bpm: f64, given: &Settings) -> Self {
        let home = TempDir::new().unwrap();
        let beat = 60.0 / bpm;
        let tone = |&(start, length, midi): &Row| {
            synth::Tone::new(
                Seconds(BAR_ONE + start * beat),
                Seconds(length * beat - 0.03),
                Pitch(midi.into()),
            )
        };
        let source = home.path().join("hum.wav");
        let rate = SampleRate(22_050);
        humroll_audio::write_wav(&source, &synth::hum(&Vec::from_iter(rows.iter().map(tone)), rate), rate)
            .unwrap();
        let mut sketch = Sketch::create(&home.path().join("idea"), &Models::only_in(home.path())).unwrap();
        sketch.add_take(&Take::read(&source, &mut go_on).unwrap(), None, given).unwrap();
        Self { sketch, home }
    }

    fn in_time(rows: &[Row], given: Value) -> Self {
        let usual = json!({ "bpm": 120, "bar_one": BAR_ONE, "grid": "1/8", "key": "off" });
        Self::humming(rows, 120.0, &settings(given).or(&settings(usual)))
    }

    fn looping(rows: &[Row]) -> Self {
        Self::in_time(rows, json!({ "pickup": "loop", "loop_length": 8 }))
    }

    fn lane(&self) -> Lane {
        self.sketch.lane(None).unwrap()
    }

    /// What is shown, which is checked to be what is delivered and exported.
    #[track_caller]
    fn rows(&self) -> Vec<Row> {
        let lane = self.lane();
        let shown =
            Vec::from_iter(lane.shown().notes.iter().filter(|it| !it.muted).map(|it| it.note.clone()));
        assert_eq!(lane.output_notes(), shown);
        let row = |note: &Note| {
            let [start, end] = [note.start, note.end()].map(|beats| (beats.0 * 960.0).round());
            (start / 960.0, (end - start) / 960.0, note.midi.get())
        };
        let exported = MidiFile::parse(&lane.to_midi()).unwrap().notes;
        let rows = Vec::from_iter(shown.iter().map(row));
        assert_eq!(Vec::from_iter(exported.iter().map(row)), rows);
        rows
    }

    fn set(&mut self, json: Value) {
        self.sketch.set(None, &settings(json), None).unwrap();
    }

    fn edit(&mut self, change: &[(usize, Row)], delete: &[usize], add: &[Row]) {
        let lane = self.lane();
        let id = |index: usize| lane.shown().notes[index].id;
        let edits = NoteEdits {
            change: change.iter().map(|&(index, row)| NoteChange { id: id(index), to: note(row) }).collect(),
            delete: delete.iter().copied().map(id).collect(),
            add: add.iter().copied().map(note).collect(),
            ..NoteEdits::default()
        };
        self.sketch.edit(None, &edits, None).unwrap();
    }

    fn unmute_first(&mut self) -> Result<(), SketchError> {
        let mut edits = NoteEdits::default();
        edits.unmute.push(self.lane().shown().notes[0].id);
        self.sketch.edit(None, &edits, None).map(drop)
    }

    /// Ends the lane with a step that moves every note by `beats`.
    fn add_step_that_moves(&mut self, beats: f64) {
        let folder = self.home.path().join("idea");
        let script = format!(
            r#"fn kernel() {{ #{{ id: "test.move@1", grants: ["notes.read", "notes.write"] }} }}
            fn run(params) {{ for note in notes() {{ note.start += {beats:?}; emit(note); }} }}"#
        );
        fs::write(folder.join("move.rhai"), script).unwrap();
        let document = fs::read_to_string(folder.join("sketch.toml")).unwrap();
        let step = "\n[nodes.move]\nkernel = \"test.move@1\"\nnotes = \"edits-1\"\n";
        fs::write(
            folder.join("sketch.toml"),
            document.replace("notes = \"edits-1\"", "notes = \"move\"") + step,
        )
        .unwrap();
        self.sketch.reload(&mut go_on).unwrap();
    }

    fn reopened(self) -> Self {
        drop(self.sketch);
        let models = Models::only_in(self.home.path());
        Self { sketch: Sketch::open(&self.home.path().join("idea"), &models, &mut go_on).unwrap(), ..self }
    }
}

#[test]
fn a_free_takes_extra_bar_is_shown_with_the_recording_under_its_notes() {
    let fixture = Fixture::in_time(&TUNE, json!({}));
    assert_eq!(fixture.rows(), later(&TUNE, 4.0));
    let lane = fixture.lane();
    assert_eq!(lane.shown().downbeat, Beats(4.0));
    assert_eq!(lane.shown().placement.seconds(Beats(4.0)), Seconds(BAR_ONE));
    assert_eq!(lane.bars(), Beats(0.0)..Beats(12.0));
}

#[test]
fn after_an_extra_bar_notes_land_where_they_are_put_and_outlast_a_move_of_bar_one() {
    let mut fixture = Fixture::in_time(&TUNE, json!({}));
    fixture.edit(&[(2, (6.5, 1.0, 65))], &[], &[(1.0, 0.5, 48), (11.0, 1.0, 72)]);
    let edited =
        [(1.0, 0.5, 48), (3.0, 1.0, 55), (4.0, 1.0, 60), (6.5, 1.0, 65), (8.0, 2.0, 62), (11.0, 1.0, 72)];
    let mut fixture = fixture.reopened();
    assert_eq!(fixture.rows(), edited);
    fixture.edit(&[], &[0], &[]);
    fixture.set(json!({ "bar_one": BAR_ONE - 0.5 }));
    assert_eq!(
        fixture.rows(),
        [(0.0, 1.0, 55), (1.0, 1.0, 60), (3.5, 1.0, 65), (5.0, 2.0, 62), (7.0, 1.0, 72)]
    );
}

#[test]
fn an_extra_bar_goes_with_its_pickup_unless_notes_are_put_somewhere_at_the_same_time() {
    let mut fixture = Fixture::in_time(&TUNE, json!({}));
    fixture.edit(&[], &[0], &[]);
    assert_eq!(fixture.rows(), TUNE[1..]);

    // As an accepted proposal that replaces every note does.
    fixture.sketch.undo().unwrap();
    fixture.edit(&[], &[0, 1, 2, 3], &[(4.0, 1.0, 70)]);
    assert_eq!(fixture.rows(), [(4.0, 1.0, 70)]);

    fixture.sketch.undo().unwrap();
    fixture.edit(&[(0, (5.0, 1.0, 55))], &[], &[]);
    let mut fixture = fixture.reopened();
    assert_eq!(fixture.rows(), [(4.0, 1.0, 60), (5.0, 1.0, 55), (6.0, 1.0, 64), (8.0, 2.0, 62)]);
    fixture.set(json!({ "bar_one": BAR_ONE }));
    assert_eq!(fixture.rows()[0], TUNE[1]);
}

#[test]
fn a_slightly_early_note_is_shown_on_the_downbeat_and_moves_from_there() {
    for pickup in ["bar", "loop", "mute"] {
        let mut fixture = Fixture::in_time(
            &TUNE[1..],
            json!({ "bar_one": BAR_ONE + 0.06, "grid": "off", "pickup": pickup }),
        );
        assert!(fixture.lane().phrase.notes[0].note.start < Beats(0.0));
        assert_eq!(fixture.rows()[0].0, 0.0);
        fixture.edit(&[(0, (0.5, 1.0, 60))], &[], &[]);
        assert_eq!(fixture.rows()[0], (0.5, 1.0, 60));
    }
}

#[test]
fn sung_to_a_loop_a_pickup_lies_at_its_end_and_is_edited_there() {
    let mut fixture = Fixture::looping(&TUNE);
    assert_eq!(fixture.rows(), [TUNE[1], TUNE[2], TUNE[3], (7.0, 1.0, 55)]);
    let lane = fixture.lane();
    let span = lane.shown().wrapped.clone().unwrap();
    assert!((span.start.0 - 7.0).abs() < 0.1 && span.end == Beats(8.0), "{span:?}");
    assert_eq!(lane.shown().pitched_by_curve(note((7.25, 0.5, 90))).midi.get(), 55);

    // A note that is drawn beyond the loop leaves the pickup where it is.
    fixture.edit(&[(3, (7.5, 0.5, 57))], &[], &[(9.0, 1.0, 72)]);
    let mut fixture = fixture.reopened();
    assert_eq!(fixture.rows()[3..], [(7.5, 0.5, 57), (9.0, 1.0, 72)]);
    fixture.set(json!({ "pickup": "bar" }));
    assert_eq!(fixture.rows()[..2], [(3.5, 0.5, 57), (4.0, 1.0, 60)]);

    fixture.set(json!({ "pickup": "loop" }));
    for row in [(1.0, 1.0, 57), (7.5, 2.0, 57), (0.0, 0.5, 57)] {
        let place = fixture.rows().iter().position(|it| it.2 == 57).unwrap();
        fixture.edit(&[(place, row)], &[], &[]);
        assert!(fixture.rows().contains(&row), "{row:?} in {:?}", fixture.rows());
    }
}

#[test]
fn a_pickup_follows_the_last_round_that_was_sung() {
    let fixture = Fixture::in_time(&TUNE, json!({ "pickup": "loop", "loop_length": 4 }));
    assert_eq!(fixture.rows()[3], (7.0, 1.0, 55));
}

#[test]
fn a_pickup_that_is_held_over_the_bar_line_keeps_both_parts_and_the_loop_its_length() {
    let mut fixture = Fixture::looping(&[(-0.5, 2.5, 55), (4.0, 4.0, 62)]);
    assert_eq!(fixture.rows(), [(0.0, 2.0, 55), (4.0, 3.5, 62), (7.5, 0.5, 55)]);
    fixture.edit(&[(2, (7.5, 0.5, 57))], &[], &[]);
    assert_eq!(fixture.rows(), [(0.0, 2.0, 55), (4.0, 3.5, 62), (7.5, 0.5, 57)]);
}

#[test]
fn a_pickup_that_is_sung_again_at_the_loops_end_is_not_doubled() {
    let round = [&TUNE[..], &[(7.0, 1.0, 55)]].concat();
    assert_eq!(Fixture::looping(&round).rows(), round[1..]);
}

#[test]
fn before_the_start_of_a_song_a_pickup_is_muted_until_it_is_moved_in() {
    let mut fixture = Fixture::in_time(&TUNE, json!({ "pickup": "mute" }));
    assert_eq!(fixture.rows(), TUNE[1..]);
    assert!(
        fixture.lane().summary().ends_with("no room for 1 note before bar 1"),
        "{}",
        fixture.lane().summary()
    );
    assert!(fixture.unmute_first().unwrap_err().to_string().contains("Move it into the song"));
    fixture.edit(&[(0, (1.0, 1.0, 55))], &[], &[]);
    assert_eq!(fixture.rows()[1], (1.0, 1.0, 55));
}

#[test]
fn notes_that_a_step_or_a_program_puts_before_bar_one_are_shown_as_they_are_delivered() {
    let mut free = Fixture::in_time(&TUNE[1..], json!({}));
    free.add_step_that_moves(-0.5);
    assert_eq!(free.rows(), later(&TUNE[1..], 3.5));
    free.edit(&[(1, (6.0, 1.0, 65))], &[], &[]);
    assert_eq!(free.rows()[1], (6.0, 1.0, 65));

    let mut looping = Fixture::looping(&TUNE[1..]);
    looping.edit(&[], &[], &[(-1.0, 0.5, 48)]);
    assert_eq!(looping.rows()[3], (7.0, 0.5, 48));
    assert_eq!(looping.lane().room_for(note((-1.0, 0.5, 48))), note((7.0, 0.5, 48)));
    looping.add_step_that_moves(-0.5);
    assert_eq!(looping.rows(), [(1.5, 1.0, 64), (3.5, 2.0, 62), (6.5, 0.5, 48), (7.5, 0.5, 60)]);
}

#[test]
fn a_grid_that_is_chosen_after_a_free_take_finds_its_own_beat_and_edits_follow() {
    let starts = [0.0, 1.0, 1.5, 2.0, 3.0, 4.0, 4.75, 5.0, 6.0, 8.0, 8.5, 9.0, 10.0, 11.5, 12.0];
    let phrase = Vec::from_iter((0..).zip(starts).map(|(count, start)| (start, 0.25, 57 + count % 3 * 2)));
    let mut fixture = Fixture::humming(&phrase, 97.0, &settings(json!({ "project_bpm": 140, "key": "off" })));
    let found = |fixture: &Fixture| Vec::from_iter(fixture.rows().iter().map(|row| row.0));
    let as_sung = found(&fixture);
    assert!((as_sung[14] - 12.0 * 140.0 / 97.0).abs() < 0.1, "{as_sung:?}");

    fixture.set(json!({ "grid": "1/16" }));
    assert_eq!(found(&fixture), starts);
    assert!(fixture.lane().summary().contains("fitted to 97 BPM"), "{}", fixture.lane().summary());
    fixture.edit(&[(3, (2.0, 0.5, 70))], &[], &[]);
    let mut fixture = fixture.reopened();
    assert_eq!(fixture.rows()[3], (2.0, 0.5, 70));
    fixture.set(json!({ "grid": "off" }));
    assert!(fixture.rows()[3].2 == 70 && (found(&fixture)[3] - as_sung[3]).abs() < 0.05);

    fixture.set(json!({ "grid": "1/16", "bpm": 140 }));
    assert_eq!(found(&fixture)[14], 17.25, "a tempo that is given is believed");
}

#[test]
fn a_beat_that_cannot_be_is_refused_with_its_limits() {
    let mut fixture = Fixture::looping(&TUNE);
    for (wrong, limit) in [
        (json!({ "loop_length": 0 }), "0.25 to 100,000"),
        (json!({ "project_bpm": 0 }), "10 to 522"),
        (json!({ "tempo_map": { "bpm": 9000, "anchors": [[0, 0]] } }), "10 to 522"),
    ] {
        let error = fixture.sketch.set(None, &settings(wrong), None).unwrap_err();
        assert!(error.to_string().contains(limit), "{error}");
    }
}
