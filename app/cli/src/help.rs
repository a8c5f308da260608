//! `humroll help`.

use clap::{Args, Command};
use humroll_operations::{Operation, Operations, table};
use humroll_session::{Job, Session};
use serde_json::{Value, json};

use crate::{Failure, terminal::print};

#[derive(Args)]
pub(crate) struct Help {
    /// A command such as "fl install", an operation such as compose, a kernel, a type, a script function, or the
    /// topics sketch.toml and script
    name: Vec<String>,

    /// Describe it as JSON, with schemas; without a name, every operation
    #[arg(long)]
    json: bool,
}

impl Help {
    pub(crate) fn run(self, mut program: Command, session: &Session) -> Result<(), Failure> {
        program.build();
        let command =
            self.name.iter().try_fold(&mut program, |command, word| command.find_subcommand_mut(word));
        let entry = || {
            let entry = session.call_by_name("help", json!({ "name": self.name.join(" ") }), &Job::default());
            entry.map_err(|error| Failure::Usage(error.message))
        };
        let text = match command {
            Some(command) if !self.json => command.render_long_help().to_string(),
            _ if self.name.is_empty() => {
                format!("{:#}\n", Value::from_iter(table().all().map(Operation::describe)))
            }
            _ if self.json => format!("{:#}\n", entry()?),
            _ => in_words(&entry()?),
        };
        Ok(print(text)?)
    }
}

fn in_words(entry: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().trim_end().to_owned();
    let fields = [&entry["arguments"], &entry["schema"]].map(|schema| schema["properties"].as_object());
    let fields =
        fields.into_iter().flatten().flatten().map(|(name, it)| (name.clone(), text(&it["description"])));
    let params = entry["params"].as_array().into_iter().flatten();
    let params =
        params.map(|it| (text(&it["name"]), format!("{} [default: {}]", text(&it["about"]), it["value"])));
    let list = Vec::from_iter(fields.chain(params).map(|(name, meaning)| format!("  {name:16} {meaning}")));
    let parts =
        [text(&entry["usage"]), text(&entry["description"]), list.join("\n"), text(&entry["example"])];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n\n") + "\n"
}
