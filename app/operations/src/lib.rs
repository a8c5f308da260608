//! The one table of operations. The window, the command line and every transport call these, and `humroll help`,
//! the MCP schemas and the reference pages are generated from them.
//!
//! An operation is a function with typed arguments and a typed result, and a row in the `operations` list of the
//! same file. An argument called `lane` is a lane's id or name; without one, the newest lane is meant.

mod all;
mod audio;
mod creation;
mod declare;
mod directory;
mod dispatch;
mod excerpt;
mod fl;
mod fl_call;
mod handler;
mod models;
mod operation;
mod pages;
mod report;
mod search;
mod setup;
mod sketch;
mod table;
mod toolsets;
mod topic;
mod voice;

pub use all::table;
pub use creation::{Changed, HearAgain, HeardAgain, Pause, QUIT, Unpin};
pub use directory::AgentsSwitch;
pub use dispatch::Operations;
pub use handler::Call;
pub use models::{Fetched, ModelsFetch};
pub use operation::Operation;
pub use pages::first_page;
pub use report::{LaneNotes, LaneReport, NoteReport, TakeReport};
pub use setup::{Checks, FlDoctor, FlInstall, FlKey, FlProject, FlUninstall, SnapKey};
pub use sketch::*;
pub use table::Table;
pub use toolsets::LIST_TOOLSETS;
pub use topic::Topic;
