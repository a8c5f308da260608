//! `cargo xtask eval`: accuracy on the labelled recordings. Each figure is a mean over clips.

use std::path::Path;

use anyhow::Result;
use humroll_dsp::SungNote;
use humroll_models::Decoder;

use crate::accompanied::{self, BACKING_LEVELS, Effect, Karaoke, Scores};
use crate::chords::{self, ChordSet};
use crate::corpus::{self, Clip};
use crate::keys::{self, Naming};
use crate::metrics::{self, Criterion, mean};
use crate::synth_music::{self, SoundFontPlayer, loops};
use crate::widened::{self, Part};
use crate::{noise, paths, rhythms, untrimmed};

/// How many synthesised melodies test the finding of the beat.
const MELODIES: u64 = 200;
const LOOPS: u64 = 300;

/// A set's clips, with the notes that were heard in each.
struct TranscribedSet(Vec<(Clip, Vec<SungNote>)>);

pub(crate) fn run(corpus: &Path) -> Result<()> {
    let solfege = corpus::load(corpus, "solfege")?;
    let noisy = TranscribedSet::new(noise::added_to(&solfege, corpus::analyse)?);
    let solfege = TranscribedSet::new(solfege);
    let tunes = TranscribedSet::load(corpus, "tunes")?;

    println!("{:44}{:>8}{:>8}{:>10}", "", "all", "fitted", "held out");
    let halves = |name: &str, figure: &dyn Fn(Option<bool>) -> f64| {
        println!("{name:44}{:8.3}{:8.3}{:10.3}", figure(None), figure(Some(false)), figure(Some(true)));
    };
    halves("tunes, fixes per 100 notes", &|half| tunes.fixes(half));
    halves("tunes, key named", &|half| tunes.keys(half, |naming| naming == Naming::First));
    halves("tunes, key named or offered", &|half| tunes.keys(half, |naming| naming != Naming::Missed));
    halves("solfege, COn", &|half| solfege.f_measure(half, metrics::onset));
    halves("solfege, COnP", &|half| solfege.f_measure(half, metrics::onset_pitch));
    halves("solfege, COnPOff", &|half| solfege.f_measure(half, metrics::onset_pitch_offset));
    halves(&format!("solfege, COn lost in pink noise at {} dB", noise::SIGNAL_TO_NOISE_DB), &|half| {
        solfege.f_measure(half, metrics::onset) - noisy.f_measure(half, metrics::onset)
    });

    println!("\n{:44}{:>8}{:>8}{:>10}{:>8}", "never fitted on", "COn", "COnP", "COnPOff", "frames");
    for set in ["lyrics", "solo"] {
        let heard = TranscribedSet::load(corpus, set)?;
        let [onset, pitch, offset] = [metrics::onset, metrics::onset_pitch, metrics::onset_pitch_offset]
            .map(|it| heard.f_measure(None, it));
        println!("{set:44}{onset:8.3}{pitch:8.3}{offset:10.3}{:8.3}", heard.frame_accuracy());
    }

    print_accompanied(corpus)?;

    let on_sixteenths = 100.0 * rhythms::share_on_the_right_sixteenth(MELODIES);
    println!(
        "\n{MELODIES} synthesised melodies, no tempo given: {on_sixteenths:.1} % of notes on the right sixteenth"
    );

    print_in_project(corpus)?;

    println!("\nsolfege, held out: notes whose onset is right, by confidence");
    for (from, to) in [(0.0, 0.35), (0.35, 0.6), (0.6, 0.8), (0.8, 1.0)] {
        let hits = solfege.onsets_right(|confidence| from < confidence && confidence <= to);
        println!("{from:.2} to {to:.2}: {:.2} of {}", mean(hits.iter().map(|&hit| hit.into())), hits.len());
    }
    print_chords(corpus)
}

/// Prints how a voice is heard over a backing and with effects.
pub(crate) fn print_accompanied(corpus: &Path) -> Result<()> {
    println!("\n{:44}{:>8}{:>8}{:>10}", "", "all", "fitted", "held out");
    let halves = |name: &str, scores: Scores| {
        let [all, fitted, held_out] =
            [None, Some(false), Some(true)].map(|it| accompanied::mean_of(&scores, it));
        println!("{name:44}{all:8.3}{fitted:8.3}{held_out:10.3}");
    };
    let karaoke = Karaoke::load(corpus)?;
    for level in BACKING_LEVELS {
        let backing = level.map_or("no backing".to_owned(), |level| format!("backing {level} dB down"));
        halves(&format!("karaoke, melody, {backing}"), accompanied::melody_accuracy(&karaoke, level));
    }
    for layout in untrimmed::LAYOUTS {
        halves(&format!("at 6 dB, {}", layout.name), layout.melody_accuracy(&karaoke));
    }
    halves("at 6 dB, the voice widened", widened::melody_accuracy(&karaoke, Part::Voice));
    halves("at 6 dB, the backing widened", widened::melody_accuracy(&karaoke, Part::Backing));
    let solfege = corpus::load(corpus, "solfege")?;
    halves("solfege, COnP, in a hall", accompanied::note_accuracy(&solfege, Effect::Hall)?);
    halves("solfege, COnP, with echoes", accompanied::note_accuracy(&solfege, Effect::Echoes)?);
    halves("solfege, COnP, widened", widened::note_accuracy(&solfege)?);
    Ok(())
}

fn print_chords(corpus: &Path) -> Result<()> {
    let python = paths::python();
    println!(
        "\n{:20}{:>8}{:>10}{:>20}{:>28}",
        "never fitted on", "COnP", "COnPOff", "upstream's rules", "their worst agreement"
    );
    for set in chords::SETS {
        let chord_set = ChordSet::load(corpus, set)?;
        let [ours, upstream] =
            [Decoder::Humroll, Decoder::Upstream].map(|it| chord_set.accuracy(it, metrics::onset_pitch));
        let with_ends = chord_set.accuracy(Decoder::Humroll, metrics::onset_pitch_offset);
        let agreement = python.exists().then(|| chord_set.agreement(corpus, &python)).transpose()?;
        let agreement = agreement.map_or("no peer is installed".to_owned(), |share| format!("{share:.3}"));
        println!("{set:20}{ours:8.3}{with_ends:10.3}{upstream:20.3}{agreement:>28}");
    }
    println!();
    for set in chords::SETS_OF_ONE_VOICE.into_iter().chain(["solo"]).chain(chords::SETS) {
        let detected = chords::polyphony_detected(corpus, &[set])?;
        println!(
            "{set}: auto hears chords in {} of {}",
            detected.iter().filter(|&&it| it).count(),
            detected.len()
        );
    }
    let [tempo, key] =
        loops::shares_right(&SoundFontPlayer::load(synth_music::SMALL)?, LOOPS).map(|share| 100.0 * share);
    println!("\n{LOOPS} synthesised loops: tempo right in {tempo:.1} %, key in {key:.1} %");
    Ok(())
}

/// Prints how takes fare on a grid at a project's tempo.
pub(crate) fn print_in_project(corpus: &Path) -> Result<()> {
    crate::free_takes::print_in_projects(corpus)?;
    rhythms::print_in_project(MELODIES);
    Ok(())
}

impl TranscribedSet {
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
        mean(self.half(held_out).map(|(clip, notes)| metrics::f_measure(&clip.labels, notes, criterion)))
    }

    fn fixes(&self, held_out: Option<bool>) -> f64 {
        100.0
            * mean(
                self.half(held_out)
                    .map(|(clip, notes)| metrics::fixes(&clip.tune, notes, clip.analysis.frames())),
            )
    }

    /// The share of the clips with a known key whose naming `counts`.
    fn keys(&self, held_out: Option<bool>, counts: fn(Naming) -> bool) -> f64 {
        let namings = self.half(held_out).filter_map(|(clip, notes)| keys::naming(clip, notes));
        mean(namings.map(|naming| counts(naming).into()))
    }

    fn frame_accuracy(&self) -> f64 {
        mean(self.0.iter().map(|(clip, _)| metrics::frame_accuracy(&clip.curve, clip.analysis.frames())))
    }

    /// For each held-out note whose confidence is `chosen`, whether a label starts with it.
    fn onsets_right(&self, chosen: impl Fn(f32) -> bool) -> Vec<bool> {
        let mut hits = Vec::new();
        for (clip, notes) in self.half(Some(true)) {
            let notes = notes.iter().filter(|note| chosen(note.confidence));
            hits.extend(notes.map(|note| clip.labels.iter().any(|label| metrics::onset(label, note))));
        }
        hits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each limit is a little short of the figure in `docs/reference/figures.md`, as processors round differently.
    #[test]
    #[ignore = "scripts/test runs it if the corpus is at ../shared"]
    fn a_real_singer_is_heard_as_accurately_as_is_stated() -> Result<()> {
        let corpus = paths::corpus();
        let load = |set| TranscribedSet::load(&corpus, set);
        let solfege = load("solfege")?;
        let lyrics = load("lyrics")?;
        let solo = load("solo")?;
        let tunes = load("tunes")?;
        for (name, figure, floor) in [
            ("solfege COn", solfege.f_measure(None, metrics::onset), 0.94),
            ("solfege COnPOff", solfege.f_measure(None, metrics::onset_pitch_offset), 0.805),
            ("lyrics COnP", lyrics.f_measure(None, metrics::onset_pitch), 0.8),
            ("solo COnP", solo.f_measure(None, metrics::onset_pitch), 0.92),
            ("lyrics frames", lyrics.frame_accuracy(), 0.98),
            ("solo frames", solo.frame_accuracy(), 0.97),
        ] {
            assert!(figure >= floor, "{name} fell to {figure:.3}, below {floor}");
        }
        assert!(tunes.fixes(None) <= 12.4, "tunes rose to {:.1} fixes", tunes.fixes(None));

        let quiet = TranscribedSet(solfege.0.into_iter().step_by(4).collect());
        let noisy = TranscribedSet::new(noise::added_to(
            &Vec::from_iter(quiet.0.iter().map(|(clip, _)| clip.clone())),
            corpus::analyse,
        )?);
        let lost = quiet.f_measure(None, metrics::onset) - noisy.f_measure(None, metrics::onset);
        assert!(lost <= 0.025, "pink noise costs {lost:.3} of COn");
        Ok(())
    }

    #[test]
    fn hummed_melodies_land_on_their_sixteenths() {
        let share = rhythms::share_on_the_right_sixteenth(16);
        assert!(share >= 0.97, "{share:.3}");
    }

    #[test]
    #[ignore = "scripts/test runs it if the corpus is at ../shared"]
    fn a_real_hum_is_seldom_garbled_by_a_tempo_that_it_was_not_sung_to() -> Result<()> {
        let [_, on_eighths] = crate::free_takes::in_projects(&paths::corpus(), "hums")?;
        assert!(on_eighths.garbled <= 0.02, "{:.3}", on_eighths.garbled);
        Ok(())
    }

    #[test]
    fn a_projects_tempo_is_kept_for_the_melodies_that_were_hummed_to_it() {
        let [to_project, free] = [rhythms::Sung::ToProject, rhythms::Sung::FREELY].map(|sung| {
            rhythms::in_project(16, sung, humroll_dsp::Seconds(0.015), humroll_score::Grid::SIXTEENTH)
        });
        assert!(
            to_project.kept >= 0.9 && to_project.right >= 0.9,
            "{} {}",
            to_project.kept,
            to_project.right
        );
        assert!(free.kept <= 0.15 && free.right >= 0.85, "{} {}", free.kept, free.right);
    }
}
