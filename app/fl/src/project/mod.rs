//! What the open project looks like.

mod meter;
mod vst;

use std::time::SystemTime;

use humroll_error::{ErrorCode, Result};
use humroll_link::{EACH, Flag, call};
use humroll_score::{Beats, Bpm, ChannelIndex, Meter, PatternNumber, Ppq, Ticks};
use meter::MeterEvidence;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    control::{Control, TEMPO_UNITS_PER_BPM, default_pattern_name},
    notes::MergeBaseKey,
    roll_script::require_receipts,
    transaction::Transaction,
};

/// The pattern that is least likely to have notes.
pub(crate) const LAST_PATTERN: PatternNumber = PatternNumber(999);
/// The API version that tells which patterns have notes.
pub(crate) const FIRST_API_WITH_EMPTY_PATTERNS: u32 = 23;
/// A step of the step sequencer is a sixteenth note.
pub const STEPS_PER_BEAT: u16 = 4;
/// The most steps of a channel that are read or written.
pub const LONGEST_ROW: i64 = 16_384;

/// The project that is open in FL Studio.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Project {
    /// Its tempo.
    pub tempo: Bpm,
    /// Its ticks per quarter note.
    pub ppq: Ppq,
    /// Its time signature, without regard to markers.
    pub meter: Meter,
    /// Whether its denominator is only a guess, from which no position may be computed.
    pub is_meter_guessed: bool,
    /// Every channel, whichever group the rack shows.
    pub channels: Vec<Channel>,
    /// The indices of those that hold a VST, which ignores slide notes.
    #[serde(default)]
    #[schemars(with = "Vec<u32>")]
    pub vst_channels: Vec<ChannelIndex>,
    /// The patterns in use, the current one, and the empty one that follows them.
    pub patterns: Vec<Pattern>,
    /// The index of the selected channel.
    #[schemars(with = "Option<u32>")]
    pub selected_channel: Option<ChannelIndex>,
    /// The number of the current pattern.
    #[schemars(with = "u32")]
    pub current_pattern: PatternNumber,
    /// FL's edition and version, in its own words.
    pub fl_version: String,
    /// Changes when FL opens a project or reloads humroll's script.
    pub load: String,
    /// Whether piano rolls can be read, and so updated.
    pub can_read: bool,
    /// Whether a send would wait for the producer to run the piano-roll script.
    pub needs_user: bool,
    /// When any humroll last wrote notes.
    pub last_delivery: Option<SystemTime>,
}

/// A channel of the channel rack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Channel {
    /// Its place in the whole rack, from 0.
    #[schemars(with = "u32")]
    pub index: ChannelIndex,
    /// Its name.
    pub name: String,
}

/// A pattern.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pattern {
    /// Its number, from 1.
    #[schemars(with = "u32")]
    pub number: PatternNumber,
    /// Its name.
    pub name: String,
}

/// Which channel and pattern FL is on, and how many there can be.
pub struct Selection {
    /// The first selected channel.
    pub channel: Option<ChannelIndex>,
    /// Of all groups.
    pub channel_count: i64,
    /// The current pattern.
    pub pattern: PatternNumber,
    /// The highest number that a pattern can have.
    pub last_pattern: PatternNumber,
}

impl Selection {
    /// Every channel.
    pub fn channels(&self) -> impl Iterator<Item = ChannelIndex> + Clone + use<> {
        (0..self.channel_count).map(ChannelIndex)
    }

    /// Reads it in one batch.
    pub fn read(fl: &mut Transaction<'_>) -> Result<Self> {
        let (selected, channel_count, pattern, last_pattern): (i64, _, _, _) = fl.read(&[
            call!("channels.selectedChannel"),
            call!("channels.channelCount"),
            call!("patterns.patternNumber"),
            call!("patterns.patternMax"),
        ])?;
        Ok(Self {
            channel: (selected >= 0).then_some(ChannelIndex(selected)),
            channel_count,
            pattern,
            last_pattern,
        })
    }
}

/// How the project counts time.
#[derive(Clone, Copy)]
pub struct Timebase {
    /// The tempo.
    pub tempo: Bpm,
    /// Ticks per quarter note.
    pub ppq: Ppq,
    /// The time signature.
    pub meter: Meter,
    /// If so, bars may be reported by it, but positions come from `Transaction::certain_timebase`.
    pub(crate) is_meter_guessed: bool,
}

impl Timebase {
    /// Reads it without running the piano-roll script.
    pub fn read(fl: &mut Transaction<'_>) -> Result<Self> {
        let (milli_bpm, ppq, counts, steps): (f64, Ppq, i64, f64) = fl.read(&[
            call!("mixer.getCurrentTempo"),
            call!("general.getRecPPQ"),
            call!("general.getRecPPB"),
            call!("patterns.getPatternLength", LAST_PATTERN),
        ])?;
        let is_empty = fl.hello()?.api < FIRST_API_WITH_EMPTY_PATTERNS
            || fl.read_one::<Flag>(call!("patterns.isPatternDefault", LAST_PATTERN))?.is_set();
        let evidence = MeterEvidence {
            counts: ppq.beats(Ticks(counts)),
            empty_pattern: is_empty.then_some(Beats(steps / f64::from(STEPS_PER_BEAT))),
            last_seen: fl.last_seen_meter()?,
        };
        let (meter, is_meter_guessed) = evidence.infer();
        Ok(Self { tempo: Bpm(milli_bpm / TEMPO_UNITS_PER_BPM), ppq, meter, is_meter_guessed })
    }

    /// The tick nearest to `bars`.
    pub fn ticks(self, bars: f64) -> i64 {
        self.ppq.ticks(self.meter.bar() * bars).0
    }

    /// Where `ticks` falls, in bars from 0.
    pub fn bars(self, ticks: i64) -> f64 {
        self.ppq.beats(Ticks(ticks)).0 / self.meter.bar().0
    }

    /// The length of a step of the step sequencer.
    pub fn step_ticks(self) -> i64 {
        step_ticks(self.ppq)
    }
}

/// A step of the step sequencer is a sixteenth note, whatever the time signature.
pub fn step_ticks(ppq: Ppq) -> i64 {
    i64::from(ppq.0 / STEPS_PER_BEAT).max(1)
}

impl Project {
    pub(crate) fn read(fl: &mut Transaction<'_>) -> Result<Self> {
        let position = Selection::read(fl)?;
        let Timebase { tempo, ppq, meter, is_meter_guessed } = Timebase::read(fl)?;
        let hello = fl.hello()?;
        let channels = read_channels(fl, &position)?;
        let (mut patterns, _) = patterns_in_use(fl, &position)?;
        let following = PatternNumber(patterns.last().map_or(1, |last| last.number.0 + 1));
        if following <= position.last_pattern {
            patterns.push(Pattern { number: following, name: default_pattern_name(following) });
        }
        Ok(Self {
            tempo,
            ppq,
            meter,
            is_meter_guessed,
            channels,
            vst_channels: fl.vst_channels(0..position.channel_count)?,
            patterns,
            selected_channel: position.channel,
            current_pattern: position.pattern,
            load: hello.project_load_id(),
            can_read: require_receipts(&hello).is_ok(),
            needs_user: !fl.can_press_hotkey()?,
            last_delivery: fl.resources.ledger.modified(),
            fl_version: hello.fl_version,
        })
    }
}

/// Every channel, with its name.
pub fn read_channels(fl: &mut Transaction<'_>, position: &Selection) -> Result<Vec<Channel>> {
    let names = fl.read_each(call!("channels.getChannelName", EACH), 0..position.channel_count)?;
    Ok(position.channels().zip(names).map(|(index, name)| Channel { index, name }).collect())
}

/// The channel of a record. Its index shifts when the producer adds, moves or deletes channels.
pub(crate) fn channel_now<'c>(channels: &'c [Channel], key: &MergeBaseKey) -> Option<&'c Channel> {
    let named = channels.iter().filter(|channel| channel.name == key.channel_name);
    let nearest = named.min_by_key(|channel| channel.index.0.abs_diff(key.roll.channel.0));
    nearest.or_else(|| channels.iter().find(|channel| channel.index == key.roll.channel))
}

/// The patterns that have notes or a name, and the current one; and whether FL told which have notes.
pub fn patterns_in_use(fl: &mut Transaction<'_>, position: &Selection) -> Result<(Vec<Pattern>, bool)> {
    // patternCount() is no bound: it counts the changed patterns, and they can have gaps.
    let numbers = 1..position.last_pattern.0 + 1;
    let names = fl.read_each(call!("patterns.getPatternName", EACH), numbers.clone())?;
    let untouched: Vec<Flag> = match fl.read_each(call!("patterns.isPatternDefault", EACH), numbers) {
        Err(error) if error.code == ErrorCode::Unsupported => Vec::new(),
        flags => flags?,
    };
    let in_use = |Pattern { number, name }: &Pattern| {
        let has_notes = untouched.get(number.0 as usize - 1).is_some_and(|untouched| !untouched.is_set());
        has_notes || *number == position.pattern || *name != default_pattern_name(*number)
    };
    let all = (1..).map(PatternNumber).zip(names).map(|(number, name)| Pattern { number, name });
    Ok((all.filter(in_use).collect(), !untouched.is_empty()))
}

impl Transaction<'_> {
    /// The steps that are on, up to the pattern's end or `beyond` it. The pattern must be current.
    pub fn steps_on(
        &mut self,
        channel: ChannelIndex,
        pattern: PatternNumber,
        beyond: i64,
    ) -> Result<Vec<bool>> {
        let length: i64 = self.read_one(Control::PatternSteps(pattern).read())?;
        let steps = 0..(length + beyond).clamp(1, LONGEST_ROW);
        let bits = self.read_each(call!("channels.getGridBit", pattern, channel, EACH), steps)?;
        Ok(bits.into_iter().map(Flag::is_set).collect())
    }
}
