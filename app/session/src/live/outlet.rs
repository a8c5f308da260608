//! Opening what Live plays.

use std::path::Path;

use humroll_audio::{LiveKeys, LiveSink, LiveSynth};
use humroll_dsp::{Seconds, live::LiveEvent};
use humroll_error::{Error, Result};
use humroll_fl::{
    FlStudio,
    live::{LiveOutput, LiveStatus, Routing},
};
use humroll_score::{Instrument, NoteNumber};

use super::route::{Route, Target};

/// The live player's end.
pub(super) struct Sink {
    keys: Keys,
    transposition: i32,
}

enum Keys {
    Synth(LiveKeys),
    Midi(Box<LiveOutput>),
}

/// The session's end.
pub(super) enum Outlet {
    Fl(LiveStatus),
    Port { status: LiveStatus, name: Option<String> },
    Synth { synth: Box<LiveSynth>, device: Option<String>, instrument: Instrument },
}

impl Outlet {
    /// It goes on with the `idle` one if it can, since a DAW takes seconds to find a port that is made anew.
    pub(super) fn open(
        route: &Route,
        idle: Option<(Self, Sink)>,
        fl: &FlStudio,
        home: &Path,
    ) -> Result<(Self, Sink)> {
        let kept = idle.filter(|(outlet, _)| outlet.reaches(&route.target) && !outlet.is_lost());
        let (outlet, mut keys) = match kept {
            Some((outlet, sink)) => (outlet, sink.keys),
            None => Self::open_anew(route, fl, home)?,
        };
        if let Keys::Midi(output) = &mut keys {
            output.set_routing(match &route.target {
                Target::Fl(routing) => **routing,
                _ => Routing::on_port(route.kit.is_some()),
            });
        }
        Ok((outlet, Sink { keys, transposition: route.transposition }))
    }

    fn open_anew(route: &Route, fl: &FlStudio, home: &Path) -> Result<(Self, Keys)> {
        Ok(match route.target.clone() {
            Target::Fl(routing) => {
                let output = fl.live_output(*routing)?;
                (Self::Fl(output.status()), Keys::Midi(Box::new(output)))
            }
            Target::Port(name) => {
                let output = LiveOutput::to_port(home, name.as_deref(), route.kit.is_some())?;
                (Self::Port { status: output.status(), name }, Keys::Midi(Box::new(output)))
            }
            Target::Synth(device) => {
                let instrument = route.instrument;
                let (synth, keys) = LiveSynth::open(device.as_deref(), instrument)?;
                (Self::Synth { synth: Box::new(synth), device, instrument }, Keys::Synth(keys))
            }
        })
    }

    fn reaches(&self, target: &Target) -> bool {
        match (self, target) {
            (Self::Fl(_), Target::Fl(_)) => true,
            (Self::Port { name, .. }, Target::Port(wanted)) => name == wanted,
            (Self::Synth { device, .. }, Target::Synth(wanted)) => device == wanted,
            _ => false,
        }
    }

    pub(super) fn set_instrument(&mut self, wanted: Instrument) {
        if let Self::Synth { synth, instrument, .. } = self
            && std::mem::replace(instrument, wanted) != wanted
        {
            synth.set_instrument(wanted);
        }
    }

    /// Whether it has to be opened again.
    pub(super) fn is_lost(&self) -> bool {
        matches!(self, Self::Synth { synth, .. } if synth.is_lost())
    }

    /// Why its notes go unheard, until it has reconnected by itself.
    pub(super) fn trouble(&self) -> Option<Error> {
        match self {
            Self::Fl(status) | Self::Port { status, .. } => status.trouble(),
            Self::Synth { .. } => None,
        }
    }

    /// Says so if it plays another output than the one chosen.
    pub(super) fn warning(&self) -> Option<String> {
        if let Self::Synth { synth, .. } = self { synth.fallback().map(str::to_owned) } else { None }
    }

    /// What it adds to a note's delay, as far as humroll can know.
    pub(super) fn delay(&self) -> Seconds {
        if let Self::Synth { synth, .. } = self { synth.delay() } else { Seconds(0.0) }
    }
}

/// The note that is played for a sung one.
pub(super) fn transposed(pitch: u8, semitones: i32) -> NoteNumber {
    NoteNumber::saturating(pitch.into()).transposed(semitones)
}

impl LiveSink for Sink {
    fn play(&mut self, event: LiveEvent) {
        let note = |pitch| transposed(pitch, self.transposition);
        match (&mut self.keys, event) {
            (Keys::Synth(keys), LiveEvent::NoteOn { pitch, velocity, .. }) => {
                keys.note_on(note(pitch), velocity)
            }
            (Keys::Synth(keys), LiveEvent::NoteOff { pitch }) => keys.note_off(note(pitch)),
            (Keys::Synth(keys), LiveEvent::Bend { semitones }) => keys.bend(semitones),
            (Keys::Midi(keys), LiveEvent::NoteOn { pitch, velocity, .. }) => {
                keys.note_on(note(pitch), velocity)
            }
            (Keys::Midi(keys), LiveEvent::NoteOff { pitch }) => keys.note_off(note(pitch)),
            (Keys::Midi(keys), LiveEvent::Bend { semitones }) => keys.bend(semitones),
        }
    }
}
