//! How each pitched sound of the built-in synthesiser is made.

use humroll_dsp::Hertz;
use humroll_score::Sound;

/// An oscillator's wave. A laptop plays nothing below 200 Hz, so even the basses have harmonics far above that, and
/// the ear supplies the fundamental.
#[derive(Clone, Copy)]
pub(super) enum Wave {
    Sawtooth,
    /// A sine whose phase another of the same frequency modulates by `index` radians, as in an electric piano.
    Modulated {
        index: f32,
    },
    /// A sine, amplified by `drive` and then saturated.
    Saturated {
        drive: f32,
    },
}

/// An oscillator through a low-pass filter, and their envelopes.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub(super) wave: Wave,
    /// The filter's corner is this multiple of the pitch, and no lower than `least_corner`.
    pub(super) harmonics: f32,
    pub(super) least_corner: Hertz,
    pub(super) gain: f32,
    pub(super) attack_seconds: f32,
    /// The level sinks to this share of its start, in about `decay_seconds`.
    pub(super) sustain: f32,
    pub(super) decay_seconds: f32,
    pub(super) release_seconds: f32,
    /// A note starts this many semitones sharp, and with its corner this many octaves higher. Both settle in about
    /// `transient_seconds`.
    pub(super) transient_semitones: f32,
    pub(super) transient_octaves: f32,
    pub(super) transient_seconds: f32,
}

const LEAD: Patch = Patch {
    wave: Wave::Sawtooth,
    harmonics: 6.0,
    least_corner: Hertz(2200.0),
    gain: 0.26,
    attack_seconds: 0.003,
    sustain: 0.7,
    decay_seconds: 0.25,
    release_seconds: 0.012,
    transient_semitones: 0.0,
    transient_octaves: 0.0,
    transient_seconds: 0.01,
};

impl Patch {
    /// Drums have none, as the kit plays them.
    pub(super) fn of(sound: Sound) -> Option<Self> {
        Some(match sound {
            Sound::Drums => return None,
            Sound::Lead => LEAD,
            Sound::Bass => Self {
                harmonics: 5.0,
                least_corner: Hertz(1300.0),
                gain: 0.42,
                sustain: 0.55,
                decay_seconds: 0.18,
                ..LEAD
            },
            Sound::EightOhEight => Self {
                wave: Wave::Saturated { drive: 5.5 },
                harmonics: 5.0,
                least_corner: Hertz(700.0),
                gain: 0.46,
                attack_seconds: 0.001,
                sustain: 0.4,
                decay_seconds: 0.9,
                release_seconds: 0.018,
                transient_semitones: 19.0,
                transient_octaves: 1.5,
                transient_seconds: 0.007,
            },
            Sound::Chords => Self {
                harmonics: 3.0,
                least_corner: Hertz(1100.0),
                gain: 0.17,
                sustain: 0.35,
                decay_seconds: 0.7,
                ..LEAD
            },
            Sound::Keys => Self {
                wave: Wave::Modulated { index: 1.3 },
                harmonics: 2.0,
                least_corner: Hertz(600.0),
                gain: 0.22,
                sustain: 0.2,
                decay_seconds: 0.6,
                transient_octaves: 2.0,
                transient_seconds: 0.2,
                ..LEAD
            },
            Sound::Pluck => Self {
                harmonics: 1.5,
                least_corner: Hertz(500.0),
                gain: 0.4,
                attack_seconds: 0.001,
                sustain: 0.15,
                decay_seconds: 0.16,
                transient_octaves: 3.5,
                transient_seconds: 0.07,
                ..LEAD
            },
            Sound::Pad => Self {
                harmonics: 2.5,
                least_corner: Hertz(900.0),
                gain: 0.15,
                attack_seconds: 0.04,
                sustain: 1.0,
                release_seconds: 0.04,
                transient_octaves: -1.0,
                transient_seconds: 0.3,
                ..LEAD
            },
            Sound::Whistle => Self {
                harmonics: 1.1,
                least_corner: Hertz(450.0),
                gain: 0.36,
                sustain: 0.9,
                decay_seconds: 0.3,
                ..LEAD
            },
        })
    }
}
