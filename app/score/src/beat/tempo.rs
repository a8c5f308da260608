//! Measuring and comparing the tempos of beats that have been found.

use std::ops::RangeInclusive;

use humroll_dsp::Seconds;

use crate::{Beats, Bpm, Placement};

pub(super) const TEMPOS: RangeInclusive<Bpm> = Bpm(56.0)..=Bpm(216.0);

/// The ratio by which a singer may have missed the tempo that they give.
pub(super) const TEMPO_TOLERANCE: f64 = 1.13;

/// Two tempos are the same if they differ by less than this share.
const SAME_TEMPO: f64 = 0.005;

/// Fewer notes than this have no tempo.
pub(super) const FEWEST_NOTES: usize = 4;

/// Tempos and time signatures are compared on so many notes at the start of a take.
pub(super) const COMPARED_NOTES: usize = 96;

/// The power of two that brings `heard` near to `given`, if one does: half or double a tempo is the same beat
/// under another name.
pub(super) fn octave_between(heard: Bpm, given: Bpm) -> Option<f64> {
    let octaves = (given.0 / heard.0).log2();
    ((octaves - octaves.round()).abs() < TEMPO_TOLERANCE.log2()).then(|| octaves.round().exp2())
}

/// The tempo of the straight line that fits `beats` best.
pub(super) fn mean_tempo(beats: &[(Seconds, Beats)]) -> Option<Bpm> {
    let middle = beats.iter().map(|(_, position)| position.0).sum::<f64>() / beats.len() as f64;
    let moment = |value: fn(&(Seconds, Beats)) -> f64| {
        beats.iter().map(|it| (it.1.0 - middle) * value(it)).sum::<f64>()
    };
    (beats.len() > 1).then(|| Bpm(60.0 * moment(|it| it.1.0) / moment(|it| it.0.0)))
}

/// A steady `bpm` through the beats of a take whose own tempo is `sung`.
pub(super) fn steady(beats: &[(Seconds, Beats)], bpm: Bpm, sung: Bpm) -> Placement {
    // At another tempo than the singer's only the opening can be on the beat.
    let shared = if (bpm.0 / sung.0 - 1.0).abs() < SAME_TEMPO { beats } else { &beats[..1] };
    let bar_one = shared.iter().map(|&(time, position)| (time - bpm.seconds(position)).0).sum::<f64>();
    Placement::new(bpm, Seconds(bar_one / shared.len() as f64))
}
