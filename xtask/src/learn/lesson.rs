//! A stretch of audio as the network sees it, with the answers that it should give.

use humroll_dsp::fitting::Cues;
use humroll_dsp::fitting::network::{ONSET_SPREAD, REACH, Row};
use humroll_dsp::{Analysis, FRAME_PERIOD};

use crate::score::Label;

/// A frame within this many semitones of its note has settled.
const SETTLED: f32 = 0.4;

/// For each output of the network, the probability that it should give and how much that matters.
pub(super) type Answers = [(f32, f32); 3];

#[derive(Clone)]
pub(super) struct Lesson {
    /// Longer than the answers by the network's reach at either end.
    pub(super) rows: Vec<Row>,
    pub(super) answers: Vec<Answers>,
}

impl Lesson {
    pub(super) fn new(analysis: &Analysis, labels: &[Label]) -> Self {
        let cues = Cues::new(analysis);
        let answers = |index: usize| {
            let time = FRAME_PERIOD * index as f64;
            // A note that the recording cuts into starts with the recording.
            let frames_off =
                |label: &Label| ((label.onset.0.max(0.0) - time.0) / FRAME_PERIOD.0).abs() as f32;
            let heard = labels.iter().filter(|label| label.offset > FRAME_PERIOD * 4.0);
            let nearest = heard.map(frames_off).fold(f32::INFINITY, f32::min);
            let note = labels.iter().find(|label| label.onset <= time && time < label.offset);
            let pitch = cues.pitch(index);
            let settled =
                note.zip(pitch).is_some_and(|(note, pitch)| (note.pitch.0 - pitch.0).abs() < SETTLED);
            [
                ((-0.5 * (nearest / ONSET_SPREAD).powi(2)).exp(), 2.0),
                (note.is_some().into(), 0.6),
                (settled.into(), if pitch.is_some() { 0.25 } else { 0.0 }),
            ]
        };
        let frames = 0..analysis.frames().len();
        Self { rows: cues.rows(frames.clone()), answers: frames.map(answers).collect() }
    }

    /// For labels whose pitches are not to be trusted.
    pub(super) fn times_only(mut self) -> Self {
        self.answers.iter_mut().for_each(|[.., (_, weight)]| *weight = 0.0);
        self
    }

    /// The same lesson, with its times counting for only this share.
    pub(super) fn lightened(mut self, share: f32) -> Self {
        for [(_, onset), (_, sounding), _] in &mut self.answers {
            (*onset, *sounding) = (share * *onset, share * *sounding);
        }
        self
    }

    /// The same frames, as lessons of at most `length`.
    pub(super) fn split(&self, length: usize) -> Vec<Self> {
        let part = |(index, answers): (usize, &[Answers])| Self {
            rows: self.rows[index * length..][..answers.len() + 2 * REACH].to_vec(),
            answers: answers.to_vec(),
        };
        self.answers.chunks(length).enumerate().map(part).collect()
    }
}
