//! What a kernel keeps between evaluations: plain data, so that a snapshot can hold it.

use rhai::Dynamic;
use serde_json::{Map, Value};

const DEEPEST: usize = 32;
const MOST_BYTES: usize = 1 << 20;
/// What a value counts for, beside its text.
const VALUE_BYTES: usize = 16;

/// Well within the whole numbers that a float holds exactly.
const LARGEST_EXACT: f64 = 1e15;

/// A value for each of a kernel's state ports.
pub type State = Map<String, Value>;

/// The type of a port or a param that holds `value`.
pub fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "any",
        Value::Bool(_) => "bool",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "int",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "map",
    }
}

/// `value` in the type of `start`, if it has that type or is a number that fits it.
pub(crate) fn coerce(start: &Value, value: &Value) -> Option<Value> {
    match (type_name(start), value.as_f64()) {
        ("float", Some(number)) => Some(number.into()),
        ("int", Some(number)) => {
            let is_whole = number.fract() == 0.0 && number.abs() < LARGEST_EXACT;
            value.as_i64().or(is_whole.then_some(number as i64)).map(Value::from)
        }
        (wanted, _) => (wanted == "any" || wanted == type_name(value)).then(|| value.clone()),
    }
}

pub(crate) fn to_script(value: Value) -> Dynamic {
    serde_json::from_value(value).expect("a script can hold any JSON")
}

pub(crate) fn from_script(value: &Dynamic) -> Result<Value, String> {
    let mut bytes_left = MOST_BYTES;
    to_json(value, DEEPEST, &mut bytes_left)
}

fn to_json(value: &Dynamic, depth: usize, bytes_left: &mut usize) -> Result<Value, String> {
    let charge = |bytes_left: &mut usize, bytes: usize| {
        *bytes_left = bytes_left.checked_sub(bytes).ok_or("it keeps more than 1 MiB; keep less")?;
        Ok::<_, String>(())
    };
    charge(bytes_left, VALUE_BYTES)?;
    let depth = depth.checked_sub(1).ok_or_else(|| format!("it keeps data nested over {DEEPEST} deep"))?;
    if let Ok(items) = value.as_array_ref() {
        return items.iter().map(|item| to_json(item, depth, bytes_left)).collect();
    }
    if let Ok(members) = value.as_map_ref() {
        let member = |(name, item): (&rhai::Identifier, _)| {
            charge(bytes_left, name.len())?;
            Ok((name.to_string(), to_json(item, depth, bytes_left)?))
        };
        return members.iter().map(member).collect();
    }
    if let Ok(text) = value.as_immutable_string_ref() {
        return charge(bytes_left, text.len()).map(|()| text.as_str().into());
    }
    let fraction = value.as_float().ok().filter(|number| number.is_finite()).map(Value::from);
    let scalar = fraction.or(value.as_int().ok().map(Value::from)).or(value.as_bool().ok().map(Value::from));
    scalar.or(value.is_unit().then_some(Value::Null)).ok_or_else(|| {
        "only finite numbers, text, true, false, (), arrays and maps can be kept; keep a note as its numbers"
            .to_owned()
    })
}
