//! From a melody to an arrangement: chords, a bassline, a harmony, and the notes that steps make.

use humroll_error::Result;
use humroll_score::{
    Beats, Instrument, Key,
    arrange::{Chord, Revoiced, Suggestion},
};
use humroll_session::{Job, Session, View};
use humroll_sketch::{Alteration, Part};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Playing;
use crate::{
    handler::Call,
    operation::{Operation, reads, writes},
    report::LaneReport,
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        reads("chords_suggest", ChordsSuggest::run, "Offers several progressions that fit a lane's melody."),
        writes(
            "part_play",
            PartPlay::run,
            "Plays the sketch once with chords, a bassline or a harmony that it does not have yet.",
        )
        .producer_only(),
        writes(
            "part_add",
            PartAdd::run,
            "Adds chords, a bassline or a harmony for a lane, in a lane of their own. song_arrange adds several \
             parts at once.",
        ).verified_on_success(),
        writes(
            "chord_change",
            ChordChange::run,
            "Changes one chord of a lane. It keeps its rhythm, and a bassline without a take follows.",
        )
        .producer_only(),
        writes(
            "lane_flatten",
            LaneFlatten::run,
            "Turns what a lane's steps make into ordinary notes, there or in a new lane, and removes the steps.",
        )
        .producer_only(),
    ])
}

/// The arguments of `chords_suggest`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChordsSuggest {
    /// The id or name of the lane with the melody. Without one, the newest.
    pub lane: Option<String>,
    /// How long each chord lasts, in quarter notes. Without it, a bar.
    pub chord_length: Option<Beats>,
    /// Whether the chords have four notes.
    #[serde(default)]
    pub sevenths: bool,
}

/// Progressions for a melody.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Progressions {
    /// The key whose chords they have.
    pub key: Key,
    /// The likeliest first.
    pub progressions: Vec<Suggestion>,
}

impl Call for ChordsSuggest {
    type Output = Progressions;

    fn run(self, session: &Session, _: &Job) -> Result<Progressions> {
        let lane = session.current_version().lane(self.lane.as_deref())?;
        let (key, progressions) =
            lane.progressions(self.chord_length.unwrap_or(lane.song.meter.bar()), self.sevenths)?;
        Ok(Progressions { key, progressions })
    }
}

/// The arguments of `part_add`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PartAdd {
    /// The id or name of the lane that the part goes with. Without one, the newest.
    pub lane: Option<String>,
    /// What to make.
    pub part: Part,
    /// The id or name of a lane whose notes it replaces. Without one, it gets a new lane.
    pub replace: Option<String>,
}

impl Call for PartAdd {
    type Output = LaneReport;

    fn run(self, session: &Session, job: &Job) -> Result<LaneReport> {
        let Self { lane, part, replace } = self;
        let added = session.change_sketch(job, Alteration::Adds, |sketch| {
            if job.agent().is_some() && replace.is_some() {
                sketch.check_is_of_agent(replace.as_deref())?;
            }
            sketch.add_part(lane.as_deref(), &part, replace.as_deref())
        })?;
        Ok(LaneReport::of(&added))
    }
}

/// The arguments of `part_play`, which are those of `part_add`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct PartPlay(pub PartAdd);

impl Call for PartPlay {
    type Output = Playing;

    fn run(self, session: &Session, job: &Job) -> Result<Playing> {
        let Self(PartAdd { lane, part, replace }) = self;
        let sketch = session.current_version();
        let lane = sketch.lane(lane.as_deref())?;
        let replaced = replace.map(|replaced| sketch.lane(Some(&replaced))).transpose()?;
        let notes = sketch.notes_of(&part, &lane)?;
        let instrument = replaced.as_ref().map_or(Instrument::from(part.sound(&lane)), |it| it.instrument());
        let mut song = View::clone(&session.view());
        song.lanes.retain(|lane| replaced.as_ref().is_none_or(|replaced| replaced.id != lane.id));
        let bars = lane.bars();
        let span = bars.start..notes.iter().map(|note| note.end()).fold(bars.end, Beats::max);
        session.audition(&song, notes.into_iter().map(|note| (note, instrument)), span, job)?;
        Ok(Playing::auditioned(session, bars.start))
    }
}

/// The arguments of `chord_change`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChordChange {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// A moment at which the old chord sounds, in quarter notes from bar 1.
    pub position: Beats,
    /// The new chord.
    pub chord: Chord,
    /// Whether a chord without a slash has its root in the bass, and not the inversion nearest to the old notes.
    #[serde(default)]
    pub exactly: bool,
}

/// What a change of chord has changed besides.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ChordChanged {
    /// The names of the bass lanes that have followed.
    pub followed: Vec<String>,
}

impl Call for ChordChange {
    type Output = ChordChanged;

    fn run(self, session: &Session, _: &Job) -> Result<ChordChanged> {
        let is_exact = self.exactly || self.chord != self.chord.in_root_position();
        let to = if is_exact { Revoiced::Exactly(self.chord) } else { Revoiced::Nearest(self.chord) };
        let followed =
            session.with_sketch(|sketch| sketch.change_chord(self.lane.as_deref(), self.position, to))?;
        Ok(ChordChanged { followed })
    }
}

/// The arguments of `lane_flatten`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LaneFlatten {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// Whether the notes go to a new lane, and leave this one as it was before its steps.
    pub new_lane: bool,
}

impl Call for LaneFlatten {
    type Output = LaneReport;

    fn run(self, session: &Session, _: &Job) -> Result<LaneReport> {
        let lane = self.lane.as_deref();
        let flattened = session.with_sketch(|sketch| {
            if self.new_lane { sketch.flatten_to_new_lane(lane) } else { sketch.flatten(lane) }
        })?;
        Ok(LaneReport::of(&flattened))
    }
}
