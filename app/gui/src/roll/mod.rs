//! The piano roll: a lane's notes over its take, and a take while it is being recorded.

mod backdrop;
mod drag;
mod editor;
mod framing;
mod held;
mod keys;
mod live;
mod mouse;
mod paint;
mod properties;
mod reshape;
mod ruler;
mod shown;
mod snap;
mod surface;
mod velocities;

pub(crate) use editor::{Editor, Request, Scene};
pub(crate) use keys::NoteCommand;
pub(crate) use live::live;
pub(crate) use mouse::{GESTURES, Tool};
pub(crate) use snap::Snap;
