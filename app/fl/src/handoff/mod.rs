//! Handing notes to the piano roll, by the best way that this FL allows.

mod deliver;
mod hidden;
mod notes;
mod outcome;
mod pull;
mod receipt;
mod roll;
mod sends;
mod slot;
mod standing;
mod target;
mod unread;
mod user;
mod write;

pub use deliver::{Delivered, Order, deliver};
pub use notes::{for_job, validate};
pub use outcome::{Delivery, Replace, RollCount, Sent, Stage, TakenBack, counted_notes};
pub use pull::Pulled;
pub(crate) use pull::pull;
pub use receipt::Receipt;
pub use roll::Reading;
pub(crate) use roll::Roll;
pub(crate) use sends::take_back;
pub use sends::{count, send};
pub use slot::Slot;
pub(crate) use standing::standing;
pub use standing::{Standing, SyncState};
pub use target::Target;

use humroll_error::{Error, Result};
use humroll_link::Hello;

use crate::transaction::Transaction;

/// Runs `work` on a roll, and brings the user back to where they were.
pub fn in_roll<T>(
    fl: &mut Transaction<'_>,
    channel: Option<i64>,
    pattern: Option<i64>,
    work: impl FnOnce(&mut Roll<'_, '_>) -> Result<T>,
) -> Result<T> {
    require_receipts(&fl.hello()?)?;
    fl.keeping_place(|fl| {
        let target = Target::of(fl, channel, pattern)?;
        work(&mut Roll::open(fl, target)?)
    })
}

fn require_scripts(hello: &Hello) -> Result<()> {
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
