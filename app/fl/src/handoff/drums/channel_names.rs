//! Guessing a drum row's channel from the names in FL's channel rack.

use humroll_score::DrumRow;

use crate::{handoff::name::Name, project::Channel};

/// What a name says that a channel or a row plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instrument {
    Kick,
    Snare,
    Clap,
    Rim,
    /// A hi-hat that is not said to be open or closed.
    Hat,
    ClosedHat,
    OpenHat,
}

/// The words for each. The first that a name has decides, so "Snare rim" is a rim.
const WORDS: [(Instrument, &[&str]); 7] = [
    (Instrument::Rim, &["rim", "rimshot", "sidestick", "rs"]),
    (Instrument::Kick, &["kick", "kickdrum", "bassdrum", "kik", "kck", "bd"]),
    (Instrument::Snare, &["snare", "snaredrum", "snr", "sd", "sn"]),
    (Instrument::Clap, &["clap", "handclap", "clp", "cp"]),
    (Instrument::OpenHat, &["openhat", "openhihat", "hatopen", "ophat", "ohat", "ohh", "hho", "oh"]),
    (Instrument::ClosedHat, &["closedhat", "closedhihat", "hatclosed", "clhat", "chh", "hhc", "ch"]),
    (Instrument::Hat, &["hat", "hihat", "highhat", "hh"]),
];
const OPEN: [&str; 4] = ["open", "opened", "op", "o"];
const CLOSED: [&str; 4] = ["closed", "close", "cl", "c"];
/// A channel with one of these in its name plays no single hit: it is a loop, an automation clip or a voice.
#[rustfmt::skip]
const NO_DRUM: [&str; 14] = [
    "loop", "fill", "sidechain", "trigger", "automation", "volume", "panning", "level", "cutoff", "vocal", "vox",
    "voice", "choir", "chant",
];

/// The channel of `row`: the one chosen for it, or else the one whose name suits it best.
pub fn channel_of_row<'c>(row: &DrumRow, channels: &'c [Channel]) -> Option<&'c Channel> {
    if let Some(chosen) = row.channel {
        return channels.iter().find(|channel| channel.index == chosen);
    }
    if let Some(namesake) = channels.iter().find(|channel| row.is_named(channel.name.trim())) {
        return Some(namesake);
    }
    let named = channels.iter().map(|channel| (channel, Name::of(&channel.name)));
    let drums = Vec::from_iter(named.filter(|(_, name)| !name.has_any(&NO_DRUM)));
    // The name that says least besides is the plainest: "Kick" before "Reverse kick".
    let plainest = |suits: &dyn Fn(&Name) -> bool| {
        let suitable = drums.iter().filter(|(_, name)| suits(name));
        suitable.min_by_key(|(_, name)| name.words.len()).map(|&(channel, _)| channel)
    };

    let own_name = Name::of(&row.name);
    // A standard row is its drum, whatever it has been renamed to.
    let standard = row.drum().and_then(|_| Name::of(&DrumRow::of_note(row.note).name).instrument());
    let Some(instrument) = own_name.instrument().or(standard) else {
        let noun = own_name.words.last()?;
        let has_all = |name: &Name| own_name.words.iter().all(|word| name.has_any(&[word]));
        return plainest(&has_all).or_else(|| plainest(&|name| name.has_any(&[noun])));
    };
    let choices: &[Instrument] = match instrument {
        Instrument::OpenHat => &[Instrument::OpenHat, Instrument::Hat, Instrument::ClosedHat],
        Instrument::ClosedHat => &[Instrument::ClosedHat, Instrument::Hat],
        Instrument::Hat => &[Instrument::Hat, Instrument::ClosedHat],
        _ => &[instrument],
    };
    choices.iter().find_map(|&choice| plainest(&|name| name.instrument() == Some(choice)))
}

/// Whether a channel of this name plays one drum.
pub(in crate::handoff) fn names_a_drum(name: &Name) -> bool {
    name.instrument().is_some()
}

impl Name {
    fn instrument(&self) -> Option<Instrument> {
        // Two letters are also a producer's initials, as in "BD Snare", so they count only where no word does.
        let in_full = |words: &[&str]| words.iter().any(|word| word.len() > 2 && self.has_any(&[word]));
        let found = WORDS.iter().find(|(_, words)| in_full(words));
        let &(instrument, _) = found.or_else(|| WORDS.iter().find(|(_, words)| self.has_any(words)))?;
        Some(match instrument {
            Instrument::Hat if self.has_any(&OPEN) || self.has_any(&["oh"]) => Instrument::OpenHat,
            Instrument::Hat if self.has_any(&CLOSED) || self.has_any(&["ch"]) => Instrument::ClosedHat,
            _ => instrument,
        })
    }
}

#[cfg(test)]
mod tests {
    use humroll_score::ChannelIndex;

    use super::*;

    fn guess<'n>(row: &DrumRow, names: &[&'n str]) -> Option<&'n str> {
        let channel =
            |(index, name): (i64, &&str)| Channel { index: ChannelIndex(index), name: (*name).into() };
        let channels = Vec::from_iter((0..).zip(names).map(channel));
        channel_of_row(row, &channels).map(|channel| names[channel.index.0 as usize])
    }

    fn guesses<'n>(names: &[&'n str]) -> [&'n str; 4] {
        DrumRow::standard().map(|row| guess(&row, names).unwrap_or("none"))
    }

    #[test]
    fn the_usual_names_are_known_in_any_order() {
        for kit in [
            ["Kick", "Snare", "Hat", "Hat"],
            ["808 Kick", "808 Snare", "808 HiHat", "808 HiHat"],
            ["BD", "SD", "HH", "HH open"],
            ["909 BD", "909 SD", "909 CH", "909 OH"],
            ["Kick_01", "snare02", "Hi-Hat", "Hi-Hat (Open)"],
            ["TRKick", "BD Snare", "HatClosed", "OpenHH"],
            ["Bass Drum", "SNR 3", "closed hats", "open hats"],
            ["KICKS", "Snares", "CHH", "OHH"],
            ["kik", "Snare Top", "Hat CL", "Hat OH"],
            ["Kick", "Snare", "Closed HH", "Closed HH"],
        ] {
            let mut names = [&["808", "Bass", "Clap", "Snare Rim"][..], &kit].concat();
            assert_eq!(guesses(&names), kit);
            names.reverse();
            assert_eq!(guesses(&names), kit);
        }
    }

    #[test]
    fn what_only_looks_like_a_drum_is_none() {
        let names = [
            "808",
            "Bass",
            "808 Bass",
            "Sub",
            "What",
            "Chords",
            "Sidekick",
            "Kick - Volume",
            "Hat Loop",
            "Vocal Oh",
            "Snare Fill",
            "Clap",
            "",
            "音楽",
        ];
        assert_eq!(guesses(&names), ["none"; 4]);
        assert_eq!(guesses(&["Open Hat"]), ["none", "none", "none", "Open Hat"]);
    }

    #[test]
    fn the_plainest_name_wins_and_then_the_first() {
        assert_eq!(guesses(&["Reverse Kick", "Kick 2", "Kick 1"])[0], "Kick 2");
        assert_eq!(guesses(&["Kick 2", "kick"])[0], "kick");
    }

    #[test]
    fn the_producers_own_rows_go_by_their_names() {
        let names = ["Kick", "909 CP", "Rimshot", "Tom Hi", "Tom Low", "Shakers", "Zap!", "Fill"];
        let own = |name| guess(&DrumRow::beside(&DrumRow::standard(), name).unwrap(), &names);
        let found = ["Clap", "Rim", "Low tom", "Floor tom", "Shaker", "zap", "Fill", "Crash", "1"].map(own);
        let meant = ["909 CP", "Rimshot", "Tom Low", "Tom Hi", "Shakers", "Zap!", "Fill", "", ""];
        assert_eq!(found.map(Option::unwrap_or_default), meant);
    }

    #[test]
    fn a_choice_overrules_the_guess_and_a_renamed_kick_is_still_one() {
        let [kick, ..] = DrumRow::standard();
        let chosen = |index| DrumRow { channel: Some(ChannelIndex(index)), ..kick.clone() };
        assert_eq!([1, 2].map(|index| guess(&chosen(index), &["Kick", "Bass"])), [Some("Bass"), None]);
        assert_eq!(guess(&DrumRow { name: "Boom".into(), ..kick }, &["Bass", "BD"]), Some("BD"));
    }
}
