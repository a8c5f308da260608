//! The running app's state: the sketch, the audio devices, the link to FL Studio, the switches for agents, and
//! the jobs that run on them. `humroll-operations` defines what can be asked of it.

mod agents;
mod beat;
mod effect;
mod frames;
mod hear_in_fl;
mod held_pages;
pub mod home;
pub mod ideas;
mod input;
mod job;
mod live;
mod output;
mod preferences;
mod protocol_state;
mod scheduler;
mod session;
mod view;

pub use agents::{Admission, Agents, CallRecord, Caller, Client, Endpoint};
pub use beat::LiveBeat;
pub use effect::Effect;
pub use frames::{FrameWanted, Screenshot};
pub use held_pages::HeldPages;
pub use home::default_home;
pub use humroll_audio::{InputStatus, LiveTake};
pub use humroll_fl::Progress;
pub use humroll_fl::live::{enable_guards, serve_as_guard};
pub use input::{AudioInput, Listening, MicrophoneState, TakePlan};
pub use job::Job;
pub use live::{LiveDestination, LiveListener, LivePlan, LivePreferences, LiveView};
pub use output::{AudioOutput, PlaybackRange};
pub use preferences::Preferences;
pub use protocol_state::{ProtocolState, Refusal, SyncAttempt, Syncing};
pub use scheduler::Scheduling;
pub use session::{FinishedRecording, Session};
pub use view::{Proposal, Verdict, View, Window, channel_in};
