//! Live notes for a MIDI port.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use humroll_error::Result;
use humroll_link::{
    Setup,
    live::{Key, LiveMessage, MidiOutput},
};

use super::{LiveOutput, LiveStatus, Routing, sender::Destination};

/// The name of the MIDI port that humroll creates, on macOS and Linux.
pub const OWN_PORT: &str = MidiOutput::OWN_NAME;

const REOPENING_INTERVAL: Duration = Duration::from_secs(1);

/// The MIDI ports that can be chosen. `home` is humroll's own folder.
pub fn port_names(home: &Path) -> Result<Vec<String>> {
    MidiOutput::names(&Setup::from_environment(home))
}

impl LiveOutput {
    /// Plays the port called `name`: melodies on MIDI channel 1, and drums on 10. Without a name it creates
    /// humroll's own port, which lasts as long as this does.
    pub fn to_port(home: &Path, name: Option<&str>, is_drums: bool) -> Result<Self> {
        let setup = Setup::from_environment(home);
        let status = LiveStatus::default();
        let destination = ToPort {
            output: Some(MidiOutput::open(&setup, name)?),
            opened: Instant::now(),
            setup,
            name: name.map(str::to_owned),
            status: status.clone(),
        };
        Self::start(destination, status, Routing::on_port(is_drums))
    }
}

impl Routing {
    /// For an output that plays a MIDI port.
    pub fn on_port(is_drums: bool) -> Self {
        if is_drums {
            Self::of_drums(|note| Some(Key { channel: MidiOutput::DRUM_CHANNEL.into(), note: note.get() }))
        } else {
            Self::to_channel(MidiOutput::MELODY_CHANNEL.into())
        }
    }
}

struct ToPort {
    /// Absent since it has failed.
    output: Option<MidiOutput>,
    opened: Instant,
    setup: Setup,
    name: Option<String>,
    status: LiveStatus,
}

impl ToPort {
    fn reopen(&mut self) -> Result<()> {
        self.opened = Instant::now();
        let mut output = MidiOutput::open(&self.setup, self.name.as_deref())?;
        // A synthesiser that was unplugged in mid-note is still playing it.
        output.reset()?;
        self.output = Some(output);
        Ok(())
    }
}

impl Destination for ToPort {
    fn send(&mut self, messages: Vec<LiveMessage>) {
        if let Some(output) = &mut self.output {
            if let Err(failure) = output.play(&messages) {
                self.output = None;
                self.status.report(Err(failure));
            }
        } else if self.opened.elapsed() >= REOPENING_INTERVAL {
            let outcome = self.reopen();
            self.status.report(outcome);
        }
    }
}
