//! Handing notes to the piano roll, by the best way that this FL allows.

mod deliver;
mod notes;
mod outcome;
mod pull;
mod receipt;
mod roll;
mod slot;
mod target;
mod user;

pub(crate) use deliver::{Delivered, Order, deliver};
pub(crate) use notes::{for_job, validate};
pub use outcome::{Delivery, Sent, Stage};
pub use pull::Pulled;
pub(crate) use pull::pull;
pub(crate) use receipt::Receipt;
pub(crate) use roll::Roll;
pub(crate) use slot::Slot;
pub(crate) use target::Target;

use crate::{
    error::{FlError, Result},
    link::Hello,
    remote::Remote,
};

/// Leaves FL on the roll that got the notes, for the user to see them.
pub(crate) fn send(fl: &mut Remote<'_>, delivery: &Delivery) -> Result<Sent> {
    let mut notes = for_job(&delivery.notes);
    for (note, &cents) in notes.iter_mut().zip(&delivery.cents) {
        note.fine_pitch = (f32::from(cents) / 10.0).round() as i8;
    }
    let order = Order {
        notes,
        bar: None,
        channel: delivery.channel.map(i64::from),
        pattern: delivery.pattern.map(i64::from),
        replace: delivery.replace,
    };
    fl.begin("send");
    fl.take_turn()?;
    let Delivered { sent, .. } = deliver(fl, &order)?;
    let checkpoint = fl.checkpoint().filter(|_| sent.confirmed && sent.added + sent.removed > 0);
    Ok(Sent { warnings: fl.take_warnings(), checkpoint, ..sent })
}

/// Undoes one send, and returns what the user should know. Notes that came later stay.
pub(crate) fn take_back(fl: &mut Remote<'_>, checkpoint: u64) -> Result<Vec<String>> {
    fl.begin("take back");
    fl.take_turn()?;
    match fl.restore_one(checkpoint)?.not_restored.pop() {
        Some(what) => {
            Err(FlError::new("not_applied", format!("Not taken back, so undo in FL Studio. {what}")))
        }
        None => Ok(fl.take_warnings()),
    }
}

/// Runs `work` on a roll, and brings the user back to where they were.
pub(crate) fn in_roll<T>(
    fl: &mut Remote<'_>,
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
    Err(FlError::unsupported(&reason, "Export a .mid file, and import it from the piano roll's File menu."))
}

/// Fails where the piano-roll script cannot say what a roll holds.
pub(crate) fn require_receipts(hello: &Hello) -> Result<()> {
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
    Err(FlError::unsupported(&reason, manual).with("cause", "files_refused"))
}
