//! The values in FL that can be read, set, and so put back. Checkpoints store these names.

mod label;
mod value;

use humroll_link::{ApiCall, call};
use humroll_score::{ChannelIndex, PatternNumber};
use serde::{Deserialize, Serialize};

pub use value::ControlValue;

/// Asks FL for a position or a length in milliseconds.
pub const MILLISECONDS: u8 = 0;
/// Asks for it in ticks.
pub const TICKS: u8 = 2;
/// FL counts the tempo in thousandths of a beat per minute.
pub const TEMPO_UNITS_PER_BPM: f64 = 1000.0;

const METRONOME_BUTTON: u8 = 110;
const WAIT_FOR_INPUT_BUTTON: u8 = 111;
const LOOP_RECORD_BUTTON: u8 = 113;
const STEP_EDIT_BUTTON: u8 = 114;
const COUNTDOWN_BUTTON: u8 = 115;
/// A slot's switch reads as a number, and is on from here up.
const LEAST_THAT_IS_ON: f64 = 0.5;
/// Sets the value, and moves its control on screen.
const SET_AND_SHOW: u8 = 17;
// FL stores a value in steps, so it reads back up to this far from what was written.
const SEVEN_BIT_TOLERANCE: f64 = 1.0 / 127.0;
const COARSE_TOLERANCE: f64 = 6e-4;
const FINE_TOLERANCE: f64 = 2e-4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StripKind {
    Channels,
    Mixer,
    Playlist,
}

/// A channel or a track, which has a name, a colour, a mute and a solo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Strip(pub(crate) StripKind, pub(crate) i64);

impl Strip {
    /// A channel of the channel rack.
    pub fn channel(index: ChannelIndex) -> Self {
        Self(StripKind::Channels, index.0)
    }

    /// A track of the mixer. 0 is the Master.
    pub fn mixer(track: i64) -> Self {
        Self(StripKind::Mixer, track)
    }

    /// A track of the Playlist, from 1.
    pub fn playlist(track: i64) -> Self {
        Self(StripKind::Playlist, track)
    }
}

/// The slot of a channel's own plugin.
pub const CHANNEL_SLOT: i64 = -1;
/// How many effect slots a mixer track has.
pub const SLOTS: i64 = 10;

/// A channel's plugin if `slot` is [`CHANNEL_SLOT`], and otherwise an effect of mixer track `index`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Plugin {
    /// The channel or the mixer track.
    pub index: i64,
    /// The effect's slot, from 0.
    pub slot: i64,
}

/// A value in FL that can be read and set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    /// In beats per minute.
    Tempo,
    /// Whether the metronome is on.
    Metronome,
    /// Whether FL counts in before recording.
    Countdown,
    /// Whether playback waits for a note or a key.
    WaitForInput,
    /// Whether recording loops.
    LoopRecord,
    /// Whether played notes are entered step by step.
    StepEdit,
    /// The swing of the whole channel rack, from 0 to 1.
    Swing,
    /// Whether FL plays the song, and not the current pattern.
    SongMode,
    /// Whether FL is playing.
    Playing,
    /// Whether recording is armed.
    Recording,
    /// The current pattern's number.
    CurrentPattern,
    /// The current mixer track.
    CurrentTrack,
    /// A pattern's name.
    PatternName(PatternNumber),
    /// A pattern's colour, as `#RRGGBB`.
    PatternColor(PatternNumber),
    /// A pattern's length, in sixteenth notes.
    PatternSteps(PatternNumber),
    /// A strip's name.
    Name(Strip),
    /// A strip's colour, as `#RRGGBB`.
    Color(Strip),
    /// Whether a strip is muted.
    Muted(Strip),
    /// Whether a channel is selected.
    ChannelSelected(ChannelIndex),
    /// From 0 to 1.
    ChannelVolume(ChannelIndex),
    /// From -1 to 1.
    ChannelPan(ChannelIndex),
    /// A channel's tuning.
    ChannelCents(ChannelIndex),
    /// The mixer track that a channel feeds.
    ChannelTrack(ChannelIndex),
    /// A mixer track's fader, from 0 to 1.
    TrackVolume(i64),
    /// From -1 to 1.
    TrackPan(i64),
    /// A mixer track's stereo separation, from -1 to 1.
    TrackSeparation(i64),
    /// Whether a mixer track is armed for recording audio.
    TrackArmed(i64),
    /// Whether a mixer track's effects are on, as a whole.
    SlotsEnabled(i64),
    /// Whether one effect is on.
    SlotEnabled(Plugin),
    /// An effect's mix, from 0 (dry) to 1 (wet).
    SlotMix(Plugin),
    /// Whether the first mixer track sends to the second.
    Route(i64, i64),
    /// The level of that send, from 0 to 1.
    Send(i64, i64),
    /// Of a mixer track and a band, from 0 to 1.
    EqGain(i64, i64),
    /// Of a mixer track and a band, as a share of the knob's travel.
    EqFrequency(i64, i64),
    /// A plugin's parameter of this number, from 0 to 1.
    Parameter(Plugin, i64),
}

impl StripKind {
    /// The function, of three with the same arguments, that is for this kind of strip.
    pub(crate) fn function(self, [channels, mixer, playlist]: [&'static str; 3]) -> &'static str {
        match self {
            Self::Channels => channels,
            Self::Mixer => mixer,
            Self::Playlist => playlist,
        }
    }
}

impl Control {
    /// The call that reads it, in FL's own terms.
    pub fn read(self) -> ApiCall {
        match self {
            Self::Tempo => call!("mixer.getCurrentTempo"),
            Self::Metronome => call!("general.getUseMetronome"),
            Self::Countdown => call!("general.getPrecount"),
            Self::WaitForInput => call!("ui.isStartOnInputEnabled"),
            Self::LoopRecord => call!("ui.isLoopRecEnabled"),
            Self::StepEdit => call!("ui.getStepEditMode"),
            Self::Swing => call!("channels.getSwing"),
            Self::SongMode => call!("transport.getLoopMode"),
            Self::Playing => call!("transport.isPlaying"),
            Self::Recording => call!("transport.isRecording"),
            Self::CurrentPattern => call!("patterns.patternNumber"),
            Self::CurrentTrack => call!("mixer.trackNumber"),
            Self::PatternName(pattern) => call!("patterns.getPatternName", pattern),
            Self::PatternColor(pattern) => call!("patterns.getPatternColor", pattern),
            Self::PatternSteps(pattern) => call!("patterns.getPatternLength", pattern),
            Self::Name(Strip(kind, index)) => {
                call!(
                    kind.function(["channels.getChannelName", "mixer.getTrackName", "playlist.getTrackName"]),
                    index
                )
            }
            Self::Color(Strip(kind, index)) => {
                call!(
                    kind.function([
                        "channels.getChannelColor",
                        "mixer.getTrackColor",
                        "playlist.getTrackColor"
                    ]),
                    index
                )
            }
            Self::Muted(Strip(kind, index)) => {
                call!(
                    kind.function(["channels.isChannelMuted", "mixer.isTrackMuted", "playlist.isTrackMuted"]),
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
            Self::SlotsEnabled(track) => call!("mixer.isTrackSlotsEnabled", track),
            Self::SlotEnabled(Plugin { index, slot }) => call!("humroll.read_slot_switch", index, slot),
            Self::SlotMix(Plugin { index, slot }) => call!("humroll.read_slot_mix", index, slot),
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
    pub(crate) fn interpret(self, raw: ControlValue) -> ControlValue {
        match self {
            Self::Tempo => raw.as_f64().map(|thousandths| thousandths / TEMPO_UNITS_PER_BPM).into(),
            Self::PatternColor(_) | Self::Color(..) => raw.as_i64().map(color_name).into(),
            // Of an event that it does not know, FL says -1.
            Self::SlotEnabled(_) | Self::SlotMix(_) if raw.as_f64().is_none_or(|value| value < 0.0) => {
                ControlValue::Unknown
            }
            Self::SlotEnabled(_) => raw.as_f64().map(|value| value >= LEAST_THAT_IS_ON).into(),
            Self::Metronome
            | Self::Countdown
            | Self::WaitForInput
            | Self::LoopRecord
            | Self::StepEdit
            | Self::SlotsEnabled(_)
            | Self::SongMode
            | Self::Playing
            | Self::Recording
            | Self::Muted(..)
            | Self::ChannelSelected(_)
            | Self::TrackArmed(_)
            | Self::Route(..) => {
                ControlValue::Flag(!matches!(raw, ControlValue::Flag(false) | ControlValue::Integer(0)))
            }
            _ => raw,
        }
    }

    /// The call that gives it `value`. Some only toggle, so it must be known to differ.
    pub(crate) fn write(self, value: &ControlValue) -> ApiCall {
        let number = value.as_f64().unwrap_or_default();
        let text = value.as_str().unwrap_or_default();
        let color = u32::from_str_radix(text.trim_start_matches('#'), 16).unwrap_or_default();
        // An empty name brings FL's own back, which then follows its strip's number.
        let name = if self.default_name().is_some_and(|default| default == text) { "" } else { text };
        match self {
            Self::Tempo => {
                call!("general.processRECEvent", (number * TEMPO_UNITS_PER_BPM).round() as i64, SET_AND_SHOW)
            }
            Self::Metronome => call!("transport.globalTransport", METRONOME_BUTTON),
            Self::Countdown => call!("transport.globalTransport", COUNTDOWN_BUTTON),
            Self::WaitForInput => call!("transport.globalTransport", WAIT_FOR_INPUT_BUTTON),
            Self::LoopRecord => call!("transport.globalTransport", LOOP_RECORD_BUTTON),
            Self::StepEdit => call!("transport.globalTransport", STEP_EDIT_BUTTON),
            Self::Swing => call!("channels.setSwing", value),
            Self::SongMode => call!("transport.setLoopMode"),
            Self::Playing if value.is_on() => call!("transport.start"),
            Self::Playing => call!("transport.stop"),
            Self::Recording => call!("transport.record"),
            Self::CurrentPattern => call!("patterns.jumpToPattern", value),
            Self::CurrentTrack => call!("mixer.setTrackNumber", value),
            Self::PatternName(pattern) => call!("patterns.setPatternName", pattern, name),
            Self::PatternColor(pattern) => call!("patterns.setPatternColor", pattern, color),
            Self::PatternSteps(pattern) => call!("patterns.setPatternLength", pattern, value),
            Self::Name(Strip(kind, index)) => {
                let functions = ["channels.setChannelName", "mixer.setTrackName", "playlist.setTrackName"];
                call!(kind.function(functions), index, name)
            }
            Self::Color(Strip(kind, index)) => {
                let functions = ["channels.setChannelColor", "mixer.setTrackColor", "playlist.setTrackColor"];
                call!(kind.function(functions), index, color)
            }
            Self::Muted(Strip(StripKind::Channels, channel)) => call!("channels.muteChannel", channel, value),
            Self::Muted(Strip(StripKind::Mixer, track)) => call!("mixer.muteTrack", track, value),
            Self::Muted(Strip(StripKind::Playlist, track)) => call!("playlist.muteTrack", track),
            Self::ChannelSelected(channel) => call!("channels.selectChannel", channel, value),
            Self::ChannelVolume(channel) => call!("channels.setChannelVolume", channel, value),
            Self::ChannelPan(channel) => call!("channels.setChannelPan", channel, value),
            Self::ChannelCents(channel) => call!("channels.setChannelPitch", channel, number.round() as i64),
            Self::ChannelTrack(channel) => call!("channels.setTargetFxTrack", channel, value),
            Self::TrackVolume(track) => call!("mixer.setTrackVolume", track, value),
            Self::TrackPan(track) => call!("mixer.setTrackPan", track, value),
            Self::TrackSeparation(track) => call!("mixer.setTrackStereoSep", track, value),
            Self::TrackArmed(track) => call!("mixer.armTrack", track),
            Self::SlotsEnabled(track) => call!("mixer.enableTrackSlots", track, value),
            Self::SlotEnabled(Plugin { index, slot }) => call!("humroll.set_slot_switch", index, slot, value),
            Self::SlotMix(Plugin { index, slot }) => call!("humroll.set_slot_mix", index, slot, value),
            Self::Route(from, to) => call!("mixer.setRouteTo", from, to, value),
            Self::Send(from, to) => call!("mixer.setRouteToLevel", from, to, value),
            Self::EqGain(track, band) => call!("mixer.setEqGain", track, band, value),
            Self::EqFrequency(track, band) => call!("mixer.setEqFrequency", track, band, value),
            Self::Parameter(Plugin { index, slot }, number) => {
                call!("plugins.setParamValue", value, number, index, slot)
            }
        }
    }

    /// If it is a name, the one that FL shows until the user gives one.
    pub fn default_name(self) -> Option<String> {
        match self {
            Self::PatternName(pattern) => Some(default_pattern_name(pattern)),
            Self::Name(Strip(StripKind::Mixer, 0)) => Some("Master".to_owned()),
            Self::Name(Strip(StripKind::Mixer, track)) => Some(format!("Insert {track}")),
            Self::Name(Strip(StripKind::Playlist, track)) => Some(format!("Track {track}")),
            _ => None,
        }
    }

    /// Whether `seen` is `wanted`, as nearly as FL stores it.
    pub fn agrees(self, seen: &ControlValue, wanted: &ControlValue) -> bool {
        let tolerance = match self {
            Self::TrackSeparation(_) | Self::Swing | Self::SlotMix(_) => SEVEN_BIT_TOLERANCE,
            Self::Tempo | Self::Parameter(..) | Self::EqGain(..) => COARSE_TOLERANCE,
            _ => FINE_TOLERANCE,
        };
        match (seen.as_f64(), wanted.as_f64()) {
            (Some(seen), Some(wanted)) => (seen - wanted).abs() <= tolerance,
            _ if wanted.as_str() == Some("") => {
                self.default_name().is_some_and(|default| *seen == default.into())
            }
            _ => seen == wanted,
        }
    }

    /// Playback is no part of a project: no checkpoint starts or arms it again.
    pub(crate) fn is_transient(self) -> bool {
        matches!(self, Self::Playing | Self::Recording)
    }

    pub(crate) fn pattern(self) -> Option<PatternNumber> {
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

pub(crate) fn default_pattern_name(number: PatternNumber) -> String {
    format!("Pattern {number}")
}
