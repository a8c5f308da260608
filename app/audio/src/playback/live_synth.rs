//! The built-in synthesiser, played live.

use std::thread;
use std::time::Duration;

use humroll_dsp::Seconds;
use humroll_score::Instrument;

use super::Speaker;
use super::live_keys::LiveKeys;
use super::mixer::Command;
use super::speaker::Callback;
use crate::AudioError;

/// A note waits for at most one block of 5 ms.
const BLOCKS_PER_SECOND: u32 = 200;
/// A stream that closed under a note would click, so the note is given this long to fade.
const FADE_OUT: Duration = Duration::from_millis(80);

/// An output for live notes. It has a stream of its own, since a [`Speaker`]'s blocks are too long to play along with.
///
/// Dropping it waits for the last note to fade and for the device to close, which a real-time thread should not do.
pub struct LiveSynth(Speaker);

impl LiveSynth {
    /// Opens an output as [`Speaker::open`] does.
    pub fn open(device: Option<&str>, instrument: Instrument) -> Result<(Self, LiveKeys), AudioError> {
        let (speaker, keys) = Speaker::open_with(device, BLOCKS_PER_SECOND, Callback::connect_keys)?;
        let mut synth = Self(speaker);
        synth.set_instrument(instrument);
        Ok((synth, keys))
    }

    /// Changes the volume at once, and the sound from the next note on.
    pub fn set_instrument(&mut self, instrument: Instrument) {
        self.0.send(Command::LiveInstrument(instrument));
    }

    /// Whether the device has gone. It does not come back: open another.
    pub fn is_lost(&self) -> bool {
        self.0.is_lost()
    }

    /// As [`Speaker::fallback`].
    pub fn fallback(&self) -> Option<&str> {
        self.0.fallback()
    }

    /// How long a note takes from [`LiveKeys::note_on`] to the speaker, on average and as far as the device says.
    pub fn delay(&self) -> Seconds {
        self.0.delay()
    }
}

impl Drop for LiveSynth {
    fn drop(&mut self) {
        self.0.send(Command::EndLiveNotes);
        if !self.is_lost() {
            thread::sleep(FADE_OUT);
        }
    }
}
