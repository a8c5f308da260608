//! Teaching the producer's drum sounds, from the microphone or from files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_score::DrumRow;
use humroll_session::{Job, Scheduling, Session};
use humroll_sketch::{Kit, Lane, NoteId, TaughtAudio, TaughtPart};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    kits::{self, KitReport},
    recording::Opened,
};
use crate::{
    handler::Call,
    operation::{Operation, destroys, writes},
    topic::Topic,
};

/// For a kit that the producer has not named.
const USUAL_KIT: &str = "My sounds";

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        writes("teach_start", TeachStart::run, "Starts recording examples of the producer's drum sounds.")
            .producer_only(),
        destroys(
            "teach_stop",
            TeachStop::run,
            "Stops that, and keeps the examples in a kit, in place of their rows' earlier ones.",
        )
        .producer_only(),
        writes("teach_cancel", TeachCancel::run, "Stops recording examples, and discards them.")
            .producer_only(),
        destroys(
            "kit_teach",
            KitTeach::run,
            "Keeps examples from audio files in a kit, in place of their rows' earlier ones.",
        )
        .producer_only(),
    ])
}

/// An audio file that holds hits of one drum alone.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TaughtFile {
    /// A row's name, or kick, snare, clhat or ophat. Any other name adds a row.
    pub row: String,
    /// The file.
    pub path: PathBuf,
}

pub(super) fn read_files(files: &[TaughtFile], job: &Job) -> Result<Vec<(TaughtAudio, TaughtPart)>> {
    let progress = &mut job.analysing("Listening to the examples.".to_owned());
    let read =
        |file: &TaughtFile| Ok((TaughtAudio::read(&file.path, progress)?, TaughtPart::whole(&file.row)));
    files.iter().map(read).collect()
}

/// What has been taught.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Taught {
    /// The kit as it is now kept.
    pub kit: KitReport,
    /// What was heard in each part or file that had hits.
    pub heard: Vec<HeardRow>,
    /// The lane's hits that have changed their row.
    pub followed: Vec<NoteId>,
    /// The parts without hits, and what was wrong with the recording.
    pub warnings: Vec<String>,
}

/// The examples of one row.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct HeardRow {
    /// Its name, as given.
    pub row: String,
    /// How many hits there were.
    pub hit_count: usize,
}

/// Adds `parts` to the kit called `name`, keeps that, and gives it to `lane`.
fn teach(
    session: &Session,
    job: &Job,
    lane: Option<&str>,
    name: Option<String>,
    mut parts: Vec<(TaughtAudio, TaughtPart)>,
) -> Result<Taught> {
    if parts.is_empty() {
        return Err(Error::new(
            ErrorCode::BadArguments,
            "There is nothing to teach. Give examples of one row at least.",
        ));
    }
    let count = |(audio, part): &(TaughtAudio, TaughtPart)| {
        Ok(HeardRow { row: part.row.clone(), hit_count: part.count_hits(audio)? })
    };
    let heard = parts.iter().map(count).collect::<Result<_>>()?;

    let lane = lane.map(|lane| session.current_version().lane(Some(lane))).transpose()?;
    let drums = lane.as_ref().and_then(|lane| lane.drums.as_ref());
    for (_, part) in &mut parts {
        // The kit does not know what this lane has renamed its kick to.
        let row = drums.and_then(|drums| DrumRow::named(&drums.rows, part.row.trim()));
        if let Some(standard) = row.filter(|row| row.drum().is_some()) {
            part.row = DrumRow::of_note(standard.note).name;
        }
    }
    let name = name
        .or_else(|| drums?.kit.clone())
        .or_else(|| session.view().preferences.kit.clone())
        .unwrap_or_else(|| USUAL_KIT.to_owned());

    let kit = kit_so_far(session, job, &name, lane.as_ref())?.taught(&parts)?;
    let kit = kits::store_of(session).save(&name, kit)?;
    let mut warnings = Vec::from_iter(kits::prefer(session, &kit).err().map(|error| error.message));
    let followed = match lane.map(|lane| kits::apply(session, Some(&lane.id), &kit)) {
        None => Vec::new(),
        Some(Ok(resorted)) => resorted.followed,
        Some(Err(error)) => {
            warnings.push(format!("The kit is kept, but the lane does not use it. {error}"));
            Vec::new()
        }
    };
    Ok(Taught { kit: KitReport::of(&kit), heard, followed, warnings })
}

/// The kit that is kept under `name`. A new one starts with what `lane` has been taught.
fn kit_so_far(session: &Session, job: &Job, name: &str, lane: Option<&Lane>) -> Result<Kit> {
    if kits::store_of(session).has(name)? {
        return kits::load(session, job, name);
    }
    let progress = &mut job.analysing("Listening to the kit.".to_owned());
    // A lane that has lost its taught sounds is to be taught again, so that must not fail.
    let of_lane =
        lane.and_then(|lane| session.current_version().taught_kit_of(Some(&lane.id), progress).ok());
    Ok(of_lane.unwrap_or_default())
}

/// The arguments of `kit_teach`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct KitTeach {
    /// The id or name of the lane that is to use the kit. Without one, no lane changes.
    pub lane: Option<String>,
    /// The kit's name. Without one, the lane's kit, the preferred one, or "My sounds".
    pub kit: Option<String>,
    /// The examples. If a file has no hits, nothing is taught.
    pub files: Vec<TaughtFile>,
}

impl Call for KitTeach {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Taught;

    fn run(self, session: &Session, job: &Job) -> Result<Taught> {
        teach(session, job, self.lane.as_deref(), self.kit, read_files(&self.files, job)?)
    }
}

/// The arguments of `teach_start`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TeachStart {}

impl Call for TeachStart {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Opened;

    fn run(self, session: &Session, _: &Job) -> Result<Opened> {
        Ok(Opened { device: session.start_teaching()? })
    }
}

/// The arguments of `teach_stop`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TeachStop {
    /// The id or name of the lane that is to use the kit. Without one, no lane changes.
    pub lane: Option<String>,
    /// The kit's name. Without one, the lane's kit, the preferred one, or "My sounds".
    pub kit: Option<String>,
    /// Which stretch of the recording has which row. One without hits is left out, with a warning.
    pub parts: Vec<TaughtPart>,
}

impl TeachStop {
    fn teach_from(self, recording: &Path, session: &Session, job: &Job) -> Result<Taught> {
        let audio =
            TaughtAudio::recorded(recording, &mut job.analysing("Listening to your sounds.".to_owned()))?;
        let silent = Vec::from_iter(self.parts.iter().filter_map(|part| part.count_hits(&audio).err()));
        let mut parts = self.parts;
        if silent.len() < parts.len() {
            parts.retain(|part| part.count_hits(&audio).is_ok());
        }
        let parts = parts.into_iter().map(|part| (audio.clone(), part)).collect();
        let mut taught = teach(session, job, self.lane.as_deref(), self.kit, parts)?;
        taught.warnings.extend(silent.iter().map(ToString::to_string));
        Ok(taught)
    }
}

impl Call for TeachStop {
    const SCHEDULING: Scheduling = Scheduling::Immediate { cancels: None };
    type Output = Taught;

    fn run(self, session: &Session, job: &Job) -> Result<Taught> {
        let (recording, warnings) = session.stop_teaching()?;
        let mut outcome = self.teach_from(&recording, session, job);
        match &mut outcome {
            Ok(taught) => taught.warnings.extend(warnings),
            // These say why there were no hits, if the microphone was to blame.
            Err(error) if error.code == ErrorCode::NoNotes => {
                error.message.extend(warnings.iter().map(|warning| format!(" {warning}")));
            }
            Err(error) => {
                error.message += &format!(" The recording is kept as {}.", recording.display());
                return outcome;
            }
        }
        // The kit has a copy of whatever was worth keeping.
        fs::remove_file(recording).ok();
        outcome
    }
}

/// The arguments of `teach_cancel`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TeachCancel {}

/// Nothing has been taught.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Cancelled {}

impl Call for TeachCancel {
    const SCHEDULING: Scheduling = Scheduling::Immediate { cancels: None };
    type Output = Cancelled;

    fn run(self, session: &Session, _: &Job) -> Result<Cancelled> {
        let (recording, _) = session.stop_teaching()?;
        fs::remove_file(recording).ok();
        Ok(Cancelled {})
    }
}

#[cfg(test)]
mod tests {
    use humroll_dsp::{SampleRate, Seconds, synth};

    use super::*;

    #[test]
    fn a_part_of_a_recording_without_hits_costs_none_of_the_others() {
        const RATE: SampleRate = SampleRate(44_100);
        let home = tempfile::tempdir().unwrap();
        let session = Session::headless(home.path());
        let recording = home.path().join("sounds.wav");
        // A bar lasts two seconds: kicks, a rest, and snares.
        let bars = ["k..k..k..k..k...", "................", "s..s..s..s..s..."].concat();
        let samples = synth::beatbox(&synth::groove(&bars, 120.0, Seconds(0.1)), RATE);
        humroll_audio::write_wav(&recording, &samples, RATE).unwrap();
        let teach = |parts: &[(&str, f64)]| {
            let part = |&(row, from): &(&str, f64)| TaughtPart {
                row: row.to_owned(),
                from: Seconds(from),
                to: Some(Seconds(from + 2.0)),
            };
            let stop = TeachStop { parts: parts.iter().map(part).collect(), ..TeachStop::default() };
            stop.teach_from(&recording, &session, &Job::default())
        };

        let taught = teach(&[("kick", 0.0), ("Clap", 2.0), ("snare", 4.0)]).unwrap();
        assert_eq!(
            taught.kit,
            KitReport { name: USUAL_KIT.to_owned(), taught: vec!["Kick".into(), "Snare".into()] }
        );
        assert_eq!(Vec::from_iter(taught.heard.iter().map(|row| row.hit_count)), [5, 5]);
        assert!(taught.warnings[0].starts_with("No hits of \"Clap\" were heard in the recording"));

        assert_eq!(teach(&[("kick", 2.0)]).unwrap_err().code, ErrorCode::NoNotes);
        assert_eq!(KitReport::of(&kits::store_of(&session).list().0[0]), taught.kit);
    }
}
