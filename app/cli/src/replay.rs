//! `humroll replay`.

use std::{
    ffi::OsString,
    fs,
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use clap::Args;
use humroll_error::{Error, ErrorCode};
use humroll_operations::Operations;
use humroll_serve::Conversation;
use humroll_session::{Job, Session};
use humroll_sketch::DOCUMENT_FILE;

use crate::{Failure, terminal::print};

#[derive(Args)]
pub(crate) struct Replay {
    /// A .replay file, or Markdown with blocks marked replay. It runs on a copy of the sketch in whose folder it
    /// lies, or else on an empty one
    file: PathBuf,

    /// Run it instead through a program that answers a line with a line, such as: humroll serve SKETCH
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

fn failed(doing: String, remedy: &str) -> impl Fn(io::Error) -> Error {
    move |cause| Error::new(ErrorCode::Io, format!("Could not {doing}: {cause}. {remedy}."))
}

impl Replay {
    pub(crate) fn run(self, session: &Session) -> Result<(), Failure> {
        let name = self.file.display();
        let unreadable = failed(format!("read {name}"), "Check the name, and that it is saved as UTF-8");
        let text = fs::read_to_string(&self.file).map_err(&unreadable)?;
        let replay = humroll_replay::Replay::read(&text, self.file.extension().is_some_and(|it| it == "md"))?;
        let count = match self.command.split_first() {
            Some((program, arguments)) => through_program(&replay, Command::new(program).args(arguments)),
            None => on_a_copy(&replay, session, &self.file.canonicalize().map_err(unreadable)?),
        }?;
        Ok(print(format!("{name}: {count} {} as expected\n", if count == 1 { "reply" } else { "replies" }))?)
    }
}

fn on_a_copy(replay: &humroll_replay::Replay, session: &Session, file: &Path) -> Result<usize, Error> {
    let copy = || {
        let copy = tempfile::tempdir()?;
        let sketch = file.ancestors().find(|folder| folder.join(DOCUMENT_FILE).is_file());
        sketch.into_iter().try_for_each(|sketch| copy_folder(sketch, copy.path())).map(|()| copy)
    };
    let copy =
        copy().map_err(failed("copy the sketch".to_owned(), "Check that the temporary folder has room"))?;
    session.open_or_start(copy.path(), &Job::default())?;
    let mut conversation = Conversation::of_the_user(session);
    let outcome = replay.run(&mut |request| Ok(conversation.answer(request.as_bytes())));
    // Windows deletes no folder whose lock is held.
    session.call(humroll_operations::SketchNew {}, &Job::default()).and(outcome)
}

/// Without the hidden files, which hold the lock. A link's file is copied, and a link to a folder is not.
fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    let is_shown = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    for entry in walkdir::WalkDir::new(from).min_depth(1).into_iter().filter_entry(is_shown) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir(target)?;
        } else if entry.path().is_file() {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

fn through_program(replay: &humroll_replay::Replay, command: &mut Command) -> Result<usize, Error> {
    let lost = failed(format!("talk to {}", command.get_program().display()), "Check the command after --");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(&lost)?;
    let (mut requests, replies) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    let mut replies = BufReader::new(replies).lines();
    let outcome = replay.run(&mut |request| {
        requests.write_all(format!("{request}\n").as_bytes()).map_err(&lost)?;
        replies.next().unwrap_or_else(|| Err(io::Error::other("it ended without a reply"))).map_err(&lost)
    });
    drop(requests);
    match child.wait().map_err(&lost)? {
        status if outcome.is_ok() && !status.success() => {
            Err(lost(io::Error::other(format!("it ended with {status}"))))
        }
        _ => outcome,
    }
}
