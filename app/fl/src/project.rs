//! What the open project looks like.

use humroll_score::{Beats, Bpm, Meter, Ppq, Ticks};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    error::Result,
    link::{EACH, Flag, call},
    remote::Remote,
};

/// The project that is open in FL Studio.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Project {
    /// Its tempo.
    pub tempo: Bpm,
    /// Its ticks per quarter note.
    pub ppq: Ppq,
    /// Its time signature, without regard to markers. FL tells the denominator only to the
    /// piano-roll script, so until that has run it is taken to be 4.
    pub meter: Meter,
    /// Every channel, whichever group the rack shows.
    pub channels: Vec<Channel>,
    /// The patterns in use, the current one, and the empty one that follows them.
    pub patterns: Vec<Pattern>,
    /// The index of the selected channel.
    pub selected_channel: Option<u32>,
    /// The number of the current pattern.
    pub current_pattern: u32,
    /// FL's edition and version, in its own words.
    pub fl_version: String,
}

/// A channel of the channel rack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Channel {
    /// Its place in the whole rack, from 0.
    pub index: u32,
    /// Its name.
    pub name: String,
}

/// A pattern.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pattern {
    /// Its number, from 1.
    pub number: u32,
    /// Its name.
    pub name: String,
}

/// Which channel and pattern FL is on, and how many there can be.
pub(crate) struct Position {
    pub(crate) channel: Option<u32>,
    pub(crate) channel_count: i64,
    pub(crate) pattern: u32,
    pub(crate) last_pattern: i64,
}

impl Position {
    pub(crate) fn read(fl: &mut Remote<'_>) -> Result<Self> {
        let (selected, channel_count, pattern, last_pattern): (i64, _, _, _) = fl.read(&[
            call!("channels.selectedChannel"),
            call!("channels.channelCount"),
            call!("patterns.patternNumber"),
            call!("patterns.patternMax"),
        ])?;
        Ok(Self { channel: selected.try_into().ok(), channel_count, pattern, last_pattern })
    }
}

/// How the project counts time.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    pub(crate) tempo: Bpm,
    pub(crate) ppq: Ppq,
    pub(crate) meter: Meter,
}

impl Timing {
    pub(crate) fn read(fl: &mut Remote<'_>) -> Result<Self> {
        let (milli_bpm, ppq, bar): (f64, Ppq, i64) = fl.read(&[
            call!("mixer.getCurrentTempo"),
            call!("general.getRecPPQ"),
            call!("general.getRecPPB"),
        ])?;
        let meter = meter(ppq.beats(Ticks(bar)), fl.known_meter()?);
        Ok(Self { tempo: Bpm(milli_bpm / 1000.0), ppq, meter })
    }

    pub(crate) fn ticks(self, bars: f64) -> i64 {
        self.ppq.ticks(self.meter.bar() * bars).0
    }

    pub(crate) fn bars(self, ticks: i64) -> f64 {
        self.ppq.beats(Ticks(ticks)).0 / self.meter.bar().0
    }

    /// A step of the step sequencer is a sixteenth note, whatever the time signature.
    pub(crate) fn step_ticks(self) -> i64 {
        i64::from(self.ppq.0 / 4).max(1)
    }
}

impl Project {
    pub(crate) fn read(fl: &mut Remote<'_>) -> Result<Self> {
        let position = Position::read(fl)?;
        let Timing { tempo, ppq, meter } = Timing::read(fl)?;
        let channels = fl.read_each(call!("channels.getChannelName", EACH), 0..position.channel_count)?;
        let (mut patterns, _) = patterns_in_use(fl, &position)?;
        let following = patterns.last().map_or(1, |last| last.number + 1);
        if i64::from(following) <= position.last_pattern {
            patterns.push(Pattern { number: following, name: Pattern::default_name(following.into()) });
        }
        Ok(Self {
            tempo,
            ppq,
            meter,
            channels: (0..).zip(channels).map(|(index, name)| Channel { index, name }).collect(),
            patterns,
            selected_channel: position.channel,
            current_pattern: position.pattern,
            fl_version: fl.hello()?.fl_version,
        })
    }
}

impl Pattern {
    pub(crate) fn default_name(number: i64) -> String {
        format!("Pattern {number}")
    }
}

/// The patterns that have notes or a name, and the current one; and whether FL told which have notes.
pub(crate) fn patterns_in_use(fl: &mut Remote<'_>, position: &Position) -> Result<(Vec<Pattern>, bool)> {
    // patternCount() is no bound: it counts the changed patterns, and they can have gaps.
    let numbers = 1..position.last_pattern + 1;
    let names = fl.read_each(call!("patterns.getPatternName", EACH), numbers.clone())?;
    let untouched: Vec<Flag> = match fl.read_each(call!("patterns.isPatternDefault", EACH), numbers) {
        Err(error) if error.code == "unsupported" => Vec::new(),
        flags => flags?,
    };
    let in_use = |Pattern { number, name }: &Pattern| {
        let has_notes = untouched.get(*number as usize - 1).is_some_and(|untouched| !untouched.is_set());
        has_notes || *number == position.pattern || *name != Pattern::default_name((*number).into())
    };
    let all = (1..).zip(names).map(|(number, name)| Pattern { number, name });
    Ok((all.filter(in_use).collect(), !untouched.is_empty()))
}

/// FL's `bar` is documented as the numerator, but may be the bar's length. Either reading must
/// agree with `roll_meter`, or the user has changed the signature since the script ran.
fn meter(bar: Beats, roll_meter: Option<Meter>) -> Meter {
    let agrees = |meter: &Meter| meter.bar() == bar || f64::from(meter.numerator) == bar.0;
    let whole = |denominator: u8| {
        let counts = bar.0 * f64::from(denominator) / 4.0;
        (counts >= 1.0 && counts.fract() == 0.0).then_some(Meter { numerator: counts as u8, denominator })
    };
    roll_meter.filter(agrees).or_else(|| [4, 8, 16].into_iter().find_map(whole)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rolls_meter_is_believed_only_while_the_controller_agrees() {
        let of = |numerator, denominator| Meter { numerator, denominator };
        assert_eq!(meter(Beats(6.0), Some(of(6, 8))), of(6, 8));
        assert_eq!(meter(Beats(3.0), Some(of(6, 8))), of(6, 8));
        assert_eq!(meter(Beats(5.0), Some(of(6, 8))), of(5, 4));
        assert_eq!(meter(Beats(3.5), None), of(7, 8));
    }
}
