//! The whole window on a real session, driven through its accessibility tree.

mod agents;
mod arranging;
mod beatboxer;
mod chords;
mod files;
mod hear_in_fl;
mod keys;
mod kits;
mod lanes;
mod layout;
mod library;
mod live;
mod mouse;
mod screens;
mod sending;
mod slides;
mod snapshots;
mod song;
mod step_grid;
mod steps;
mod takes;
mod timing;
mod user;

use eframe::egui::{Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;
use user::User;

#[test]
fn the_demo_appears_on_the_grid() {
    let notes = User::with_demo().notes();
    let hummed: Vec<f32> = humroll_dsp::synth::demo_tones().iter().map(|tone| tone.pitch.0).collect();
    assert_eq!(notes.iter().map(|note| f32::from(note.midi.get())).collect::<Vec<_>>(), hummed);
    assert!(notes.iter().all(|note| (note.start.0 * 4.0).fract() == 0.0));
}

#[test]
fn settings_act_at_once_and_an_edit_survives_them() {
    let mut user = User::with_demo();
    let before = user.notes();
    let (rect, _) = user.find(&before[2]);
    user.drag(PointerButton::Primary, rect.center(), rect.center());
    user.press(Modifiers::SHIFT, Key::ArrowUp);

    user.click("-12");
    user.choose("Grid", "Off");
    let after = user.notes();
    for (index, (old, new)) in before.iter().zip(&after).enumerate() {
        assert_eq!(new.midi, old.midi.transposed(if index == 2 { -11 } else { -12 }));
    }
    assert!(after.iter().any(|note| (note.length.0 * 4.0).fract() != 0.0));
}

#[test]
fn a_send_before_fl_is_set_up_opens_the_guide_and_keeps_the_notes() {
    let mut user = User::with_demo();
    let before = user.notes();
    user.click("Send to FL");
    user.click("Install");
    user.window.get_by_label_contains("press Install in a folder");
    assert!(user.window.query_by_label_contains("humroll fl install").is_none());
    assert_eq!(user.notes(), before);
}

#[test]
fn the_guide_asks_for_no_step_until_it_has_checked() {
    let mut user = User::new();
    user.app_mut().open_sheet(crate::panel_state::Sheet::Connect);
    user.app_mut().sheets.guide.next_check = f64::INFINITY;
    user.wait_until_idle();
    user.window.get_by_label("Checking what works…");
    user.window.get_by_label("Install the scripts: to do");
}

#[test]
fn several_dropped_files_open_as_a_lane_each() {
    let mut user = User::with_demo();
    let rate = humroll_dsp::SampleRate(22_050);
    let [hum, midi] = ["hum.wav", "tune.mid"].map(|name| user.home.path().join(name));
    humroll_audio::write_wav(&hum, &humroll_dsp::synth::demo(rate), rate).unwrap();
    std::fs::write(&midi, user.app().lane().unwrap().to_midi()).unwrap();
    let count = user.notes().len();

    user.app_mut().open(vec![hum, midi]);
    user.wait_until_idle();
    let lanes = user.app().view.lanes.iter();
    let mut found: Vec<_> = lanes.map(|lane| (lane.phrase.engine, lane.output_notes().len())).collect();
    found.sort_unstable();
    assert_eq!(found, [("midi", count), ("pyin", count), ("pyin", count)]);
}

#[test]
fn preferences_are_remembered() {
    let mut user = User::with_demo();
    user.click("Metronome");
    user.menu("View", "Light theme");
    user.click("Audio settings…");
    user.choose("Input", "Input 2");
    let remembered = humroll_session::Session::interactive(user.home.path()).view().preferences.clone();
    assert!(remembered.metronome && remembered.count_in && remembered.light_theme);
    assert_eq!(remembered.input_channel, Some(1));
}

#[test]
fn an_idle_window_with_the_meter_off_asks_for_no_frames() {
    let mut user = User::with_demo();
    user.menu("Transport", "Input meter");
    user.window.remove_cursor();
    user.window.run_steps(20);
    for _ in 0..20 {
        user.window.step();
        let delay = user.window.output().viewport_output[&eframe::egui::ViewportId::ROOT].repaint_delay;
        assert_eq!(delay, std::time::Duration::MAX, "{:?}", user.window.ctx.repaint_causes());
    }
}

#[test]
fn a_save_that_fails_is_reported_and_the_last_good_one_stays() {
    let mut user = User::with_demo();
    let before = user.notes();
    let folder = user.app().view.folder.clone().unwrap();
    let saved = std::fs::read(folder.join("sketch.toml")).unwrap();
    let aside = folder.with_extension("aside");
    std::fs::rename(&folder, &aside).unwrap();
    user.click("-12");
    user.window.get_by_label_contains("has room");
    assert_eq!((user.notes(), std::fs::read(aside.join("sketch.toml")).unwrap()), (before, saved));
}
