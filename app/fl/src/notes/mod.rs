//! FL's notes, whose they are, and the three-way merge by which humroll changes only its own.
//!
//! Nothing here talks to FL. `docs/contributing/fl-link.md` gives the rules.

mod edit;
mod ledger;
mod matching;
mod merge;
mod merge_base;
mod note;

pub(crate) use edit::Edit;
pub(crate) use ledger::{Ledger, MergeBaseKey, SendEntry};
pub use merge::ReplacePolicy;
pub(crate) use merge::{Merged, count_changes, merge, one_to_a_place};
pub use merge_base::Contents;
pub(crate) use merge_base::{Entry, MergeBase, State};
pub use note::{AttributedNote, CENTS_PER_FINE_STEP, FlNote, PitchAndStart, Place, Source, USUAL_VELOCITY};
pub(crate) use note::{CENTRE, LOUDEST_STEP_VELOCITY, Multiset, RollId, STEP_PITCH};
