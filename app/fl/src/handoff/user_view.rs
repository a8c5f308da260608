//! Where the user is in FL, and bringing them back there after work elsewhere.

use std::time::Duration;

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{EACH, Flag, call};
use humroll_score::{ChannelIndex, PatternNumber};

use super::Target;
use crate::{
    control::Control,
    project::Selection,
    transaction::Transaction,
    window::{BROWSER, PIANO_ROLL},
};

/// A dialog that stopped the work would stop the way back too, but may soon close.
const RETURN_ATTEMPTS: usize = 8;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(250);

#[derive(PartialEq)]
struct UserView {
    pattern: PatternNumber,
    selected: Vec<bool>,
    shows_roll: bool,
    focused: Option<usize>,
}

impl UserView {
    fn read(fl: &mut Transaction<'_>) -> Result<Self> {
        let position = Selection::read(fl)?;
        let (selected, shows_roll, focused): (Vec<Flag>, Flag, Vec<Flag>) = fl.read(&[
            call!("channels.isChannelSelected", EACH).over(0..position.channel_count),
            call!("ui.getVisible", PIANO_ROLL),
            call!("ui.getFocused", EACH).over(0..i64::from(BROWSER) + 1),
        ])?;
        Ok(Self {
            pattern: position.pattern,
            selected: selected.into_iter().map(Flag::is_set).collect(),
            shows_roll: shows_roll.is_set(),
            focused: focused.into_iter().position(Flag::is_set),
        })
    }

    fn return_to(&self, fl: &mut Transaction<'_>) -> Result<()> {
        let now = Self::read(fl)?;
        let first_selected = self.selected.iter().position(|&selected| selected);
        match first_selected.filter(|_| self.shows_roll) {
            // The roll is taken to have been on the selected channel, as no API names its own.
            Some(channel) if (now.pattern, &now.selected) != (self.pattern, &self.selected) => {
                Target::of(fl, Some(ChannelIndex(channel as i64)), Some(self.pattern))?
                    .select_and_open(fl)?;
            }
            _ if now.pattern != self.pattern => {
                fl.execute(Control::CurrentPattern.write(&self.pattern.into()))?
            }
            _ => {}
        }
        if now.shows_roll && !self.shows_roll {
            fl.execute(call!("ui.hideWindow", PIANO_ROLL))?;
        }

        let now = Self::read(fl)?;
        let flags = (0..)
            .map(ChannelIndex)
            .zip(self.selected.iter().zip(&now.selected))
            .filter(|(_, (old, new))| old != new);
        let writes: Vec<_> =
            flags.map(|(channel, (&old, _))| Control::ChannelSelected(channel).write(&old.into())).collect();
        fl.execute_all(&writes)?;
        if let Some(window) = self.focused.filter(|_| now.focused != self.focused) {
            fl.focus(window as u8)?;
        }
        let is_back = |now: &Self| (now.pattern, &now.selected) == (self.pattern, &self.selected);
        if is_back(&fl.read_back(Self::read, is_back)?) {
            return Ok(());
        }
        Err(Error::new(ErrorCode::NotApplied, "FL Studio did not move."))
    }
}

impl Transaction<'_> {
    /// Runs `work`, then restores the user's pattern, selection and piano roll, whatever came of it.
    pub fn preserving_view<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.lock_writes()?;
        let view = UserView::read(self)?;
        let outcome = work(self);
        if outcome
            .as_ref()
            .is_err_and(|error| matches!(error.code, ErrorCode::ProjectChanged | ErrorCode::NoFl))
        {
            return outcome;
        }
        self.uncancellable(|fl| {
            let mut returned = view.return_to(fl);
            for _ in 1..RETURN_ATTEMPTS {
                if returned
                    .as_ref()
                    .is_err_and(|error| matches!(error.code, ErrorCode::Busy | ErrorCode::LinkLost))
                {
                    returned = fl.wait(BETWEEN_ATTEMPTS).and_then(|()| view.return_to(fl));
                }
            }
            if let Err(error) = returned {
                fl.warn(format!(
                    "The user's pattern {} and selection could not be restored: {error}",
                    view.pattern
                ));
            }
        });
        outcome
    }

    /// Runs `work` with `pattern` current, and tells it the pattern's number.
    pub fn in_pattern<T>(
        &mut self,
        pattern: Option<PatternNumber>,
        work: impl FnOnce(&mut Self, PatternNumber) -> Result<T>,
    ) -> Result<T> {
        self.lock_writes()?;
        let current: PatternNumber = self.read_one(Control::CurrentPattern.read())?;
        let Some(other) = pattern.filter(|&pattern| pattern != current) else { return work(self, current) };
        self.preserving_view(|fl| {
            fl.go_to_pattern(other)?;
            work(fl, other)
        })
    }

    /// Makes `pattern` current, and leaves it so.
    pub(crate) fn go_to_pattern(&mut self, pattern: PatternNumber) -> Result<()> {
        let wanted = pattern.into();
        if self.get(Control::CurrentPattern)? == wanted {
            return Ok(());
        }
        self.execute(Control::CurrentPattern.write(&wanted))?;
        if self.read_back(|fl| fl.get(Control::CurrentPattern), |now| *now == wanted)? == wanted {
            return Ok(());
        }
        Err(Error::new(ErrorCode::NotApplied, format!("FL Studio would not go to pattern {pattern}.")))
    }
}
