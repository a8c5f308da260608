//! Hummed melodies with a wandering tempo, and how many of their notes end up on the right sixteenth.

use humroll_dsp::synth::{self, Tone};
use humroll_dsp::{ANALYSIS_RATE, Pitch, Seconds, SungNote, Tracker};
use humroll_score::{Beats, Bpm, Grid, Note, NoteNumber, Pulse, quantize_voice};
use rayon::prelude::*;

use crate::dice::Dice;
use crate::score::mean;

/// The standard deviation of each onset.
const JITTER: Seconds = Seconds(0.015);

/// The share by which the tempo changes in the course of a melody.
const DRIFT: f64 = 0.04;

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
    let dice = &mut Dice::new(number);
    let figures = if number.is_multiple_of(2) { &FIGURES[..] } else { &FREE_LENGTHS };
    let (total, mut written) = (*dice.pick(&[64, 128]), vec![0]);
    while written[written.len() - 1] < total {
        for length in *dice.pick(figures) {
            written.push(written[written.len() - 1] + length);
        }
    }
    let heard = hear(&written, dice);
    let placement = Pulse::default().place(&heard);
    let place = |sung: &SungNote| {
        let [start, end] = [sung.onset, sung.offset].map(|time| placement.beats(time));
        Note { start, length: end - start, midi: NoteNumber::nearest(sung.pitch), velocity: sung.velocity }
    };
    let placed: Vec<Note> = heard.iter().map(place).collect();
    let starts: Vec<Beats> =
        quantize_voice(&placed, Grid::SIXTEENTH).iter().flatten().map(|it| it.start).collect();

    // Counted from bar 1, so a wrong downbeat loses every note.
    let onsets = &written[..written.len() - 1];
    let right = |factor: f64| {
        onsets.iter().filter(|&&it| starts.contains(&Beats(factor * f64::from(it) / 4.0))).count()
    };
    let best = [0.5, 1.0, 2.0].map(right).into_iter().max().unwrap_or(0);
    best as f64 / onsets.len().max(starts.len()) as f64
}

/// Hums notes from each of the `written` sixteenths to the next, and transcribes them.
fn hear(written: &[u32], dice: &mut Dice) -> Vec<SungNote> {
    let (bpm, total) = (Bpm(dice.between(70.0, 170.0).into()), f64::from(written[written.len() - 1]));
    // The tempo changes steadily, or changes and comes back.
    let (drift, comes_back) = (dice.pick(&[DRIFT, -DRIFT]), dice.chance(0.5));
    let start = Seconds(dice.between(0.1, 1.0).into());
    let time = |&sixteenth: &u32| {
        let done = f64::from(sixteenth) / total;
        let lag = if comes_back { done * done * (2.0 - 4.0 / 3.0 * done) } else { done * done / 2.0 };
        start + bpm.seconds(Beats(total / 4.0 * (done + drift * lag))) + JITTER * f64::from(dice.normal(1.0))
    };
    let times: Vec<Seconds> = written.iter().map(time).collect();
    let home = dice.between(45.0, 66.0);
    let tone = |pair: &[Seconds]| {
        let pitch = Pitch(home + dice.pick(&[0.0, 2.0, 3.0, 5.0, 7.0, 8.0, 10.0]));
        Tone::new(pair[0], (pair[1] - pair[0]) * f64::from(dice.between(0.75, 1.0)), pitch)
    };
    let mut tracker = Tracker::new();
    tracker.push(&synth::hum(&times.windows(2).map(tone).collect::<Vec<_>>(), ANALYSIS_RATE));
    tracker.finish().notes()
}
