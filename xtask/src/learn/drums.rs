//! `cargo xtask train-drums` and `eval-drums`: trains the drum engine's networks, and cross-validates them.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use humroll_dsp::training::DrumNetworks;

use super::drum_examples::{Examples, Studio};
use super::pytorch::{self, Descent};
use crate::beatbox::take::{self, Performer};
use crate::{drum_figures, paths};

const STEPS: usize = 4000;
const LEARNING_RATE: f32 = 0.003;
/// The candidates of each step: of people, and of synthesised drums.
const BATCH: [usize; 2] = [208, 48];
const FOLDS: usize = 5;

/// All that there is to learn from.
pub(crate) struct TrainingSet {
    of_performers: Vec<Examples>,
    synthetic: Examples,
}

impl TrainingSet {
    pub(crate) fn new(performers: &[Performer]) -> Result<Self> {
        let studio = Studio::new()?;
        let of_performers =
            (0..).zip(performers).map(|(number, it)| studio.examples_of(it, number)).collect();
        Ok(Self { of_performers, synthetic: studio.synthetic_examples() })
    }

    /// The weights of the onsets' network and of the timbres', from the performers whose index `is_used`.
    pub(crate) fn train(&self, is_used: impl Fn(usize) -> bool) -> Result<[Vec<u8>; 2]> {
        let used = self.of_performers.iter().enumerate().filter(|&(index, _)| is_used(index));
        let real: Examples = used.map(|(_, examples)| examples.clone()).collect();
        let synthetic = self.synthetic.clone();
        let onsets = Descent {
            network: "drum-onsets",
            sources: BATCH.into_iter().zip([real.onsets, synthetic.onsets]).collect(),
            start: None,
            only: &[],
            steps: STEPS,
            learning_rate: LEARNING_RATE,
        };
        Ok([onsets.run()?, pytorch::solve("drum-timbres", [real.timbres, synthetic.timbres])?])
    }
}

pub(crate) fn train(corpus: &Path) -> Result<()> {
    let files = TrainingSet::new(&take::performers(corpus)?)?.train(|_| true)?;
    for (name, file) in ["onsets", "timbres"].into_iter().zip(files) {
        fs::write(paths::workspace().join(format!("dsp/src/drums/{name}.safetensors")), file)?;
    }
    Ok(())
}

/// Measures each performer with networks that were trained without them.
pub(crate) fn cross_validate(corpus: &Path) -> Result<()> {
    let performers = take::performers(corpus)?;
    let training_set = TrainingSet::new(&performers)?;
    let without = |fold: usize| {
        let [onsets, timbres] = training_set.train(|performer| performer % FOLDS != fold)?;
        Ok(Arc::new(DrumNetworks::load(&onsets, &timbres)?))
    };
    let folds = (0..FOLDS).map(without).collect::<Result<Vec<_>>>()?;
    drum_figures::print_accuracy(&performers, &folds)?;
    drum_figures::print_decisions(corpus)
}
