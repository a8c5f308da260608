//! Guessing a lane's channel from its name and its preset, and the names in FL's channel rack.

use humroll_score::Sound;

use super::{drums::names_a_drum, name::Name};
use crate::project::Channel;

/// The words for each kind of part, the likeliest first. A lane whose name has one is of that kind.
const LEAD: &[&str] = &["lead", "melody", "topline", "hook", "solo"];
const BASS: &[&str] = &["bass", "bassline", "sub", "reese", "808"];
const EIGHT_OH_EIGHT: &[&str] = &["808", "sub", "bass", "bassline"];
const CHORDS: &[&str] = &["chord", "keys", "piano", "rhodes", "pad", "organ", "string"];
const KEYS: &[&str] = &["keys", "piano", "rhodes", "organ", "chord"];
const PAD: &[&str] = &["pad", "string", "chord"];
const PLUCK: &[&str] = &["pluck", "arp", "bell", "lead"];
const WHISTLE: &[&str] = &["whistle", "flute", "lead", "melody"];
const DRUMS: &[&str] = &["drum", "drumkit", "kit", "fpc"];

/// A channel with one of these in its name plays no notes: it is a loop or an automation clip.
const NO_INSTRUMENT: [&str; 7] = ["loop", "sidechain", "automation", "volume", "panning", "level", "cutoff"];
/// What humroll and FL call things that have no name, which is no likeness.
const NO_NAME: [&str; 5] = ["lane", "track", "channel", "sampler", "take"];

/// The channel that has a lane's name, or all its words; or else one for the kind of part that its name or its
/// preset says it is.
pub fn channel_of_lane<'c>(
    name: &str,
    preset: Option<Sound>,
    channels: &'c [Channel],
) -> Option<&'c Channel> {
    let own = Name::of(name);
    let is_named = !name.trim().is_empty() && !own.has_any(&NO_NAME);
    let is_namesake = |channel: &&Channel| channel.name.trim().to_lowercase() == name.trim().to_lowercase();
    if let Some(namesake) = channels.iter().find(is_namesake).filter(|_| is_named) {
        return Some(namesake);
    }
    let named = channels.iter().map(|channel| (channel, Name::of(&channel.name)));
    // "Bass drum" and "808 Kick" are no basses.
    let instruments =
        Vec::from_iter(named.filter(|(_, name)| !name.has_any(&NO_INSTRUMENT) && !names_a_drum(name)));
    // The name that says least besides is the plainest: "Bass" before "Bass layer".
    let plainest = |suits: &dyn Fn(&Channel, &Name) -> bool| {
        let suitable = instruments.iter().filter(|(channel, name)| suits(channel, name));
        suitable.min_by_key(|(_, name)| name.words.len()).map(|&(channel, _)| channel)
    };
    let by_words = || {
        let has_all = |_: &Channel, name: &Name| own.words.iter().all(|word| name.has_any(&[word]));
        plainest(&has_all).filter(|_| is_named && !own.words.is_empty())
    };
    let by_kind = |words: &[&str]| {
        words.iter().find_map(|word| plainest(&|channel, name| has_word(&channel.name, name, word)))
    };
    let kinds = [LEAD, BASS, EIGHT_OH_EIGHT, CHORDS, KEYS, PAD, PLUCK, WHISTLE];
    let rank = |words: &[&str]| words.iter().position(|word| has_word(name, &own, word));
    let named_kind =
        kinds.into_iter().filter_map(|words| Some((rank(words)?, words))).min_by_key(|&(rank, _)| rank);
    let named_kind = named_kind.map(|(_, words)| words).filter(|_| preset != Some(Sound::Drums));
    by_words().or_else(|| by_kind(named_kind?)).or_else(|| by_kind(words_for(preset?)))
}

/// A [`Name`] has no numbers, and "808" is one.
fn has_word(text: &str, name: &Name, word: &str) -> bool {
    name.has_any(&[word]) || text.split(|letter: char| !letter.is_ascii_digit()).any(|number| number == word)
}

fn words_for(preset: Sound) -> &'static [&'static str] {
    match preset {
        Sound::Lead => LEAD,
        Sound::Bass => BASS,
        Sound::EightOhEight => EIGHT_OH_EIGHT,
        Sound::Chords => CHORDS,
        Sound::Keys => KEYS,
        Sound::Pad => PAD,
        Sound::Pluck => PLUCK,
        Sound::Whistle => WHISTLE,
        Sound::Drums => DRUMS,
    }
}

#[cfg(test)]
mod tests {
    use humroll_score::ChannelIndex;

    use super::*;

    fn guess<'n>(name: &str, preset: Option<Sound>, names: &[&'n str]) -> Option<&'n str> {
        let channel =
            |(index, name): (i64, &&str)| Channel { index: ChannelIndex(index), name: (*name).into() };
        let channels = Vec::from_iter((0..).zip(names).map(channel));
        channel_of_lane(name, preset, &channels).map(|channel| names[channel.index.0 as usize])
    }

    #[test]
    fn a_name_comes_before_its_kind_and_that_before_the_preset() {
        let rack =
            ["808 Kick", "Sub", "Bass layer", "FLEX Bass", "Serum Lead", "Pad", "Grand Piano", "808", "FPC"];
        for (name, preset, meant) in [
            ("pad", Some(Sound::Bass), "Pad"),
            ("Piano", Some(Sound::Lead), "Grand Piano"),
            ("Verse melody", Some(Sound::Bass), "Serum Lead"),
            ("Chords", None, "Grand Piano"),
            ("Bassline 2", None, "Bass layer"),
            ("Lane 2", Some(Sound::EightOhEight), "808"),
            ("Tuesday", Some(Sound::Whistle), "Serum Lead"),
            ("Hook", Some(Sound::Drums), "FPC"),
            ("", Some(Sound::Pad), "Pad"),
        ] {
            assert_eq!(guess(name, preset, &rack), Some(meant), "{name}");
        }
    }

    #[test]
    fn drums_clips_and_nameless_things_are_never_guessed() {
        let rack =
            ["808 Kick", "Bass Drum", "Bass - Cutoff", "Bass loop", "Channel 2", "Fast Lane", "", "Lead"];
        assert_eq!(guess("Bass", Some(Sound::EightOhEight), &rack), None);
        for name in ["Lane 1", "Channel 2", "", "2", "Demo hum"] {
            assert_eq!(guess(name, None, &rack), None, "{name}");
        }
    }
}
