//! Only one process can hold the link to FL Studio. That owner is elected by a file lock, and serves the other
//! processes' requests over a local socket.
//!
//! This crate knows nothing of FL: a [`Service`] says what is owned, and each [`Request`] what can be asked.

mod client;
mod lease;
mod message;
mod relay;
mod server;
mod service;
mod socket;

pub use lease::Lease;
pub use relay::Relay;
pub use server::Requester;
pub use service::{Request, Role, Service};
