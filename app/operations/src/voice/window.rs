//! Opening the window for an agent.

use std::{
    env,
    io::{self, Seek},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_session::{Job, Session};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    declare::Nothing,
    operation::{Operation, writes},
    topic::Topic,
};

/// A window that cannot open says so well within this.
const STARTING: Duration = Duration::from_secs(2);
const EXIT_POLL: Duration = Duration::from_millis(100);

pub(super) fn operations() -> Vec<Operation> {
    Topic::Voice.with([writes(
        "voice_open_gui",
        open_gui,
        "Opens humroll's window, in which the producer can hum, edit and send notes. lane_read reads \
             them.",
    )
    .verified_on_success()])
}

#[derive(Serialize, JsonSchema)]
struct Launched {
    already_open: bool,
    /// The window's process.
    pid: u32,
}

fn open_gui(_: Nothing, session: &Session, _: &Job) -> Result<Launched> {
    if session.has_window() {
        return Ok(Launched { already_open: true, pid: std::process::id() });
    }
    let failed = |cause| {
        Error::new(ErrorCode::Io, format!("Could not start the window: {cause}. Start humroll by hand."))
    };
    let mut command = Command::new(env::current_exe().map_err(failed)?);
    // Its output must not get into the protocol on ours, and it must outlive our process group.
    let mut stderr = tempfile::tempfile().map_err(failed)?;
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr.try_clone().map_err(failed)?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut window = command.spawn().map_err(failed)?;
    let pid = window.id();
    let started = Instant::now();
    while started.elapsed() < STARTING {
        if window.try_wait().map_err(failed)?.is_some() {
            let said = stderr.rewind().and_then(|()| io::read_to_string(stderr)).unwrap_or_default();
            let cause = said.lines().last().unwrap_or("The window closed at once.");
            return Err(Error::new(ErrorCode::NoDisplay, cause.trim_start_matches("error: ")));
        }
        thread::sleep(EXIT_POLL);
    }
    // Until its exit status is collected, a window that has closed stays in the system's list of processes.
    session.spawn(
        "window's exit",
        move |stop| while matches!(window.try_wait(), Ok(None)) && stop.sleep(EXIT_POLL) {},
    );
    Ok(Launched { already_open: false, pid })
}
