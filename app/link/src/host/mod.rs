//! What humroll needs from the computer that FL runs on: a MIDI port and a key press.

#[cfg(target_os = "macos")]
mod macos;
mod midi;
mod output;
mod ports;
mod simulator;
#[cfg(windows)]
mod windows;
#[cfg(any(windows, test))]
mod windows_rules;
#[cfg(windows)]
mod winmm;
#[cfg(all(unix, not(target_os = "macos")))]
pub(crate) mod x11;

use std::{
    env,
    fmt::Debug,
    sync::Arc,
    thread,
    time::{Duration, Instant, SystemTime},
};

use humroll_error::{Error, ErrorCode, Result};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::errors;

#[cfg(target_os = "macos")]
use macos::keyboard;
pub(crate) use output::{OWN_OUTPUT, open_output, output_names, unavailable as output_unavailable};
pub(crate) use ports::{OWN_PORT, is_named, silent};
pub use simulator::Simulator;
#[cfg(windows)]
use windows::keyboard;
#[cfg(all(unix, not(target_os = "macos")))]
use x11::keyboard;

/// A port that closes may drop the messages that it has not delivered by then.
pub(crate) const DRAINING_TIME: Duration = Duration::from_millis(50);
const FOCUS_TIMEOUT: Duration = Duration::from_secs(3);
const FOCUS_POLL: Duration = Duration::from_millis(10);
/// Linux keeps only so much of a process's name.
const LINUX_NAME_BYTES: usize = 15;

/// The computer that FL runs on, or a simulated one.
pub trait Host: Debug + Send + Sync {
    /// Fails with `no_fl` when FL is plainly not running.
    fn find_fl(&self) -> Result<()>;

    /// When FL's process started, perhaps rounded down to a second. Reloading a script does not change it.
    /// `None` if FL is not running, or the system does not tell.
    fn fl_started(&self) -> Option<SystemTime>;

    /// Opens the MIDI port of this name, and no other.
    fn open_port(&self, port: &str) -> Result<Box<dyn MidiPort>>;

    /// Fails with `no_hotkey` where humroll may not press keys in FL.
    fn keyboard(&self) -> Result<Box<dyn Keyboard>>;
}

/// An open MIDI port.
pub trait MidiPort: Send {
    /// Sends one whole MIDI message.
    fn send(&mut self, message: &[u8]) -> Result<()>;

    /// The next SysEx message that has arrived.
    fn receive(&mut self) -> Option<Vec<u8>>;

    /// How long FL may take to notice the port.
    fn attach_time(&self) -> Duration;
}

/// The way to FL's "Run last script again". Its failures have the code `no_hotkey`.
pub trait Keyboard {
    /// Brings FL to the front, and remembers what was there.
    fn raise(&mut self) -> Result<()>;

    /// Presses the hotkey if FL would get it, and otherwise presses nothing.
    fn press(&mut self) -> Result<()>;

    /// Returns the focus to where it was, unless the user has already moved it on from FL.
    fn restore_focus(&mut self);
}

/// The simulated FL's, if `HUMROLL_FL_SIM` names one, and otherwise this computer.
pub(crate) fn from_environment() -> Arc<dyn Host> {
    match env::var("HUMROLL_FL_SIM") {
        Ok(address) if !address.is_empty() => Arc::new(Simulator { address }),
        _ => Arc::new(RealHost),
    }
}

/// This computer.
#[derive(Debug)]
pub(crate) struct RealHost;

impl Host for RealHost {
    fn find_fl(&self) -> Result<()> {
        // Where processes cannot be listed, the handshake decides.
        if fl_processes().is_some_and(|found| found.is_empty()) { Err(errors::no_fl()) } else { Ok(()) }
    }

    fn fl_started(&self) -> Option<SystemTime> {
        fl_processes()?.iter().map(|process| process.started).max()?
    }

    fn open_port(&self, port: &str) -> Result<Box<dyn MidiPort>> {
        midi::open(port)
    }

    fn keyboard(&self) -> Result<Box<dyn Keyboard>> {
        match fl_processes().unwrap_or_default()[..] {
            [process] => keyboard(process.id),
            [] => Err(no_hotkey("FL Studio is not running")),
            _ => Err(no_hotkey("several copies of FL Studio are open; close all but one")),
        }
    }
}

#[derive(Clone, Copy)]
struct Process {
    id: u32,
    started: Option<SystemTime>,
}

fn fl_processes() -> Option<Vec<Process>> {
    processes(is_fl_program)
}

fn processes(is_wanted: impl Fn(&str) -> bool) -> Option<Vec<Process>> {
    let mut system = System::new().ok()?;
    let names_only = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, names_only);
    let wanted = system.processes().values().filter(|process| is_wanted(&process.name().to_string_lossy()));
    let describe = |process: &sysinfo::Process| {
        // Windows gives 0 for a process that this one may not open.
        let seconds = Some(process.start_time()).filter(|&seconds| seconds > 0);
        let started = seconds.map(|seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds));
        Process { id: process.pid().as_u32(), started }
    };
    Some(wanted.map(describe).collect())
}

fn is_fl_program(name: &str) -> bool {
    ["FL64.exe", "FL.exe", "FL64 (scaled).exe", "FL (scaled).exe", "OsxFL"].iter().any(|program| {
        [program, &program[..program.len().min(LINUX_NAME_BYTES)]]
            .iter()
            .any(|p| p.eq_ignore_ascii_case(name))
    })
}

/// The failure to press the hotkey, for `reason`.
pub fn no_hotkey(reason: &str) -> Error {
    Error::new(ErrorCode::NoHotkey, format!("humroll cannot press FL's shortcut: {reason}."))
}

/// Window systems act on a request for the focus later, or never.
fn wait_for_focus(mut arrived: impl FnMut() -> Result<bool>) -> Result<()> {
    let deadline = Instant::now() + FOCUS_TIMEOUT;
    while !arrived()? {
        if Instant::now() > deadline {
            return Err(no_hotkey("the system would not bring FL Studio to the front"));
        }
        thread::sleep(FOCUS_POLL);
    }
    Ok(())
}

fn focus_lost() -> Error {
    no_hotkey("another window has the keyboard")
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_process_is_listed_with_the_time_of_its_start() {
        // The start and the computer's boot, from which it is counted, are both rounded down.
        let earliest = SystemTime::now() - Duration::from_secs(3);
        let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let listed = processes(|_| true).unwrap().into_iter().find(|process| process.id == child.id());
        child.wait().unwrap();
        assert!((earliest..=SystemTime::now()).contains(&listed.unwrap().started.unwrap()));
    }
}
