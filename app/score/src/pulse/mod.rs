//! Inferring tempo, bar 1 and drift from the notes of a take without a click.

mod clock;
mod follow;
mod rhythm;

use std::ops::RangeInclusive;
use std::{fmt, str::FromStr};

use humroll_dsp::{Seconds, SungNote};
use serde::{Deserialize, Serialize};

use crate::text::{ParseError, stored_as_text};
use crate::{Auto, Beats, Bpm, Meter, Placement};

const TEMPOS: RangeInclusive<Bpm> = Bpm(56.0)..=Bpm(216.0);

/// The ratio by which a singer may have missed the tempo that they give.
const TEMPO_TOLERANCE: f64 = 1.13;

/// Fewer notes than this have no tempo.
const FEWEST_NOTES: usize = 4;

/// A tune does not start with a note that is less sure than this: that is a cough or a false start.
const SOLID: f32 = 0.3;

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

/// What is known about how a take lies on the bars.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pulse {
    /// The tempo at which it was sung.
    pub bpm: Auto<Bpm>,
    /// When bar 1 starts.
    pub bar_one: Auto<Seconds>,
    /// The time signature.
    pub meter: Meter,
    /// Whether the beat follows the singer's.
    pub timing: Timing,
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

impl Pulse {
    /// Finds the beat of one voice.
    pub fn infer(&self, notes: &[SungNote]) -> InferredBeat {
        InferredBeat { placement: self.place(notes), on_grid: None }
    }

    /// Lays one voice on the bars, inferring whatever is not given.
    pub fn place(&self, notes: &[SungNote]) -> Placement {
        let fits = self.timing.fits(self.bpm);
        if let (false, Auto::Given(bpm), Auto::Given(bar_one)) = (fits, self.bpm, self.bar_one) {
            return Placement::new(bpm, bar_one);
        }
        let notes = &notes[notes.iter().position(|note| note.confidence >= SOLID).unwrap_or(0)..];
        let beats = self.beats(notes);
        let placement = match (mean_tempo(&beats), self.bpm.given()) {
            (None, bpm) => {
                Placement::new(bpm.unwrap_or_default(), notes.first().map_or(Seconds(0.0), |it| it.onset))
            }
            // The beats follow the singer whatever the tempo is called, so it may as well be a round one.
            (Some(sung), bpm) if fits => Placement::following(bpm.unwrap_or(Bpm(sung.0.round())), beats),
            (Some(sung), bpm) => steady(&beats, bpm.unwrap_or(Bpm((sung.0 * 100.0).round() / 100.0)), sung),
        };
        self.bar_one.given().map_or(placement.clone(), |time| placement.with_bar_one(time))
    }

    fn beats(&self, notes: &[SungNote]) -> Vec<(Seconds, Beats)> {
        if notes.len() < FEWEST_NOTES {
            return Vec::new();
        }
        let heard = follow::beats(notes, self.meter, TEMPOS);
        let Some(given) = self.bpm.given() else { return heard };
        // Half or double the tempo that was heard is the same beat under another name.
        let octaves = mean_tempo(&heard).map(|sung| (given.0 / sung.0).log2());
        match octaves.filter(|octaves| (octaves - octaves.round()).abs() < TEMPO_TOLERANCE.log2()) {
            Some(octaves) => {
                heard.iter().map(|&(time, position)| (time, position * octaves.round().exp2())).collect()
            }
            None => follow::beats(
                notes,
                self.meter,
                Bpm(given.0 / TEMPO_TOLERANCE)..=Bpm(given.0 * TEMPO_TOLERANCE),
            ),
        }
    }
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
    let shared = if (bpm.0 / sung.0 - 1.0).abs() < 0.005 { beats } else { &beats[..1] };
    let bar_one = shared.iter().map(|&(time, position)| (time - bpm.seconds(position)).0).sum::<f64>();
    Placement::new(bpm, Seconds(bar_one / shared.len() as f64))
}

#[cfg(test)]
mod tests;
