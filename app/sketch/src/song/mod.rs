//! The one tempo, time signature and key by which a sketch's lanes play together.

mod key_shift;

use humroll_score::{Bpm, Key, KeyChoice, Meter, Ranged, TempoSource, Tuning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::Error};

use crate::{
    LaneNote, Phrase,
    evaluate::Evaluation,
    graph::{Graph, Output},
};

/// The table of the document that holds the tempo and the key.
pub(crate) const TABLE: &str = "song";
/// The param from which nodes have the time signature.
pub(crate) const METER_PARAM: &str = "meter";
/// The param from which recordings have the key in which they were sung, unless they have their own.
pub(crate) const KEY_PARAM: &str = "key";

/// What a sketch's lanes share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Song {
    /// The tempo at which all lanes are played and exported.
    pub bpm: Bpm,
    /// The time signature.
    pub meter: Meter,
    /// The key, unless the notes are too few to tell it.
    pub key: Option<Key>,
    /// Whether the sketch states the tempo. If not, it is that of the first lane that has one.
    pub states_bpm: bool,
    /// The key that holds the notes of a new recording.
    pub recording_key: KeyChoice,
}

/// What a document says of the song. The rest follows from its lanes.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DeclaredSong {
    #[serde(deserialize_with = "tempo")]
    pub(crate) bpm: Option<Bpm>,
    pub(crate) key: Option<Key>,
}

fn tempo<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Bpm>, D::Error> {
    let bpm = Bpm::checked(f64::deserialize(from)?);
    bpm.map(Some).ok_or_else(|| D::Error::custom("the song's bpm must be from 10 to 522"))
}

impl Song {
    pub(crate) fn of(evaluation: &Evaluation) -> Self {
        let graph = &evaluation.graph;
        let lanes = Vec::from_iter(&graph.outputs);
        let recording_key: KeyChoice = graph.param_as(KEY_PARAM).unwrap_or_default();
        let chosen_key = if let KeyChoice::Given(key) = recording_key { Some(key) } else { None };
        Self {
            bpm: graph.song.bpm.or_else(|| evaluation.first_tempo(&lanes)).unwrap_or_default(),
            meter: evaluation.meter(),
            key: graph.song.key.or_else(|| evaluation.first_key(&lanes)).or(chosen_key),
            states_bpm: graph.song.bpm.is_some(),
            recording_key,
        }
    }
}

impl Graph {
    fn param_as<T: serde::de::DeserializeOwned>(&self, name: &str) -> Option<T> {
        T::deserialize(self.params.get(name)?).ok()
    }
}

impl Evaluation {
    fn phrase_of(&self, lane: &Output) -> &Phrase {
        self.result(&lane.source).phrase()
    }

    /// That of the first of `lanes` that has one.
    pub(crate) fn first_tempo(&self, lanes: &[&Output]) -> Option<Bpm> {
        let has_tempo = |phrase: &&Phrase| phrase.detected_count > 0;
        let phrases = lanes.iter().map(|lane| self.phrase_of(lane)).filter(has_tempo);
        // A few notes that have no beat of their own give the tempo only if nothing else does.
        let first = phrases.min_by_key(|phrase| phrase.tempo_source == Some(TempoSource::Unknown));
        first.map(|phrase| phrase.placement.bpm())
    }

    /// That of the first of `lanes` that has one.
    pub(crate) fn first_key(&self, lanes: &[&Output]) -> Option<Key> {
        let mut phrases = lanes.iter().map(|lane| self.phrase_of(lane));
        phrases.find_map(|phrase| {
            let has_pitches = !phrase.is_drums && !phrase.notes.is_empty();
            has_pitches.then(|| phrase.key().or_else(|| phrase.key_as_written()))?
        })
    }

    /// The param's, unless no node follows that.
    fn meter(&self) -> Meter {
        let graph = &self.graph;
        let shared = graph.param_as(METER_PARAM);
        let is_followed = graph.nodes_following(METER_PARAM).next().is_some();
        let first = || Some(self.phrase_of(graph.outputs.first()?).meter);
        shared.filter(|_| is_followed).or_else(first).or(shared).unwrap_or_default()
    }
}

impl Phrase {
    /// The key of the notes as they stand, after transposition.
    pub(crate) fn key(&self) -> Option<Key> {
        self.tuning.key().map(|key| key.transposed(self.transposition))
    }

    /// The key of notes that nobody sang, and that have therefore not been tuned.
    fn key_as_written(&self) -> Option<Key> {
        if self.pitch_track.is_some() {
            return None;
        }
        let played = |it: &LaneNote| LaneNote::as_played(&it.note, &self.placement);
        Tuning::of_chords(&Vec::from_iter(self.notes.iter().map(played)), KeyChoice::Auto).key()
    }
}
