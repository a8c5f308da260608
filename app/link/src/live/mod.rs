//! Notes that are played as they happen: on a channel of FL, or on a MIDI port.

mod guard;
mod guarded_port;
mod message;
mod midi_output;
mod script_port;

pub use guard::{enable_guards, serve_as_guard};
pub use message::{CHANNELS, Key, LiveMessage, Purpose, REPEAT_INTERVAL};
pub use midi_output::MidiOutput;
pub(crate) use script_port::{ScriptPort, SharedPort};
