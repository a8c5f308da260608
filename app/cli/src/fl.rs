//! `humroll fl`.

use std::path::PathBuf;

use clap::Subcommand;
use humroll_session::{
    Job,
    operations::{FlDoctor, FlInstall, FlUninstall},
};

use crate::{Failure, scratch_session, terminal::print};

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
    Doctor,
    /// Remove the scripts
    Uninstall {
        /// FL's user data folder, if it is not found
        #[arg(long)]
        dir: Option<PathBuf>,
    },
}

impl Fl {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let (session, job) = (scratch_session(), Job::default());
        match self {
            Self::Install { dir, port } => {
                print(format!("{}\n", session.call(FlInstall { folder: dir, port }, &job)?))?
            }
            Self::Uninstall { dir } => {
                print(format!("{}\n", session.call(FlUninstall { folder: dir }, &job)?))?
            }
            Self::Doctor => {
                let checks = session.call(FlDoctor {}, &job)?.checks;
                for check in &checks {
                    print(format!(
                        "{:4}  {}: {}\n",
                        if check.ok { "ok" } else { "FAIL" },
                        check.name,
                        check.detail
                    ))?;
                }
                if checks.iter().any(|check| !check.ok) {
                    return Err(Failure::Reported);
                }
            }
        }
        Ok(())
    }
}
