//! `cargo xtask eval`: accuracy on the labelled recordings. Each figure is a mean over clips.

use std::path::Path;

use anyhow::Result;
use humroll_dsp::SungNote;

use crate::corpus::{self, Clip};
use crate::score::{self, Criterion, mean};
use crate::{noise, rhythms};

/// How many synthesised melodies test the finding of the beat.
const MELODIES: u64 = 200;

/// A set's clips, with the notes that were heard in each.
struct Heard(Vec<(Clip, Vec<SungNote>)>);

pub(crate) fn run(corpus: &Path) -> Result<()> {
    let solfege = corpus::load(corpus, "solfege")?;
    let (noisy, solfege) = (Heard::new(noise::added_to(&solfege)?), Heard::new(solfege));
    let tunes = Heard::load(corpus, "tunes")?;

    println!("{:44}{:>8}{:>8}{:>10}", "", "all", "fitted", "held out");
    let halves = |name: &str, figure: &dyn Fn(Option<bool>) -> f64| {
        println!("{name:44}{:8.3}{:8.3}{:10.3}", figure(None), figure(Some(false)), figure(Some(true)));
    };
    halves("tunes, fixes per 100 notes", &|half| tunes.fixes(half));
    halves("solfege, COn", &|half| solfege.f_measure(half, score::onset));
    halves("solfege, COnP", &|half| solfege.f_measure(half, score::onset_pitch));
    halves("solfege, COnPOff", &|half| solfege.f_measure(half, score::onset_pitch_offset));
    halves(&format!("solfege, COn lost in pink noise at {} dB", noise::SIGNAL_TO_NOISE_DB), &|half| {
        solfege.f_measure(half, score::onset) - noisy.f_measure(half, score::onset)
    });

    println!("\n{:44}{:>8}{:>8}{:>10}{:>8}", "never fitted on", "COn", "COnP", "COnPOff", "frames");
    for set in ["lyrics", "solo"] {
        let heard = Heard::load(corpus, set)?;
        let [onset, pitch, offset] =
            [score::onset, score::onset_pitch, score::onset_pitch_offset].map(|it| heard.f_measure(None, it));
        println!("{set:44}{onset:8.3}{pitch:8.3}{offset:10.3}{:8.3}", heard.frame_accuracy());
    }

    let on_sixteenths = 100.0 * rhythms::share_on_the_right_sixteenth(MELODIES);
    println!(
        "\n{MELODIES} synthesised melodies, no tempo given: {on_sixteenths:.1} % of notes on the right sixteenth"
    );

    println!("\nsolfege, held out: notes whose onset is right, by confidence");
    for (from, to) in [(0.0, 0.35), (0.35, 0.6), (0.6, 0.8), (0.8, 1.0)] {
        let hits = solfege.onsets_right(|confidence| from < confidence && confidence <= to);
        println!("{from:.2} to {to:.2}: {:.2} of {}", mean(hits.iter().map(|&hit| hit.into())), hits.len());
    }
    Ok(())
}

impl Heard {
    fn load(corpus: &Path, set: &str) -> Result<Self> {
        corpus::load(corpus, set).map(Self::new)
    }

    fn new(clips: Vec<Clip>) -> Self {
        let notes: Vec<_> = clips.iter().map(|clip| clip.analysis.notes()).collect();
        Self(clips.into_iter().zip(notes).collect())
    }

    /// The clips that are held out, or are not, or all.
    fn half(&self, held_out: Option<bool>) -> impl Iterator<Item = &(Clip, Vec<SungNote>)> {
        self.0.iter().filter(move |(clip, _)| held_out.is_none_or(|it| it == clip.held_out))
    }

    fn f_measure(&self, held_out: Option<bool>, criterion: Criterion) -> f64 {
        mean(self.half(held_out).map(|(clip, notes)| score::f_measure(&clip.labels, notes, criterion)))
    }

    fn fixes(&self, held_out: Option<bool>) -> f64 {
        100.0 * mean(self.half(held_out).map(|(clip, notes)| score::fixes(&clip.tune, notes)))
    }

    fn frame_accuracy(&self) -> f64 {
        mean(self.0.iter().map(|(clip, _)| score::frame_accuracy(&clip.curve, clip.analysis.frames())))
    }

    /// For each held-out note whose confidence is `chosen`, whether a label starts with it.
    fn onsets_right(&self, chosen: impl Fn(f32) -> bool) -> Vec<bool> {
        let mut hits = Vec::new();
        for (clip, notes) in self.half(Some(true)) {
            let notes = notes.iter().filter(|note| chosen(note.confidence));
            hits.extend(notes.map(|note| clip.labels.iter().any(|label| score::onset(label, note))));
        }
        hits
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// Each limit is a little short of the figure in `docs/figures.md`, as processors round differently.
    #[test]
    fn accuracy_on_the_corpus_holds() -> Result<()> {
        let shared = crate::workspace().join("../shared");
        if !shared.exists() {
            // Past the test harness's capture, so that the skip is seen.
            return Ok(writeln!(std::io::stderr(), "skipped the corpus: there is no ../shared")?);
        }
        let corpus = shared.join("corpus");
        let load = |set| Heard::load(&corpus, set);
        let (solfege, lyrics, solo, tunes) =
            (load("solfege")?, load("lyrics")?, load("solo")?, load("tunes")?);
        for (name, figure, floor) in [
            ("solfege COn", solfege.f_measure(None, score::onset), 0.93),
            ("solfege COnPOff", solfege.f_measure(None, score::onset_pitch_offset), 0.79),
            ("lyrics COnP", lyrics.f_measure(None, score::onset_pitch), 0.75),
            ("solo COnP", solo.f_measure(None, score::onset_pitch), 0.91),
            ("lyrics frames", lyrics.frame_accuracy(), 0.98),
            ("solo frames", solo.frame_accuracy(), 0.97),
        ] {
            assert!(figure >= floor, "{name} fell to {figure:.3}, below {floor}");
        }
        assert!(tunes.fixes(None) <= 18.5, "tunes rose to {:.1} fixes", tunes.fixes(None));

        let quiet = Heard(solfege.0.into_iter().step_by(4).collect());
        let noisy =
            Heard::new(noise::added_to(&Vec::from_iter(quiet.0.iter().map(|(clip, _)| clip.clone())))?);
        let lost = quiet.f_measure(None, score::onset) - noisy.f_measure(None, score::onset);
        assert!(lost <= 0.025, "pink noise costs {lost:.3} of COn");
        Ok(())
    }

    #[test]
    fn hummed_melodies_land_on_their_sixteenths() {
        let share = rhythms::share_on_the_right_sixteenth(16);
        assert!(share >= 0.97, "{share:.3}");
    }
}
