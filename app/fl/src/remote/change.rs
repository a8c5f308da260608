//! A write with proof: read, save, write once, and read back in a later callback.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{ANY_PLUGIN, Control, PLAYLIST, Remote, Saved};
use crate::{
    error::{FlError, Result},
    link::{Call, Flag, call},
};

/// What a write was seen to do.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Change {
    /// The value before; null where FL cannot tell.
    pub(crate) before: Value,
    /// The value read back afterwards; null where FL cannot tell.
    pub(crate) after: Value,
    /// Whether FL was then seen to hold what was asked for.
    pub(crate) verified: bool,
}

impl Change {
    pub(crate) fn new(before: impl Serialize, after: impl Serialize, verified: bool) -> Self {
        Self { before: json!(before), after: json!(after), verified }
    }

    /// The same change in other terms.
    pub(crate) fn map<T: Serialize>(self, convert: impl Fn(&Value) -> T) -> Self {
        Self::new(convert(&self.before), convert(&self.after), self.verified)
    }
}

impl Remote<'_> {
    pub(crate) fn get(&mut self, control: Control) -> Result<Value> {
        Ok(control.interpret(self.read_one(control.read())?))
    }

    pub(crate) fn get_all(&mut self, controls: impl Iterator<Item = Control> + Clone) -> Result<Vec<Value>> {
        let raw = self.read_all(&controls.clone().map(Control::read).collect::<Vec<_>>())?;
        Ok(controls.zip(raw).map(|(control, raw)| control.interpret(raw)).collect())
    }

    pub(crate) fn set(&mut self, control: Control, value: impl Serialize) -> Result<Change> {
        Ok(self.set_all(&[(control, json!(value))])?.map(|values| values[0].clone()))
    }

    /// Sets a flag or, given nothing, turns it over.
    pub(crate) fn toggle(&mut self, control: Control, value: Option<bool>) -> Result<Change> {
        let value = value.map_or_else(|| self.get(control).map(|now| now == false), Ok)?;
        self.set(control, value)
    }

    /// The change has a list of values before, and one after.
    pub(crate) fn set_all(&mut self, wanted: &[(Control, Value)]) -> Result<Change> {
        let controls = wanted.iter().map(|(control, _)| *control);
        let before = self.get_all(controls.clone())?;
        let differing: Vec<_> =
            wanted.iter().zip(&before).filter(|((_, new), old)| !is_same(new, old)).collect();
        if differing.is_empty() {
            return Ok(Change::new(&before, &before, true));
        }
        self.check_cancel()?;
        let old = differing.iter().map(|((control, _), old)| (*control, (*old).clone()));
        let (fleeting, lasting): (Vec<_>, Vec<_>) = old.partition(|(control, _)| control.is_fleeting());
        self.playback_before.extend(fleeting);
        let saved: Vec<_> =
            lasting.into_iter().map(|(control, value)| Saved::Control { control, value }).collect();
        if !saved.is_empty() {
            self.save(saved)?;
        }

        let has = |is_it: fn(&Control) -> bool| differing.iter().any(|((control, _), _)| is_it(control));
        let mut writes: Vec<Call> =
            differing.iter().map(|((control, value), _)| control.write(value)).collect();
        if has(|control| matches!(control, Control::Route(..))) {
            writes.push(call!("mixer.afterRoutingChanged"));
        }
        if has(|control| control.is_fleeting()) {
            self.take_focus_from_plugins()?;
        }
        let is_right = |seen: &Vec<Value>| {
            wanted.iter().zip(seen).all(|((control, value), seen)| control.agrees(seen, value))
        };
        let mut outcome = self.act_and_look(&writes)?;
        if outcome.is_ok() && has(|control| matches!(control, Control::Parameter(..))) {
            // Some plugins take a value only the second time. This is no repeat of an unknown outcome.
            let seen = self.get_all(controls.clone())?;
            let missed = wanted.iter().zip(seen).filter(|((control, value), seen)| {
                matches!(control, Control::Parameter(..)) && !control.agrees(seen, value)
            });
            outcome = self.act_and_look(
                &missed.map(|((control, value), _)| control.write(value)).collect::<Vec<_>>(),
            )?;
        }
        let after = self.read_back(|fl| fl.get_all(controls.clone()), is_right)?;
        let change = Change::new(&before, &after, is_right(&after));
        self.judge(change, outcome).map_err(|mut error| {
            if wanted.len() == 1 {
                error = error.with("before", before[0].clone()).with("after", after[0].clone());
            }
            error
        })
    }

    /// Makes one call, and compares what `look` sees before and after.
    pub(crate) fn act_with_proof<T: Serialize>(
        &mut self,
        step: Call,
        mut look: impl FnMut(&mut Self) -> Result<T>,
        is_right: impl Fn(&T, &T) -> bool,
    ) -> Result<Change> {
        let before = look(self)?;
        let outcome = self.act_and_look(&[step])?;
        let after = self.read_back(look, |after| is_right(&before, after))?;
        self.judge(Change::new(&before, &after, is_right(&before, &after)), outcome)
    }

    /// Makes a call whose effect FL gives no way to read.
    pub(crate) fn act_unseen(&mut self, step: Call) -> Result<Change> {
        self.act(step)?;
        self.warn("FL Studio took the call, but gives no way to read its effect back.");
        Ok(Change::new(Value::Null, Value::Null, false))
    }

    /// The inner error is a lost link, after which the writes are never sent again, only looked for.
    pub(super) fn act_and_look(&mut self, writes: &[Call]) -> Result<Result<()>> {
        match self.act_all(writes) {
            Err(error) if error.code != "link_lost" => Err(error),
            outcome => Ok(outcome),
        }
    }

    /// A write that changed nothing has failed. One that FL rounded or clamped is only not verified.
    pub(crate) fn judge(&mut self, change: Change, sending: Result<()>) -> Result<Change> {
        let error = match sending {
            _ if change.verified => return Ok(change),
            Ok(()) if change.before != change.after => {
                self.warn("FL Studio now holds something other than what was asked for; see `after`.");
                return Ok(change);
            }
            Ok(()) => {
                let message = "FL Studio took the call and changed nothing. The value may be at its limit, or \
                               the control may not take it; check it in FL.";
                FlError::new("not_applied", message)
            }
            Err(_) => {
                let message = "FL Studio reloaded humroll's script in mid-write, and does not show the whole \
                               change. Nothing was sent twice; see `after`, and try again.";
                FlError::new("link_lost", message)
            }
        };
        Err(error.with("before", change.before).with("after", change.after).with("verified", false))
    }

    /// A focused plugin with a transport of its own, such as Edison, would take play, stop and record.
    pub(crate) fn take_focus_from_plugins(&mut self) -> Result<()> {
        if self.read_one::<Flag>(call!("ui.getFocused", ANY_PLUGIN))?.is_set() {
            self.focus(PLAYLIST)?;
        }
        Ok(())
    }
}

fn is_same(a: &Value, b: &Value) -> bool {
    a == b || a.as_f64().is_some_and(|a| Some(a) == b.as_f64())
}
