use std::{
    fs::File,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, SystemTime},
};

use humroll_error::ErrorCode;
use humroll_relay::Role;
use humroll_score::ChannelIndex;

use super::simulation::{RIFF, Simulation, replacement, riff};
use crate::{Delivery, Stage};

fn times_asked(stages: &[Stage]) -> usize {
    stages.iter().filter(|&&stage| stage == Stage::WaitingForUser).count()
}

#[test]
fn an_unarmed_hotkey_is_not_pressed_until_the_user_has_run_the_script() {
    let fl = Simulation::start(&["hotkey=unarmed", "note=2:4:36:0:24"]);
    let sent = fl.send_while(&replacement(), |stage| {
        if stage == Stage::WaitingForUser {
            assert_eq!(fl.count("key_presses"), 0);
            fl.user("menu");
        }
    });
    assert_eq!(sent.unwrap().to_string(), "3 notes in Bass, Pattern 2 (1 of your own removed).");
    assert_eq!((fl.notes(), fl.count("menu_runs")), (RIFF.to_vec(), 1));
    assert!(fl.send(&riff()).unwrap().confirmed);
}

#[test]
fn a_receipt_from_before_fl_started_does_not_vouch_for_the_hotkey() {
    let fl = Simulation::start(&["hotkey=foreign"]);
    let receipt = File::options().write(true).open(fl.folder.receipt()).unwrap();
    receipt.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    let (sent, stages) = fl.send_with_menu(&riff());
    assert_eq!((sent.unwrap().confirmed, times_asked(&stages), fl.count("foreign_runs")), (true, 1, 0));
}

#[test]
fn a_hotkey_that_ran_another_script_is_never_pressed_again() {
    let fl = Simulation::start(&["hotkey=foreign"]);
    let cancel = AtomicBool::new(false);
    let mut give_up = |stage| cancel.store(stage == Stage::WaitingForUser, Ordering::Relaxed);
    let cancelled = fl.humroll(Role::Window).send(&riff(), &mut give_up, &cancel).unwrap_err();
    assert!(cancelled.message.contains("may have run another script"), "{cancelled}");

    let (sent, stages) = fl.send_with_menu(&riff());
    assert_eq!((sent.unwrap().confirmed, times_asked(&stages), fl.count("foreign_runs")), (true, 1, 1));
    assert_eq!(fl.notes(), RIFF);
}

#[test]
fn a_refused_key_press_asks_once_and_claims_no_read_back() {
    let fl = Simulation::start(&["hotkey=denied"]);
    let (sent, stages) = fl.send_with_menu(&riff());
    let sentence = sent.unwrap().to_string();
    assert!(sentence.starts_with("3 notes sent, not confirmed, to Bass, Pattern 2"), "{sentence}");
    assert_eq!((times_asked(&stages), fl.notes()), (1, RIFF.to_vec()));
}

#[test]
fn a_job_runs_once_however_often_it_is_chosen() {
    let fl = Simulation::start(&["hotkey=unarmed"]);
    let impatient = |stage| {
        if stage == Stage::WaitingForUser {
            for action in ["menu", "channel=5", "menu", "channel=4"] {
                fl.user(action);
            }
        }
    };
    assert_eq!(fl.send_while(&riff(), impatient).unwrap().added, 3);
    assert_eq!(fl.notes(), RIFF);
}

#[test]
fn without_a_link_notes_are_added_to_the_open_roll() {
    for (switch, cause) in [("port=none", "no MIDI port"), ("controller=unassigned", "Controller type")] {
        let fl = Simulation::start(&[switch, "channel=4", "pattern=2"]);
        let (sent, stages) = fl.send_with_menu(&Delivery { channel: Some(ChannelIndex(0)), ..riff() });
        let sentence = sent.unwrap().to_string();
        assert!(sentence.starts_with("3 notes sent, not confirmed, to the open piano roll."), "{sentence}");
        assert!(sentence.contains(cause), "{sentence}");
        assert_eq!(stages, [Stage::Connecting, Stage::Unlinked, Stage::WaitingForUser]);
        assert_eq!((fl.notes(), fl.count("key_presses"), fl.is_armed()), (RIFF.to_vec(), 0, false));
    }
}

#[test]
fn without_a_link_or_without_files_replacing_is_unsupported() {
    for (switch, cause) in [("port=none", "no_port"), ("files=refused", "files_refused")] {
        let refusal = Simulation::start(&[switch]).send(&replacement()).unwrap_err();
        assert_eq!((refusal.code, &refusal.fields["cause"]), (ErrorCode::Unsupported, &cause.into()));
    }
}

#[test]
fn where_files_are_refused_adding_works_but_is_not_confirmed() {
    for profile in ["21", "2026"] {
        let fl = Simulation::of_profile(profile, &["files=refused", "user=away", "channel=4", "pattern=2"]);
        let done = AtomicBool::new(false);
        let mut run_twice = |stage| {
            if stage == Stage::WaitingForUser {
                fl.user("menu");
                fl.user("menu");
                done.store(true, Ordering::Relaxed);
            }
        };
        let sent = fl.humroll(Role::Window).send(&riff(), &mut run_twice, &done).unwrap();
        assert!(sent.to_string().starts_with("3 notes sent, not confirmed"), "{sent}");
        assert_eq!((fl.notes(), fl.count("key_presses"), fl.is_armed()), (RIFF.to_vec(), 0, false));
    }
}

#[test]
fn a_script_that_cannot_leave_a_receipt_removes_nothing() {
    let fl = Simulation::start(&["files=controller-only", "note=2:4:36:0:24"]);
    let cancel = AtomicBool::new(false);
    let mut run_then_cancel = |stage| {
        if stage == Stage::WaitingForUser {
            fl.user("menu");
            cancel.store(true, Ordering::Relaxed);
        }
    };
    let outcome = fl.humroll(Role::Window).send(&replacement(), &mut run_then_cancel, &cancel);
    assert!(outcome.unwrap_err().message.contains("cannot report back"));
    assert_eq!(fl.notes(), [[2, 4, 36, 0, 24]]);
}

#[test]
fn fl_20_9_is_pointed_to_the_midi_file() {
    let refusal = Simulation::of_profile("20.9", &[]).send(&riff()).unwrap_err();
    assert_eq!(refusal.code, ErrorCode::Unsupported);
    assert!(refusal.message.contains("20.9") && refusal.message.contains(".mid"), "{refusal}");
}

#[test]
fn the_wait_for_the_user_ends_when_fl_closes() {
    let mut fl = Simulation::start(&["hotkey=unarmed"]);
    let humroll = fl.humroll(Role::Command);
    let mut quit = |stage| {
        if stage == Stage::WaitingForUser {
            fl.quit();
        }
    };
    assert_eq!(humroll.send(&riff(), &mut quit, &AtomicBool::new(false)).unwrap_err().code, ErrorCode::NoFl);
    assert!(!fl.is_armed());
    assert_eq!(fl.send(&riff()).unwrap_err().code, ErrorCode::NoFl);
}
