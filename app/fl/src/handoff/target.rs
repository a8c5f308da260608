//! Getting FL's piano roll onto the right channel and pattern.

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{Flag, call, no_hotkey};
use humroll_score::{ChannelIndex, PatternNumber};

use crate::{
    notes::{MergeBaseKey, RollId},
    project::{Channel, Pattern, Selection},
    transaction::Transaction,
    window::PIANO_ROLL,
};

/// A piano roll that the project has.
#[derive(Clone)]
pub struct Target {
    /// Its channel.
    pub channel: Channel,
    /// Its pattern.
    pub pattern: Pattern,
}

impl Target {
    /// What is left out is FL's selected channel, or its current pattern.
    pub fn of(
        fl: &mut Transaction<'_>,
        channel: Option<ChannelIndex>,
        pattern: Option<PatternNumber>,
    ) -> Result<Self> {
        let now = Selection::read(fl)?;
        let index = channel.or(now.channel).ok_or_else(no_selected_channel)?;
        let number = pattern.unwrap_or(now.pattern);
        let (channel_name, pattern_name) =
            fl.read(&[call!("channels.getChannelName", index), call!("patterns.getPatternName", number)])?;
        // The script has checked both ranges.
        Ok(Self {
            channel: Channel { index, name: channel_name },
            pattern: Pattern { number, name: pattern_name },
        })
    }

    pub(crate) fn id(&self) -> RollId {
        RollId { pattern: self.pattern.number, channel: self.channel.index }
    }

    pub(crate) fn merge_base_key(&self, load: String) -> MergeBaseKey {
        MergeBaseKey { roll: self.id(), channel_name: self.channel.name.clone(), load }
    }

    /// An open roll ignores the selection, but takes it up when it reopens. Each step needs its own callback.
    pub fn select_and_open(&self, fl: &mut Transaction<'_>) -> Result<()> {
        // The pattern goes first, because changing it can move the roll to another channel.
        fl.execute(call!("patterns.jumpToPattern", self.pattern.number))?;
        self.reopen(fl)?;
        if self.is_current(fl)? {
            return Ok(());
        }
        fl.execute(call!("humroll.open_roll", self.channel.index))?;
        self.check(fl)
    }

    /// Gives the roll FL's keyboard focus, and says whether it lacked that.
    pub(super) fn focus(&self, fl: &mut Transaction<'_>) -> Result<bool> {
        let had_focus = has_focus(fl)?;
        // This also fails while a dialog is open, which would take the key.
        fl.execute(call!("ui.setFocused", PIANO_ROLL))?;
        if !had_focus && !has_focus(fl)? {
            self.check(fl)?;
            // Focusing a window that is on show may do nothing, while showing one focuses it.
            self.reopen(fl)?;
            self.check(fl)?;
            if !has_focus(fl)? {
                return Err(no_hotkey("the piano roll would not take the focus"));
            }
        }
        Ok(!had_focus)
    }

    /// No API names the roll's channel, but FL snaps the selection back to it.
    pub(super) fn check(&self, fl: &mut Transaction<'_>) -> Result<()> {
        if self.is_current(fl)? {
            return Ok(());
        }
        let message = format!(
            "FL Studio's piano roll is not on {}, {}, so nothing was written. Open that roll in FL, and \
             try again.",
            self.channel.name, self.pattern.name
        );
        Err(Error::new(ErrorCode::WrongRoll, message))
    }

    fn is_current(&self, fl: &mut Transaction<'_>) -> Result<bool> {
        let now = Selection::read(fl)?;
        Ok(now.channel == Some(self.channel.index) && now.pattern == self.pattern.number)
    }

    fn reopen(&self, fl: &mut Transaction<'_>) -> Result<()> {
        fl.execute(call!("ui.hideWindow", PIANO_ROLL))?;
        fl.execute(call!("channels.selectOneChannel", self.channel.index))?;
        fl.execute(call!("ui.showWindow", PIANO_ROLL))
    }
}

pub(crate) fn no_selected_channel() -> Error {
    Error::new(ErrorCode::NoChannel, "No channel is selected in FL Studio. Select one there, or name one.")
}

fn has_focus(fl: &mut Transaction<'_>) -> Result<bool> {
    fl.read_one(call!("ui.getFocused", PIANO_ROLL)).map(Flag::is_set)
}
