//! Results go to stdout, and messages to stderr.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
};

use humroll_session::{Error, Job, Progress};

/// Writes a line for the user. With stderr closed there is nobody to tell, so that is no failure.
pub(crate) fn say(message: impl Display) {
    drop(writeln!(io::stderr(), "{message}"));
}

/// Writes a result. A reader that has seen enough, such as `head`, is no failure.
pub(crate) fn print(result: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(result.as_ref()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new("io", format!("Could not write the result: {cause}. Check where stdout leads.")))
        }
        _ => Ok(()),
    }
}

/// A job that says the stages that are `worth_saying`. Ctrl+C cancels it, so that it still tidies up in FL.
pub(crate) fn interruptible_job(worth_saying: fn(&Progress) -> bool) -> Job {
    let job = Job::reporting(move |progress| {
        if worth_saying(progress) {
            say(&progress.stage);
        }
    });
    let handle = job.clone();
    if let Err(cause) = ctrlc::set_handler(move || handle.cancel()) {
        say(format_args!("warning: Ctrl+C will not tidy up in FL Studio: {cause}."));
    }
    job
}
