//! The numbers by which FL's API knows its windows.

/// The mixer.
pub const MIXER: u8 = 0;
/// The channel rack.
pub const CHANNEL_RACK: u8 = 1;
/// The Playlist.
pub const PLAYLIST: u8 = 2;
/// The piano roll.
pub const PIANO_ROLL: u8 = 3;
/// The browser, which is the last that a script can show by its number.
pub const BROWSER: u8 = 4;
pub(crate) const ANY_PLUGIN: u8 = 5;
/// Any effect's window.
pub const EFFECT: u8 = 6;
/// Any instrument's window.
pub const GENERATOR: u8 = 7;
