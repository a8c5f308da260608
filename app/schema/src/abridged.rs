//! Shorter schemas of arguments, for a reader who pays for every word.

use serde_json::{Map, Value, json};

use crate::expected::fields_of;

/// In bytes of JSON. A point of automation takes less, and a note with all its fields more.
const LONGEST_OBJECT: usize = 800;

/// Has each argument that is a long object, or a list of them, only name its fields. An optional argument no longer
/// says that it may be null, since that is the same as leaving it out. Named choices become an `enum`.
pub fn abridge(schema: &mut Map<String, Value>) {
    let Some(Value::Object(arguments)) = schema.get_mut("properties") else { return };
    for argument in arguments.values_mut() {
        drop_null(argument);
        join_choices(argument);
        let object = if argument.get("items").is_some() { &mut argument["items"] } else { argument };
        if object.get("properties").is_none() || object.to_string().len() <= LONGEST_OBJECT {
            continue;
        }
        let description = format!(
            "{} Fields: {}. tool_search with this tool's name explains them.",
            object["description"].as_str().unwrap_or_default(),
            fields_of(object).join(", ")
        );
        *object = json!({ "type": object["type"], "description": description.trim_start() });
    }
}

fn drop_null(argument: &mut Value) {
    for keyword in ["type", "enum"] {
        if let Some(Value::Array(choices)) = argument.get_mut(keyword) {
            choices.retain(|choice| !choice.is_null() && (keyword == "enum" || choice != "null"));
        }
    }
    if let Some([only]) = argument.get("type").and_then(Value::as_array).map(Vec::as_slice) {
        argument["type"] = only.clone();
    }
}

/// What each choice means moves into the argument's description.
fn join_choices(argument: &mut Value) {
    let Some(choices) = argument["oneOf"].as_array() else { return };
    let named = |choice: &Value| {
        Some((choice["const"].as_str()?.to_owned(), choice["description"].as_str()?.to_owned()))
    };
    let Some(choices) = choices.iter().map(named).collect::<Option<Vec<_>>>() else { return };
    let mut sentences = Vec::from_iter(argument["description"].as_str().map(str::to_owned));
    sentences.extend(choices.iter().map(|(name, meaning)| format!("{name}: {meaning}")));
    argument["description"] = sentences.join(" ").into();
    argument["type"] = "string".into();
    argument["enum"] = choices.into_iter().map(|(name, _)| name).collect();
    argument.as_object_mut().and_then(|keywords| keywords.remove("oneOf"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn named_choices_become_an_enum() {
        let choices =
            json!([{ "const": "up", "description": "Rises." }, { "const": "down", "description": "Falls." }]);
        let mut schema = Map::from_iter([("properties".to_owned(), json!({ "way": { "oneOf": choices } }))]);
        abridge(&mut schema);
        let way =
            json!({ "type": "string", "enum": ["up", "down"], "description": "up: Rises. down: Falls." });
        assert_eq!(schema["properties"]["way"], way);
    }

    #[test]
    fn an_optional_argument_has_one_type() {
        let arguments =
            json!({ "keep": { "type": ["string", "null"], "enum": ["rhythm", null] }, "any": true });
        let mut schema = Map::from_iter([("properties".to_owned(), arguments)]);
        abridge(&mut schema);
        assert_eq!(
            schema["properties"],
            json!({ "keep": { "type": "string", "enum": ["rhythm"] }, "any": true })
        );
    }

    #[test]
    fn only_a_long_object_is_abridged() {
        let object = |words: usize| {
            let field = json!({ "type": "number", "description": "word ".repeat(words) });
            json!({ "type": "object", "description": "How.", "properties": { "grid": field, "swing": field } })
        };
        let arguments = json!({ "short": object(1), "long": object(200), "list": { "items": object(200) } });
        let mut schema = Map::from_iter([("properties".to_owned(), arguments)]);
        abridge(&mut schema);
        let description = "How. Fields: grid, swing. tool_search with this tool's name explains them.";
        let abridged = json!({ "type": "object", "description": description });
        assert_eq!(
            schema["properties"],
            json!({ "short": object(1), "long": abridged, "list": { "items": abridged } })
        );
    }
}
