//! What a file tells of its beat beside its notes: the tempo that it states, and a loop's length.

use humroll_dsp::{Seconds, SungNote};

use super::meter::freely;
use super::search::{self, BeatTrack};
use super::tempo::{COMPARED_NOTES, FEWEST_NOTES, TEMPOS, mean_tempo, octave_between, steady};
use crate::{Beats, Bpm, Meter, Placement};

/// How much likelier the notes must be with a beat of their own to overrule the file, as a natural logarithm: for
/// a stated tempo, for a length that is whole bars at a round tempo, and for any other length.
const LOG_ODDS_OF_STATED: f64 = 5.0;
const LOG_ODDS_OF_ROUND_LOOP: f64 = 3.0;
const LOG_ODDS_OF_OTHER_LOOP: f64 = -1.5;

/// The same, for each note, where a tempo is stated or round. A beat that is free to wander follows a loose
/// player a little better at every note.
const LOG_ODDS_PER_NOTE: f64 = 0.25;

/// Notes whose own tempo is within this share of the file's, or of its half or double, bear it out.
const SAME_TEMPO: f64 = 0.01;

/// Loops last these numbers of bars, times a power of two.
const LOOP_BARS: [f64; 2] = [1.0, 3.0];

/// A longer file is a piece, which ends anywhere.
const LONGEST_LOOP: Seconds = Seconds(48.0);

/// A tempo that is this near to a whole number, once doubled up to 100 BPM or more, was set in a sequencer.
const ROUND_TEMPO: Bpm = Bpm(0.01);

/// A beat that is this near to the sixteenths counted from the file's start was played to them.
const ON_THE_GRID: Seconds = Seconds(0.03);
const SIXTEENTH: Beats = Beats(0.25);

/// The steady beat of a file that states `bpm`, unless the notes contradict it.
pub(super) fn at_stated_tempo(
    notes: &[SungNote],
    meter: Meter,
    bpm: Bpm,
    length: Option<Seconds>,
) -> Option<Placement> {
    let from_start = Placement::new(bpm, Seconds(0.0));
    if notes.len() < FEWEST_NOTES {
        return Some(from_start);
    }
    let notes = &notes[..notes.len().min(COMPARED_NOTES)];
    let clicked = search::to_click(notes, meter, bpm, TEMPOS)?;
    let own = freely(notes, meter);
    let is_loop = length.is_some_and(|length| meter.bars_in(length, bpm).is_some());
    let odds = LOG_ODDS_OF_STATED + if is_loop { LOG_ODDS_OF_ROUND_LOOP } else { 0.0 };
    let is_believed = has_tempo(&own, bpm) || lead(&clicked, &own) + odds + odds_for_looseness(notes) >= 0.0;
    let heard = steady(&clicked.beats, bpm, bpm);
    is_believed.then(|| if is_loop || is_on_files_grid(&heard) { from_start } else { heard })
}

/// The steady beat of a file whose `length` is a loop's, if its notes fit that.
pub(super) fn as_loop(notes: &[SungNote], meter: Meter, length: Seconds) -> Option<Placement> {
    let (first, last) = (notes.first()?, notes.last()?);
    if notes.len() < FEWEST_NOTES || length > LONGEST_LOOP {
        return None;
    }
    let own = freely(notes, meter);
    let sung = mean_tempo(&own.beats)?;
    // A recorder that stops after so many seconds also gives round tempos.
    let is_timed = (length.0 * 10.0 - (length.0 * 10.0).round()).abs() < 0.005;

    let of_bars = |bars: f64| {
        let exact = nearest_octave(Bpm(60.0 * bars * meter.bar().0 / length.0), sung);
        let round = rounded(exact);
        let bpm = round.unwrap_or(Bpm((exact.0 * 1000.0).round() / 1000.0));
        let bar_count = meter.bars_in(length, bpm).filter(|count| count % bars == 0.0)?;
        let placement = Placement::new(bpm, Seconds(0.0));
        // A hum has silence at both ends, where a loop has its first beat and its last bar.
        let is_filled = placement.beats(first.onset + ON_THE_GRID) < meter.count()
            && placement.beats(last.offset) > meter.bar() * (bar_count - 1.0);
        let clicked = is_filled.then(|| search::to_click(notes, meter, bpm, TEMPOS))??;
        let is_round = round.is_some() && !is_timed;
        let odds = if is_round {
            LOG_ODDS_OF_ROUND_LOOP + odds_for_looseness(notes)
        } else {
            LOG_ODDS_OF_OTHER_LOOP
        };
        let margin = lead(&clicked, &own) + odds;
        let fits = margin >= 0.0 || (is_round && has_tempo(&own, bpm));
        (fits && is_on_files_grid(&steady(&clicked.beats, bpm, bpm))).then_some((margin, placement))
    };
    let best = LOOP_BARS.into_iter().filter_map(of_bars).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, placement)| placement)
}

fn lead(clicked: &BeatTrack, own: &BeatTrack) -> f64 {
    clicked.log_probability - own.log_probability
}

fn odds_for_looseness(notes: &[SungNote]) -> f64 {
    LOG_ODDS_PER_NOTE * notes.len() as f64
}

fn has_tempo(track: &BeatTrack, bpm: Bpm) -> bool {
    let is_same = |sung: Bpm| Some((sung.0 * octave_between(sung, bpm)? / bpm.0 - 1.0).abs() < SAME_TEMPO);
    mean_tempo(&track.beats).and_then(is_same).unwrap_or(false)
}

fn is_on_files_grid(placement: &Placement) -> bool {
    let sixteenths = placement.beats(Seconds(0.0)).0 / SIXTEENTH.0;
    placement.bpm().seconds(SIXTEENTH * (sixteenths - sixteenths.round()).abs()) <= ON_THE_GRID
}

/// `bpm`, halved or doubled until it is nearest to `near`.
fn nearest_octave(bpm: Bpm, near: Bpm) -> Bpm {
    Bpm(bpm.0 * (near.0 / bpm.0).log2().round().exp2())
}

fn rounded(bpm: Bpm) -> Option<Bpm> {
    let doubled = nearest_octave(bpm, Bpm(100.0 * std::f64::consts::SQRT_2)).0;
    ((doubled - doubled.round()).abs() < ROUND_TEMPO.0).then(|| nearest_octave(Bpm(doubled.round()), bpm))
}
