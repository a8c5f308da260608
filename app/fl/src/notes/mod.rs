//! FL's notes, whose they are, and the three-way merge by which humroll changes only its own.
//!
//! Nothing here talks to FL. `docs/fl-link.md` gives the rules.

mod edit;
mod ledger;
mod matching;
mod merge;
mod note;
mod record;

pub(crate) use edit::Edit;
pub(crate) use ledger::{Ledger, RecordKey, SendEntry};
pub use merge::Scope;
pub(crate) use merge::{Merged, count_changes, merge, one_to_a_place};
pub(crate) use note::{CENTRE, LOUDEST_STEP, Multiset, RollId};
pub use note::{FlNote, OwnedNote, Place, Source};
pub use record::Contents;
pub(crate) use record::{Entry, Record, State};
