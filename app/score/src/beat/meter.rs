//! Telling whether a rhythm goes in threes, and where its bars then are.
//!
//! The search for the beat finds each note's step under any time signature, but hardly cares where the bars are.
//! So the steps are searched afterwards, for evenly spaced accents and for repetition.

use humroll_dsp::{Seconds, SungNote};

use super::search::{self, BeatTrack};
use super::tempo::{COMPARED_NOTES, TEMPOS, mean_tempo};
use crate::{Beats, Bpm, Meter};

pub(super) const WALTZ: Meter = Meter { numerator: 3, denominator: 4 };
const JIG: Meter = Meter { numerator: 6, denominator: 8 };

/// Fewer notes than this do not show a bar twice.
const FEWEST_NOTES: usize = 8;

/// What speaks for a grouping: its accents, repeated lengths, repeated lengths with the same rise or fall, and
/// against it, the share of its bars that start with no note.
const ACCENT_WEIGHT: f64 = 1.6;
const RHYTHM_WEIGHT: f64 = 0.85;
const CONTOUR_WEIGHT: f64 = 0.95;
const EMPTY_DOWNBEAT_WEIGHT: f64 = 2.0;

/// By how much threes must beat twos. Most music is in 4/4, and some of that is syncopated in threes.
const LEAD_OF_THREES: f64 = 2.5;

/// The seconds of a bar or half a bar, and those after which a tune repeats itself.
const BARS: [f64; 2] = [0.75, 3.0];
const REPEATS: [f64; 2] = [1.0, 12.0];

/// A repeat is looked for only within this share of the take, and with so many notes after it.
const LONGEST_REPEAT: f64 = 0.7;
const FEWEST_REPEATED: usize = 3;

/// A note's accent is the octaves by which it outlasts the median, within these. A missing note has the least.
const ACCENTS: [f64; 2] = [-1.0, 1.5];

/// The accents must be this much stronger elsewhere for the first note to be a pickup.
const PICKUP_COST: f64 = 0.4;

/// Two pitches within this many semitones are one.
const SAME_PITCH: f32 = 0.7;

/// Quicker counts than this are the eighths of 6/8, and slower ones the quarters of 3/4.
const QUICKEST_QUARTER: Seconds = Seconds(0.32);

/// Counts that are slower than this are likelier pairs of counts, by this share of notes in the middle of the bar.
const SLOWEST_USUAL_QUARTER: Seconds = Seconds(0.75);
const SLOW_BAR_BIAS: f64 = 0.3;

/// Quick threes that have a note on their second count less often than this are swung eighths in 4/4.
const LEAST_SECOND_COUNTS: f64 = 0.15;

/// The time signature that the rhythm shows, at `bpm` if that is known. The bars of a loop must fill its `length`.
pub(super) fn likeliest(notes: &[SungNote], bpm: Option<Bpm>, length: Option<Seconds>) -> Meter {
    let usual = Meter::default();
    let notes = &notes[..notes.len().min(COMPARED_NOTES)];
    let bars_of = |meter: Meter| meter.bars_in(length?, bpm?);
    if notes.len() < FEWEST_NOTES || (bars_of(usual).is_some() && bars_of(WALTZ).is_none()) {
        return usual;
    }
    let clicked = bpm.and_then(|bpm| search::to_click(notes, usual, bpm, TEMPOS));
    let track = clicked.unwrap_or_else(|| search::freely(notes, usual, TEMPOS));
    let needed = match bars_of(usual) {
        None => LEAD_OF_THREES,
        // Loops of three and six bars are rare, and those of twelve are not.
        Some(..12.0) => LEAD_OF_THREES / 2.0,
        Some(_) => LEAD_OF_THREES * 1.5,
    };
    let Some(threes) = Threes::of(notes, &track).filter(|threes| threes.lead > needed) else { return usual };
    match bpm {
        // At a known tempo, threes within the beat are triplets.
        Some(_) if threes.count == WALTZ.count() => WALTZ,
        Some(_) if threes.count == JIG.count() => JIG,
        Some(_) => usual,
        None if threes.count_seconds >= QUICKEST_QUARTER => WALTZ,
        None if threes.is_swing => usual,
        None => JIG,
    }
}

/// Follows a singer who keeps their own time. In 3/4 and 6/8, the threes that the rhythm shows are the counts.
pub(super) fn freely(notes: &[SungNote], meter: Meter) -> BeatTrack {
    let in_threes = || {
        let track = search::freely(notes, Meter::default(), TEMPOS);
        let threes = Threes::of(notes, &track).filter(|threes| threes.lead > 0.0)?;
        let factor = meter.count().0 / threes.count.0;
        let beats = track.beats.iter().map(|&(time, position)| (time, (position - threes.bar_one) * factor));
        Some(BeatTrack { beats: beats.collect(), ..track })
    };
    let grouped = [WALTZ, JIG].contains(&meter).then(in_threes).flatten();
    grouped.unwrap_or_else(|| search::freely(notes, meter, TEMPOS))
}

/// The best grouping of a track in threes.
struct Threes {
    /// By how much it beats the best in twos.
    lead: f64,
    /// One of the three, in the track's beats and in time.
    count: Beats,
    count_seconds: Seconds,
    /// Where the first full group starts, in the track's beats.
    bar_one: Beats,
    /// Whether they are only ever long and short.
    is_swing: bool,
}

impl Threes {
    fn of(notes: &[SungNote], track: &BeatTrack) -> Option<Self> {
        let beats = &track.beats[..track.beats.len().min(COMPARED_NOTES)];
        let rhythm = (beats.len() >= FEWEST_NOTES).then(|| Rhythm::of(notes, beats))??;
        let accent = |bar: usize| rhythm.downbeats(bar, PICKUP_COST);
        let bar = rhythm.spans(3, BARS).max_by(|&a, &b| accent(a).0.total_cmp(&accent(b).0))?;
        let (_, downbeat) = accent(bar);
        // Six counts are two threes if the middle of the bar has more notes than its thirds.
        let struck = |place: usize| rhythm.share_struck(bar, (downbeat + place) % bar);
        let is_slow = rhythm.step_seconds * (bar / 3) as f64 > SLOWEST_USUAL_QUARTER;
        let for_halves = struck(bar / 2) - (struck(bar / 3) + struck(2 * bar / 3)) / 2.0;
        let is_halved = bar.is_multiple_of(6) && for_halves > if is_slow { -SLOW_BAR_BIAS } else { 0.0 };
        let group = if is_halved { bar / 2 } else { bar };
        Some(Self {
            lead: rhythm.evidence_for(3) - rhythm.evidence_for(2),
            count: rhythm.step * (group / 3) as f64,
            count_seconds: rhythm.step_seconds * (group / 3) as f64,
            bar_one: beats[0].1 + rhythm.step * (downbeat % group) as f64,
            is_swing: rhythm.share_struck(group, (downbeat + group / 3) % group) < LEAST_SECOND_COUNTS,
        })
    }
}

/// Notes on evenly spaced steps.
struct Rhythm {
    onsets: Vec<Onset>,
    step: Beats,
    step_seconds: Seconds,
}

struct Onset {
    /// Steps from the first, and to the next.
    step: usize,
    length: usize,
    /// Whether the pitch rose to it, stayed or fell: 1, 0 or -1.
    contour: i8,
    /// Their mean is 0.
    accent: f64,
}

impl Rhythm {
    /// The last of `beats` only ends the one before.
    fn of(notes: &[SungNote], beats: &[(Seconds, Beats)]) -> Option<Self> {
        let divides =
            |step: &Beats| beats.iter().all(|it| (it.1.0 / step.0 - (it.1.0 / step.0).round()).abs() < 1e-6);
        let step = [4.0, 3.0, 8.0, 6.0].map(|parts| Beats(1.0 / parts)).into_iter().find(divides)?;
        let steps = Vec::from_iter(beats.iter().map(|it| ((it.1 - beats[0].1).0 / step.0).round() as usize));
        let pitch_at = |time: Seconds| {
            let distance = |note: &&SungNote| (note.onset - time).0.abs();
            let near = notes.partition_point(|note| note.onset < time).saturating_sub(1);
            notes[near..]
                .iter()
                .take(2)
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .map_or(0.0, |it| it.pitch.0)
        };
        let mut lengths = Vec::from_iter(steps.windows(2).map(|pair| pair[1] - pair[0]));
        lengths.sort_unstable();
        let median = lengths[lengths.len() / 2] as f64;

        let onset = |index: usize| {
            let length = steps.get(index + 1).map_or(0, |next| next - steps[index]);
            let rise = pitch_at(beats[index].0) - pitch_at(beats[index.saturating_sub(1)].0);
            Onset {
                step: steps[index],
                length,
                contour: i8::from(rise > SAME_PITCH) - i8::from(rise < -SAME_PITCH),
                accent: (length as f64 / median).log2().clamp(ACCENTS[0], ACCENTS[1]),
            }
        };
        let mut onsets = Vec::from_iter((0..steps.len()).map(onset));
        let (last, others) = onsets.split_last_mut()?;
        let mean = others.iter().map(|it| it.accent).sum::<f64>() / others.len() as f64;
        others.iter_mut().for_each(|it| it.accent -= mean);
        last.accent = 0.0;
        Some(Self { onsets, step, step_seconds: mean_tempo(beats)?.seconds(step) })
    }

    fn end(&self) -> usize {
        self.onsets[self.onsets.len() - 1].step
    }

    fn at(&self, step: usize) -> Option<&Onset> {
        self.onsets.binary_search_by_key(&step, |it| it.step).ok().map(|index| &self.onsets[index])
    }

    /// The numbers of steps that are `group` times a power of two, and last from and to so many `seconds`.
    fn spans(&self, group: usize, [least, most]: [f64; 2]) -> impl Iterator<Item = usize> {
        let spans = (0..8).map(move |doublings| group << doublings);
        spans.filter(move |&span| {
            (least..=most).contains(&(self.step_seconds.0 * span as f64)) && span <= self.end()
        })
    }

    fn evidence_for(&self, group: usize) -> f64 {
        let accents =
            self.spans(group, BARS).map(|bar| self.downbeats(bar, 0.0).0).fold(ACCENTS[0], f64::max);
        let repetition = |is_alike: fn(&Onset, &Onset) -> bool| {
            let lags =
                self.spans(group, REPEATS).filter(|&lag| (lag as f64) < LONGEST_REPEAT * self.end() as f64);
            lags.map(|lag| self.repetition(lag, is_alike)).fold(-1.0, f64::max)
        };
        let struck =
            self.spans(group, BARS).flat_map(|bar| (0..bar).map(move |first| self.share_struck(bar, first)));
        ACCENT_WEIGHT * accents
            + RHYTHM_WEIGHT * repetition(|a, b| a.length == b.length)
            + CONTOUR_WEIGHT * repetition(|a, b| (a.length, a.contour) == (b.length, b.contour))
            - EMPTY_DOWNBEAT_WEIGHT * (1.0 - struck.fold(0.0, f64::max))
    }

    /// What is on every `bar`th step from `first`.
    fn every(&self, bar: usize, first: usize) -> Vec<Option<&Onset>> {
        (first..=self.end()).step_by(bar).map(|step| self.at(step)).collect()
    }

    fn share_struck(&self, bar: usize, first: usize) -> f64 {
        let found = self.every(bar, first);
        found.iter().flatten().count() as f64 / found.len().max(1) as f64
    }

    /// How strongly the best downbeats of such a `bar` are accented, and the first of them.
    fn downbeats(&self, bar: usize, pickup_cost: f64) -> (f64, usize) {
        let strength = |first: usize| {
            let found = Some(self.every(bar, first)).filter(|found| found.len() > 1)?;
            let total: f64 = found.iter().map(|onset| onset.map_or(ACCENTS[0], |it| it.accent)).sum();
            Some((total / (found.len() as f64).sqrt() - pickup_cost * f64::from(first > 0), first))
        };
        (0..bar).filter_map(strength).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f64::MIN, 0))
    }

    /// How much more often than by chance a note is like the one `lag` steps before.
    fn repetition(&self, lag: usize, is_alike: fn(&Onset, &Onset) -> bool) -> f64 {
        let ended = &self.onsets[..self.onsets.len() - 1];
        let later = &ended[ended.partition_point(|it| it.step < lag)..];
        if later.len() < FEWEST_REPEATED {
            return 0.0;
        }
        let surplus = |onset: &Onset| {
            let others_alike = ended.iter().filter(|other| is_alike(onset, other)).count() - 1;
            let is_repeat = self.at(onset.step - lag).is_some_and(|before| is_alike(onset, before));
            f64::from(is_repeat) - others_alike as f64 / (ended.len() - 1) as f64
        };
        later.iter().map(surplus).sum::<f64>() / (later.len() as f64).sqrt()
    }
}
