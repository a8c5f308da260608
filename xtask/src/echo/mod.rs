//! Real performers beside humroll's own [`lanes`], through a modelled [`loudspeaker`], and how well they are heard.

mod lanes;
mod loudspeaker;

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use humroll_audio::{analyse_file, decode_channel, write_wav};
use humroll_dsp::{EchoCanceller, Pitch, Seconds, SungNote};
use humroll_models::Network;
use humroll_sketch::Take;
use rayon::prelude::*;

use self::lanes::{Arrangement, Lanes};
use self::loudspeaker::Loudspeaker;
use crate::beatbox::room::add_noise;
use crate::beatbox::take::{self, RATE};
use crate::effects::{energy, gain, ride_gain};
use crate::metrics::{self, Label, mean};
use crate::rng::SeededRng;
use crate::{chords, corpus};

/// Beside the performer's mean power.
const ECHO_DB: f32 = -6.0;
const NOISE_DB: f32 = -45.0;
/// Clicks are brief, and at that mean power would be far louder than any lane.
const CLICKS_DB: f32 = -10.0;

/// Of each recording, so much is used.
const LONGEST: Seconds = Seconds(20.0);
/// So that it neither starts nor ends with a click.
const FADE: Seconds = Seconds(0.04);
const COUNT_IN: Seconds = Seconds(2.0);
/// Every other performer lets the lanes play alone for so long first.
const WAIT: Seconds = Seconds(3.0);
/// One in so many clips of `solfege` is used. The canceller's constants were chosen on others, with smaller seeds.
const SINGERS_STEP: usize = 3;
const FIRST_SEED: u64 = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Engine {
    Drums,
    Voice,
    Chords,
}

struct Performance {
    samples: Vec<f32>,
    labels: Vec<Label>,
}

#[derive(Clone, Copy, Debug)]
struct Condition {
    /// Without one, the performer wears headphones.
    loudspeaker: Option<Loudspeaker>,
    /// Whether the microphone has automatic gain and a noise gate.
    has_gain_control: bool,
}

/// A take as it was recorded and as it was cleaned.
struct Trial {
    takes: [Vec<f32>; 2],
    labels: Vec<Label>,
}

pub(crate) fn run(corpus: &Path) -> Result<()> {
    let network = Network::load(&chords::fetched_models()?)?;
    let beatbox = beatbox(corpus)?;
    let singing = labelled(corpus::recordings(corpus, "solfege")?.iter().skip(1).step_by(SINGERS_STEP))?;
    let chord_sets = chords::SETS.map(|set| corpus::recordings(corpus, set));
    let chords = labelled(chord_sets.into_iter().collect::<Result<Vec<_>>>()?.iter().flatten())?;

    let plain = |loudspeaker| Condition { loudspeaker, has_gain_control: false };
    let mut conditions = vec![plain(None)];
    conditions.extend(Loudspeaker::ALL.map(Some).map(plain));
    conditions.push(Condition { loudspeaker: Some(Loudspeaker::Laptop), has_gain_control: true });

    println!(
        "Without, and with the canceller\n| | Beatbox | Singing | Chords | Nobody: hits, notes a minute |"
    );
    for condition in conditions {
        let mut cells = Vec::new();
        for (engine, performances) in
            [(Engine::Drums, &beatbox), (Engine::Voice, &singing), (Engine::Chords, &chords)]
        {
            let [without, with] = accuracy(engine, performances, condition, Some(&network))?;
            cells.push(format!("{without:.3}, {with:.3}"));
        }
        for engine in [Engine::Drums, Engine::Voice] {
            let [without, with] = false_notes_a_minute(engine, &beatbox, condition)?;
            cells.push(format!("{without:.1}, {with:.1}"));
        }
        println!("| {condition:?} | {} |", cells.join(" | "));
    }
    print_speed(&beatbox[0])
}

fn print_speed(performance: &Performance) -> Result<()> {
    const MINUTE: Seconds = Seconds(60.0);
    let mut rng = SeededRng::new(0);
    let played = Lanes::new(Arrangement::Band, &[], [COUNT_IN, MINUTE], &mut rng).render()?;
    let echo = Loudspeaker::Laptop.heard(&played, &mut rng);
    for (name, echo_gain) in [("headphones", 0.0), ("speakers", 0.1)] {
        let mixed =
            echo.iter().zip(performance.samples.iter().cycle()).map(|(echo, it)| echo_gain * echo + it);
        let microphone = Vec::from_iter(mixed);
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("take.wav");
        write_wav(&path, &microphone, RATE)?;
        write_wav(&Take::reference_of(&path), &played, RATE)?;
        let analysed = analyse_file(&path, &mut |_| ControlFlow::Continue(()))?;
        let started = Instant::now();
        Take::recorded_beside_speakers(&path, analysed);
        println!("From Stop to a take of a minute, with {name}: {:.2} s", started.elapsed().as_secs_f64());
    }
    Ok(())
}

fn beatbox(corpus: &Path) -> Result<Vec<Performance>> {
    let performance = |performer: take::Performer| {
        let label =
            |hit: &take::LabelledHit| Label { onset: hit.onset, offset: hit.onset, pitch: Pitch(0.0) };
        let take = performer.improvisation;
        Performance::excerpt(take.samples, take.labels.iter().map(label).collect())
    };
    Ok(take::performers(corpus)?.into_iter().map(performance).collect())
}

fn labelled(paths: impl Iterator<Item = impl AsRef<Path>>) -> Result<Vec<Performance>> {
    let read = |path: &Path| {
        let labels = corpus::labels(&path.with_extension("notes.csv"))?;
        Ok(Performance::excerpt(decode_channel(path, 0, RATE)?, labels))
    };
    paths.map(|path| read(path.as_ref())).collect()
}

fn index(time: Seconds) -> usize {
    RATE.samples(time).0 as usize
}

fn level(samples: &[f32]) -> f32 {
    (energy(samples) / samples.len() as f32).sqrt()
}

impl Performance {
    fn excerpt(mut samples: Vec<f32>, mut labels: Vec<Label>) -> Self {
        samples.truncate(index(LONGEST));
        labels.retain(|label| label.onset < LONGEST - FADE);
        labels.sort_by(|a, b| a.onset.0.total_cmp(&b.onset.0));
        let last = samples.len() - 1;
        for age in 0..index(FADE) {
            for end in [age, last - age] {
                samples[end] *= age as f32 / index(FADE) as f32;
            }
        }
        Self { samples, labels }
    }

    /// The take with this `number`, which chooses the lanes and the room. Without `is_performed`, it has only those.
    fn trial(
        &self,
        number: usize,
        engine: Engine,
        condition: Condition,
        is_performed: bool,
    ) -> Result<Trial> {
        use Arrangement::{Band, Clicks, Drums, Harmony, Unison};
        let arrangements =
            [Drums, Band, Harmony, Clicks, if engine == Engine::Drums { Drums } else { Unison }];
        let arrangement = arrangements[number % arrangements.len()];
        let mut rng = SeededRng::new(FIRST_SEED + number as u64);
        let entry = COUNT_IN + WAIT * (number % 2) as f64;
        let later =
            |label: &Label| Label { onset: label.onset + entry, offset: label.offset + entry, ..*label };
        let labels = Vec::from_iter(self.labels.iter().map(later));

        // At a mean power of 1, which the gain control expects.
        let own_level = level(&self.samples);
        let scale = f32::from(is_performed) / own_level;
        let mut microphone = vec![0.0; index(entry)];
        microphone.extend(self.samples.iter().map(|sample| scale * sample));
        add_noise(&mut microphone, gain(NOISE_DB), &mut rng);

        let length = Seconds(microphone.len() as f64 / f64::from(RATE.0));
        let mut played = Lanes::new(arrangement, &labels, [COUNT_IN, length], &mut rng).render()?;
        played.resize(microphone.len(), 0.0);
        if let Some(loudspeaker) = condition.loudspeaker {
            let echo = loudspeaker.heard(&played, &mut rng);
            let scale = gain(ECHO_DB + if arrangement == Clicks { CLICKS_DB } else { 0.0 }) / level(&echo);
            microphone.iter_mut().zip(echo).for_each(|(sum, echo)| *sum += scale * echo);
        }
        if condition.has_gain_control {
            ride_gain(&mut microphone, RATE.0 as f32, &mut rng);
        }
        microphone.iter_mut().for_each(|sample| *sample *= own_level);
        let cleaned = cancelled(&microphone, &played);
        Ok(Trial { takes: [microphone, cleaned], labels })
    }
}

fn cancelled(microphone: &[f32], played: &[f32]) -> Vec<f32> {
    let mut canceller = EchoCanceller::new(RATE);
    let mut cleaned = Vec::new();
    canceller.push(microphone, played, |done| cleaned.extend_from_slice(done));
    canceller.finish(|done| cleaned.extend_from_slice(done));
    cleaned
}

impl Engine {
    /// A hit is a note without pitch. Only chords need the `network`.
    fn notes(self, samples: &[f32], network: Option<&Network>) -> Result<Vec<SungNote>> {
        let file = tempfile::NamedTempFile::new()?;
        write_wav(file.path(), samples, RATE)?;
        Ok(match self {
            Self::Drums => {
                let go_on = &mut |_| ControlFlow::Continue(());
                let hits = Take::read_as_drums(file.path(), go_on)?
                    .performed_notes(humroll_sketch::Engine::Drums, go_on)?;
                hits.into_iter().map(|hit| SungNote { pitch: Pitch(0.0), ..hit }).collect()
            }
            Self::Voice => corpus::analyse(file.path())?.notes(),
            Self::Chords => chords::transcribe(network.expect("chords have their network"), file.path())?,
        })
    }
}

/// The mean COnP, without and with the canceller.
fn accuracy(
    engine: Engine,
    performances: &[Performance],
    condition: Condition,
    network: Option<&Network>,
) -> Result<[f64; 2]> {
    let score = |(number, performance): (usize, &Performance)| {
        let Trial { takes, labels } = performance.trial(number, engine, condition, true)?;
        let [without, with] = takes.map(|take| engine.notes(&take, network));
        Ok([without?, with?].map(|notes| metrics::f_measure(&labels, &notes, metrics::onset_pitch)))
    };
    // The network has threads of its own.
    let at_once = if engine == Engine::Chords { performances.len() } else { 1 };
    let numbered = performances.par_iter().enumerate().with_min_len(at_once);
    Ok(means(&numbered.map(score).collect::<Result<Vec<_>>>()?))
}

/// In takes whose performer stays silent, without and with the canceller.
fn false_notes_a_minute(
    engine: Engine,
    performances: &[Performance],
    condition: Condition,
) -> Result<[f64; 2]> {
    let rate = |(number, performance): (usize, &Performance)| {
        let Trial { takes, .. } = performance.trial(number, engine, condition, false)?;
        let minutes = takes[0].len() as f64 / f64::from(RATE.0) / 60.0;
        let [without, with] = takes.map(|take| engine.notes(&take, None));
        Ok([without?, with?].map(|notes| notes.len() as f64 / minutes))
    };
    Ok(means(&performances.par_iter().enumerate().map(rate).collect::<Result<Vec<_>>>()?))
}

fn means(pairs: &[[f64; 2]]) -> [f64; 2] {
    [0, 1].map(|side| mean(pairs.iter().map(|pair| pair[side])))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paths;

    #[test]
    #[ignore = "scripts/test runs it if the corpus is at ../shared"]
    fn a_real_beatboxer_beside_a_laptops_speakers_is_heard_as_is_stated() -> Result<()> {
        let laptop = Condition { loudspeaker: Some(Loudspeaker::Laptop), has_gain_control: false };
        let [without, with] = accuracy(Engine::Drums, &beatbox(&paths::corpus())?, laptop, None)?;
        assert!(without < 0.9 && with > 0.98, "{without:.3} and {with:.3}");
        Ok(())
    }
}
