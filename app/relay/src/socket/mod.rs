//! A local socket that only the user can use. Its address is text, which is kept where only the user reads it.

#[cfg(any(windows, test))]
mod loopback;
#[cfg(unix)]
mod unix;

#[cfg(windows)]
pub(crate) use loopback::{Listener, Stream, connect, remove_abandoned};
#[cfg(unix)]
pub(crate) use unix::{Listener, Stream, connect, remove_abandoned};
