//! The running app without a face. The window, the command line and every door call the same
//! [`operations`] on a [`Session`], under the same rules.

mod error;
mod home;
mod input;
mod job;
pub mod operations;
mod report;
mod session;
mod table;
mod view;

pub use error::Error;
pub use home::default_home;
pub use input::{Listening, MicrophoneState};
pub use job::{Job, JobProgress};
pub use report::{LaneReport, NoteReport};
pub use session::Session;
pub use table::{Definition, Effect, Operation, Pace};
pub use view::{View, Window};
