//! What the producer has chosen for this computer, rather than for a sketch.

use std::{fs, path::Path};

use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode, Result};
use humroll_score::Share;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    home::{load_json, save_json},
    live::LivePreferences,
};

const FILE: &str = "preferences.json";

/// The choices that the window remembers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Preferences {
    /// The id of the microphone. Without one, the system's default.
    pub input_device: Option<String>,
    /// Which of its inputs, from 0. Without one, they are mixed.
    pub input_channel: Option<usize>,
    /// The id of the output. Without one, or while it cannot be opened, the system's default.
    pub output_device: Option<String>,
    /// How much later a sound is recorded than the devices say, from -1 to 1 s.
    pub delay: Seconds,
    /// Whether the microphone is open between takes, for the meter.
    pub meter: bool,
    /// Whether a take starts with a bar of clicks.
    pub count_in: bool,
    /// Whether the clicks go on through a take.
    pub metronome: bool,
    /// Whether a take is sung to FL Studio's playback.
    pub hum_along: bool,
    /// Whether the other lanes play with the metronome.
    pub backing: bool,
    /// Whether each pass of a loop makes a take: of the one that is marked in the window, or of FL Studio's.
    pub loop_recording: bool,
    /// Whether playback starts again at its end.
    pub looped: bool,
    /// From 0, for the voice alone, to 1, for the notes alone.
    pub blend: Share,
    /// Whether touched notes and played lanes sound through their channels in FL Studio, while that is linked.
    pub hear_in_fl: bool,
    /// How Live plays.
    pub live: LivePreferences,
    /// Whether the other lanes show behind the one being edited.
    pub ghosts: bool,
    /// Whether the window is light, rather than dark.
    pub light_theme: bool,
    /// Whether the window still offers to connect FL Studio.
    pub offers_guide: bool,
    /// The name of the kit with which a new recording of beatbox starts.
    pub kit: Option<String>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            input_device: None,
            input_channel: None,
            output_device: None,
            delay: Seconds(0.0),
            meter: true,
            count_in: false,
            metronome: false,
            hum_along: false,
            backing: false,
            loop_recording: true,
            looped: true,
            blend: Share::ALL,
            hear_in_fl: false,
            live: LivePreferences::default(),
            ghosts: true,
            light_theme: false,
            offers_guide: true,
            kit: None,
        }
    }
}

impl Preferences {
    /// The longest [`Self::delay`], either way.
    pub const LONGEST_DELAY: Seconds = Seconds(1.0);

    /// The cause, if one of them is out of range.
    pub fn check(&self) -> Result<(), &'static str> {
        (self.delay.0.abs() <= Self::LONGEST_DELAY.0).then_some(()).ok_or("the delay must be from -1 to 1 s")
    }

    /// A file that cannot be used is moved aside, so that the next save does not destroy it.
    pub(crate) fn load(home: &Path) -> Result<Self> {
        let checked = |read: Self| read.check().map(|()| read).map_err(str::to_owned);
        load_json(home, FILE).and_then(checked).map_err(|cause| {
            let path = home.join(FILE);
            let aside = path.with_extension("json.bad");
            let kept = if fs::rename(&path, &aside).is_ok() { &aside } else { &path }.display();
            let message = format!(
                "The preferences could not be read ({cause}), so the defaults are in use. Choose them again, \
                 or correct {kept} and name it {FILE}."
            );
            Error::new(ErrorCode::BadPreferences, message)
        })
    }

    /// A file that cannot be used is left for the window to report.
    pub(crate) fn saved_or_default(home: &Path) -> Self {
        load_json(home, FILE).unwrap_or_default()
    }

    pub(crate) fn save(&self, home: &Path) -> Result<()> {
        Ok(save_json(home, FILE, self)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_choice_of_the_first_format_is_read() {
        let text = include_str!("../tests/format-1/home/preferences.json");
        let read =
            serde_json::to_value(load_json::<Preferences>("tests/format-1/home".as_ref(), FILE).unwrap())
                .unwrap();
        for (name, stored) in serde_json::from_str::<serde_json::Map<_, _>>(text).unwrap() {
            assert_eq!(read[&name], stored, "{name}");
        }
    }

    #[test]
    fn a_file_with_a_mistake_is_named_and_kept() {
        let home = tempfile::tempdir().unwrap();
        for text in ["{\"meter\": yes}", "{\"delay\": 1e300}"] {
            fs::write(home.path().join(FILE), text).unwrap();
            assert!(Preferences::load(home.path()).unwrap_err().message.contains("preferences.json.bad"));
            Preferences::default().save(home.path()).unwrap();
            assert_eq!(fs::read_to_string(home.path().join("preferences.json.bad")).unwrap(), text);
        }
        fs::write(home.path().join(FILE), "\u{feff}{\r\n\"input_channel\": 1, \"newer\": 2\r\n}").unwrap();
        assert_eq!(Preferences::load(home.path()).unwrap().input_channel, Some(1));
    }
}
