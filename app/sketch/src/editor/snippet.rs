//! The forms that the text of an edit may take.

use humroll_error::ErrorCode;
use toml_edit::{DocumentMut, Item, Key, Table, Value};

use super::outline::outline;
use crate::{
    error::{Result, SketchError},
    text::line_and_column,
};

pub(super) fn bad_edit(cause: impl std::fmt::Display) -> SketchError {
    SketchError::refused(ErrorCode::BadEdit, format!("An edit cannot be made: {cause}."))
}

pub(super) fn dotted(path: &[&str]) -> String {
    Vec::from_iter(path.iter().map(|&part| Key::new(part).to_string())).join(".")
}

fn not_toml(text: &str, what: &str, error: &toml_edit::TomlError) -> SketchError {
    let (line, column) = line_and_column(text, error.span().map_or(0, |span| span.start));
    let cause = error.message().trim().replace('\n', "; ");
    bad_edit(format!("its text is not {what}: {cause}")).with("line", line).with("column", column)
}

/// A member's text is its value, or its whole line.
pub(super) fn value_in<'a>(text: &'a str, member: &str) -> Result<&'a str> {
    let Err(error) = text.parse::<Value>() else { return Ok(text) };
    let is_its_line = text.parse::<DocumentMut>().is_ok_and(|line| line.len() == 1);
    let first = is_its_line.then(|| outline(text).into_iter().next()).flatten();
    let value = first.filter(|entry| entry.path == [member]).and_then(|entry| entry.value);
    value
        .map(|span| &text[span])
        .ok_or_else(|| not_toml(text, "a TOML value, in which words have quotes", &error))
}

/// The text of a whole node, param or output, ready for either kind of place.
pub(super) struct TableText {
    /// Its lines, which start with its header only if `has_header`.
    pub(super) lines: String,
    pub(super) has_header: bool,
    pub(super) inline: String,
}

impl TableText {
    /// From the lines of a table, with or without its header, or from an inline table.
    pub(super) fn read(text: &str, path: [&str; 2]) -> Result<Self> {
        if let Ok(Value::InlineTable(table)) = text.parse() {
            let lines = DocumentMut::from(table.into_table()).to_string().trim_end().to_owned();
            return Ok(Self { lines, has_header: false, inline: text.to_owned() });
        }
        let mut parsed: DocumentMut = text.parse().map_err(|error| not_toml(text, "a TOML table", &error))?;
        let entries = outline(text);
        let has_header = entries.iter().any(|entry| entry.value.is_none());
        let is_own = entries.iter().all(|entry| entry.path.get(..2).is_some_and(|start| start == path));
        let table: Option<Table> = match has_header {
            true if !is_own || entries[0].value.is_some() => None,
            true => Item::into_table(std::mem::take(&mut parsed[path[0]][path[1]])).ok(),
            false => Some(parsed.into_table()),
        };
        let table =
            table.ok_or_else(|| bad_edit(format!("its text may hold no table but [{}]", dotted(&path))))?;
        let mut inline = table.into_inline_table();
        inline.decor_mut().clear();
        Ok(Self { lines: text.to_owned(), has_header, inline: inline.to_string() })
    }
}
