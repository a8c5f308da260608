//! `humroll take-back`.

use clap::Args;
use humroll_operations::{FlTakeBack, Operations};
use humroll_session::Session;

use crate::{
    Failure,
    terminal::{interruptible_job, print},
};

#[derive(Args)]
pub(crate) struct TakeBack {
    /// Go on although FL's open project is not recognised as the one that got the notes. On FL 21 and 20.9, also clear steps that could hide notes of yours
    #[arg(long)]
    force: bool,
}

impl TakeBack {
    pub(crate) fn run(self, session: &Session) -> Result<(), Failure> {
        let job = interruptible_job(|progress| progress.needs_user);
        let taken_back = session.call(FlTakeBack { force: self.force }, &job)?;
        Ok(print(format!("{taken_back}\n"))?)
    }
}
