//! Getting takes into the sketch from a file, from FL or as the demo.

use std::path::{Path, PathBuf};

use humroll_dsp::{SampleRate, synth};
use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::Pulled;
use humroll_score::{ChannelIndex, Grid, MidiFile, PatternNumber, Sound};
use humroll_session::{Job, Scheduling, Session, TakePlan};
use humroll_sketch::{Alteration, Engine, Kit, KitStore, Settings, SketchError, Take, write_atomically};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::teaching::{TaughtFile, read_files};
use crate::{
    audio::Survey,
    handler::Call,
    models::listen_for_chords,
    operation::{Operation, writes},
    report::LaneReport,
    topic::Topic,
};

/// An agent may have no shell in which to fetch the model.
const AGENTS_WAY_TO_THE_MODEL: &str =
    "Import it with settings {\"engine\": \"basic-pitch\"}, whose first use has pip download 18 MB.";

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        writes(
            "take_import",
            TakeImport::run,
            "Transcribes a voice memo or other audio file into a new lane of the sketch, on a 1/16 grid, and gives its \
             tempo and key. A MIDI file gives a lane for each track. Then song_arrange adds parts, lane_set changes \
             it, and song_send puts it in FL. For another song, call sketch_new first.",
        ).verified_on_success(),
        writes("take_demo", TakeDemo::run, "Synthesises a short hum, and transcribes it into a new lane.")
            .producer_only(),
        writes(
            "take_pull",
            TakePull::run,
            "Reads a piano roll of FL Studio into a new lane, which is then its destination.",
        )
        .producer_only(),
    ])
}

/// The lane of a new take.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct NewLane {
    /// The lane.
    #[serde(flatten)]
    pub lane: LaneReport,
    /// What was wrong with the take, short of making it useless.
    pub warnings: Vec<String>,
}

impl NewLane {
    /// With the preset for what was heard, unless it has one. It finds its channel in FL Studio by that.
    pub(super) fn with_preset(self, session: &Session) -> Result<Self> {
        let lane = session.with_sketch(|sketch| {
            let lane = sketch.lane(Some(&self.lane.lane))?;
            sketch.adopt_preset(lane)
        })?;
        Ok(Self { lane: LaneReport::of(&lane), ..self })
    }
}

pub(super) fn add(
    session: &Session,
    job: &Job,
    take: &Take,
    TakePlan { lane, settings, over }: &TakePlan,
    kit: Option<&Kit>,
) -> Result<NewLane> {
    listen_for_chords(session, job, take, settings.engine.unwrap_or_default())?;
    // All lanes share the time signature.
    let alteration = if settings.meter.is_some() { Alteration::Overwrites } else { Alteration::Adds };
    let lane = session.change_saved_sketch(job, alteration, |sketch| {
        sketch.add_recording(take, lane.as_deref(), settings, kit, over)
    })?;
    let mut warnings = take.warnings().to_vec();
    // The window offers the download instead.
    if let Some(cause) = lane.phrase.why_no_chords.as_ref().filter(|_| !session.has_window()) {
        let remedy = match job.agent() {
            Some(_) if cause.code == ErrorCode::ModelMissing => AGENTS_WAY_TO_THE_MODEL,
            _ => &cause.message,
        };
        warnings.push(format!("This sounds like chords, but only one voice was followed. {remedy}"));
    }
    Ok(NewLane { lane: LaneReport::of(&lane), warnings })
}

fn import(
    session: &Session,
    job: &Job,
    path: &Path,
    name: &str,
    mut settings: Settings,
    kit: Option<&Kit>,
) -> Result<NewLane> {
    session.refuse_agent_while_recording(job)?;
    // A sketch that is kept may be given another engine later, and then needs the pitch curve.
    let is_drums_for_good =
        settings.engine == Some(Engine::Drums) && !session.saves() && job.agent().is_none();
    let read = if is_drums_for_good { Take::read_as_drums } else { Take::read };
    let take = read(path, &mut job.analysing(format!("Listening to {name}.")))?;
    if !take.names_its_lanes() {
        settings.name.get_or_insert_with(|| name.to_owned());
    }
    if job.agent().is_some() && !take.is_midi() {
        return add_for_agent(session, job, &Survey::of_take(session, job, take, path)?, settings, kit);
    }
    add(session, job, &take, &TakePlan { settings, ..TakePlan::default() }, kit)
}

/// The window gives a new lane the producer's grid and sound. An agent's gets the usual ones, and the tempo and key
/// that the other tools give for the file.
fn add_for_agent(
    session: &Session,
    job: &Job,
    survey: &Survey,
    mut settings: Settings,
    kit: Option<&Kit>,
) -> Result<NewLane> {
    let engine = settings.engine.unwrap_or_default();
    settings.grid.get_or_insert(Grid::SIXTEENTH);
    if !survey.take().calls_for_drums(engine) {
        settings.sound.get_or_insert(if survey.take().calls_for_chords(engine) {
            Sound::Chords
        } else {
            Sound::Lead
        });
    }
    let (take, settings) = survey.for_lane(&settings);
    let mut added = add(session, job, &take, &TakePlan { settings, ..TakePlan::default() }, kit)?;
    let found = survey.found;
    if found.bpm == Some(added.lane.bpm) {
        added.lane.bpm_confidence = Some(found.bpm_confidence);
    }
    if found.key == added.lane.key {
        added.lane.key_confidence = Some(found.key_confidence);
    }
    let song = session.current_version().song();
    if let Some((own, of_song)) = added.lane.key.zip(song.key).filter(|(own, of_song)| own != of_song) {
        added.warnings.push(format!(
            "It is in {own}, and the sketch in {of_song}. lane_move_to_key transposes it if they clash."
        ));
    }
    Ok(added)
}

/// A path in a folder that is removed when it is dropped.
pub(super) fn scratch_file(name: &str) -> Result<(TempDir, PathBuf)> {
    let folder =
        tempfile::tempdir().map_err(|cause| SketchError::Write { path: std::env::temp_dir(), cause })?;
    let path = folder.path().join(name);
    Ok((folder, path))
}

/// The arguments of `take_import`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TakeImport {
    /// The file.
    pub path: PathBuf,
    /// The lane's first settings, such as name, channel, sound, grid, bpm, key or transpose. help {name: "Settings"} has all.
    #[serde(default)]
    pub settings: Settings,
    /// The name of a kit with which to hear it as drums.
    pub kit: Option<String>,
    /// Examples of drums for this take alone. They replace the kit's for their rows.
    #[serde(default)]
    pub teach: Vec<TaughtFile>,
    /// Whether a lane without a preset gets the one for what is heard, which the window lights.
    #[serde(skip)]
    pub adopts_preset: bool,
}

impl TakeImport {
    fn kit(&self, session: &Session, job: &Job) -> Result<Option<Kit>> {
        if self.kit.is_none() && self.teach.is_empty() {
            return Ok(None);
        }
        let progress = &mut job.analysing("Listening to the kit.".to_owned());
        let kept = self.kit.as_ref().map(|name| KitStore::in_home(session.home()).load(name, progress));
        Ok(Some(kept.transpose()?.unwrap_or_default().taught(&read_files(&self.teach, job)?)?))
    }
}

impl Call for TakeImport {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = NewLane;

    fn run(mut self, session: &Session, job: &Job) -> Result<NewLane> {
        let kit = self.kit(session, job)?;
        if kit.is_some() {
            self.settings.engine.get_or_insert(Engine::Drums);
        }
        let name = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let added = import(session, job, &self.path, &name, self.settings, kit.as_ref())?;
        if self.adopts_preset { added.with_preset(session) } else { Ok(added) }
    }
}

/// The arguments of `take_demo`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TakeDemo {
    /// The lane's first settings.
    #[serde(default)]
    pub settings: Settings,
}

impl TakeDemo {
    /// What its lane is called, unless its settings name it.
    pub const NAME: &str = "Demo hum";
}

impl Call for TakeDemo {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = NewLane;

    fn run(self, session: &Session, job: &Job) -> Result<NewLane> {
        const RATE: SampleRate = SampleRate(22_050);
        let (_folder, path) = scratch_file("demo.wav")?;
        humroll_audio::write_wav(&path, &synth::demo(RATE), RATE)?;
        import(session, job, &path, Self::NAME, self.settings, None)
    }
}

/// The arguments of `take_pull`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TakePull {
    /// From 0. Without one, FL's selected channel.
    #[serde(deserialize_with = "ChannelIndex::deserialize_unsigned")]
    #[schemars(with = "Option<u32>")]
    pub channel: Option<ChannelIndex>,
    /// From 1. Without one, FL's current pattern.
    #[serde(deserialize_with = "PatternNumber::deserialize_unsigned")]
    #[schemars(with = "Option<u32>")]
    pub pattern: Option<PatternNumber>,
}

impl Call for TakePull {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = NewLane;

    fn run(self, session: &Session, job: &Job) -> Result<NewLane> {
        let Pulled { notes, muted, tempo, meter, channel, pattern, .. } =
            session.fl().pull(self.channel, self.pattern, &mut |it| job.report(it), job.cancellation())?;
        if notes.is_empty() {
            let channel = channel.name;
            let pattern = pattern.name;
            let message = format!("{channel} has no notes in {pattern}. Choose another channel or pattern.");
            return Err(Error::new(ErrorCode::NoNotes, message));
        }
        let (_folder, path) = scratch_file("roll.mid")?;
        write_atomically(
            &path,
            &MidiFile { bpm: tempo, meter, notes, is_drums: false }.to_bytes(&channel.name)[..],
        )?;
        let settings =
            Settings { channel: Some(channel.index), pattern: Some(pattern.number), ..Settings::default() };
        let mut added = import(session, job, &path, &channel.name, settings, None)?;
        added
            .warnings
            .extend((muted > 0).then(|| format!("Notes that are muted in FL were left out: {muted}.")));
        Ok(added)
    }
}
