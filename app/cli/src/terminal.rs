//! Results go to stdout, and messages to stderr.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
};

use humroll_error::{Error, ErrorCode};
use humroll_session::{Job, Progress};
use parking_lot::Mutex;

/// Writes a line for the user. With stderr closed there is nobody to tell, so that is no failure.
pub(crate) fn say(message: impl Display) {
    drop(writeln!(io::stderr(), "{message}"));
}

/// Writes a result. A reader that has seen enough, such as `head`, is no failure.
pub(crate) fn print(result: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(result.as_ref()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::new(
            ErrorCode::Io,
            format!("Could not write the result: {cause}. Check where stdout leads."),
        )),
        _ => Ok(()),
    }
}

/// A job that says the stages that are `is_worth_printing`, and how far a download has come.
pub(crate) fn reporting_job(is_worth_printing: fn(&Progress) -> bool) -> Job {
    let said = Mutex::new(String::new());
    Job::reporting(move |progress| match progress.stage.strip_prefix("Downloading ").zip(progress.fraction) {
        Some((what, share)) => {
            let line = format!("Downloading {}: {} %", what.trim_end_matches('.'), 25 * (4.0 * share) as u8);
            if std::mem::replace(&mut *said.lock(), line.clone()) != line {
                say(line);
            }
        }
        None if is_worth_printing(progress) => say(&progress.stage),
        None => {}
    })
}

/// The same. Ctrl+C cancels it, so that it still tidies up.
pub(crate) fn interruptible_job(is_worth_printing: fn(&Progress) -> bool) -> Job {
    let job = reporting_job(is_worth_printing);
    let handle = job.clone();
    if let Err(cause) = ctrlc::set_handler(move || handle.cancel()) {
        say(format_args!("warning: Ctrl+C will not tidy up in FL Studio: {cause}."));
    }
    job
}

pub(crate) fn warn_of(warnings: &[String]) {
    warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
}
