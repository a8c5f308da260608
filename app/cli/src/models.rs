//! `humroll models`.

use clap::Subcommand;
use humroll_error::Error;
use humroll_operations::{ModelsFetch, Operations};
use humroll_session::Session;

use crate::{
    Failure,
    terminal::{interruptible_job, print},
};

#[derive(Subcommand)]
pub(crate) enum Models {
    /// Download Basic Pitch and ONNX Runtime, which chords need, with pip: about 18 MB
    Fetch,
}

impl Models {
    pub(crate) fn run(self, session: &Session) -> Result<(), Failure> {
        let Self::Fetch = self;
        let fetched = session.call(ModelsFetch {}, &interruptible_job(|_| false))?;
        let line = |file: &std::path::PathBuf| print(format!("{}\n", file.display()));
        Ok(fetched.files.iter().try_for_each::<_, Result<(), Error>>(line)?)
    }
}
