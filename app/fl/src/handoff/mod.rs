//! Handing notes to the piano roll or the step sequencer, by the best way that this FL allows.

mod add_only;
mod deliver;
mod drums;
mod editor;
mod notes;
mod outcome;
mod part;
mod parts;
mod pull;
mod read;
mod request;
mod roll;
mod sends;
mod steps;
mod sync_status;
mod take_back;
mod target;
mod user;
mod user_view;
mod write;

pub use deliver::deliver;
pub use drums::channel_of_row;
pub use notes::{for_job, validate};
pub use outcome::{Delivery, DrumMap, Replace, RollCount, Sent, TakenBack, counted_notes};
pub use pull::Pulled;
pub(crate) use pull::pull;
pub use read::RollSnapshot;
pub use request::{Delivered, WriteRequest};
pub use roll::{Roll, in_roll};
pub(crate) use sends::{count, send};
pub(crate) use steps::StepSequencer;
pub(crate) use sync_status::sync_status;
pub use sync_status::{SyncState, SyncStatus};
pub(crate) use take_back::{steps_in_doubt, take_back};
pub use target::Target;
