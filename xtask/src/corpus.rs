//! Reads a set of labelled recordings, and analyses each.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use humroll_dsp::training::Mixture;
use humroll_dsp::{ANALYSIS_RATE, Analysis, Hertz, Pitch, SampleRate, Seconds};
use rayon::prelude::*;

use crate::metrics::Label;

/// A recording, with whichever kinds of label its set has. The others are empty.
#[derive(Clone)]
pub(crate) struct Clip {
    pub(crate) path: PathBuf,
    pub(crate) analysis: Analysis,
    /// Every other singer is kept out of the fit.
    pub(crate) held_out: bool,
    pub(crate) labels: Vec<Label>,
    /// The voiced points of the published pitch curve.
    pub(crate) curve: Vec<(Seconds, Pitch)>,
    /// The melody that the singer meant, in some key.
    pub(crate) tune: Vec<i32>,
}

pub(crate) fn recordings(corpus: &Path, set: &str) -> Result<Vec<PathBuf>> {
    let folder = corpus.join(set);
    let entries = fs::read_dir(&folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it != "csv" && it != "txt"));
    paths.sort();
    ensure!(!paths.is_empty(), "{} holds no recordings", folder.display());
    Ok(paths)
}

/// How a file is analysed.
pub(crate) type Analyser = fn(&Path) -> Result<Analysis>;

/// The clips that are not held out, as pYIN alone hears them.
pub(crate) fn fitted_half(corpus: &Path, set: &str) -> Result<Vec<Clip>> {
    let fitted = split_by_singer(corpus, set)?.into_par_iter().filter(|(_, held_out)| !held_out);
    fitted.map(|(path, held_out)| Clip::read(&path, held_out, analyse_plainly)).collect()
}

pub(crate) fn load(corpus: &Path, set: &str) -> Result<Vec<Clip>> {
    split_by_singer(corpus, set)?
        .into_par_iter()
        .map(|(path, held_out)| Clip::read(&path, held_out, analyse))
        .collect()
}

/// Each recording, and whether it is held out, as those of every other singer are.
pub(crate) fn split_by_singer(corpus: &Path, set: &str) -> Result<Vec<(PathBuf, bool)>> {
    let paths = recordings(corpus, set)?;
    let singers = paths.chunk_by(|a, b| singer(a) == singer(b)).enumerate();
    Ok(singers.flat_map(|(rank, paths)| paths.iter().map(move |it| (it.clone(), rank % 2 == 1))).collect())
}

/// A file's name starts with its singer, where the set names them.
pub(crate) fn singer(path: &Path) -> Option<&str> {
    path.file_stem()?.to_str()?.split(['-', '_']).next()
}

impl Clip {
    /// At the analysis rate.
    pub(crate) fn samples(&self) -> Result<Vec<f32>> {
        Ok(humroll_audio::decode_channel(&self.path, 0, ANALYSIS_RATE)?)
    }

    /// The clip as if played about `speed` times as fast, and so by another voice. Only its times stay true.
    pub(crate) fn at_speed(&self, speed: f64) -> Result<Self> {
        let (samples, rate) = humroll_audio::decode_file(&self.path)?;
        // A round rate, which is quick to resample.
        const RATE_STEP: u32 = 400;
        let played =
            SampleRate((f64::from(rate.0) * speed / f64::from(RATE_STEP)).round() as u32 * RATE_STEP);
        let file = tempfile::NamedTempFile::new()?;
        humroll_audio::write_wav(file.path(), &samples, played)?;
        let stretch = f64::from(rate.0) / f64::from(played.0);
        let stretched =
            |label: &Label| Label { onset: label.onset * stretch, offset: label.offset * stretch, ..*label };
        Ok(Self {
            analysis: analyse_plainly(file.path())?,
            labels: self.labels.iter().map(stretched).collect(),
            ..self.clone()
        })
    }

    fn read(path: &Path, held_out: bool, analyse: Analyser) -> Result<Self> {
        let voiced = table(&path.with_extension("f0.csv"))?.into_iter().filter(|&[_, hertz]| hertz > 0.0);
        let tune = text(&path.with_extension("tune.txt"))?;
        let clip = Self {
            path: path.to_owned(),
            analysis: analyse(path)?,
            held_out,
            labels: labels(&path.with_extension("notes.csv"))?,
            curve: voiced.map(|[time, hertz]| (Seconds(time), Hertz(hertz as f32).into())).collect(),
            tune: tune.split_whitespace().map(str::parse).collect::<Result<_, _>>()?,
        };
        let is_labelled = !clip.labels.is_empty() || !clip.tune.is_empty();
        ensure!(is_labelled, "{} has neither a .notes.csv nor a .tune.txt beside it", path.display());
        Ok(clip)
    }
}

pub(crate) fn analyse(path: &Path) -> Result<Analysis> {
    Ok(humroll_audio::analyse_file(path, &mut |_| ControlFlow::Continue(()))?.analysis)
}

/// With no network, so that what is fitted does not depend on what was fitted before.
pub(crate) fn analyse_plainly(path: &Path) -> Result<Analysis> {
    Ok(Mixture::plain(&humroll_audio::decode_channel(path, 0, ANALYSIS_RATE)?))
}

pub(crate) fn labels(path: &Path) -> Result<Vec<Label>> {
    let label = |[onset, offset, pitch]: [f64; 3]| Label {
        onset: Seconds(onset),
        offset: Seconds(offset),
        pitch: Pitch(pitch as f32),
    };
    Ok(table(path)?.into_iter().map(label).collect())
}

/// Empty if there is no such file.
pub(crate) fn text(path: &Path) -> Result<String> {
    if !path.exists() {
        return Ok(String::new());
    }
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub(crate) fn table<const COLUMNS: usize>(path: &Path) -> Result<Vec<[f64; COLUMNS]>> {
    let row = |line: &str| {
        let numbers: Option<Vec<f64>> = line.split(',').map(|field| field.parse().ok()).collect();
        let row = numbers.and_then(|numbers| numbers.try_into().ok());
        row.with_context(|| format!("{} has a bad row: {line}", path.display()))
    };
    text(path)?.lines().skip(1).map(row).collect()
}
