//! Opening the window for an agent.

use std::{
    env,
    io::Read,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use humroll_error::{Error, ErrorCode, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Effect, Job, Operation, Pace, Session};

/// A window that cannot open says so well within this.
const STARTING: Duration = Duration::from_secs(2);

/// Opens humroll's window, in which the producer can hum, edit and send notes. lane_read reads them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct VoiceOpenGui {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Launched {
    already_open: bool,
    /// The window's process.
    pid: u32,
}

impl Operation for VoiceOpenGui {
    const NAME: &'static str = "voice_open_gui";
    const EFFECT: Effect = Effect::Writes;
    const PACE: Pace = Pace::Long;
    const FOR_AGENTS: bool = true;
    type Output = Launched;

    fn run(self, session: &Session, _: &Job) -> Result<Launched> {
        if session.has_window() {
            return Ok(Launched { already_open: true, pid: std::process::id() });
        }
        let failed = |cause| {
            Error::new(ErrorCode::Io, format!("Could not start the window: {cause}. Start humroll by hand."))
        };
        let mut command = Command::new(env::current_exe().map_err(failed)?);
        // Its output must not get into the protocol on ours, and it must outlive our process group.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut window = command.spawn().map_err(failed)?;
        let pid = window.id();
        let ended = thread::spawn(move || {
            let mut said = String::new();
            window.stderr.take().map(|mut stderr| stderr.read_to_string(&mut said));
            window.wait().ok();
            said
        });
        let started = Instant::now();
        while started.elapsed() < STARTING && !ended.is_finished() {
            thread::sleep(Duration::from_millis(20));
        }
        if ended.is_finished() {
            let said = ended.join().unwrap_or_default();
            let cause = said.lines().last().unwrap_or("The window closed at once.");
            return Err(Error::new(ErrorCode::NoDisplay, cause.trim_start_matches("error: ")));
        }
        Ok(Launched { already_open: false, pid })
    }
}
