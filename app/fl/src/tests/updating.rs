//! A send is an update, and can be taken back.

use std::{path::Path, sync::atomic::AtomicBool};

use humroll_error::ErrorCode;
use humroll_relay::Role;

use super::simulation::{RIFF, Simulation, note, replacement, riff};
use crate::{Delivery, Replace, Source, Stage, SyncState};

const DRAWN: [i64; 5] = [2, 4, 36, 0, 24];
const FIXED: [[i64; 5]; 3] = [RIFF[0], [2, 4, 52, 96, 48], RIFF[2]];

fn fixed_riff() -> Delivery {
    let mut delivery = riff();
    delivery.notes[1] = note(52, 1.0, 0.5);
    delivery
}

fn other_lane() -> Delivery {
    Delivery { notes: vec![note(70, 8.0, 1.0)], source: Source::lane(Path::new("sketch"), "other"), ..riff() }
}

#[test]
fn a_fixed_note_takes_the_place_of_the_wrong_one_and_each_send_can_be_taken_back() {
    let fl = Simulation::start(&["note=2:4:36:0:24"]);
    assert_eq!(fl.state_of(&riff()), SyncState::NotSent);
    fl.send(&riff()).unwrap();
    assert_eq!(
        [fl.state_of(&riff()), fl.state_of(&fixed_riff())],
        [SyncState::Current, SyncState::Outdated(1)]
    );
    assert_eq!(fl.send(&fixed_riff()).unwrap().to_string(), "Updated 1 note in Bass, Pattern 2.");
    assert_eq!(fl.notes(), [&[DRAWN][..], &FIXED].concat());

    let said = fl.take_back(None).unwrap().to_string();
    assert_eq!(said, "Took 1 note back from Bass, Pattern 2, and restored 1.");
    assert_eq!(fl.notes(), [&[DRAWN][..], &RIFF].concat());
    assert_eq!(fl.state_of(&fixed_riff()), SyncState::Outdated(1));
    fl.take_back(None).unwrap();
    assert_eq!((fl.notes(), fl.state_of(&riff())), (vec![DRAWN], SyncState::NotSent));
    assert_eq!(fl.take_back(None).unwrap_err().code, ErrorCode::NotFound);
}

#[test]
fn the_producers_changes_to_sent_notes_stay_through_a_send_and_a_take_back() {
    let fl = Simulation::start(&[]);
    fl.send(&riff()).unwrap();
    fl.user("delete 2 4 2");
    fl.user("move 2 4 0 1 0");
    let said = fl.send(&fixed_riff()).unwrap().to_string();
    assert_eq!(said, "Updated 1 note in Bass, Pattern 2. Your changes in FL to 2 notes are kept.");
    assert_eq!(fl.notes(), [[2, 4, 49, 0, 96], FIXED[1]]);
    for _ in 0..2 {
        fl.take_back(None).unwrap();
    }
    assert_eq!(fl.notes(), [[2, 4, 49, 0, 96]]);
}

#[test]
fn a_part_that_the_producer_has_cleared_is_sent_whole_again() {
    let fl = Simulation::start(&["note=2:0:36:0:24"]);
    let off_the_grid = Delivery { notes: vec![note(48, 0.1, 1.0)], ..riff() };
    fl.send(&off_the_grid).unwrap();
    fl.user("delete 2 4 0");
    assert_eq!(fl.send(&off_the_grid).unwrap().added, 1);
}

#[test]
fn lanes_share_a_roll_and_each_takes_back_its_own_sends() {
    let fl = Simulation::start(&["note=2:4:36:0:24"]);
    fl.send(&replacement()).unwrap();
    fl.send(&other_lane()).unwrap();
    fl.send(&fixed_riff()).unwrap();
    assert_eq!(fl.notes(), [&FIXED[..], &[[2, 4, 70, 768, 96]]].concat());
    for _ in 0..2 {
        fl.take_back(Some(riff().source)).unwrap();
    }
    assert_eq!(fl.notes(), [DRAWN, [2, 4, 70, 768, 96]]);
    assert_eq!(fl.take_back(Some(riff().source)).unwrap_err().code, ErrorCode::NotFound);
}

#[test]
fn taking_one_lane_back_leaves_a_note_that_another_has_too() {
    let fl = Simulation::start(&[]);
    fl.send(&riff()).unwrap();
    let other = Delivery { notes: riff().notes[..1].to_vec(), ..other_lane() };
    fl.send(&other).unwrap();
    fl.take_back(Some(riff().source)).unwrap();
    assert_eq!((fl.notes(), fl.state_of(&other)), (vec![RIFF[0]], SyncState::Current));
}

#[test]
fn an_update_follows_a_change_of_resolution() {
    let fl = Simulation::start(&[]);
    fl.send(&riff()).unwrap();
    fl.user("ppq=960");
    assert_eq!(fl.send(&fixed_riff()).unwrap().updated, 1);
    assert_eq!(fl.notes(), FIXED.map(|[_, _, number, time, length]| [2, 4, number, 10 * time, 10 * length]));
}

#[test]
fn an_update_and_a_take_back_outlast_a_restart_of_fl() {
    let fl = Simulation::start(&["user=attentive"]);
    fl.send(&riff()).unwrap();
    fl.restart();
    assert_eq!(fl.state_of(&riff()), SyncState::SentEarlier);
    assert_eq!(fl.send_while(&fixed_riff(), drop).unwrap().updated, 1);
    fl.user("reload");
    fl.user("channel-name=4:Sub");
    for _ in 0..2 {
        fl.take_back(None).unwrap();
    }
    assert!(fl.notes().is_empty());
}

#[test]
fn in_another_project_nothing_is_updated_or_taken_back() {
    let fl = Simulation::start(&["note=2:4:36:0:24"]);
    fl.send(&replacement()).unwrap();
    for action in ["load-project", "note=2:4:48:0:96", "note=2:4:51:96:48", "note=2:4:55:240:144"] {
        fl.user(action);
    }
    assert_eq!(fl.take_back(None).unwrap_err().code, ErrorCode::ProjectChanged);
    assert_eq!(fl.send(&fixed_riff()).unwrap().removed, 0);
    assert_eq!(fl.notes(), [RIFF[0], RIFF[1], FIXED[1], RIFF[2]]);
}

#[test]
fn a_replacement_removes_only_what_the_producer_agreed_to() {
    let fl = Simulation::start(&["note=2:4:36:0:24"]);
    fl.send(&other_lane()).unwrap();
    let humroll = fl.humroll(Role::Window);
    let count = humroll.count_replaced(&replacement(), &mut |_| (), &AtomicBool::new(false)).unwrap();
    assert_eq!((count.of_producer, count.of_humroll), (1, 1));
    fl.user("note=2:4:37:0:24");
    let agreed = Delivery { replace: Replace::Everything { as_counted: Some(count.digest) }, ..riff() };
    assert_eq!(fl.send(&agreed).unwrap_err().code, ErrorCode::RollChanged);
    assert_eq!(fl.notes().len(), 3);
}

#[test]
fn where_the_roll_cannot_be_read_a_second_send_says_that_the_old_note_remains() {
    let fl = Simulation::of_profile("21", &[]);
    assert!(!fl.send_while(&riff(), drop).unwrap().to_string().contains("old note"));
    assert_eq!(fl.state_of(&riff()), SyncState::Unconfirmed);
    let mut later = riff();
    later.notes[1] = note(52, 1.5, 0.5);
    let said = fl.send_while(&later, drop).unwrap().to_string();
    assert!(said.contains("1 old note remains"), "{said}");
    assert_eq!(fl.take_back(None).unwrap_err().code, ErrorCode::Unsupported);
}

#[test]
fn where_keys_cannot_be_pressed_an_update_asks_twice() {
    let fl = Simulation::start(&["hotkey=denied"]);
    fl.send_with_menu(&riff()).0.unwrap();
    let (sent, stages) = fl.send_with_menu(&fixed_riff());
    assert_eq!(stages.iter().filter(|&&stage| stage == Stage::WaitingForUser).count(), 2);
    assert_eq!((sent.unwrap().updated, fl.notes()), (1, FIXED.to_vec()));
}

#[test]
fn a_selection_in_another_channel_neither_doubles_nor_drops_notes_off_the_grid() {
    for witness in ["note=2:0:36:0:24", "note=2:7:36:5:24"] {
        let fl = Simulation::start(&[witness, "note=2:4:48:10:96"]);
        let channel = witness.split(':').nth(1).unwrap();
        let before = fl.notes();
        fl.user(&format!("select 2 {channel} 0"));
        let same_place = Delivery { notes: vec![note(48, 10.0 / 96.0, 1.0)], ..riff() };
        assert_eq!(fl.send(&same_place).unwrap_err().code, ErrorCode::Selection);
        assert_eq!(fl.notes(), before);
    }
}

#[test]
fn the_hotkey_stays_armed_through_a_reload_of_the_controller_script() {
    let fl = Simulation::start(&[]);
    fl.user("clock-ahead=30");
    fl.user("reload");
    fl.user("clock-ahead=0");
    assert!(!fl.humroll(Role::Window).project().unwrap().needs_user);
    fl.restart();
    assert!(fl.humroll(Role::Window).project().unwrap().needs_user);
}

#[test]
fn the_key_is_not_pressed_before_the_roll_takes_keys() {
    let fl = Simulation::start(&["focus-lag=300"]);
    assert!(fl.send(&riff()).unwrap().confirmed);
    assert_eq!(fl.count("early_key_presses"), 0);
}
