//! Live's controls. No microphone is here, so the end-to-end tests do the singing.

use eframe::egui::{Key, Role, Ui, Vec2};
use egui_kittest::{
    Harness,
    kittest::{NodeT, Queryable},
};
use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode};
use humroll_score::NoteNumber;
use humroll_session::{InputStatus, LiveDestination, LiveView, MicrophoneState, Session};
use serde_json::json;

use super::{
    snapshots::{resize, snapshot},
    user::{HARNESS_MARGIN, User},
};
use crate::{
    app::App,
    theme::{COMPACT_SIZE, SMALLEST_SIZE},
};

fn playing() -> LiveView {
    LiveView {
        destination: "Bass in FL".to_owned(),
        note: Some(NoteNumber::saturating(57)),
        delay: Some(Seconds(0.038)),
        remembered: Seconds(42.5),
        ..LiveView::default()
    }
}

/// The same user, at a window that is told that Live is doing this.
fn showing(user: User, live: LiveView) -> User {
    let session = user.session.clone();
    let draw = move |ui: &mut Ui, app: &mut Option<App>| match app {
        Some(app) => {
            app.poll();
            let device = "USB microphone".to_owned();
            app.listening.microphone =
                MicrophoneState::Open(InputStatus { device, ..InputStatus::default() });
            app.listening.live = Some(live.clone());
            app.lay_out(ui);
        }
        None => *app = Some(App::new(ui.ctx(), session.clone())),
    };
    let window = Harness::builder()
        .with_size(SMALLEST_SIZE + Vec2::splat(2.0 * HARNESS_MARGIN))
        .with_render_cursor(false)
        .build_ui_state(draw, None);
    let mut user = User { window, ..user };
    user.wait_until_idle();
    user
}

#[test]
fn without_a_microphone_live_stays_off_and_says_why() {
    let mut user = User::with_demo();
    user.key(Key::V);
    assert!(user.window.query_all_by_label_contains("No microphone was found").count() > 0);
    assert!(!user.app().is_live() && user.window.query_by_label("Keep that").is_none());
}

#[test]
fn no_agent_can_switch_live_on_or_keep_what_it_has_heard() {
    let mut user = User::with_demo();
    user.toggle_agent_switch("Allow assistants");
    user.agent_calls("lane_read", json!({})).unwrap();
    for tool in ["live_start", "live_set", "live_keep", "live_stop"] {
        assert_eq!(user.agent_calls(tool, json!({})).unwrap_err().code, ErrorCode::UnknownOperation);
    }
}

#[test]
fn the_bar_shows_the_sign_the_note_and_the_delay_and_its_choices_are_remembered() {
    let mut user = showing(User::with_demo(), playing());
    for label in ["Playing A4", "Latency 38 ms", "42 s in memory", "Keep that"] {
        user.window.get_by_label(label);
    }
    user.window.get_by_label_contains("the microphone is on");
    user.click("In key");
    snapshot(&mut user, "live");

    user.click("Bend");
    user.choose("Live plays", "Built-in synth");
    user.window.get_by_role_and_label(Role::Slider, "Steadiness").focus();
    user.wait_until_idle();
    (0..3).for_each(|_| user.key(Key::ArrowRight));
    let remembered = Session::interactive(user.home.path()).view().preferences.live.clone();
    assert!(remembered.in_key && remembered.bend && remembered.steadiness.get() > 0.5, "{remembered:?}");
    assert_eq!(remembered.destination, LiveDestination::Synth);

    user.click("Compact");
    resize(&mut user, COMPACT_SIZE);
    user.window.get_by_label_contains("the microphone is on");
    snapshot(&mut user, "live-compact");
}

#[test]
fn an_empty_sketch_has_no_key_to_lock_to_and_drums_have_no_pitch() {
    let trouble = Some(Error::new(ErrorCode::NoPort, "The port has gone."));
    let mut user = showing(User::new(), LiveView { trouble, ..playing() });
    user.window.get_by_label("The port has gone.");
    assert!(user.window.get_by_label("In key").accesskit_node().is_disabled());
    user.click("Drums");
    assert!(["In key", "Bend", "Steadiness"].iter().all(|label| user.window.query_by_label(label).is_none()));
}
