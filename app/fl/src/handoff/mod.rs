//! Handing notes to the piano roll, by the best way that this FL allows.

mod deliver;
mod notes;
mod outcome;
mod place;
mod pull;
mod read;
mod request;
mod roll;
mod sends;
mod standing;
mod target;
mod unread;
mod user;
mod write;

pub use deliver::deliver;
pub use notes::{for_job, validate};
pub use outcome::{Delivery, Replace, RollCount, Sent, TakenBack, counted_notes};
pub use pull::Pulled;
pub(crate) use pull::pull;
pub use read::Reading;
pub use request::{Delivered, Order};
pub use roll::{Roll, in_roll};
pub(crate) use sends::{count, send, take_back};
pub(crate) use standing::standing;
pub use standing::{Standing, SyncState};
pub use target::Target;
