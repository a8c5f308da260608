//! What a new recording brings to the document: the tempo and key that its file states, and a time signature.

use humroll_score::{Meter, Stated, TempoSource};

use crate::{
    Take, Version,
    document::Document,
    graph::{Graph, Output},
    kernels::{Kernel, PlaceOnBeats, Tune},
    take::TakeContent,
};

/// The sketch's copy will have another name, so this is read once, and written into the document.
pub(super) fn stated_by(take: &Take) -> Stated {
    match &take.content {
        TakeContent::Audio(pitch_track, _) => {
            let stated = humroll_audio::stated_by(&take.path, pitch_track.duration());
            Stated { key: take.known_key.map(Into::into).or(stated.key), ..stated }
        }
        TakeContent::Midi(midi) => Stated { meter: Some(midi.song.meter()), ..Stated::default() },
        TakeContent::Unreadable => Stated::default(),
    }
}

pub(super) fn write(stated: Stated, document: &mut Document, lane: &Output, graph: &Graph) {
    if let Some((node, bpm)) = graph.node_running(lane, PlaceOnBeats::ID).zip(stated.bpm) {
        document.set_setting(node, "stated_bpm", &bpm);
    }
    if let Some((node, key)) = graph.node_running(lane, Tune::ID).zip(stated.key) {
        document.set_setting(node, "stated_key", &key);
    }
}

/// The time signature of a lane that has been evaluated in 4/4, if that is another.
pub(super) fn other_meter(stated: Stated, version: &Version, lane: &Output) -> Option<Meter> {
    let usual = Meter::default();
    let placed = version.latest.lane(lane);
    let inferred = || {
        let node = version.graph().node_running(lane, PlaceOnBeats::ID)?;
        let step: PlaceOnBeats = serde_json::from_value(node.configured.settings()).ok()?;
        let has_own_beat = matches!(
            placed.tempo_source(),
            TempoSource::Stated | TempoSource::LoopLength | TempoSource::Notes
        );
        has_own_beat.then(|| step.likeliest_meter(version.latest.result(&node.name).phrase()))
    };
    let is_open = placed.phrase.meter == usual;
    is_open.then(|| stated.meter.or_else(inferred))?.filter(|&meter| meter != usual)
}
