//! Hummed melodies with a wandering tempo, and how many of their notes end up on the right sixteenth.

use humroll_dsp::synth::{self, Tone};
use humroll_dsp::{ANALYSIS_RATE, Pitch, Seconds, SungNote, Tracker};
use humroll_score::{Auto, BeatTracker, Beats, Bpm, Grid, Note, NoteNumber, Placement, quantize_voice};
use rayon::prelude::*;

use crate::metrics::mean;
use crate::rng::SeededRng;

/// The standard deviation of each onset.
const JITTER: Seconds = Seconds(0.015);

/// The share by which the tempo changes in the course of a melody.
const DRIFT: f64 = 0.04;

/// The same, for a singer who hurries or drags.
const WIDE_DRIFT: f64 = 0.12;

/// Half a bar each, as lengths in sixteenths.
const FIGURES: [&[u32]; 14] = [
    &[8],
    &[4, 4],
    &[4, 4],
    &[4, 2, 2],
    &[2, 2, 4],
    &[2, 2, 2, 2],
    &[6, 2],
    &[2, 4, 2],
    &[3, 3, 2],
    &[3, 1, 4],
    &[2, 1, 1, 4],
    &[1, 1, 2, 2, 2],
    &[1, 1, 1, 1, 4],
    &[4, 3, 1],
];

/// Lengths to string together with no regard for the bar.
const FREE_LENGTHS: [&[u32]; 9] = [&[1], &[1], &[2], &[2], &[2], &[3], &[4], &[4], &[6]];

/// The mean share over the first `count` melodies, of four or eight bars, half of them free of the bar.
pub(crate) fn share_on_the_right_sixteenth(count: u64) -> f64 {
    mean((0..count).into_par_iter().map(share_in).collect::<Vec<_>>())
}

fn share_in(number: u64) -> f64 {
    let rng = &mut SeededRng::new(number);
    let written = write(number, Grid::SIXTEENTH, &[64, 128], rng);
    let bpm = Bpm(rng.uniform(70.0, 170.0).into());
    let heard = hum_and_transcribe(&written, Singer { bpm, drift: DRIFT, jitter: JITTER }, rng);
    share_right(&written, Grid::SIXTEENTH, &heard, &BeatTracker::default().place(&heard))
}

/// A melody of one to eight bars as it is heard, from a singer who is anything from tight to very loose; and its tempo.
pub(crate) fn loosely_hummed(number: u64) -> (Vec<SungNote>, Bpm) {
    let rng = &mut SeededRng::new(2_000_000 + number);
    let grid = *rng.pick(&[Grid::SIXTEENTH, eighths()]);
    let written = write(number, grid, &[16, 32, 64, 128], rng);
    let bpm = Bpm(rng.uniform(70.0, 170.0).into());
    let jitter = Seconds(rng.uniform(0.01, 0.08).into());
    (hum_and_transcribe(&written, Singer { bpm, drift: DRIFT, jitter }, rng), bpm)
}

/// How takes fare on a grid in a project at some tempo.
pub(crate) struct InProject {
    /// The share of takes that keep the project's tempo.
    pub(crate) kept: f64,
    /// The mean share of notes on the right sixteenth.
    pub(crate) right: f64,
    /// The same, if every take were held to the project's tempo.
    pub(crate) right_if_held: f64,
}

/// How melodies are sung.
#[derive(Clone, Copy)]
pub(crate) enum Sung {
    /// At the project's steady tempo.
    ToProject,
    /// At a tempo that is drawn apart from the project's, and changes by this share.
    Freely(f64),
}

impl Sung {
    pub(crate) const FREELY: Self = Self::Freely(DRIFT);
}

pub(crate) fn eighths() -> Grid {
    "1/8".parse().expect("that is a grid")
}

/// Melodies of two, four or eight bars that lie on `grid`, in projects from 70 to 170 BPM.
pub(crate) fn in_project(count: u64, sung: Sung, jitter: Seconds, grid: Grid) -> InProject {
    let outcome = |number: u64| {
        // Other melodies than those of the figure above.
        let rng = &mut SeededRng::new(1_000_000 + number);
        let written = write(number, grid, &[32, 64, 128], rng);
        let [project, own] = [(); 2].map(|()| Bpm(rng.uniform(70.0, 170.0).round().into()));
        let singer = match sung {
            Sung::ToProject => Singer { bpm: project, drift: 0.0, jitter },
            Sung::Freely(drift) => Singer { bpm: own, drift, jitter },
        };
        let heard = hum_and_transcribe(&written, singer, rng);
        let beat = BeatTracker { project_bpm: Some(project), ..BeatTracker::default() }.infer(&heard);
        let held = BeatTracker { bpm: Auto::Given(project), ..BeatTracker::default() }.place(&heard);
        InProject {
            kept: beat.on_grid.is_none().into(),
            right: share_right(&written, grid, &heard, &beat.on_grid.unwrap_or(beat.placement)),
            right_if_held: share_right(&written, grid, &heard, &held),
        }
    };
    let takes: Vec<InProject> = (0..count).into_par_iter().map(outcome).collect();
    InProject {
        kept: mean(takes.iter().map(|it| it.kept)),
        right: mean(takes.iter().map(|it| it.right)),
        right_if_held: mean(takes.iter().map(|it| it.right_if_held)),
    }
}

/// Prints how takes fare in a project, by how they were sung.
pub(crate) fn print_in_project(count: u64) {
    println!("\n{count} synthesised melodies a row, on a grid in a project (%)");
    println!("{:40}{:>12}{:>12}{:>16}", "", "tempo kept", "notes right", "if always kept");
    let print = |sung: Sung, milliseconds: f64, grid: Grid| {
        let outcome = in_project(count, sung, Seconds(milliseconds / 1000.0), grid);
        let [kept, right, held] =
            [outcome.kept, outcome.right, outcome.right_if_held].map(|share| 100.0 * share);
        let manner = match sung {
            Sung::ToProject => "at the project's tempo".to_owned(),
            Sung::Freely(drift) => format!("at another, {:.0} % drift", 100.0 * drift),
        };
        println!("{:40}{kept:12.1}{right:12.1}{held:16.1}", format!("{manner}, {grid}, {milliseconds} ms"));
    };
    for sung in [Sung::ToProject, Sung::FREELY] {
        for milliseconds in [10.0, 20.0, 30.0] {
            print(sung, milliseconds, Grid::SIXTEENTH);
        }
        print(sung, 30.0, eighths());
    }
    print(Sung::Freely(WIDE_DRIFT), 30.0, eighths());
}

/// The sixteenths on which a melody's notes start, all on `grid`, and its end, which is at least one of `totals`.
fn write(number: u64, grid: Grid, totals: &[u32], rng: &mut SeededRng) -> Vec<u32> {
    let is_on_grid = |&length: &u32| {
        let length = Beats(f64::from(length) / 4.0);
        grid.snap(length) == length
    };
    let all = if number.is_multiple_of(2) { &FIGURES[..] } else { &FREE_LENGTHS };
    let figures = Vec::from_iter(all.iter().copied().filter(|figure| figure.iter().all(is_on_grid)));
    let total = *rng.pick(totals);
    let mut written = vec![0];
    while written[written.len() - 1] < total {
        for length in *rng.pick(&figures) {
            written.push(written[written.len() - 1] + length);
        }
    }
    written
}

/// Where each note starts on `grid`, unless it is crowded out.
pub(crate) fn starts_on(
    grid: Grid,
    heard: &[SungNote],
    beats: impl Fn(Seconds) -> Beats,
) -> Vec<Option<Beats>> {
    let place = |sung: &SungNote| {
        let [start, end] = [sung.onset, sung.offset].map(&beats);
        Note::new(start, end - start, NoteNumber::nearest(sung.pitch), sung.velocity)
    };
    let placed: Vec<Note> = heard.iter().map(place).collect();
    quantize_voice(&placed, grid).into_iter().map(|note| note.map(|it| it.start)).collect()
}

fn share_right(written: &[u32], grid: Grid, heard: &[SungNote], placement: &Placement) -> f64 {
    let starts = Vec::from_iter(starts_on(grid, heard, |time| placement.beats(time)).into_iter().flatten());

    // Counted from bar 1, so a wrong downbeat loses every note.
    let onsets = &written[..written.len() - 1];
    let right = |factor: f64| {
        onsets.iter().filter(|&&it| starts.contains(&Beats(factor * f64::from(it) / 4.0))).count()
    };
    let best = [0.5, 1.0, 2.0].map(right).into_iter().max().unwrap_or(0);
    best as f64 / onsets.len().max(starts.len()) as f64
}

struct Singer {
    bpm: Bpm,
    /// The share by which the tempo changes.
    drift: f64,
    /// The standard deviation of each onset.
    jitter: Seconds,
}

/// Hums notes from each of the `written` sixteenths to the next, and transcribes them.
fn hum_and_transcribe(
    written: &[u32],
    Singer { bpm, drift, jitter }: Singer,
    rng: &mut SeededRng,
) -> Vec<SungNote> {
    let total = f64::from(written[written.len() - 1]);
    // The tempo changes steadily, or changes and comes back.
    let drift = *rng.pick(&[drift, -drift]);
    let comes_back = rng.chance(0.5);
    let start = Seconds(rng.uniform(0.1, 1.0).into());
    let time = |&sixteenth: &u32| {
        let done = f64::from(sixteenth) / total;
        let lag = if comes_back { done * done * (2.0 - 4.0 / 3.0 * done) } else { done * done / 2.0 };
        start + bpm.seconds(Beats(total / 4.0 * (done + drift * lag))) + jitter * f64::from(rng.normal(1.0))
    };
    let times: Vec<Seconds> = written.iter().map(time).collect();
    let home = rng.uniform(45.0, 66.0);
    let tone = |pair: &[Seconds]| {
        let pitch = Pitch(home + rng.pick(&[0.0, 2.0, 3.0, 5.0, 7.0, 8.0, 10.0]));
        Tone::new(pair[0], (pair[1] - pair[0]) * f64::from(rng.uniform(0.75, 1.0)), pitch)
    };
    let mut tracker = Tracker::new();
    tracker.push(&synth::hum(&times.windows(2).map(tone).collect::<Vec<_>>(), ANALYSIS_RATE));
    tracker.finish().notes()
}
