//! Following the project without reading it all.

use humroll_relay::Role;

use super::simulation::Simulation;

#[test]
fn a_change_that_the_window_shows_is_seen_and_no_change_is_not() {
    for profile in ["2026", "21"] {
        let fl = Simulation::of_profile(profile, &[]);
        let window = fl.humroll(Role::Window);
        let mut change_detector = window.change_detector();
        let mut project = window.project().unwrap();
        let changes = [
            "tempo=90",
            "meter=6/8",
            "meter=6/4",
            "ppq=960",
            "channel=3",
            "channel-name=5:Flute",
            "pattern-name=9:Bridge",
            "note=20:0:60:0:96",
            "pattern=700",
            "hotkey=denied",
            "load-project",
            "reload",
            "dialog=blocking",
        ];
        for change in changes {
            // The part that is looked at follows what has been read, so it takes a second look to settle.
            let mut looks = (0..5).map(|_| change_detector.sees_change(&project));
            assert!(looks.any(|has_changed| !has_changed), "{profile}: before {change}");
            fl.user(change);
            assert!(change_detector.sees_change(&project), "{profile}: {change}");
            fl.user("dialog=none");
            project = window.project().unwrap();
        }
    }
}

#[test]
fn a_run_of_the_piano_roll_script_is_a_change() {
    let fl = Simulation::start(&["hotkey=unarmed"]);
    let window = fl.humroll(Role::Window);
    let mut change_detector = window.change_detector();
    let project = window.project().unwrap();
    assert_eq!([(); 2].map(|()| change_detector.sees_change(&project)), [true, false]);
    fl.user("menu");
    assert!(change_detector.sees_change(&project));
}
