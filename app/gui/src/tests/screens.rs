//! Pictures of the main screens: dark at the usual size, and light at the smallest. A whole song has all four.

use std::{
    fs::{self, File},
    time::Duration,
};

use eframe::egui::{Key, Vec2};

use super::{
    arranging::with_chords,
    library::{released_at, with_three_ideas},
    snapshots::{resize, snapshot},
    user::User,
};
use crate::theme::{SMALLEST_SIZE, USUAL_SIZE};

const DARK: Look = ("dark", USUAL_SIZE);
const LIGHT_SMALLEST: Look = ("light-smallest", SMALLEST_SIZE);

/// Its name, which starts with its theme's, and the window's size.
type Look = (&'static str, Vec2);

fn draw(user: &mut User, screen: &str, looks: &[Look]) {
    for &(look, size) in looks {
        user.app_mut().change_preferences(|preferences| preferences.light_theme = look.starts_with("light"));
        resize(user, size);
        snapshot(user, &format!("{screen}-{look}"));
    }
}

#[test]
fn the_first_start() {
    draw(&mut User::new(), "first-start", &[DARK, LIGHT_SMALLEST]);
}

#[test]
fn the_settings_of_a_take() {
    let mut user = User::with_demo();
    user.open_take_settings();
    draw(&mut user, "take-settings", &[DARK, LIGHT_SMALLEST]);
}

#[test]
fn a_song_being_arranged() {
    let mut user = with_chords();
    user.click("Add the bassline");
    user.click("Add the harmony");
    user.click("Lane Chords");
    draw(&mut user, "arrange", &[DARK, LIGHT_SMALLEST]);
    user.key(Key::F4);
    draw(&mut user, "song", &[("light", USUAL_SIZE), ("dark-smallest", SMALLEST_SIZE)]);
}

#[test]
fn the_library() {
    let mut user = with_three_ideas();
    let sketches = fs::read_dir(user.home.path().join("sketches")).unwrap();
    let mut folders = Vec::from_iter(sketches.map(|folder| folder.unwrap().path()));
    folders.sort();
    // Recent dates are shown as "Today", with the time.
    for (seconds, folder) in (0..).zip(folders) {
        let document = File::options().write(true).open(folder.join("sketch.toml")).unwrap();
        document.set_modified(released_at() + Duration::from_secs(seconds)).unwrap();
    }
    user.open_library();
    draw(&mut user, "library", &[DARK, LIGHT_SMALLEST]);
}

#[test]
fn the_assistants() {
    let mut user = User::with_demo();
    user.click("AI: off");
    draw(&mut user, "assistants", &[LIGHT_SMALLEST]);
}
