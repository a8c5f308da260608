//! From a file to the piano roll in one call.

use std::path::PathBuf;

use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode, Result};
use humroll_score::{Auto, Bpm, ChannelIndex, Grid, Meter, Note, PatternNumber, Timing, generate};
use humroll_session::{Effect, Job, Session};
use humroll_sketch::{Lane, Settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;

use super::{Survey, TempoAndKey};
use crate::{
    declare::AnyObject,
    fl::{Destination, add_in_beats, policy_of},
    fl_call::in_fl,
    operation::{Operation, destroys},
    report::as_confidence,
    topic::Topic,
    voice::{NoteFilter, Sent, Transcript},
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Audio.with([destroys(
        "audio_melody_to_piano_roll",
        melody_to_piano_roll,
        "Writes the notes of a voice memo or other audio file to the piano roll, on the grid and in key, whatever FL's \
         tempo. With polyphonic, its chords. Gives the file's tempo and key. For a whole song from it, use take_import.",
    )])
}

#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AudioMelodyToPianoRoll {
    path: PathBuf,
    /// The file's tempo. Left out, the detected one, or else FL's. FL's own is left as it is.
    #[schemars(range(min = 10, max = 522))]
    bpm: Option<f64>,
    /// Such as "1/8" or "1/8T". "off" keeps the file's timing, from its start.
    #[serde_inline_default(Grid::SIXTEENTH)]
    grid: Grid,
    /// When the first bar starts in the file. Left out, it is found.
    #[schemars(range(min = 0, max = 7200))]
    bar_one_sec: Option<f64>,
    /// Moves each note to the nearest of the key that was found.
    #[serde_inline_default(true)]
    snap_to_detected_key: bool,
    #[serde(default)]
    #[schemars(range(min = -127, max = 127))]
    transpose_semitones: i64,
    /// Notes that the transcriber is less sure of are left out.
    #[serde_inline_default(0.3)]
    #[schemars(range(min = 0, max = 1))]
    min_confidence: f64,
    /// Uses Basic Pitch, which hears chords. Its first use downloads 18 MB.
    #[serde(default)]
    polyphonic: bool,
    /// Left out, the notes that humroll wrote there are replaced, and the producer's stay. True removes
    /// those too, and false only adds.
    clear_first: Option<bool>,
    /// From 0. Left out, the selected channel.
    channel: Option<ChannelIndex>,
    /// From 1. Left out, the current pattern.
    pattern: Option<PatternNumber>,
}

#[derive(Serialize)]
struct MelodySent {
    #[serde(flatten)]
    sent: Sent,
    /// Its tempo is the one at which the notes were placed.
    #[serde(flatten)]
    found: TempoAndKey,
    meter: Meter,
    /// What was done, in a line.
    summary: String,
    heard: Transcript,
}

fn melody_to_piano_roll(
    arguments: AudioMelodyToPianoRoll,
    session: &Session,
    job: &Job,
) -> Result<AnyObject<MelodySent>> {
    let survey = Survey::of_file(session, job, &arguments.path)?;
    let filter = NoteFilter::keeping_all(arguments.polyphonic);
    let heard = filter.transcribe(session, job, &survey, None, arguments.path.clone())?;
    let heard = heard.only_confident(arguments.min_confidence)?;

    let project = session.fl().project().ok();
    let given = arguments.bpm.map(Bpm).filter(|&bpm| Some(bpm) != survey.found.bpm);
    let assumed =
        || survey.found.bpm.is_none().then(|| project.as_ref().map(|fl| fl.tempo).unwrap_or_default());
    let settings =
        Settings { engine: Some(filter.engine()), ..arguments.settings(&survey, given.or_else(assumed)) };
    let lane = survey.lane(session, job, &settings, None)?;
    let notes = arguments.notes_of(&lane, survey.found)?;

    let to = Destination {
        channel: arguments.channel,
        pattern: arguments.pattern,
        policy: policy_of(arguments.clear_first),
    };
    let sent =
        in_fl(session, job, "piano_roll_add_notes", Effect::Destroys, |fl| add_in_beats(fl, to, &notes));
    let mut sent = sent.map_err(|error| heard.added_to(error))?;
    let meter = lane.song.meter;
    if let Some(fl) = project.filter(|fl| !fl.is_meter_guessed && fl.meter.bar() != meter.bar()) {
        sent.warnings.push(format!(
            "The file is in {meter} and FL in {}, so their bars differ. transport_set_time_signature changes FL's.",
            fl.meter
        ));
    }
    let found = match given {
        Some(_) => TempoAndKey {
            bpm: given,
            bpm_confidence: as_confidence(lane.tempo_confidence().unwrap_or(1.0)),
            ..survey.found
        },
        None => TempoAndKey { bpm: Some(lane.phrase.placement.bpm()), ..survey.found },
    };
    Ok(AnyObject(MelodySent { sent, found, meter, summary: lane.summary(), heard }))
}

impl AudioMelodyToPianoRoll {
    /// `bpm` is a tempo that was not found in the file.
    fn settings(&self, survey: &Survey, bpm: Option<Bpm>) -> Settings {
        let mut settings = Settings {
            grid: Some(self.grid),
            least_confidence: self.min_confidence.try_into().ok(),
            bpm: bpm.map(Auto::Given),
            bar_one: self.bar_one_sec.map(|time| Auto::Given(Seconds(time))),
            ..Settings::default()
        };
        if self.grid == Grid::OFF {
            settings.bpm = bpm.or(survey.found.bpm).map(Auto::Given);
            settings.timing = Some(Timing::Keep);
            settings.bar_one.get_or_insert(Auto::Given(Seconds(0.0)));
        } else if self.bpm.is_some() && self.bar_one_sec.is_some() {
            // Whoever knows both has a file that was played to a click.
            settings.bpm = self.bpm.map(|bpm| Auto::Given(Bpm(bpm)));
            settings.timing = Some(Timing::Keep);
        } else if bpm.is_some() {
            settings.timing = Some(Timing::Fit);
        }
        settings
    }

    fn notes_of(&self, lane: &Lane, found: TempoAndKey) -> Result<Vec<Note>> {
        let key = found.key.filter(|_| self.snap_to_detected_key);
        let moved = |note: Note| {
            let in_key = key.map_or(note.midi, |key| key.snap(note.midi.into()));
            Ok(Note { midi: generate::shifted(in_key, self.transpose_semitones)?, ..note })
        };
        let notes: Vec<Note> = lane.output_notes().into_iter().map(moved).collect::<Result<_>>()?;
        if notes.is_empty() {
            return Err(Error::new(ErrorCode::NoNotes, format!("Nothing was written. {}", lane.summary())));
        }
        Ok(notes)
    }
}
