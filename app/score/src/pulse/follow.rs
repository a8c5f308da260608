//! Follows a singer's beat from onset to onset.
//!
//! Each listener in a crowd has its own idea of the rhythm so far, and a Kalman filter for the time and the
//! tempo that this idea implies. At every onset each one tries the nearest steps of the bar, and those that
//! were least surprised go on (Cemgil and Kappen's switching state-space model, searched with a beam).

use std::ops::RangeInclusive;

use humroll_dsp::{Seconds, SungNote};

use super::clock::{Clock, Steadiness};
use super::rhythm::{Feel, Rhythm};
use crate::{Beats, Bpm, Meter};

/// The most listeners: at first, when all tempos are possible, and once a few notes have been heard.
const CROWD: [usize; 2] = [1200, 80];

/// A listener this far behind the best, as a natural logarithm of probability, gives up.
const HOPELESS: f64 = 14.0;

/// The ratio of each starting tempo to the next.
const TEMPO_SPACING: f64 = 1.06;

/// Tempos are log-normal about the middle of their range, whose ends are this many standard deviations out.
const TEMPO_RANGE_IN_DEVIATIONS: f64 = 2.2;

/// How much that counts again at each note, lest in a long take a slight taste for eighth notes decide alone.
const TEMPO_WEIGHT: f64 = 0.2;

/// The density, for each second, of onsets that are on no step: for a sure note and a wholly doubtful one.
const STRAYS: [f64; 2] = [0.01, 0.4];

#[derive(Clone, Copy)]
struct Listener {
    log_probability: f64,
    feel: Feel,
    steadiness: Steadiness,
    /// Steps from bar 1 to the last onset that was on one, and the clock there.
    step: i64,
    clock: Clock,
    /// Its last entry in the memory.
    memory: u32,
}

/// What a listener made of one onset.
#[derive(Clone, Copy)]
struct Memory {
    before: u32,
    /// `None` for a stray.
    step: Option<i32>,
}

/// The likeliest rhythm of a take.
pub(super) struct Followed {
    /// Where the beat was, at each onset that fell on a step of the bar. Both rise strictly.
    pub(super) beats: Vec<(Seconds, Beats)>,
    /// Comparable between searches of the same notes and the same range of tempos.
    pub(super) log_probability: f64,
}

/// How a listener starts.
#[derive(Clone, Copy)]
struct Start {
    bpm: Bpm,
    /// The share to which it knows that tempo.
    doubt: f64,
    steadiness: Steadiness,
}

/// Follows a singer who keeps their own time, within `tempos`.
pub(super) fn freely(notes: &[SungNote], meter: Meter, tempos: RangeInclusive<Bpm>) -> Followed {
    let rising = std::iter::successors(Some(tempos.start().0), |bpm| Some(bpm * TEMPO_SPACING));
    let starts = rising.map(Bpm).take_while(|bpm| tempos.contains(bpm)).flat_map(|bpm| {
        Steadiness::FREE.map(|steadiness| Start { bpm, doubt: TEMPO_SPACING - 1.0, steadiness })
    });
    let (best, onsets) = search(notes, meter, &tempos, &Vec::from_iter(starts));
    Followed { beats: super::clock::smooth(&onsets, best.steadiness), log_probability: best.log_probability }
}

/// Follows a singer who keeps to a click at `bpm`, or at whichever of its halves and doubles are within `tempos`.
/// The beats are counted at `bpm`.
pub(super) fn to_click(
    notes: &[SungNote],
    meter: Meter,
    bpm: Bpm,
    tempos: RangeInclusive<Bpm>,
) -> Option<Followed> {
    const OCTAVES: RangeInclusive<i32> = -4..=4;
    let octaves =
        OCTAVES.map(|octave| Bpm(bpm.0 * f64::from(octave).exp2())).filter(|bpm| tempos.contains(bpm));
    let starts =
        octaves.flat_map(|bpm| Steadiness::TO_CLICK.map(|steadiness| Start { bpm, doubt: 0.0, steadiness }));
    let starts = Some(Vec::from_iter(starts)).filter(|starts| !starts.is_empty())?;
    let (best, onsets) = search(notes, meter, &tempos, &starts);
    let factor = (bpm.0 / best.clock.tempo().0).log2().round().exp2();
    let beats = onsets.iter().map(|&(note, position)| (note.onset, position * factor)).collect();
    Some(Followed { beats, log_probability: best.log_probability })
}

/// The best listener, and the position of each note that it put on a step.
fn search<'a>(
    notes: &'a [SungNote],
    meter: Meter,
    tempos: &RangeInclusive<Bpm>,
    starts: &[Start],
) -> (Listener, Vec<(&'a SungNote, Beats)>) {
    let rhythms = Feel::ALL.map(|feel| Rhythm::new(feel, meter));
    let mut memories = Vec::new();
    let mut crowd = first_listeners(&notes[0], &rhythms, tempos, starts, &mut memories);
    let mut heirs = Vec::new();
    for (index, pair) in notes.windows(2).enumerate() {
        for listener in &crowd {
            listener.hear(&pair[0], &pair[1], &rhythms[listener.feel as usize], tempos, &mut heirs);
        }
        keep_best(&mut heirs, &rhythms, CROWD[1].max(CROWD[0] / (1 + index / 3)));
        crowd.clear();
        for (listener, step) in heirs.drain(..) {
            memories.push(Memory { before: listener.memory, step });
            crowd.push(Listener { memory: memories.len() as u32 - 1, ..listener });
        }
    }

    let best = crowd[0];
    let recalled =
        std::iter::successors(memories.get(best.memory as usize), |it| memories.get(it.before as usize));
    let step_length = rhythms[best.feel as usize].step;
    let mut onsets: Vec<_> = notes
        .iter()
        .rev()
        .zip(recalled)
        .filter_map(|(note, it)| Some((note, step_length * f64::from(it.step?))))
        .collect();
    onsets.reverse();
    (best, onsets)
}

fn first_listeners(
    first: &SungNote,
    rhythms: &[Rhythm],
    tempos: &RangeInclusive<Bpm>,
    starts: &[Start],
    memories: &mut Vec<Memory>,
) -> Vec<Listener> {
    let mut crowd = Vec::new();
    for (feel, rhythm) in Feel::ALL.into_iter().zip(rhythms) {
        for (step, log_probability) in rhythm.openings() {
            memories.push(Memory { before: u32::MAX, step: Some(step) });
            for &Start { bpm, doubt, steadiness } in starts {
                crowd.push(Listener {
                    log_probability: log_probability + log_usualness(bpm, tempos),
                    feel,
                    steadiness,
                    step: step.into(),
                    clock: Clock::start(first, bpm.seconds(Beats(1.0)), doubt, steadiness),
                    memory: memories.len() as u32 - 1,
                });
            }
        }
    }
    crowd
}

fn log_usualness(tempo: Bpm, tempos: &RangeInclusive<Bpm>) -> f64 {
    let share_of_range = (tempo.0 / tempos.start().0).ln() / (tempos.end().0 / tempos.start().0).ln();
    -0.5 * (TEMPO_RANGE_IN_DEVIATIONS * (2.0 * share_of_range - 1.0)).powi(2)
}

impl Listener {
    /// Adds to `heirs` each way to understand `note`, with the step that it puts it on.
    fn hear(
        &self,
        before: &SungNote,
        note: &SungNote,
        rhythm: &Rhythm,
        tempos: &RangeInclusive<Bpm>,
        heirs: &mut Vec<(Self, Option<i32>)>,
    ) {
        let doubt = f64::from(1.0 - note.confidence).powi(2);
        let stray = (STRAYS[0] + (STRAYS[1] - STRAYS[0]) * doubt).ln();
        heirs.push((Self { log_probability: self.log_probability + stray, ..*self }, None));

        let elapsed = self.clock.beats_until(note.onset).0 / rhythm.step.0;
        let rest = note.onset - before.offset;
        for steps in (elapsed as i64 - 1).max(1)..=elapsed as i64 + 2 {
            let expected = self.clock.after(rhythm.step * steps as f64, rest, self.steadiness);
            let Some((clock, log_density)) = expected.hearing(note, self.steadiness) else { continue };
            if tempos.contains(&clock.tempo()) {
                let log_probability = self.log_probability
                    + log_density
                    + rhythm.log_probability(self.step, steps)
                    + TEMPO_WEIGHT * log_usualness(clock.tempo(), tempos);
                let step = self.step + steps;
                heirs.push((Self { log_probability, step, clock, ..*self }, Some(step as i32)));
            }
        }
    }
}

/// Sorts the best first, and keeps one of any that would fare alike from now on.
fn keep_best(heirs: &mut Vec<(Listener, Option<i32>)>, rhythms: &[Rhythm], most: usize) {
    let best = heirs.iter().map(|(it, _)| it.log_probability).fold(f64::MIN, f64::max);
    heirs.retain(|(it, _)| it.log_probability > best - HOPELESS);
    heirs.sort_by(|a, b| b.0.log_probability.total_cmp(&a.0.log_probability));
    let mut seen = std::collections::HashSet::with_capacity(most);
    heirs.retain(|(it, step)| {
        let tempo = (it.clock.tempo().0.ln() / 0.03) as u32;
        let place = rhythms[it.feel as usize].place_in_bar(it.step) as u32;
        let kind = (it.feel as u32 * 4 + it.steadiness as u32) * 2 + u32::from(step.is_some());
        seen.len() < most && seen.insert(place << 16 | tempo << 5 | kind)
    });
}
