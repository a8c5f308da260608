//! The schemas of operations, and reading arguments against them, so that a limit is stated once.

use schemars::{
    JsonSchema, Schema,
    generate::SchemaSettings,
    transform::{RecursiveTransform, Transform},
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Arguments that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wrong {
    /// The path to the first that is wrong, such as `notes[2].midi`.
    pub field: String,
    /// What is wrong, and what would do.
    pub message: String,
}

/// The JSON Schema of `A` as arguments.
pub fn of_arguments<A: JsonSchema>() -> Value {
    let mut schema = generate::<A>(SchemaSettings::draft2020_12());
    // Some clients refuse a tool whose schema lists no properties, even if it has none.
    schema.ensure_object().entry("properties").or_insert(json!({}));
    schema.to_value()
}

/// The JSON Schema of `R` as a result.
pub fn of_result<R: JsonSchema>() -> Value {
    generate::<R>(SchemaSettings::draft2020_12().for_serialize()).to_value()
}

/// Without references, and without formats of Rust's own, since many clients understand neither.
fn generate<T: JsonSchema>(mut settings: SchemaSettings) -> Schema {
    (settings.inline_subschemas, settings.meta_schema) = (true, None);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let mut tidy = RecursiveTransform(|schema: &mut Schema| {
        schema.remove("format");
        schema.remove("title");
        if let Some(Value::String(text)) = schema.get_mut("description") {
            *text = text.replace('\n', " ");
        }
    });
    tidy.transform(&mut schema);
    schema
}

/// Reads the arguments of `operation`, within the limits that their schema states. Null is no arguments.
pub fn parse<A: DeserializeOwned + JsonSchema>(operation: &str, arguments: Value) -> Result<A, Wrong> {
    let wrong = |field: String, cause: String| Wrong {
        message: format!("Wrong arguments for {operation}: {}.", shortened(&cause, 600)),
        field: shortened(&field, 200).to_owned(),
    };
    let mut arguments = if arguments.is_null() { json!({}) } else { arguments };
    if !arguments.is_object() {
        return Err(wrong(String::new(), "give them as an object, by name".to_owned()));
    }
    conform(&mut arguments, &of_arguments::<A>()).map_err(|(path, cause)| {
        let field = path.trim_start_matches('.');
        wrong(field.to_owned(), format!("{field} {cause}"))
    })?;
    serde_path_to_error::deserialize(arguments)
        .map_err(|error| wrong(error.path().to_string(), error.to_string()))
}

/// A message may quote what was given, which can be megabytes long.
fn shortened(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Checks names, ranges and lengths. It reads null as left out, and 4.0 as the integer that JSON Schema says it is.
fn conform(value: &mut Value, schema: &Value) -> Result<(), (String, String)> {
    let (size, keywords, unit) = match &*value {
        Value::Number(number) => (number.as_f64().unwrap_or_default(), ["minimum", "maximum"], ""),
        Value::String(text) => (text.chars().count() as f64, ["minLength", "maxLength"], " characters long"),
        Value::Array(items) => (items.len() as f64, ["minItems", "maxItems"], " items long"),
        _ => (0.0, ["", ""], ""),
    };
    let [low, high] = keywords.map(|keyword| schema[keyword].as_f64());
    if low.is_some_and(|low| size < low) || high.is_some_and(|high| size > high) {
        let valid = match (low, high) {
            (Some(low), Some(high)) => format!("{low} to {high}"),
            (Some(low), None) => format!("at least {low}"),
            _ => format!("at most {}", high.unwrap_or_default()),
        };
        return Err((String::new(), format!("must be {valid}{unit}, not {size}")));
    }
    match value {
        Value::Number(number) if number.is_f64() && size.fract() == 0.0 && size.abs() < 1e15 => {
            *number = (size as i64).into();
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                conform(item, &schema["items"])
                    .map_err(|(path, cause)| (format!("[{index}]{path}"), cause))?;
            }
        }
        Value::Object(members) => {
            members.retain(|name, member| !member.is_null() || schema["properties"].get(name).is_none());
            for (name, member) in members {
                let known = &schema["properties"];
                let schema = known.get(name).unwrap_or(&schema["additionalProperties"]);
                if *schema == false {
                    let valid: Vec<&str> =
                        known.as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect();
                    let valid = if valid.is_empty() { "none".to_owned() } else { valid.join(", ") };
                    return Err((
                        format!(".{}", shortened(name, 64)),
                        format!("is unknown; it takes {valid}"),
                    ));
                }
                conform(member, schema).map_err(|(path, cause)| (format!(".{name}{path}"), cause))?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// The few of `names` that are most like `wrong`, the nearest first.
pub fn nearest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let start = wrong.chars().take(64).collect::<String>().to_lowercase();
    let mut names: Vec<&str> = names.into_iter().collect();
    names.sort_by_cached_key(|name| {
        let name = name.to_lowercase();
        (!name.contains(&start), strsim::damerau_levenshtein(&start, &name))
    });
    names.truncate(3);
    names
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(deny_unknown_fields)]
    struct Chord {
        #[schemars(length(min = 1), inner(range(min = 0, max = 127)))]
        notes: Vec<i64>,
        #[schemars(range(min = 0.0, max = 1.0))]
        velocity: Option<f64>,
    }

    #[test]
    fn a_whole_float_is_an_integer() {
        let chord = parse("chord", json!({ "notes": [60.0], "velocity": 1.0 }));
        assert_eq!(chord, Ok(Chord { notes: vec![60], velocity: Some(1.0) }));
    }

    #[test]
    fn a_refusal_names_the_field_and_what_would_do() {
        for (arguments, field, hint) in [
            (json!({ "notes": [60, 128] }), "notes[1]", "must be 0 to 127, not 128"),
            (json!({ "notes": [] }), "notes", "at least 1 items long"),
            (json!({ "notes": [60], "velocity": 100 }), "velocity", "0 to 1"),
            (json!({ "notes": [60.5] }), "notes[0]", "expected i64"),
            (json!({ "notes": [60], "speed": 1 }), "speed", "it takes notes, velocity"),
            (json!([[60], 1]), "", "by name"),
            (Value::Null, ".", "missing field `notes`"),
        ] {
            let wrong = parse::<Chord>("chord", arguments).unwrap_err();
            assert!(wrong.field == field && wrong.message.contains(hint), "{wrong:?}");
        }
    }
}
