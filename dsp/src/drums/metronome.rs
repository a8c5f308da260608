//! Leaves out humroll's metronome where a microphone has heard it clearly.
//!
//! The network passes over a click that is quiet beside the beatbox. One that is alone, as in a count-in, or loud,
//! is known by its sound and by keeping time as no mouth does.

use std::ops::Range;

use crate::Seconds;

/// The click is noise around 2,400 Hz, or 3,600 Hz on a downbeat.
pub(super) const CLICK_BAND_HZ: Range<f32> = 1200.0..6000.0;
/// The share of a click's power that is in that band.
const LEAST_IN_BAND: f32 = 0.6;
/// A click's power from 30 to 60 ms is the room's alone, and at most this share of its peak.
const MOST_TAIL: f32 = 0.1;

/// So many clicks in a row, evenly spaced, are a metronome.
const RUN: usize = 4;
/// Onsets are known to 2 ms.
const EVEN: Seconds = Seconds(0.005);
/// From 400 to 30 BPM.
const BEATS: Range<Seconds> = Seconds(0.15)..Seconds(2.0);
/// A later click may be this much more powerful than the run's, which is 3 dB.
const LOUDER: f32 = 2.0;
/// So many beats may be hidden under hits between two clicks.
const MOST_BEATS_APART: f64 = 16.0;

/// What tells a hit from a click.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) onset: Seconds,
    /// The power of its loudest frame.
    pub(super) peak: f32,
    /// The share of its first 30 ms that is in [`CLICK_BAND_HZ`].
    pub(super) in_band: f32,
    /// The power of the next 30 ms, as a share of the peak.
    pub(super) tail: f32,
}

impl Shape {
    fn is_like_a_click(&self) -> bool {
        self.in_band >= LEAST_IN_BAND && self.tail <= MOST_TAIL
    }
}

/// The beat that a run of clicks gave.
#[derive(Clone, Copy)]
struct Metronome {
    beat: Seconds,
    last_click: Seconds,
    loudest: f32,
}

impl Metronome {
    fn of(run: &[Shape]) -> Option<Self> {
        let [first, .., last] = run else { return None };
        let beat = (last.onset - first.onset) / (run.len() - 1) as f64;
        let is_even = run.windows(2).all(|pair| (pair[1].onset - pair[0].onset - beat).0.abs() <= EVEN.0);
        (is_even && BEATS.contains(&beat) && run.iter().all(Shape::is_like_a_click)).then(|| Self {
            beat,
            last_click: last.onset,
            loudest: run.iter().map(|click| click.peak).fold(0.0, f32::max),
        })
    }

    fn explains(&self, hit: &Shape) -> bool {
        let elapsed = (hit.onset - self.last_click).0;
        let beats = (elapsed / self.beat.0).round();
        // The beat's own error adds up over the beats.
        let tolerance = EVEN.0 * (1.0 + beats / RUN as f64);
        hit.is_like_a_click()
            && hit.peak <= LOUDER * self.loudest
            && beats <= MOST_BEATS_APART
            && (elapsed - beats * self.beat.0).abs() <= tolerance
    }
}

/// Whether each of the `hits`, which are in order of time, is a click of the metronome.
pub(super) fn clicks_among(hits: &[Shape]) -> Vec<bool> {
    let mut is_click = vec![false; hits.len()];
    let mut metronome: Option<Metronome> = None;
    for (index, hit) in hits.iter().enumerate() {
        let run = (index + 1).saturating_sub(RUN)..index + 1;
        if let Some(found) = Metronome::of(&hits[run.clone()]).filter(|_| run.len() == RUN) {
            is_click[run].fill(true);
            metronome = Some(found);
        } else if let Some(metronome) = metronome.as_mut().filter(|it| it.explains(hit)) {
            is_click[index] = true;
            metronome.last_click = hit.onset;
        }
    }
    is_click
}
