//! Follows a singer's beat from onset to onset.
//!
//! Each hypothesis in a beam has a rhythm so far, and a Kalman filter for the time and the tempo that this
//! implies. At every onset each one tries the nearest steps of the bar, and the likeliest go on (Cemgil and
//! Kappen's switching state-space model).

use std::ops::RangeInclusive;

use humroll_dsp::{Seconds, SungNote};

use super::kalman::{BeatFilter, Steadiness};
use super::rhythm::{Feel, RhythmPrior};
use crate::{Beats, Bpm, Meter};

/// The most hypotheses: at first, when all tempos are possible, and once a few notes have been heard.
const BEAM_SIZES: [usize; 2] = [1200, 80];

/// A hypothesis this far behind the best, as a natural logarithm of probability, is dropped.
const BEAM_WIDTH: f64 = 14.0;

/// The beam shrinks every so many notes, to a half of its first size, a third, and so on.
const NOTES_PER_SHRINK: usize = 3;

/// Hypotheses on the same step count as one if their tempos are within about this share.
const SAME_TEMPO: f64 = 0.03;

/// The ratio of each starting tempo to the next.
const TEMPO_SPACING: f64 = 1.06;

/// Tempos are log-normal about the middle of their range, whose ends are this many standard deviations out.
const TEMPO_RANGE_IN_DEVIATIONS: f64 = 2.2;

/// How much that counts again at each note, or in a long take the slight bias towards eighth notes would decide alone.
const TEMPO_WEIGHT: f64 = 0.2;

/// The density, for each second, of onsets that are on no step: for a sure note and a wholly doubtful one.
const STRAY_DENSITIES: [f64; 2] = [0.01, 0.4];

#[derive(Clone, Copy)]
struct Hypothesis {
    log_probability: f64,
    feel: Feel,
    steadiness: Steadiness,
    /// Steps from bar 1 to the last onset that was on one, and the filter there.
    step: i64,
    filter: BeatFilter,
    /// The index of its latest backpointer.
    backpointer: u32,
}

/// What a hypothesis made of one onset.
#[derive(Clone, Copy)]
struct Backpointer {
    before: u32,
    /// `None` for a stray.
    step: Option<i32>,
}

/// The likeliest rhythm of a take.
pub(super) struct BeatTrack {
    /// Where the beat was, at each onset that fell on a step of the bar. Both rise strictly.
    pub(super) beats: Vec<(Seconds, Beats)>,
    /// Comparable between searches of the same notes and the same range of tempos.
    pub(super) log_probability: f64,
}

/// How a hypothesis starts.
#[derive(Clone, Copy)]
struct Start {
    bpm: Bpm,
    /// The share to which it knows that tempo.
    uncertainty: f64,
    steadiness: Steadiness,
}

/// Follows a singer who keeps their own time, within `tempos`.
pub(super) fn freely(notes: &[SungNote], meter: Meter, tempos: RangeInclusive<Bpm>) -> BeatTrack {
    let rising = std::iter::successors(Some(tempos.start().0), |bpm| Some(bpm * TEMPO_SPACING));
    let starts = rising.map(Bpm).take_while(|bpm| tempos.contains(bpm)).flat_map(|bpm| {
        Steadiness::FREE.map(|steadiness| Start { bpm, uncertainty: TEMPO_SPACING - 1.0, steadiness })
    });
    let (best, onsets) = beam_search(notes, meter, &tempos, &Vec::from_iter(starts));
    BeatTrack {
        beats: super::kalman::smooth(&onsets, best.steadiness),
        log_probability: best.log_probability,
    }
}

/// Follows a singer who keeps to a click at `bpm`, or at whichever of its halves and doubles are within `tempos`.
/// The beats are counted at `bpm`.
pub(super) fn to_click(
    notes: &[SungNote],
    meter: Meter,
    bpm: Bpm,
    tempos: RangeInclusive<Bpm>,
) -> Option<BeatTrack> {
    const OCTAVES: RangeInclusive<i32> = -4..=4;
    let octaves =
        OCTAVES.map(|octave| Bpm(bpm.0 * f64::from(octave).exp2())).filter(|bpm| tempos.contains(bpm));
    let starts = octaves
        .flat_map(|bpm| Steadiness::TO_CLICK.map(|steadiness| Start { bpm, uncertainty: 0.0, steadiness }));
    let starts = Some(Vec::from_iter(starts)).filter(|starts| !starts.is_empty())?;
    let (best, onsets) = beam_search(notes, meter, &tempos, &starts);
    let factor = (bpm.0 / best.filter.tempo().0).log2().round().exp2();
    let beats = onsets.iter().map(|&(note, position)| (note.onset, position * factor)).collect();
    Some(BeatTrack { beats, log_probability: best.log_probability })
}

/// The best hypothesis, and the position of each note that it put on a step.
fn beam_search<'a>(
    notes: &'a [SungNote],
    meter: Meter,
    tempos: &RangeInclusive<Bpm>,
    starts: &[Start],
) -> (Hypothesis, Vec<(&'a SungNote, Beats)>) {
    let rhythms = Feel::ALL.map(|feel| RhythmPrior::new(feel, meter));
    let mut backpointers = Vec::new();
    let mut beam = first_hypotheses(&notes[0], &rhythms, tempos, starts, &mut backpointers);
    let mut successors = Vec::new();
    for (index, pair) in notes.windows(2).enumerate() {
        for hypothesis in &beam {
            hypothesis.extend(
                &pair[0],
                &pair[1],
                &rhythms[hypothesis.feel as usize],
                tempos,
                &mut successors,
            );
        }
        keep_best(
            &mut successors,
            &rhythms,
            BEAM_SIZES[1].max(BEAM_SIZES[0] / (1 + index / NOTES_PER_SHRINK)),
        );
        beam.clear();
        for (hypothesis, step) in successors.drain(..) {
            backpointers.push(Backpointer { before: hypothesis.backpointer, step });
            beam.push(Hypothesis { backpointer: backpointers.len() as u32 - 1, ..hypothesis });
        }
    }

    let best = beam[0];
    let path = std::iter::successors(backpointers.get(best.backpointer as usize), |it| {
        backpointers.get(it.before as usize)
    });
    let step_length = rhythms[best.feel as usize].step;
    let mut onsets: Vec<_> = notes
        .iter()
        .rev()
        .zip(path)
        .filter_map(|(note, it)| Some((note, step_length * f64::from(it.step?))))
        .collect();
    onsets.reverse();
    (best, onsets)
}

fn first_hypotheses(
    first: &SungNote,
    rhythms: &[RhythmPrior],
    tempos: &RangeInclusive<Bpm>,
    starts: &[Start],
    backpointers: &mut Vec<Backpointer>,
) -> Vec<Hypothesis> {
    let mut beam = Vec::new();
    for (feel, rhythm) in Feel::ALL.into_iter().zip(rhythms) {
        for (step, log_probability) in rhythm.openings() {
            backpointers.push(Backpointer { before: u32::MAX, step: Some(step) });
            for &Start { bpm, uncertainty, steadiness } in starts {
                beam.push(Hypothesis {
                    log_probability: log_probability + log_tempo_prior(bpm, tempos),
                    feel,
                    steadiness,
                    step: step.into(),
                    filter: BeatFilter::start(first, bpm.seconds(Beats(1.0)), uncertainty, steadiness),
                    backpointer: backpointers.len() as u32 - 1,
                });
            }
        }
    }
    beam
}

fn log_tempo_prior(tempo: Bpm, tempos: &RangeInclusive<Bpm>) -> f64 {
    let share_of_range = (tempo.0 / tempos.start().0).ln() / (tempos.end().0 / tempos.start().0).ln();
    -0.5 * (TEMPO_RANGE_IN_DEVIATIONS * (2.0 * share_of_range - 1.0)).powi(2)
}

impl Hypothesis {
    /// Adds to `successors` each way to understand `note`, with the step that it puts it on.
    fn extend(
        &self,
        before: &SungNote,
        note: &SungNote,
        rhythm: &RhythmPrior,
        tempos: &RangeInclusive<Bpm>,
        successors: &mut Vec<(Self, Option<i32>)>,
    ) {
        let uncertainty = f64::from(1.0 - note.confidence).powi(2);
        let stray = (STRAY_DENSITIES[0] + (STRAY_DENSITIES[1] - STRAY_DENSITIES[0]) * uncertainty).ln();
        successors.push((Self { log_probability: self.log_probability + stray, ..*self }, None));

        let elapsed = self.filter.beats_until(note.onset).0 / rhythm.step.0;
        let rest = note.onset - before.offset;
        for steps in (elapsed as i64 - 1).max(1)..=elapsed as i64 + 2 {
            let expected = self.filter.predict(rhythm.step * steps as f64, rest, self.steadiness);
            let Some((filter, log_density)) = expected.observe(note, self.steadiness) else { continue };
            if tempos.contains(&filter.tempo()) {
                let log_probability = self.log_probability
                    + log_density
                    + rhythm.log_probability(self.step, steps)
                    + TEMPO_WEIGHT * log_tempo_prior(filter.tempo(), tempos);
                let step = self.step + steps;
                successors.push((Self { log_probability, step, filter, ..*self }, Some(step as i32)));
            }
        }
    }
}

/// Sorts the best first, and keeps one of any that would fare alike from now on.
fn keep_best(successors: &mut Vec<(Hypothesis, Option<i32>)>, rhythms: &[RhythmPrior], most: usize) {
    let best = successors.iter().map(|(it, _)| it.log_probability).fold(f64::MIN, f64::max);
    successors.retain(|(it, _)| it.log_probability > best - BEAM_WIDTH);
    successors.sort_by(|a, b| b.0.log_probability.total_cmp(&a.0.log_probability));
    let mut seen = std::collections::HashSet::with_capacity(most);
    successors.retain(|(it, step)| {
        let tempo = (it.filter.tempo().0.ln() / SAME_TEMPO) as u32;
        let place = rhythms[it.feel as usize].place_in_bar(it.step) as u32;
        // Packed into one number, which is quick to hash.
        let kind = (it.feel as u32 * 4 + it.steadiness as u32) * 2 + u32::from(step.is_some());
        seen.len() < most && seen.insert(place << 16 | tempo << 5 | kind)
    });
}
