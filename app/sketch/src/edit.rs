//! One change to `sketch.toml`, as a program gives it.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use toml_edit::{Value, ser::ValueSerializer};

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
    pub(crate) text: Option<String>,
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
    pub(crate) fn first_member(self) -> &'static str {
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

impl Edit {
    /// Its section, item and member, if it names exactly one item.
    pub(crate) fn target(&self) -> Option<(Section, &str, Option<&str>)> {
        let names = Section::ALL.into_iter().zip([&self.param, &self.node, &self.output]);
        match Vec::from_iter(names.filter_map(|(section, name)| Some((section, name.as_deref()?))))[..] {
            [(section, name)] => Some((section, name, self.member.as_deref())),
            _ => None,
        }
    }

    /// The same with its text in quotes, if that looks like a word that has lost them.
    pub(crate) fn quoted(&self) -> Option<Self> {
        let (section, name, member) = self.target()?;
        let word = self.text.as_deref()?.trim();
        let is_word = !word.is_empty() && !word.contains(['"', '\'', '\n', '=', '[', '{']);
        let member = member.or((section == Section::Params).then_some("value"))?;
        (is_word && word.parse::<Value>().is_err()).then(|| section.set(name, member, &word))
    }
}

pub(crate) fn to_toml(data: &impl Serialize) -> Result<Value, toml_edit::ser::Error> {
    data.serialize(ValueSerializer::new())
}
