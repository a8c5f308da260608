//! The parts that go with a melody: chords, a bassline and a harmony; and changing one chord.

use std::ops::Range;

use humroll_error::ErrorCode;
use humroll_score::{
    Beats, Key, KeyChoice, Note, NoteNumber, Sound, Tuning,
    arrange::{
        self, BassStyle, Bassline, Chord, ChordChart, ChordPart, ChordPlan, Interval, PlacedChord, Register,
        Revoiced, Suggestion,
    },
    generate::{DrumVoice, GenerateError},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Sketch;
use crate::{
    Lane, LaneNote, NoteChange, NoteEdits, Settings, Version,
    error::{Result, SketchError},
};

/// A part that goes with a lane.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Part {
    /// These chords, in the inversions that lead most smoothly from one to the next.
    Chords(Vec<PlacedChord>),
    /// A line on the roots of the lane's chords, or else of the newest lane that has chords.
    Bass {
        /// How it plays each chord.
        style: BassStyle,
        /// It stays in the two octaves from this MIDI number up.
        lowest: NoteNumber,
        /// Whether it plays on the kicks of the newest drum lane.
        #[serde(default)]
        on_kick: bool,
        /// Whether slide notes lead into its changes of chord.
        #[serde(default)]
        slides: bool,
    },
    /// A second voice for the lane's melody, which keeps to the song's chords.
    Harmony(Interval),
}

impl Part {
    /// The names of the lanes that parts go to.
    pub const LANE_NAMES: [&str; 3] = ["Chords", "Bass", "Harmony"];

    /// The name of its lane.
    pub fn lane_name(&self) -> &'static str {
        let [chords, bass, harmony] = Self::LANE_NAMES;
        match self {
            Self::Chords(_) => chords,
            Self::Bass { .. } => bass,
            Self::Harmony(_) => harmony,
        }
    }

    /// What plays it, where it goes with `lane`.
    pub fn sound(&self, lane: &Lane) -> Sound {
        match self {
            Self::Chords(_) => Sound::Chords,
            Self::Bass { .. } => Sound::Bass,
            Self::Harmony(_) => lane.sound(),
        }
    }
}

impl From<GenerateError> for SketchError {
    fn from(error: GenerateError) -> Self {
        Self::refused(ErrorCode::BadArguments, format!("{error}.")).with("valid", error.valid)
    }
}

impl Lane {
    /// The chords that it plays, where they are shown.
    pub fn chords(&self) -> impl Iterator<Item = PlacedChord> {
        self.shown().played_chords().iter().map(|found| found.placed)
    }

    /// The one of `lanes` whose chords go with it: itself if it has any, and else the newest that has.
    pub fn chord_lane<'a>(&'a self, lanes: &'a [Self]) -> Option<&'a Self> {
        std::iter::once(self).chain(lanes.iter().rev()).find(|lane| lane.chords().next().is_some())
    }

    /// The key in which parts for it are made: the song's, unless its own notes are in another.
    pub fn key_for_parts(&self) -> Option<Key> {
        let is_elsewhere = |key: &Key| self.phrase.shift_into(*key).is_some();
        let guessed = || {
            let played = |it: &LaneNote| LaneNote::as_played(&it.note, &self.phrase.placement);
            Tuning::of_chords(&Vec::from_iter(self.unmuted().map(played)), KeyChoice::Auto).likeliest_key()
        };
        self.song.key.filter(|key| !is_elsewhere(key)).or_else(|| self.key()).or_else(guessed)
    }

    /// Progressions of chords of this `length` that fit its melody. A pickup gets no chord.
    pub fn progressions(&self, length: Beats, sevenths: bool) -> Result<(Key, Vec<Suggestion>), SketchError> {
        let (key, melody) = self.melody()?;
        let plan = ChordPlan { key, span: self.accompanied_bars(), chord_length: length, sevenths };
        Ok((key, plan.suggestions(&melody)?))
    }

    /// The bars in which parts for it play: its own, after any pickup.
    pub fn accompanied_bars(&self) -> Range<Beats> {
        let bars = self.bars();
        let start = Some(self.shown().downbeat.max(bars.start)).filter(|&start| start < bars.end);
        start.unwrap_or(bars.start)..bars.end
    }

    fn melody(&self) -> Result<(Key, Vec<Note>)> {
        let notes = Vec::from_iter(self.unmuted().map(|it| it.note.clone()));
        let key = self.key_for_parts().filter(|_| self.drums.is_none() && !notes.is_empty());
        let message = || format!("{:.64} has no melody. Hum one, or choose another lane.", self.name);
        Ok((key.ok_or_else(|| SketchError::refused(ErrorCode::NoNotes, message()))?, notes))
    }

    /// The settings of a new lane that is to line up with it in FL Studio.
    pub fn settings_for_part(&self, name: String, sound: Sound) -> Settings {
        let Settings { pattern, bar, .. } = self.settings;
        Settings { name: Some(name), sound: Some(sound), pattern, bar, ..Settings::default() }
    }
}

impl Version {
    /// The notes of a part that goes with `lane`.
    pub fn notes_of(&self, part: &Part, lane: &Lane) -> Result<Vec<Note>, SketchError> {
        let lanes = self.lanes();
        let chords = || Vec::from_iter(lane.chord_lane(&lanes).into_iter().flat_map(Lane::chords));
        let no_chords =
            || SketchError::refused(ErrorCode::NoNotes, "There are no chords yet. Add chords first.");
        let chart = |chords, key| ChordChart::new(chords, key, lane.song.meter).ok_or_else(no_chords);
        let notes = match *part {
            Part::Chords(ref chords) => ChordPart::default().notes(&chart(chords.clone(), None)?)?,
            Part::Bass { style, lowest, on_kick, slides } => {
                // The inversions of a chord lane come from its voicing, and are not meant for the bass.
                let on_root = |it: PlacedChord| PlacedChord { chord: it.chord.in_root_position(), ..it };
                let chart = chart(chords().into_iter().map(on_root).collect(), Some(lane.melody()?.0))?;
                let kicks = if on_kick { kicks_in(&lanes)? } else { Vec::new() };
                Bassline { kicks, slides, ..Bassline::new(style, Register::From(lowest)) }.under(&chart)?
            }
            Part::Harmony(interval) => {
                let (key, melody) = lane.melody()?;
                arrange::second_voice(&melody, key, &chords(), interval)
            }
        };
        notes.iter().try_for_each(Note::check).map_err(SketchError::BadNote)?;
        Ok(notes)
    }
}

/// Where the newest of `lanes` that has kicks plays them.
fn kicks_in(lanes: &[Lane]) -> Result<Vec<Beats>> {
    let kicks = |lane: &Lane| {
        let hits = lane.unmuted().filter(|it| it.note.midi == DrumVoice::Kick.general_midi());
        Vec::from_iter(hits.map(|it| it.note.start))
    };
    let found = lanes.iter().rev().filter(|lane| lane.drums.is_some()).map(kicks).find(|it| !it.is_empty());
    let message = "No drum lane has a kick for the bass to play on. Add drums first.";
    found.ok_or_else(|| SketchError::refused(ErrorCode::NoNotes, message))
}

impl Sketch {
    /// Adds a part that goes with `lane`, as one step: in a new lane, or in place of the notes of the lane `replaced`.
    pub fn add_part(
        &mut self,
        lane: Option<&str>,
        part: &Part,
        replaced: Option<&str>,
    ) -> Result<Lane, SketchError> {
        let lane = self.lane(lane)?;
        let add = self.running.notes_of(part, &lane)?;
        let Some(replaced) = replaced else {
            return self
                .add_lane(&add, &lane.settings_for_part(part.lane_name().to_owned(), part.sound(&lane)));
        };
        let replaced = self.lane(Some(replaced))?;
        let delete = replaced.phrase.notes.iter().filter(|it| !it.is_generated()).map(|it| it.id).collect();
        self.edit(Some(&replaced.id), &NoteEdits { add, delete, ..NoteEdits::default() }, None)?;
        self.lane(Some(&replaced.id))
    }

    /// Changes the chord that `lane` plays at `position`, as one step. A bass lane without a take follows, if it plays
    /// that chord's root first. Returns the names of those that did.
    pub fn change_chord(
        &mut self,
        lane: Option<&str>,
        position: Beats,
        to: Revoiced,
    ) -> Result<Vec<String>, SketchError> {
        let lane = self.lane(lane)?;
        let found = lane.shown().played_chords().iter().find(|found| found.placed.covers(position));
        let missing =
            || format!("{:.64} plays no chord at beat {}. Choose one of its chords.", lane.name, position.0);
        let found = found.ok_or_else(|| SketchError::refused(ErrorCode::NotFound, missing()))?;
        let unmuted = Vec::from_iter(lane.unmuted());
        if found.notes.iter().any(|&index| unmuted[index].is_generated()) {
            let message =
                "Note FX have made this chord. Choose Turn into notes under Note FX, and then change it.";
            return Err(SketchError::refused(ErrorCode::MadeNote, message));
        }
        let notes = Vec::from_iter(unmuted.iter().map(|it| it.note.clone()));
        let delete = found.notes.iter().map(|&index| unmuted[index].id).collect();
        let edits = NoteEdits { add: found.changed(&notes, to), delete, ..NoteEdits::default() };

        let others = self.lanes().into_iter().filter(|other| other.id != lane.id);
        let basses =
            Vec::from_iter(others.filter_map(|it| Some((following(&it, found.placed, to.chord())?, it))));
        self.in_one_step(|sketch| {
            sketch.edit(Some(&lane.id), &edits, None)?;
            basses.iter().try_for_each(|(edits, bass)| sketch.edit(Some(&bass.id), edits, None).map(drop))
        })?;
        Ok(basses.into_iter().map(|(_, bass)| bass.name).collect())
    }
}

/// The edits by which `lane` follows as the chord `old` becomes `new`, if it is a bassline under that.
fn following(lane: &Lane, old: PlacedChord, new: Chord) -> Option<NoteEdits> {
    let is_under = |it: &&LaneNote| !it.is_generated() && old.covers(it.note.start + Lane::SLIGHTLY_EARLY);
    let notes = Vec::from_iter(lane.unmuted().filter(is_under));
    let is_bass = lane.is_drawn() && matches!(lane.sound(), Sound::Bass | Sound::EightOhEight);
    notes.first().filter(|first| is_bass && first.note.midi.pitch_class() == old.chord.root())?;
    let moved = |it: &&LaneNote| {
        let midi = old.chord.bass_note_for(it.note.midi, new);
        (midi != it.note.midi).then(|| NoteChange { id: it.id, to: Note { midi, ..it.note.clone() } })
    };
    let change = Vec::from_iter(notes.iter().filter_map(moved));
    (!change.is_empty()).then(|| NoteEdits { change, ..NoteEdits::default() })
}
