//! How well chords are heard: beside the labels, and beside Spotify's Python package.

use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use humroll_audio::{Downmix, stream_file};
use humroll_dsp::{Pitch, SungNote, TuningEstimator};
use humroll_models::{Activations, BasicPitch, Decoder, Decoding, Models, Network};
use rayon::prelude::*;

use crate::corpus::{self, Clip};
use crate::metrics::{self, Criterion, mean};
use crate::{paths, peers};

pub(crate) const SETS: [&str; 3] = ["ensemble", "piano", "guitar"];
pub(crate) const SETS_OF_ONE_VOICE: [&str; 4] = ["solfege", "tunes", "lyrics", "hums"];

/// A set's clips, with what the network made of each.
pub(crate) struct ChordSet(Vec<(Clip, Activations)>);

pub(crate) fn fetched_models() -> Result<Models> {
    let models = Models::only_in(&paths::models());
    models.fetch(&mut |_, _| ControlFlow::Continue(()))?;
    Ok(models)
}

fn tuning(path: &Path) -> Result<f32> {
    let mut estimator = TuningEstimator::new();
    stream_file(
        path,
        TuningEstimator::RATE,
        Downmix::Passive,
        &mut |_| ControlFlow::Continue(()),
        |samples| {
            estimator.push(samples);
            anyhow::Ok(())
        },
    )?;
    Ok(estimator.finish())
}

fn activations(network: &Network, path: &Path, peak: f32) -> Result<Activations> {
    let mut basic_pitch = BasicPitch::new(network, peak, tuning(path)?);
    let rate = basic_pitch.rate();
    let sink = |samples: &[f32]| anyhow::Ok(basic_pitch.push(samples)?);
    stream_file(path, rate, Downmix::Active, &mut |_| ControlFlow::Continue(()), sink)?;
    Ok(basic_pitch.finish()?)
}

/// The notes of a file, with default settings.
pub(crate) fn transcribe(network: &Network, path: &Path) -> Result<Vec<SungNote>> {
    Ok(notes(&activations(network, path, corpus::analyse(path)?.peak())?, Decoding::default().decoder))
}

impl ChordSet {
    pub(crate) fn load(corpus: &Path, set: &str) -> Result<Self> {
        let network = Network::load(&fetched_models()?)?;
        let run = |clip: Clip| activations(&network, &clip.path, clip.analysis.peak()).map(|it| (clip, it));
        corpus::load(corpus, set)?.into_iter().map(run).collect::<Result<_>>().map(Self)
    }

    pub(crate) fn accuracy(&self, decoder: Decoder, criterion: Criterion) -> f64 {
        let of_clip =
            |(clip, take): &(Clip, _)| metrics::f_measure(&clip.labels, &notes(take, decoder), criterion);
        mean(self.0.iter().map(of_clip))
    }

    /// COnP in the worst clip, of upstream's rules with the Python package's notes for labels.
    pub(crate) fn agreement(&self, corpus: &Path, python: &Path) -> Result<f64> {
        let theirs = tempfile::tempdir()?;
        let audio: Vec<&Path> = self.0.iter().map(|(clip, _)| clip.path.as_path()).collect();
        peers::run(Command::new(python), corpus, "basic-pitch", theirs.path(), &audio)?;
        self.0.iter().try_fold(1.0, |worst: f64, (clip, take)| {
            let file = theirs.path().join(clip.path.file_name().unwrap_or_default()).with_extension("csv");
            let ours = notes(take, Decoder::Upstream);
            Ok(worst.min(metrics::f_measure(&corpus::labels(&file)?, &ours, metrics::onset_pitch)))
        })
    }
}

/// On whole semitones, as they reach the piano roll.
fn notes(take: &Activations, decoder: Decoder) -> Vec<SungNote> {
    take.notes(&Decoding { decoder, ..Decoding::default() })
        .into_iter()
        .map(|note| SungNote { pitch: Pitch(note.pitch.0.round()), ..note })
        .collect()
}

/// For each recording of these sets, whether `--engine auto` takes it for chords.
pub(crate) fn polyphony_detected(corpus: &Path, sets: &[&str]) -> Result<Vec<bool>> {
    let paths = sets.iter().map(|set| corpus::recordings(corpus, set)).collect::<Result<Vec<_>>>()?.concat();
    paths.par_iter().map(|path| Ok(corpus::analyse(path)?.has_chords())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "scripts/test runs it if the corpus is at ../shared"]
    fn a_real_chord_is_heard_as_the_python_package_hears_it_and_by_default_better() -> Result<()> {
        let corpus = paths::corpus();
        let mut accuracies = Vec::new();
        for (set, of_the_package) in SETS.into_iter().zip([0.70, 0.73, 0.74]) {
            let chord_set = ChordSet::load(&corpus, set)?;
            let agreement = chord_set.agreement(&corpus, &paths::python())?;
            let accuracy = chord_set.accuracy(Decoder::Humroll, metrics::onset_pitch);
            assert!(agreement >= 0.97 && accuracy > of_the_package, "{set}: {agreement:.3}, {accuracy:.3}");
            let with_ends = chord_set.accuracy(Decoder::Humroll, metrics::onset_pitch_offset);
            assert!(with_ends >= 0.43, "{set}: {with_ends:.3}");
            accuracies.push(accuracy);
        }
        assert!(mean(accuracies.clone()) >= 0.78, "{accuracies:?}");
        Ok(())
    }

    #[test]
    #[ignore = "scripts/test runs it if the corpus is at ../shared"]
    fn a_real_singer_is_told_from_chords() -> Result<()> {
        let corpus = paths::corpus();
        let mistaken = mean(polyphony_detected(&corpus, &SETS_OF_ONE_VOICE)?.into_iter().map(f64::from));
        assert!(mistaken <= 0.02, "{mistaken:.3}");
        assert_eq!(polyphony_detected(&corpus, &SETS)?, [true; 8]);
        assert_eq!(polyphony_detected(&corpus, &["solo"])?, [false; 4]);
        Ok(())
    }
}
