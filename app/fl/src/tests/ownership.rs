use std::{
    env, fs,
    path::Path,
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use humroll_error::ErrorCode;
use humroll_link::install::{install, uninstall};
use humroll_relay::Role;
use humroll_score::{ChannelIndex, PatternNumber};

use super::simulation::{RIFF, Simulation, note, riff, wait_until};
use crate::{Delivery, FlStudio, Stage};

/// Each owner has a socket of its own, which therefore names it.
fn owner(fl: &Simulation) -> String {
    fs::read_to_string(fl.folder.controller_folder().join("owner")).unwrap()
}

#[test]
fn the_window_takes_the_link_over_and_a_command_takes_it_back_when_it_closes() {
    let fl = Simulation::start(&[]);
    let command = fl.humroll(Role::Command);
    let window = fl.humroll(Role::Window);
    let project = command.project().unwrap();
    let first = owner(&fl);
    assert_eq!(fl.humroll(Role::Command).project().unwrap(), project);
    assert_eq!(owner(&fl), first);

    assert_eq!(window.project().unwrap(), project);
    let second = owner(&fl);
    assert_ne!(second, first);
    let mut stages = Vec::new();
    assert!(
        command.send(&riff(), &mut |stage| stages.push(stage), &AtomicBool::new(false)).unwrap().confirmed
    );
    assert_eq!((stages.len(), owner(&fl)), (5, second.clone()));

    window.leave(std::time::Duration::from_secs(120));
    assert_eq!(command.project().unwrap().current_pattern, PatternNumber(2));
    assert_ne!(owner(&fl), second);
    assert!(!Path::new(&first).exists() && !Path::new(&second).exists());
}

#[test]
#[cfg(unix)]
fn only_the_user_can_reach_the_socket() {
    use std::os::unix::fs::PermissionsExt;
    let fl = Simulation::start(&[]);
    let window = fl.humroll(Role::Window);
    window.project().unwrap();
    let folder = fs::metadata(Path::new(&owner(&fl)).parent().unwrap()).unwrap();
    assert_eq!(folder.permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_waiting_send_keeps_the_link_but_lets_others_read_and_queue() {
    let fl = Simulation::start(&["hotkey=unarmed"]);
    let window = fl.humroll(Role::Window);
    let sent = fl.send_while(&riff(), |stage| {
        if stage == Stage::WaitingForUser {
            let before = owner(&fl);
            assert_eq!(window.project().unwrap().current_pattern, PatternNumber(2));
            let cancel = AtomicBool::new(false);
            let mut give_up = |stage| cancel.store(stage == Stage::Queued, Ordering::Relaxed);
            assert_eq!(window.send(&riff(), &mut give_up, &cancel).unwrap_err().code, ErrorCode::Cancelled);
            assert_eq!(owner(&fl), before);
            fl.user("menu");
        }
    });
    assert_eq!(sent.unwrap().added, 3);
}

#[test]
fn simultaneous_senders_each_reach_their_own_roll() {
    let fl = Simulation::start(&[]);
    thread::scope(|scope| {
        for channel in 0..4 {
            let fl = &fl;
            scope.spawn(move || {
                let notes = vec![note(60 + channel, 0.0, 1.0)];
                assert!(
                    fl.send(&Delivery { notes, channel: Some(ChannelIndex(channel)), ..riff() })
                        .unwrap()
                        .confirmed
                );
            });
        }
    });
    assert_eq!(fl.notes(), [0, 1, 2, 3].map(|channel| [2, channel, 60 + channel, 0, 96]));
}

#[test]
fn a_reinstall_leaves_one_owner() {
    let fl = Simulation::start(&[]);
    let first = fl.humroll(Role::Window);
    let second = fl.humroll(Role::Window);
    first.project().unwrap();
    uninstall(&fl.folder).unwrap();
    assert_eq!(first.project().unwrap_err().code, ErrorCode::NotInstalled);
    install(&fl.folder).unwrap();
    second.project().unwrap();
    let new_owner = owner(&fl);
    first.project().unwrap();
    assert_eq!(owner(&fl), new_owner);
}

/// A real second process, which sends the riff and waits for the user.
///
/// It is this executable running the calling test, which must begin with [`be_the_sender_if_asked`].
struct Sender(Child);

const SENDER_HOME: &str = "HUMROLL_TEST_SENDER_HOME";

fn be_the_sender_if_asked() {
    if let Some(home) = env::var_os(SENDER_HOME) {
        let outcome =
            FlStudio::new(home.as_ref(), Role::Command).send(&riff(), &mut |_| (), &AtomicBool::new(false));
        panic!("the sender was to be killed while it waited, but got {outcome:?}");
    }
}

impl Sender {
    fn waiting(fl: &Simulation) -> Self {
        let process = Command::new(env::current_exe().unwrap())
            .args(["--exact", thread::current().name().unwrap()])
            .env(SENDER_HOME, fl.home())
            .env("HUMROLL_FL_DIR", fl.folder.path())
            .env("HUMROLL_FL_SIM", &fl.address)
            .stdout(Stdio::null())
            .spawn();
        let sender = Self(process.unwrap());
        wait_until(|| fl.is_armed());
        sender
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
fn the_job_of_a_killed_sender_expires_and_the_next_owner_disarms_it() {
    be_the_sender_if_asked();
    for imports in ["roll-imports=all", "roll-imports=few"] {
        let fl = Simulation::start(&["hotkey=unarmed", imports]);
        drop(Sender::waiting(&fl));
        let abandoned = owner(&fl);
        fl.user("clock-ahead=61");
        fl.user("menu");
        assert_eq!((fl.notes().len(), fl.is_armed()), (0, true));

        fl.user("clock-ahead=0");
        fl.humroll(Role::Window).project().unwrap();
        assert!(!fl.is_armed() && !Path::new(&abandoned).exists());
    }
}

#[test]
fn the_owner_disarms_the_job_of_a_killed_client() {
    be_the_sender_if_asked();
    let fl = Simulation::start(&["hotkey=unarmed"]);
    let window = fl.humroll(Role::Window);
    window.project().unwrap();
    drop(Sender::waiting(&fl));
    wait_until(|| !fl.is_armed());
    fl.user("menu");
    assert!(fl.notes().is_empty());
}

#[test]
fn a_send_queued_behind_an_owner_that_dies_goes_through() {
    be_the_sender_if_asked();
    let fl = Simulation::start(&["hotkey=unarmed"]);
    let mut sender = Some(Sender::waiting(&fl));
    let sent = fl.send_while(&riff(), |stage| match stage {
        Stage::Queued => sender = None,
        Stage::WaitingForUser => drop(fl.user("menu")),
        _ => {}
    });
    assert_eq!((sent.unwrap().added, fl.notes()), (3, RIFF.to_vec()));
    assert!(sender.is_none());
}
