//! `humroll send`.

use std::path::PathBuf;

use clap::Args;
use humroll_dsp::Seconds;
use humroll_error::Error;
use humroll_operations::{FlProject, LaneReport, LaneSend, LaneSet, Operations, SketchOpen, TakeImport};
use humroll_score::{Auto, Bpm, Grid, TempoSource, Timing};
use humroll_session::{Job, Session};
use humroll_sketch::{Settings, Sketch};

use crate::{
    Failure,
    note_options::{NoteOptions, at_tempo},
    terminal::{interruptible_job, print, say, warn_of},
};

/// A take whose beat is this near to the grid of its file was played to that grid.
const ON_THE_GRID: Seconds = Seconds(0.025);

#[derive(Args)]
pub(crate) struct Send {
    /// An audio file, a MIDI file, or a sketch's folder. Audio is placed at FL's tempo, unless it states its own, or is given --bpm or a --grid that it does not fit
    file: PathBuf,

    /// The channel, from 0 [default: the sketch's, or else the one selected in FL]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    channel: Option<u32>,

    /// The pattern, from 1 [default: the sketch's, or else the current one in FL]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(u32).range(1..=999))]
    pattern: Option<u32>,

    /// Remove all other notes of the piano roll, your own too. `humroll take-back` brings them back
    #[arg(long)]
    replace: bool,

    /// Which lane of a sketch or a MIDI file to send, by name or id [default: a sketch's newest; a file's first that is not drums]
    #[arg(long, value_name = "NAME")]
    lane: Option<String>,

    #[command(flatten)]
    options: NoteOptions,
}

impl Send {
    pub(crate) fn run(self, session: &Session) -> Result<(), Failure> {
        let job = interruptible_job(|progress| progress.fraction.is_none());
        let mut settings = self.options.given()?;
        self.options.start_threads()?;
        settings.channel = self.channel.map(Into::into);
        settings.pattern = self.pattern.map(Into::into);
        let file = Some(self.file.clone());
        let lane = if Sketch::folder_of(&self.file).is_some() {
            warn_of(&session.call(SketchOpen { path: self.file }, &job)?.warnings);
            session.call(LaneSet { lane: self.lane.clone(), settings, gesture: None }, &job)?
        } else {
            import(session, &job, self.file, self.lane, settings)?
        };
        say(format_args!("{} ({}): {}", lane.name, lane.engine, lane.summary));
        if lane.note_count == 0 {
            return Ok(print("Nothing was sent: there are no notes.\n")?);
        }

        let sent = session
            .call(LaneSend { lane: Some(lane.lane), replace: self.replace, agreed: None, file }, &job)?;
        Ok(print(format!("{sent}\n"))?)
    }
}

fn import(
    session: &Session,
    job: &Job,
    path: PathBuf,
    wanted: Option<String>,
    given: Settings,
) -> Result<LaneReport, Error> {
    // The file first: one that cannot be read should not have to wait for FL.
    let added = session.call(TakeImport { path, settings: given.clone() }, job)?;
    warn_of(&added.warnings);
    if added.lane.settings.bpm.is_none() {
        if given.needs_recording() {
            say("warning: A MIDI file is in beats already, so only --key, --grid and --transpose change it.");
        }
        return choose_part(session, job, added.lane, wanted, &given);
    }
    // Audio has one lane, so any other name is a mistake.
    session.call(LaneSet { lane: wanted, ..LaneSet::default() }, job)?;

    // Without a link the send may still work, and it is the one to say why if it does not.
    let project = session.call(FlProject {}, job).ok();
    let tempo = project.as_ref().map(|fl| fl.tempo);
    let mut settings = given;
    settings.meter = settings.meter.or(project.filter(|fl| !fl.is_meter_guessed).map(|fl| fl.meter));
    let is_open = settings.bpm.is_none() && settings.timing.unwrap_or_default() == Timing::Auto;
    if is_open && added.lane.bpm_source == TempoSource::Stated {
        return set(session, job, settings);
    }
    let moves_notes = settings.strength.is_none_or(|strength| strength.get() > 0.0);
    if let Some(grid) = settings.grid.filter(|&grid| is_open && moves_notes && grid != Grid::OFF) {
        settings.project_bpm = tempo;
        return on_grid(session, job, settings, grid);
    }
    if tempo.is_none() && settings.bpm.is_none() {
        say(format_args!(
            "warning: FL's tempo is not known, so {} is assumed. Give it with --bpm.",
            Bpm::default()
        ));
    }
    set(session, job, at_tempo(settings, Auto::Given(tempo.unwrap_or_default())))
}

/// The lane of a MIDI file that is `wanted`, or else the `usual` one.
fn choose_part(
    session: &Session,
    job: &Job,
    usual: LaneReport,
    wanted: Option<String>,
    given: &Settings,
) -> Result<LaneReport, Error> {
    let lanes = &session.view().lanes;
    if wanted.is_none() && lanes.len() > 1 {
        let names = Vec::from_iter(lanes.iter().map(|lane| format!("\"{}\"", lane.name))).join(", ");
        say(format_args!(
            "This file has the lanes {names}. Sending \"{}\". Choose another with --lane.",
            usual.name
        ));
    }
    if lanes.iter().any(|lane| !lane.tempo_changes().is_empty()) {
        say("warning: This file changes its tempo. The notes keep their beats, and play at FL's tempo.");
    }
    let settings = Settings { channel: given.channel, pattern: given.pattern, ..Settings::default() };
    session.call(LaneSet { lane: wanted.or(Some(usual.lane)), settings, gesture: None }, job)
}

/// The take keeps FL's tempo if it fits that, and otherwise has its own beat.
fn on_grid(session: &Session, job: &Job, settings: Settings, grid: Grid) -> Result<LaneReport, Error> {
    let lane = set(session, job, settings.clone())?;
    let bar_one = lane.bpm.beats(lane.bar_one_s);
    let miss = lane.bpm.seconds(bar_one - grid.snap(bar_one));
    let is_at_fls_tempo = session.view().lanes.last().is_some_and(|it| it.phrase.placement.is_steady())
        && Some(lane.bpm) == settings.project_bpm;
    // A loop or a bounce starts with its bar 1, although its first note may come later.
    if is_at_fls_tempo && settings.bar_one.is_none() && miss.0.abs() <= ON_THE_GRID.0 {
        return set(session, job, at_tempo(settings, Auto::Given(lane.bpm)));
    }
    Ok(lane)
}

fn set(session: &Session, job: &Job, settings: Settings) -> Result<LaneReport, Error> {
    session.call(LaneSet { lane: None, settings, gesture: None }, job)
}
