//! The drum engine's accuracy, by the measures that come with the corpus.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use humroll_dsp::training::DrumNetworks;
use humroll_dsp::training::rows::{ROW_WEIGHTS, Terms, assign_rows_with};
use humroll_dsp::{
    ANALYSIS_RATE, Analysis, Drum, Hit, HitDetector, SampleRate, Timbre, Tracker, is_beatbox, may_be_beatbox,
};
use rayon::prelude::*;

use crate::accompanied::{BACKING_LEVELS, Karaoke};
use crate::beatbox::kit::Kit;
use crate::beatbox::room::{self, Room};
use crate::beatbox::take::{Performer, RATE, Take};
use crate::corpus;
use crate::effects::gain;
use crate::learn::drum_backing;
use crate::metrics::{TIME_TOLERANCE, mean};
use crate::rng::SeededRng;
use crate::synth_music::{self, SoundFontPlayer};

const FEW_EXAMPLES: usize = 5;
const CORRECTIONS: usize = 5;
/// Of the music or the click, beside the performer's usual hit.
const BACKGROUND_DB: f32 = -20.0;
/// Training draws its backings and kits from smaller seeds.
pub(crate) const FIRST_SEED: u64 = 1 << 32;
const LOOPS: u64 = 60;
const HITS_OF_A_DRUM: usize = 10;
const OTHER_SETS: [&str; 9] =
    ["tunes", "solfege", "lyrics", "solo", "hums", "karaoke", "piano", "guitar", "ensemble"];

const COLUMNS: &str = "onset | Within 5 ms | drum | drum3 | Five of each | All examples | Five corrections";
type Figures = [f64; 7];

/// What was learnt without some performers. Where there is none, the built-in engine is measured.
pub(crate) struct Engine {
    pub(crate) networks: Arc<DrumNetworks>,
    pub(crate) rows: Terms,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Condition {
    AsRecorded,
    Phone,
    /// The examples are the laptop's.
    PhoneAfterTeaching,
    Music,
    Metronome,
}

/// Performer `i` is measured with the engine of fold `i`, counted round.
pub(crate) fn print_accuracy(performers: &[Performer], folds: &[Engine]) -> Result<()> {
    use Condition::*;
    let player = SoundFontPlayer::load(synth_music::SMALL)?.at(RATE);
    let print_row = |name: &str, figures: Figures| {
        println!("| {name} | {} |", figures.map(|it| format!("{it:.3}")).join(" | "));
    };
    println!("| | {COLUMNS} |");
    for condition in [AsRecorded, Phone, PhoneAfterTeaching, Music, Metronome] {
        let of_performer = |(index, performer): (usize, &Performer)| {
            let performer = condition.apply(performer, &player, FIRST_SEED + index as u64);
            measure(&performer.improvisation, &performer.drums, Some(&folds[index % folds.len()]))
        };
        print_row(
            &format!("{condition:?}"),
            means(performers.par_iter().enumerate().map(of_performer).collect()),
        );
    }
    print_row("Drum loops", of_loops(&player, LOOPS));
    Ok(())
}

pub(crate) fn print_decisions(corpus: &Path) -> Result<()> {
    println!("auto hears drums in");
    for (name, heard) in decisions(corpus)? {
        println!("  {} of {} of {name}", heard.iter().filter(|&&it| it).count(), heard.len());
    }
    Ok(())
}

impl Condition {
    pub(crate) fn apply(self, performer: &Performer, player: &SoundFontPlayer, seed: u64) -> Performer {
        let rng = &mut SeededRng::new(seed);
        let mut by_phone = |take: &Take| Room::phone().record(take.clone(), take.usual_amplitude(), rng);
        let mut recorded = performer.clone();
        let take = &mut recorded.improvisation;
        let background = take.usual_amplitude() * gain(BACKGROUND_DB);
        match self {
            Self::AsRecorded => {}
            Self::Phone => {
                *take = by_phone(take);
                recorded.drums = performer.drums.each_ref().map(by_phone);
            }
            Self::PhoneAfterTeaching => *take = by_phone(take),
            Self::Music => room::add_music(take, &drum_backing(player, seed), background, rng),
            Self::Metronome => room::add_metronome(take, background, rng),
        }
        recorded
    }
}

/// Of so many random grooves, on drum machines and sampled kits in turn. Nothing is taught.
fn of_loops(player: &SoundFontPlayer, count: u64) -> Figures {
    let of_loop = |number: u64| {
        let rng = &mut SeededRng::new(FIRST_SEED + number);
        let kit = if number.is_multiple_of(2) { Kit::machine(rng) } else { Kit::sampled(player, rng) };
        measure(&kit.play(HITS_OF_A_DRUM, rng), &[], None)
    };
    means((0..count).into_par_iter().map(of_loop).collect())
}

fn means(figures: Vec<Figures>) -> Figures {
    std::array::from_fn(|column| mean(figures.iter().map(|figures| figures[column])))
}

fn detect(take: &Take, engine: Option<&Engine>) -> Vec<Hit> {
    let mut detector = match engine {
        Some(engine) => HitDetector::with_networks(take.rate, Arc::clone(&engine.networks)),
        None => HitDetector::new(take.rate),
    };
    detector.push(&take.samples);
    detector.finish()
}

/// Of a `take`, which may be taught with a take of each of the `drums`.
pub(crate) fn measure(take: &Take, drums: &[Take], engine: Option<&Engine>) -> Figures {
    let hits = detect(take, engine);
    let weights = engine.map_or(&ROW_WEIGHTS, |engine| &engine.rows);
    let found = found(take, &hits);
    let rows = |taught: &[(Timbre, usize)], set: &[(usize, usize)]| -> Vec<usize> {
        assign_rows_with(weights, &hits, &Drum::ALL.map(Some), taught, set).iter().map(|it| it.row).collect()
    };
    let share = |holds: &dyn Fn(&Found) -> bool| {
        found.iter().filter(|it| holds(it)).count() as f64 / found.len().max(1) as f64
    };
    let right = |rows: &[usize]| share(&|it| rows[it.hit] == it.row);
    let taught_with = |count: usize| {
        let of_drum = |(row, take): (usize, &Take)| {
            detect(&take.first_hits(count), engine).into_iter().map(move |hit| (hit.timbre, row))
        };
        right(&rows(&drums.iter().enumerate().flat_map(of_drum).collect::<Vec<_>>(), &[]))
    };

    let untaught = rows(&[], &[]);
    let any_hat = |row: usize| row.min(Drum::ClosedHat as usize);
    // Each time, the producer corrects the first hit that is wrong.
    let mut set = Vec::new();
    let mut corrected = untaught.clone();
    while let Some(wrong) = found.iter().find(|it| corrected[it.hit] != it.row)
        && set.len() < CORRECTIONS
    {
        set.push((wrong.hit, wrong.row));
        corrected = rows(&[], &set);
    }
    [
        2.0 * found.len() as f64 / (hits.len() + take.labels.len()) as f64,
        share(&|it| it.error <= 0.005),
        right(&untaught),
        share(&|it| any_hat(untaught[it.hit]) == any_hat(it.row)),
        taught_with(FEW_EXAMPLES),
        taught_with(usize::MAX),
        right(&corrected),
    ]
}

/// A hit that has a label.
struct Found {
    hit: usize,
    /// The labelled one.
    row: usize,
    /// In seconds, either way.
    error: f64,
}

/// Each label in turn takes the earliest free hit that is near enough.
fn found(take: &Take, hits: &[Hit]) -> Vec<Found> {
    let mut found: Vec<Found> = Vec::new();
    for label in &take.labels {
        let free = found.last().map_or(0, |last| last.hit + 1)..hits.len();
        let pair = |hit: usize| Found {
            hit,
            row: label.drum as usize,
            error: (hits[hit].onset - label.onset).0.abs(),
        };
        found.extend(free.map(pair).find(|it| it.error <= TIME_TOLERANCE.0));
    }
    found
}

/// Whether `auto` hears drums in each recording of each set. The first is the improvisations.
fn decisions(corpus: &Path) -> Result<Vec<(String, Vec<bool>)>> {
    let mut decisions = Vec::new();
    for set in ["beatbox"].into_iter().chain(OTHER_SETS) {
        let mut paths = corpus::recordings(corpus, set)?;
        paths.retain(|path| set != "beatbox" || path.to_string_lossy().ends_with("improv.flac"));
        let heard = paths.par_iter().map(|path| {
            let (samples, rate) = humroll_audio::decode_file(path)?;
            Ok(is_heard_as_beatbox(&corpus::analyse(path)?, samples, rate))
        });
        decisions.push((set.to_owned(), heard.collect::<Result<_>>()?));
    }
    let karaoke = Karaoke::load(corpus)?;
    for below_db in BACKING_LEVELS {
        let heard = karaoke.par_iter().map(|clip| {
            let samples = clip.mixed(below_db);
            let mut tracker = Tracker::new();
            tracker.push(&samples);
            is_heard_as_beatbox(&tracker.finish(), samples, ANALYSIS_RATE)
        });
        let backing = below_db.map_or("no backing".to_owned(), |it| format!("the backing {it} dB down"));
        decisions.push((format!("karaoke, with {backing}"), heard.collect()));
    }
    Ok(decisions)
}

fn is_heard_as_beatbox(analysis: &Analysis, samples: Vec<f32>, rate: SampleRate) -> bool {
    may_be_beatbox(analysis)
        && is_beatbox(analysis, &detect(&Take { samples, rate, labels: Vec::new() }, None))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::beatbox::take::performers;
    use crate::paths;

    /// The built-in networks were trained on these performers, so this only guards against a fault.
    #[test]
    #[ignore = "scripts/test runs it if the corpus is at ../shared"]
    fn a_real_beatboxer_is_heard_as_accurately_as_is_stated() -> Result<()> {
        let measured = |it: &Performer| measure(&it.improvisation, &it.drums, None);
        let figures = means(performers(&paths::corpus())?.par_iter().map(measured).collect());
        let floors = [0.98, 0.84, 0.72, 0.82, 0.88, 0.88, 0.92];
        assert!(figures.iter().zip(floors).all(|(&it, floor)| it >= floor), "{COLUMNS}: {figures:.3?}");
        Ok(())
    }

    #[test]
    #[ignore = "scripts/test runs it if the corpus is at ../shared"]
    fn a_real_beatboxer_is_told_from_singers_and_instruments() -> Result<()> {
        for (name, heard) in decisions(&paths::corpus())? {
            let share = mean(heard.into_iter().map(f64::from));
            assert!(if name == "beatbox" { share >= 0.949 } else { share == 0.0 }, "{name}: {share}");
        }
        Ok(())
    }

    /// Some are staccato, and so are near to beatbox.
    #[test]
    #[ignore = "scripts/test runs it if the corpus is at ../shared"]
    fn a_real_hum_is_no_beatbox_though_the_recorder_was_left_running() -> Result<()> {
        let silence = vec![0.0; ANALYSIS_RATE.samples(humroll_dsp::Seconds(30.0)).0 as usize];
        for path in corpus::recordings(&paths::corpus(), "hums")? {
            let samples = [humroll_audio::decode_channel(&path, 0, ANALYSIS_RATE)?, silence.clone()].concat();
            let analysis = crate::accompanied::analyse(&samples);
            assert!(!is_heard_as_beatbox(&analysis, samples, ANALYSIS_RATE), "{}", path.display());
        }
        Ok(())
    }

    #[test]
    fn drum_loops_give_their_hits_and_drums() -> Result<()> {
        let [onset, _, drum, ..] = of_loops(&SoundFontPlayer::load(synth_music::SMALL)?.at(RATE), 8);
        assert!(onset >= 0.95 && drum >= 0.95, "onset {onset:.3}, drum {drum:.3}");
        Ok(())
    }

    #[test]
    fn a_phone_music_and_a_metronome_add_and_hide_few_hits() -> Result<()> {
        let player = SoundFontPlayer::load(synth_music::SMALL)?.at(RATE);
        let kit = Kit::synthetic_mouth();
        for condition in [Condition::PhoneAfterTeaching, Condition::Music, Condition::Metronome] {
            let of_take = |seed: u64| {
                let take = kit.play(8, &mut SeededRng::new(seed));
                let performer =
                    Performer { drums: [(); 4].map(|()| take.first_hits(0)), improvisation: take };
                measure(&condition.apply(&performer, &player, seed).improvisation, &[], None)
            };
            let [onset, _, _, drum3, ..] = means((FIRST_SEED..FIRST_SEED + 4).map(of_take).collect());
            assert!(onset >= 0.9 && drum3 >= 0.9, "{condition:?}: onset {onset:.3}, drum3 {drum3:.3}");
        }
        Ok(())
    }
}
