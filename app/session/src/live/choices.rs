//! What the producer chooses about Live.

use humroll_dsp::live::LiveSettings;
use humroll_score::Share;
use humroll_sketch::Settings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where live notes go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LiveDestination {
    /// The lane's channel in FL Studio; without FL, the built-in synthesiser.
    #[default]
    Auto,
    /// The lane's channel in FL Studio, or nothing.
    Fl,
    /// The built-in synthesiser.
    Synth,
    /// A MIDI port.
    Midi,
}

/// How Live plays on this computer. Whether it is on is never remembered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LivePreferences {
    /// Where the notes go.
    pub destination: LiveDestination,
    /// The name of the MIDI port. Without one, humroll makes its own, which it cannot on Windows.
    pub port: Option<String>,
    /// From 0, at which notes come soonest, to 1, at which fewest are wrong.
    pub steadiness: Share,
    /// Whether only the notes of the sketch's key are played.
    pub in_key: bool,
    /// Whether the pitch wheel follows the voice.
    pub bend: bool,
}

impl Default for LivePreferences {
    fn default() -> Self {
        let usual = LiveSettings::default();
        Self {
            destination: LiveDestination::default(),
            port: None,
            steadiness: f64::from(usual.steadiness).try_into().unwrap_or(Share::HALF),
            in_key: false,
            bend: usual.bend,
        }
    }
}

/// The part that Live plays.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LivePlan {
    /// The id of the lane whose channel, sound, key, transposition and kit apply. Live follows its changes.
    pub lane: Option<String>,
    /// What applies without that lane.
    pub settings: Settings,
}
