//! Chords in the window, with the real download and the real model.

use humroll_dsp::{
    Pitch, SampleRate, Seconds,
    synth::{self, Tone},
};

use super::*;
use crate::commands::Command;

const KEYS: [u8; 3] = [57, 64, 72];

impl User {
    fn drop_a_chord(&mut self) {
        let rate = SampleRate(22_050);
        let voices =
            KEYS.map(|key| synth::hum(&[Tone::new(Seconds(0.5), Seconds(2.0), Pitch(key.into()))], rate));
        let chord = (0..voices[0].len()).map(|index| voices.iter().map(|voice| voice[index] / 2.0).sum());
        let path = self.home.path().join("chord.wav");
        humroll_audio::write_wav(&path, &Vec::from_iter(chord), rate).unwrap();
        self.window.state_mut().as_mut().unwrap().open(vec![path]);
        self.wait_until_idle();
    }

    fn keys(&self) -> Vec<u8> {
        let mut keys: Vec<u8> = self.notes().iter().map(|note| note.midi.get()).collect();
        keys.sort_unstable();
        keys
    }

    fn engine(&self) -> &str {
        self.app().lane().unwrap().phrase.engine
    }
}

#[test]
fn the_window_asks_before_it_downloads_and_takes_no_for_an_answer() {
    let mut user = User::with_demo();
    assert!(user.window.query_by_label("Download").is_none());
    user.drop_a_chord();
    user.click("Not now");
    assert!(user.window.query_by_label("Download").is_none());
    assert_eq!((user.engine(), user.home.path().join("models").exists()), ("pyin", false));
}

#[test]
fn where_auto_has_followed_one_voice_the_menu_asks_for_chords() {
    let mut user = User::with_demo();
    user.menu("Lanes", "Detect chords");
    assert_eq!(user.lane().settings.engine, Some(humroll_sketch::Engine::BasicPitch));
    assert!(user.window.query_by_label("Download").is_some() && !user.app().can(Command::HearChords));

    user.click("Undo");
    assert!(user.app().can(Command::HearChords));
    user.click("Take settings");
    user.choose("Listen for", "One voice");
    assert!(!user.app().can(Command::HearChords));
}

#[test]
fn after_the_download_the_chord_appears_and_each_of_its_notes_can_be_edited_alone() {
    let mut user = User::with_demo();
    user.drop_a_chord();
    user.click("Download");
    assert_eq!((user.engine(), user.keys()), ("basic-pitch", KEYS.to_vec()));

    let middle = user.notes().into_iter().find(|note| note.midi.get() == KEYS[1]).unwrap();
    let place = user.find(&middle).0.center();
    user.drag(PointerButton::Secondary, place, place);
    assert_eq!(user.keys(), [KEYS[0], KEYS[2]]);

    user.click("Take settings");
    user.choose("Listen for", "One voice");
    assert_eq!(user.engine(), "pyin");
    user.choose("Listen for", "Chords");
    assert_eq!(user.keys(), [KEYS[0], KEYS[2]]);
}
