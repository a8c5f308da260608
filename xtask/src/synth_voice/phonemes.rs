//! Syllables, and the sounds that they are made of.

use super::controls::OFF;
use super::melody::WrittenNote;
use crate::rng::SeededRng;

/// The first three formants of a man's i, e, ɛ, a (twice, as it is the commonest), ɔ, o, u, ə and y.
pub(super) const VOWELS: [[f32; 3]; 10] = [
    [290.0, 2250.0, 2950.0],
    [420.0, 2050.0, 2650.0],
    [580.0, 1800.0, 2500.0],
    [750.0, 1250.0, 2550.0],
    [700.0, 1400.0, 2550.0],
    [570.0, 900.0, 2500.0],
    [440.0, 820.0, 2550.0],
    [320.0, 800.0, 2350.0],
    [500.0, 1400.0, 2500.0],
    [300.0, 1750.0, 2250.0],
];

/// The vowels that others glide from and to: i, u and y.
pub(super) const CLOSE_VOWELS: [[f32; 3]; 3] = [VOWELS[0], VOWELS[7], VOWELS[9]];

/// A note with its sounds. As in the labelled recordings, it starts where its vowel does.
#[derive(Clone, Copy)]
pub(super) struct Syllable {
    pub(super) note: WrittenNote,
    /// Where the next consonant, or the silence, starts.
    pub(super) offset: f32,
    pub(super) consonant: Consonant,
    pub(super) vowel: [f32; 3],
    /// The "m" of "dum".
    pub(super) closing: Option<Consonant>,
}

impl Syllable {
    /// The same, with nothing left of the consonants that a talker says but their times.
    pub(super) fn timing_alone(&self) -> Self {
        let unheard = |it: Consonant| match it.manner.is_spoken() {
            true => Consonant { voicing_level: 0.0, breath: OFF, hiss: OFF, ..it },
            false => it,
        };
        Self { consonant: unheard(self.consonant), closing: self.closing.map(unheard), ..*self }
    }

    /// Where its consonant starts.
    pub(super) fn start(&self) -> f32 {
        self.note.onset - self.consonant.length
    }
}

/// How a note is set off from the one before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Manner {
    /// By its pitch alone.
    Slur,
    /// By a brief loss of level.
    Pulse,
    /// By a silence, or nearly.
    Gap,
    /// h
    Aspirate,
    /// p, t, k
    Stop,
    /// b, d, g
    VoicedStop,
    /// f, s, ch
    Fricative,
    /// v, z
    VoicedFricative,
    /// m, n
    Nasal,
    /// l
    Lateral,
    /// r, w, y
    Glide,
}

impl Manner {
    /// Whether it is a consonant of speech.
    pub(super) fn is_spoken(self) -> bool {
        !matches!(self, Self::Slur | Self::Pulse | Self::Gap)
    }
}

/// One saying of a consonant.
#[derive(Clone, Copy, Debug)]
pub(super) struct Consonant {
    pub(super) manner: Manner,
    pub(super) length: f32,
    /// The time that the vowel takes to open after it.
    pub(super) release: f32,
    pub(super) voicing_level: f32,
    pub(super) muffle: f32,
    /// Where the formants go, unless they stay.
    pub(super) formants: Option<[f32; 3]>,
    pub(super) notch_depth: f32,
    pub(super) notch_hertz: f32,
    pub(super) breath: f32,
    pub(super) hiss: f32,
    pub(super) hiss_hertz: f32,
    /// The share at its end in which the breath and the hiss are heard.
    pub(super) noisy_share: f32,
    /// Semitones by which the pitch sags in it.
    pub(super) sag: f32,
}

impl Consonant {
    pub(super) fn random(manner: Manner, rng: &mut SeededRng) -> Self {
        let plain = Self {
            manner,
            length: rng.uniform(0.04, 0.11),
            release: rng.log_uniform(0.008, 0.04),
            voicing_level: OFF,
            muffle: 0.0,
            formants: None,
            notch_depth: 0.0,
            notch_hertz: 1000.0,
            breath: OFF,
            hiss: OFF,
            hiss_hertz: rng.log_uniform(1800.0, 7000.0),
            noisy_share: 1.0,
            sag: rng.up_to(1.0),
        };
        let closed =
            Some([rng.uniform(220.0, 330.0), rng.uniform(900.0, 2000.0), rng.uniform(2200.0, 2800.0)]);
        match manner {
            Manner::Slur => Self { length: 0.0, voicing_level: 0.0, sag: 0.0, ..plain },
            Manner::Pulse => Self {
                length: rng.log_uniform(0.015, 0.07),
                release: rng.log_uniform(0.015, 0.06),
                voicing_level: rng.uniform(-22.0, -6.0),
                sag: rng.up_to(3.0),
                ..plain
            },
            Manner::Gap => Self {
                length: rng.log_uniform(0.012, 0.2),
                release: rng.log_uniform(0.01, 0.06),
                voicing_level: rng.uniform(-60.0, -25.0),
                sag: rng.up_to(2.5),
                ..plain
            },
            Manner::Aspirate => Self {
                release: rng.uniform(0.02, 0.06),
                voicing_level: rng.uniform(-40.0, -8.0),
                breath: rng.uniform(-32.0, -10.0),
                sag: rng.up_to(2.0),
                ..plain
            },
            Manner::Stop => Self {
                length: rng.uniform(0.05, 0.15),
                muffle: 0.6,
                formants: closed,
                breath: rng.uniform(-35.0, -10.0),
                hiss: rng.uniform(-30.0, -6.0),
                noisy_share: rng.log_uniform(0.1, 0.65),
                ..plain
            },
            Manner::VoicedStop => Self {
                length: rng.uniform(0.03, 0.1),
                release: rng.log_uniform(0.006, 0.025),
                voicing_level: rng.uniform(-28.0, -5.0),
                muffle: 1.0,
                formants: closed,
                hiss: rng.uniform(-45.0, -12.0),
                noisy_share: 0.15,
                sag: rng.up_to(3.0),
                ..plain
            },
            Manner::Fricative => Self {
                length: rng.uniform(0.06, 0.18),
                muffle: 0.5,
                formants: closed,
                hiss: rng.uniform(-35.0, -4.0),
                noisy_share: rng.uniform(0.6, 1.4).min(1.0),
                ..plain
            },
            Manner::VoicedFricative => Self {
                voicing_level: rng.uniform(-20.0, -5.0),
                muffle: 0.8,
                formants: closed,
                hiss: rng.uniform(-35.0, -12.0),
                sag: rng.up_to(3.0),
                ..plain
            },
            Manner::Nasal => Self {
                length: rng.log_uniform(0.055, 0.18),
                release: rng.log_uniform(0.006, 0.04),
                voicing_level: rng.uniform(-8.0, 3.0),
                muffle: rng.uniform(0.1, 1.0),
                notch_depth: rng.uniform(0.3, 1.0),
                notch_hertz: rng.log_uniform(700.0, 3500.0),
                formants: closed,
                sag: rng.up_to(0.7),
                ..plain
            },
            Manner::Lateral => Self {
                length: rng.log_uniform(0.04, 0.15),
                release: rng.log_uniform(0.008, 0.05),
                voicing_level: rng.uniform(-9.0, 1.0),
                muffle: rng.uniform(0.05, 0.6),
                formants: Some([rng.uniform(280.0, 520.0), rng.uniform(1000.0, 1800.0), 2750.0]),
                notch_depth: rng.uniform(0.0, 1.0),
                notch_hertz: rng.log_uniform(1500.0, 4000.0),
                ..plain
            },
            Manner::Glide => Self {
                release: rng.uniform(0.04, 0.1),
                voicing_level: rng.uniform(-12.0, -2.0),
                muffle: rng.uniform(0.1, 0.6),
                formants: Some(*rng.pick(&[VOWELS[0], [300.0, 650.0, 2300.0], [340.0, 1100.0, 1600.0]])),
                sag: rng.up_to(2.0),
                ..plain
            },
        }
    }

    /// The same consonant, said a little differently and in at most `longest`.
    pub(super) fn again(self, longest: f32, rng: &mut SeededRng) -> Self {
        Self {
            length: (self.length * rng.log_uniform(0.75, 1.35)).min(longest),
            release: (self.release * rng.log_uniform(0.75, 1.35)).min(longest),
            voicing_level: self.voicing_level * rng.log_uniform(0.75, 1.35),
            sag: self.sag * rng.uniform(0.3, 1.5),
            ..self
        }
    }

    pub(super) fn is_slur(&self) -> bool {
        self.length == 0.0
    }

    pub(super) fn is_voiced(&self) -> bool {
        self.voicing_level > -30.0
    }
}
