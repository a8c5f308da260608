//! Finding the chords that a new part is to follow: in the arguments, or in the pattern's other channels.

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{
    handoff::{Target, in_roll},
    project::{Selection, read_channels},
    require_receipts,
    transaction::Transaction,
};
use humroll_notation::key_of;
use humroll_score::{
    ChannelIndex, Key, Meter, Note, PatternNumber, Scale,
    arrange::{ChordChart, Role},
};

use super::drums::channels_by_name;

/// Each takes FL half a second to open and show.
const MOST_ROLLS_READ: usize = 8;
/// Of a part that has nothing to go by.
const USUAL_ROOT: i32 = 9;

/// What a call says about its chords.
pub(super) struct Wanted<'a> {
    pub(super) chords: Option<&'a str>,
    pub(super) key: Option<Key>,
    pub(super) follow: Option<ChannelIndex>,
}

/// The chords that were found.
pub(super) struct Harmony {
    pub(super) chart: ChordChart,
    /// The channels whose notes they come from.
    pub(super) followed: Vec<ChannelIndex>,
    /// Others that fit those notes, if they play no chords themselves.
    pub(super) alternatives: Vec<ChordChart>,
}

impl From<ChordChart> for Harmony {
    fn from(chart: ChordChart) -> Self {
        Self { chart, followed: Vec::new(), alternatives: Vec::new() }
    }
}

impl Wanted<'_> {
    /// The chords for a part in `target`. Where there is nothing to follow, `seed` chooses well-known ones.
    pub(super) fn find(&self, fl: &mut Transaction<'_>, target: &Target, seed: u64) -> Result<Harmony> {
        if self.chords.is_some() && self.follow.is_some() {
            return Err(Error::bad_argument("follow", "Give chords or follow, and not both."));
        }
        let meter = fl.certain_timebase()?.meter;
        if let Some(text) = self.chords {
            return Ok(ChordChart::parse(text, self.key, meter)?.into());
        }
        let channels = match self.follow {
            Some(channel) => vec![channel],
            None => other_pitched_channels(fl, target)?,
        };
        let can_read = self.follow.is_some() || require_receipts(&fl.hello()?).is_ok();
        if can_read && let Some(found) = harmony_of(fl, &channels, target.pattern.number, self.key, meter)? {
            return Ok(found);
        }
        if let Some(channel) = self.follow {
            let message = format!(
                "Channel {channel} plays no chords, melody or bassline in pattern {}. Follow another, or give chords.",
                target.pattern.number
            );
            return Err(Error::new(ErrorCode::NoNotes, message));
        }

        let chart =
            ChordChart::well_known(self.key.unwrap_or(Key::new(USUAL_ROOT, Scale::MINOR)), meter, seed);
        let cause = match can_read {
            true => "No other channel was seen to have notes to follow",
            false => "This FL Studio cannot show the notes of other channels",
        };
        fl.warn(format!("{cause}, so the chords are {chart}. For others, give chords, or follow a channel."));
        Ok(chart.into())
    }
}

/// The channels beside `target` that have steps in its pattern, and are not named after a drum. Any note that starts
/// on a sixteenth shows as a step, so this opens no piano roll.
pub(super) fn other_pitched_channels(fl: &mut Transaction<'_>, target: &Target) -> Result<Vec<ChannelIndex>> {
    let selection = Selection::read(fl)?;
    let drums = channels_by_name(&read_channels(fl, &selection)?);
    let is_other =
        |channel: &ChannelIndex| *channel != target.channel.index && !drums.values().any(|it| it == channel);
    fl.in_pattern(Some(target.pattern.number), |fl, pattern| {
        let mut found = Vec::new();
        for channel in selection.channels().filter(is_other) {
            if found.len() < MOST_ROLLS_READ && fl.steps_on(channel, pattern, 0)?.contains(&true) {
                found.push(channel);
            }
        }
        Ok(found)
    })
}

/// The notes of a roll that are heard, in order of their starts.
pub(super) fn audible_notes(
    fl: &mut Transaction<'_>,
    channel: ChannelIndex,
    pattern: PatternNumber,
) -> Result<Vec<Note>> {
    in_roll(fl, Some(channel), Some(pattern), |roll| {
        let receipt = roll.read()?.receipt;
        let mut notes =
            Vec::from_iter(receipt.notes.iter().filter_map(|it| it.in_beats(receipt.ppq).for_lane()));
        notes.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
        Ok(notes)
    })
}

/// The chords of the first of `channels` that plays any. Otherwise those that fit all their melodies and basslines.
pub(super) fn harmony_of(
    fl: &mut Transaction<'_>,
    channels: &[ChannelIndex],
    pattern: PatternNumber,
    key: Option<Key>,
    meter: Meter,
) -> Result<Option<Harmony>> {
    let mut followed = Vec::new();
    let mut lines = Vec::new();
    for &channel in channels {
        let notes = audible_notes(fl, channel, pattern)?;
        if let Some(chart) = ChordChart::played(&notes, key, meter) {
            return Ok(Some(Harmony { followed: vec![channel], ..chart.into() }));
        }
        if Role::of(&notes) != Role::Drums {
            followed.push(channel);
            lines.push(notes);
        }
    }
    let Some(key) = key_to_work_in(&lines.concat(), key) else { return Ok(None) };
    let mut alternatives = ChordChart::fitted(&lines, key, meter)?;
    Ok(Some(Harmony { chart: alternatives.remove(0), followed, alternatives }))
}

/// The `given` key, or that of `notes`, unless there are none. Too few pitches for a key are taken for a minor one's root.
pub(super) fn key_to_work_in(notes: &[Note], given: Option<Key>) -> Option<Key> {
    let on_first = Key::new(notes.first()?.midi.pitch_class().into(), Scale::MINOR);
    Some(given.or_else(|| key_of(notes, None)).unwrap_or(on_first))
}
