//! Teaching from files, and named kits. Teaching through a microphone is in `tests/teaching.rs`.

use eframe::egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;

use super::{
    beatboxer::{GROOVE, WITH_CLICKS},
    user::User,
};

fn teach(user: &mut User, row: &str, steps: &str) {
    let file = user.beatbox_file(row, steps);
    user.app_mut().teach_from_files(row, vec![file]);
    user.wait_until_idle();
}

fn kit_names(user: &User) -> Vec<&str> {
    user.app().kits.iter().map(|kit| kit.name.as_str()).collect()
}

#[test]
fn a_taught_sound_goes_to_its_row_and_one_undo_takes_that_back() {
    let mut user = User::with_groove(WITH_CLICKS);
    user.add_row("Rim");
    let before = user.notes();
    user.click("Teach my sounds…");
    user.fill(Role::TextInput, "Kit name", "Mouth");
    teach(&mut user, "Rim", "r...r...r...r...r");
    user.window.get_by_label("Rim: Learned from 5 hits");
    user.window.get_by_label("Kept as \"Mouth\". 3 hits of this take went to another row.");
    user.click("Done");
    assert_eq!((user.steps_of("Rim"), user.app().kit()), (vec![2, 18, 30], Some("Mouth")));
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.notes(), before);
}

#[test]
fn a_file_without_hits_or_a_missing_microphone_teaches_nothing_and_says_so() {
    let mut user = User::with_groove(GROOVE);
    let before = user.notes();
    user.click("Teach my sounds…");
    teach(&mut user, "Kick", "");
    user.window.get_by_label_contains("No hits");
    user.click("Start");
    assert!(user.app().sheets.teaching.troubles[0].contains("microphone"));
    user.window.get_by_label("Kick: Not taught");
    assert!(user.notes() == before && kit_names(&user).is_empty());
}

#[test]
fn corrections_are_kept_as_a_kit_which_a_later_sketch_chooses_and_outlives() {
    let mut user = User::with_groove(WITH_CLICKS);
    user.add_row("Rim");
    user.move_hit(2, "Rim");
    user.click("Kits…");
    user.fill(Role::TextInput, "Kit name", "Mine");
    user.click("Keep as a kit");
    user.click("Close");

    user.menu("File", "New sketch");
    user.beatbox("k.c.r...k.r.s...");
    user.choose("Kit", "Built-in");
    user.choose("Kit", "Mine");
    assert_eq!(user.steps_of("Rim"), [4, 10]);

    user.click("Kits…");
    user.click("Forget Mine");
    user.click("Keep it");
    assert_eq!(kit_names(&user), ["Mine"]);
    user.click("Forget Mine");
    user.click("Forget it");
    assert!(kit_names(&user).is_empty());
    assert_eq!(user.steps_of("Rim"), [4, 10]);
}

#[test]
fn a_kit_taught_before_the_first_take_sorts_a_dropped_file() {
    let mut user = User::new();
    user.click("Drums");
    user.menu("Lanes", "Teach my sounds…");
    teach(&mut user, "Open hat", "r...r...r...r...r");
    user.click("Done");
    let file = user.beatbox_file("Beat", WITH_CLICKS);
    user.app_mut().open(vec![file]);
    user.wait_until_idle();
    assert_eq!((user.steps_of("Open hat").len(), user.app().kit()), (3, Some("My sounds")));
}
