//! The live drum trigger's accuracy and delay.

use std::sync::Arc;

use anyhow::Result;
use humroll_audio::{Sequence, decode_file};
use humroll_dsp::live::{LiveDrums, LiveEvent, LiveKit};
use humroll_dsp::training::live_drums::LiveDrumNetworks;
use humroll_dsp::{Drum, Seconds};
use humroll_score::{Beats, Note, NoteNumber, Placement, Sound};
use rayon::prelude::*;

use crate::beatbox::room;
use crate::beatbox::take::{Performer, RATE, Take, amplitude};
use crate::drum_figures::{Condition, FIRST_SEED};
use crate::effects::gain;
use crate::learn::live_drum_candidates;
use crate::metrics::{TIME_TOLERANCE, mean};
use crate::rng::SeededRng;
use crate::synth_music::{self, SoundFontPlayer};

const FEW_EXAMPLES: usize = 5;
const PROMPT: Seconds = Seconds(0.025);
/// Of the loudest breath, beside the performer's usual hit.
const BREATH_DB: f32 = -10.0;
/// Of the built-in kit's loudest drum as it comes back, beside the performer's usual hit.
const ECHO_LEVELS_DB: [f32; 2] = [-20.0, -12.0];
/// From a note-on to its drum at the microphone. The performers take these in turn.
const ECHO_DELAYS: [Seconds; 4] = [Seconds(0.02), Seconds(0.05), Seconds(0.09), Seconds(0.15)];
/// The built-in kit is rendered at this many velocities, and the one at this index is the usual hit's.
const VELOCITIES: usize = 10;
const USUAL_VELOCITY: usize = 7;

const COLUMNS: &str =
    "Hits found | False hits | Median delay, ms | Within 25 ms | Untaught | Five of each | All examples";
type Figures = [f64; 7];

/// Weights that have not heard the take, or else the built-in ones.
type Networks<'a> = Option<&'a Arc<LiveDrumNetworks>>;

/// Performer `i` is measured with the weights of fold `i`, counted round.
pub(crate) fn print_accuracy(performers: &[Performer], folds: &[Arc<LiveDrumNetworks>]) -> Result<()> {
    use Condition::*;
    let player = SoundFontPlayer::load(synth_music::SMALL)?.at(RATE);
    let networks = |index: usize| Some(&folds[index % folds.len()]);
    let print_row = |name: &str, of_performer: &(dyn Fn(usize, &Performer) -> Figures + Sync)| {
        let figures =
            means(performers.par_iter().enumerate().map(|(index, it)| of_performer(index, it)).collect());
        println!("| {name} | {} |", figures.map(|it| format!("{it:.3}")).join(" | "));
    };
    println!("| | {COLUMNS} |");
    for condition in [AsRecorded, Phone, PhoneAfterTeaching, Music, Metronome] {
        print_row(&format!("{condition:?}"), &|index, performer| {
            measure(&condition.apply(performer, &player, FIRST_SEED + index as u64), networks(index), None)
        });
    }
    print_row("Breaths", &|index, performer| {
        let mut breathing = performer.clone();
        let level = performer.improvisation.usual_amplitude() * gain(BREATH_DB);
        room::add_breaths(
            &mut breathing.improvisation,
            level,
            &mut SeededRng::new(FIRST_SEED + index as u64),
        );
        measure(&breathing, networks(index), None)
    });
    let drums = built_in_drums()?;
    for level_db in ECHO_LEVELS_DB {
        print_row(&format!("Speakers at {level_db} dB"), &|index, performer| {
            let level = performer.improvisation.usual_amplitude() * gain(level_db);
            measure(performer, networks(index), Some(&Speakers::new(&drums, level, index)))
        });
    }
    let alone = performers.par_iter().enumerate().map(|(index, it)| one_drum_at_a_time(it, networks(index)));
    println!("One drum at a time, with five of each: {:.3}", mean(alone.collect::<Vec<_>>()));
    Ok(())
}

fn means(figures: Vec<Figures>) -> Figures {
    std::array::from_fn(|column| mean(figures.iter().map(|figures| figures[column])))
}

/// Each drum of the built-in kit, at each of [`VELOCITIES`].
fn built_in_drums() -> Result<Vec<Vec<f32>>> {
    let file = tempfile::NamedTempFile::new()?;
    let render = |index: usize| {
        let midi = NoteNumber::saturating(Drum::ALL[index / VELOCITIES].general_midi().into());
        let velocity = (index % VELOCITIES + 1) as f32 / VELOCITIES as f32;
        let notes = vec![(Note::new(Beats(0.0), Beats(0.1), midi, velocity), Sound::Drums.into())];
        std::fs::write(&file, Sequence::new(Placement::default(), Beats(0.0)..Beats(1.0), notes).to_wav())?;
        Ok(decode_file(file.path())?.0)
    };
    (0..Drum::ALL.len() * VELOCITIES).map(render).collect()
}

/// The built-in kit, as the microphone hears it. It answers every note-on, so a false hit can set off more.
struct Speakers {
    drums: Vec<Vec<f32>>,
    /// In samples.
    delay: usize,
}

impl Speakers {
    fn new(drums: &[Vec<f32>], level: f32, number: usize) -> Self {
        let mut drums = drums.to_vec();
        for drum in &mut drums {
            room::through_a_speaker(drum, &mut SeededRng::new(FIRST_SEED + number as u64));
        }
        let loudest =
            drums[USUAL_VELOCITY..].iter().step_by(VELOCITIES).map(|it| amplitude(it)).fold(0.0, f32::max);
        drums.iter_mut().flatten().for_each(|sample| *sample *= level / loudest);
        Self { drums, delay: RATE.samples(ECHO_DELAYS[number % ECHO_DELAYS.len()]).0 as usize }
    }

    fn play(&self, hit: &Emitted, samples: &mut [f32]) {
        let velocity = ((hit.velocity * VELOCITIES as f32).round() as usize).clamp(1, VELOCITIES) - 1;
        let start = (RATE.samples(hit.time).0 as usize + self.delay).min(samples.len());
        let drum = &self.drums[hit.drum as usize * VELOCITIES + velocity];
        samples[start..].iter_mut().zip(drum).for_each(|(sum, sample)| *sum += sample);
    }
}

struct Emitted {
    time: Seconds,
    onset: Seconds,
    drum: Drum,
    velocity: f32,
}

/// With the first `count` hits of each of the performer's drums.
fn kit_of(performer: &Performer, count: usize) -> LiveKit {
    let mut kit = LiveKit::default();
    for (drum, take) in Drum::ALL.into_iter().zip(&performer.drums) {
        let take = take.first_hits(count);
        let onsets = Vec::from_iter(take.labels.iter().map(|label| label.onset));
        kit.teach(drum.general_midi(), &live_drum_candidates(&take), &onsets, &onsets);
    }
    kit
}

fn play(take: &Take, kit: &LiveKit, networks: Networks<'_>, speakers: Option<&Speakers>) -> Vec<Emitted> {
    /// Shorter than any echo's delay.
    const BLOCK: usize = 512;
    let mut trigger = match networks {
        Some(networks) => LiveDrums::with_networks(take.rate, kit, Arc::clone(networks)),
        None => LiveDrums::new(take.rate, kit),
    };
    let mut samples = take.samples.clone();
    let mut hits = Vec::new();
    for start in (0..samples.len()).step_by(BLOCK) {
        let earlier = hits.len();
        trigger.push(&samples[start..samples.len().min(start + BLOCK)], &mut |time, event| {
            if let LiveEvent::NoteOn { pitch, velocity, onset } = event {
                let drum = Drum::ALL.into_iter().find(|drum| drum.general_midi() == pitch);
                hits.push(Emitted { time, onset, drum: drum.expect("only drums are taught"), velocity });
            }
        });
        if let Some(speakers) = speakers {
            hits[earlier..].iter().for_each(|hit| speakers.play(hit, &mut samples));
        }
    }
    hits
}

/// A hit that has a label.
struct Found {
    delay: Seconds,
    is_right: bool,
}

/// Each label in turn takes the earliest free hit that is near enough.
fn found(take: &Take, hits: &[Emitted]) -> Vec<Found> {
    let mut free = hits;
    let mut found = Vec::new();
    for label in &take.labels {
        if let Some(index) = free.iter().position(|hit| (hit.onset - label.onset).0.abs() <= TIME_TOLERANCE.0)
        {
            found.push(Found {
                delay: free[index].time - label.onset,
                is_right: free[index].drum == label.drum,
            });
            free = &free[index + 1..];
        }
    }
    found
}

fn share(found: &[Found], holds: impl Fn(&Found) -> bool) -> f64 {
    found.iter().filter(|it| holds(it)).count() as f64 / found.len().max(1) as f64
}

/// Of the improvisation. The first four figures are with all the examples.
fn measure(performer: &Performer, networks: Networks<'_>, speakers: Option<&Speakers>) -> Figures {
    let take = &performer.improvisation;
    let [untaught, few, all] =
        [0, FEW_EXAMPLES, usize::MAX].map(|count| play(take, &kit_of(performer, count), networks, speakers));
    let right = |hits: &[Emitted]| share(&found(take, hits), |it| it.is_right);
    let mut found = found(take, &all);
    found.sort_by(|a, b| a.delay.0.total_cmp(&b.delay.0));
    [
        found.len() as f64 / take.labels.len() as f64,
        (all.len() - found.len()) as f64 / all.len().max(1) as f64,
        found.get(found.len() / 2).map_or(f64::NAN, |median| 1e3 * median.delay.0),
        share(&found, |it| it.delay <= PROMPT),
        right(&untaught),
        right(&few),
        right(&all),
    ]
}

/// The share that is right of the hits after the taught ones, in the takes of one drum alone. Rows that are never
/// played must not take over a part of the one that is.
fn one_drum_at_a_time(performer: &Performer, networks: Networks<'_>) -> f64 {
    let kit = kit_of(performer, FEW_EXAMPLES);
    mean(performer.drums.iter().map(|take| {
        let untaught = Take { labels: take.labels[FEW_EXAMPLES..].to_vec(), ..take.clone() };
        share(&found(&untaught, &play(take, &kit, networks, None)), |it| it.is_right)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::beatbox::take::performers;
    use crate::paths;

    /// The built-in weights were trained on these performers, so this only guards against a fault.
    #[test]
    #[ignore = "scripts/test runs it if the corpus is at ../shared"]
    fn a_real_beatboxer_triggers_drums_as_soon_and_as_accurately_as_is_stated_also_over_speakers()
    -> Result<()> {
        let drums = built_in_drums()?;
        let measured = |(index, performer): (usize, &Performer)| {
            let level = performer.improvisation.usual_amplitude() * gain(ECHO_LEVELS_DB[0]);
            measure(performer, None, Some(&Speakers::new(&drums, level, index)))
        };
        let figures = means(performers(&paths::corpus())?.par_iter().enumerate().map(measured).collect());
        let [found, false_hits, delay, prompt, untaught, few, all] = figures;
        let is_timely = found >= 0.93 && false_hits <= 0.04 && delay <= 21.0 && prompt >= 0.9;
        assert!(is_timely && untaught >= 0.58 && few >= 0.77 && all >= 0.79, "{COLUMNS}: {figures:.3?}");
        Ok(())
    }
}
