//! What controls are called, for a person.

use std::fmt::{self, Display, Formatter};

use super::{CHANNEL_SLOT, Control, Plugin, Strip, StripKind};

impl Display for Strip {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self(StripKind::Channels, channel) => write!(f, "channel {channel}"),
            Self(StripKind::Mixer, track) => write!(f, "mixer track {track}"),
            Self(StripKind::Playlist, track) => write!(f, "Playlist track {track}"),
        }
    }
}

impl Display for Plugin {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self { index, slot: CHANNEL_SLOT } => write!(f, "the plugin of channel {index}"),
            Self { index, slot } => write!(f, "the effect in slot {slot} of mixer track {index}"),
        }
    }
}

impl Display for Control {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tempo => write!(f, "Tempo"),
            Self::Metronome => write!(f, "Metronome"),
            Self::Countdown => write!(f, "Count-in"),
            Self::WaitForInput => write!(f, "Wait for input"),
            Self::LoopRecord => write!(f, "Loop recording"),
            Self::StepEdit => write!(f, "Step editing"),
            Self::Swing => write!(f, "Swing"),
            Self::SongMode => write!(f, "Song mode"),
            Self::Playing => write!(f, "Playback"),
            Self::Recording => write!(f, "Recording"),
            Self::CurrentPattern => write!(f, "Current pattern"),
            Self::CurrentTrack => write!(f, "Current mixer track"),
            Self::PatternName(pattern) => write!(f, "Name of pattern {pattern}"),
            Self::PatternColor(pattern) => write!(f, "Colour of pattern {pattern}"),
            Self::PatternSteps(pattern) => write!(f, "Length in steps of pattern {pattern}"),
            Self::Name(strip) => write!(f, "Name of {strip}"),
            Self::Color(strip) => write!(f, "Colour of {strip}"),
            Self::Muted(strip) => write!(f, "Mute of {strip}"),
            Self::ChannelSelected(channel) => write!(f, "Selection of channel {channel}"),
            Self::ChannelVolume(channel) => write!(f, "Volume of channel {channel}"),
            Self::ChannelPan(channel) => write!(f, "Pan of channel {channel}"),
            Self::ChannelCents(channel) => write!(f, "Pitch in cents of channel {channel}"),
            Self::ChannelTrack(channel) => write!(f, "Mixer track of channel {channel}"),
            Self::TrackVolume(track) => write!(f, "Fader of mixer track {track}"),
            Self::TrackPan(track) => write!(f, "Pan of mixer track {track}"),
            Self::TrackSeparation(track) => write!(f, "Stereo separation of mixer track {track}"),
            Self::TrackArmed(track) => write!(f, "Arming of mixer track {track}"),
            Self::SlotsEnabled(track) => write!(f, "Effects of mixer track {track}"),
            Self::SlotEnabled(plugin) => write!(f, "Switch of {plugin}"),
            Self::SlotMix(plugin) => write!(f, "Mix of {plugin}"),
            Self::Route(from, to) => write!(f, "Send from mixer track {from} to {to}"),
            Self::Send(from, to) => write!(f, "Level of the send from mixer track {from} to {to}"),
            Self::EqGain(track, band) => write!(f, "Gain of EQ band {band} of mixer track {track}"),
            Self::EqFrequency(track, band) => write!(f, "Frequency of EQ band {band} of mixer track {track}"),
            Self::Parameter(plugin, number) => write!(f, "Parameter {number} of {plugin}"),
        }
    }
}
