//! Agents' calls, and the switches that bind them. Every call is bound, for as long as it runs, by the switches
//! of any open window and by those that are saved in its caller's home.

mod client;
mod gate;
mod switches;

pub use client::{Caller, Client};
pub(crate) use gate::AgentGate;
pub use gate::{Admission, Agents, CallRecord, Endpoint};
pub(crate) use switches::Switches;
