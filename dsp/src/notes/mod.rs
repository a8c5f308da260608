//! From the pitch curve to notes.

mod evidence;
mod segment;

use std::ops::Range;

use self::evidence::Evidence;
use crate::frame::Timbre;
use crate::{FRAME_PERIOD, Frame, Pitch, Seconds};

/// A note as it was sung, before any tuning, key or grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SungNote {
    /// When it starts.
    pub onset: Seconds,
    /// When it ends.
    pub offset: Seconds,
    /// The centre of its steady part.
    pub pitch: Pitch,
    /// From 0 to 1: its loudness beside the take's other notes, whatever the recording's gain.
    pub velocity: f32,
    /// From 0 to 1: low for a note that is short, breathy, faint or never settles on a pitch.
    pub confidence: f32,
}

pub(crate) fn find(frames: &[Frame], timbres: &[Timbre], duration: Seconds) -> Vec<SungNote> {
    let evidence = Evidence::weigh(frames, timbres);
    let spans = segment::cheapest_notes(&evidence);
    spans.into_iter().filter_map(|span| describe(&evidence, span, duration)).collect()
}

fn describe(evidence: &[Evidence], span: Range<usize>, duration: Seconds) -> Option<SungNote> {
    let inside = &evidence[span.clone()];
    let mut pitches: Vec<f32> = inside.iter().filter_map(|it| Some(it.pitch?.0)).collect();
    pitches.sort_by(f32::total_cmp);
    let pitch = *pitches.get(pitches.len() / 2)?;
    let level = inside.iter().map(|it| it.level_db).fold(f32::MIN, f32::max);
    let support: f32 = inside
        .iter()
        .filter(|it| it.pitch.is_some_and(|p| (p.0 - pitch).abs() < 0.7))
        .map(|it| it.pitch_weight)
        .sum();
    Some(SungNote {
        onset: FRAME_PERIOD * span.start as f64,
        offset: (FRAME_PERIOD * span.end as f64).min(duration),
        pitch: Pitch(pitch),
        velocity: (0.8 + level / 40.0).clamp(0.1, 1.0),
        confidence: support / inside.len() as f32,
    })
}
