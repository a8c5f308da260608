//! One fault of a mix.

use humroll_fl::mixer::{MASTER, Track};
use humroll_score::ChannelIndex;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

/// high: the render distorts or lacks a part. medium: likely a mistake. low: may well be meant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Severity {
    High,
    Medium,
    Low,
}

// The gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Fault {
    MasterClipping,
    Solo,
    Unrouted,
    MasterHeadroom,
    HotInsert,
    Muted,
    EffectsBypassed,
    FaderHigh,
    FaderDown,
    EffectBypassed,
    SilentInsert,
    StraightToMaster,
}

/// A call of a tool.
#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub(super) struct Fix {
    tool: &'static str,
    arguments: Value,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Finding {
    pub(super) severity: Severity,
    pub(super) fault: Fault,
    pub(super) track: i64,
    /// If it is about one of the track's channels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) channel: Option<ChannelIndex>,
    /// What was read or measured.
    evidence: String,
    /// Null if no call would mend it.
    pub(super) fix: Option<Fix>,
}

impl Finding {
    pub(super) fn new(severity: Severity, fault: Fault, track: &Track, evidence: String) -> Self {
        Self { severity, fault, track: track.track, channel: None, evidence, fix: None }
    }

    pub(super) fn fixed_by(self, tool: &'static str, arguments: Value) -> Self {
        Self { fix: Some(Fix { tool, arguments }), ..self }
    }

    pub(super) fn in_channel(self, channel: ChannelIndex) -> Self {
        Self { channel: Some(channel), ..self }
    }

    /// Whether its fix changes the levels by an amount that cannot be known beforehand.
    pub(super) fn hides_sound(&self) -> bool {
        matches!(self.fault, Fault::Solo | Fault::Unrouted | Fault::Muted | Fault::EffectsBypassed)
    }
}

/// A track as a sentence starts with it. A producer knows an insert that has no name by its channels.
pub(super) fn label(track: &Track) -> String {
    const MOST_NAMED: usize = 3;
    let usual = format!("Insert {}", track.track);
    let channels =
        Vec::from_iter(track.channels.iter().take(MOST_NAMED).map(|it| it.name.as_str())).join(", ");
    match track.channels.len() {
        _ if track.track == MASTER => "The Master".to_owned(),
        _ if track.name != usual => format!("{usual} ({})", track.name),
        0 => usual,
        1..=MOST_NAMED => format!("{usual} ({channels})"),
        count => format!("{usual} ({channels} and {} more)", count - MOST_NAMED),
    }
}
