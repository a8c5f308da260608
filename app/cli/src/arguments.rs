//! The shape of the command line.

use std::{
    env,
    path::{Path, PathBuf},
};

use clap::{Parser, Subcommand, error::ContextKind};

use crate::{export, fl, help, live, mcp, models, replay, send, serve, transcribe};

/// Hum or drop a file, see the notes, send them to FL Studio's piano roll.
///
/// Without a command, opens the window.
#[derive(Parser)]
#[command(
    name = "humroll",
    bin_name = "humroll",
    version,
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true
)]
pub(crate) struct Arguments {
    /// A sketch, an audio file or a MIDI file to open in the window
    pub(crate) file: Option<PathBuf>,

    /// Serve the line protocol beside the window, on stdio unless given --listen
    #[arg(long)]
    pub(crate) serve: bool,

    #[command(flatten)]
    pub(crate) transports: serve::Transports,

    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

impl Arguments {
    /// Exits with a message if they are wrong.
    pub(crate) fn read() -> Self {
        let read = Self::try_parse();
        // A mistyped command passes for a file, and only a sketch that is served need not exist yet.
        let is_served = read.as_ref().is_ok_and(|read| read.serve || read.transports.listen.is_some());
        let is_no_file = |word: &String| word.chars().all(char::is_alphabetic) && !Path::new(word).exists();
        if let Some(word) = env::args_os().nth(1).and_then(|word| word.into_string().ok()).filter(is_no_file)
            && let Err(error) =
                Command::augment_subcommands(clap::Command::new("humroll").disable_help_subcommand(true))
                    .try_get_matches_from(["humroll", &word])
            && error.get(ContextKind::SuggestedSubcommand).is_some()
            && !is_served
        {
            error.exit()
        }
        read.unwrap_or_else(|error| error.exit())
    }
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print or save the notes in audio files
    Transcribe(transcribe::Transcribe),
    /// Play FL Studio, a synth or a MIDI port with your voice; or print what that would play for a file
    Live(live::Live),
    /// Put an audio file, a MIDI file or a sketch in FL Studio's piano roll
    Send(send::Send),
    /// Write a sketch as one MIDI file, with a named track for each lane
    Export(export::Export),
    /// Undo the latest send in FL Studio; again, the one before
    TakeBack(crate::take_back::TakeBack),
    /// Connect humroll to FL Studio
    #[command(subcommand)]
    Fl(fl::Fl),
    /// Get the model that chords need
    #[command(subcommand)]
    Models(models::Models),
    /// Let an AI agent run FL Studio over MCP, on stdio unless given --http
    Mcp(mcp::Mcp),
    /// Let any program reshape a sketch over the line protocol, on stdio unless given --listen
    Serve(serve::Serve),
    /// Run requests of the line protocol, and check their replies
    Replay(replay::Replay),
    /// Print a script that completes humroll's commands in a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Describe a command, an operation, a kernel, a type or a script function
    Help(help::Help),
}
