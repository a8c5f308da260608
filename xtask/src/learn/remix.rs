//! Real singers of the fitted halves, mixed anew: with other backings, effects and speeds.

use std::path::Path;

use anyhow::Result;
use humroll_dsp::{ANALYSIS_RATE, FRAME_PERIOD, Pitch, Seconds};
use rayon::prelude::*;

use crate::accompanied::Karaoke;
use crate::corpus::{self, Clip};
use crate::effects::{self, Echo, Hall};
use crate::metrics::Label;
use crate::rng::SeededRng;

/// The length of a remix, which is that of a synthesised recording.
const LENGTH: Seconds = Seconds(6.0);

/// A voice is played up to this much faster or slower, as if it were another's.
const MOST_SPEED: f32 = 1.2;

pub(super) struct RealSingers {
    pub(super) karaoke: Vec<Karaoke>,
    /// Each clip, with its samples.
    pub(super) solfege: Vec<(Clip, Vec<f32>)>,
}

pub(super) struct Remix {
    pub(super) samples: Vec<f32>,
    pub(super) is_accompanied: bool,
    /// Only those of `solfege` have notes.
    pub(super) labels: Option<Vec<Label>>,
    /// The voice's pitch in each frame.
    curve: Vec<Option<Pitch>>,
}

/// A stretch of a recording, at another speed.
struct Cut {
    start: Seconds,
    speed: f64,
}

impl RealSingers {
    pub(super) fn load(corpus: &Path) -> Result<Self> {
        let karaoke = Karaoke::fitted_half(corpus)?;
        let solfege = corpus::fitted_half(corpus, "solfege")?.into_par_iter();
        let solfege =
            solfege.map(|clip| clip.samples().map(|samples| (clip, samples))).collect::<Result<_>>()?;
        Ok(Self { karaoke, solfege })
    }

    /// The remix of this number, which is always the same. Even numbers are of `solfege`.
    pub(super) fn remix(&self, number: u64) -> Remix {
        let rng = &mut SeededRng::new(number);
        let song = rng.pick(&self.karaoke);
        let is_solfege = number.is_multiple_of(2);
        let (clip, solfege) = rng.pick(&self.solfege);
        let voice = if is_solfege { solfege } else { &song.voice };
        let cut = Cut::random(voice, rng);
        let mut samples = cut.samples(voice);
        let curve = match is_solfege {
            true => cut.curve(|time| sung_in_notes(clip, time)),
            false => cut.curve(|time| song.sung_at(time)),
        };
        let labels = is_solfege.then(|| cut.labels(&clip.labels));

        let has_backing = rng.chance(if is_solfege { 0.4 } else { 0.85 });
        let has_hall = rng.chance(if has_backing { 0.1 } else { 0.45 });
        let has_echo = rng.chance(if has_backing { 0.05 } else { 0.35 });
        if has_echo {
            Echo::random(rng).apply(&mut samples, ANALYSIS_RATE);
        }
        if has_hall {
            Hall::random(rng).apply(&mut samples, ANALYSIS_RATE, rng);
        }
        if has_backing {
            // A song's own backing stays in time and in tune with its singer.
            let backing = match is_solfege {
                true => Cut::random(&song.backing, rng).samples(&song.backing),
                false => cut.samples(&song.backing),
            };
            effects::mix_in(&mut samples, &backing, rng.up_to(22.0) - 2.0);
        }
        Remix { samples, is_accompanied: has_backing || has_hall || has_echo, labels, curve }
    }
}

/// The set has no pitch curves, so this is pYIN's on the clean clip, wherever a note is labelled.
fn sung_in_notes(clip: &Clip, time: Seconds) -> Option<Pitch> {
    const CONSONANT: Seconds = Seconds(0.05);
    clip.labels.iter().find(|label| label.onset - CONSONANT <= time && time < label.offset + CONSONANT)?;
    clip.analysis.frames().get((time.0 / FRAME_PERIOD.0).round() as usize)?.pitch
}

impl Remix {
    pub(super) fn sung_at(&self, time: Seconds) -> Option<Pitch> {
        *self.curve.get((time.0 / FRAME_PERIOD.0).round() as usize)?
    }
}

impl Cut {
    fn random(samples: &[f32], rng: &mut SeededRng) -> Self {
        let speed = f64::from(rng.log_uniform(1.0 / MOST_SPEED, MOST_SPEED));
        let spare = samples.len() as f64 / f64::from(ANALYSIS_RATE.0) - speed * LENGTH.0;
        Self { start: Seconds(spare.max(0.0) * f64::from(rng.uniform(0.0, 1.0))), speed }
    }

    /// By a cubic through the four nearest samples. Beyond the recording there is silence.
    fn samples(&self, recording: &[f32]) -> Vec<f32> {
        let sample = |index: u64| {
            let place = self.start.0 * f64::from(ANALYSIS_RATE.0) + self.speed * index as f64;
            let around = recording.get((place as usize).wrapping_sub(1)..).and_then(|it| it.first_chunk());
            let [a, b, c, d] = around.copied().unwrap_or_default();
            let x = place.fract() as f32;
            b + 0.5 * x * (c - a + x * (2.0 * a - 5.0 * b + 4.0 * c - d + x * (3.0 * (b - c) + d - a)))
        };
        (0..ANALYSIS_RATE.samples(LENGTH).0).map(sample).collect()
    }

    fn curve(&self, sung_at: impl Fn(Seconds) -> Option<Pitch>) -> Vec<Option<Pitch>> {
        let pitch = |frame: usize| sung_at(self.start + FRAME_PERIOD * (frame as f64 * self.speed));
        (0..(LENGTH.0 / FRAME_PERIOD.0) as usize)
            .map(|frame| pitch(frame).map(|it| self.shifted(it)))
            .collect()
    }

    fn labels(&self, labels: &[Label]) -> Vec<Label> {
        let moved = |label: &Label| Label {
            onset: (label.onset - self.start) / self.speed,
            offset: (label.offset - self.start) / self.speed,
            pitch: self.shifted(label.pitch),
        };
        labels.iter().map(moved).filter(|label| label.offset.0 > 0.0 && label.onset < LENGTH).collect()
    }

    fn shifted(&self, pitch: Pitch) -> Pitch {
        Pitch(pitch.0 + 12.0 * self.speed.log2() as f32)
    }
}
