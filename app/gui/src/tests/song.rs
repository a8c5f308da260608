//! The song's tempo and key, lanes without a take, and delivering all lanes or a part of one.

use eframe::egui::{Key, Modifiers, PointerButton, Role};
use egui_kittest::kittest::Queryable;
use humroll_score::{Bpm, KeyChoice, MidiSong};

use super::{
    sending::{beside_fl, state_of_fl},
    user::{Row, TUNE, User, tone},
};
use crate::export::Destination;

/// In A minor, with every note of its scale.
const SCALE_TUNE: [u8; 10] = [57, 59, 60, 62, 64, 65, 67, 64, 60, 57];
const MOVE: &str = "Move to the song's key";

fn rows_up(semitones: u8) -> Vec<Row> {
    (0_u8..).zip(SCALE_TUNE).map(|(beat, midi)| (beat.into(), 0.75, midi + semitones)).collect()
}

fn drop_hum(user: &mut User, name: &str, semitones: u8) {
    user.import_in(KeyChoice::Auto, name, &Vec::from_iter(rows_up(semitones).into_iter().map(tone)));
}

fn shown_key(user: &User) -> String {
    user.window.get_by_role_and_label(Role::ComboBox, "Key").value().unwrap()
}

/// The channel, the pitch and the tick of each note in FL that is not the producer's.
fn in_fl() -> Vec<[i64; 3]> {
    let state = state_of_fl("look");
    let notes = state["notes"].as_array().unwrap().iter();
    let notes = notes.map(|note| ["channel", "number", "time"].map(|field| note[field].as_i64().unwrap()));
    notes.filter(|note| note[1] != 90).collect()
}

#[test]
fn the_songs_tempo_and_signature_hold_for_every_lane_and_move_no_note() {
    let mut user = User::with_tune();
    drop_hum(&mut user, "Other", 0);
    user.fill(Role::SpinButton, "Song tempo", "87");
    user.choose("Signature", "3/4");
    assert_eq!(user.rows(), rows_up(0));
    for lane in &user.app().view.lanes {
        let tempos = (lane.song.bpm, lane.phrase.placement.bpm());
        assert_eq!((tempos, lane.phrase.meter.numerator), ((Bpm(87.0), Bpm(120.0)), 3));
    }
    user.press(Modifiers::COMMAND, Key::Z);
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.app().view.song.bpm, Bpm(120.0));
}

#[test]
fn a_take_in_another_key_is_offered_a_move_and_the_key_shown_follows_a_transposition() {
    let mut user = User::new();
    drop_hum(&mut user, "First", 0);
    drop_hum(&mut user, "Second", 2);
    assert_eq!(shown_key(&user), "A minor");
    user.check(|user| user.click(MOVE), &rows_up(0));
    // The message of the first move is still there.
    user.window.get_by_label("Dismiss");
    user.click(MOVE);
    user.click("Dismiss");
    assert!(user.window.query_by_label(MOVE).is_none());

    user.click("Song options");
    user.click("Whole song up a semitone");
    assert_eq!((shown_key(&user), user.rows()), ("Bb minor".to_owned(), rows_up(1)));
    user.click("Details");
    user.window.get_by_label_contains("Bb minor");
}

#[test]
fn the_songs_tempo_is_tapped_or_taken_from_fl() {
    beside_fl(&[], |user| {
        user.menu("Song", "Tempo from FL");
        assert_eq!(user.app().view.song.bpm, Bpm(140.0));
        user.click("Song options");
        for _ in 0..5 {
            user.window.get_by_label("Tap the song's tempo").click();
            user.window.step();
        }
        user.wait_until_idle();
        assert_ne!(user.app().view.song.bpm, Bpm(140.0));
        assert_eq!(user.rows(), TUNE);
    });
}

#[test]
fn notes_are_drawn_in_an_empty_lane_of_a_new_sketch_and_are_saved() {
    let mut user = User::new();
    user.click("Bass");
    user.click("Draw notes");
    let middle = user.window.get_by_label("Piano roll").rect().center();
    user.drag(PointerButton::Primary, middle, middle);
    assert_eq!((user.lane().name.as_str(), user.rows().len()), ("Bass", 1));
    let drawn = user.rows();

    let folder = user.app().view.folder.clone().unwrap();
    user.menu("File", "New sketch");
    user.app_mut().open(vec![folder]);
    user.wait_until_idle();
    assert_eq!(user.rows(), drawn);
}

#[test]
fn export_all_writes_a_named_track_for_each_lane() {
    let mut user = User::with_tune();
    drop_hum(&mut user, "Other", 0);
    user.click("More ways to export");
    user.window.get_by_label("Export all…");
    // The system's dialog is no part of the window, so its answer is given here.
    let path = user.home.path().join("song");
    user.app_mut().save_song(Destination::Chosen(path.clone()));
    user.wait_until_idle();
    let file = MidiSong::parse(&std::fs::read(path.with_extension("mid")).unwrap()).unwrap();
    let names = file.parts().unwrap().into_iter().filter_map(|part| part.name);
    assert_eq!(Vec::from_iter(names), ["Tune", "Other"]);
}

#[test]
fn lanes_find_their_channels_by_name_and_preset_and_are_sent_at_once_or_not_at_all() {
    beside_fl(&[], |user| {
        user.import("Pad", &[tone((1.0, 1.0, 69))]);
        user.window.get_by_label("Send to Pad");
        user.click("Send all");
        user.window.get_by_label_contains("no channel for \"Tune\"");
        assert!(in_fl().is_empty());

        user.click("Lane Tune");
        user.click("Lead");
        user.window.get_by_label("Send to Lead");
        user.click("Send all");
        assert_eq!(in_fl(), [[5, 57, 0], [5, 60, 144], [5, 64, 288], [5, 62, 480], [6, 69, 96]]);
        for lane in ["Tune", "Pad"] {
            user.window.get_by_label(&format!("{lane}: in FL Studio, as last sent"));
        }
    });
}

#[test]
fn the_preset_that_is_lit_finds_the_channel_though_it_was_never_pressed() {
    beside_fl(&[], |user| {
        user.click("New lane");
        user.window.get_by_label("Send to Lead");
        let path = user.home.path().join("Tune.wav");
        user.app_mut().open(vec![path]);
        user.wait_until_idle();
        user.click("Send to Lead");
        assert_eq!(Vec::from_iter(in_fl().iter().map(|note| note[0])), [5; 4]);
        user.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(user.app().view.lanes.len(), 1);
        user.menu("Lanes", "Draw notes");
        assert_eq!(user.window.get_by_label("Channel").value().as_deref(), Some("Lead"));
    });
}

#[test]
fn send_all_says_where_the_lanes_went_and_is_taken_back_at_once() {
    beside_fl(&[], |user| {
        user.click("Lead");
        user.import("Pad", &[tone((1.0, 1.0, 69))]);
        user.click("Send all");
        user.window.get_by_label("In FL Studio now: Tune in Lead, Pad.");
        let first = in_fl();
        user.click("+12");
        user.click("Send all");
        assert_ne!(in_fl(), first);
        // The lane that it did not change keeps its earlier send.
        user.click("Take all back");
        assert_eq!(in_fl(), first);

        user.click("Send all");
        user.click("-12");
        user.click("Lane Tune");
        user.click("+12");
        let before = in_fl();
        user.click("Send all");
        user.click("Take all back");
        assert_eq!(in_fl(), before);
        user.window.get_by_label("Take back");
    });
}

#[test]
fn a_selection_is_added_and_a_lane_moves_to_the_bar_that_is_chosen() {
    beside_fl(&[], |user| {
        for (from, to) in [(1.2, 4.2), (4.6, 7.5)] {
            user.select(from, to);
            user.click("More ways to send");
            user.click("Send selected notes");
        }
        assert_eq!(in_fl(), [[4, 60, 144], [4, 64, 288], [4, 62, 480]]);

        user.click("More ways to send");
        user.fill(Role::SpinButton, "Send to bar", "3");
        user.key(Key::Escape);
        user.window.get_by_label_contains("Bass, bar 3").click();
        user.wait_until_idle();
        assert_eq!(in_fl(), [[4, 57, 768], [4, 60, 912], [4, 64, 1056], [4, 62, 1248]]);
        user.window.get_by_label("Tune: in FL Studio, as last sent");
    });
}
