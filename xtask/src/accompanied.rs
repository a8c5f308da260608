//! Real singers over a backing, in a hall or among their echoes, and how well they are heard.

use std::path::Path;

use anyhow::Result;
use humroll_audio::decode_channel;
use humroll_dsp::{ANALYSIS_RATE, Analysis, Pitch, Seconds, SungNote, Tracker};
use rayon::prelude::*;

use crate::corpus::{self, Clip};
use crate::effects::{self, Echo, Hall};
use crate::metrics::{self, mean};
use crate::rng::SeededRng;

/// How far below the voice the backing is mixed, if at all.
pub(crate) const BACKING_LEVELS: [Option<f32>; 4] = [None, Some(12.0), Some(6.0), Some(0.0)];

const HALL: Hall = Hall { decay: Seconds(2.0), level_db: -8.0, pre_delay: Seconds(0.0), damping: 0.0 };
const ECHO: Echo = Echo { delay: Seconds(0.36), level_db: -12.0 };

/// The time between the points of a published melody.
const MELODY_PERIOD: Seconds = Seconds(0.02);

/// In semitones.
const MELODY_TOLERANCE: f32 = 1.0;

/// A clip of the `karaoke` set, at the analysis rate.
pub(crate) struct Karaoke {
    pub(crate) voice: Vec<f32>,
    pub(crate) backing: Vec<f32>,
    /// The published pitch, a point every [`MELODY_PERIOD`] from the first of those on.
    melody: Vec<Option<Pitch>>,
    /// Every other singer is kept out of the fit.
    pub(crate) held_out: bool,
}

impl Karaoke {
    pub(crate) fn load(corpus: &Path) -> Result<Vec<Self>> {
        let read = |(path, held_out): (std::path::PathBuf, bool)| {
            let points = corpus::table(&path.with_extension("melody.csv"))?;
            Ok(Self {
                backing: decode_channel(&path, 0, ANALYSIS_RATE)?,
                voice: decode_channel(&path, 1, ANALYSIS_RATE)?,
                melody: points.iter().map(|&[_, midi]| (midi > 0.0).then_some(Pitch(midi as f32))).collect(),
                held_out,
            })
        };
        corpus::split_by_singer(corpus, "karaoke")?.into_par_iter().map(read).collect()
    }

    /// The clips that are not held out.
    pub(crate) fn fitted_half(corpus: &Path) -> Result<Vec<Self>> {
        Ok(Self::load(corpus)?.into_iter().filter(|clip| !clip.held_out).collect())
    }

    pub(crate) fn sung_at(&self, time: Seconds) -> Option<Pitch> {
        *self.melody.get(((time.0 / MELODY_PERIOD.0).round() as usize).checked_sub(1)?)?
    }

    pub(crate) fn mixed(&self, backing_below_db: Option<f32>) -> Vec<f32> {
        let mut samples = self.voice.clone();
        if let Some(below_db) = backing_below_db {
            effects::mix_in(&mut samples, &self.backing, below_db);
        }
        samples
    }

    pub(crate) fn melody_accuracy(&self, notes: &[SungNote]) -> f64 {
        melody_f_measure(MELODY_PERIOD * self.melody.len() as f64, |time| self.sung_at(time), notes)
    }
}

/// The F-measure over a melody's points, up to `length`: a note sounds there, within a semitone of the voice.
pub(crate) fn melody_f_measure(
    length: Seconds,
    sung_at: impl Fn(Seconds) -> Option<Pitch>,
    notes: &[SungNote],
) -> f64 {
    let mut right = 0_u32;
    let mut counted = 0_u32;
    for number in 1..=(length.0 / MELODY_PERIOD.0).round() as u32 {
        let time = MELODY_PERIOD * f64::from(number);
        let sung = sung_at(time);
        let note = notes.iter().find(|note| note.onset <= time && time < note.offset);
        let is_right =
            note.zip(sung).is_some_and(|(note, sung)| (note.pitch.0 - sung.0).abs() <= MELODY_TOLERANCE);
        right += u32::from(is_right);
        counted += u32::from(note.is_some()) + u32::from(sung.is_some());
    }
    2.0 * f64::from(right) / f64::from(counted)
}

/// What is done to a clip of `solfege`.
#[derive(Clone, Copy)]
pub(crate) enum Effect {
    /// Two seconds of reverberation, 8 dB down.
    Hall,
    /// Echoes every 360 ms, each 12 dB down.
    Echoes,
}

impl Effect {
    pub(crate) fn applied_to(self, clip: &Clip) -> Result<Vec<f32>> {
        let mut samples = clip.samples()?;
        match self {
            Self::Hall => HALL.apply(&mut samples, ANALYSIS_RATE, &mut SeededRng::new(0)),
            Self::Echoes => ECHO.apply(&mut samples, ANALYSIS_RATE),
        }
        Ok(samples)
    }
}

/// A figure for each clip, and whether that is held out.
pub(crate) type Scores = Vec<(f64, bool)>;

pub(crate) fn melody_accuracy(clips: &[Karaoke], backing_below_db: Option<f32>) -> Scores {
    let score =
        |clip: &Karaoke| (clip.melody_accuracy(&as_auto_hears(&clip.mixed(backing_below_db))), clip.held_out);
    clips.par_iter().map(score).collect()
}

/// COnP.
pub(crate) fn note_accuracy(clips: &[Clip], effect: Effect) -> Result<Scores> {
    let score = |clip: &Clip| {
        let notes = as_auto_hears(&effect.applied_to(clip)?);
        Ok((metrics::f_measure(&clip.labels, &notes, metrics::onset_pitch), clip.held_out))
    };
    clips.par_iter().map(score).collect()
}

/// The mean over the clips that are held out, or are not, or all.
pub(crate) fn mean_of(scores: &Scores, held_out: Option<bool>) -> f64 {
    mean(scores.iter().filter(|it| held_out.is_none_or(|half| half == it.1)).map(|it| it.0))
}

pub(crate) fn as_auto_hears(samples: &[f32]) -> Vec<SungNote> {
    notes_of_one_voice(&analyse(samples))
}

/// A clip that `auto` would hand to the chord engine counts as having no right note.
pub(crate) fn notes_of_one_voice(analysis: &Analysis) -> Vec<SungNote> {
    if analysis.has_chords() { Vec::new() } else { analysis.notes() }
}

pub(crate) fn analyse(samples: &[f32]) -> Analysis {
    let mut tracker = Tracker::new();
    // In blocks too small to share out, as each thread has a recording of its own.
    samples.chunks(4096).for_each(|block| tracker.push(block));
    tracker.finish()
}
