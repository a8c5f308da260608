//! A lane's takes one above another: swiping, listening, naming and removing; and choosing what to record over.

use std::ops::ControlFlow::Continue;

use eframe::egui::{Key, Modifiers, PointerButton, Pos2, Role, pos2};
use egui_kittest::{Harness, kittest::Queryable};
use humroll_dsp::{ANALYSIS_RATE, Seconds, Tracker, synth};
use humroll_score::{Auto, Beats, Bpm, Grid, KeyChoice, Meter, Placement};
use humroll_session::{LiveBeat, LiveTake};
use humroll_sketch::{Engine, RecordedOver, Settings, Take};

use super::{
    snapshots::{resize, snapshot},
    user::{RATE, Row, User, tone},
};
use crate::theme::SMALLEST_SIZE;

/// Three passes of two bars.
const FIRST: [Row; 4] = [(0.0, 1.0, 57), (2.0, 1.0, 59), (4.0, 1.0, 60), (6.0, 1.0, 62)];
const SECOND: [Row; 4] = [(0.0, 1.0, 64), (1.5, 0.5, 65), (4.0, 1.5, 67), (6.0, 1.0, 64)];
const THIRD: [Row; 4] = [(0.0, 1.5, 60), (2.0, 1.0, 62), (4.5, 0.5, 64), (6.0, 1.5, 57)];
const BAR_ONE: Seconds = Seconds(0.5);

fn with_recording(samples: &[f32], engine: Option<Engine>) -> User {
    let mut user = User::new();
    let path = user.home.path().join("loop.wav");
    humroll_audio::write_wav(&path, samples, RATE).unwrap();
    let take = Take::read(&path, &mut |_| Continue(())).unwrap();
    let settings = Settings {
        engine,
        bpm: Some(Auto::Given(Bpm(120.0))),
        bar_one: Some(Auto::Given(BAR_ONE)),
        grid: Some(Grid::SIXTEENTH),
        key: Some(KeyChoice::Off),
        ..Settings::default()
    };
    let over = RecordedOver { looped: Some(Beats(0.0)..Beats(8.0)), bars: None };
    user.session.with_saved_sketch(|it| Ok(it.add_recording(&take, None, &settings, None, &over)?)).unwrap();
    user.wait_until_idle();
    user.click("Take lanes");
    user
}

pub(super) fn with_three_passes() -> User {
    let passes = [FIRST, SECOND, THIRD].into_iter().zip([0.0, 8.0, 16.0]);
    let tones =
        passes.flat_map(|(rows, late)| rows.map(|(at, length, midi)| tone((at + late, length, midi))));
    let user = with_recording(&synth::hum(&Vec::from_iter(tones), RATE), None);
    assert_eq!(user.rows(), THIRD);
    user
}

impl User {
    fn on_take(&self, name: &str, beat: f64) -> Pos2 {
        let row = self.window.get_by_label_contains(&format!("{name}: ")).rect();
        pos2(self.app().editor.timeline.unwrap().x_from_beats(Beats(beat)), row.center().y)
    }

    pub(super) fn swipe(&mut self, name: &str, from: f64, to: f64) {
        self.drag(PointerButton::Primary, self.on_take(name, from), self.on_take(name, to));
    }

    fn take_names(&self) -> Vec<&str> {
        self.lane().takes.iter().map(|take| take.name.as_str()).collect()
    }
}

#[test]
fn a_swipe_in_either_direction_uses_a_take_between_the_nearest_beats() {
    let mut user = with_three_passes();
    user.check(|it| it.swipe("Take 1", 3.8, 7.9), &[THIRD[0], THIRD[1], FIRST[2], FIRST[3]]);
    user.swipe("Take 2", 5.2, 0.9);
    assert_eq!(user.rows(), [THIRD[0], SECOND[1], SECOND[2], THIRD[3]]);
    user.window.get_by_label("Take 1: not used");
    user.window.get_by_label("Take 2: used 1:05:00 to 2:05:00");
    user.window.get_by_label("Take 3: used 1:01:00 to 1:05:00, 2:05:00 to 3:01:00");
}

#[test]
fn with_alt_a_swipe_goes_by_sixteenths_and_a_click_takes_a_bar() {
    let mut user = with_three_passes();
    let [from, to] = [1.45, 1.8].map(|beat| user.on_take("Take 2", beat));
    user.check(
        |it| it.drag_holding([Modifiers::ALT; 2], PointerButton::Primary, from, to),
        &[THIRD[0], SECOND[1], THIRD[1], THIRD[2], THIRD[3]],
    );
    user.check(|it| it.swipe("Take 1", 1.0, 1.0), &[FIRST[0], FIRST[1], THIRD[2], THIRD[3]]);
}

#[test]
fn a_note_of_another_take_is_edited_on_the_roll_and_keeps_that_when_it_comes_back() {
    let mut user = with_three_passes();
    user.swipe("Take 1", 4.0, 8.0);
    user.drag_on_roll([Modifiers::NONE; 2], (4.5, 60), (4.5, 61));
    user.choose("Take", "Take 2");
    assert_eq!(user.rows(), SECOND);
    user.swipe("Take 1", 4.0, 6.0);
    assert_eq!(user.rows()[2], (4.0, 1.0, 61));
}

#[test]
fn a_takes_menu_renames_uses_and_removes_it() {
    let mut user = with_three_passes();
    user.click("Menu of Take 1");
    user.fill(Role::TextInput, "Take name", "The good one");
    assert_eq!(user.take_names(), ["The good one", "Take 2", "Take 3"]);

    let choose = |user: &mut User, item: &str| {
        user.click("Menu of The good one");
        user.click(item);
    };
    user.check(|it| choose(it, "Use for all bars"), &FIRST);
    user.drag(PointerButton::Secondary, user.on_ruler(2.0), user.on_ruler(6.0));
    user.check(|it| choose(it, "Use for the looped bars"), &[THIRD[0], FIRST[1], FIRST[2], THIRD[3]]);
    choose(&mut user, "Remove this take");
    assert_eq!((user.take_names(), user.rows()), (vec!["Take 2", "Take 3"], THIRD.to_vec()));
}

#[test]
fn listening_to_a_take_asks_for_the_output_and_changes_nothing() {
    let mut user = with_three_passes();
    user.click("Listen to Take 1");
    // These tests have no sound device. What is heard is tested with the built program.
    user.window.get_by_label_contains("output");
    assert_eq!(user.rows(), THIRD);
}

#[test]
fn the_take_lanes_fold_away() {
    let mut user = with_three_passes();
    user.key(Key::F8);
    assert!(user.window.query_by_label_contains("Take 1: ").is_none());
    user.key(Key::F8);
    user.press(Modifiers::COMMAND, Key::N);
    user.click("Try the demo hum");
    assert!(user.window.query_by_label_contains("Take 1: ").is_none());
}

#[test]
fn a_drum_lane_is_swiped_too() {
    let letters = ["k...s...k...s...", "k...s...k...s...", "k.k.s...k.k.s...", "k.k.s...k.k.s..."].concat();
    let beatbox = synth::beatbox(&synth::groove(&letters, 120.0, BAR_ONE), RATE);
    let mut user = with_recording(&beatbox, Some(Engine::Drums));
    user.swipe("Take 1", 0.0, 4.0);
    let starts = Vec::from_iter(user.rows().iter().map(|row| row.0));
    assert_eq!(starts, [0.0, 1.0, 2.0, 3.0, 4.0, 4.5, 5.0, 6.0, 6.5, 7.0]);
}

#[test]
fn a_loop_is_chosen_before_the_first_take_and_no_loop_is_remembered() {
    let mut user = User::new();
    user.click("Loop recording");
    user.click("4 bars");
    assert!(user.app().records_loop());
    user.click("Loop recording");
    user.window.get_by_label_contains("Each pass from 1:01:00 to 5:01:00 becomes a take");
    user.click("No loop");
    assert!(!user.app().records_loop());
    assert!(!humroll_session::Session::interactive(user.home.path()).view().preferences.loop_recording);
}

#[test]
fn punch_in_asks_for_bars_and_then_for_the_microphone() {
    let mut user = User::with_tune();
    user.click("Punch in");
    user.window.get_by_label_contains("First mark the bars");
    user.select(4.5, 7.5);
    assert_eq!(user.app().bars_to_punch(), Some(Beats(4.0)..Beats(8.0)));
    let mentions = |user: &User| user.window.query_all_by_label_contains("microphone").count();
    let before = mentions(&user);
    user.press(Modifiers::SHIFT, Key::R);
    assert!(user.window.query_by_label_contains("First mark the bars").is_none());
    assert!(mentions(&user) > before);
}

#[test]
fn selected_notes_narrow_a_punch_in_to_their_bars_of_the_loop() {
    let mut user = User::with_tune();
    user.select(4.5, 7.5);
    for (looped, punched) in [(8.0, 4.0..8.0), (4.0, 0.0..4.0)] {
        user.app_mut().editor.looped = Some(Beats(0.0)..Beats(looped));
        assert_eq!(user.app().bars_to_punch(), Some(Beats(punched.start)..Beats(punched.end)));
    }
}

#[test]
fn the_take_tab_says_whose_timing_it_sets_once_several_takes_are_used() {
    let mut user = with_three_passes();
    user.click("Take settings");
    assert!(user.window.query_by_label_contains("those of Take 3").is_none());
    user.swipe("Take 1", 0.0, 4.0);
    user.window.get_by_label_contains("those of Take 3");
}

#[test]
fn a_take_that_is_being_recorded_says_which_pass_it_is_in() {
    let mut tracker = Tracker::new();
    tracker.push(&synth::demo(ANALYSIS_RATE)[..5 * ANALYSIS_RATE.0 as usize]);
    let take =
        LiveTake { frames: tracker.frames_since(0).collect(), notes: tracker.notes_since(0), started: None };
    let beat = LiveBeat {
        placement: Placement::new(Bpm(120.0), BAR_ONE),
        meter: Meter::default(),
        count_in_end: None,
        over: RecordedOver { looped: Some(Beats(0.0)..Beats(8.0)), bars: Some(Beats(4.0)..Beats(8.0)) },
    };
    let window = Harness::builder()
        .with_context_setup(crate::theme::install)
        .build_ui(|ui| crate::roll::live(ui, &take, Some(&beat), &Settings::default()));
    window.get_by_label("Pass 2");
}

#[test]
fn pictures_of_the_take_lanes() {
    let mut user = with_three_passes();
    user.swipe("Take 1", 0.0, 2.0);
    user.swipe("Take 2", 4.0, 6.0);
    snapshot(&mut user, "takes-dark");
    user.menu("View", "Light theme");
    resize(&mut user, SMALLEST_SIZE);
    user.click("Loop recording");
    snapshot(&mut user, "takes-light-smallest");
}
