//! Inferring tempo, bar 1 and drift from the notes of a take without a click.

mod confidence;
mod file;
mod kalman;
mod meter;
mod rhythm;
mod search;
mod tempo;

use std::{fmt, str::FromStr};

use humroll_dsp::{Seconds, SungNote};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::confidence::tempo_confidence;
use self::search::BeatTrack;
use self::tempo::{FEWEST_NOTES, TEMPO_TOLERANCE, TEMPOS, mean_tempo, octave_between, steady};
use crate::text::{ParseError, stored_as_text};
use crate::{Auto, Beats, Bpm, Meter, Placement};

/// Where the project's beat and the singer's own are the same one, how much likelier the take may be with the
/// singer's, as a natural logarithm. That can be any of a dozen tempos, and the project's is one.
const LOG_ODDS_FOR_SAME_BEAT: f64 = 2.5;

/// Where they are not, how much likelier it must be with the project's. Sixteenths and triplets at almost any
/// tempo pass near a few loose onsets, and a chance fit garbles a rhythm that the singer's beat would have kept.
const LOG_ODDS_AGAINST_OTHER_BEAT: f64 = 1.5;

/// Two beats are the same if they never part by this much, which would put a note on another sixteenth.
const SAME_BEAT: Beats = Beats(0.125);

/// A tune does not start with a note that is less sure than this: that is a cough or a false start.
const LEAST_FIRST_CONFIDENCE: f32 = 0.3;

/// A groove has sixteenths where a tune has eighths, so one that seems faster than this has half the tempo. Drum and
/// bass is just below it.
const FASTEST_GROOVE: Bpm = Bpm(179.0);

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
    /// The tempo that its file states. It overrules `project_bpm`, unless the notes contradict it.
    pub stated_bpm: Option<Bpm>,
    /// The length of its file, which may be that of a loop.
    pub length: Option<Seconds>,
    /// Whether its first note is known to be no pickup.
    pub starts_on_downbeat: bool,
    /// Whether its notes are drum hits.
    pub is_drums: bool,
}

/// Where a tempo comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TempoSource {
    /// A setting, the beat that the take was sung to, or a MIDI file.
    Given,
    /// The audio file's acid chunk, tags or name.
    Stated,
    /// The file's length, which is that of a loop.
    LoopLength,
    /// The rhythm of the notes.
    Notes,
    /// FL Studio's project.
    Project,
    /// None was looked for. The tempo only gives the notes their beats.
    Assumed,
    /// There are too few notes to tell. The tempo only gives them their beats.
    Unknown,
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
    /// Where the tempo comes from, if the tracker's settings do not show that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<TempoSource>,
}

impl InferredBeat {
    fn new(placement: Placement, source: Option<TempoSource>) -> Self {
        Self { placement, on_grid: None, source }
    }
}

impl BeatTracker {
    /// Finds the beat of one voice.
    pub fn infer(&self, notes: &[SungNote]) -> InferredBeat {
        if self.bpm.given().is_some() || self.tempo_map.is_some() {
            return InferredBeat::new(self.place(notes), None);
        }
        if let Some(beat) = self.by_file(notes) {
            return beat;
        }
        match (self.project_bpm, self.timing) {
            (Some(bpm), Timing::Auto) => self.for_project(from_first_confident(notes), bpm),
            (Some(bpm), Timing::Keep) => {
                InferredBeat::new(self.at(bpm).place(notes), Some(TempoSource::Assumed))
            }
            _ => {
                let are_too_few = from_first_confident(notes).len() < FEWEST_NOTES;
                InferredBeat::new(self.place(notes), are_too_few.then_some(TempoSource::Unknown))
            }
        }
    }

    /// The time signature of one voice: 4/4, unless it is clearly 3/4 or 6/8.
    pub fn likeliest_meter(&self, notes: &[SungNote]) -> Meter {
        let notes = from_first_confident(notes);
        let usual = Meter::default();
        // The evidence for threes is which notes are long, and a hit's length says only which drum it is.
        if self.is_drums {
            return usual;
        }
        let is_believed = |&bpm: &Bpm| file::at_stated_tempo(notes, usual, bpm, self.length).is_some();
        let stated = self.stated_bpm.filter(is_believed);
        let found = meter::likeliest(notes, stated, self.length);
        // Accents in threes within whole bars of four are syncopation.
        let loops_in = |meter| self.length.and_then(|length| file::as_loop(notes, meter, length)).is_some();
        if found != usual && stated.is_none() && loops_in(usual) && !loops_in(found) { usual } else { found }
    }

    fn at(&self, bpm: Bpm) -> Self {
        Self { bpm: Auto::Given(bpm), ..self.clone() }
    }

    /// The beat that the file states, or that its length implies.
    fn by_file(&self, notes: &[SungNote]) -> Option<InferredBeat> {
        let sure = from_first_confident(notes);
        let stated =
            self.stated_bpm.and_then(|bpm| file::at_stated_tempo(sure, self.meter, bpm, self.length));
        if let Some(stated) = stated {
            let placement = match self.timing {
                Timing::Fit => self.at(stated.bpm()).place(notes),
                _ => self.at_bar_one(stated),
            };
            return Some(InferredBeat::new(placement, Some(TempoSource::Stated)));
        }
        // In a project, a loop's length counts only once there is a grid.
        let length = self.length.filter(|_| self.project_bpm.is_none() && self.timing != Timing::Fit)?;
        let looped = self.as_loop(sure, length)?;
        Some(InferredBeat::new(self.at_bar_one(looped), Some(TempoSource::LoopLength)))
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
        let own = (notes.len() >= FEWEST_NOTES).then(|| self.freely(notes));
        let Some((own, sung)) = own.and_then(|own| mean_tempo(&own.beats).map(|sung| (own, sung))) else {
            return InferredBeat::new(self.at_bar_one(from_first_note(notes, project)), None);
        };
        if let Some(looped) = self.length.and_then(|length| self.as_loop(notes, length)) {
            let factor = octave_between(looped.bpm(), project).unwrap_or(1.0);
            let on_grid = self.at_bar_one(looped.scaled(factor, Bpm(looped.bpm().0 * factor)));
            let placement = self.at_bar_one(Placement::new(project, Seconds(0.0)));
            let on_grid = Some(on_grid).filter(|it| *it != placement);
            return InferredBeat { placement, on_grid, source: None };
        }
        if let Some(kept) = self.fitting(notes, project, &own, sung) {
            return InferredBeat::new(self.at_bar_one(kept), None);
        }
        // A singer who was near the project's tempo meant its beat, and not half or double of that.
        let factor = octave_between(sung, project).unwrap_or(1.0);
        let bpm = Bpm((sung.0 * factor).round().clamp(Bpm::MIN.0, Bpm::MAX.0));
        let following = Placement::following(sung, own.beats.clone()).scaled(factor, bpm);
        let (first_time, first_position) = own.beats[0];
        let kept = Placement::new(project, first_time - project.seconds(first_position * factor));
        InferredBeat {
            placement: self.at_bar_one(kept),
            on_grid: Some(self.at_bar_one(following)),
            source: None,
        }
    }

    /// The project's steady beat, if the notes fit it. Their `own` beat has the tempo `sung`.
    fn fitting(&self, notes: &[SungNote], project: Bpm, own: &BeatTrack, sung: Bpm) -> Option<Placement> {
        let clicked = self.without_false_pickup(search::to_click(notes, self.meter, project, TEMPOS)?);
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

    fn freely(&self, notes: &[SungNote]) -> BeatTrack {
        let mut track = self.without_false_pickup(meter::freely(notes, self.sung_meter(notes)));
        if mean_tempo(&track.beats).is_some_and(|bpm| self.is_double_time(bpm)) {
            track.beats.iter_mut().for_each(|(_, position)| *position = *position / 2.0);
        }
        track
    }

    /// A project's 4/4 says nothing of the singer's. Counted in fours, a waltz would get half its tempo.
    fn sung_meter(&self, notes: &[SungNote]) -> Meter {
        let is_open = self.project_bpm.is_some() && self.meter == Meter::default();
        if is_open && self.likeliest_meter(notes) == meter::WALTZ { meter::WALTZ } else { self.meter }
    }

    fn as_loop(&self, notes: &[SungNote], length: Seconds) -> Option<Placement> {
        let looped = file::as_loop(notes, self.meter, length)?;
        let half = Bpm(looped.bpm().0 / 2.0);
        let is_halved = self.is_double_time(looped.bpm()) && self.meter.bars_in(length, half).is_some();
        Some(if is_halved { looped.scaled(0.5, half) } else { looped })
    }

    fn is_double_time(&self, heard: Bpm) -> bool {
        self.is_drums && heard > FASTEST_GROOVE
    }

    fn without_false_pickup(&self, mut track: BeatTrack) -> BeatTrack {
        if let Some(&(_, first)) = track.beats.first().filter(|_| self.starts_on_downbeat) {
            track.beats.iter_mut().for_each(|(_, position)| *position += -first);
        }
        track
    }

    fn beats(&self, notes: &[SungNote]) -> Vec<(Seconds, Beats)> {
        if notes.len() < FEWEST_NOTES {
            return Vec::new();
        }
        let heard = self.freely(notes).beats;
        let Some(given) = self.bpm.given() else { return heard };
        match mean_tempo(&heard).and_then(|sung| octave_between(sung, given)) {
            Some(factor) => heard.iter().map(|&(time, position)| (time, position * factor)).collect(),
            None => {
                let near = Bpm(given.0 / TEMPO_TOLERANCE)..=Bpm(given.0 * TEMPO_TOLERANCE);
                self.without_false_pickup(search::freely(notes, self.meter, near)).beats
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

#[cfg(test)]
mod tests;
