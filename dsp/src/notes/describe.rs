//! The pitch, velocity and confidence of a note whose frames are known.

use std::ops::Range;

use super::costs::FrameCosts;
use super::features::Features;
use super::outputs::NetworkOutputs;
use super::segment::SHORTEST_NOTE;
use crate::inference::sigmoid;
use crate::{FRAME_PERIOD, Pitch, Seconds};

/// Fewer pitched frames than this are a click or a chance pattern in noise.
const FEWEST_PITCHED_FRAMES: usize = 4;

/// The frames of a voiced consonant that move its note's start by one frame, and by two.
const CONSONANT_FRAME_THRESHOLDS: [usize; 2] = [3, 5];

/// A note's release lasts this many frames at most, and is no further below the take's loud level.
const LONGEST_RELEASE: usize = 2;
const FAINTEST_RELEASE_DB: f32 = -25.0;

/// The velocity of a note at the take's loud level: a little above FL Studio's default of 0.78.
const LOUD_VELOCITY: f32 = 0.85;

/// Amplitude goes as the square of velocity, which is the General MIDI curve.
const DECIBELS_PER_DECADE_OF_VELOCITY: f32 = 40.0;

/// For confidence, a frame is off its note's pitch at the first of these semitones, and on it at the second.
const OFF_AND_ON_PITCH: [f32; 2] = [1.0, 0.3];

/// The aperiodicity of a frame that is all breath, and of a clear one.
const BREATHY_AND_CLEAR: [f32; 2] = [0.6, 0.03];

/// Added to these logits for confidence, so that even odds already count as fairly sure.
const SETTLED_LOGIT_BONUS: f32 = 1.5;
const ONSET_LOGIT_BONUS: f32 = 1.0;
const VOICE_LOGIT_BONUS: f32 = 1.0;

/// The doubt about a short note falls by a factor of e with this many frames: a tenth of a second leaves 0.14.
const FRAMES_TO_CONVINCE: f32 = 5.0;

/// The most confidence that a note is given if it should show as doubtful, which it does below 0.35.
pub(super) const DOUBTFUL_CONFIDENCE: f32 = 0.2;

/// Below this a note is a bass's, as hardly anyone sings or talks there.
pub const LOWEST_SUNG: Pitch = Pitch(39.5);

/// In tenths of such a note: an 808 has dropped to its pitch, and the window does not yet reach into the next note's drop.
const SETTLED_TENTHS: Range<usize> = 4..9;

/// A note as it was sung, before any tuning, key or grid.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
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

impl SungNote {
    /// Of the pitch curve.
    pub(super) fn frames(&self) -> Range<usize> {
        let [start, end] = [self.onset, self.offset].map(|time| (time.0 / FRAME_PERIOD.0).round() as usize);
        start..end
    }
}

pub(super) fn notes(
    outputs: &NetworkOutputs<'_>,
    costs: &[FrameCosts],
    found: Vec<Range<usize>>,
    doubtful: Vec<Range<usize>>,
) -> Vec<SungNote> {
    let doubtful = doubtful.into_iter().map(|span| (span, DOUBTFUL_CONFIDENCE));
    let mut spans: Vec<(Range<usize>, f32)> =
        found.into_iter().map(|span| (span, 1.0)).chain(doubtful).collect();
    spans.sort_by_key(|(span, _)| span.start);

    let mut notes: Vec<SungNote> = Vec::with_capacity(spans.len());
    // The note before gives up its end to a consonant, but stays long enough to be a note.
    let mut free_from = 0;
    for (index, (span, most_confidence)) in spans.iter().enumerate() {
        let Some(mut note) = note(outputs, costs, span.clone()) else { continue };
        let next_start = spans.get(index + 1).map_or(costs.len(), |(next, _)| next.start);
        let end = span.end + offset_delay(&outputs.features, span.end..next_start, note.pitch);
        note.offset = (FRAME_PERIOD * end as f64).min(outputs.features.duration());
        let start = span.start
            - onset_advance(&costs[free_from..span.start], note.pitch, notes.last().map(|it| it.pitch));
        note.confidence = note.confidence.min(*most_confidence);
        note.onset = FRAME_PERIOD * start as f64;
        free_from = start + SHORTEST_NOTE;
        if let Some(before) = notes.last_mut() {
            before.offset = before.offset.min(note.onset);
        }
        notes.push(note);
    }
    notes
}

/// The network starts a note at its vowel. Where an "m" or an "l" has been carrying the note's pitch until
/// then, listeners put the start anywhere in that consonant, so it is moved this many frames into it.
fn onset_advance(earlier: &[FrameCosts], pitch: Pitch, pitch_before: Option<Pitch>) -> usize {
    let has_arrived = |frame: &&FrameCosts| {
        let distance = |to: Pitch| (frame.pitch.0 - to.0).abs();
        frame.pitch_weight > 0.0 && distance(pitch) < pitch_before.map_or(1.0, distance)
    };
    let consonant = earlier.iter().rev().take(CONSONANT_FRAME_THRESHOLDS[1]).take_while(has_arrived).count();
    CONSONANT_FRAME_THRESHOLDS.partition_point(|&frames| frames <= consonant)
}

/// The network ends a note as it starts to fade. It goes on for those frames of the `rest` that still carry it.
fn offset_delay(features: &Features<'_>, rest: Range<usize>, pitch: Pitch) -> usize {
    let carries_it = |&index: &usize| {
        features.voice_level_db(index) > FAINTEST_RELEASE_DB
            && features.pitch(index).is_some_and(|it| (it.0 - pitch.0).abs() < OFF_AND_ON_PITCH[0])
    };
    rest.take(LONGEST_RELEASE).take_while(carries_it).count()
}

fn note(outputs: &NetworkOutputs<'_>, costs: &[FrameCosts], span: Range<usize>) -> Option<SungNote> {
    let own = &costs[span.clone()];
    let settled = &own[own.len() * SETTLED_TENTHS.start / 10..own.len() * SETTLED_TENTHS.end / 10];
    let whole = centre(own)?;
    let pitch = centre(settled).filter(|&pitch| pitch < LOWEST_SUNG && pitch < whole).unwrap_or(whole);
    let level_db = span.clone().map(|index| outputs.features.voice_level_db(index)).fold(f32::MIN, f32::max);
    Some(SungNote {
        onset: FRAME_PERIOD * span.start as f64,
        offset: FRAME_PERIOD * span.end as f64,
        pitch,
        velocity: (LOUD_VELOCITY * 10.0_f32.powf(level_db / DECIBELS_PER_DECADE_OF_VELOCITY)).min(1.0),
        confidence: confidence(outputs, span, pitch),
    })
}

/// The mean of the middle half of the pitches, by weight. Like a median it ignores scoops and
/// octave errors, and like a mean it finds the middle of a vibrato.
pub(super) fn centre(costs: &[FrameCosts]) -> Option<Pitch> {
    let mut pitched: Vec<&FrameCosts> = costs.iter().filter(|it| it.pitch_weight > 0.0).collect();
    if pitched.len() < FEWEST_PITCHED_FRAMES {
        return None;
    }
    pitched.sort_by(|a, b| a.pitch.0.total_cmp(&b.pitch.0));

    let total: f64 = pitched.iter().map(|it| f64::from(it.pitch_weight.sqrt())).sum();
    let within_middle = |weight: f64| weight.clamp(0.25 * total, 0.75 * total);
    let mut below = 0.0;
    let mut sum = 0.0;
    for frame in pitched {
        let up_to = below + f64::from(frame.pitch_weight.sqrt());
        sum += f64::from(frame.pitch.0) * (within_middle(up_to) - within_middle(below));
        below = up_to;
    }
    Some(Pitch((sum / (0.5 * total)) as f32))
}

/// How sure it is that the note starts here, how clear its tone is, and how much of it supports its pitch.
fn confidence(
    NetworkOutputs { features, logits, .. }: &NetworkOutputs<'_>,
    span: Range<usize>,
    centre: Pitch,
) -> f32 {
    let support = |index: usize| {
        let on_pitch =
            features.pitch(index).map_or(0.0, |pitch| ramp((pitch.0 - centre.0).abs(), OFF_AND_ON_PITCH));
        on_pitch * sigmoid(logits[index].sounding.min(logits[index].settled + SETTLED_LOGIT_BONUS))
    };
    let supporting_frames: f32 = span.clone().map(support).sum();
    // A backing makes every frame aperiodic, so there a frame is as clear as it is surely a voice.
    let frame_clarity = |index: usize| match features.voice(index) {
        Some(voice) => sigmoid(voice.logit + VOICE_LOGIT_BONUS),
        None => ramp(features.timbre(index).aperiodicity, BREATHY_AND_CLEAR),
    };
    let clarity = span.clone().map(frame_clarity).sum::<f32>() / span.len() as f32;
    let starts = sigmoid(logits[span.start].onset + ONSET_LOGIT_BONUS);
    // Both the share of the note that supports its pitch and the amount.
    starts
        * clarity.powi(2)
        * (supporting_frames / span.len() as f32).sqrt()
        * (1.0 - (-supporting_frames / FRAMES_TO_CONVINCE).exp())
}

/// 0 up to `from`, rising to 1 at `to`.
fn ramp(value: f32, [from, to]: [f32; 2]) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The onset advance of a note at 60 after frames of these pitches, where 0 is unvoiced.
    fn lead_after(pitches: &[f32], pitch_before: Option<f32>) -> usize {
        let frame = |&pitch| FrameCosts {
            onset: 0.0,
            rest: 0.0,
            pitch: Pitch(pitch),
            pitch_weight: f32::from(pitch > 0.0),
        };
        onset_advance(&pitches.iter().map(frame).collect::<Vec<_>>(), Pitch(60.0), pitch_before.map(Pitch))
    }

    #[test]
    fn a_consonant_that_carries_the_pitch_for_longer_takes_more_of_the_note() {
        assert_eq!(lead_after(&[0.0, 60.0, 60.0], None), 0);
        assert_eq!(lead_after(&[0.0, 59.5, 59.8, 60.0], None), 1);
        assert_eq!(lead_after(&[60.0; 9], None), 2);
        assert_eq!(lead_after(&[60.0, 60.0, 60.0, 60.0, 0.0], None), 0);
    }

    #[test]
    fn a_consonant_that_is_nearer_to_the_note_before_stays_with_it() {
        assert_eq!(lead_after(&[58.0; 5], Some(55.0)), 2);
        assert_eq!(lead_after(&[57.0; 5], Some(55.0)), 0);
        assert_eq!(lead_after(&[60.0; 5], Some(60.0)), 0);
    }
}
