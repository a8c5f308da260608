//! The settings that decide where notes fall in the bar.

use eframe::egui::Role;
use egui_kittest::kittest::Queryable;

use super::User;

fn starts(user: &User) -> Vec<f64> {
    user.notes().iter().map(|note| note.start.0).collect()
}

#[test]
fn double_and_half_rename_the_beat_and_keep_following_it() {
    let mut user = User::with_demo();
    let before = starts(&user);
    user.click("Double");
    assert_eq!(starts(&user), Vec::from_iter(before.iter().map(|start| 2.0 * start)));
    user.window.get_by_label_contains("fitted to 200 BPM");
    user.click("Half");
    assert_eq!(starts(&user), before);

    user.choose("Timing", "Keep my timing");
    user.window.get_by_label_contains("; 100 BPM;");
    user.choose("Timing", "Fit to FL's tempo");
    user.window.get_by_label_contains("fitted to 100 BPM");
}

#[test]
fn the_swing_slider_delays_the_off_beats() {
    let mut user = User::with_demo();
    user.choose("Grid", "1/8");
    assert_eq!(starts(&user)[1..3], [1.0, 1.5]);
    user.window.get_by_role_and_label(Role::Slider, "Swing").click();
    user.settle();
    assert!(starts(&user)[1] == 1.0 && (1.55..1.67).contains(&starts(&user)[2]), "{:?}", starts(&user));
}
