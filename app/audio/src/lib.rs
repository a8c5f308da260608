//! The microphone, playback and decoding.
//!
//! Files and recordings take the same path, a block at a time, so that neither is ever held in memory:
//! mix down to one channel, resample, track the pitch.

#[cfg(target_os = "linux")]
mod alsa_input;
mod batch;
mod calibration;
mod capture;
mod channels;
mod clock;
mod decode;
mod echo;
mod error;
mod file;
mod hits;
mod last_minute;
mod limits;
mod live;
mod live_player;
mod microphone;
mod mixdown;
mod playback;
mod recording;
mod slices;
mod stated;
mod stream;
mod tap;
mod threads;
mod tracker;
mod wav;

pub use batch::Downmix;
pub use calibration::measure_delay;
pub use capture::{Buffering, InputDevice};
pub use channels::decode_channel;
pub use clock::seconds_between;
pub use echo::cancel_echo;
pub use error::AudioError;
pub use file::{
    FileAnalysis, FileMusicAnalysis, MonoFile, Progress, analyse_file, analyse_music, decode_file,
    stream_file,
};
pub use hits::{FileHits, detect_hits};
pub use last_minute::{LastMinute, Remembered};
pub use live::LiveTake;
pub use live_player::{LiveEngine, LivePlayer, LiveReport, LiveSink, LiveVoice};
pub use microphone::{InputStatus, Microphone};
pub use playback::{
    LiveKeys, LiveSynth, Metronome, OutputDevice, OutputTap, PendingCommands, Sequence, Speaker,
    SplicedVoice, TakeAudio,
};
pub use recording::Recording;
pub use slices::{Slice, slice_file};
pub use stated::stated_by;
pub use wav::write_wav;
