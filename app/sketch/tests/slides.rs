//! Sung glides as slide notes: what becomes one, how it follows the settings, and edits to it.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::{f64::consts::TAU, fs, ops::ControlFlow};

use humroll_dsp::{SampleRate, synth};
use humroll_score::{Beats, Note, NoteNumber, slides};
use humroll_sketch::{Lane, LaneNote, Models, NoteChange, NoteEdits, Settings, Sketch, StepChange, Take};
use serde_json::{Value, json};
use tempfile::TempDir;

#[global_allocator]
static ALLOCATOR: humroll_sketch::MeteredAllocator = humroll_sketch::MeteredAllocator;

const RATE: SampleRate = SampleRate(22_050);
/// Each take is one syllable of two seconds, which at 120 BPM is bar 1.
const ONSET: f64 = 0.5;
const SECONDS: f64 = 2.0;

/// Whether it is a slide, its start and end in beats, and its MIDI number.
type Row = (bool, f64, f64, u8);

fn go_on(_: Option<f32>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// From 0 at `start` to 1 at `end`.
fn ramp(time: f64, start: f64, end: f64) -> f64 {
    ((time - start) / (end - start)).clamp(0.0, 1.0)
}

/// Up a fifth in the second beat's second half.
fn fifth(time: f64) -> f64 {
    48.0 + 7.0 * ramp(time, 0.76, 1.01)
}

const FIFTH: [Row; 2] = [(false, 0.0, 4.0, 48), (true, 1.5, 2.0, 55)];

struct Fixture {
    sketch: Sketch,
    home: TempDir,
}

impl Fixture {
    /// With Slides on, and no grid.
    fn singing(pitch_at: impl Fn(f64) -> f64) -> Self {
        let home = TempDir::new().unwrap();
        let source = home.path().join("hum.wav");
        humroll_audio::write_wav(&source, &synth::glide(ONSET..ONSET + SECONDS, pitch_at, RATE), RATE)
            .unwrap();
        let mut sketch = Sketch::create(&home.path().join("idea"), &Models::only_in(home.path())).unwrap();
        let given = json!({ "bpm": 120, "bar_one": ONSET, "key": "off", "slides": true });
        let given: Settings = serde_json::from_value(given).unwrap();
        sketch.add_take(&Take::read(&source, &mut go_on).unwrap(), None, &given).unwrap();
        Self { sketch, home }
    }

    fn on_grid(pitch_at: impl Fn(f64) -> f64) -> Self {
        let mut fixture = Self::singing(pitch_at);
        fixture.set(json!({ "grid": "1/16" }));
        fixture
    }

    fn set(&mut self, given: Value) {
        self.sketch.set(None, &serde_json::from_value(given).unwrap(), None).unwrap();
    }

    fn lane(&self) -> Lane {
        self.sketch.lane(None).unwrap()
    }

    fn note(&self, index: usize) -> LaneNote {
        self.lane().shown().notes[index].clone()
    }

    fn rows(&self) -> Vec<Row> {
        let row = |note: &Note| (note.slide, note.start.0, note.end().0, note.midi.get());
        self.lane().output_notes().iter().map(row).collect()
    }

    /// The keys of the notes that sound, and those of the slides.
    fn keys(&self) -> [Vec<u8>; 2] {
        [false, true].map(|kind| self.rows().iter().filter(|row| row.0 == kind).map(|row| row.3).collect())
    }

    fn edit(&mut self, edits: NoteEdits) {
        self.sketch.edit(None, &edits, None).unwrap();
    }

    fn change(&mut self, index: usize, change: impl Fn(Note) -> Note) {
        let LaneNote { id, note, .. } = self.note(index);
        self.edit(NoteEdits { change: vec![NoteChange { id, to: change(note) }], ..NoteEdits::default() });
    }

    fn delete(&mut self, index: usize) {
        self.edit(NoteEdits { delete: vec![self.note(index).id], ..NoteEdits::default() });
    }

    fn reopened(self) -> Self {
        let Self { sketch, home } = self;
        drop(sketch);
        let sketch =
            Sketch::open(&home.path().join("idea"), &Models::only_in(home.path()), &mut go_on).unwrap();
        Self { sketch, home }
    }
}

fn raised(note: Note) -> Note {
    Note { midi: note.midi.transposed(2), ..note }
}

#[test]
fn a_glide_a_fall_and_a_wide_bend_are_each_one_note_with_slides() {
    assert_eq!(Fixture::on_grid(fifth).rows(), FIFTH);
    let keys = |pitch_at: fn(f64) -> f64| Fixture::on_grid(pitch_at).keys();
    assert_eq!(keys(|time| 57.0 - ramp(time, 0.9, 1.15)), [[57], [56]]);
    assert_eq!(keys(|time| 57.0 - 5.0 * ramp(time, 1.7, 1.96)), [[57], [52]]);
    assert_eq!(keys(|time| 45.0 + 12.0 * ramp(time, 0.05, 1.5)), [[45], [57]]);
    let there_and_back = keys(|time| 57.0 + 3.0 * (ramp(time, 0.7, 0.9) - ramp(time, 0.93, 1.15)));
    assert_eq!(there_and_back, [vec![57], vec![60, 57]]);
}

#[test]
fn steps_scoops_and_vibrato_are_no_slides_until_the_amount_asks() {
    let step: fn(f64) -> f64 = |time| 57.0 + 4.0 * ramp(time, 1.0, 1.05);
    let scoop: fn(f64) -> f64 = |time| 55.0 + 2.0 * ramp(time, 0.02, 0.15);
    let vibrato: fn(f64) -> f64 = |time| 57.0 + 0.9 * ramp(time, 0.3, 0.6) * (TAU * 5.5 * time).sin();
    for (name, pitch_at) in [("step", step), ("scoop", scoop), ("vibrato", vibrato)] {
        let mut fixture = Fixture::singing(pitch_at);
        let with_slides = fixture.rows();
        fixture.set(json!({ "slides": false }));
        assert_eq!(with_slides, fixture.rows(), "{name}");
        fixture.set(json!({ "slides": true, "slide_amount": 1 }));
        assert!(fixture.lane().has_slides(), "{name}");
    }
}

#[test]
fn a_glide_is_found_between_notes_with_vibrato_and_not_at_the_lowest_amount() {
    let mut fixture =
        Fixture::on_grid(|time| 52.0 + 5.0 * ramp(time, 0.9, 1.08) + 0.5 * (TAU * 5.5 * time).sin());
    assert_eq!(fixture.keys(), [[52], [57]]);
    fixture.set(json!({ "slide_amount": 0 }));
    assert_eq!(fixture.keys(), [vec![52, 57], vec![]]);
}

#[test]
fn slides_follow_the_grid_the_tempo_and_transposition_and_have_their_notes_velocity() {
    let mut fixture = Fixture::on_grid(fifth);
    assert_eq!(fixture.note(0).note.velocity, fixture.note(1).note.velocity);
    assert!(fixture.lane().summary().starts_with("1 note, 1 slide;"));
    fixture.set(json!({ "grid": "1/4", "transpose": -12 }));
    assert_eq!(fixture.rows(), [(false, 0.0, 4.0, 36), (true, 1.0, 2.0, 43)]);
    fixture.set(json!({ "grid": "1/16", "bpm": 60 }));
    assert_eq!(fixture.rows(), [(false, 0.0, 2.0, 36), (true, 0.75, 1.0, 43)]);
}

#[test]
fn an_edited_slide_survives_the_settings_and_opening_again() {
    let mut fixture = Fixture::on_grid(fifth);
    fixture.change(1, raised);
    let edited = [FIFTH[0], (true, 1.5, 2.0, 57)];
    for given in [json!({ "slide_amount": 1 }), json!({ "grid": "off" }), json!({ "slides": false })] {
        fixture.set(given);
        assert_eq!(fixture.rows(), edited);
    }
    fixture.set(json!({ "slides": true, "transpose": 1 }));
    assert_eq!(fixture.reopened().rows(), [(false, 0.0, 4.0, 49), (true, 1.5, 2.0, 58)]);
}

#[test]
fn a_deleted_slide_stays_away_and_a_deleted_note_takes_its_slides_along() {
    let mut fall = Fixture::on_grid(|time| 57.0 - 3.0 * ramp(time, 1.82, 1.97));
    assert_eq!(fall.keys(), [[57], [54]]);
    fall.delete(1);
    fall.set(json!({ "slide_amount": 0.7 }));
    assert_eq!(fall.keys(), [vec![57], vec![]]);

    let mut fixture = Fixture::on_grid(fifth);
    fixture.delete(0);
    assert_eq!(fixture.rows(), []);
    fixture.sketch.undo().unwrap();
    assert_eq!(fixture.rows(), FIFTH);
}

#[test]
fn notes_that_were_corrected_or_deleted_before_slides_were_on_stay_so() {
    let mut fixture = Fixture::on_grid(fifth);
    fixture.set(json!({ "slides": false }));
    fixture.change(1, raised);
    fixture.set(json!({ "slides": true }));
    assert_eq!(fixture.rows(), [FIFTH[0], (true, 1.5, 2.0, 57)]);
    fixture.change(1, raised);
    assert_eq!(fixture.rows(), [FIFTH[0], (true, 1.5, 2.0, 59)]);

    let mut fixture = Fixture::on_grid(fifth);
    fixture.set(json!({ "slides": false }));
    fixture.delete(1);
    fixture.set(json!({ "slides": true }));
    assert_eq!(fixture.keys(), [vec![48], vec![]]);
}

#[test]
fn a_drawn_slide_keeps_its_flags_and_is_edited_apart_from_a_note_in_its_place() {
    let mut fixture = Fixture::on_grid(|_| 48.0);
    let plain = Note::new(Beats(0.0), Beats(4.0), NoteNumber::saturating(48), 0.5);
    let slide = Note { slide: true, color: 2, ..plain };
    fixture.edit(NoteEdits { add: vec![slide.clone()], ..NoteEdits::default() });
    fixture.change(0, |note| Note { porta: true, color: 2, ..note });
    let notes = fixture.reopened().lane().output_notes();
    assert!(notes.contains(&slide) && notes.iter().any(|note| note.porta && note.color == 2), "{notes:?}");
}

#[test]
fn the_glides_are_saved_with_the_sketch_and_used_when_it_opens() {
    let fixture = Fixture::on_grid(fifth);
    let results =
        fs::read_dir(fixture.home.path().join("idea/results")).unwrap().map(|file| file.unwrap().path());
    let saved = Vec::from_iter(results.filter(|path| path.to_string_lossy().contains("glides-")));
    let mut result: Value = serde_json::from_slice(&fs::read(&saved[0]).unwrap()).unwrap();
    // As if an earlier humroll had found none.
    result["result"]["glides"] = json!([]);
    fs::write(&saved[0], result.to_string()).unwrap();
    assert_eq!(fixture.reopened().keys(), [vec![48, 55], vec![]]);
}

#[test]
fn a_harmony_glides_in_parallel() {
    let mut fixture = Fixture::on_grid(fifth);
    let add = StepChange::Add("humroll.harmonise@1".to_owned());
    fixture.sketch.change_steps(None, &add, None).unwrap();
    let played = slides::rendered(&fixture.lane().output_notes());
    let bends = Vec::from_iter(played.iter().map(|note| note.curve.as_ref().unwrap().at(1.0)));
    assert_eq!((bends, fixture.keys()[1].len()), (vec![7.0, 7.0], 1));
}

#[test]
fn a_pickup_keeps_its_fall_wherever_it_goes() {
    let mut fixture = Fixture::on_grid(|time| 57.0 - 5.0 * ramp(time, 1.86, 1.98));
    fixture.set(json!({ "bar_one": ONSET + SECONDS, "grid": "1/32", "pickup": "loop", "loop_length": 8 }));
    let [held, slide] = fixture.rows()[..] else { panic!("{:?}", fixture.rows()) };
    assert!(held.1 == 4.0 && slide.0 && slide.1 >= 7.5 && slide.2 <= 8.0, "{held:?} {slide:?}");
    fixture.set(json!({ "pickup": "mute" }));
    assert_eq!(fixture.rows(), []);
}
