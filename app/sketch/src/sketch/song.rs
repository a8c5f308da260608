//! Changing the song's tempo, time signature and key, and bringing a lane into that key.

use humroll_error::ErrorCode;
use humroll_score::{Auto, Bpm, Key, KeyChoice, Meter, Ranged};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Sketch;
use crate::{
    Gesture, Phrase, Semitones, Settings,
    document::Document,
    edit::Section::{Nodes, Params},
    error::{Result, SketchError},
    graph::{Node, Output},
    kernels::{Kernel, Midi, NoteInput, PlaceOnBeats, Tune},
    song::{KEY_PARAM, METER_PARAM},
};

/// What to change of the song. What is absent is left alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SongChange {
    /// The tempo, or auto for the first lane's. The notes keep their beats.
    pub bpm: Option<Auto<Bpm>>,
    /// The time signature.
    pub meter: Option<Meter>,
    /// The key, which holds the notes of each recording that was sung in it; auto for the first lane's; or off.
    pub key: Option<KeyChoice>,
    /// Semitones by which the key and all lanes but the drums move from where they are. Give it without `key`.
    pub transpose: Option<Semitones>,
}

/// One take of a lane, and its nodes that have to do with keys.
struct TakeInKey<'a> {
    phrase: &'a Phrase,
    tune: Option<&'a Node>,
    /// The start of a lane that has only drawn notes.
    blank: Option<&'a Node>,
}

impl TakeInKey<'_> {
    /// The node that says in which key it is. A MIDI file has none, since its notes are meant as they stand.
    fn key_node(&self) -> Option<&Node> {
        self.blank.or(self.tune.filter(|_| self.phrase.pitch_track.is_some()))
    }

    /// The key in which it was sung, if it is in `key` once it has been moved by `shift`.
    fn sung_key(&self, key: Key, shift: i32) -> Key {
        key.transposed(-shift - self.phrase.transposition)
    }
}

impl Sketch {
    /// Changes the song. No note changes its beat, but that a recording's bar 1 is found again in a new time signature.
    pub fn set_song(&mut self, change: SongChange, gesture: Option<Gesture>) -> Result<(), SketchError> {
        let mut document = self.document();
        if let Some(bpm) = change.bpm {
            document.set_in_song("bpm", bpm.given());
            self.write_blank_tempos(&mut document, bpm);
        }
        if let Some(meter) = change.meter {
            self.write_meter(&mut document, meter);
        }
        match (change.key, change.transpose) {
            (Some(key), None) => self.write_key(&mut document, key),
            (None, Some(semitones)) => self.write_transposition(&mut document, semitones.get())?,
            (Some(_), Some(_)) => {
                let message = "A transposition changes the key. Give either `key` or `transpose`.";
                return Err(SketchError::refused(ErrorCode::BadArguments, message));
            }
            (None, None) => {}
        }
        self.change(document.0, gesture)
    }

    /// Transposes each take of a lane that is in another key into the song's. A later take is not moved.
    pub fn move_to_song_key(&mut self, lane: Option<&str>) -> Result<(), SketchError> {
        let lane = self.running.graph().output(lane)?;
        let key = self.running.latest.song.key.ok_or_else(|| {
            SketchError::refused(ErrorCode::BadArguments, "The song has no key yet. Choose one first.")
        })?;
        let mut document = self.document();
        for take in self.takes_in_key(lane) {
            let Some(shift) = take.phrase.shift_into(key) else { continue };
            let tune = take.tune.ok_or(SketchError::MissingStep(Tune::ID))?;
            document.set_setting(tune, Tune::SHIFT, &within_tritone(take.phrase.key_shift + shift));
            if let Some(node) = take.key_node().filter(|_| take.phrase.tuning.is_strict()) {
                document.set(Nodes, &node.name, "key", &take.sung_key(key, shift));
            }
        }
        self.change(document.0, None)
    }

    /// Writes down what the song has from the lanes other than `lane`, before that gets a take or is added. From
    /// then on no lane decides for the others.
    pub(super) fn hold_song(&self, document: &mut Document, lane: Option<&Output>) {
        let running = &self.running.latest;
        let graph = &running.graph;
        let is_other = |other: &&Output| lane.is_none_or(|lane| lane.id != other.id);
        let others = Vec::from_iter(graph.outputs.iter().filter(is_other));
        if let Some(bpm) = running.first_tempo(&others).filter(|_| graph.song.bpm.is_none()) {
            document.set_in_song("bpm", Bpm::checked(bpm.0));
        }
        if let Some(key) = running.first_key(&others).filter(|_| graph.song.key.is_none()) {
            document.set_in_song("key", Some(key));
        }
        if graph.nodes_following(METER_PARAM).next().is_none() {
            document.set(Params, METER_PARAM, "value", &running.song.meter);
        }
        if !graph.params.contains_key(KEY_PARAM) {
            document.set(Params, KEY_PARAM, "value", &KeyChoice::Auto);
        }
    }

    /// Has the song's key follow its only lane with pitches, if `settings` give that another key.
    pub(super) fn release_key(&self, document: &mut Document, lane: &Output, settings: &Settings) {
        let running = &self.running.latest;
        let Some(key) = running.graph.song.key else { return };
        if settings.key.is_none() && settings.transpose.is_none() {
            return;
        }
        let is_drums = |other: &Output| running.result(&other.source).phrase().is_drums;
        let is_alone = running.graph.outputs.iter().all(|other| is_drums(other) == (other.id != lane.id));
        if is_alone && running.result(&lane.take).phrase().shift_into(key).is_none() {
            document.set_in_song("key", None::<Key>);
        }
    }

    fn takes_in_key<'a>(&'a self, lane: &'a Output) -> impl Iterator<Item = TakeInKey<'a>> {
        let graph = self.running.graph();
        lane.takes.iter().map(move |take| TakeInKey {
            phrase: self.running.latest.result(take).phrase(),
            tune: graph.chain(take).find(|node| node.kernel.id() == Tune::ID && !node.bypass),
            blank: graph.chain(take).last().filter(|node| self.is_blank(node)),
        })
    }

    /// Whether `node` starts a lane that was added without a take. A program's own input has no `meter` param.
    fn is_blank(&self, node: &Node) -> bool {
        node.kernel.id() == NoteInput::ID
            && node.params.get("meter").is_some_and(|param| param == METER_PARAM)
            && self.running.runtime.written.of(&node.name).is_none()
    }

    /// Note FX count milliseconds by their lane's tempo, and drawn notes have no other than the song's.
    fn write_blank_tempos(&self, document: &mut Document, bpm: Auto<Bpm>) {
        let running = &self.running.latest;
        let bpm = bpm.given().or_else(|| running.first_tempo(&Vec::from_iter(&running.graph.outputs)));
        for node in running.graph.nodes.values().filter(|node| self.is_blank(node)) {
            document.set_setting(node, "bpm", &bpm.unwrap_or_default());
        }
    }

    fn write_meter(&self, document: &mut Document, meter: Meter) {
        document.set(Params, METER_PARAM, "value", &meter);
        for node in self.running.graph().nodes.values() {
            let has_meter = [PlaceOnBeats::ID, Midi::ID, NoteInput::ID].contains(&node.kernel.id());
            if has_meter && !node.follows(METER_PARAM) {
                document.follow_param(node, "meter", METER_PARAM);
            }
        }
    }

    /// A take that is clearly in another key keeps that as its own, so that its tune stays whole until it is moved.
    fn write_key(&self, document: &mut Document, choice: KeyChoice) {
        let given = if let KeyChoice::Given(key) = choice { Some(key) } else { None };
        document.set_in_song("key", given);
        document.set(Params, KEY_PARAM, "value", &choice);
        for take in self.running.graph().outputs.iter().flat_map(|lane| self.takes_in_key(lane)) {
            let Some(node) = take.key_node() else { continue };
            let sung = given.map(|key| take.sung_key(key, take.phrase.clear_shift_into(key).unwrap_or(0)));
            match sung.filter(|&sung| Some(sung) != given) {
                Some(own) => document.set(Nodes, &node.name, "key", &own),
                None if node.follows(KEY_PARAM) => {}
                None => document.follow_param(node, "key", KEY_PARAM),
            }
        }
    }

    fn write_transposition(&self, document: &mut Document, semitones: i32) -> Result<()> {
        let running = &self.running.latest;
        let graph = &running.graph;
        for lane in graph.outputs.iter().filter(|lane| !running.result(&lane.source).phrase().is_drums) {
            let moved = Settings::of(lane, graph).transpose.unwrap_or_default().get() + semitones;
            let transpose = Semitones::try_from(f64::from(moved)).map_err(|_| {
                let message = format!(
                    "{:.64} cannot be transposed any further. Move it by an octave first.",
                    lane.name
                );
                SketchError::refused(ErrorCode::BadArguments, message)
            })?;
            Settings { transpose: Some(transpose), ..Settings::default() }.write(document, lane, graph)?;
        }
        document.set_in_song("key", graph.song.key.map(|key| key.transposed(semitones)));
        // The next recording is sung in the new key, and those that there are were sung in the old.
        if let KeyChoice::Given(old) = running.song.recording_key {
            for node in graph.nodes_following(KEY_PARAM).filter(|node| node.params.contains_key("key")) {
                document.set(Nodes, &node.name, "key", &old);
            }
            document.set(Params, KEY_PARAM, "value", &old.transposed(semitones));
        }
        Ok(())
    }
}

/// The same pitch class, at most six semitones away.
fn within_tritone(semitones: i32) -> i32 {
    (semitones + 6).rem_euclid(12) - 6
}
