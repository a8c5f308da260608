//! Listening to the sketch, and the preferences that govern that and recording.

use std::ops::Range;

use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode, Result};
use humroll_score::{Beats, NoteNumber, Share, Sound};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Effect, Job, Operation, Preferences, Session, output::Cue};

const SHORTEST_SPAN: Beats = Beats(1.0 / 16.0);
const TOUCH: Seconds = Seconds(0.3);
const HELD: Seconds = Seconds(1.6);

/// Whether the sketch is being played.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Playing {
    /// The position that is being heard, unless it is stopped.
    pub position: Option<Beats>,
}

impl Playing {
    fn of(session: &Session) -> Result<Self> {
        Ok(Self { position: session.playhead() })
    }
}

fn cue(session: &Session, lane: Option<&str>, span: Option<Range<Beats>>) -> Result<Cue> {
    let within = |end: Beats| end.0.abs() <= Beats::FURTHEST.0;
    if span
        .as_ref()
        .is_some_and(|it| !(within(it.start) && within(it.end) && it.end - it.start >= SHORTEST_SPAN))
    {
        let message = "span must be at least a sixteenth of a beat long, and within 100,000 beats of bar 1.";
        return Err(Error::new(ErrorCode::BadArguments, message).with("field", "span"));
    }
    Ok(Cue { lane: session.running().lane(lane)?.id, span })
}

/// Plays the sketch's lanes through the built-in synthesiser. What is playing follows every change.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PlaybackStart {
    /// The id or name of the lane that gives the tempo and the voice. Without one, the newest.
    pub lane: Option<String>,
    /// What to play or loop, in quarter notes from bar 1. Without it, all the bars that have notes.
    pub span: Option<Range<Beats>>,
    /// Where in that to start.
    pub from: Option<Beats>,
}

impl Operation for PlaybackStart {
    const NAME: &'static str = "playback_start";
    const EFFECT: Effect = Effect::Writes;
    type Output = Playing;

    fn run(self, session: &Session, _: &Job) -> Result<Playing> {
        session.input().refuse_while_recording()?;
        session.play(cue(session, self.lane.as_deref(), self.span)?, self.from)?;
        Playing::of(session)
    }
}

/// Gives what is playing another lane or span, without a break.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PlaybackSet {
    /// As for playback_start.
    pub lane: Option<String>,
    /// As for playback_start.
    pub span: Option<Range<Beats>>,
}

impl Operation for PlaybackSet {
    const NAME: &'static str = "playback_set";
    const EFFECT: Effect = Effect::Writes;
    type Output = Playing;

    fn run(self, session: &Session, _: &Job) -> Result<Playing> {
        session.recue(cue(session, self.lane.as_deref(), self.span)?);
        Playing::of(session)
    }
}

/// Stops playing the sketch.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlaybackStop {}

impl Operation for PlaybackStop {
    const NAME: &'static str = "playback_stop";
    const EFFECT: Effect = Effect::Writes;
    type Output = Playing;

    fn run(self, session: &Session, _: &Job) -> Result<Playing> {
        session.input().refuse_while_recording()?;
        session.output().stop();
        Playing::of(session)
    }
}

/// Sounds one note.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlaybackNote {
    /// Its MIDI number.
    pub midi: NoteNumber,
    /// 0 to 1.
    pub velocity: Share,
    /// What plays it.
    #[serde(default)]
    pub sound: Sound,
    /// Whether it lasts long enough to take one's pitch from.
    #[serde(default)]
    pub held: bool,
}

impl Operation for PlaybackNote {
    const NAME: &'static str = "playback_note";
    const EFFECT: Effect = Effect::Writes;
    type Output = Playing;

    fn run(self, session: &Session, _: &Job) -> Result<Playing> {
        let (velocity, length) = (self.velocity.get() as f32, if self.held { HELD } else { TOUCH });
        session.output().with_speaker(|speaker| speaker.preview(self.midi, velocity, self.sound, length))?;
        Playing::of(session)
    }
}

/// Replaces the preferences, and saves them.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PreferencesSet {
    /// All of them. One that is left out has its default.
    pub preferences: Preferences,
}

impl Operation for PreferencesSet {
    const NAME: &'static str = "preferences_set";
    const EFFECT: Effect = Effect::Writes;
    type Output = Preferences;

    fn run(self, session: &Session, _: &Job) -> Result<Preferences> {
        self.preferences
            .check()
            .map_err(|cause| Error::new(ErrorCode::BadArguments, format!("Not saved: {cause}.")))?;
        session.prefer(|preferences| preferences.clone_from(&self.preferences))?;
        Ok(self.preferences)
    }
}
