//! The song's tempo, time signature and key, and lanes that have no take.

use humroll_error::Result;
use humroll_score::Note;
use humroll_session::{Job, Session};
use humroll_sketch::{Gesture, Settings, Sketch, SketchError, Song, SongChange};
use schemars::JsonSchema;
use serde::Deserialize;

use super::lanes::changed;
use crate::{
    handler::Call,
    operation::{Operation, writes},
    report::LaneReport,
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        writes("song_set", SongSet::run, "Changes the tempo, time signature or key that all lanes share.")
            .producer_only(),
        writes(
            "lane_move_to_key",
            LaneMoveToKey::run,
            "Transposes a lane's takes that are in another key into the song's.",
        )
        .producer_only(),
        writes(
            "lane_add",
            LaneAdd::run,
            "Adds a lane that has no take: an empty one to draw in, or one with these notes.",
        )
        .producer_only(),
    ])
}

/// The arguments of `song_set`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SongSet {
    /// What to change.
    pub change: SongChange,
    /// Joins this change to the last one in the history, if that had the same number.
    pub gesture: Option<Gesture>,
}

impl Call for SongSet {
    type Output = Song;

    fn run(self, session: &Session, _: &Job) -> Result<Song> {
        session.with_sketch(|sketch| {
            sketch.set_song(self.change, self.gesture)?;
            Ok::<_, SketchError>(sketch.current_version().song())
        })
    }
}

/// The arguments of `lane_move_to_key`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LaneMoveToKey {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
}

impl Call for LaneMoveToKey {
    type Output = LaneReport;

    fn run(self, session: &Session, _: &Job) -> Result<LaneReport> {
        changed(session, self.lane.as_deref(), Sketch::move_to_song_key)
    }
}

/// The arguments of `lane_add`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LaneAdd {
    /// Its notes, which can be edited like any that were drawn.
    pub notes: Vec<Note>,
    /// Its name, colour, sound and destination. With the sound of drums it is a drum lane.
    pub settings: Settings,
}

impl Call for LaneAdd {
    type Output = LaneReport;

    fn run(self, session: &Session, _: &Job) -> Result<LaneReport> {
        let lane = session.with_saved_sketch(|sketch| Ok(sketch.add_lane(&self.notes, &self.settings)?))?;
        Ok(LaneReport::of(&lane))
    }
}
