//! Following a note back through each node, to the audio.

use humroll_dsp::{Pitch, Seconds};
use humroll_score::Origin;
use schemars::JsonSchema;
use serde::Serialize;

use super::Version;
use crate::{
    LaneNote, NoteId, WireNote,
    error::{Result, SketchError},
    evaluate::Evaluation,
    graph::Node,
};

/// Where a note came from.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Trace {
    /// The note as each node gave it, from the output backwards. The last is the node that first gave it.
    steps: Vec<TraceStep>,
    /// Its place in the take. A note that was drawn, written or made from nothing has none.
    audio: Option<AudioSpan>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct TraceStep {
    node: String,
    kernel: String,
    note: WireNote,
}

#[derive(Debug, Serialize, JsonSchema)]
struct AudioSpan {
    /// The take, from the sketch's folder.
    file: String,
    onset_s: Seconds,
    offset_s: Seconds,
    /// The pitch as measured, as a fractional MIDI number.
    sung_midi: Pitch,
    confidence: f32,
}

impl Version {
    /// The way by which a note has come into a lane.
    pub fn trace(&self, lane: Option<&str>, id: NoteId) -> Result<Trace, SketchError> {
        let evaluation = self.shown();
        let source = &evaluation.graph.output(lane)?.source;
        let last = find_at(evaluation, source, |note| note.id == id).ok_or(SketchError::UnknownNote(id.0))?;
        let path = Vec::from_iter(std::iter::successors(Some(last), |&(node, note)| {
            predecessor(evaluation, node, note)
        }));
        let (_, first) = path.last().unwrap_or(&last);
        let audio = first.note.origin.as_deref().and_then(|Origin { take, sung }| {
            Some(AudioSpan {
                file: take.as_deref()?.to_owned(),
                onset_s: sung.onset,
                offset_s: sung.offset,
                sung_midi: sung.pitch,
                confidence: sung.confidence,
            })
        });
        let step = |(node, note): (&Node, &LaneNote)| TraceStep {
            node: node.name.clone(),
            kernel: node.kernel.id().to_owned(),
            note: note.into(),
        };
        Ok(Trace { steps: path.into_iter().map(step).collect(), audio })
    }
}

type Found<'a> = Option<(&'a Node, &'a LaneNote)>;

fn find_at<'a>(evaluation: &'a Evaluation, node: &str, is_it: impl Fn(&LaneNote) -> bool) -> Found<'a> {
    Some((
        &evaluation.graph.nodes[node],
        evaluation.result(node).notes()?.notes.iter().find(|note| is_it(note))?,
    ))
}

/// The same note at the node's input; or the one that it stands in for; or the one that it was made from.
fn predecessor<'a>(evaluation: &'a Evaluation, node: &Node, note: &LaneNote) -> Found<'a> {
    let input = node.inputs.first()?;
    let replaced =
        || find_at(evaluation, input, |old| old.note.origin.is_some() && old.note.sung() == note.note.sung());
    let parent = || {
        let (port, parent) = note.parent?;
        find_at(evaluation, node.inputs.get(usize::from(port))?, |old| old.id == parent)
    };
    find_at(evaluation, input, |old| old.id == note.id).or_else(replaced).or_else(parent)
}
