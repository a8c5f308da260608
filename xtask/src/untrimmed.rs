//! Singers over a backing as they are really recorded: with an intro, and with the recorder left running.

use humroll_dsp::{ANALYSIS_RATE, Seconds};
use rayon::prelude::*;

use crate::accompanied::{self, Karaoke, Scores};
use crate::effects;
use crate::noise;
use crate::rng::SeededRng;

/// How far below the voice the backing and the room's noise are.
const BACKING_DB: f32 = 6.0;
const NOISE_DB: f32 = 40.0;

/// Up to this much more silence comes first, so that the voice starts anywhere in an excerpt.
const MOST_EXTRA_SILENCE: Seconds = Seconds(6.0);

/// What a recording holds.
pub(crate) struct Layout {
    pub(crate) name: &'static str,
    /// At either end.
    silence: Seconds,
    /// Of the backing alone.
    intro: Seconds,
    /// At most.
    sung: Seconds,
}

pub(crate) const LAYOUTS: [Layout; 3] = [
    Layout { name: "between silences", silence: Seconds(6.0), intro: Seconds(0.0), sung: Seconds(60.0) },
    Layout { name: "and after an intro", silence: Seconds(6.0), intro: Seconds(8.0), sung: Seconds(60.0) },
    Layout { name: "and one phrase only", silence: Seconds(6.0), intro: Seconds(8.0), sung: Seconds(3.5) },
];

impl Layout {
    /// Notes in the intro and the silences count against it.
    pub(crate) fn melody_accuracy(&self, clips: &[Karaoke]) -> Scores {
        let score = |(number, clip): (usize, &Karaoke)| {
            (self.accuracy_of(clip, &mut SeededRng::new(number as u64)), clip.held_out)
        };
        clips.par_iter().enumerate().map(score).collect()
    }

    fn accuracy_of(&self, clip: &Karaoke, rng: &mut SeededRng) -> f64 {
        let count = |time: Seconds| ANALYSIS_RATE.samples(time).0 as usize;
        let power = |samples: &[f32]| effects::energy(samples) / samples.len() as f32;
        let gain_of = |other: &[f32], below_db: f32| {
            effects::gain(-below_db) * (power(&clip.voice) / power(other)).sqrt()
        };
        let silence = self.silence + MOST_EXTRA_SILENCE * f64::from(rng.up_to(1.0));
        let mut samples = vec![0.0; count(silence)];
        let backing_gain = gain_of(&clip.backing, BACKING_DB);
        samples.extend(clip.backing.iter().cycle().take(count(self.intro)).map(|it| backing_gain * it));
        samples.extend(clip.mixed(Some(BACKING_DB)).into_iter().take(count(self.sung)));
        samples.resize(samples.len() + count(self.silence), 0.0);

        let noise = noise::pink(samples.len(), ANALYSIS_RATE, rng);
        let noise_gain = gain_of(&noise, NOISE_DB);
        samples.iter_mut().zip(noise).for_each(|(sample, noise)| *sample += noise_gain * noise);

        let start = silence + self.intro;
        let sung_at = |time: Seconds| clip.sung_at(time - start).filter(|_| time - start < self.sung);
        let length = Seconds(samples.len() as f64 / f64::from(ANALYSIS_RATE.0));
        accompanied::melody_f_measure(length, sung_at, &accompanied::as_auto_hears(&samples))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paths;

    /// Each limit is a little short of the figure in `docs/reference/figures.md`.
    #[test]
    #[ignore = "scripts/test runs it if the corpus is at ../shared"]
    fn a_real_singer_is_followed_in_an_untrimmed_recording() -> anyhow::Result<()> {
        let clips = Karaoke::load(&paths::corpus())?;
        for (layout, floor) in LAYOUTS.iter().zip([0.845, 0.8, 0.74]) {
            let melody = accompanied::mean_of(&layout.melody_accuracy(&clips), None);
            assert!(melody >= floor, "{}: {melody:.3}", layout.name);
        }
        Ok(())
    }
}
