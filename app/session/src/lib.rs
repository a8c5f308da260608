//! The running app without a face. The window, the command line and every door call the same
//! [`operations`] on a [`Session`], under the same rules.

mod agents;
mod beat;
mod conversation;
mod fl_poll;
mod frames;
mod home;
mod input;
mod job;
pub mod operations;
mod output;
mod picture;
mod preferences;
mod replay;
mod report;
mod session;
mod table;
mod view;

pub use agents::{Agents, CallRecord, Client, Endpoint};
pub use beat::LiveBeat;
pub use conversation::{Conversation, LONGEST_REQUEST};
pub use frames::FrameWanted;
pub use home::default_home;
pub use humroll_audio::{InputStatus, LiveTake};
pub use humroll_fl::{Effect, Progress};
pub use input::{Listening, MicrophoneState};
pub use job::Job;
pub use preferences::Preferences;
pub use replay::Replay;
pub use report::{LaneReport, NoteReport};
pub use session::Session;
pub use table::{Definition, Operation, Pace};
pub use view::{Proposal, Verdict, View, Window};
