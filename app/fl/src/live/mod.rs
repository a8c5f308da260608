//! Notes that are played as they happen: on channels of FL, whichever is selected there, or on a MIDI port.

mod outbox;
mod output;
mod routing;
mod sender;
mod status;
mod to_fl;
mod to_port;

pub use humroll_link::live::{Key, Purpose, enable_guards, serve_as_guard};
pub use output::LiveOutput;
pub use routing::Routing;
pub use status::LiveStatus;
pub(crate) use to_fl::{handle_requests, open as open_in_fl};
pub use to_port::{OWN_PORT, port_names};
