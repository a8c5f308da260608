//! Handing notes to the piano roll, by the best way that this FL allows.

mod add_only;
mod deliver;
mod notes;
mod outcome;
mod pull;
mod read;
mod request;
mod roll;
mod sends;
mod sync_status;
mod target;
mod user;
mod user_view;
mod write;

pub use deliver::deliver;
pub use notes::{for_job, validate};
pub use outcome::{Delivery, Replace, RollCount, Sent, TakenBack, counted_notes};
pub use pull::Pulled;
pub(crate) use pull::pull;
pub use read::RollSnapshot;
pub use request::{Delivered, WriteRequest};
pub use roll::{Roll, in_roll};
pub(crate) use sends::{count, send, take_back};
pub(crate) use sync_status::sync_status;
pub use sync_status::{SyncState, SyncStatus};
pub use target::Target;
