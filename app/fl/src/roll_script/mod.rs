//! The files by which the piano-roll script gets a job and reports on it, and which versions of FL allow that.

mod job_file;
mod receipt;

use humroll_error::{Error, Result};
use humroll_link::Hello;

pub(crate) use job_file::JobFile;
pub use receipt::Receipt;

pub(crate) fn require_scripts(hello: &Hello) -> Result<()> {
    if hello.has_roll_scripts() {
        return Ok(());
    }
    let reason = format!("FL Studio ({}) has no piano-roll scripts before 21.1.", hello.fl_version);
    Err(Error::unsupported(&reason, "Export a .mid file, and import it from the piano roll's File menu."))
}

/// Fails where the piano-roll script cannot say what a roll holds.
pub fn require_receipts(hello: &Hello) -> Result<()> {
    require_scripts(hello)?;
    if hello.has_files {
        return Ok(());
    }
    let reason = format!(
        "FL Studio ({}) gives scripts no files, so notes can be added, but not read, replaced or taken back.",
        hello.fl_version
    );
    let manual =
        "Do that by hand in the piano roll, and add without clearing; or use FL Studio 2024 or later.";
    Err(Error::unsupported(&reason, manual).with("cause", "files_refused"))
}
