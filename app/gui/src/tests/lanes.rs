//! Several lanes, their presets and their takes.

use eframe::egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use humroll_score::Sound;
use humroll_sketch::Colour;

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
    assert_eq!(user.lane().accepted().len(), 2);
}

#[test]
fn a_lane_is_renamed_recoloured_and_removed_and_notes_are_pasted_into_another() {
    let mut user = with_two_lanes();
    user.event(eframe::egui::Event::Copy);
    user.click("Lane Top");
    user.fill(Role::TextInput, "Lane name", "主旋律 \"Соло\"");
    user.click("Rose");
    assert_eq!(
        (user.lane().name.as_str(), user.lane().settings.colour),
        ("主旋律 \"Соло\"", Some(Colour::Rose))
    );
    user.click("Remove lane");
    user.key(Key::Escape);
    user.menu("Edit", "Paste");
    assert_eq!(user.rows().len(), TUNE.len() + 2);
}

#[test]
fn taps_give_the_lane_to_come_its_tempo() {
    let mut user = User::new();
    let time = user.window.ctx.input(|input| input.time);
    for tap in 1..=4 {
        user.window.input_mut().time = Some(time + 3.0 + 0.4 * f64::from(tap));
        let (modifiers, key) = (Modifiers::SHIFT, Key::T);
        let press =
            |pressed| eframe::egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        user.window.input_mut().events.extend([press(true), press(false)]);
        user.window.step();
    }
    assert_eq!(user.app().settings().bpm.and_then(|it| it.given()), Some(humroll_score::Bpm(150.0)));
}
