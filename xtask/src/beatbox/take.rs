//! Labelled takes of drums, and the corpus's performers.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use humroll_dsp::{Drum, SampleRate, Seconds};
use rayon::prelude::*;

use crate::corpus;

/// Of the corpus's beatbox, and of all that is synthesised beside it.
pub(crate) const RATE: SampleRate = SampleRate(44_100);

/// Each drum's name in the corpus.
const NAMES: [&str; Drum::ALL.len()] = ["kick", "snare", "clhat", "ophat"];

#[derive(Clone, Copy, Debug)]
pub(crate) struct LabelledHit {
    pub(crate) onset: Seconds,
    pub(crate) drum: Drum,
}

#[derive(Clone)]
pub(crate) struct Take {
    pub(crate) samples: Vec<f32>,
    pub(crate) rate: SampleRate,
    /// In order of time.
    pub(crate) labels: Vec<LabelledHit>,
}

/// One person of the Amateur Vocal Percussion dataset (Delgado, McDonald, Xu and Sandler, 2019; CC BY 4.0).
#[derive(Clone)]
pub(crate) struct Performer {
    /// A take of each drum alone.
    pub(crate) drums: [Take; Drum::ALL.len()],
    pub(crate) improvisation: Take,
}

/// In the order of their names.
pub(crate) fn performers(corpus: &Path) -> Result<Vec<Performer>> {
    let paths = corpus::recordings(corpus, "beatbox")?;
    let mut names: Vec<&str> = paths.iter().filter_map(|path| corpus::singer(path)).collect();
    names.dedup();
    let performer = |name: &str| {
        let take = |kind: &str| Take::read(&corpus.join(format!("beatbox/{name}-{kind}.flac")));
        let [kick, snare, closed_hat, open_hat] = NAMES.map(take);
        Ok(Performer { drums: [kick?, snare?, closed_hat?, open_hat?], improvisation: take("improv")? })
    };
    names.into_par_iter().map(performer).collect()
}

impl Take {
    fn read(path: &Path) -> Result<Self> {
        let (samples, rate) = humroll_audio::decode_file(path)?;
        ensure!(rate == RATE, "{} is not at 44.1 kHz", path.display());
        let label = |line: &str| {
            let (onset, name) = line.split_once(',')?;
            let drum = Drum::ALL[NAMES.iter().position(|&it| it == name)?];
            Some(LabelledHit { onset: Seconds(onset.parse().ok()?), drum })
        };
        let path = path.with_extension("hits.csv");
        let row = |line| label(line).with_context(|| format!("{} has a bad row: {line}", path.display()));
        let labels = corpus::text(&path)?.lines().skip(1).map(row).collect::<Result<Vec<_>>>()?;
        ensure!(!labels.is_empty(), "{} is missing or has no hits", path.display());
        Ok(Self { samples, rate, labels })
    }

    pub(crate) fn index(&self, time: Seconds) -> usize {
        (self.rate.samples(time.max(Seconds(0.0))).0 as usize).min(self.samples.len())
    }

    /// The take up to the hit that follows its first `count`.
    pub(crate) fn first_hits(&self, count: usize) -> Self {
        const MARGIN: Seconds = Seconds(0.03);
        let end = self.labels.get(count).map_or(self.samples.len(), |next| self.index(next.onset - MARGIN));
        Self {
            samples: self.samples[..end].to_vec(),
            rate: self.rate,
            labels: self.labels.iter().take(count).copied().collect(),
        }
    }

    /// The same samples, played at another `rate`: by a smaller or a larger mouth.
    pub(crate) fn played_at(mut self, rate: SampleRate) -> Self {
        let stretch = f64::from(self.rate.0) / f64::from(rate.0);
        self.labels.iter_mut().for_each(|label| label.onset = label.onset * stretch);
        Self { rate, ..self }
    }

    /// The amplitude of the median hit.
    pub(crate) fn usual_amplitude(&self) -> f32 {
        let mut amplitudes: Vec<f32> =
            self.labels.iter().map(|label| amplitude(&self.samples[self.index(label.onset)..])).collect();
        amplitudes.sort_by(f32::total_cmp);
        amplitudes.get(amplitudes.len() / 2).copied().unwrap_or_default()
    }
}

/// The root mean square of the loudest 20 ms at the start of a sound.
pub(crate) fn amplitude(sound: &[f32]) -> f32 {
    const BLOCK: usize = RATE.0 as usize / 50;
    const BLOCKS: usize = 4;
    let energies = sound.chunks(BLOCK).take(BLOCKS).map(crate::effects::energy);
    (energies.fold(f32::MIN_POSITIVE, f32::max) / BLOCK as f32).sqrt()
}
