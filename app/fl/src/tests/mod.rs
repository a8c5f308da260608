//! The real link and hand-off, driven against the simulated FL.
//!
//! They live inside the crate so that each can have an FL of its own without changing the environment.

mod change_detector;
mod drums;
mod fallbacks;
mod link;
mod live;
mod ownership;
mod sending;
mod setting_up;
mod simulation;
mod updating;
mod with_the_window;
