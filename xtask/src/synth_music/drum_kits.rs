//! The sounds of a soundfont's drum kits.

use humroll_dsp::Drum;

use super::{DRUM_CHANNEL, Instrument, MidiNote, SoundFontPlayer};
use crate::rng::SeededRng;

/// Standard, room, power, electronic, TR-808 and jazz.
const PROGRAMS: [i32; 6] = [0, 8, 16, 24, 25, 32];
const SECONDS: f32 = 0.8;

/// One stroke of each drum of a random kit.
pub(crate) fn strokes(player: &SoundFontPlayer, rng: &mut SeededRng) -> [Vec<f32>; Drum::ALL.len()] {
    let program = *rng.pick(&PROGRAMS);
    let reverb = rng.up_to(0.5);
    let instruments = [(); DRUM_CHANNEL + 1].map(|()| Instrument { program, semitones_sharp: 0.0, reverb });
    Drum::ALL.map(|drum| {
        let keys: &[i32] = match drum {
            Drum::Kick => &[35, 36],
            // The clap, 39, plays the snare's part.
            Drum::Snare => &[38, 38, 39, 40],
            Drum::ClosedHat => &[42, 42, 44],
            Drum::OpenHat => &[46],
        };
        let key = *rng.pick(keys);
        let note = MidiNote { channel: DRUM_CHANNEL, key, start: 0.0, end: SECONDS, velocity: 0.8 };
        player.play(&instruments, &[note], SECONDS)
    })
}
