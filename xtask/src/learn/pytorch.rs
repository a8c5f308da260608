//! Hands examples to the PyTorch trainer in `training/`, and takes back the weights.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use half::f16;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

use crate::paths;

/// One tensor of one example.
#[derive(Clone)]
pub(crate) struct Field {
    name: &'static str,
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

/// All the examples of a source have the same fields, with the same shapes.
pub(crate) type Example = Vec<Field>;

impl Field {
    /// In half precision, which halves the memory of a day's audio. Values that are missing at the end are 0.
    pub(crate) fn reals(name: &'static str, shape: &[usize], values: impl Iterator<Item = f32>) -> Self {
        Self::new(name, Dtype::F16, shape, values.map(|value| f16::from_f32(value).to_le_bytes()))
    }

    pub(crate) fn indices(name: &'static str, shape: &[usize], values: impl Iterator<Item = u16>) -> Self {
        Self::new(name, Dtype::I16, shape, values.map(u16::to_le_bytes))
    }

    fn new(name: &'static str, dtype: Dtype, shape: &[usize], values: impl Iterator<Item = [u8; 2]>) -> Self {
        let values: Vec<[u8; 2]> =
            values.chain(std::iter::repeat([0; 2])).take(shape.iter().product()).collect();
        Self { name, dtype, shape: shape.to_vec(), bytes: values.into_flattened() }
    }
}

/// One run of gradient descent.
pub(crate) struct Descent<'a> {
    /// Its name in `training/train.py`.
    pub(crate) network: &'a str,
    /// Each step learns from so many examples of each of these.
    pub(crate) sources: Vec<(usize, Vec<Example>)>,
    /// The safetensors file of the weights to go on from.
    pub(crate) start: Option<&'a [u8]>,
    /// The tensors that may change, or all if none is named.
    pub(crate) only: &'a [&'a str],
    pub(crate) steps: usize,
    /// The highest learning rate.
    pub(crate) learning_rate: f32,
}

impl Descent<'_> {
    /// The safetensors file of all the network's weights.
    pub(crate) fn run(self) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let weights = folder.path().join("weights.safetensors");
        let mut trainer = Command::new(paths::workspace().join("training/run"));
        trainer.arg(self.network).arg(&weights);
        trainer.args([
            "--steps",
            &self.steps.to_string(),
            "--learning-rate",
            &self.learning_rate.to_string(),
        ]);
        for (index, (count, examples)) in self.sources.into_iter().enumerate() {
            let path = folder.path().join(format!("{index}.safetensors"));
            write(examples, &path)?;
            trainer.arg("--source").arg(count.to_string()).arg(path);
        }
        if let Some(start) = self.start {
            fs::write(&weights, start)?;
            trainer.arg("--resume");
        }
        trainer.args(self.only.iter().flat_map(|name| ["--only", name]));
        ensure!(trainer.status().context("cannot run training/run")?.success(), "the trainer failed");
        Ok(fs::read(weights)?)
    }
}

/// The safetensors file of a `network` whose weights follow from all its examples in closed form.
pub(crate) fn solve(network: &str, sources: impl IntoIterator<Item = Vec<Example>>) -> Result<Vec<u8>> {
    let sources = sources.into_iter().map(|examples| (examples.len(), examples)).collect();
    Descent { network, sources, start: None, only: &[], steps: 0, learning_rate: 0.0 }.run()
}

/// As one tensor for each field, whose first axis is the example.
pub(crate) fn write(examples: Vec<Example>, path: &Path) -> Result<()> {
    let count = examples.len();
    let mut examples = examples.into_iter();
    let mut stacked = examples.next().context("a source has no examples")?;
    for example in examples {
        stacked.iter_mut().zip(example).for_each(|(all, one)| all.bytes.extend(one.bytes));
    }
    let mut views = Vec::new();
    for Field { name, dtype, shape, bytes } in &stacked {
        views.push((name, TensorView::new(*dtype, [&[count], &shape[..]].concat(), bytes)?));
    }
    Ok(safetensors::serialize_to_file(views, None, path)?)
}
