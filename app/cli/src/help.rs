//! `humroll help`.

use clap::{Args, CommandFactory};
use humroll_session::{Definition, Job, Session};
use serde_json::{Value, json};

use crate::{Failure, arguments::Arguments, terminal::print};

#[derive(Args)]
pub(crate) struct Help {
    /// A command such as "fl install", an operation such as compose, a kernel, a type, a script function, or the
    /// topic script
    name: Vec<String>,

    /// Describe it as JSON, with schemas; without a name, every operation
    #[arg(long)]
    json: bool,
}

impl Help {
    pub(crate) fn run(self, session: &Session) -> Result<(), Failure> {
        let mut program = Arguments::command();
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
                format!("{:#}\n", Value::from_iter(Definition::all().map(Definition::describe)))
            }
            _ if self.json => format!("{:#}\n", entry()?),
            _ => {
                let entry = entry()?;
                let parts =
                    ["usage", "description", "example"].map(|part| entry[part].as_str().map(str::trim_end));
                Vec::from_iter(parts.into_iter().flatten()).join("\n\n") + "\n"
            }
        };
        Ok(print(text)?)
    }
}
