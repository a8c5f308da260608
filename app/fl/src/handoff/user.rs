//! Having the user run the script from FL's menu, where the hotkey cannot.

use std::time::Duration;

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl_scripts::Job;

use crate::{
    progress::{Stage, UNCONFIRMABLE_SECONDS},
    roll_script::{JobFile, Receipt},
    transaction::Transaction,
};

const POLL_INTERVAL: Duration = Duration::from_millis(300);

/// Keeps `job` armed until the user runs it or cancels, or FL closes.
///
/// Where FL refuses the script its receipt, the answer is `None`: once `has_run` sees the job's effect, or,
/// if the refusal is known beforehand, after a fixed time.
pub(super) fn run_by_user(
    fl: &mut Transaction<'_>,
    job: &Job<'_>,
    expects_receipt: bool,
    mut has_run: impl FnMut(&mut Transaction<'_>) -> Result<bool>,
) -> Result<Option<Receipt>> {
    if !expects_receipt {
        fl.report_stage(Stage::Unconfirmable)?;
    }
    fl.check_cancel()?;
    let job_file = JobFile::of(&fl.resources.folder);
    let armed = job_file.arm(job)?;
    fl.report(Stage::WaitingForUser);

    let mut verdict = Ok(None);
    let mut next_poll = POLL_INTERVAL;
    let receipt = armed.receipt(|waited| {
        if fl.is_cancelled() || waited > fl.user_timeout {
            verdict = if expects_receipt { Err(not_run(fl, job_file)) } else { Ok(None) };
            return true;
        }
        if waited < next_poll {
            return false;
        }
        next_poll = waited + POLL_INTERVAL;
        let seen = fl.resources.setup.host.find_fl().and_then(|()| has_run(fl));
        verdict = seen.clone().map(|_| None);
        seen.unwrap_or(true) || (!expects_receipt && waited.as_secs() >= UNCONFIRMABLE_SECONDS)
    })?;
    if receipt.is_some() { Ok(receipt) } else { verdict }
}

fn not_run(fl: &Transaction<'_>, job_file: JobFile<'_>) -> Error {
    let mut error = fl.check_cancel().err().unwrap_or_else(|| {
        let message = "Nobody ran humroll's script. Ask the producer to choose Tools > Scripts > humroll in a \
                       piano roll, which also arms FL's hotkey, and try again.";
        Error::new(ErrorCode::NeedsUser, message)
    });
    if !job_file.has_receipt() {
        error.message += " If the script did run, this FL Studio cannot report back: check the piano roll.";
    }
    error
}
