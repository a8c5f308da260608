//! Real people's consonants and vowels, as the Festival speech synthesiser's diphone voices say them.
//!
//! Each voice says words of one form, such as "ala" and "imi", on one pitch.

use std::fmt::Write;
use std::fs;
use std::ops::Range;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use humroll_dsp::SampleRate;
use rayon::prelude::*;

use super::lpc::{self, Frame};
use super::phonemes::Manner::{
    self, Aspirate, Fricative, Glide, Lateral, Nasal, Stop, VoicedFricative, VoicedStop,
};
use super::recording::RATE;

/// The pitch of every word. It is low, so that the harmonics sample the formants closely.
const SPOKEN_HERTZ: f32 = 100.0;

/// The lengths of a word's parts: a pause, the vowel, the consonant, the vowel again, and a pause.
const PAUSE: f32 = 0.1;
const VOWEL: f32 = 0.16;
const CONSONANT: f32 = 0.1;

/// Times in a word. Further than a third of its length from the consonant, a vowel is steady.
pub(super) const CONSONANT_START: f32 = PAUSE + VOWEL;
pub(super) const CONSONANT_END: f32 = CONSONANT_START + CONSONANT;
pub(super) const TRANSITION: f32 = VOWEL / 3.0;
pub(super) const FIRST_VOWEL: f32 = CONSONANT_START - TRANSITION;
pub(super) const SECOND_VOWEL: f32 = CONSONANT_END + TRANSITION;

/// The time from one of a word's frames to the next.
const FRAME_PERIOD: f32 = 0.005;

/// Each voice is also heard with its formants at these multiples, as if from a longer or a shorter throat.
const FORMANT_SCALES: [f32; 3] = [0.925, 1.0, 1.125];

/// Festival puts silence for a diphone that a voice lacks. It shows as a vowel that falls by this many decibels.
const MISSING_DIPHONE_DB: f32 = 25.0;

/// The part of the way from one steady vowel to the next in which a consonant may stop the voice.
const MAY_BE_VOICELESS: Range<f32> = 0.15..0.9;

/// The names of a language's phones.
struct Language {
    pause: &'static str,
    vowels: &'static str,
    consonants: [(Manner, &'static str); 8],
}

const ENGLISH: Language = Language {
    pause: "pau",
    vowels: "aa ae ah ao ay ey iy ih eh ow uw aw er",
    consonants: [
        (Stop, "p t k ch"),
        (VoicedStop, "b d g jh"),
        (Fricative, "f s sh th"),
        (VoicedFricative, "v z dh"),
        (Nasal, "m n"),
        (Lateral, "l"),
        (Glide, "r w y"),
        (Aspirate, "hh"),
    ],
};

const CZECH: Language = Language {
    pause: "#",
    vowels: "a e i o u a: e: i: o: u:",
    consonants: [
        (Stop, "p t k c c~"),
        (VoicedStop, "b d g"),
        (Fricative, "f s s~ ch"),
        (VoicedFricative, "v z z~"),
        (Nasal, "m n n~"),
        (Lateral, "l"),
        (Glide, "j r v"),
        (Aspirate, "h ch"),
    ],
};

const FINNISH: Language = Language {
    pause: "#",
    vowels: "a e i o u y a: i: o:",
    consonants: [
        (Stop, "p t k"),
        (VoicedStop, "b d g"),
        (Fricative, "f s"),
        (VoicedFricative, "v"),
        (Nasal, "m n"),
        (Lateral, "l"),
        (Glide, "j r v"),
        (Aspirate, "h"),
    ],
};

const ITALIAN: Language = Language {
    pause: "#",
    vowels: "a1 e1 E1 i1 o1 O1 u1",
    consonants: [
        (Stop, "p t k tS"),
        (VoicedStop, "b d g"),
        (Fricative, "f s S"),
        (VoicedFricative, "v z"),
        (Nasal, "m n J"),
        (Lateral, "l"),
        (Glide, "j w r"),
        (Aspirate, "f"),
    ],
};

pub(super) struct Voice {
    /// In Festival.
    name: &'static str,
    /// In Debian.
    package: &'static str,
    language: &'static Language,
}

pub(super) const VOICES: [Voice; 10] = [
    Voice { name: "kal_diphone", package: "festvox-kallpc16k", language: &ENGLISH },
    Voice { name: "ked_diphone", package: "festvox-kdlpc16k", language: &ENGLISH },
    Voice { name: "czech_dita", package: "festvox-czech-dita", language: &CZECH },
    Voice { name: "czech_krb", package: "festvox-czech-krb", language: &CZECH },
    Voice { name: "czech_machac", package: "festvox-czech-machac", language: &CZECH },
    Voice { name: "czech_ph", package: "festvox-czech-ph", language: &CZECH },
    Voice { name: "suo_fi_lj_diphone", package: "festvox-suopuhe-lj", language: &FINNISH },
    Voice { name: "hy_fi_mv_diphone", package: "festvox-suopuhe-mv", language: &FINNISH },
    Voice { name: "lp_diphone", package: "festvox-italp16k", language: &ITALIAN },
    Voice { name: "pc_diphone", package: "festvox-itapc16k", language: &ITALIAN },
];

/// One person's words.
pub(crate) struct Talker(pub(super) Vec<Word>);

/// A consonant between two of the same vowel, which are equally loud.
pub(super) struct Word {
    pub(super) manner: Manner,
    pub(super) consonant: &'static str,
    pub(super) vowel: &'static str,
    frames: Vec<Frame>,
}

/// Every voice, at every scale of its formants.
pub(crate) fn talkers() -> Result<Vec<Talker>> {
    Ok(VOICES.par_iter().map(speak).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

pub(super) fn speak(Voice { name, package, language }: &Voice) -> Result<[Talker; FORMANT_SCALES.len()]> {
    let consonants =
        language.consonants.iter().flat_map(|&(manner, names)| names.split(' ').map(move |it| (manner, it)));
    let words = consonants.flat_map(|(manner, consonant)| {
        language.vowels.split(' ').map(move |vowel| (manner, consonant, vowel))
    });

    let mut script = format!("(voice_{name})\n");
    for (index, (_, consonant, vowel)) in words.clone().enumerate() {
        let pause = (language.pause, PAUSE);
        let phones = [pause, (vowel, VOWEL), (consonant, CONSONANT), (vowel, VOWEL), pause];
        let segments =
            phones.map(|(phone, length)| format!("({phone} {length} (0 {SPOKEN_HERTZ}))")).concat();
        writeln!(
            script,
            "(utt.save.wave (utt.synth (Utterance Segments ({segments}))) \"{index}.wav\" 'riff)"
        )?;
    }
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("words.scm"), script)?;
    let remedy = || format!("Festival cannot speak as {name}; install the packages festival and {package}");
    let mut festival = Command::new("festival");
    let output =
        festival.args(["--batch", "words.scm"]).current_dir(&folder).output().with_context(remedy)?;
    ensure!(output.status.success(), "{}\n{}", remedy(), String::from_utf8_lossy(&output.stderr));

    let mut talkers = FORMANT_SCALES.map(|_| Talker(Vec::new()));
    for (index, (manner, consonant, vowel)) in words.enumerate() {
        for (talker, scale) in talkers.iter_mut().zip(FORMANT_SCALES) {
            // Read at a lower rate and played at the usual one, its formants are higher.
            let rate = SampleRate(100 * (RATE / scale / 100.0).round() as u32);
            let samples =
                humroll_audio::decode_channel(&folder.path().join(format!("{index}.wav")), 0, rate)?;
            let frames = lpc::analyse(&samples, rate.0 as f32 * FRAME_PERIOD, rate.0 as f32 / SPOKEN_HERTZ);
            talker.0.extend(Word { manner, consonant, vowel, frames }.evened());
        }
    }
    Ok(talkers)
}

impl Word {
    /// The sound at `time`.
    pub(super) fn at(&self, time: f32) -> Frame {
        let place = time / FRAME_PERIOD;
        self.frames[place as usize].towards(&self.frames[place as usize + 1], place.fract())
    }

    /// With both vowels at 0 dB and fully voiced, or `None` if a diphone is missing.
    fn evened(mut self) -> Option<Self> {
        let [from, to] = [FIRST_VOWEL, SECOND_VOWEL];
        let [first, second] = [from, to].map(|time| self.at(time).level_db);
        let further_out = [from - TRANSITION, to + TRANSITION].map(|time| self.at(time).level_db);
        if first.min(second) < further_out[0].max(further_out[1]) - MISSING_DIPHONE_DB {
            return None;
        }
        for (index, frame) in self.frames.iter_mut().enumerate() {
            let share = ((index as f32 * FRAME_PERIOD - from) / (to - from)).clamp(0.0, 1.0);
            frame.level_db -= first + share * (second - first);
            // Speech is often creaky or breathy where singing is not.
            if matches!(self.manner, Nasal | Lateral | Glide) || !MAY_BE_VOICELESS.contains(&share) {
                frame.voicing = 1.0;
            }
        }
        Some(self)
    }
}
