//! A verified write: read, save, write once, and read back in a later callback.

use std::time::Duration;

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{ApiCall, Flag, call};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{SETTLING_TIME, Transaction};
use crate::{
    control::{Control, ControlValue, Plugin},
    window::{ANY_PLUGIN, PLAYLIST},
};

/// A plugin parameter's number can stay old while its text is new. That has been seen to last 300 ms.
pub(crate) const PARAMETER_LAG: Duration = Duration::from_secs(1);

/// What a write was seen to do.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Change<T> {
    /// The value before; null where FL cannot tell.
    pub before: T,
    /// The value read back afterwards; null where FL cannot tell.
    pub after: T,
    /// Whether FL was then seen to hold what was asked for.
    pub verified: bool,
}

impl<T> Change<T> {
    /// A change that was seen by other means.
    pub fn new(before: T, after: T, verified: bool) -> Self {
        Self { before, after, verified }
    }

    /// The same change in other terms.
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Change<U> {
        Change::new(convert(self.before), convert(self.after), self.verified)
    }
}

/// A control on its way from one value to another.
#[derive(Clone, Copy)]
struct Setting<'v> {
    control: Control,
    old: &'v ControlValue,
    new: &'v ControlValue,
}

impl Transaction<'_> {
    /// What `control` holds.
    pub fn get(&mut self, control: Control) -> Result<ControlValue> {
        Ok(control.interpret(self.read_one(control.read())?))
    }

    /// What each of `controls` holds.
    pub fn get_all(&mut self, controls: impl Iterator<Item = Control> + Clone) -> Result<Vec<ControlValue>> {
        let raw = self.read_all(&controls.clone().map(Control::read).collect::<Vec<_>>())?;
        Ok(controls.zip(raw).map(|(control, raw)| control.interpret(raw)).collect())
    }

    /// Saves the old value, writes the new one, and reads it back.
    pub fn set(&mut self, control: Control, value: impl Into<ControlValue>) -> Result<Change<ControlValue>> {
        Ok(self.set_all(&[(control, value.into())])?.map(|mut values| values.remove(0)))
    }

    /// Sets a flag or, given nothing, turns it over.
    pub fn toggle(&mut self, control: Control, value: Option<bool>) -> Result<Change<ControlValue>> {
        let value = value.map_or_else(|| self.get(control).map(|now| now == false.into()), Ok)?;
        self.set(control, value)
    }

    /// The change has a list of values before, and one after.
    pub fn set_all(&mut self, wanted: &[(Control, ControlValue)]) -> Result<Change<Vec<ControlValue>>> {
        let controls = wanted.iter().map(|(control, _)| *control);
        let before = self.get_all(controls.clone())?;
        let settings =
            wanted.iter().zip(&before).map(|((control, new), old)| Setting { control: *control, old, new });
        // A parameter that reads as wanted may have moved since, and writing it again does no harm.
        let due: Vec<_> =
            settings.filter(|it| is_parameter(it.control) || !is_same(it.new, it.old)).collect();
        if due.is_empty() {
            return Ok(Change::new(before.clone(), before, true));
        }
        let parameters: Vec<_> = due.iter().copied().filter(|it| is_parameter(it.control)).collect();
        let old_texts = self.texts_of(&parameters)?;
        self.check_cancel()?;
        self.save_old_values(&due)?;

        let mut sending = self.write_settings(&due)?;
        if sending.is_ok() {
            sending = self.repeat_where_unmoved(&parameters, &old_texts)?;
        }
        let is_right = |seen: &Vec<ControlValue>| {
            wanted.iter().zip(seen).all(|((control, value), seen)| control.agrees(seen, value))
        };
        let texts = self.uncancellable(|fl| fl.texts_of(&parameters))?;
        // A number that was right before the write proves nothing until it has had the time to change.
        let may_be_stale = parameters
            .iter()
            .zip(texts.iter().zip(&old_texts))
            .any(|(it, (text, old_text))| it.control.agrees(it.old, it.new) && text == old_text);
        let timeout = due.iter().map(|it| settling_time(it.control)).max().unwrap_or(SETTLING_TIME);
        let look = |fl: &mut Self| fl.get_all(controls.clone());
        let after = self.read_back_within(timeout, look, |seen| !may_be_stale && is_right(seen))?;

        if let Some(open) = &mut self.checkpoint {
            let seen = controls.zip(after.iter().cloned());
            open.note_read_back(seen.filter(|(control, _)| !control.is_transient()));
        }

        let change = Change::new(before.clone(), after.clone(), is_right(&after));
        let new_text = texts.iter().zip(&old_texts).find(|(text, old_text)| text != old_text);
        if let Some((text, _)) = new_text.filter(|_| !change.verified && before == after) {
            self.warn(format!(
                "The plugin took the write and shows {text:?}, but FL Studio still gives the old number. Check it in FL."
            ));
            return Ok(change);
        }
        self.check_applied(change, sending).map_err(|mut error| {
            if wanted.len() == 1 {
                error = error.with("before", json!(before[0])).with("after", json!(after[0]));
            }
            error
        })
    }

    fn save_old_values(&mut self, settings: &[Setting<'_>]) -> Result<()> {
        let old = settings.iter().map(|it| (it.control, it.old.clone()));
        let (transient, lasting): (Vec<_>, Vec<_>) = old.partition(|(control, _)| control.is_transient());
        self.playback_before.extend(transient);
        if lasting.is_empty() {
            return Ok(());
        }
        self.save_values(lasting)
    }

    fn write_settings(&mut self, settings: &[Setting<'_>]) -> Result<Result<()>> {
        let mut writes: Vec<ApiCall> = settings.iter().map(|it| it.control.write(it.new)).collect();
        if settings.iter().any(|it| matches!(it.control, Control::Route(..))) {
            writes.push(call!("mixer.afterRoutingChanged"));
        }
        if settings.iter().any(|it| it.control.is_transient()) {
            self.take_focus_from_plugins()?;
        }
        self.send_writes(&writes)
    }

    /// Some plugins take a value only the second time. This is no repeat of an unknown outcome.
    fn repeat_where_unmoved(
        &mut self,
        parameters: &[Setting<'_>],
        old_texts: &[String],
    ) -> Result<Result<()>> {
        let numbers = self.get_all(parameters.iter().map(|it| it.control))?;
        let texts = self.texts_of(parameters)?;
        let mut unmoved = Vec::new();
        for (index, parameter) in parameters.iter().enumerate() {
            if numbers[index] == *parameter.old && texts[index] == old_texts[index] {
                unmoved.push(*parameter);
            }
        }
        self.write_settings(&unmoved)
    }

    /// As their plugins show them; empty for one that shows none.
    fn texts_of(&mut self, parameters: &[Setting<'_>]) -> Result<Vec<String>> {
        let read = |it: &Setting<'_>| match it.control {
            Control::Parameter(Plugin { index, slot }, number) => {
                Some(call!("plugins.getParamValueString", number, index, slot))
            }
            _ => None,
        };
        match self.read_all(&parameters.iter().filter_map(read).collect::<Vec<_>>()) {
            // The number alone then has to do.
            Err(error) if error.code == ErrorCode::FlError => Ok(vec![String::new(); parameters.len()]),
            texts => texts,
        }
    }

    /// Reads `control` until it shows `wanted`, or its settling time is over.
    pub(crate) fn get_settled(&mut self, control: Control, wanted: &ControlValue) -> Result<ControlValue> {
        self.read_back_within(
            settling_time(control),
            |fl| fl.get(control),
            |seen| control.agrees(seen, wanted),
        )
    }

    /// Makes one call, and compares what `look` sees before and after.
    pub fn execute_and_verify<T: PartialEq + Serialize>(
        &mut self,
        call: ApiCall,
        mut look: impl FnMut(&mut Self) -> Result<T>,
        is_right: impl Fn(&T, &T) -> bool,
    ) -> Result<Change<T>> {
        let before = look(self)?;
        let outcome = self.send_writes(&[call])?;
        let after = self.read_back(look, |after| is_right(&before, after))?;
        let verified = is_right(&before, &after);
        self.check_applied(Change::new(before, after, verified), outcome)
    }

    /// Makes a call whose effect FL gives no way to read.
    pub fn execute_unverified(&mut self, call: ApiCall) -> Result<Change<()>> {
        self.cancellable(|fl| fl.execute(call))?;
        self.warn("FL Studio took the call, but gives no way to read its effect back.");
        Ok(Change::new((), (), false))
    }

    /// The inner error is a lost link, after which the writes are never sent again, only looked for.
    pub(crate) fn send_writes(&mut self, writes: &[ApiCall]) -> Result<Result<()>> {
        match self.cancellable(|fl| fl.execute_all(writes)) {
            Err(error) if error.code != ErrorCode::LinkLost => Err(error),
            outcome => Ok(outcome),
        }
    }

    /// In an FL that idles, edits can wait for seconds. A cancel in that time withdraws those that `send` hands over.
    pub fn cancellable<T>(&mut self, send: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if let Some(connection) = &mut self.connection {
            connection.withdraw_on =
                Some(self.cancel).filter(|_| connection.hello.idles && !self.is_uncancellable);
        }
        let outcome = send(self);
        if let Some(connection) = &mut self.connection {
            connection.withdraw_on = None;
        }
        outcome
    }

    /// A write that changed nothing has failed. One that FL rounded or clamped is only not verified.
    pub fn check_applied<T: PartialEq + Serialize>(
        &mut self,
        change: Change<T>,
        sending: Result<()>,
    ) -> Result<Change<T>> {
        let error = match sending {
            _ if change.verified => return Ok(change),
            Ok(()) if change.before != change.after => {
                self.warn("FL Studio now holds something other than what was asked for; see `after`.");
                return Ok(change);
            }
            Ok(()) => {
                let message = "FL Studio took the call and changed nothing. The value may be at its limit, or \
                               the control may not take it; check it in FL.";
                Error::new(ErrorCode::NotApplied, message)
            }
            Err(_) => {
                let message = "FL Studio reloaded humroll's script in mid-write, and does not show the whole \
                               change. Nothing was sent twice; see `after`, and try again.";
                Error::new(ErrorCode::LinkLost, message)
            }
        };
        Err(error
            .with("before", json!(change.before))
            .with("after", json!(change.after))
            .with("verified", false))
    }

    /// Focusing a window that is on show may do nothing, while showing one focuses it.
    pub fn focus(&mut self, window: u8) -> Result<()> {
        self.execute(call!("ui.setFocused", window))?;
        if !self.read_one::<Flag>(call!("ui.getFocused", window))?.is_set() {
            self.execute(call!("ui.hideWindow", window))?;
            self.execute(call!("ui.showWindow", window))?;
        }
        Ok(())
    }

    /// A focused plugin with a transport of its own, such as Edison, would take play, stop and record.
    pub(crate) fn take_focus_from_plugins(&mut self) -> Result<()> {
        if self.read_one::<Flag>(call!("ui.getFocused", ANY_PLUGIN))?.is_set() {
            self.focus(PLAYLIST)?;
        }
        Ok(())
    }
}

fn is_parameter(control: Control) -> bool {
    matches!(control, Control::Parameter(..))
}

fn settling_time(control: Control) -> Duration {
    if is_parameter(control) { PARAMETER_LAG } else { SETTLING_TIME }
}

fn is_same(a: &ControlValue, b: &ControlValue) -> bool {
    a == b || a.as_f64().is_some_and(|a| Some(a) == b.as_f64())
}
