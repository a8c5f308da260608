//! `cargo xtask train-live-drums` and `eval-live-drums`: trains the live drum trigger, and cross-validates it.
//!
//! A session is one performer or kit, played faster or slower in one random room, as for the drum engine.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use humroll_dsp::live::{Candidate, DrumRecording};
use humroll_dsp::training::live_drums::{ATTACK_FEATURES, BODY_FEATURES, LiveDrumNetworks, ONSET_FEATURES};
use humroll_dsp::{Drum, SampleRate, Seconds};
use rayon::prelude::*;

use super::drum_examples::{Examples, backing, with_vowels, without_hits};
use super::pytorch::{self, Descent, Example, Field};
use crate::beatbox::kit::Kit;
use crate::beatbox::room::{self, Room};
use crate::beatbox::take::{self, Performer, RATE, Take};
use crate::effects::gain;
use crate::rng::SeededRng;
use crate::synth_music::{self, SoundFontPlayer};
use crate::{live_drum_figures, paths};

const SESSIONS_OF_A_PERFORMER: u64 = 12;
const SYNTHETIC_SESSIONS: u64 = 90;
const BACKINGS: u64 = 24;
/// The kits that come back from the speakers.
const ECHO_KITS: u64 = 40;
/// An example of timbre has so many hits of each drum as they are taught, and as many as they are played.
const HITS: usize = 20;
/// A candidate this near to a hit would do nearly as well as the hit's own, and so teaches nothing.
const AS_GOOD: Seconds = Seconds(0.012);

const STEPS: usize = 6000;
const LEARNING_RATE: f32 = 0.004;
/// The candidates of each step: of people, and of synthesised drums.
const BATCH: [usize; 2] = [216, 40];
const FOLDS: usize = 5;

/// The hits of each drum, each with the onset of the next in its take.
type Hits = [Vec<(Candidate, Option<Seconds>)>; Drum::ALL.len()];

/// What is synthesised once for all sessions.
struct Studio {
    backings: Vec<Vec<f32>>,
    echo_kits: Vec<Kit>,
}

impl Studio {
    fn new() -> Result<Self> {
        let player = SoundFontPlayer::load(synth_music::SMALL)?.at(RATE);
        let echo_kit = |seed: u64| {
            let rng = &mut SeededRng::new(seed);
            if seed.is_multiple_of(2) { Kit::machine(rng) } else { Kit::sampled(&player, rng) }
        };
        Ok(Self {
            backings: (0..BACKINGS).into_par_iter().map(|number| backing(&player, number)).collect(),
            echo_kits: (0..ECHO_KITS).map(echo_kit).collect(),
        })
    }

    /// `number` tells the performers' random draws apart.
    fn examples_of(&self, performer: &Performer, number: u64) -> Examples {
        let kit = Kit::of(performer);
        let session = |session: u64| {
            let rng = &mut SeededRng::new((number + 1) << 16 | session);
            // One session in three has the corpus's own room.
            let room = (!session.is_multiple_of(3)).then(|| Room::random(rng));
            let rate = SampleRate((RATE.0 as f32 * rng.normal(0.07).exp()) as u32);
            let mut onsets = Vec::new();
            let mut record = |takes: &[Take], rng: &mut SeededRng| {
                let mut hits = Hits::default();
                for take in takes {
                    add_examples(
                        &self.disturb(take, room.as_ref(), rng).played_at(rate),
                        &mut onsets,
                        &mut hits,
                    );
                }
                hits
            };
            let taught = record(&performer.drums.each_ref().map(|take| take.first_hits(HITS)), rng);
            let played = record(std::slice::from_ref(&performer.improvisation), rng);
            record(&[kit.play(HITS / 2, rng)], rng);
            Examples { onsets, timbres: episode(&taught, &played, rng).into_iter().collect() }
        };
        (0..SESSIONS_OF_A_PERFORMER).into_par_iter().map(session).collect::<Vec<_>>().into_iter().collect()
    }

    /// Of the synthetic beatboxer, with and without vowels, and of rooms in which nothing is played.
    fn synthetic_onsets(&self) -> Vec<Example> {
        let kit = Kit::synthetic_mouth();
        let session = |session: u64| {
            let rng = &mut SeededRng::new(session);
            let room = rng.chance(0.5).then(|| Room::random(rng));
            let [plain, voiced] = [(); 2].map(|()| kit.play(HITS / 4, rng));
            let mut takes = Vec::from([(); 4].map(|()| without_hits(&plain, rng)));
            takes.extend(
                [plain, with_vowels(voiced, rng)].map(|take| self.disturb(&take, room.as_ref(), rng)),
            );
            let mut onsets = Vec::new();
            takes.iter().for_each(|take| add_examples(take, &mut onsets, &mut Hits::default()));
            onsets
        };
        (0..SYNTHETIC_SESSIONS).into_par_iter().flat_map_iter(session).collect()
    }

    fn disturb(&self, take: &Take, room: Option<&Room>, rng: &mut SeededRng) -> Take {
        let mut take = take.clone();
        let usual = take.usual_amplitude();
        if rng.chance(0.3) {
            room::add_breaths(&mut take, 0.3 * usual, rng);
        }
        if rng.chance(0.4) {
            let kit = rng.pick(&self.echo_kits);
            room::add_echoes(&mut take, kit, usual * gain(rng.uniform(-28.0, -10.0)), rng);
        }
        let Some(room) = room else { return take };
        if rng.chance(0.2) {
            let music = rng.pick(&self.backings);
            room::add_music(&mut take, music, usual * gain(rng.uniform(-32.0, -14.0)), rng);
        }
        if rng.chance(0.2) {
            room::add_metronome(&mut take, usual * gain(rng.uniform(-30.0, -12.0)), rng);
        }
        room.record(take, usual, rng)
    }
}

/// Those of a whole take.
pub(crate) fn candidates(take: &Take) -> Vec<Candidate> {
    let mut recording = DrumRecording::new(take.rate);
    recording.push(&take.samples);
    recording.finish()
}

fn add_examples(take: &Take, onsets: &mut Vec<Example>, hits: &mut Hits) {
    let candidates = candidates(take);
    let mut targets = vec![Some(false); candidates.len()];
    for (index, label) in take.labels.iter().enumerate() {
        let Some(own) = Candidate::of_hit(&candidates, label.onset) else { continue };
        for (target, candidate) in targets.iter_mut().zip(&candidates) {
            target.take_if(|_| (candidate.time() - label.onset).0.abs() <= AS_GOOD.0);
        }
        targets[own] = Some(true);
        let next = take.labels.get(index + 1).map(|next| next.onset);
        hits[label.drum as usize].push((candidates[own].clone(), next));
    }
    onsets.extend(candidates.iter().zip(targets).filter_map(|(candidate, target)| {
        let target = Field::reals("target", &[], [f32::from(target?)].into_iter());
        Some(vec![Field::reals("features", &[ONSET_FEATURES], candidate.onset.into_iter()), target])
    }));
}

/// The axes are taught or played, drum, hit and feature. A drum that was not played is taken as it was taught.
fn episode(taught: &Hits, played: &Hits, rng: &mut SeededRng) -> Option<Example> {
    if taught.iter().any(Vec::is_empty) {
        return None;
    }
    let usual_level = |hits: &Hits| {
        hits.iter().flatten().map(|(hit, _)| hit.level).sum::<f32>() / hits.iter().flatten().count() as f32
    };
    let mut drawn = Vec::new();
    for kind in [taught, played] {
        for drum in 0..Drum::ALL.len() {
            let kind = if kind[drum].is_empty() { taught } else { kind };
            let usual = usual_level(kind);
            drawn.extend(
                (0..HITS)
                    .map(|_| rng.pick(&kind[drum]))
                    .map(|(hit, next)| (hit, hit.body(*next), hit.level - usual)),
            );
        }
    }
    let drums = Drum::ALL.len();
    Some(vec![
        Field::reals(
            "attack",
            &[2, drums, HITS, ATTACK_FEATURES],
            drawn.iter().flat_map(|(hit, ..)| hit.attack),
        ),
        Field::reals("body", &[2, drums, HITS, BODY_FEATURES], drawn.iter().flat_map(|&(_, body, _)| *body)),
        Field::reals("level", &[2, drums, HITS], drawn.iter().map(|&(.., level)| level)),
    ])
}

/// All that there is to learn from.
struct TrainingSet {
    of_performers: Vec<Examples>,
    synthetic_onsets: Vec<Example>,
}

impl TrainingSet {
    fn new(performers: &[Performer]) -> Result<Self> {
        let studio = Studio::new()?;
        let of_performers =
            (0..).zip(performers).map(|(number, it)| studio.examples_of(it, number)).collect();
        Ok(Self { of_performers, synthetic_onsets: studio.synthetic_onsets() })
    }

    /// The weights of the onsets' network and of the embeddings, from the performers whose index `is_used`.
    fn train(&self, is_used: impl Fn(usize) -> bool) -> Result<[Vec<u8>; 2]> {
        let used = self.of_performers.iter().enumerate().filter(|&(index, _)| is_used(index));
        let real: Examples = used.map(|(_, examples)| examples.clone()).collect();
        let onsets = Descent {
            network: "live-drum-onsets",
            sources: BATCH.into_iter().zip([real.onsets, self.synthetic_onsets.clone()]).collect(),
            start: None,
            only: &[],
            steps: STEPS,
            learning_rate: LEARNING_RATE,
        };
        Ok([onsets.run()?, pytorch::solve("live-drum-timbres", [real.timbres])?])
    }
}

pub(crate) fn train(corpus: &Path) -> Result<()> {
    let files = TrainingSet::new(&take::performers(corpus)?)?.train(|_| true)?;
    for (name, file) in ["onsets", "timbres"].into_iter().zip(files) {
        fs::write(paths::workspace().join(format!("dsp/src/live/drums/{name}.safetensors")), file)?;
    }
    Ok(())
}

/// Measures each performer with weights that were trained without them.
pub(crate) fn cross_validate(corpus: &Path) -> Result<()> {
    let performers = take::performers(corpus)?;
    let training_set = TrainingSet::new(&performers)?;
    let without = |fold: usize| {
        let [onsets, timbres] = training_set.train(|performer| performer % FOLDS != fold)?;
        Ok(Arc::new(LiveDrumNetworks::load(&onsets, &timbres)?))
    };
    let folds = (0..FOLDS).map(without).collect::<Result<Vec<_>>>()?;
    live_drum_figures::print_accuracy(&performers, &folds)
}
