//! `humroll.com`, which runs the `humroll.exe` beside it and waits.
//!
//! A prompt does not wait for a program that opens no console of its own, and loses its exit status. Of two
//! programs with one name, it starts the `.com`.

#[cfg(windows)]
mod streams;

use std::{
    env,
    process::{self, Command},
};

fn main() {
    #[cfg(windows)]
    streams::keep_from_children();
    // Ctrl+C reaches both. This one stays until the other has tidied up.
    ctrlc::set_handler(|| ()).ok();
    let program = env::current_exe().unwrap_or_default().with_extension("exe");
    match Command::new(&program).args(env::args_os().skip(1)).status() {
        Ok(status) => process::exit(status.code().unwrap_or(1)),
        Err(cause) => {
            eprintln!("error: Could not start {}: {cause}. Unpack the whole archive.", program.display());
            process::exit(1)
        }
    }
}
