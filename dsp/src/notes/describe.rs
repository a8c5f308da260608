//! The pitch, velocity and confidence of a note whose frames are known.

use std::ops::Range;

use super::cues::{Cues, ramp};
use super::prices::Prices;
use crate::{FRAME_PERIOD, Pitch, Seconds};

/// Fewer pitched frames than this are a click or a chance pattern in noise.
const FEWEST_PITCHED_FRAMES: usize = 4;

/// The velocity of a note at the take's loud level: a little above FL Studio's default of 0.78.
const LOUD_VELOCITY: f32 = 0.85;

/// Amplitude goes as the square of velocity, which is the General MIDI curve.
const DECIBELS_PER_DECADE_OF_VELOCITY: f32 = 40.0;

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
    /// From 0 to 1: low for a note that is short, breathy or faint, or never settles on a pitch.
    pub confidence: f32,
}

pub(super) fn note(
    cues: &[Cues],
    prices: &[Prices],
    span: Range<usize>,
    duration: Seconds,
) -> Option<SungNote> {
    let (cues, prices) = (&cues[span.clone()], &prices[span.clone()]);
    let pitch = centre(prices)?;
    let level_db = cues.iter().map(|it| it.level_db).fold(f32::MIN, f32::max);
    Some(SungNote {
        onset: FRAME_PERIOD * span.start as f64,
        offset: (FRAME_PERIOD * span.end as f64).min(duration),
        pitch,
        velocity: (LOUD_VELOCITY * 10.0_f32.powf(level_db / DECIBELS_PER_DECADE_OF_VELOCITY)).min(1.0),
        confidence: confidence(cues, pitch),
    })
}

/// The mean of the middle half of the pitches, weighted by trust. Like a median it ignores scoops and
/// slips, and like a mean it finds the middle of a vibrato.
fn centre(prices: &[Prices]) -> Option<Pitch> {
    let mut pitched: Vec<&Prices> = prices.iter().filter(|it| it.trust > 0.0).collect();
    if pitched.len() < FEWEST_PITCHED_FRAMES {
        return None;
    }
    pitched.sort_by(|a, b| a.pitch.0.total_cmp(&b.pitch.0));

    let total: f64 = pitched.iter().map(|it| f64::from(it.trust)).sum();
    let within_middle = |trust: f64| trust.clamp(0.25 * total, 0.75 * total);
    let (mut below, mut sum) = (0.0, 0.0);
    for frame in pitched {
        let up_to = below + f64::from(frame.trust);
        sum += f64::from(frame.pitch.0) * (within_middle(up_to) - within_middle(below));
        below = up_to;
    }
    Some(Pitch((sum / (0.5 * total)) as f32))
}

fn confidence(cues: &[Cues], centre: Pitch) -> f32 {
    let support = |cues: &Cues| {
        let on_pitch = cues.pitch.map_or(0.0, |pitch| ramp((pitch.0 - centre.0).abs(), 1.2, 0.3));
        on_pitch * (1.0 - cues.breathy) * (1.0 - 0.5 * cues.faint)
    };
    let supporting_frames: f32 = cues.iter().map(support).sum();
    // Both the share of the note that supports its pitch and the amount: a tenth of a second is 0.8.
    (supporting_frames / cues.len() as f32).sqrt() * (1.0 - (-supporting_frames / 6.0).exp())
}
