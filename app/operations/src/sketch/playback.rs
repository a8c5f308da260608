//! Listening to the sketch.

use std::ops::Range;

use humroll_audio::OutputDevice;
use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode, Result};
use humroll_score::{Beats, Instrument, NoteNumber, Share, Sound};
use humroll_session::{Job, PlaybackRange, Scheduling, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    handler::Call,
    operation::{Operation, reads, writes},
    topic::Topic,
};

const START: &str = "playback_start";
const SHORTEST_SPAN: Beats = Beats(1.0 / 16.0);
const TOUCH: Seconds = Seconds(0.3);
const HELD: Seconds = Seconds(1.6);

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        writes(
            START,
            PlaybackStart::run,
            "Plays the sketch's lanes through the built-in synthesiser, or with Hear it in FL through their \
             channels. What is playing follows every change.",
        )
        .producer_only(),
        writes(
            "playback_set",
            PlaybackSet::run,
            "Gives what is playing another lane or span, without a break.",
        )
        .producer_only(),
        writes("playback_stop", PlaybackStop::run, "Stops playing the sketch.").producer_only(),
        writes("playback_note", PlaybackNote::run, "Sounds one note.").producer_only(),
        reads(
            "speaker_list",
            SpeakerList::run,
            "Lists the system's sound outputs, with the ids by which the preferences name them.",
        )
        .producer_only(),
    ])
}

/// Whether the sketch is being played.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Playing {
    /// The position that is being heard, unless it is stopped.
    pub position: Option<Beats>,
}

impl Playing {
    fn of(session: &Session) -> Result<Self> {
        Ok(Self { position: session.playhead() })
    }

    /// Just after something other than the sketch has been played `from` a position.
    pub(super) fn auditioned(session: &Session, from: Beats) -> Self {
        Self { position: session.is_auditioning().then_some(from) }
    }
}

fn range(session: &Session, lane: Option<&str>, span: Option<Range<Beats>>) -> Result<PlaybackRange> {
    let within = |end: Beats| end.0.abs() <= Beats::FURTHEST.0;
    if span
        .as_ref()
        .is_some_and(|it| !(within(it.start) && within(it.end) && it.end - it.start >= SHORTEST_SPAN))
    {
        let message = "span must be at least a sixteenth of a beat long, and within 100,000 beats of bar 1.";
        return Err(Error::new(ErrorCode::BadArguments, message).with("field", "span"));
    }
    Ok(PlaybackRange { lane: session.current_version().lane(lane)?.id, span, take: None })
}

/// The arguments of `playback_start`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PlaybackStart {
    /// The id or name of the lane that gives the tempo and the voice. Without one, the newest.
    pub lane: Option<String>,
    /// What to play or loop, in quarter notes from bar 1. Without it, all the bars that have notes.
    pub span: Option<Range<Beats>>,
    /// Where in that to start.
    pub from: Option<Beats>,
    /// One of the lane's takes, from 0, to be heard in its place. The lane does not change.
    pub take: Option<usize>,
}

impl Call for PlaybackStart {
    type Output = Playing;

    fn run(self, session: &Session, job: &Job) -> Result<Playing> {
        session.input().refuse_while_recording()?;
        let range = range(session, self.lane.as_deref(), self.span)?;
        session.play(PlaybackRange { take: self.take, ..range }, self.from)?;
        // A stop may have overtaken it while the speaker opened.
        if job.is_cancelled() {
            session.output().stop();
        }
        Playing::of(session)
    }
}

/// The arguments of `playback_set`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PlaybackSet {
    /// As for playback_start.
    pub lane: Option<String>,
    /// As for playback_start.
    pub span: Option<Range<Beats>>,
}

impl Call for PlaybackSet {
    type Output = Playing;

    fn run(self, session: &Session, _: &Job) -> Result<Playing> {
        session.set_playback_range(range(session, self.lane.as_deref(), self.span)?);
        Playing::of(session)
    }
}

/// The arguments of `playback_stop`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlaybackStop {}

impl Call for PlaybackStop {
    const SCHEDULING: Scheduling = Scheduling::Immediate { cancels: Some(START) };
    type Output = Playing;

    fn run(self, session: &Session, _: &Job) -> Result<Playing> {
        session.input().refuse_while_recording()?;
        session.output().stop();
        Playing::of(session)
    }
}

/// The arguments of `playback_note`.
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
    /// How loud that is, 0 to 1. Without it, 1.
    #[serde(default)]
    pub volume: Option<Share>,
    /// Whether it lasts long enough to take one's pitch from.
    #[serde(default)]
    pub held: bool,
    /// The id or name of the lane whose channel in FL Studio plays it instead, while Hear it in FL is on.
    #[serde(default)]
    pub lane: Option<String>,
}

impl Call for PlaybackNote {
    type Output = Playing;

    fn run(self, session: &Session, _: &Job) -> Result<Playing> {
        let velocity = self.velocity.get() as f32;
        let length = if self.held { HELD } else { TOUCH };
        let lane = self.lane.map(|lane| session.current_version().lane(Some(&lane))).transpose()?;
        if lane.is_some_and(|lane| session.sound_in_fl(&lane, self.midi, velocity, length)) {
            return Playing::of(session);
        }
        let instrument = Instrument { sound: self.sound, volume: self.volume.unwrap_or(Share::ALL) };
        session.output().with_speaker(|speaker| speaker.preview(self.midi, velocity, instrument, length))?;
        Playing::of(session)
    }
}

/// The arguments of `speaker_list`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SpeakerList {}

/// The system's sound outputs.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Speakers {
    /// The id and the name of each.
    pub devices: Vec<(String, String)>,
}

impl Call for SpeakerList {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Speakers;

    fn run(self, _: &Session, _: &Job) -> Result<Speakers> {
        Ok(Speakers { devices: OutputDevice::list()?.into_iter().map(|it| (it.id, it.name)).collect() })
    }
}
