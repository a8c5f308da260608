//! The log, for when something went wrong and nobody saw the message.

use std::{env::consts, io, panic, path::Path, process};

use flexi_logger::{Cleanup, Criterion, DeferredNow, ErrorChannel, FileSpec, Logger, LoggerHandle, Naming};

const LONGEST_FILE: u64 = 1 << 20;
const OLD_FILES: usize = 2;

/// Logs to `logs` in `home` for as long as the handle lives. Where that cannot be written, the rest works.
pub(crate) fn start(home: &Path) -> Option<LoggerHandle> {
    let file = FileSpec::default().directory(home.join("logs")).basename("humroll");
    let logger = Logger::try_with_str("warn, humroll = info").ok()?.log_to_file(file).append().format(line);
    let logger = logger.error_channel(ErrorChannel::DevNull).panic_if_error_channel_is_broken(false);
    let logger =
        logger.rotate(Criterion::Size(LONGEST_FILE), Naming::Numbers, Cleanup::KeepLogFiles(OLD_FILES));
    let handle = logger.cleanup_in_background_thread(false).start().ok()?;
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |fault| {
        log::error!("{fault}");
        usual_hook(fault);
    }));
    Some(handle)
}

pub(crate) fn started(what: &str) {
    log::info!("humroll {} for {} on {} starts {what}.", env!("CARGO_PKG_VERSION"), consts::OS, consts::ARCH);
}

/// Several processes share the file. A message may quote a user's text, which must not start a line of its own.
fn line(file: &mut dyn io::Write, now: &mut DeferredNow, record: &log::Record<'_>) -> io::Result<()> {
    let message = record.args().to_string().replace(char::is_control, " ");
    write!(file, "{} {} {} {message:.2000}", now.format_rfc3339(), process::id(), record.level())
}
