//! The settings of a lane, and where in the graph each one lives.

use std::num::NonZeroU16;

use humroll_dsp::Seconds;
use humroll_score::{
    Auto, Beats, Bpm, ChannelIndex, DrumRouting, Grid, KeyChoice, Meter, NoteNumber, PatternNumber, Pickup,
    Placement, Share, Sound, Timing,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    Colour, Confidence, Decoder, Engine, Semitones,
    document::Document,
    edit::Section,
    error::{Result, SketchError},
    graph::{Graph, Node, Output},
    kernels::{Edits, Kernel, Midi, NoteInput, PlaceOnBeats, Quantize, Sift, Transcribe, Transpose, Tune},
    song::KEY_PARAM,
};

/// Settings to change or as they stand. One that is absent is left alone, or does not apply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// What finds the notes.
    pub engine: Option<Engine>,
    /// For chords: the rules that turn Basic Pitch's output into notes.
    pub decoder: Option<Decoder>,
    /// For chords, 0 to 1: higher finds more notes.
    pub sensitivity: Option<Share>,
    /// For chords, 0 to 1: how sure a new attack must be to cut a sounding note in two.
    pub split_threshold: Option<Share>,
    /// The take is used from here on.
    pub trim_start: Option<Seconds>,
    /// The take is used up to here.
    pub trim_end: Option<Seconds>,
    /// The tempo at which the take was sung.
    pub bpm: Option<Auto<Bpm>>,
    /// The time signature. The sketch's lanes share it.
    pub meter: Option<Meter>,
    /// The key in which the take was sung. That of a sketch's only recorded lane holds its later recordings too.
    pub key: Option<KeyChoice>,
    /// When bar 1 starts in the take.
    pub bar_one: Option<Auto<Seconds>>,
    /// Whether the beat is steady or follows the singer's.
    pub timing: Option<Timing>,
    /// FL Studio's tempo. While `bpm` and `timing` are auto it is kept, unless a grid applies and the notes do not
    /// fit it.
    pub project_bpm: Option<Bpm>,
    /// The changing beat that the take was sung to. Fitting follows it.
    pub tempo_map: Option<Placement>,
    /// What becomes of notes before bar 1.
    pub pickup: Option<Pickup>,
    /// The quarter notes of the pattern that the take was sung to.
    pub loop_length: Option<Beats>,
    /// The grid to which notes are snapped.
    pub grid: Option<Grid>,
    /// How much of the way to the grid the notes move, 0 to 1.
    pub strength: Option<Share>,
    /// How late every second line of the grid is, 0 to 1. At 1 it is a triplet's last note.
    pub swing: Option<Share>,
    /// Semitones by which the notes are moved.
    pub transpose: Option<Semitones>,
    /// Notes under half of this value are joined to a neighbour, or left out.
    pub shortest: Option<Grid>,
    /// Notes that the transcriber is less sure of are left out.
    pub least_confidence: Option<Confidence>,
    /// Notes below this MIDI number, before transposition, are left out.
    pub lowest: Option<NoteNumber>,
    /// Notes above this MIDI number, before transposition, are left out.
    pub highest: Option<NoteNumber>,
    /// Whether the notes keep their bends: on the wheel in a MIDI file, and as fine pitch in FL Studio.
    pub bends: Option<bool>,
    /// Whether one voice's glides, falls and wide bends become FL Studio's slide notes.
    pub slides: Option<bool>,
    /// For slides, 0 to 1: higher takes quicker and narrower glides, then scoops, and at last vibrato.
    pub slide_amount: Option<Share>,
    /// The channel in FL Studio, from 0.
    #[serde(deserialize_with = "ChannelIndex::deserialize_unsigned")]
    #[schemars(with = "Option<u32>")]
    pub channel: Option<ChannelIndex>,
    /// The pattern in FL Studio, from 1.
    #[serde(deserialize_with = "PatternNumber::deserialize_unsigned")]
    #[schemars(with = "Option<u32>")]
    pub pattern: Option<PatternNumber>,
    /// The bar of that pattern, from 1, at which the lane's first bar is sent.
    pub bar: Option<NonZeroU16>,
    /// For drums: each row to its own channel, or all to the lane's.
    pub routing: Option<DrumRouting>,
    /// The lane's name.
    pub name: Option<String>,
    /// The colour of its notes.
    pub colour: Option<Colour>,
    /// What plays them in humroll.
    pub sound: Option<Sound>,
    /// How loud humroll plays them, 0 to 1. What is sent or exported stays as it is.
    pub volume: Option<Share>,
    /// Whether humroll leaves the lane out when it plays. It can still be sent.
    pub mute: Option<bool>,
    /// Whether humroll plays only this lane, and others that are soloed.
    pub solo: Option<bool>,
}

/// Each setting that a step holds: its name, the step's kernel, and the member there.
const STEP_SETTINGS: [(&str, &str, &str); 25] = [
    ("trim_start", Transcribe::ID, "trim_start"),
    ("trim_end", Transcribe::ID, "trim_end"),
    ("engine", Transcribe::ID, "engine"),
    ("decoder", Transcribe::ID, "decoder"),
    ("sensitivity", Transcribe::ID, "sensitivity"),
    ("split_threshold", Transcribe::ID, "split_threshold"),
    ("lowest", Sift::ID, "lowest"),
    ("highest", Sift::ID, "highest"),
    ("bpm", PlaceOnBeats::ID, "bpm"),
    ("meter", PlaceOnBeats::ID, "meter"),
    ("bar_one", PlaceOnBeats::ID, "bar_one"),
    ("timing", PlaceOnBeats::ID, "timing"),
    ("project_bpm", PlaceOnBeats::ID, "project_bpm"),
    ("tempo_map", PlaceOnBeats::ID, "tempo_map"),
    ("pickup", PlaceOnBeats::ID, "pickup"),
    ("loop_length", PlaceOnBeats::ID, "loop_length"),
    ("key", Tune::ID, "key"),
    ("shortest", Sift::ID, "shortest"),
    ("least_confidence", Sift::ID, "least_confidence"),
    ("grid", Quantize::ID, "grid"),
    ("strength", Quantize::ID, "strength"),
    ("swing", Quantize::ID, "swing"),
    ("transpose", Transpose::ID, "semitones"),
    ("slides", Edits::ID, "slides"),
    ("slide_amount", Edits::ID, "slide_amount"),
];

/// Those of them that belong to the lane, and so are the same in each of its takes.
const OF_EVERY_TAKE: [&str; 14] = [
    "engine",
    "decoder",
    "sensitivity",
    "split_threshold",
    "lowest",
    "highest",
    "shortest",
    "least_confidence",
    "grid",
    "strength",
    "swing",
    "transpose",
    "slides",
    "slide_amount",
];

impl Settings {
    /// The range, octave and sound for a kind of part, and whether it slides; and for drums, the engine.
    ///
    /// Nobody hums as low as a bass plays, and a whistle is an octave above the line that it stands for.
    pub fn preset(sound: Sound) -> Self {
        // MIDI numbers, and semitones.
        let (lowest, highest, transpose) = match sound {
            Sound::Lead | Sound::Pluck => (36, 96, 0.0),
            Sound::Bass | Sound::EightOhEight => (33, 79, -12.0),
            Sound::Chords | Sound::Keys | Sound::Pad => (0, 127, 0.0),
            Sound::Whistle => (67, 108, -12.0),
            Sound::Drums => {
                return Self { sound: Some(sound), engine: Some(Engine::Drums), ..Self::default() };
            }
        };
        Self {
            sound: Some(sound),
            lowest: Some(NoteNumber::saturating(lowest)),
            highest: Some(NoteNumber::saturating(highest)),
            transpose: transpose.try_into().ok(),
            slides: Some(sound == Sound::EightOhEight),
            ..Self::default()
        }
    }

    /// For notes that keep their times in the file, from its start. No tempo is looked for, so they have the one that
    /// the file states, or else the usual one.
    pub fn as_recorded() -> Self {
        Self {
            timing: Some(Timing::Keep),
            project_bpm: Some(Bpm::default()),
            bar_one: Some(Auto::Given(Seconds(0.0))),
            ..Self::default()
        }
    }

    /// These settings, with those that are absent taken from `others`.
    pub fn or(&self, others: &Self) -> Self {
        let mut merged = others.given();
        merged.extend(self.given());
        serde_json::from_value(merged.into()).expect("settings read back")
    }

    /// Those of these settings that a lane can have, whose own are `in_force`: it may lack the steps for others.
    pub fn within(&self, in_force: &Self) -> Self {
        let has_step = |kernel: &str| {
            let known = in_force.given();
            STEP_SETTINGS.iter().any(|&(name, of, _)| of == kernel && known.contains_key(name))
        };
        let mut given = self.given();
        STEP_SETTINGS
            .iter()
            .filter(|(_, kernel, _)| !has_step(kernel))
            .for_each(|(name, ..)| _ = given.remove(*name));
        serde_json::from_value(given.into()).expect("settings read back")
    }

    fn given(&self) -> Map<String, Value> {
        let Value::Object(mut members) = serde_json::json!(self) else {
            unreachable!("settings are a table")
        };
        members.retain(|_, value| !value.is_null());
        members
    }

    /// Those that a lane's next take starts with.
    pub(crate) fn of_every_take(&self) -> Self {
        let mut given = self.given();
        given.retain(|name, _| OF_EVERY_TAKE.contains(&name.as_str()));
        serde_json::from_value(given.into()).expect("settings read back")
    }

    /// Whether a setting is given that only a recording has, and a MIDI file lacks.
    pub fn needs_recording(&self) -> bool {
        *self != self.for_midi()
    }

    pub(crate) fn for_midi(&self) -> Self {
        let Self { key, grid, strength, swing, transpose, .. } = *self;
        Self { key, grid, strength, swing, transpose, bends: None, ..self.of_lane_itself() }
    }

    /// Those that a lane has whichever of its takes is in use.
    fn of_lane_itself(&self) -> Self {
        let Self { channel, pattern, bar, routing, bends, colour, sound, volume, mute, solo, .. } = *self;
        Self {
            name: self.name.clone(),
            channel,
            pattern,
            bar,
            routing,
            bends,
            colour,
            sound,
            volume,
            mute,
            solo,
            ..Self::default()
        }
    }

    pub(crate) fn of(lane: &Output, graph: &Graph) -> Self {
        let in_force = STEP_SETTINGS.iter().filter_map(|&(name, kernel, member)| {
            Some((
                name.to_owned(),
                graph.node_running(lane, kernel)?.configured.brief_settings()[member].take(),
            ))
        });
        let steps: Self = serde_json::from_value(in_force.collect()).expect("steps hold these very types");
        let Output { channel, pattern, bar, routing, bends, colour, sound, volume, mute, solo, .. } = *lane;
        Self {
            name: Some(lane.name.clone()),
            channel,
            pattern,
            bar,
            routing,
            bends,
            colour,
            sound,
            volume,
            mute,
            solo,
            ..steps
        }
    }

    pub(crate) fn write(&self, document: &mut Document, lane: &Output, graph: &Graph) -> Result<()> {
        let mut given = self.given();
        for (name, kernel, member) in STEP_SETTINGS {
            if let Some(value) = given.remove(name) {
                let node = graph.node_running(lane, kernel).ok_or(SketchError::MissingStep(kernel))?;
                if name == "key" && would_retune_others(node, &value, lane, graph) {
                    document.set(Section::Nodes, &node.name, member, &value);
                    continue;
                }
                let is_of_lane = OF_EVERY_TAKE.contains(&name);
                let nodes = if is_of_lane { graph.nodes_running(lane, kernel) } else { vec![node] };
                nodes.into_iter().for_each(|node| document.set_setting(node, member, &value));
            }
        }
        for (member, value) in &given {
            document.set(Section::Outputs, &lane.id, member, value);
        }
        // Notes that were not heard have no engine, so the sound says whether they are drums.
        let given_notes =
            [Midi::ID, NoteInput::ID].iter().find_map(|kernel| graph.node_running(lane, kernel));
        if let Some((node, is_drums)) = given_notes.zip(self.sound.map(|sound| sound == Sound::Drums))
            && node.configured.settings()["drums"] != is_drums
        {
            document.set_setting(node, "drums", &is_drums);
        }
        // Whoever moves bar 1 has the extra bars counted afresh.
        let edits =
            graph.node_running(lane, Edits::ID).filter(|node| node.members.contains_key(Edits::PICKUP_BARS));
        if let Some(edits) = edits.filter(|_| self.bar_one.is_some()) {
            document.set_setting(edits, Edits::PICKUP_BARS, &0);
        }
        Ok(())
    }
}

/// Whether setting the `key` of a lane's `node` would change it for other lanes, which were sung in their own.
fn would_retune_others(node: &Node, key: &Value, lane: &Output, graph: &Graph) -> bool {
    let others = graph.outputs.iter().filter(|other| other.id != lane.id);
    let mut their_nodes = others.flat_map(|other| &other.takes).flat_map(|take| graph.chain(take));
    node.follows(KEY_PARAM)
        && node.members.get("key") != Some(key)
        && their_nodes.any(|it| it.follows(KEY_PARAM))
}
