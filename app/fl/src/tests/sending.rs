use std::sync::atomic::{AtomicBool, Ordering};

use humroll_error::ErrorCode;
use humroll_relay::Role;
use humroll_score::{ChannelIndex, MAX_NOTES, Note, PatternNumber};

use super::simulation::{RIFF, Simulation, note, replacement, riff};
use crate::{Delivery, Stage};

#[test]
fn notes_land_in_the_chosen_roll_on_every_fl_with_files() {
    for profile in ["2024", "2025", "2026"] {
        let fl = Simulation::of_profile(profile, &[]);
        let (sent, stages) = fl.send_with_menu(&riff());
        assert_eq!(
            sent.unwrap().to_string(),
            "3 notes in Bass, Pattern 2 (FL cannot confirm the channel, so have a look)."
        );
        let expected =
            [Stage::Connecting, Stage::OpeningRoll, Stage::Reading, Stage::Writing, Stage::Confirming];
        assert_eq!(stages, expected);
        assert_eq!(fl.notes(), RIFF);
        assert_eq!(fl.user("look")["notes"][0]["velocity"], 0.75);
        assert!(!fl.is_armed());
    }
}

#[test]
fn notes_land_whichever_way_the_reports_of_fl_are_right() {
    let readings: [&[&str]; 6] = [
        &["roll=sticky"],
        &["focus=ignored", "apply=not-called"],
        &["group=last-four", "writes=immediate", "roll-imports=all"],
        &["torn-writes=2", "idle=20"],
        &["lost-midi=2", "early-midi=10"],
        &["output=unassigned", "stat=refused"],
    ];
    for switches in readings {
        let fl = Simulation::start(switches);
        assert!(fl.send(&riff()).unwrap().confirmed, "{switches:?}");
        assert_eq!(fl.notes(), RIFF, "{switches:?}");
    }
}

#[test]
fn adding_keeps_what_is_there_and_a_retry_doubles_nothing() {
    let fl = Simulation::start(&["note=2:4:36:0:24", "note=2:0:60:0:24"]);
    assert_eq!(fl.send(&riff()).unwrap().to_string(), "3 notes in Bass, Pattern 2.");
    let again = fl.send(&riff()).unwrap();
    assert_eq!((again.added, again.already_there, again.confirmed), (0, 3, true));
    assert_eq!(fl.notes(), [&[[2, 0, 60, 0, 24], [2, 4, 36, 0, 24]][..], &RIFF].concat());
}

#[test]
fn replacing_clears_that_roll_alone() {
    let fl = Simulation::start(&["note=2:4:36:0:24", "note=2:4:38:7:24", "note=1:4:60:0:24"]);
    let sent = fl.send(&replacement()).unwrap();
    assert_eq!(sent.to_string(), "3 notes in Bass, Pattern 2 (2 of your own removed).");
    assert_eq!(fl.notes(), [&[[1, 4, 60, 0, 24]][..], &RIFF].concat());
}

#[test]
fn without_a_destination_notes_go_where_fl_is() {
    let fl = Simulation::start(&["channel=4", "pattern=2"]);
    let anywhere = Delivery { channel: None, pattern: None, ..riff() };
    fl.send(&anywhere).unwrap();
    assert_eq!(fl.notes(), RIFF);
    fl.user("channel=none");
    assert_eq!(fl.send(&anywhere).unwrap_err().code, ErrorCode::NoChannel);
}

#[test]
fn ticks_follow_the_projects_resolution_whatever_its_meter() {
    let fl = Simulation::start(&["ppq=960", "meter=7/8"]);
    fl.send(&Delivery { notes: vec![note(60, 3.5, 1.0 / 3.0)], ..riff() }).unwrap();
    assert_eq!(fl.notes(), [[2, 4, 60, 3360, 320]]);
}

#[test]
fn rounding_leaves_no_overlap_and_no_empty_note() {
    let tick = 1.0 / 96.0;
    let notes = vec![
        // Rounding the start and the length would end this on tick 12.
        note(60, 0.6 * tick, 10.6 * tick),
        // This ends a hair after a half tick, and the next starts a hair before it.
        note(61, 11.2 * tick, 9.3 * tick + 1e-12),
        note(62, 20.5 * tick - 1e-12, 4.0 * tick + 2e-12),
        note(63, 1.0, 0.0),
        // Exactly half way to an odd tick.
        note(64, 2.046875, 1.0),
    ];
    let fl = Simulation::start(&[]);
    assert!(fl.send(&Delivery { notes, ..riff() }).unwrap().confirmed);
    let placed: Vec<_> = fl.notes().iter().map(|&[.., time, length]| (time, length)).collect();
    assert_eq!(placed, [(1, 10), (11, 9), (20, 5), (96, 1), (197, 96)]);
}

#[test]
fn a_wrong_destination_is_refused_with_the_valid_range() {
    let fl = Simulation::start(&[]);
    let refusal = |channel, pattern| fl.send(&Delivery { channel, pattern, ..riff() }).unwrap_err();
    assert_eq!(refusal(Some(ChannelIndex(8)), None).message, "The project has no channel 8. Use 0 to 7.");
    assert_eq!(refusal(None, Some(PatternNumber(0))).message, "The project has no pattern 0. Use 1 to 999.");
    assert_eq!(refusal(None, Some(u32::MAX.into())).fields["max"], 999);
    assert_eq!(fl.count("edits"), 0);
}

#[test]
fn impossible_notes_are_refused_before_fl_is_touched() {
    let fl = Simulation::start(&[]);
    let refusal = |notes| fl.send(&Delivery { notes, ..replacement() }).unwrap_err().code;
    let loud = Note { velocity: f32::NAN, ..note(60, 0.0, 1.0) };
    for bad in [note(60, -1.0, 2.0), note(60, f64::NAN, 1.0), note(60, 1.0, -0.5), note(60, 0.0, 1e9), loud] {
        assert_eq!(refusal(vec![bad.clone()]), ErrorCode::BadNote, "{bad:?}");
    }
    assert_eq!(refusal(Vec::new()), ErrorCode::NoNotes);
    assert_eq!(refusal(vec![note(60, 0.0, 1.0); MAX_NOTES + 1]), ErrorCode::TooManyNotes);
    assert_eq!(fl.count("edits"), 0);
}

#[test]
fn a_roll_that_will_not_move_gets_no_notes() {
    let fl = Simulation::start(&["roll=stuck"]);
    assert_eq!(fl.send(&riff()).unwrap_err().code, ErrorCode::WrongRoll);
    assert_eq!((fl.notes().len(), fl.count("key_presses")), (0, 0));
}

#[test]
fn what_the_user_does_between_read_and_write_stops_the_write() {
    let cases = [
        ("note=2:4:72:0:24", ErrorCode::RollChanged, 1),
        ("channel=5", ErrorCode::WrongRoll, 0),
        ("pattern=3", ErrorCode::WrongRoll, 0),
        ("load-project", ErrorCode::ProjectChanged, 0),
        ("dialog=open", ErrorCode::Busy, 0),
    ];
    for (action, code, notes_left) in cases {
        let fl = Simulation::start(&[]);
        let meddle = |stage| drop((stage == Stage::Writing).then(|| fl.user(action)));
        assert_eq!(fl.send_while(&replacement(), meddle).unwrap_err().code, code);
        assert_eq!((fl.notes().len(), fl.is_armed()), (notes_left, false), "{action}");
    }
}

#[test]
fn a_failure_after_the_write_is_not_reported_as_nothing_written() {
    for action in ["channel=5", "load-project", "dialog=open"] {
        let fl = Simulation::start(&[]);
        let sent =
            fl.send_while(&riff(), |stage| drop((stage == Stage::Confirming).then(|| fl.user(action))));
        let sentence = sent.unwrap().to_string();
        assert!(
            sentence.starts_with("3 notes sent, not confirmed") && sentence.contains("check"),
            "{sentence}"
        );
        assert!(action == "load-project" || fl.notes() == RIFF);
    }
}

#[test]
fn a_reload_between_the_steps_of_a_send_does_no_harm() {
    for moment in [Stage::Writing, Stage::Confirming] {
        let fl = Simulation::start(&[]);
        let sent = fl.send_while(&riff(), |stage| drop((stage == moment).then(|| fl.user("reload"))));
        assert!(sent.unwrap().confirmed);
        assert_eq!(fl.notes(), RIFF);
    }
}

#[test]
fn a_selection_that_hides_notes_stops_the_write() {
    for (reading, delivery) in
        [("clear-all=all", replacement()), ("clear-all=visible", replacement()), ("clear-all=all", riff())]
    {
        let fl = Simulation::start(&[reading, "note=2:4:36:0:24:selected", "note=2:4:48:0:96"]);
        assert_eq!(fl.send(&delivery).unwrap_err().code, ErrorCode::Selection);
        assert_eq!(fl.notes(), [[2, 4, 36, 0, 24], [2, 4, 48, 0, 96]]);
    }
}

#[test]
fn a_selection_in_another_channel_cannot_make_a_retry_double_notes() {
    let fl = Simulation::start(&["note=2:0:36:0:24:selected"]);
    assert!(!fl.send(&riff()).unwrap().confirmed);
    assert_eq!(fl.send(&riff()).unwrap_err().code, ErrorCode::Selection);
    assert_eq!(fl.notes()[1..], RIFF);
}

#[test]
fn notes_that_fl_drops_after_the_receipt_are_not_confirmed() {
    let fl = Simulation::start(&["write-back=lost", "note=2:4:36:0:24"]);
    let sent = fl.send(&riff()).unwrap();
    assert!(!sent.confirmed && sent.to_string().contains("did not read back"), "{sent}");
}

#[test]
fn a_cancel_before_the_write_leaves_nothing_to_replay() {
    for last in [Stage::Connecting, Stage::Reading, Stage::Writing, Stage::WaitingForUser] {
        let fl = Simulation::start(&[if last == Stage::WaitingForUser {
            "hotkey=unarmed"
        } else {
            "hotkey=armed"
        }]);
        let cancel = AtomicBool::new(false);
        let mut on_stage = |stage| cancel.store(stage == last, Ordering::Relaxed);
        let outcome = fl.humroll(Role::Window).send(&riff(), &mut on_stage, &cancel);
        assert_eq!(outcome.unwrap_err().code, ErrorCode::Cancelled);
        fl.user("menu");
        assert!(fl.notes().is_empty(), "{last:?}");
    }
}

#[test]
fn a_cancel_that_comes_too_late_reports_the_notes() {
    let fl = Simulation::start(&["hotkey=denied"]);
    let cancel = AtomicBool::new(false);
    let mut on_stage = |stage| {
        if stage == Stage::WaitingForUser {
            fl.user("menu");
            cancel.store(true, Ordering::Relaxed);
        }
    };
    assert_eq!(fl.humroll(Role::Window).send(&riff(), &mut on_stage, &cancel).unwrap().added, 3);
}
