//! The values in FL that can be read, set, and so put back. Checkpoints store these names.

use humroll_link::{Call, call};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Pattern;

const METRONOME_BUTTON: u8 = 110;
const COUNTDOWN_BUTTON: u8 = 115;
/// Sets the value, and moves its control on screen.
const SET_AND_SHOW: u8 = 17;

/// A row of things that have a name, a colour, a mute and a solo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rack {
    Channels,
    Mixer,
    Playlist,
}

/// A channel's plugin if `slot` is -1, and otherwise an effect of mixer track `index`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Plugin {
    pub index: i64,
    pub slot: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    Tempo,
    Metronome,
    Countdown,
    SongMode,
    Playing,
    Recording,
    CurrentPattern,
    CurrentTrack,
    PatternName(i64),
    PatternColor(i64),
    PatternSteps(i64),
    Name(Rack, i64),
    Color(Rack, i64),
    Muted(Rack, i64),
    ChannelSelected(i64),
    ChannelVolume(i64),
    ChannelPan(i64),
    ChannelCents(i64),
    ChannelTrack(i64),
    TrackVolume(i64),
    TrackPan(i64),
    TrackSeparation(i64),
    TrackArmed(i64),
    Route(i64, i64),
    Send(i64, i64),
    EqGain(i64, i64),
    EqFrequency(i64, i64),
    Parameter(Plugin, i64),
}

impl Rack {
    /// The function, of three with the same arguments, that is this rack's.
    pub fn function(self, [channels, mixer, playlist]: [&'static str; 3]) -> &'static str {
        match self {
            Self::Channels => channels,
            Self::Mixer => mixer,
            Self::Playlist => playlist,
        }
    }
}

impl Control {
    pub fn read(self) -> Call {
        match self {
            Self::Tempo => call!("mixer.getCurrentTempo"),
            Self::Metronome => call!("general.getUseMetronome"),
            Self::Countdown => call!("general.getPrecount"),
            Self::SongMode => call!("transport.getLoopMode"),
            Self::Playing => call!("transport.isPlaying"),
            Self::Recording => call!("transport.isRecording"),
            Self::CurrentPattern => call!("patterns.patternNumber"),
            Self::CurrentTrack => call!("mixer.trackNumber"),
            Self::PatternName(pattern) => call!("patterns.getPatternName", pattern),
            Self::PatternColor(pattern) => call!("patterns.getPatternColor", pattern),
            Self::PatternSteps(pattern) => call!("patterns.getPatternLength", pattern),
            Self::Name(rack, index) => {
                call!(
                    rack.function(["channels.getChannelName", "mixer.getTrackName", "playlist.getTrackName"]),
                    index
                )
            }
            Self::Color(rack, index) => {
                call!(
                    rack.function([
                        "channels.getChannelColor",
                        "mixer.getTrackColor",
                        "playlist.getTrackColor"
                    ]),
                    index
                )
            }
            Self::Muted(rack, index) => {
                call!(
                    rack.function(["channels.isChannelMuted", "mixer.isTrackMuted", "playlist.isTrackMuted"]),
                    index
                )
            }
            Self::ChannelSelected(channel) => call!("channels.isChannelSelected", channel),
            Self::ChannelVolume(channel) => call!("channels.getChannelVolume", channel, 0),
            Self::ChannelPan(channel) => call!("channels.getChannelPan", channel),
            Self::ChannelCents(channel) => call!("channels.getChannelPitch", channel),
            Self::ChannelTrack(channel) => call!("channels.getTargetFxTrack", channel),
            Self::TrackVolume(track) => call!("mixer.getTrackVolume", track, 0),
            Self::TrackPan(track) => call!("mixer.getTrackPan", track),
            Self::TrackSeparation(track) => call!("mixer.getTrackStereoSep", track),
            Self::TrackArmed(track) => call!("mixer.isTrackArmed", track),
            Self::Route(from, to) => call!("mixer.getRouteSendActive", from, to),
            Self::Send(from, to) => call!("mixer.getRouteToLevel", from, to),
            Self::EqGain(track, band) => call!("mixer.getEqGain", track, band, 0),
            Self::EqFrequency(track, band) => call!("mixer.getEqFrequency", track, band, 0),
            Self::Parameter(Plugin { index, slot }, number) => {
                call!("plugins.getParamValue", number, index, slot)
            }
        }
    }

    /// What FL's answer to [`Self::read`] means.
    pub(super) fn interpret(self, raw: Value) -> Value {
        match self {
            Self::Tempo => json!(raw.as_f64().map(|thousandths| thousandths / 1000.0)),
            Self::PatternColor(_) | Self::Color(..) => json!(raw.as_i64().map(color_name)),
            Self::Metronome
            | Self::Countdown
            | Self::SongMode
            | Self::Playing
            | Self::Recording
            | Self::Muted(..)
            | Self::ChannelSelected(_)
            | Self::TrackArmed(_)
            | Self::Route(..) => json!(raw != false && raw != 0),
            _ => raw,
        }
    }

    /// The call that gives it `value`. Some only toggle, so it must be known to differ.
    pub(super) fn write(self, value: &Value) -> Call {
        let number = value.as_f64().unwrap_or_default();
        let text = value.as_str().unwrap_or_default();
        let color = u32::from_str_radix(text.trim_start_matches('#'), 16).unwrap_or_default();
        // An empty name brings FL's own back, which then follows its strip's number.
        let name = if self.default_name().is_some_and(|default| default == text) { "" } else { text };
        match self {
            Self::Tempo => call!("general.processRECEvent", (number * 1000.0).round() as i64, SET_AND_SHOW),
            Self::Metronome => call!("transport.globalTransport", METRONOME_BUTTON),
            Self::Countdown => call!("transport.globalTransport", COUNTDOWN_BUTTON),
            Self::SongMode => call!("transport.setLoopMode"),
            Self::Playing if value == true => call!("transport.start"),
            Self::Playing => call!("transport.stop"),
            Self::Recording => call!("transport.record"),
            Self::CurrentPattern => call!("patterns.jumpToPattern", value),
            Self::CurrentTrack => call!("mixer.setTrackNumber", value),
            Self::PatternName(pattern) => call!("patterns.setPatternName", pattern, name),
            Self::PatternColor(pattern) => call!("patterns.setPatternColor", pattern, color),
            Self::PatternSteps(pattern) => call!("patterns.setPatternLength", pattern, value),
            Self::Name(rack, index) => {
                let functions = ["channels.setChannelName", "mixer.setTrackName", "playlist.setTrackName"];
                call!(rack.function(functions), index, name)
            }
            Self::Color(rack, index) => {
                let functions = ["channels.setChannelColor", "mixer.setTrackColor", "playlist.setTrackColor"];
                call!(rack.function(functions), index, color)
            }
            Self::Muted(Rack::Channels, channel) => call!("channels.muteChannel", channel, value),
            Self::Muted(Rack::Mixer, track) => call!("mixer.muteTrack", track, value),
            Self::Muted(Rack::Playlist, track) => call!("playlist.muteTrack", track),
            Self::ChannelSelected(channel) => call!("channels.selectChannel", channel, value),
            Self::ChannelVolume(channel) => call!("channels.setChannelVolume", channel, value),
            Self::ChannelPan(channel) => call!("channels.setChannelPan", channel, value),
            Self::ChannelCents(channel) => call!("channels.setChannelPitch", channel, number.round() as i64),
            Self::ChannelTrack(channel) => call!("channels.setTargetFxTrack", channel, value),
            Self::TrackVolume(track) => call!("mixer.setTrackVolume", track, value),
            Self::TrackPan(track) => call!("mixer.setTrackPan", track, value),
            Self::TrackSeparation(track) => call!("mixer.setTrackStereoSep", track, value),
            Self::TrackArmed(track) => call!("mixer.armTrack", track),
            Self::Route(from, to) => call!("mixer.setRouteTo", from, to, value),
            Self::Send(from, to) => call!("mixer.setRouteToLevel", from, to, value),
            Self::EqGain(track, band) => call!("mixer.setEqGain", track, band, value),
            Self::EqFrequency(track, band) => call!("mixer.setEqFrequency", track, band, value),
            Self::Parameter(Plugin { index, slot }, number) => {
                call!("plugins.setParamValue", value, number, index, slot)
            }
        }
    }

    pub fn default_name(self) -> Option<String> {
        match self {
            Self::PatternName(pattern) => Some(Pattern::default_name(pattern)),
            Self::Name(Rack::Mixer, 0) => Some("Master".to_owned()),
            Self::Name(Rack::Mixer, track) => Some(format!("Insert {track}")),
            Self::Name(Rack::Playlist, track) => Some(format!("Track {track}")),
            _ => None,
        }
    }

    /// Whether `seen` is `wanted`, as nearly as FL stores it.
    pub fn agrees(self, seen: &Value, wanted: &Value) -> bool {
        let tolerance = match self {
            Self::TrackSeparation(_) => 1.0 / 127.0,
            Self::Tempo | Self::Parameter(..) | Self::EqGain(..) => 6e-4,
            _ => 2e-4,
        };
        match (seen.as_f64(), wanted.as_f64()) {
            (Some(seen), Some(wanted)) => (seen - wanted).abs() <= tolerance,
            _ if wanted == "" => self.default_name().is_some_and(|default| *seen == default),
            _ => seen == wanted,
        }
    }

    /// Playback is no part of a project: no checkpoint starts or arms it again.
    pub(super) fn is_fleeting(self) -> bool {
        matches!(self, Self::Playing | Self::Recording)
    }

    pub(super) fn pattern(self) -> Option<i64> {
        match self {
            Self::PatternName(pattern) | Self::PatternColor(pattern) | Self::PatternSteps(pattern) => {
                Some(pattern)
            }
            _ => None,
        }
    }
}

/// FL's colours are 0xRRGGBB, whatever its documentation says, under a top byte of its own.
pub fn color_name(color: i64) -> String {
    format!("#{:06X}", color & 0xFF_FFFF)
}
