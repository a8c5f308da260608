//! Getting FL's piano roll onto the right channel and pattern.

use super::Delivery;
use crate::{
    Channel, Pattern,
    error::{FlError, Result},
    host::no_hotkey,
    link::{Call, Flag, Session},
    project::Position,
};

const PIANO_ROLL: u8 = 3;
/// Added to a channel's first event id, it names the channel's notes.
const REC_CHAN_PIANO_ROLL: i64 = 0x4000;
const PIANO_ROLL_EDITOR: u8 = 1;

pub(super) struct Target<'a> {
    pub(super) session: &'a Session<'a>,
    pub(super) channel: Channel,
    pub(super) pattern: Pattern,
}

impl<'a> Target<'a> {
    pub(super) fn of(delivery: &Delivery, session: &'a Session<'a>) -> Result<Self> {
        let now = Position::read(session)?;
        let no_channel = || {
            let message = "No channel is selected in FL Studio. Select one there, or name one.";
            FlError::new("no_channel", message)
        };
        let (index, last_channel) = (delivery.channel.or(now.channel), now.channel_count.checked_sub(1));
        let (index, last_channel) = index.zip(last_channel).ok_or_else(no_channel)?;
        let number = delivery.pattern.unwrap_or(now.pattern);
        within("channel", index, 0, last_channel)?;
        within("pattern", number, 1, now.last_pattern)?;

        let (channel_name, pattern_name) = session.run(&[
            Call::new("channels.getChannelName").arg(index).arg(true),
            Call::new("patterns.getPatternName").arg(number),
        ])?;
        Ok(Self {
            session,
            channel: Channel { index, name: channel_name },
            pattern: Pattern { number, name: pattern_name },
        })
    }

    /// An open roll ignores the selection, but takes it up when it reopens. Each step needs its own callback.
    pub(super) fn aim(&self) -> Result<()> {
        // The pattern goes first, because changing it can move the roll to another channel.
        self.session.act(Call::new("patterns.jumpToPattern").arg(self.pattern.number))?;
        self.reopen()?;
        if self.is_current()? {
            return Ok(());
        }
        let first_event = Call::new("channels.getRecEventId").arg(self.channel.index).arg(true);
        let (first_event,): (i64,) = self.session.run(&[first_event])?;
        let open = Call::new("ui.openEventEditor").arg(first_event + REC_CHAN_PIANO_ROLL);
        // Asking for a new window while one is open crashes FL.
        self.session.act(open.arg(PIANO_ROLL_EDITOR).arg(0))?;
        self.check()
    }

    /// Gives the roll FL's keyboard focus, provided that it is still on target.
    pub(super) fn focus(&self) -> Result<()> {
        self.check()?;
        self.session.act(Call::new("ui.setFocused").arg(PIANO_ROLL))?;
        if !self.has_focus()? {
            // Focusing a window that is on show may do nothing, while showing one focuses it.
            self.reopen()?;
            self.check()?;
            if !self.has_focus()? {
                return Err(no_hotkey("the piano roll would not take the focus"));
            }
        }
        Ok(())
    }

    /// No API names the roll's channel, but FL snaps the selection back to it.
    pub(super) fn check(&self) -> Result<()> {
        if self.is_current()? {
            return Ok(());
        }
        let message = format!(
            "FL Studio's piano roll is not on {}, {}, so nothing was written. Open that roll in FL, and \
             send again.",
            self.channel.name, self.pattern.name
        );
        Err(FlError::new("wrong_roll", message))
    }

    fn is_current(&self) -> Result<bool> {
        let now = Position::read(self.session)?;
        Ok(now.channel == Some(self.channel.index) && now.pattern == self.pattern.number)
    }

    fn has_focus(&self) -> Result<bool> {
        let (focused,): (Flag,) = self.session.run(&[Call::new("ui.getFocused").arg(PIANO_ROLL)])?;
        Ok(focused.is_set())
    }

    fn reopen(&self) -> Result<()> {
        self.session.act(Call::new("ui.hideWindow").arg(PIANO_ROLL))?;
        self.session.act(Call::new("channels.selectOneChannel").arg(self.channel.index).arg(true))?;
        self.session.act(Call::new("ui.showWindow").arg(PIANO_ROLL))
    }
}

fn within(what: &str, value: u32, first: u32, last: u32) -> Result<()> {
    if (first..=last).contains(&value) {
        return Ok(());
    }
    let message = format!("The project has no {what} {value}. Use {first} to {last}.");
    Err(FlError::new("out_of_range", message).with("argument", what).with("min", first).with("max", last))
}
