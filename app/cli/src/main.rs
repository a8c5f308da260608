//! The `humroll` program: the window, and the commands that do its work without one.
#![windows_subsystem = "windows"]

mod arguments;
#[cfg(windows)]
mod console;
mod export;
mod fl;
mod help;
mod kit_options;
mod live;
mod live_microphone;
mod live_output;
mod logging;
mod mcp;
mod models;
mod note_options;
mod output;
mod replay;
mod send;
mod serve;
#[cfg(windows)]
#[path = "../windows/streams.rs"]
mod streams;
mod take_back;
mod terminal;
mod transcribe;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::CommandFactory;
use humroll_error::Error;
use humroll_operations::Operations;
use humroll_session::{Session, default_home};

/// It holds scripted kernels to their budget of memory.
#[global_allocator]
static ALLOCATOR: humroll_sketch::MeteredAllocator = humroll_sketch::MeteredAllocator;

/// Starts the process that ends live notes if this one is killed. It is no command for users.
const GUARD_ARGUMENT: &str = "--guard-live-notes";

/// Why a command did not succeed.
enum Failure {
    /// The arguments cannot work together: exit status 2.
    Usage(String),
    /// The work failed: exit status 1.
    Failed(Error),
    /// The work failed, and the reasons have been printed: exit status 1.
    Reported,
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

fn main() -> ExitCode {
    #[cfg(windows)]
    {
        console::attach();
        streams::keep_from_children();
    }
    if std::env::args_os().skip(1).eq([GUARD_ARGUMENT]) {
        return humroll_session::serve_as_guard().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    humroll_session::enable_guards(&[GUARD_ARGUMENT]);
    let arguments = Arguments::read();
    let _log = logging::start(&default_home());
    match run(arguments) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Usage(message)) => {
            terminal::say(format_args!("error: {message}"));
            return ExitCode::from(2);
        }
        Err(Failure::Failed(error)) => {
            log::error!("{error}");
            terminal::say(format_args!("error: {error}"));
        }
        Err(Failure::Reported) => {}
    }
    ExitCode::FAILURE
}

fn run(Arguments { mut file, serve, transports, command }: Arguments) -> Result<(), Failure> {
    let session = match &command {
        None => Session::interactive(&default_home()),
        Some(Command::Serve(_) | Command::Replay(_) | Command::Mcp(mcp::Mcp { sketch: Some(_), .. })) => {
            Session::headless(&default_home())
        }
        Some(_) => scratch_session(),
    };
    session.accept_relayed_calls();
    // Dropped after the session has closed, which cancels the calls that its connections wait for.
    let mut _port = None;
    let outcome = match command {
        None => {
            logging::started("its window");
            if serve || transports.listen.is_some() {
                _port = transports.open_beside_window(&session, file.take().as_deref())?;
            } else if transports.read_only {
                return Err(Failure::Usage(
                    "--read-only is for programs. Add --serve or --listen.".to_owned(),
                ));
            }
            humroll_serve::follow_agents_switch(&session);
            humroll_gui::run(session.clone(), file).map_err(Failure::from)
        }
        Some(Command::Transcribe(command)) => command.run(),
        Some(Command::Live(command)) => command.run(&session),
        Some(Command::Send(command)) => command.run(&session),
        Some(Command::Export(command)) => command.run(&session),
        Some(Command::TakeBack(command)) => command.run(&session),
        Some(Command::Fl(command)) => command.run(&session),
        Some(Command::Models(command)) => command.run(&session),
        Some(Command::Mcp(command)) => command.run(&session),
        Some(Command::Serve(command)) => command.run(&session),
        Some(Command::Replay(command)) => command.run(&session),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "humroll", &mut script);
            Ok(terminal::print(script)?)
        }
        Some(Command::Help(command)) => command.run(Arguments::command(), &session),
    };
    session.close();
    outcome
}

fn scratch_session() -> Session {
    Session::scratch(&default_home())
}
