//! An edit as a program gives it, and the forms that its text may take.

use humroll_error::ErrorCode;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use toml_edit::{DocumentMut, Item, Key, Table, Value};

use super::outline::outline;
use crate::{
    document::to_toml,
    error::{Result, SketchError},
    text::place_of,
};

/// A change to one node, param or output of a document, or to one of its members.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    /// The name of a node. Give one of `node`, `param` and `output`.
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<String>,
    /// The name of a param.
    #[serde(skip_serializing_if = "Option::is_none")]
    param: Option<String>,
    /// The id of an output.
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
    /// One of its members, such as `grid`. Without this, the whole of it is meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<String>,
    /// TOML: a member's value, such as `"1/8"` with its quotes, or the lines of a whole table. Null deletes.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schemars(with = "Nullable")]
    pub(super) text: Option<String>,
}

/// Text or null, but not left out.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it only gives a schema")]
struct Nullable(Option<String>);

/// For a field in which null means something other than leaving it out.
pub(crate) fn present<'de, D: Deserializer<'de>>(given: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(given).map(Some)
}

/// The three tables of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Params,
    Nodes,
    Outputs,
}

impl Section {
    pub(crate) const ALL: [Self; 3] = [Self::Params, Self::Nodes, Self::Outputs];

    pub(crate) fn table(self) -> &'static str {
        ["params", "nodes", "outputs"][self as usize]
    }

    /// What one of its items is called.
    pub(crate) fn item(self) -> &'static str {
        self.table().trim_end_matches('s')
    }

    /// The member without which it has no item.
    pub(super) fn first_member(self) -> &'static str {
        ["value", "kernel", "notes"][self as usize]
    }

    pub(crate) fn edit(self, name: &str, member: Option<&str>, text: Option<String>) -> Edit {
        let [param, node, output] = Self::ALL.map(|section| (section == self).then(|| name.to_owned()));
        Edit { node, param, output, member: member.map(str::to_owned), text }
    }

    pub(crate) fn set(self, name: &str, member: &str, value: &impl Serialize) -> Edit {
        self.edit(name, Some(member), to_toml(value).ok().map(|value| value.to_string()))
    }
}

pub(super) fn wrong(cause: impl std::fmt::Display) -> SketchError {
    SketchError::refused(ErrorCode::BadEdit, format!("An edit cannot be made: {cause}."))
}

impl Edit {
    pub(super) fn target(&self) -> Result<(Section, &str, Option<&str>)> {
        let names = Section::ALL.into_iter().zip([&self.param, &self.node, &self.output]);
        match Vec::from_iter(names.filter_map(|(section, name)| Some((section, name.as_deref()?))))[..] {
            [(section, name)] => Ok((section, name, self.member.as_deref())),
            _ => Err(wrong("it must name exactly one of `node`, `param` and `output`")
                .with("fields", ["node", "param", "output", "member", "text"])),
        }
    }

    /// The same with its text in quotes, if that looks like a word that has lost them.
    pub(crate) fn quoted(&self) -> Option<Self> {
        let (section, name, member) = self.target().ok()?;
        let word = self.text.as_deref()?.trim();
        let is_word = !word.is_empty() && !word.contains(['"', '\'', '\n', '=', '[', '{']);
        let member = member.or((section == Section::Params).then_some("value"))?;
        (is_word && word.parse::<Value>().is_err()).then(|| section.set(name, member, &word))
    }
}

pub(super) fn dotted(path: &[&str]) -> String {
    Vec::from_iter(path.iter().map(|&part| Key::new(part).to_string())).join(".")
}

fn not_toml(text: &str, what: &str, error: &toml_edit::TomlError) -> SketchError {
    let (line, column) = place_of(text, error.span().map_or(0, |span| span.start));
    let cause = error.message().trim().replace('\n', "; ");
    wrong(format!("its text is not {what}: {cause}")).with("line", line).with("column", column)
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
pub(super) struct Body {
    /// Its lines, which start with its header only if `has_header`.
    pub(super) lines: String,
    pub(super) has_header: bool,
    pub(super) inline: String,
}

impl Body {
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
            table.ok_or_else(|| wrong(format!("its text may hold no table but [{}]", dotted(&path))))?;
        let mut inline = table.into_inline_table();
        inline.decor_mut().clear();
        Ok(Self { lines: text.to_owned(), has_header, inline: inline.to_string() })
    }
}
