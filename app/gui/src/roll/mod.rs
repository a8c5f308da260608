//! The piano roll: a lane's notes over its take, and the curve of a take being recorded.

mod backdrop;
mod drag;
mod editor;
mod ghosts;
mod live;
mod paint;
mod surface;

pub(crate) use editor::Editor;
pub(crate) use live::LiveCurve;
