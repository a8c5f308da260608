//! The song's tempo, time signature and key, and lanes that have no take.

use humroll_error::Result;
use humroll_notation::Notation;
use humroll_score::Note;
use humroll_session::{Job, Session};
use humroll_sketch::{Alteration, Gesture, Settings, Sketch, SketchError, Song, SongChange};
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
        writes(
            "song_set",
            SongSet::run,
            "Changes the tempo, time signature or key of the sketch, or transposes all its lanes. FL's are left as \
             they are.",
        ).verified_on_success(),
        writes(
            "lane_move_to_key",
            LaneMoveToKey::run,
            "Transposes a lane's takes that are in another key into the song's.",
        ).verified_on_success(),
        writes(
            "lane_add",
            LaneAdd::run,
            "Adds a lane with these notes to the sketch, or an empty one to draw in. song_send puts it in FL.",
        ).verified_on_success(),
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

    fn run(self, session: &Session, job: &Job) -> Result<Song> {
        session.change_sketch(job, Alteration::Overwrites, |sketch| {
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

    fn run(self, session: &Session, job: &Job) -> Result<LaneReport> {
        changed(session, job, self.lane.as_deref(), Sketch::move_to_song_key)
    }
}

/// The arguments of `lane_add`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LaneAdd {
    /// Its notes, which can be edited like any that were drawn.
    pub notes: Vec<Note>,
    /// Notes as text, as for piano_roll_add_notes: "1|1 A2 1/4 1|2 C3 E3".
    pub notation: Option<Notation>,
    /// Such as name, sound and channel. With the sound "drums" it is a drum lane: 36 kick, 38 snare, 42 hat.
    pub settings: Settings,
}

impl Call for LaneAdd {
    type Output = LaneReport;

    fn run(self, session: &Session, job: &Job) -> Result<LaneReport> {
        let Self { mut notes, notation, settings } = self;
        if let Some(notation) = notation {
            notes.extend(notation.lane_notes(session.current_version().song().meter)?);
        }
        let lane = session
            .change_saved_sketch(job, Alteration::Adds, |sketch| sketch.add_lane(&notes, &settings))?;
        Ok(LaneReport::of(&lane))
    }
}
