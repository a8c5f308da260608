//! Chords, melodies, basslines and drums, made to order and put in a piano roll.

use std::collections::BTreeMap;

use humroll_error::Result;
use humroll_fl::transaction::Transaction;
use humroll_score::{
    Beats, ChannelIndex, Key, Meter, NoteNumber, PatternNumber,
    arrange::{BassStyle, Bassline, ChordChart, ChordPart, Melody, Register, Voicing},
    generate::{
        self, Arpeggio, ChordQuality, Direction, DnbStyle, DrumStyle, Groove, Progression, note_named,
        scale_named,
    },
};

use super::{
    piano_roll::{Added, Destination, emit, given_or_new, policy_of, roll_arguments},
    values::Written,
};
use crate::{
    declare::{Nothing, arguments, results},
    fl_call::Needs,
    operation::{Operation, destroys, reads},
    topic::Topic,
};

const SEMITONES_PER_OCTAVE: i64 = 12;

pub(super) fn operations() -> Vec<Operation> {
    let lists = [
        reads("gen_list_scales", list_scales, "Lists the scales that generators take."),
        reads("gen_list_chord_qualities", list_qualities, "Lists the chord qualities that generators take."),
        reads(
            "gen_list_progressions",
            list_progressions,
            "Lists well-known progressions. Any Roman numerals work too.",
        ),
        reads("gen_list_drum_patterns", list_drums, "Lists the drum styles."),
        reads("gen_list_dnb_styles", list_dnb, "Lists the drum and bass styles."),
        reads("gen_chord_notes", chord_notes, "Gives a chord's MIDI numbers, lowest first."),
        reads("gen_scale_notes", scale_notes, "Gives a scale's MIDI numbers, from its root upward."),
    ];
    let emitters = [
        destroys(
            "gen_emit_chord_progression",
            chords,
            "Writes chords from bar 0, with their roots in the octave from root upward. gen_chords does more.",
        ),
        destroys(
            "gen_emit_bassline",
            bassline,
            "Writes a bassline under a progression, from bar 0. gen_bass does more.",
        ),
        destroys(
            "gen_emit_melody",
            melody,
            "Writes a melody in a scale, from bar 0: a motif that repeats and varies, with rests. It ends on the root. \
             gen_melody follows the pattern's chords.",
        ),
        destroys("gen_emit_arpeggio", arpeggio, "Writes a chord's notes one after another, from bar 0."),
        destroys(
            "gen_emit_drum_pattern_notes",
            drums,
            "Writes a drum groove of 16 steps as notes, for a kit on one channel.",
        ),
        destroys(
            "gen_emit_dnb_groove",
            dnb,
            "Writes a drum and bass groove in sixteenth notes, for a General MIDI kit on one channel.",
        ),
    ];
    Topic::Gen.with(lists.into_iter().chain(emitters.map(|tool| tool.needs(Needs::RollScript))))
}

/// Declares the arguments of a generator that has to be told its channel.
macro_rules! part_arguments {
    ($(struct $name:ident { $($fields:tt)* })+) => {$(
        arguments! {
            struct $name {
                /// From 0.
                channel: ChannelIndex,
                $($fields)*
                /// From 1. Left out, the current pattern.
                pattern: Option<PatternNumber>,
                /// Left out, the notes that humroll wrote there are replaced, and the producer's stay. True removes
                /// those too, and false only adds.
                clear_first: Option<bool>,
            }
        }

        impl $name {
            fn destination(&self) -> Destination {
                Destination { channel: Some(self.channel), pattern: self.pattern, policy: policy_of(self.clear_first) }
            }
        }
    )+};
}

arguments! {
    struct OneChord {
        /// A name such as C4 or F#2, where C4 is MIDI 60.
        #[serde_inline_default("C4".to_owned())]
        root: String,
        /// maj, min, dim, aug, sus2, sus4, maj7, min7, 7, min9, maj9, add9, 6 or min6.
        #[serde_inline_default("maj".to_owned())]
        quality: String,
        /// 1 has the chord's second note in the bass, and so on.
        #[serde(default)]
        inversion: i64,
    }

    struct OneScale {
        /// A name such as C4 or F#2, where C4 is MIDI 60.
        #[serde_inline_default("C4".to_owned())]
        root: String,
        /// One of gen_list_scales.
        #[serde_inline_default("minor".to_owned())]
        scale: String,
        #[serde_inline_default(1)]
        octaves: i64,
    }
}

part_arguments! {
    struct Chords {
        /// Roman numerals on the scale's own degrees, capitals for major; or 12-bar-blues.
        #[serde_inline_default("I-V-vi-IV".to_owned())]
        progression: String,
        /// A name such as C4 or F#2, where C4 is MIDI 60.
        #[serde_inline_default("C4".to_owned())]
        root: String,
        /// One of gen_list_scales.
        #[serde_inline_default("major".to_owned())]
        scale: String,
        #[serde_inline_default(1.0)]
        #[schemars(range(min = 0.001, max = 100))]
        chord_length_bars: f64,
        #[serde(default)]
        #[schemars(range(min = -10, max = 10))]
        octave_shift: i64,
        /// With smooth or open, the chords lie around root.
        #[serde_inline_default(Voicing::Root)]
        voicing: Voicing,
    }

    struct Bass {
        /// Roman numerals on the scale's own degrees, capitals for major; or 12-bar-blues.
        #[serde_inline_default("i-VII-VI-V".to_owned())]
        progression: String,
        /// A name such as C2 or F#1, where C4 is MIDI 60.
        #[serde_inline_default("C2".to_owned())]
        root: String,
        /// One of gen_list_scales.
        #[serde_inline_default("minor".to_owned())]
        scale: String,
        /// The bars that each chord lasts.
        #[serde_inline_default(1.0)]
        #[schemars(range(min = 0.001, max = 100))]
        bar_length: f64,
        #[serde_inline_default(BassStyle::Octaves)]
        pattern_style: BassStyle,
        /// A name such as E1. The line then keeps to the two octaves from there, and goes down as well as up.
        lowest: Option<String>,
    }

    struct NewMelody {
        /// A name such as C4 or F#2, where C4 is MIDI 60.
        #[serde_inline_default("C4".to_owned())]
        root: String,
        /// One of gen_list_scales.
        #[serde_inline_default("minor".to_owned())]
        scale: String,
        #[serde_inline_default(4.0)]
        #[schemars(range(min = 0.001, max = 10_000))]
        length_bars: f64,
        /// The shortest note, and the grid of all.
        #[serde_inline_default(0.25)]
        #[schemars(range(min = 0.001, max = 100))]
        note_duration_bars: f64,
        /// How many octaves above the root it may reach.
        #[serde_inline_default(2)]
        #[schemars(range(min = 1, max = 11))]
        octave_range: i64,
        /// Roman numerals for it to follow, a bar each. It then ends on a tone of the last chord.
        progression: Option<String>,
        /// Left out, one is chosen and returned.
        seed: Option<i64>,
    }

    struct NewArpeggio {
        /// A name such as C4 or F#2, where C4 is MIDI 60.
        #[serde_inline_default("C4".to_owned())]
        root: String,
        /// One of gen_list_chord_qualities.
        #[serde_inline_default("min".to_owned())]
        quality: String,
        #[serde_inline_default(Direction::Up)]
        direction: Direction,
        /// The length of each note.
        #[serde_inline_default(0.25)]
        #[schemars(range(min = 0.001, max = 100))]
        step_bars: f64,
        #[serde_inline_default(4.0)]
        #[schemars(range(min = 0.001, max = 10_000))]
        length_bars: f64,
        #[serde_inline_default(0.8)]
        #[schemars(range(min = 0, max = 1))]
        velocity: f64,
        #[serde_inline_default(1)]
        octaves: i64,
        /// For the random direction. Left out, one is chosen and returned.
        seed: Option<i64>,
    }
}

roll_arguments! {
    struct Drums {
        /// One of gen_list_drum_patterns.
        #[serde_inline_default("boom_bap".to_owned())]
        style: String,
        /// MIDI numbers for kick, snare, clhat, ophat, clap, tom or ride. The others keep General MIDI's.
        midi_map: Option<BTreeMap<String, NoteNumber>>,
        /// The length of one step. 0.0625 fits the groove into one bar.
        #[serde_inline_default(0.25)]
        #[schemars(range(min = 0.001, max = 100))]
        step_bars: f64,
        #[serde_inline_default(1)]
        repeats: i64,
        /// Left out, the notes that humroll wrote there are replaced, and the producer's stay. True removes
        /// those too, and false only adds.
        clear_first: Option<bool>,
    }

    struct DnbGroove {
        #[serde_inline_default(DnbStyle::Modern)]
        style: DnbStyle,
        /// How many bars.
        #[serde_inline_default(2)]
        repeats: i64,
        /// Left out, the notes that humroll wrote there are replaced, and the producer's stay. True removes
        /// those too, and false only adds.
        clear_first: Option<bool>,
    }
}

results! {
    struct Scales {
        scales: Vec<String>,
    }

    struct Qualities {
        qualities: &'static [ChordQuality],
    }

    struct Progressions {
        progressions: &'static [&'static str],
    }

    struct Patterns {
        patterns: &'static [DrumStyle],
    }

    struct Styles {
        styles: &'static [DnbStyle],
    }

    struct Numbers {
        notes: Vec<NoteNumber>,
    }
}

fn list_scales(_: Nothing) -> Result<Scales> {
    Ok(Scales { scales: generate::scale_names() })
}

fn list_qualities(_: Nothing) -> Result<Qualities> {
    Ok(Qualities { qualities: ChordQuality::ALL })
}

fn list_progressions(_: Nothing) -> Result<Progressions> {
    Ok(Progressions { progressions: Progression::WELL_KNOWN })
}

fn list_drums(_: Nothing) -> Result<Patterns> {
    Ok(Patterns { patterns: DrumStyle::ALL })
}

fn list_dnb(_: Nothing) -> Result<Styles> {
    Ok(Styles { styles: DnbStyle::ALL })
}

fn chord_notes(OneChord { root, quality, inversion }: OneChord) -> Result<Numbers> {
    Ok(Numbers { notes: generate::chord_notes(note_named(&root)?, quality.parse()?, inversion)? })
}

fn scale_notes(OneScale { root, scale, octaves }: OneScale) -> Result<Numbers> {
    Ok(Numbers { notes: generate::scale_notes(note_named(&root)?, scale_named(&scale)?, octaves)? })
}

/// The chart of a `progression` in the scale on `root`, for bars of length `bar`.
fn chart(progression: &str, root: &str, scale: &str, bar: Beats, bars_per_chord: f64) -> Result<ChordChart> {
    let key = key_named(root, scale)?;
    let progression = Progression::parse(progression, key.scale())?;
    Ok(ChordChart::of_progression(&progression, key, Meter::of_bar(bar), bar * bars_per_chord)?)
}

fn key_named(root: &str, scale: &str) -> Result<Key> {
    Ok(Key::new(note_named(root)?.pitch_class().into(), scale_named(scale)?))
}

fn chords(fl: &mut Transaction<'_>, chords: Chords) -> Result<Written<Added>> {
    let Chords { ref progression, ref root, ref scale, chord_length_bars, voicing, .. } = chords;
    let tonic = generate::shifted(note_named(root)?, SEMITONES_PER_OCTAVE * chords.octave_shift)?;
    let lowest =
        if voicing == Voicing::Root { tonic } else { generate::shifted(tonic, -SEMITONES_PER_OCTAVE / 2)? };
    let part = ChordPart { voicing, lowest: Some(lowest), ..ChordPart::default() };
    emit(fl, chords.destination(), None, |bar| {
        Ok(part.notes(&chart(progression, root, scale, bar, chord_length_bars)?)?)
    })
}

fn bassline(fl: &mut Transaction<'_>, bass: Bass) -> Result<Written<Added>> {
    let Bass { ref progression, ref root, ref scale, bar_length, pattern_style, .. } = bass;
    let register = match &bass.lowest {
        Some(lowest) => Register::From(note_named(lowest)?),
        None => Register::RootsFrom(note_named(root)?),
    };
    emit(fl, bass.destination(), None, |bar| {
        Ok(Bassline::new(pattern_style, register).under(&chart(
            progression,
            root,
            scale,
            bar,
            bar_length,
        )?)?)
    })
}

fn melody(fl: &mut Transaction<'_>, arguments: NewMelody) -> Result<Written<Added>> {
    let NewMelody { ref root, ref scale, length_bars, note_duration_bars, octave_range, .. } = arguments;
    let lowest = note_named(root)?;
    let key = key_named(root, scale)?;
    let seed = given_or_new(arguments.seed);
    emit(fl, arguments.destination(), Some(seed), |bar| {
        let chart = match &arguments.progression {
            Some(progression) => chart(progression, root, scale, bar, 1.0)?.lasting(bar * length_bars)?,
            None => ChordChart::cadences(key, Meter::of_bar(bar), bar * length_bars)?,
        };
        let span = SEMITONES_PER_OCTAVE * octave_range - 1;
        Ok(Melody { lowest, span, step: bar * note_duration_bars, seed: seed as u64 }.over(&chart)?)
    })
}

fn arpeggio(fl: &mut Transaction<'_>, arguments: NewArpeggio) -> Result<Written<Added>> {
    let chord = generate::chord_notes(note_named(&arguments.root)?, arguments.quality.parse()?, 0)?;
    let notes = generate::over_octaves(&chord, arguments.octaves)?;
    let seed = given_or_new(arguments.seed);
    emit(fl, arguments.destination(), (arguments.direction == Direction::Random).then_some(seed), |bar| {
        let arpeggio = Arpeggio {
            notes: notes.clone(),
            direction: arguments.direction,
            start: bar * 0.0,
            step: bar * arguments.step_bars,
            note_length: bar * arguments.step_bars,
            velocity: arguments.velocity as f32,
            seed: seed as u64,
        };
        Ok(arpeggio.filling(bar * arguments.length_bars)?)
    })
}

fn drums(
    fl: &mut Transaction<'_>,
    Drums { style, midi_map, step_bars, repeats, clear_first, channel, pattern }: Drums,
) -> Result<Written<Added>> {
    let groove = Groove::from(style.parse::<DrumStyle>()?);
    let kit = midi_map
        .into_iter()
        .flatten()
        .map(|(voice, note)| Ok((voice.parse()?, note)))
        .collect::<Result<_>>()?;
    emit(fl, Destination { channel, pattern, policy: policy_of(clear_first) }, None, |bar| {
        Ok(groove.notes(bar * step_bars, repeats, &kit)?)
    })
}

fn dnb(
    fl: &mut Transaction<'_>,
    DnbGroove { style, repeats, clear_first, channel, pattern }: DnbGroove,
) -> Result<Written<Added>> {
    emit(fl, Destination { channel, pattern, policy: policy_of(clear_first) }, None, |bar| {
        Ok(Groove::from(style).notes(bar / Groove::STEPS as f64, repeats, &BTreeMap::new())?)
    })
}
