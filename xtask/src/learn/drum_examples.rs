//! The examples for the drum engine's two networks, and for the weights of its rows.
//!
//! A session is one performer or kit, played faster or slower in one random room. It gives an example of an onset
//! for each candidate, and examples of timbre that each hold several hits of every drum. Its hits are kept for the rows.

use anyhow::Result;
use humroll_dsp::synth::{Tone, hum};
use humroll_dsp::training::{Candidate, ONSET_FEATURES, Passage, TIMBRE_FEATURES};
use humroll_dsp::{Drum, Pitch, SampleRate, Seconds};
use rayon::prelude::*;

use super::pytorch::{Example, Field};
use crate::beatbox::kit::Kit;
use crate::beatbox::room::{self, Room};
use crate::beatbox::take::{LabelledHit, Performer, RATE, Take};
use crate::effects::gain;
use crate::rng::SeededRng;
use crate::synth_music::backing::{self, Ensemble};
use crate::synth_music::{self, SoundFontPlayer};

const SESSIONS_OF_A_PERFORMER: u64 = 24;
const SYNTHETIC_SESSIONS: u64 = 160;
/// Each of those also gives these, for onsets alone. Only a mouth has vowels.
const TAKES_WITHOUT_HITS: usize = 5;
const VOICED_TAKES: usize = 2;
const BACKINGS: u64 = 40;
const BACKING_SECONDS: f32 = 5.0;

/// An example of timbre has so many hits of each drum as they are taught, and as many as they are played.
const HITS: usize = 10;
const TIMBRE_EXAMPLES_OF_A_SESSION: usize = 2;

/// The nearest candidate is a labelled hit if it lies within this.
const TOLERANCE: Seconds = Seconds(0.04);
/// Candidates this much further than the nearest would do as well, and so teach nothing.
const AS_GOOD: Seconds = Seconds(0.008);

/// A labelled hit, as the network of timbres reads it.
pub(crate) struct MeasuredHit {
    pub(crate) onset: Seconds,
    pub(crate) drum: Drum,
    pub(crate) level_db: f32,
    pub(crate) features: [f32; TIMBRE_FEATURES],
}

/// The hits of each take of a session. A performer's first played take is the improvisation.
pub(crate) struct Session {
    pub(crate) taught: Vec<Vec<MeasuredHit>>,
    pub(crate) played: Vec<Vec<MeasuredHit>>,
}

type Timbres<'a> = [Vec<&'a [f32; TIMBRE_FEATURES]>; Drum::ALL.len()];

#[derive(Clone, Default)]
pub(crate) struct Examples {
    pub(crate) onsets: Vec<Example>,
    pub(crate) timbres: Vec<Example>,
}

impl FromIterator<Self> for Examples {
    fn from_iter<Parts: IntoIterator<Item = Self>>(parts: Parts) -> Self {
        parts.into_iter().fold(Self::default(), |mut all, part| {
            all.onsets.extend(part.onsets);
            all.timbres.extend(part.timbres);
            all
        })
    }
}

/// What is synthesised once for all sessions.
pub(crate) struct Studio {
    player: SoundFontPlayer,
    backings: Vec<Vec<f32>>,
}

impl Studio {
    pub(crate) fn new() -> Result<Self> {
        let player = SoundFontPlayer::load(synth_music::SMALL)?.at(RATE);
        let backings = (0..BACKINGS).into_par_iter().map(|number| backing(&player, number)).collect();
        Ok(Self { player, backings })
    }

    /// `number` tells the performers' random draws apart.
    pub(crate) fn examples_of(&self, performer: &Performer, number: u64) -> (Examples, Vec<Session>) {
        let kit = Kit::of(performer);
        let session = |session: u64| {
            let rng = &mut SeededRng::new((number + 1) << 16 | session);
            let played = [performer.improvisation.clone(), kit.play(HITS, rng)];
            // One session in six is the corpus's own.
            self.record(&performer.drums, &played, session.is_multiple_of(6), rng)
        };
        gathered(SESSIONS_OF_A_PERFORMER, session)
    }

    /// Of drum kits, drum machines and the synthetic beatboxer.
    pub(crate) fn synthetic_examples(&self) -> (Examples, Vec<Session>) {
        let session = |session: u64| {
            let rng = &mut SeededRng::new(session);
            let kit = match session % 5 {
                0 => Kit::synthetic_mouth(),
                1 | 2 => Kit::machine(rng),
                _ => Kit::sampled(&self.player, rng),
            };
            let [taught, played] = [(); 2].map(|()| [kit.play(HITS, rng)]);
            let (mut examples, hits) = self.record(&taught, &played, rng.chance(0.5), rng);
            for _ in 0..TAKES_WITHOUT_HITS {
                add_examples(&without_hits(&played[0], rng), &mut examples.onsets);
            }
            if kit.is_mouth {
                for _ in 0..VOICED_TAKES {
                    add_examples(&with_vowels(kit.play(HITS, rng), rng), &mut examples.onsets);
                }
            }
            (examples, hits)
        };
        gathered(SYNTHETIC_SESSIONS, session)
    }

    fn record(
        &self,
        taught: &[Take],
        played: &[Take],
        is_dry: bool,
        rng: &mut SeededRng,
    ) -> (Examples, Session) {
        let mut room = if is_dry { Room::default() } else { Room::random(rng) };
        let rate = SampleRate((RATE.0 as f32 * rng.normal(0.09).exp()) as u32);
        let mut examples = Examples::default();
        let [taught, played] = [taught, played].map(|takes| {
            let mut hits = Vec::new();
            for take in takes {
                let take = self.disturb(take, &room, is_dry, rng).played_at(rate);
                hits.push(add_examples(&take, &mut examples.onsets));
            }
            // A kit is kept, and may be used with another microphone.
            if !is_dry && rng.chance(0.2) {
                room = Room::random(rng);
            }
            hits
        });
        let timbres = [&taught, &played].map(|takes| by_drum(takes));
        if timbres.iter().flatten().all(|hits| !hits.is_empty()) {
            examples.timbres.extend((0..TIMBRE_EXAMPLES_OF_A_SESSION).map(|_| episode(&timbres, rng)));
        }
        (examples, Session { taught, played })
    }

    fn disturb(&self, take: &Take, room: &Room, is_dry: bool, rng: &mut SeededRng) -> Take {
        // Short takes too, such as those that teach a drum.
        let mut take = if rng.chance(0.15) {
            take.first_hits(rng.log_uniform(1.0, 16.0) as usize)
        } else {
            take.clone()
        };
        let usual = take.usual_amplitude();
        if rng.chance(0.3) {
            room::add_breaths(&mut take, 0.3 * usual, rng);
        }
        if !is_dry && rng.chance(0.25) {
            let music = rng.pick(&self.backings);
            room::add_music(&mut take, music, usual * gain(rng.uniform(-32.0, -14.0)), rng);
        }
        if !is_dry && rng.chance(0.2) {
            room::add_metronome(&mut take, usual * gain(rng.uniform(-30.0, -10.0)), rng);
        }
        room.record(take, usual, rng)
    }
}

/// Of so many sessions, in order.
fn gathered(
    count: u64,
    session: impl Fn(u64) -> (Examples, Session) + Send + Sync,
) -> (Examples, Vec<Session>) {
    let (examples, sessions): (Vec<_>, _) = (0..count).into_par_iter().map(session).unzip();
    (examples.into_iter().collect(), sessions)
}

/// Only the room's noise and breaths, as when nothing is played.
pub(super) fn without_hits(take: &Take, rng: &mut SeededRng) -> Take {
    const USUAL: f32 = 0.1;
    let mut silent = take.first_hits(rng.log_uniform(2.0, 12.0) as usize);
    silent.samples.fill(0.0);
    if rng.chance(0.5) {
        room::add_breaths(&mut silent, 0.3 * USUAL, rng);
    }
    silent.labels.clear();
    if rng.chance(0.7) {
        room::add_noise(&mut silent.samples, USUAL * gain(rng.uniform(-60.0, -30.0)), rng);
    }
    let mut silent = if rng.chance(0.5) { Room::random(rng).record(silent, USUAL, rng) } else { silent };
    // Some devices start with digital silence.
    let opening = silent.index(Seconds(rng.uniform(-0.2, 0.1).into()));
    silent.samples[..opening].fill(0.0);
    silent
}

/// With a hummed vowel after each hit that has room for one.
pub(super) fn with_vowels(mut take: Take, rng: &mut SeededRng) -> Take {
    const SHORTEST: Seconds = Seconds(0.05);
    let vowel = |pair: &[LabelledHit]| {
        let onset = pair[0].onset + Seconds(rng.uniform(0.015, 0.1).into());
        let length = (pair[1].onset - onset - SHORTEST).min(Seconds(rng.uniform(0.08, 0.3).into()));
        (length > SHORTEST).then(|| Tone::new(onset, length, Pitch(rng.uniform(42.0, 64.0))))
    };
    let vowels = hum(&take.labels.windows(2).filter_map(vowel).collect::<Vec<_>>(), take.rate);
    let level = rng.log_uniform(0.1, 1.0);
    take.samples.iter_mut().zip(vowels).for_each(|(sample, vowel)| *sample += level * vowel);
    take
}

/// A few seconds of a beat or of a whole band.
pub(crate) fn backing(player: &SoundFontPlayer, number: u64) -> Vec<f32> {
    let rng = &mut SeededRng::new(number);
    match number % 4 {
        0 => Kit::machine(rng).play(HITS, rng).samples,
        1 => backing::perform(player, Ensemble::Drums, &[], BACKING_SECONDS, rng),
        _ => backing::perform(player, Ensemble::Band, &[], BACKING_SECONDS, rng),
    }
}

/// Adds an example for each of the take's candidates, and returns its hits.
fn add_examples(take: &Take, onsets: &mut Vec<Example>) -> Vec<MeasuredHit> {
    let passage = Passage::of(&take.samples, take.rate);
    let mut targets = vec![Some(false); passage.candidates.len()];
    let mut hits: Vec<(&Candidate, Drum)> = Vec::new();
    for label in &take.labels {
        let distances = || passage.candidates.iter().map(|it| (it.time() - label.onset).0.abs()).enumerate();
        let nearest = distances().min_by(|a, b| a.1.total_cmp(&b.1));
        let Some((nearest, least)) = nearest.filter(|it| it.1 <= TOLERANCE.0) else { continue };
        distances().filter(|it| it.1 <= least + AS_GOOD.0).for_each(|(index, _)| targets[index] = None);
        targets[nearest] = Some(true);
        hits.push((&passage.candidates[nearest], label.drum));
    }
    onsets.extend(targets.iter().enumerate().filter_map(|(index, &target)| {
        let target = Field::reals("target", &[], [f32::from(target?)].into_iter());
        Some(vec![
            Field::reals("features", &[ONSET_FEATURES], passage.onset_features(index).into_iter()),
            target,
        ])
    }));
    let measured = |(index, &(hit, drum)): (usize, &(&Candidate, Drum))| {
        let next = hits.get(index + 1).map(|next| next.0);
        let features = passage.timbre_features(hit, next);
        MeasuredHit { onset: hit.time(), drum, level_db: passage.level_db(hit, next), features }
    };
    hits.iter().enumerate().map(measured).collect()
}

fn by_drum(takes: &[Vec<MeasuredHit>]) -> Timbres<'_> {
    Drum::ALL
        .map(|drum| takes.iter().flatten().filter(|hit| hit.drum == drum).map(|hit| &hit.features).collect())
}

/// The axes are taught or played, drum, hit and feature.
fn episode(kinds: &[Timbres<'_>; 2], rng: &mut SeededRng) -> Example {
    let drawn = kinds.iter().flatten().flat_map(|hits| [(); HITS].map(|()| **rng.pick(hits)));
    vec![Field::reals("features", &[2, Drum::ALL.len(), HITS, TIMBRE_FEATURES], drawn.flatten())]
}
