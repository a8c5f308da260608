//! What the open project looks like.

use humroll_score::{Beats, Bpm, Meter, Ppq, Ticks};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    error::Result,
    link::{Call, Flag, Session},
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
    pub(crate) channel_count: u32,
    pub(crate) pattern: u32,
    pub(crate) last_pattern: u32,
}

impl Position {
    pub(crate) fn read(session: &Session<'_>) -> Result<Self> {
        let (selected, channel_count, pattern, last_pattern): (i64, _, _, _) = session.run(&[
            // Without these flags, FL answers 0 for "none" and counts within the visible group.
            Call::new("channels.selectedChannel").arg(true).arg(0).arg(true),
            Call::new("channels.channelCount").arg(true),
            Call::new("patterns.patternNumber"),
            Call::new("patterns.patternMax"),
        ])?;
        Ok(Self { channel: selected.try_into().ok(), channel_count, pattern, last_pattern })
    }
}

impl Project {
    /// `roll_meter` is the time signature that the piano-roll script saw last.
    pub(crate) fn read(session: &Session<'_>, roll_meter: Option<Meter>) -> Result<Self> {
        let position = Position::read(session)?;
        // patternCount() is no bound: it counts the changed patterns, and they can have gaps.
        let numbers = 1..position.last_pattern + 1;
        let (milli_bpm, ppq, bar, channels, names, untouched): (f64, u16, i64, Vec<_>, Vec<_>, Vec<_>) =
            session.run(&[
                Call::new("mixer.getCurrentTempo"),
                Call::new("general.getRecPPQ"),
                Call::new("general.getRecPPB"),
                Call::new("channels.getChannelName").each(0..position.channel_count).arg(true),
                Call::new("patterns.getPatternName").each(numbers.clone()),
                Call::new("patterns.isPatternDefault").each(numbers),
            ])?;
        Ok(Self {
            tempo: Bpm(milli_bpm / 1000.0),
            ppq: Ppq(ppq),
            meter: meter(Ppq(ppq).beats(Ticks(bar)), roll_meter),
            channels: (0..).zip(channels).map(|(index, name)| Channel { index, name }).collect(),
            patterns: listed_patterns(names, &untouched, position.pattern),
            selected_channel: position.channel,
            current_pattern: position.pattern,
            fl_version: session.hello.fl_version.clone(),
        })
    }
}

fn listed_patterns(names: Vec<String>, untouched: &[Flag], current: u32) -> Vec<Pattern> {
    let all: Vec<Pattern> = (1..).zip(names).map(|(number, name)| Pattern { number, name }).collect();
    let mut listed: Vec<Pattern> = (all.iter().zip(untouched))
        .filter(|(Pattern { number, name }, untouched)| {
            !untouched.is_set() || *number == current || *name != format!("Pattern {number}")
        })
        .map(|(pattern, _)| pattern.clone())
        .collect();
    let following = listed.last().and_then(|last| all.get(last.number as usize));
    listed.extend(following.cloned());
    listed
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
