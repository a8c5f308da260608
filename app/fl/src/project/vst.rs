//! Telling a VST from FL's own instruments, which alone follow slide notes.

use std::ops::Range;

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{EACH, Flag, call};
use humroll_score::ChannelIndex;

use super::{Channel, Project};
use crate::transaction::Transaction;

/// FL names no plugin's format, but it gives every plugin that it wraps this many parameters.
const VST_PARAMETERS: i64 = 4240;
/// The slot of a channel's own plugin.
const GENERATOR: i64 = -1;

impl Channel {
    /// What a lane with slides gets here, if this is a VST.
    pub fn ignores_slides(&self) -> String {
        format!(
            "{} is a VST, which ignores slide notes, so it gets overlapping notes instead. Turn on its legato or \
             glide mode.",
            self.name
        )
    }
}

impl Project {
    /// The channel `chosen`, or else the selected one, if that holds a VST.
    pub fn vst_at(&self, chosen: Option<ChannelIndex>) -> Option<&Channel> {
        let index = chosen.or(self.selected_channel).filter(|index| self.vst_channels.contains(index))?;
        self.channels.iter().find(|channel| channel.index == index)
    }
}

impl Transaction<'_> {
    /// Those among these channels that hold a VST. There are none where FL cannot tell, as an old one cannot while
    /// its rack shows a group.
    pub fn vst_channels(&mut self, indices: Range<i64>) -> Result<Vec<ChannelIndex>> {
        let read = || -> Result<_> {
            let has_plugin: Vec<Flag> =
                self.read_each(call!("plugins.isValid", EACH, GENERATOR), indices.clone())?;
            let with_plugin = indices.zip(has_plugin).filter(|(_, has_plugin)| has_plugin.is_set());
            let channels = Vec::from_iter(with_plugin.map(|(index, _)| ChannelIndex(index)));
            let calls = channels.iter().map(|&channel| call!("plugins.getParamCount", channel, GENERATOR));
            let counts: Vec<i64> = self.read_all(&Vec::from_iter(calls))?;
            let wrapped = channels.into_iter().zip(counts).filter(|&(_, count)| count == VST_PARAMETERS);
            Ok(wrapped.map(|(channel, _)| channel).collect())
        };
        match read() {
            Err(Error { code: ErrorCode::Unsupported | ErrorCode::Grouped, .. }) => Ok(Vec::new()),
            outcome => outcome,
        }
    }

    /// Whether this channel holds a VST.
    pub fn is_vst(&mut self, channel: ChannelIndex) -> Result<bool> {
        Ok(!self.vst_channels(channel.0..channel.0 + 1)?.is_empty())
    }
}
