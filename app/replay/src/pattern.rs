//! Comparing a reply with what was expected, and the names that carry values from one step to the next.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;

const ANYTHING: &str = "$_";
const OTHERS: &str = "...";
/// Numbers that differ by less are the same.
const TOLERANCE: f64 = 1e-6;

#[derive(Clone, Default)]
pub(super) struct Names(BTreeMap<String, Arc<Value>>);

fn is_name(text: &str) -> bool {
    text.starts_with('$') && !text.starts_with("$$")
}

impl Names {
    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        self.0.insert(name.to_owned(), Arc::new(value));
    }

    /// Takes note of the names that `expected` will set.
    pub(super) fn foresee(&mut self, expected: &Value) {
        match expected {
            Value::String(name) if is_name(name) && name != ANYTHING => self.set(name, Value::Null),
            Value::Array(items) => items.iter().for_each(|item| self.foresee(item)),
            Value::Object(fields) => fields.values().for_each(|field| self.foresee(field)),
            _ => {}
        }
    }

    /// `request` with its names replaced by their values.
    pub(super) fn fill(&self, request: &Value) -> Result<Value, String> {
        Ok(match request {
            Value::String(name) if is_name(name) => {
                Value::clone(self.0.get(name).ok_or_else(|| format!("nothing has set {name:.80} yet"))?)
            }
            Value::String(text) => text.strip_prefix('$').unwrap_or(text).into(),
            Value::Array(items) => items.iter().map(|item| self.fill(item)).collect::<Result<_, _>>()?,
            Value::Object(fields) => {
                let fill = |(name, field): (&String, _)| Ok((name.clone(), self.fill(field)?));
                fields.iter().map(fill).collect::<Result<_, String>>()?
            }
            other => other.clone(),
        })
    }

    /// A failure completes "the reply": a path, then what differs there.
    pub(super) fn compare(&mut self, expected: &Value, given: &Value) -> Result<(), String> {
        let holds = match (expected, given) {
            (Value::String(name), _) if is_name(name) => match self.0.get(name) {
                Some(value) if **value == *given => true,
                Some(value) => return Err(format!(" is {given}, not {name}, which is {value}")),
                None if given.is_null() || name == ANYTHING => !given.is_null(),
                None => {
                    self.set(name, given.clone());
                    true
                }
            },
            (Value::String(text), Value::String(given)) => match text.strip_prefix(['~', '$']) {
                Some(rest) if rest.starts_with(&text[..1]) => rest == given,
                Some(part) => given.contains(part),
                None => text == given,
            },
            (Value::Number(number), Value::Number(given)) => {
                number.as_f64().zip(given.as_f64()).is_some_and(|(a, b)| (a - b).abs() < TOLERANCE)
            }
            (Value::Object(fields), Value::Object(_)) => {
                let compare =
                    |(name, field)| self.compare(field, &given[name]).map_err(|it| format!(".{name}{it}"));
                return fields.iter().try_for_each(compare);
            }
            (Value::Array(items), Value::Array(given)) => return self.compare_items(items, given),
            _ => expected == given,
        };
        if holds { Ok(()) } else { Err(format!(" is {given}, not {expected}")) }
    }

    fn compare_items(&mut self, expected: &[Value], given: &[Value]) -> Result<(), String> {
        if expected.iter().all(|item| item != OTHERS) {
            if expected.len() != given.len() {
                return Err(format!(" has {} items, not {}", given.len(), expected.len()));
            }
            let mut pairs = expected.iter().zip(given).enumerate();
            return pairs.try_for_each(|(at, (a, b))| self.compare(a, b).map_err(|it| format!("[{at}]{it}")));
        }
        let mut rest = given.iter();
        for item in expected.iter().filter(|&item| item != OTHERS) {
            let fitting = |candidate| {
                let mut names = self.clone();
                names.compare(item, candidate).ok().map(|()| names)
            };
            *self = rest.find_map(fitting).ok_or_else(|| format!(" lacks {item}, or has it too early"))?;
        }
        Ok(())
    }
}
