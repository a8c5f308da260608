//! Several lanes, their presets and their takes.

use std::ops::ControlFlow::Continue;

use eframe::egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use humroll_score::{Instrument, Share, Sound};
use humroll_sketch::{Colour, Models, Sketch, Take};

use super::user::{TUNE, User, tone};

fn with_two_lanes() -> User {
    let mut user = User::with_tune();
    user.import("Top", &[tone((0.0, 2.0, 69)), tone((4.0, 2.0, 67))]);
    user
}

fn audible(user: &User) -> Vec<&str> {
    let view = &user.app().view;
    view.lanes.iter().filter(|lane| view.is_audible(lane)).map(|lane| lane.name.as_str()).collect()
}

#[test]
fn a_preset_sets_the_octave_range_and_sound_of_the_lane_to_come_and_no_other() {
    let mut user = User::with_tune();
    user.click("New lane");
    user.click("Bass");
    user.menu("File", "Try the demo hum");
    let lane = user.lane();
    assert_eq!(
        (lane.name.as_str(), lane.settings.sound, lane.settings.colour),
        ("Bass", Some(Sound::Bass), Some(Colour::Teal))
    );
    assert_eq!(user.rows()[0].2, 45);

    user.click("Whistle");
    user.window.get_by_label("Lane Whistle");
    assert_eq!(user.rows().iter().map(|row| row.2).collect::<Vec<_>>(), [67 - 12]);
    user.press(Modifiers::ALT, Key::ArrowLeft);
    assert_eq!(user.rows(), TUNE);
}

#[test]
fn a_solo_outranks_mutes_and_neither_keeps_a_lane_from_being_sent() {
    let mut user = with_two_lanes();
    user.click("Mute lane Tune");
    assert_eq!(audible(&user), ["Top"]);
    user.click("Solo lane Tune");
    assert_eq!(audible(&user), ["Tune"]);
    assert_eq!(user.lane().output_notes().len(), 2);
}

#[test]
fn a_lane_is_renamed_recoloured_and_removed_and_notes_are_pasted_into_another() {
    let mut user = with_two_lanes();
    user.event(eframe::egui::Event::Copy);
    user.click("Lane Top");
    // The harness panics at a letter that no font has.
    user.fill(Role::TextInput, "Lane name", "主旋律 メロ \"Соло\"");
    user.click("Rose");
    assert_eq!(
        (user.lane().name.as_str(), user.lane().settings.colour),
        ("主旋律 メロ \"Соло\"", Some(Colour::Rose))
    );
    user.click("Remove lane");
    user.key(Key::Escape);
    user.menu("Edit", "Paste");
    assert_eq!(user.rows().len(), TUNE.len() + 2);
}

#[test]
fn a_lanes_sound_and_volume_are_saved_and_undone_and_change_no_note() {
    let mut user = with_two_lanes();
    let sent = user.lane().output_notes();
    user.click("Lane Top");
    user.click("808 sound");
    user.fill(Role::SpinButton, "Volume in percent", "50");
    let chosen = Instrument { sound: Sound::EightOhEight, volume: Share::HALF };
    assert_eq!((user.lane().instrument(), user.lane().output_notes()), (chosen, sent));

    user.key(Key::Escape);
    user.menu("Edit", "Undo");
    assert_eq!(user.lane().instrument(), Sound::EightOhEight.into());
    user.menu("Edit", "Redo");
    let folder = user.app().view.folder.clone().unwrap();
    user.press(Modifiers::COMMAND, Key::N);
    let sketch = Sketch::open(&folder, &Models::only_in(&folder), &mut |_| Continue(())).unwrap();
    assert_eq!(
        Vec::from_iter(sketch.lanes().iter().map(|lane| lane.instrument())),
        [Sound::Lead.into(), chosen]
    );
}

#[test]
fn taps_give_the_lane_to_come_its_tempo() {
    let mut user = User::new();
    let time = user.window.ctx.input(|input| input.time);
    for tap in 1..=4 {
        user.window.input_mut().time = Some(time + 3.0 + 0.4 * f64::from(tap));
        let modifiers = Modifiers::SHIFT;
        let key = Key::T;
        let press =
            |pressed| eframe::egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        user.window.input_mut().events.extend([press(true), press(false)]);
        user.window.step();
    }
    assert_eq!(user.app().settings().bpm.and_then(|it| it.given()), Some(humroll_score::Bpm(150.0)));
}

#[test]
fn each_take_of_a_lane_keeps_its_own_edits_and_the_sketch_reopens_from_the_menu() {
    let mut user = User::with_tune();
    user.import("Second", &[tone((0.0, 2.0, 69))]);
    let second = user.lane().settings.clone();
    let folder = user.app().view.folder.clone().unwrap();
    user.menu("Lanes", "Remove lane");
    user.press(Modifiers::COMMAND, Key::N);
    let mut sketch = Sketch::open(&folder, &Models::only_in(&folder), &mut |_| Continue(())).unwrap();
    let take = Take::read(&user.home.path().join("Second.wav"), &mut |_| Continue(())).unwrap();
    sketch.add_take(&take, Some("Tune"), &second).unwrap();
    drop(sketch);

    user.menu("File", "Recent sketches");
    let name = humroll_session::ideas::Idea::at(&folder).name;
    // It was changed today or, across midnight, yesterday.
    let is_dated = |label: String| label.strip_prefix(&name).is_some_and(|date| date.contains("day "));
    user.window.get_by(|node| node.label().is_some_and(is_dated)).click();
    user.wait_until_idle();
    user.press(Modifiers::SHIFT, Key::ArrowUp);
    user.key(Key::OpenBracket);
    assert_eq!((user.rows(), user.app().view.lanes.len()), (TUNE.to_vec(), 1));
    user.choose("Take", "Take 2");
    assert_eq!(user.rows(), [(0.0, 2.0, 70)]);
    user.check(|it| it.menu("Lanes", "Remove take"), &TUNE);
}

#[test]
fn the_key_that_holds_the_recordings_leaves_a_midi_file_as_it_is() {
    let mut user = User::with_tune();
    let path = user.home.path().join("tune.mid");
    std::fs::write(&path, user.lane().to_midi()).unwrap();
    user.open_take_settings();
    user.choose("Sung key", "F minor");
    assert_ne!(user.rows(), TUNE);
    user.app_mut().open(vec![path]);
    user.wait_until_idle();
    assert_eq!(user.rows(), TUNE);
}

#[test]
fn a_take_that_follows_the_demo_names_its_lane() {
    let user = User::with_demo();
    let next = user.app().controls.for_next_take(&user.app().view, user.lane(), false);
    assert_eq!((user.lane().name.as_str(), next.name.as_deref()), ("Demo hum", Some("Lead")));
}

#[test]
fn a_new_lane_stays_on_the_tab_in_which_its_preset_was_chosen() {
    let mut user = User::with_tune();
    user.click("Note FX");
    user.click("New lane");
    user.click("808");
    user.menu("File", "Try the demo hum");
    user.window.get_by_label("Slides");
}
