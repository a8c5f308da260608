//! `humroll help`.

use clap::{Args, CommandFactory};
use humroll_session::Definition;
use serde_json::Value;

use crate::{Failure, arguments::Arguments, terminal::print};

#[derive(Args)]
pub(crate) struct Help {
    /// A command such as "fl install", or an operation such as lane_send
    name: Vec<String>,

    /// Describe the operation as JSON, with schemas; without a name, every operation
    #[arg(long)]
    json: bool,
}

impl Help {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let mut program = Arguments::command();
        program.build();
        let command =
            self.name.iter().try_fold(&mut program, |command, word| command.find_subcommand_mut(word));
        let operation =
            || Definition::find(&self.name.join(" ")).map_err(|error| Failure::Usage(error.message));
        let text = match command {
            Some(command) if !self.json => command.render_long_help().to_string(),
            _ if self.name.is_empty() => {
                format!("{:#}\n", Value::from_iter(Definition::all().map(Definition::describe)))
            }
            _ if self.json => format!("{:#}\n", operation()?.describe()),
            _ => format!("{}\n", operation()?.description()),
        };
        Ok(print(text)?)
    }
}
