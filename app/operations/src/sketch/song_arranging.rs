//! A whole arrangement for a melody, in one call.

use humroll_error::{Error, ErrorCode, Result};
use humroll_score::{
    Note, NoteNumber, Share, Sound,
    arrange::{BassStyle, ChordChart, Interval, PlacedChord},
    generate::{DrumPart, DrumStyle, DrumVoice, Feel},
};
use humroll_session::{Job, Session};
use humroll_sketch::{Alteration, Lane, NoteEdits, Part, Sketch, Song};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    declare::{arguments, results},
    operation::{Operation, writes},
    topic::Topic,
};

const DRUMS: &str = "Drums";
/// Nearly every channel rack has these.
const KIT: [DrumVoice; 3] = [DrumVoice::Kick, DrumVoice::Snare, DrumVoice::ClosedHat];
const BARS_TO_A_FILL: usize = 4;
/// Under this confidence, a key is more often wrong than right.
const LEAST_SURE_KEY: f64 = 0.5;
const MIDDLE_C: u8 = 60;
/// Other progressions are offered only while they are short enough to read.
const MOST_CHORDS_OFFERED: usize = 32;

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([writes(
        "song_arrange",
        arrange,
        "Adds lanes of chords, bass and drums that fit the melody of the sketch, for as many bars as it has. Called \
         again, it replaces its own. Then song_send puts all lanes in FL.",
    ).verified_on_success()])
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum PartName {
    Chords,
    Bass,
    Drums,
    Harmony,
}

arguments! {
    struct SongArrange {
        /// The melody's lane. Left out, the newest melody.
        lane: Option<String>,
        #[serde_inline_default(vec![PartName::Chords, PartName::Bass, PartName::Drums])]
        #[schemars(length(min = 1, max = 4))]
        parts: Vec<PartName>,
        /// Such as "Am F C G" or "i-VI-III-VII", repeated to the end. Left out, the best fit.
        #[schemars(length(max = 4000))]
        chords: Option<String>,
        /// Of each chord.
        #[serde_inline_default(1.0)]
        #[schemars(range(min = 0.25, max = 16))]
        chord_bars: f64,
        /// For fitted chords.
        #[serde(default)]
        sevenths: bool,
        #[serde_inline_default(BassStyle::Groove)]
        bass_style: BassStyle,
        /// The bass plays on the kicks.
        #[serde(default)]
        on_kick: bool,
        /// The bass slides into each chord, as an 808 does.
        #[serde(default)]
        slides: bool,
        #[serde_inline_default(DrumStyle::FourOnFloor)]
        drum_style: DrumStyle,
    }
}

results! {
    struct Arranged {
        song: Song,
        /// The name of the melody's lane.
        melody: String,
        /// The chords that were written.
        #[serde(skip_serializing_if = "Option::is_none")]
        chords: Option<String>,
        /// Others that fit, for `chords`.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        other_chords: Vec<String>,
        /// The lanes that were written. lane_read gives their notes.
        lanes: Vec<Written>,
        /// Why the parts may not suit the melody.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    }

    struct Written {
        lane: String,
        name: String,
        note_count: usize,
    }
}

fn arrange(arguments: SongArrange, session: &Session, job: &Job) -> Result<Arranged> {
    session.change_sketch(job, Alteration::Adds, |sketch| {
        let melody = melody_of(sketch, arguments.lane.as_deref())?;
        let mut own = sketch.lanes();
        own.retain(|lane| lane.id != melody.id && lane.is_drawn() && sketch.is_of_agent(lane));
        sketch.in_one_step(|sketch| arguments.write(sketch, &melody, &own))
    })
}

/// The lane that is named; or else the newest that is no part made for another, and rather one with a take.
fn melody_of(sketch: &Sketch, lane: Option<&str>) -> Result<Lane> {
    if lane.is_some() {
        return Ok(sketch.lane(lane)?);
    }
    let mut lanes = sketch.lanes();
    lanes.retain(|lane| lane.drums.is_none() && lane.unmuted().next().is_some());
    let is_part = |lane: &Lane| Part::LANE_NAMES.contains(&lane.name.as_str());
    lanes.into_iter().max_by_key(|lane| (!is_part(lane), lane.has_take)).ok_or_else(|| {
        Error::new(ErrorCode::NoNotes, "The sketch has no melody yet. Add one with take_import or lane_add.")
    })
}

impl SongArrange {
    /// A part goes into that one of the agent's `own` lanes which has its name, or else into a new one.
    fn write(&self, sketch: &mut Sketch, melody: &Lane, own: &[Lane]) -> Result<Arranged> {
        let earlier = |name: &str| own.iter().rfind(|lane| lane.name == name);
        let add = |sketch: &mut Sketch, part: Part| {
            sketch.add_part(Some(&melody.id), &part, earlier(part.lane_name()).map(|lane| lane.id.as_str()))
        };
        let is_wanted = |part| self.parts.contains(&part);
        let has_chords = melody.chord_lane(&sketch.lanes()).is_some();
        let mut lanes = Vec::new();
        let mut names = Vec::new();

        // A bassline is made from the chords.
        if is_wanted(PartName::Chords) || self.chords.is_some() || (is_wanted(PartName::Bass) && !has_chords)
        {
            let mut progressions = self.progressions(melody)?;
            let shown = if progressions[0].1.len() > MOST_CHORDS_OFFERED { 1 } else { usize::MAX };
            names.extend(progressions.iter().take(shown).map(|(name, _)| name.clone()));
            lanes.push(add(sketch, Part::Chords(progressions.swap_remove(0).1))?);
        }
        // It may play on the kicks too.
        if is_wanted(PartName::Drums) {
            lanes.push(self.write_drums(sketch, melody, earlier(DRUMS))?);
        }
        if is_wanted(PartName::Bass) {
            let Self { bass_style: style, on_kick, slides, .. } = *self;
            lanes.push(add(sketch, Part::Bass { style, lowest: NoteNumber::LOWEST_BASS, on_kick, slides })?);
        }
        if is_wanted(PartName::Harmony) {
            lanes.push(add(sketch, Part::Harmony(Interval::ThirdAbove))?);
        }

        let mut names = names.into_iter();
        let written =
            |lane: Lane| Written { note_count: lane.phrase.notes.len(), lane: lane.id, name: lane.name };
        Ok(Arranged {
            song: sketch.current_version().song(),
            melody: melody.name.clone(),
            chords: names.next(),
            other_chords: names.collect(),
            lanes: lanes.into_iter().map(written).collect(),
            warnings: self.doubt_of_key(melody).into_iter().chain(doubt_of_register(melody)).collect(),
        })
    }

    fn doubt_of_key(&self, melody: &Lane) -> Option<String> {
        let is_unsure = melody.key_confidence()? < LEAST_SURE_KEY;
        let others = Vec::from_iter(melody.runner_up_keys().map(|key| key.to_string()));
        (is_unsure && self.chords.is_none() && !others.is_empty()).then(|| {
            format!("The key is uncertain, and may be {}. song_set changes it, with change {{key}}; then arrange again.", others.join(" or "))
        })
    }

    /// The one to write, and then others that fit. Each comes after its text.
    fn progressions(&self, melody: &Lane) -> Result<Vec<(String, Vec<PlacedChord>)>> {
        let meter = melody.song.meter;
        let (key, fitted) = melody.progressions(meter.bar() * self.chord_bars, self.sevenths)?;
        let Some(text) = &self.chords else {
            let name = |chords: &[PlacedChord]| {
                Vec::from_iter(chords.iter().map(|it| it.chord.name_in(key))).join(" ")
            };
            return Ok(fitted.into_iter().map(|it| (name(&it.chords), it.chords)).collect());
        };
        let span = melody.accompanied_bars();
        let chart =
            ChordChart::parse(text, Some(key), meter)?.lasting((span.end - span.start) / self.chord_bars)?;
        let placed = |&PlacedChord { start, length, chord }: &PlacedChord| PlacedChord {
            start: span.start + start * self.chord_bars,
            length: length * self.chord_bars,
            chord,
        };
        Ok(vec![(chart.to_string(), chart.chords().iter().map(placed).collect())])
    }

    fn write_drums(&self, sketch: &mut Sketch, melody: &Lane, earlier: Option<&Lane>) -> Result<Lane> {
        let hits = self.hits(melody)?;
        let Some(earlier) = earlier else {
            return Ok(sketch.add_lane(&hits, &melody.settings_for_part(DRUMS.to_owned(), Sound::Drums))?);
        };
        let delete = earlier.phrase.notes.iter().map(|hit| hit.id).collect();
        sketch.edit(Some(&earlier.id), &NoteEdits { add: hits, delete, ..NoteEdits::default() }, None)?;
        Ok(sketch.lane(Some(&earlier.id))?)
    }

    fn hits(&self, melody: &Lane) -> Result<Vec<Note>> {
        let meter = melody.song.meter;
        let span = melody.accompanied_bars();
        // Swung drums would rub against a straight melody.
        let swing = melody.settings.swing.map_or(0.0, Share::get);
        let part = DrumPart {
            groove: self.drum_style.into(),
            meter,
            bars: ((span.end - span.start).0 / meter.bar().0).round() as i64,
            feel: Feel { swing, ..self.drum_style.feel() },
            fill_every: BARS_TO_A_FILL,
            kit: KIT.into(),
            seed: 0,
        };
        Ok(part.hits()?.into_iter().map(|(_, hit)| Note { start: span.start + hit.start, ..hit }).collect())
    }
}

/// Many people hum an octave or two below where a lead plays.
fn doubt_of_register(melody: &Lane) -> Option<String> {
    let highest = melody.unmuted().map(|it| it.note.midi).max()?;
    (highest.get() < MIDDLE_C).then(|| {
        "The melody lies below the chords, near the bass. lane_set with transpose 12 or 24 lifts it."
            .to_owned()
    })
}
