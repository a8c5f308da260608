//! `cargo xtask eval-live`: how right and how late the live tracker's notes are.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use humroll_dsp::live::{LiveEvent, LiveSettings, LiveTracker};
use humroll_dsp::synth::Speakers;
use humroll_dsp::{SampleRate, Samples, Seconds};
use rayon::prelude::*;

use crate::corpus;
use crate::metrics::{Label, mean};

/// A note-on finds a label if it is sent within these times of the onset, and within so many semitones.
const EARLIEST: Seconds = Seconds(-0.05);
const LATEST: Seconds = Seconds(0.15);
const PITCH_TOLERANCE: f32 = 0.75;

/// A note hangs if it is still on this long after the voice has stopped.
const HANGING: Seconds = Seconds(0.5);

const SPEAKERS: Speakers = Speakers {
    below_db: 10.0,
    round_trip: Seconds(0.04),
    release: Seconds(0.4),
    reverberation: Seconds(0.5),
    octaves: 0,
};

/// The accuracy of one recording, or the mean of several.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LiveScore {
    pub(crate) f_measure: f64,
    /// The median lateness of the notes that were found.
    pub(crate) delay: Seconds,
}

impl LiveScore {
    /// Each label in turn takes the earliest free note-on that finds it.
    pub(crate) fn new(labels: &[Label], events: &[(Seconds, LiveEvent)]) -> Self {
        let note_on = |&(time, event): &(Seconds, LiveEvent)| match event {
            LiveEvent::NoteOn { pitch, .. } => Some((time, f32::from(pitch))),
            _ => None,
        };
        let mut free: Vec<(Seconds, f32)> = events.iter().filter_map(note_on).collect();
        let count = labels.len() + free.len();
        let mut delays = Vec::new();
        for label in labels {
            let finds = |&(time, pitch): &(Seconds, f32)| {
                (EARLIEST..=LATEST).contains(&(time - label.onset))
                    && (pitch - label.pitch.0).abs() <= PITCH_TOLERANCE
            };
            if let Some(index) = free.iter().position(finds) {
                delays.push((free.remove(index).0 - label.onset).0);
            }
        }
        delays.sort_by(f64::total_cmp);
        let delay = match delays.len() {
            0 => LATEST,
            found => Seconds(0.5 * (delays[(found - 1) / 2] + delays[found / 2])),
        };
        Self { f_measure: 2.0 * delays.len() as f64 / count.max(1) as f64, delay }
    }

    pub(crate) fn mean(scores: &[Self]) -> Self {
        Self {
            f_measure: mean(scores.iter().map(|score| score.f_measure)),
            delay: Seconds(mean(scores.iter().map(|score| score.delay.0))),
        }
    }
}

struct Take {
    samples: Vec<f32>,
    rate: SampleRate,
    labels: Vec<Label>,
}

impl Take {
    fn events(&self, settings: LiveSettings, speakers: Option<Speakers>) -> Vec<(Seconds, LiveEvent)> {
        let mut tracker = LiveTracker::new(self.rate, settings);
        if let Some(speakers) = speakers {
            return speakers.play(&self.samples, self.rate, &mut tracker);
        }
        let mut events = Vec::new();
        tracker.push(&self.samples, &mut |time, event| events.push((time, event)));
        events
    }

    /// How many of the rests that are longer than [`HANGING`] still have the note before them on by then, and how
    /// many there are.
    fn hanging(&self, events: &[(Seconds, LiveEvent)]) -> [usize; 2] {
        let rests = self.labels.windows(2).filter(|pair| pair[1].onset - pair[0].offset > HANGING);
        let hangs = |pair: &&[Label]| {
            let before = events.iter().rfind(|(time, _)| *time <= pair[0].offset + HANGING);
            matches!(before, Some(&(time, LiveEvent::NoteOn { .. })) if time < pair[0].offset)
        };
        [rests.clone().filter(hangs).count(), rests.count()]
    }
}

/// Those of a set that are held out of the fitting, or the others.
fn takes(corpus: &Path, set: &str, wanted: fn(bool) -> bool) -> Result<Vec<Take>> {
    let paths =
        corpus::split_by_singer(corpus, set)?.into_par_iter().filter(|&(_, held_out)| wanted(held_out));
    paths
        .map(|(path, _)| {
            let (samples, rate) = humroll_audio::decode_file(&path)?;
            Ok(Take { samples, rate, labels: corpus::labels(&path.with_extension("notes.csv"))? })
        })
        .collect()
}

fn print_row(name: &str, takes: &[Take], settings: LiveSettings, speakers: Option<Speakers>) {
    let measure = |take: &Take| {
        let events = take.events(settings, speakers);
        (LiveScore::new(&take.labels, &events), take.hanging(&events))
    };
    let (scores, rests): (Vec<LiveScore>, Vec<[usize; 2]>) = takes.par_iter().map(measure).unzip();
    let LiveScore { f_measure, delay } = LiveScore::mean(&scores);
    let [hanging, rests] = [0, 1].map(|part| rests.iter().map(|counts| counts[part]).sum::<usize>());
    println!("{name:44} {f_measure:.3} {:5.1} ms   {hanging} of {rests}", 1e3 * delay.0);
}

pub(crate) fn run(corpus: &Path) -> Result<()> {
    let usual = LiveSettings::default();
    let held_out = takes(corpus, "solfege", |held_out| held_out)?;
    println!("{:44} live  delay      rests with a hanging note", "");
    print_row("solfege, fitted on", &takes(corpus, "solfege", |held_out| !held_out)?, usual, None);
    print_row("solfege, held out", &held_out, usual, None);
    for steadiness in [0.0, 1.0] {
        print_row(
            &format!("  steadiness {steadiness}"),
            &held_out,
            LiveSettings { steadiness, ..usual },
            None,
        );
    }
    for below_db in [10.0, 20.0] {
        let speakers = Speakers { below_db, ..SPEAKERS };
        print_row(&format!("  the speakers {below_db} dB below the voice"), &held_out, usual, Some(speakers));
    }
    for set in ["solo", "lyrics"] {
        print_row(set, &takes(corpus, set, |_| true)?, usual, None);
    }
    println!("{:.2} % of a core at 48 kHz", 100.0 * share_of_core());
    Ok(())
}

/// On the demo, in blocks of 64 samples: the quickest of several runs.
fn share_of_core() -> f64 {
    const RATE: SampleRate = SampleRate(48_000);
    let samples = humroll_dsp::synth::demo(RATE);
    let run = |_| {
        let mut tracker = LiveTracker::new(RATE, LiveSettings { bend: true, ..LiveSettings::default() });
        let start = Instant::now();
        for block in samples.chunks(64) {
            tracker.push(block, &mut |_, event| _ = std::hint::black_box(event));
        }
        start.elapsed()
    };
    let quickest = (0..15).map(run).fold(Duration::MAX, Duration::min);
    quickest.as_secs_f64() / RATE.seconds(Samples(samples.len() as u64)).0
}

#[cfg(test)]
mod tests {
    use humroll_dsp::Pitch;

    use super::*;

    #[test]
    fn a_note_on_counts_once_and_only_if_timely_and_in_tune() {
        let label =
            |onset: f64| Label { onset: Seconds(onset), offset: Seconds(onset + 0.5), pitch: Pitch(60.3) };
        let note_on =
            |(time, pitch)| (Seconds(time), LiveEvent::NoteOn { pitch, velocity: 1.0, onset: Seconds(0.0) });
        let events = [(1.02, 60), (1.1, 60), (2.06, 61), (3.2, 60), (4.03, 59), (4.9, 60)].map(note_on);
        let score = LiveScore::new(&[1.0, 2.0, 3.0, 4.0].map(label), &events);
        assert_eq!(score.f_measure, 0.4);
        assert!((score.delay.0 - 0.04).abs() < 1e-9);
    }
}
