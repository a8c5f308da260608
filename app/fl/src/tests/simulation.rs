//! A simulated FL for one test, and the user who sits at it.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{Arc, atomic::AtomicBool},
    thread,
    time::{Duration, Instant, SystemTime},
};

use humroll_error::Error;
use humroll_link::{FlFolder, Setup, Simulator, install::install};
use humroll_relay::Role;
use humroll_score::{Beats, ChannelIndex, Note, NoteNumber, PatternNumber};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Delivery, FlStudio, Replace, Sent, Source, Stage, SyncState, TakenBack};

/// Pattern, channel, MIDI number, time and length.
pub(super) type Placed = [i64; 5];

/// [`riff`] as it lands at 96 PPQ.
pub(super) const RIFF: [Placed; 3] = [[2, 4, 48, 0, 96], [2, 4, 51, 96, 48], [2, 4, 55, 240, 144]];

pub(super) fn note(midi: i64, start: f64, length: f64) -> Note {
    Note::new(Beats(start), Beats(length), NoteNumber::saturating(midi), 0.75)
}

/// Three notes for Bass, Pattern 2.
pub(super) fn riff() -> Delivery {
    let notes = vec![note(48, 0.0, 1.0), note(51, 1.0, 0.5), note(55, 2.5, 1.5)];
    let source = Source::lane(Path::new("sketch"), "riff");
    Delivery {
        notes,
        channel: Some(ChannelIndex(4)),
        pattern: Some(PatternNumber(2)),
        source,
        replace: Replace::EarlierSend,
        drums: None,
    }
}

/// The same, in place of all that the roll holds.
pub(super) fn replacement() -> Delivery {
    Delivery { replace: Replace::Everything { as_counted: None }, ..riff() }
}

pub(super) struct Simulation {
    process: Child,
    pub(super) address: String,
    user_address: String,
    pub(super) folder: FlFolder,
    scratch: TempDir,
}

impl Simulation {
    pub(super) fn start(switches: &[&str]) -> Self {
        Self::of_profile("2026", switches)
    }

    pub(super) fn of_profile(profile: &str, switches: &[&str]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let data = scratch.path().join("J\u{fc}rgen's \u{97f3}\u{697d}");
        install(&FlFolder::at(&data).unwrap()).unwrap();
        let mut process = Command::new("python3")
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fl_scripts/simulate"))
            .args(["--profile", profile, "--folder"])
            .arg(&data)
            .args(switches.iter().flat_map(|switch| ["--set", switch]))
            // It lives until its input closes, so it cannot outlast the test.
            .args(["--", "sh", "-c", "echo $HUMROLL_FL_SIM $SIMULATED_FL_USER; exec cat"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("the simulated FL needs python3");
        let addresses = first_line(process.stdout.take().unwrap());
        let (address, user) = addresses.split_once(' ').expect("the simulated FL did not start");
        let folder = FlFolder::at(&data).unwrap();
        Self { process, address: address.into(), user_address: user.into(), folder, scratch }
    }

    /// As another process would have it.
    pub(super) fn setup(&self) -> Setup {
        Setup {
            home: self.home(),
            forced_folder: Some(self.folder.path().to_owned()),
            host: Arc::new(Simulator { address: self.address.clone() }),
        }
    }

    pub(super) fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    pub(super) fn humroll(&self, role: Role) -> FlStudio {
        FlStudio::with(self.setup(), role)
    }

    pub(super) fn send(&self, delivery: &Delivery) -> Result<Sent, Error> {
        self.send_while(delivery, |stage| assert_ne!(stage, Stage::WaitingForUser))
    }

    pub(super) fn send_while(&self, delivery: &Delivery, mut at: impl FnMut(Stage)) -> Result<Sent, Error> {
        self.humroll(Role::Command).send(delivery, &mut at, &AtomicBool::new(false))
    }

    /// Sends, runs the script from the menu when asked, and gives the stages too.
    pub(super) fn send_with_menu(&self, delivery: &Delivery) -> (Result<Sent, Error>, Vec<Stage>) {
        let mut stages = Vec::new();
        let outcome = self.send_while(delivery, |stage| {
            stages.push(stage);
            if stage == Stage::WaitingForUser {
                self.user("menu");
            }
        });
        (outcome, stages)
    }

    pub(super) fn take_back(&self, lane: Option<Source>) -> Result<TakenBack, Error> {
        self.humroll(Role::Command).take_back(lane, false, &mut |_| (), &AtomicBool::new(false))
    }

    pub(super) fn state_of(&self, delivery: &Delivery) -> SyncState {
        let humroll = self.humroll(Role::Window);
        humroll.sync_status(&humroll.project().unwrap(), delivery).state
    }

    /// Has the user act or flips a switch, and gives FL's state afterwards.
    pub(super) fn user(&self, action: &str) -> Value {
        let mut stream = TcpStream::connect(&self.user_address).unwrap();
        stream.write_all(format!("{action}\n").as_bytes()).unwrap();
        let state: Value = serde_json::from_str(&first_line(stream)).unwrap();
        assert_eq!(state["refused"], Value::Null);
        state
    }

    /// A restart takes longer than the slack that is allowed in a file's date.
    pub(super) fn restart(&self) {
        let receipt = fs::File::options().write(true).open(self.folder.receipt()).unwrap();
        receipt.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
        self.user("restart");
    }

    pub(super) fn notes(&self) -> Vec<Placed> {
        let placed = |note: &Value| {
            ["pattern", "channel", "number", "time", "length"].map(|field| note[field].as_i64().unwrap())
        };
        self.user("look")["notes"].as_array().unwrap().iter().map(placed).collect()
    }

    pub(super) fn count(&self, what: &str) -> u64 {
        self.user("look")["counts"][what].as_u64().unwrap_or(0)
    }

    pub(super) fn is_armed(&self) -> bool {
        !fs::read_to_string(self.folder.roll_script()).unwrap().contains("\nJOB = \"\"\n")
    }

    pub(super) fn quit(&mut self) {
        drop(self.process.stdin.take());
        self.process.wait().unwrap();
    }
}

impl Drop for Simulation {
    /// In no test may a script crash FL, let an exception escape, or let the doorbell through.
    fn drop(&mut self) {
        let state = (self.process.stdin.is_some() && !thread::panicking()).then(|| self.user("look"));
        self.quit();
        if let Some(state) = state {
            assert_eq!(state["errors"], json!([]));
            assert_eq!(state["counts"]["midi_let_through"], Value::Null);
        }
    }
}

pub(super) fn first_line(source: impl std::io::Read) -> String {
    BufReader::new(source).lines().next().map(Result::unwrap).unwrap_or_default()
}

/// The limit only keeps a broken test from hanging.
#[track_caller]
pub(super) fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}
