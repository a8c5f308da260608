//! Six seconds of a mixture as the voice's network sees them, with the candidates that it should choose.

use humroll_dsp::inference::conv::WIDTH;
use humroll_dsp::inference::graph::INPUT_VECTORS;
use humroll_dsp::training::{Mixture, VOICE_FRAME_PERIOD};
use humroll_dsp::{Pitch, Seconds};

use super::pytorch::{Example, Field};

const FRAMES: usize = 300;

/// In semitones: a candidate this near to the voice is the voice.
const TOLERANCE: f32 = 0.6;

/// The weight of a frame whose voice is not among its candidates. It should have none, but looks as if it had.
const MISSED_WEIGHT: f32 = 0.3;

/// Of the first six seconds, in which the voice has the pitch that `sung` gives for each time.
pub(crate) fn example(
    mixture: &Mixture,
    sung: impl Fn(Seconds) -> Option<Pitch>,
    is_accompanied: bool,
) -> Example {
    let (_, excerpt) = &mixture.excerpts[0];
    let graph = &excerpt.graph;
    let candidates = FRAMES * graph.per_frame;
    assert_eq!(excerpt.pitches.len(), candidates, "an example lasts six seconds");

    let mut right = Vec::new();
    let mut weights = Vec::new();
    for (index, pitches) in excerpt.pitches.chunks(graph.per_frame).enumerate() {
        let sung = sung(VOICE_FRAME_PERIOD * index as f64);
        let is_sung = |pitch: &Pitch| sung.is_some_and(|sung| (sung.0 - pitch.0).abs() < TOLERANCE);
        let has_none = !pitches.iter().any(is_sung);
        right.extend(pitches.iter().map(is_sung).chain([has_none]).map(f32::from));
        weights.push(if has_none && sung.is_some() { MISSED_WEIGHT } else { 1.0 });
    }
    let features = (0..candidates).flat_map(|index| graph.features.iter().flat_map(move |part| part[index]));
    vec![
        Field::reals("features", &[FRAMES, graph.per_frame, INPUT_VECTORS * WIDTH], features),
        Field::indices(
            "links",
            &[graph.links.len(), candidates, 2],
            graph.links.iter().flatten().flatten().copied(),
        ),
        Field::reals("right", &[FRAMES, graph.per_frame + 1], right.into_iter()),
        Field::reals("weights", &[FRAMES], weights.into_iter()),
        Field::reals("accompanied", &[1], std::iter::once(is_accompanied.into())),
    ]
}
