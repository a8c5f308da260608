//! Chords, a bassline and a melody, each over the chords that are given or found.

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{handoff::Target, project::STEPS_PER_BEAT, require_receipts, transaction::Transaction};
use humroll_score::{
    Beats, ChannelIndex, Grid, Key, Note, PatternNumber,
    arrange::{BassStyle, Bassline, ChordChart, ChordPart, ChordRhythm, Melody, Register, Role, Voicing},
    generate::{DrumVoice, note_named},
    slides,
};

use super::harmony::{Harmony, Wanted, audible_notes};
use crate::{
    declare::{arguments, results},
    fl::{
        piano_roll::{Added, Destination, add_in_beats, given_or_new, policy_of},
        values::Written,
    },
    fl_call::Needs,
    operation::{Operation, destroys},
    topic::Topic,
};

/// In semitones: an octave and a fifth, as a voice has.
const MELODY_SPAN: i64 = 19;

pub(super) fn operations() -> Vec<Operation> {
    let tools = [
        destroys(
            "gen_chords",
            chords,
            "Writes smoothly voiced chords: those given, or ones that fit the pattern's melody and bass.",
        ),
        destroys(
            "gen_bass",
            bass,
            "Writes a bassline under the pattern's chords. It can lock to the kick, and slide like an 808.",
        ),
        destroys(
            "gen_melody",
            melody,
            "Writes a melody over the pattern's chords: a motif that repeats and varies, with rests.",
        ),
    ];
    Topic::Gen.with(tools.map(|tool| tool.needs(Needs::RollScript)))
}

/// What all three tools are told.
struct Order {
    to: Destination,
    chords: Option<String>,
    key: Option<Key>,
    follow: Option<ChannelIndex>,
    length_bars: Option<u32>,
    seed: i64,
}

/// Declares the arguments of a part that follows chords.
macro_rules! following_arguments {
    ($(struct $name:ident { $($fields:tt)* })+) => {$(
        arguments! {
            struct $name {
                /// From 0.
                channel: ChannelIndex,
                /// From 1.
                pattern: Option<PatternNumber>,
                /// A bar each: "Am F C G7/B" or "i VI III VII". With bar lines: "Am | F G". Left out, found in the
                /// pattern.
                chords: Option<String>,
                /// The channel to take the chords from.
                follow: Option<ChannelIndex>,
                key: Option<Key>,
                /// Left out, as long as the chords.
                #[schemars(range(min = 1, max = 256))]
                length_bars: Option<u32>,
                $($fields)*
                seed: Option<i64>,
                /// Left out, replaces only humroll's notes.
                clear_first: Option<bool>,
            }
        }

        impl $name {
            fn order(&self) -> Order {
                let policy = policy_of(self.clear_first);
                Order {
                    to: Destination { channel: Some(self.channel), pattern: self.pattern, policy },
                    chords: self.chords.clone(),
                    key: self.key,
                    follow: self.follow,
                    length_bars: self.length_bars,
                    seed: given_or_new(self.seed),
                }
            }
        }
    )+};
}

// Choices are listed by their names alone, which keeps the default list short.
following_arguments! {
    struct Chords {
        #[serde(default)]
        sevenths: bool,
        #[serde_inline_default(Voicing::Smooth)]
        #[schemars(with = "String", extend("enum" = Voicing::ALL))]
        voicing: Voicing,
        #[serde_inline_default(ChordRhythm::Held)]
        #[schemars(with = "String", extend("enum" = ChordRhythm::ALL))]
        rhythm: ChordRhythm,
        /// A note such as D3.
        lowest: Option<String>,
    }

    struct Bass {
        #[serde_inline_default(BassStyle::Groove)]
        #[schemars(with = "String", extend("enum" = BassStyle::ALL))]
        style: BassStyle,
        /// It keeps to two octaves from this note.
        #[serde_inline_default("E1".to_owned())]
        lowest: String,
        /// It plays on this channel's kicks.
        kick_channel: Option<ChannelIndex>,
        #[serde(default)]
        slides: bool,
    }

    struct Tune {
        /// The shortest note: 1/4 is calm, and 1/16 busy.
        #[serde_inline_default(Grid::EIGHTH)]
        grid: Grid,
        #[serde_inline_default("D4".to_owned())]
        lowest: String,
    }
}

results! {
    struct Part {
        #[serde(flatten)]
        added: Added,
        key: Key,
        /// As the argument takes them.
        chords: String,
        /// The channels whose notes the chords come from.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        #[schemars(with = "Vec<u32>")]
        followed: Vec<ChannelIndex>,
        /// Other progressions that fit those notes.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        other_chords: Vec<String>,
    }
}

impl Order {
    fn target_and_harmony(&self, fl: &mut Transaction<'_>) -> Result<(Target, Harmony)> {
        fl.lock_writes()?;
        let target = Target::of(fl, self.to.channel, self.to.pattern)?;
        let wanted = Wanted { chords: self.chords.as_deref(), key: self.key, follow: self.follow };
        let harmony = wanted.find(fl, &target, self.seed as u64)?;
        Ok((target, harmony))
    }

    /// `chart` for as long as the part is to last.
    fn whole(&self, chart: &ChordChart) -> Result<ChordChart> {
        let length = self.length_bars.map_or(chart.end(), |bars| chart.meter().bar() * f64::from(bars));
        Ok(chart.clone().lasting(length)?)
    }

    fn write(
        &self,
        fl: &mut Transaction<'_>,
        target: &Target,
        harmony: Harmony,
        notes: &[Note],
    ) -> Result<Written<Part>> {
        let to = Destination { pattern: Some(target.pattern.number), ..self.to };
        let Written { now: mut added, change } = add_in_beats(fl, to, notes)?;
        let Harmony { chart, followed, .. } = harmony;
        added.seed = Some(self.seed);
        let now =
            Part { added, key: chart.key(), chords: chart.to_string(), followed, other_chords: Vec::new() };
        Ok(Written { now, change })
    }
}

fn chords(fl: &mut Transaction<'_>, arguments: Chords) -> Result<Written<Part>> {
    let Chords { sevenths, voicing, rhythm, .. } = arguments;
    let lowest = arguments.lowest.as_deref().map(note_named).transpose()?;
    let order = arguments.order();
    let (target, mut harmony) = order.target_and_harmony(fl)?;
    if sevenths {
        harmony.chart = harmony.chart.with_sevenths();
    }
    let other_chords = harmony.alternatives.iter().map(ChordChart::to_string).collect();
    let notes = ChordPart { voicing, rhythm, lowest }.notes(&order.whole(&harmony.chart)?)?;
    let mut written = order.write(fl, &target, harmony, &notes)?;
    written.now.other_chords = other_chords;
    Ok(written)
}

fn bass(fl: &mut Transaction<'_>, arguments: Bass) -> Result<Written<Part>> {
    let Bass { style, kick_channel, slides, .. } = arguments;
    let register = Register::From(note_named(&arguments.lowest)?);
    let order = arguments.order();
    let (target, harmony) = order.target_and_harmony(fl)?;
    let kicks = kick_channel.map(|channel| kicks_of(fl, channel, target.pattern.number)).transpose()?;
    let bassline =
        Bassline { style, register, kicks: kicks.unwrap_or_default(), slides, seed: order.seed as u64 };
    let mut notes = bassline.under(&order.whole(&harmony.chart)?)?;
    if slides && fl.is_vst(target.channel.index)? {
        fl.warn(target.channel.ignores_slides());
        notes = slides::as_overlapping(&notes);
    }
    order.write(fl, &target, harmony, &notes)
}

/// Every hit of a channel that plays one drum, or the kicks of a kit.
fn kicks_of(fl: &mut Transaction<'_>, channel: ChannelIndex, pattern: PatternNumber) -> Result<Vec<Beats>> {
    let kicks: Vec<Beats> = if require_receipts(&fl.hello()?).is_ok() {
        let hits = audible_notes(fl, channel, pattern)?;
        let kick = DrumVoice::Kick.general_midi();
        let is_kit = Role::of(&hits) == Role::Drums && hits.iter().any(|hit| hit.midi == kick);
        hits.iter().filter(|hit| !is_kit || hit.midi == kick).map(|hit| hit.start).collect()
    } else {
        let steps = fl.in_pattern(Some(pattern), |fl, pattern| fl.steps_on(channel, pattern, 0))?;
        let on = (0..).zip(steps).filter(|&(_, is_on)| is_on);
        on.map(|(step, _)| Beats(f64::from(step) / f64::from(STEPS_PER_BEAT))).collect()
    };
    if kicks.is_empty() {
        let message = format!(
            "Channel {channel} has no kicks in pattern {pattern}. Write some first, as gen_drums does."
        );
        return Err(Error::new(ErrorCode::NoNotes, message));
    }
    Ok(kicks)
}

fn melody(fl: &mut Transaction<'_>, arguments: Tune) -> Result<Written<Part>> {
    let lowest = note_named(&arguments.lowest)?;
    let needs_grid = || Error::bad_argument("grid", "A melody needs a grid. Use 1/4, 1/8, 1/16 or 1/8T.");
    let step = arguments.grid.step().ok_or_else(needs_grid)?;
    let order = arguments.order();
    let (target, harmony) = order.target_and_harmony(fl)?;
    let melody = Melody { lowest, span: MELODY_SPAN, step, seed: order.seed as u64 };
    let notes = melody.over(&order.whole(&harmony.chart)?)?;
    order.write(fl, &target, harmony, &notes)
}
