//! A tune over a chart's chords.

mod pitches;
mod rhythm;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::{
    pitches::{Recall, Slot, Stress, Tail},
    rhythm::{Cells, Rhythm},
};
use super::{ChordChart, pitch_classes::PitchClassSet};
use crate::{
    Beats, Note, NoteNumber, Random,
    generate::{GenerateError, checks, shifted},
};

const BARS_IN_A_PHRASE: usize = 4;
/// Of every four phrases, this one has a motif of its own: A A B A.
const CONTRASTING_PHRASE: usize = 2;
/// Where the steps are so long or so short that a bar has too few or too many for a motif, a motif has these.
const FEWEST_STEPS: usize = 4;
const MOST_STEPS: usize = 32;
/// A rest takes this part of the bar that ends half a phrase.
const BREATH: usize = 4;

// In semitones.
/// A melody keeps to the lower part of a wide range, and so has room for its climax.
const HIGHEST_CENTRE: f64 = 9.0;
const CENTRE_SPREAD: f64 = 3.0;
/// A bar's contour, at its start, middle and end: up, down, an arch, a dip, and down from a step up.
const CONTOURS: [[f64; 3]; 6] = [
    [-4.0, 0.0, 4.0],
    [4.0, 0.0, -4.0],
    [-3.0, 4.0, -1.0],
    [-4.0, 3.0, 1.0],
    [3.0, -3.0, 2.0],
    [1.0, 4.0, -4.0],
];
/// How far above the motif its variant lies, in a first phrase and in a second, which has the climax.
const LIFTS: [f64; 2] = [2.0, 5.0];
const CONTRAST_LIFT: f64 = 4.0;
/// A phrase comes down to its last note from this far above.
const CADENCE_FALL: f64 = 5.0;

const ON_THE_BAR: f64 = 0.86;
const ON_A_BEAT: f64 = 0.78;
const BETWEEN_BEATS: f64 = 0.7;
const VELOCITY_SPREAD: f64 = 0.04;

/// A melody in phrases of four bars: a motif, an answer, a variant of the motif, and a cadence.
///
/// The answer and the cadence end on a long note and a rest. Stressed notes are tones of their chord, and the others
/// move on by step. The last note is the tonic, if the last chord has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Melody {
    /// No note is lower.
    pub lowest: NoteNumber,
    /// How many semitones above that it may reach: 11 or more.
    pub span: i64,
    /// Its shortest note, and the grid of all.
    pub step: Beats,
    /// Decides the tune.
    pub seed: u64,
}

/// A bar that has been written.
#[derive(Clone)]
struct Bar {
    rhythm: Rhythm,
    pitches: Vec<i64>,
}

/// What a bar is to be.
struct Plan<'b> {
    rhythm: Rhythm,
    /// The bar whose moves it repeats, for as long as their rhythms agree, and by how much it lies higher.
    model: Option<(&'b Bar, f64)>,
    contour: [f64; 3],
    /// The pitch of its last note, if that is settled.
    goal: Option<i64>,
}

struct Composer<'c> {
    chart: &'c ChordChart,
    range: Range<i64>,
    step: Beats,
    steps: usize,
    steps_in_bar: usize,
    cells: Cells,
    random: Random,
    tail: Tail,
    /// The first step of the bar to be written next.
    position: usize,
    notes: Vec<Note>,
}

impl Melody {
    /// Its notes, from beat 0 to the end of `chart`.
    pub fn over(&self, chart: &ChordChart) -> Result<Vec<Note>, GenerateError> {
        let step = checks::length("the step", self.step)?;
        let steps = checks::steps_in(chart.end(), step);
        checks::room_for(steps, chart.end())?;
        let floor = i64::from(self.lowest.get());
        shifted(self.lowest, checks::within("the span in semitones", self.span, 11..=127)?)?;
        let in_steps = |length: Beats| (length.0 / step.0).round() as usize;
        let steps_in_bar = match in_steps(chart.meter().bar()) {
            ..=2 => FEWEST_STEPS,
            steps => steps.min(MOST_STEPS),
        };
        let mut random = Random::new(self.seed);
        let centre = floor as f64
            + (self.span as f64 / 2.0).min(HIGHEST_CENTRE)
            + random.between(-CENTRE_SPREAD, CENTRE_SPREAD / 2.0);
        let mut composer = Composer {
            chart,
            range: floor..floor + self.span + 1,
            step,
            steps: steps as usize,
            steps_in_bar,
            cells: Cells::new(steps_in_bar, in_steps(chart.meter().beat())),
            random,
            tail: Tail::default(),
            position: 0,
            notes: Vec::new(),
        };
        composer.compose(centre);
        Ok(composer.notes)
    }
}

impl Composer<'_> {
    fn compose(&mut self, centre: f64) {
        // The motif and the answer of the main phrase, and of the contrasting one.
        let mut themes: [Option<[Bar; 2]>; 2] = [None, None];
        for phrase in 0..self.steps.div_ceil(BARS_IN_A_PHRASE * self.steps_in_bar) {
            let is_contrast = phrase % BARS_IN_A_PHRASE == CONTRASTING_PHRASE;
            let centre = centre + if is_contrast { CONTRAST_LIFT } else { 0.0 };
            let theme = &mut themes[usize::from(is_contrast)];
            let [motif, _] = match theme {
                Some(bars) => {
                    for bar in bars.iter() {
                        self.write(Plan::like(bar, bar.rhythm.clone(), 0.0), centre);
                    }
                    &*bars
                }
                None => {
                    let motif = self.motif(centre);
                    let answer = self.answer(&motif, centre);
                    theme.insert([motif, answer])
                }
            };
            let rhythm = self.cells.variant(&motif.rhythm, &mut self.random);
            self.write(Plan::like(motif, rhythm, LIFTS[phrase % 2]), centre);
            let cadence = self.cadence(centre);
            self.write(cadence, centre);
        }
    }

    fn contour(&mut self, centre: f64) -> [f64; 3] {
        self.random.pick(&CONTOURS).map(|offset| centre + offset)
    }

    fn motif(&mut self, centre: f64) -> Bar {
        let rhythm = self.cells.motif(&mut self.random);
        let plan = Plan { rhythm, model: None, contour: self.contour(centre), goal: None };
        self.write(plan, centre)
    }

    /// Half of all answers begin as their motif does.
    fn answer(&mut self, motif: &Bar, centre: f64) -> Bar {
        let model = self.random.chance(0.5).then_some((motif, 0.0));
        let opening = model.map_or_else(|| self.cells.motif(&mut self.random), |_| motif.rhythm.clone());
        let plan = Plan { rhythm: self.closing(&opening), model, contour: self.contour(centre), goal: None };
        self.write(plan, centre)
    }

    fn steps_left(&self) -> usize {
        self.steps.saturating_sub(self.position)
    }

    fn is_last_bar(&self) -> bool {
        self.steps_left() <= self.steps_in_bar
    }

    /// `opening` up to a long note at or before the middle of the bar. A rest follows, unless the melody ends there.
    fn closing(&mut self, opening: &Rhythm) -> Rhythm {
        let middle = self.cells.middle();
        let is_syncopated = middle >= FEWEST_STEPS;
        let early = *self.random.pick(if is_syncopated { &[0, 0, 1, 1, 2] } else { &[0, 0, 0, 1, 1] });
        let steps = self.steps_in_bar.min(self.steps_left()).max(1);
        let breath = if self.is_last_bar() { 0 } else { (steps / BREATH).max(1) };
        opening.closing(steps, middle.saturating_sub(early), breath)
    }

    /// A bar that comes down to the tonic at the end of the melody. Earlier, it stays open on another tone.
    fn cadence(&mut self, centre: f64) -> Plan<'static> {
        let opening = self.cells.motif(&mut self.random);
        // So short a melody has no step to spare for a long note.
        let rhythm =
            if self.steps <= FEWEST_STEPS { Rhythm::even(self.steps_left()) } else { self.closing(&opening) };
        let is_end = self.is_last_bar();
        let last = rhythm.notes().pop().unwrap_or_default();
        let chord = self.chart.chord_at(if is_end { self.chart.end() } else { self.middle_of(&last) });
        let scale = self.chart.scale_over(chord);
        let tones = PitchClassSet::from_iter(chord.tones().take(3));
        let tonic = i64::from(self.chart.key().root());
        let near = self.tail.last().map_or(centre, |last| (last as f64 + centre) / 2.0) - CADENCE_FALL / 2.0;
        let rank = |&pitch: &i64| {
            let distance = (pitch as f64 - near).abs() * 100.0;
            (!scale.has(pitch), !tones.has(pitch), (pitch % 12 == tonic) != is_end, distance as i64)
        };
        let goal = self.range.clone().min_by_key(rank).unwrap_or(self.range.start);
        let from = self.tail.last().map_or(goal as f64 + CADENCE_FALL, |last| last as f64);
        let contour = [from, from.midpoint(goal as f64 + 2.0), goal as f64];
        Plan { rhythm, model: None, contour, goal: Some(goal) }
    }

    fn start_of(&self, step: usize) -> Beats {
        (self.step * (self.position + step) as f64).min(self.chart.end())
    }

    fn middle_of(&self, note: &Range<usize>) -> Beats {
        (self.start_of(note.start) + self.start_of(note.end)) / 2.0
    }

    /// Writes the next bar by `plan`. Whatever was planned, the melody's last bar is a cadence.
    fn write(&mut self, plan: Plan<'_>, centre: f64) -> Bar {
        if self.steps_left() == 0 {
            return Bar { rhythm: plan.rhythm, pitches: Vec::new() };
        }
        let plan = if self.is_last_bar() && plan.goal.is_none() { self.cadence(centre) } else { plan };
        let notes = plan.rhythm.notes();
        let slots = Vec::from_iter((0..notes.len()).map(|index| self.slot(&plan, &notes, index)));
        let pitches = pitches::choose(&slots, &mut self.tail, &mut self.random);
        for (steps, &pitch) in notes.iter().zip(&pitches) {
            let start = self.start_of(steps.start);
            let weight = match self.chart.meter() {
                meter if start.is_multiple_of(meter.bar()) => ON_THE_BAR,
                meter if start.is_multiple_of(meter.beat()) || steps.len() > 1 => ON_A_BEAT,
                _ => BETWEEN_BEATS,
            };
            let velocity = weight + self.random.between(-VELOCITY_SPREAD, VELOCITY_SPREAD);
            let length = self.start_of(steps.end) - start;
            self.notes.push(Note::new(start, length, NoteNumber::saturating(pitch), velocity as f32));
        }
        self.position += self.steps_in_bar;
        Bar { rhythm: plan.rhythm, pitches }
    }

    fn slot(&self, plan: &Plan<'_>, notes: &[Range<usize>], index: usize) -> Slot {
        let note = &notes[index];
        let is_last = index + 1 == notes.len();
        let chord = self.chart.chord_at(self.middle_of(note));
        let scale = self.chart.scale_over(chord);
        let options = match plan.goal.filter(|_| is_last) {
            Some(goal) => vec![goal],
            None => self.range.clone().filter(|&pitch| scale.has(pitch)).collect(),
        };

        let start = self.start_of(note.start);
        let beat = self.chart.meter().beat();
        // Among quarter notes, every second beat is weak.
        let accent = beat.max(self.step * 2.0);
        let length = self.start_of(note.end) - start;
        let is_change = index == 0 || self.chart.chord_at(self.middle_of(&notes[index - 1])) != chord;
        let is_before_rest = is_last && note.end < self.steps_in_bar;
        let stress = if is_change || is_before_rest || length > beat || (is_last && note.len() > 1) {
            Stress::Strong
        } else if start.is_multiple_of(accent) || length >= accent || is_last {
            Stress::OnBeat
        } else {
            Stress::Passing
        };

        let recalled = plan.model.filter(|(model, _)| {
            let starts = model.rhythm.notes().into_iter().map(|it| it.start).take(index + 1);
            starts.eq(notes[..=index].iter().map(|it| it.start))
        });
        let (target, recalls) = match recalled {
            Some((Bar { pitches, .. }, lift)) => {
                let by = index.checked_sub(1).map(|before| pitches[index] - pitches[before]);
                (pitches[index] as f64 + lift, by.map_or(Recall::Opening, Recall::Move))
            }
            None => (height(plan.contour, index, notes.len()), Recall::Nothing),
        };
        Slot { options, chord: chord.tones().collect(), scale, stress, target, recalls }
    }
}

impl<'b> Plan<'b> {
    /// `model` again, in this `rhythm` and `lift` semitones higher.
    fn like(model: &'b Bar, rhythm: Rhythm, lift: f64) -> Self {
        let count = model.pitches.len();
        let pitch = |index: usize| model.pitches.get(index).map_or(0.0, |&pitch| pitch as f64 + lift);
        let contour = [0, count / 2, count.saturating_sub(1)].map(pitch);
        Self { rhythm, model: Some((model, lift)), contour, goal: None }
    }
}

/// Where `contour` is at note `index` of `count`.
fn height([start, middle, end]: [f64; 3], index: usize, count: usize) -> f64 {
    let halves = if count > 1 { 2.0 * index as f64 / (count - 1) as f64 } else { 2.0 };
    if halves < 1.0 { start + (middle - start) * halves } else { middle + (end - middle) * (halves - 1.0) }
}
