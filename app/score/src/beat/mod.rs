//! Inferring tempo, bar 1 and drift from the notes of a take without a click.

mod kalman;
mod rhythm;
mod search;

use std::ops::RangeInclusive;
use std::{fmt, str::FromStr};

use humroll_dsp::{Seconds, SungNote};
use serde::{Deserialize, Serialize};

use self::search::BeatTrack;
use crate::text::{ParseError, stored_as_text};
use crate::{Auto, Beats, Bpm, Meter, Placement};

const TEMPOS: RangeInclusive<Bpm> = Bpm(56.0)..=Bpm(216.0);

/// The ratio by which a singer may have missed the tempo that they give.
const TEMPO_TOLERANCE: f64 = 1.13;

/// Where the project's beat and the singer's own are the same one, how much likelier the take may be with the
/// singer's, as a natural logarithm. That can be any of a dozen tempos, and the project's is one.
const LOG_ODDS_FOR_SAME_BEAT: f64 = 2.5;

/// Where they are not, how much likelier it must be with the project's. Sixteenths and triplets at almost any
/// tempo pass near a few loose onsets, and a chance fit garbles a rhythm that the singer's beat would have kept.
const LOG_ODDS_AGAINST_OTHER_BEAT: f64 = 1.5;

/// Two beats are the same if they never part by this much, which would put a note on another sixteenth.
const SAME_BEAT: Beats = Beats(0.125);

/// Two tempos are the same if they differ by less than this share.
const SAME_TEMPO: f64 = 0.005;

/// Fewer notes than this have no tempo.
const FEWEST_NOTES: usize = 4;

/// A tune does not start with a note that is less sure than this: that is a cough or a false start.
const LEAST_FIRST_CONFIDENCE: f32 = 0.3;

/// What becomes of the singer's own timing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Timing {
    /// Keep it if the tempo is given, as after singing to a click, and otherwise fit it.
    #[default]
    Auto,
    /// The beat is steady, so that at the lane's tempo the notes sound when they were sung.
    Keep,
    /// The beat follows the singer's, so that the notes are on the beats at any tempo.
    Fit,
}

impl Timing {
    /// Whether the beat follows the singer's, when the tempo is `bpm`.
    pub fn fits(self, bpm: Auto<Bpm>) -> bool {
        self == Self::Fit || (self == Self::Auto && bpm.given().is_none())
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Auto => "auto",
            Self::Keep => "keep",
            Self::Fit => "fit",
        })
    }
}

impl FromStr for Timing {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut all = [Self::Auto, Self::Keep, Self::Fit].into_iter();
        all.find(|timing| text.trim().eq_ignore_ascii_case(&timing.to_string()))
            .ok_or_else(|| ParseError::new(text, "a timing", "keep, fit or auto"))
    }
}

stored_as_text!(
    Timing,
    "keep: a steady beat, so notes sound when they were sung. fit: the beat follows the singer's. \
     auto: keep at a given tempo, else fit."
);

/// Finds how a take lies on the bars, from what is known of that already.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BeatTracker {
    /// The tempo at which it was sung.
    pub bpm: Auto<Bpm>,
    /// When bar 1 starts.
    pub bar_one: Auto<Seconds>,
    /// The time signature.
    pub meter: Meter,
    /// Whether the beat follows the singer's.
    pub timing: Timing,
    /// The tempo of the project that it is for, at which it may or may not have been sung. `bpm` overrules it.
    pub project_bpm: Option<Bpm>,
    /// The changing beat that it was sung to, which is followed in place of the singer's.
    pub tempo_map: Option<Placement>,
}

/// All that is inferred about a take's beat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InferredBeat {
    /// How the take lies on the bars.
    pub placement: Placement,
    /// How it lies there once a grid applies, if that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_grid: Option<Placement>,
}

impl BeatTracker {
    /// Finds the beat of one voice.
    pub fn infer(&self, notes: &[SungNote]) -> InferredBeat {
        let only = |placement| InferredBeat { placement, on_grid: None };
        let is_open = self.bpm.given().is_none() && self.tempo_map.is_none();
        match (self.project_bpm.filter(|_| is_open), self.timing) {
            (Some(bpm), Timing::Auto) => self.for_project(from_first_confident(notes), bpm),
            (Some(bpm), Timing::Keep) => only(Self { bpm: Auto::Given(bpm), ..self.clone() }.place(notes)),
            _ => only(self.place(notes)),
        }
    }

    /// Lays one voice on the bars, inferring whatever is not given. The project's tempo plays no part.
    pub fn place(&self, notes: &[SungNote]) -> Placement {
        let fits = self.timing.fits(self.bpm);
        if let (false, Auto::Given(bpm), Auto::Given(bar_one)) = (fits, self.bpm, self.bar_one) {
            return Placement::new(bpm, bar_one);
        }
        if let Some(mapped) = self.mapped().filter(|_| fits) {
            return self.at_bar_one(mapped);
        }
        let notes = from_first_confident(notes);
        let beats = self.beats(notes);
        self.at_bar_one(match (mean_tempo(&beats), self.bpm.given()) {
            (None, bpm) => from_first_note(notes, bpm.unwrap_or_default()),
            // The beats follow the singer whatever the tempo is called, so it may as well be a round one.
            (Some(sung), bpm) if fits => Placement::following(bpm.unwrap_or(Bpm(sung.0.round())), beats),
            (Some(sung), bpm) => steady(&beats, bpm.unwrap_or(Bpm((sung.0 * 100.0).round() / 100.0)), sung),
        })
    }

    /// Without a grid the notes sound in the project when they were sung. A grid at the project's tempo would
    /// scramble the rhythm of a take that was sung at another, so that take then has its own beat.
    fn for_project(&self, notes: &[SungNote], project: Bpm) -> InferredBeat {
        let own = (notes.len() >= FEWEST_NOTES).then(|| search::freely(notes, self.meter, TEMPOS));
        let Some((own, sung)) = own.and_then(|own| mean_tempo(&own.beats).map(|sung| (own, sung))) else {
            return InferredBeat {
                placement: self.at_bar_one(from_first_note(notes, project)),
                on_grid: None,
            };
        };
        if let Some(kept) = self.fitting(notes, project, &own, sung) {
            return InferredBeat { placement: self.at_bar_one(kept), on_grid: None };
        }
        // A singer who was near the project's tempo meant its beat, and not half or double of that.
        let factor = octave_between(sung, project).unwrap_or(1.0);
        let bpm = Bpm((sung.0 * factor).round().clamp(Bpm::MIN.0, Bpm::MAX.0));
        let following = Placement::following(sung, own.beats.clone()).scaled(factor, bpm);
        let (first_time, first_position) = own.beats[0];
        let kept = Placement::new(project, first_time - project.seconds(first_position * factor));
        InferredBeat { placement: self.at_bar_one(kept), on_grid: Some(self.at_bar_one(following)) }
    }

    /// The project's steady beat, if the notes fit it. Their `own` beat has the tempo `sung`.
    fn fitting(&self, notes: &[SungNote], project: Bpm, own: &BeatTrack, sung: Bpm) -> Option<Placement> {
        let clicked = search::to_click(notes, self.meter, project, TEMPOS)?;
        let placement = steady(&clicked.beats, project, project);
        let agrees = |factor: f64| {
            let parting = |&(time, position): &(Seconds, Beats)| placement.beats(time) - position * factor;
            own.beats.iter().all(|beat| parting(beat).0.abs() < SAME_BEAT.0)
        };
        let is_same_beat = octave_between(sung, project).is_some_and(agrees);
        let needed = if is_same_beat { -LOG_ODDS_FOR_SAME_BEAT } else { LOG_ODDS_AGAINST_OTHER_BEAT };
        (clicked.log_probability - own.log_probability >= needed).then_some(placement)
    }

    /// The tempo map, unless the tempo that is given contradicts it.
    fn mapped(&self) -> Option<Placement> {
        let map = self.tempo_map.as_ref()?;
        let bpm = self.bpm.given().unwrap_or(map.bpm());
        Some(map.scaled(octave_between(map.bpm(), bpm)?, bpm))
    }

    fn at_bar_one(&self, placement: Placement) -> Placement {
        match self.bar_one {
            Auto::Given(time) => placement.with_bar_one(time),
            Auto::Inferred => placement,
        }
    }

    fn beats(&self, notes: &[SungNote]) -> Vec<(Seconds, Beats)> {
        if notes.len() < FEWEST_NOTES {
            return Vec::new();
        }
        let heard = search::freely(notes, self.meter, TEMPOS).beats;
        let Some(given) = self.bpm.given() else { return heard };
        match mean_tempo(&heard).and_then(|sung| octave_between(sung, given)) {
            Some(factor) => heard.iter().map(|&(time, position)| (time, position * factor)).collect(),
            None => {
                let near = Bpm(given.0 / TEMPO_TOLERANCE)..=Bpm(given.0 * TEMPO_TOLERANCE);
                search::freely(notes, self.meter, near).beats
            }
        }
    }
}

fn from_first_confident(notes: &[SungNote]) -> &[SungNote] {
    &notes[notes.iter().position(|note| note.confidence >= LEAST_FIRST_CONFIDENCE).unwrap_or(0)..]
}

fn from_first_note(notes: &[SungNote], bpm: Bpm) -> Placement {
    Placement::new(bpm, notes.first().map_or(Seconds(0.0), |it| it.onset))
}

/// The power of two that brings `heard` near to `given`, if one does: half or double a tempo is the same beat
/// under another name.
fn octave_between(heard: Bpm, given: Bpm) -> Option<f64> {
    let octaves = (given.0 / heard.0).log2();
    ((octaves - octaves.round()).abs() < TEMPO_TOLERANCE.log2()).then(|| octaves.round().exp2())
}

/// The tempo of the straight line that fits `beats` best.
fn mean_tempo(beats: &[(Seconds, Beats)]) -> Option<Bpm> {
    let middle = beats.iter().map(|(_, position)| position.0).sum::<f64>() / beats.len() as f64;
    let moment = |value: fn(&(Seconds, Beats)) -> f64| {
        beats.iter().map(|it| (it.1.0 - middle) * value(it)).sum::<f64>()
    };
    (beats.len() > 1).then(|| Bpm(60.0 * moment(|it| it.1.0) / moment(|it| it.0.0)))
}

/// A steady `bpm` through the beats of a take whose own tempo is `sung`.
fn steady(beats: &[(Seconds, Beats)], bpm: Bpm, sung: Bpm) -> Placement {
    // At another tempo than the singer's only the opening can be on the beat.
    let shared = if (bpm.0 / sung.0 - 1.0).abs() < SAME_TEMPO { beats } else { &beats[..1] };
    let bar_one = shared.iter().map(|&(time, position)| (time - bpm.seconds(position)).0).sum::<f64>();
    Placement::new(bpm, Seconds(bar_one / shared.len() as f64))
}

#[cfg(test)]
mod tests;
