//! How often a tempo or a key is right, by the confidence that it is given.

use std::path::Path;

use anyhow::Result;
use humroll_dsp::{Seconds, SungNote};
use humroll_score::{BeatTracker, KeyChoice, Tuning, tempo_confidence};
use rayon::prelude::*;

use crate::{
    corpus::{self, Clip},
    keys::{self, Naming},
    metrics::mean,
    rhythms,
};

/// The constants of `tempo_confidence` were set on the melodies that come before these.
const MELODIES: std::ops::Range<u64> = 600..1200;

/// A tempo is right within this share, which covers the singer's drift.
const TEMPO_TOLERANCE: f64 = 0.06;

const BANDS: [f64; 4] = [0.0, 0.5, 0.8, f64::INFINITY];

pub(crate) fn run(corpus: &Path) -> Result<()> {
    print("tempo, synthesised melodies", &MELODIES.into_par_iter().map(tempo_trial).collect::<Vec<_>>());
    let clips = corpus::load(corpus, "tunes")?;
    for (title, held_out) in [("key, tunes, fitted on", false), ("key, tunes, held out", true)] {
        let half = clips.iter().filter(|clip| clip.held_out == held_out);
        print(title, &Vec::from_iter(half.filter_map(key_trial)));
    }
    Ok(())
}

/// The confidence, and whether the tempo is right, up to half or double.
fn tempo_trial(number: u64) -> (f64, bool) {
    let (heard, sung) = rhythms::loosely_hummed(number);
    let found = BeatTracker::default().place(&heard).bpm();
    let onsets: Vec<Seconds> = heard.iter().map(|note| note.onset).collect();
    let is_right = [0.5, 1.0, 2.0].iter().any(|it| (found.0 / sung.0 / it - 1.0).abs() < TEMPO_TOLERANCE);
    (tempo_confidence(&onsets, found), is_right)
}

fn key_trial(clip: &Clip) -> Option<(f64, bool)> {
    let notes: Vec<SungNote> = clip.analysis.notes();
    let (tuning, readings) = Tuning::read(&notes, clip.analysis.frames(), KeyChoice::Auto);
    let meant = Vec::from_iter(readings.iter().map(|reading| (reading.note, reading.pitch_probability)));
    Some((tuning.key_confidence(&notes, &meant).into(), keys::naming(clip, &notes)? == Naming::First))
}

fn print(title: &str, trials: &[(f64, bool)]) {
    println!("\n{title:32}{:>8}{:>18}{:>12}", "takes", "mean confidence", "right (%)");
    for band in BANDS.windows(2) {
        let within =
            Vec::from_iter(trials.iter().filter(|(confidence, _)| (band[0]..band[1]).contains(confidence)));
        let confidence = mean(within.iter().map(|&&(confidence, _)| confidence));
        let right = 100.0 * mean(within.iter().map(|&&(_, is_right)| is_right.into()));
        println!("{:32}{:8}{confidence:18.2}{right:12.1}", format!("from {}", band[0]), within.len());
    }
}
