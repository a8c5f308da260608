//! A child process that ends the live notes if humroll is killed.
//!
//! A synthesiser has no time-out, and the controller script's needs a callback, which FL may never make by itself.

use std::{
    env,
    io::{self, BufRead, Write},
    process::{Child, ChildStdout, Command, Stdio},
    sync::OnceLock,
    thread,
};

use humroll_error::Result;
use serde::{Deserialize, Serialize};

use super::{guarded_port, message::ShortMessage};
use crate::host::{self, DRAINING_TIME};

/// Any one message may be lost.
const REPEATS: usize = 2;

static GUARDS_ARGUMENTS: OnceLock<Vec<String>> = OnceLock::new();

/// Says that this program, started with `arguments`, calls [`serve_as_guard`]. Until then no guard is started.
pub fn enable_guards(arguments: &[&str]) {
    GUARDS_ARGUMENTS.get_or_init(|| arguments.iter().map(|&argument| argument.to_owned()).collect());
}

/// Reads what to send from standard input, waits for that to close, and sends it.
pub fn serve_as_guard() -> Result<()> {
    let mut input = io::stdin().lock();
    let mut line = String::new();
    input.read_line(&mut line).ok();
    // A parent that died before it had said this has played nothing.
    let Ok(Order { port, messages }) = serde_json::from_str(&line) else { return Ok(()) };

    let mut port = match port {
        Port::Link(name) => {
            io::copy(&mut input, &mut io::sink()).ok();
            host::from_environment().open_port(&name)?
        }
        Port::Output(name) => match guarded_port::serve(name.as_deref(), input)? {
            Some(port) => port,
            None => return Ok(()),
        },
    };
    for _ in 0..REPEATS {
        messages.iter().try_for_each(|message| port.send(message))?;
        thread::sleep(DRAINING_TIME);
    }
    Ok(())
}

/// Where a guard sends.
#[derive(Serialize, Deserialize)]
pub(super) enum Port {
    /// The link's, by its name. The guard opens it once humroll has gone.
    Link(String),
    /// One that the guard holds for humroll. Without a name, it is humroll's own.
    Output(Option<String>),
}

#[derive(Serialize, Deserialize)]
struct Order {
    port: Port,
    messages: Vec<ShortMessage>,
}

/// Sends its messages if this process ends without having dropped it.
pub(super) struct Guard(Child);

impl Guard {
    /// `None` if there can be no guard. Notes are worth playing even so.
    pub(super) fn start(port: Port, messages: Vec<ShortMessage>) -> Option<Self> {
        let mut command = Command::new(env::current_exe().ok()?);
        command.args(GUARDS_ARGUMENTS.get()?);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Ctrl+C goes to a whole process group.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP,
        );
        let mut guard = Self(command.spawn().ok()?);
        let order = serde_json::to_string(&Order { port, messages }).ok()?;
        guard.write(format!("{order}\n").as_bytes()).ok()?;
        Some(guard)
    }

    /// Writes to its standard input.
    pub(super) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(bytes)
    }

    /// Its standard output, once.
    pub(super) fn output(&mut self) -> Option<ChildStdout> {
        self.0.stdout.take()
    }

    /// Closes its standard input, and waits for it to end.
    pub(super) fn wait(&mut self) {
        self.0.wait().ok();
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
