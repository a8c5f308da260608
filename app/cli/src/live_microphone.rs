//! `humroll live` on the microphone.

use std::{thread, time::Duration};

use clap::{Args, ValueEnum};
use humroll_error::{Error, ErrorCode};
use humroll_operations::{LiveStart, LiveStop, Operations};
use humroll_score::DrumRouting;
use humroll_session::{Job, LiveDestination, LivePreferences, LiveView, MicrophoneState, Session};
use humroll_sketch::{Semitones, Settings};

use crate::{
    Failure,
    live_output::{LiveFormat, PlayedNotes},
    terminal::{interruptible_job, print, say},
};

const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Destination {
    /// FL Studio, or the built-in synth while FL is not there
    Auto,
    /// FL Studio only
    Fl,
    /// The built-in synth
    Synth,
    /// A MIDI port
    Midi,
}

#[derive(Args)]
#[command(next_help_heading = "On the microphone")]
#[group(conflicts_with = "file")]
pub(crate) struct Playing {
    /// What to play [default: auto, or midi with --port]
    #[arg(long, value_enum, ignore_case = true)]
    to: Option<Destination>,

    /// The channel in FL Studio, from 0. Drums then all go there, on General MIDI's notes [default: the one selected in FL; for drums, each its own]
    #[arg(long, value_name = "N")]
    channel: Option<u32>,

    /// The MIDI output to play, by name [default: a port of our own, "humroll live", except on Windows]
    #[arg(long, value_name = "NAME")]
    port: Option<String>,

    /// Move the notes by semitones
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    transpose: Option<Semitones>,

    /// Have the pitch wheel follow the voice, by up to two semitones
    #[arg(long)]
    bend: bool,
}

impl Playing {
    /// Plays until Ctrl+C, and prints each note as it ends.
    pub(crate) fn run(
        self,
        session: &Session,
        mut settings: Settings,
        mut live: LivePreferences,
        format: LiveFormat,
    ) -> Result<(), Failure> {
        live.destination = self.destination()?;
        live.port = self.port;
        live.bend = self.bend;
        settings.transpose = self.transpose;
        settings.channel = self.channel.map(Into::into);
        settings.routing = self.channel.map(|_| DrumRouting::GeneralMidi);

        let job = interruptible_job(|_| false);
        if matches!(live.destination, LiveDestination::Auto | LiveDestination::Fl) {
            // Without FL, the view has the reason.
            session.read_project().ok();
            session.keep_reading_project();
        }
        session.use_the_windows_devices();
        session.prefer(|preferences| preferences.live = live)?;

        let mut notes = PlayedNotes::default();
        // With stdout gone, the playing still matters.
        let listener = move |time, event| _ = notes.follow(time, event).map(|note| print(format.row(&note)));
        let started =
            session.call(LiveStart { lane: None, settings, listener: Some(Box::new(listener)) }, &job)?;
        if let Some(trouble) = started.trouble {
            return Err(trouble.into());
        }
        print(format.header())?;
        let last = watch(session, &job);
        session.call(LiveStop {}, &Job::default())?;
        if let Some(delay) = last?.delay {
            say(format_args!("The last notes came {:.0} ms after their sounds began.", delay.0 * 1e3));
        }
        Ok(())
    }

    fn destination(&self) -> Result<LiveDestination, Failure> {
        let usual = if self.port.is_some() { Destination::Midi } else { Destination::Auto };
        let usage = |message: &str| Err(Failure::Usage(message.to_owned()));
        match self.to.unwrap_or(usual) {
            Destination::Synth | Destination::Midi if self.channel.is_some() => {
                usage("--channel is one of FL Studio's. Leave it out, or use --to fl.")
            }
            Destination::Midi => Ok(LiveDestination::Midi),
            _ if self.port.is_some() => usage("--port is for a MIDI port. Leave it out, or use --to midi."),
            Destination::Auto => Ok(LiveDestination::Auto),
            Destination::Fl => Ok(LiveDestination::Fl),
            Destination::Synth => Ok(LiveDestination::Synth),
        }
    }
}

/// Says where the notes go whenever that changes, until the job is cancelled or the microphone fails.
fn watch(session: &Session, job: &Job) -> Result<LiveView, Failure> {
    let mut said = String::new();
    loop {
        let listening = session.listening();
        let live = listening.live.unwrap_or_default();
        if let MicrophoneState::Failed(message) = listening.microphone {
            return Err(Error::new(ErrorCode::MicrophoneLost, message).into());
        }
        if job.is_cancelled() {
            return Ok(live);
        }
        let state = match live.trouble {
            Some(trouble) => format!("warning: {trouble}"),
            None => {
                let warning = live.warning.map(|warning| format!("warning: {warning}\n")).unwrap_or_default();
                format!("{warning}Playing {}. Press Ctrl+C to stop.", live.destination)
            }
        };
        if state != said {
            say(&state);
            said = state;
        }
        thread::sleep(POLL);
    }
}
