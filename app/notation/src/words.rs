//! The words of the notation, one at a time.

use std::ops::RangeInclusive;

use humroll_score::{Beats, MAX_NOTES, Note, NoteNumber};

use crate::{
    note::{FILTER_STEPS, LEVEL_STEPS, RollNote},
    pitch,
};

const QUARTERS_PER_WHOLE_NOTE: f64 = 4.0;

/// These complete a sentence that starts with the word.
const NO_POSITION: &str =
    "is not a position. Write BAR|BEAT, both from 1, as in 3|1, 3|2.5, 3|1+1/3 or 1-4|1,3";
const NO_LENGTH: &str = "is not a length. Write a note value, such as 1/8, 3/16, 1/8T, 1/4. or 2/1, or step";
const NO_VELOCITY: &str = "is not a velocity. Write v0 to v128; FL Studio's usual one is v100";
const NO_PITCH: &str =
    "is not a note. Write a name with its octave, from C-1 to G9, such as C4 (MIDI 60), F#3 or Bb2";
const NO_COUNT: &str = "is not a number of times. Write x1 to x100000";
const NO_NUMBER: &str =
    "is a bare number. Write a position as 3|1, a note as C4, a length as 1/8 and a velocity as v100";
const NO_WORD: &str = "is no word of the notation. After a position such as 3|1 come note names such as C4, and \
    any of: a length such as 1/8, a velocity such as v100, x4, slide, porta, muted, color=, pan=, cents=, release=, \
    fcut=, fres=, group= and repeats=";

/// Where an entry's notes start: on each of these beats, in each of these bars. Both count from 1.
pub(crate) struct Position {
    pub(crate) bars: RangeInclusive<u32>,
    pub(crate) beats: Vec<f64>,
}

pub(crate) enum Word {
    Position(Position),
    Pitch(NoteNumber),
    Length(Beats),
    Velocity(f32),
    /// So many notes, each starting as the one before ends.
    Times(usize),
    Setting(&'static Setting, f64),
}

/// Something that an entry can say of its own notes, as `name=value`. A flag is its name alone.
pub(crate) struct Setting {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) get: fn(&RollNote) -> f64,
    pub(crate) set: fn(&mut RollNote, f64),
}

pub(crate) enum Kind {
    Flag,
    Whole(RangeInclusive<f64>),
    /// FL Studio stores it in so many steps to 1.
    Level(RangeInclusive<f64>, f64),
}

/// In the order in which they are written.
pub(crate) static SETTINGS: [Setting; 11] = [
    Setting {
        name: "slide",
        kind: Kind::Flag,
        get: |it| it.note.slide.into(),
        set: |it, _| it.note.slide = true,
    },
    Setting {
        name: "porta",
        kind: Kind::Flag,
        get: |it| it.note.porta.into(),
        set: |it, _| it.note.porta = true,
    },
    Setting {
        name: "muted",
        kind: Kind::Flag,
        get: |it| it.details.muted.into(),
        set: |it, _| it.details.muted = true,
    },
    Setting {
        name: "color",
        kind: Kind::Whole(0.0..=(Note::COLORS - 1) as f64),
        get: |it| it.note.color.into(),
        set: |it, value| it.note.color = value as u8,
    },
    Setting {
        name: "pan",
        kind: Kind::Level(-1.0..=1.0, LEVEL_STEPS / 2.0),
        get: |it| it.details.pan,
        set: |it, value| it.details.pan = value,
    },
    Setting {
        name: "cents",
        kind: Kind::Whole(-1200.0..=1200.0),
        get: |it| it.details.cents.into(),
        set: |it, value| it.details.cents = value as i16,
    },
    Setting {
        name: "release",
        kind: Kind::Level(0.0..=1.0, LEVEL_STEPS),
        get: |it| it.details.release,
        set: |it, value| it.details.release = value,
    },
    Setting {
        name: "fcut",
        kind: Kind::Level(0.0..=1.0, FILTER_STEPS),
        get: |it| it.details.cutoff,
        set: |it, value| it.details.cutoff = value,
    },
    Setting {
        name: "fres",
        kind: Kind::Level(0.0..=1.0, FILTER_STEPS),
        get: |it| it.details.resonance,
        set: |it, value| it.details.resonance = value,
    },
    Setting {
        name: "group",
        kind: Kind::Whole(0.0..=u16::MAX as f64),
        get: |it| it.details.group.into(),
        set: |it, value| it.details.group = value as u16,
    },
    Setting {
        name: "repeats",
        kind: Kind::Whole(0.0..=14.0),
        get: |it| it.details.repeats.into(),
        set: |it, value| it.details.repeats = value as u8,
    },
];

impl Word {
    /// The error completes a sentence that starts with the word.
    pub(crate) fn read(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        if let Some(setting) = SETTINGS.iter().find(|setting| setting.name == name) {
            return setting.read(value).map(|value| Self::Setting(setting, value));
        }
        let after =
            |letter: char| text.strip_prefix(letter).filter(|rest| rest.starts_with(char::is_numeric));
        let (word, wrong) = if text.contains('|') {
            (position(text).map(Self::Position), NO_POSITION)
        } else if text == "step" {
            return Ok(Self::Length(Beats(0.0)));
        } else if text.contains('/') {
            (length(text).map(Self::Length), NO_LENGTH)
        } else if let Some(digits) = after('v') {
            let velocity = whole(digits).map(|steps| f64::from(steps) / LEVEL_STEPS).filter(|&it| it <= 1.0);
            (velocity.map(|it| Self::Velocity(it as f32)), NO_VELOCITY)
        } else if let Some(digits) = after('x') {
            let times = whole(digits).map(|times| times as usize).filter(|it| (1..=MAX_NOTES).contains(it));
            (times.map(Self::Times), NO_COUNT)
        } else if decimal(text).is_some() {
            (None, NO_NUMBER)
        } else {
            let is_like_a_note = text.starts_with(|first: char| matches!(first, 'A'..='H'));
            (pitch::named(text).map(Self::Pitch), if is_like_a_note { NO_PITCH } else { NO_WORD })
        };
        word.ok_or_else(|| wrong.to_owned())
    }

    /// What an entry may have only one of.
    pub(crate) fn kind(&self) -> Option<&'static str> {
        match self {
            Self::Position(_) | Self::Pitch(_) => None,
            Self::Length(_) => Some("length"),
            Self::Velocity(_) => Some("velocity"),
            Self::Times(_) => Some("number of times"),
            Self::Setting(setting, _) => Some(setting.name),
        }
    }
}

impl Setting {
    fn read(&self, value: Option<&str>) -> Result<f64, String> {
        let name = self.name;
        let (range, what) = match &self.kind {
            Kind::Flag if value.is_none() => return Ok(1.0),
            Kind::Flag => return Err(format!("takes no value. Write {name} alone, or leave it out")),
            Kind::Whole(range) => (range, "a whole number"),
            Kind::Level(range, _) => (range, "a number"),
        };
        let signed = |text: &str| match text.strip_prefix('-') {
            Some(digits) => decimal(digits).map(|number| -number),
            None => decimal(text.strip_prefix('+').unwrap_or(text)),
        };
        let fits = |number: &f64| {
            range.contains(number) && (number.fract() == 0.0 || matches!(self.kind, Kind::Level(..)))
        };
        value
            .and_then(signed)
            .filter(fits)
            .ok_or_else(|| format!("needs {what} from {} to {} after {name}=", range.start(), range.end()))
    }
}

/// Digits alone, where Rust would also read a sign.
pub(crate) fn whole(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Digits and a point, where Rust would also read `inf` and `1e9`.
fn decimal(text: &str) -> Option<f64> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    text.parse().ok().filter(|number: &f64| is_plain && number.is_finite())
}

fn fraction(text: &str) -> Option<f64> {
    let (above, below) = text.split_once('/')?;
    Some(f64::from(whole(above)?) / f64::from(whole(below).filter(|&below| below > 0)?))
}

fn position(text: &str) -> Option<Position> {
    let (bars, beats) = text.split_once('|')?;
    let (first, last) = bars.split_once('-').unwrap_or((bars, bars));
    let bars = whole(first).filter(|&bar| bar > 0)?..=whole(last)?;
    let beat = |text: &str| match text.split_once('+') {
        Some((beat, part)) => Some(decimal(beat)? + fraction(part)?),
        None => decimal(text),
    };
    let beats = beats.split(',').map(|text| beat(text).filter(|&beat| beat >= 1.0));
    Some(Position { beats: beats.collect::<Option<_>>()?, bars }).filter(|it| !it.bars.is_empty())
}

fn length(text: &str) -> Option<Beats> {
    const TRIPLET: f64 = 2.0 / 3.0;
    const DOTTED: f64 = 1.5;
    let marked = |marks: &[char], factor| Some((text.strip_suffix(marks)?, factor));
    let (plain, factor) =
        marked(&['T', 't'], TRIPLET).or_else(|| marked(&['.'], DOTTED)).unwrap_or((text, 1.0));
    let whole_notes = fraction(plain).filter(|&whole_notes| whole_notes > 0.0)?;
    Some(Beats(QUARTERS_PER_WHOLE_NOTE * whole_notes * factor))
}
