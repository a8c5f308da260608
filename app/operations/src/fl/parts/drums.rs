//! A beat, on a channel for each drum or on one kit.

use std::collections::BTreeMap;

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{
    control::Control,
    handoff::{self, Target, channel_of_row},
    project::{Channel, STEPS_PER_BEAT, Selection, read_channels},
    require_receipts,
    transaction::{Change, Transaction},
};
use humroll_score::{
    ChannelIndex, DrumRow, Meter, PatternNumber,
    generate::{DrumPart, DrumStyle, DrumVoice, Feel},
};

use crate::{
    declare::{arguments, results},
    fl::{
        piano_roll::{Destination, add_in_beats, given_or_new, policy_of},
        values::{Written, written},
    },
    operation::{Operation, destroys},
    topic::Topic,
};

/// For a pattern of one bar, which may well be empty.
const USUAL_BARS: i64 = 4;

pub(super) fn operations() -> Vec<Operation> {
    Topic::Gen.with([destroys(
        "gen_drums",
        drums,
        "Writes a beat with swing, ghost notes, hat rolls and fills, on the channels named kick, snare, hat and so \
         on. Amounts that are left out are the style's own.",
    )])
}

arguments! {
    struct Drums {
        #[serde_inline_default(DrumStyle::BoomBap)]
        #[schemars(with = "String", extend("enum" = DrumStyle::ALL))]
        style: DrumStyle,
        pattern: Option<PatternNumber>,
        /// Left out, the pattern's length, or 4.
        #[schemars(range(min = 1, max = 256))]
        length_bars: Option<i64>,
        /// 1 is a triplet feel.
        #[schemars(range(min = 0, max = 1))]
        swing: Option<f64>,
        #[schemars(range(min = 0, max = 1))]
        ghosts: Option<f64>,
        #[schemars(range(min = 0, max = 1))]
        rolls: Option<f64>,
        /// In bars. 0 is none.
        #[serde_inline_default(4)]
        #[schemars(range(max = 256))]
        fill_every: usize,
        /// Only these drums, on these channels: kick, snare, clhat, ophat, clap, tom, ride.
        channel_map: Option<BTreeMap<String, ChannelIndex>>,
        /// Or all on this General MIDI kit, such as FPC.
        channel: Option<ChannelIndex>,
        seed: Option<i64>,
        /// Left out, replaces only humroll's notes.
        clear_first: Option<bool>,
    }
}

results! {
    struct Beat {
        style: &'static str,
        #[schemars(with = "u32")]
        pattern: PatternNumber,
        length_bars: i64,
        swing: f64,
        ghosts: f64,
        rolls: f64,
        /// The channel of each drum that plays.
        #[schemars(with = "BTreeMap<String, u32>")]
        channel_map: BTreeMap<DrumVoice, ChannelIndex>,
        hits: BTreeMap<DrumVoice, usize>,
        /// Gives the same beat again.
        seed: i64,
    }
}

/// The channel of each drum that one of `channels` is named after.
pub(super) fn channels_by_name(channels: &[Channel]) -> BTreeMap<DrumVoice, ChannelIndex> {
    let mut found = BTreeMap::new();
    for &voice in DrumVoice::ALL {
        let named = channel_of_row(&DrumRow::of_note(voice.general_midi()), channels).map(|it| it.index);
        // An open hat is also offered the closed one's channel.
        let own = named.filter(|channel| !found.values().any(|taken| taken == channel));
        found.extend(own.map(|channel| (voice, channel)));
    }
    found
}

impl Drums {
    fn channels(&self, fl: &mut Transaction<'_>) -> Result<BTreeMap<DrumVoice, ChannelIndex>> {
        match (&self.channel_map, self.channel) {
            (Some(_), Some(_)) => {
                Err(Error::bad_argument("channel", "Give channel_map or channel, and not both."))
            }
            (Some(map), None) => map.iter().map(|(voice, &channel)| Ok((voice.parse()?, channel))).collect(),
            (None, Some(channel)) => {
                // FPC has no pad for General MIDI's clap.
                let is_fpc = Target::of(fl, Some(channel), None)?.channel.name.contains("FPC");
                let voices = DrumVoice::ALL.iter().filter(|&&voice| !(is_fpc && voice == DrumVoice::Clap));
                Ok(voices.map(|&voice| (voice, channel)).collect())
            }
            (None, None) => {
                let selection = Selection::read(fl)?;
                Ok(channels_by_name(&read_channels(fl, &selection)?))
            }
        }
    }

    fn feel(&self, fl: &mut Transaction<'_>) -> Result<Feel> {
        let mut usual = self.style.feel();
        let has_only_steps = self.channel.is_none() && require_receipts(&fl.hello()?).is_err();
        if has_only_steps && usual.rolls > 0.0 && self.rolls.is_none() {
            fl.warn("The hat rolls were left out, since in this FL Studio humroll can only write steps.");
            usual.rolls = 0.0;
        }
        Ok(Feel {
            swing: self.swing.unwrap_or(usual.swing),
            ghosts: self.ghosts.unwrap_or(usual.ghosts),
            rolls: self.rolls.unwrap_or(usual.rolls),
        })
    }
}

fn bars_of(fl: &mut Transaction<'_>, pattern: PatternNumber, meter: Meter) -> Result<i64> {
    let steps: f64 = fl.read_one(Control::PatternSteps(pattern).read())?;
    let bars = (steps / f64::from(STEPS_PER_BEAT) / meter.bar().0).ceil() as i64;
    Ok(if bars > 1 { bars } else { USUAL_BARS })
}

fn drums(fl: &mut Transaction<'_>, arguments: Drums) -> Result<Written<Beat>> {
    let Drums { style, fill_every, .. } = arguments;
    fl.lock_writes()?;
    let mut channel_map = arguments.channels(fl)?;
    let pattern = arguments.pattern.map_or_else(|| Selection::read(fl).map(|now| now.pattern), Ok)?;
    let meter = fl.certain_timebase()?.meter;
    let bars = arguments.length_bars.map_or_else(|| bars_of(fl, pattern, meter), Ok)?;
    let feel = arguments.feel(fl)?;
    let seed = given_or_new(arguments.seed);
    let kit = channel_map.keys().copied().collect();
    let played =
        DrumPart { groove: style.into(), meter, bars, feel, fill_every, kit, seed: seed as u64 }.hits()?;
    if played.is_empty() {
        let message = "No channel is known to play a drum of this beat. Give channel_map, such as {\"kick\": 0, \
                       \"snare\": 1}, or the channel of a whole kit.";
        return Err(Error::new(ErrorCode::NoChannel, message));
    }

    let mut hits = BTreeMap::<DrumVoice, usize>::new();
    // A drum that this beat lacks has a row too, so that its hits of an earlier beat go.
    let mut rows = BTreeMap::from_iter(channel_map.values().map(|&channel| (channel, Vec::new())));
    for (voice, note) in played {
        *hits.entry(voice).or_default() += 1;
        rows.entry(channel_map[&voice]).or_default().push(note);
    }
    if arguments.channel_map.is_none() && !channel_map.contains_key(&DrumVoice::Kick) {
        fl.warn("No channel is named after a kick, so the beat has none. Give its channel in channel_map.");
    }
    channel_map.retain(|voice, _| hits.contains_key(voice));
    let Feel { swing, ghosts, rolls } = feel;
    let now = Beat {
        style: style.name(),
        pattern,
        length_bars: bars,
        swing,
        ghosts,
        rolls,
        channel_map,
        hits,
        seed,
    };

    let policy = policy_of(arguments.clear_first);
    if let Some(channel) = arguments.channel {
        let to = Destination { channel: Some(channel), pattern: Some(pattern), policy };
        return Ok(Written { now, change: add_in_beats(fl, to, &rows[&channel])?.change });
    }
    let sent = fl.preserving_view(|fl| handoff::deliver_rows(fl, &rows, pattern, policy))?;
    // Before and after are counts of the hits that were replaced or kept, and of the beat's own.
    let own_now = sent.added + sent.already_there;
    written(
        Change::new(
            Some(sent.removed + sent.already_there),
            sent.confirmed.then_some(own_now),
            sent.confirmed,
        ),
        now,
    )
}
