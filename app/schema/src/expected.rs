//! What a schema expects of a field, in words.

use serde_json::Value;

pub(crate) fn fields_of(schema: &Value) -> Vec<String> {
    schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect()
}

/// The fields beside the one at `path`, and what that should be.
pub(crate) fn expectation(schema: &Value, path: &str) -> (Vec<String>, String) {
    let mut holder = schema;
    let mut field = schema;
    for part in path.split(['.', '[']).filter(|part| !part.is_empty()) {
        if part.ends_with(']') {
            field = &field["items"];
        } else {
            holder = field;
            field = field["properties"].get(part).unwrap_or(&field["additionalProperties"]);
        }
    }
    (fields_of(holder), in_words(field))
}

pub(crate) fn admits_null(schema: &Value) -> bool {
    alternatives(schema).iter().any(|schema| types(schema).any(|name| name == "null"))
}

fn alternatives(schema: &Value) -> Vec<&Value> {
    let listed = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
    listed.map_or_else(|| vec![schema], |listed| listed.iter().flat_map(alternatives).collect())
}

fn types(schema: &Value) -> impl Iterator<Item = &str> {
    listed(&schema["type"]).filter_map(Value::as_str)
}

fn listed(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter(|item| !item.is_null())
}

fn in_words(schema: &Value) -> String {
    let of_one = |schema: &Value| {
        let words =
            Vec::from_iter(listed(&schema["enum"]).chain(listed(&schema["const"])).map(Value::to_string));
        let range = schema["minimum"].as_f64().zip(schema["maximum"].as_f64());
        let range = range.map_or(String::new(), |(low, high)| format!(" from {low} to {high}"));
        let typed = types(schema).filter(|&name| name != "null").map(|name| format!("{name}{range}"));
        if words.is_empty() { typed.collect() } else { words }
    };
    match Vec::from_iter(alternatives(schema).into_iter().flat_map(of_one)) {
        _ if *schema == false => "no such field".to_owned(),
        words if words.is_empty() => "any value".to_owned(),
        words => words.join(" or "),
    }
}
