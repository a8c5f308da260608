//! A lane whose take is missing or replaced, and files that the window does not overwrite.

use std::{fs, path::PathBuf};

use humroll_dsp::synth;

use super::{
    user::{RATE, TUNE, tone},
    *,
};
use crate::export::Destination;

impl User {
    pub(super) fn folder(&self) -> PathBuf {
        self.app().view.folder.clone().unwrap()
    }

    fn close_and_open(&mut self) {
        let folder = self.folder();
        self.menu("File", "New sketch");
        self.app_mut().open(vec![folder]);
        self.wait_until_idle();
    }

    fn has_trouble(&self) -> bool {
        self.window.query_by_label("Trouble in Tune").is_some()
    }
}

#[test]
fn a_lane_whose_take_is_missing_keeps_its_notes_and_says_so_until_it_is_back() {
    let mut user = User::with_tune();
    let take = user.folder().join("takes/take-1.wav");
    let aside = user.home.path().join("aside.wav");
    fs::rename(&take, &aside).unwrap();
    user.close_and_open();
    assert_eq!(user.rows(), TUNE);
    assert!(user.has_trouble());
    user.window.get_by_label_contains("take-1.wav is missing. Put it back");

    fs::rename(&aside, &take).unwrap();
    user.click("Open again");
    assert!(!user.has_trouble());
    assert_eq!(user.rows(), TUNE);
}

#[test]
fn a_replaced_take_is_heard_only_when_asked_and_that_can_be_undone() {
    let mut user = User::with_tune();
    let higher = TUNE.map(|(start, length, midi)| (start, length, midi + 2));
    let take = user.folder().join("takes/take-1.wav");
    humroll_audio::write_wav(&take, &synth::hum(&higher.map(tone), RATE), RATE).unwrap();
    user.close_and_open();
    assert_eq!(user.rows(), TUNE);
    snapshots::snapshot(&mut user, "trouble");

    user.click("Redetect notes");
    assert_eq!(user.rows(), higher);
    assert!(!user.has_trouble());
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.rows(), TUNE);
    assert!(user.has_trouble());
}

#[test]
fn only_a_name_that_the_producer_confirmed_replaces_a_file() {
    let mut user = User::with_tune();
    let theirs = user.folder().join("Tune.mid");
    fs::write(&theirs, "the producer's").unwrap();
    let lane = user.lane().clone();
    let mut save = |destination| {
        user.app_mut().save_midi(&lane, destination, |app, file| app.dragged = Some(file.path));
        user.wait_until_idle();
        user.app_mut().dragged.take().unwrap()
    };
    let numbered = theirs.with_file_name("Tune (2).mid");
    assert_eq!(save(Destination::BesideSketch), numbered);
    assert_eq!(save(Destination::Chosen(theirs.with_extension(""))), numbered);
    assert_eq!(fs::read(&numbered).unwrap(), lane.to_midi());
    assert_eq!(fs::read_to_string(&theirs).unwrap(), "the producer's");

    assert_eq!(save(Destination::Chosen(theirs.clone())), theirs);
    assert_eq!(fs::read(&theirs).unwrap(), lane.to_midi());
}

#[test]
fn a_read_only_sketch_is_shown_and_says_why_it_cannot_be_changed() {
    let mut user = User::with_tune();
    let document = user.folder().join("sketch.toml");
    let mut permissions = document.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&document, permissions).unwrap();
    user.close_and_open();
    user.window.get_by_label_contains("is read-only, so the sketch cannot be changed");
    user.click("-12");
    assert_eq!(user.rows(), TUNE);
}
