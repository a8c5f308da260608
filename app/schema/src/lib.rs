//! The schemas of operations, and reading arguments against them, so that a limit is stated once.

mod abridged;
mod expected;

pub use abridged::abridge;
use expected::{admits_null, expectation, fields_of};
use humroll_error::Error;
use schemars::{
    JsonSchema, Schema,
    generate::SchemaSettings,
    transform::{RecursiveTransform, Transform},
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Arguments that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidArguments {
    /// The path to the first that is wrong, such as `notes[2].midi`.
    pub field: String,
    /// What is wrong, and what would do.
    pub message: String,
    /// What it should be, in a few words.
    pub expected: String,
    /// The fields of the object that holds it.
    pub fields: Vec<String>,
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
    settings.inline_subschemas = true;
    settings.meta_schema = None;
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
pub fn parse<A: DeserializeOwned + JsonSchema>(
    operation: &str,
    arguments: Value,
) -> Result<A, InvalidArguments> {
    let schema = of_arguments::<A>();
    let wrong = |field: String, cause: String| {
        let (fields, expected) = expectation(&schema, &field);
        let message = format!("Wrong arguments for {operation}: {}.", shortened(&cause, 600));
        InvalidArguments { message, field: shortened(&field, 200).to_owned(), expected, fields }
    };
    let mut arguments = if arguments.is_null() { json!({}) } else { arguments };
    if !arguments.is_object() {
        return Err(wrong(String::new(), "give them as an object, by name".to_owned()));
    }
    conform(&mut arguments, &schema).map_err(|(path, cause)| {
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

/// Checks names, ranges and lengths. It reads 4.0 as the integer that JSON Schema says it is, and null as left
/// out, unless the field has a use for it.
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
            let known = &schema["properties"];
            let takes_null = |field: &Value| admits_null(field) && field["default"].is_null();
            members.retain(|name, member| !member.is_null() || known.get(name).is_none_or(takes_null));
            for (name, member) in members.iter_mut() {
                let field = known.get(name).unwrap_or(&schema["additionalProperties"]);
                if *field == false {
                    let valid = fields_of(schema);
                    let valid = if valid.is_empty() { "none".to_owned() } else { valid.join(", ") };
                    return Err((
                        format!(".{}", shortened(name, 64)),
                        format!("is unknown; it takes {valid}"),
                    ));
                }
                conform(member, field).map_err(|(path, cause)| (format!(".{name}{path}"), cause))?;
            }
            let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            if let Some(name) = required.find(|name| !members.contains_key(*name)) {
                return Err((
                    format!(".{name}"),
                    format!("is missing; give {}", expectation(schema, name).1),
                ));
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

/// Whether `wrong` is so like `right` that it was surely meant.
pub fn is_typo(wrong: &str, right: &str) -> bool {
    let [wrong, right] = [wrong, right].map(|name| shortened(name, 128).to_lowercase());
    let without_version = right.split('@').next().unwrap_or_default();
    [&right[..], without_version]
        .iter()
        .any(|right| strsim::damerau_levenshtein(&wrong, right) <= 1 + right.len() / 8)
        || without_version.rsplit('.').next() == wrong.split('@').next()
}

impl From<InvalidArguments> for Error {
    fn from(InvalidArguments { message, field, expected, fields }: InvalidArguments) -> Self {
        Self::bad_argument(&field, message).with("expected", expected).with("fields", fields)
    }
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
    fn a_refusal_lists_the_fields_and_what_was_expected() {
        for (arguments, expected) in [
            (json!({ "notes": [60, "C"] }), "integer from 0 to 127"),
            (json!({ "notes": [60], "velocity": "loud" }), "number from 0 to 1"),
            (json!({ "notes": [60], "speed": 1 }), "no such field"),
            (json!({}), "array"),
        ] {
            let wrong = parse::<Chord>("chord", arguments).unwrap_err();
            assert_eq!((wrong.fields.join(" "), &*wrong.expected), ("notes velocity".to_owned(), expected));
        }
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
            (Value::Null, "notes", "notes is missing; give array"),
        ] {
            let wrong = parse::<Chord>("chord", arguments).unwrap_err();
            assert!(wrong.field == field && wrong.message.contains(hint), "{wrong:?}");
        }
    }
}
