//! `humroll fl`.

use std::{fmt::Write, path::PathBuf};

use clap::Subcommand;
use humroll_operations::{FlDoctor, FlInstall, FlUninstall, Operations};
use humroll_session::Session;
use humroll_sketch::write_atomically;
use serde_json::{Value, json};

use crate::{
    Failure,
    terminal::{interruptible_job, print, say, warn_of},
};

#[derive(Subcommand)]
pub(crate) enum Fl {
    /// Install humroll's two scripts in FL Studio
    Install {
        /// FL's user data folder, as shown in its Options > File settings, if it is not found
        #[arg(long)]
        dir: Option<PathBuf>,
        /// The loopback MIDI port that reaches FL, on Windows
        #[arg(long, value_name = "NAME")]
        port: Option<String>,
    },
    /// Test each stage of the link, and name the remedy for one that fails
    Doctor {
        /// Also try the tools in an unused pattern, put everything back, and write a report to send us
        #[arg(long)]
        self_test: bool,
    },
    /// Remove the scripts
    Uninstall {
        /// FL's user data folder, if it is not found
        #[arg(long)]
        dir: Option<PathBuf>,
    },
}

impl Fl {
    pub(crate) fn run(self, session: &Session) -> Result<(), Failure> {
        let job = Default::default();
        match self {
            Self::Install { dir, port } => {
                let installed = session.call(FlInstall { folder: dir, port }, &job)?;
                print(format!("{installed}\n"))?;
                warn_of(installed.warning.as_slice());
                Ok(())
            }
            Self::Uninstall { dir } => {
                Ok(print(format!("{}\n", session.call(FlUninstall { folder: dir }, &job)?))?)
            }
            Self::Doctor { self_test } => doctor(session, self_test),
        }
    }
}

fn doctor(session: &Session, self_test: bool) -> Result<(), Failure> {
    let job = interruptible_job(|progress| progress.needs_user);
    let checks = session.call(FlDoctor {}, &job)?.checks;
    let mut lines = String::new();
    let mut all_pass = true;
    let mut line = |passes: bool, name: &str, detail: &str| {
        writeln!(lines, "{:4}  {name}: {detail}", if passes { "ok" } else { "FAIL" })
            .expect("a string takes any text");
        all_pass &= passes;
    };
    checks.iter().for_each(|check| line(check.ok, &check.name, &check.detail));
    if self_test {
        let outcome = session.call_by_name("fl_self_test", Value::Null, &job);
        let list = |key: &str| {
            outcome.iter().flat_map(|report| report[key].as_array()).flatten().collect::<Vec<_>>()
        };
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        for trial in list("trials") {
            let remarks = trial["remarks"].as_array().into_iter().flatten().map(text);
            let detail: Vec<String> =
                [format!("{} in {} ms.", text(&trial["outcome"]), trial["milliseconds"])]
                    .into_iter()
                    .chain(remarks)
                    .collect();
            line(
                trial["outcome"] == "ok" || trial["outcome"] == "unsupported",
                &text(&trial["tool"]),
                &detail.join(" "),
            );
        }
        list("not_restored").into_iter().for_each(|what| line(false, "Not restored", &text(what)));
        outcome.as_ref().err().into_iter().for_each(|error| line(false, "Self-test", &error.message));

        let report = json!({
            "humroll": env!("CARGO_PKG_VERSION"),
            "system": [std::env::consts::OS, std::env::consts::ARCH],
            "checks": checks,
            "self_test": outcome.unwrap_or_else(|error| json!(error)),
        });
        let path = session.home().join("self-test.json");
        write_atomically(&path, format!("{report:#}\n").as_bytes())?;
        say(format_args!(
            "The report is in {}. It names FL's folder, and nothing in your project.",
            path.display()
        ));
    }
    print(lines)?;
    if all_pass { Ok(()) } else { Err(Failure::Reported) }
}
