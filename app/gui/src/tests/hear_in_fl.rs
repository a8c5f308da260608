//! Touching notes with Hear it in FL. Playing a lane needs a speaker, and is tested end to end.

use std::{
    thread,
    time::{Duration, Instant},
};

use eframe::egui::{Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;
use humroll_score::ChannelIndex;
use humroll_sketch::Settings;
use serde_json::json;

use super::{
    sending::{beside_fl, state_of_fl},
    user::User,
};

/// Touches the first note again and again, as a producer would, until `condition` holds.
#[track_caller]
fn touch_until(user: &mut User, condition: impl Fn(&User) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition(user) {
        assert!(Instant::now() < deadline, "it never happened");
        let (note, _) = user.find(&user.notes()[0]);
        user.drag(PointerButton::Primary, note.center(), note.center());
        user.key(Key::Escape);
        thread::sleep(Duration::from_millis(500));
        user.wait_until_idle();
    }
}

fn choose_channel(user: &mut User, index: i64) {
    let change = Settings { channel: Some(ChannelIndex(index)), ..Settings::default() };
    user.app_mut().change(change, false);
    user.wait_until_idle();
}

#[test]
fn a_warning_says_why_a_note_does_not_sound_in_fl_for_as_long_as_that_is_so() {
    beside_fl(&[], |user| {
        let shows = |user: &User, text| user.window.query_by_label_contains(text).is_some();
        choose_channel(user, 40);
        user.press(Modifiers::SHIFT, Key::H);
        touch_until(user, |user| {
            shows(user, "You hear Tune on the built-in synth. The project has no channel 40.")
        });

        state_of_fl("record");
        choose_channel(user, 6);
        touch_until(user, |user| shows(user, "FL Studio is armed to record"));
        assert!(!shows(user, "no channel 40"));
        assert_eq!(state_of_fl("look")["played"], json!([]));

        state_of_fl("record");
        touch_until(user, |_| state_of_fl("look")["played"][0]["end"].is_number());
        let note = &state_of_fl("look")["played"][0];
        assert_eq!((&note["channel"], &note["number"]), (&json!(6), &json!(57)));
        assert!(!shows(user, "armed to record"));
    });
}
