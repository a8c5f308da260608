//! End-to-end tests of the built program, with a real X server, a virtual microphone and the simulated FL.

#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a failed step should fail its test")]

#[cfg(target_os = "linux")]
mod agents_and_window;
mod chords;
#[cfg(target_os = "linux")]
mod guide;
mod ideas;
#[cfg(target_os = "linux")]
mod in_time;
mod live_file;
mod midi_files;
#[cfg(target_os = "linux")]
mod models;
#[cfg(target_os = "linux")]
mod playing_live;
#[cfg(target_os = "linux")]
mod programs_and_window;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod release;
mod send;
mod send_drums;
mod set_up;
mod slides;
mod song;
mod support;
#[cfg(target_os = "linux")]
mod teaching;
mod tempo_and_key;
mod timing;
mod transcribe;
mod transcribe_drums;
#[cfg(target_os = "linux")]
mod window;
