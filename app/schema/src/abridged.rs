//! Shorter schemas of arguments, for a reader who pays for every word.

use serde_json::{Map, Value, json};

use crate::expected::fields_of;

/// In bytes of JSON. A note with all its fields takes less.
const LONGEST_OBJECT: usize = 1500;

/// Has each argument that is a long object, or a list of them, only name its fields. It then allows all that it did.
pub fn abridge(schema: &mut Map<String, Value>) {
    let Some(Value::Object(arguments)) = schema.get_mut("properties") else { return };
    for argument in arguments.values_mut() {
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

#[cfg(test)]
mod tests {
    use super::*;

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
