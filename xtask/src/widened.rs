//! Real singers in stereo, where the voice or its backing comes late on one side.

use anyhow::Result;
use humroll_dsp::{ANALYSIS_RATE, PhaseAligner, Seconds, SungNote, Tracker};
use rayon::prelude::*;

use crate::accompanied::{Karaoke, Scores, notes_of_one_voice};
use crate::corpus::Clip;
use crate::metrics;

const DELAY: Seconds = Seconds(0.015);

/// How far below the voice the backing is mixed.
const BACKING_DB: f32 = 6.0;

/// Which part of a mix is widened. The other is in the centre.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Voice,
    Backing,
}

/// COnP of a widened voice alone.
pub(crate) fn note_accuracy(clips: &[Clip]) -> Result<Scores> {
    let score = |clip: &Clip| {
        let voice = clip.samples()?;
        let notes = as_auto_hears(&voice, &voice);
        Ok((metrics::f_measure(&clip.labels, &notes, metrics::onset_pitch), clip.held_out))
    };
    clips.par_iter().map(score).collect()
}

pub(crate) fn melody_accuracy(clips: &[Karaoke], widened: Part) -> Scores {
    let score = |clip: &Karaoke| {
        let mix = clip.mixed(Some(BACKING_DB));
        let part = match widened {
            Part::Voice => clip.voice.clone(),
            Part::Backing => mix.iter().zip(&clip.voice).map(|(mix, voice)| mix - voice).collect(),
        };
        (clip.melody_accuracy(&as_auto_hears(&mix, &part)), clip.held_out)
    };
    clips.par_iter().map(score).collect()
}

/// The left channel is `mix`. So is the right, but that `part` of it comes late.
fn as_auto_hears(mix: &[f32], part: &[f32]) -> Vec<SungNote> {
    let delay = ANALYSIS_RATE.samples(DELAY).0 as usize;
    let late = std::iter::repeat_n(&0.0, delay).chain(part);
    let mut side = Vec::from_iter(part.iter().zip(late).map(|(part, late)| 0.5 * (part - late)));
    let mut mid = Vec::from_iter(mix.iter().zip(&side).map(|(left, side)| left - side));
    PhaseAligner::new(ANALYSIS_RATE).finish(&mut mid, &mut side);

    let mut tracker = Tracker::new();
    tracker.push_stereo(&mid, &side);
    notes_of_one_voice(&tracker.finish())
}
