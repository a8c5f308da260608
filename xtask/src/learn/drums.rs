//! `cargo xtask train-drums` and `eval-drums`: trains the drum engine, and cross-validates it.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use humroll_dsp::training::DrumNetworks;
use humroll_dsp::training::rows::Terms;

use super::drum_examples::{Examples, Session, Studio};
use super::drum_rows::{self, HeardSession};
use super::pytorch::{self, Descent};
use crate::beatbox::take::{self, Performer};
use crate::drum_figures::{self, Engine};
use crate::paths;

const STEPS: usize = 4000;
const LEARNING_RATE: f32 = 0.003;
/// The candidates of each step: of people, and of synthesised drums.
const BATCH: [usize; 2] = [208, 48];
const FOLDS: usize = 5;

/// All that there is to learn from.
struct TrainingSet {
    of_performers: Vec<(Examples, Vec<Session>)>,
    synthetic: (Examples, Vec<Session>),
}

/// All that is learnt. The networks are safetensors files.
struct Trained {
    onsets: Vec<u8>,
    timbres: Vec<u8>,
    rows: Terms,
}

impl TrainingSet {
    fn new(performers: &[Performer]) -> Result<Self> {
        let studio = Studio::new()?;
        let of_performers =
            (0..).zip(performers).map(|(number, it)| studio.examples_of(it, number)).collect();
        Ok(Self { of_performers, synthetic: studio.synthetic_examples() })
    }

    /// Performer `i` is of fold `i`, counted round.
    fn of_folds(&self, folds: &[usize]) -> impl Iterator<Item = &(Examples, Vec<Session>)> {
        let used =
            self.of_performers.iter().enumerate().filter(|(index, _)| folds.contains(&(index % FOLDS)));
        used.map(|(_, it)| it)
    }

    /// From the performers of these `folds` alone.
    fn train(&self, folds: &[usize]) -> Result<Trained> {
        let real = self.of_folds(folds).flat_map(|(examples, _)| examples.onsets.clone()).collect();
        let descent = Descent {
            network: "drum-onsets",
            sources: BATCH.into_iter().zip([real, self.synthetic.0.onsets.clone()]).collect(),
            start: None,
            only: &[],
            steps: STEPS,
            learning_rate: LEARNING_RATE,
        };
        let onsets = descent.run()?;
        let timbres = self.timbres(folds)?;

        // The rows must learn how far to trust the timbres of a stranger, so each performer is heard as one.
        let mut people = Vec::new();
        for &fold in folds {
            let networks = DrumNetworks::load(&onsets, &self.timbres(&without(folds, fold))?)?;
            let fold = [fold];
            let sessions = self.of_folds(&fold).flat_map(|(_, sessions)| sessions);
            people.extend(sessions.filter_map(|session| HeardSession::new(session, &networks)));
        }
        let networks = DrumNetworks::load(&onsets, &timbres)?;
        let kits = Vec::from_iter(self.synthetic.1.iter().filter_map(|it| HeardSession::new(it, &networks)));
        Ok(Trained { onsets, timbres, rows: drum_rows::fit(&people, &kits)? })
    }

    fn timbres(&self, folds: &[usize]) -> Result<Vec<u8>> {
        let real = self.of_folds(folds).flat_map(|(examples, _)| examples.timbres.clone()).collect();
        pytorch::solve("drum-timbres", [real, self.synthetic.0.timbres.clone()])
    }
}

fn without(folds: &[usize], fold: usize) -> Vec<usize> {
    folds.iter().copied().filter(|&it| it != fold).collect()
}

pub(crate) fn train(corpus: &Path) -> Result<()> {
    let trained = TrainingSet::new(&take::performers(corpus)?)?.train(&Vec::from_iter(0..FOLDS))?;
    let folder = paths::workspace().join("dsp/src/drums");
    fs::write(folder.join("onsets.safetensors"), trained.onsets)?;
    fs::write(folder.join("timbres.safetensors"), trained.timbres)?;
    Ok(fs::write(folder.join("rows/weights.rs"), drum_rows::source(&trained.rows))?)
}

/// Measures each performer with an engine that was trained without them.
pub(crate) fn cross_validate(corpus: &Path) -> Result<()> {
    let performers = take::performers(corpus)?;
    let training_set = TrainingSet::new(&performers)?;
    let folds = Vec::from_iter(0..FOLDS);
    let held_out = |&fold: &usize| {
        let Trained { onsets, timbres, rows } = training_set.train(&without(&folds, fold))?;
        Ok(Engine { networks: Arc::new(DrumNetworks::load(&onsets, &timbres)?), rows })
    };
    let engines = folds.iter().map(held_out).collect::<Result<Vec<_>>>()?;
    drum_figures::print_accuracy(&performers, &engines)?;
    drum_figures::print_decisions(corpus)
}
