//! From a melody to an arrangement. `tests/ideas.rs` listens to the parts on offer.

use eframe::egui::{Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, Role, TouchPhase, vec2};
use egui_kittest::kittest::{NodeT, Queryable};

use super::user::{Row, TUNE, User, tone};

/// A bar each on the tones of C, G, Am and F.
const MELODY: [u8; 12] = [60, 64, 67, 62, 67, 71, 69, 64, 60, 65, 69, 60];

fn melody_rows() -> Vec<Row> {
    let row = |(&midi, index): (&u8, u8)| (f64::from(index / 3 * 4 + index % 3), 0.75, midi);
    MELODY.iter().zip(0..).map(row).collect()
}

pub(super) fn with_melody() -> User {
    let mut user = User::new();
    user.import("Melody", &Vec::from_iter(melody_rows().into_iter().map(tone)));
    user.agree_on_key("C major");
    user.click("Arrange");
    user
}

pub(super) fn with_chords() -> User {
    let mut user = with_melody();
    user.click("Add C G Am F");
    user
}

impl User {
    fn agree_on_key(&mut self, key: &str) {
        let key = Some(key.parse().unwrap());
        let change = humroll_sketch::SongChange { key, ..Default::default() };
        self.session.with_sketch(|sketch| sketch.set_song(change, None)).unwrap();
        self.wait_until_idle();
    }

    /// What follows `start` in each label that has it.
    fn labels_after(&self, start: &str) -> Vec<String> {
        let labels = self.window.query_all_by_role(Role::Button).filter_map(|it| it.accesskit_node().label());
        labels.filter_map(|label| Some(label.strip_prefix(start)?.to_owned())).collect()
    }

    fn chord_names(&self) -> String {
        let labels = self.labels_after("Chord ");
        Vec::from_iter(labels.iter().filter_map(|label| Some(label.split_once(": ")?.1))).join(" ")
    }

    fn progressions(&self) -> Vec<String> {
        self.labels_after("Play ").into_iter().filter(|name| !name.starts_with("the ")).collect()
    }

    fn lane_names(&self) -> Vec<&str> {
        self.app().view.lanes.iter().skip(1).map(|lane| lane.name.as_str()).collect()
    }

    fn pitches_of(&self, lane: &str) -> Vec<u8> {
        let lane = self.app().view.lanes.iter().find(|it| it.name == lane).unwrap();
        lane.unmuted().map(|it| it.note.midi.get()).collect()
    }

    fn undo(&mut self) {
        self.press(Modifiers::COMMAND, Key::Z);
    }
}

#[test]
fn several_progressions_are_offered_and_one_goes_into_a_lane_with_smooth_voicings() {
    let mut user = with_melody();
    let offered = user.progressions();
    assert!(offered.len() >= 3 && offered[0] == "C G Am F", "{offered:?}");
    assert_eq!(user.chord_names(), "");

    user.click("Add C G Am F");
    assert_eq!(user.pitches_of("Chords"), [60, 64, 67, 59, 62, 67, 60, 64, 69, 60, 65, 69]);
    assert_eq!((user.chord_names(), user.progressions()), ("C G/B Am/C F/C".to_owned(), offered));
    user.undo();
    assert_eq!((user.lane_names(), user.rows()), (vec![], melody_rows()));
}

#[test]
fn another_progression_takes_the_place_of_the_first() {
    let mut user = with_chords();
    user.click("Sevenths");
    user.click("Add Cmaj7 G7 Am7 Fmaj7");
    assert_eq!((user.lane_names(), user.rows().len()), (vec!["Chords"], 16));
    assert!(user.chord_names().starts_with("Cmaj7 G7"), "{}", user.chord_names());
    user.undo();
    assert_eq!(user.chord_names(), "C G/B Am/C F/C");

    user.choose("Chord length", "Every two bars");
    user.click(&format!("Add {}", user.progressions()[0]));
    assert!(user.rows().len() == 8 && user.rows().iter().all(|row| row.1 == 8.0));
}

#[test]
fn a_bassline_follows_the_roots_in_its_register() {
    let mut user = with_melody();
    assert!(user.window.get_by_label("Add the bassline").accesskit_node().is_disabled());
    user.click("Add C G Am F");
    user.choose("Bass register", "Low");
    user.click("Add the bassline");
    assert_eq!(user.rows(), [(0.0, 4.0, 36), (4.0, 4.0, 31), (8.0, 4.0, 33), (12.0, 4.0, 29)]);

    user.choose("Bass register", "High");
    user.choose("Bass style", "Walking");
    user.click("Add the bassline");
    let walk = user.pitches_of("Bass");
    assert!(walk.len() == 16 && walk.iter().all(|midi| (40..64).contains(midi)), "{walk:?}");
    assert_eq!(user.lane_names(), ["Chords", "Bass"]);
}

#[test]
fn a_harmony_moves_with_the_melody_and_keeps_to_the_chords() {
    let mut user = with_chords();
    user.choose("Harmony interval", "A third below");
    user.click("Add the harmony");
    assert_eq!(user.pitches_of("Harmony"), [55, 60, 64, 59, 62, 67, 64, 60, 57, 60, 65, 57]);
    assert!(user.rows().iter().zip(melody_rows()).all(|(made, sung)| (made.0, made.1) == (sung.0, sung.1)));
}

#[test]
fn a_chord_is_changed_from_its_name_and_the_bass_follows_in_the_same_step() {
    let mut user = with_chords();
    user.click("Add the bassline");
    let bass = user.pitches_of("Bass");
    user.click("Chord 2: G/B");
    user.click("Change to Em");
    assert_eq!(user.chord_names(), "C Em/B Am/C F/C");
    assert_eq!(user.pitches_of("Bass"), [bass[0], bass[1] - 3, bass[2], bass[3]]);
    user.undo();
    assert_eq!((user.chord_names(), user.pitches_of("Bass")), ("C G/B Am/C F/C".to_owned(), bass.clone()));

    user.click("Chord 4: F/C");
    user.click("Invert to F");
    assert_eq!((user.chord_names(), user.pitches_of("Bass")), ("C G/B Am/C F".to_owned(), bass));
}

#[test]
fn a_notch_of_the_wheel_over_a_name_gives_the_next_chord_of_the_key() {
    let mut user = with_chords();
    user.window.get_by_label("Chord 3: Am/C").hover();
    for (notches, name) in [(-1.0, "G"), (-1.0, "F"), (1.0, "G")] {
        let delta = vec2(0.0, notches);
        user.event(Event::MouseWheel {
            unit: MouseWheelUnit::Line,
            delta,
            phase: TouchPhase::Move,
            source: MouseWheelSource::Wheel,
            modifiers: Modifiers::NONE,
        });
        let names = user.chord_names();
        assert_eq!(names.split(' ').nth(2).unwrap().split('/').next(), Some(name), "{names}");
    }
}

fn with_note_fx(effects: &[&str]) -> User {
    let mut user = User::with_tune();
    user.agree_on_key("A minor");
    user.click("Note FX");
    effects.iter().for_each(|effect| user.choose("Add an effect", effect));
    user
}

#[test]
fn what_any_note_fx_makes_becomes_ordinary_notes_in_one_step() {
    for effects in [&["Harmonise"][..], &["Echo"], &["Add chords", "Strum"], &["Harmonise", "Arpeggiate"]] {
        let mut user = with_note_fx(effects);
        let rounded = |rows: Vec<Row>| {
            Vec::from_iter(rows.iter().map(|it| ((it.0 * 1e4).round(), (it.1 * 1e4).round(), it.2)))
        };
        let made = rounded(user.rows());
        user.click("Turn into notes");
        assert_eq!((rounded(user.rows()), user.lane().steps.len()), (made.clone(), 0), "{effects:?}");
        assert!(user.lane().unmuted().all(|it| !it.is_generated()));
        user.undo();
        assert_eq!((rounded(user.rows()), user.lane().steps.len()), (made, effects.len()));
    }
}

#[test]
fn added_notes_move_to_their_own_lane_and_so_does_all_of_a_reshaped_part() {
    let mut user = with_note_fx(&["Harmonise"]);
    user.click("Move to a new lane");
    assert_eq!(user.pitches_of(user.lane_names()[0]), [60, 64, 67, 65]);
    assert_eq!(user.pitches_of(&user.app().view.lanes[0].name), TUNE.map(|row| row.2));
    user.undo();

    user.choose("Add an effect", "Arpeggiate");
    let made = user.rows();
    user.click("Move to a new lane");
    assert_eq!((user.rows(), user.app().view.lanes[0].steps.len()), (made, 0));
}

#[test]
fn chords_that_note_fx_make_are_named_and_can_be_changed_once_they_are_notes() {
    let mut user = with_note_fx(&["Add chords"]);
    let first = user.labels_after("Chord 1: ").remove(0);
    assert!(first.starts_with("Am"), "{first}");
    let change = |user: &mut User| {
        user.click(&format!("Chord 1: {first}"));
        user.click("Change to F");
    };
    change(&mut user);
    user.window.get_by_label_contains("Choose Turn into notes");
    user.click("Turn into notes");
    change(&mut user);
    assert!(user.chord_names().starts_with('F'), "{}", user.chord_names());
}
